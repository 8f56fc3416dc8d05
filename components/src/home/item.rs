//! The items of Home's list, and how each kind of answer becomes them.

use std::ops::Range;

use ringside_protocol::{
    Bookmark, BookmarkList, HistoryHit, HistoryResults, ObjectId, RawRow, SessionId, SessionList,
    SessionSummary,
};

use crate::{
    list::keep_counts,
    paged::{Batch, Listed},
};

/// The hits that are asked for in each transcript. The last only tells that there are more.
pub const HITS_PER_SESSION: usize = 4;

/// One item. Each that is no transcript belongs to the transcript before it.
#[derive(Clone, Debug, PartialEq)]
pub enum HomeItem {
    /// A transcript.
    Session(Box<SessionSummary>),
    /// A match.
    Hit(HistoryHit),
    /// Stands for the rest of a transcript's matches.
    MoreHits(SessionId),
    /// A bookmark.
    Bookmark(Bookmark),
}

/// Where an item leads. It stays the same while a transcript grows.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// To a transcript's end.
    Session(SessionId),
    /// To some bytes of a raw row's text, highlighted.
    Hit(SessionId, ObjectId, RawRow, Range<u64>),
    /// To Find in a transcript.
    AllHits(SessionId),
    /// To a raw row.
    Row(SessionId, ObjectId, RawRow),
}

impl Link {
    /// The transcript that it opens.
    pub fn session(&self) -> &SessionId {
        let (Self::Session(id) | Self::Hit(id, ..) | Self::AllHits(id) | Self::Row(id, ..)) = self;
        id
    }
}

/// How much of the history an answer covers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// The share of the transcripts that has been searched.
    pub progress: f64,
    /// Why something was left out.
    pub problem: Option<String>,
}

impl HomeItem {
    /// Its summary, if it is a transcript.
    pub fn session(&self) -> Option<&SessionSummary> {
        if let Self::Session(summary) = self { Some(summary) } else { None }
    }

    /// Its summary to change, if it is a transcript.
    pub fn session_mut(&mut self) -> Option<&mut SessionSummary> {
        if let Self::Session(summary) = self { Some(summary) } else { None }
    }

    fn of(summary: SessionSummary) -> Self {
        Self::Session(Box::new(summary))
    }
}

impl Listed for HomeItem {
    type Key = Link;

    fn key(&self) -> Link {
        match self {
            Self::Session(summary) => Link::Session(summary.id.clone()),
            Self::Hit(HistoryHit { session_id, object_id, row, offset, length, .. }) => {
                let bytes = *offset..offset.saturating_add((*length).into());
                Link::Hit(session_id.clone(), object_id.clone(), *row, bytes)
            }
            Self::MoreHits(id) => Link::AllHits(id.clone()),
            Self::Bookmark(it) => Link::Row(it.session_id.clone(), it.object_id.clone(), it.row),
        }
    }

    /// A long transcript is searched over several answers, each of which names it again.
    fn append(items: &mut Vec<Self>, more: Vec<Self>) {
        for item in more {
            let under = items.iter().rev().take_while(|item| item.session().is_none()).count();
            let above = items.iter().rev().nth(under).and_then(Self::session);
            match item {
                Self::Session(summary) if above.is_some_and(|it| it.id == summary.id) => {}
                Self::Hit(_) if under == HITS_PER_SESSION => {}
                Self::Hit(hit) if under + 1 == HITS_PER_SESSION => {
                    items.push(Self::MoreHits(hit.session_id));
                }
                item => items.push(item),
            }
        }
    }

    fn inherit(new: &mut [Self], old: &[Self]) {
        let old = old.iter().filter_map(Self::session);
        keep_counts(new.iter_mut().filter_map(Self::session_mut), old);
    }
}

impl From<SessionList> for Batch<HomeItem, Coverage> {
    fn from(SessionList { sessions, cursor, .. }: SessionList) -> Self {
        let items = sessions.into_iter().map(HomeItem::of).collect();
        Self { items, cursor, about: Coverage::default() }
    }
}

impl From<HistoryResults> for Batch<HomeItem, Coverage> {
    fn from(HistoryResults { hits, sessions, cursor, progress, problems }: HistoryResults) -> Self {
        let (mut items, mut hits) = (Vec::new(), hits.into_iter().peekable());
        for summary in sessions {
            let id = summary.id.clone();
            items.push(HomeItem::of(summary));
            let own = std::iter::from_fn(|| hits.next_if(|hit| hit.session_id == id));
            items.extend(own.map(HomeItem::Hit));
        }
        Self { items, cursor, about: Coverage { progress, problem: problems.into_iter().next() } }
    }
}

impl From<BookmarkList> for Batch<HomeItem, Coverage> {
    fn from(BookmarkList { bookmarks, sessions, cursor }: BookmarkList) -> Self {
        let under_its_session = |bookmark: Bookmark| {
            let summary = sessions.iter().find(|summary| summary.id == bookmark.session_id)?;
            Some([HomeItem::of(summary.clone()), HomeItem::Bookmark(bookmark)])
        };
        let items = bookmarks.into_iter().filter_map(under_its_session).flatten().collect();
        Self { items, cursor, about: Coverage::default() }
    }
}
