//! Every row can be reached, in bounded memory and with few requests.

use ringside_components::{
    input::{
        Field, Input,
        PointerPhase::{Down, Move, Up},
    },
    keymap::KeyPress,
    row::Press,
    screen::CssVector,
};
use ringside_protocol::limits::WINDOW_ROWS;
use ringside_tests::{Backend, DESKTOP, Log, PHONE, Rig, screen};
use serde_json::json;

use crate::long_log;

/// Scrolls until the text stops, and gives the checkpoints in the order in which they appeared.
pub fn walk(rig: &mut Rig, step: f32) -> Vec<usize> {
    let mut seen = Vec::new();
    loop {
        let mut on_screen = rig.checkpoints();
        if step < 0.0 {
            on_screen.reverse();
        }
        let overlap = on_screen.iter().position(|number| seen.last() == Some(number));
        seen.extend(on_screen.drain(overlap.map_or(0, |index| index + 1)..));

        let (rows, requests) = (rig.state.rows.clone(), rig.state.stats.page_requests);
        rig.wheel(step).settle();
        if rig.state.rows == rows && rig.state.stats.page_requests == requests {
            return seen;
        }
    }
}

#[test]
fn it_opens_at_the_end_with_one_page() {
    let log = long_log();
    let rig = Rig::open(&log, DESKTOP);
    assert!(rig.state.ready && rig.state.follow_latest);
    assert_eq!(rig.checkpoints().last(), Some(&log.checkpoints));
    assert_eq!(rig.state.stats.page_requests, 1);
    assert!(rig.state.stats.rows_shaped < 40, "{:?}", rig.state.stats);
}

#[test]
fn both_walks_pass_every_row_once_while_the_window_turns_over() {
    let mut log = Log::default();
    for _ in 0..WINDOW_ROWS + 600 {
        log.checkpoint().bookkeeping(900);
    }
    let mut rig = Rig::open(&log, DESKTOP);
    assert_eq!(walk(&mut rig, -680.0), (1..=log.checkpoints).rev().collect::<Vec<_>>());
    assert_eq!(rig.state.stats.row_entities, WINDOW_ROWS);
    assert_eq!(walk(&mut rig, 680.0), (1..=log.checkpoints).collect::<Vec<_>>());
    assert!(rig.state.follow_latest);
    assert_eq!(rig.state.stats.rebuilds, 1);
}

#[test]
fn heavy_rows_turn_the_window_over_by_bytes() {
    let mut log = Log::default();
    for _ in 0..40 {
        log.checkpoint().thinking(&"\"\n".repeat(60_000));
    }
    let mut rig = Rig::open(&log, screen(800.0, 480.0, 1.0));
    assert_eq!(walk(&mut rig, -200.0), (1..=40).rev().collect::<Vec<_>>());
    assert!(rig.state.stats.row_entities < 40);
    assert_eq!(walk(&mut rig, 200.0), (1..=40).collect::<Vec<_>>());
}

#[test]
fn identical_prompts_stay_separate_rows() {
    let mut log = Log::default();
    for _ in 0..5 {
        log.prompt("continue").bookkeeping(400_000);
    }
    let mut rig = Rig::open(&log, DESKTOP);
    walk(&mut rig, -300.0);
    assert_eq!(rig.state.rows.iter().filter(|row| row.text == "continue").count(), 5);
}

#[test]
fn home_looks_the_same_whether_or_not_the_start_was_held() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    let fetched = rig.key("Home").settle().rows.clone();
    rig.wheel(900.0).settle();
    assert_eq!(rig.key("Home").settle().rows, fetched);
    assert_eq!(rig.key("n").settle().rows[0].text, "checkpoint 2");
}

#[test]
fn home_takes_one_page_however_often_it_is_pressed() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    for _ in 0..15 {
        rig.key("Home").frame();
        rig.key("Home").frame();
        rig.answer();
    }
    rig.settle();
    assert_eq!(rig.checkpoints()[0], 1);
    assert_eq!(rig.state.stats.page_requests, 2);

    // The end is still held, so going back is a swap.
    assert!(rig.key("End").frame().follow_latest);
    assert!(rig.pending.is_empty());
}

