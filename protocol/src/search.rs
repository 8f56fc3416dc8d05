//! Searching a whole transcript, a bounded stretch at a time.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, is_default};

/// The parameters of the `search` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchQuery {
    /// What to look for.
    pub q: String,
    /// Whether `q` is a regular expression.
    #[serde(default)]
    pub regex: bool,
    /// Whether case matters.
    #[serde(default)]
    pub match_case: bool,
    /// The object to start in, with `row`. Without it the search starts at the end.
    pub object_id: Option<ObjectId>,
    /// The search covers the raw rows before this one, and all earlier objects.
    pub row: Option<RawRow>,
    /// Whether to cover the rest instead, oldest first: that raw row and all after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forward: bool,
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

/// The hits in one stretch of a transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SearchResults {
    /// Newest first, also within a row, unless the search goes forward.
    pub hits: Vec<SearchHit>,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
    /// The share of the transcript searched so far, where it is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Option<f64>,
    /// Whether the search started at the query's place. A backend may always start at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placed: bool,
}

/// One match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    /// The object that holds the match.
    pub object_id: ObjectId,
    /// The raw row that holds it.
    pub row: RawRow,
    /// The match with a few words on either side.
    pub snippet: String,
    /// Where the match starts in the raw row's whole text, in bytes.
    #[serde(default)]
    pub offset: u64,
    /// Its length in bytes. It is 0 for a match in the heading of a call, whose input is that row.
    #[serde(default)]
    pub length: u32,
    /// Where its raw row lies, from 0 at the transcript's start to 1 at its end, if that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<f64>,
}
