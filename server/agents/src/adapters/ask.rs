//! Putting a request into words. Whatever it would allow is shown whole, or cannot be allowed.

use ringside_model::json::Json;
use ringside_protocol::{Ask, BodyKind, Choice, limits::ROW_TEXT_BYTES};

use crate::trim::clip;

const TITLE_BYTES: usize = 200;

/// A request as an adapter describes it.
#[derive(Default)]
pub struct AskDraft {
    pub title: String,
    pub details: Vec<String>,
    pub diffs: Vec<String>,
    pub choices: Vec<Choice>,
    pub takes_text: bool,
}

impl AskDraft {
    /// Adds a line, unless the request says the same already.
    pub fn mention(&mut self, line: &str) {
        if !self.details.iter().chain(&self.diffs).any(|said| said.contains(line)) {
            self.details.push(line.into());
        }
    }

    /// Adds a tool's input: its command as it would run, then each other field under its name.
    pub fn describe(&mut self, input: Json, is_left_out: impl Fn(&str, Json) -> bool) {
        if !input.is_object() {
            return self.details.extend((!input.is_null()).then(|| input.to_text()));
        }
        let fields = input.fields();
        // A command speaks for itself.
        let is_remark = |name| fields.has("command") && matches!(name, "description" | "timeout");
        let shown = fields.iter().filter(|&(name, value)| {
            !value.is_null() && !is_remark(name) && !is_left_out(name, value)
        });
        let (command, others): (Vec<_>, Vec<_>) = shown.partition(|&(name, _)| name == "command");
        for (name, value) in command.into_iter().chain(others) {
            match name {
                "command" => self.details.push(command_line(value)),
                "diff" => self.diffs.push(without_preamble(&value.to_text()).into()),
                "filepath" | "filePath" | "file_path" => self.details.push(value.to_text()),
                _ => self.details.push(format!("{name}: {}", value.to_text())),
            }
        }
    }

    pub fn into_ask(self, agent: &str) -> Ask {
        let Self { title: whole_title, mut details, diffs, mut choices, takes_text } = self;
        let title =
            clip(&whole_title.split_whitespace().collect::<Vec<_>>().join(" "), TITLE_BYTES);
        if title != whole_title.trim() {
            details.insert(0, whole_title);
        }
        let kind = if diffs.is_empty() { BodyKind::Terminal } else { BodyKind::Diff };
        details.extend(diffs.iter().map(|diff| diff.trim_end_matches('\n').to_owned()));
        let mut detail = details.join("\n");

        let words = |it: &Choice| it.label.len() + it.grants.as_ref().map_or(0, String::len);
        if detail.len() + choices.iter().map(words).sum::<usize>() > ROW_TEXT_BYTES {
            let start = clip(&detail, ROW_TEXT_BYTES / 64);
            detail =
                format!("This is too long to show whole, so it cannot be allowed here.\n\n{start}");
            choices.retain(|choice| choice.declines);
        }
        // Random, so that a late answer cannot fit an ask made after a restart.
        let id = format!("{:016x}", fastrand::u64(..));
        Ask { id, agent: agent.into(), title, detail, kind, choices, takes_text }
    }
}

pub fn choice(id: &str, label: &str) -> Choice {
    Choice { id: id.into(), label: label.into(), ..Choice::default() }
}

/// A command that comes as a list of words is quoted as a shell would need it.
fn command_line(command: Json) -> String {
    let words: Option<Vec<_>> = command.items().into_iter().map(Json::as_str).collect();
    let words = words.filter(|words| !words.is_empty());
    let line = words.and_then(|words| shlex::try_join(words.iter().map(|word| &**word)).ok());
    line.unwrap_or_else(|| command.to_text())
}

/// The hunks of a diff of one file, whose header would only repeat the path three times.
fn without_preamble(diff: &str) -> &str {
    let is_of_one_file = diff.starts_with("Index: ") && !diff.contains("\nIndex: ");
    diff.find("\n@@").filter(|_| is_of_one_file).map_or(diff, |at| &diff[at + 1..])
}
