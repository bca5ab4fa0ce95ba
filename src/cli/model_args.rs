//! The flags that choose and configure a model, and the files that give them defaults.

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::input::read_text;
use crate::model::{Client, Description, Model, Provider, Settings};

const HEADING: &str = "Model";
const CONFIG_VERSION: i64 = 1;
const CONFIG_BYTES: usize = 1 << 20;
const THINK_LEVELS: [&str; 8] = ["off", "on", "minimal", "low", "medium", "high", "xhigh", "max"];

// The configuration file has the same names as the flags, so one struct reads both.
#[derive(clap::Args, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ModelArgs {
    /// The provider is ollama, openai, anthropic, gemini, vllm or llama-server [default: from the configuration file,
    /// else the local model of scripts/run]
    #[arg(long, value_name = "PROVIDER/NAME", env = "TRIPLECHECK_MODEL", help_heading = HEADING)]
    model: Option<String>,
    /// The server's address; for openai it ends in /v1
    #[arg(long, value_name = "URL", help_heading = HEADING)]
    #[serde(alias = "base-url")]
    base_url: Option<String>,
    /// The sampling temperature [default: 0, and 0.7 for repeated samples; a thinking model's own]
    #[arg(long, value_name = "T", help_heading = HEADING)]
    temperature: Option<f64>,
    /// The seed for everything random [default: 0]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    seed: Option<u32>,
    /// The most tokens in one reply, thinking included [default: 8192, and 32000 for a thinking model]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    #[serde(alias = "max-tokens")]
    max_tokens: Option<NonZeroU32>,
    /// Ollama's context size in tokens [default: 16384]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    context: Option<NonZeroU32>,
    /// How hard a reasoning model thinks [default: the model's own choice]
    #[arg(long, value_name = "LEVEL", value_parser = THINK_LEVELS, help_heading = HEADING)]
    think: Option<String>,
    /// A further field for every request, such as top_p=0.9 or options.num_thread=4. May be repeated
    #[arg(long = "request-field", value_name = "NAME=JSON", value_parser = request_field, help_heading = HEADING)]
    #[serde(alias = "request-fields", deserialize_with = "request_fields")]
    request_fields: Vec<(String, Value)>,
    /// A further HTTP header, such as 'api-key: $AZURE_KEY'. A value of $NAME is read from the environment. May be
    /// repeated
    #[arg(long = "header", value_name = "NAME: VALUE", help_heading = HEADING)]
    headers: Vec<String>,
    /// How long to wait for a reply, or for the next part of a streamed one [default: 600]
    #[arg(long, value_name = "SECONDS", help_heading = HEADING)]
    timeout: Option<f64>,
    /// How often to try a failed request again [default: 4]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    retries: Option<u32>,
    /// The most requests in flight [default: 1 for ollama and llama-server, else 8]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    concurrency: Option<NonZeroUsize>,
    /// Keep replies in this folder, and reuse them
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    cache: Option<PathBuf>,
    /// Answer from the cache alone
    #[arg(long, help_heading = HEADING)]
    #[serde(skip)]
    offline: bool,
}

/// A model that is ready for requests.
pub(super) struct ModelSetup {
    pub model: Arc<dyn Model>,
    pub description: Description,
    /// The model enforces this bound itself; it tells how much work is worth having in flight.
    pub concurrency: usize,
}

impl ModelArgs {
    /// Retries and other notices go to standard error.
    pub async fn build(&self) -> anyhow::Result<ModelSetup> {
        self.build_with(|notice| drop(writeln!(std::io::stderr(), "note: {notice}"))).await
    }

    pub async fn build_with(&self, notify: impl Fn(&str) + Send + Sync + 'static) -> anyhow::Result<ModelSetup> {
        let settings = self.settings()?.on_notice(notify);
        let concurrency = settings.concurrency;
        let client = Client::connect(settings).await?;
        Ok(ModelSetup { description: client.description().clone(), model: Arc::new(client), concurrency })
    }

    /// The flags, then the configuration file, then what `scripts/run` recorded, then the defaults.
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let mut args = self.clone();
        if let Some(path) = config_path() {
            args = args.or(Self::read(&path)?);
        }
        if args.model.is_none()
            && let Some(path) = user_file("XDG_DATA_HOME", ".local/share", "local-model.toml")
        {
            args = args.or(Self::read(&path)?);
        }
        let Some(model) = &args.model else {
            bail!("no model is chosen; pass --model PROVIDER/NAME, or set up a local one with scripts/run");
        };

