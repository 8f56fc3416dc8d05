//! Conversations written in each protocol, in the order that the real programs keep.

use ringside_agents::Envelope;
use serde_json::{Value, json};

/// In every field that compaction should strip.
pub const BULK: &str = "BULK";

pub fn tagged(kind: &str, events: impl IntoIterator<Item = Value>) -> Vec<Envelope> {
    let tag = |data| json!({"timestamp": 1, "type": kind, "sessionId": "s", "data": data});
    events.into_iter().map(|data| serde_json::from_value(tag(data)).unwrap()).collect()
}

pub fn sse(name: &str, properties: Value) -> Value {
    json!({"type": name, "properties": properties})
}

pub fn info(info: Value) -> Value {
    sse("message.updated", json!({"sessionID": "s", "info": info}))
}

pub fn part(message: &str, id: &str, mut part: Value) -> Value {
    (part["messageID"], part["id"]) = (message.into(), id.into());
    sse("message.part.updated", json!({"sessionID": "s", "part": part}))
}

pub fn part_delta(id: &str, text: &str) -> Value {
    sse("message.part.delta", json!({"partID": id, "field": "text", "delta": text}))
}

pub fn opencode() -> Vec<Envelope> {
    let open = |kind| json!({"type": kind, "text": "", "time": {"start": 1}});
    let closed = |kind, text| json!({"type": kind, "text": text, "time": {"start": 1, "end": 2}});
    let bash = |state| part("a", "tool", json!({"type": "tool", "tool": "bash", "state": state}));
    let input = json!({"command": "make"});
    let aborted = json!({"name": "MessageAbortedError", "data": {"message": "Aborted"}});
    let events = [
        info(json!({"id": "u", "role": "user", "system": BULK, "summary": {"diffs": [BULK]}})),
        part("u", "ask", json!({"type": "text", "text": "Build it."})),
        part("u", "shot", json!({"type": "file", "url": "data:image/png;base64,AAAA"})),
        info(json!({"id": "a", "role": "assistant", "time": {"created": 1}})),
        part("a", "step", json!({"type": "step-start"})),
        part("a", "think", open("reasoning")),
        part_delta("think", "Try make."),
        part("a", "say", open("text")),
        part_delta("say", "Build"),
        bash(json!({"status": "pending", "input": {}})),
        part_delta("say", "ing. "),
        part("a", "say", closed("text", "Building.")),
        bash(json!({"status": "running", "input": input, "metadata": {"output": BULK}})),
        sse("session.created", json!({"info": {"id": "child", "parentID": "s"}})),
        sse(
            "message.part.delta",
            json!({"sessionID": "child", "partID": "c", "field": "text", "delta": "Hi"}),
        ),
        part("a", "more", open("text")),
        part_delta("more", "It fai"),
        bash(
            json!({"status": "completed", "input": input, "output": "no rule", "metadata": {"exit": 2}}),
        ),
        sse("session.error", json!({"sessionID": "s", "error": aborted})),
        info(json!({"id": "a", "role": "assistant", "time": {"completed": 2}, "error": aborted})),
    ];
    tagged("sse", events)
}

