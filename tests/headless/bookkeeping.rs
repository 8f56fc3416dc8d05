//! Stretches of a log that show nothing are stepped over.

use ringside_components::action::Action;
use ringside_tests::{Backend, DESKTOP, Log, Rig};

const SLICE: usize = 16 << 10;

/// Three prompts with forty objects of bookkeeping after each.
fn open() -> Rig {
    let mut log = Log::default();
    for _ in 0..3 {
        log.checkpoint().reply(&"A line.\n\n".repeat(60));
        (0..80).for_each(|_| _ = log.bookkeeping(SLICE / 2));
    }
    let mut rig =
        Rig::starting(Backend::sliced(&[("log.jsonl", &log.text)], SLICE as u64), DESKTOP);
    rig.settle();
    rig
}

#[test]
fn a_log_that_ends_in_them_opens_on_its_last_rows() {
    let rig = open();
    assert!(rig.shows("A line.") && rig.state.follow_latest);
    assert!(rig.state.stats.page_requests <= 42, "it reads no further than it must");
}

#[test]
fn one_key_or_one_turn_of_the_wheel_crosses_them() {
    for key in ["p", "["] {
        let mut rig = open();
        rig.key("p").settle();
        assert_eq!(rig.checkpoints(), [3]);
        let object = rig.state.rows[0].key.object_id.clone();
        rig.key(key).settle();
        assert!(rig.state.rows[0].key.object_id != object, "{key}");
    }
    let mut rig = open();
    rig.key("p").settle();
    rig.wheel(-100.0).settle();
    let requests = rig.state.stats.page_requests;
    rig.wheel(-100.0).frame();
    assert!(rig.state.rows[0].text.starts_with("A line.") && requests > 80);
}

#[test]
fn a_jump_into_them_lands_on_the_nearest_rows() {
    let mut rig = open();
    rig.viewer.act(Action::SeekTranscript(0.5));
    assert!(!rig.settle().rows.is_empty());
}
