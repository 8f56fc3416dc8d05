//! Which result answers which call, and which calls read as conversation.

use std::collections::{HashMap, VecDeque};

use ringside_protocol::BodyKind;

use crate::entry::{Entry, Kind, Speech, ToolResult};

/// The calls and results among some raw rows, paired.
pub struct Calls<'a> {
    entries: &'a [Entry],
    /// For each call its result, and for each result its call.
    partners: Vec<Option<usize>>,
}

/// How a raw row is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    /// As a row of its own, under its own role.
    Message,
    /// In a tool group.
    Tool,
    /// As something that the agent says, under this label.
    Spoken(&'static str),
    /// Not at all: it is blank, or another row says all that it does.
    Nothing,
}

impl<'a> Calls<'a> {
    /// Pairs by id. Calls that share an id are answered in order.
    pub fn new(entries: &'a [Entry]) -> Self {
        let mut partners = vec![None; entries.len()];
        let mut waiting = HashMap::<&str, VecDeque<usize>>::new();
        for (index, entry) in entries.iter().enumerate() {
            match &entry.kind {
                Kind::Call(call) => waiting.entry(&call.id).or_default().push_back(index),
                Kind::Outcome(result) => {
                    let calls = waiting.get_mut(&*result.call_id);
                    partners[index] = calls.and_then(VecDeque::pop_front);
                    if let Some(call) = partners[index] {
                        partners[call] = Some(index);
                    }
                }
                Kind::Message(_) | Kind::Notice(_) => {}
            }
        }
        Self { entries, partners }
    }

    /// The result of a call, or the call of a result.
    pub fn partner(&self, row: usize) -> Option<usize> {
        self.partners[row]
    }

    /// How a raw row is shown.
    pub fn showing(&self, row: usize) -> Showing {
        let (entry, partner) = (&self.entries[row], self.partners[row].map(|it| &self.entries[it]));
        match (&entry.kind, partner.map(|partner| (&partner.kind, partner))) {
            _ if entry.is_blank() => Showing::Nothing,
            (Kind::Message(_) | Kind::Notice(_), _) => Showing::Message,
            (Kind::Call(call), answer) if let Some(speech) = call.speech => match answer {
                Some((Kind::Outcome(result), answer)) if has_own_plan(result, answer, entry) => {
                    if entry.text.is_empty() {
                        Showing::Nothing
                    } else {
                        Showing::Spoken("Plan")
                    }
                }
                _ if entry.text.is_empty() => Showing::Tool,
                Some((Kind::Outcome(result), _)) => Showing::Spoken(label(speech, Some(result))),
                _ => Showing::Spoken(label(speech, None)),
            },
            (Kind::Outcome(result), Some((Kind::Call(call), asked)))
                if let Some(speech) = call.speech =>
            {
                let says_more = result.failed || adds_to(entry, asked);
                match () {
                    () if has_own_plan(result, entry, asked) => {
                        Showing::Spoken(label(speech, Some(result)))
                    }
                    () if says_more || asked.text.is_empty() => Showing::Tool,
                    () => Showing::Nothing,
                }
            }
            (Kind::Call(_) | Kind::Outcome(_), _) => Showing::Tool,
        }
    }
}

/// Whether what was approved is not what the call proposed: the user edited it, or it was in a file.
fn has_own_plan(result: &ToolResult, answer: &Entry, call: &Entry) -> bool {
    result.body == BodyKind::Markdown && adds_to(answer, call)
}

fn adds_to(answer: &Entry, call: &Entry) -> bool {
    ![call.text.trim(), ""].contains(&answer.text.trim())
}

fn label(speech: Speech, result: Option<&ToolResult>) -> &'static str {
    match (speech, result) {
        (Speech::Question, Some(ToolResult { refused: true, .. })) => "Question · declined",
        (Speech::Question, _) => "Question",
        (Speech::Plan, Some(ToolResult { refused: true, .. })) => "Plan · refused",
        (Speech::Plan, Some(ToolResult { failed: false, .. })) => "Plan · approved",
        (Speech::Plan, _) => "Plan",
    }
}
