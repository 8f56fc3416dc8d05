//! The sessions in the files that hold many.

use std::{collections::HashMap, path::Path, sync::Arc};

use ringside_model::{error::Result, hash::digest};
use ringside_protocol::SessionId;

use super::{Found, ID_DIGITS, Origin, Scan};
use crate::{
    catalog::walk::Unreachable, containers::sqlite::write_ahead_log, provider::Provider,
    registry::FileKind,
};

#[derive(Clone)]
pub struct DatabaseFile {
    pub provider: &'static dyn Provider,
    pub file: Arc<Found>,
}

/// What only a session in a database has.
#[derive(Clone)]
pub struct InDatabase {
    pub provider: &'static dyn Provider,
    pub native_id: String,
    pub content: Arc<FileKind>,
}

impl DatabaseFile {
    /// A database is written through files whose names start with its own.
    pub fn is_written_through(&self, path: &Path) -> bool {
        path.as_os_str()
            .as_encoded_bytes()
            .starts_with(self.file.path.as_os_str().as_encoded_bytes())
    }

    /// Those that `earlier` has in the same version are not read again.
    pub fn sessions(&self, earlier: Option<&Scan>) -> Result<Vec<Arc<Found>>> {
        let Self { provider, file } = self;
        let own = earlier.into_iter().flat_map(|scan| scan.sessions_in(&file.path));
        let known: HashMap<_, _> =
            own.filter_map(|it| Some((&it.in_database.as_ref()?.native_id, it))).collect();
        let mut sessions = Vec::new();
        for held in provider.sessions(&file.path, None)? {
            if let Some(&known) = known.get(&held.native_id).filter(|it| it.version == held.version)
            {
                sessions.push(known.clone());
            } else if let Ok(Some(session)) = (held.read)() {
                // Some agents only number their sessions.
                let (agent, start) = (
                    session.about.agent.unwrap_or_default(),
                    session.about.started_at.unwrap_or(0),
                );
                let name = format!("{agent} {} {start}", held.native_id);
                let updated_at = session.updated_at.unwrap_or(file.updated_at);
                let content = Arc::new(FileKind::Claimed(Box::new(session)));
                sessions.push(Arc::new(Found {
                    id: digest(name.as_bytes(), ID_DIGITS).into(),
                    path: file.path.clone(),
                    // Naming a database names none of its sessions, as with a folder.
                    origin: file.origin.min(Origin::Folder),
                    updated_at,
                    size: None,
                    version: held.version,
                    in_database: Some(Box::new(InDatabase {
                        provider: *provider,
                        native_id: held.native_id,
                        content,
                    })),
                    copy: None,
                    other_files: [write_ahead_log(&file.path)].into(),
                }));
            }
        }
        Ok(sessions)
    }
}

impl Scan {
    pub(super) fn sessions_in(&self, database: &Path) -> impl Iterator<Item = &Arc<Found>> {
        self.files
            .values()
            .filter(move |it| it.in_database.is_some() && it.copy.is_none() && it.path == database)
    }

    pub(super) fn read_databases(&mut self, earlier: Option<&Self>) {
        for database in &self.databases {
            let path = &database.file.path;
            let sessions = database.sessions(earlier).unwrap_or_else(|error| {
                self.unreachable.push(Unreachable { path: path.clone(), message: error.message });
                Vec::new()
            });
            let ids: Vec<SessionId> = sessions.iter().map(|it| it.id.clone()).collect();
            for (_, files) in self.folders.iter_mut().filter(|(folder, _)| path.starts_with(folder))
            {
                files.extend_from_slice(&ids);
            }
            self.files.extend(ids.into_iter().zip(sessions));
        }
    }
}
