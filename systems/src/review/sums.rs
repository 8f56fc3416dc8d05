//! Reads what the session adds up to, and reads it again as the session grows.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::Actions,
    bookmarks::Bookmarks,
    embedding::Features,
    fetch::{Fetch, Pending},
    host::Wake,
    live::Live,
    replay::Replay,
    request::ReadReview,
    review::{ReviewTab, Sums},
    ring::Ring,
    scroll::Scrolls,
    transcript::OpenTranscript,
};
use ringside_protocol::Review;

use crate::{AddToPhase, InitPerTranscript, Phase, list::calls_for_refresh};

/// A stream may bring something new in every frame.
const REST: Duration = Duration::from_secs(1);

pub(super) fn plugin(app: &mut App) {
    app.init_per_transcript::<Sums>()
        .init_per_transcript::<SumsReading>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Request, request);
}

#[derive(Resource, Default)]
struct SumsReading {
    awaited: Option<Pending<Review>>,
    /// The stream's cursor and the number of bookmarks at the last request, unless something else has changed since.
    asked_at: Option<(Option<String>, usize)>,
    not_before: Duration,
}

fn act(mut reading: ResMut<SumsReading>, actions: Res<Actions>) {
    if actions.iter().any(calls_for_refresh) {
        reading.asked_at = None;
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut reading: ResMut<SumsReading>,
    mut sums: ResMut<Sums>,
    time: Res<Time>,
) {
    let Some(answer) = fetch.collect(&reading.awaited) else { return };
    let goes_on = answer.as_ref().is_ok_and(|review| !review.is_complete());
    reading.asked_at.take_if(|_| goes_on);
    (reading.awaited, reading.not_before) =
        (None, time.elapsed() + if goes_on { Duration::ZERO } else { REST });
    match answer {
        Ok(review) => _ = sums.set_if_neq(Sums { review: Some(review), problem: None }),
        Err(error) => sums.problem = Some(error.message),
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut reading: ResMut<SumsReading>,
    mut scrolls: ResMut<Scrolls>,
    mut wake: ResMut<Wake>,
    bookmarks: Res<Bookmarks>,
    features: Res<Features>,
    live: Res<Live>,
    replay: Res<Replay>,
    ring: Res<Ring>,
    sums: Res<Sums>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    // The text comes first.
    let is_wanted =
        features.has_list && ring.is_ordered() && !ring.is_from_cache() && replay.is_none();
    let is_current = reading
        .asked_at
        .as_ref()
        .is_some_and(|(cursor, count)| *cursor == live.cursor && *count == bookmarks.items.len());
    let Some(id) =
        transcript.id.as_ref().filter(|_| is_wanted && !is_current && reading.awaited.is_none())
    else {
        return;
    };
    if time.elapsed() < reading.not_before {
        return wake.at(reading.not_before);
    } else if sums.review.is_none() {
        scrolls.rewind(ReviewTab::Usage.scroll());
    }
    (reading.awaited, reading.asked_at) = (
        Some(fetch.send(ReadReview(id.clone()))),
        Some((live.cursor.clone(), bookmarks.items.len())),
    );
}
