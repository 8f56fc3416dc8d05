//! A chain of snapshots, read in place: JSON files that each name the one before, and may overlap.

use std::path::{Path, PathBuf};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use ringside_model::{
    blob::Blob,
    deadline::Deadline,
    entry::Entry,
    error::{Result, bad_request, no_object, too_large, unavailable},
    json::{self, Json},
    transcript::{Object, Transcript},
};
use ringside_protocol::{ApiError, ErrorCode, RawRow, Role, limits::OBJECT_BYTES};

use crate::{
    disk::Disk,
    formats::{About, LogFormat, Messages, TitleRank},
};

/// The key that stands for a `prev` which is not the name of a sibling.
const REFUSED: &str = "~";
const NAME_BYTES: usize = 200;

/// What ties a snapshot to its chain.
#[derive(Clone)]
pub struct Link {
    /// The file's name without `.json`.
    name: String,
    id: String,
    prev: Option<String>,
}

impl Link {
    /// The file that `prev` names, if it is a sibling of `path`.
    pub fn prev_path(&self, path: &Path) -> Option<PathBuf> {
        sibling(path, self.prev.as_ref()?)
    }

    pub fn has_id(&self) -> bool {
        !self.id.is_empty()
    }

    /// Snapshots share their transcript's id, unless each has its own name for one.
    pub fn shares_transcript(&self, other: &Self) -> bool {
        self.id == other.id || (self.id == self.name && other.id == other.name)
    }
}

pub struct Snapshot {
    pub link: Link,
    pub about: About,
    entries: Vec<Entry>,
}

impl Snapshot {
    pub fn read(path: &Path, blob: &dyn Blob) -> Result<Self> {
        if blob.size() > OBJECT_BYTES as u64 {
            return Err(too_large(format!("{} is a snapshot of more than 8 MiB.", path.display())));
        }
        let damaged = |cause: &str| unavailable(format!("{} is damaged: {cause}.", path.display()));
        let bytes = blob.read(0..blob.size())?;
        let source = json::mend(&bytes);
        let document: Json = serde_json::from_str(source.trim_start_matches('\u{FEFF}'))
            .map_err(|error| damaged(&error.to_string()))?;
        let document = document.fields();
        if !document.get("messages").is_array() {
            return Err(damaged("it has no array of messages"));
        }
        let mut entries = Vec::new();
        for message in document.objects("messages") {
            // A blank message keeps its place, so that raw rows are numbered as the messages are.
            let decoded = Messages.decode(&message);
            let role = decoded.last().map_or(Role::System, Entry::role);
            let before = entries.len();
            entries.extend(decoded.into_iter().filter(|entry| !entry.is_blank()));
            entries.extend((entries.len() == before).then(|| Entry::message(role, "")));
        }
        let mut about = About::default();
        about.offer_title(TitleRank::Chosen, &document.text("title"));
        entries.iter().for_each(|entry| about.offer_row(entry));
        let text = |key| {
            let value = Some(document.get(key)).filter(|value| !value.is_null())?;
            Some(value.as_str().map_or(value.source().into(), String::from))
                .filter(|it: &String| !it.is_empty())
        };
        let link = Link {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            id: text("id").unwrap_or_default(),
            prev: text("prev"),
        };
        Ok(Self { link, about, entries })
    }
}

pub struct Chain {
    pub newest: PathBuf,
    pub link: Link,
    pub disk: Disk,
    pub deadline: Deadline,
}

impl Chain {
    fn path(&self, key: &str) -> Result<PathBuf> {
        if key == REFUSED {
            return Err(refusal(
                "The earlier snapshot lies outside this folder, so it is not read.",
            ));
        }
        let name = name(key).ok_or_else(no_object)?;
        if name == self.link.name {
            return Ok(self.newest.clone());
        }
        let path = sibling(&self.newest, &name).ok_or_else(no_object)?;
        let folder = self.newest.parent().and_then(|folder| folder.canonicalize().ok());
        match path.canonicalize() {
            Ok(real) if real.parent() == folder.as_deref() => Ok(path),
            Ok(_) => self.path(REFUSED),
            Err(_) => Err(refusal(&format!("The earlier snapshot {name}.json is missing."))),
        }
    }
}

impl Transcript for Chain {
    fn read(&self, wanted: Option<&str>) -> Result<Object> {
        let path = wanted.map_or(Ok(self.newest.clone()), |key| self.path(key))?;
        let Snapshot { link, entries, .. } =
            Snapshot::read(&path, &self.disk.open(&path, self.deadline)?)?;
        if !self.link.shares_transcript(&link) {
            return Err(refusal("The earlier snapshot belongs to another transcript."));
        }
        let prev = |name: &String| sibling(&path, name).map_or(REFUSED.into(), |_| key(name));
        let prev = link.prev.as_ref().map(prev);
        Ok(Object { key: key(&link.name), entries, prev, may_repeat: true, ..Object::default() })
    }

    fn locate(&self, _fraction: f64) -> Result<(String, RawRow)> {
        Err(bad_request(
            "A chain of snapshots is known only one step at a time, so it has no shares.",
        ))
    }
}

fn refusal(message: &str) -> ApiError {
    ApiError::new(ErrorCode::ObjectNotFound, message)
}

fn sibling(path: &Path, name: &str) -> Option<PathBuf> {
    let leaves = |c: char| matches!(c, '/' | '\\' | '\0') || (cfg!(windows) && c == ':');
    let is_sibling = name.len() <= NAME_BYTES && !name.contains(leaves);
    is_sibling.then(|| path.with_file_name(format!("{name}.json")))
}

/// A name may hold anything, and a key goes into addresses.
fn key(name: &str) -> String {
    BASE64.encode(name)
}

fn name(key: &str) -> Option<String> {
    String::from_utf8(BASE64.decode(key).ok()?).ok()
}
