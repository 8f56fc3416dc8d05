//! The state of a session, from its records and from hooks, and the sessions that call for attention.

use std::{io::Write, process::Stdio};

use ringside_protocol::{SessionState, Step};

use super::*;
use crate::command::{output, ringside};

fn minutes_ago(minutes: i64) -> Value {
    let at = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
    json!({"timestamp": at.to_string()})
}

/// Writes a log that has its name as its first prompt and as its id.
fn write_log(home: &Folder, name: &str, minutes: i64, records: &[Value]) {
    let own = with(minutes_ago(minutes), json!({"sessionId": name, "cwd": "/p"}));
    let records = [user(name)].into_iter().chain(records.to_vec()).map(|it| with(it, own.clone()));
    home.write(&format!(".claude/projects/p/{name}.jsonl"), lines(&records.collect::<Vec<_>>()));
}

fn command() -> Value {
    call("c", "Bash", json!({"command": "cargo test"}))
}

fn question() -> Value {
    let options = json!([{"label": "Red", "description": "Warm"}]);
    call(
        "q",
        "AskUserQuestion",
        json!({"questions": [{"question": "Which *paint*?", "options": options}]}),
    )
}

fn told(summary: &SessionSummary) -> (Step, &str) {
    let progress = summary.progress.as_ref().unwrap();
    assert_eq!(summary.state, Some(progress.step.state()));
    (progress.step, &progress.text)
}

impl Client {
    async fn urgent(&self) -> Vec<SessionSummary> {
        self.get("sessions?attention=only").await.json::<SessionList>().sessions
    }
}

#[tokio::test]
async fn the_last_records_give_the_state() {
    let plan = call("p", "ExitPlanMode", json!({"plan": "# Paint\n\nStart with the **door**."}));
    let announcement = json!({"type": "assistant", "message": {"stop_reason": "tool_use", "content": "I will look."}});
    let error = with(assistant("Overloaded"), json!({"isApiErrorMessage": true}));
    let retry = json!({"type": "system", "subtype": "api_error", "retryInMs": 500, "uuid": "r"});
    let bookkeeping = json!({"type": "progress", "uuid": "b", "data": "x".repeat(300_000)});
    let stop = user("[Request interrupted by user]");
    let cases = [
        (0, vec![], (Step::Thinking, "")),
        (30, vec![command()], (Step::Running, "Bash: cargo test")),
        (0, vec![command(), result("c", "ok")], (Step::Thinking, "")),
        (0, vec![announcement], (Step::Thinking, "")),
        (0, vec![retry], (Step::Thinking, "")),
        (600, vec![question()], (Step::Question, "Which paint?")),
        (
            0,
            vec![question(), command(), result("c", "y".repeat(9000))],
            (Step::Question, "Which paint?"),
        ),
        (0, vec![question(), bookkeeping], (Step::Question, "Which paint?")),
        (0, vec![question(), result("q", "Red")], (Step::Thinking, "")),
        (0, vec![plan], (Step::Plan, "Paint · Start with the door.")),
        (
            0,
            vec![assistant("All `done`."), user("<command-name>/cost</command-name>")],
            (Step::Reply, "All done."),
        ),
        (0, vec![error], (Step::Error, "Overloaded")),
        (0, vec![command(), stop], (Step::Stopped, "")),
        (3 * 60, vec![command()], (Step::Stopped, "")),
        (4 * 24 * 60, vec![question()], (Step::Stopped, "")),
    ];
    for (number, (minutes, records, expected)) in cases.into_iter().enumerate() {
        let home = Folder::new();
        write_log(&home, "a", minutes, &records);
        assert_eq!(
            told(&Client::new(config(&home)).await.sessions().await[0]),
            expected,
            "{number}"
        );
    }
}

