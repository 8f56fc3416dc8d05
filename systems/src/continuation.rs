//! Goes on with the open log. Its rows still come from the log, and its status from a workspace.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::{Fetch, Pending},
    host::{Effect, Effects, Wake},
    input::{Field, Input, Inputs},
    live::Update,
    request::{ContinueLog, FollowTranscript},
    steering::Steering,
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{SessionSummary, StreamQuery};

use crate::{AddToPhase, InitPerTranscript, Phase, live::TabHidden};

const RETRY: Duration = Duration::from_secs(2);

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Continuing>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, (receive, hear))
        .add_to_phase(Phase::Request, listen);
}

#[derive(Resource, Default)]
struct Continuing {
    asked: Option<Pending<SessionSummary>>,
    /// The workspace's stream.
    stream: Option<Pending<(Update, String)>>,
    retry_at: Duration,
}

fn act(
    mut continuing: ResMut<Continuing>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    mut toast: ResMut<Toast>,
    actions: Res<Actions>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    let Some(SessionSummary { id, resume, .. }) = &transcript.summary else { return };
    for action in actions.iter() {
        match (action, resume) {
            (Action::Continue, _) => continuing.asked = Some(fetch.send(ContinueLog(id.clone()))),
            (Action::CopyResumeCommand, Some(command)) => {
                effects.push(Effect::Copy(command.as_str().into()));
                toast.show("Copied", time.elapsed());
            }
            _ => continue,
        }
        *overlay = Overlay::None;
    }
}

fn receive(
    mut continuing: ResMut<Continuing>,
    mut fetch: ResMut<Fetch>,
    mut inputs: ResMut<Inputs>,
    mut transcript: ResMut<OpenTranscript>,
    mut wake: ResMut<Wake>,
) {
    let Some(answer) = fetch.collect(&continuing.asked) else { return };
    continuing.asked = None;
    let next = match answer {
        Ok(summary) if transcript.id.as_ref() == Some(&summary.id) => {
            // An answer that is still on its way would be from before this.
            (transcript.summary, transcript.awaited) = (Some(summary), None);
            Action::Focus(Field::Composer)
        }
        Ok(workspace) => Action::Open(workspace.id),
        Err(error) => Action::Notify(error.message),
    };
    inputs.push(Input::Act(next));
    wake.now();
}

fn hear(
    mut continuing: ResMut<Continuing>,
    mut fetch: ResMut<Fetch>,
    mut steering: ResMut<Steering>,
    time: Res<Time>,
) {
    while let Some(event) = fetch.collect(&continuing.stream) {
        match event {
            Ok((Update::Status(status), _)) => steering.status = Some(status),
            Err(_) | Ok((Update::Refused(_), _)) => {
                (continuing.stream, continuing.retry_at) = (None, time.elapsed() + RETRY);
                steering.status = None;
            }
            Ok(_) => {}
        }
    }
}

fn listen(
    mut continuing: ResMut<Continuing>,
    mut fetch: ResMut<Fetch>,
    mut wake: ResMut<Wake>,
    is_hidden: Res<TabHidden>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    let wanted = transcript.summary.as_ref().and_then(|it| it.continuation.as_ref());
    match (&continuing.stream, wanted.filter(|_| !is_hidden.0)) {
        (Some(_), None) => continuing.stream = None,
        (None, Some(_)) if time.elapsed() < continuing.retry_at => wake.at(continuing.retry_at),
        (None, Some(it)) => {
            let follow = FollowTranscript(it.workspace.clone(), StreamQuery::default());
            continuing.stream = Some(fetch.send(follow));
        }
        _ => {}
    }
}
