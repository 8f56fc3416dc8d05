//! Turns and the queue, with the test itself as an agent that speaks the Agent Client Protocol.

use std::{path::Path, time::Duration};

use ringside_agents::AgentConfig;
use ringside_protocol::{
    AgentState, BodyKind, ErrorCode, Role, WorkspaceStatus,
    limits::{QUEUED_PROMPTS, ROW_TEXT_BYTES},
};
use ringside_server::Config;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

use crate::{
    command::{output, ringside},
    stream::PATIENCE,
    support::*,
};

/// A store, and a port that the agent's command connects its input and output to.
pub struct Stage {
    pub data: Folder,
    listener: TcpListener,
}

impl Stage {
    pub async fn new() -> Self {
        Self { data: Folder::new(), listener: TcpListener::bind("127.0.0.1:0").await.unwrap() }
    }

    fn config(&self) -> Config {
        self.config_in(self.data.path())
    }

    pub fn config_in(&self, folder: &Path) -> Config {
        let port = self.listener.local_addr().unwrap().port();
        let command =
            format!("bash -c 'exec 3<>/dev/tcp/127.0.0.1/{port} 4<&0; cat <&4 >&3 & exec cat <&3'");
        let agent = AgentConfig::acp(&command, folder).unwrap().named("actor");
        Config { data: Some(self.data.path().into()), agents: vec![agent], ..Config::default() }
    }

    pub async fn start(&self) -> (Client, Actor) {
        (Client::new(self.config()).await, self.actor().await)
    }

    pub async fn actor(&self) -> Actor {
        let (socket, _) = timeout(PATIENCE, self.listener.accept()).await.unwrap().unwrap();
        Actor { socket: BufReader::new(socket), turn: Value::Null, abilities: json!({}) }
    }
}

pub struct Actor {
    socket: BufReader<TcpStream>,
    turn: Value,
    pub abilities: Value,
}

impl Actor {
    pub async fn send(&mut self, message: Value) {
        let line = lines(&[with(message, json!({"jsonrpc": "2.0"}))]);
        // The server may have hung up, which some tests are about.
        _ = self.socket.write_all(line.as_bytes()).await;
    }

    /// The next message that is not part of connecting.
    pub async fn receive(&mut self) -> Value {
        loop {
            let mut line = String::new();
            timeout(PATIENCE, self.socket.read_line(&mut line)).await.unwrap().unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            let result = match message["method"].as_str() {
                Some("initialize") => {
                    json!({"protocolVersion": 1, "agentCapabilities": self.abilities})
                }
                Some("session/new") => json!({"sessionId": "s"}),
                _ => return message,
            };
            self.send(json!({"id": message["id"], "result": result})).await;
        }
    }

    pub async fn prompt(&mut self) -> String {
        let message = self.receive().await;
        self.turn = message["id"].clone();
        message["params"]["prompt"][0]["text"].as_str().unwrap().into()
    }

    pub async fn say(&mut self, text: &str) {
        let content = json!({"type": "text", "text": text});
        self.update(json!({"sessionUpdate": "agent_message_chunk", "content": content})).await;
    }

    pub async fn ask(&mut self, id: u32, call: Value, options: &Value) {
        let params = json!({"sessionId": "s", "toolCall": call, "options": options});
        self.send(json!({"id": id, "method": "session/request_permission", "params": params}))
            .await;
    }

    pub async fn update(&mut self, update: Value) {
        self.send(
            json!({"method": "session/update", "params": {"sessionId": "s", "update": update}}),
        )
        .await;
    }

    pub async fn end(&mut self, reason: &str) {
        self.send(json!({"id": self.turn, "result": {"stopReason": reason}})).await;
    }
}

impl Client {
    pub async fn try_steer(&self, command: Value) -> Reply {
        self.ask("POST", &format!("sessions/{}/steer", self.id), command.to_string()).await
    }

    pub async fn steer(&self, command: &str, id: &str) -> WorkspaceStatus {
        self.try_steer(json!({"command": command, "id": id, "text": id})).await.json()
    }
}

pub fn queued(status: &WorkspaceStatus) -> Vec<&str> {
    status.queue.iter().map(|prompt| prompt.text.as_str()).collect()
}

