//! Every transcript that the server knows, behind one list and one way to open them.

use std::{cmp::Reverse, sync::Arc};

use ringside_protocol::{
    SessionId, SessionList, SessionSummary, SessionsQuery, limits::SESSIONS_PER_PAGE,
};

use crate::{
    blob::Deadline,
    catalog::{Catalog, Found, Origin},
    demo,
    error::{Result, bad_request, no_transcript},
    transcript::Transcript,
};

/// Transcripts looked at for one page of a filtered list.
const EXAMINED_PER_PAGE: usize = 5 * SESSIONS_PER_PAGE;

pub struct Library {
    pub catalog: Catalog,
    pub shows_demo: bool,
}

/// A transcript that is known to exist.
pub enum Source {
    Demo,
    File(Arc<Found>),
}

/// A place in the list: newest first, then by id.
type Rank = (Reverse<i64>, SessionId);

impl Source {
    fn rank(&self) -> Rank {
        match self {
            Self::Demo => (Reverse(0), demo::id()),
            Self::File(found) => (Reverse(found.updated_at), found.id.clone()),
        }
    }

    fn file_name(&self) -> String {
        match self {
            Self::Demo => String::new(),
            Self::File(found) => found.name(),
        }
    }
}

impl Library {
    pub fn find(&self, id: &SessionId) -> Result<Source> {
        if self.shows_demo && *id == demo::id() {
            return Ok(Source::Demo);
        }
        self.catalog.find(id).map(Source::File).ok_or_else(no_transcript)
    }

    pub fn open(&self, source: &Source, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        match source {
            Source::Demo => demo::open(),
            Source::File(found) => self.catalog.open(found, deadline),
        }
    }

    /// The transcript that `source` calls `name`.
    pub fn relative(&self, source: &Source, name: &str) -> Option<SessionId> {
        match source {
            Source::Demo => None,
            Source::File(found) => self.catalog.scan().relative(found, name),
        }
    }

    /// A transcript's summary, and whether it belongs in the list.
    pub fn summary(&self, source: &Source) -> Result<(SessionSummary, bool)> {
        match source {
            Source::Demo => Ok((demo::summary()?, true)),
            Source::File(found) => Ok(self.catalog.summary(found)),
        }
    }

    pub fn list(&self, query: &SessionsQuery) -> Result<SessionList> {
        let after = query.cursor.as_deref().map(parse_cursor).transpose()?;
        let filter = query.q.as_deref().unwrap_or_default().to_lowercase();
        let scan = if after.is_some() { self.catalog.scan() } else { self.catalog.rescan() };
        let files = scan.files.values().filter(|found| found.origin > Origin::Companion);
        let mut sources: Vec<_> = (files.cloned().map(Source::File))
            .chain(self.shows_demo.then_some(Source::Demo))
            .filter(|source| after.as_ref().is_none_or(|after| source.rank() > *after))
            .collect();
        sources.sort_by_cached_key(Source::rank);

        let mut list = SessionList::default();
        for (source, examined) in sources.iter().zip(1..) {
            let (summary, is_listed) = self.summary(source)?;
            let project = summary.project.as_deref().unwrap_or_default();
            let words =
                format!("{} {project} {}", summary.title, source.file_name()).to_lowercase();
            if is_listed && filter.split_whitespace().all(|word| words.contains(word)) {
                list.sessions.push(summary);
            }
            if list.sessions.len() == SESSIONS_PER_PAGE || examined == EXAMINED_PER_PAGE {
                let (Reverse(updated_at), id) = source.rank();
                list.cursor = (examined < sources.len()).then(|| format!("{updated_at}.{id}"));
                break;
            }
        }
        Ok(list)
    }
}

fn parse_cursor(cursor: &str) -> Result<Rank> {
    let parse =
        |(updated_at, id): (&str, &str)| Some((Reverse(updated_at.parse().ok()?), id.into()));
    cursor.split_once('.').and_then(parse).ok_or_else(|| bad_request("The cursor is not valid."))
}
