//! Getting text out of agents' wrappers, and safely into Markdown.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::Regex;

/// A code block that `code` cannot break out of.
pub fn fence(code: &str, language: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_matches(['\n', '\r']))
}

/// The line that ends a code block which `markdown` leaves open, as an interrupted reply may.
pub fn missing_fence(markdown: &str) -> Option<&str> {
    markdown.lines().fold(None, |open: Option<&str>, line| {
        let marks = line.trim_start_matches(' ');
        let rest = marks.trim_start_matches(if marks.starts_with('~') { '~' } else { '`' });
        let (fence, indent) = (&line[..line.len() - rest.len()], line.len() - marks.len());
        match open {
            _ if indent > 3 || fence.len() < indent + 3 => open,
            Some(open) if fence[indent..].starts_with(open.trim()) && rest.trim().is_empty() => {
                None
            }
            None if !rest.contains('`') => Some(fence),
            _ => open,
        }
    })
}

/// A program's output as a code block, or nothing if it printed nothing.
pub fn fence_output(output: &str) -> String {
    let output = strip_ansi(output);
    if output.trim().is_empty() { String::new() } else { fence(output.trim_end(), "") }
}

/// Text on one line that Markdown shows as it is.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped.extend(r"\`*_[]<>&#$~|".contains(c).then_some('\\'));
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

static ANSI_SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1B(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1B]*(?:\x07|\x1B\\)|[ -/]*[0-~])")
        .expect("the pattern is valid")
});

/// Where a terminal's control sequences lie.
pub fn ansi_sequences(text: &str) -> impl Iterator<Item = Range<usize>> {
    ANSI_SEQUENCE.find_iter(text).map(|found| found.range())
}

/// Removes a terminal's control sequences.
pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    if text.contains('\x1B') { ANSI_SEQUENCE.replace_all(text, "") } else { text.into() }
}

/// An XML-like wrapper that an agent put around text.
pub struct Element<'a> {
    /// The name in its tags.
    pub name: &'a str,
    /// What stands between them.
    pub content: &'a str,
    /// What follows the closing one.
    pub after: &'a str,
}

/// The element that `text` opens with. One that is never closed takes the rest.
pub fn leading_element(text: &str) -> Option<Element<'_>> {
    let tag = text.trim_start().strip_prefix('<')?;
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let (name, attributes) = tag.split_at(tag.find(|c| !is_name(c))?);
    if name.is_empty() || !attributes.starts_with(['>', ' ']) {
        return None;
    }
    let (_, inside) = attributes.split_once('>')?;
    let (content, after) = inside.split_once(&format!("</{name}>")).unwrap_or((inside, ""));
    Some(Element { name, content, after })
}

/// What the first element of this name holds, or the empty string.
pub fn element<'a>(text: &'a str, name: &str) -> &'a str {
    let found = text.find(&format!("<{name}>")).and_then(|at| leading_element(&text[at..]));
    found.map_or("", |element| element.content.trim())
}

/// The parts that have something in them, with `separator` between.
pub fn join<S: AsRef<str>>(parts: impl IntoIterator<Item = S>, separator: &str) -> String {
    let mut joined = String::new();
    for part in parts.into_iter().filter(|part| !part.as_ref().trim().is_empty()) {
        if !joined.is_empty() {
            joined.push_str(separator);
        }
        joined.push_str(part.as_ref());
    }
    joined
}

/// The base64 in an image's `data:` address.
pub fn data_url(url: &str) -> Option<String> {
    Some(url.strip_prefix("data:image/")?.split_once(";base64,")?.1.to_owned())
}
