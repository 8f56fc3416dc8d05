//! Shows the raw records of a row.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::Fetch,
    host::{Effect, Effects},
    records::ShownRecords,
    request::ReadRecords,
    scroll::Scrolls,
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::RecordsQuery;
use ringside_typeset::Target;

use crate::{AddToPhase, InitPerTranscript, Phase, Rows};

/// Rewrites actions, and so comes before the features that obey them.
pub(crate) fn keys_plugin(app: &mut App) {
    let is_shown = |overlay: Res<Overlay>| *overlay == Overlay::Records;
    app.add_to_phase(Phase::Act, reinterpret.run_if(is_shown));
}

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<ShownRecords>()
        .add_to_phase(Phase::Act, (open, copy))
        .add_to_phase(Phase::ApplyPages, receive);
}

fn reinterpret(mut actions: ResMut<Actions>) {
    for action in actions.iter_mut() {
        if let Some(scroll) = ShownRecords::SCROLL.redirect(action) {
            *action = scroll;
        }
    }
}

fn open(
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    mut scrolls: ResMut<Scrolls>,
    mut shown: ResMut<ShownRecords>,
    actions: Res<Actions>,
    rows: Rows,
    transcript: Res<OpenTranscript>,
) {
    for action in actions.iter() {
        let row = match action {
            Action::Use(used, Target::Records) => {
                rows.bookmarkable().find(|(_, key, _)| *key == used)
            }
            Action::ShowRecords => rows.bookmarkable().min_by_key(|(slot, ..)| slot.top < 0),
            _ => None,
        };
        if let Some(((_, key, _), id)) = row.zip(transcript.id.as_ref()) {
            let query = RecordsQuery {
                object_id: key.object_id.clone(),
                raw_start: key.raw_start,
                raw_end: key.raw_end,
            };
            let awaited = Some(fetch.send(ReadRecords(id.clone(), query)));
            (*overlay, *shown) = (Overlay::Records, ShownRecords { awaited, ..default() });
            scrolls.rewind(ShownRecords::SCROLL);
        }
    }
}

fn copy(
    mut effects: ResMut<Effects>,
    mut toast: ResMut<Toast>,
    actions: Res<Actions>,
    shown: Res<ShownRecords>,
    time: Res<Time>,
) {
    if actions.contains(&Action::CopyRecords) {
        effects.push(Effect::Copy(shown.text.clone()));
        toast.show("Copied", time.elapsed());
    }
}

fn receive(mut fetch: ResMut<Fetch>, mut shown: ResMut<ShownRecords>, overlay: Res<Overlay>) {
    if overlay.is_changed() && *overlay != Overlay::Records {
        *shown = default();
    } else if let Some(answer) = fetch.collect(&shown.awaited) {
        *shown = answer.map_or_else(
            |error| ShownRecords { remark: Some(error.message), ..default() },
            ShownRecords::new,
        );
    }
}
