//! A reader who does anything.

use fastrand::Rng;
use ringside_components::{action::Action, input::Field, keymap::KeyPress};
use ringside_tests::{DESKTOP, PHONE, Rig, screen};

use super::source::Source;

const KEYS: [&str; 19] = [
    "Home", "End", "End", "PageUp", "PageDown", "p", "n", "[", "]", "t", "h", "r", "F3", "Escape",
    "v", "e", "F", "c", "o",
];

/// Queues one gesture.
pub fn act(rig: &mut Rig, sources: &[Source], random: &mut Rng) {
    match random.u8(..20) {
        0..4 => _ = rig.wheel((random.f32() - 0.6) * 6000.0),
        4..6 => _ = rig.wheel((random.f32() - 0.5) * 300.0),
        6 => _ = rig.swipe((random.f32() - 0.4) * 150.0),
        // A dialog refuses most keys.
        7..12 => {
            let key = random.choice(KEYS).unwrap().into();
            rig.viewer.key(&KeyPress { key, ..KeyPress::default() });
        }
        12 | 13 if rig.state.controls.contains_key("archive") => {
            rig.click_at(rig.in_control("archive", random.f32(), random.f32()));
        }
        14 => _ = rig.edit(Field::Find, &format!("checkpoint {}", random.u8(..))),
        15 => rig
            .viewer
            .set_screen(random.choice([DESKTOP, PHONE, screen(700.0, 500.0, 1.25)]).unwrap()),
        16 => rig.viewer.act(Action::Open(random.choice(sources).unwrap().id.clone())),
        17 | 18 => toggle_a_fold(rig, random),
        _ => _ = rig.click_at(rig.in_column(random.f32(), random.f32())),
    }
}

fn toggle_a_fold(rig: &mut Rig, random: &mut Rng) {
    let folds = rig.viewer.mirror().into_controls().filter(|control| control.expanded.is_some());
    if let Some(fold) = random.choice(folds.collect::<Vec<_>>()) {
        rig.viewer.activate(&fold.name);
    }
}