/// A spoken turn and a call. The user's words are finished after the answer has begun.
pub fn realtime(is_beta: bool) -> Vec<Envelope> {
    let (added, output) = if is_beta { ("created", "") } else { ("added", "output_") };
    let item = |item| json!({"type": format!("conversation.item.{added}"), "item": item});
    let heard = "conversation.item.input_audio_transcription";
    let spoken = format!("response.{output}audio_transcript");
    let text = |subject: &str, step, id, field: &str, text| json!({"type": format!("{subject}.{step}"), "item_id": id, "content_index": 0, field: text});
    let call = |arguments| json!({"id": "f", "type": "function_call", "call_id": "c", "name": "tide", "arguments": arguments});
    let events = [
        json!({"type": "session.created", "session": {"instructions": BULK, "tools": [BULK]}}),
        json!({"type": "input_audio_buffer.append", "audio": BULK}),
        json!({"type": "input_audio_buffer.speech_started", "item_id": "u"}),
        item(json!({"id": "a", "type": "message", "role": "assistant", "content": []})),
        text(&spoken, "delta", "a", "delta", "Let me"),
        text(heard, "delta", "u", "delta", " when is"),
        item(json!({"id": "u", "role": "user", "content": [{"transcript": null, "audio": BULK}]})),
        text(&format!("response.{output}audio"), "delta", "a", "delta", BULK),
        text(heard, "completed", "u", "transcript", "When is high tide?"),
        text(&spoken, "delta", "a", "delta", " look."),
        text(&spoken, "done", "a", "transcript", "Let me look."),
        item(call("")),
        json!({"type": "response.function_call_arguments.delta", "call_id": "c", "delta": "{"}),
        json!({"type": "response.output_item.done", "item": call("{\"day\":1}")}),
        json!({"type": "response.done", "response": {"status": "completed", "output": "[1 item]"}}),
        item(json!({"id": "o", "type": "function_call_output", "call_id": "c", "output": "14:05"})),
        text(&format!("response.{output}text"), "delta", "b", "delta", "At five past"),
        json!({"type": "response.done", "response": {"id": "r", "status": "cancelled"}}),
        json!({"type": "error", "error": {"code": "response_cancel_not_active"}}),
    ];
    tagged("realtime", events)
}

pub fn update(kind: &str, mut update: Value) -> Value {
    update["sessionUpdate"] = kind.into();
    json!({"method": "session/update", "params": {"sessionId": "s", "update": update}})
}

pub fn chunk(speaker: &str, text: &str) -> Value {
    update(&format!("{speaker}_chunk"), json!({"content": {"type": "text", "text": text}}))
}

pub fn acp() -> Vec<Envelope> {
    let plan = |status| update("plan", json!({"entries": [{"content": "Fix", "status": status}]}));
    let output = json!([{"type": "content", "content": {"type": "text", "text": "1 failed"}}]);
    let diff = json!([{"type": "diff", "path": "a.rs", "oldText": "1", "newText": "2"}]);
    let events = [
        json!({"id": 0, "method": "session/prompt", "params": {"prompt": [{"text": "Fix it."}]}}),
        update("available_commands_update", json!({"availableCommands": [BULK]})),
        chunk("user_message", "Fix it."),
        chunk("agent_thought", "Test first."),
        plan("pending"),
        chunk("agent_message", "Test"),
        chunk("agent_message", "ing."),
        update("tool_call", json!({"toolCallId": "t", "title": "npm test", "kind": "execute"})),
        json!({"id": 0, "method": "session/request_permission", "params": {}}),
        json!({"id": 0, "result": {"outcome": {"outcome": "selected"}}}),
        update("tool_call_update", json!({"toolCallId": "t", "rawInput": {"command": "npm test"}})),
        update("tool_call_update", json!({"toolCallId": "t", "content": output})),
        update("tool_call_update", json!({"toolCallId": "t", "status": "failed"})),
        update(
            "tool_call",
            json!({"toolCallId": "t", "title": "Edit a.rs", "kind": "edit", "status": "completed", "content": diff}),
        ),
        plan("completed"),
        chunk("agent_message", "Fixed."),
        json!({"id": 0, "error": {"message": "Internal error", "data": {"details": "no quota"}}}),
        json!({"id": 1, "method": "session/load", "params": {}}),
        chunk("user_message", "Fix it."),
        json!({"id": 1, "result": {}}),
    ];
    tagged("acp", events)
}

pub fn plain() -> Vec<Envelope> {
    let events = [
        json!({"type": "message", "role": "user", "text": "Count."}),
        json!({"type": "delta", "role": "thinking", "text": "Easy"}),
        json!({"type": "delta", "text": "."}),
        json!({"type": "delta", "id": 7, "role": "assistant", "text": "One"}),
        json!({"type": "tool_call", "name": "add", "input": {"to": 1}}),
        json!({"type": "notice", "id": "n", "text": "Waiting."}),
        json!({"type": "tool_result", "output": 2}),
        json!({"type": "delta", "id": 7, "text": ", two."}),
        json!({"type": "remove", "id": "n"}),
        json!({"type": "metrics", "text": "Not a row."}),
        json!({"type": "error", "text": "Out of numbers."}),
    ];
    tagged("plain", events)
}
