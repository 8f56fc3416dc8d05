//! Tells tool groups of their transcript, and opens or folds them all at once.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    direction::Direction,
    replay::Replay,
    ring::Ring,
    row::{Body, RowEntities},
    transcript::OpenTranscript,
};
use ringside_typeset::Surroundings;

use crate::{AddToPhase, InitPerTranscript, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<AllOpen>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::Measure, (open_new_groups, describe_surroundings));
}

/// Whether the groups that come into the window start open.
#[derive(Resource, Default)]
struct AllOpen(bool);

fn act(mut all_open: ResMut<AllOpen>, mut bodies: Query<&mut Body>, actions: Res<Actions>) {
    for _ in actions.iter().filter(|action| **action == Action::ToggleCalls) {
        all_open.0 ^= true;
        bodies.iter_mut().for_each(|mut body| body.set_calls_open(all_open.0));
    }
}

fn open_new_groups(mut bodies: Query<&mut Body, Added<Body>>, all_open: Res<AllOpen>) {
    if all_open.0 {
        bodies.iter_mut().for_each(|mut body| body.set_calls_open(true));
    }
}

fn describe_surroundings(
    mut bodies: Query<&mut Body>,
    entities: Res<RowEntities>,
    replay: Res<Replay>,
    ring: Res<Ring>,
    transcript: Res<OpenTranscript>,
) {
    if !ring.is_changed() && !transcript.is_changed() {
        return;
    }
    let summary = transcript.summary.as_ref();
    let is_at_work =
        (replay.is_some() || summary.is_some_and(|it| it.active)) && ring.reaches(Direction::Newer);
    let mut surroundings = Surroundings {
        folder: summary.and_then(|it| it.cwd.as_deref()).map(Into::into),
        is_running: false,
    };
    for (entity, number) in entities.iter().zip(1..) {
        surroundings.is_running = is_at_work && number == entities.len();
        if let Ok(mut body) = bodies.get_mut(*entity) {
            body.set_surroundings(&surroundings);
        }
    }
}
