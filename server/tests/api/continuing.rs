//! Going on with a log, starting in a project, forms and images, with the test itself as the agent.

use ringside_protocol::{ErrorCode, Folders, SessionState, SessionSummary, WorkspaceStatus};
use ringside_server::Config;
use serde_json::{Value, json};

use crate::{
    steering::{Actor, Stage},
    support::*,
};

struct Scene {
    stage: Stage,
    home: Folder,
    client: Client,
    log: String,
    /// The agent of the workspace that the server starts with.
    _first: Actor,
}

impl Scene {
    async fn new(records: &[Value]) -> Self {
        let (stage, home) = (Stage::new().await, Folder::new());
        write_log(&home, records);
        let client = Client::new(Self::config(&stage, &home)).await;
        let log = client.listed("Begin").await[0].id.to_string();
        Self { _first: stage.actor().await, stage, home, client, log }
    }

    fn config(stage: &Stage, home: &Folder) -> Config {
        let (usual_folders, notes) =
            (vec![home.path().join("logs").into()], Some(home.path().join("notes")));
        Config { usual_folders, notes, ..stage.config_in(stage.data.path()) }
    }

    async fn go_on(&self) -> Reply {
        self.client.ask("POST", &format!("sessions/{}/continue", self.log), ()).await
    }

    async fn summary(&self) -> SessionSummary {
        self.client.get(&format!("sessions/{}", self.log)).await.json()
    }

    /// The next agent, once it has been asked to load the session, and that request.
    async fn loader(&self) -> (Actor, Value) {
        let mut actor = self.stage.actor().await;
        actor.abilities = json!({"loadSession": true, "promptCapabilities": {"image": true}});
        let load = actor.receive().await;
        assert_eq!(load["method"], "session/load");
        assert_eq!(
            [&load["params"]["sessionId"], &load["params"]["cwd"]],
            [&json!("s"), &json!(self.home.path())]
        );
        (actor, load)
    }

    async fn status_once(&self, holds: impl Fn(&WorkspaceStatus) -> bool) -> WorkspaceStatus {
        let wait = async {
            loop {
                match self.client.steer("release", "none").await {
                    status if holds(&status) => return status,
                    _ => tokio::time::sleep(std::time::Duration::from_millis(10)).await,
                }
            }
        };
        tokio::time::timeout(crate::stream::PATIENCE, wait).await.unwrap()
    }

    async fn continued() -> (Self, Actor) {
        let mut scene = Self::new(&[assistant("Begun.")]).await;
        let summary: SessionSummary = scene.go_on().await.json();
        scene.client.id = summary.continuation.unwrap().workspace.to_string();
        let (mut actor, load) = scene.loader().await;
        actor.say("Begun.").await;
        actor.send(json!({"id": load["id"], "result": {}})).await;
        scene.status_once(|it| it.agents[0].abilities.images).await;
        (scene, actor)
    }
}

fn write_log(home: &Folder, records: &[Value]) {
    let at = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(60 - records.len() as i64);
    let own = json!({"sessionId": "s", "cwd": home.path(), "timestamp": at.to_string()});
    let records =
        [user("Begin.")].into_iter().chain(records.to_vec()).map(|it| with(it, own.clone()));
    home.write("logs/s.jsonl", lines(&records.collect::<Vec<_>>()));
}

#[tokio::test]
async fn a_log_goes_on_in_its_own_folder_and_stays_the_one_transcript() {
    let (scene, mut actor) = Scene::continued().await;
    scene.client.steer("send", "More.").await;
    assert_eq!(actor.prompt().await, "More.");
    assert_eq!(scene.summary().await.state, Some(SessionState::Working));
    actor.say("Outside the log.").await;
    actor.end("end_turn").await;
    scene.status_once(|it| it.agents[0].state == ringside_protocol::AgentState::Idle).await;
    assert!(scene.summary().await.continuation.unwrap().is_ahead);
    assert_eq!(texts(&scene.client.rows().await), ["More.", "Outside the log."]);
    assert_eq!(scene.client.listed("Begin").await.len(), 1);
    assert_eq!(scene.client.snippets("Outside").await, [""; 0]);
}

#[tokio::test]
async fn a_turn_that_ended_with_the_server_does_not_look_busy() {
    let (scene, mut actor) = Scene::continued().await;
    scene.client.steer("send", "More.").await;
    actor.prompt().await;
    write_log(&scene.home, &[assistant("Begun."), user("More."), call("c", "Bash", json!({}))]);
    scene.client.server.shut_down().await.unwrap();

    let restarted = Client::new(Scene::config(&scene.stage, &scene.home)).await;
    assert_eq!(restarted.listed("Begin").await[0].state, Some(SessionState::Done));
}

