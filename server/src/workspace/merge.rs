//! A capture in the order of its timestamps, with ties in the order of arrival.
//!
//! A batch is read only when its earliest event is due, so no more is held than the batches that
//! overlap in time.

use std::{cmp::Reverse, collections::BinaryHeap};

use bytes::Bytes;
use ringside_model::{error::Result, text::split_lines};
use serde::Deserialize;

use super::capture::Contents;

const CHUNK_BYTES: usize = 256 << 10;

/// An event's timestamp, its batch, and its place in that batch.
type Order = (i64, u64, usize);

pub struct Merge {
    contents: Contents,
    /// The first event of each batch that is still unread, the earliest last.
    unread: Vec<Order>,
    due: BinaryHeap<Reverse<(Order, Bytes)>>,
}

fn ordered(batch: u64, lines: &Bytes) -> impl Iterator<Item = (Order, Bytes)> {
    #[derive(Deserialize)]
    struct Stamped {
        timestamp: i64,
    }
    split_lines(lines).enumerate().filter_map(move |(place, line)| {
        let Stamped { timestamp } = serde_json::from_slice(line).ok()?;
        Some(((timestamp, batch, place), lines.slice_ref(line)))
    })
}

impl Merge {
    pub fn new(contents: Contents) -> Result<Self> {
        let mut unread = Vec::new();
        for batch in 0.. {
            let Some(lines) = contents.batch(batch)? else { break };
            unread.extend(ordered(batch, &lines).map(|(order, _)| order).min());
        }
        unread.sort_unstable_by_key(|&order| Reverse(order));
        Ok(Self { contents, unread, due: BinaryHeap::new() })
    }

    /// The next few lines; none at the end.
    pub fn next_chunk(&mut self) -> Result<Vec<u8>> {
        let mut chunk = Vec::new();
        while chunk.len() < CHUNK_BYTES {
            let next = self.due.peek().map(|Reverse((order, _))| *order);
            if let Some((_, batch, _)) =
                self.unread.pop_if(|first| next.is_none_or(|next| *first < next))
            {
                let lines = self.contents.batch(batch)?.unwrap_or_default();
                self.due.extend(ordered(batch, &lines).map(Reverse));
            } else if let Some(Reverse((_, line))) = self.due.pop() {
                chunk.extend(line);
            } else {
                break;
            }
        }
        Ok(chunk)
    }
}
