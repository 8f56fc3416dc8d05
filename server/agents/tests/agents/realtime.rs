//! The Realtime adapter, against a WebSocket server that keeps the service's order of events.

use futures_util::{SinkExt, StreamExt};
use ringside_agents::{AgentConfig, TurnEnd};
use ringside_protocol::AgentState;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::{
    WebSocketStream, accept_hdr_async,
    tungstenite::{
        Message,
        handshake::server::{ErrorResponse, Request},
        http::StatusCode,
    },
};

use crate::run::{Run, env, prompt};

const KEY: &str = "sk-test-0123456789";

struct Service {
    socket: WebSocketStream<TcpStream>,
    is_beta: bool,
}

impl Service {
    async fn start(is_beta: bool) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("ws://{}/v1/realtime?model=mock", listener.local_addr().unwrap());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                #[allow(clippy::result_large_err)]
                let admit = |request: &Request, response| {
                    let mut refusal = ErrorResponse::new(None);
                    *refusal.status_mut() = StatusCode::UNAUTHORIZED;
                    let is_known = request.headers()["authorization"] == format!("Bearer {KEY}");
                    if is_known { Ok(response) } else { Err(refusal) }
                };
                if let Ok(socket) = accept_hdr_async(stream, admit).await {
                    tokio::spawn(Self { socket, is_beta }.serve());
                }
            }
        });
        url
    }

    async fn serve(mut self) -> Option<()> {
        let modalities = if self.is_beta { "modalities" } else { "output_modalities" };
        let session = json!({"id": format!("sess_{}", fastrand::u32(..)), modalities: ["audio"]});
        self.send("session.created", json!({"session": session})).await;
        let mut retold = Vec::new();
        for turn in 0.. {
            let mut item = self.receive("conversation.item.create").await?["item"].take();
            let said = item["content"][0]["text"].as_str()?.to_owned();
            if item["id"].is_string() {
                self.add(&item).await;
                retold.push(said);
                continue;
            }
            let request = self.receive("response.create").await?;
            assert_eq!(request["response"][modalities], json!(["text"]));
            match said.as_str() {
                "Vanish." => return None,
                "Refuse." => {
                    let error = json!({"message": format!("No quota for {KEY}.")});
                    self.send("error", json!({"error": error})).await;
                }
                "Recall." => {
                    self.send("error", json!({"error": {"message": retold.join(" / ")}})).await;
                }
                _ => {
                    item["id"] = format!("user_{turn}").into();
                    self.add(&item).await;
                    self.respond(&said, &format!("reply_{turn}")).await?;
                    if said.contains("Pim") {
                        self.send("error", json!({"error": {"code": "session_expired"}})).await;
                        return None;
                    }
                }
            }
        }
        None
    }

    async fn respond(&mut self, said: &str, id: &str) -> Option<()> {
        let mut response = json!({"id": format!("resp_{id}"), "status": "in_progress"});
        self.send("response.created", json!({"response": response})).await;
        response["status"] = "completed".into();
        let mut item = match said {
            "Call." => json!({"id": id, "type": "function_call", "call_id": "c", "name": "tide"}),
            _ => json!({"id": id, "type": "message", "role": "assistant", "content": []}),
        };
        self.send("response.output_item.added", json!({"item": item})).await;
        self.add(&item).await;
        if said == "Call." {
            item["arguments"] = "{}".into();
            let arguments =
                json!({"item_id": id, "call_id": "c", "delta": "{}", "arguments": "{}"});
            self.send("response.function_call_arguments.delta", arguments.clone()).await;
            self.send("response.function_call_arguments.done", arguments).await;
        } else {
            let text = if self.is_beta { "response.text" } else { "response.output_text" };
            let piece =
                |field: &str, value| json!({"item_id": id, "content_index": 0, field: value});
            self.send("response.content_part.added", piece("part", json!({"text": ""}))).await;
            self.send(&format!("{text}.delta"), piece("delta", json!("Well"))).await;
            let whole = match said {
                "Die." => return None,
                "Hold." => {
                    self.receive("response.cancel").await?;
                    response["status"] = "cancelled".into();
                    "Well"
                }
                _ => {
                    self.send(&format!("{text}.delta"), piece("delta", json!(", yes."))).await;
                    "Well, yes."
                }
            };
            self.send(&format!("{text}.done"), piece("text", json!(whole))).await;
            self.send("response.content_part.done", piece("part", json!({"text": whole}))).await;
            item["content"] = json!([{"type": "output_text", "text": whole}]);
        }
        self.send("response.output_item.done", json!({"item": item})).await;
        response["output"] = json!([item]);
        self.send("response.done", json!({"response": response})).await;
        Some(())
    }

    async fn add(&mut self, item: &Value) {
        let name =
            if self.is_beta { "conversation.item.created" } else { "conversation.item.added" };
        self.send(name, json!({"item": item})).await;
    }

    async fn send(&mut self, name: &str, mut event: Value) {
        event["type"] = name.into();
        self.socket.send(Message::text(event.to_string())).await.unwrap();
    }

    async fn receive(&mut self, name: &str) -> Option<Value> {
        let message = self.socket.next().await?.ok()?;
        let event: Value = serde_json::from_slice(&message.into_data()).ok()?;
        assert_eq!(event["type"], name);
        Some(event)
    }
}

