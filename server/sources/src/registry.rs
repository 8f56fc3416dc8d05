//! Asking all providers at once.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ringside_model::{
    about::About,
    blob::Blob,
    error::{Result, unavailable},
    hash::fingerprint,
    json::Fields,
};
use ringside_protocol::ApiError;

use crate::{
    agent::{Agent, Environment, Root},
    containers::{
        conversion::{Convert, transcoding},
        log::{about_head, probe, with_tail},
    },
    diagnosis::diagnose,
    disk::without_ending,
    opening::{HEAD_BYTES, JsonLayout, Opening, compression, is_zip},
    provider::{FileRole, NameIndex, Provider, Sample, Start},
    providers::BUILT_IN,
    session::{FileClaim, NativeSession, SessionFile},
};

/// Providers, in the order in which they are asked. The first to answer is believed.
#[derive(Clone, Copy)]
pub struct Providers(pub &'static [&'static dyn Provider]);

/// What a file was found to be.
pub enum FileKind {
    /// A log, or a file that converts to one.
    Log(Box<LogFile>),
    /// It stands for a session that its provider opens.
    Claimed(Box<NativeSession>),
    /// It can only be read from its start, so it has to be imported.
    NeedsImport,
    /// It is no transcript. The error names the file and says why.
    Foreign(ApiError),
    /// It is a transcript that cannot be opened.
    Broken(ApiError),
}

/// A file that is read as a log.
pub struct LogFile {
    /// Whose records it has.
    pub provider: &'static dyn Provider,
    /// What its two ends say about it.
    pub about: About,
    /// What it has to go through first, in order.
    pub conversions: Vec<Convert>,
    /// The fingerprint of its head, and once the log has grown what that head says.
    head: (u64, Option<About>),
}

impl LogFile {
    /// A later version of the same log, if that has the same head. Only its end is parsed.
    pub(crate) fn grown(&self, file: &SessionFile) -> Option<Self> {
        let Self { provider, head: (known, of_head), .. } = self;
        let head = file.blob.read_from(0, HEAD_BYTES).ok()?;
        (self.conversions.is_empty() && fingerprint(&head) == *known).then_some(())?;
        let of_head = of_head.clone().or_else(|| about_head(&head, *provider))?;
        let mut about = with_tail(of_head.clone(), &*file.blob, *provider).ok()??;
        about.extend(provider.describe_side_files(&file.side_files()));
        Some(Self {
            provider: *provider,
            about,
            conversions: Vec::new(),
            head: (*known, Some(of_head)),
        })
    }

    /// The file as a log.
    pub fn converted(&self, file: &SessionFile) -> Result<SessionFile> {
        let step = |file: SessionFile, (number, convert): (usize, &Convert)| {
            Ok(file.converted(&number.to_string(), convert)?.0)
        };
        self.conversions.iter().enumerate().try_fold(file.clone(), step)
    }
}

impl FileKind {
    /// What the session says about itself, if it can be read in place.
    pub fn about(&self) -> Option<&About> {
        match self {
            Self::Log(log) => Some(&log.about),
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

    /// The agents that they know.
    pub fn agents(self) -> impl Iterator<Item = &'static Agent> {
        self.iter().flat_map(Provider::agents)
    }

    /// The folders in which agents leave their sessions. They need not exist.
    pub fn usual_folders(self, environment: &Environment) -> Vec<Root> {
        self.agents().flat_map(|agent| agent.roots(environment)).collect()
    }

    /// The provider of a file that holds many sessions, whatever its name.
    pub(crate) fn holder(self, path: &Path, head: &[u8]) -> Option<&'static dyn Provider> {
        self.iter().find(|it| it.may_hold_sessions(head) && it.sessions(path, Some("")).is_ok())
    }

    fn conversion(self, start: &Start) -> Option<(&'static dyn Provider, Convert)> {
        self.iter().find_map(|provider| Some((provider, provider.conversion(start)?)))
    }

    /// Whether a stream that starts so can be read only once it lies in a file.
    pub fn needs_file(self, start: &Start) -> bool {
        self.conversion(start).is_some() || self.may_hold_sessions(start.head)
    }

    /// Whether a file that starts so is taken for one of many sessions, before it is identified.
    pub fn may_hold_sessions(self, head: &[u8]) -> bool {
        self.iter().any(|it| it.may_hold_sessions(head))
    }

    /// The providers that read what this agent writes.
    pub(crate) fn of_agent(self, id: &str) -> impl Iterator<Item = &'static dyn Provider> {
        self.iter().filter(move |it| it.agents().iter().any(|agent| agent.id == id))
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
        let is_folder = matches!(self.role(path), Some((_, FileRole::SessionOfFolder)));
        let stem = stem_of(path.parent().filter(|_| is_folder).unwrap_or(path));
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
        let Some(convert) = transcoding(&head) else {
            return self.identify_text(file, &head, Vec::new());
        };
        let (file, _) = file.converted("0", convert)?;
        self.identify_text(&file, &file.blob.read_from(0, HEAD_BYTES)?, vec![convert])
    }

    /// `conversions` have made the file what it is now.
    fn identify_text(
        self,
        file: &SessionFile,
        head: &[u8],
        mut conversions: Vec<Convert>,
    ) -> Result<FileKind> {
        let opening = Opening::of(head);
        let log = |provider: &'static dyn Provider, mut about: About, conversions| {
            about.extend(provider.describe_side_files(&file.side_files()));
            FileKind::Log(Box::new(LogFile {
                provider,
                about,
                conversions,
                head: (fingerprint(head), None),
            }))
        };
        if let Some((provider, convert)) =
            self.conversion(&Start { path: &file.path, head, opening: &opening })
        {
            let (SessionFile { blob, .. }, heading) =
                file.converted(&conversions.len().to_string(), convert)?;
            let probed = probe(blob.clone(), &blob.read_from(0, HEAD_BYTES)?, &|_| Some(provider))?;
            let mut about = probed.map(|(_, about)| about).unwrap_or_default();
            about.extend(heading.facts(provider));
            conversions.push(convert);
            return Ok(log(provider, about, conversions));
        }
        let sample = Sample { file, head, opening: &opening, layout: self.layout(&opening) };
        match self.iter().find_map(|provider| provider.claim(&sample).transpose()).transpose()? {
            Some(FileClaim::Session(session)) => return Ok(FileKind::Claimed(session)),
            Some(FileClaim::Broken(error)) => return Ok(FileKind::Broken(error)),
            None if sample.layout == JsonLayout::Lines
                && compression(head).is_none()
                && !is_zip(head) => {}
            None => return Ok(FileKind::NeedsImport),
        }
        Ok(match self.probe(file.blob.clone(), head)? {
            Some((provider, _)) if provider.record_is_transcript() => FileKind::NeedsImport,
            Some((provider, about)) => log(provider, about, conversions),
            None => {
                let (path, cause) = (file.path.display(), diagnose(head));
                FileKind::Foreign(unavailable(format!("{path} {cause}.")))
            }
        })
    }

    /// What people call the things that they read.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(Provider::name)
    }
}

fn stem_of(path: &Path) -> String {
    without_ending(path).file_name().unwrap_or_default().to_string_lossy().into()
}