        let mut settings = Settings::new(model)?;
        if let Some(temperature) = args.temperature {
            ensure!(temperature.is_finite() && temperature >= 0.0, "the temperature must be 0 or more");
        }
        if let Some(seconds) = args.timeout {
            ensure!(seconds > 0.0 && seconds < 1e9, "the timeout must be a number of seconds above 0");
            settings.timeout = Duration::from_secs_f64(seconds);
        }
        if let Some(level) = &args.think {
            ensure!(THINK_LEVELS.contains(&level.as_str()), "think must be one of {}", THINK_LEVELS.join(", "));
        }
        settings.base_url = args.base_url;
        settings.headers = args.headers.iter().map(|text| header(text)).collect::<Result<_, _>>()?;
        settings.temperature = args.temperature;
        settings.seed = args.seed.unwrap_or(settings.seed);
        settings.max_tokens = args.max_tokens.map(NonZeroU32::get);
        settings.context = args.context.map(NonZeroU32::get);
        settings.think = args.think;
        for (name, value) in args.request_fields {
            settings.add_request_field(name, value);
        }
        settings.retries = args.retries.unwrap_or(settings.retries);
        settings.concurrency = args.concurrency.map_or(settings.concurrency, NonZeroUsize::get);
        settings.cache = args.cache;
        settings.offline = args.offline;
        Ok(settings)
    }

    /// The seed, for work that needs no model.
    pub fn seed(&self) -> u32 {
        self.seed.unwrap_or_default()
    }

    /// These flags for one run of a grid. A model may bring its server's address, as `PROVIDER/NAME@URL`.
    pub fn in_grid(&self, model: Option<&str>, seed: Option<u32>) -> Self {
        let at = model.and_then(|model| model.find("@http"));
        let (model, url) = model.zip(at).map_or((model, None), |(text, at)| (Some(&text[..at]), Some(&text[at + 1..])));
        Self {
            model: model.map(str::to_owned).or(self.model.clone()),
            base_url: url.map(str::to_owned).or(self.base_url.clone()),
            seed: seed.or(self.seed),
            ..self.clone()
        }
    }

    /// Whether an address or a header is given, which may go with one provider's key only.
    pub fn names_server(&self) -> bool {
        self.base_url.is_some() || !self.headers.is_empty()
    }

    pub fn provider(&self) -> Option<Provider> {
        Provider::split(self.model.as_deref()?).ok().map(|(provider, _)| provider)
    }

    fn or(self, mut file: Self) -> Self {
        // One provider's key must not go to the address that the file gives for another.
        if self.model.is_some() && file.model.is_some() && self.provider() != file.provider() {
            file = Self { base_url: None, think: None, request_fields: Vec::new(), headers: Vec::new(), ..file };
        }
        Self {
            model: self.model.or(file.model),
            base_url: self.base_url.or(file.base_url),
            temperature: self.temperature.or(file.temperature),
            seed: self.seed.or(file.seed),
            max_tokens: self.max_tokens.or(file.max_tokens),
            context: self.context.or(file.context),
            think: self.think.or(file.think),
            request_fields: [file.request_fields, self.request_fields].concat(),
            headers: [file.headers, self.headers].concat(),
            timeout: self.timeout.or(file.timeout),
            retries: self.retries.or(file.retries),
            concurrency: self.concurrency.or(file.concurrency),
            cache: self.cache.or(file.cache),
            offline: self.offline,
        }
    }

    fn read(path: &Path) -> anyhow::Result<Self> {
        let text = read_text(path, CONFIG_BYTES)?;
        let mut args = Self::parse(&text).with_context(|| format!("cannot use {}", path.display()))?;
        args.cache = args.cache.map(|cache| match (cache.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.parent().unwrap_or(path).join(cache),
        });
        Ok(args)
    }

    /// Errors never quote the file, in case someone has put a key into it.
    fn parse(text: &str) -> anyhow::Result<Self> {
        ensure!(text.len() <= CONFIG_BYTES, "it is larger than {CONFIG_BYTES} bytes");
        let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            anyhow::anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        match table.remove("version") {
            None | Some(toml::Value::Integer(CONFIG_VERSION)) => {}
            Some(version) => bail!("it has version {version}, and this triplecheck reads {CONFIG_VERSION}; upgrade"),
        }
        ensure!(table.get("headers").is_none_or(toml::Value::is_array), "headers must be a list of \"NAME: VALUE\"");
        table.try_into().map_err(|error| anyhow::anyhow!("{}", error.to_string().trim().replace('\n', " ")))
    }
}

/// The configuration file, if there is one.
pub(super) fn config_path() -> Option<PathBuf> {
    path_variable("TRIPLECHECK_CONFIG").or_else(|| user_file("XDG_CONFIG_HOME", ".config", "config.toml"))
}

/// The XDG folders serve on every system, so that `scripts/run` and the binary agree.
pub(super) fn user_file(variable: &str, under_home: &str, name: &str) -> Option<PathBuf> {
    let folder = path_variable(variable).or_else(|| Some(std::env::home_dir()?.join(under_home)))?;
    Some(folder.join("triplecheck").join(name)).filter(|path| path.exists())
}

fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Errors never quote the text, which may hold a key.
fn header(text: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = text.split_once([':', '=']).context("write a header as NAME: VALUE")?;
    let expand = |word: &str| match word.strip_prefix('$').map(|variable| variable.trim_matches(['{', '}'])) {
        Some(variable) => {
            std::env::var(variable).ok().context("a header names an environment variable that is not set")
        }
        None => Ok(word.to_owned()),
    };
    let words = value.trim().split(' ').map(expand).collect::<anyhow::Result<Vec<_>>>()?;
    Ok((name.trim().to_owned(), words.join(" ")))
}

/// A dotted name reaches into objects. A value that is not JSON is taken as a string.
fn request_field(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=JSON")?;
    let value = serde_json::from_str(value).unwrap_or_else(|_| value.into());
    let mut path = name.trim().split('.');
    let outermost = path.next().unwrap_or_default();
    Ok((outermost.to_owned(), path.rev().fold(value, |value, name| serde_json::json!({name: value}))))
}

fn request_fields<'de, D: serde::Deserializer<'de>>(table: D) -> Result<Vec<(String, Value)>, D::Error> {
    Ok(Map::deserialize(table)?.into_iter().collect())
}