async fn start(is_beta: bool, key: &'static str) -> Run {
    let source = AgentConfig::realtime(&Service::start(is_beta).await, &env("OPENAI_API_KEY", key));
    Run::start(&source.unwrap(), None)
}

#[tokio::test]
async fn turns_stream_stop_and_fail() {
    for is_beta in [false, true] {
        let mut run = start(is_beta, KEY).await;
        assert_eq!(run.turn("Ready?").await, TurnEnd::Done);
        assert_eq!(run.turn("Call.").await, TurnEnd::Done);
        run.added(&["User: Ready?", "Assistant: Well, yes.", "User: Call.", "Call tide: "]);

        run.send("Hold.").await;
        run.shows("Assistant: Well").await;
        run.agent.prompt(prompt("Too early."));
        run.agent.cancel();
        assert_eq!(run.end().await, TurnEnd::Cancelled);
        assert_eq!(run.returned, [prompt("Too early.")]);
        run.added(&["User: Hold.", "Assistant: Well", "System: The turn was interrupted."]);

        assert_eq!(run.turn("Refuse.").await, TurnEnd::Failed("No quota for [key].".into()));
        run.added(&["User: Refuse.", "Error: No quota for [key]."]);
        assert!(!json!(run.capture).to_string().contains(KEY));
        run.assert_replays();
    }
}

#[tokio::test]
async fn a_lost_socket_is_opened_again_and_loses_no_prompt() {
    let mut run = start(false, KEY).await;
    run.send("Vanish.").await;
    run.reaches(AgentState::Down).await;
    assert_eq!((&run.returned[..], &run.ends[..]), (&[prompt("Vanish.")][..], &[][..]));
    run.reaches(AgentState::Idle).await;
    run.added(&["Error: realtime is down: …", "System: realtime is connected."]);

    assert!(matches!(run.turn("Die.").await, TurnEnd::Failed(_)));
    assert_eq!(run.turn("Back?").await, TurnEnd::Done);
    run.added(&[
        "User: Die.",
        "Assistant: Well",
        "Error: realtime is down: …",
        "System: realtime is connected.",
        "User: Back?",
        "Assistant: Well, yes.",
    ]);
}

#[tokio::test]
async fn a_session_that_expires_goes_on_in_the_next() {
    let mut run = start(false, KEY).await;
    assert_eq!(run.turn("My cat is Pim.").await, TurnEnd::Done);
    run.until(|run| json!(run.capture).to_string().matches("session.created").count() == 2).await;
    run.added(&[
        "User: My cat is Pim.",
        "Assistant: Well, yes.",
        "System: The session reached its time limit.",
    ]);
    assert_eq!(run.turn("Recall.").await, TurnEnd::Failed("My cat is Pim. / Well, yes.".into()));
}

#[tokio::test]
async fn a_refused_key_is_told_once_and_prompts_come_back() {
    let mut run = start(false, "sk-wrong-0123456789").await;
    assert!(run.problem().await.ends_with("answered 401 Unauthorized; check OPENAI_API_KEY"));
    run.agent.prompt(prompt("Anyone?"));
    run.until(|run| run.returned == [prompt("Anyone?")]).await;
    run.added(&["Error: realtime is down: 127.0.0.1:…"]);
}

#[test]
fn a_bad_address_or_a_missing_key_is_refused_at_once() {
    let problem = |url| AgentConfig::realtime(url, &|_| None).unwrap_err().to_string();
    assert_eq!(problem("wss://voice.invalid/v1/realtime"), "OPENAI_API_KEY is not set");
    assert!(problem("localhost:8080").starts_with("the address must look like wss://"));
}
