//! Searching a transcript from a place to one of its ends, a bounded stretch for each request.

use std::{
    borrow::Cow,
    fmt,
    ops::Range,
    time::{Duration, Instant},
};

use ringside_model::{
    calls::{Calls, Showing},
    entry::{Entry, Kind},
    error::{Result, bad_request},
    markup::strip_ansi,
    pattern::Pattern,
    shown::Reading,
    text::one_line,
    transcript::{Object, Transcript, object_id, object_key},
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

/// A raw row, and a byte of its text.
type TextPlace = (usize, u64);
const OBJECT_END: TextPlace = (usize::MAX, u64::MAX);

/// Divides what has been searched from what has not.
struct Frontier {
    /// `None` is the newest object.
    key: Option<String>,
    at: TextPlace,
    /// Objects passed in a chain that might be a loop.
    steps: usize,
}

impl Frontier {
    fn of(session: &SessionId, query: &SearchQuery) -> Result<Self> {
        if let Some(cursor) = &query.cursor {
            return Self::parse(session, cursor)
                .ok_or_else(|| bad_request("The cursor is not valid."));
        }
        match (&query.object_id, query.row) {
            (Some(object), Some(row)) => {
                let key = Some(object_key(session, object)?.into());
                Ok(Self { key, at: (row.0 as usize, 0), steps: 0 })
            }
            (None, None) if !query.forward => Ok(Self { key: None, at: OBJECT_END, steps: 0 }),
            _ => Err(bad_request("A search that starts at a place needs objectId and row.")),
        }
    }

    fn parse(session: &SessionId, cursor: &str) -> Option<Self> {
        let mut parts = cursor.strip_prefix(session.as_str())?.strip_prefix('.')?.splitn(4, '.');
        Some(Self {
            at: (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?),
            steps: parts.next()?.parse().ok().filter(|&steps| steps <= VISITED_OBJECTS)?,
            key: Some(parts.next()?.into()),
        })
    }
}

impl fmt::Display for Frontier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, at: (row, offset), steps } = self;
        write!(f, "{row}.{offset}.{steps}.{}", key.as_deref().unwrap_or_default())
    }
}

pub fn search(
    session: &SessionId,
    transcript: &dyn Transcript,
    query: &SearchQuery,
) -> Result<SearchResults> {
    let (pattern, forward) = (Pattern::new(query)?, query.forward);
    let (mut frontier, placed) = (Frontier::of(session, query)?, query.object_id.is_some());
    let mut search = Search { session, pattern: &pattern, forward, hits: Vec::new() };
    let (started, mut progress, mut visited) = (Instant::now(), None, Vec::new());
    while visited.len() < OBJECTS_PER_REQUEST {
        let object = match transcript.skim(frontier.key.as_deref(), &pattern) {
            Ok(object) => object,
            Err(error) if visited.is_empty() => return Err(error),
            // The hits so far are delivered, and the next request meets the error.
            Err(_) => break,
        };
        let passed = object
            .share
            .map(|it| if forward { it.start..it.end } else { 1.0 - it.end..1.0 - it.start });
        if let Some(at) = search.object(&object, frontier.at)? {
            progress = passed.map(|share| share.start);
            frontier = Frontier { key: Some(object.key), at, ..frontier };
            break;
        }
        progress = passed.map(|share| share.end);
        visited.push(object.key);
        let (key, at) = if forward { (object.next, (0, 0)) } else { (object.prev, OBJECT_END) };
        let steps = frontier.steps + usize::from(object.may_repeat);
        frontier = Frontier { key: key.filter(|key| !visited.contains(key)), at, steps };
        if frontier.key.is_none() || steps > VISITED_OBJECTS {
            return Ok(SearchResults {
                hits: search.hits,
                cursor: None,
                progress: Some(1.0),
                placed,
            });
        } else if started.elapsed() > TIME_PER_REQUEST {
            break;
        }
    }
    Ok(SearchResults {
        hits: search.hits,
        cursor: Some(format!("{session}.{frontier}")),
        progress,
        placed,
    })
}

