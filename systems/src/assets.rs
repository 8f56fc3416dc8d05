//! Fetches the fonts, colours and images that the typesetter finds it needs.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    fetch::{Fetch, Pending},
    host::{Effect, Effects, Wake},
    live::Live,
    motion::RowScroll,
    request::{HighlightCode, LoadFont, LoadImage},
    row::Press,
    transcript::OpenTranscript,
};
use ringside_protocol::{HighlightRequest, Highlights};
use ringside_typeset::{FontData, ImageId, LoadedImage, Need};

use crate::{AddToPhase, Phase};

/// A listing that streams is coloured anew only this often.
const COLOR_PAUSE: Duration = Duration::from_millis(250);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<AwaitedAssets>()
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Paint, pace)
        .add_to_phase(Phase::Finish, (request, request_colors));
}

/// These outlast a transcript, as do the typesetter's caches that wait for them.
#[derive(Resource, Default)]
struct AwaitedAssets {
    fonts: Vec<(Pending<FontData>, &'static str)>,
    highlights: Vec<(Pending<Highlights>, HighlightRequest)>,
    /// Listings whose colours have not been asked for yet.
    uncolored: Vec<HighlightRequest>,
    images: Vec<(Pending<LoadedImage>, ImageId)>,
    /// Asked for again when the link to the server has been down and is back.
    failed_fonts: Vec<&'static str>,
}

/// Code that races past would be gone before its colours came, so they are asked for afterwards.
fn pace(mut typesetter: ResMut<Press>, row_scroll: Res<RowScroll>) {
    typesetter.set_hurried(row_scroll.racing().is_some());
}

fn request(
    mut awaited: ResMut<AwaitedAssets>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut typesetter: ResMut<Press>,
    mut wake: ResMut<Wake>,
    mut was_down: Local<bool>,
    live: Res<Live>,
    row_scroll: Res<RowScroll>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    let is_back = std::mem::replace(&mut *was_down, live.is_down) && !live.is_down;
    if is_back {
        typesetter.retry_images(None);
    }
    let retried = if is_back { std::mem::take(&mut awaited.failed_fonts) } else { Vec::new() };
    for need in typesetter.take_needs().into_iter().chain(retried.into_iter().map(Need::Font)) {
        match (need, &transcript.id) {
            (Need::Font(file), _) => awaited.fonts.push((fetch.send(LoadFont(file)), file)),
            (Need::Highlight(code), _) => awaited.uncolored.push(code),
            (Need::Image(id, source), Some(session)) => {
                awaited.images.push((fetch.send(LoadImage(session.clone(), id, source)), id));
            }
            (Need::Image(..), None) => {}
        }
    }
    effects.extend(typesetter.take_evicted_images().into_iter().map(Effect::DropImage));
    if typesetter.wants_repaint() || is_back {
        wake.now();
    }
    if let Some(calm_in) = row_scroll.racing().filter(|_| typesetter.has_deferred()) {
        wake.at(time.elapsed() + calm_in);
    }
}

fn request_colors(
    mut awaited: ResMut<AwaitedAssets>,
    mut fetch: ResMut<Fetch>,
    mut last: Local<Option<(String, Duration)>>,
    mut wake: ResMut<Wake>,
    time: Res<Time>,
) {
    for code in std::mem::take(&mut awaited.uncolored) {
        match &*last {
            Some((start, due)) if time.elapsed() < *due && code.text.starts_with(start) => {
                wake.at(*due);
                awaited.uncolored.push(code);
            }
            _ => {
                *last = Some((code.text.clone(), time.elapsed() + COLOR_PAUSE));
                awaited.highlights.push((fetch.send(HighlightCode(code.clone())), code));
            }
        }
    }
}

/// A failure is handed on too, and the text then does without.
fn receive(
    mut awaited: ResMut<AwaitedAssets>,
    mut fetch: ResMut<Fetch>,
    mut typesetter: ResMut<Press>,
) {
    let AwaitedAssets { fonts, highlights, images, failed_fonts, .. } = &mut *awaited;
    for_each_answer(fonts, &mut fetch, |&file, font| {
        failed_fonts.extend(font.is_none().then_some(file));
        typesetter.add_font(file, font);
    });
    for_each_answer(highlights, &mut fetch, |code, spans| {
        typesetter.add_highlights(code, spans.unwrap_or_default());
    });
    for_each_answer(images, &mut fetch, |&id, image| typesetter.set_image(id, image));
}

/// Hands over and forgets each request that has ended, with `None` for one that failed.
fn for_each_answer<T, K>(
    awaited: &mut Vec<(Pending<T>, K)>,
    fetch: &mut Fetch,
    mut take: impl FnMut(&K, Option<T>),
) {
    awaited.retain(|(pending, key)| fetch.collect(pending).map(|it| take(key, it.ok())).is_none());
}