#[tokio::test]
async fn codex_and_gemini_say_when_a_turn_is_over() {
    let step = async |records: &[Value]| {
        let dated = |it: &Value| with(it.clone(), json!({"timestamp": minutes_ago(0)}));
        let home = Folder::new();
        let log = home.write("log.jsonl", lines(&records.iter().map(dated).collect::<Vec<_>>()));
        told(&Client::open(&[&log]).await.sessions().await[0]).0
    };
    let item = |kind, payload| json!({"type": kind, "ordinal": 1, "payload": payload});
    let text = json!([{"type": "output_text", "text": "Let me check."}]);
    let codex = [
        item("session_meta", json!({"id": "c", "cwd": "/", "originator": "codex_cli_rs"})),
        item("response_item", json!({"type": "message", "role": "assistant", "content": text})),
        item("event_msg", json!({"type": "task_complete"})),
    ];
    assert_eq!([step(&codex[..2]).await, step(&codex).await], [Step::Thinking, Step::Reply]);

    let gemini = [
        json!({"sessionId": "g", "projectHash": "p", "startTime": minutes_ago(0)}),
        json!({"id": "1", "type": "user", "content": "Begin."}),
        json!({"id": "2", "type": "info", "content": "Request cancelled."}),
    ];
    assert_eq!([step(&gemini[..2]).await, step(&gemini).await], [Step::Thinking, Step::Stopped]);
}

#[tokio::test]
async fn those_that_need_the_user_come_first_until_they_are_read() {
    let home = Folder::new();
    write_log(&home, "finished", 1, &[assistant("Done.")]);
    write_log(&home, "working", 2, &[command()]);
    write_log(&home, "asked", 3, &[question()]);
    write_log(&home, "asked long ago", 2000, &[question()]);
    write_log(&home, "old", 1900, &[assistant("Done.")]);
    let config = || Config { notes: Some(home.path().join("notes")), ..config(&home) };
    let titles = async |client: &Client, query: &str| {
        let list: SessionList = client.get(&format!("sessions?attention={query}")).await.json();
        list.sessions.into_iter().map(|it| it.title).collect::<Vec<_>>()
    };
    let client = Client::new(config()).await;
    assert_eq!(
        titles(&client, "first").await,
        ["asked long ago", "asked", "working", "finished", "old"]
    );
    assert_eq!(titles(&client, "first&q=long").await, ["asked long ago"]);
    for summary in client.urgent().await {
        let mark = json!({"until": summary.progress.unwrap().since}).to_string();
        assert_eq!(
            client.ask("POST", &format!("sessions/{}/read", summary.id), mark).await.status,
            204
        );
    }
    let restarted = Client::new(config()).await;
    assert_eq!(titles(&restarted, "only").await, ["working"]);
    write_log(&home, "finished", 0, &[assistant("Done again.")]);
    assert_eq!(titles(&restarted, "only").await, ["working", "finished"]);
}

#[tokio::test]
async fn a_hook_has_the_last_word_until_the_next_row() {
    let home = Folder::new();
    let hook = |event: Value| {
        let mut child = ringside(&home)
            .arg("hook")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let event = with(event, json!({"session_id": "a"})).to_string();
        child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty());
    };
    let listed = || -> SessionSummary {
        serde_json::from_str(&output(ringside(&home).args(["list", "--json"])).unwrap()).unwrap()
    };
    write_log(&home, "a", 1, &[command()]);
    hook(
        json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "rm x"}}),
    );
    assert_eq!(told(&listed()), (Step::Permission, "Allow Bash? rm x"));
    let details = json!({"type": "exec", "command": "rm y"});
    hook(
        json!({"hook_event_name": "Notification", "notification_type": "ToolPermission", "details": details}),
    );
    assert_eq!(told(&listed()), (Step::Permission, "Allow this command? rm y"));
    hook(json!({"hook_event_name": "Notification", "notification_type": "auth_success"}));
    assert_eq!(listed().state, Some(SessionState::NeedsYou));
    write_log(&home, "a", 0, &[command(), result("c", "ok")]);
    assert_eq!(told(&listed()), (Step::Thinking, ""));
    hook(json!({"hook_event_name": "SessionEnd"}));
    assert_eq!(told(&listed()), (Step::Stopped, ""));

    let notify =
        json!({"type": "agent-turn-complete", "thread-id": "a", "last-assistant-message": "Done."});
    output(ringside(&home).arg("hook").arg(notify.to_string())).unwrap();
    assert_eq!(told(&listed()), (Step::Reply, "Done."));
    // An agent takes the status 2 for a refusal.
    assert_eq!(ringside(&home).args(["hook", "{"]).output().unwrap().status.code(), Some(1));
}
