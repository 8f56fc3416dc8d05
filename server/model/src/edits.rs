//! Changes to files, as calls and their results tell of them.

use ringside_protocol::{BodyKind, FileChange, LineCounts};
use serde::{Deserialize, Serialize};

use crate::{
    calls::Calls,
    entry::{Call, Entry, Kind},
    facts::{Fact, LocatedFact},
};

/// One change to one file. Imports keep it, so its members keep their names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FileEdit {
    /// The id of the call that made it.
    pub call_id: String,
    /// The file, as the agent spells it.
    pub path: String,
    /// Its size.
    pub lines: LineCounts,
    /// Hunks as in a unified diff. A line that starts with `@@` parts them, and need not have numbers.
    pub diff: String,
    /// The length of the file before, where the agent records it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines_before: Option<u64>,
    /// The [`checksum`] of the file before, where the agent records all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum_before: Option<u64>,
    /// What became of the file as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<FileChange>,
}

/// A sum over lines, so that a diff is enough to carry it from one version to the next.
pub fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> u64 {
    // FNV-1a, which unlike the standard hasher stays the same from build to build.
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    lines
        .map(|line| line.trim().bytes().fold(0xCBF2_9CE4_8422_2325, step))
        .fold(0, u64::wrapping_add)
}

impl FileEdit {
    /// An edit that has changed no line yet.
    pub fn new(call_id: &str, path: &str) -> Self {
        Self { call_id: call_id.into(), path: path.into(), ..Self::default() }
    }

    /// Adds a line of a hunk, or the line that starts one.
    pub fn push(&mut self, line: &str) {
        self.lines = [self.lines, LineCounts::of([line])].into_iter().sum();
        self.diff.extend([line.trim_end_matches('\r'), "\n"]);
    }

    /// Adds the hunks of a diff of one file, without any lines that name the file.
    pub fn with_diff(mut self, diff: &str) -> Self {
        hunk_lines(diff).for_each(|line| self.push(line));
        self
    }

    /// The file is given this content, and what it had before is not known.
    pub fn writing(self, content: &str) -> Self {
        self.with_all('+', content)
    }

    /// The file is made, with this content.
    pub fn creating(self, content: &str) -> Self {
        self.writing(content).of_new_file()
    }

    /// Says that the lines which it adds are all of a file that was not there before.
    pub fn of_new_file(self) -> Self {
        let diff = format!("@@ -0,0 +1,{} @@\n{}", self.lines.added, self.diff);
        Self { diff, change: Some(FileChange::Created), ..self }.starting_from("")
    }

    /// Says what the file held before.
    pub fn starting_from(self, content: &str) -> Self {
        let (length, sum) = (content.lines().count() as u64, checksum(content.lines()));
        Self { lines_before: Some(length), checksum_before: Some(sum), ..self }
    }

    /// The edit of a file that is also moved, as one to the old path and one to the new.
    pub fn moving_to(self, path: &str) -> [Self; 2] {
        let change = Some(FileChange::Moved);
        [
            Self { change, ..Self::new(&self.call_id, &self.path) },
            Self { path: path.into(), change: Some(FileChange::Renamed), ..self },
        ]
    }

    /// The file, which had this content, is deleted.
    pub fn deleting(mut self, content: &str) -> Self {
        let count = content.lines().count() as u64;
        self.push(&format!("@@ -1,{count} +0,0 @@"));
        Self { change: Some(FileChange::Deleted), ..self.with_all('-', content) }
            .starting_from(content)
    }

    fn with_all(mut self, sign: char, content: &str) -> Self {
        content.lines().for_each(|line| self.push(&format!("{sign}{line}")));
        self
    }
}

fn hunk_lines(diff: &str) -> impl Iterator<Item = &str> {
    let opens = |start| diff.starts_with(start);
    let has_names = opens("diff ")
        || opens("Index: ")
        || opens("===")
        || (opens("--- ") && diff.contains("\n+++ "));
    diff.lines().skip_while(move |line| has_names && !line.starts_with("@@"))
}

/// The edits that a call asks for, as far as its row shows them. `input` is the row's text.
pub fn asked_edits(call: &Call, input: &str) -> Vec<FileEdit> {
    let edit = || FileEdit::new(&call.id, &call.argument);
    let is_patch = || input.starts_with("*** Begin Patch") || input.starts_with("apply_patch");
    match call.body {
        BodyKind::Diff | BodyKind::Code if is_patch() => patch_edits(&call.id, input),
        BodyKind::Diff if hunk_lines(input).next().is_some_and(|it| it.starts_with("@@ -0,0 ")) => {
            vec![FileEdit { lines_before: Some(0), ..edit().with_diff(input) }]
        }
        BodyKind::Diff => vec![edit().with_diff(input)],
        BodyKind::Code
            if call.name.trim_start_matches("developer__").eq_ignore_ascii_case("write") =>
        {
            vec![edit().writing(input)]
        }
        _ => Vec::new(),
    }
}

/// The edits of a patch in Codex's own format.
fn patch_edits(call_id: &str, patch: &str) -> Vec<FileEdit> {
    let mut files = Vec::<FileEdit>::new();
    for line in patch.lines().take_while(|&line| line != "*** End Patch") {
        let order =
            line.strip_prefix("*** ").map(|order| order.split_once(": ").unwrap_or_default());
        match (order, files.last_mut()) {
            (Some(("Move to", path)), _) => {
                let moved = files.pop().map(|edit| edit.moving_to(path));
                files.extend(moved.into_iter().flatten());
            }
            (Some((verb, path)), _) if verb.ends_with(" File") => {
                let change = match verb {
                    "Add File" => Some(FileChange::Created),
                    "Delete File" => Some(FileChange::Deleted),
                    _ => None,
                };
                files.push(FileEdit { change, ..FileEdit::new(call_id, path) });
            }
            // What follows the mark is a line of the file, and no numbers.
            (None, Some(edit)) => edit.push(if line.starts_with("@@") { "@@" } else { line }),
            _ => {}
        }
    }
    let numbered = |edit: FileEdit| {
        if edit.change == Some(FileChange::Created) { edit.of_new_file() } else { edit }
    };
    files.into_iter().map(numbered).collect()
}

/// The edits of the calls among these rows that succeeded, for a source that says no more of them.
pub fn edits_of_rows(entries: &[Entry]) -> Vec<LocatedFact> {
    let (calls, mut facts) = (Calls::new(entries), Vec::new());
    for (row, entry) in entries.iter().enumerate() {
        if let (Kind::Call(call), Some(Kind::Outcome(result))) =
            (&entry.kind, calls.partner(row).map(|it| &entries[it].kind))
            && result.has_succeeded()
        {
            facts.extend(
                asked_edits(call, &entry.text).into_iter().map(|it| Fact::Edit(it).at(row)),
            );
        }
    }
    facts
}
