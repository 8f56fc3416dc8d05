//! The files that lie around a session's own.

use std::{
    path::{Component, Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use bytes::Bytes;
use ringside_model::deadline::Deadline;
use ringside_protocol::limits::OBJECT_BYTES;

use crate::disk::Disk;

/// What the side files of one object may add to the cost of reading it.
const BYTES_PER_OBJECT: usize = 4 * OBJECT_BYTES;

/// Reads files within the folder of a session. The default has none, as for an upload.
#[derive(Clone, Default)]
pub struct SideFiles(Option<Surroundings>);

#[derive(Clone)]
struct Surroundings {
    /// The session's file, or a folder above it.
    path: PathBuf,
    disk: Disk,
    deadline: Deadline,
    /// The bytes read so far, where they are limited.
    spent: Option<Arc<AtomicUsize>>,
}

impl SideFiles {
    /// The files around the one at `path`.
    pub fn of(path: &Path, disk: Disk, deadline: Deadline) -> Self {
        Self(Some(Surroundings { path: path.into(), disk, deadline, spent: None }))
    }

    /// The same files, of which no more are read once one object's share has been.
    pub(crate) fn for_object(&self) -> Self {
        Self(self.0.clone().map(|it| Surroundings { spent: Some(Arc::default()), ..it }))
    }

    /// The file that these lie around.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.0.as_ref()?.path)
    }

    /// The files one folder further up.
    pub fn above(&self) -> Self {
        let above =
            |it: &Surroundings| Some(Surroundings { path: it.path.parent()?.into(), ..it.clone() });
        Self(self.0.as_ref().and_then(above))
    }

    /// The first 8 MiB of a file, or `None` if it cannot be read.
    ///
    /// A name may come from a record, so one that leads out of the folder is refused.
    pub fn read(&self, name: impl AsRef<Path>) -> Option<Bytes> {
        let Surroundings { path, disk, deadline, spent } = self.0.as_ref()?;
        let is_spent =
            spent.as_ref().is_some_and(|it| it.load(Ordering::Relaxed) >= BYTES_PER_OBJECT);
        if is_spent || !name.as_ref().components().all(|part| matches!(part, Component::Normal(_)))
        {
            return None;
        }
        let (folder, file) = (path.parent()?, path.parent()?.join(name));
        if disk.copy.is_none() && !lies_in(&file, folder) {
            return None;
        }
        let bytes = disk.blob(&file, *deadline).ok()?.read_from(0, OBJECT_BYTES as u64).ok()?;
        spent.iter().for_each(|spent| _ = spent.fetch_add(bytes.len(), Ordering::Relaxed));
        Some(bytes)
    }
}

/// Whether a file exists, and no link leads it out of a folder.
fn lies_in(file: &Path, folder: &Path) -> bool {
    dunce::canonicalize(file)
        .is_ok_and(|file| dunce::canonicalize(folder).is_ok_and(|it| file.starts_with(it)))
}
