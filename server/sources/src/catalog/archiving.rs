//! What an archive needs to know: which files make up a session, and which are about to be deleted.

use std::{
    collections::{HashMap, HashSet},
    iter,
    path::PathBuf,
    sync::Arc,
};

use bytes::Bytes;
use ringside_model::{
    about::About,
    deadline::Deadline,
    error::Result,
    hash::{digest, fingerprint},
    sync::lock,
};
use ringside_protocol::{Expiring, SessionId};
use walkdir::{DirEntry, WalkDir};

use super::{Catalog, Found, Origin, path_id, scan::version_of};
use crate::{
    containers::sqlite::MAGIC,
    copy::{CopiedAs, CopyLabel, Original, OriginalFile, portable},
    provider::Provider,
    registry::FileKind,
    session::SessionFile,
    side_files::SideFiles,
};

const DAY: f64 = 86_400_000.0;
/// A session is about to be deleted if it has no more days than this.
const WARNING_DAYS: f64 = 7.0;

type Files = Box<dyn Iterator<Item = Result<OriginalFile>>>;

impl Found {
    /// That of its own file, if it has one.
    pub fn size(&self) -> u64 {
        self.size.unwrap_or(0)
    }

    /// Whether a copy has all that there is of it.
    pub fn is_kept_in(&self, copy: &CopyLabel) -> bool {
        self.copy_version(&copy.belongings) == copy.version
    }

    fn copy_version(&self, belongings: &[String]) -> u64 {
        let files: Vec<_> = files_in(belongings).flat_map(|it| it.path().metadata()).collect();
        fingerprint((self.version, version_of(&files)))
    }
}

impl Catalog {
    /// A session's files, unless it is empty, is a copy itself, or is of a kind that cannot be copied.
    pub fn original(&self, found: &Found) -> Result<Option<Original>> {
        let ((file, content), about) = (self.look_at(found, Deadline::NEVER)?, self.about(found));
        let belongings = if let FileKind::Log(log) = &*content {
            log.provider.belongings(&file)
        } else {
            Vec::new()
        };
        let belongings: Vec<_> = belongings.iter().map(|path| portable(path)).collect();
        let version = found.copy_version(&belongings);
        let files = match (&*content, &found.in_database) {
            _ if found.copy.is_some() || !about.has_conversation() => return Ok(None),
            (FileKind::Log(log), _) => self.files_of(file, log.provider, &belongings),
            (_, Some(held)) if held.provider.may_hold_sessions(MAGIC) => self.rows_of(found)?,
            _ => return Ok(None),
        };
        let (scan, alias) = (self.scan(), self.providers.alias(&found.path));
        let parent = self.parent_of(found, &about);
        let first_log = Some(scan.series(found)[0].id.clone()).filter(|id| *id != found.id);
        let name =
            match about.agent.zip(about.native_id.as_ref()).filter(|_| found.in_database.is_none())
            {
                Some((agent, id)) => format!("{agent} {id} {alias}"),
                None => found.id.to_string(),
            };
        let label = CopyLabel {
            id: found.id.clone(),
            path: portable(&found.path),
            is_rows: found.in_database.is_some(),
            is_companion: found.origin <= Origin::Companion,
            belongs_to: first_log.or(parent),
            heading: (&about).into(),
            updated_at: found.updated_at,
            belongings,
            version,
            ..CopyLabel::default()
        };
        Ok(Some(Original { key: digest(name.as_bytes(), 24), label, files }))
    }

    /// A session with its other logs and its subagents, by their ids.
    pub fn family(&self, found: &Found) -> HashMap<SessionId, Arc<Found>> {
        let (scan, about) = (self.scan(), self.about(found));
        let logs = scan.series(found).into_iter().map(|log| log.id.clone());
        let mut family: HashMap<_, _> = logs
            .chain(self.subagents(found))
            .filter_map(|id| Some((id.clone(), scan.files.get(&id)?.clone())))
            .collect();
        // A subagent changes while its session runs, and lies near it.
        let (folder, start) = (
            found.path.ancestors().nth(4).unwrap_or(&found.path),
            about.started_at.unwrap_or(0).min(found.updated_at),
        );
        let during = start..=found.updated_at + DAY as i64;
        let near = scan
            .files
            .values()
            .filter(|it| during.contains(&it.updated_at) && it.path.starts_with(folder));
        let mut children: Vec<_> =
            near.filter_map(|it| Some((it, self.parent_of(it, &self.about(it))?))).collect();
        while let Some(index) = children.iter().position(|(_, parent)| family.contains_key(parent))
        {
            let (child, _) = children.swap_remove(index);
            family.insert(child.id.clone(), child.clone());
        }
        family
    }

