//! How Claude Code's records read.

use ringside_protocol::{BodyKind, CallStatus, Role, ToolCall};
use serde_json::{Value, json};

use crate::support::*;

async fn check(record: Value, expected: &[(Role, &str, &str)]) {
    let (client, _folder) = Client::of(lines(&[user("first"), record])).await;
    let rows = client.rows().await;
    let shown = rows[1..].iter().map(|it| (it.role, it.label.as_deref().unwrap_or(""), &*it.text));
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}

async fn calls(records: &[Value]) -> Vec<ToolCall> {
    let (client, _folder) = Client::of(lines(records)).await;
    client.rows().await.into_iter().flat_map(|row| row.calls).collect()
}

#[tokio::test]
async fn only_what_a_person_typed_is_a_prompt() {
    use Role::*;
    let command = "<command-message>m</command-message>\n<command-name>/model</command-name>\n\
        <command-args>big</command-args>";
    check(user(command), &[(System, "Command", "/model big")]).await;
    check(user("<div>my own</div>"), &[(User, "", "<div>my own</div>")]).await;
    check(
        user("<ide_opened_file>a.rs</ide_opened_file>\nFix it"),
        &[(System, "Editor", "a.rs"), (User, "", "Fix it")],
    )
    .await;
    check(user("[Request interrupted by user]"), &[(System, "", "The turn was interrupted.")])
        .await;
    check(with(user("Steps"), json!({"isMeta": true})), &[(SkillAttached, "", "Steps")]).await;
    check(with(user("Caveat: ignore"), json!({"isMeta": true})), &[]).await;
    check(user("<system-reminder>hush</system-reminder>"), &[]).await;
    let summary = with(user("So far"), json!({"isCompactSummary": true}));
    check(summary, &[(System, "Compaction summary", "So far")]).await;
    let inline = with(user("Look"), json!({"isSidechain": true}));
    check(inline, &[(System, "Prompt to a subagent", "Look")]).await;
    let queued =
        json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Then"}});
    check(queued, &[(User, "Queued", "Then")]).await;
}

#[tokio::test]
async fn output_cannot_leave_its_code_block() {
    let output =
        user("<bash-stdout>\x1B[1ma\x1B[0m\n```\n# b</bash-stdout><bash-stderr></bash-stderr>");
    check(output, &[(Role::System, "Output", "````\na\n```\n# b\n````")]).await;
}

#[tokio::test]
async fn errors_show_and_bookkeeping_does_not() {
    let failed = with(assistant("Overloaded"), json!({"isApiErrorMessage": true}));
    check(failed, &[(Role::Error, "", "Overloaded")]).await;
    let retry = json!({"type": "system", "subtype": "api_error", "error": {"message": "429"}});
    check(retry, &[(Role::Error, "API", "429")]).await;
    for record in [
        json!({"type": "progress", "data": {"message": user("nested")}}),
        json!({"type": "system", "subtype": "turn_duration"}),
        json!({"type": "not-invented-yet", "message": 3}),
        json!({"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": ""}]}}),
    ] {
        check(record, &[]).await;
    }
}

#[tokio::test]
async fn each_tool_has_the_input_that_reads_best() {
    use BodyKind::*;
    let edit = json!({"file_path": "a.py", "old_string": "a\nb", "new_string": "a\nc"});
    let todos = json!({"todos": [{"content": "A", "status": "completed"},
        {"content": "B", "status": "in_progress"}]});
    for (name, input, argument, kind, language, text) in [
        ("Bash", json!({"command": "ls\npwd"}), "ls pwd", Code, "bash", "ls\npwd"),
        ("Edit", edit.clone(), "a.py", Diff, "py", " a\n-b\n+c\n"),
        ("MultiEdit", json!({"edits": [edit, edit]}), "", Diff, "", " a\n-b\n+c\n@@\n a\n-b\n+c\n"),
        ("Write", json!({"file_path": "x/a.rs", "content": "fn"}), "x/a.rs", Code, "rs", "fn"),
        ("TodoWrite", todos, "1 of 2 done: B", Markdown, "", "- [x] A\n- [ ] **B**"),
        ("Task", json!({"description": "d", "prompt": "p"}), "d", Markdown, "", "p"),
        ("Grep", json!({"pattern": "x"}), "x", Code, "json", "{\n  \"pattern\": \"x\"\n}"),
    ] {
        let shown = calls(&[call("1", name, input)]).await.remove(0);
        let body = shown.input.unwrap();
        assert_eq!((&*shown.argument, shown.status), (argument, CallStatus::Unanswered));
        assert_eq!(
            (body.kind, &*body.language.unwrap_or_default(), &*body.preview),
            (kind, language, text)
        );
    }
}

