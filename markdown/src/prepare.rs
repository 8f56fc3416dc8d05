//! Corrections to Markdown before it is parsed, none of which moves a byte.

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Options, Parser};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);

/// Stands in for a dollar sign that is not TeX's.
const DOLLAR: &str = "\u{1}";
/// Stands in for a bar that is code, and no edge of a table's cell.
const BAR: &str = "\u{4}";
/// Stands in for a Chinese or Japanese punctuation mark. It is as long, and counts as a letter.
const WIDE_LETTER: &str = "一";
/// Each stand-in, and what it stands for.
const STAND_INS: [(&str, &str); 4] =
    [(DOLLAR, "$"), ("$\u{2}", "\\("), ("\u{3}$", "\\)"), (BAR, "|")];

/// What the parser reads in place of the source.
pub struct Prepared<'a> {
    source: &'a str,
    /// As long as the source, but for its very end.
    pub text: String,
}

impl<'a> Prepared<'a> {
    /// `may_be_cut` says that the text could end in the middle of its markup.
    pub fn new(source: &'a str, may_be_cut: bool) -> Self {
        let mut text = source.to_owned();
        mask_dollars(source, &mut text);
        translate_brackets(source, &mut text);
        mask_bars(source, &mut text);
        mask_wide_punctuation(source, &mut text);
        if may_be_cut {
            close_backticks(&mut text);
        }
        Self { source, text }
    }

    /// A parser of the corrected text, as GitHub reads Markdown.
    pub fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, OPTIONS)
    }

    /// The source's own spelling of some parsed text, and where it lies if it is one slice.
    pub fn original<'b>(&self, parsed: &'b str) -> (Cow<'b, str>, Option<usize>)
    where
        'a: 'b,
    {
        let start = parsed.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        if start < self.text.len() {
            return (self.slice(start..start + parsed.len()).into(), Some(start));
        }
        let restore = |text: String, (stand_in, real): &(&str, &str)| text.replace(stand_in, real);
        (STAND_INS.iter().fold(parsed.to_owned(), restore).into(), None)
    }

    /// The source of a range of the corrected text.
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        let edge = |at| self.source.floor_char_boundary(at);
        &self.source[edge(range.start)..edge(range.end)]
    }
}

/// Hides every single dollar sign that is not one of a pair around TeX, such as those of prices.
fn mask_dollars(source: &str, text: &mut String) {
    let bytes = source.as_bytes();
    let before = |at: usize| at.checked_sub(1).map_or(b' ', |at| bytes[at]);
    let after = |at: usize| bytes.get(at + 1).copied().unwrap_or(b' ');
    let singles = source.match_indices('$').map(|(at, _)| at);
    let mut singles =
        singles.filter(|&at| !b"$\\".contains(&before(at)) && after(at) != b'$').peekable();
    while let Some(open) = singles.next() {
        let closes = |&close: &usize| {
            let is_in_word =
                before(open).is_ascii_alphanumeric() || after(close).is_ascii_alphanumeric();
            let starts_variable = b"{(_".contains(&after(close));
            !(is_in_word || starts_variable || is_prose(&source[open + 1..close]))
        };
        if singles.next_if(closes).is_none() {
            text.replace_range(open..=open, DOLLAR);
        }
    }
}

/// Whether the text between two dollar signs is unlike any formula.
fn is_prose(text: &str) -> bool {
    text.starts_with(char::is_whitespace)
        || text.ends_with(|c: char| c.is_whitespace() || "\"(=/:,".contains(c))
        || text.contains(['\n', '`'])
        || text.contains("**")
        || is_price(text)
}

/// Whether the text after a dollar sign is an amount and then a word.
fn is_price(text: &str) -> bool {
    let mut words = text.split(' ');
    let is_amount = |word: &str| word.bytes().all(|b| b.is_ascii_digit() || b".,".contains(&b));
    let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    words.next().is_some_and(is_amount)
        && words.next().is_some_and(is_word)
        && words.next().is_some()
}

