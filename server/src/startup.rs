//! Going through the paths that were named: importing what must be, and checking the rest.

use std::{
    cmp::Reverse,
    collections::HashSet,
    path::{Path, PathBuf},
};

use ringside_model::{
    error::{Result, unavailable},
    text::printable,
};
use ringside_protocol::{SessionId, limits::SESSIONS_PER_PAGE};
use ringside_sources::{
    FileKind, Providers, Root,
    catalog::{Catalog, FileSummary, Found, ImportedFile, Origin, Scan},
    disk::Disk,
};
use ringside_store::{ImportReason, Importer, Owner, Store};

use crate::{
    import::import_file,
    library::{Focus, Library},
    workspace::Workspaces,
};

/// What a library is made from.
pub struct Survey {
    pub catalog: Catalog,
    pub focus: Focus,
    /// A line for each thing that is wrong with the paths.
    pub problems: Vec<String>,
}

impl Survey {
    /// A library without agents.
    pub fn into_library(self, store: Store) -> Library {
        Library::new(self.catalog, store, self.focus, Workspaces::default())
    }
}

/// Opens files, and keeps the logs that it has to make of them in the folder of the caches.
pub fn disk(cache: Option<&Path>) -> Disk {
    Disk::caching_in(cache.map(|folder| folder.join("converted")))
}

/// The agents' own folders, or the demo. Their empty logs are nothing to complain about.
pub fn browse(store: &Store, folders: Vec<Root>, disk: Disk) -> Survey {
    sweep_in_background(store, &disk);
    let catalog =
        Catalog::new(Providers::BUILT_IN, folders.into_iter().filter(|it| it.path.exists()), disk);
    let scan = catalog.scan();
    scan.unreachable.iter().for_each(|place| tracing::info!("{}", place.message));
    let mut files = newest_first(&scan);
    // A log says what it is without being read whole.
    files.sort_by_key(|found| !found.is_named_like_log());
    let has_logs = files.into_iter().any(|found| opens(&catalog.summary(found)));
    Survey { catalog, focus: Focus::Everything { has_logs }, problems: Vec::new() }
}

/// The named paths. What is left out for a good reason is logged. It fails if nothing can be opened.
pub fn open(store: &Store, paths: &[PathBuf], disk: Disk) -> Result<Survey> {
    sweep_in_background(store, &disk);
    let mut catalog = Catalog::new(Providers::BUILT_IN, paths.to_vec(), disk);
    let (scan, mut imports) = (catalog.scan(), Imports::new(store));
    scan.notes.iter().for_each(|note| tracing::info!("{note}"));
    scan.oldest_first().into_iter().for_each(|found| imports.consider(&mut catalog, found));
    let (any_opens, mut problems) = check_files(&catalog);
    problems.extend(imports.problems);
    problems.extend(scan.unreachable.iter().map(|place| place.message.clone()));
    let is_hopeless = !any_opens && !imports.has_met_transcript;
    let needs_reason = is_hopeless && problems.is_empty();
    let bare = scan.folders.iter().filter(|(_, files)| files.is_empty() || needs_reason);
    problems.extend(bare.map(|(path, _)| format!("{} holds no transcripts.", path.display())));
    if is_hopeless && problems.is_empty() {
        problems
            .extend(paths.iter().map(|path| format!("{} holds no transcripts.", path.display())));
    }
    problems = problems.iter().map(|problem| printable(problem).into()).collect();
    problems.sort();
    problems.dedup();
    if is_hopeless {
        return Err(unavailable(problems.join("\n")));
    }
    Ok(Survey { catalog, focus: Focus::Paths(imports.in_focus), problems })
}

/// Some paths, of which nothing is imported or checked.
pub fn look_only(paths: Vec<PathBuf>, disk: Disk) -> Survey {
    Survey {
        catalog: Catalog::new(Providers::BUILT_IN, paths, disk),
        focus: Focus::Paths(HashSet::new()),
        problems: Vec::new(),
    }
}

