//! The sessions that only an archive has.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use ringside_model::hash::fingerprint;

use super::{Found, InDatabase, Origin, Scan};
use crate::{
    containers::{
        rows::{CopiedRows, RowTranscript},
        sqlite::MAGIC,
    },
    copy::{CopyLabel, KeptCopy},
    registry::FileKind,
    session::NativeSession,
};

impl Scan {
    /// Whether a session's own file has gone, or was emptied.
    pub(in crate::catalog) fn lacks(&self, label: &CopyLabel) -> bool {
        self.files.get(&label.id).is_none_or(|it| it.copy.is_some() || it.size == Some(0))
    }

    pub(super) fn add_copies(&mut self, copies: &[Arc<dyn KeptCopy>]) {
        let absent: Vec<_> = copies.iter().filter(|it| self.lacks(it.label())).collect();
        let present = self.files.values().filter(|it| !absent.is_empty() && it.size != Some(0));
        let named = |found: &Arc<Found>| Some((found.alias(self.providers)?, self.agent_at(found)));
        let present: HashSet<_> = present.filter_map(named).collect();
        for found in absent.into_iter().filter_map(|copy| self.found_in(copy)).collect::<Vec<_>>() {
            if !self.has_moved(&found, &present) {
                self.files.insert(found.id.clone(), Arc::new(found));
            }
        }
    }

    /// An agent may move a file that is named after its session, or pack it. `present` has the
    /// alias of each file that is there, with the agent in whose usual place it lies.
    fn has_moved(&self, found: &Found, present: &HashSet<(String, Option<&str>)>) -> bool {
        let alias = found.alias(self.providers).filter(|_| found.in_database.is_none());
        let (Some(alias), Some(copy)) = (alias, &found.copy) else { return false };
        let heading = &copy.label().heading;
        let is_at = |agent| present.contains(&(alias.clone(), agent));
        heading.native_id.as_ref().is_some_and(|id| id.contains(&alias))
            && (is_at(heading.agent.as_deref()) || is_at(None))
    }

    fn agent_at(&self, found: &Found) -> Option<&'static str> {
        self.walked.get(found.path.parent()?)?.root.agent
    }

    /// `None` if it is of a database that no provider knows.
    fn found_in(&self, copy: &Arc<dyn KeptCopy>) -> Option<Found> {
        let (label, files) = (copy.label(), copy.files());
        let path = PathBuf::from(&label.path);
        Some(Found {
            id: label.id.clone(),
            origin: if label.is_companion { Origin::Companion } else { Origin::Folder },
            updated_at: label.updated_at,
            size: files.iter().find(|it| it.0 == path).map(|it| it.1),
            version: fingerprint((&files, label.version)),
            in_database: if label.is_rows { Some(Box::new(self.rows_of(label)?)) } else { None },
            other_files: Box::default(),
            copy: Some(copy.clone()),
            path,
        })
    }

    fn rows_of(&self, CopyLabel { heading, .. }: &CopyLabel) -> Option<InDatabase> {
        let provider = self
            .providers
            .of_agent(heading.agent.as_ref()?)
            .find(|it| it.may_hold_sessions(MAGIC))?;
        let session = NativeSession::new(heading.clone().about(provider), move |file| {
            Ok(Box::new(RowTranscript {
                rows: CopiedRows::of(file),
                provider,
                deadline: file.deadline,
            }))
        });
        Some(InDatabase {
            provider,
            native_id: heading.native_id.clone()?,
            content: Arc::new(FileKind::Claimed(Box::new(session))),
        })
    }
}