#[test]
fn the_rail_reaches_any_share_with_one_page() {
    let log = long_log();
    for screen in [DESKTOP, PHONE] {
        let mut rig = Rig::open(&log, screen);
        // Far apart, since a click on the knob itself only takes hold of it.
        for share in (0..45).map(|n| (5 + n * 34 % 90) as f32 / 100.0) {
            let requests = rig.state.stats.page_requests;
            rig.click_at(rig.in_control("archive", share, share)).settle();
            let reached = rig.checkpoints()[0] as f32 / log.checkpoints as f32;
            // The knob's travel is a knob shorter than the rail.
            let rail = rig.state.controls["archive"];
            let length = rail.width.max(rail.height);
            let asked = (share * length - 5.0) / (length - 10.0);
            assert!((reached - asked).abs() < 0.03, "{asked} led to {reached}");
            assert_eq!(rig.state.stats.page_requests, requests + 1);
        }
    }
}

#[test]
fn targets_coalesce_while_a_request_is_in_flight() {
    let log = long_log();
    let mut rig = Rig::open(&log, DESKTOP);
    rig.mouse(Down, rig.in_control("archive", 0.5, 0.9)).frame();
    for step in 1..=70 {
        rig.mouse(Move, rig.in_control("archive", 0.5, 0.9 - step as f32 / 100.0)).frame();
    }
    rig.mouse(Up, rig.in_control("archive", 0.5, 0.2)).settle();
    assert_eq!(rig.state.stats.page_requests, 3);
    assert!(rig.checkpoints()[0].abs_diff(log.checkpoints / 5) < 8);
}

#[test]
fn a_drag_of_the_rail_goes_from_end_to_end() {
    let mut rig = Rig::open(&Log::of_turns(300, 0), DESKTOP);
    rig.mouse(Down, rig.in_control("archive", 0.5, 0.99)).frame();
    let mut last = u32::MAX;
    for step in (0..10).rev() {
        rig.mouse(Move, rig.in_control("archive", 0.5, step as f32 / 10.0)).settle();
        let top = rig.state.rows[0].key.raw_start.0;
        assert!(top < last, "the drag turned round at {step}");
        last = top;
    }
    assert_eq!(rig.checkpoints()[0], 1);
    assert!(rig.mouse(Move, rig.in_control("archive", 0.5, 1.2)).settle().follow_latest);
}

#[test]
fn the_keys_for_far_steps_work_with_nothing_to_scroll() {
    let mut log = Log::default();
    for _ in 0..6 {
        log.checkpoint().bookkeeping(1 << 20);
    }
    let mut rig = Rig::open(log.checkpoint(), DESKTOP);
    assert_eq!(rig.state.stats.page_requests, 2, "it reads one object ahead, not a screenful");
    for _ in 0..6 {
        rig.key("[").settle();
    }
    assert_eq!(rig.checkpoints()[0], 1);
    for _ in 0..7 {
        rig.key("]").settle();
    }
    assert!(rig.state.follow_latest && rig.shows("checkpoint 7"));
}

#[test]
fn prompt_keys_step_through_every_prompt_across_objects() {
    let mut log = Log::default();
    for _ in 0..4 {
        log.checkpoint().reply(&"A line.\n\n".repeat(40)).bookkeeping(1 << 20).reply("More.");
        log.bookkeeping(1 << 20).reply(&"Done.\n\n".repeat(40));
    }
    let mut rig = Rig::open(&log, DESKTOP);
    for (key, number) in [("p", 4), ("p", 3), ("p", 2), ("p", 1), ("n", 2), ("n", 3), ("n", 4)] {
        rig.key(key).settle();
        assert_eq!(rig.state.rows[0].text, format!("checkpoint {number}"));
    }
    assert!(rig.key("n").settle().follow_latest);
}

#[test]
fn a_result_of_thirteen_million_characters_hides_no_line() {
    let mut log = Log::default();
    for turn in 0..17 {
        log.checkpoint();
        if turn == 8 {
            log.tool("Bash", json!({"command": "cat dump"}), &"0123456789 ab".repeat(1_000_000));
        }
    }
    let mut rig = Rig::open(&log, DESKTOP);
    assert_eq!(walk(&mut rig, -300.0), (1..=17).rev().collect::<Vec<_>>());
}

