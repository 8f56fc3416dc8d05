//! The facts of Claude Code, Codex and OpenCode.

use ringside_model::{
    about::About,
    edits::FileEdit,
    facts::{Fact, Usage},
};
use ringside_protocol::LineCounts;
use ringside_sources::Providers;
use serde_json::{Value, json};

use crate::support::{Folder, lines};

fn facts(log: &str) -> Vec<(u32, Fact)> {
    let folder = Folder::new(Providers::BUILT_IN);
    folder.write("log.jsonl", log);
    folder
        .open()
        .read_with_facts(None)
        .unwrap()
        .facts
        .into_iter()
        .map(|it| (it.row.0, it.fact))
        .collect()
}

/// The facts that say what happened, each with its raw row.
fn activity(log: &str) -> Vec<(u32, Fact)> {
    let mut facts = facts(log);
    facts.retain(|(_, fact)| {
        matches!(fact, Fact::Prompt(_) | Fact::Failure { .. } | Fact::Edit(_) | Fact::Usage(_))
    });
    // The tests of the routes look at the lines of edits.
    for (_, fact) in &mut facts {
        if let Fact::Edit(FileEdit { call_id, path, lines, .. }) = fact {
            *fact = edit(call_id, path, lines.added, lines.removed);
        }
    }
    facts
}

fn about(records: impl IntoIterator<Item = Value>) -> About {
    facts(&lines(records)).into_iter().map(|(_, fact)| fact).collect()
}

fn edit(call_id: &str, path: &str, added: u64, removed: u64) -> Fact {
    Fact::Edit(FileEdit { lines: LineCounts { added, removed }, ..FileEdit::new(call_id, path) })
}

fn failure(call_id: Option<&str>) -> Fact {
    Fact::Failure { call_id: call_id.map(Into::into) }
}

/// Of 10 new, 30 read and 40 written tokens of input, and 20 of output.
fn usage(response_id: Option<&str>, running_total: Option<u64>) -> Fact {
    Fact::Usage(Usage {
        response_id: response_id.map(Into::into),
        running_total: running_total.map(|total| [total, 0]),
        model: Some("m".into()),
        input: 10,
        output: 20,
        cache_read: 30,
        cache_write: 40,
        ..Usage::default()
    })
}

#[test]
fn claude_code_gives_prompts_usage_edits_and_failures() {
    let result = |id, is_error, details| {
        let content = json!([{"type": "tool_result", "tool_use_id": id, "is_error": is_error}]);
        json!({"type": "user", "message": {"content": content}, "toolUseResult": details})
    };
    let tokens = json!({"input_tokens": 10, "output_tokens": 20,
        "cache_read_input_tokens": 30, "cache_creation_input_tokens": 40});
    let reply = |model| json!({"id": "r1", "model": model, "usage": tokens, "content": "Yes"});
    let patch =
        json!({"filePath": "a.rs", "structuredPatch": [{"lines": [" x", "-y", "+z", "++"]}]});
    let log = lines([
        json!({"type": "user", "message": {"content": "Fix it"}}),
        json!("damaged"),
        json!({"type": "user", "message": {"content": "<bash-input>ls</bash-input>"}}),
        json!({"type": "assistant", "message": reply("m")}),
        result("c1", false, patch.clone()),
        result("c2", false, json!({"type": "create", "filePath": "b.rs", "content": "1\n2\n3\n"})),
        result("c3", true, patch),
        json!({"type": "assistant", "isApiErrorMessage": true, "message": reply("<synthetic>")}),
    ]);
    let expected = [
        (0, Fact::Prompt("Fix it".into())),
        (3, usage(Some("r1"), None)),
        (4, edit("c1", "a.rs", 2, 1)),
        (5, edit("c2", "b.rs", 3, 0)),
        (6, failure(Some("c3"))),
        (7, failure(None)),
    ];
    assert_eq!(activity(&log), expected);
}

#[test]
fn the_edits_of_a_claude_code_subagent_are_known_from_its_calls() {
    let path = format!("/{}/a.rs", "deep".repeat(100));
    let said =
        |who, block| json!({"type": who, "isSidechain": true, "message": {"content": [block]}});
    let call = |id, name, input| {
        said("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    };
    let result = |id, is_error| {
        said("user", json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error}))
    };
    let change = json!({"file_path": path, "old_string": "x\ny\n", "new_string": "x\nz\n+\n"});
    let log = lines([
        call("c1", "Edit", change.clone()),
        call("c2", "Write", json!({"file_path": "b.rs", "content": "1\n2\n3\n"})),
        call("c3", "Edit", change),
        result("c1", false),
        result("c2", false),
        result("c3", true),
    ]);
    let expected =
        [(3, edit("c1", &path, 2, 1)), (4, edit("c2", "b.rs", 3, 0)), (5, failure(Some("c3")))];
    assert_eq!(activity(&log), expected);
}