struct Search<'a> {
    session: &'a SessionId,
    pattern: &'a Pattern,
    forward: bool,
    hits: Vec<SearchHit>,
}

/// The matches that start in one window of a text.
struct Matches<'a> {
    /// The window with its margins, or a call's heading.
    text: Cow<'a, str>,
    /// Where `text` starts in the whole. A heading is no part of that.
    origin: Option<u64>,
    found: Vec<Range<usize>>,
}

impl Search<'_> {
    /// Searches an object from `from` on. Returns where it stopped early.
    fn object(&mut self, object: &Object, from: TextPlace) -> Result<Option<TextPlace>> {
        let (calls, forward) = (Calls::new(&object.entries), self.forward);
        let is_ahead = |places: Range<TextPlace>| {
            if forward { places.end > from } else { places.start < from }
        };
        // A slow read may use up the time, and stopping at once would repeat it for every window.
        let began = Instant::now();
        for (row, entry) in in_order(forward, object.entries.iter().enumerate()) {
            let showing = calls.showing(row);
            if !entry.is_searched() || showing == Showing::Nothing {
                continue;
            }
            let windows = 0..entry.whole_text().len().div_ceil(WINDOW_BYTES).max(1);
            let windows =
                windows.map(|it| (row, it * WINDOW_BYTES)..(row, (it + 1) * WINDOW_BYTES));
            for window in in_order(forward, windows).filter(|window| is_ahead(window.clone())) {
                let Matches { text, origin, found } =
                    self.matches(entry, showing, window.start.1)?;
                for bytes in in_order(forward, found.into_iter()) {
                    let offset = origin.map_or(0, |origin| origin + bytes.start as u64);
                    if !is_ahead((row, offset)..(row, offset + 1)) {
                        continue;
                    }
                    self.hits.push(SearchHit {
                        object_id: object_id(self.session, &object.key),
                        row: RawRow(row as u32),
                        snippet: snippet(&text, bytes.start),
                        offset,
                        length: origin.map_or(0, |_| bytes.len() as u32),
                    });
                    if self.hits.len() == HITS_PER_REQUEST {
                        return Ok(Some((row, offset + u64::from(forward))));
                    }
                }
                if began.elapsed() > TIME_PER_REQUEST {
                    return Ok(Some(if forward { window.end } else { window.start }));
                }
            }
        }
        Ok(None)
    }

    fn matches<'a>(&self, entry: &'a Entry, showing: Showing, start: u64) -> Result<Matches<'a>> {
        let (regex, own) = (&self.pattern.regex, start..start + WINDOW_BYTES);
        let margins = start.saturating_sub(MARGIN_BYTES)..own.end + MARGIN_BYTES;
        let (origin, text) = entry.whole_text().window(margins)?;
        let began = Instant::now();
        let mut found =
            Reading::of(entry).matches(regex, &text, || began.elapsed() < TIME_PER_WINDOW);
        if began.elapsed() >= TIME_PER_WINDOW {
            return Err(bad_request("The pattern is too slow on this transcript."));
        }
        found.retain(|bytes| own.contains(&(origin + bytes.start as u64)));
        // A heading mostly repeats its input, and one match should not count twice.
        if let (Kind::Call(call), Showing::Tool, 0, []) = (&entry.kind, showing, start, &found[..])
        {
            let heading = call.heading();
            let found = Vec::from_iter(regex.find(&heading).map(|found| found.range()));
            return Ok(Matches { text: heading.into(), origin: None, found });
        }
        Ok(Matches { text, origin: Some(origin), found })
    }
}

fn in_order<T>(
    forward: bool,
    mut items: impl DoubleEndedIterator<Item = T>,
) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || if forward { items.next() } else { items.next_back() })
}

fn snippet(text: &str, at: usize) -> String {
    let start = text.ceil_char_boundary(at.saturating_sub(SNIPPET_LEAD_BYTES));
    let end = text.floor_char_boundary(at + 2 * SNIPPET_BYTES);
    let lead = if start > 0 { "…" } else { "" };
    format!("{lead}{}", one_line(&strip_ansi(&text[start..end]), SNIPPET_BYTES))
}
