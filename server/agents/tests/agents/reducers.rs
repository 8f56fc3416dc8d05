//! The rows that each protocol's events give.

use ringside_agents::{Change, Envelope};
use ringside_protocol::Role;
use serde_json::json;

use crate::{
    events::{self, info, part, part_delta, sse, tagged},
    rows::Rows,
};

#[track_caller]
fn check(events: &[Envelope], expected: &[&str]) {
    assert_eq!(Rows::of(events).shown(), expected);
}

#[test]
fn opencode_parts_keep_their_places() {
    let expected = [
        "User: Build it.",
        "User image",
        "Thinking: Try make.",
        "Assistant: Building.",
        "Call bash: make",
        "Failed: no rule",
        "Assistant: It fai",
        "System: The turn was interrupted.",
    ];
    check(&events::opencode(), &expected);
}

#[test]
fn opencode_history_may_overlap_the_stream() {
    let open = json!({"type": "text", "text": "", "time": {"start": 1}});
    let overlap = [part("a", "more", open), part_delta("say", "ing. "), part_delta("more", "led")];
    let shown = Rows::of(&[events::opencode(), tagged("sse", overlap)].concat()).shown();
    assert_eq!((&*shown[3], &*shown[6]), ("Assistant: Building.", "Assistant: It failed"));
    assert_eq!(shown.len(), 8);
}

#[test]
fn opencode_removes_messages_and_parts() {
    let removals = [
        sse("message.removed", json!({"messageID": "a"})),
        sse("message.part.removed", json!({"partID": "shot"})),
    ];
    check(&[events::opencode(), tagged("sse", removals)].concat(), &["User: Build it."]);
}

#[test]
fn each_opencode_error_has_one_row() {
    let error = |text| json!({"name": "APIError", "data": {"message": text}});
    let events = [
        info(json!({"id": "a", "role": "assistant"})),
        info(
            json!({"id": "a", "role": "assistant", "time": {"completed": 1}, "error": error("One")}),
        ),
        sse("session.error", json!({"error": error("One")})),
        sse("session.status", json!({"status": {"type": "idle"}})),
        sse("session.error", json!({"error": error("Two")})),
    ];
    check(&tagged("sse", events), &["Error: One", "Error: Two"]);
}

#[test]
fn a_subagent_captured_by_itself_is_labelled() {
    let events = [
        sse("session.updated", json!({"sessionID": "s", "info": {"id": "s", "parentID": "p"}})),
        part("u", "ask", json!({"type": "text", "text": "Look."})),
    ];
    check(&tagged("sse", events), &["Subagent: Look."]);
}

#[test]
fn opencode_retries_share_a_row() {
    let retry = |text| sse("session.status", json!({"status": {"type": "retry", "message": text}}));
    let events =
        [info(json!({"id": "a", "role": "assistant"})), retry("Busy"), retry("Still busy")];
    check(&tagged("sse", events), &["System: Trying again: Still busy"]);
}

#[test]
fn realtime_reads_the_same_under_both_sets_of_names() {
    let expected = [
        "User: When is high tide?",
        "Assistant: Let me look.",
        "Call tide: {\n  \"day\": 1\n}",
        "Output: 14:05",
        "Assistant: At five past",
        "System: The turn was interrupted.",
    ];
    check(&events::realtime(false), &expected);
    check(&events::realtime(true), &expected);
}

#[test]
fn realtime_deltas_need_no_item_id() {
    let delta = |text| json!({"type": "response.audio_transcript.delta", "delta": text});
    let item = json!({"id": "a", "role": "assistant", "content": [{"transcript": "Hello."}]});
    let events = [
        delta("Hel"),
        delta("lo"),
        json!({"type": "response.audio_transcript.done", "item_id": "a", "transcript": "Hello."}),
        json!({"type": "response.done", "response": {"output": [item]}}),
        delta("Aga"),
        json!({"type": "response.audio_transcript.done", "transcript": "Again."}),
        delta("More"),
    ];
    let expected = ["Assistant: Hello.", "Assistant: Again.", "Assistant: More"];
    check(&tagged("realtime", events), &expected);
}

#[test]
fn acp_patches_calls_and_plans_and_skips_what_is_repeated() {
    let expected = [
        "User: Fix it.",
        "Thinking: Test first.",
        "Call update_plan: - [x] Fix",
        "Output: ",
        "Assistant: Testing.",
        "Call shell: npm test",
        "Failed: 1 failed",
        "Call edit: Edit a.rs",
        "Output: @@ a.rs\n-1\n+2",
        "Assistant: Fixed.",
        "Error: Internal error: no quota",
    ];
    check(&events::acp(), &expected);
}

#[test]
fn an_acp_prompt_and_its_image_are_one_row() {
    let prompt = json!([{"type": "text", "text": "Look."}, {"type": "image", "data": "AAAA"}]);
    let event = json!({"id": 0, "method": "session/prompt", "params": {"prompt": prompt}});
    check(&events::tagged("acp", [event]), &["User image"]);
}

#[test]
fn plain_events_need_few_fields() {
    let expected = [
        "User: Count.",
        "Thinking: Easy.",
        "Assistant: One, two.",
        "Call add: {\n  \"to\": 1\n}",
        "Output: 2",
        "Error: Out of numbers.",
    ];
    check(&events::plain(), &expected);
}

#[test]
fn sources_may_use_the_same_ids() {
    let mut events = tagged("plain", vec![json!({"type": "delta", "id": "m", "text": "a"}); 4]);
    (events[1].source, events[2].session_id) = ("other".into(), "other".into());
    check(&events, &["Assistant: aa", "Assistant: a", "Assistant: a"]);
}

#[test]
fn a_delta_says_only_what_it_adds() {
    let mut rows = Rows::of(&events::opencode());
    let changes = rows.reducer.reduce(&tagged("sse", [part_delta("more", "led")])[0]);
    let id = "sse/opencode/s/more".into();
    assert_eq!(changes, [Change::Append { id, role: Role::Assistant, text: "led".into() }]);
}
