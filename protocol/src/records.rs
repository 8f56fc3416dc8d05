//! What lies behind a row.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow};

/// The query of `GET /api/sessions/:id/records`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RecordsQuery {
    /// The object that holds the row.
    pub object_id: ObjectId,
    /// The row's first raw row.
    pub raw_start: RawRow,
    /// The raw row after its last.
    pub raw_end: RawRow,
}

/// The records that some raw rows were made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Records {
    /// One after another, each indented for reading.
    pub text: String,
    /// Whether `text` is only their first 256 KiB.
    pub is_cut: bool,
    /// False where the agent's records are not kept, as in the store. They are then Ringside's own.
    pub is_original: bool,
}
