//! Which raw rows stand in the outline, and in what words.

use std::sync::LazyLock;

use regex::Regex;
use ringside_model::{
    calls::{Calls, Showing},
    entry::{Call, Entry, Kind, ToolResult, labels},
    markup::{join, strip_ansi},
    text::title_of,
    tools::delegates,
    transcript::{Object, object_id},
};
use ringside_protocol::{OutlineItem, OutlineKind, RawRow, Role, SessionId};

/// A summary this close to the notice of a compaction belongs to it.
const SUMMARY_ROWS: usize = 4;
/// At each end of an output, for what went wrong.
const SCANNED_BYTES: usize = 4 << 10;

/// A kind, a text and a detail.
type Wording = (OutlineKind, String, String);

/// `subagents` are the rows that lead to other transcripts, in order.
pub fn outline_items(
    id: &SessionId,
    object: &Object,
    subagents: Vec<(usize, SessionId)>,
    is_subagent: bool,
) -> Vec<OutlineItem> {
    let rows =
        ObjectRows { entries: &object.entries, calls: Calls::new(&object.entries), is_subagent };
    let (object_id, mut subagents, mut items) =
        (object_id(id, &object.key), subagents.into_iter().peekable(), Vec::new());
    for (row, entry) in object.entries.iter().enumerate() {
        let item = |(kind, text, detail): Wording, session_id| OutlineItem {
            kind,
            object_id: object_id.clone(),
            row: RawRow(row as u32),
            text,
            detail,
            at: entry.at,
            undone: entry.undone,
            session_id,
            ..OutlineItem::default()
        };
        let mut started: Vec<_> = std::iter::from_fn(|| subagents.next_if(|(at, _)| *at == row))
            .map(|(_, id)| Some(id))
            .collect();
        let has_failed = || rows.result(row).is_some_and(|(result, _)| !result.has_succeeded());
        if started.is_empty()
            && matches!(&entry.kind, Kind::Call(call) if delegates(&call.name) && !has_failed())
        {
            started.push(None);
        }
        items.extend(
            started
                .into_iter()
                .map(|id| item((OutlineKind::Subagent, task(entry), String::new()), id)),
        );
        items.extend(
            rows.commits(row).into_iter().chain(rows.said(row)).map(|said| item(said, None)),
        );
    }
    items.shrink_to_fit();
    items
}

/// Those of an object's raw rows that start a turn.
pub fn prompt_rows(Object { entries, .. }: &Object) -> Vec<usize> {
    let rows = ObjectRows { entries, calls: Calls::new(entries), is_subagent: false };
    let may_be = |&row: &usize| matches!(entries[row].role(), Role::User | Role::System);
    (0..entries.len())
        .filter(may_be)
        .filter(|&row| matches!(rows.said(row), Some((OutlineKind::Prompt, ..))))
        .collect()
}

struct ObjectRows<'a> {
    entries: &'a [Entry],
    calls: Calls<'a>,
    is_subagent: bool,
}

