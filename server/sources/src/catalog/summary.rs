//! What the list says of a file, and whether it says anything.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use ringside_model::{about::About, deadline::Deadline, progress::progress, transcript::is_recent};
use ringside_protocol::{Progress, SessionSummary, Step};

use super::{Catalog, Found, Origin, Scan};
use crate::{diagnosis, registry::FileKind};

/// No file that is whole ends in so many.
const ZEROS_OF_A_CRASH: u64 = 1024;

/// What the list knows of a file.
pub struct FileSummary {
    /// What it says.
    pub summary: SessionSummary,
    /// Whether it belongs in the list.
    pub is_listed: bool,
    /// Whether it has rows that no other file stands for, as a subagent's log does too.
    pub is_searched: bool,
    /// Whether its rows stay the same for as long as its version does.
    pub has_exact_version: bool,
    /// Whether it may say something else once other files have come or gone.
    pub is_provisional: bool,
}

impl Catalog {
    /// What the list knows of a file.
    pub fn summary(&self, found: &Found) -> FileSummary {
        let scan = self.scan();
        let logs = scan.series(found);
        let summary = SessionSummary {
            id: found.id.clone(),
            title: found.name(),
            updated_at: self.updated_at(found),
            bytes: logs.iter().map(|log| log.size).sum(),
            active: logs.iter().any(|log| log.copy.is_none() && is_recent(log.updated_at)),
            archived: found.copy.is_some(),
            machine: found.copy.as_ref().map(|copy| copy.label().machine.clone()),
            ..SessionSummary::default()
        };
        let (is_named, is_expected) = (found.origin == Origin::Named, found.should_be_transcript());
        let content = self.content(found).unwrap_or_else(|error| FileKind::Broken(error).into());
        let (is_listed, problem) = match &*content {
            FileKind::Log(..) | FileKind::Claimed(_) => {
                let about = self.about(logs[0]);
                let is_log = matches!(*content, FileKind::Log(..)) || found.in_database.is_some();
                let mut summary = self.described(summary, found, &about);
                summary.set_progress(self.progress(found, summary.updated_at));
                let first = logs.iter().find(|log| log.origin > Origin::Companion);
                let is_empty = is_log && about.agent.is_some() && !about.has_conversation();
                let stands = first.unwrap_or(&logs[0]).id == found.id
                    && (is_named
                        || !(is_empty
                            || scan.has_successor(found)
                            || self.is_continued(found, &content)));
                // A subagent that has no name outside its session is reached through its call.
                let has_caller = about.is_called && summary.parent.is_some();
                let is_stray = found.origin == Origin::Neighbour && summary.parent.is_none();
                return FileSummary {
                    is_listed: stands && first.is_some() && (is_named || !has_caller),
                    is_searched: stands && (first.is_some() || !is_stray),
                    has_exact_version: is_log,
                    is_provisional: !is_log || (about.parent.is_some() && summary.parent.is_none()),
                    summary,
                };
            }
            FileKind::NeedsImport => {
                let imported = self.imported.get(&found.id);
                let is_listed = imported.map_or(is_expected, |it| it.problem.is_some());
                (is_listed, self.import_problem(found))
            }
            FileKind::Foreign(error) => {
                let is_empty = error.message.trim_end_matches('.').ends_with(diagnosis::EMPTY);
                (is_named || (is_expected && !is_empty), error.to_string())
            }
            FileKind::Broken(error) => (true, error.to_string()),
        };
        FileSummary {
            summary: SessionSummary { problem: Some(problem), ..summary },
            is_listed: is_listed && found.origin > Origin::Companion,
            is_searched: false,
            has_exact_version: false,
            is_provisional: matches!(*content, FileKind::Broken(_)),
        }
    }

    fn progress(&self, found: &Found, updated_at: i64) -> Option<Progress> {
        let deadline = Deadline::start();
        let blob = self.look_at(found, deadline).ok()?.0.blob;
        let end = blob.read(blob.size().saturating_sub(ZEROS_OF_A_CRASH)..blob.size()).ok()?;
        // A crash can leave megabytes of zeros, which a list has no time to read past.
        let progress =
            match end.len() as u64 == ZEROS_OF_A_CRASH && end.iter().all(|&byte| byte == 0) {
                true => progress(Step::Stopped, "", None),
                false => self.open(found, deadline).ok()?.progress().ok()??,
            };
        Some(Progress {
            since: if progress.since > 0 { progress.since } else { updated_at },
            ..progress
        })
    }

    fn described(&self, summary: SessionSummary, found: &Found, about: &About) -> SessionSummary {
        // A file that no agent has named may well have a name that says what it is.
        let untitled = if about.agent.is_some() { "Untitled" } else { &summary.title };
        SessionSummary {
            title: about.title().unwrap_or(untitled).into(),
            started_at: about.started_at,
            agent: about.agent.map(Into::into),
            native_id: about.native_id.clone(),
            model: about.model.clone(),
            resume: self
                .providers
                .agents()
                .find(|it| Some(it.id) == about.agent && found.copy.is_none())
                .and_then(|it| it.resume_command(about)),
            project: about.project.clone(),
            cwd: about.cwd.clone(),
            branch: about.branch.clone(),
            parent: about.parent.as_ref().and_then(|parent| self.relative(found, parent)),
            subagent: about.is_subagent,
            ..summary
        }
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
}
