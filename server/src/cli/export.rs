//! `export` and `share`.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::{Args, ValueEnum};
use ringside_model::{deadline::Deadline, entry::Entry, text::printable};
use ringside_protocol::{SessionId, SessionSummary, SessionsQuery, ShareFormat, ShareOptions};
use ringside_store::{Owner, Store, is_stored_id};

use super::{
    CliResult,
    folders::{cache_folder, disk, usual_folders},
    named_paths,
    terminal::Escaping,
    warn,
};
use crate::{
    export::Format,
    library::{Focus, Library, OwnLibrary, is_demo},
    share::{Redactor, Sharing, plain_text},
    startup,
};

#[derive(Args)]
pub struct ShareArguments {
    /// A file, - for standard input, or the id of a transcript
    #[arg(value_name = "PATH|ID")]
    pub source: PathBuf,
    /// What to write it as
    #[arg(long, value_enum, default_value = "html")]
    format: Document,
    /// The number of the first prompt, counting from 1
    #[arg(long, value_name = "N")]
    first: Option<u64>,
    /// The number of the last prompt
    #[arg(long, value_name = "N")]
    last: Option<u64>,
    /// What to leave out; may be repeated
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PART")]
    without: Vec<Omission>,
    /// Further text to remove; may be repeated
    #[arg(long, value_name = "PHRASE")]
    remove: Vec<String>,
    /// A text that is no secret; may be repeated
    #[arg(long, value_name = "TEXT")]
    keep: Vec<String>,
    /// The user whose transcript it is
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Document {
    Html,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Omission {
    Thinking,
    Tools,
    Subagents,
    Images,
}

pub fn export(store: Store, user: Option<&str>, source: &Path, format: Format) -> CliResult {
    let ((own, id), mut noticed) = (locate(store, user, source)?, Redactor::default());
    let session = own.session(&id, Deadline::NEVER)?;
    let (summary, transcript) =
        (own.summary(&*session, Deadline::NEVER)?, session.open(Deadline::NEVER)?);
    let mut notice = |row: &Entry| {
        if noticed.secrets() == 0 {
            noticed.note(&plain_text(row).unwrap_or_default());
        }
    };
    crate::export::export(&*transcript, &summary, format, &mut output(), &mut notice)?;
    if noticed.secrets() > 0 {
        warn(
            "This export holds likely secrets, such as keys or passwords. `ringside share` removes them.",
        );
    }
    Ok(())
}

pub fn share(
    store: Store,
    ShareArguments { source, format, first, last, without, remove, keep, user }: ShareArguments,
) -> CliResult {
    let (own, id) = locate(store, user.as_deref(), &source)?;
    let [no_thinking, no_tools, no_subagents, no_images] =
        [Omission::Thinking, Omission::Tools, Omission::Subagents, Omission::Images]
            .map(|it| without.contains(&it));
    let format = if format == Document::Html { ShareFormat::Html } else { ShareFormat::Markdown };
    let options = ShareOptions {
        format,
        first,
        last,
        no_thinking,
        no_tools,
        no_subagents,
        images: no_images.then(Vec::new),
        phrases: remove,
        restored: keep.clone(),
    };
    let sharing = Sharing::prepare(&own, &id, options)?;
    sharing.write(&mut output())?;
    let preview = sharing.preview();
    let removed = preview.removals.iter().filter(|it| !keep.contains(&it.text)).count();
    warn(&format!(
        "Secrets and names removed: {removed}. No check finds every secret, so read the file before you send it."
    ));
    if !no_images && !preview.images.is_empty() {
        warn(&format!(
            "Images that could not be checked: {}. `--without images` leaves them out.",
            preview.images.len()
        ));
    }
    Ok(())
}

fn output() -> Box<dyn Write> {
    let out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    if io::stdout().is_terminal() { Box::new(Escaping(out)) } else { Box::new(out) }
}

/// The transcript that a path or an id names.
fn locate(store: Store, user: Option<&str>, source: &Path) -> CliResult<(OwnLibrary, SessionId)> {
    let is_id =
        |name: &&str| is_demo(&(*name).into()) || name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (own, id) =
        match source.to_str().filter(is_id).filter(|_| !source.exists()).map(SessionId::from) {
            Some(id) => {
                let owner = store.owner(user)?;
                let mut own = Arc::new(
                    startup::browse(&store, usual_folders(), disk()).into_library(store.clone()),
                )
                .of(&owner);
                if !is_stored_id(&id) && own.session(&id, Deadline::NEVER).is_err() {
                    let named =
                        cache_folder().map(|cache| named_paths::recall(&cache)).unwrap_or_default();
                    own =
                        Arc::new(startup::look_only(named, disk()).into_library(store)).of(&owner);
                }
                (own, id)
            }
            None => only_transcript(store, source)
                .map(|(library, id)| (library.of(&Owner::Local), id))?,
        };
    // Without the store, a log has its own title.
    _ = own.refresh_stored(Deadline::start());
    Ok((own, id))
}

fn only_transcript(store: Store, path: &Path) -> CliResult<(Arc<Library>, SessionId)> {
    let survey = startup::open(&store, &[path.into()], disk())?;
    let (problems, library) = (survey.problems.clone(), Arc::new(survey.into_library(store)));
    let own = library.of(&Owner::Local);
    let list = own.list(&SessionsQuery::default(), own.refresh_stored(Deadline::NEVER))?;
    let is_named = |summary: &SessionSummary| match &library.focus {
        Focus::Paths(imported) if summary.stored => imported.contains(&summary.id),
        _ => summary.problem.is_none(),
    };
    let ids: Vec<_> = list.sessions.into_iter().filter(is_named).map(|it| it.id).collect();
    match ids.as_slice() {
        _ if !problems.is_empty() => Err(problems.join("\n").into()),
        [] => Err(printable(&format!("{} holds no transcripts.", path.display())).into()),
        [id] => Ok((library, id.clone())),
        _ => {
            let advice =
                "Name one of its files, or an id that `ringside list` or `ringside import` prints.";
            let problem = format!("{} holds several transcripts. {advice}", path.display());
            Err(printable(&problem).into())
        }
    }
}
