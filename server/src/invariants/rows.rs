//! What the checks of files and of events both ask of rows.

use ringside_model::{entry::Entry, transcript::Object};
use ringside_protocol::{Cursor, Page, limits::PAGE_BYTES};
use ringside_sources::providers::ringside::write_entry;

use crate::page::Pager;

/// Everything about each raw row, with its whole text.
pub fn spelled<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<String> {
    let spell = |entry| {
        let mut line = Vec::new();
        write_entry(&mut line, entry).expect("a row can be written");
        String::from_utf8(line).expect("a row is written in UTF-8")
    };
    entries.into_iter().map(spell).collect()
}

/// An object's pages from its end, which must be within their limit and leave no raw row out.
pub fn pages(outline: &Object, entries: &[Entry]) -> Vec<Page> {
    let session = "s".into();
    let pager = Pager::new(&session, outline, entries);
    let earlier = |page: &Page| Some(pager.page(Cursor::Before(page.next_before_row?)));
    let mut end = entries.len();
    let check = |page: &Page| {
        let range = page.source_range;
        assert!(range.end.0 as usize == end && (range.start < range.end || entries.is_empty()));
        assert!(page.rows.is_sorted_by(|a, b| a.raw_end <= b.raw_start), "rows overlap");
        assert!(serde_json::to_vec(page).is_ok_and(|json| json.len() <= PAGE_BYTES));
        end = range.start.0 as usize;
    };
    std::iter::successors(Some(pager.page(Cursor::End)), earlier).inspect(check).collect()
}
