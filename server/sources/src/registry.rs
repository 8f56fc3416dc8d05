//! Asking all providers at once.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use ringside_model::{
    about::About,
    blob::Blob,
    error::{Result, unavailable},
    json::Fields,
};
use ringside_protocol::ApiError;

use crate::{
    containers::log::probe,
    diagnosis::diagnose,
    disk::without_ending,
    opening::{HEAD_BYTES, JsonLayout, Opening, compression},
    provider::{FileRole, Home, NameIndex, Provider, Sample},
    providers::BUILT_IN,
    session::{FileClaim, NativeSession, SessionFile},
};

/// Providers, in the order in which they are asked. The first to answer is believed.
#[derive(Clone, Copy)]
pub struct Providers(pub &'static [&'static dyn Provider]);

/// What a file was found to be.
pub enum FileKind {
    /// A log of this provider's records.
    Log(&'static dyn Provider, Box<About>),
    /// It stands for a session that its provider opens.
    Claimed(Box<NativeSession>),
    /// It can only be read from its start, so it has to be imported.
    NeedsImport,
    /// It is no transcript. The error names the file and says why.
    Foreign(ApiError),
    /// It is a transcript that cannot be opened.
    Broken(ApiError),
}

impl FileKind {
    /// What the session says about itself, if it can be read in place.
    pub fn about(&self) -> Option<&About> {
        match self {
            Self::Log(_, about) => Some(about),
            _ => Some(&self.claimed()?.about),
        }
    }

    pub(crate) fn claimed(&self) -> Option<&NativeSession> {
        if let Self::Claimed(session) = self { Some(session) } else { None }
    }
}

impl Providers {
    /// The providers that Ringside ships.
    pub const BUILT_IN: Self = Self(BUILT_IN);

    fn iter(self) -> impl Iterator<Item = &'static dyn Provider> {
        self.0.iter().copied()
    }

    /// The usual places of all agents.
    pub fn homes(self) -> impl Iterator<Item = &'static Home> {
        self.iter().flat_map(Provider::homes)
    }

    /// The folders in which agents leave their sessions. They need not exist.
    pub fn usual_folders(
        self,
        user_home: Option<&Path>,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> Vec<PathBuf> {
        let folders = self.homes().flat_map(|home| {
            let moved = home.variable.and_then(&variable).filter(|path| !path.is_empty());
            let folders = [user_home.map(|it| it.join(home.folder)), moved.map(Into::into)];
            let within = |folder: PathBuf| home.sessions.iter().map(move |name| folder.join(name));
            folders.into_iter().flatten().flat_map(within)
        });
        folders.collect()
    }

    pub(crate) fn role(self, path: &Path) -> Option<(&'static dyn Provider, FileRole)> {
        self.iter().find_map(|provider| Some((provider, provider.role(path)?)))
    }

    pub(crate) fn name_index(self, log: &Path) -> Option<NameIndex> {
        self.iter().find_map(|provider| provider.name_index(log))
    }

    pub(crate) fn subagent_folders(self, stem: &Path) -> impl Iterator<Item = PathBuf> {
        self.iter().filter_map(|provider| provider.subagent_folder(stem))
    }

    /// What other sessions call a file: its stem, unless a provider knows better.
    pub fn alias(self, path: &Path) -> String {
        let stem = stem_of(path);
        self.iter().find_map(|provider| provider.alias(&stem)).unwrap_or(&stem).to_owned()
    }

    /// The alias of a session's first log, if this file is a later one of that session.
    pub(crate) fn first_log(self, path: &Path) -> Option<String> {
        let stem = stem_of(path);
        self.iter().find_map(|provider| provider.first_log(&stem)).map(Into::into)
    }

    /// The provider that a record belongs to.
    pub fn recognise(self, record: &Fields) -> Option<&'static dyn Provider> {
        self.iter().find(|provider| provider.recognises(record))
    }

    /// How a file with this opening is laid out.
    pub fn layout(self, opening: &Opening) -> JsonLayout {
        self.iter().find_map(|it| it.layout(opening)).unwrap_or_else(|| opening.layout())
    }

    /// The provider and description of a log, or `None` if `blob` is none. It starts with `head`.
    pub fn probe(
        self,
        blob: Arc<dyn Blob>,
        head: &[u8],
    ) -> Result<Option<(&'static dyn Provider, About)>> {
        probe(blob, head, &|record| self.recognise(record))
    }

    /// Tells what a file is by its content. A claim comes before the records of a log.
    pub fn identify(self, file: &SessionFile) -> Result<FileKind> {
        let head = file.blob.read_from(0, HEAD_BYTES)?;
        let opening = Opening::of(&head);
        let sample = Sample { file, head: &head, opening: &opening, layout: self.layout(&opening) };
        match self.iter().find_map(|provider| provider.claim(&sample).transpose()).transpose()? {
            Some(FileClaim::Session(session)) => return Ok(FileKind::Claimed(session)),
            Some(FileClaim::Broken(error)) => return Ok(FileKind::Broken(error)),
            None if sample.layout == JsonLayout::Lines && compression(&head).is_none() => {}
            None => return Ok(FileKind::NeedsImport),
        }
        Ok(match self.probe(file.blob.clone(), &head)? {
            Some((provider, _)) if provider.record_is_transcript() => FileKind::NeedsImport,
            Some((provider, mut about)) => {
                about.extend(provider.describe_side_files(&file.side_files()));
                FileKind::Log(provider, Box::new(about))
            }
            None => {
                let (path, cause) = (file.path.display(), self.diagnose(&head));
                FileKind::Foreign(unavailable(format!("{path} {cause}.")))
            }
        })
    }

    /// Why a file that starts with `head` is no transcript, as the rest of a sentence about it.
    pub fn diagnose(self, head: &[u8]) -> String {
        diagnose(head).unwrap_or_else(|| self.unknown_format())
    }

    /// That a file is no provider's, as the rest of a sentence about it.
    pub fn unknown_format(self) -> String {
        let known = enumerate(self.iter().map(Provider::name).collect());
        format!("is in no format that Ringside knows. It reads {known}, as JSON or JSON Lines")
    }

    /// The agents that have a usual place, as a list in a sentence.
    pub fn agent_names(self) -> String {
        let mut names: Vec<_> = self.homes().map(|home| home.agent).collect();
        names.dedup();
        enumerate(names)
    }
}

fn stem_of(path: &Path) -> String {
    without_ending(path).file_name().unwrap_or_default().to_string_lossy().into()
}

/// `a, b and c`.
fn enumerate(names: Vec<&str>) -> String {
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
