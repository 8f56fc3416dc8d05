//! A chain of snapshots, read in place: JSON files that each name the one before, and may overlap.

use std::path::{Path, PathBuf};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use ringside_model::{
    about::About,
    blob::Blob,
    deadline::Deadline,
    entry::Entry,
    error::{Result, bad_request, no_object, too_large, unavailable},
    facts::{Fact, TitleRank},
    json::{self, Fields, Json},
    transcript::{Object, Transcript},
};
use ringside_protocol::{ApiError, ErrorCode, RawRow, Role, limits::OBJECT_BYTES};
use serde::de::IgnoredAny;

use super::messages::Messages;
use crate::{
    disk::Disk,
    opening::JsonLayout,
    provider::{Provider, Sample},
    session::{FileClaim, NativeSession},
};

/// The key that stands for a `prev` which is not the name of a sibling.
const REFUSED: &str = "~";
const NAME_BYTES: usize = 200;

pub struct Snapshots;

impl Provider for Snapshots {
    fn name(&self) -> &'static str {
        "snapshot chains"
    }

    /// A snapshot has an id and messages. A request to a model, or an export, has other things too.
    fn claim(&self, sample: &Sample) -> Result<Option<FileClaim>> {
        let Sample { file, head, opening, layout } = sample;
        let is_object = *layout == JsonLayout::Document && !opening.is_array;
        if !is_object || !opening.has("messages") || holds_several(head) {
            return Ok(None);
        }
        let is_certain = opening.has("id") && (opening.has("prev") || opening.keys.len() == 2);
        let is_small = file.blob.size() <= OBJECT_BYTES as u64;
        let is_possible = !opening.has("info") && !opening.has("system") && is_small;
        if !is_possible && !is_certain {
            return Ok(None);
        }
        match Snapshot::read(&file.path, &*file.blob) {
            Ok(snapshot) if !snapshot.link.id.is_empty() => {
                Ok(Some(FileClaim::Session(Box::new(snapshot.into_session(&file.path)))))
            }
            Err(error) if error.code == ErrorCode::Timeout => Err(error),
            Err(error) if is_certain => Ok(Some(FileClaim::Broken(error))),
            _ => Ok(None),
        }
    }
}

/// All the text of a file, which has to fit in one object.
fn whole_text(path: &Path, blob: &dyn Blob) -> Result<String> {
    if blob.size() > OBJECT_BYTES as u64 {
        return Err(too_large(format!("{} is a snapshot of more than 8 MiB.", path.display())));
    }
    let bytes = blob.read(0..blob.size())?;
    Ok(json::mend(encoding_rs::UTF_8.decode(&bytes).0.as_bytes()).into())
}

/// The members of a snapshot, and its messages.
fn split<'a>(path: &Path, source: &'a str) -> Result<(Fields<'a>, Vec<Json<'a>>)> {
    let damaged = |cause: &str| unavailable(format!("{} is damaged: {cause}.", path.display()));
    let root =
        serde_json::from_str::<Json>(source).map_err(|it| damaged(&it.to_string()))?.fields();
    match root.get("messages") {
        messages if messages.is_array() => Ok((root, messages.items())),
        _ => Err(damaged("it has no array of messages")),
    }
}

/// Whether a second object follows the first, as in a data set with a conversation on each line.
fn holds_several(head: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
    matches!(values.next(), Some(Ok(_)))
        && head[values.byte_offset()..].trim_ascii_start().starts_with(b"{")
}

/// What ties a snapshot to its chain.
#[derive(Clone)]
struct ChainLink {
    /// The file's name without `.json`.
    name: String,
    id: String,
    prev: Option<String>,
}

impl ChainLink {
    /// Snapshots share their transcript's id, unless each has its own name for one.
    fn chain_names(&self) -> Vec<String> {
        let self_named = (self.id == self.name).then(|| "self-named".into());
        [format!("id {}", self.id)].into_iter().chain(self_named).collect()
    }

    fn shares_transcript(&self, other: &Self) -> bool {
        self.chain_names().iter().any(|name| other.chain_names().contains(name))
    }
}

struct Snapshot {
    link: ChainLink,
    about: About,
    entries: Vec<Entry>,
}

impl Snapshot {
    fn into_session(self, path: &Path) -> NativeSession {
        let Self { link, about, .. } = self;
        let predecessor = link.prev.as_ref().and_then(|name| sibling(path, name));
        let chain_names = link.chain_names();
        let mut session = NativeSession::new(about, move |file| {
            let (newest, disk) = (file.path.clone(), file.disk.clone());
            Ok(Box::new(Chain { newest, link: link.clone(), disk, deadline: file.deadline }))
        });
        (session.predecessor, session.chain_names) = (predecessor, chain_names);
        session
    }

    fn read(path: &Path, blob: &dyn Blob) -> Result<Self> {
        let source = whole_text(path, blob)?;
        let (document, messages) = split(path, &source)?;
        let mut entries = Vec::new();
        for message in messages {
            // A blank message keeps its place, so that raw rows are numbered as the messages are.
            let decoded = Messages.decode(&message.fields());
            let role = decoded.last().map_or(Role::System, Entry::role);
            let before = entries.len();
            entries.extend(decoded.into_iter().filter(|entry| !entry.is_blank()));
            entries.extend((entries.len() == before).then(|| Entry::message(role, "")));
        }
        let mut about = About::from_iter(Fact::title(TitleRank::Chosen, &document.text("title")));
        entries.iter().for_each(|entry| about.add_row(entry));
        let text = |key| {
            let value = Some(document.get(key)).filter(|value| !value.is_null())?;
            Some(value.as_str().map_or(value.source().into(), String::from))
                .filter(|it: &String| !it.is_empty())
        };
        let link = ChainLink {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            id: text("id").unwrap_or_default(),
            prev: text("prev"),
        };
        Ok(Self { link, about, entries })
    }
}

struct Chain {
    newest: PathBuf,
    link: ChainLink,
    disk: Disk,
    deadline: Deadline,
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
        let folder = self.newest.parent().and_then(|folder| dunce::canonicalize(folder).ok());
        match dunce::canonicalize(&path) {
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
