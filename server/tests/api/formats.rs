//! How the other agents' records read.

use ringside_model::{
    json::JsonBuf,
    opencode::{Author, decode_part},
};
use ringside_protocol::{BodyKind, CallStatus, Role, Role::*, Row};
use serde_json::{Value, json};

use crate::support::*;

fn spoken(rows: &[Row]) -> Vec<(Role, &str)> {
    rows.iter().map(|row| (row.role, &*row.text)).collect()
}

fn outputs(row: &Row) -> Vec<(CallStatus, &str)> {
    row.calls.iter().map(|call| (call.status, &*call.output.as_ref().unwrap().preview)).collect()
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload})
}

fn codex_message(role: &str, text: &str) -> Value {
    let content = json!([{"type": "input_text", "text": text}]);
    codex("response_item", json!({"type": "message", "role": role, "content": content}))
}

#[tokio::test]
async fn codex_shows_everything_once_in_both_dialects() {
    let older = (
        json!({"type": "user_message", "message": "List"}),
        r#"{"command":["bash","-lc","ls"]}"#,
        r#"{"output":"a\n","metadata":{"exit_code":0}}"#,
    );
    let newer = (
        json!({"type": "item_completed", "item": {"type": "UserMessage", "text": "List"}}),
        r#"{"cmd":"ls"}"#,
        "Wall time: 1\nProcess exited with code 0\nOutput:\na\n",
    );
    for (echo, arguments, output) in [older, newer] {
        let item = |payload| codex("response_item", payload);
        let patch = "*** Begin Patch\n*** Update File: a.rs\n-a\n+b\n*** End Patch";
        let (client, _folder) = Client::of(lines(&[
            codex("session_meta", json!({"id": "1", "cwd": "/code/shop"})),
            codex_message("developer", "Rules"),
            codex_message("user", "<environment_context>x</environment_context>"),
            codex_message("user", "List"),
            codex("event_msg", echo),
            item(json!({"type": "reasoning", "summary": [{"text": "Hm"}], "encrypted_content": "x"})),
            item(json!({"type": "function_call", "name": "shell", "call_id": "a", "arguments": arguments})),
            item(json!({"type": "function_call_output", "call_id": "a", "output": output})),
            item(json!({"type": "custom_tool_call", "name": "apply_patch", "call_id": "b", "input": patch})),
            item(json!({"type": "custom_tool_call_output", "call_id": "b", "output": "Exit code: 1\nOutput:\nno"})),
            codex_message("assistant", "Done"),
            codex("event_msg", json!({"type": "agent_message", "message": "Done"})),
            codex("compacted", json!({"replacement_history": [{"role": "user", "content": "List"}]})),
        ]))
        .await;
        let rows = client.rows().await;
        let expected = [
            (User, "List"),
            (Thinking, "Hm"),
            (ToolRun, "shell ls\napply_patch a.rs"),
            (Assistant, "Done"),
            (System, "The conversation was compacted here."),
        ];
        assert_eq!(spoken(&rows), expected);
        assert_eq!(outputs(&rows[2])[0], (CallStatus::Done, "a\n"));
        let edit = &rows[2].calls[1];
        assert_eq!(
            (edit.status, edit.input.as_ref().unwrap().kind),
            (CallStatus::Failed, BodyKind::Diff)
        );
        let summary = client.sessions().await.remove(0);
        assert_eq!((&*summary.title, summary.project.as_deref()), ("List", Some("shop")));
    }
}

#[tokio::test]
async fn a_codex_fork_is_linked_to_its_parent() {
    let (folder, thread) = (Folder::new(), "11111111-2222-7333-8444-555555555555");
    folder.write(
        &format!("01/rollout-2026-01-01T00-00-00-{thread}.jsonl"),
        lines(&[codex_message("user", "Parent")]),
    );
    let meta = codex("session_meta", json!({"history_base": {"thread_id": thread}}));
    folder.write("02/rollout-fork.jsonl", lines(&[meta, codex_message("user", "Fork")]));
    let mut sessions = Client::open(&[folder.path()]).await.sessions().await;
    sessions.sort_by(|a, b| a.title.cmp(&b.title));
    assert_eq!((sessions[0].parent.as_ref(), &sessions[1].parent), (Some(&sessions[1].id), &None));
}

