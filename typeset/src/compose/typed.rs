//! A prompt, just as it was typed. Code is set as code, but no character comes or goes.

use std::ops::Range;

use ringside_markdown::code_spans;

use super::{Composition, markdown::link_bare_addresses, sections::Extract};
use crate::{
    Fold, RowIcon, Target,
    block::{Bar, Prose},
    text::{Form, Look, Metrics, Text},
    theme::Ink,
};

/// A prompt that is longer than either of these starts folded, to half of them.
const LONG_LINES: usize = 24;
const LONG_BYTES: usize = 3000;

/// How many bytes of a prompt show while it is folded, if it is long enough to fold.
pub fn folded_length(text: &str) -> Option<usize> {
    let line_end = |line| text.match_indices('\n').nth(line - 1).map(|(at, _)| at + 1);
    let is_long = text.len() > LONG_BYTES || line_end(LONG_LINES).is_some_and(|at| at < text.len());
    let head = &text[..text.floor_char_boundary(LONG_BYTES / 2)];
    let word_end = head.rfind(char::is_whitespace).filter(|&at| at > 0).unwrap_or(head.len());
    is_long.then(|| line_end(LONG_LINES / 2).unwrap_or(word_end).min(word_end))
}

pub fn compose(extract: Extract, is_open: bool, out: &mut Composition) {
    let folded = folded_length(extract.text).filter(|_| extract.start == 0);
    let shown = &extract.text[..folded.filter(|_| !is_open).unwrap_or(extract.text.len())];
    out.bytes_parsed += shown.len();
    for (bytes, is_code) in stretches(shown) {
        let (start, mut text) = (extract.spot(bytes.start), Text::default());
        let mut push = |bytes: Range<usize>, look| {
            let source = extract.spot(bytes.start).offset..extract.spot(bytes.end).offset;
            text.push(&shown[bytes], source, look, None);
        };
        let mut from = bytes.start;
        for span in inline_code(shown, bytes.clone()).filter(|_| !is_code) {
            push(from..span.start, Look::default());
            from = span.end;
            push(
                span,
                Look { behind: Some(Ink::Chip), ..Look::default() }.formed(Form::InlineMono),
            );
        }
        let (form, metrics) =
            if is_code { (Form::Mono, Metrics::CODE) } else { (Form::Prose, Metrics::BODY) };
        push(from..bytes.end, Look::default().formed(form));
        out.prose(start, Prose::new(link_bare_addresses(text), metrics));
    }
    if shown.len() == extract.text.len() {
        out.pager(extract);
    }
    if folded.is_some() {
        let words = match extract.text.lines().count() {
            _ if is_open => "Show less".into(),
            lines if lines > LONG_LINES && extract.is_whole() => format!("Show all {lines} lines"),
            _ => "Show more".into(),
        };
        let text = Text::plain(&words, Look::inked(Ink::Accent));
        let end = extract.spot(extract.text.len());
        let bar = Bar::control((RowIcon::ChevronDown, Ink::Accent), text, Target::Fold(Fold::Row));
        out.gap(4.0);
        out.bar(end.at(end.offset + 1), Bar { icons: Vec::new(), ..bar });
    }
}

/// The text in stretches of whole lines, and for each whether it is fenced. Fences count as code.
fn stretches(text: &str) -> Vec<(Range<usize>, bool)> {
    let mut stretches: Vec<(Range<usize>, bool)> = Vec::new();
    let (mut at, mut open) = (0, None);
    for line in text.split_inclusive('\n') {
        let words = line.trim_start().trim_start_matches('`');
        let fence = Some(line.trim_start().len() - words.len()).filter(|&marks| marks >= 3);
        let was_open = open.is_some();
        match (open, fence) {
            (None, Some(_)) if !words.contains('`') => open = fence,
            (Some(opened), Some(marks)) if marks >= opened && words.trim().is_empty() => {
                open = None;
            }
            _ => {}
        }
        let (is_code, end) = (was_open || open.is_some(), at + line.len());
        match stretches.last_mut() {
            Some((last, was_code)) if *was_code == is_code => last.end = end,
            _ => stretches.push((at..end, is_code)),
        }
        at = end;
    }
    stretches
}

fn inline_code(text: &str, lines: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = lines.start;
    text[lines].split_inclusive('\n').flat_map(move |line| {
        let start = next;
        next += line.len();
        code_spans(line).map(move |span| start + span.start..start + span.end)
    })
}
