//! Recognising, by its rows, an import that was stored without its source's id.
//!
//! It is given that id by a revision that adds no rows. From then on it is updated like any other.

use std::collections::{BTreeMap, HashMap};

use object_store::PutMode;
use ringside_model::{deadline::Deadline, error::Result, text::split_lines};
use ringside_protocol::SessionId;

use crate::{
    backend::encode,
    lineage::Lineage,
    manifest::Revision,
    namespace::Namespace,
    rows::{RowHash, RowLine, hashes},
    stored::Stored,
    writer::Writer,
};

/// The imports that have no lineage. Only those that share a title or a time with a new one are read.
#[derive(Default)]
pub struct Unidentified {
    imports: Vec<UnidentifiedImport>,
    by_id: HashMap<SessionId, usize>,
    by_title: HashMap<String, Vec<usize>>,
    by_newest_row: BTreeMap<i64, Vec<usize>>,
}

struct UnidentifiedImport {
    stored: Stored,
    revision: Revision,
    first_row: Option<RowHash>,
}

/// A version of a source that is being imported.
pub struct SourceVersion<'a> {
    pub rows: &'a Writer,
    pub content_id: &'a SessionId,
    pub title: &'a str,
    pub lineage: &'a Lineage,
    /// Whether the source is a tree, whose versions may show different branches.
    pub has_branches: bool,
}

impl Unidentified {
    pub fn on(namespace: &Namespace) -> Result<Self> {
        let mut all = Self::default();
        for listed in namespace.list(Deadline::NEVER)? {
            let Some(revision) = listed.revision.filter(|it| it.lineage.is_none()) else {
                continue;
            };
            let index = all.imports.len();
            all.by_id.insert(listed.stored.id.clone(), index);
            all.by_title.entry(revision.title.clone()).or_default().push(index);
            all.by_newest_row.entry(revision.updated_at).or_default().push(index);
            all.imports.push(UnidentifiedImport {
                stored: listed.stored,
                revision,
                first_row: None,
            });
        }
        Ok(all)
    }

    /// The import that is a version of the same source, which now has its lineage.
    pub fn adopt(&mut self, version: &SourceVersion) -> Result<Option<Stored>> {
        let likely = self.likely(version);
        if likely.is_empty() {
            return Ok(None);
        }
        let start = version.rows.segments().next().transpose()?.unwrap_or_default();
        let Some(first) = split_lines(&start).next().map(RowLine::new) else { return Ok(None) };
        for index in likely {
            let candidate = &mut self.imports[index];
            if candidate.starts_with(first.hash)
                && candidate.is_version_of(version, first.at.is_some())?
                && candidate.take_lineage(version.lineage)?
            {
                return Ok(Some(candidate.stored.clone()));
            }
        }
        Ok(None)
    }

    /// The same content first, then the longest.
    fn likely(&self, version: &SourceVersion) -> Vec<usize> {
        let times = version.rows.times.into_iter();
        let of_its_time = times.flat_map(|(from, to)| self.by_newest_row.range(from..=to));
        let lists = of_its_time.map(|(_, list)| list).chain(self.by_title.get(version.title));
        let mut likely: Vec<_> = lists.flatten().copied().collect();
        likely.sort_by_key(|&index| std::cmp::Reverse((self.imports[index].revision.bytes, index)));
        likely.dedup();
        self.by_id.get(version.content_id).copied().into_iter().chain(likely).collect()
    }
}

impl UnidentifiedImport {
    /// One that cannot be read must not stop the import of others.
    fn starts_with(&mut self, row: RowHash) -> bool {
        if self.first_row.is_none() {
            match hashes(self.stored.namespace.segments(&self.revision.parts)).next().transpose() {
                Ok(first) => self.first_row = first,
                Err(error) => {
                    tracing::warn!("Transcript {} cannot be read. {error}", self.stored.id);
                }
            }
        }
        self.first_row == Some(row)
    }

    /// The two start alike. So does a log and its fork, so one must hold all of the other, unless
    /// they are branches of a conversation with one title that began in the same millisecond.
    fn is_version_of(&self, version: &SourceVersion, start_has_time: bool) -> Result<bool> {
        if version.has_branches && start_has_time && version.title == self.revision.title {
            return Ok(true);
        }
        let mut stored = hashes(self.stored.namespace.segments(&self.revision.parts));
        let (mut awaited, mut is_start) = (stored.next().transpose()?, true);
        // The new version may have rows between the stored ones, from records that are now read.
        for new in hashes(version.rows.segments()) {
            match awaited {
                None => break,
                Some(hash) if hash == new? => awaited = stored.next().transpose()?,
                Some(_) => is_start = false,
            }
        }
        Ok(awaited.is_none() || is_start)
    }

    /// False if it has become another source's.
    fn take_lineage(&self, lineage: &Lineage) -> Result<bool> {
        let Self { stored, revision, .. } = self;
        let next = Revision { number: 1, lineage: Some(lineage.clone()), ..revision.clone() };
        stored.namespace.store.put(&stored.revision_path(1)?, encode(next), PutMode::Create)?;
        let owner = stored.revision(Deadline::NEVER)?.lineage.and_then(|it| it.identity());
        let Some(name) = owner.filter(|name| Some(name) == lineage.identity().as_ref()) else {
            return Ok(false);
        };
        stored.namespace.add_alias(&name, &stored.id, PutMode::Overwrite)?;
        if let Some(file) = lineage.file() {
            stored.namespace.add_alias(&file, &stored.id, PutMode::Create)?;
        }
        Ok(true)
    }
}
