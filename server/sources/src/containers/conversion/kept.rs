//! The results of conversions: the latest few in hand, and the long ones in a folder of the cache.

use std::{
    collections::VecDeque,
    env, fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use bytes::Bytes;
use ringside_model::{
    blob::{Blob, FileStamp},
    deadline::Deadline,
    error::{Result, no_object},
    hash::digest,
    sync::lock,
};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::output::{Output, Written};
use crate::{disk::stamp_of, heading::Heading, session::SessionFile};

/// Each may hold two megabytes.
const IN_HAND: usize = 12;
/// Files that have lain in the folder for this long are made again if they are needed.
const LONGEST_STAY: Duration = Duration::from_hours(30 * 24);
/// After this long, an unfinished file is that of a process which was killed.
const LONGEST_WRITING: Duration = Duration::from_hours(1);

/// Another program may convert differently.
static PROGRAM: LazyLock<Option<FileStamp>> =
    LazyLock::new(|| Some(stamp_of(&env::current_exe().ok()?.metadata().ok()?)));

/// Its lock lets those who want the same result wait for one conversion.
type Slot = Arc<Mutex<Option<Kept>>>;

#[derive(Default)]
pub struct Conversions {
    folder: Option<PathBuf>,
    /// By name, the latest last.
    slots: Mutex<VecDeque<(String, Slot)>>,
}

struct Kept {
    label: ConversionLabel,
    place: Storage,
}

/// What a result is of. In the folder it lies beside its log.
#[derive(Serialize, Deserialize)]
struct ConversionLabel {
    source: PathBuf,
    version: String,
    size: u64,
    heading: Heading,
}

enum Storage {
    Memory(Bytes),
    Temporary(TempPath),
    Folder(PathBuf),
}

impl Conversions {
    pub fn in_folder(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// The log that `convert` makes of a file. `part` tells apart the conversions of one file.
    pub fn get(
        &self,
        file: &SessionFile,
        part: &str,
        convert: impl FnOnce(&SessionFile, &mut Output) -> Result<Heading>,
    ) -> Result<(Arc<dyn Blob>, Heading)> {
        let name = digest(format!("{:?} {part}", file.path).as_bytes(), 24);
        let own = file.blob.version();
        let version =
            digest(format!("{own:?} {part} {:?} {:?}", file.other_stamps, *PROGRAM).as_bytes(), 24);
        let slot = if own.is_some() { self.slot(&name) } else { Slot::default() };
        let mut held = lock(&slot);
        let is_current = |kept: &Kept| kept.label.version == version;
        *held = held.take().filter(is_current).or_else(|| self.recall(&name).filter(is_current));
        if let Some(opened) = held.as_ref().and_then(|kept| kept.open(file).ok()) {
            return Ok(opened);
        }

        // It must finish even if the request that started it has run out of time.
        let mut out = Output::new(file.path.clone(), self.folder.clone());
        let heading = convert(&file.for_one_pass(), &mut out)?;
        let mut label = ConversionLabel { source: file.path.clone(), version, size: 0, heading };
        let place = match out.finish()? {
            Written::Memory(bytes) => {
                label.size = bytes.size();
                Storage::Memory(bytes)
            }
            Written::File(path) => {
                label.size = path.metadata().map_or(0, |it| it.len());
                self.save(&name, &label, path)
            }
        };
        held.insert(Kept { label, place }).open(file)
    }

    fn slot(&self, name: &str) -> Slot {
        let mut slots = lock(&self.slots);
        let known = slots.iter().position(|(own, _)| own == name).and_then(|it| slots.remove(it));
        let (name, slot) = known.unwrap_or_else(|| (name.into(), Slot::default()));
        let is_idle = |(_, slot): &(_, Slot)| Arc::strong_count(slot) == 1;
        while let Some(oldest) = slots.iter().position(is_idle).filter(|_| slots.len() >= IN_HAND) {
            slots.remove(oldest);
        }
        slots.push_back((name, slot.clone()));
        slot
    }

    fn recall(&self, name: &str) -> Option<Kept> {
        let label = read_label(&self.folder.as_ref()?.join(name).with_extension("label"))?;
        Some(Kept { place: Storage::Folder(self.log_path(name, &label)?), label })
    }

    fn log_path(&self, name: &str, label: &ConversionLabel) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{name}.{}", label.version)))
    }

    fn save(&self, name: &str, label: &ConversionLabel, written: TempPath) -> Storage {
        let Some(path) = self.log_path(name, label) else { return Storage::Temporary(written) };
        if let Some(Kept { place: Storage::Folder(earlier), .. }) = self.recall(name) {
            _ = fs::remove_file(earlier);
        }
        match written.persist(&path) {
            Ok(()) => {
                _ = fs::write(
                    path.with_extension("label"),
                    serde_json::to_vec(label).unwrap_or_default(),
                );
                Storage::Folder(path)
            }
            Err(failure) => Storage::Temporary(failure.path),
        }
    }

    /// Deletes from the folder what is old or unfinished, and the copies of files that have gone.
    pub fn sweep(&self) {
        for entry in self.folder.iter().flat_map(fs::read_dir).flatten().flatten() {
            let (path, modified) = (entry.path(), entry.metadata().and_then(|it| it.modified()));
            let age = modified.ok().and_then(|it| it.elapsed().ok()).unwrap_or_default();
            let is_stale = match read_label(&path.with_extension("label")) {
                Some(label) => age > LONGEST_STAY || !label.source.exists(),
                None => {
                    age > LONGEST_WRITING || !entry.file_name().as_encoded_bytes().starts_with(b".")
                }
            };
            if is_stale {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn read_label(path: &Path) -> Option<ConversionLabel> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

impl Kept {
    fn open(&self, source: &SessionFile) -> Result<(Arc<dyn Blob>, Heading)> {
        let open = |path: &Path| source.disk.open(path, Deadline::NEVER);
        let content: Box<dyn Blob> = match &self.place {
            Storage::Memory(bytes) => Box::new(bytes.clone()),
            Storage::Temporary(path) => Box::new(open(path)?),
            Storage::Folder(path) => Box::new(open(path)?),
        };
        if content.size() != self.label.size {
            return Err(no_object());
        }
        let version = self.label.version.clone();
        Ok((Arc::new(Converted { content, version }), self.label.heading.clone()))
    }
}

/// It has no stamp, since a later version is not this one with lines added.
struct Converted {
    content: Box<dyn Blob>,
    version: String,
}

impl Blob for Converted {
    fn size(&self) -> u64 {
        self.content.size()
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.content.read(range)
    }

    fn version(&self) -> Option<String> {
        Some(self.version.clone())
    }
}
