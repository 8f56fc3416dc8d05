//! What the mouse or the finger is in the middle of.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::Resource;

use crate::{action::Action, control::Slider, input::Pointer, motion::Surface, screen::CssPoint};

/// Milliseconds of a drag's end that decide the speed of its fling.
const FLICK_WINDOW: f64 = 100.0;
/// The fastest fling, in CSS pixels a second.
const TOP_SPEED: f32 = 12_000.0;
/// Milliseconds within which a second click belongs to the first.
const MULTI_CLICK_TIME: f64 = 500.0;
/// CSS pixels that a press may wander and still be a click.
pub const SLOP: f32 = 6.0;

/// The pointer and its gesture.
#[derive(Resource, Default)]
pub struct Hand {
    /// Where the pointer is, while it hovers or presses.
    pub at: Option<CssPoint>,
    /// Whether it was last a finger.
    pub touch: bool,
    /// What it is doing.
    pub gesture: Gesture,
    /// The last press, and how many clicks in a row it made.
    last_press: Option<(Pointer, u8)>,
}

impl Hand {
    /// Where the mouse hovers with nothing but a click in mind.
    pub fn hover(&self) -> Option<CssPoint> {
        let free = matches!(self.gesture, Gesture::Idle | Gesture::Pressed(_));
        self.at.filter(|_| free && !self.touch)
    }

    /// Notes a press, and tells whether it is a single, double or triple click.
    pub fn count_clicks(&mut self, press: Pointer) -> u8 {
        let continued = self.last_press.filter(|(last, _)| {
            press.time - last.time < MULTI_CLICK_TIME && (press.at - last.at).length() < SLOP
        });
        let clicks = continued.map_or(1, |(_, clicks)| (clicks + 1).min(3));
        self.last_press = Some((press, clicks));
        clicks
    }
}

/// The stages of a press.
#[derive(Default)]
pub enum Gesture {
    /// Nothing is pressed.
    #[default]
    Idle,
    /// Pressed, and not yet moved far enough to tell what for.
    Pressed(Touchdown),
    /// A finger drags a surface.
    Scrolling(Surface, Flick),
    /// A finger drags something wide inside a row.
    Panning(CssPoint),
    /// A thumb is dragged, held this far from its middle.
    Sliding(Slider, f32),
    /// The selection follows the pointer.
    Selecting,
}

/// A press whose purpose is still open.
pub struct Touchdown {
    /// The event that began it.
    pub press: Pointer,
    /// When, on the frame clock.
    pub since: Duration,
    /// What releasing it in place does.
    pub click: Option<Action>,
    /// Whether dragging it with a mouse, or holding it with a finger, selects text.
    pub selects: bool,
}

/// The last moments of a drag.
pub struct Flick(VecDeque<Pointer>);

impl Flick {
    /// Starts at a press.
    pub fn new(press: Pointer) -> Self {
        Self(VecDeque::from([press]))
    }

    /// Notes a movement, and gives the distance by which it scrolls.
    pub fn follow(&mut self, pointer: Pointer) -> f32 {
        let distance = self.0.back().map_or(0.0, |last| last.at.y - pointer.at.y);
        self.0.push_back(pointer);
        // One older event stays, so that a slow device's sparse events still give a speed.
        while self.0.get(1).is_some_and(|second| pointer.time - second.time >= FLICK_WINDOW) {
            self.0.pop_front();
        }
        distance
    }

    /// The scrolling speed when the finger lifts at `time`, in CSS pixels a second.
    pub fn velocity(&self, time: f64) -> f32 {
        match (self.0.front(), self.0.back()) {
            (Some(first), Some(last)) if time - last.time < FLICK_WINDOW => {
                let seconds = ((last.time - first.time).max(1.0) / 1000.0) as f32;
                ((first.at.y - last.at.y) / seconds).clamp(-TOP_SPEED, TOP_SPEED)
            }
            _ => 0.0,
        }
    }
}
