//! Shorthands for driving a client through the library.

use std::sync::{Arc, Mutex};

use triplecheck::model::{Client, Message, Model, ModelError, Reply, Request, Role, Settings};

use crate::support::Server;

pub fn settings(provider: &str, server: &Server) -> Settings {
    let [_, model, _, url] = server.args(provider);
    let mut settings = Settings::new(&model).unwrap();
    settings.base_url = Some(url);
    settings.key = None;
    settings
}

/// The settings, and the list that their notices go to.
pub fn with_notices(settings: Settings) -> (Settings, Arc<Mutex<Vec<String>>>) {
    let notices = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&notices);
    (settings.on_notice(move |notice| sink.lock().unwrap().push(notice.to_owned())), notices)
}

pub fn request(text: &str) -> Request {
    let mut request = Request::default();
    request.messages = vec![Message::new(Role::System, "Be brief."), Message::new(Role::User, text)];
    request
}

pub async fn ask(settings: Settings, request: &Request) -> Result<Reply, ModelError> {
    Client::connect(settings).await?.complete(request).await
}
