//! Where the rail and a replay's timeline lie. The [`rail`](super::rail) module sets and paints them.

use bevy::prelude::{App, Res, Resource};
use ringside_components::{
    control::{ControlKind, Slider, SliderScope},
    layout::ScrollProgress,
    review::OpenFile,
};

use super::regions::Regions;
use crate::widget::{AddPanel, Node, TARGET, Ui, stack};

/// The rail's name while it covers the whole transcript, and while it covers only the current object.
pub(super) const WHOLE_RAIL: &str = "archive";
pub(super) const OBJECT_RAIL: &str = "scrollbar";
pub(super) const TIMELINE: &str = "seek";

pub(super) fn plugin(app: &mut App) {
    app.add_summary(summarize).add_panel(draw);
}

/// The rail's name and label, if it has something to stand for.
#[derive(Resource, Default, PartialEq)]
struct Rail(Option<(&'static str, &'static str)>);

fn summarize(file: Res<OpenFile>, progress: Res<ScrollProgress>) -> Rail {
    Rail(progress.0.as_ref().filter(|_| file.is_none()).map(
        |progress| match progress.in_transcript {
            Some(_) => (WHOLE_RAIL, "Position in the transcript"),
            None if progress.object.may_repeat => (OBJECT_RAIL, "Position in this snapshot"),
            None => (OBJECT_RAIL, "Position in these rows"),
        },
    ))
}

fn draw(mut ui: Ui, rail: Res<Rail>, regions: Res<Regions>) {
    if let Some((name, label)) = rail.0 {
        let rail =
            slider(name, label, SliderScope::Transcript(None), false).width(TARGET).align(1.0, 0.0);
        ui.show(stack().pad(0.0, 6.0).child(rail), regions.stage);
    }
}

pub(super) fn timeline<'a>() -> Node<'a> {
    slider(TIMELINE, "Position of the replay", SliderScope::Replay, true)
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
