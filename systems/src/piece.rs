//! Fetches pieces of text that is too long to travel with its page.

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    anchor::{Destination, Landing, Position},
    fetch::{Fetch, Pending},
    request::ReadPiece,
    row::SourceKey,
    transcript::OpenTranscript,
    view::Toast,
};
use ringside_protocol::{Piece, PieceQuery, RawRow};
use ringside_typeset::Reveal;

use crate::{AddToPhase, InitPerTranscript, Phase, Rows};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<AwaitedPiece>().add_to_phase(Phase::ApplyPages, receive);
}

/// The piece that the reader last asked for. Asking for another gives it up.
#[derive(Resource, Default)]
struct AwaitedPiece(Option<Awaited>);

struct Awaited {
    pending: Pending<Piece>,
    key: SourceKey,
    row: RawRow,
    /// The place that the piece was fetched to show.
    landing: Option<Landing>,
}

/// The means to request a piece.
#[derive(SystemParam)]
pub(crate) struct Pieces<'w> {
    awaited: ResMut<'w, AwaitedPiece>,
    fetch: ResMut<'w, Fetch>,
    pub(crate) transcript: Res<'w, OpenTranscript>,
}

impl Pieces<'_> {
    pub(crate) fn request(
        &mut self,
        key: &SourceKey,
        row: RawRow,
        offset: u64,
        landing: Option<Landing>,
    ) {
        let Some(session) = self.transcript.id.clone() else { return };
        let query =
            PieceQuery { object_id: key.object_id.clone(), row, offset, bulk: false, plain: false };
        let pending = self.fetch.send(ReadPiece(session, query));
        self.awaited.0 = Some(Awaited { pending, key: key.clone(), row, landing });
    }
}

fn receive(
    mut pieces: Pieces,
    mut position: ResMut<Position>,
    mut rows: Rows,
    mut toast: ResMut<Toast>,
    time: Res<Time>,
) {
    let pending = pieces.awaited.0.as_ref().map(|awaited| &awaited.pending);
    let Some(result) = pieces.fetch.collect(pending) else { return };
    let Some(Awaited { key, row, landing, .. }) = pieces.awaited.0.take() else { return };
    let is_on_screen = rows.visible().any(|(_, visible, _)| *visible == key);
    match (result, rows.by_key(&key)) {
        (Ok(piece), Some(body)) => {
            body.show_piece(row, piece);
            // A reader who has moved on is not pulled back.
            let is_here = |landing: &Landing| match landing {
                Landing::Hit(bytes) => matches!(body.reveal(row, bytes.clone()), Reveal::At(_)),
                Landing::Line { spot, .. } => body.missing_piece(*spot).is_none(),
                Landing::Share { .. } | Landing::Nearby | Landing::Opened => true,
            };
            if let Some(landing) = landing.filter(|_| is_on_screen).filter(is_here) {
                *position = Position::Arriving(Destination { object: key.object_id, row, landing });
            }
        }
        (Err(error), _) => {
            toast.show(error.message, time.elapsed());
        }
        _ => {}
    }
}
