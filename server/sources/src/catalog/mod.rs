//! The transcripts that are read in place: which there are, and how to open one.

mod archiving;
mod description;
mod refresh;
mod scan;
mod subagents;
mod summary;
mod walk;
mod watch;

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex},
    time::Instant,
};

use bytes::Bytes;
use ringside_model::{
    blob::FileStamp,
    deadline::Deadline,
    error::{Result, not_found, unavailable},
    sync::lock,
    transcript::Transcript,
};
use ringside_protocol::SessionId;

use self::{description::Descriptions, refresh::Refresher};
pub use self::{
    refresh::{Changed, Urgency},
    scan::{Found, Origin, Scan, path_id},
    summary::FileSummary,
    walk::Unreachable,
};
use crate::{
    agent::Root,
    containers::log::{Geometry, Log, LogCheckpoint, LogSeries, LongLines},
    copy::KeptCopy,
    disk::{Disk, file_error, stamp_of},
    registry::{FileKind, LogFile, Providers},
    session::SessionFile,
};

/// The logs of which it is remembered what they are. Each may hold a few kilobytes.
const IDENTIFIED_LOGS: usize = 512;

/// What a file was found to be, and the version of it that was looked at.
type Identified = ((Option<String>, Vec<FileStamp>), Arc<FileKind>);

/// What an import made of a file that cannot be read in place.
#[derive(Clone)]
pub struct ImportedFile {
    /// The first transcript in it, which is where links to the file lead.
    pub id: Option<SessionId>,
    /// Why the import failed, if it did.
    pub problem: Option<String>,
}

/// The sessions under some paths, and what is known of each. Its clones share that.
#[derive(Clone)]
pub struct Catalog {
    /// The sizes that logs are read by.
    pub geometry: Geometry,
    providers: Providers,
    roots: Arc<[Root]>,
    disk: Disk,
    long_lines: LongLines,
    scan: Arc<Mutex<Arc<Scan>>>,
    refresher: Arc<Mutex<Refresher>>,
    copies: Arc<Mutex<Vec<Arc<dyn KeptCopy>>>>,
    contents: Arc<Mutex<HashMap<SessionId, Identified>>>,
    descriptions: Arc<Descriptions>,
    imported: Arc<HashMap<SessionId, ImportedFile>>,
    /// For each of those imports, the file.
    imported_from: Arc<HashMap<SessionId, SessionId>>,
}

impl Catalog {
    /// Walks the files and folders in `roots`.
    pub fn new(
        providers: Providers,
        roots: impl IntoIterator<Item: Into<Root>>,
        disk: Disk,
    ) -> Self {
        let (began, roots) =
            (Instant::now(), roots.into_iter().map(Into::into).collect::<Arc<[_]>>());
        Self {
            scan: Arc::new(Mutex::new(Arc::new(Scan::new(providers, &roots, &[], None)))),
            refresher: Arc::new(Mutex::new(Refresher::after_walk(began))),
            providers,
            roots,
            geometry: Geometry::STANDARD,
            disk,
            long_lines: LongLines::default(),
            copies: Arc::default(),
            contents: Arc::default(),
            descriptions: Arc::default(),
            imported: Arc::default(),
            imported_from: Arc::default(),
        }
    }

    /// The same, for work that no reader waits for. What that reads is not counted.
    pub fn in_background(&self) -> Self {
        Self { disk: self.disk.uncounted(), ..self.clone() }
    }

    /// The bytes read from files so far.
    pub fn bytes_read(&self) -> u64 {
        self.disk.bytes_read()
    }

    /// What was there at the last look.
    pub fn scan(&self) -> Arc<Scan> {
        lock(&self.scan).clone()
    }

    /// What has this id. The folders are looked at again if it is not known.
    pub fn find(&self, id: &SessionId) -> Option<Arc<Found>> {
        let find = || self.scan().files.get(id).cloned();
        find().or_else(|| {
            self.refresh(Urgency::Asked);
            find()
        })
    }

    /// Remembers what came of importing a file, for its summary and for links to it.
    pub fn note_import(&mut self, found: &Found, imported: ImportedFile) {
        let source = imported.id.clone().map(|id| (id, found.id.clone()));
        Arc::make_mut(&mut self.imported_from).extend(source);
        Arc::make_mut(&mut self.imported).insert(found.id.clone(), imported);
    }

    /// The file here that a stored transcript was imported from.
    pub fn source_of(&self, stored: &SessionId) -> Option<Arc<Found>> {
        self.scan().files.get(self.imported_from.get(stored)?).cloned()
    }

    /// The transcript that `from` calls `name`.
    pub fn relative(&self, from: &Found, name: &str) -> Option<SessionId> {
        let id = self.scan().relative(from, name)?.id.clone();
        self.imported.get(&id).map_or(Some(id), |imported| imported.id.clone())
    }

    /// Opens a session for one request.
    pub fn open(&self, found: &Found, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let (file, content) = self.look_at(found, deadline)?;
        match &*content {
            FileKind::Log(kind) => match &self.scan().series(found)[..] {
                [_] => Ok(Box::new(self.log(&file, kind, self.geometry)?)),
                logs => Ok(Box::new(self.open_series(logs, kind, &file)?)),
            },
            FileKind::Claimed(session) => session.open(&file),
            FileKind::NeedsImport => Err(unavailable(self.import_problem(found))),
            FileKind::Foreign(error) | FileKind::Broken(error) => Err(error.clone()),
        }
    }

