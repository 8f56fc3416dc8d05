//! Random input over a transport that delays, reorders and fails. A seed reproduces a run.

use ringside_components::{fetch::Request, input::Field, view::Preferences};
use ringside_tests::{DESKTOP, Log, PHONE, Rig, screen};
use ringside_viewer::wire;

/// `RINGSIDE_SEEDS=1000` runs more.
const SEEDS: u64 = 12;
const KEYS: [&str; 12] =
    ["Home", "End", "PageUp", "PageDown", "p", "n", "[", "]", "t", "h", "r", "F3"];

#[test]
fn the_view_survives_any_input_and_converges_when_the_faults_stop() {
    let seeds = std::env::var("RINGSIDE_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        run(&mut fastrand::Rng::with_seed(seed));
    }
}

fn run(random: &mut fastrand::Rng) {
    let (turns, padding) = random.choice([(2, 0), (400, 0), (90, 30_000), (8, 700_000)]).unwrap();
    let log = Log::of_turns(turns, padding);
    let mut rig = Rig::open(&log, DESKTOP);
    for _ in 0..60 {
        act(&mut rig, random);
        for _ in 0..random.usize(1..4) {
            deliver_some(&mut rig, random);
            rig.frame();
        }
        if random.u8(..4) == 0 {
            assert_reading_ahead_moves_nothing(&mut rig, random);
        }
    }

    rig.viewer.world().insert_resource(Preferences::default());
    rig.settle();
    rig.key("End").settle();
    for _ in 0..3 {
        // The last object may hold only bookkeeping.
        if rig.state.rows.is_empty() {
            rig.wheel(-1.0).settle();
        }
    }
    assert_eq!(rig.state.error, None);
    assert_eq!(rig.state.rows.last().unwrap().text, last_reply(&log));
}

fn last_reply(log: &Log) -> String {
    let line = log.text.lines().rfind(|line| line.contains(r#""type":"text""#)).unwrap();
    let record: serde_json::Value = serde_json::from_str(line).unwrap();
    record["message"]["content"][0]["text"].as_str().unwrap().to_owned()
}

fn act(rig: &mut Rig, random: &mut fastrand::Rng) {
    let slider = random.choice(["scrollbar", "archive"]).unwrap();
    match random.u8(..12) {
        0..4 => rig.wheel((random.f32() - 0.6) * 6000.0),
        4 => rig.swipe((random.f32() - 0.4) * 150.0),
        5 | 6 => rig.key(random.choice(KEYS).unwrap()),
        7 if rig.state.controls.contains_key(slider) => {
            rig.click_at(rig.in_control(slider, random.f32(), random.f32()))
        }
        8 => rig.edit(Field::Find, &format!("checkpoint {}", random.u8(..))),
        9 => {
            rig.viewer
                .set_screen(random.choice([DESKTOP, PHONE, screen(700.0, 500.0, 1.25)]).unwrap());
            rig
        }
        _ => rig.click_at(rig.in_column(random.f32(), random.f32())),
    };
}

fn deliver_some(rig: &mut Rig, random: &mut fastrand::Rng) {
    random.shuffle(&mut rig.pending);
    while let Some((ticket, request)) = rig.pending.pop_if(|_| random.bool()) {
        let fails = random.u8(..8) == 0;
        let outcome =
            if fails { Err(wire::failure("Dropped.")) } else { rig.backend.answer(&request) };
        rig.viewer.deliver(ticket, outcome);
    }
}

/// From rest, one turn of the wheel moves the text by that much at most, and pages not at all.
fn assert_reading_ahead_moves_nothing(rig: &mut Rig, random: &mut fastrand::Rng) {
    let at_rest = rig.settle().clone();
    let distance = (random.f32() - 0.5) * 200.0;
    let scrolled = rig.wheel(distance).frame().clone();
    if at_rest.rows.len() < 3 || scrolled.follow_latest {
        return;
    }
    assert!(rig.moved_since(&at_rest).abs() <= f64::from(distance.abs()) + 1.0);
    while rig.pending.iter().any(|(_, request)| matches!(request, Request::Page(..))) {
        deliver_some(rig, random);
        rig.frame();
        assert_eq!(rig.moved_since(&scrolled), 0.0);
    }
}
