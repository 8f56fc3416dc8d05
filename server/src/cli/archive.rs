//! `archive` and `restore`.

use std::{
    env, fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use indicatif::DecimalBytes;
use ringside_history::Prices;
use ringside_model::{blob::Blob, text::printable};
use ringside_protocol::ArchiveChoice;
use ringside_sources::copy::{CopiedAs, KeptCopy};
use ringside_store::Store;
use tempfile::NamedTempFile;

use super::{CliResult, folders::usual_folders, history::library, progress::Spinner, warn};
use crate::library::Archived;

const STEP_BYTES: u64 = 8 << 20;

pub fn archive(store: Store, keep_current: Option<bool>) -> CliResult {
    let (own, progress) = (library(store, None, Prices::default())?, Spinner::new("Archiving"));
    keep_current
        .map(|keep_current| own.choose_archiving(ArchiveChoice { keep_current }))
        .transpose()?;
    if keep_current == Some(false) {
        return Ok(());
    }
    let Archived { sessions, bytes, unchanged, problems } =
        own.bring_up_to_date(|_| true, &|share| progress.show(Some(share)))?;
    progress.finish();
    writeln!(
        io::stdout(),
        "Sessions copied: {sessions} ({}). Unchanged: {unchanged}.",
        DecimalBytes(bytes)
    )?;
    problems.iter().for_each(|problem| warn(&printable(problem)));
    match problems.len() {
        0 => Ok(()),
        count => Err(format!("Sessions that failed: {count}.").into()),
    }
}

pub fn restore(store: Store, id: &str, to: Option<&Path>) -> CliResult {
    let copies = library(store, None, Prices::default())?.copies_of(&id.into())?;
    let Some(label) = copies.first().map(|copy| copy.label()) else {
        return Err(printable(&format!(
            "The archive has no session {id}. `ringside list` prints ids."
        ))
        .into());
    };
    if label.is_rows && to.is_none() {
        return Err("This session was rows of its agent's database, which Ringside never writes to. Name a folder for them with --to.".into());
    }
    let versions = copies.iter().flat_map(|copy| copy.versions());
    let versions: Vec<_> = versions
        .filter(|&(_, kind, is_fullest, _)| {
            to.is_some() || (is_fullest && kind != CopiedAs::Extract)
        })
        .collect();
    let holds_all = |folder: &&Path| versions.iter().all(|it| Path::new(it.0).starts_with(folder));
    let common =
        Path::new(&label.path).ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    let mut places = Vec::new();
    for (number, (path, _, is_fullest, _)) in versions.iter().enumerate() {
        let path = PathBuf::from(if *is_fullest {
            (*path).into()
        } else {
            format!("{path}.version-{number}")
        });
        let place = match to {
            Some(folder) => within(folder, path.strip_prefix(common)?),
            None => usual_place(&path, Path::new(&label.home)),
        };
        let problem = || {
            format!(
                "{} lies in no agent's folder on this machine. Name a folder with --to.",
                path.display()
            )
        };
        places.push(place.ok_or_else(|| printable(&problem()).into_owned())?);
    }
    let mut differing = 0;
    for (place, (.., content)) in places.iter().zip(&versions) {
        let name = printable(&place.display().to_string()).into_owned();
        match put_back(content, place)
            .map_err(|error| format!("{name} cannot be written: {error}"))?
        {
            true => writeln!(io::stdout(), "{name}")?,
            false => {
                warn(&format!(
                    "{name} is there already with other content, and was left as it is."
                ));
                differing += 1;
            }
        }
    }
    if differing > 0 {
        Err("Name another folder with --to to get every file.".into())
    } else {
        Ok(())
    }
}

/// Whoever can write to the store chooses these paths, so none may lead elsewhere.
fn within(folder: &Path, rest: &Path) -> Option<PathBuf> {
    rest.components().all(|it| matches!(it, Component::Normal(_))).then(|| folder.join(rest))
}

/// Where a file belongs on this machine, if that is among an agent's sessions.
fn usual_place(path: &Path, its_home: &Path) -> Option<PathBuf> {
    let moved =
        path.strip_prefix(its_home).ok().zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    let folders: Vec<_> = usual_folders()
        .into_iter()
        .flat_map(|it| dunce::canonicalize(&it.path).into_iter().chain([it.path]))
        .collect();
    let mut places = moved.into_iter().chain([path.into()]);
    places.find_map(|place| {
        folders.iter().find_map(|folder| within(folder, place.strip_prefix(folder).ok()?))
    })
}

/// False if another file is there. A whole file appears at once, dated now, so that its agent keeps it.
fn put_back(content: &impl Blob, place: &Path) -> CliResult<bool> {
    let mut steps = (0..content.size())
        .step_by(STEP_BYTES as usize)
        .map(|start| (start, content.read_from(start, STEP_BYTES)));
    if place.symlink_metadata().is_ok() {
        let there =
            super::folders::disk().open(place, ringside_model::deadline::Deadline::NEVER)?;
        return Ok(there.size() == content.size()
            && steps.all(|(start, bytes)| bytes == there.read_from(start, STEP_BYTES)));
    }
    let folder = place.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    for (_, bytes) in steps {
        file.write_all(&bytes?)?;
    }
    file.persist_noclobber(place)?.sync_all()?;
    Ok(true)
}
