//! Raw rows, which every format decodes to.

use std::sync::Arc;

use ringside_protocol::{BodyKind, LineCounts, Role};
use serde::{Deserialize, Serialize};

use crate::{
    markup::join,
    text::{Spills, WholeText},
};

const COMPACTED: &str = "The conversation was compacted here.";

const INTERRUPTED: &str = "The turn was interrupted.";

/// One raw row: a block of text or thinking, a tool call, or a tool result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// What it is.
    pub kind: Kind,
    /// What previews, pieces and search offsets refer to. Read it through [`Entry::whole_text`].
    pub text: String,
    /// Milliseconds since the Unix epoch.
    pub at: Option<i64>,
    /// A few words shown beside the role.
    pub label: Option<String>,
    /// In a workspace, the agent or client that it came from.
    pub source: Option<String>,
    /// Each in base64.
    pub images: Vec<String>,
    /// Whether a rewind took it back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
    /// The ends of strings that were left in the file, if the entry's line was too long to hold.
    #[serde(skip)]
    pub spills: Option<Arc<Spills>>,
}

/// What an [`Entry`] is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Something that was said or thought.
    Message(Role),
    /// Ringside's own words about the transcript. They are not searched.
    Notice(Role),
    /// A tool was called.
    Call(Box<Call>),
    /// A tool answered.
    Outcome(Box<ToolResult>),
}

/// A tool call. The entry's text is its input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// Empty where the source has no ids. Such calls are answered in order.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The main argument, on one line.
    pub argument: String,
    /// What the agent said that it is for, on one line, unless the argument says it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub purpose: String,
    /// How to show the input.
    pub body: BodyKind,
    /// For code, a language name or file extension.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// What it says to the user, if it is conversation that only travels as a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speech: Option<Speech>,
}

impl Call {
    /// The line that stands for it in a tool group.
    pub fn heading(&self) -> String {
        join([&self.name, &self.purpose, &self.argument], " ")
    }
}

/// What an agent says to the user through a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speech {
    /// It asks something.
    Question,
    /// It proposes a plan.
    Plan,
}

/// A tool's result. The entry's text is its output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    /// The id of its call.
    pub call_id: String,
    /// Whether the call failed.
    pub failed: bool,
    /// Whether the user did not allow the call. That is no failure.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// The exit code of a command that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    /// The size of the edit that was made, where the result says more of it than the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineCounts>,
    /// How to show the output.
    pub body: BodyKind,
    /// What the source calls the transcript of the subagent that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    /// What the source calls the run of a workflow, whose agents each have a transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
}

/// Labels that more than their decoder depends on.
pub mod labels {
    /// A command that the user gave to the agent's program.
    pub const COMMAND: &str = "Command";
    /// What another agent asked of this one.
    pub const DELEGATED: &str = "Prompt to a subagent";
    /// What a model wrote of the conversation, to stand in for it.
    pub const SUMMARY: &str = "Compaction summary";
    /// What the user answered to a question. One of several goes on with its number.
    pub const ANSWER: &str = "Answer";
    /// What the user said as they refused a call.
    pub const REFUSAL: &str = "With a refusal";
    /// A plan that comes within a reply.
    pub const PLAN: &str = "Plan";
    /// A row of a subagent that has no transcript of its own.
    pub const SUBAGENT: &str = "Subagent";
    /// What the model is told before the conversation.
    pub const INSTRUCTIONS: &str = "Instructions";
    /// A prompt that only fills the model's cache.
    pub const WARM_UP: &str = "Warm-up";
}

impl ToolResult {
    /// The plain success of a call.
    pub fn of(call_id: &str) -> Self {
        Self { call_id: call_id.into(), ..Self::default() }
    }

    /// Whether the call was allowed, and did not fail.
    pub fn has_succeeded(&self) -> bool {
        !self.failed && !self.refused
    }

    /// The same for a command that ended with this code. Any but 0 is a failure.
    pub fn exited(self, code: Option<i64>) -> Self {
        let exit_code = code.filter(|&code| code != 0);
        Self { failed: self.failed || exit_code.is_some(), exit_code, ..self }
    }
}

impl Entry {
    /// An entry with no time, label or images.
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            at: None,
            label: None,
            source: None,
            images: Vec::new(),
            undone: false,
            spills: None,
        }
    }

    /// Something that was said or thought.
    pub fn message(role: Role, text: impl Into<String>) -> Self {
        Self::new(Kind::Message(role), text)
    }

    /// Ringside's own neutral words.
    pub fn notice(text: impl Into<String>) -> Self {
        Self::new(Kind::Notice(Role::System), text)
    }

    /// Text that is neither the user's nor the agent's, under a label that says whose it is.
    pub fn aside(label: &str, text: impl Into<String>) -> Self {
        Self::message(Role::System, text).labelled(label)
    }

    /// What the user answered to some questions. Where there are several, each is numbered.
    pub fn answers(answers: &[String]) -> Vec<Self> {
        let label = |number| match answers.len() {
            1 => labels::ANSWER.to_owned(),
            count => format!("{} {number} of {count}", labels::ANSWER),
        };
        let row = |(text, number)| Self::message(Role::User, text).labelled(label(number));
        answers.iter().zip(1..).map(row).filter(|entry| !entry.is_blank()).collect()
    }

    /// The result of a call that the user did not allow, and what they said with that.
    pub fn refusal(call_id: &str, words: &str) -> Vec<Self> {
        let result = Self::outcome(ToolResult { refused: true, ..ToolResult::of(call_id) }, "");
        let said = Self::message(Role::User, words).labelled(labels::REFUSAL);
        [result, said].into_iter().filter(|entry| !entry.is_blank()).collect()
    }

    /// The notice that a turn was stopped.
    pub fn interrupted() -> Self {
        Self::notice(INTERRUPTED)
    }

    /// Whether it is that notice.
    pub fn is_interruption(&self) -> bool {
        self.role() == Role::System && self.text == INTERRUPTED
    }

    /// The notice that the conversation was compacted.
    pub fn compaction() -> Self {
        Self::notice(COMPACTED)
    }

    /// Whether it is that notice.
    pub fn is_compaction(&self) -> bool {
        matches!(self.kind, Kind::Notice(_)) && self.text == COMPACTED
    }

    /// A tool's result with its output.
    pub fn outcome(outcome: ToolResult, text: impl Into<String>) -> Self {
        Self::new(Kind::Outcome(Box::new(outcome)), text)
    }

    /// The same with a label.
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// The same with these images.
    pub fn with_images(self, images: Vec<String>) -> Self {
        Self { images, ..self }
    }

    /// The role of the row that shows it.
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

    /// Whether a search looks at its text.
    pub fn is_searched(&self) -> bool {
        !matches!(self.kind, Kind::Notice(_))
    }

    /// Its text, with whatever of it was left in the file.
    pub fn whole_text(&self) -> WholeText<'_> {
        WholeText::new(&self.text, self.spills.as_deref())
    }

    /// The base64 of one of its images, likewise.
    pub fn whole_image(&self, index: usize) -> Option<WholeText<'_>> {
        Some(WholeText::new(self.images.get(index)?, self.spills.as_deref()))
    }
}