#[tokio::test]
async fn plain_lines_are_read_in_place_and_lose_no_repeats() {
    let again = json!({"role": "user", "text": "continue", "at": 1_767_225_617});
    let others = [
        json!({"role": "Assistant", "content": "Yes"}),
        json!({"role": "critic", "text": "No"}),
        json!({"a": 1}),
    ];
    let (client, _folder) =
        Client::of(lines(&[&[again.clone(), again][..], &others].concat())).await;
    let rows = client.rows().await;
    let expected = [
        (User, "continue"),
        (User, "continue"),
        (Assistant, "Yes"),
        (System, "No"),
        (System, "A record has no role or no text."),
    ];
    assert_eq!(spoken(&rows), expected);
    assert_eq!((rows[0].at, rows[3].label.as_deref()), (Some(1_767_225_617_000), Some("critic")));
    assert!(!client.sessions().await[0].stored);
}

#[tokio::test]
async fn openai_and_anthropic_messages_read_alike() {
    let function = json!({"name": "weather", "arguments": r#"{"city":"Oslo"}"#});
    let openai = json!([
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": "Rain?"},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "a", "function": function}]},
        {"role": "tool", "tool_call_id": "a", "content": "wet"},
    ]);
    let anthropic = json!({"system": "Be brief", "model": "m", "messages": [
        {"role": "user", "content": [{"type": "text", "text": "Rain?"}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "weather", "input": {"city": "Oslo"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "wet"}]},
    ]});
    for text in
        [openai, anthropic].iter().flat_map(|it| [format!("{it}"), format!("\u{FEFF}{it:#}\r\n")])
    {
        let (client, _folder) = Client::of(text).await;
        let rows = client.rows().await;
        assert_eq!(
            spoken(&rows),
            [(System, "Be brief"), (User, "Rain?"), (ToolRun, "weather Oslo")]
        );
        assert_eq!(outputs(&rows[2]), [(CallStatus::Done, "wet")]);
    }
}

#[tokio::test]
async fn gemini_shows_calls_thoughts_and_attachments_in_both_spellings() {
    let call =
        |id, city| json!({"functionCall": {"id": id, "name": "weather", "args": {"city": city}}});
    let answer = |id, response| json!({"functionResponse": {"id": id, "response": response}});
    let contents = |answerer| {
        json!([
            {"role": "user", "parts": [
                {"text": "Rain?"},
                {"inlineData": {"mimeType": "image/png", "data": "AAAA"}},
                {"fileData": {"fileUri": "files/map"}},
            ]},
            {"role": "model", "parts": [{"text": "Hm", "thought": true}, call("a", "Oslo"), call("b", "Oz")]},
            {"role": answerer, "parts": [answer("b", json!({"error": "unknown"})), answer("a", json!({"mm": 3}))]},
            {"role": "model", "parts": [
                {"executableCode": {"code": "print(3 > 0)"}},
                {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "True"}},
                {"text": "Yes"},
            ]},
        ])
        .to_string()
    };
    let snake = contents("tool")
        .replace("functionCall", "function_call")
        .replace("functionResponse", "function_response")
        .replace("inlineData", "inline_data")
        .replace("mimeType", "mime_type");
    for text in [contents("user"), snake] {
        let (client, _folder) = Client::of(text).await;
        let rows = client.rows().await;
        let expected = [
            (User, "Rain?"),
            (System, "An attached document is not shown."),
            (Thinking, "Hm"),
            (ToolRun, "weather Oslo\nweather Oz\ncode_execution print(3 > 0)"),
            (Assistant, "Yes"),
        ];
        assert_eq!((spoken(&rows), rows[0].images.len()), (expected.into(), 1));
        let (done, failed) = (CallStatus::Done, CallStatus::Failed);
        assert_eq!(
            outputs(&rows[3]),
            [(done, "{\n  \"mm\": 3\n}"), (failed, "unknown"), (done, "True")]
        );
    }
}

#[tokio::test]
async fn an_unrecognised_record_shows_wherever_it_lies_in_an_array() {
    let (odd, notice) = (json!({"rol": "user"}), "A record has no role or no text.");
    let messages = json!([odd, odd, {"role": "user", "content": "Hi"}, odd]);
    for document in [json!({"model": "m", "messages": messages}), messages] {
        let (client, _folder) = Client::of(document.to_string()).await;
        assert_eq!(texts(&client.rows().await), [notice, notice, "Hi", notice]);
        assert_eq!(client.sessions().await[0].title, "Hi");
    }
}

#[tokio::test]
async fn an_opencode_export_has_a_row_for_each_part_that_says_something() {
    let tool =
        |id: &str, state| json!({"type": "tool", "tool": "bash", "callID": id, "state": state});
    let export = json!({"info": {"title": "Tidy", "directory": "/code/shop"}, "messages": [
        {"info": {"role": "user", "time": {"created": 1_767_225_617_000_i64}}, "parts": [{"type": "text", "text": "Go"}]},
        {"info": {"role": "assistant", "error": {"name": "APIError", "data": {"message": "Down"}}}, "parts": [
            {"type": "step-start"},
            {"type": "reasoning", "text": "Hm"},
            tool("a", json!({"status": "completed", "input": {"command": "ls"}, "output": "a"})),
            tool("b", json!({"status": "error", "input": {"command": "rm"}, "error": "denied"})),
        ]},
    ]});
    let (client, _folder) = Client::of(export.to_string()).await;
    let rows = client.rows().await;
    assert_eq!(
        spoken(&rows),
        [(User, "Go"), (Thinking, "Hm"), (ToolRun, "bash ls\nbash rm"), (Error, "Down")]
    );
    assert_eq!(outputs(&rows[2]), [(CallStatus::Done, "a"), (CallStatus::Failed, "denied")]);
    let summary = client.sessions().await.remove(0);
    assert_eq!(
        (&*summary.title, summary.updated_at, summary.stored),
        ("Tidy", 1_767_225_617_000, true)
    );
}

#[tokio::test]
async fn chatgpt_shows_the_current_branch() {
    let node = |parent: &str, role: &str, at: u32, text: &str| {
        json!({"parent": parent, "message": {"author": {"role": role}, "create_time": at, "recipient": "all",
            "content": {"content_type": "text", "parts": [text, {"content_type": "audio"}]}}})
    };
    let mut mapping = json!({
        "root": {"message": null, "parent": "found"},
        "hidden": node("root", "system", 1, "Secret"),
        "ask": node("hidden", "user", 2, "Rain?"),
        "first": node("ask", "assistant", 3, "No idea"),
        "search": node("ask", "assistant", 4, "search(rain)"),
        "found": node("search", "tool", 5, "wet"),
        "second": node("found", "assistant", 6, "Yes【7†source】."),
    });
    mapping["hidden"]["message"]["metadata"] =
        json!({"is_visually_hidden_from_conversation": true});
    mapping["search"]["message"]["recipient"] = json!("browser");
    for current in [json!("second"), Value::Null] {
        let conversation = json!({"title": "Weather", "mapping": mapping, "current_node": current});
        let (client, _folder) = Client::of(conversation.to_string()).await;
        let rows = client.rows().await;
        assert_eq!(
            spoken(&rows),
            [(User, "Rain?"), (ToolRun, "browser search(rain)"), (Assistant, "Yes.")]
        );
        assert_eq!(outputs(&rows[1]), [(CallStatus::Done, "wet")]);
    }
}

#[tokio::test]
async fn no_message_vanishes_for_what_it_holds() {
    let holding = |block| json!({"role": "user", "content": [block]});
    let (client, _folder) = Client::of(lines(&[
        holding(json!({"type": "refusal", "refusal": "No."})),
        holding(json!({"type": "document", "source": {}})),
        holding(json!({"type": "image_url", "image_url": {"url": "https://example.com/a.png"}})),
    ]))
    .await;
    let notices =
        ["An attached document is not shown.", "An image that is kept elsewhere is not shown."];
    assert_eq!(texts(&client.rows().await), ["No.", notices[0], notices[1]]);

    let (client, _folder) = Client::of(lines(&[user("<system-reminder> is a tag?")])).await;
    assert_eq!(texts(&client.rows().await), ["<system-reminder> is a tag?"]);
}

#[tokio::test]
async fn a_request_with_an_id_is_no_snapshot() {
    let messages = json!([{"role": "user", "content": "Hi"}]);
    let request = json!({"id": "1", "system": "Be brief.", "messages": messages});
    let (client, _folder) = Client::of(request.to_string()).await;
    assert_eq!(texts(&client.rows().await), ["Be brief.", "Hi"]);

    let example = |id| json!({"id": id, "messages": messages});
    let (client, _folder) = Client::of(lines(&[example("1"), example("2")])).await;
    assert_eq!(texts(&client.rows().await), ["Hi"]);
}

#[test]
fn a_file_that_opencode_read_may_hold_the_tag_that_wraps_it() {
    let file = "<content>a</content> b";
    let output = format!("<content>{file}</content>");
    let state = json!({"status": "completed", "output": output});
    let part = JsonBuf::of(json!({"type": "tool", "tool": "read", "state": state}));
    assert_eq!(decode_part(Author::Assistant, &part.view().fields())[1].text, file);
}
