//! The one chain of phases, and how a feature adds its systems to it.

use std::collections::HashMap;

use bevy::{
    ecs::{schedule::InternedSystemSet, system::ScheduleSystem},
    prelude::*,
};
use ringside_components::{action::Actions, fetch::Fetch};

/// The phases of a frame, in order. Each says what holds after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Events have become motion, selection and [`Actions`], judged by what was on screen.
    Input,
    /// Every action has had its effect or has raised a navigation request.
    Act,
    /// The answers that are still awaited are applied.
    ApplyPages,
    /// Every row of the viewed window has an entity, and no other row has.
    SpawnRows,
    /// The app has set the [`Viewport`](ringside_components::screen::Viewport).
    Arrange,
    /// Rows have exact geometry from a screen above the anchor to a screen below the viewport.
    Measure,
    /// Rows have moved by this frame's input alone, and the anchor is on screen.
    RestoreAnchor,
    /// It is known which rows are on screen, and where that is in the transcript.
    Place,
    /// All that is needed has been requested, with at most one page in flight.
    Request,
    /// The visible rows are quads.
    Paint,
    /// The app has drawn its chrome, if it has any.
    Chrome,
    /// Needs that came up in painting are requested, and nothing of the frame is left over.
    Finish,
}

pub(crate) fn plugin(app: &mut App) {
    use Phase::*;

    let phases = (
        Input,
        Act,
        ApplyPages,
        SpawnRows,
        Arrange,
        Measure,
        RestoreAnchor,
        Place,
        Request,
        Paint,
        Chrome,
        Finish,
    );
    app.init_resource::<Time>()
        .init_resource::<Actions>()
        .init_resource::<Fetch>()
        .configure_sets(Update, phases.chain())
        .configure_sets(Update, OnActions.in_set(Act).run_if(|it: Res<Actions>| !it.is_empty()))
        .add_to_phase(Finish, end_frame);
}

fn end_frame(mut actions: ResMut<Actions>, mut fetch: ResMut<Fetch>) {
    actions.clear();
    fetch.discard_unclaimed();
}

/// The systems of [`Phase::Act`] that a frame without actions skips.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct OnActions;

/// The systems of one call of [`AddToPhase::add_to_phase`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Step(InternedSystemSet, usize);

#[derive(Resource, Default)]
struct StepCounts(HashMap<InternedSystemSet, usize>);

/// Adds systems to the frame in an order that is never ambiguous.
pub trait AddToPhase {
    /// Adds systems that run one after another, and after all that a [`Phase`], or a set inside one,
    /// has so far. Those of [`Phase::Act`] run only in frames that have [`Actions`].
    fn add_to_phase<M>(
        &mut self,
        phase: impl SystemSet,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;
}

impl AddToPhase for App {
    fn add_to_phase<M>(
        &mut self,
        phase: impl SystemSet,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let step = next_step(self, phase.intern());
        self.add_systems(Update, systems.into_configs().chain().in_set(step))
    }
}

fn next_step(app: &mut App, phase: InternedSystemSet) -> Step {
    let mut counts = app.world_mut().get_resource_or_init::<StepCounts>();
    let count = counts.0.entry(phase).or_default();
    *count += 1;
    let (previous, step) = (Step(phase, *count - 1), Step(phase, *count));
    let ordered = step.clone().after(previous);
    let placed = if phase == Phase::Act.intern() {
        ordered.in_set(OnActions)
    } else {
        ordered.in_set(phase)
    };
    app.configure_sets(Update, placed);
    step
}
