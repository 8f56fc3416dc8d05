//! Searching a transcript from a place to one of its ends, a bounded stretch for each request.

use std::{
    borrow::Cow,
    cell::LazyCell,
    fmt,
    ops::Range,
    time::{Duration, Instant},
};

use ringside_model::{
    calls::{Calls, Showing},
    entry::{Entry, Kind},
    error::{Result, bad_cursor, bad_request},
    pattern::Pattern,
    shown::{Reading, Shown},
    transcript::{Object, Transcript, object_id, object_key},
};
use ringside_protocol::{
    HistoryHit, RawRow, Role, SearchQuery, SearchResults, SessionId, limits::VISITED_OBJECTS,
};

use crate::{index::Index, snippet::snippet};

/// A request ends at whichever of these it meets first, so that progress shows and cancelling works.
pub(crate) const HITS_PER_REQUEST: usize = 200;
const OBJECTS_PER_REQUEST: usize = 128;
pub(crate) const TIME_PER_REQUEST: Duration = Duration::from_millis(250);

/// A text is searched in windows, each with a margin for matches that cross its edges.
const WINDOW_BYTES: u64 = 64 << 10;
const MARGIN_BYTES: u64 = 4 << 10;
/// Some patterns read the rest of the window again for each match.
const TIME_PER_WINDOW: Duration = Duration::from_secs(3);

/// A raw row, and a byte of its text.
type TextPlace = (usize, u64);
const OBJECT_END: TextPlace = (usize::MAX, u64::MAX);

/// Divides what has been searched from what has not.
pub(crate) struct Frontier {
    /// `None` is the newest object.
    key: Option<String>,
    at: TextPlace,
    /// Objects passed in a chain that might be a loop.
    steps: usize,
}

impl Frontier {
    pub const END: Self = Self { key: None, at: OBJECT_END, steps: 0 };

    fn of(session: &SessionId, query: &SearchQuery) -> Result<Self> {
        if let Some(cursor) = &query.cursor {
            let own = cursor.strip_prefix(session.as_str()).and_then(|it| it.strip_prefix('.'));
            return own.and_then(Self::parse).ok_or_else(bad_cursor);
        }
        match (&query.object_id, query.row) {
            (Some(object), Some(row)) => {
                let key = Some(object_key(session, object)?.into());
                Ok(Self { key, at: (row.0 as usize, 0), steps: 0 })
            }
            (None, None) if !query.forward => Ok(Self::END),
            _ => Err(bad_request("A search that starts at a place needs objectId and row.")),
        }
    }

    pub fn parse(cursor: &str) -> Option<Self> {
        let mut parts = cursor.splitn(4, '.');
        Some(Self {
            at: (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?),
            steps: parts.next()?.parse().ok().filter(|&steps| steps <= VISITED_OBJECTS)?,
            key: Some(parts.next()?).filter(|key| !key.is_empty()).map(Into::into),
        })
    }

    /// Moves on to the first object that may match, if there is one.
    pub fn past_ruled_out(self, index: Option<&Index>, forward: bool) -> Option<Self> {
        let Some(index) = index else { return Some(self) };
        let key = index.candidate(self.key.as_deref(), forward)?;
        Some(if key == self.key { self } else { Self { key, at: edge(forward), ..self } })
    }
}

impl fmt::Display for Frontier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, at: (row, offset), steps } = self;
        write!(f, "{row}.{offset}.{steps}.{}", key.as_deref().unwrap_or_default())
    }
}

/// Where the search of an object starts.
fn edge(forward: bool) -> TextPlace {
    if forward { (0, 0) } else { OBJECT_END }
}

/// The next stretch of Find.
pub(crate) fn find(
    session: &SessionId,
    transcript: &dyn Transcript,
    query: &SearchQuery,
    pattern: &Pattern,
    index: Option<&Index>,
) -> Result<SearchResults> {
    let search = Search {
        session,
        pattern,
        index,
        forward: query.forward,
        wants: &|_, _| true,
        hits_per_row: usize::MAX,
        most_hits: HITS_PER_REQUEST,
        until: Instant::now() + TIME_PER_REQUEST,
    };
    let start = Frontier::of(session, query)?.past_ruled_out(index, query.forward);
    let stretch = start.map(|start| search.run(transcript, start)).transpose()?.unwrap_or_default();
    Ok(SearchResults {
        hits: stretch.hits.into_iter().map(Into::into).collect(),
        progress: if stretch.rest.is_some() { stretch.progress } else { Some(1.0) },
        cursor: stretch.rest.map(|frontier| format!("{session}.{frontier}")),
        placed: query.object_id.is_some(),
    })
}

/// What to look for in one transcript, and when to stop.
pub(crate) struct Search<'a> {
    pub session: &'a SessionId,
    pub pattern: &'a Pattern,
    pub index: Option<&'a Index<'a>>,
    pub forward: bool,
    /// Takes a row's speaker and time.
    pub wants: &'a dyn Fn(Role, Option<i64>) -> bool,
    pub hits_per_row: usize,
    pub most_hits: usize,
    pub until: Instant,
}