#[test]
fn the_first_message_of_claude_code_says_whose_log_it_is() {
    let own = |session| json!({"type": "user", "sessionId": session, "cwd": "/a/app", "message": {"content": "Go"}});
    let subagent = json!({"type": "user", "sessionId": "s2", "isSidechain": true, "agentId": "x", "message": {"content": "Look"}});
    let resumed = about([own("s1"), own("s2"), subagent.clone()]);
    assert_eq!((resumed.native_id.as_deref(), resumed.is_subagent), (Some("s2"), false));
    assert_eq!((resumed.title(), resumed.project.as_deref()), (Some("Go"), Some("app")));
    let child = about([subagent, own("s3")]);
    assert_eq!((child.native_id.as_deref(), child.is_subagent), (Some("s2/agent-x"), true));
    assert_eq!(child.parent.as_deref(), Some("s2"));
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

#[test]
fn codex_counts_each_response_once() {
    let tokens = json!({"input_tokens": 80, "cached_input_tokens": 30,
        "cache_write_input_tokens": 40, "output_tokens": 20});
    let event = |total| {
        let info =
            json!({"last_token_usage": tokens, "total_token_usage": {"total_tokens": total}});
        codex("event_msg", json!({"type": "token_count", "info": info}))
    };
    let record =
        json!({"response_id": "r2", "usage": tokens, "thread_token_usage": {"total_tokens": 200}});
    let log = lines([
        codex("turn_context", json!({"model": "m"})),
        codex("event_msg", json!({"type": "token_count", "info": null})),
        event(100),
        event(100),
        codex("token_usage_record", record),
        event(200),
    ]);
    assert_eq!(activity(&log), [(0, usage(None, Some(100))), (0, usage(Some("r2"), Some(200)))]);
}

#[test]
fn codex_counts_each_patch_that_was_applied_once() {
    let patch = "*** Begin Patch\n*** Update File: a.rs\n@@\n-x\n+y\n+z\n*** End Patch";
    let item = |payload| codex("response_item", payload);
    let call = |id| {
        item(
            json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch}),
        )
    };
    let output = |id, code| {
        let output = format!("Exit code: {code}\nOutput:\nSuccess. Updated a.rs");
        item(json!({"type": "custom_tool_call_output", "call_id": id, "output": output}))
    };
    let changes =
        json!({"/a.rs": {"type": "update", "unified_diff": "--- a\n+++ b\n@@\n-x\n+y\n"}});
    let added = json!({"type": "FileChange", "id": "c4", "status": "completed",
        "changes": {"/b.rs": {"type": "add", "content": "1\n2\n"}}});
    let log = lines([
        item(json!({"type": "message", "role": "user", "content": [{"text": "Fix it"}]})),
        call("c1"),
        output("c1", 0),
        call("c2"),
        output("c2", 1),
        call("c3"),
        codex(
            "event_msg",
            json!({"type": "patch_apply_end", "call_id": "c3", "success": true, "changes": changes}),
        ),
        output("c3", 0),
        codex("event_msg", json!({"type": "item_completed", "item": added})),
    ]);
    let expected = [
        (0, Fact::Prompt("Fix it".into())),
        (2, edit("c1", "a.rs", 2, 1)),
        (4, failure(Some("c2"))),
        (6, edit("c3", "/a.rs", 1, 1)),
        (7, edit("c4", "/b.rs", 2, 0)),
    ];
    assert_eq!(activity(&log), expected);
}

#[test]
fn a_codex_fork_keeps_its_own_id_though_it_repeats_its_parents() {
    let meta = |payload| codex("session_meta", payload);
    let fork = about([meta(json!({"id": "b", "forked_from_id": "a"})), meta(json!({"id": "a"}))]);
    assert_eq!((fork.native_id.as_deref(), fork.parent.as_deref()), (Some("b"), Some("a")));
}

#[test]
fn opencode_gives_prompts_usage_edits_and_failures() {
    let tool = |id, name, status| {
        let files = json!([{"filePath": "c.rs", "additions": 5, "deletions": 6}]);
        let state = json!({"status": status, "input": {"filePath": "a.rs", "content": "1\n2\n"},
            "metadata": {"diff": "--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n", "files": files}});
        json!({"type": "tool", "callID": id, "tool": name, "state": state})
    };
    let tokens =
        json!({"input": 10, "output": 15, "reasoning": 5, "cache": {"read": 30, "write": 40}});
    let parts = [
        tool("c1", "edit", "completed"),
        tool("c2", "write", "completed"),
        tool("c3", "apply_patch", "completed"),
        tool("c4", "edit", "error"),
    ];
    let log = lines([
        json!({"info": {"role": "user"}, "parts": [{"type": "text", "text": "Fix it"}]}),
        json!({"info": {"id": "r1", "modelID": "m", "tokens": tokens}, "parts": parts}),
    ]);
    let expected = [
        (0, Fact::Prompt("Fix it".into())),
        (1, edit("c1", "a.rs", 1, 1)),
        (1, edit("c2", "a.rs", 2, 0)),
        (1, edit("c3", "c.rs", 5, 6)),
        (1, usage(Some("r1"), None)),
        (8, failure(Some("c4"))),
    ];
    assert_eq!(activity(&log), expected);
}
