//! The text moves by the reader's input, and by nothing else.

use ringside_components::{
    fetch::Request,
    input::PointerPhase::{Down, Move, Up},
    screen::CssVector,
};
use ringside_protocol::Role;
use ringside_tests::{Backend, DESKTOP, Log, PHONE, Rig, screen};

use crate::long_log;

/// Scrolls up until a request for earlier rows is pending.
fn approach_edge(rig: &mut Rig) {
    while rig.pending.is_empty() {
        rig.wheel(-500.0).frame();
    }
}

#[test]
fn pages_that_arrive_under_the_wheel_add_no_movement() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    for frame in 0..300 {
        let before = rig.state.clone();
        if frame % 3 == 0 {
            rig.answer();
        }
        rig.wheel(-230.0).frame();
        assert_eq!(rig.moved_since(&before), 230.0, "in frame {frame}");
    }
    assert!(rig.state.stats.page_requests >= 4, "{:?}", rig.state.stats);
}

#[test]
fn a_page_that_arrives_under_a_resting_finger_moves_nothing() {
    let mut rig = Rig::open(&long_log(), PHONE);
    approach_edge(&mut rig);
    let (start, before) = (rig.in_column(0.5, 0.3), rig.state.clone());
    rig.finger(Down, start).finger(Move, start + CssVector::new(0.0, 40.0)).frame();
    assert_eq!(rig.moved_since(&before), 40.0);

    rig.settle();
    assert!(rig.state.stats.resident_rows > before.stats.resident_rows);
    assert_eq!(rig.moved_since(&before), 40.0);

    // It has rested, so lifting it flings nothing.
    rig.now *= 2;
    rig.finger(Up, start + CssVector::new(0.0, 40.0)).settle();
    assert_eq!(rig.moved_since(&before), 40.0);
}

#[test]
fn a_fling_keeps_its_speed_when_a_page_arrives() {
    let steps = |page_arrives_in: Option<usize>| {
        let mut rig = Rig::open(&long_log(), PHONE);
        approach_edge(&mut rig);
        rig.swipe(50.0);
        let step = |frame| {
            let before = rig.state.clone();
            if page_arrives_in == Some(frame) {
                rig.answer();
            }
            rig.frame();
            rig.moved_since(&before)
        };
        (0..40).map(step).collect::<Vec<_>>()
    };
    let undisturbed = steps(None);
    assert!(undisturbed[0] > 40.0 && undisturbed[39] > 5.0, "{undisturbed:?}");
    assert_eq!(steps(Some(10)), undisturbed);
}

#[test]
fn a_touch_stops_a_fling_there_and_activates_nothing() {
    let mut rig = Rig::open(&long_log(), PHONE);
    rig.swipe(50.0);
    for _ in 0..12 {
        rig.frame();
    }
    for at in [rig.target("Bash"), rig.in_control("latest", 0.5, 0.5)] {
        let before = rig.state.clone();
        rig.finger(Down, at).frame();
        rig.finger(Up, at).settle();
        assert_eq!(rig.state.rows, before.rows);
        rig.swipe(50.0).frame();
    }
}

#[test]
fn a_wheel_notch_is_the_same_distance_and_on_whole_pixels_at_any_ratio() {
    for ratio in [1.0, 1.25, 2.0, 3.0] {
        let mut rig = Rig::open(&Log::of_turns(20, 0), screen(800.0, 600.0, ratio));
        let before = rig.state.clone();
        rig.wheel(-100.0).settle();
        assert!((rig.moved_since(&before) - 100.0).abs() < 0.01, "at {ratio}");

        // Fractions add up, and never put a glyph between pixels.
        for _ in 0..10 {
            rig.wheel(-0.3).frame();
            let top = rig.state.rows[0].top * f64::from(ratio);
            assert!((top - top.round()).abs() < 0.001, "at {ratio}");
        }
        assert!((rig.moved_since(&before) - 103.0).abs() < 0.5, "at {ratio}");
    }
}

#[test]
fn any_upward_movement_ends_following_and_the_end_resumes_it() {
    let mut rig = Rig::open(&Log::of_turns(20, 0), DESKTOP);
    assert!(rig.state.follow_latest);
    assert!(!rig.wheel(-3.0).settle().follow_latest);
    assert!(!rig.wheel(2.0).settle().follow_latest);
    assert!(rig.wheel(1.0).settle().follow_latest);
}

