//! Removing secrets: first all of them are noted, and then each goes wherever it occurs.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::{Regex, RegexBuilder};
use ringside_model::{
    entry::{Entry, Kind},
    error::{Result, too_large},
    markup::strip_ansi,
    text::one_line,
};
use ringside_protocol::{Removal, ShareOptions};

use super::{
    MOST_LISTED,
    secrets::{Secret, disjoint, find, is_mixed},
};
use crate::image::ADDRESS;

const CONTEXT_BYTES: usize = 40;
/// A title or an argument that ends in so much of a secret was cut in the middle of it.
const SHORTEST_START: usize = 6;
/// These say nothing of a person, and are ordinary words outside a path.
const COMMON_USERS: &[&str] = &[
    "admin",
    "agent",
    "build",
    "codespace",
    "developer",
    "example",
    "name",
    "node",
    "project",
    "root",
    "runner",
    "test",
    "ubuntu",
    "user",
    "username",
    "vscode",
    "work",
];

#[derive(Default)]
pub struct Redactor {
    pub removals: Vec<Removal>,
    kinds: Vec<Secret>,
    noted: HashSet<String>,
    restored: HashSet<String>,
    phrases: Option<Regex>,
    /// Finds the removals with these indexes also where nothing around them gives them away.
    everywhere: Option<(AhoCorasick, Vec<usize>)>,
}

impl Redactor {
    pub fn new(ShareOptions { phrases, restored, .. }: &ShareOptions) -> Result<Self> {
        let mut phrases: Vec<_> = phrases.iter().filter(|it| !it.trim().is_empty()).collect();
        phrases.sort_by_key(|it| std::cmp::Reverse(it.len()));
        let words = |phrase: &&String| {
            phrase.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"[\s*_`]+")
        };
        let pattern = phrases.iter().map(words).reduce(|all, it| all + "|" + &it);
        let phrases =
            pattern.map(|it| RegexBuilder::new(&it).case_insensitive(true).build()).transpose();
        let phrases = phrases.map_err(|_| too_large("There are too many phrases to remove."))?;
        Ok(Self { phrases, restored: restored.iter().cloned().collect(), ..Self::default() })
    }

    fn find(&self, text: &str) -> Vec<(Range<usize>, Secret)> {
        let phrases = self.phrases.iter().flat_map(|it| it.find_iter(text));
        find(text).into_iter().chain(phrases.map(|it| (it.range(), Secret::Phrase))).collect()
    }

    /// The text as a reader sees it, if Markdown's escapes hide a secret in it.
    fn unescaped<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let plain = text.contains(r"\_").then(|| text.replace(r"\_", "_"));
        plain.filter(|plain| !self.find(plain).is_empty()).map_or(text.into(), Cow::Owned)
    }

    pub fn note(&mut self, text: &str) {
        let text = &*self.unescaped(text);
        for (Range { start, end }, kind) in self.find(text) {
            if self.removals.len() < MOST_LISTED && self.noted.insert(text[start..end].into()) {
                let before =
                    &text[text.ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES))..start];
                let after = &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)];
                let [before, after] = [before.rsplit('\n').next(), after.split('\n').next()]
                    .map(|it| it.unwrap_or_default().into());
                self.removals.push(Removal {
                    kind: kind.name().into(),
                    text: text[start..end].into(),
                    before,
                    after,
                });
                self.kinds.push(kind);
            }
        }
    }

    /// How many it has noted that are more than a name.
    pub fn secrets(&self) -> usize {
        self.kinds.iter().filter(|kind| **kind != Secret::UserName).count()
    }

    /// Ends the noting.
    pub fn settle(&mut self) {
        let is_telling = |&index: &usize| match (self.kinds[index], &*self.removals[index].text) {
            (Secret::UserName, name) => {
                self.removals[index].after.starts_with(['/', '\\'])
                    && name.len() > 3
                    && !COMMON_USERS.contains(&&*name.to_lowercase())
            }
            (_, text) => text.len() >= 12 || (text.len() >= SHORTEST_START && is_mixed(text)),
        };
        let indexes: Vec<_> = (0..self.removals.len()).filter(is_telling).collect();
        let texts = indexes.iter().map(|&index| &self.removals[index].text);
        self.everywhere = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(texts)
            .ok()
            .map(|it| (it, indexes));
    }

    pub fn redact(&self, text: &str) -> String {
        let text = &*self.unescaped(text);
        let mut found = self.find(text);
        for (known, indexes) in self.everywhere.iter() {
            let is_word = |range: &Range<usize>| {
                !text[..range.start].ends_with(char::is_alphanumeric)
                    && !text[range.end..].starts_with(char::is_alphanumeric)
            };
            let again =
                known.find_iter(text).map(|it| (it.range(), self.kinds[indexes[it.pattern()]]));
            found.extend(again.filter(|(range, kind)| *kind != Secret::UserName || is_word(range)));
        }
        found.retain(|(range, _)| !self.restored.contains(&text[range.clone()]));
        let (mut redacted, mut done) = (String::with_capacity(text.len()), 0);
        for (range, kind) in disjoint(found) {
            let mark = if kind == Secret::UserName {
                "user".into()
            } else {
                format!("[{} removed]", kind.name())
            };
            redacted.extend([&text[done..range.start], &mark]);
            done = range.end;
        }
        redacted + &text[done..]
    }

    /// The same, for a line that may have been cut short. No image stays in it.
    pub fn redact_line(&self, line: &str) -> String {
        let line = strip_ansi(line);
        let line = ADDRESS.replace_all(&line, "[image]");
        let Some(kept) = line.strip_suffix('…') else { return self.redact(&line) };
        let starts =
            self.removals.iter().filter(|it| !self.restored.contains(&it.text)).filter_map(
                |removal| {
                    let secret = one_line(&removal.text, line.len());
                    let (at, _) = kept
                        .match_indices(secret.get(..secret.ceil_char_boundary(SHORTEST_START))?)
                        .find(|(at, _)| secret.starts_with(&kept[*at..]))?;
                    Some(at)
                },
            );
        self.redact(&kept[..starts.min().unwrap_or(kept.len())]) + "…"
    }
}

/// All of a row's text, without the codes that could stand in the middle of a secret.
pub fn plain_text(entry: &Entry) -> Result<String> {
    let whole = entry.whole_text().windows().collect::<Result<String>>()?;
    Ok(strip_ansi(&whole).into())
}

/// The short texts of a row.
pub fn lines_of(entry: &mut Entry) -> impl Iterator<Item = &mut String> {
    let of_call = match &mut entry.kind {
        Kind::Call(call) => vec![&mut call.name, &mut call.argument, &mut call.purpose],
        _ => Vec::new(),
    };
    of_call.into_iter().chain(&mut entry.label)
}
