//! The kinds of model server, and where each is found.

use std::net::IpAddr;

use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::text::{join_words, nearest};

const OLLAMA_PORT: u16 = 11434;

/// A kind of model server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Provider {
    /// Ollama, through its native API.
    Ollama,
    /// OpenAI, or any server with its chat completions API.
    #[serde(rename = "openai")]
    OpenAi,
    /// Anthropic's messages API.
    Anthropic,
    /// Google's Gemini, through its OpenAI-compatible API.
    Gemini,
    /// vLLM, which also takes a grammar.
    Vllm,
    /// llama.cpp's server, which also takes a grammar.
    LlamaServer,
}

impl Provider {
    const ALL: [Self; 6] = [Self::Ollama, Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Vllm, Self::LlamaServer];

    /// The provider as it is written in `PROVIDER/NAME`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ollama => "ollama",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Vllm => "vllm",
            Self::LlamaServer => "llama-server",
        }
    }

    /// Splits `PROVIDER/NAME`. The name may have slashes of its own.
    pub(crate) fn split(model: &str) -> Result<(Self, &str), String> {
        let names = Self::ALL.map(Self::as_str);
        let (prefix, name) = model.trim().split_once('/').unwrap_or((model.trim(), ""));
        match Self::ALL.into_iter().find(|provider| provider.as_str().eq_ignore_ascii_case(prefix)) {
            Some(provider) if !name.is_empty() => Ok((provider, name)),
            Some(provider) => Err(format!("{model:?} names no model; write {}/NAME", provider.as_str())),
            None => Err(match nearest(prefix, names) {
                Some(meant) => format!("there is no provider {prefix:?}; did you mean {meant}/{name}?"),
                None => format!("write the model {model:?} as PROVIDER/NAME, with {}", join_words(&names, "or")),
            }),
        }
    }

    /// The environment variable that holds the key.
    pub(crate) fn key_variable(self) -> &'static str {
        match self {
            Self::Ollama => "OLLAMA_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::Gemini => "GEMINI_API_KEY",
            Self::Vllm => "VLLM_API_KEY",
            Self::LlamaServer => "LLAMA_API_KEY",
        }
    }

    pub(super) fn accepts_grammar(self) -> bool {
        matches!(self, Self::Vllm | Self::LlamaServer)
    }

    fn url_variable(self) -> Option<&'static str> {
        match self {
            Self::Ollama => Some("OLLAMA_HOST"),
            Self::OpenAi => Some("OPENAI_BASE_URL"),
            Self::Anthropic => Some("ANTHROPIC_BASE_URL"),
            Self::Gemini | Self::Vllm | Self::LlamaServer => None,
        }
    }

    fn default_url(self) -> &'static str {
        match self {
            Self::Ollama => "http://127.0.0.1:11434",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai",
            Self::Vllm => "http://127.0.0.1:8000/v1",
            Self::LlamaServer => "http://127.0.0.1:8080/v1",
        }
    }

    /// Whether this is the vendor's own service, which answers nobody without a key.
    pub(super) fn is_hosted_at(self, shown_url: &str) -> bool {
        shown_url.starts_with("https:") && shown_url == self.default_url()
    }

    /// The address given, else the one in the provider's environment variable, else the default.
    pub(super) fn base_url(self, given: Option<&str>) -> Result<Url, String> {
        let from_environment = self.url_variable().and_then(|name| Some((name, std::env::var(name).ok()?)));
        let (source, text) = match (given, &from_environment) {
            (Some(text), _) => ("--base-url", text),
            (None, Some((name, text))) if !text.trim().is_empty() => (*name, text.as_str()),
            _ => ("the default", self.default_url()),
        };
        // The text is not quoted, as it may hold a password.
        self.parse_url(text.trim()).ok_or_else(|| format!("{source} is not an address like {}", self.default_url()))
    }

    fn parse_url(self, text: &str) -> Option<Url> {
        let mut url = match text.parse::<IpAddr>() {
            Ok(IpAddr::V6(address)) => Url::parse(&format!("http://[{address}]")),
            _ if text.contains("://") => Url::parse(text),
            _ if text.starts_with(':') => Url::parse(&format!("http://127.0.0.1{text}")),
            _ => Url::parse(&format!("http://{text}")),
        }
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))?;

        // The parser forgets a port of 80, hence the look at the text.
        if self == Self::Ollama && !text.contains("://") && url.port().is_none() && !text.ends_with(":80") {
            url.set_port(Some(OLLAMA_PORT)).ok()?;
        }
        match url.host_str()? {
            "0.0.0.0" => url.set_host(Some("127.0.0.1")).ok()?,
            "[::]" => url.set_host(Some("[::1]")).ok()?,
            _ => {}
        }
        // People paste the whole endpoint, or add the `/v1` that other providers want.
        let surplus: &[&str] = match self {
            Self::Ollama => &["/api/chat", "/api", "/v1"],
            Self::Anthropic => &["/v1/messages", "/v1"],
            _ => &["/chat/completions"],
        };
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(surplus.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(&path));
        Some(url)
    }
}

/// An address without the parts that may hold a secret.
pub(super) fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_write_them() {
        for (provider, text, expected) in [
            (Provider::Ollama, "gpu.example", "http://gpu.example:11434"),
            (Provider::Ollama, "gpu.example:80", "http://gpu.example"),
            (Provider::Ollama, "http://gpu.example", "http://gpu.example"),
            (Provider::Ollama, "https://gpu.example/", "https://gpu.example"),
            (Provider::Ollama, "0.0.0.0", "http://127.0.0.1:11434"),
            (Provider::Ollama, "::", "http://[::1]:11434"),
            (Provider::Ollama, ":9000", "http://127.0.0.1:9000"),
            (Provider::Ollama, "localhost:9000/v1/", "http://localhost:9000"),
            (Provider::OpenAi, "http://me:pw@h.example/v1/chat/completions?key=k", "http://h.example/v1"),
            (Provider::Anthropic, "https://h.example/v1", "https://h.example"),
        ] {
            assert_eq!(shown(&provider.parse_url(text).unwrap()), expected, "{text}");
        }
        assert_eq!(Provider::OpenAi.parse_url("ftp://h.example"), None);
    }

    #[test]
    fn a_model_name_keeps_its_own_slashes() {
        assert_eq!(Provider::split("vLLM/org/name"), Ok((Provider::Vllm, "org/name")));
        assert!(Provider::split("olama/x").unwrap_err().contains("did you mean ollama/x"));
    }
}
