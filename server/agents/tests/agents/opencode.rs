//! The OpenCode adapter, against the real `opencode serve`.

use std::process::Stdio;

use ringside_agents::{AgentConfig, ResumePoint, TurnEnd};
use ringside_protocol::{AgentState, Ask, Offer, Prompt};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
    process::{Child, Command},
    sync::watch,
    time::timeout,
};

use crate::{
    rig::Rig,
    run::{FOREVER, Run, env, prompt},
};

const GREETING: &str = "Assistant: Grüße, 你好.";
const DOWN: &str = "Error: opencode is down: …";
const UP: &str = "System: opencode is connected.";

/// The server, behind a cable that can be pulled.
struct Server {
    process: Child,
    port: u16,
    plugged: watch::Sender<bool>,
    url: String,
    source: AgentConfig,
    rig: Rig,
}

impl Server {
    async fn start(rig: Rig) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap().port();
        let process = serve(&rig, port).await;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (plugged, cable) = watch::channel(true);
        tokio::spawn(relay(listener, port, cable));
        let source =
            AgentConfig::opencode(&url, &env("OPENCODE_SERVER_PASSWORD", "sesame")).unwrap();
        Self { process, port, plugged, url, source, rig }
    }

    /// A request from another client.
    async fn post(&self, path: &str, body: Value) -> Value {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = (client.post(format!("http://127.0.0.1:{}{path}", self.port)))
            .basic_auth("opencode", Some("sesame"))
            .header("content-type", "application/json");
        let response = request.body(body.to_string()).send().await.unwrap();
        serde_json::from_slice(&response.error_for_status().unwrap().bytes().await.unwrap())
            .unwrap()
    }
}

async fn serve(rig: &Rig, port: u16) -> Child {
    let mut process = (Command::new(&rig.command[0]).args(&rig.command[1..]))
        .args(["serve", "--hostname", "127.0.0.1", "--port", &port.to_string()])
        .current_dir(rig.home.path())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
    let listens =
        async { while !lines.next_line().await.unwrap().unwrap().contains("listening") {} };
    timeout(FOREVER, listens).await.unwrap();
    process
}

async fn relay(listener: TcpListener, port: u16, cable: watch::Receiver<bool>) {
    while let Ok((mut near, _)) = listener.accept().await {
        let Ok(mut far) = TcpStream::connect(("127.0.0.1", port)).await else { continue };
        let mut cable = cable.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = cable.wait_for(|plugged| !plugged) => {}
                _ = copy_bidirectional(&mut near, &mut far) => {}
            }
        });
    }
}

/// One test, since the server is slow to start.
#[tokio::test]
async fn the_real_server() {
    let Some(rig) = Rig::new().await else { return };
    let mut server = Server::start(rig).await;
    let mut stranger = Run::start(&AgentConfig::opencode(&server.url, &|_| None).unwrap(), None);
    assert!(stranger.problem().await.ends_with("check OPENCODE_SERVER_PASSWORD"));
    drop(stranger);

    let mut run = Run::start(&server.source, None);
    turns_stream_stop_and_fail(&mut run).await;
    asks_are_answered(&mut run).await;
    let mut run = drops_lose_and_repeat_nothing(run, &server).await;
    history_is_paged(&server).await;
    a_session_keeps_its_folder_and_its_settings(&server).await;
    settings_commands_images_and_own_words_reach_it(&server).await;
    a_death_fails_the_turn(&mut run, &mut server).await;

    assert_eq!(run.turn("Last.").await, TurnEnd::Done);
    run.added(&["User: Last.", GREETING]);
    run.assert_replays();
    a_turn_that_died_while_nobody_listened_says_so(run, &mut server).await;

    let mut orphan = Run::start(&server.source, Some(ResumePoint::of("ses_gone")));
    assert_eq!(orphan.turn("Hello.").await, TurnEnd::Done);
    orphan.added(&["System: OpenCode no longer has this session…", "User: Hello.", GREETING]);
}

async fn turns_stream_stop_and_fail(run: &mut Run) {
    assert_eq!(run.turn("Hello.").await, TurnEnd::Done);
    run.added(&["User: Hello.", GREETING]);

    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    run.agent.cancel();
    assert_eq!(run.end().await, TurnEnd::Cancelled);
    run.added(&["User: Hold.", "Assistant: Half", "System: The turn was interrupted."]);

    assert_eq!(run.turn("Fail.").await, TurnEnd::Failed("The model refuses.".into()));
    run.added(&["User: Fail.", "Error: The model refuses."]);
}