    fn parent_of(&self, found: &Found, about: &About) -> Option<SessionId> {
        self.relative(found, about.parent.as_ref().filter(|_| about.is_subagent)?)
    }

    fn files_of(
        &self,
        own: SessionFile,
        provider: &'static dyn Provider,
        belongings: &[String],
    ) -> Files {
        let (catalog, scan) = (self.clone(), self.scan());
        let is_session = |path: &PathBuf| {
            *path == own.path
                || scan
                    .files
                    .get(&path_id(path))
                    .is_some_and(|it| catalog.about(it).has_conversation())
        };
        let paths: Vec<_> = files_in(belongings)
            .map(DirEntry::into_path)
            .filter(|path| !is_session(path))
            .collect();
        let side = move |path: PathBuf| {
            let file = SessionFile::open(&catalog.disk, &path, Deadline::NEVER)?;
            Ok(match provider.extract(&file) {
                Some(bytes) => OriginalFile {
                    path: portable(&path),
                    kind: CopiedAs::Extract,
                    blob: Arc::new(Bytes::from(bytes)),
                },
                None => {
                    OriginalFile { path: portable(&path), kind: CopiedAs::Side, blob: file.blob }
                }
            })
        };
        let own =
            OriginalFile { path: portable(&own.path), kind: CopiedAs::Own, blob: own.blob.clone() };
        Box::new(iter::once(Ok(own)).chain(paths.into_iter().map(side)))
    }

    fn rows_of(&self, found: &Found) -> Result<Files> {
        let (transcript, folder) =
            (self.open(found, Deadline::NEVER)?, portable(&found.path.join(found.id.as_str())));
        let mut next = Some(transcript.locate(0.0)?.0);
        Ok(Box::new(iter::from_fn(move || {
            let key = next.take()?;
            Some(transcript.extract(&key).map(|(lines, following)| {
                next = following;
                OriginalFile {
                    path: format!("{folder}/{key}.jsonl"),
                    kind: CopiedAs::Extract,
                    blob: Arc::new(Bytes::from(lines)),
                }
            }))
        })))
    }

    /// The sessions without a copy that some agent will delete within a week of `now`.
    pub fn expiring(&self, now: i64) -> Option<Expiring> {
        let (scan, copies) = (self.scan(), lock(&self.copies).clone());
        let kept: HashSet<_> = copies.iter().map(|copy| &copy.label().id).collect();
        self.roots.iter().find_map(|root| {
            let (agent, settings) =
                (root.agent?, SideFiles::of(&root.path, self.disk.uncounted(), Deadline::start()));
            let days = self.providers.of_agent(agent).find_map(|it| it.days_kept(&settings))?;
            let (folder, last) =
                (dunce::canonicalize(&root.path).ok()?, now - ((days - WARNING_DAYS) * DAY) as i64);
            let is_due = |it: &&Arc<Found>| {
                it.updated_at < last
                    && it.origin == Origin::Folder
                    && !kept.contains(&it.id)
                    && it.path.starts_with(&folder)
            };
            let sessions = scan.files.values().filter(is_due).count() as u64;
            (sessions > 0).then(|| Expiring {
                agent: agent.into(),
                days: days.ceil() as u64,
                sessions,
            })
        })
    }
}

/// Links are not followed, since they may lead anywhere.
fn files_in(paths: &[String]) -> impl Iterator<Item = DirEntry> {
    let entries =
        paths.iter().flat_map(|it| WalkDir::new(it).follow_root_links(false).sort_by_file_name());
    entries.flatten().filter(|it| it.file_type().is_file())
}
