//! Short-lived notes about sessions, each in a file: what an agent's hook has said, and what has been read.
//!
//! A hook writes its note whether or not a server runs, and needs no token.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, SystemTime},
};

use ringside_history::WAITING_TIME;
use ringside_model::{
    error::{Result, unavailable},
    hash::digest,
    sync::lock,
};
use ringside_protocol::{Progress, SessionId};
use ringside_sources::disk::make_private_folder;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

const HOOKS: &str = "hooks";
/// A folder's time may not move for a second change that comes this soon after one.
const SETTLING: Duration = Duration::from_secs(2);

/// The notes of one kind, and the time of their folder when they were read.
type NotesOfKind = (Option<SystemTime>, HashMap<String, Value>);

/// Without a folder, they last as long as the process.
#[derive(Default)]
pub struct Notes {
    folder: Option<PathBuf>,
    kinds: Mutex<HashMap<String, NotesOfKind>>,
}

impl Notes {
    pub fn at(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// By the native id of their session.
    pub fn of_hooks(&self) -> HashMap<String, Progress> {
        self.all(HOOKS)
    }

    pub fn note_hook(&self, session: &str, progress: &Progress) -> Result<()> {
        self.put(HOOKS, session, progress)
    }

    pub fn read_marks(&self, owner: &str) -> HashMap<SessionId, i64> {
        self.all(&format!("read-{owner}"))
            .into_iter()
            .map(|(id, until)| (id.into(), until))
            .collect()
    }

    pub fn mark_read(&self, owner: &str, id: &SessionId, until: i64) -> Result<()> {
        self.put(&format!("read-{owner}"), id.as_str(), &until)
    }

    fn all<T: DeserializeOwned>(&self, kind: &str) -> HashMap<String, T> {
        let mut kinds = lock(&self.kinds);
        let (read_at, notes) = kinds.entry(kind.into()).or_default();
        if let Some(folder) = self.folder.as_ref().map(|it| it.join(kind)) {
            let changed_at = folder.metadata().and_then(|it| it.modified()).ok();
            if changed_at.is_none() || changed_at != *read_at {
                *notes = read_folder(&folder);
                *read_at = changed_at.filter(|at| at.elapsed().is_ok_and(|age| age > SETTLING));
            }
        }
        notes
            .iter()
            .filter_map(|(key, note)| Some((key.clone(), T::deserialize(note).ok()?)))
            .collect()
    }

    fn put(&self, kind: &str, key: &str, note: &impl Serialize) -> Result<()> {
        let note = serde_json::json!(note);
        if let Some(folder) = self.folder.as_ref().map(|it| it.join(kind)) {
            let failed =
                |error| unavailable(format!("{} cannot be written: {error}.", folder.display()));
            write_note(&folder, key, &note).map_err(failed)?;
        }
        lock(&self.kinds).entry(kind.into()).or_default().1.insert(key.into(), note);
        Ok(())
    }
}

fn read_folder(folder: &Path) -> HashMap<String, Value> {
    let note = |entry: fs::DirEntry| serde_json::from_slice(&fs::read(entry.path()).ok()?).ok();
    folder.read_dir().into_iter().flatten().flatten().filter_map(note).collect()
}

/// Also removes the notes that are too old to matter.
fn write_note(folder: &Path, key: &str, note: &Value) -> io::Result<()> {
    make_private_folder(folder)?;
    let file = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&file, serde_json::to_vec(&(key, note))?)?;
    file.persist(folder.join(digest(key.as_bytes(), 32)))?;
    for entry in folder.read_dir()?.flatten() {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
        if age > Some(Duration::from_millis(WAITING_TIME.unsigned_abs())) {
            // Another process may be doing the same.
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
