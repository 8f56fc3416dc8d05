//! Deciding what written rows become: a new transcript, an update of one, or nothing.

use std::ops::Range;

use object_store::PutMode;
use ringside_model::{
    about::About,
    deadline::Deadline,
    error::{Result, no_transcript},
    rewinds::RowPlace,
};
use ringside_protocol::SessionId;

use crate::{
    adoption::{SourceVersion, Unidentified},
    lineage::Lineage,
    manifest::{Manifest, ManifestBody, Revision},
    namespace::Namespace,
    stored::Stored,
    writer::Writer,
};

/// Why a file is being imported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImportReason {
    /// Someone asked for it, so what was deleted comes back.
    Asked,
    /// It lies in a folder that is being served, so what was deleted stays deleted.
    Found,
}

/// A transcript that has been read to its end.
pub struct Finished<'a> {
    /// Its rows.
    pub rows: Writer,
    /// The stretches of them that rewinds took back.
    pub undone: &'a [Range<RowPlace>],
    /// What it says about itself.
    pub about: &'a About,
    /// Its title, if it has none of its own.
    pub fallback_title: &'a str,
    /// What other logs call its file, if it is a log.
    pub file: Option<&'a str>,
    /// Whether its source is a tree, whose versions may show different branches.
    pub has_branches: bool,
}

/// Serves any number of imports, so that it lists the namespace only once for all of them.
pub struct Importer {
    /// Where the imports go.
    pub namespace: Namespace,
    unidentified: Option<Unidentified>,
}

impl Importer {
    /// An importer into this namespace.
    pub fn new(namespace: &Namespace) -> Self {
        Self { namespace: namespace.clone(), unidentified: None }
    }

    /// The transcript that now has these rows. `None` if it was deleted and stays so.
    pub fn keep(&mut self, finished: Finished, intent: ImportReason) -> Result<Option<SessionId>> {
        let Finished { mut rows, undone, about, fallback_title, file, has_branches } = finished;
        rows.close()?;
        let (content_id, lineage) = (rows.content_id(about.title()), Lineage::new(about, file));
        let (title, identity) = (about.title().unwrap_or(fallback_title), lineage.identity());
        let id = identity.as_ref().map_or(content_id.clone(), |name| self.namespace.id_from(name));
        let version = SourceVersion {
            rows: &rows,
            content_id: &content_id,
            title,
            lineage: &lineage,
            has_branches,
        };
        let stored = match self.find(&version)? {
            Some(stored) => stored,
            None if intent == ImportReason::Found && self.was_deleted(&id, &version)? => {
                return Ok(None);
            }
            None if self.create(&id, &mut rows, undone, title, about, lineage)? => {
                return Ok(Some(id));
            }
            None => self.namespace.find(&id, Deadline::NEVER)?.ok_or_else(no_transcript)?,
        };
        if identity.is_some() {
            stored.update(&rows, undone, about)?;
        }
        Ok(Some(stored.id))
    }

    fn find(&mut self, version: &SourceVersion) -> Result<Option<Stored>> {
        let Some(name) = version.lineage.identity() else {
            return self.namespace.find(version.content_id, Deadline::NEVER);
        };
        let identity_of = |revision: Revision| revision.lineage?.identity();
        // An alias may be only the name of another log's file.
        if let Some(stored) = self.namespace.named(name.clone(), Deadline::NEVER)?
            && (stored.id == self.namespace.id_from(&name)
                || identity_of(stored.revision(Deadline::NEVER)?) == Some(name))
        {
            return Ok(Some(stored));
        }
        let unidentified = match self.unidentified.take() {
            Some(unidentified) => unidentified,
            None => Unidentified::on(&self.namespace)?,
        };
        self.unidentified.insert(unidentified).adopt(version)
    }

    /// It may have been deleted under an id of its rows, before its own was known.
    fn was_deleted(&self, id: &SessionId, version: &SourceVersion) -> Result<bool> {
        if self.namespace.remembers(id)? {
            return Ok(true);
        }
        let start = version.rows.segments().next().transpose()?.unwrap_or_default();
        let span = self.namespace.id_of_span(&start, version.rows.updated_at());
        for earlier in span.iter().chain([version.content_id]).filter(|earlier| *earlier != id) {
            if self.namespace.remembers(earlier)? {
                return self.namespace.remember(id).map(|()| true);
            }
        }
        Ok(false)
    }

    /// False if another writer was first.
    fn create(
        &self,
        id: &SessionId,
        rows: &mut Writer,
        undone: &[Range<RowPlace>],
        title: &str,
        about: &About,
        lineage: Lineage,
    ) -> Result<bool> {
        if let Some(file) = lineage.file() {
            self.namespace.add_alias(&file, id, PutMode::Create)?;
        }
        let updated_at = rows.updated_at();
        rows.publish(&self.namespace.manifest_path(id), |part, bytes| Manifest {
            title: title.into(),
            project: about.project.clone(),
            updated_at,
            bytes,
            batch: part.batch,
            body: ManifestBody::Rows {
                segments: part.segments,
                lineage: Some(Box::new(lineage)),
                undone: undone.into(),
                keeps_facts: true,
            },
        })
    }
}
