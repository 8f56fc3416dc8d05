//! Going to a subagent, and back.

use ringside_tests::{DESKTOP, Log, Rig};
use serde_json::json;

#[test]
fn the_link_is_at_the_calls_heading_and_the_way_back_leads_there() {
    let mut main = Log::default();
    main.checkpoint().tool("Task", json!({"prompt": "Look", "description": "Scout"}), "Seen.");
    main.text += &Log::of_turns(60, 30_000).text;
    let prompt = json!({"type": "user", "isSidechain": true, "agentId": "7", "sessionId": "main",
        "message": {"content": "Look"}});
    let mut rig = Rig::serving(
        &[("main.jsonl", &main.text), ("agent-7.jsonl", &format!("{prompt}\n"))],
        DESKTOP,
    );
    rig.key("Home").settle();
    let link = rig.target("Open the subagent");
    rig.click_at(link).settle();
    assert!(rig.shows("Look") && !rig.shows("Scout"));
    rig.click("parent").settle();
    assert!(rig.shows("Task Scout"));
}
