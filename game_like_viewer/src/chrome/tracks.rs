//! The scrollbar, which covers the current object, and the rail, which covers the whole transcript.

use bevy::prelude::Res;
use ringside_components::{
    control::{ControlKind, Slider, SliderScope},
    gesture::{Gesture, Hand},
    layout::{Gauge, Reading},
    screen::{CssPoint, CssRect},
};
use ringside_typeset::LabelStyle;

use super::{
    arrangement::TARGET,
    cut::Cut,
    pen::{Pen, SMALL, faded},
    words,
};

const CAPTION: LabelStyle = LabelStyle { size: 10.5, ..SMALL };
/// Sizes the thumb. The true number changes with every line scrolled, and would make it pulse.
const ROWS_PER_SCREEN: f32 = 12.0;
const KNOB: f32 = 10.0;

pub(super) fn draw(mut pen: Pen, gauge: Res<Gauge>, hand: Res<Hand>) {
    let Some(reading) = &gauge.0 else { return };
    let (palette, compact) = (pen.palette(), pen.regions.compact);
    let mut stage = pen.regions.stage.inflate(0.0, -6.0);

    // Each is as wide as a finger, but they are drawn close together at the edge.
    let outer = stage.cut_right(TARGET);
    let (mut bar, x) = match reading.in_transcript.filter(|_| !compact) {
        Some(share) => {
            let mut rail_rect = outer;
            let caption = rail_rect.cut_top(20.0).cut_left(2.0 * RAIL_X);
            pen.centred_text("≈ All", CAPTION, caption, palette.muted);
            rail(&mut pen, rail_rect, share, &hand);
            (stage.cut_right(TARGET), outer.min.x - 14.0)
        }
        None => (outer, outer.max.x - 14.0),
    };
    let mut caption = bar.cut_top(20.0);
    (caption.min.x, caption.max.x) = (x - 14.0, x + 14.0);
    pen.centred_text("Part", CAPTION, caption, palette.muted);
    scrollbar(&mut pen, bar, x, reading, &hand);
}

/// From the left of a vertical rail's touch area to its line.
const RAIL_X: f32 = 18.0;

fn scrollbar(pen: &mut Pen, rect: CssRect, x: f32, reading: &Reading, hand: &Hand) {
    let palette = pen.palette();
    let total_rows = reading.object.total_rows;
    let shown = ROWS_PER_SCREEN / total_rows.max(1) as f32;
    let thumb = (shown * rect.height()).min(rect.height() * 0.8).max(TARGET);
    let (slider, dragged) = held_or(
        hand,
        Slider {
            scope: SliderScope::Object(reading.object.id.clone(), total_rows),
            horizontal: false,
            value: reading.in_object,
            travel: [rect.min.y + thumb / 2.0, rect.max.y - thumb / 2.0],
            thumb,
        },
    );
    let (middle, thumb) = (CssPoint::new(x, slider.thumb_middle()), slider.thumb);
    let label = "Position in this part of the transcript";
    let active = pen.control("scrollbar", label, rect, ControlKind::Slider(slider)) || dragged;

    let width = if active { 8.0 } else { 6.0 };
    let track = around(CssPoint::new(x, rect.center().y), width, rect.height());
    pen.fill(track, width / 2.0, faded(palette.border, 0.5));
    let ink = if active { palette.accent } else { faded(palette.muted, 0.7) };
    pen.fill(around(middle, width, thumb), width / 2.0, ink);
    if active {
        tip(pen, &words::rows_in_part(reading), middle);
    }
}

/// Draws the rail across the whole transcript. On a compact screen it lies on its side.
pub(super) fn rail(pen: &mut Pen, rect: CssRect, share: f32, hand: &Hand) {
    let label = "Approximate position in the whole transcript";
    line_and_knob(pen, ("archive", label), SliderScope::Transcript, rect, share, hand);
}

/// Draws the replay's position.
pub(super) fn timeline(pen: &mut Pen, rect: CssRect, share: f32, hand: &Hand) {
    line_and_knob(pen, ("seek", "Position of the replay"), SliderScope::Replay, rect, share, hand);
}

fn line_and_knob(
    pen: &mut Pen,
    (name, label): (&'static str, &'static str),
    scope: SliderScope,
    rect: CssRect,
    share: f32,
    hand: &Hand,
) {
    let palette = pen.palette();
    let horizontal = pen.regions.compact || scope == SliderScope::Replay;
    let line = rect.inflate(-KNOB / 2.0, -KNOB / 2.0);
    let travel = if horizontal { [line.min.x, line.max.x] } else { [line.min.y, line.max.y] };
    let (slider, dragged) =
        held_or(hand, Slider { scope, horizontal, value: share, travel, thumb: KNOB });
    let at = |along: f32| match horizontal {
        true => CssPoint::new(along, rect.max.y - 14.0),
        false => CssPoint::new(rect.min.x + RAIL_X, along),
    };
    let (knob, value) = (at(slider.thumb_middle()), slider.value);
    let active = pen.control(name, label, rect, ControlKind::Slider(slider)) || dragged;

    let from_start = |end: CssPoint| CssRect::new(at(travel[0]), end).inflate(1.0, 1.0);
    pen.fill(from_start(at(travel[1])), 1.0, palette.border);
    pen.fill(from_start(knob), 1.0, faded(palette.accent, 0.55));
    let size = if active { KNOB + 4.0 } else { KNOB };
    pen.fill(around(knob, size, size), size / 2.0, palette.accent);
    if active && !horizontal {
        tip(pen, &format!("{} the whole transcript", words::share_of_all(value)), knob);
    }
}

/// While a slider is dragged, it stays as the hand holds it, whatever the rows do meanwhile.
fn held_or(hand: &Hand, slider: Slider) -> (Slider, bool) {
    let kind = |slider: &Slider| std::mem::discriminant(&slider.scope);
    match &hand.gesture {
        Gesture::Sliding(held, _) if kind(held) == kind(&slider) => (held.clone(), true),
        _ => (slider, false),
    }
}

fn around(centre: CssPoint, width: f32, height: f32) -> CssRect {
    CssRect::new(centre, centre).centred(width, height)
}

/// Says what a thumb stands for, to its left.
fn tip(pen: &mut Pen, text: &str, thumb: CssPoint) {
    let palette = pen.palette();
    let label = pen.line(text, SMALL, pen.regions.column.width());
    let width = pen.size(&label).width + 20.0;
    let rect = around(CssPoint::new(thumb.x - 18.0 - width / 2.0, thumb.y), width, 28.0);
    pen.card(rect, 6.0, palette.raised, palette.border);
    pen.place(&label, rect, 0.5, palette.text);
}
