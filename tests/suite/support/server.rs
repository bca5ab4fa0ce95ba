//! A scripted model server on loopback that speaks the OpenAI, Ollama and Anthropic protocols.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// Requests past this many are answered but not kept, so that long runs stay small.
const KEPT_REQUESTS: usize = 10_000;

/// A graph as a model would send it.
pub fn fenced(graph: &str) -> String {
    format!("```graph\n{}\n```", graph.trim())
}

/// One request, as the server saw it.
#[derive(Clone, Debug)]
pub struct Received {
    /// How many scripted requests came before it.
    pub index: usize,
    pub path: String,
    /// With names in lower case.
    pub headers: HashMap<String, String>,
    /// Null if the body was not JSON.
    pub body: Value,
}

impl Received {
    /// Every message's text, the system prompt included.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten().map(|message| &message["content"]);
        std::iter::once(&self.body["system"][0]["text"])
            .chain(messages)
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn last_message(&self) -> &str {
        let last = self.body["messages"].as_array().and_then(|messages| messages.last());
        last.and_then(|message| message["content"].as_str()).unwrap_or_default()
    }

    /// The JSON Schema that the reply must match, in whichever protocol.
    pub fn schema(&self) -> Option<&Value> {
        ["/format", "/response_format/json_schema/schema", "/output_config/format/schema"]
            .into_iter()
            .find_map(|pointer| self.body.pointer(pointer))
    }
}

/// What the server does with a request.
#[derive(Clone, Debug)]
pub enum Response {
    /// A finished reply in the request's protocol, with a usage of 10 tokens in and 5 out.
    Text(String),
    /// The same, stopped by the token limit.
    CutOff(String),
    Raw {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// These pieces of a body, with this pause before each.
    Trickle(Vec<String>, std::time::Duration),
    /// Says nothing until the client gives up.
    Hang,
    /// Closes the connection without a word.
    Disconnect,
}

impl Response {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn raw(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::Raw { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::raw(status, body.to_string())
    }

    /// An error that asks for any retry to come at once, which keeps tests quick.
    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({"error": {"message": message}})).with_header("retry-after-ms", "1")
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        let Self::Raw { headers, .. } = &mut self else { panic!("only a raw response takes headers") };
        headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

impl From<&str> for Response {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<String> for Response {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

struct Shared {
    script: Box<dyn Fn(&Received) -> Response + Send + Sync>,
    requests: Mutex<Vec<Received>>,
    count: AtomicUsize,
    parameter_size: Mutex<String>,
    thinks: AtomicBool,
    stopped: AtomicBool,
}

/// Stops when dropped. It answers Ollama's look-ups of the model `scripted` itself; the script gets the rest.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    /// Answers each request with `script`, which may run on several threads at once.
    pub fn start(script: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let shared = Arc::new(Shared {
            script: Box::new(script),
            requests: Mutex::default(),
            count: AtomicUsize::new(0),
            parameter_size: Mutex::new("70B".to_owned()),
            thinks: AtomicBool::new(false),
            stopped: AtomicBool::new(false),
        });
        let accepting = Arc::clone(&shared);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !accepting.stopped.load(Ordering::SeqCst)) {
                let shared = Arc::clone(&accepting);
                std::thread::spawn(move || serve(stream, &shared));
            }
        });
        Self { address, shared }
    }

    /// Gives these responses in order, and then repeats the last.
    pub fn replying(responses: impl IntoIterator<Item = impl Into<Response>>) -> Self {
        let responses: Vec<Response> = responses.into_iter().map(Into::into).collect();
        Self::start(move |request| responses[request.index.min(responses.len() - 1)].clone())
    }

    /// The size that Ollama reports for the model, such as `1.7B`. The default is a large model's.
    pub fn with_parameter_size(self, size: &str) -> Self {
        size.clone_into(&mut self.shared.parameter_size.lock().unwrap());
        self
    }

    /// Makes Ollama report that the model can think.
    pub fn with_thinking(self) -> Self {
        self.shared.thinks.store(true, Ordering::SeqCst);
        self
    }

