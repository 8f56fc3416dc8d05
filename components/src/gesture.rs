//! What the mouse or the finger is in the middle of.

use std::{borrow::Cow, collections::VecDeque, time::Duration};

use bevy::prelude::Resource;

use crate::{
    action::Action,
    control::{Control, Controls, Slider},
    input::Pointer,
    screen::CssPoint,
    scroll::Scrolled,
};

/// Milliseconds of a drag's end that decide the speed of its fling.
const FLICK_WINDOW: f64 = 100.0;
/// The fastest fling, in CSS pixels a second.
const TOP_SPEED: f32 = 12_000.0;
/// Milliseconds within which a second click belongs to the first.
const MULTI_CLICK_TIME: f64 = 500.0;
/// CSS pixels that a press may wander and still be a click.
pub const SLOP: f32 = 6.0;
/// How long it takes to notice that the control under the pointer has become another.
const REACTION_TIME: Duration = Duration::from_millis(500);
/// CSS pixels between two taps that are meant for one spot.
const SAME_SPOT: f32 = 24.0;

/// The pointer and its gesture.
#[derive(Resource, Default)]
pub struct PointerState {
    /// Where the pointer is, while it hovers or presses.
    pub at: Option<CssPoint>,
    /// Whether it was last a finger.
    pub touch: bool,
    /// What it is doing.
    pub gesture: Gesture,
    /// The last press, and how many clicks in a row it made.
    last_press: Option<(Pointer, u8)>,
    /// The name and the action of the control under it.
    control: Option<(Cow<'static, str>, Option<Action>)>,
    replaced: Option<Replacement>,
}

/// A change of what a click does, under a pointer at rest.
struct Replacement {
    at: CssPoint,
    since: Duration,
    /// What the reader still takes a click there to do.
    expected: Option<Action>,
}

impl PointerState {
    /// Where the mouse hovers with nothing but a click in mind.
    pub fn hover(&self) -> Option<CssPoint> {
        let free = matches!(self.gesture, Gesture::Idle | Gesture::Pressed(_));
        self.at.filter(|_| free && !self.touch)
    }

    /// Notes which control the pointer has moved onto.
    pub fn aim(&mut self, controls: &Controls) {
        let control = self.at.and_then(|at| controls.at(at));
        if !self.is_aimed_at(control) {
            self.control = control.map(|control| (control.name.clone(), control.action()));
        }
    }

    fn is_aimed_at(&self, control: Option<&Control>) -> bool {
        let known = self.control.as_ref().map(|(name, action)| (name, action.as_ref()));
        known == control.map(|control| (&control.name, control.kind.action()))
    }

    /// Notes whether a click would now do something else, although the pointer has not moved.
    pub fn watch(&mut self, controls: &Controls, now: Duration) {
        let Some(at) = self.at.filter(|&at| !self.is_aimed_at(controls.at(at))) else { return };
        let before = self.control.take();
        self.aim(controls);
        let has_changed = match (&before, &self.control) {
            (Some((_, Some(_))), _) => true,
            // A button that was only disabled has replaced nothing.
            (Some((old, None)), Some((new, Some(_)))) => old != new,
            (None, Some((_, action))) => action.is_some(),
            _ => false,
        };
        // A list's entries pass under the pointer because the reader scrolls them.
        if has_changed && !controls.buttons_scroll_at(at) {
            let unnoticed = self.replaced.take().filter(|it| now < it.since + REACTION_TIME);
            let expected = unnoticed.map_or_else(|| before?.1, |it| it.expected);
            self.replaced = Some(Replacement { at, since: now, expected });
        }
    }

    /// Whether a press, the last of `clicks` in a row, was meant for what was there before.
    pub fn is_too_soon(
        &mut self,
        press: CssPoint,
        clicks: u8,
        controls: &Controls,
        now: Duration,
    ) -> bool {
        let action = controls.at(press).and_then(|it| it.kind.action());
        self.replaced = self.replaced.take().filter(|Replacement { at, since, expected }| {
            let is_hasty = clicks == 2 || now < *since + REACTION_TIME;
            is_hasty && (press - *at).length() < SAME_SPOT && action != expected.as_ref()
        });
        self.replaced.is_some()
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
    Pressed(UndecidedPress),
    /// A finger drags the rows or a list.
    Scrolling(Scrolled, Flick),
    /// Something wide inside a row, at this point, scrolls by so many times the pointer's movement.
    Panning(CssPoint, f32),
    /// A thumb is dragged, held this far from its middle.
    Sliding(Slider, f32),
    /// The selection follows the pointer.
    Selecting,
}

/// A press whose purpose is still open.
pub struct UndecidedPress {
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
