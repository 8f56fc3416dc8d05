//! The way from a call to its subagent, and back.

use ringside_protocol::{BodyKind, Location};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_subagent_is_reached_through_its_call() {
    for place in ["p/main/subagents/agent-7.jsonl", "p/agent-7.jsonl"] {
        let folder = Folder::new();
        let answer = with(result("a", "**ok**"), json!({"toolUseResult": {"agentId": "7"}}));
        let main = folder.write("p/main.jsonl", lines(&[call("a", "Task", json!({})), answer]));
        let own = json!({"isSidechain": true, "agentId": "7", "sessionId": "main"});
        let log = folder.write(place, lines(&[with(user("Look"), own)]));
        for root in [folder.path(), &main] {
            let mut client = Client::open(&[root]).await;
            assert_eq!(client.sessions().await.len(), 1);
            let call = client.rows().await.remove(0).calls.remove(0);
            assert_eq!(call.output.unwrap().kind, BodyKind::Markdown);
            let parent = std::mem::replace(&mut client.id, call.subagent.unwrap().to_string());
            assert_eq!(texts(&client.rows().await), ["Look"]);
            let summary: Value = client.get(&format!("sessions/{}", client.id)).await.json();
            assert_eq!(summary["parent"], parent);
        }
        assert_eq!(Client::open(&[&main, &log]).await.sessions().await.len(), 2);
    }
}

#[tokio::test]
async fn an_interrupted_subagent_is_found_by_its_prompt_and_leads_back_to_its_call() {
    let folder = Folder::new();
    let at = |minute: u8| json!({"timestamp": format!("2026-03-02T10:{minute:02}:00Z")});
    let task = |id, minute| with(call(id, "Task", json!({"prompt": "Look"})), at(minute));
    let stopped = result("a", "[Request interrupted by user for tool use]");
    let padding = json!({"type": "progress", "data": "x".repeat(1_200_000)});
    folder.write(
        "p/main.jsonl",
        lines(&[user("Go."), task("a", 1), stopped, task("b", 5), padding, assistant("End.")]),
    );
    for (name, minute) in [("first", 1), ("second", 5)] {
        let own =
            with(json!({"isSidechain": true, "agentId": name, "sessionId": "main"}), at(minute));
        let log = lines(&[with(user("Look"), own.clone()), with(assistant(name), own)]);
        folder.write(&format!("p/main/subagents/agent-{name}.jsonl"), log);
    }
    let mut client = Client::open(&[folder.path()]).await;
    let (main, page) = (client.id.clone(), client.backward().await.remove(0));
    assert_eq!(page.rows[1].calls.len(), 2);
    for (call, name) in page.rows[1].calls.iter().zip(["first", "second"]) {
        client.id = call.subagent.as_ref().unwrap().to_string();
        assert_eq!(texts(&client.rows().await), ["Look", name]);
        let back: Location =
            client.get(&format!("sessions/{main}/call?subagent={}", client.id)).await.json();
        assert_eq!(
            (&back.object_id, back.row),
            (&page.object_id, call.input.as_ref().unwrap().row)
        );
    }
}
