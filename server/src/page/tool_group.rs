//! Merging consecutive calls and results into one row.

use std::ops::Range;

use ringside_model::{
    calls::Showing,
    edits::asked_edits,
    entry::Kind,
    markup::{join, strip_ansi},
    text::one_line,
};
use ringside_protocol::{
    BodyKind, CallStatus, Row, ToolBody, ToolCall,
    limits::{GROUP_CALLS, PREVIEW_BYTES},
};

use super::{LABEL_BYTES, Pager, raw};

/// Of an argument or a result, in the line that stands for its call.
const SUMMARY_BYTES: usize = 200;

impl Pager<'_> {
    /// The group that `range` starts with.
    pub(super) fn tool_group(&self, range: Range<usize>) -> Row {
        let mut calls = Vec::<(usize, ToolCall)>::new();
        let mut end = range.start;
        for index in range.clone() {
            let own_call =
                calls.iter().rposition(|&(row, _)| Some(row) == self.calls.partner(index));
            let position = match (self.calls.showing(index), own_call) {
                (Showing::Nothing, _) => continue,
                (Showing::Message | Showing::Spoken(_), _) => break,
                _ if self.entries[index].source != self.entries[range.start].source => break,
                _ if self.entries[index].undone != self.entries[range.start].undone => break,
                (_, Some(position)) => position,
                (_, None) if calls.len() == GROUP_CALLS => break,
                (_, None) => {
                    calls.push((index, self.heading(index)));
                    calls.len() - 1
                }
            };
            self.add_body(&mut calls[position].1, index);
            end = index + 1;
        }
        let calls: Vec<_> = calls.into_iter().map(|(_, call)| call).collect();
        let text = calls.iter().map(summary).collect::<Vec<_>>().join("\n");
        Row { text, calls, ..self.bare_row(range.start..end) }
    }

    /// What is known of a call from both of its raw rows, wherever in the object they lie.
    fn heading(&self, index: usize) -> ToolCall {
        let mut heading = ToolCall::default();
        for row in self.calls.partner(index).into_iter().chain([index]) {
            heading.subagent = heading.subagent.or_else(|| self.links.subagents.get(&row).cloned());
            heading.agents.extend(self.links.workflows.get(&row).into_iter().flatten().cloned());
            match &self.entries[row].kind {
                Kind::Call(call) => {
                    heading.name = one_line(&call.name, LABEL_BYTES);
                    heading.argument = one_line(&call.argument, SUMMARY_BYTES);
                    heading.purpose = one_line(&call.purpose, SUMMARY_BYTES);
                    let asked = || {
                        Some(asked_edits(call, &self.entries[row].text))
                            .filter(|edits| !edits.is_empty())
                    };
                    heading.lines =
                        heading.lines.or_else(|| Some(asked()?.iter().map(|it| it.lines).sum()));
                }
                Kind::Outcome(outcome) => {
                    heading.status = match (outcome.refused, outcome.failed) {
                        (true, _) => CallStatus::Refused,
                        (_, true) => CallStatus::Failed,
                        _ => CallStatus::Done,
                    };
                    heading.exit_code = outcome.exit_code;
                    heading.lines = outcome.lines.or(heading.lines);
                }
                Kind::Message(_) | Kind::Notice(_) => {}
            }
        }
        heading
    }

    fn add_body(&self, shown: &mut ToolCall, index: usize) {
        let entry = &self.entries[index];
        let whole = entry.whole_text();
        let body = |kind: BodyKind, language: Option<&str>| ToolBody {
            row: raw(index),
            kind,
            language: language.map(|language| one_line(language, LABEL_BYTES)),
            preview: whole.head(PREVIEW_BYTES).to_owned(),
            total_bytes: whole.len(),
        };
        match &entry.kind {
            Kind::Call(call) => shown.input = Some(body(call.body, call.language.as_deref())),
            Kind::Outcome(outcome) if outcome.refused && whole.is_empty() => {}
            Kind::Outcome(outcome) => shown.output = Some(body(outcome.body, None)),
            Kind::Message(_) | Kind::Notice(_) => {}
        }
        shown.images.extend(self.images(index));
    }
}

fn summary(call: &ToolCall) -> String {
    match &call.output {
        Some(output) if call.name.is_empty() => {
            one_line(&strip_ansi(&output.preview), SUMMARY_BYTES)
        }
        _ => join([&call.name, &call.argument], " "),
    }
}