    fn log(&self, file: &SessionFile, kind: &LogFile, sizes: Geometry) -> Result<Log> {
        let log =
            Log::open(kind.converted(file)?.blob, kind.provider, sizes, self.long_lines.clone())?;
        Ok(log.with_side_files(file.side_files()))
    }

    /// The last log stands, and of the others only what it goes on from.
    fn open_series(
        &self,
        logs: &[&Found],
        kind: &LogFile,
        opened: &SessionFile,
    ) -> Result<LogSeries> {
        let (mut series, mut base) = (Vec::new(), None);
        for found in logs.iter().rev() {
            let file = SessionFile::open(&self.disk_of(found), &found.path, opened.deadline)?;
            let alias = self.providers.alias(&found.path);
            let standing = match base.take_if(|(name, _)| *name == alias) {
                Some((_, bytes)) => Some(bytes),
                None => series.is_empty().then_some(u64::MAX),
            };
            if standing.is_some() {
                base = self.identify(found, &file)?.about().and_then(|it| it.continues.clone());
            }
            series.push((self.log(&file, kind, self.geometry)?, standing.unwrap_or(0)));
        }
        Ok(LogSeries::new(series.into_iter().rev()))
    }

    /// The state of a session's files, which differs once the session has changed.
    pub fn stamps(&self, found: &Found) -> Result<Vec<FileStamp>> {
        if found.copy.is_some() {
            let now = self.scan().files.get(&found.id).map(|it| it.version);
            let version = now.ok_or_else(|| not_found("This session has been deleted."))?;
            return Ok(vec![FileStamp { identity: version, size: 0, modified: 0 }]);
        }
        let own = found.path.metadata().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                not_found(format!("{} has been deleted or moved.", found.path.display()))
            }
            _ => file_error(&found.path, &error),
        })?;

        let scan = self.scan();
        let logs = scan.series(found).into_iter().filter(|log| log.id != found.id);
        let others = found.other_files.iter().chain(logs.map(|log| &log.path));
        let others = others.filter_map(|path| path.metadata().ok());
        Ok([own].into_iter().chain(others).map(|metadata| stamp_of(&metadata)).collect())
    }

    /// Whether a reader who has come as far as `cursor` may hold rows that a log no longer has.
    pub fn is_replaced_since(&self, found: &Found, cursor: &str) -> Result<bool> {
        let Some(checkpoint) = LogCheckpoint::parse(cursor) else { return Ok(false) };
        let scan = self.scan();
        let last = scan.series(found).pop().unwrap_or(found);
        Ok(last.copy.is_none()
            && !checkpoint.is_start_of(&self.disk.open(&last.path, Deadline::start())?)?)
    }

    /// Whether it is a log, which has at most gained lines since its stream was at `cursor`.
    pub fn has_only_grown(&self, found: &Found, cursor: &str) -> bool {
        LogCheckpoint::parse(cursor).is_some()
            && found.copy.is_none()
            && self.scan().series(found).len() == 1
            && self.is_replaced_since(found, cursor) == Ok(false)
    }

    fn import_problem(&self, found: &Found) -> String {
        self.imported.get(&found.id).and_then(|it| it.problem.clone()).unwrap_or_else(|| {
            format!(
                "{} cannot be read in place. Give it to `ringside import`.",
                found.path.display()
            )
        })
    }

    /// What a file is. The answer is kept until the file changes.
    pub fn content(&self, found: &Found) -> Result<Arc<FileKind>> {
        Ok(self.look_at(found, Deadline::start())?.1)
    }

    fn disk_of(&self, found: &Found) -> Disk {
        let mut disk = self.disk.clone();
        disk.copy.clone_from(&found.copy);
        disk
    }

    fn look_at(&self, found: &Found, deadline: Deadline) -> Result<(SessionFile, Arc<FileKind>)> {
        let disk = self.disk_of(found);
        if let Some(held) = &found.in_database {
            // Closing a database's file would end the locks that this process has on it.
            let file = SessionFile::new(&disk, &found.path, Arc::new(Bytes::new()), deadline);
            return Ok((file, held.content.clone()));
        }
        let other_stamps =
            found.other_files.iter().flat_map(|it| it.metadata()).map(|it| stamp_of(&it)).collect();
        let file = SessionFile { other_stamps, ..SessionFile::open(&disk, &found.path, deadline)? };
        let content = self.identify(found, &file)?;
        Ok((file, content))
    }

    fn identify(&self, found: &Found, file: &SessionFile) -> Result<Arc<FileKind>> {
        let version = (file.blob.version(), file.other_stamps.clone());
        let known = lock(&self.contents).get(&found.id).cloned();
        let grown = match &known {
            Some((of, content)) if *of == version => return Ok(content.clone()),
            Some((_, content)) if let FileKind::Log(log) = &**content => log.grown(file),
            _ => None,
        };
        let content = Arc::new(match grown {
            Some(log) => FileKind::Log(Box::new(log)),
            None => self.providers.identify(file)?,
        });
        let mut contents = lock(&self.contents);
        let is_log = |(_, content): &Identified| matches!(**content, FileKind::Log(..));
        if contents.len().is_multiple_of(IDENTIFIED_LOGS) {
            contents.retain(|_, known| !is_log(known));
        }
        contents.insert(found.id.clone(), (version, content.clone()));
        Ok(content)
    }
}
