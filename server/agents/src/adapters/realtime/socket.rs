//! The WebSocket to the service, which is the only place that has the key.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use reqwest::{StatusCode, Upgraded, header};
use ringside_model::json::JsonBuf;
use ringside_protocol::limits::OBJECT_BYTES;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        error::ProtocolError,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

use crate::{
    Env, Problem,
    adapters::{http::Endpoint, patiently},
    reducers::realtime::complaint,
    trim::strip,
};

const KEY: &str = "OPENAI_API_KEY";
/// Anything shorter is a placeholder, and hiding it would garble ordinary words.
const SHORTEST_SECRET: usize = 8;
/// After this much silence comes a ping, and after as much again the link counts as lost.
const QUIET: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Service {
    endpoint: Endpoint,
    key: Option<String>,
}

impl Service {
    pub fn new(address: &str, env: Env) -> Result<Self, Problem> {
        let example = "wss://api.openai.com/v1/realtime?model=gpt-realtime";
        let endpoint = Endpoint::new(address, example)?;
        let key = env(KEY).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.is_none() && !endpoint.is_loopback() {
            return Err(Problem(format!("{KEY} is not set")));
        }
        Ok(Self { endpoint, key })
    }

    pub(super) async fn open(&self) -> Result<Socket, Problem> {
        let Self { endpoint, key } = self;
        let mut request = (endpoint.client.get(endpoint.url.clone()))
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        if let Some(key) = key {
            request = request.bearer_auth(key);
        }
        let response = endpoint.send(request, KEY).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(endpoint.unexpected(&response));
        }
        let stream = response.upgrade().await.map_err(|error| endpoint.unreachable(error))?;
        let config = WebSocketConfig::default().max_message_size(Some(OBJECT_BYTES));
        let stream = WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await;
        let secret = key.clone().filter(|key| key.len() >= SHORTEST_SECRET);
        Ok(Socket { stream, secret, quiet_until: Instant::now() + QUIET, has_pinged: false })
    }
}

pub struct Socket {
    stream: WebSocketStream<Upgraded>,
    secret: Option<String>,
    /// When the silence has lasted too long. Sound that is being sent does not put that off.
    quiet_until: Instant,
    has_pinged: bool,
}

impl Socket {
    /// The event that opens a session. A bad key or model is told here, after the handshake.
    pub async fn greeting(&mut self) -> Result<JsonBuf, Problem> {
        loop {
            let event = self.receive().await?;
            if let Some(message) = complaint(event.view()) {
                return Err(Problem::new(message));
            }
            if event.get("type") == "session.created" {
                let mut event = json!(event);
                strip(&mut event, "/session", &["client_secret"]);
                return Ok(JsonBuf::of(event));
            }
        }
    }

    pub async fn receive(&mut self) -> Result<JsonBuf, Problem> {
        loop {
            let message = timeout_at(self.quiet_until, self.stream.next()).await;
            self.quiet_until = Instant::now() + QUIET;
            let had_pinged = std::mem::replace(&mut self.has_pinged, message.is_err());
            let message = match message {
                Ok(message) => message,
                Err(_) if had_pinged => return Err(Problem::new("the connection went silent")),
                Err(_) => {
                    self.stream.send(Message::Ping(Default::default())).await.map_err(lost)?;
                    continue;
                }
            };
            match message.transpose().map_err(lost)? {
                Some(Message::Text(text)) => {
                    if let Ok(event) = JsonBuf::parse(self.redact(&text).as_bytes()) {
                        return Ok(event);
                    }
                }
                Some(Message::Close(Some(frame))) if !frame.reason.is_empty() => {
                    let reason = self.redact(&frame.reason);
                    return Err(Problem(format!("the service closed the connection: {reason}")));
                }
                Some(Message::Close(_)) | None => {
                    return Err(Problem::new("the service closed the connection"));
                }
                Some(_) => {}
            }
        }
    }

    pub async fn send(&mut self, event: Value) -> Result<(), Problem> {
        let message = Message::text(event.to_string());
        patiently(async { self.stream.send(message).await.map_err(lost) }).await
    }

    pub async fn close(mut self) {
        _ = self.stream.close(None).await;
    }

    /// Services quote a key when they refuse it.
    fn redact(&self, text: &str) -> String {
        self.secret.as_ref().map_or_else(|| text.into(), |secret| text.replace(secret, "[key]"))
    }
}

fn lost(error: tungstenite::Error) -> Problem {
    match error {
        tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
            Problem::new("the connection was lost")
        }
        error => Problem::caused("the connection was lost", &error),
    }
}