async fn asks_are_answered(run: &mut Run) {
    run.send("Run.").await;
    let ask = run.answer("Allow once").await;
    assert_eq!((&*ask.title, &*ask.detail), ("Allow bash?", "echo hi"));
    assert!(ask.choices[1].grants.as_ref().unwrap().ends_with("matches:\necho *"), "{ask:?}");
    assert_eq!(run.end().await, TurnEnd::Done);
    let call = "Call bash: echo hi";
    run.added(&["User: Run.", "Thinking: An echo.", call, "Output: hi\n", "Assistant: Noted."]);

    run.send("Elsewhere.").await;
    assert_eq!(run.answer("Reject").await.detail, "ls\nworkdir: .");
    run.end().await;
    run.added(&["User: Elsewhere.", "Call bash: ls", "Refused"]);

    run.send("Write.").await;
    let Ask { detail, choices, .. } = run.answer("Reject").await;
    assert!(detail.contains("/crew.txt\n@@") && detail.ends_with("\n+skipper"), "{detail}");
    assert!(choices[1].grants.as_ref().unwrap().ends_with("every later edit request."));
    run.end().await;
    run.send("Look.").await;
    assert_eq!(run.answer("Reject").await.detail, "pattern: *.txt");
    run.end().await;
    run.added(&[
        "User: Write.",
        "Call write: …",
        "Refused",
        "User: Look.",
        "Call glob: …",
        "Refused",
    ]);

    run.send("Delegate.").await;
    run.answer("Allow once").await;
    assert_eq!(run.end().await, TurnEnd::Done);
    run.added(&["User: Delegate.", "Call task: …", "Output: Noted.", "Assistant: Noted."]);

    run.send("Ask.").await;
    assert_eq!(run.answer("Blue").await.title, "Walls?");
    for label in ["Red", "Blue", "That is all"] {
        assert_eq!(run.answer(label).await.title, "Doors?");
    }
    assert_eq!(run.end().await, TurnEnd::Done);
    let answers = ["Answer 1 of 2: Blue", "Answer 2 of 2: Red, Blue"];
    run.added(
        &[&["User: Ask.", "Call question: …", "Output: "], &answers[..], &["Assistant: Noted."]]
            .concat(),
    );
}

async fn drops_lose_and_repeat_nothing(mut run: Run, server: &Server) -> Run {
    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    server.plugged.send_replace(false);
    run.reaches(AgentState::Down).await;
    server.rig.release.notify_one();
    server.plugged.send_replace(true);
    assert_eq!(run.end().await, TurnEnd::Done);
    run.added(&["User: Hold.", "Assistant: Half and half.", DOWN, UP]);

    // Stop, given while the server is out of reach, is passed on later.
    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    server.plugged.send_replace(false);
    run.reaches(AgentState::Down).await;
    run.agent.cancel();
    assert_eq!(run.end().await, TurnEnd::Cancelled);
    server.plugged.send_replace(true);
    run.reaches(AgentState::Idle).await;
    run.added(&["User: Hold.", "Assistant: Half", DOWN, UP, "System: The turn was interrupted."]);

    // An ask outlives a restart.
    run.send("Run.").await;
    run.until(|run| !run.asks.is_empty()).await;
    let mut run = run.restart(&server.source).await;
    run.answer("Reject").await;
    run.reaches(AgentState::Idle).await;
    run.added(&["User: Run.", "Thinking: An echo.", "Call bash: …", "Refused"]);
    run
}

async fn history_is_paged(server: &Server) {
    let session = server.post("/session", json!({"title": "Long"})).await;
    let id = session["id"].as_str().unwrap();
    let notes: Vec<_> = (0..105).map(|number| format!("Note {number}")).collect();
    for note in &notes {
        let message = json!({"noReply": true, "parts": [{"type": "text", "text": note}]});
        server.post(&format!("/session/{id}/message"), message).await;
    }
    let sessions = server.source.sessions().await.unwrap();
    let titles: Vec<_> = sessions.iter().map(|session| &session.title).collect();
    assert_eq!(titles, ["Long", "A title"]);

    let mut run = Run::start(&server.source, Some(ResumePoint::of(&sessions[0].id)));
    run.reaches(AgentState::Idle).await;
    let expected: Vec<_> = notes.iter().map(|note| format!("User: {note}")).collect();
    assert_eq!(run.rows.shown(), expected);
}

