//! Where the sliders lie. The [`instruments`](super::instruments) set and paint them.

use bevy::prelude::Res;
use ringside_components::{
    control::{ControlKind, Slider, SliderScope},
    screen::CssRect,
};
use ringside_typeset::LabelStyle;

use super::{
    arrangement::TARGET,
    cut::Cut,
    pen::{Pen, SMALL},
    situation::Situation,
};

/// Covers the current object.
pub(super) const SCROLLBAR: &str = "scrollbar";
/// Covers the whole transcript.
pub(super) const RAIL: &str = "archive";
/// Covers a replay.
const TIMELINE: &str = "seek";

/// From the left of an upright rail's touch area to its line.
pub(super) const RAIL_INSET: f32 = 18.0;
/// From the right of the scrollbar's touch area, or the foot of a lying rail's, to its line.
pub(super) const INSET: f32 = 14.0;
const CAPTION: LabelStyle = LabelStyle { size: 10.5, ..SMALL };

pub(super) fn draw(mut pen: Pen, situation: Res<Situation>) {
    if !situation.has_scrollbar {
        return;
    }
    let (muted, mut stage) = (pen.palette().muted, pen.regions.stage.inflate(0.0, -6.0));
    // Each is as wide as a finger, but they are drawn close together at the edge.
    if situation.has_rail && !pen.regions.compact {
        let mut rect = stage.cut_right(TARGET);
        pen.centred_text("≈ All", CAPTION, rect.cut_top(20.0).cut_left(2.0 * RAIL_INSET), muted);
        rail(&mut pen, rect);
    }
    let mut rect = stage.cut_right(TARGET);
    pen.centred_text("Part", CAPTION, rect.cut_top(20.0).cut_right(2.0 * INSET), muted);
    let label = "Position in this part of the transcript";
    slider(&mut pen, SCROLLBAR, label, SliderScope::Transcript, rect);
}

pub(super) fn rail(pen: &mut Pen, rect: CssRect) {
    let label = "Approximate position in the whole transcript";
    slider(pen, RAIL, label, SliderScope::Transcript, rect);
}

pub(super) fn timeline(pen: &mut Pen, rect: CssRect) {
    slider(pen, TIMELINE, "Position of the replay", SliderScope::Replay, rect);
}

fn slider(
    pen: &mut Pen,
    name: &'static str,
    label: &'static str,
    scope: SliderScope,
    rect: CssRect,
) {
    let horizontal = name == TIMELINE || (name == RAIL && pen.regions.compact);
    let unset = Slider { scope, horizontal, value: 0.0, travel: [0.0; 2], thumb: 0.0 };
    pen.control(name, label, rect, ControlKind::Slider(unset));
}
