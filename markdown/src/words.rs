//! The words that Markdown shows, without its marks.

use std::ops::Range;

use pulldown_cmark::{Event, TagEnd};

use crate::Prepared;

/// Visits each stretch of shown text in reading order, with the bytes of `source` that it comes from.
pub fn visit_shown(source: &str, mut visit: impl FnMut(&str, Range<usize>)) {
    let prepared = Prepared::new(source, false);
    for (event, range) in prepared.parser().into_offset_iter() {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                let (shown, start) = prepared.original(&text);
                visit(&shown, start.map_or(range, |start| start..start + shown.len()));
            }
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {
                visit(prepared.slice(range.clone()), range);
            }
            Event::SoftBreak => visit(" ", range),
            Event::HardBreak => visit("\n", range),
            Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image,
            ) => {}
            Event::End(_) => visit("\n", range.end..range.end),
            Event::Start(_) | Event::Rule | Event::TaskListMarker(_) => {}
        }
    }
}
