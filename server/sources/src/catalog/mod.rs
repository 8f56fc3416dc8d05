//! The transcripts that are read in place: which there are, and how to open one.

mod identify;
mod scan;
mod walk;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ringside_protocol::{SessionId, SessionSummary};

pub use self::{
    identify::{Content, identify},
    scan::{Found, Origin, Scan, path_id, source_name},
};
use crate::{
    chain::Chain,
    disk::Disk,
    log::{Geometry, Log, LongLines},
};
use ringside_model::{
    blob::Blob,
    deadline::Deadline,
    error::{Result, unavailable},
    sync::lock,
    transcript::{Transcript, is_recent},
};

/// What a file was found to be, and the version of it that was looked at.
type Identified = (Option<String>, Arc<Content>);

/// What an import made of a file that cannot be read in place.
pub struct ImportedFile {
    /// The first transcript in it, which is where links to the file lead.
    pub id: Option<SessionId>,
    pub problem: Option<String>,
}

pub struct Catalog {
    pub geometry: Geometry,
    roots: Vec<PathBuf>,
    pub disk: Disk,
    long_lines: LongLines,
    scan: Mutex<Arc<Scan>>,
    contents: Mutex<HashMap<SessionId, Identified>>,
    imported: HashMap<SessionId, ImportedFile>,
    /// For each of those imports, the file.
    imported_from: HashMap<SessionId, SessionId>,
}

impl Catalog {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self {
            scan: Mutex::new(Arc::new(Scan::new(&roots))),
            roots,
            geometry: Geometry::STANDARD,
            disk: Disk::default(),
            long_lines: LongLines::default(),
            contents: Mutex::default(),
            imported: HashMap::new(),
            imported_from: HashMap::new(),
        }
    }

    pub fn scan(&self) -> Arc<Scan> {
        lock(&self.scan).clone()
    }

    /// Looks at the folders again, but into no file.
    pub fn rescan(&self) -> Arc<Scan> {
        let scan = Arc::new(Scan::new(&self.roots));
        lock(&self.contents).retain(|id, _| scan.files.contains_key(id));
        *lock(&self.scan) = scan.clone();
        scan
    }

    pub fn find(&self, id: &SessionId) -> Option<Arc<Found>> {
        let find = |scan: Arc<Scan>| scan.files.get(id).cloned();
        find(self.scan()).or_else(|| find(self.rescan()))
    }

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

    pub fn open(&self, found: &Found, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let (blob, content) = self.look_at(found, deadline)?;
        match &*content {
            Content::Log(format, _) => {
                Ok(Box::new(Log::open(blob, *format, self.geometry, self.long_lines.clone())?))
            }
            Content::Snapshot(link, _) => {
                let (newest, link, disk) = (found.path.clone(), link.clone(), self.disk.clone());
                Ok(Box::new(Chain { newest, link, disk, deadline }))
            }
            Content::Packed => Err(unavailable(self.import_problem(found))),
            Content::Foreign(error) | Content::Broken(error) => Err(error.clone()),
        }
    }

    /// A file's summary, and whether it belongs in the list.
    pub fn summary(&self, found: &Found) -> (SessionSummary, bool) {
        let mut summary = SessionSummary {
            id: found.id.clone(),
            title: found.name(),
            updated_at: found.updated_at,
            project: None,
            cwd: None,
            bytes: Some(found.size),
            parent: None,
            problem: None,
            stored: false,
            active: is_recent(found.updated_at),
            workspace: false,
        };
        let is_named = found.origin == Origin::Named;
        let is_expected = found.should_be_transcript();
        let content = self.content(found).unwrap_or_else(|error| Content::Broken(error).into());
        if let Content::Log(_, about) | Content::Snapshot(_, about) = &*content {
            summary.title = about.title().map_or(summary.title, Into::into);
            summary.project = about.project.clone();
            summary.parent = about.parent.as_ref().and_then(|it| self.relative(found, it));
        }
        let (is_listed, problem) = match &*content {
            Content::Log(_, about) => {
                (is_named || !about.is_subagent || summary.parent.is_none(), None)
            }
            Content::Snapshot(..) => (is_named || !self.is_earlier_snapshot(found), None),
            Content::Packed => {
                let imported = self.imported.get(&found.id);
                let is_listed = imported.map_or(is_expected, |it| it.problem.is_some());
                (is_listed, Some(self.import_problem(found)))
            }
            Content::Foreign(error) => (is_expected, Some(error.to_string())),
            Content::Broken(error) => (true, Some(error.to_string())),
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

    fn is_earlier_snapshot(&self, found: &Found) -> bool {
        let scan = self.scan();
        scan.earlier_snapshots.get_or_init(|| self.earlier_snapshots(&scan)).contains(&found.path)
    }

    /// The snapshots that a later one leads to. Of a loop, the file that changed last is not among them.
    fn earlier_snapshots(&self, scan: &Scan) -> HashSet<PathBuf> {
        let mut files: Vec<_> = scan.files.values().filter(|it| !it.is_named_like_log()).collect();
        files.sort_by_key(|found| std::cmp::Reverse((found.updated_at, &found.path)));
        let links: HashMap<&Path, _> = (files.iter())
            .filter_map(|found| match &*self.content(found).ok()? {
                Content::Snapshot(link, _) => Some((&*found.path, link.clone())),
                _ => None,
            })
            .collect();
        let prev = |path: &Path| {
            let link = links.get(path)?;
            let (&prev, earlier) = links.get_key_value(&*link.prev_path(path)?)?;
            link.shares_transcript(earlier).then_some(prev)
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

    pub fn content(&self, found: &Found) -> Result<Arc<Content>> {
        Ok(self.look_at(found, Deadline::start())?.1)
    }

    fn look_at(&self, found: &Found, deadline: Deadline) -> Result<(Arc<dyn Blob>, Arc<Content>)> {
        let blob: Arc<dyn Blob> = Arc::new(self.disk.open(&found.path, deadline)?);
        let version = blob.version();
        let known = lock(&self.contents).get(&found.id).filter(|it| it.0 == version).cloned();
        if let Some((_, content)) = known {
            return Ok((blob, content));
        }
        let content = Arc::new(identify(&found.path, blob.clone())?);
        lock(&self.contents).insert(found.id.clone(), (version, content.clone()));
        Ok((blob, content))
    }
}
