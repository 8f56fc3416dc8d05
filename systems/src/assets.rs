//! Fetches the fonts, colours and images that the typesetter finds it needs.

use bevy::prelude::*;
use ringside_components::{
    fetch::{Answer, Fetch, Request, Ticket},
    host::{Effect, Effects, Wake},
    library::Transcript,
    row::Press,
};
use ringside_protocol::Highlights;
use ringside_typeset::Need;

/// The requests under way.
#[derive(Resource, Default)]
pub(crate) struct AwaitedAssets(Vec<(Ticket, Request)>);

pub(crate) fn request(
    mut awaited: ResMut<AwaitedAssets>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut press: ResMut<Press>,
    mut wake: ResMut<Wake>,
    transcript: Res<Transcript>,
) {
    for need in press.take_needs() {
        let request = match (need, &transcript.id) {
            (Need::Font(file), _) => Request::Font(file),
            (Need::Highlight(code), _) => Request::Highlight(code),
            (Need::Image(id, source), Some(session)) => Request::Image(session.clone(), id, source),
            (Need::Image(..), None) => continue,
        };
        awaited.0.push((fetch.send(request.clone()), request));
    }
    effects.extend(press.take_evicted_images().into_iter().map(Effect::DropImage));
    if press.wants_repaint() {
        wake.now();
    }
}

/// A failure is handed on too: the text then does without, and nothing is asked for again.
pub(crate) fn receive(
    mut awaited: ResMut<AwaitedAssets>,
    mut fetch: ResMut<Fetch>,
    mut press: ResMut<Press>,
) {
    awaited.0.retain(|(ticket, request)| {
        let Some(outcome) = fetch.collect(*ticket) else { return true };
        match (request, outcome) {
            (Request::Font(file), Ok(Answer::Font(font))) => press.add_font(file, Some(font)),
            (Request::Font(file), _) => press.add_font(file, None),
            (Request::Highlight(code), Ok(Answer::Highlight(spans))) => {
                press.add_highlights(code, spans);
            }
            (Request::Highlight(code), _) => press.add_highlights(code, Highlights::default()),
            (Request::Image(_, id, _), Ok(Answer::Image(image))) => {
                press.set_image(*id, Some(image))
            }
            (Request::Image(_, id, _), _) => press.set_image(*id, None),
            _ => {}
        }
        false
    });
}
