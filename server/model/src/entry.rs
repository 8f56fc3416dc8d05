//! Raw rows, which every format decodes to.

use std::sync::Arc;

use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};

use crate::{
    markup::join,
    text::{Spills, Text},
};

/// One raw row: a block of text or thinking, a tool call, or a tool result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub kind: Kind,
    /// What previews, pieces and search offsets refer to. Read it through [`Entry::whole_text`].
    pub text: String,
    pub at: Option<i64>,
    pub label: Option<String>,
    /// In a workspace, the agent or client that it came from.
    pub source: Option<String>,
    /// Each in base64.
    pub images: Vec<String>,
    /// The ends of strings that were left in the file, if the entry's line was too long to hold.
    #[serde(skip)]
    pub spills: Option<Arc<Spills>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Message(Role),
    /// Ringside's own words about the transcript. They are not searched.
    Notice(Role),
    Call(Box<Call>),
    Outcome(Box<ToolResult>),
}

/// A tool call. The entry's text is its input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// Empty where the source has no ids. Such calls are answered in order.
    pub id: String,
    pub name: String,
    pub argument: String,
    pub body: BodyKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

/// A tool's result. The entry's text is its output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    pub call_id: String,
    pub failed: bool,
    pub body: BodyKind,
    /// What the source calls the transcript of the subagent that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
}

impl ToolResult {
    /// The plain success of a call.
    pub fn of(call_id: &str) -> Self {
        Self { call_id: call_id.into(), ..Self::default() }
    }
}

impl Entry {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            at: None,
            label: None,
            source: None,
            images: Vec::new(),
            spills: None,
        }
    }

    pub fn message(role: Role, text: impl Into<String>) -> Self {
        Self::new(Kind::Message(role), text)
    }

    pub fn notice(text: impl Into<String>) -> Self {
        Self::new(Kind::Notice(Role::System), text)
    }

    /// The notice that a turn was stopped.
    pub fn interrupted() -> Self {
        Self::notice("The turn was interrupted.")
    }

    pub fn outcome(outcome: ToolResult, text: impl Into<String>) -> Self {
        Self::new(Kind::Outcome(Box::new(outcome)), text)
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn with_images(self, images: Vec<String>) -> Self {
        Self { images, ..self }
    }

    pub fn role(&self) -> Role {
        match self.kind {
            Kind::Message(role) | Kind::Notice(role) => role,
            Kind::Call(_) | Kind::Outcome(_) => Role::ToolRun,
        }
    }

    /// Whether there is nothing to show.
    pub fn is_blank(&self) -> bool {
        self.role() != Role::ToolRun && self.text.trim_start().is_empty() && self.images.is_empty()
    }

    /// Its label, after its source if that is wanted.
    pub fn full_label(&self, with_source: bool) -> Option<String> {
        let source = self.source.as_deref().filter(|_| with_source);
        Some(join(source.into_iter().chain(self.label.as_deref()), " · "))
            .filter(|label| !label.is_empty())
    }

    /// What the source calls the subagent whose result this is.
    pub fn subagent(&self) -> Option<&str> {
        let Kind::Outcome(outcome) = &self.kind else { return None };
        outcome.subagent.as_deref()
    }

    pub fn is_searched(&self) -> bool {
        !matches!(self.kind, Kind::Notice(_))
    }

    pub fn whole_text(&self) -> Text<'_> {
        Text::new(&self.text, self.spills.as_deref())
    }

    pub fn whole_image(&self, index: usize) -> Option<Text<'_>> {
        Some(Text::new(self.images.get(index)?, self.spills.as_deref()))
    }
}