#[tokio::test]
async fn a_session_that_runs_elsewhere_is_not_taken_over() {
    let running = [assistant("Begun."), user("Meanwhile."), call("c", "Bash", json!({}))];
    assert!(
        Scene::new(&running)
            .await
            .go_on()
            .await
            .refusal(ErrorCode::BadRequest)
            .contains("elsewhere")
    );

    let (scene, _actor) = Scene::continued().await;
    write_log(&scene.home, &running);
    let send = json!({"command": "send", "id": "1", "text": "More."});
    assert!(
        scene.client.try_steer(send).await.refusal(ErrorCode::BadRequest).contains("elsewhere")
    );

    // The agent has not seen that turn, so it loads the session again.
    write_log(&scene.home, &[&running[..], &[result("c", "ok"), assistant("Over.")]].concat());
    scene.client.steer("send", "More.").await;
    let (mut actor, load) = scene.loader().await;
    actor
        .send(json!({"id": load["id"], "error": {"code": -32603, "message": "No such session"}}))
        .await;
    let status = scene.status_once(|it| it.problem.is_some()).await;
    assert_eq!(
        status.problem.unwrap(),
        "actor is down: it cannot load this session: No such session"
    );
}

#[tokio::test]
async fn only_a_known_project_can_be_chosen() {
    let scene = Scene::new(&[]).await;
    let Folders { folders } = scene.client.get("folders").await.json();
    assert_eq!(json!(folders), json!([scene.stage.data.path(), scene.home.path()]));
    let create =
        |folder: &str| scene.client.ask("POST", "sessions", json!({"folder": folder}).to_string());
    create("/").await.refusal(ErrorCode::BadRequest);
    let id = create(&folders[1]).await.json::<ringside_protocol::Created>().id;
    let pause = json!({"command": "pause"}).to_string();
    let status: WorkspaceStatus =
        scene.client.ask("POST", &format!("sessions/{id}/steer"), pause).await.json();
    assert_eq!(status.agents[0].folder.as_ref(), Some(&folders[1]));
}

#[tokio::test]
async fn a_prompt_takes_images_and_a_form_takes_words() {
    let (scene, mut actor) = Scene::continued().await;
    let send = |image: &str| {
        scene
            .client
            .try_steer(json!({"command": "send", "id": "1", "text": "See.", "images": [image]}))
    };
    send("file:///etc/passwd").await.refusal(ErrorCode::BadRequest);
    send("data:image/png;base64,AAAA").await.json::<WorkspaceStatus>();
    let image = json!({"type": "image", "data": "AAAA", "mimeType": "image/png"});
    assert_eq!(actor.receive().await["params"]["prompt"][1], image);

    let fields = json!({"a": {"type": "string", "enum": ["red", "blue"]}, "b": {"type": "integer"}, "c": {"type": "string"}});
    let schema = json!({"type": "object", "properties": fields});
    let params =
        json!({"sessionId": "s", "mode": "form", "message": "Paint?", "requestedSchema": schema});
    actor.send(json!({"id": 7, "method": "elicitation/create", "params": params})).await;
    for (command, key, value) in [
        ("answer", "choice", "1"),
        ("reply", "text", "two"),
        ("reply", "text", "2"),
        ("reply", "text", "Matt"),
    ] {
        let ask = scene.status_once(|it| !it.asks.is_empty()).await.asks.remove(0);
        assert_eq!(scene.summary().await.state, Some(SessionState::NeedsYou));
        assert_eq!(ask.takes_text, command == "reply");
        scene
            .client
            .try_steer(json!({"command": command, "id": ask.id, key: value}))
            .await
            .json::<WorkspaceStatus>();
    }
    let content = json!({"a": "blue", "b": 2, "c": "Matt"});
    assert_eq!(actor.receive().await["result"], json!({"action": "accept", "content": content}));
}

#[tokio::test]
async fn a_replay_shows_a_request_for_as_long_as_it_waited() {
    let (scene, mut actor) = Scene::continued().await;
    scene.client.steer("send", "Run.").await;
    actor.prompt().await;
    let call = json!({"toolCallId": "c", "title": "ls", "rawInput": {"command": "ls"}});
    actor.ask(9, call, &json!([{"optionId": "yes", "name": "Yes", "kind": "allow_once"}])).await;
    let ask = scene.status_once(|it| !it.asks.is_empty()).await.asks.remove(0);
    scene.client.try_steer(json!({"command": "answer", "id": ask.id, "choice": "yes"})).await;
    actor.receive().await;
    actor.end("end_turn").await;
    scene.status_once(|it| it.agents[0].state == ringside_protocol::AgentState::Idle).await;
    for (position, waits) in [(1, false), (2, true), (3, false)] {
        let body = scene.client.route(&format!("replay?position={position}")).await.body;
        assert_eq!(
            String::from_utf8_lossy(&body).contains("Allow this command?"),
            waits,
            "{position}"
        );
    }
}
