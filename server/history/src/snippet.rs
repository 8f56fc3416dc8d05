//! A match with a few words on either side.

use std::ops::Range;

use ringside_model::{markup::strip_ansi, text::one_line};

const LEAD_BYTES: usize = 40;
const SNIPPET_BYTES: usize = 200;

/// One line around these bytes of a text, and where they are in it.
pub fn snippet(text: &str, found: Range<usize>) -> (String, Range<usize>) {
    let start = text.ceil_char_boundary(found.start.saturating_sub(LEAD_BYTES));
    let lead = if start > 0 { "…" } else { "" };
    // A word that is cut only distracts.
    let space = text[start..found.start].find(char::is_whitespace).filter(|_| start > 0);
    let start = start + space.unwrap_or(0);
    let end = text.floor_char_boundary(found.start + 2 * SNIPPET_BYTES);
    let line = |text: &str| format!("{lead}{}", one_line(&strip_ansi(text), SNIPPET_BYTES));
    let snippet = line(&text[start..end]);
    // The dot keeps a space before the match from being trimmed.
    let mark_start = line(&format!("{}.", &text[start..found.start])).len() - 1;
    let mark_end = line(&text[start..found.end.min(end)]).len().max(mark_start);
    let mark = snippet.floor_char_boundary(mark_start)..snippet.floor_char_boundary(mark_end);
    (snippet, mark)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_mark_is_on_the_match_whatever_was_dropped_before_it() {
        let long = "lengthy ".repeat(9);
        for (before, shown) in [
            ("", "pear  tree"),
            ("\n a\t\tb \x1B[1m", "a b "),
            (&long, "…lengthy lengthy lengthy lengthy "),
        ] {
            let text = format!("{before}pear  tree.");
            let (snippet, mark) = super::snippet(&text, before.len()..text.len() - 1);
            assert_eq!(&snippet[mark.clone()], "pear tree");
            assert!(before.is_empty() || snippet[..mark.start] == *shown, "{snippet}");
        }
    }
}