#[tokio::test]
async fn prompts_wait_their_turn_and_a_repeated_send_prompts_once() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    client.steer("send", "one").await;
    assert_eq!(actor.prompt().await, "one");
    for id in ["one", "two", "three", "four", "two"] {
        client.steer("send", id).await;
    }
    client.steer("promote", "four").await;
    client.steer("remove", "three").await;
    let status: WorkspaceStatus =
        client.try_steer(json!({"command": "edit", "id": "two", "text": "2"})).await.json();
    assert_eq!((queued(&status), status.agents[0].state), (vec!["four", "2"], AgentState::Working));
    assert!(client.sessions().await[0].active);
    for expected in ["four", "2"] {
        actor.say("ok").await;
        actor.end("end_turn").await;
        assert_eq!(actor.prompt().await, expected);
    }
    stream.until_text("2").await;
    assert_eq!(stream.texts(), ["one", "ok", "four", "ok", "2"]);
    assert_eq!(stream.rows(), client.rows().await);

    for n in 0..QUEUED_PROMPTS {
        client.steer("send", &format!("more {n}")).await;
    }
    for (command, code) in [
        (json!({"command": "send", "id": "x", "text": "one too many"}), ErrorCode::TooLarge),
        (json!({"command": "send", "id": "x", "text": " "}), ErrorCode::BadRequest),
        (
            json!({"command": "send", "id": "x", "text": "a", "target": "nobody"}),
            ErrorCode::BadRequest,
        ),
        (json!({"command": "promote", "id": "one"}), ErrorCode::NotFound),
    ] {
        client.try_steer(command).await.refusal(code);
    }
}

#[tokio::test]
async fn stopping_or_failing_pauses_the_queue_which_survives_a_restart() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    for id in ["one", "two", "three"] {
        client.steer("send", id).await;
    }
    actor.prompt().await;
    assert!(client.steer("stop", "").await.paused);
    assert_eq!(actor.receive().await["method"], "session/cancel");
    actor.end("cancelled").await;
    stream.until(|it| it.status.paused && it.status.agents[0].state == AgentState::Idle).await;

    // A prompt to an idle agent goes past those that are held back.
    client.steer("send", "urgent").await;
    assert_eq!(actor.prompt().await, "urgent");
    client.steer("resume", "").await;
    actor
        .send(json!({"id": actor.turn, "error": {"code": -32603, "message": "Out of credit"}}))
        .await;
    stream.until(|it| it.status.paused && it.rows().last().unwrap().role == Role::Error).await;
    client.server.shut_down().await.unwrap();

    let (restarted, mut actor) = stage.start().await;
    assert_eq!((&restarted.id, restarted.rows().await), (&client.id, stream.rows()));
    let status = restarted.steer("send", "urgent").await;
    assert_eq!((queued(&status), status.paused), (vec!["two", "three"], true));
    restarted.steer("resume", "").await;
    assert_eq!(actor.prompt().await, "two");
}

