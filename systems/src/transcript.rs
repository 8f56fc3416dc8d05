//! Opens transcripts, and keeps the title and particulars of the open one.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::Fetch,
    list::TranscriptList,
    live::CachedTail,
    navigation::{Intent, Navigation},
    request::ReadSummary,
    ring::Ring,
    route::Jumps,
    transcript::{OpenTranscript, Rebuilds},
};
use ringside_protocol::SessionId;

use crate::{
    AddToPhase, InitPerTranscript, Phase, list::calls_for_refresh, scope::close_transcript,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<OpenTranscript>()
        .init_resource::<CachedTail>()
        .init_resource::<Rebuilds>()
        .add_to_phase(Phase::Act, (switch, refresh))
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Request, request);
}

/// The command that closes the open transcript and opens another.
pub(crate) fn open(id: SessionId) -> impl FnOnce(&mut World) {
    move |world| {
        close_transcript(world);
        let cached = world.resource_mut::<CachedTail>().0.take();
        if let Some((_, page)) = cached.filter(|(cached, _)| *cached == id) {
            world.resource_mut::<Ring>().show_cached(&page);
        }
        let listed = world.resource::<TranscriptList>().items.iter().find(|entry| entry.id == id);
        let summary = listed.cloned();
        let awaited = Some(world.resource_mut::<Fetch>().send(ReadSummary(id.clone())));
        world.insert_resource(OpenTranscript { id: Some(id), summary, awaited, is_stale: false });
        world.resource_mut::<Rebuilds>().0 += 1;
    }
}

fn switch(
    mut cached_tail: ResMut<CachedTail>,
    mut commands: Commands,
    mut jumps: ResMut<Jumps>,
    actions: Res<Actions>,
    transcript: Res<OpenTranscript>,
) {
    let mut current = transcript.id.as_ref();
    for action in actions.iter() {
        let wanted = match action {
            Action::Open(id) | Action::OpenCaller(id) => Some(id),
            Action::Restore(route) => {
                cached_tail.0.take_if(|_| route.line().is_some());
                route.session()
            }
            _ => None,
        };
        if let Some(id) = wanted.filter(|_| wanted != current) {
            jumps.0 += u32::from(!matches!(action, Action::Restore(_)));
            commands.queue(open(id.clone()));
            if let (Action::OpenCaller(_), Some(subagent)) = (action, current.cloned()) {
                commands.queue(|world: &mut World| {
                    world.resource_mut::<Navigation>().want(Intent::Call(subagent));
                });
            }
            current = wanted;
        }
    }
}

fn refresh(mut transcript: ResMut<OpenTranscript>, actions: Res<Actions>) {
    if actions.iter().any(calls_for_refresh) {
        transcript.is_stale = true;
    }
}

fn receive(mut fetch: ResMut<Fetch>, mut transcript: ResMut<OpenTranscript>) {
    let Some(result) = fetch.collect(&transcript.awaited) else { return };
    transcript.awaited = None;
    // A missing transcript fails its page request too, which is where the error is shown.
    if let Ok(summary) = result {
        transcript.summary = Some(summary);
    }
}

fn request(mut fetch: ResMut<Fetch>, mut transcript: ResMut<OpenTranscript>) {
    if let OpenTranscript { id: Some(id), awaited: None, is_stale: true, .. } = &*transcript {
        (transcript.awaited, transcript.is_stale) =
            (Some(fetch.send(ReadSummary(id.clone()))), false);
    }
}
