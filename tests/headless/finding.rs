//! Find reaches what is neither loaded nor unfolded.

use ringside_components::{action::Action, input::Field};
use ringside_tests::{DESKTOP, Log, Rig};
use serde_json::json;

pub fn find(rig: &mut Rig, query: &str) {
    rig.key("/").frame();
    rig.edit(Field::Find, query).settle();
}

pub fn status(rig: &mut Rig) -> String {
    let mut controls = rig.viewer.mirror().into_controls();
    controls.find(|control| control.name == "findStatus").unwrap().label
}

pub fn displays(rig: &mut Rig, text: &str) -> bool {
    rig.viewer.mirror().rows.iter().any(|row| row.text.contains(text))
}

#[test]
fn it_steps_through_unloaded_folded_hidden_and_cut_off_hits() {
    let mut log = Log::of_turns(10, 0);
    let long_output = format!("{}third Quince\n{}", "filler\n".repeat(30_000), "rest\n".repeat(99));
    log.tool("Bash", json!({"command": "make"}), &long_output).bookkeeping(1 << 20);
    log.reply("Between.").tool("Bash", json!({"command": "ls"}), "second quince");
    log.bookkeeping(1 << 20).reply("The first **QUINCE**.").bookkeeping(1 << 20);
    log.text += &Log::of_turns(10, 0).text;

    let mut rig = Rig::open(&log, DESKTOP);
    rig.key("t").settle();
    find(&mut rig, "quince");
    for (number, text) in
        [(1, "first QUINCE"), (2, "second quince"), (3, "third Quince"), (1, "first QUINCE")]
    {
        assert_eq!(status(&mut rig), format!("{number} of 3, newest first"));
        assert!(displays(&mut rig, text), "{text}");
        rig.click("findEarlier").settle();
    }
    rig.click("findCase").settle();
    assert_eq!(status(&mut rig), "1 of 1, newest first");
}

#[test]
fn a_hit_that_is_in_view_moves_nothing_and_is_highlighted() {
    let mut log = Log::of_turns(10, 0);
    log.reply("One medlar here.").reply(&"Below.\n\n".repeat(8));
    let mut rig = Rig::open(&log, DESKTOP);
    let before = rig.state.clone();
    rig.key("/").settle();
    let plain = rig.viewer.picture().rows.clone();
    find(&mut rig, "medlar");
    assert_eq!(rig.state.rows, before.rows);
    assert!(format!("{:?}", rig.viewer.picture().rows) != format!("{plain:?}"));
}

#[test]
fn a_bad_pattern_is_refused_and_a_search_can_be_stopped() {
    let mut rig = Rig::open(&Log::of_turns(10, 0), DESKTOP);
    find(&mut rig, "(unclosed");
    assert_eq!(status(&mut rig), "No matches");
    rig.click("findRegex").settle();
    assert!(status(&mut rig).contains("unclosed group"), "{}", status(&mut rig));

    let before = rig.state.clone();
    rig.edit(Field::Find, "checkpoint 1$");
    while rig.pending.is_empty() {
        rig.frame();
    }
    rig.click("findCancel").frame();
    assert_eq!(rig.settle().rows, before.rows);
    assert_eq!(status(&mut rig), "Stopped with no match so far");
}

#[test]
fn it_starts_from_the_readers_place_and_steps_on_after_escape() {
    let mut rig = Rig::open(&crate::long_log(), DESKTOP);
    rig.viewer.act(Action::SeekTranscript(0.5));
    rig.settle();
    let here = rig.checkpoints()[0];
    find(&mut rig, "checkpoint");
    let number = |rig: &mut Rig| status(rig).split(' ').next().unwrap().parse::<usize>().unwrap();
    let first = number(&mut rig);
    assert!(status(&mut rig).ends_with("of 295, newest first") && (296 - first).abs_diff(here) < 5);

    rig.key("Escape").settle();
    rig.key("F3").settle();
    assert_eq!(number(&mut rig), first + 1);
    for _ in 0..30 {
        rig.click("findNewer").settle();
    }
    assert!(rig.checkpoints().contains(&(296 - (first - 29))));
}

#[test]
fn a_calls_heading_is_found_and_shown() {
    let mut log = Log::default();
    log.tool("Bash", json!({"command": "ls"}), "");
    log.tool("Bash", json!({"command": "make", "description": "Squeeze the windfalls"}), "");
    let mut rig = Rig::open(&log, DESKTOP);
    find(&mut rig, "squeeze the");
    assert!(status(&mut rig).starts_with("1 of 1") && displays(&mut rig, "Squeeze the windfalls"));
}