impl ObjectRows<'_> {
    fn said(&self, row: usize) -> Option<Wording> {
        let entry = &self.entries[row];
        let plain = |kind| Some((kind, title_of(&entry.text), String::new()));
        let compaction = || {
            Some((OutlineKind::Compaction, "The conversation was compacted".into(), String::new()))
        };
        match (&entry.kind, entry.label.as_deref(), self.calls.showing(row)) {
            (.., Showing::Nothing) => None,
            (.., Showing::Spoken(label)) if label.starts_with(labels::PLAN) => {
                let verdict = label.split_once(" · ").map_or("", |(_, verdict)| verdict);
                Some((OutlineKind::Plan, first_line(&entry.text), verdict.into()))
            }
            (Kind::Message(Role::Assistant), Some(labels::PLAN), _) => {
                Some((OutlineKind::Plan, first_line(&entry.text), String::new()))
            }
            (Kind::Message(Role::User), Some(labels::REFUSAL), _) => plain(OutlineKind::Answer),
            (Kind::Message(Role::User), Some(label), _) if label.starts_with(labels::ANSWER) => {
                Some((
                    OutlineKind::Answer,
                    title_of(&entry.text),
                    self.question(row, label).unwrap_or_default(),
                ))
            }
            (Kind::Message(Role::User), ..) if entry.text.trim().is_empty() => {
                Some((OutlineKind::Prompt, "An image".into(), String::new()))
            }
            (Kind::Message(Role::User), ..) => plain(OutlineKind::Prompt),
            (_, Some(labels::DELEGATED), _) if self.is_subagent => plain(OutlineKind::Prompt),
            (_, Some(labels::COMMAND), _) if self.is_answered(row) => plain(OutlineKind::Prompt),
            (Kind::Message(Role::Error) | Kind::Notice(Role::Error), ..) => {
                plain(OutlineKind::Failure)
            }
            (_, Some(labels::SUMMARY), _) if !self.is_near_compaction(row) => compaction(),
            _ if entry.is_compaction() => compaction(),
            _ if entry.is_interruption() => plain(OutlineKind::Interruption),
            (Kind::Call(call), ..) => self.result(row).and_then(|(result, output)| {
                unsuccessful(join([&*call.name, purpose(call)], ": "), result, output)
            }),
            (Kind::Outcome(result), ..) if self.calls.partner(row).is_none() => {
                unsuccessful("A tool call".into(), result, &entry.text)
            }
            _ => None,
        }
    }

    fn result(&self, call: usize) -> Option<(&ToolResult, &str)> {
        let Entry { kind: Kind::Outcome(result), text, .. } =
            &self.entries[self.calls.partner(call)?]
        else {
            return None;
        };
        Some((result, text))
    }

    /// Most commands are for the agent's program, and start no turn.
    fn is_answered(&self, command: usize) -> bool {
        let is_aside = |entry: &&Entry| {
            matches!(entry.role(), Role::System | Role::SkillAttached)
                && entry.label.as_deref() != Some(labels::COMMAND)
        };
        self.entries[command + 1..]
            .iter()
            .find(|entry| !is_aside(entry))
            .is_some_and(|next| !matches!(next.role(), Role::User | Role::System))
    }

    fn is_near_compaction(&self, row: usize) -> bool {
        self.entries
            .iter()
            .take(row + SUMMARY_ROWS)
            .skip(row.saturating_sub(SUMMARY_ROWS))
            .any(Entry::is_compaction)
    }

    /// A call's text has each question, and under it a list of choices.
    fn question(&self, answer: usize, label: &str) -> Option<String> {
        let number: usize = label.split(' ').nth(1).map_or(Ok(1), str::parse).ok()?;
        let call = self
            .calls
            .partner(self.entries[..answer].iter().rposition(|it| it.role() != Role::User)?)?;
        let mut questions =
            self.entries[call].text.split("\n\n").filter(|it| !it.starts_with("- **"));
        questions.nth(number.checked_sub(1)?).map(title_of)
    }

    /// Git says what it has committed, unless it is told to be quiet.
    fn commits(&self, row: usize) -> Vec<Wording> {
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)(^|[;&|(])\s*git(\s+-[cC]\s+\S+)*\s+commit(\s[^\n;&|]*|$)")
                .expect("the pattern is valid")
        });
        static REPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)$").expect("the pattern is valid")
        });
        let Entry { kind: Kind::Call(call), text, .. } = &self.entries[row] else {
            return Vec::new();
        };
        let is_shell =
            call.language.as_deref() == Some("bash") && !call.name.eq_ignore_ascii_case("write");
        let command = is_shell.then(|| COMMAND.find(text)).flatten();
        let Some((command, (result, output))) = command.zip(self.result(row)) else {
            return Vec::new();
        };
        let output = strip_ansi(output);
        let mut commits: Vec<_> = REPORT
            .captures_iter(&output)
            .map(|it| (OutlineKind::Commit, title_of(&it[2]), it[1].into()))
            .collect();
        let is_quiet =
            command.as_str().split(' ').any(|word| word == "--quiet" || word.starts_with("-q"));
        if commits.is_empty() && is_quiet && result.has_succeeded() {
            let message =
                text[command.start()..].split(['"', '\'']).nth(1).filter(|it| !it.starts_with('$'));
            commits.push((
                OutlineKind::Commit,
                title_of(message.unwrap_or(purpose(call))),
                String::new(),
            ));
        }
        commits
    }
}

fn unsuccessful(heading: String, result: &ToolResult, output: &str) -> Option<Wording> {
    if !result.failed {
        return result.refused.then(|| (OutlineKind::Refusal, title_of(&heading), String::new()));
    }
    let start = strip_ansi(&output[..output.floor_char_boundary(SCANNED_BYTES)]);
    let end = strip_ansi(
        &output[output.floor_char_boundary(output.len().saturating_sub(SCANNED_BYTES))..],
    );
    let [mut start, mut end] = [&start, &end].map(|text| {
        text.lines().map(|line| line.trim_matches(['=', '_']).trim()).filter(|it| !it.is_empty())
    });
    // A command's first line is seldom what went wrong.
    let is_complaint = |line: &&str| {
        ["error", "failed", "panic", "fatal"]
            .iter()
            .any(|word| line.to_ascii_lowercase().contains(word))
    };
    let cause = (start.clone().find(is_complaint).or_else(|| end.rfind(is_complaint)))
        .or_else(|| start.find(|line| !line.starts_with("Exit code")));
    let code = result.exit_code.map(|code| format!("Exit {code}"));
    Some((
        OutlineKind::Failure,
        title_of(&heading),
        title_of(&join([code.as_deref(), cause].into_iter().flatten(), " · ")),
    ))
}

fn purpose(call: &Call) -> &str {
    if call.purpose.is_empty() { &call.argument } else { &call.purpose }
}

/// What a subagent was started for.
fn task(entry: &Entry) -> String {
    match &entry.kind {
        Kind::Call(call) if !purpose(call).is_empty() => title_of(purpose(call)),
        _ => first_line(&entry.text),
    }
}

fn first_line(markdown: &str) -> String {
    title_of(markdown.trim_start_matches(['#', ' ', '\n']).lines().next().unwrap_or_default())
}
