//! The transcripts that are read in place: which there are, and how to open one.

mod identify;
mod scan;

use std::{
    collections::HashMap,
    path::PathBuf,
    rc::Rc,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ringside_protocol::{SessionId, SessionSummary};

use self::identify::{Content, identify};
pub use self::scan::{Found, Origin, Scan};
use crate::{
    blob::{Blob, Deadline, Disk},
    error::{Result, unavailable},
    log::{Geometry, Log, LongLines},
    transcript::Transcript,
};

pub struct Catalog {
    roots: Vec<PathBuf>,
    pub disk: Disk,
    long_lines: LongLines,
    scan: Mutex<Arc<Scan>>,
    /// What each file was found to be, and the version of it that was looked at.
    contents: Mutex<HashMap<SessionId, (Option<String>, Arc<Content>)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Catalog {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self {
            scan: Mutex::new(Arc::new(Scan::new(&roots))),
            roots,
            disk: Disk::default(),
            long_lines: LongLines::default(),
            contents: Mutex::default(),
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

    pub fn open(&self, found: &Found, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let (blob, content) = self.look_at(found, deadline)?;
        match &*content {
            Content::Log(format, _) => {
                Ok(Box::new(Log::open(blob, *format, Geometry::STANDARD, self.long_lines.clone())?))
            }
            Content::Problem(problem) => Err(unavailable(problem)),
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
        };
        let mut is_listed = found.origin > Origin::Companion;
        match self.look_at(found, Deadline::start()).as_ref().map(|(_, content)| &**content) {
            Ok(Content::Log(_, about)) => {
                summary.title = about.title().map_or(summary.title, Into::into);
                summary.project = about.project.clone();
                summary.parent =
                    about.parent.as_ref().and_then(|it| self.scan().relative(found, it));
                is_listed &=
                    found.origin == Origin::Named || !about.is_subagent || summary.parent.is_none();
            }
            Ok(Content::Problem(problem)) => summary.problem = Some(problem.clone()),
            Err(error) => summary.problem = Some(error.message.clone()),
        }
        (summary, is_listed)
    }

    fn look_at(&self, found: &Found, deadline: Deadline) -> Result<(Rc<dyn Blob>, Arc<Content>)> {
        let blob: Rc<dyn Blob> = Rc::new(self.disk.open(&found.path, deadline)?);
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
