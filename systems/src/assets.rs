//! Fetches the fonts, colours and images that the typesetter finds it needs.

use bevy::prelude::*;
use ringside_components::{
    fetch::{Answer, Fetch, Request, Ticket},
    host::{Effect, Effects, Wake},
    library::Transcript,
    live::Live,
    motion::Motions,
    row::Press,
};
use ringside_protocol::Highlights;
use ringside_typeset::Need;

#[derive(Resource, Default)]
pub(crate) struct AwaitedAssets {
    under_way: Vec<(Ticket, Request)>,
    /// Asked for again when the link to the server has been down and is back.
    failed_fonts: Vec<&'static str>,
}

/// Code that races past would be gone before its colours came, so they are asked for afterwards.
pub(crate) fn pace(mut press: ResMut<Press>, motions: Res<Motions>) {
    press.set_hurried(motions.racing().is_some());
}

pub(crate) fn request(
    mut awaited: ResMut<AwaitedAssets>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut press: ResMut<Press>,
    mut wake: ResMut<Wake>,
    mut was_down: Local<bool>,
    live: Res<Live>,
    motions: Res<Motions>,
    time: Res<Time>,
    transcript: Res<Transcript>,
) {
    let is_back = std::mem::replace(&mut *was_down, live.is_down) && !live.is_down;
    let retried = if is_back { std::mem::take(&mut awaited.failed_fonts) } else { Vec::new() };
    for need in press.take_needs().into_iter().chain(retried.into_iter().map(Need::Font)) {
        let request = match (need, &transcript.id) {
            (Need::Font(file), _) => Request::Font(file),
            (Need::Highlight(code), _) => Request::Highlight(code),
            (Need::Image(id, source), Some(session)) => Request::Image(session.clone(), id, source),
            (Need::Image(..), None) => continue,
        };
        awaited.under_way.push((fetch.send(request.clone()), request));
    }
    effects.extend(press.take_evicted_images().into_iter().map(Effect::DropImage));
    if press.wants_repaint() {
        wake.now();
    }
    if let Some(calm_in) = motions.racing().filter(|_| press.has_deferred()) {
        wake.at(time.elapsed() + calm_in);
    }
}

/// A failure is handed on too, and the text then does without.
pub(crate) fn receive(
    mut awaited: ResMut<AwaitedAssets>,
    mut fetch: ResMut<Fetch>,
    mut press: ResMut<Press>,
) {
    let AwaitedAssets { under_way, failed_fonts } = &mut *awaited;
    under_way.retain(|(ticket, request)| {
        let Some(outcome) = fetch.collect(*ticket) else { return true };
        match (request, outcome) {
            (Request::Font(file), Ok(Answer::Font(font))) => press.add_font(file, Some(font)),
            (Request::Font(file), _) => {
                press.add_font(file, None);
                failed_fonts.push(file);
            }
            (Request::Highlight(code), Ok(Answer::Highlight(spans))) => {
                press.add_highlights(code, spans);
            }
            (Request::Highlight(code), _) => press.add_highlights(code, Highlights::default()),
            (Request::Image(_, id, _), Ok(Answer::Image(image))) => {
                press.set_image(*id, Some(image));
            }
            (Request::Image(_, id, _), _) => press.set_image(*id, None),
            _ => {}
        }
        false
    });
}
