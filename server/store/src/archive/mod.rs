//! Copies of agents' sessions, byte for byte, which outlast the agents' own clean-up.

mod packing;
mod reading;

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use object_store::{PutMode, path::Path as StorePath};
use ringside_model::{blob::Blob, deadline::Deadline, error::Result, hash::digest};
use ringside_protocol::ArchiveChoice;
use ringside_sources::copy::{CopiedAs, CopyLabel, KeptCopy, Original};
use serde::{Deserialize, Serialize};

use self::{packing::Packer, reading::KeptBlob};
use crate::{
    backend::{decode, encode},
    namespace::Namespace,
};

pub(crate) const ARCHIVE: &str = "archive";
/// Until it is this old, a pack that no copy names may be that of another writer.
const YOUNGEST_ORPHAN_SECONDS: i64 = 3600;

/// All that an owner's archive holds, as it was when it was listed.
#[derive(Default)]
pub struct Archive {
    /// In no order.
    pub copies: Vec<Arc<StoredCopy>>,
    /// The keys of the sessions that were deleted.
    pub deleted: HashSet<String>,
    /// Whether this machine keeps it current, if its owner has said.
    pub choice: Option<ArchiveChoice>,
}

/// One session in the archive.
pub struct StoredCopy {
    namespace: Namespace,
    /// As an [`Original`] has it.
    pub key: String,
    record: CopyRecord,
    /// For each path, the index of its fullest version.
    fullest: BTreeMap<PathBuf, usize>,
}

#[derive(Default, Serialize, Deserialize)]
struct CopyRecord {
    #[serde(flatten)]
    label: CopyLabel,
    files: Vec<Arc<KeptFile>>,
}

/// One version of a file.
#[derive(Clone, Serialize, Deserialize)]
struct KeptFile {
    path: String,
    kind: CopiedAs,
    pieces: Vec<PackedPiece>,
}

/// A stretch of a file, as frames of Zstandard that follow each other in a pack.
#[derive(Clone, Serialize, Deserialize)]
struct PackedPiece {
    size: u64,
    sha256: String,
    pack: String,
    offset: u64,
    /// Their lengths. Each but the last unpacks to [`FRAME_BYTES`].
    frames: Vec<u32>,
}

const FRAME_BYTES: u64 = 128 << 10;

impl KeptFile {
    fn size(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.size).sum()
    }

    /// The same for all versions of one file. A session's own file may move.
    fn slot(&self) -> &str {
        if self.kind == CopiedAs::Own { "" } else { &self.path }
    }
}

impl Namespace {
    fn archive_path(&self, key: &str, ending: &str) -> StorePath {
        self.path(ARCHIVE).join(format!("{key}.{ending}"))
    }

    fn choice_path(&self, machine: &str) -> StorePath {
        self.archive_path(&digest(machine.as_bytes(), 24), "choice")
    }

    fn pack_folder(&self, key: &str) -> StorePath {
        self.path("packs").join(key)
    }

    /// The archive, as this machine sees it.
    pub fn archive(&self, machine: &str, deadline: Deadline) -> Result<Archive> {
        let (mut archive, own_choice) = (Archive::default(), self.choice_path(machine));
        for (path, bytes) in self.store.read_all(&self.path(ARCHIVE), deadline)? {
            match path.filename().and_then(|name| name.split_once('.')) {
                Some((key, "copy")) => match decode(&bytes) {
                    Ok(record) => archive.copies.push(Arc::new(StoredCopy::new(self, key, record))),
                    Err(error) => tracing::warn!("{path} is left out. {error}"),
                },
                Some((key, "deleted")) => _ = archive.deleted.insert(key.into()),
                _ if path == own_choice => {
                    archive.choice = decode(&bytes)
                        .ok()
                        .map(|ChoiceRecord { keep_current }| ArchiveChoice { keep_current });
                }
                _ => {}
            }
        }
        archive.copies.retain(|copy| !archive.deleted.contains(&copy.key));
        Ok(archive)
    }

    /// Notes whether a machine is to keep the archive current.
    pub fn choose_archiving(
        &self,
        machine: &str,
        ArchiveChoice { keep_current }: ArchiveChoice,
    ) -> Result<()> {
        self.store
            .put(
                &self.choice_path(machine),
                encode(ChoiceRecord { keep_current }),
                PutMode::Overwrite,
            )
            .map(drop)
    }

    /// Lets a session that was deleted be copied again.
    pub fn allow_copy(&self, key: &str) -> Result<()> {
        self.store.delete(vec![self.archive_path(key, "deleted")])
    }