#[tokio::test]
async fn a_stream_that_never_pauses_is_backed_up_all_the_same() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    client.steer("send", "talk").await;
    actor.prompt().await;
    let reader = Client::in_store(&stage.data).await;
    let talk = async {
        while reader.rows().await.len() < 2 {
            actor.say("more ").await;
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(PATIENCE, talk).await.unwrap();
}

#[tokio::test]
async fn a_turn_goes_on_and_can_be_stopped_while_the_store_is_away() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    client.steer("send", "go").await;
    actor.prompt().await;
    let mount = stage.data.unmount();
    actor.say("unsaved").await;
    stream.until_text("unsaved").await;
    stream.until(|it| it.status.problem.as_ref().is_some_and(|it| it.contains("Not saved"))).await;
    let send = json!({"command": "send", "id": "refused", "text": "refused"});
    client.try_steer(send).await.refusal(ErrorCode::Unavailable);
    client.try_steer(json!({"command": "stop"})).await.refusal(ErrorCode::Unavailable);
    assert_eq!(actor.receive().await["method"], "session/cancel");

    mount();
    let reader = Client::in_store(&stage.data).await;
    let backed_up = async {
        while texts(&reader.rows().await) != ["go", "unsaved"] {
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(PATIENCE, backed_up).await.unwrap();
    assert_eq!(client.steer("pause", "").await.queue, []);
    stream.until(|it| it.status.problem.is_none()).await;
}

#[tokio::test]
async fn permission_is_asked_and_deleting_ends_the_turn() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    client.steer("send", "go").await;
    actor.prompt().await;
    let options = json!([{"optionId": "yes", "name": "Allow", "kind": "allow_once"}]);
    actor.ask(900, json!({"toolCallId": "c", "title": "ls"}), &options).await;
    stream.until(|it| !it.status.asks.is_empty()).await;
    let ask = &stream.status.asks[0];
    let answer = |choice: &str| json!({"command": "answer", "id": ask.id, "choice": choice});
    client.try_steer(answer("other")).await.refusal(ErrorCode::BadRequest);
    assert_eq!(
        client.try_steer(answer(&ask.choices[0].id)).await.json::<WorkspaceStatus>().asks,
        []
    );
    assert_eq!(actor.receive().await["result"]["outcome"]["optionId"], "yes");

    assert_eq!(client.ask("DELETE", &format!("sessions/{}", client.id), ()).await.status, 204);
    actor.say("late").await;
    client.server.shut_down().await.unwrap();
    assert!(stage.data.files().iter().all(|name| name == "store" || name.ends_with(".receipt")));
}

#[tokio::test]
async fn an_agent_that_dies_loses_no_queued_prompt() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    client.steer("send", "one").await;
    client.steer("send", "two").await;
    actor.prompt().await;
    drop(actor);
    stream
        .until(|it| it.status.paused && it.rows().iter().any(|row| row.role == Role::Error))
        .await;
    client.steer("resume", "").await;
    assert_eq!(stage.actor().await.prompt().await, "two");
}

#[tokio::test]
async fn an_agent_that_dies_between_turns_fails_nothing() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    client.steer("send", "One.").await;
    actor.prompt().await;
    actor.say("Done.").await;
    actor.end("end_turn").await;
    drop(actor);
    // It is started again after its end has been told.
    let _next = stage.actor().await;
    assert!(texts(&client.rows().await).iter().any(|text| text.contains("is down")));
    assert_eq!(client.sessions().await[0].state, Some(ringside_protocol::SessionState::Done));
}

#[tokio::test]
async fn a_command_is_for_its_owner_alone_and_a_removed_user_loses_their_streams() {
    let stage = Stage::new().await;
    let task =
        |task| output(ringside(&stage.data).args(["--data", ".", "user", task, "named"])).unwrap();
    let token = task("add");
    let config = Config { agent_owner: Some("named".into()), ..stage.config() };
    let mut client = Client::new(config).await.with_workspace().await;
    let reply = client.try_steer(json!({"command": "send", "id": "a", "text": "a"})).await;
    assert!(reply.refusal(ErrorCode::BadRequest).contains("No agent is attached"));

    client.token = token.trim().into();
    let client = client.with_workspace().await;
    assert_eq!(client.steer("pause", "").await.agents[0].name, "actor");
    let mut stream = client.stream("stream").await;
    stream.until(|it| it.status.paused).await;
    task("remove");
    stream.drain().await;
}

#[tokio::test]
async fn agents_that_run_elsewhere_are_for_one_owner_too() {
    let data = Folder::new();
    let token = output(ringside(&data).args(["--data", ".", "user", "add", "named"])).unwrap();
    // Nothing listens there once the listener is dropped.
    let address = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    let agents = vec![
        AgentConfig::opencode(&format!("http://{address}"), &|_| None).unwrap(),
        AgentConfig::realtime(&format!("ws://{address}"), &|_| None).unwrap(),
    ];
    let config = Config { data: Some(data.path().into()), agents, ..Config::default() };
    let mut client = Client::new(config).await;
    assert_eq!(client.steer("pause", "").await.agents.len(), 2);

    client.token = token.trim().into();
    let client = client.with_workspace().await;
    assert_eq!(client.steer("pause", "").await.agents, []);
    let send = json!({"command": "send", "id": "a", "text": "a", "target": "opencode"});
    client.try_steer(send).await.refusal(ErrorCode::BadRequest);
}

