//! A query, checked and compiled.

mod prefilter;

use std::thread;

use memchr::memchr;
use regex::{Regex, RegexBuilder};
use regex_syntax::{
    ParserBuilder,
    hir::{Hir, HirKind},
};
use ringside_protocol::SearchQuery;

use self::prefilter::Prefilter;
use crate::{
    entry::{Entry, Kind},
    error::{Result, bad_request},
    shown::Reading,
    sync::CORES,
    text::split_lines,
};

const QUERY_BYTES: usize = 1000;
/// Characters in a regular expression once its repetitions are written out. At worst, each byte of
/// the transcript is compared with each of them.
const WEIGHT: usize = 300;

/// Less than this is searched sooner than a thread starts.
const SMALLEST_SHARE: usize = 128 << 10;

/// What a search looks for.
pub struct Pattern {
    /// Finds the matches in a row's text.
    pub regex: Regex,
    /// The same, as it was parsed.
    pub tree: Hir,
    /// How many threads may share the lines of one object.
    pub threads: usize,
    prefilter: Option<Prefilter>,
}

impl Pattern {
    /// Compiles a query, or says why it is refused.
    pub fn new(query: &SearchQuery) -> Result<Self> {
        if query.q.is_empty() {
            return Err(bad_request("There is nothing to search for."));
        } else if query.q.len() > QUERY_BYTES {
            return Err(bad_request(format!("The query is longer than {QUERY_BYTES} bytes.")));
        }
        let source = if query.regex { query.q.clone() } else { phrase(&query.q) };
        let ignore_case = !query.match_case;
        let mut parser =
            ParserBuilder::new().case_insensitive(ignore_case).multi_line(true).build();
        let tree = parser.parse(&source).map_err(|error| {
            let cause = match error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                regex_syntax::Error::Translate(error) => error.kind().to_string(),
                other => other.to_string(),
            };
            bad_request(format!("The pattern is not valid: {cause}."))
        })?;
        let too_complex = || bad_request("The pattern is too complex. Use fewer repetitions.");
        if tree.properties().minimum_len() == Some(0) {
            return Err(bad_request(
                "The pattern matches empty text, so it would match everywhere.",
            ));
        } else if query.regex && weight(&tree) > WEIGHT {
            return Err(too_complex());
        }
        let regex =
            RegexBuilder::new(&source).case_insensitive(ignore_case).multi_line(true).build();
        let (regex, prefilter) = (regex.map_err(|_| too_complex())?, Prefilter::new(&tree));
        Ok(Self { regex, tree, threads: *CORES, prefilter })
    }

    fn may_be_in(&self, entry: &Entry) -> bool {
        match &entry.kind {
            // Whose a message is may depend on other lines, and Markdown finds the most.
            Kind::Message(_) => Reading::Markdown.has_match(&self.regex, &entry.text),
            Kind::Call(call) if self.regex.is_match(&call.heading()) => true,
            _ => Reading::of(entry).has_match(&self.regex, &entry.text),
        }
    }

    /// False only if no raw row in these lines of a log matches.
    pub fn may_match(&self, lines: &[u8], decode: impl Fn(&[u8]) -> Vec<Entry> + Sync) -> bool {
        let matches = |line: &[u8]| decode(line).iter().any(|entry| self.may_be_in(entry));
        let has_match = |lines: &[u8]| match &self.prefilter {
            Some(prefilter) => prefilter.candidates(lines).any(matches),
            None => split_lines(lines).any(matches),
        };
        // Decoding the candidates is most of the work, so the other cores take a share each.
        let mut shares = shares(lines, (lines.len() / self.threads).max(SMALLEST_SHARE));
        let own = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let others: Vec<_> =
                shares.map(|share| scope.spawn(move || has_match(share))).collect();
            has_match(own) || others.into_iter().any(|other| other.join().unwrap_or(true))
        })
    }
}

/// A space between words stands for any white space, since a line may break there.
fn phrase(text: &str) -> String {
    let (escaped, words) = (regex::escape(text), regex::escape(text.trim_matches(' ')));
    escaped.replacen(&words, &words.replace(' ', r"\s+"), 1)
}

/// Cuts `lines` at the first line end after every `size` bytes.
fn shares(mut lines: &[u8], size: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line_end = lines.get(size..).and_then(|rest| memchr(b'\n', rest));
        let length = line_end.map_or(lines.len(), |at| size + at + 1);
        lines.split_off(..length).filter(|share| !share.is_empty())
    })
}

fn weight(tree: &Hir) -> usize {
    let parts = tree.kind().subs().iter().map(weight).fold(0, usize::saturating_add);
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repetition) => {
            parts.saturating_mul(repetition.max.unwrap_or(repetition.min).max(1) as usize)
        }
        _ => parts.max(1),
    }
}