/// Makes dollars of `\( \)` on one line, and of `\[ \]` that have their lines to themselves.
fn translate_brackets(source: &str, text: &mut String) {
    let (mut line_start, mut display) = (0, None);
    for line in source.split_inclusive('\n') {
        let mut from = 0;
        while let Some(open) = line[from..].find("\\(").map(|at| from + at)
            && let Some(close) = line[open..].find("\\)").map(|at| open + at)
        {
            if !line[open..close].contains(['`', '$']) && !line[..open].ends_with('\\') {
                for (at, (stand_in, _)) in [open, close].into_iter().zip(&STAND_INS[1..]) {
                    text.replace_range(line_start + at..line_start + at + 2, stand_in);
                }
            }
            from = close + 2;
        }
        let words = line.trim();
        let start = line_start + line.len() - line.trim_start().len();
        if words.starts_with("\\[") || words.is_empty() {
            display = (!words.is_empty()).then_some(start);
        }
        if let Some(open) = display.take_if(|_| words.ends_with("\\]")) {
            for at in [open, start + words.len() - 2] {
                text.replace_range(at..at + 2, "$$");
            }
        }
        line_start += line.len();
    }
}

/// Hides the bars in the code spans of a table's rows. Writers seldom escape them, and GitHub would
/// end the cell there and drop the last one.
fn mask_bars(source: &str, text: &mut String) {
    let mut line_start = 0;
    for line in source.split_inclusive('\n') {
        if line.trim_start_matches([' ', '>']).starts_with('|') {
            for span in code_spans(line) {
                let bars = line[span.clone()].match_indices('|').map(|(at, _)| span.start + at);
                for at in bars.filter(|&at| !line[..at].ends_with('\\')) {
                    text.replace_range(line_start + at..=line_start + at, BAR);
                }
            }
        }
        line_start += line.len();
    }
}

/// Hides wide punctuation on the inside of bold marks. Markdown wants a space on their outside then,
/// which Chinese and Japanese do not have.
fn mask_wide_punctuation(source: &str, text: &mut String) {
    let is_wide = |c: &char| "、。，．：；！？（）「」『』【】《》〈〉“”‘’…".contains(*c);
    let mut line_start = 0;
    for line in source.split_inclusive('\n') {
        let marks = line.match_indices("**").filter(|_| !line.is_ascii());
        let mut code = code_spans(line).peekable();
        for (index, (at, _)) in marks.enumerate() {
            while code.next_if(|span| span.end <= at).is_some() {}
            let inside = match index % 2 {
                _ if code.peek().is_some_and(|span| span.contains(&at)) => None,
                0 => line[at + 2..].chars().next().filter(is_wide).map(|_| at + 2),
                _ => line[..at].chars().next_back().filter(is_wide).map(|c| at - c.len_utf8()),
            };
            if let Some(start) = inside.map(|start| line_start + start) {
                text.replace_range(start..start + WIDE_LETTER.len(), WIDE_LETTER);
            }
        }
        line_start += line.len();
    }
}

/// The code spans of a line with their backticks, up to one that is left open.
pub fn code_spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    let mut next_run = move || {
        let start = from + line[from..].find('`')?;
        from = line.len() - line[start..].trim_start_matches('`').len();
        Some(start..from)
    };
    std::iter::from_fn(move || {
        let open = next_run()?;
        let close = std::iter::from_fn(&mut next_run).find(|run| run.len() == open.len())?;
        Some(open.start..close.end)
    })
}

/// Ends the code span that the last line leaves open, and drops a half-written fence or closer.
fn close_backticks(text: &mut String) {
    let line_start = text.rfind('\n').map_or(0, |at| at + 1);
    let kept = text.trim_end_matches('`').len();
    let (mut open, mut at) = (0, line_start);
    for run in text.as_bytes()[line_start..kept].chunk_by(|&a, &b| (a == b'`') == (b == b'`')) {
        if run[0] == b'`' && open == 0 && !text[..at].ends_with('\\') {
            open = run.len();
        } else if run[0] == b'`' && open == run.len() {
            open = 0;
        }
        at += run.len();
    }
    let is_fence =
        open >= 3 && text[line_start..kept].trim_start_matches([' ', '>']).starts_with("```");
    let is_escaped = open == 0 && text[..kept].ends_with('\\');
    if !is_fence && !is_escaped {
        text.truncate(kept);
        text.push_str(&"`".repeat(open));
    }
}
