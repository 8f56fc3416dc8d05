//! Ruling out lines of a log without decoding them.
//!
//! A pattern cannot be run on JSON source, where text is escaped and not yet laid out. But its
//! *words* can: stretches that every match contains, with no white space or punctuation in them.
//! Such a word is in the source just as it is on screen, unless `\u` escapes spell it or a mark of
//! Markdown splits it.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use memchr::{memchr, memchr3_iter, memmem::Finder, memrchr};
use regex::bytes::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use crate::json::escaped_unit;

/// More words rule out few more lines.
const WORDS: usize = 4;
/// How far the two ends of a link are looked for.
const LINK_BYTES: usize = 2048;

/// Characters that may be in a row's text without being in its record, or have a mark beside them.
static ADDED: LazyLock<ClassUnicode> = LazyLock::new(|| {
    let ascii = ('\0'..='~').filter(|c| !c.is_ascii_alphanumeric());
    class(ascii.chain(['…', '\u{A0}', char::REPLACEMENT_CHARACTER]))
});

pub struct Prefilter {
    /// A line with a match contains them all. The rarest is first.
    words: Vec<Regex>,
    /// The characters of those words.
    alphabet: ClassUnicode,
    /// A bit for each of them that is ASCII.
    ascii: u128,
    escapes: Finder<'static>,
    links: Finder<'static>,
}

impl Prefilter {
    /// `None` if the pattern has no word.
    pub fn new(pattern: &Hir) -> Option<Self> {
        let words: Vec<_> = words(pattern).into_iter().take(WORDS).collect();
        let phrase = phrase(pattern);
        let alphabet = alphabet(&Hir::concat([&words[..], &phrase].concat()))?;
        let words = in_source(&phrase).into_iter().chain(words.iter().map(Hir::to_string));
        let words = words.map(|word| Regex::new(&word).ok());
        let words = words.collect::<Option<Vec<_>>>().filter(|words| !words.is_empty())?;
        let ascii = alphabet
            .iter()
            .flat_map(|it| it.start()..=it.end().min('\x7F'))
            .fold(0, |bits, c| bits | 1 << u32::from(c));
        Some(Self {
            words,
            alphabet,
            ascii,
            escapes: Finder::new(br"\u"),
            links: Finder::new("]("),
        })
    }

    /// Every line that could hold a match. One may come twice.
    pub fn candidates<'a>(&'a self, lines: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let spelled = lines_where(lines, |rest| Some(self.words[0].find(rest)?.start()))
            .filter(|line| self.words[1..].iter().all(|word| word.is_match(line)));
        let escaped = lines_where(lines, |rest| {
            self.escapes.find_iter(rest).find(|&at| self.may_hide(&rest[..at], &rest[at..]))
        });
        let marked = lines_where(lines, |rest| {
            memchr3_iter(b'`', b'*', b'~', rest).find(|&at| self.mark_splits(rest, at))
        });
        let linked = lines_where(lines, |rest| {
            self.links.find_iter(rest).find(|&at| self.link_splits(rest, at))
        });
        spelled.chain(escaped).chain(marked).chain(linked)
    }

    /// Whether the run of marks that starts at `at` has letters of a word on both sides.
    fn mark_splits(&self, bytes: &[u8], at: usize) -> bool {
        let after = || bytes[at..].iter().find(|byte| !b"`*~_[".contains(byte));
        self.may_be_letter(bytes[..at].last()) && self.may_be_letter(after())
    }

    /// Whether the link whose text ends at `at` has a letter of a word right beside it.
    fn link_splits(&self, bytes: &[u8], at: usize) -> bool {
        let (before, after) = bytes.split_at(at);
        let before = &before[before.len().saturating_sub(LINK_BYTES)..];
        let after = &after[..after.len().min(LINK_BYTES)];
        memrchr(b'[', before).is_some_and(|open| self.may_be_letter(before[..open].last()))
            || memchr(b')', after).is_some_and(|close| self.may_be_letter(after.get(close + 1)))
    }

    fn may_be_letter(&self, byte: Option<&u8>) -> bool {
        let is_ascii = self.alphabet.is_ascii();
        byte.is_some_and(
            |&byte| if byte.is_ascii() { self.is_letter(byte.into()) } else { !is_ascii },
        )
    }

    /// Whether the escape that `from` starts with could keep a word from being seen.
    fn may_hide(&self, before: &[u8], from: &[u8]) -> bool {
        match escaped_unit(from).map(char::from_u32) {
            None => false,
            // Removing a terminal's colour code joins the letters around it, if there are any.
            Some(Some('\x1B')) => {
                let may_be_letter = |&byte: &u8| !byte.is_ascii() || self.is_letter(byte.into());
                let is_open_after = |rest: &[u8]| {
                    rest.starts_with(br"\u") || rest.first().is_none_or(may_be_letter)
                };
                before.last().is_none_or(may_be_letter)
                    && after_colour(from).is_none_or(is_open_after)
            }
            Some(Some(c)) => c < ' ' || self.is_letter(c),
            Some(None) => self.alphabet.iter().any(|range| range.end() > '\u{FFFF}'),
        }
    }

    fn is_letter(&self, c: char) -> bool {
        match c.is_ascii() {
            true => self.ascii >> u32::from(c) & 1 == 1,
            false => self.alphabet.iter().any(|range| (range.start()..=range.end()).contains(&c)),
        }
    }
}

