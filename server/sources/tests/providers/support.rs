use std::{fs, path::PathBuf};

use ringside_model::{
    deadline::Deadline,
    entry::Entry,
    json::Fields,
    transcript::{Object, Transcript},
};
use ringside_protocol::{Role, SessionSummary};
use ringside_sources::{Providers, catalog::Catalog, disk::Disk};
use tempfile::TempDir;

/// A folder of files, and the providers that read it.
pub struct Folder(TempDir, Providers);

impl Folder {
    pub fn new(providers: Providers) -> Self {
        Self(TempDir::new().unwrap(), providers)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(self.1, [self.path("")], Disk::default())
    }

    /// What the list would show, the oldest first.
    pub fn listed(&self) -> Vec<SessionSummary> {
        let catalog = self.catalog();
        let scan = catalog.scan();
        let summaries = scan.oldest_first().into_iter().map(|found| catalog.summary(found));
        summaries.filter_map(|file| file.is_listed.then_some(file.summary)).collect()
    }

    /// Opens the oldest session.
    pub fn open(&self) -> Box<dyn Transcript> {
        let catalog = self.catalog();
        let scan = catalog.scan();
        let mut sessions = scan.oldest_first().into_iter();
        sessions.find_map(|found| catalog.open(found, Deadline::start()).ok()).unwrap()
    }
}

pub fn lines(records: impl IntoIterator<Item = serde_json::Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// The row of a record such as `{"said": "Hello"}`.
pub fn said(record: &Fields) -> Vec<Entry> {
    vec![Entry::message(Role::User, record.text("said"))]
}

/// The text of every row, once the walks from both ends have agreed on it.
pub fn texts(transcript: &dyn Transcript) -> Vec<String> {
    let walk = |start: Option<&str>, step: fn(&Object) -> Option<&str>| -> Vec<_> {
        let next = |object: &Object| Some(transcript.read(Some(step(object)?)).unwrap());
        std::iter::successors(Some(transcript.read(start).unwrap()), next).collect()
    };
    let forward = walk(Some(&transcript.locate(0.0).unwrap().0), |it| it.next.as_deref());
    let backward = walk(None, |it| it.prev.as_deref());
    assert!(forward.iter().map(|it| &it.key).eq(backward.iter().rev().map(|it| &it.key)));
    forward.into_iter().flat_map(|object| object.entries).map(|entry| entry.text).collect()
}
