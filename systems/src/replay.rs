//! Drives a replay. Each seek, step, pause or change of speed is a new stream from the server.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::Fetch,
    live::Live,
    replay::{Replay, ReplayAction, Replaying, SPEEDS},
    request::ReplayTranscript,
    transcript::OpenTranscript,
};
use ringside_protocol::ReplayQuery;

use crate::{AddToPhase, InitPerTranscript, Phase, navigation::Navigator};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Replay>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::Request, request);
}

fn act(mut live: ResMut<Live>, mut navigator: Navigator, actions: Res<Actions>) {
    for action in actions.iter() {
        match (action, &mut navigator.replay.0) {
            (Action::Replay(ReplayAction::Open), replay) => {
                let wanted = Some(ReplayQuery::default());
                *replay = Some(Replaying { playing: true, wanted, ..Replaying::default() });
                navigator.navigation.start_epoch();
            }
            (Action::Replay(ReplayAction::Close), Some(_)) => {
                live.stream = None;
                navigator.start_over();
            }
            (Action::Replay(action), Some(replay)) => steer(replay, action),
            (Action::SetHidden(true), Some(replay)) => {
                (replay.playing, replay.seeking) = (false, false);
            }
            _ => {}
        }
    }
}

fn steer(replay: &mut Replaying, action: &ReplayAction) {
    let at = |position: Option<&String>| ReplayQuery { position: position.cloned(), ..default() };
    let here = replay.wanted.clone().unwrap_or_else(|| at(replay.progress.position.as_ref()));
    let (playing, query) = match action {
        ReplayAction::TogglePlay if !replay.playing && replay.next_position().is_none() => {
            (true, at(None))
        }
        ReplayAction::TogglePlay => (!replay.playing, here),
        ReplayAction::Step => (false, replay.next_position().map_or(here, |next| at(Some(next)))),
        ReplayAction::Visit(position) => (false, at(Some(position))),
        ReplayAction::Seek(share) => {
            (replay.playing, ReplayQuery { fraction: Some(f64::from(*share)), ..default() })
        }
        ReplayAction::CycleSpeed => {
            replay.speed = (replay.speed + 1) % SPEEDS.len();
            (replay.playing, here)
        }
        ReplayAction::ToggleEvents => return replay.inspecting ^= true,
        ReplayAction::Open | ReplayAction::Close => return,
    };
    replay.keeps_place = query.position.is_some() && query.position == replay.progress.position;
    (replay.playing, replay.wanted) = (playing, Some(query));
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut live: ResMut<Live>,
    mut replay: ResMut<Replay>,
    transcript: Res<OpenTranscript>,
) {
    // A drag seeks again only once the last seek has shown its picture.
    let is_due = replay.0.as_ref().is_some_and(|replay| replay.wanted.is_some() && !replay.seeking);
    if is_due
        && let (Some(replay), Some(session)) = (&mut replay.0, &transcript.id)
        && let Some(query) = replay.wanted.take()
    {
        let speed = replay.playing.then(|| f64::from(SPEEDS[replay.speed]));
        // The old stream must end before the new one starts.
        live.stream = None;
        live.stream =
            Some(fetch.send(ReplayTranscript(session.clone(), ReplayQuery { speed, ..query })));
        replay.seeking = true;
    }
}