#[test]
fn a_huge_row_costs_only_its_visible_part() {
    let mut rig =
        Rig::open(Log::default().prompt("go").reply(&"A line.\n\n".repeat(25_000)), PHONE);
    let shaped = |rig: &mut Rig| rig.viewer.world().resource::<Press>().stats().blocks_shaped;
    assert!(rig.state.rows[0].height > 500_000.0);
    rig.click_at(rig.in_control("archive", 0.9, 0.75)).settle();
    rig.wheel(-3000.0).settle();
    assert!(shaped(&mut rig) < 500, "{} blocks", shaped(&mut rig));
}

#[test]
fn an_address_returns_to_the_same_line_with_one_page() {
    let log = long_log();
    let mut rig = Rig::open(&log, DESKTOP);
    rig.click_at(rig.in_control("archive", 0.5, 0.5)).settle();
    rig.wheel(777.0).settle();
    let (address, before) = (rig.viewer.address().unwrap(), rig.state.clone());

    let mut reloaded = Rig::starting(rig.backend, DESKTOP);
    reloaded.viewer.go_to_address(&address);
    reloaded.frame();
    assert_eq!(reloaded.settle().rows, before.rows);
    assert_eq!(reloaded.state.stats.page_requests, 1);
}

#[test]
fn the_list_filters_pages_and_switches() {
    let logs: Vec<_> = (0..130)
        .map(|n| (format!("{n}.jsonl"), Log::default().prompt(&format!("Topic {n}.")).text.clone()))
        .collect();
    let files: Vec<_> = logs.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let mut rig = Rig::starting(Backend::serving(&files), DESKTOP);
    rig.settle();
    assert!(rig.shows("Topic 0."));

    let at = rig.in_control("filter", 0.5, 8.0);
    for _ in 0..3 {
        rig.viewer.input(Input::Wheel { at, delta: [0.0, 5e3].into() });
        rig.settle();
    }
    rig.click_at(rig.in_control("filter", 0.5, 0.0) + CssVector::new(0.0, 720.0)).settle();
    assert!(rig.shows("Topic 129."));

    let mut listed_after = |key: &str| {
        assert!(
            rig.viewer.key_in_list("entries", &KeyPress { key: key.into(), ..KeyPress::default() })
        );
        rig.settle();
        let entries = rig.viewer.mirror().into_controls();
        entries.map(|entry| entry.label).find(|label| label.starts_with("Topic")).unwrap()
    };
    let firsts =
        ["Home", "PageDown", "PageUp", "ArrowDown", "ArrowDown", "End"].map(&mut listed_after);
    assert_eq!(
        firsts.each_ref().map(|label| label.split('.').next().unwrap()),
        ["Topic 0", "Topic 10", "Topic 0", "Topic 0", "Topic 1", "Topic 117"]
    );
    assert!(rig.shows("Topic 129."), "the rows stay where they are");

    rig.edit(Field::Filter, "topic 117").settle();
    let listed: Vec<_> =
        rig.state.controls.keys().filter(|name| name.starts_with("session:")).cloned().collect();
    assert_eq!(listed.len(), 1);
    rig.click(&listed[0]).settle();
    assert!(rig.shows("Topic 117."));
}

#[test]
fn an_address_inside_a_long_output_shows_its_line_and_scrolls_up_at_once() {
    let output: String = (0..30_000).map(|number| format!("line {number:05}\n")).collect();
    let mut log = Log::of_turns(5, 0);
    log.tool("Bash", json!({"command": "seq"}), &output).reply("Done.");
    let reloaded = |place: &str| {
        let Rig { backend, state, .. } = Rig::open(&log, DESKTOP);
        let (session, key) = (state.session_id.unwrap(), &state.rows[state.rows.len() - 2].key);
        let mut rig = Rig::starting(backend, DESKTOP);
        let (object, row) = (&key.object_id, key.raw_start);
        rig.viewer.go_to_address(&format!("session={session}&object={object}&row={row}&{place}"));
        rig.settle();
        rig
    };
    let mut rig = reloaded(&format!("section=6&offset={}", 11 * 20_000));
    assert!(rig.viewer.mirror().rows[0].text.starts_with("line 20000\n"));

    let mut rig = reloaded("y=0");
    let before = rig.state.clone();
    rig.wheel(-100.0).frame();
    assert_eq!(rig.moved_since(&before).abs(), 100.0);
}
