//! The diff that the input of a tool asks for.

use std::fmt::Write;

use similar::{ChangeTag, TextDiff};

use crate::json::Fields;

const CONTEXT_LINES: usize = 3;
/// Longer edits are shown as removed and added whole. A time limit would make the text, and so every
/// offset into it, differ from one request to the next.
const DIFF_LINES: usize = 2000;

/// The tools that replace text in a file. Some do other things too, as their `command` says.
const EDITORS: &[&str] = &[
    "edit",
    "multiedit",
    "replace",
    "strreplace",
    "str_replace",
    "search_replace",
    "replace_string_in_file",
    "editor",
    "file_editor",
    "text_editor",
    "str_replace_editor",
    "str_replace_based_edit_tool",
];
/// Those that are given only the new text.
const WRITERS: &[&str] =
    &["write", "write_file", "create", "create_file", "edit_file", "edit_file_v2"];

const OLD: &[&str] = &["old_string", "oldString", "old_str", "old_text", "oldText", "before"];
const NEW: &[&str] = &["new_string", "newString", "new_str", "new_text", "newText", "after"];
const WHOLE: &[&str] = &["content", "contents", "file_text", "code_edit", "streamingContent"];

/// Whether the tool of this name, in lower case, works on one file.
pub fn is_editor(name: &str) -> bool {
    EDITORS.contains(&name) || WRITERS.contains(&name)
}

/// The diff, if a call of the tool of this name asks for one.
pub fn asked(name: &str, input: &Fields) -> Option<String> {
    let replacement =
        |edit: &Fields| Some(diff_of(&edit.first(OLD).as_str()?, &edit.first(NEW).as_str()?));
    let several = || {
        let diffs =
            input.objects("edits").map(|edit| replacement(&edit)).collect::<Option<Vec<_>>>()?;
        (!diffs.is_empty()).then(|| diffs.join("@@\n"))
    };
    let addition =
        || Some(diff_of("", &input.first(WHOLE).as_str().or_else(|| input.first(NEW).as_str())?));
    is_editor(name).then(|| replacement(input).or_else(several).or_else(addition))?
}

/// The diff of blocks of text to search for and to put in its place, as Aider and Cline write them.
pub fn diff_of_blocks(text: &str) -> Option<String> {
    let is_mark = |line: &str, signs: &[char], word: &str| {
        let rest = line.trim_start_matches(signs);
        line.len() >= rest.len() + 3 && rest.trim().trim_end_matches('>') == word
    };
    let (mut lines, mut diffs) = (text.lines(), Vec::new());
    while lines.any(|line| is_mark(line, &['<', '-'], "SEARCH")) {
        let old: Vec<_> = lines.by_ref().take_while(|line| !is_mark(line, &['='], "")).collect();
        // Roo says first where to look.
        let is_placed = old.first().is_some_and(|line| line.starts_with(":start_line:"));
        let start = old
            .iter()
            .position(|line| is_placed && is_mark(line, &['-'], ""))
            .map_or(0, |at| at + 1);
        let new: Vec<_> =
            lines.by_ref().take_while(|line| !is_mark(line, &['>', '+'], "REPLACE")).collect();
        diffs.push(diff_of(&old[start..].join("\n"), &new.join("\n")));
    }
    (!diffs.is_empty()).then(|| diffs.join("@@\n"))
}

/// The lines that differ between two texts, with a few around them.
pub fn diff_of(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut text = String::new();
    let mut push = |sign: char, line: &str| _ = writeln!(text, "{sign}{line}");
    if old.len() + new.len() > DIFF_LINES {
        old.iter().for_each(|line| push('-', line));
        new.iter().for_each(|line| push('+', line));
        return text;
    }
    let diff = TextDiff::from_slices(&old, &new);
    for (index, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        // No line numbers: an edit does not say where in its file it lies.
        if index > 0 {
            push('@', "@");
        }
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            push(sign, change.value());
        }
    }
    text
}
