//! One transcript in the store.

use object_store::PutMode;
use ringside_protocol::{SessionId, SessionSummary, limits::OBJECT_BYTES};
use serde::{Deserialize, Serialize};

use super::{
    Owner, Shelf, encode,
    segments::Segments,
    shelf::{Body, Manifest},
    workspace::Head,
};
use crate::{
    blob::Deadline,
    error::{Result, bad_request},
    formats::TITLE_BYTES,
    text::one_line,
    transcript::{Transcript, is_recent},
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
    pub(super) shelf: Shelf,
    pub(super) id: SessionId,
    pub(super) manifest: Result<Manifest>,
}

impl Stored {
    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// `None` for an exhibit.
    pub fn owner(&self) -> Option<&Owner> {
        self.shelf.owner.as_ref()
    }

    /// The same content under another id, and nobody's to change.
    pub fn into_exhibit(mut self, id: SessionId) -> Self {
        self.shelf.owner = None;
        Self { id, ..self }
    }

    /// Opens an import. A workspace is opened through its journal.
    pub fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let Manifest { batch, body: Body::Rows { segments: count }, .. } = self.manifest.clone()?
        else {
            return Err(bad_request("This transcript is a workspace."));
        };
        let (store, folder) = (self.shelf.store.clone(), self.shelf.batch_path(&batch));
        Ok(Box::new(Segments { store, folder, count, held_bytes: OBJECT_BYTES as u64, deadline }))
    }

    pub fn summary(&self, deadline: Deadline) -> Result<SessionSummary> {
        let Self { shelf, id, .. } = self;
        let title = shelf.store.get(&shelf.title_path(id), deadline)?;
        Ok(self.summary_with(title, shelf.store.get(&shelf.head_path(id), deadline)?))
    }

    pub(super) fn summary_with(&self, chosen: Option<Title>, head: Option<Head>) -> SessionSummary {
        let manifest = self.manifest.as_ref().ok();
        let (changed_at, first_prompt) =
            head.map(|head| (head.updated_at, head.first_prompt)).unzip();
        let given = manifest.map(|it| it.title.clone()).filter(|title| !title.is_empty());
        let title = chosen.map(|it| it.title).or(given).or(first_prompt.flatten());
        let workspace = self.is_workspace();
        SessionSummary {
            id: self.id.clone(),
            title: title.unwrap_or_else(|| {
                if workspace { "New workspace".into() } else { self.id.to_string() }
            }),
            updated_at: changed_at.or(manifest.map(|it| it.updated_at)).unwrap_or(0),
            project: manifest.and_then(|it| it.project.clone()),
            bytes: manifest.map(|it| it.bytes).filter(|_| !workspace),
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
        self.shelf.store.put(&self.shelf.title_path(&self.id), title, PutMode::Overwrite)?;
        self.summary(Deadline::NEVER)
    }

    /// The manifest goes first, so the transcript is never listed without its rows.
    pub fn delete(&self) -> Result<()> {
        let Self { shelf, id, manifest } = self;
        shelf.store.delete(vec![shelf.manifest_path(id)])?;
        shelf.store.delete(vec![shelf.title_path(id), shelf.head_path(id)])?;
        manifest.iter().try_for_each(|it| shelf.store.delete_folder(&shelf.batch_path(&it.batch)))
    }
}