async fn settings_commands_images_and_own_words_reach_it(server: &Server) {
    let mut run = Run::start(&server.source, None);
    run.reaches(AgentState::Idle).await;
    let status = run.status.clone().unwrap();
    let ids = |offers: &[Offer]| offers.iter().map(|it| it.id.clone()).collect::<Vec<_>>();
    assert_eq!(ids(&status.settings[0].values), ["build", "plan"]);
    assert_eq!((&*status.settings[1].current, status.settings[1].values.len()), ("mock/m", 2));
    assert!(ids(&status.abilities.commands).contains(&"greet".into()) && status.abilities.images);

    run.agent.set("mode", "plan");
    run.agent.set("model", "mock/other");
    let pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    run.agent.prompt(Prompt {
        images: vec![format!("data:image/png;base64,{pixel}")],
        ..prompt("Hello.")
    });
    assert_eq!(run.end().await, TurnEnd::Done);
    let capture = json!(run.capture).to_string();
    for sent in [r#""agent":"plan""#, r#""modelID":"other""#, "data:image/png"] {
        assert!(capture.contains(sent), "{sent}");
    }
    run.agent.set("mode", "build");
    assert_eq!(run.turn("/greet the crew").await, TurnEnd::Done);
    assert!(run.rows.shown().contains(&"User: Greet the crew.".into()), "{:?}", run.rows.shown());

    run.send("Ask.").await;
    run.until(|run| !run.asks.is_empty()).await;
    run.agent.reply(&run.asks[0].id, "Ochre");
    run.until(|run| run.asks.first().is_some_and(|ask| ask.title == "Doors?")).await;
    run.answer("Red").await;
    run.answer("That is all").await;
    run.shows("Answer 1 of 2: Ochre").await;
}

async fn a_session_keeps_its_folder_and_its_settings(server: &Server) {
    let folder = server.rig.home.path().join("sub");
    std::fs::create_dir(&folder).unwrap();
    let session = server.post(&format!("/session?directory={}", folder.display()), json!({})).await;
    let id = session["id"].as_str().unwrap();
    let (model, parts) = (
        json!({"providerID": "mock", "modelID": "other"}),
        json!([{"type": "text", "text": "Plan."}]),
    );
    let first = json!({"noReply": true, "agent": "plan", "model": model, "variant": "high", "parts": parts});
    server.post(&format!("/session/{id}/message"), first).await;

    let mut run = Run::start(&server.source, Some(ResumePoint::of(id)));
    run.reaches(AgentState::Idle).await;
    let status = run.status.clone().unwrap();
    assert_eq!((status.folder.as_deref(), status.mode.as_deref()), (folder.to_str(), Some("plan")));
    assert_eq!(run.turn("Hello.").await, TurnEnd::Done);
    run.send("Run.").await;
    run.answer("Allow once").await;
    assert_eq!(run.end().await, TurnEnd::Done);
    assert!(run.rows.shown().iter().any(|row| row == GREETING), "{:?}", run.rows.shown());

    let infos = run.capture.iter().map(|event| json!(event.data.get("properties").get("info")));
    let prompts: Vec<_> = infos.filter(|info| info["role"] == "user").collect();
    let model = json!({"providerID": "mock", "modelID": "other", "variant": "high"});
    assert!(prompts.len() >= 3);
    assert!(prompts.iter().all(|it| it["agent"] == "plan" && it["model"] == model), "{prompts:?}");
}

async fn a_turn_that_died_while_nobody_listened_says_so(mut run: Run, server: &mut Server) {
    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    server.process.kill().await.unwrap();
    server.process = serve(&server.rig, server.port).await;
    let mut run = run.restart(&server.source).await;
    run.reaches(AgentState::Idle).await;
    run.added(&["User: Hold.", "Assistant: Half", "Error: OpenCode did not finish…"]);
}

async fn a_death_fails_the_turn(run: &mut Run, server: &mut Server) {
    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    server.plugged.send_replace(false);
    server.process.kill().await.unwrap();
    run.reaches(AgentState::Down).await;
    server.process = serve(&server.rig, server.port).await;
    server.plugged.send_replace(true);
    assert_eq!(run.end().await, TurnEnd::Failed("OpenCode did not finish the turn.".into()));
    run.added(&["User: Hold.", "Assistant: Half", DOWN, UP, "Error: OpenCode did not finish…"]);
}
