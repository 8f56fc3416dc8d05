//! Whole screens, as text dumps of their layout and as pictures of their paint output.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
use ringside_components::{screen::Screen, view::Preferences};
use ringside_tests::{DESKTOP, Log, PHONE, Rig, screen};
use ringside_viewer::Viewer;
use serde_json::json;

const REPLY: &str = "## The leak is in the *retry* path

Each failed attempt kept its buffer. Two changes fix it:

1. Drop the buffer in `on_error`.
2. Cap the attempts at **three**.

```rust
fn on_error(&mut self) {
    self.buffer = None; // frees it
}
```";

fn open(screen: Screen) -> Rig {
    let mut log = Log::default();
    log.prompt("Why does the uploader's memory keep growing?")
        .thinking("It grows only when uploads fail, so the retry path is the place to look.")
        .tool("Bash", json!({"command": "grep -n buffer src/retry.rs"}), "14: self.buffer = chunk;")
        .reply(REPLY);
    Rig::open(&log, screen)
}

#[test]
fn desktop() {
    let mut rig = open(DESKTOP);
    insta::assert_snapshot!(rig.dump());
    rig.assert_picture("desktop");
}

#[test]
fn phone_in_the_light_with_a_call_unfolded() {
    let mut rig = open(Screen { prefers_light: true, ..PHONE });
    let call = rig.target("grep");
    rig.click_at(call).settle();
    insta::assert_snapshot!(rig.dump());
    rig.assert_picture("phone");
}

#[test]
fn every_control_fits_a_phone_and_a_finger() {
    for opener in ["latest", "list", "find", "menu"] {
        let mut rig = open(PHONE);
        for (name, at) in &rig.click(opener).settle().controls {
            assert!(at.width >= 44.0 && at.height >= 44.0, "{name} is {at:?}");
            assert!(at.x >= 0.0 && at.x + at.width <= 390.0, "{name} is {at:?}");
        }
    }
}

#[test]
fn no_screen_is_too_small_or_too_odd() {
    let mut rig = open(DESKTOP);
    let address = rig.key("Home").settle().rows[0].key.object_id.clone();
    let address = format!("#object={address}&row=0&y=-5");
    for (width, height, ratio) in [(1.0, 1.0, 1.0), (90.0, 2000.0, 0.25), (3000.0, 110.0, 1.1)] {
        rig.viewer.set_screen(screen(width, height, ratio));
        rig.viewer.go_to_address(&address);
        for key in ["/", "?", "l", "PageUp", "Escape", "Home", "End"] {
            rig.key(key).settle();
        }
    }
    rig.viewer.set_screen(DESKTOP);
    rig.settle();
    assert!(rig.shows("The leak"));
}

#[test]
fn lost_textures_come_back_the_same() {
    let mut rig = open(screen(500.0, 400.0, 1.0));
    let before = rig.pixels();
    rig.lose_textures();
    rig.settle();
    assert!(rig.pixels() == before);
}

#[test]
fn the_order_of_systems_is_never_left_to_chance() {
    let mut viewer = Viewer::new(DESKTOP, Preferences::default());
    let strict =
        ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() };
    let built = viewer.world().schedule_scope(bevy::app::Update, |world, schedule| {
        schedule.set_build_settings(strict).initialize(world).map(drop)
    });
    assert!(built.is_ok(), "{built:?}");
}
