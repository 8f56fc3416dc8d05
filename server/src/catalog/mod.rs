//! The transcripts that are read in place: which there are, and how to open one.

mod identify;
mod scan;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ringside_protocol::{SessionId, SessionSummary};

pub use self::{
    identify::{Content, identify},
    scan::{Found, Origin, Scan},
};
use crate::{
    blob::{Blob, Deadline, Disk},
    chain::Chain,
    error::{Result, unavailable},
    log::{Geometry, Log, LongLines},
    threads::lock,
    transcript::{Transcript, is_recent},
};

/// What a file was found to be, and the version of it that was looked at.
type Identified = (Option<String>, Arc<Content>);

pub struct Catalog {
    pub geometry: Geometry,
    roots: Vec<PathBuf>,
    pub disk: Disk,
    long_lines: LongLines,
    scan: Mutex<Arc<Scan>>,
    contents: Mutex<HashMap<SessionId, Identified>>,
    /// The files that an import has dealt with, each with the problem to show for it, if any.
    pub imported: HashMap<SessionId, Option<String>>,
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

    pub fn needs_import(&self, found: &Found) -> bool {
        self.content(found).is_ok_and(|content| matches!(*content, Content::Packed))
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
            bytes: Some(found.size),
            parent: None,
            problem: None,
            stored: false,
            active: is_recent(found.updated_at),
            workspace: false,
        };
        let is_named = found.origin == Origin::Named;
        // Folders hold all sorts of JSON. Only a file that is named like a log is worth a complaint.
        let is_expected = is_named || found.name().contains(".jsonl") || found.is_named_like_log();
        let content = self.content(found).unwrap_or_else(|error| Content::Foreign(error).into());
        if let Content::Log(_, about) | Content::Snapshot(_, about) = &*content {
            summary.title = about.title().map_or(summary.title, Into::into);
            summary.project = about.project.clone();
            summary.parent = about.parent.as_ref().and_then(|it| self.scan().relative(found, it));
        }
        let (is_listed, problem) = match &*content {
            Content::Log(_, about) => {
                (is_named || !about.is_subagent || summary.parent.is_none(), None)
            }
            Content::Snapshot(..) => (is_named || !self.is_earlier_snapshot(found), None),
            Content::Packed => {
                let is_listed = self.imported.get(&found.id).map_or(is_expected, Option::is_some);
                (is_listed, Some(self.import_problem(found)))
            }
            Content::Foreign(error) => (is_expected, Some(error.to_string())),
            Content::Broken(error) => (true, Some(error.to_string())),
        };
        (SessionSummary { problem, ..summary }, is_listed && found.origin > Origin::Companion)
    }

    fn import_problem(&self, found: &Found) -> String {
        self.imported.get(&found.id).cloned().flatten().unwrap_or_else(|| {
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

    fn content(&self, found: &Found) -> Result<Arc<Content>> {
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
