//! The transcripts that are read in place: which there are, and how to open one.

mod scan;
mod walk;

use std::{
    collections::{HashMap, HashSet},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ringside_model::{
    blob::FileStamp,
    deadline::Deadline,
    error::{Result, not_found, unavailable},
    sync::lock,
    transcript::{Transcript, is_recent},
};
use ringside_protocol::{SessionId, SessionSummary};

pub use self::{
    scan::{Found, Origin, Scan, path_id},
    walk::Unreachable,
};
use crate::{
    containers::log::{Geometry, Log, LogCheckpoint, LongLines},
    disk::{Disk, file_error, stamp_of},
    registry::{FileKind, Providers},
    session::SessionFile,
};

/// What a file was found to be, and the version of it that was looked at.
type Identified = (Option<String>, Arc<FileKind>);

/// What an import made of a file that cannot be read in place.
pub struct ImportedFile {
    /// The first transcript in it, which is where links to the file lead.
    pub id: Option<SessionId>,
    /// Why the import failed, if it did.
    pub problem: Option<String>,
}

/// The sessions under some paths, and what is known of each.
pub struct Catalog {
    /// The sizes that logs are read by.
    pub geometry: Geometry,
    providers: Providers,
    roots: Vec<PathBuf>,
    disk: Disk,
    long_lines: LongLines,
    scan: Mutex<Arc<Scan>>,
    contents: Mutex<HashMap<SessionId, Identified>>,
    imported: HashMap<SessionId, ImportedFile>,
    /// For each of those imports, the file.
    imported_from: HashMap<SessionId, SessionId>,
}

impl Catalog {
    /// Walks the files and folders in `roots`.
    pub fn new(providers: Providers, roots: Vec<PathBuf>) -> Self {
        Self {
            scan: Mutex::new(Arc::new(Scan::new(providers, &roots))),
            providers,
            roots,
            geometry: Geometry::STANDARD,
            disk: Disk::default(),
            long_lines: LongLines::default(),
            contents: Mutex::default(),
            imported: HashMap::new(),
            imported_from: HashMap::new(),
        }
    }

    /// The bytes read from files so far.
    pub fn bytes_read(&self) -> u64 {
        self.disk.bytes_read()
    }

    /// What was there at the last look.
    pub fn scan(&self) -> Arc<Scan> {
        lock(&self.scan).clone()
    }

    /// Looks at the folders again, but into no file other than a database.
    pub fn rescan(&self) -> Arc<Scan> {
        let scan = Arc::new(Scan::new(self.providers, &self.roots));
        lock(&self.contents).retain(|id, _| scan.files.contains_key(id));
        *lock(&self.scan) = scan.clone();
        scan
    }

    /// What has this id. The folders are looked at again if it is not known.
    pub fn find(&self, id: &SessionId) -> Option<Arc<Found>> {
        let find = |scan: Arc<Scan>| scan.files.get(id).cloned();
        find(self.scan()).or_else(|| find(self.rescan()))
    }

    /// Remembers what came of importing a file, for its summary and for links to it.
    pub fn note_import(&mut self, found: &Found, imported: ImportedFile) {
        self.imported_from.extend(imported.id.clone().map(|id| (id, found.id.clone())));
        self.imported.insert(found.id.clone(), imported);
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
            FileKind::Log(provider, _) => {
                let log = Log::open(
                    file.blob.clone(),
                    *provider,
                    self.geometry,
                    self.long_lines.clone(),
                )?;
                Ok(Box::new(log.with_side_files(file.side_files())))
            }
            FileKind::Claimed(session) => session.open(&file),
            FileKind::NeedsImport => Err(unavailable(self.import_problem(found))),
            FileKind::Foreign(error) | FileKind::Broken(error) => Err(error.clone()),
        }
    }

    /// The state of a session's files, which differs once the session has changed.
    pub fn stamps(&self, found: &Found) -> Result<Vec<FileStamp>> {
        let own = found.path.metadata().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                not_found(format!("{} has been deleted or moved.", found.path.display()))
            }
            _ => file_error(&found.path, &error),
        })?;
        let known = || lock(&self.contents).get(&found.id).map(|(_, content)| content.clone());
        let content = found.in_database.clone().or_else(known);
        let others = content.as_deref().and_then(FileKind::claimed).map(|it| &it.other_files);
        let others = others.into_iter().flatten().filter_map(|path| path.metadata().ok());
        Ok([own].into_iter().chain(others).map(|metadata| stamp_of(&metadata)).collect())
    }

    /// Whether a reader who has come as far as `cursor` may hold rows that a log no longer has.
    pub fn is_replaced_since(&self, found: &Found, cursor: &str) -> Result<bool> {
        let Some(checkpoint) = LogCheckpoint::parse(cursor) else { return Ok(false) };
        Ok(!checkpoint.is_start_of(&self.disk.open(&found.path, Deadline::start())?)?)
    }

    /// A file's summary, and whether it belongs in the list.
    pub fn summary(&self, found: &Found) -> (SessionSummary, bool) {
        let mut summary = SessionSummary {
            id: found.id.clone(),
            title: found.name(),
            updated_at: found.updated_at,
            project: None,
            cwd: None,
            bytes: found.size,
            parent: None,
            problem: None,
            stored: false,
            active: is_recent(found.updated_at),
            workspace: false,
        };
        let is_named = found.origin == Origin::Named;
        let is_expected = found.should_be_transcript();
        let content = self.content(found).unwrap_or_else(|error| FileKind::Broken(error).into());
        if let Some(about) = content.about() {
            summary.title = about.title().map_or(summary.title, Into::into);
            summary.project = about.project.clone();
            summary.parent = about.parent.as_ref().and_then(|it| self.relative(found, it));
        }
        let (is_listed, problem) = match &*content {
            FileKind::Log(..) | FileKind::Claimed(_) => {
                let is_subagent = content.about().is_some_and(|about| about.is_subagent);
                let has_caller = is_subagent && summary.parent.is_some();
                (is_named || !(has_caller || self.is_continued(found, &content)), None)
            }
            FileKind::NeedsImport => {
                let imported = self.imported.get(&found.id);
                let is_listed = imported.map_or(is_expected, |it| it.problem.is_some());
                (is_listed, Some(self.import_problem(found)))
            }
            FileKind::Foreign(error) => (is_expected, Some(error.to_string())),
            FileKind::Broken(error) => (true, Some(error.to_string())),
        };
        (SessionSummary { problem, ..summary }, is_listed && found.origin > Origin::Companion)
    }

    fn import_problem(&self, found: &Found) -> String {
        self.imported.get(&found.id).and_then(|it| it.problem.clone()).unwrap_or_else(|| {
            format!(
                "{} cannot be read in place. Give it to `ringside import`.",
                found.path.display()
            )
        })
    }

    fn is_continued(&self, found: &Found, content: &FileKind) -> bool {
        if content.claimed().is_none_or(|session| session.chain_names.is_empty()) {
            return false;
        }
        let scan = self.scan();
        scan.continued.get_or_init(|| self.continued(&scan)).contains(&found.path)
    }

    /// The files that a later one leads to. Of a loop, the file that changed last is not among them.
    fn continued(&self, scan: &Scan) -> HashSet<PathBuf> {
        let mut files: Vec<_> = scan.files.values().filter(|it| !it.is_named_like_log()).collect();
        files.sort_by_key(|found| std::cmp::Reverse((found.updated_at, &found.path)));
        let contents: HashMap<&Path, _> =
            files.iter().filter_map(|it| Some((&*it.path, self.content(it).ok()?))).collect();
        let prev = |path: &Path| {
            let later = contents.get(path)?.claimed()?;
            let (&prev, earlier) = contents.get_key_value(later.predecessor.as_deref()?)?;
            let mut names = earlier.claimed()?.chain_names.iter();
            names.any(|name| later.chain_names.contains(name)).then_some(prev)
        };
        let (mut earlier, mut seen) = (HashSet::new(), HashSet::new());
        for newest in files.iter().map(|found| &*found.path) {
            let mut at = newest;
            while let Some(before) = prev(at).filter(|&before| seen.insert(at) && before != newest)
            {
                earlier.insert(before.to_owned());
                at = before;
            }
        }
        earlier
    }

    /// What a file is. The answer is kept until the file changes.
    pub fn content(&self, found: &Found) -> Result<Arc<FileKind>> {
        Ok(self.look_at(found, Deadline::start())?.1)
    }

    fn look_at(&self, found: &Found, deadline: Deadline) -> Result<(SessionFile, Arc<FileKind>)> {
        let file = SessionFile::open(&self.disk, &found.path, deadline)?;
        if let Some(content) = &found.in_database {
            return Ok((file, content.clone()));
        }
        let version = file.blob.version();
        let known = lock(&self.contents).get(&found.id).filter(|it| it.0 == version).cloned();
        if let Some((_, content)) = known {
            return Ok((file, content));
        }
        let content = Arc::new(self.providers.identify(&file)?);
        lock(&self.contents).insert(found.id.clone(), (version, content.clone()));
        Ok((file, content))
    }
}
