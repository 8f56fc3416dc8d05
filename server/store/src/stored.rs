//! One transcript in the store.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use object_store::PutMode;
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, unavailable},
    text::{TITLE_BYTES, one_line},
    transcript::{Transcript, is_recent},
};
use ringside_protocol::{SessionId, SessionSummary, limits::OBJECT_BYTES};
use serde::{Deserialize, Serialize};

use super::{
    Namespace, Owner, encode,
    namespace::Manifest,
    revisions::{Part, Revision},
    segments::{Batches, Segments},
    workspace::{Head, WorkingFolder},
};

#[derive(Serialize, Deserialize)]
pub(super) struct Title {
    title: String,
}

pub(super) fn checked_title(title: &str) -> Result<String> {
    if title.trim().is_empty() || title.chars().count() > TITLE_BYTES {
        return Err(bad_request(format!("A title has 1 to {TITLE_BYTES} characters.")));
    }
    Ok(one_line(title, 4 * TITLE_BYTES))
}

#[derive(Clone)]
pub struct Stored {
    pub(super) namespace: Namespace,
    pub(super) id: SessionId,
    pub(super) manifest: Result<Manifest>,
    /// The subagents that have been looked up, by what its calls name them.
    pub(super) subagents: Arc<Mutex<HashMap<String, Option<SessionId>>>>,
}

impl Stored {
    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// `None` for an exhibit.
    pub fn owner(&self) -> Option<&Owner> {
        self.namespace.owner.as_ref()
    }

    /// The same content under another id, and nobody's to change.
    pub fn into_read_only(mut self, id: SessionId) -> Self {
        self.namespace.owner = None;
        Self { id, ..self }
    }

    /// Opens an import, as it is now. A workspace is opened through its journal.
    pub fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let open = |Part { batch, segments: count }| {
            let (store, folder) = (self.namespace.store.clone(), self.namespace.batch_path(&batch));
            Segments { store, folder, count, held_bytes: OBJECT_BYTES as u64, deadline }
        };
        Ok(Box::new(Batches(self.revision(deadline)?.parts.into_iter().map(open).collect())))
    }

    fn is_import(&self) -> bool {
        self.manifest.is_ok() && !self.is_workspace()
    }

    pub fn summary(&self, deadline: Deadline) -> Result<SessionSummary> {
        let Self { namespace, id, .. } = self;
        let title = namespace.store.get(&namespace.title_path(id), deadline)?;
        if !self.is_import() {
            let head = namespace.store.get(&namespace.head_path(id), deadline)?;
            let folder = namespace.store.get(&namespace.folder_path(id), deadline)?;
            return Ok(self.summary_with(title, head, folder, None));
        }
        let revision = self.revision(deadline)?;
        let parent = revision.lineage.as_ref().and_then(|lineage| lineage.parent());
        let parent = parent.map(|name| namespace.named(name, deadline)).transpose()?.flatten();
        Ok(SessionSummary {
            parent: parent.map(|parent| parent.id).filter(|parent| parent != id),
            ..self.summary_with(title, None, None, Some(&revision))
        })
    }

    pub(super) fn summary_with(
        &self,
        chosen: Option<Title>,
        head: Option<Head>,
        folder: Option<WorkingFolder>,
        revision: Option<&Revision>,
    ) -> SessionSummary {
        let manifest = self.manifest.as_ref().ok();
        let (changed_at, first_prompt) =
            head.map(|head| (head.updated_at, head.first_prompt)).unzip();
        let given = revision.map(|it| &it.title).or(manifest.map(|it| &it.title));
        let given = given.filter(|title| !title.is_empty()).cloned();
        let stored_at = revision.map(|it| it.updated_at).or(manifest.map(|it| it.updated_at));
        let title = chosen.map(|it| it.title).or(given).or(first_prompt.flatten());
        let workspace = self.is_workspace();
        SessionSummary {
            id: self.id.clone(),
            title: title.unwrap_or_else(|| {
                if workspace { "New workspace".into() } else { self.id.to_string() }
            }),
            updated_at: changed_at.or(stored_at).unwrap_or(0),
            project: folder.as_ref().map(WorkingFolder::name).or_else(|| revision?.project.clone()),
            cwd: folder.map(|it| it.path),
            bytes: revision.map(|it| it.bytes),
            parent: None,
            problem: self.manifest.as_ref().err().map(ToString::to_string),
            stored: true,
            active: changed_at.is_some_and(is_recent),
            workspace,
        }
    }

    /// The title lies beside the manifest, so a rename cannot bring back what was just deleted.
    pub fn rename(&self, title: &str) -> Result<SessionSummary> {
        let title = encode(Title { title: checked_title(title)? });
        self.namespace.store.put(
            &self.namespace.title_path(&self.id),
            title,
            PutMode::Overwrite,
        )?;
        self.summary(Deadline::NEVER)
    }

    /// The manifest goes before the rows, so the transcript is never listed without them.
    pub fn delete(&self) -> Result<()> {
        let Self { namespace, id, manifest, .. } = self;
        let revision = match self.is_import().then(|| self.revision(Deadline::NEVER)).transpose() {
            Ok(revision) => revision,
            Err(error) => {
                tracing::warn!(
                    "Rows that updates added to {id} stay until they are swept. {error}"
                );
                self.first_revision().ok()
            }
        };
        let lineage = revision.as_ref().and_then(|it| it.lineage.as_ref());
        let remember = || {
            let own = lineage.and_then(|it| it.identity()).map(|name| namespace.id_from(&name));
            // A capture is remembered from its import on, and no file brings other workspaces back.
            if self.is_workspace() {
                Ok(())
            } else {
                namespace.remember(own.as_ref().unwrap_or(id))
            }
        };
        let remembered = remember();
        namespace.store.delete(vec![namespace.manifest_path(id)])?;
        let beside = [
            Namespace::title_path,
            Namespace::head_path,
            Namespace::folder_path,
            Namespace::latest_path,
        ];
        namespace.store.delete(beside.map(|path| path(namespace, id)).into())?;
        lineage.map(|lineage| namespace.remove_aliases(lineage, id)).transpose()?;
        let added = revision.iter().flat_map(|it| it.batches().skip(1));
        for batch in added.chain(manifest.iter().map(|it| &*it.batch)) {
            namespace.store.delete_folder(&namespace.batch_path(batch))?;
        }
        // A disk that was full has room now.
        remembered.or_else(|_| remember()).map_err(|error| {
            unavailable(format!("It is deleted, but may return from its file. {error}"))
        })
    }
}
