//! Marks the open session as read once its finished turn is on screen.

use bevy::prelude::*;
use ringside_components::{
    anchor::Position,
    fetch::{Fetch, Pending},
    replay::Replay,
    request::MarkRead,
    transcript::OpenTranscript,
};
use ringside_protocol::{ReadMark, SessionSummary};

use crate::{AddToPhase, InitPerTranscript, Phase, live::TabHidden};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Marked>().add_to_phase(Phase::Request, mark);
}

/// The time up to which it has been marked, and the request while that is under way.
#[derive(Resource, Default)]
struct Marked(i64, Option<Pending<()>>);

fn mark(
    mut fetch: ResMut<Fetch>,
    mut marked: ResMut<Marked>,
    is_hidden: Res<TabHidden>,
    position: Res<Position>,
    replay: Res<Replay>,
    transcript: Res<OpenTranscript>,
) {
    // If it has failed, the session only stays unread.
    if fetch.collect(&marked.1).is_some() {
        marked.1 = None;
    }
    if let Some(SessionSummary { id, attention: true, progress: Some(progress), .. }) =
        &transcript.summary
        && !progress.step.is_in_turn()
        && progress.since > marked.0
        && *position == Position::Following
        && replay.is_none()
        && !is_hidden.0
    {
        let until = progress.since;
        *marked = Marked(until, Some(fetch.send(MarkRead(id.clone(), ReadMark { until }))));
    }
}
