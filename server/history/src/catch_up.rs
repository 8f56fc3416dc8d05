//! Reading transcripts into digests, and keeping the cache in step with the list.

use std::{
    collections::HashSet,
    mem,
    ops::Bound,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use ringside_model::{
    deadline::Deadline,
    sync::{CORES, lock},
    transcript::is_recent,
};
use ringside_protocol::SessionSummary;

use crate::{
    cache::{Record, RecordToSave},
    digest::{Digest, Digester},
    find::TIME_PER_REQUEST,
    grams::{GramFilter, GramSet},
    history::History,
    priority::Priority,
    session::{Description, Sessions, Source},
    table::{Item, Signature, Wanted},
};

/// What has been read is saved after this long.
const BATCH_TIME: Duration = Duration::from_millis(200);
/// Each may hold an object that is several megabytes long.
const THREADS: usize = 4;
/// Each new line has a log's last object read again, so that gets one part in so many of the time.
const GROWN_DUTY: u32 = 200;

/// What has been read of one transcript, and is not yet saved.
struct Unsaved {
    item: Arc<Item>,
    digest: Option<Digest>,
    filters: Vec<(Box<str>, GramFilter)>,
    starts_over: bool,
}

impl History {
    /// Reads on for a moment in the transcripts that are not digested yet, newest first. Tells
    /// whether there may be more to read.
    pub fn catch_up(&self, sessions: &dyn Sessions) -> bool {
        let (revision, removed) = {
            let mut table = self.table();
            (table.revision, mem::take(&mut table.removed))
        };
        if !removed.is_empty() {
            // What stays is swept by a later run.
            _ = self.cache.forget(&removed);
        }
        if *lock(&self.caught_up_at) == Some(revision) || self.is_being_searched() {
            return false;
        }
        let began = Instant::now();
        let skips_grown = lock(&self.grown_due_at).is_some_and(|due| began < due);
        let has_grown = |item: &Item| {
            is_recent(item.changed_at) && item.digest.as_ref().is_some_and(|it| it.rest.is_none())
        };
        let admits = |item: &Item| !(item.is_examined() || (skips_grown && has_grown(item)));
        let wanted = Wanted { tier: None, signature: Signature::default(), admits: &admits };
        let mut has_met_grown = false;
        let mut from = Bound::Unbounded;
        let unread = std::iter::from_fn(|| {
            let item = self.table().next(from.as_ref(), &wanted)?;
            from = Bound::Excluded(item.rank());
            has_met_grown |= has_grown(&item);
            Some(item)
        });
        let has_read = self.examine(sessions, unread, Priority::Background);
        if has_met_grown {
            *lock(&self.grown_due_at) = Some(began + began.elapsed().min(BATCH_TIME) * GROWN_DUTY);
        }
        *lock(&self.caught_up_at) = (!has_read && !skips_grown).then_some(revision);
        has_read
    }

    /// Keeps the background from reading for a moment.
    pub(crate) fn note_search(&self) {
        *lock(&self.searched_at) = Some(Instant::now());
    }

    /// A low priority alone would still take a share of the cores from a search.
    fn is_being_searched(&self) -> bool {
        lock(&self.searched_at).is_some_and(|at| at.elapsed() < 2 * TIME_PER_REQUEST)
    }

    /// Removes from the cache the transcripts that went while no server was running.
    pub fn sweep_cache(&self, sessions: &dyn Sessions) {
        let mut known = self.cache.locations().unwrap_or_default();
        known.retain(|(id, _)| self.table().get(id).is_none());
        let gone = known.into_iter().filter(|(_, location)| sessions.has_gone(location));
        self.table().removed.extend(gone.map(|(id, _)| id).collect::<Vec<_>>());
    }

    /// These summaries with their counts, however long that takes.
    pub fn counted(
        &self,
        sessions: &dyn Sessions,
        summaries: Vec<SessionSummary>,
    ) -> Vec<SessionSummary> {
        let item = |summary: &SessionSummary| self.table().get(&summary.id).cloned();
        let unread = || summaries.iter().filter_map(item).filter(|item| !item.is_examined());
        while self.examine(sessions, unread(), Priority::Search) {}
        let counted =
            |summary| item(&summary).map_or(summary, |item| self.present(sessions, &item));
        summaries.into_iter().map(counted).collect()
    }

    /// The transcript with its digest, which is complete unless the time has run out.
    pub(crate) fn digested(
        &self,
        sessions: &dyn Sessions,
        item: Arc<Item>,
        until: Instant,
    ) -> Arc<Item> {
        let mut grams = (!item.is_examined() && self.cache.is_available()).then(GramSet::new);
        let read = self.read(sessions, item.clone(), grams.as_mut(), until);
        self.save(sessions, read.into_iter().collect());
        self.table().get(&item.id).cloned().unwrap_or(item)
    }

    /// Reads and saves one batch. Tells whether there was anything to read.
    fn examine(
        &self,
        sessions: &dyn Sessions,
        unread: impl Iterator<Item = Arc<Item>> + Send,
        priority: Priority,
    ) -> bool {
        let mut unread = unread.peekable();
        if unread.peek().is_none() {
            return false;
        }
        let (unread, until) = (Mutex::new(unread), Instant::now() + BATCH_TIME);
        let (is_cached, seen) = (self.cache.is_available(), Mutex::new(HashSet::new()));
        let batch = priority.run_on(THREADS.min(*CORES), || {
            let (mut grams, mut batch) = (is_cached.then(GramSet::new), Vec::new());
            while let Some(item) = { lock(&unread).next() } {
                // One whose date moves it down is met again.
                if lock(&seen).insert(item.id.clone()) {
                    batch.extend(self.read(sessions, item, grams.as_mut(), until));
                }
                if Instant::now() > until {
                    break;
                }
            }
            batch
        });
        self.save(sessions, batch);
        self.table().revision += 1;
        true
    }

    /// `None` if the cache knew all of it.
    fn read(
        &self,
        sessions: &dyn Sessions,
        item: Arc<Item>,
        grams: Option<&mut GramSet>,
        until: Instant,
    ) -> Option<Unsaved> {
        let item = Some(self.recalled(item)).filter(|item| !item.is_examined())?;
        item.wait_until_settled();
        let item = self.described(sessions, item);
        let mut read = Unsaved::of(item.clone());
        let Some(description) = item.description.as_ref().filter(|_| !item.is_examined()) else {
            return Some(read);
        };
        let (id, version) = (&item.id, item.version.content);
        let holds = |it: &&Digest| it.version == version || sessions.has_only_grown(id, &it.cursor);
        let known = item.digest.as_deref().filter(holds);
        let digest = sessions.open(id, Deadline::NEVER).and_then(|transcript| {
            let mut digester = Digester {
                transcript: &*transcript,
                bytes: description.summary.bytes.unwrap_or(0),
                grams: grams.filter(|_| description.has_exact_version),
                filters: Vec::new(),
                turns: Vec::new(),
            };
            let digest = digester.read_on(known, version, until)?;
            read.filters = digester.filters;
            Ok(digest)
        });
        // A search of it meets the same error, and tells of it.
        read.starts_over = known.is_none() || digest.is_err();
        read.digest = Some(digest.unwrap_or_else(|_| Digest::uncounted(version)));
        Some(read)
    }

    /// Saves what is known of these transcripts already.
    pub(crate) fn save_descriptions(
        &self,
        sessions: &dyn Sessions,
        items: impl Iterator<Item = Arc<Item>>,
    ) {
        self.save(sessions, items.map(Unsaved::of).collect());
    }

    fn save(&self, sessions: &dyn Sessions, batch: Vec<Unsaved>) {
        let is_kept = |read: &&Unsaved| read.item.source != Source::Demo;
        let entries: Vec<_> =
            batch.iter().filter(is_kept).map(|read| read.entry(sessions)).collect();
        let is_saved = entries.is_empty() || self.cache.save(&entries).is_ok();
        for Unsaved { item, digest, .. } in batch {
            let Some(mut digest) = digest else { continue };
            if !is_saved {
                digest.objects.iter_mut().for_each(|object| object.filter = None);
            }
            self.table().set_digest(&item.id, Some(Arc::new(digest)));
        }
    }
}

impl Unsaved {
    fn of(item: Arc<Item>) -> Self {
        Self { item, digest: None, filters: Vec::new(), starts_over: false }
    }

    fn entry(&self, sessions: &dyn Sessions) -> RecordToSave<'_> {
        let Self { item, filters, starts_over, .. } = self;
        // The store describes its own transcripts for nothing.
        let is_worth_keeping = |it: &&Description| {
            !it.is_provisional && !it.summary.stored && it.summary.problem.is_none()
        };
        let record = Record {
            version: item.version,
            description: item.description.as_deref().filter(is_worth_keeping),
            digest: self.digest.as_ref().or(item.digest.as_deref()).filter(|it| !it.is_uncounted),
        };
        RecordToSave {
            id: &item.id,
            location: sessions.location(&item.id),
            record,
            filters,
            starts_over: *starts_over,
        }
    }
}