/// It looks at every file of the store, which the start should not wait for.
fn sweep_in_background(store: &Store, disk: &Disk) {
    let (store, disk) = (store.clone(), disk.clone());
    std::thread::spawn(move || {
        store.sweep_temporary_files();
        disk.sweep();
    });
}

/// The imports of the files that cannot be read in place.
struct Imports {
    importer: Importer,
    in_focus: HashSet<SessionId>,
    /// Even one that stays deleted.
    has_met_transcript: bool,
    problems: Vec<String>,
}

impl Imports {
    fn new(store: &Store) -> Self {
        let importer = Importer::new(&store.namespace(&Owner::Local));
        Self { importer, in_focus: HashSet::new(), has_met_transcript: false, problems: Vec::new() }
    }

    /// A folder's logs are not looked into, since there may be thousands. The list names their faults.
    fn consider(&mut self, catalog: &mut Catalog, found: &Found) {
        if found.origin != Origin::Named && found.is_named_like_log() {
            return;
        }
        match catalog.content(found).as_deref() {
            Ok(FileKind::NeedsImport) => self.import(catalog, found),
            Ok(FileKind::Foreign(error)) if !found.should_be_transcript() => {
                tracing::info!("Skipped: {error}");
            }
            Ok(FileKind::Broken(error)) | Err(error) => self.problems.push(error.to_string()),
            Ok(FileKind::Foreign(_) | FileKind::Log(..) | FileKind::Claimed(_)) => {}
        }
    }

    fn import(&mut self, catalog: &mut Catalog, found: &Found) {
        let (is_named, name) = (found.origin == Origin::Named, found.path.display());
        let intent = if is_named { ImportReason::Asked } else { ImportReason::Found };
        let imported = import_file(&mut self.importer, &found.path, intent);
        self.problems.extend(imported.skips(&name));
        let mut problem = imported.failure.map(|error| error.message);
        if let Some(reason) = problem.take_if(|_| !is_named && imported.foreign.is_some()) {
            tracing::info!("Skipped: {reason}");
        }
        if imported.deleted > 0 {
            let (count, advice) = (imported.deleted, "Name the file to import them again.");
            tracing::info!("{name}: transcripts that stay deleted: {count}. {advice}");
        }
        self.problems.extend(problem.clone());
        let id = imported.ids.first().cloned();
        catalog.note_import(found, ImportedFile { id, problem });
        if found.origin > Origin::Companion {
            self.has_met_transcript |= !imported.ids.is_empty() || imported.deleted > 0;
            self.in_focus.extend(imported.ids);
        }
    }
}

/// The files that may be listed, the named ones before all others.
fn newest_first(scan: &Scan) -> Vec<&Found> {
    let mut files: Vec<_> =
        scan.files.values().map(|it| &**it).filter(|it| it.origin > Origin::Companion).collect();
    files.sort_by_key(|found| (Reverse((found.origin, found.updated_at)), &found.id));
    files
}

fn opens(file: &FileSummary) -> bool {
    file.is_listed && file.summary.problem.is_none()
}

/// Whether any file opens, and what is wrong with the named and the newest ones.
fn check_files(catalog: &Catalog) -> (bool, Vec<String>) {
    let scan = catalog.scan();
    let (mut any_opens, mut problems) = (false, Vec::new());
    for (index, found) in newest_first(&scan).into_iter().enumerate() {
        if any_opens && index >= SESSIONS_PER_PAGE && found.origin != Origin::Named {
            break;
        }
        let file = catalog.summary(found);
        any_opens |= opens(&file);
        let FileSummary { summary, is_listed, .. } = file;
        // An empty log is not listed, but whatever is left out is named.
        let is_foreign = || matches!(catalog.content(found).as_deref(), Ok(FileKind::Foreign(_)));
        problems.extend(
            summary.problem.filter(|_| is_listed || (found.should_be_transcript() && is_foreign())),
        );
    }
    (any_opens, problems)
}
