//! Searching a transcript from its end to its start, a bounded stretch for each request.

use std::{
    collections::VecDeque,
    fmt,
    time::{Duration, Instant},
};

use ringside_model::{
    error::{Result, bad_request},
    markup::strip_ansi,
    pattern::Pattern,
    text::{WholeText, one_line},
    transcript::{Object, Transcript, object_id},
};
use ringside_protocol::{
    RawRow, SearchHit, SearchQuery, SearchResults, SessionId, limits::VISITED_OBJECTS,
};

/// A request ends at whichever of these it meets first, so that progress shows and cancelling works.
const HITS_PER_REQUEST: usize = 200;
const OBJECTS_PER_REQUEST: usize = 128;
const TIME_PER_REQUEST: Duration = Duration::from_millis(250);

/// A text is searched in windows, each with a margin for matches that cross its edges.
const WINDOW_BYTES: u64 = 64 << 10;
const MARGIN_BYTES: u64 = 4 << 10;
/// Some patterns read the rest of the window again for each match.
const TIME_PER_WINDOW: Duration = Duration::from_secs(3);

const SNIPPET_LEAD_BYTES: usize = 40;
const SNIPPET_BYTES: usize = 200;

/// Everything before this place is still to be searched.
struct Place {
    /// `None` is the newest object.
    key: Option<String>,
    row: usize,
    offset: u64,
    /// Objects passed in a chain that might be a loop.
    steps: usize,
}

impl Place {
    fn end_of(key: Option<String>, steps: usize) -> Self {
        Self { key, row: usize::MAX, offset: u64::MAX, steps }
    }

    fn parse(session: &SessionId, cursor: &str) -> Option<Self> {
        let mut parts = cursor.strip_prefix(session.as_str())?.strip_prefix('.')?.splitn(4, '.');
        Some(Self {
            row: parts.next()?.parse().ok()?,
            offset: parts.next()?.parse().ok()?,
            steps: parts.next()?.parse().ok().filter(|&steps| steps <= VISITED_OBJECTS)?,
            key: Some(parts.next()?.into()),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, row, offset, steps } = self;
        write!(f, "{row}.{offset}.{steps}.{}", key.as_deref().unwrap_or_default())
    }
}

pub fn search(
    session: &SessionId,
    transcript: &dyn Transcript,
    query: &SearchQuery,
) -> Result<SearchResults> {
    let pattern = Pattern::new(query)?;
    let mut place = match &query.cursor {
        Some(cursor) => {
            Place::parse(session, cursor).ok_or_else(|| bad_request("The cursor is not valid."))?
        }
        None => Place::end_of(None, 0),
    };
    let mut search =
        Search { session, pattern: &pattern, hits: Vec::new(), started: Instant::now() };
    let mut progress = None;
    let mut visited = Vec::new();
    while visited.len() < OBJECTS_PER_REQUEST {
        let object = match transcript.skim(place.key.as_deref(), &pattern) {
            Ok(object) => object,
            Err(error) if visited.is_empty() => return Err(error),
            // The hits so far are delivered, and the next request meets the error.
            Err(_) => break,
        };
        if let Some((row, offset)) = search.object(&object, &place)? {
            progress = object.share.map(|share| 1.0 - share.end);
            place = Place { key: Some(object.key), row, offset, ..place };
            break;
        }
        progress = object.share.map(|share| 1.0 - share.start);
        visited.push(object.key);
        let prev = object.prev.filter(|prev| !visited.contains(prev));
        place = Place::end_of(prev, place.steps + usize::from(object.may_repeat));
        if place.key.is_none() || place.steps > VISITED_OBJECTS {
            return Ok(SearchResults { hits: search.hits, cursor: None, progress: Some(1.0) });
        } else if search.is_spent() {
            break;
        }
    }
    Ok(SearchResults { hits: search.hits, cursor: Some(format!("{session}.{place}")), progress })
}

struct Search<'a> {
    session: &'a SessionId,
    pattern: &'a Pattern,
    hits: Vec<SearchHit>,
    started: Instant,
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.hits.len() == HITS_PER_REQUEST || self.started.elapsed() > TIME_PER_REQUEST
    }

    /// Searches an object up to `place`. Returns the row and offset at which it stopped early.
    fn object(&mut self, object: &Object, place: &Place) -> Result<Option<(usize, u64)>> {
        let rows = object.entries.iter().enumerate().take(place.row.saturating_add(1));
        let rows = rows.rev().filter(|(_, entry)| entry.is_searched());
        // A slow read may use up the time, and stopping at once would repeat it for every window.
        let began = Instant::now();
        for (row, entry) in rows {
            let text = entry.whole_text();
            let mut end = text.len().min(if row == place.row { place.offset } else { u64::MAX });
            while end > 0 {
                let (matches, rest) = self.window(&text, end)?;
                self.hits.extend(matches.into_iter().rev().map(|found| SearchHit {
                    object_id: object_id(self.session, &object.key),
                    row: RawRow(row as u32),
                    snippet: found.snippet,
                    offset: found.offset,
                    length: found.length,
                }));
                end = rest;
                if self.hits.len() == HITS_PER_REQUEST || began.elapsed() > TIME_PER_REQUEST {
                    return Ok(Some((row, end)));
                }
            }
        }
        Ok(None)
    }

    /// The last matches that start before `end` in its window, and where the unsearched text ends.
    fn window(&self, text: &WholeText, end: u64) -> Result<(Vec<Match>, u64)> {
        let start = (end - 1) / WINDOW_BYTES * WINDOW_BYTES;
        let margins = start.saturating_sub(MARGIN_BYTES)..start + WINDOW_BYTES + MARGIN_BYTES;
        let (origin, window) = text.window(margins)?;
        let room = HITS_PER_REQUEST - self.hits.len();
        let began = Instant::now();
        let mut last = VecDeque::new();
        for found in self.pattern.regex.find_iter(&window) {
            let offset = origin + found.start() as u64;
            if offset >= end {
                break;
            } else if began.elapsed() > TIME_PER_WINDOW {
                return Err(bad_request("The pattern is too slow on this transcript."));
            } else if offset >= start {
                last.push_back(found);
                last.drain(..last.len().saturating_sub(room));
            }
        }
        let describe = |found: &regex::Match| Match {
            offset: origin + found.start() as u64,
            length: found.len() as u32,
            snippet: snippet(&window, found.start()),
        };
        let matches: Vec<_> = last.iter().map(describe).collect();
        let rest = matches.first().filter(|_| matches.len() == room).map_or(start, |it| it.offset);
        Ok((matches, rest))
    }
}

struct Match {
    offset: u64,
    length: u32,
    snippet: String,
}

fn snippet(text: &str, at: usize) -> String {
    let start = text.ceil_char_boundary(at.saturating_sub(SNIPPET_LEAD_BYTES));
    let end = text.floor_char_boundary(at + 2 * SNIPPET_BYTES);
    let lead = if start > 0 { "…" } else { "" };
    format!("{lead}{}", one_line(&strip_ansi(&text[start..end]), SNIPPET_BYTES))
}
