//! Display rows.

use serde::{Deserialize, Serialize};

use crate::{RawRow, ToolCall, is_default};

/// One thing to read. It stands for the raw rows `raw_start..raw_end` of its page's object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// The first raw row.
    pub raw_start: RawRow,
    /// One past the last raw row. Only a tool group spans several.
    pub raw_end: RawRow,
    /// Who or what speaks.
    pub role: Role,
    /// Markdown source, but a prompt is as it was typed. A tool group has one plain line per call here.
    pub text: String,
    /// Milliseconds since the Unix epoch, where the source says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// Whether `text` is only the start of the row.
    #[serde(default)]
    pub excerpt: bool,
    /// The length of the whole text, on an excerpt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub total_bytes: Option<u64>,
    /// A few words shown beside the role, such as "Subagent" or "Compaction summary".
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// Whether it is a reply that follows another in the same turn, and so needs no header.
    #[serde(default, skip_serializing_if = "is_default")]
    pub continues: bool,
    /// The calls of a tool group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls: Vec<ToolCall>,
    /// Images embedded in the row.
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: Vec<ImageRef>,
    /// Whether a rewind took the row back, so that it no longer stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undone: bool,
}

/// Who or what a row comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A prompt that a person wrote.
    User,
    /// The agent's reply.
    Assistant,
    /// The agent's reasoning.
    Thinking,
    /// A group of tool calls.
    ToolRun,
    /// A failure of the agent or its service.
    Error,
    /// Instructions that a skill or command added to the conversation.
    SkillAttached,
    /// A neutral notice. Roles from a newer server read as this one.
    #[default]
    #[serde(other)]
    System,
}

/// Where to fetch an embedded image, since pages never carry pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ImageRef {
    /// The raw row that holds the image.
    pub row: RawRow,
    /// Which of that raw row's images it is.
    pub index: u32,
    /// Width and height in pixels, where the image's header says.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "openapi", schema(min_items = 2, max_items = 2))]
    pub size: Option<[u32; 2]>,
}