#[tokio::test]
async fn calls_and_results_pair_by_id_across_groups() {
    let bash = |id| call(id, "Bash", json!({"command": id}));
    let failure = user(json!([{"type": "tool_result", "tool_use_id": "a", "is_error": true,
        "content": "<tool_use_error>no</tool_use_error>"}]));
    let log =
        [bash("a"), bash("b"), result("b", "yes"), assistant("wait"), failure, result("z", "lost")];
    let (client, _folder) = Client::of(lines(&log)).await;
    let rows = client.rows().await;
    assert_eq!(texts(&rows), ["Bash a\nBash b", "wait", "Bash a\nlost"]);
    let calls = rows.iter().flat_map(|row| &row.calls);
    let shown = calls.map(|call| (call.status, call.output.as_ref().map(|body| &*body.preview)));
    let (failed, done) = (CallStatus::Failed, CallStatus::Done);
    let expected =
        [(failed, None), (done, Some("yes")), (failed, Some("no")), (done, Some("lost"))];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": content})
}

#[tokio::test]
async fn a_prompt_typed_in_mid_turn_shows_once_however_it_is_recorded() {
    let (text, other) = (Some("Hurry."), Some("Later."));
    let attached =
        json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}});
    let absorbed = with(queue("remove", text), json!({"reason": "absorbed_mid_turn"}));
    let padding = json!({"type": "progress", "data": "x".repeat(1_200_000)});
    let (enqueue, remove) = (queue("enqueue", text), queue("remove", None));
    for records in [
        vec![&enqueue, &remove],
        vec![&enqueue, &remove, &attached],
        vec![&enqueue, &attached, &remove],
        vec![&enqueue, &absorbed, &attached],
        vec![&enqueue, &queue("dequeue", None), &user("Hurry.")],
        vec![&queue("enqueue", other), &queue("popAll", other), &enqueue, &remove],
        vec![&enqueue, &padding, &remove, &padding, &attached],
    ] {
        let log: Vec<_> = [&user("Go.")].into_iter().chain(records).cloned().collect();
        let (client, _folder) = Client::of(lines(&log)).await;
        assert_eq!(prompts(&client.rows().await), ["Go.", "Hurry."]);
        assert_eq!(client.search("q=hurry").await.len(), 1);
    }
}

#[tokio::test]
async fn a_plan_is_marked_with_what_the_user_made_of_it() {
    let plan = |input| call("p", "ExitPlanMode", input);
    let approval = with(
        result("p", "User has approved your plan."),
        json!({"toolUseResult": {"plan": "Prune."}}),
    );
    let words =
        "The user doesn't want to proceed with this tool use. To go on, the user said:\n  Not yet.";
    let refusal = user(
        json!([{"type": "tool_result", "tool_use_id": "p", "is_error": true, "content": words}]),
    );
    for (proposed, answer, expected) in [
        (json!({"plan": "Prune."}), &approval, &[("Plan · approved", "Prune.")][..]),
        (json!({}), &approval, &[("Plan · approved", "Prune.")]),
        (json!({"plan": "Fell."}), &approval, &[("Plan", "Fell."), ("Plan · approved", "Prune.")]),
        (
            json!({"plan": "Fell."}),
            &refusal,
            &[("Plan · refused", "Fell."), ("With a refusal", "  Not yet.")],
        ),
    ] {
        let (client, _folder) = Client::of(lines(&[plan(proposed), answer.clone()])).await;
        let rows = client.rows().await;
        let shown = rows.iter().map(|row| (row.label.as_deref().unwrap(), &*row.text));
        assert_eq!(shown.collect::<Vec<_>>(), expected);
        assert_eq!(
            client.search("q=e[.]|l[.]&regex=true").await.len(),
            expected.iter().filter(|it| it.0.starts_with("Plan")).count()
        );
    }
}