#[test]
fn keys_scroll_by_lines_and_screens() {
    let mut rig = Rig::open(&Log::of_turns(20, 0), DESKTOP);
    let screenful = f64::from(rig.state.viewport.height) * 0.875;
    for (key, distance) in [
        ("PageUp", screenful),
        ("PageUp", screenful),
        ("ArrowUp", 48.0),
        ("ArrowDown", -48.0),
        (" ", -screenful),
    ] {
        let before = rig.state.clone();
        rig.key(key).settle();
        assert!((rig.moved_since(&before) - distance).abs() <= 1.0, "{key}");
    }
}

#[test]
fn rewrapping_keeps_the_same_words_at_the_top() {
    let words: Vec<_> = (0..4000).map(|number| format!("w{number}")).collect();
    let mut rig = Rig::open(Log::default().prompt("count").reply(&words.join(" ")), DESKTOP);
    rig.wheel(-2500.0).settle();
    let first_word = |rig: &mut Rig| -> i32 {
        let text = rig.viewer.mirror().rows.remove(0).text;
        text.split_whitespace().next().unwrap()[1..].parse().unwrap()
    };
    let (wide, address) = (first_word(&mut rig), rig.viewer.address());
    assert!(wide > 1000);

    rig.viewer.set_screen(PHONE);
    rig.settle();
    assert!((first_word(&mut rig) - wide).abs() <= 24);
    rig.viewer.set_screen(DESKTOP);
    rig.settle();
    assert_eq!((first_word(&mut rig), rig.viewer.address()), (wide, address));
}

#[test]
fn a_fold_opens_downward_even_at_the_end() {
    let mut log = Log::of_turns(20, 0);
    log.thinking(&"a long thought. ".repeat(200));
    let mut rig = Rig::open(&log, DESKTOP);
    let before = rig.state.clone();
    let last = rig.viewer.mirror().rows.pop().unwrap().controls.remove(0).name;

    rig.viewer.activate(&last);
    rig.settle();
    assert_eq!(rig.moved_since(&before), 0.0);
    assert!(rig.state.rows.last().unwrap().height > 400.0);

    rig.viewer.activate(&last);
    assert_eq!(rig.settle().rows, before.rows);
}

#[test]
fn hiding_tools_and_thinking_keeps_the_top_row() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    rig.key("p").settle();
    rig.key("p").settle();
    rig.key("p").settle();
    let before = rig.state.clone();
    rig.key("t").key("h").settle();
    assert_eq!(rig.state.rows[0], before.rows[0]);
    assert!(rig.state.rows.iter().all(|row| matches!(row.role, Role::User | Role::Assistant)));
    assert_eq!(rig.key("t").key("h").settle().rows, before.rows);
}

#[test]
fn a_late_font_moves_nothing() {
    let mut log = Log::default();
    for _ in 0..30 {
        log.checkpoint().reply(&"读者的位置永远不会移动。".repeat(12));
    }
    let mut rig = Rig::starting(Backend::serving(&[("a.jsonl", &log.text)]), PHONE);
    while rig.state.rows.is_empty() {
        rig.answer();
        rig.frame();
    }
    rig.wheel(-900.0).frame();
    let (before, waiting) = (rig.state.clone(), rig.pixels());
    rig.settle();
    assert_eq!(rig.state.anchor, before.anchor);
    assert!(rig.state.stats.font_bytes > before.stats.font_bytes);
    assert!(rig.pixels() != waiting);
}

#[test]
fn a_settled_viewer_wants_no_frame_and_shapes_nothing_twice() {
    let mut rig = Rig::open(&Log::of_turns(20, 0), DESKTOP);
    rig.wheel(-1500.0).settle();
    let shaped = rig.state.stats.rows_shaped;
    rig.wheel(1500.0).settle();
    rig.wheel(-1500.0).settle();
    assert_eq!(rig.state.stats.rows_shaped, shaped);
    assert!(!rig.is_awake());
}

#[test]
fn code_that_races_past_asks_for_no_colours_until_it_stops() {
    let mut log = Log::default();
    (0..300).fold(&mut log, |log, n| log.reply(&format!("```rust\nlet n = {n};\n```")));
    let mut rig = Rig::open(&log, DESKTOP);
    let asks = |rig: &Rig| rig.pending.iter().any(|(_, it)| matches!(it, Request::Highlight(_)));
    for _ in 0..20 {
        rig.wheel(-400.0).frame();
        assert!(!asks(&rig));
    }
    while rig.is_awake() {
        rig.frame();
    }
    assert!(asks(&rig));
}
