//! Finding the subagents that no result names.

use std::path::Path;

use ringside_model::{about::About, rewinds::RecordId};
use ringside_protocol::{AgentLink, SessionId};

use super::{Catalog, Found};
use crate::{disk::without_ending, provider::FileRole};

/// The logs that are looked into for one call, the nearest in time first.
const CANDIDATES: usize = 256;
/// The agents that one workflow links to.
const WORKFLOW_AGENTS: usize = 1000;

impl Catalog {
    /// The subagent that a session started with this prompt at about this time. A call that was
    /// interrupted, or still runs, has no result that would name it.
    pub fn delegate(&self, from: &Found, prompt: &str, at: Option<i64>) -> Option<SessionId> {
        let (scan, stem) = (self.scan(), without_ending(&from.path));
        let distance = |time: Option<i64>| time.zip(at).map(|(time, at)| time.abs_diff(at));
        let folders: Vec<_> = self.providers.subagent_folders(&stem).collect();
        let is_near = |path: &Path| {
            folders.iter().any(|it| path.starts_with(it)) || path.parent() == from.path.parent()
        };
        let mut logs: Vec<_> = scan.files.values().filter(|it| is_near(&it.path)).collect();
        logs.retain(|it| matches!(self.providers.role(&it.path), Some((_, FileRole::Subagent))));
        logs.sort_by_key(|log| distance(Some(log.updated_at)));
        let prompt = Some(RecordId::of(prompt.trim()));
        let logs = logs.iter().take(CANDIDATES).map(|log| (self.about(log), &log.id));
        let asked = logs.filter(|(about, id)| about.delegated_prompt == prompt && **id != from.id);
        Some(asked.min_by_key(|(about, id)| (distance(about.started_at), *id))?.1.clone())
    }

    /// The logs in a session's own folder of subagents, whether or not a call leads to them.
    pub fn subagents(&self, of: &Found) -> Vec<SessionId> {
        let folders: Vec<_> = self
            .providers
            .subagent_folders(&without_ending(&of.path))
            .filter(|it| of.copy.is_some() || it.is_dir())
            .collect();
        if folders.is_empty() {
            return Vec::new();
        }
        let is_own = |path: &Path| folders.iter().any(|folder| path.starts_with(folder));
        let mut ids: Vec<_> = self
            .scan()
            .files
            .values()
            .filter(|it| is_own(&it.path))
            .map(|it| it.id.clone())
            .collect();
        ids.sort();
        ids
    }

    /// The agents of one of a session's workflows, in the order in which they started.
    pub fn workflow(&self, from: &Found, run: &str) -> Vec<AgentLink> {
        let (scan, stem) = (self.scan(), without_ending(&from.path));
        let is_of_run = |path: &Path| {
            path.parent().and_then(Path::file_name).is_some_and(|folder| folder == run)
                && path.starts_with(&stem)
        };
        let logs =
            scan.files.values().filter(|log| is_of_run(&log.path) && log.is_named_like_log());
        let logs = logs.take(WORKFLOW_AGENTS).map(|log| (self.about(log), log.id.clone()));
        let mut agents: Vec<_> = logs.filter(|(about, _)| about.is_subagent).collect();
        agents.sort_by(|a, b| (a.0.started_at, &a.1).cmp(&(b.0.started_at, &b.1)));
        let link = |(about, id): (About, _)| AgentLink {
            id,
            title: about.title().unwrap_or("Untitled").into(),
        };
        agents.into_iter().map(link).collect()
    }
}
