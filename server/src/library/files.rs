//! The sessions that the agents' providers read in place. They are the local owner's.

use std::sync::Arc;

use ringside_model::{deadline::Deadline, error::Result, transcript::Transcript};
use ringside_protocol::{AgentLink, SessionId, SessionSummary};
use ringside_sources::catalog::{Catalog, Found, Origin, path_id};
use ringside_store::Owner;

use super::collection::{
    Candidate, ChangeMark, Collection, Detail, Examined, Focus, KnownSession, ListRequest,
    SessionHandle, Tier, problem_entry,
};

pub struct FileCollection(pub Arc<Catalog>);

impl Collection for FileCollection {
    fn find(&self, owner: &Owner, id: &SessionId, _: Deadline) -> Result<Option<SessionHandle>> {
        if *owner != Owner::Local {
            return Ok(None);
        }
        let Some(found) = self.0.find(id) else { return Ok(None) };
        Ok(Some(Arc::new(FileSession { catalog: self.0.clone(), found })))
    }

    fn candidates(&self, request: &ListRequest) -> Result<Vec<Candidate>> {
        if *request.owner != Owner::Local {
            return Ok(Vec::new());
        }
        let scan = if request.is_first_page { self.0.rescan() } else { self.0.scan() };
        let problems = scan.unreachable.iter().map(|place| {
            let title = place.path.file_name().unwrap_or_default().to_string_lossy().into();
            let entry = problem_entry(path_id(&place.path), title, place.message.clone());
            Candidate::known(entry, Tier::Other)
        });
        let tier = Tier::in_focus_if(matches!(request.focus, Focus::Paths(_)));
        let files = scan.files.values().filter(|found| found.origin > Origin::Companion);
        let files = files.map(|found| {
            let session = FileSession { catalog: self.0.clone(), found: found.clone() };
            let detail = Detail::Unread(Box::new(move || session.examine()));
            let (id, updated_at) = (found.id.clone(), self.0.changed_at(found));
            let (catalog, found) = (self.0.clone(), found.clone());
            let read_date = Some(Box::new(move || catalog.updated_at(&found)) as _);
            Candidate { id, tier, updated_at, read_date, detail }
        });
        Ok(problems.chain(files).collect())
    }
}

struct FileSession {
    catalog: Arc<Catalog>,
    found: Arc<Found>,
}

impl FileSession {
    fn examine(&self) -> Option<Examined> {
        let (summary, is_listed) = self.catalog.summary(&self.found);
        is_listed.then(|| Examined { summary, file_name: self.found.name() })
    }
}

impl KnownSession for FileSession {
    fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        self.catalog.open(&self.found, deadline)
    }

    fn open_in_background(&self) -> Result<Box<dyn Transcript>> {
        self.catalog.open_in_background(&self.found)
    }

    fn summary(&self, _: Deadline) -> Result<SessionSummary> {
        Ok(self.catalog.summary(&self.found).0)
    }

    fn relative(&self, name: &str) -> Option<SessionId> {
        self.catalog.relative(&self.found, name)
    }

    fn delegate(&self, prompt: &str, at: Option<i64>) -> Option<SessionId> {
        self.catalog.delegate(&self.found, prompt, at)
    }

    fn workflow(&self, run: &str) -> Vec<AgentLink> {
        self.catalog.workflow(&self.found, run)
    }

    fn change_mark(&self) -> Result<ChangeMark> {
        self.catalog.stamps(&self.found).map(ChangeMark::Files)
    }

    fn is_replaced_since(&self, cursor: &str) -> Result<bool> {
        self.catalog.is_replaced_since(&self.found, cursor)
    }
}