/// What follows a colour code such as `\u001b[1;32m`. `None` for any other control sequence.
fn after_colour(escape: &[u8]) -> Option<&[u8]> {
    let parameters = escape.get(6..)?.strip_prefix(b"[")?;
    let length = parameters.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
    parameters[length..].strip_prefix(b"m")
}

/// The lines in which `find` finds something.
fn lines_where(
    mut rest: &[u8],
    find: impl Fn(&[u8]) -> Option<usize>,
) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let Range { start, end } = line_around(rest, find(rest)?);
        rest.split_off(..end).map(|passed| &passed[start..])
    })
}

fn line_around(bytes: &[u8], at: usize) -> Range<usize> {
    let start = memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
    start..memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |newline| at + newline + 1)
}

/// Words that every match of `pattern` contains, the rarest first.
fn words(pattern: &Hir) -> Vec<Hir> {
    let mut found = Vec::new();
    let mut run = Vec::new();
    for step in steps(pattern) {
        if is_wordlike(&step) {
            run.push(step);
            continue;
        }
        found.push(Hir::concat(std::mem::take(&mut run)));
        match step.kind() {
            HirKind::Repetition(repetition) if repetition.min > 0 => {
                found.extend(words(&repetition.sub));
            }
            HirKind::Alternation(branches) => {
                let rarest = branches.iter().map(|branch| words(branch).into_iter().next());
                found.extend(rarest.collect::<Option<_>>().map(Hir::alternation));
            }
            _ => {}
        }
    }
    found.push(Hir::concat(run));
    found.retain(is_telling);
    found.sort_by_cached_key(|word| Reverse(rarity(word)));
    found
}

/// The first words of a pattern that is only words with spaces or punctuation between them.
fn phrase(pattern: &Hir) -> Vec<Hir> {
    let steps = steps(pattern);
    let is_gap = |step: &Hir| alphabet(step).is_some_and(|it| !it.iter().any(has_ascii_letter));
    if !steps.iter().all(|step| is_wordlike(step) || is_gap(step)) {
        return Vec::new();
    }
    let words = steps.split(|step| !is_wordlike(step)).filter(|run| !run.is_empty());
    let words = words.map(|run| Hir::concat(run.to_vec()));
    words.skip_while(|word| !is_telling(word)).take(WORDS).collect()
}

/// An expression for the source of a phrase, which rules out far more lines than its words do one
/// by one. Only spaces and marks lie between two of them, until something leaves in doubt what comes
/// next on screen: an escape, the end of a string, a link, a tag or an entity.
fn in_source(phrase: &[Hir]) -> Option<String> {
    const GAP: &str = r"(?-u:[^0-9A-Za-z])*?";
    const DOUBT: &str = r#"(?-u:["\\\[\]<&}\x80-\xFF])"#;
    let words = phrase.iter().rev().map(|word| format!("(?:{word})"));
    let source = words.reduce(|rest, word| format!("{word}{GAP}(?:{DOUBT}|{rest})"));
    source.filter(|_| phrase.len() > 1)
}

fn has_ascii_letter(range: &ClassUnicodeRange) -> bool {
    (range.start()..=range.end().min('z')).any(|c| c.is_ascii_alphanumeric())
}

/// One letter is in every line anyway, and the `x` of a ticked task is in no record.
fn is_telling(word: &Hir) -> bool {
    word.properties().minimum_len() > Some(1)
}

/// What a match is made of, in order, with literals taken apart.
fn steps(pattern: &Hir) -> Vec<Hir> {
    match pattern.kind() {
        HirKind::Concat(_) | HirKind::Capture(_) => {
            pattern.kind().subs().iter().flat_map(steps).collect()
        }
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0)
            .chars()
            .map(|c| Hir::literal(c.to_string().into_bytes()))
            .collect(),
        _ => vec![pattern.clone()],
    }
}

fn is_wordlike(pattern: &Hir) -> bool {
    alphabet(pattern).is_some_and(|mut alphabet| {
        alphabet.intersect(&ADDED);
        alphabet.ranges().is_empty()
    })
}

/// The characters that `pattern` can match. `None` if it also looks at what is around it.
fn alphabet(pattern: &Hir) -> Option<ClassUnicode> {
    match pattern.kind() {
        HirKind::Look(_) => None,
        HirKind::Literal(literal) => Some(class(str::from_utf8(&literal.0).ok()?.chars())),
        HirKind::Class(Class::Unicode(class)) => Some(class.clone()),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        other => other.subs().iter().try_fold(ClassUnicode::empty(), |mut all, part| {
            all.union(&alphabet(part)?);
            Some(all)
        }),
    }
}

/// Roughly how unlikely a word is. A letter in either case counts for more than a wide class.
fn rarity(word: &Hir) -> usize {
    let parts = word.kind().subs().iter().map(rarity);
    match word.kind() {
        HirKind::Literal(literal) => 4 * literal.0.len(),
        HirKind::Class(Class::Unicode(class))
            if class.iter().map(ClassUnicodeRange::len).sum::<usize>() < 5 =>
        {
            4
        }
        HirKind::Class(_) => 1,
        HirKind::Alternation(_) => parts.min().unwrap_or(0),
        HirKind::Repetition(repetition) => repetition.min as usize * parts.sum::<usize>(),
        _ => parts.sum(),
    }
}

fn class(chars: impl Iterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(chars.map(|c| ClassUnicodeRange::new(c, c)))
}
