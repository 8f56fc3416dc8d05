//! The one line that stands for a call, or for a group of them.

use std::ops::Range;

use ringside_protocol::{CallStatus, LineCounts, ToolCall, relative_path};

use super::{row::one_line, sections::RowContent};
use crate::{
    Fold, RowIcon, Surroundings, Target,
    block::Bar,
    text::{Form, Look, Text},
    theme::{Hue, Ink},
};

/// Names in a group's line.
const NAMES: usize = 8;

#[derive(Default)]
pub struct CallLine {
    text: Text,
    /// The bytes that are the folders of a path.
    folders: Range<usize>,
}

impl CallLine {
    pub fn of_group(source: RowContent) -> Self {
        let (calls, surroundings, muted) =
            (&source.row.calls[..], source.surroundings, Look::inked(Ink::Muted));
        let mut line = Self::default();
        if source.is_undone() {
            line = line.then("Undone", Look::inked(Ink::Warm)).then(" · ", muted);
        }
        if let Some(label) = &source.row.label {
            line = line.then(&one_line(label), muted).then(" · ", muted);
        }
        if let [call] = calls {
            return line.then_call(call, Ink::Muted, surroundings);
        }
        line = line.then(&format!("{} tool calls", calls.len()), muted.bold());
        let with = |status| calls.iter().filter(move |call| call.status == status);
        let running = with(CallStatus::Unanswered).next_back().filter(|_| surroundings.is_running);
        for (status, words, ink) in [
            (CallStatus::Failed, "failed", Ink::Error),
            (CallStatus::Refused, "refused", Ink::Muted),
            (CallStatus::Unanswered, "without a result", Ink::Muted),
        ] {
            let count = with(status).count();
            if count > 0 && running.is_none_or(|call| call.status != status) {
                line = line.then(" · ", muted).then(&format!("{count} {words}"), Look::inked(ink));
            }
        }
        line = line.then(" · ", muted);
        if let Some(call) = running {
            return line.then_call(call, Ink::Muted, surroundings);
        }
        let mut names = Vec::new();
        for name in calls.iter().map(name) {
            if names.len() < NAMES && !names.contains(&name) {
                names.push(name);
            }
        }
        line.then(&names.join(", "), muted)
            .then_counts(with(CallStatus::Done).filter_map(|call| call.lines).sum())
    }

    pub fn then_call(mut self, call: &ToolCall, ink: Ink, surroundings: &Surroundings) -> Self {
        let muted = Look::inked(Ink::Muted);
        self = self.then(&name(call), Look::inked(ink).bold());
        self = match call.status {
            CallStatus::Done => self,
            CallStatus::Failed => {
                let code = call.exit_code.map(|code| format!(" (exit {code})")).unwrap_or_default();
                self.then(&format!(" failed{code}"), Look::inked(Ink::Error))
            }
            CallStatus::Refused => self.then(" refused", muted),
            CallStatus::Unanswered if surroundings.is_running => {
                self.then(" running", Look::inked(Ink::Accent))
            }
            CallStatus::Unanswered => self.then(" (no result)", muted),
        };
        let agents = match call.agents.len() {
            0 => String::new(),
            1 => "1 agent".into(),
            count => format!("{count} agents"),
        };
        for words in [one_line(&call.purpose), agents].iter().filter(|words| !words.is_empty()) {
            self = self.then("  ", muted).then(words, muted);
        }
        self = self.then("  ", muted);
        let (argument, start) = (one_line(&call.argument), self.text.string.len());
        let path = as_path(call, &argument, surroundings);
        self.folders =
            start..start + path.and_then(|it| it.rfind(['/', '\\'])).map_or(0, |at| at + 1);
        let was_tried = matches!(call.status, CallStatus::Failed | CallStatus::Refused);
        self.then(path.unwrap_or(&argument), muted.formed(Form::InlineMono))
            .then_counts(call.lines.filter(|_| !was_tried).unwrap_or_default())
    }

    fn then_counts(self, LineCounts { added, removed }: LineCounts) -> Self {
        let counts =
            [("  +", added, Hue::Green), (if added > 0 { " −" } else { "  −" }, removed, Hue::Red)];
        let add = |line: Self, (sign, count, hue)| {
            line.then(&format!("{sign}{count}"), Look::inked(Ink::Hue(hue)))
        };
        counts.into_iter().filter(|&(_, count, _)| count > 0).fold(self, add)
    }

    fn then(self, words: &str, look: Look) -> Self {
        Self { text: self.text.then(words, look), ..self }
    }

    pub fn into_bar(self, icon: (RowIcon, Ink), fold: Fold) -> Bar {
        Bar { folders: self.folders, ..Bar::control(icon, self.text, Target::Fold(fold)) }
    }
}

fn name(call: &ToolCall) -> String {
    if call.name.is_empty() { "Result".to_owned() } else { one_line(&call.name) }
}

/// A call's argument from within the project's folder, if it is a path. A command stays as it was run.
fn as_path<'a>(call: &ToolCall, argument: &'a str, surroundings: &Surroundings) -> Option<&'a str> {
    let is_command = call.lines.is_none()
        && call.input.as_ref().is_some_and(|input| input.language.as_deref() == Some("bash"));
    let within = surroundings.folder.as_deref().and_then(|folder| relative_path(argument, folder));
    let is_path = within.is_some() || argument.starts_with(['/', '…']) || !argument.contains(' ');
    (is_path && !is_command && !argument.contains("://")).then(|| within.unwrap_or(argument))
}
