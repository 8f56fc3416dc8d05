//! Long text, read a piece at a time.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, is_default};

/// The parameters of the `text` route.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PieceQuery {
    /// The object that holds the text.
    pub object_id: ObjectId,
    /// The raw row whose text to read.
    pub row: RawRow,
    /// A byte offset into that text. The answer is the piece that contains it.
    #[serde(default)]
    pub offset: u64,
    /// Whether to cut larger pieces, for a client that wants all of the text and shows none.
    #[serde(default)]
    pub bulk: bool,
    /// Whether to leave the control sequences out of a terminal's output. Offsets still count them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plain: bool,
}

/// One piece of a raw row's text. Pieces tile the text and are cut at character boundaries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Piece {
    /// The bytes `start..end` of the whole text.
    pub text: String,
    /// Where the piece starts.
    pub start: u64,
    /// Where the next piece starts; the last piece ends at `total_bytes`.
    pub end: u64,
    /// The length of the whole text.
    pub total_bytes: u64,
}
