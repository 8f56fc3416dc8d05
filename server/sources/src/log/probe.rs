//! Telling a log's format and title from its two ends.

use std::sync::Arc;

use ringside_model::{
    blob::Blob,
    error::Result,
    json::{self, Fields},
};

use super::{Geometry, LongLines, lines::Lines};
use crate::formats::{
    About, LogFormat, recognise,
    records::{decode_record, records},
};

pub const HEAD_BYTES: u64 = 64 << 10;
const TAIL_BYTES: u64 = 32 << 10;

/// The format and description of a log, or `None` if `blob` is none. It starts with `head`.
pub fn probe(blob: Arc<dyn Blob>, head: &[u8]) -> Result<Option<(&'static dyn LogFormat, About)>> {
    let tail_start = blob.size().saturating_sub(TAIL_BYTES).max(head.len() as u64);
    let tail = blob.read(tail_start..blob.size())?;
    let found = if tail_start == head.len() as u64 {
        describe(&[head, &tail].concat(), &[])
    } else {
        describe(head, &tail)
    };
    if found.is_some() || tail.is_empty() {
        return Ok(found);
    }
    // Both ends may lie inside long lines.
    let slice = Lines::new(blob.clone(), Geometry::STANDARD)?.slice(0)?;
    match (describe(&slice.held, &[]), slice.long) {
        (None, Some(line)) if head.trim_ascii_start().starts_with(b"{") => {
            Ok(describe(LongLines::default().abridge(&*blob, line, false)?.held(), &[]))
        }
        (found, _) => Ok(found),
    }
}

fn describe(head: &[u8], tail: &[u8]) -> Option<(&'static dyn LogFormat, About)> {
    let (head, tail) = (json::mend(head), json::mend(tail));
    // The tail starts in the middle of a line.
    let (head, tail) = (whole_records(head.lines()), whole_records(tail.lines().skip(1)));
    let format = head.iter().chain(&tail).find_map(recognise)?;
    let mut about = About::default();
    for record in &head {
        format.describe(record, &mut about);
        if about.wants_rows() {
            decode_record(format, record).for_each(|entry| about.offer_row(&entry));
        }
    }
    for record in &tail {
        format.describe(record, &mut about);
    }
    Some((format, about))
}

/// The records that start a line. An object further in may be part of a larger document.
fn whole_records<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Fields<'a>> {
    lines.flat_map(|line| records(line).map_while(|record| record)).collect()
}
