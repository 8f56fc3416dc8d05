//! Stars, titles and bookmarks. They are kept in the store, whatever they are about.

use std::{cmp::Reverse, collections::HashMap};

use ringside_history::{Label, WordFilter};
use ringside_model::{
    deadline::Deadline,
    entry::Kind,
    error::{Result, bad_request},
    paging::ListPage,
    sync::lock,
    text::title_of,
    transcript::{now, object_id, object_key},
};
use ringside_protocol::{
    Bookmark, BookmarkList, BookmarksQuery, Location, NewBookmark, SessionChange, SessionId,
    SessionSummary,
};
use ringside_store::{Mark, Marks, StoredBookmark};

use super::{KnownSession, OwnLibrary};

const BOOKMARKS_PER_PAGE: usize = 100;

impl OwnLibrary {
    pub(super) fn take_in_marks(&self, marks: Vec<(SessionId, Mark)>) {
        let (mut labels, mut bookmarks) = (HashMap::<_, Label>::new(), Vec::new());
        for (key, mark) in marks {
            match mark {
                Mark::Star => labels.entry(key).or_default().is_starred = true,
                Mark::Title(title) => labels.entry(key).or_default().title = Some(title),
                Mark::Bookmark(bookmark) => bookmarks.push((key, bookmark)),
            }
        }
        bookmarks.sort_by_cached_key(|(key, it)| {
            (Reverse(it.saved_at), key.clone(), it.object.clone(), it.row)
        });
        *lock(&self.state.starred) =
            labels.iter().filter(|it| it.1.is_starred).map(|it| it.0.clone()).collect();
        self.history().set_labels(labels);
        let mut known = lock(&self.state.bookmarks);
        if *known != bookmarks {
            *known = bookmarks;
            self.history().note_change();
        }
    }

    fn marks_of(&self, session: &dyn KnownSession) -> Result<Marks> {
        Ok(self.namespace().marks_of(&session.describe(Deadline::NEVER)?.mark_key))
    }

    pub fn change(
        &self,
        session: &dyn KnownSession,
        change: &SessionChange,
    ) -> Result<SessionSummary> {
        if *change == SessionChange::default() {
            return Err(bad_request("Give a title, or whether it is starred."));
        }
        let marks = self.marks_of(session)?;
        match (&change.title, session.stored()) {
            (Some(title), Some(stored)) => stored.rename(title)?,
            (Some(title), None) => marks.set_title(title)?,
            (None, _) => {}
        }
        if change.starred == Some(true) && session.stored().is_none() {
            self.keep(&session.describe(Deadline::NEVER)?.summary.id)?;
        }
        change.starred.map(|is_starred| marks.set_starred(is_starred)).transpose()?;
        self.refresh_stored(Deadline::NEVER)?;
        self.summary(session, Deadline::NEVER)
    }

    pub fn set_bookmark(
        &self,
        id: &SessionId,
        session: &dyn KnownSession,
        new: NewBookmark,
    ) -> Result<Bookmark> {
        let object =
            session.open(Deadline::start())?.read(Some(object_key(id, &new.object_id)?))?;
        let entry = object.entry(new.row)?;
        let excerpt = match &entry.kind {
            Kind::Call(call) if call.speech.is_none() => call.heading(),
            _ => title_of(entry.whole_text().head(4 << 10)),
        };
        let bookmark = StoredBookmark {
            session: id.clone(),
            object: object.key,
            row: new.row,
            note: new.note.trim().into(),
            excerpt,
            saved_at: now(),
        };
        self.marks_of(session)?.set_bookmark(&bookmark)?;
        Ok(on_the_wire(id, bookmark))
    }

    pub fn remove_bookmark(
        &self,
        id: &SessionId,
        session: &dyn KnownSession,
        at: &Location,
    ) -> Result<()> {
        self.marks_of(session)?.remove_bookmark(object_key(id, &at.object_id)?, at.row)
    }

    /// One whose transcript is not here just now is kept, and not listed.
    pub fn bookmarks(&self, query: &BookmarksQuery, deadline: Deadline) -> Result<BookmarkList> {
        self.refresh_stored(deadline)?;
        let filter = WordFilter::new(query.q.as_deref().unwrap_or_default())?;
        let page = ListPage::at(query.cursor.as_deref(), BOOKMARKS_PER_PAGE)?;
        let describe =
            |id: &SessionId| self.library.find(&self.owner, id, deadline)?.describe(deadline);
        let only = query.session_id.as_ref().map(describe).transpose()?;
        let mut all = lock(&self.state.bookmarks).clone();
        all.retain(|(key, _)| only.as_ref().is_none_or(|it| it.mark_key == *key));
        let cursor = page.next_cursor(all.len());
        let page: Vec<_> = page.items(all).collect();

        let moved = self.history().with_marks(&page.iter().map(|(key, _)| key).collect());
        let (mut list, mut summaries) = (BookmarkList::default(), HashMap::new());
        for (key, bookmark) in page {
            let summary = summaries.entry(key.clone()).or_insert_with(|| {
                let found = || describe(moved.get(&key).unwrap_or(&bookmark.session)).ok();
                let found = only.clone().or_else(found).filter(|it| it.mark_key == key);
                found.map(|description| self.history().summary(description))
            });
            let Some(summary) = summary else { continue };
            if filter.admits(
                summary,
                &format!("{} {} {}", bookmark.note, bookmark.excerpt, summary.title),
            ) {
                list.sessions.extend((!list.sessions.contains(summary)).then(|| summary.clone()));
                list.bookmarks.push(on_the_wire(&summary.id, bookmark));
            }
        }
        Ok(BookmarkList { cursor, ..list })
    }
}

fn on_the_wire(id: &SessionId, bookmark: StoredBookmark) -> Bookmark {
    let StoredBookmark { object, row, note, excerpt, saved_at, .. } = bookmark;
    Bookmark {
        session_id: id.clone(),
        object_id: object_id(id, &object),
        row,
        note,
        excerpt,
        saved_at,
    }
}
