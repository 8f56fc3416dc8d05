//! The words that an edit changed within its lines.

use ringside_protocol::{DiffItem, DiffLine, LineChange};
use similar::{DiffTag, TextDiff};

const LINE_BYTES: usize = 1000;
/// Lines that have less than this in common are no two versions of one.
const LIKENESS: f32 = 0.5;
/// The added lines that a removed one is compared with.
const SUCCESSORS: usize = 4;
/// The removed lines of one run that are compared at all.
const COMPARED_LINES: usize = 400;

/// Makes a run of lines fit to show, and marks the words in which each removed one differs from its successor.
pub fn prepare(run: &mut [DiffItem]) {
    let lines = run
        .iter_mut()
        .filter_map(|it| if let DiffItem::Line(line) = it { Some(line) } else { None });
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for line in lines {
        let (start, ellipsis) = (
            &line.text[..line.text.floor_char_boundary(LINE_BYTES)],
            if line.text.len() > LINE_BYTES { "…" } else { "" },
        );
        line.text = start.replace('\t', "    ") + ellipsis;
        if line.change == LineChange::Removed { removed.push(line) } else { added.push(line) }
    }
    // Lines may have been added between the successors.
    let mut next = 0;
    for old in removed.into_iter().take(COMPARED_LINES) {
        let mut candidates = added.iter_mut().skip(next).take(SUCCESSORS);
        next += candidates.position(|new| mark_words(old, new)).map_or(0, |index| index + 1);
    }
}

/// Tells whether the two are alike enough to be marked.
fn mark_words(old: &mut DiffLine, new: &mut DiffLine) -> bool {
    let (old_words, new_words) = (words(&old.text), words(&new.text));
    let (mut old_marks, mut new_marks) = (Vec::new(), Vec::new());
    for op in TextDiff::from_slices(&old_words, &new_words)
        .ops()
        .iter()
        .filter(|op| op.tag() != DiffTag::Equal)
    {
        for (words, range, marks) in [
            (&old_words, op.old_range(), &mut old_marks),
            (&new_words, op.new_range(), &mut new_marks),
        ] {
            let [start, end] = [range.start, range.end]
                .map(|count| words[..count].iter().map(|it| it.len() as u32).sum::<u32>());
            marks.extend((start < end).then_some((start, end)));
        }
    }
    let marked: u32 = old_marks.iter().chain(&new_marks).map(|(start, end)| end - start).sum();
    let is_alike = (marked as f32)
        <= (1.0 - LIKENESS) * (old.text.trim().len() + new.text.trim().len()) as f32;
    if is_alike {
        (old.words, new.words) = (old_marks, new_marks);
    }
    is_alike
}

/// Runs of letters, runs of spaces, and each other character alone.
fn words(mut line: &str) -> Vec<&str> {
    let is_letter = |c: char| c.is_alphanumeric() && c.len_utf8() < 3 || c == '_';
    std::iter::from_fn(|| {
        let first = line.chars().next()?;
        let goes_on = |c: char| (is_letter(first) && is_letter(c)) || (first == ' ' && c == ' ');
        let word;
        (word, line) =
            line.split_at(line.find(|c| !goes_on(c)).unwrap_or(line.len()).max(first.len_utf8()));
        Some(word)
    })
    .collect()
}