    /// Copies what is new of a session, and tells how many bytes that was. `progress` hears of each that is read.
    pub fn keep_copy(
        &self,
        Original { key, mut label, files }: Original,
        progress: &dyn Fn(u64),
    ) -> Result<u64> {
        let path = self.archive_path(&key, "copy");
        let known: Option<CopyRecord> = self.store.get(&path, Deadline::NEVER)?;
        let (is_new, mut slots) = (known.is_none(), BTreeMap::<String, Vec<KeptFile>>::new());
        for file in known.unwrap_or_default().files {
            slots.entry(file.slot().into()).or_default().push(Arc::unwrap_or_clone(file));
        }
        let mut packer = Packer::new(self, &key, progress)?;
        for file in files {
            let file = file?;
            let fresh = KeptFile { path: file.path, kind: file.kind, pieces: Vec::new() };
            packer.add(slots.entry(fresh.slot().into()).or_default(), fresh, &*file.blob)?;
        }
        let (copied, names) = packer.finish()?;
        let mut files: Vec<_> = slots.into_values().flatten().collect();
        for piece in files.iter_mut().flat_map(|file| &mut file.pieces) {
            piece.pack = names.get(&piece.pack).unwrap_or(&piece.pack).clone();
        }
        let own = files.iter().filter(|it| it.kind == CopiedAs::Own).max_by_key(|it| it.size());
        label.path = own.map_or(label.path, |own| own.path.clone());
        let record = CopyRecord { label, files: files.into_iter().map(Arc::new).collect() };
        self.store.put(&path, encode(&record), PutMode::Overwrite)?;
        if !is_new {
            self.delete_orphans(&key, &record)?;
        }
        Ok(copied)
    }

    fn delete_orphans(&self, key: &str, record: &CopyRecord) -> Result<()> {
        let used: HashSet<_> =
            record.files.iter().flat_map(|it| &it.pieces).map(|it| &*it.pack).collect();
        let (packs, latest) = (
            self.store.list(&self.pack_folder(key), Deadline::NEVER)?.0,
            jiff::Timestamp::now().as_second() - YOUNGEST_ORPHAN_SECONDS,
        );
        let orphans = packs
            .into_iter()
            .filter(|it| it.last_modified.timestamp() < latest)
            .map(|it| it.location);
        self.store.delete(
            orphans.filter(|it| it.filename().is_some_and(|name| !used.contains(name))).collect(),
        )
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChoiceRecord {
    keep_current: bool,
}

impl StoredCopy {
    fn new(namespace: &Namespace, key: &str, record: CopyRecord) -> Self {
        let mut order: Vec<_> = (0..record.files.len()).collect();
        order.sort_by_key(|&index| record.files[index].size());
        let by_slot: BTreeMap<_, _> =
            order.into_iter().map(|index| (record.files[index].slot(), index)).collect();
        let fullest = by_slot
            .into_values()
            .map(|index| ((&record.files[index].path).into(), index))
            .collect();
        Self { namespace: namespace.clone(), key: key.into(), record, fullest }
    }

    /// Every version of every file: its path, what it is, whether it is the fullest, and its content.
    pub fn versions(&self) -> impl Iterator<Item = (&str, CopiedAs, bool, impl Blob)> {
        self.record.files.iter().enumerate().map(|(index, file)| {
            let is_fullest = self.fullest.get(Path::new(&file.path)) == Some(&index);
            (&*file.path, file.kind, is_fullest, self.blob(file, Deadline::NEVER))
        })
    }

    fn blob(&self, file: &Arc<KeptFile>, deadline: Deadline) -> KeptBlob {
        KeptBlob {
            store: self.namespace.store.clone(),
            folder: self.namespace.pack_folder(&self.key),
            file: file.clone(),
            deadline,
        }
    }

    /// Deletes it with its marks, so that it is not copied again.
    pub fn delete(&self) -> Result<()> {
        let (namespace, store) = (&self.namespace, &self.namespace.store);
        // After a kill it is still listed, so that it can be deleted again.
        store.delete_folder(&namespace.pack_folder(&self.key))?;
        store.put(
            &namespace.archive_path(&self.key, "deleted"),
            encode(serde_json::Map::new()),
            PutMode::Overwrite,
        )?;
        store.delete(vec![namespace.archive_path(&self.key, "copy")])?;
        namespace.marks_of(&self.record.label.mark_key).remove_all()
    }
}

impl KeptCopy for StoredCopy {
    fn label(&self) -> &CopyLabel {
        &self.record.label
    }

    fn files(&self) -> Vec<(&Path, u64)> {
        self.fullest
            .iter()
            .map(|(path, &index)| (&**path, self.record.files[index].size()))
            .collect()
    }

    fn open(&self, path: &Path, deadline: Deadline) -> Option<Arc<dyn Blob>> {
        Some(Arc::new(self.blob(&self.record.files[*self.fullest.get(path)?], deadline)))
    }
}