    /// The server's address, without a path.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// `--model` and `--base-url` for this server as `openai`, `ollama` or `anthropic`.
    pub fn args(&self, provider: &str) -> [String; 4] {
        let path = if provider == "openai" { "/v1" } else { "" };
        ["--model".to_owned(), format!("{provider}/scripted"), "--base-url".to_owned(), self.url() + path]
    }

    /// The requests that reached the script, in order.
    pub fn requests(&self) -> Vec<Received> {
        self.shared.requests.lock().unwrap().clone()
    }

    pub fn request_count(&self) -> usize {
        self.shared.count.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread so that it sees the flag.
        TcpStream::connect(self.address).ok();
    }
}

fn serve(mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    while let Some(mut request) = read_request(&mut reader)? {
        let (status, headers, body) = match shared.respond(&mut request) {
            Response::Text(text) => (200, Vec::new(), chat_reply(&request.path, &text, false)),
            Response::CutOff(text) => (200, Vec::new(), chat_reply(&request.path, &text, true)),
            Response::Raw { status, headers, body } => (status, headers, body),
            Response::Trickle(pieces, pause) => {
                write!(stream, "HTTP/1.1 200 Scripted\r\ncontent-length: {}\r\n\r\n", pieces.concat().len())?;
                for piece in pieces {
                    std::thread::sleep(pause);
                    stream.write_all(piece.as_bytes())?;
                }
                continue;
            }
            Response::Hang => return io::copy(&mut reader, &mut io::sink()).map(drop),
            Response::Disconnect => break,
        };
        let mut message = format!("HTTP/1.1 {status} Scripted\r\ncontent-length: {}\r\n", body.len()).into_bytes();
        for (name, value) in headers {
            write!(message, "{name}: {value}\r\n")?;
        }
        message.extend(b"\r\n");
        message.extend(body);
        stream.write_all(&message)?;
    }
    Ok(())
}

impl Shared {
    fn respond(&self, request: &mut Received) -> Response {
        if request.path == "/api/tags" {
            let details = json!({"parameter_size": *self.parameter_size.lock().unwrap()});
            let model = json!({"name": "scripted:latest", "digest": "5c21".repeat(16), "details": details});
            return Response::json(200, json!({"models": [model]}));
        }
        if request.path == "/api/show" {
            let further = if self.thinks.load(Ordering::SeqCst) { "thinking" } else { "tools" };
            return Response::json(200, json!({"capabilities": ["completion", further]}));
        }
        let mut requests = self.requests.lock().unwrap();
        request.index = self.count.fetch_add(1, Ordering::SeqCst);
        if requests.len() < KEPT_REQUESTS {
            requests.push(request.clone());
        }
        drop(requests);
        (self.script)(request)
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Option<Received>> {
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let Some(path) = lines.next().and_then(|line| line.split(' ').nth(1).map(str::to_owned)) else { return Ok(None) };
    let headers: HashMap<String, String> = lines
        .filter_map(|line| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())))
        .collect();
    let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
    Read::read_exact(reader, &mut body)?;
    Ok(Some(Received { index: 0, path, headers, body: serde_json::from_slice(&body).unwrap_or_default() }))
}

fn chat_reply(path: &str, text: &str, cut_off: bool) -> Vec<u8> {
    let message = json!({"role": "assistant", "content": text});
    let reason = if cut_off { "length" } else { "stop" };
    let reply = if path.ends_with("/api/chat") {
        json!({"message": message, "done": true, "done_reason": reason, "prompt_eval_count": 10, "eval_count": 5})
    } else if path.ends_with("/messages") {
        json!({
            "content": [{"type": "text", "text": text}],
            "stop_reason": if cut_off { "max_tokens" } else { "end_turn" },
            "usage": {"input_tokens": 10, "output_tokens": 5},
        })
    } else {
        json!({
            "choices": [{"message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
        })
    };
    reply.to_string().into_bytes()
}
