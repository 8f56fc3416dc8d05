//! What takes more than a look at a log's two ends: its first prompt, its date and its name.
//!
//! Only the list asks for these, so no page waits for them. Each is kept while it holds.

use std::{
    collections::HashMap,
    mem,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use ringside_model::{
    about::About,
    blob::{Blob, FileStamp},
    deadline::Deadline,
    error::Result,
    facts::{Fact, TitleRank},
    hash::fingerprint,
    json::{self, Json},
    sync::lock,
    transcript::Transcript,
};
use ringside_protocol::SessionId;

use super::{
    Catalog, Found, Scan,
    scan::{InDatabase, version_of},
};
use crate::{
    containers::log::{Geometry, last_time},
    disk::stamp_of,
    provider::NameIndex,
    registry::FileKind,
};

/// A first prompt usually lies just past the head that has been read already.
const SLICES: Geometry = Geometry { slice: 128 << 10, ..Geometry::STANDARD };
/// How many of them one summary reads: of a log that has shown nothing yet, and of one that has
/// some title. The next summary goes on from there.
const SLICES_FOR_ANY_TITLE: usize = 2048;
const SLICES_FOR_A_BETTER: usize = 64;
/// Of an index of names, the newest are read.
const NAME_BYTES: u64 = 32 << 20;

type Names = Arc<HashMap<String, String>>;

#[derive(Default)]
pub struct Descriptions {
    openings: Mutex<HashMap<SessionId, FirstRows>>,
    dates: Mutex<HashMap<SessionId, (u64, i64)>>,
    names: Mutex<HashMap<PathBuf, NamesRead>>,
    /// The native ids whose names have changed.
    renamed: Mutex<Vec<String>>,
}

/// An index of names, as it last was.
#[derive(Clone)]
struct NamesRead {
    index: NameIndex,
    stamp: Option<FileStamp>,
    names: Names,
}

/// What the rows of a log say, as far as they have been read.
#[derive(Clone, Default)]
struct FirstRows {
    about: About,
    /// The object that was read last.
    key: Option<String>,
    /// The session's version when no more had to be read.
    finished: Option<u64>,
}

impl Descriptions {
    pub fn keep_only(&self, scan: &Scan) {
        lock(&self.openings).retain(|id, _| scan.files.contains_key(id));
        lock(&self.dates).retain(|id, _| scan.files.contains_key(id));
    }
}

impl FirstRows {
    fn read_on(
        &mut self,
        log: &dyn Transcript,
        first_key: String,
        version: Option<u64>,
    ) -> Result<()> {
        let mut key = self.key.take().unwrap_or(first_key);
        for count in 1..=SLICES_FOR_ANY_TITLE {
            let object = log.read(Some(&key))?;
            object.entries.iter().for_each(|entry| self.about.add_row(entry));
            self.key = Some(object.key);
            match object.next.filter(|_| self.about.wants_rows()) {
                Some(_) if self.about.has_conversation() && count >= SLICES_FOR_A_BETTER => break,
                Some(next) => key = next,
                None => {
                    self.finished = version;
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Catalog {
    /// What a session says about itself. It is empty for a file that cannot be read in place.
    pub fn about(&self, found: &Found) -> About {
        let Ok((file, content)) = self.look_at(found, Deadline::start()) else {
            return About::default();
        };
        let mut about = content.about().cloned().unwrap_or_default();
        let provider = match (&*content, &found.in_database) {
            (FileKind::Log(kind), _) => kind.provider,
            (_, Some(held)) => held.provider,
            _ => return about,
        };
        if about.wants_rows() {
            let mut rows = lock(&self.descriptions.openings).remove(&found.id).unwrap_or_default();
            let (finished, version) =
                (rows.finished, Some(fingerprint((found.version, file.blob.stamp()))));
            rows.about.is_subagent = about.is_subagent;
            let mut read = || match &*content {
                FileKind::Log(kind) => self
                    .log(&file, kind, SLICES)
                    .and_then(|log| rows.read_on(&log, log.first_key(), version)),
                _ => self
                    .open(found, file.deadline)
                    .and_then(|it| rows.read_on(&*it, it.locate(0.0)?.0, version)),
            };
            // A key that is no longer known shows that the file was replaced.
            if finished != version && read().is_err() {
                rows = FirstRows::default();
            }
            about.add_rows_of(&rows.about);
            lock(&self.descriptions.openings).insert(found.id.clone(), rows);
        }
        let names = provider.name_index(&found.path).map(|index| self.names(index));
        let name =
            names.as_ref().zip(about.native_id.as_ref()).and_then(|(names, id)| names.get(id));
        let name = name
            .or_else(|| names.as_ref().and(found.copy.as_ref()?.label().heading.title.as_ref()));
        about.extend(name.and_then(|name| Fact::title(TitleRank::Chosen, name)));
        about
    }

    /// An index that cannot be read has no names.
    fn names(&self, index: NameIndex) -> Names {
        let stamp = index.path.metadata().ok().as_ref().map(stamp_of);
        let known = lock(&self.descriptions.names).get(&index.path).cloned();
        if let Some(known) = known.as_ref().filter(|known| known.stamp == stamp) {
            return known.names.clone();
        }
        let names = Arc::new(self.read_names(&index).unwrap_or_default());
        if let Some(NamesRead { names: before, .. }) = known {
            let ids = names.keys().chain(before.keys());
            let renamed = ids.filter(|&id| names.get(id) != before.get(id));
            lock(&self.descriptions.renamed).extend(renamed.cloned());
        }
        let read = NamesRead { index, stamp, names: names.clone() };
        lock(&self.descriptions.names).insert(read.index.path.clone(), read);
        names
    }

    fn read_names(&self, index: &NameIndex) -> Result<HashMap<String, String>> {
        let file = self.disk.open(&index.path, Deadline::start())?;
        let bytes = file.read(file.size().saturating_sub(NAME_BYTES)..file.size())?;
        let source = json::mend(&bytes);
        let records = source.trim_start_matches('\u{FEFF}').lines().filter_map(Json::parse);
        let named = records.map(Json::fields).map(|it| (it.text(index.id), it.text(index.name)));
        Ok(named.map(|(id, name)| (id.into(), name.into())).collect())
    }

    /// The files whose sessions an index has named otherwise since the last call.
    pub(super) fn take_renamed(&self) -> Vec<SessionId> {
        let known: Vec<_> = lock(&self.descriptions.names).values().cloned().collect();
        known.into_iter().for_each(|read| drop(self.names(read.index)));
        let (scan, renamed) = (self.scan(), mem::take(&mut *lock(&self.descriptions.renamed)));
        renamed.iter().flat_map(|name| scan.named(name)).map(|found| found.id.clone()).collect()
    }

    /// Differs once a session's own files have changed, as far as the last refresh knows.
    pub fn content_version(&self, found: &Found) -> u64 {
        let scan = self.scan();
        let versions: Vec<_> = scan.series(found).iter().map(|log| log.version).collect();
        fingerprint((versions, self.geometry.slice))
    }

    /// The same, by a look at the files.
    pub fn content_version_now(&self, found: &Found) -> Option<u64> {
        let version = |log: &&Found| match log.in_database.as_deref() {
            _ if log.copy.is_some() => Some(log.version),
            Some(InDatabase { provider, native_id, .. }) => {
                let held = provider.sessions(&log.path, Some(native_id)).ok()?;
                Some(held.iter().find(|it| it.native_id == *native_id)?.version)
            }
            None => {
                let others = log.other_files.iter().flat_map(|it| it.metadata());
                Some(version_of(
                    &[log.path.metadata().ok()?].into_iter().chain(others).collect::<Vec<_>>(),
                ))
            }
        };
        let scan = self.scan();
        let versions: Option<Vec<_>> = scan.series(found).iter().map(version).collect();
        Some(fingerprint((versions?, self.geometry.slice)))
    }

    /// Differs once something else that its summary depends on has changed.
    pub fn context_version(&self, found: &Found) -> u64 {
        let name = self.providers.name_index(&found.path).and_then(|index| {
            let known = lock(&self.descriptions.names).get(&index.path).map(|it| it.names.clone());
            let names = known.unwrap_or_else(|| self.names(index));
            names.get(&self.providers.alias(&found.path)).cloned()
        });
        fingerprint((found.origin, name, self.scan().has_successor(found)))
    }

    /// When a session's files last changed. No record is likely to be later.
    pub fn changed_at(&self, found: &Found) -> i64 {
        self.scan().series(found).iter().map(|log| log.updated_at).max().unwrap_or_default()
    }

    /// The time of a session's last record, else that of its file.
    pub fn updated_at(&self, found: &Found) -> i64 {
        let scan = self.scan();
        let found = scan.series(found).pop().unwrap_or(found);
        let version = found.version;
        let known = lock(&self.descriptions.dates).get(&found.id).copied();
        if let Some((_, date)) = known.filter(|(of, _)| *of == version) {
            return date;
        }
        let of_log = || {
            let file = self.disk_of(found).blob(&found.path, Deadline::start()).ok()?;
            last_time(&*file, &|record| self.providers.recognise(record)).ok()?
        };
        let of_any_file = || {
            let (file, content) = self.look_at(found, Deadline::start()).ok()?;
            let FileKind::Log(kind) = &*content else { return None };
            (!kind.conversions.is_empty() || !found.is_named_like_log()).then_some(())?;
            last_time(&*kind.converted(&file).ok()?.blob, &|_| Some(kind.provider)).ok()?
        };
        let date = found
            .is_named_like_log()
            .then(of_log)
            .flatten()
            .or_else(of_any_file)
            .unwrap_or(found.updated_at);
        lock(&self.descriptions.dates).insert(found.id.clone(), (version, date));
        date
    }
}
