//! Text turns with OpenAI Realtime, over a WebSocket.

mod history;

use std::time::Duration;

use futures_util::{FutureExt, SinkExt, StreamExt};
use reqwest::{StatusCode, Upgraded, header};
use ringside_model::json::JsonBuf;
use ringside_protocol::limits::OBJECT_BYTES;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

use self::history::{History, is_echo};
use super::{Adapter, Command, Link, http::Endpoint, patiently};
use crate::{
    Env, Problem, TurnEnd,
    reducers::realtime::{self as dialect, complaint, ending, is_expiry},
    trim::strip,
};

const KEY: &str = "OPENAI_API_KEY";
/// Anything shorter is a placeholder, and hiding it would garble ordinary words.
const SHORTEST_SECRET: usize = 8;
/// After this much silence comes a ping, and after as much again the link counts as lost.
const QUIET: Duration = Duration::from_secs(20);
/// A service that lets sessions expire at once is asked for one no more often than this.
const SHORTEST_SESSION: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct RealtimeAdapter {
    endpoint: Endpoint,
    key: Option<String>,
    history: History,
}

impl RealtimeAdapter {
    pub fn new(address: &str, env: Env) -> Result<Self, Problem> {
        let example = "wss://api.openai.com/v1/realtime?model=gpt-realtime";
        let endpoint = Endpoint::new(address, example)?;
        let key = env(KEY).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.is_none() && !endpoint.is_loopback() {
            return Err(Problem(format!("{KEY} is not set")));
        }
        Ok(Self { endpoint, key, history: History::default() })
    }

    async fn open(&self) -> Result<Socket, Problem> {
        let Self { endpoint, key, .. } = self;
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
        Ok(Socket { stream, secret: key.clone().filter(|key| key.len() >= SHORTEST_SECRET) })
    }
}

impl Adapter for RealtimeAdapter {
    async fn attend(&mut self, link: &mut Link) -> Result<(), Problem> {
        loop {
            let began = Instant::now();
            if self.converse(link).await? == SessionEnd::Shutdown {
                return Ok(());
            }
            link.return_lost_prompt().await;
            if link.has_turn() {
                link.fail("The session expired before the reply was finished.").await;
            }
            sleep_until(began + SHORTEST_SESSION).await;
        }
    }
}

#[derive(PartialEq)]
enum SessionEnd {
    Expiry,
    Shutdown,
}

impl RealtimeAdapter {
    async fn converse(&mut self, link: &mut Link) -> Result<SessionEnd, Problem> {
        let mut socket = self.open().await?;
        let greeting = patiently(socket.greeting()).await?;
        let session = greeting.get("session").get("id").to_text();
        let is_beta = greeting.get("session").fields().has("modalities");
        link.reporter.capture::<dialect::Realtime>(&session, greeting).await;
        link.connected().await;
        for event in self.history.retell(is_beta) {
            socket.send(event).await?;
        }
        if std::mem::take(&mut self.history.is_cut) {
            link.notice("The model goes on knowing only the latest part of what was said above.")
                .await;
        }
        link.rest(TurnEnd::Done).await;

        let (reporter, mut responding) = (link.reporter.clone(), false);
        loop {
            let event = tokio::select! {
                event = reporter.room().then(|()| socket.receive()) => event?,
                command = link.command() => {
                    let Some(command) = command else { break };
                    obey(command, is_beta, &mut socket, link).await?;
                    continue;
                }
            };
            if is_expiry(event.view()) {
                return Ok(SessionEnd::Expiry);
            } else if is_echo(event.view()) {
                continue;
            }
            self.history.note(event.view());
            let mut end = None;
            match &*event.get("type").text() {
                "conversation.item.added" | "conversation.item.created"
                    if event.get("item").get("role") == "user" =>
                {
                    link.prompt_shown();
                }
                "response.created" => {
                    responding = true;
                    link.show_prompt().await;
                    link.working().await;
                }
                "response.done" => (responding, end) = (false, Some(ending(event.get("response")))),
                // A response outlives an error, and tells its own end.
                "error" if !responding => {
                    end = complaint(event.view()).map(|message| TurnEnd::Failed(message.into()));
                }
                _ => {}
            }
            if end.is_some() {
                link.show_prompt().await;
            }
            link.reporter.capture::<dialect::Realtime>(&session, event).await;
            if let Some(end) = end {
                link.rest(end).await;
            }
        }
        _ = socket.stream.close(None).await;
        Ok(SessionEnd::Shutdown)
    }
}

async fn obey(
    command: Command,
    is_beta: bool,
    socket: &mut Socket,
    link: &mut Link,
) -> Result<(), Problem> {
    match command {
        Command::Prompt(prompt) => {
            let Some(text) = link.begin_turn(prompt).await else { return Ok(()) };
            let content = json!([{"type": "input_text", "text": text}]);
            let item = json!({"type": "message", "role": "user", "content": content});
            socket.send(json!({"type": "conversation.item.create", "item": item})).await?;
            let modalities = if is_beta { "modalities" } else { "output_modalities" };
            socket
                .send(json!({"type": "response.create", "response": {modalities: ["text"]}}))
                .await
        }
        Command::Cancel => socket.send(json!({"type": "response.cancel"})).await,
        Command::Answer { .. } => Ok(()),
    }
}

struct Socket {
    stream: WebSocketStream<Upgraded>,
    secret: Option<String>,
}

impl Socket {
    /// The event that opens a session. A bad key or model is told here, after the handshake.
    async fn greeting(&mut self) -> Result<JsonBuf, Problem> {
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

    async fn receive(&mut self) -> Result<JsonBuf, Problem> {
        loop {
            let message = match timeout(QUIET, self.stream.next()).await {
                Ok(message) => message,
                Err(_) => {
                    self.stream.send(Message::Ping(Default::default())).await.map_err(lost)?;
                    let answer = timeout(QUIET, self.stream.next()).await;
                    answer.map_err(|_| Problem::new("the connection went silent"))?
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

    async fn send(&mut self, event: Value) -> Result<(), Problem> {
        let message = Message::text(event.to_string());
        patiently(async { self.stream.send(message).await.map_err(lost) }).await
    }

    /// Services quote a key when they refuse it.
    fn redact(&self, text: &str) -> String {
        self.secret.as_ref().map_or_else(|| text.into(), |secret| text.replace(secret, "[key]"))
    }
}

fn lost(error: tungstenite::Error) -> Problem {
    Problem::caused("the connection was lost", &error)
}
