//! Where the sliders lie. The [`scroll_indicators`](super::scroll_indicators) set and paint them.

use bevy::prelude::{App, Res, Resource};
use ringside_components::{
    control::{ControlKind, Slider, SliderScope},
    layout::ScrollProgress,
};
use ringside_typeset::LabelStyle;

use super::regions::Regions;
use crate::widget::{AddPanel, Node, SMALL, TARGET, TextView, Ui, column, row, stack};

/// Covers the current object.
pub(super) const SCROLLBAR: &str = "scrollbar";
/// Covers the whole transcript.
pub(super) const RAIL: &str = "archive";

/// From the left of an upright rail's touch area to its line.
pub(super) const RAIL_INSET: f32 = 18.0;
/// From the right of the scrollbar's touch area, or the foot of a lying rail's, to its line.
pub(super) const INSET: f32 = 14.0;
const CAPTION: LabelStyle = LabelStyle { size: 10.5, ..SMALL };

pub(super) fn plugin(app: &mut App) {
    app.add_summary(summarize).add_panel(draw);
}

/// Which sliders have something to stand for.
#[derive(Resource, Default, PartialEq)]
pub(super) struct Tracks {
    has_scrollbar: bool,
    pub has_rail: bool,
}

fn summarize(progress: Res<ScrollProgress>) -> Tracks {
    let has_rail = progress.0.as_ref().is_some_and(|progress| progress.in_transcript.is_some());
    Tracks { has_scrollbar: progress.0.is_some(), has_rail }
}

fn draw(mut ui: Ui, regions: Res<Regions>, tracks: Res<Tracks>) {
    if !tracks.has_scrollbar {
        return;
    }
    // Each is as wide as a finger, but they are drawn close together at the edge.
    let muted = ui.palette().muted;
    let track = |caption, inset: f32, side, slider: Node<'static>| {
        let caption = TextView::line(caption, CAPTION, muted).centred().node();
        let caption = caption.size(2.0 * inset, 20.0).align(side, 0.0);
        column().width(TARGET).at_end().child(caption).child(slider.grow())
    };
    let label = "Position in this part of the transcript";
    let scrollbar = slider(SCROLLBAR, label, SliderScope::Transcript, false);
    let has_rail = tracks.has_rail && !regions.compact;
    let both = row()
        .pad(0.0, 6.0)
        .children(has_rail.then(|| track("≈ All", RAIL_INSET, 0.0, rail(false))))
        .child(track("Part", INSET, 1.0, scrollbar));
    ui.show(both, regions.stage);
}

pub(super) fn rail<'a>(horizontal: bool) -> Node<'a> {
    let label = "Approximate position in the whole transcript";
    slider(RAIL, label, SliderScope::Transcript, horizontal)
}

pub(super) fn timeline<'a>() -> Node<'a> {
    slider("seek", "Position of the replay", SliderScope::Replay, true)
}

fn slider<'a>(
    name: &'static str,
    label: &'static str,
    scope: SliderScope,
    horizontal: bool,
) -> Node<'a> {
    let unset = Slider { scope, horizontal, value: 0.0, travel: [0.0; 2], thumb: 0.0 };
    stack().control(name, label, ControlKind::Slider(unset))
}
