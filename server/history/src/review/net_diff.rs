//! Joining the edits to one file into one diff, where they show enough to be sure of it.
//!
//! A log has only the lines around each edit, and the file may have been changed in other ways
//! between two of them. So each edit must prove to start from where the one before it ended: by the
//! file's checksum and length, as far as the agent records them, or by lines of every hunk that are known already.

use std::collections::BTreeMap;

use ringside_model::edits::{FileEdit, checksum};
use ringside_protocol::{DiffItem, DiffLine, LineChange};
use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 3;
/// Beyond this many known lines, finding their diff could take long.
const LINES: usize = 20_000;

/// The first line of a hunk before its edit and after it, if its heading says.
pub fn hunk_starts(heading: &str) -> Option<(u64, u64)> {
    let start = |range: &str| {
        let (first, count) = range.split_once(',').unwrap_or((range, "1"));
        // An empty range is named by the line before it.
        Some(u64::from(first.parse::<u32>().ok()?) + u64::from(count == "0"))
    };
    let (old, new) = heading.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    Some((start(old)?.max(1), start(new)?.max(1)))
}

/// The lines of a file that edits have shown.
#[derive(Default)]
struct KnownFile<'a> {
    /// As they first were, by their numbers then.
    before: BTreeMap<u64, &'a str>,
    /// As they are now, in order.
    now: Vec<KnownLines<'a>>,
    /// Its length now, if that is known.
    length: Option<u64>,
    /// Likewise its checksum.
    checksum: Option<u64>,
}

enum KnownLines<'a> {
    Line(&'a str),
    /// So many lines that no edit has shown, and the number that the first of them first had.
    Unseen {
        first: u64,
        count: u64,
    },
}

/// The lines of the net diff, with gaps, or `None` if it is not sure.
pub fn net_diff<'a>(edits: impl IntoIterator<Item = &'a FileEdit>) -> Option<Vec<DiffItem>> {
    let mut file = KnownFile {
        now: vec![KnownLines::Unseen { first: 1, count: u64::MAX / 2 }],
        ..KnownFile::default()
    };
    for (index, edit) in edits.into_iter().enumerate() {
        let has_same_length =
            edit.lines_before.zip(file.length).map(|(before, known)| before == known);
        if has_same_length == Some(false) || file.before.len() + file.now.len() > LINES {
            return None;
        }
        if edit.checksum_before.zip(file.checksum).is_some_and(|(before, known)| before != known) {
            return None;
        }
        let sum = |sign| checksum(edit.diff.lines().filter_map(|line| line.strip_prefix(sign)));
        file.checksum = edit
            .checksum_before
            .or(file.checksum)
            .map(|it| it.wrapping_add(sum('+')).wrapping_sub(sum('-')));
        file.apply(&edit.diff, index == 0 || has_same_length == Some(true))?;
        let before = edit.lines_before.or(file.length);
        file.length =
            before.and_then(|it| it.checked_add(edit.lines.added)?.checked_sub(edit.lines.removed));
    }
    (file.before.len() + file.now.len() <= LINES).then(|| file.diff())
}

impl<'a> KnownFile<'a> {
    fn apply(&mut self, diff: &'a str, is_proven: bool) -> Option<()> {
        let mut rest: Vec<_> = std::mem::take(&mut self.now).into_iter().rev().collect();
        // The number of the next line in `rest`, and whether the hunk has met a known line.
        let (mut number, mut is_anchored) = (1, None);
        for line in diff.lines().filter(|line| !line.starts_with('\\')) {
            if line.starts_with("@@") {
                (is_anchored != Some(false)).then_some(())?;
                let start = hunk_starts(line)?.0;
                self.pass(&mut rest, start.checked_sub(number)?)?;
                (number, is_anchored) = (start, Some(is_proven));
                continue;
            }
            let (sign, text) = line.split_at(line.ceil_char_boundary(1));
            let is_anchored = is_anchored.as_mut()?;
            let text = if sign == "+" {
                text
            } else {
                number += 1;
                let known = self.take_line(&mut rest, text)?;
                *is_anchored |= known.is_some_and(|it| !it.trim().is_empty());
                known.unwrap_or(text)
            };
            self.now.extend((sign != "-").then_some(KnownLines::Line(text)));
        }
        self.now.extend(rest.into_iter().rev());
        (is_anchored != Some(false)).then_some(())
    }

    /// Moves so many lines from `rest`, whose next one is its last, on to what the file is now.
    fn pass(&mut self, rest: &mut Vec<KnownLines<'a>>, mut lines: u64) -> Option<()> {
        while lines > 0 {
            let (passed, length) = match rest.pop()? {
                KnownLines::Unseen { first, count } if count > lines => {
                    rest.push(KnownLines::Unseen { first: first + lines, count: count - lines });
                    (KnownLines::Unseen { first, count: lines }, lines)
                }
                whole @ KnownLines::Unseen { count, .. } => (whole, count),
                line => (line, 1),
            };
            self.now.push(passed);
            lines -= length;
        }
        Some(())
    }

