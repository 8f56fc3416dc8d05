//! Changing a scan by one file, where that gives what another walk would.

use std::{
    collections::{BTreeSet, HashSet},
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use ringside_protocol::SessionId;

use super::{DatabaseFile, Found, Scan, WalkedFolder, path_id};
use crate::{catalog::walk::is_wanted, disk::without_ending, provider::FileRole};

/// What has become of a path.
pub enum Revisit {
    Same,
    Present(Arc<Found>),
    Gone(SessionId),
}

impl Scan {
    pub(in crate::catalog) fn walked_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.walked.keys()
    }

    pub(in crate::catalog) fn has_walked(&self, folder: &Path) -> bool {
        self.walked.contains_key(folder)
    }

    /// Looks at these paths again. `None` if what has happened there may matter to other files.
    pub(in crate::catalog) fn revisit<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Option<Vec<Revisit>> {
        let (mut files, mut databases) = (BTreeSet::new(), BTreeSet::new());
        for path in paths {
            match self.databases.iter().position(|it| it.is_written_through(path)) {
                Some(index) => _ = databases.insert(index),
                None => {
                    files.extend(path.ancestors().take(2).filter_map(|it| self.dependents.get(it)));
                    files.insert(path);
                }
            }
        }
        let mut revisits =
            files.into_iter().map(|it| self.revisit_file(it)).collect::<Option<Vec<_>>>()?;
        for index in databases {
            revisits.append(&mut self.revisit_database(&self.databases[index])?);
        }
        Some(revisits)
    }

    fn revisit_database(&self, database: &DatabaseFile) -> Option<Vec<Revisit>> {
        let (path, now) = (&database.file.path, database.sessions(Some(self)).ok()?);
        let ids: HashSet<_> = now.iter().map(|found| &found.id).collect();
        let is_new = |found: &&Arc<Found>| !self.files.contains_key(&found.id);
        let has_namesake = |found: &Arc<Found>| {
            found.alias(self.providers).is_some_and(|name| self.named(&name).next().is_some())
        };
        let is_as_before = self.unreachable.iter().all(|it| it.path != *path)
            && self.sessions_in(path).all(|it| ids.contains(&it.id));
        let has_changed = |found: &&Arc<Found>| {
            self.files.get(&found.id).is_none_or(|it| it.version != found.version)
        };
        (is_as_before && !now.iter().filter(is_new).any(has_namesake))
            .then(|| now.iter().filter(has_changed).cloned().map(Revisit::Present).collect())
    }

    fn revisit_file(&self, path: &Path) -> Option<Revisit> {
        if self.has_walked(path) {
            return None;
        }
        let is_wanted_here =
            |it: &&WalkedFolder| it.root.admits(path, false) || it.root.admits(path, true);
        let Some(WalkedFolder { real_path: real_folder, origin, root }) =
            self.walked.get(path.parent()?).filter(is_wanted_here)
        else {
            return Some(Revisit::Same);
        };
        let (real_path, role) = (real_folder.join(path.file_name()?), self.providers.role(path));
        let known = self.files.get(&path_id(&real_path));
        if known.is_some_and(|it| it.copy.is_some()) {
            return None;
        }
        let metadata = match if known.is_some() { path.metadata() } else { path.symlink_metadata() }
        {
            Ok(metadata) if metadata.is_file() => Some(metadata),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            _ => return None,
        };
        let stands_alone = || {
            let stem = without_ending(path);
            let has_subagents =
                self.providers.subagent_folders(&stem).any(|it| self.has_walked(&it));
            let is_in_series = self.providers.first_log(path).is_some()
                || self.later_logs.contains_key(&self.providers.alias(path));
            let has_namesake = self.named(&self.providers.alias(path)).any(|it| it.path != path);
            !(has_subagents
                || is_in_series
                || has_namesake
                || matches!(role, Some((_, FileRole::Database))))
        };
        let is_known_link = self.linked_files.iter().any(|link| link == path);
        match (known, metadata) {
            (Some(_), Some(_)) if path.is_symlink() != is_known_link => None,
            (Some(known), metadata @ Some(_)) => {
                let found =
                    Found::new(known.path.clone(), &real_path, known.origin, metadata, role);
                Some(if found.version == known.version {
                    Revisit::Same
                } else {
                    Revisit::Present(found.into())
                })
            }
            (Some(known), None) => {
                (stands_alone() && !is_known_link).then(|| Revisit::Gone(known.id.clone()))
            }
            (None, metadata @ Some(_)) if is_wanted(path, role) && root.admits(path, false) => {
                let found = Found::new(path.into(), &real_path, (*origin)?, metadata, role);
                stands_alone().then(|| Revisit::Present(found.into()))
            }
            (None, _) => self.unreachable.iter().all(|it| it.path != path).then_some(Revisit::Same),
        }
    }

    /// Returns the files whose sessions it changes.
    pub(in crate::catalog) fn apply(&mut self, revisit: Revisit) -> Vec<SessionId> {
        self.continued = OnceLock::new();
        match revisit {
            Revisit::Same => Vec::new(),
            Revisit::Present(found) => {
                let others = found.other_files.iter().filter(|_| found.in_database.is_none());
                self.dependents.extend(others.map(|it| (it.clone(), found.path.clone())));
                if self.files.insert(found.id.clone(), found.clone()).is_none()
                    && let Some(name) = found.alias(self.providers)
                {
                    self.by_name.entry(name.into()).or_default().push(found.id.clone());
                }
                self.series_ids(&found).collect()
            }
            Revisit::Gone(id) => {
                let name = self.files.remove(&id).and_then(|found| found.alias(self.providers));
                if let Some(named) = name.and_then(|name| self.by_name.get_mut(&*name)) {
                    named.retain(|other| *other != id);
                }
                vec![id]
            }
        }
    }

    fn series_ids<'a>(&'a self, found: &'a Found) -> impl Iterator<Item = SessionId> {
        self.series(found).into_iter().map(|log| log.id.clone())
    }

    pub(in crate::catalog) fn has_same_files(&self, other: &Self) -> bool {
        let is_in_other = |found: &Arc<Found>| {
            other.files.get(&found.id).is_some_and(|it| it.origin == found.origin)
        };
        self.files.len() == other.files.len()
            && self.unreachable == other.unreachable
            && self.files.values().all(is_in_other)
    }

    pub(in crate::catalog) fn changed_since(
        &self,
        before: &Self,
    ) -> impl Iterator<Item = SessionId> {
        let has_changed = |found: &&Arc<Found>| {
            before.files.get(&found.id).is_none_or(|it| it.version != found.version)
        };
        self.files.values().filter(has_changed).flat_map(|found| self.series_ids(found))
    }
}
