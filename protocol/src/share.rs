//! Making one file of a transcript.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, SessionId};

/// What a shared file is to hold. Every member may be left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ShareOptions {
    /// What it is written as.
    pub format: ShareFormat,
    /// The number of the first prompt, counting from 1. Without one, it starts at the start.
    pub first: Option<u64>,
    /// The number of the last prompt whose turn it has.
    pub last: Option<u64>,
    /// Whether to leave out thinking.
    pub no_thinking: bool,
    /// Whether to leave out tool calls and their results.
    pub no_tools: bool,
    /// Whether to leave out the transcripts of subagents.
    pub no_subagents: bool,
    /// The ids of the images to include. Without a list, all are.
    pub images: Option<Vec<String>>,
    /// Further text to remove, in any case.
    pub phrases: Vec<String>,
    /// The texts of the removals to take back.
    pub restored: Vec<String>,
}

/// What a shared file is written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ShareFormat {
    /// One page that needs nothing else.
    #[default]
    Html,
    /// As a Markdown export.
    Markdown,
}

/// What would be removed from a shared file, and what could not be checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SharePreview {
    /// The start of each prompt of the whole transcript, up to 5,000.
    pub prompts: Vec<String>,
    /// In the order in which they first occur, up to 5,000. Further ones are removed too.
    pub removals: Vec<Removal>,
    /// Up to 5,000.
    pub images: Vec<SharedImage>,
}

/// A text that is removed wherever it occurs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Removal {
    /// What it seems to be, in words.
    pub kind: String,
    /// The text.
    pub text: String,
    /// What comes just before it, where it first occurs.
    pub before: String,
    /// What comes just after it there.
    pub after: String,
}

/// An image, with what the `image` route needs to show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SharedImage {
    /// What [`ShareOptions`] calls it.
    pub id: String,
    /// Its transcript, which may be a subagent's.
    pub session_id: SessionId,
    /// Its object.
    pub object_id: ObjectId,
    /// Its raw row.
    pub row: RawRow,
    /// Its place among that row's images.
    pub index: u32,
}