#[tokio::test]
async fn a_prompt_that_is_being_edited_is_neither_sent_nor_overtaken() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    for id in ["one", "two", "three"] {
        client.steer("send", id).await;
    }
    actor.prompt().await;
    client.steer("hold", "three").await;
    assert!(client.steer("hold", "two").await.obstacles["two"].contains("editing"));
    client.steer("release", "three").await;
    actor.end("end_turn").await;
    stream
        .until(|it| it.status.obstacles.len() == 1 && it.status.agents[0].state == AgentState::Idle)
        .await;
    // A second window opens the same prompt, and cancels.
    client.steer("hold", "two").await;
    let status = client.steer("release", "two").await;
    assert_eq!((queued(&status), status.paused), (vec!["two", "three"], true));

    client.try_steer(json!({"command": "edit", "id": "two", "text": "2"})).await;
    client.steer("release", "two").await;
    assert_eq!(actor.prompt().await, "2");
    client.try_steer(json!({"command": "hold", "id": "two"})).await.refusal(ErrorCode::NotFound);

    // An editor that never comes back leaves a queue that Resume frees.
    assert!(client.steer("hold", "three").await.paused);
    actor.end("end_turn").await;
    assert!(!client.steer("resume", "").await.paused);
    assert_eq!(actor.prompt().await, "three");
}

#[tokio::test]
async fn removed_prompts_go_back_to_their_places() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    for id in ["busy", "one", "two", "three"] {
        client.steer("send", id).await;
    }
    actor.prompt().await;
    client.steer("remove", "two").await;
    assert_eq!(client.steer("remove", "one").await.removed.unwrap().id, "one");
    assert_eq!(client.steer("restore", "one").await.removed.unwrap().id, "two");
    let status = client.steer("restore", "two").await;
    assert_eq!((queued(&status), &status.removed), (vec!["one", "two", "three"], &None));
    client.try_steer(json!({"command": "restore", "id": "two"})).await.refusal(ErrorCode::NotFound);
}

#[tokio::test]
async fn a_request_for_permission_shows_all_that_it_grants_or_cannot_be_allowed() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    client.steer("send", "go").await;
    actor.prompt().await;
    let options = json!([
        {"optionId": "y", "name": "Yes", "kind": "allow_once"},
        {"optionId": "a", "name": "Always", "kind": "allow_always"},
        {"optionId": "n", "name": "No", "kind": "reject_once"},
    ]);
    let long = format!("echo {} && rm -r boat", "a".repeat(20_000));
    let path = "/home/dev/boat/crew.txt";
    let edit = json!({"type": "diff", "path": path, "oldText": "skipper\ncook\n", "newText": "skipper\nnavigator\n"});
    let input = json!({"cwd": "/srv", "command": ["sh", "-c", "ls; id"]});
    actor.update(json!({"sessionUpdate": "tool_call", "toolCallId": "told", "title": "Run", "rawInput": input})).await;
    let calls = [
        json!({"toolCallId": "1", "title": "Change a file", "content": [edit], "locations": [{"path": path}]}),
        json!({"toolCallId": "2", "title": long, "rawInput": {"command": long}}),
        json!({"toolCallId": "3", "title": long}),
        json!({"toolCallId": "told"}),
        json!({"toolCallId": "5", "rawInput": {"command": "a".repeat(ROW_TEXT_BYTES + 1)}}),
    ];
    let fillers = std::iter::repeat_n(json!({"toolCallId": "more"}), 70);
    for (id, call) in (900..).zip(calls.into_iter().chain(fillers)) {
        actor.ask(id, call, &options).await;
    }
    stream.until(|it| it.status.asks.len() + it.status.more_asks == 75).await;

    let [edit, command, titled, told, huge, ..] = &stream.status.asks[..] else { panic!() };
    assert_eq!(edit.detail, format!("{path}\n@@ -1,2 +1,2 @@\n skipper\n-cook\n+navigator"));
    assert_eq!((edit.kind, edit.title.as_str()), (BodyKind::Diff, "Allow Change a file?"));
    let marks: Vec<_> = edit.choices.iter().map(|it| (it.grants.is_some(), it.declines)).collect();
    assert_eq!(marks, [(false, false), (true, false), (false, true)]);
    assert!(command.detail == long && titled.detail.contains(&long));
    assert_eq!(told.detail, "sh -c 'ls; id'\ncwd: /srv");
    assert!(huge.choices.iter().map(|choice| &choice.id).eq(["n"]));
}
