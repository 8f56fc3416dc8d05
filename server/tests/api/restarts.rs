//! What a restart, or a second server, does to a workspace.

use ringside_protocol::{AgentState, CallStatus, ErrorCode, WorkspaceStatus};
use serde_json::json;

use crate::{
    steering::{Actor, Stage, queued},
    support::*,
};

const CUT_OFF: &str = "This turn was cut off, because Ringside stopped.";

impl Client {
    async fn status(&self) -> WorkspaceStatus {
        let mut stream = self.stream("stream").await;
        stream.until(|it| it.status.can_hold).await;
        stream.status
    }
}

/// Leaves the agent in a call that has not run, with a prompt waiting.
async fn begin_turn(client: &Client, actor: &mut Actor) {
    let mut stream = client.stream("stream").await;
    client.steer("send", "one").await;
    client.steer("send", "two").await;
    actor.prompt().await;
    actor.update(json!({"sessionUpdate": "tool_call", "toolCallId": "c", "title": "rm"})).await;
    stream.until(|it| it.rows().len() == 2).await;
}

#[tokio::test]
async fn a_workspace_stays_in_its_folder_and_its_queue_waits_for_the_user() {
    let (stage, a, b) = (Stage::new().await, Folder::new(), Folder::new());
    let in_a = Client::new(stage.config_in(a.path())).await;
    begin_turn(&in_a, &mut stage.actor().await).await;
    in_a.server.shut_down().await.unwrap();

    let mut in_b = Client::new(stage.config_in(b.path())).await;
    let _idle = stage.actor().await;
    let folders: Vec<_> = in_b.sessions().await.into_iter().filter_map(|it| it.cwd).collect();
    assert_eq!(folders, [b.path(), a.path()].map(|path| path.display().to_string()));
    assert_eq!(in_b.status().await.agents[0].folder.as_ref(), Some(&folders[0]));

    in_b.id.clone_from(&in_a.id);
    let status = in_b.steer("resume", "").await;
    assert_eq!((queued(&status), &status.agents), (vec!["two"], &vec![]));
    assert_eq!(status.obstacles["two"], "Waits: actor is not attached");
    let refused = in_b.try_steer(json!({"command": "send", "id": "x", "text": "x"})).await;
    assert!(refused.refusal(ErrorCode::BadRequest).contains(&folders[1]));
    in_b.server.shut_down().await.unwrap();

    let again = Client::new(stage.config_in(a.path())).await;
    let (mut actor, status) = (stage.actor().await, again.status().await);
    assert_eq!((&again.id, queued(&status), status.paused), (&in_a.id, vec!["two"], true));
    assert_eq!(texts(&again.rows().await), ["one", "rm", CUT_OFF]);
    again.steer("resume", "").await;
    assert_eq!(actor.prompt().await, "two");
}

#[tokio::test]
async fn a_restart_without_the_agent_still_tells_what_happened() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    begin_turn(&client, &mut actor).await;
    client.server.shut_down().await.unwrap();

    for _restart in 0..2 {
        let reader = Client::in_store(&stage.data).await;
        let (rows, status) = (reader.rows().await, reader.status().await);
        assert_eq!(texts(&rows), ["one", "rm", CUT_OFF]);
        assert_eq!(rows[1].calls[0].status, CallStatus::Unanswered);
        assert!(status.paused && status.obstacles.contains_key("two"));
    }
}

#[tokio::test]
async fn a_turn_that_ended_is_not_said_to_be_cut_off() {
    let stage = Stage::new().await;
    let (client, mut actor) = stage.start().await;
    let mut stream = client.stream("stream").await;
    client.steer("send", "one").await;
    actor.prompt().await;
    actor.say("done").await;
    actor.end("end_turn").await;
    stream.until(|it| it.rows().len() == 2 && it.status.agents[0].state == AgentState::Idle).await;
    client.server.shut_down().await.unwrap();
    assert_eq!(texts(&Client::in_store(&stage.data).await.rows().await), ["one", "done"]);
}

#[tokio::test]
async fn a_second_server_only_watches_until_the_first_has_gone() {
    let stage = Stage::new().await;
    let (first, mut actor) = stage.start().await;
    begin_turn(&first, &mut actor).await;

    let second = Client::new(stage.config_in(stage.data.path())).await;
    let mut stream = second.stream("stream").await;
    stream.until(|it| it.status.problem.is_some()).await;
    assert_eq!((&second.id, stream.status.paused), (&first.id, false));
    assert_eq!(stream.status.agents, []);
    for command in ["send", "remove", "resume", "stop"] {
        let reply = second.try_steer(json!({"command": command, "id": "two", "text": "x"})).await;
        assert!(reply.refusal(ErrorCode::BadRequest).contains("Another Ringside"));
    }

    first.server.shut_down().await.unwrap();
    stream.until(|it| it.status.paused && it.status.agents.len() == 1).await;
    second.steer("resume", "").await;
    assert_eq!(stage.actor().await.prompt().await, "two");
}