/// What one request has searched of a transcript.
#[derive(Default)]
pub(crate) struct Stretch {
    pub hits: Vec<HistoryHit>,
    /// Where to go on, unless it has reached the end.
    pub rest: Option<Frontier>,
    pub progress: Option<f64>,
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
    pub fn run(&self, transcript: &dyn Transcript, mut frontier: Frontier) -> Result<Stretch> {
        let (forward, mut stretch, mut visited) = (self.forward, Stretch::default(), Vec::new());
        while visited.len() < OBJECTS_PER_REQUEST {
            let object = match transcript.skim(frontier.key.as_deref(), self.pattern) {
                Ok(object) => object,
                Err(error) if visited.is_empty() => return Err(error),
                // The hits so far are delivered, and the next request meets the error.
                Err(_) => break,
            };
            let passed = object
                .share
                .map(|it| if forward { it.start..it.end } else { 1.0 - it.end..1.0 - it.start });
            if let Some(at) = self.object(&object, frontier.at, &mut stretch.hits)? {
                stretch.progress = passed.map(|share| share.start);
                frontier = Frontier { key: Some(object.key), at, ..frontier };
                break;
            }
            stretch.progress = passed.map(|share| share.end);
            visited.push(object.key);
            let key = if forward { object.next } else { object.prev };
            let steps = frontier.steps + usize::from(object.may_repeat);
            let next = key.filter(|key| !visited.contains(key) && steps <= VISITED_OBJECTS);
            let next = next.map(|key| Frontier { key: Some(key), at: edge(forward), steps });
            let Some(next) = next.and_then(|it| it.past_ruled_out(self.index, forward)) else {
                return Ok(stretch);
            };
            frontier = next;
            if Instant::now() > self.until {
                break;
            }
        }
        Ok(Stretch { rest: Some(frontier), ..stretch })
    }

    /// Searches an object from `from` on. Returns where it stopped early.
    fn object(
        &self,
        object: &Object,
        from: TextPlace,
        hits: &mut Vec<HistoryHit>,
    ) -> Result<Option<TextPlace>> {
        let (calls, forward) = (Calls::new(&object.entries), self.forward);
        let is_ahead = |places: Range<TextPlace>| {
            if forward { places.end > from } else { places.start < from }
        };
        // A slow read may use up the time, and stopping at once would repeat it for every window.
        let began = Instant::now();
        'rows: for (row, entry) in in_order(forward, object.entries.iter().enumerate()) {
            let (showing, earlier_hits) = (calls.showing(row), hits.len());
            let role =
                if matches!(showing, Showing::Spoken(_)) { Role::Assistant } else { entry.role() };
            if !entry.is_searched() || showing == Showing::Nothing || !(self.wants)(role, entry.at)
            {
                continue;
            }
            let windows = window_starts(entry).map(|it| (row, it)..(row, it + WINDOW_BYTES));
            for window in in_order(forward, windows).filter(|window| is_ahead(window.clone())) {
                let Matches { text, origin, found } =
                    self.matches(entry, showing, window.start.1)?;
                let shown = LazyCell::new(|| origin.and(Shown::new(Reading::of(entry), &text)));
                for bytes in in_order(forward, found.into_iter()) {
                    let offset = origin.map_or(0, |origin| origin + bytes.start as u64);
                    if !is_ahead((row, offset)..(row, offset + 1)) {
                        continue;
                    }
                    let as_shown =
                        shown.as_ref().and_then(|it| Some((&*it.text, it.place_of(&bytes)?)));
                    let (around, place) = as_shown.unwrap_or((&text, bytes.clone()));
                    let (snippet, mark) = snippet(around, place);
                    hits.push(HistoryHit {
                        session_id: self.session.clone(),
                        object_id: object_id(self.session, &object.key),
                        row: RawRow(row as u32),
                        role,
                        at: entry.at,
                        undone: entry.undone,
                        snippet,
                        mark_start: mark.start as u32,
                        mark_end: mark.end as u32,
                        offset,
                        length: origin.map_or(0, |_| bytes.len() as u32),
                        position: object
                            .share
                            .map(|it| it.position_of(row as f64, object.entries.len() as u32)),
                    });
                    if hits.len() == self.most_hits {
                        return Ok(Some((row, offset + u64::from(forward))));
                    } else if hits.len() - earlier_hits == self.hits_per_row {
                        continue 'rows;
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
        let (origin, text) = window_at(entry, start)?;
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

fn window_starts(entry: &Entry) -> impl DoubleEndedIterator<Item = u64> {
    (0..entry.whole_text().len().div_ceil(WINDOW_BYTES).max(1)).map(|index| index * WINDOW_BYTES)
}

/// A window with its margins, and where those start.
fn window_at(entry: &Entry, start: u64) -> Result<(u64, Cow<'_, str>)> {
    entry
        .whole_text()
        .window(start.saturating_sub(MARGIN_BYTES)..start + WINDOW_BYTES + MARGIN_BYTES)
}

/// Every text in which a search of this row can match.
pub(crate) fn visit_texts(entry: &Entry, mut visit: impl FnMut(&str)) -> Result<()> {
    if let Kind::Call(call) = &entry.kind {
        visit(&call.heading());
    }
    for start in window_starts(entry).filter(|_| entry.is_searched()) {
        let (_, text) = window_at(entry, start)?;
        visit(&text);
        Reading::of(entry).shown(&text).inspect(|shown| visit(shown));
    }
    Ok(())
}

fn in_order<T>(
    forward: bool,
    mut items: impl DoubleEndedIterator<Item = T>,
) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || if forward { items.next() } else { items.next_back() })
}
