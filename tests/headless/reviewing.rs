//! The review of a session, the rail, and stepping through failures and edits.

use std::time::Duration;

use ringside_components::{
    input::Input,
    review::OutlineWindow,
    screen::{CssVector, Screen},
};
use ringside_tests::{DESKTOP, Log, PHONE, Rig};
use serde_json::json;

use crate::{finding::displays, following::Growing, long_log};

const DEMO: &str = include_str!("../../assets/demo/rate-limiter.jsonl");

fn demo(screen: Screen) -> Rig {
    Rig::serving(&[("demo.jsonl", DEMO)], screen)
}

/// Clicks the control whose label starts so, later than a double click could.
pub fn choose(rig: &mut Rig, label: &str) {
    let control = rig.viewer.mirror().into_controls().find(|it| it.label.starts_with(label));
    rig.now += Duration::from_secs(1);
    rig.click(&control.unwrap_or_else(|| panic!("nothing is called {label}")).name).settle();
}

fn current_item(rig: &mut Rig) -> String {
    let mut controls = rig.viewer.mirror().into_controls();
    controls.find(|it| it.name.starts_with("item:") && it.pressed == Some(true)).unwrap().label
}

#[test]
fn the_header_says_who_worked_where_and_at_what_cost() {
    let header = demo(DESKTOP).labels("particulars").remove(0);
    assert!(
        header.starts_with("Claude Code · claude-opus-4-6 · turnstile · token-bucket · "),
        "{header}"
    );
    assert!(header.contains(" · 11 min · ≈ $"), "{header}");
}

#[test]
fn an_item_of_the_outline_leads_to_its_open_call() {
    for screen in [DESKTOP, PHONE] {
        let mut rig = demo(screen);
        rig.key("Home").key("v").settle();
        choose(&mut rig, "Bash: cargo test --test burst · Failed");
        assert!(displays(&mut rig, "200 requests passed in two seconds"));
    }
}

#[test]
fn the_outline_follows_the_reader_and_holds_only_what_is_near() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    rig.key("v").settle();
    assert!(current_item(&mut rig).starts_with("checkpoint 295 "));
    rig.click_at(rig.in_control("archive", 0.5, 0.3)).settle();
    rig.key("n").settle();
    assert!(current_item(&mut rig).starts_with(&format!("checkpoint {} ", rig.checkpoints()[0])));

    let (rows, at) = (rig.state.rows.clone(), rig.in_control("outline", 0.5, 4.0));
    let mut seen = std::collections::BTreeSet::new();
    for distance in [[-500.0; 20], [500.0; 20], [500.0; 20], [500.0; 20]].concat() {
        rig.viewer.input(Input::Wheel { at, delta: CssVector::new(0.0, distance) });
        rig.settle();
        seen.extend(rig.labels("item:"));
        let held = &rig.viewer.world().resource::<OutlineWindow>().outline;
        assert!(held.as_ref().unwrap().items.len() < 250);
    }
    assert_eq!((seen.len(), &rig.state.rows), (295, &rows));
}

#[test]
fn the_review_takes_in_what_a_live_session_adds() {
    let mut live = Growing::open(Log::of_turns(2, 0));
    live.rig.key("v").settle();
    live.stream(|log| {
        log.checkpoint().tool(
            "Write",
            json!({"file_path": "/home/dev/orchard/a.rs", "content": "1\n"}),
            "File created",
        )
    });
    live.rig.settle();
    assert!(current_item(&mut live.rig).starts_with("checkpoint 3 "));
    choose(&mut live.rig, "Changes");
    live.stream(|log| {
        log.tool("Edit", json!({"file_path": "a.rs", "old_string": "1", "new_string": "2"}), "Done")
    });
    live.rig.settle();
    assert_eq!(live.rig.labels("file:"), ["a.rs, 2 edits · new, 2 added, 1 removed"]);
}

#[test]
fn a_file_covers_the_rows_until_escape_and_moves_none_of_them() {
    for screen in [DESKTOP, PHONE] {
        let mut rig = demo(screen);
        rig.wheel(-900.0).settle();
        let before = rig.key("v").settle().clone();
        choose(&mut rig, "Changes");
        choose(&mut rig, "src/limiter.rs, 3 edits");
        assert!(rig.labels("edit:")[0].starts_with("Edit 1, "));
        choose(&mut rig, "All together");
        assert!(rig.labels("line:").contains(&"Removed 3: const LIMIT: u32 = 100;".into()));
        assert_eq!(rig.key("Escape").settle().rows, before.rows);
        assert_eq!(rig.labels("line:"), [""; 0]);
    }
}

#[test]
fn keys_step_through_failures_and_edits() {
    let mut rig = demo(DESKTOP);
    rig.key("Home").settle();
    for (key, shown) in [
        ("f", "200 requests passed"),
        ("f", "overflow when subtracting"),
        ("e", "no second is earned twice"),
        ("E", "Tokens gained each second"),
        ("F", "200 requests passed"),
    ] {
        rig.key(key).settle();
        assert!(displays(&mut rig, shown), "{key} should lead to {shown}");
    }
    rig.key("F").frame();
    rig.frame();
    assert_eq!(rig.labels("toast"), ["No earlier failure."]);
}

#[test]
fn one_key_leaves_the_conversation_and_one_opens_every_call() {
    let mut log = Log::default();
    log.prompt("Go").thinking("Hm").tool("Bash", json!({"command": "ls"}), "pears").reply("Done");
    let mut rig = Rig::open(&log, DESKTOP);
    assert!(rig.key("c").settle().rows.iter().map(|row| &row.text).eq(["Go", "Done"]));
    rig.key("c").key("o").settle();
    assert!(displays(&mut rig, "pears"));
    rig.key("o").settle();
    assert!(!displays(&mut rig, "pears"));
}

#[test]
fn a_call_names_its_file_from_within_the_project_and_never_loses_the_name() {
    let path = "/home/dev/orchard/crates/harvest/src/picking/ladders/rungs.rs";
    let mut log = Log::default();
    log.tool("Edit", json!({"file_path": path, "old_string": "a", "new_string": "b\nc"}), "Done");
    let line = |screen| Rig::open(&log, screen).dump();
    assert!(line(DESKTOP).contains(" crates/harvest/src/picking/ladders/rungs.rs  +2 −1"));
    assert!(line(PHONE).contains("/rungs.rs  +2 −1"), "{}", line(PHONE));
}

#[test]
fn the_rail_has_a_line_in_one_place_however_it_was_reached() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    let position = |rig: &mut Rig| {
        rig.viewer.mirror().into_controls().find(|it| it.name == "archive").unwrap().value
    };
    rig.click_at(rig.in_control("archive", 0.5, 0.4)).settle();
    let (address, dragged) = (rig.viewer.address().unwrap(), position(&mut rig));
    rig.key("Home").settle();
    rig.viewer.go_to_address(&address);
    rig.settle();
    assert_eq!(position(&mut rig), dragged);
    assert!(
        !["scrollbar", "earlier", "newer"]
            .iter()
            .any(|name| rig.state.controls.contains_key(*name))
    );
}
