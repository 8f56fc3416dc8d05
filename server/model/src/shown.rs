//! A text as the screen shows it, which is what Find looks in.

use std::ops::Range;

use regex::Regex;
use ringside_protocol::{BodyKind, Role};

use crate::{
    entry::{Entry, Kind},
    markup::ansi_sequences,
};

/// How a text is turned into what is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It shows as it is.
    Verbatim,
    /// Its marks go.
    Markdown,
    /// Its control sequences go.
    Terminal,
}

impl Reading {
    /// How an entry's text is read.
    pub fn of(entry: &Entry) -> Self {
        let body = match &entry.kind {
            Kind::Message(Role::User) => return Self::Verbatim,
            Kind::Message(_) | Kind::Notice(_) => return Self::Markdown,
            Kind::Call(call) => call.body,
            Kind::Outcome(result) => result.body,
        };
        match body {
            BodyKind::Code | BodyKind::Diff => Self::Verbatim,
            BodyKind::Markdown => Self::Markdown,
            BodyKind::Terminal => Self::Terminal,
        }
    }

    /// The bytes of `source` behind each match, in order. `keeps_on` can end a search that is slow.
    ///
    /// Markdown also matches as it is written, so that a link is found by its address.
    pub fn matches(
        self,
        regex: &Regex,
        source: &str,
        mut keeps_on: impl FnMut() -> bool,
    ) -> Vec<Range<usize>> {
        let mut find = |text: &str| -> Vec<_> {
            regex.find_iter(text).take_while(|_| keeps_on()).map(|found| found.range()).collect()
        };
        let Some(shown) = Shown::new(self, source) else { return find(source) };
        let mut matches: Vec<_> =
            find(&shown.text).into_iter().map(|it| shown.source(it)).collect();
        matches.retain(|found| !found.is_empty());
        if self == Self::Markdown {
            let is_new = |written: &Range<usize>| {
                let next = matches.get(matches.partition_point(|it| it.end <= written.start));
                next.is_none_or(|next| next.start >= written.end)
                    && source[written.clone()].contains(char::is_alphanumeric)
            };
            let written: Vec<_> = find(source).into_iter().filter(is_new).collect();
            matches.extend(written);
            matches.sort_by_key(|found| found.start);
            matches.dedup_by_key(|found| found.start);
        }
        matches
    }

    /// What is shown of `source`, if that may differ from it.
    pub fn shown(self, source: &str) -> Option<String> {
        Shown::new(self, source).map(|shown| shown.text)
    }

    /// Whether [`Self::matches`] would find anything.
    pub fn has_match(self, regex: &Regex, source: &str) -> bool {
        regex.is_match(source) || self.shown(source).is_some_and(|text| regex.is_match(&text))
    }
}

/// Shown text, and where each stretch of it comes from.
#[derive(Default)]
pub struct Shown {
    /// What is shown.
    pub text: String,
    /// Where a stretch ends in `text`, and its source.
    stretches: Vec<(usize, Range<usize>)>,
}

impl Shown {
    /// `None` if the source shows as it is.
    pub fn new(reading: Reading, source: &str) -> Option<Self> {
        let mut shown = Self::default();
        match reading {
            Reading::Markdown if source.contains(['`', '*', '_', '~', '[', '\\', '&', '\n']) => {
                ringside_markdown::visit_shown(source, |text, from| shown.push(text, from));
            }
            Reading::Terminal if source.contains('\x1B') => {
                let mut from = 0;
                for sequence in ansi_sequences(source).chain(Some(source.len()..source.len())) {
                    shown.push(&source[from..sequence.start], from..sequence.start);
                    from = sequence.end;
                }
            }
            _ => return None,
        }
        Some(shown)
    }

    fn push(&mut self, text: &str, source: Range<usize>) {
        self.text.push_str(text);
        self.stretches.extend((!text.is_empty()).then_some((self.text.len(), source)));
    }

    /// Where some bytes of the source are shown, unless they start or end in what is not.
    pub fn place_of(&self, source: &Range<usize>) -> Option<Range<usize>> {
        let place_of = |byte: usize| {
            let index = self.stretches.iter().position(|(_, source)| source.contains(&byte))?;
            let start = index.checked_sub(1).map_or(0, |before| self.stretches[before].0);
            let (end, source) = &self.stretches[index];
            let at = start + (byte - source.start);
            Some(if source.len() == end - start { at..at + 1 } else { start..*end })
        };
        let place = place_of(source.start)?.start..place_of(source.end.checked_sub(1)?)?.end;
        self.text.get(place.clone()).map(|_| place)
    }

    /// The source of some shown bytes. A stretch that is spelt otherwise there counts whole.
    fn source(&self, shown: Range<usize>) -> Range<usize> {
        let source_of = |byte: usize| {
            let index = self.stretches.partition_point(|(end, _)| *end <= byte);
            let start = index.checked_sub(1).map_or(0, |before| self.stretches[before].0);
            let (end, source) = self.stretches[index].clone();
            let at = source.start + (byte - start);
            if source.len() == end - start { at..at + 1 } else { source }
        };
        if shown.is_empty() {
            0..0
        } else {
            source_of(shown.start).start..source_of(shown.end - 1).end
        }
    }
}
