//! The sessions that the agents' providers read in place. They are the local owner's.

use std::sync::Arc;

use ringside_history::{Candidate, Description, History, Source, Tier, Version};
use ringside_model::{deadline::Deadline, error::Result, hash::digest, transcript::Transcript};
use ringside_protocol::{AgentLink, SessionId};
use ringside_sources::catalog::{Catalog, Changed, FileSummary, Found, Urgency, path_id};
use ringside_store::Owner;

use super::collection::{
    ChangeMark, Collection, KnownSession, SessionHandle, described, problem_entry,
};

/// Those of a stored id, so that the keys of all marks look alike.
const MARK_KEY_DIGITS: usize = 24;

pub struct FileCollection(pub Arc<Catalog>);

impl Collection for FileCollection {
    fn find(&self, owner: &Owner, id: &SessionId, _: Deadline) -> Result<Option<SessionHandle>> {
        if *owner != Owner::Local {
            return Ok(None);
        }
        let Some(found) = self.0.find(id) else { return Ok(None) };
        Ok(Some(Arc::new(FileSession { catalog: self.0.clone(), found })))
    }
}

/// Tells the history what has changed among the files. Only one such call may run at a time.
pub fn offer(catalog: &Catalog, history: &History, tier: Tier, urgency: Urgency) {
    catalog.refresh(urgency);
    let (changed, scan) = (catalog.take_changed(), catalog.scan());
    let candidate = |found: &Arc<Found>| Candidate {
        id: found.id.clone(),
        tier,
        changed_at: catalog.changed_at(found),
        is_live: true,
        version: Version {
            content: catalog.content_version(found),
            context: catalog.context_version(found),
        },
        description: None,
    };
    if let Changed::Only(ids) = changed {
        let offered = ids.iter().filter_map(|id| scan.files.get(id)).map(candidate).collect();
        let gone = ids.into_iter().filter(|id| !scan.files.contains_key(id)).collect();
        return history.update(Source::Files, offered, gone);
    }
    let problems = scan.unreachable.iter().map(|place| {
        let title = place.path.file_name().unwrap_or_default().to_string_lossy().into();
        let entry = problem_entry(path_id(&place.path), title, place.message.clone());
        described(Description::listed(entry), Tier::Other, 0)
    });
    history.replace(Source::Files, scan.files.values().map(candidate).chain(problems).collect());
}

pub fn describe(catalog: &Catalog, found: &Found) -> Description {
    let FileSummary { summary, is_listed, is_searched, has_exact_version, is_provisional } =
        catalog.summary(found);
    let file_name = found.name();
    // Agents move their logs, and a file's id is that of its path.
    let mark_key = match (&summary.agent, &summary.native_id) {
        (Some(agent), Some(id)) => {
            digest(format!("{agent} {id} {file_name}").as_bytes(), MARK_KEY_DIGITS).into()
        }
        _ => summary.id.clone(),
    };
    Description {
        summary,
        file_name: file_name.into(),
        mark_key,
        is_listed,
        is_searched,
        has_exact_version,
        is_provisional,
    }
}

struct FileSession {
    catalog: Arc<Catalog>,
    found: Arc<Found>,
}

impl KnownSession for FileSession {
    fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        self.catalog.open(&self.found, deadline)
    }

    fn in_background(&self) -> Option<SessionHandle> {
        Some(Arc::new(Self {
            catalog: Arc::new(self.catalog.in_background()),
            found: self.found.clone(),
        }))
    }

    fn describe(&self, _: Deadline) -> Result<Description> {
        Ok(describe(&self.catalog, &self.found))
    }

    fn content_version(&self, _: Deadline) -> Result<Option<u64>> {
        Ok(self.catalog.content_version_now(&self.found))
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
