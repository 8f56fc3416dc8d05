//! Telling a log's provider, title and date from its two ends.

use std::sync::Arc;

use ringside_model::{
    about::About,
    blob::Blob,
    error::Result,
    json::{self, Fields},
    text::split_lines,
};

use super::{
    lines::{Geometry, Lines},
    long_line::LongLines,
};
use crate::{
    containers::records::{ObjectDecoder, records},
    opening::HEAD_BYTES,
    provider::Provider,
    side_files::SideFiles,
};

const TAIL_BYTES: u64 = 32 << 10;
/// The last time is looked for in ever more of a log's end, until that holds so many lines.
const DATED_BYTES: [u64; 4] = [4 << 10, 128 << 10, 2 << 20, 16 << 20];
const DATED_LINES: usize = 64;

type Recognise<'a> = &'a dyn Fn(&Fields) -> Option<&'static dyn Provider>;

/// The provider and description of a log, or `None` if `blob` is none. It starts with `head`.
pub fn probe(
    blob: Arc<dyn Blob>,
    head: &[u8],
    recognise: Recognise,
) -> Result<Option<(&'static dyn Provider, About)>> {
    let tail_start = blob.size().saturating_sub(TAIL_BYTES).max(head.len() as u64);
    let tail = blob.read(tail_start..blob.size())?;
    let found = if tail_start == head.len() as u64 {
        describe(&[head, &tail].concat(), &[], recognise)
    } else {
        describe(head, &tail, recognise)
    };
    if found.is_some() || tail.is_empty() {
        return Ok(found);
    }
    // Both ends may lie inside long lines.
    let is_record = |object: &Fields| recognise(object).is_some();
    let slice = Lines::new(blob.clone(), Geometry::STANDARD, &is_record)?.slice(0)?;
    match (describe(&slice.held, &[], recognise), slice.long) {
        (None, Some(line)) if head.trim_ascii_start().starts_with(b"{") => Ok(describe(
            LongLines::default().abridge(&*blob, line, false, &is_record)?.held(),
            &[],
            recognise,
        )),
        (found, _) => Ok(found),
    }
}

/// What the head of a log says by itself.
pub fn about_head(head: &[u8], provider: &'static dyn Provider) -> Option<About> {
    Some(describe(head, &[], &|_| Some(provider))?.1)
}

/// What [`probe`] would say of a log whose head says `about`, unless its two ends meet.
pub fn with_tail(
    mut about: About,
    blob: &dyn Blob,
    provider: &dyn Provider,
) -> Result<Option<About>> {
    let Some(start) = blob.size().checked_sub(TAIL_BYTES).filter(|&start| start > HEAD_BYTES)
    else {
        return Ok(None);
    };
    let tail = blob.read(start..blob.size())?;
    for record in whole_records(json::mend(&tail).lines().skip(1)) {
        about.extend(provider.describe(&record));
    }
    Ok(Some(about))
}

/// The time of a log's last record that has one.
pub fn last_time(blob: &dyn Blob, recognise: Recognise) -> Result<Option<i64>> {
    for length in DATED_BYTES {
        let start = blob.size().saturating_sub(length);
        let tail = blob.read(start..blob.size())?;
        let lines: Vec<_> = split_lines(&tail).skip(usize::from(start > 0)).collect();
        let time = lines.iter().rev().take(DATED_LINES).find_map(|line| {
            let line = json::mend(line);
            let records = whole_records([&*line].into_iter());
            records.iter().rev().find_map(|record| recognise(record)?.time(record))
        });
        // Zeros that a crash has left are passed over, but not those of a file that is mostly hole.
        let is_hollow = length > DATED_BYTES[0] && tail.iter().all(|&byte| byte == 0);
        if time.is_some() || start == 0 || lines.len() >= DATED_LINES || is_hollow {
            return Ok(time);
        }
    }
    Ok(None)
}

fn describe(
    head: &[u8],
    tail: &[u8],
    recognise: Recognise,
) -> Option<(&'static dyn Provider, About)> {
    let (head, tail) = (json::mend(head), json::mend(tail));
    // The tail starts in the middle of a line.
    let (head, tail) = (whole_records(head.lines()), whole_records(tail.lines().skip(1)));
    let provider = head.iter().chain(&tail).find_map(recognise)?;
    let mut decoder = ObjectDecoder::new(provider, &SideFiles::default());
    let mut about = About::default();
    for record in &head {
        about.extend(provider.describe(record));
        if about.wants_rows() {
            decoder.record(record).iter().for_each(|entry| about.add_row(entry));
        }
    }
    for record in &tail {
        about.extend(provider.describe(record));
    }
    Some((provider, about))
}

/// The records that start a line. An object further in may be part of a larger document.
fn whole_records<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Fields<'a>> {
    lines.flat_map(|line| records(line, &|_| false).map_while(|record| record)).collect()
}