    /// Takes the next line, which an edit says is `text`. Gives it as it was known, if it was.
    fn take_line(
        &mut self,
        rest: &mut Vec<KnownLines<'a>>,
        text: &'a str,
    ) -> Option<Option<&'a str>> {
        match rest.pop()? {
            // Claude Code's hunks have spaces for the tabs that indent a line.
            KnownLines::Line(known) => (known.trim() == text.trim()).then_some(Some(known)),
            KnownLines::Unseen { first, count } => {
                rest.extend(
                    (count > 1).then(|| KnownLines::Unseen { first: first + 1, count: count - 1 }),
                );
                self.before.insert(first, text);
                Some(None)
            }
        }
    }

    /// Each run of known lines is compared with what stood between the same unseen ones before.
    fn diff(&self) -> Vec<DiffItem> {
        let (mut items, mut run, mut old_start, mut new_start) = (Vec::new(), Vec::new(), 1, 1);
        for known in &self.now {
            match *known {
                KnownLines::Line(text) => run.push(text),
                KnownLines::Unseen { first, count } => {
                    let old: Vec<_> =
                        self.before.range(old_start..first).map(|(_, text)| *text).collect();
                    add_hunks(&mut items, (&old, old_start), (&run, new_start));
                    (old_start, new_start) = (first + count, new_start + run.len() as u64 + count);
                    run.clear();
                }
            }
        }
        items
    }
}

/// Each side is some lines, and the number of the first.
fn add_hunks(
    items: &mut Vec<DiffItem>,
    (old, old_start): (&[&str], u64),
    (new, new_start): (&[&str], u64),
) {
    let diff = TextDiff::from_slices(old, new);
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        items.extend((!items.is_empty()).then_some(DiffItem::Gap));
        items.extend(hunk.iter().flat_map(|op| diff.iter_changes(op)).map(|it| {
            DiffItem::Line(DiffLine {
                change: match it.tag() {
                    ChangeTag::Equal => LineChange::Kept,
                    ChangeTag::Delete => LineChange::Removed,
                    ChangeTag::Insert => LineChange::Added,
                },
                old: it.old_index().map(|index| old_start + index as u64),
                new: it.new_index().map(|index| new_start + index as u64),
                text: it.value().into(),
                ..DiffLine::default()
            })
        }));
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn edit(before: &[String], after: &[String], tells_length: bool) -> FileEdit {
        let [old, new] = [before, after]
            .map(|lines| lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
        let edit = FileEdit::default().with_diff(&diff);
        if tells_length { edit.starting_from(&old) } else { edit }
    }

    fn changed(random: &mut Rng, lines: &[String]) -> Vec<String> {
        let mut lines = lines.to_vec();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..=lines.len());
            let end = lines.len().min(start + random.usize(..4));
            lines.splice(start..end, (0..random.usize(1..4)).map(|_| random.u64(..).to_string()));
        }
        lines
    }

    /// What a net diff makes of the first version, with every line checked against its number.
    fn patched(first: &[String], items: &[DiffItem]) -> Vec<String> {
        let (mut result, mut taken) = (Vec::new(), 0);
        for item in items {
            let DiffItem::Line(DiffLine { old, new, text, .. }) = item else { continue };
            let skipped = old
                .map(|it| it as usize - 1 - taken)
                .or(new.map(|it| it as usize - 1 - result.len()));
            result.extend_from_slice(&first[taken..][..skipped.unwrap_or(0)]);
            taken += skipped.unwrap_or(0) + usize::from(old.is_some());
            assert!(old.is_none() || first[taken - 1] == *text);
            result.extend(new.map(|_| text.clone()));
            assert!(new.is_none_or(|it| it as usize == result.len()));
        }
        [&result, &first[taken..]].concat()
    }

    #[test]
    fn a_net_diff_leads_from_the_first_version_to_the_last() {
        for seed in 0..300 {
            let mut random = Rng::with_seed(seed);
            let mut versions =
                vec![(0..random.usize(..60)).map(|it| format!("line {it}")).collect::<Vec<_>>()];
            for index in 0..random.usize(1..7) {
                versions.push(changed(&mut random, &versions[index]));
            }
            let edits: Vec<_> =
                versions.array_windows().map(|[before, after]| edit(before, after, true)).collect();
            let net = net_diff(&edits).expect("every edit tells the length");
            assert_eq!(Some(&patched(&versions[0], &net)), versions.last(), "seed {seed}");
        }
    }

    #[test]
    fn there_is_none_if_something_else_may_have_changed_the_file() {
        let with = |lines: &[String], at: usize, text: &str| {
            [&lines[..at], &[text.into()], &lines[at..]].concat()
        };
        let first: Vec<_> = (0..40).map(|it| format!("line {it}")).collect();
        let second = with(&first, 30, "edited");
        let shifted = with(&second, 0, "formatted");
        let is_sure = |before: &[String], at, tells_length| {
            net_diff(&[
                edit(&first, &second, tells_length),
                edit(before, &with(before, at, "again"), tells_length),
            ])
            .is_some()
        };
        assert!(is_sure(&second, 5, true) && is_sure(&second, 31, false));
        assert!(
            !is_sure(&shifted, 5, true)
                && !is_sure(&shifted, 31, false)
                && !is_sure(&second, 5, false)
        );
        let retouched = [&second[..20], &["LINE 20".into()], &second[21..]].concat();
        assert!(!is_sure(&retouched, 5, true));
        assert!(net_diff(&[FileEdit::default().with_diff("-a\n+b\n")]).is_none());
    }
}
