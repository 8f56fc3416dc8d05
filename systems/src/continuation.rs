//! Goes on with the open log. Its rows still come from the log, and its status from a workspace.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::{Fetch, Pending},
    host::{Effect, Effects, Wake},
    input::Field,
    live::Update,
    request::{ContinueLog, FollowTranscript},
    steering::Steering,
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{SessionSummary, StreamQuery};

use crate::{
    AddToPhase, InitPerTranscript, Phase, live::TabHidden, next_frame::NextFrame,
    stream::RetriedStream,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Continuing>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, (receive, receive_status))
        .add_to_phase(Phase::Request, follow_workspace);
}

#[derive(Resource, Default)]
struct Continuing {
    asked: Option<Pending<SessionSummary>>,
    /// The workspace's stream.
    stream: RetriedStream,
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
    let Some(SessionSummary { id, .. }) = &transcript.summary else { return };
    for action in actions.iter() {
        match (action, transcript.command()) {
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
    mut next_frame: NextFrame,
    mut transcript: ResMut<OpenTranscript>,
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
    next_frame.act(next);
}

fn receive_status(
    mut continuing: ResMut<Continuing>,
    mut fetch: ResMut<Fetch>,
    mut steering: ResMut<Steering>,
    time: Res<Time>,
) {
    while let Some(event) = continuing.stream.collect(&mut fetch, time.elapsed()) {
        match event {
            Ok(Update::Status(status)) => steering.status = Some(status),
            Ok(_) => {}
            Err(_) => steering.status = None,
        }
    }
}

fn follow_workspace(
    mut continuing: ResMut<Continuing>,
    mut fetch: ResMut<Fetch>,
    mut wake: ResMut<Wake>,
    is_hidden: Res<TabHidden>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    let wanted = transcript.summary.as_ref().and_then(|it| it.continuation.as_ref());
    let follow = wanted
        .filter(|_| !is_hidden.0)
        .map(|it| move || FollowTranscript(it.workspace.clone(), StreamQuery::default()));
    continuing.stream.keep_open(follow, &mut fetch, &mut wake, time.elapsed());
}
