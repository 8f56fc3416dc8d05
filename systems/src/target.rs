//! What the folds, links and buttons inside rows do.

use std::sync::Arc;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::{Landing, Position},
    host::{Effect, Effects},
    row::Press,
    view::{Overlay, Toast},
};
use ringside_protocol::PieceQuery;
use ringside_typeset::{Fold, Target};

use crate::{AddToPhase, Phase, Rows, piece::Pieces};

/// CSS pixels above a footnote that was jumped to.
const JUMP_MARGIN: f32 = 96.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_phase(Phase::Act, act);
}

/// A target may stand for another action, so this runs before the features that obey those.
fn act(
    mut actions: ResMut<Actions>,
    mut effects: ResMut<Effects>,
    mut pieces: Pieces,
    mut position: ResMut<Position>,
    mut typesetter: ResMut<Press>,
    mut rows: Rows,
    mut toast: ResMut<Toast>,
    time: Res<Time>,
) {
    for action in actions.iter_mut() {
        let Action::Use(key, target) = action else { continue };

        // What grows must grow downward from where it was clicked, even at the transcript's end.
        if matches!(target, Target::Fold(_) | Target::Piece { .. } | Target::LoadImage(_))
            && let Some(anchor) = rows.top_line()
        {
            *position = Position::At(anchor);
        }

        match &*target {
            // These have features of their own.
            Target::Fold(Fold::Undone) | Target::Bookmark | Target::Records => {}
            Target::Fold(fold) => rows.by_key(key).into_iter().for_each(|body| body.toggle(*fold)),
            Target::Piece { row, offset } => pieces.request(key, *row, *offset, None),
            Target::LoadImage(url) => typesetter.allow_remote_image(url),
            Target::RetryImage(image) => typesetter.retry_images(Some(*image)),
            Target::Link(url) => effects.push(Effect::OpenLink(Arc::clone(url))),
            Target::Copy(text) => {
                effects.push(Effect::Copy(Arc::clone(text)));
                toast.show("Copied", time.elapsed()).button = Some((key.clone(), target.clone()));
            }
            Target::CopyWhole(row) => {
                let query = PieceQuery {
                    object_id: key.object_id.clone(),
                    row: *row,
                    offset: 0,
                    bulk: true,
                    plain: true,
                };
                let session = pieces.transcript.id.clone();
                effects.extend(session.map(|session| Effect::CopyWhole(session, query)));
            }
            Target::Jump(spot) => {
                *position = Position::in_row(key, Landing::Line { spot: *spot, y: JUMP_MARGIN });
            }
            Target::Image(id, source) => {
                *action = Action::Show(Overlay::Image(*id, source.clone()));
            }
            Target::Subagent(session) => *action = Action::Open(session.clone()),
        }
    }
}
