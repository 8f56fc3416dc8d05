//! `list` and `search`.

use std::{
    error::Error,
    fmt,
    io::{self, BufWriter, Write},
    num::NonZero,
    sync::Arc,
};

use clap::Args;
use ringside_history::Prices;
use ringside_model::{deadline::Deadline, text::printable};
use ringside_protocol::{HistoryQuery, Query, SessionsQuery};
use ringside_sources::{Providers, catalog::Catalog};
use ringside_store::Store;
use serde::Serialize;

use super::{
    CliResult,
    folders::{cache_folder, disk, notes_folder, usual_folders},
    progress::Spinner,
    table::Table,
    warn,
};
use crate::{
    library::{Focus, Library, OwnLibrary},
    notes::Notes,
    workspace::Workspaces,
};

#[derive(Args)]
struct Common {
    /// Print a line of JSON for each
    #[arg(long)]
    json: bool,
    /// Stop after this many
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<NonZero<usize>>,
    /// The user whose transcripts they are
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

#[derive(Args)]
pub struct ListOptions {
    /// Words of a title, project or file name, and filters
    query: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct SearchOptions {
    /// The text to find, in any case and also within words, and filters
    #[arg(required = true)]
    query: Vec<String>,
    /// Take the text as a regular expression
    #[arg(long)]
    regex: bool,
    /// Tell upper case from lower
    #[arg(long)]
    match_case: bool,
    #[command(flatten)]
    common: Common,
}

/// The search has found nothing.
#[derive(Debug)]
pub struct NoMatch;

impl fmt::Display for NoMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Nothing matches.")
    }
}

impl Error for NoMatch {}

pub fn list(store: Store, ListOptions { query, common }: &ListOptions) -> CliResult {
    let (own, mut out) = (
        library(store, common.user.as_deref(), Prices::default())?,
        Output::new(common, "Counting prompts"),
    );
    let stored = own.refresh_stored(Deadline::NEVER);
    let mut query = SessionsQuery { q: Some(joined(query)), ..SessionsQuery::default() };
    loop {
        let mut page = own.list(&query, stored.clone())?;
        page.sessions.truncate(out.room);
        let sessions = own.history().counted(&own.sessions(), page.sessions);
        out.print(&sessions, None, |table, out| table.sessions(&sessions, out))?;
        query.cursor = page.cursor.filter(|_| out.room > 0);
        if query.cursor.is_none() {
            break;
        }
    }
    if out.is_empty && !common.json {
        warn("No transcripts match. `ringside --help` lists the folders that were looked in.");
    }
    Ok(stored?)
}

pub fn search(store: Store, options: &SearchOptions) -> CliResult {
    let SearchOptions { query, regex, match_case, common } = options;
    let (own, mut out) = (
        library(store, common.user.as_deref(), Prices::default())?,
        Output::new(common, "Searching"),
    );
    let (stored, mut problems) = (own.refresh_stored(Deadline::NEVER), Vec::new());
    let mut query = HistoryQuery {
        q: joined(query),
        regex: *regex,
        match_case: *match_case,
        ..HistoryQuery::default()
    };
    loop {
        let mut results = own.search(&query, stored.clone())?;
        results.hits.truncate(out.room);
        out.print(&results.hits, Some(results.progress), |table, out| table.hits(&results, out))?;
        results.problems.retain(|problem| !problems.contains(problem));
        problems.extend(results.problems);
        query.cursor = results.cursor.filter(|_| out.room > 0);
        if query.cursor.is_none() {
            break;
        }
    }
    out.progress.finish();
    if !problems.is_empty() {
        return Err(problems.iter().map(|it| printable(it)).collect::<Vec<_>>().join("\n").into());
    } else if out.is_empty && !common.json {
        warn(&NoMatch.to_string());
    }
    if out.is_empty { Err(NoMatch.into()) } else { Ok(()) }
}

/// The usual folders and the store, without the demo.
pub fn library(store: Store, user: Option<&str>, prices: Prices) -> CliResult<OwnLibrary> {
    let owner = store.owner(user)?;
    let folders = usual_folders().into_iter().filter(|it| user.is_none() && it.path.exists());
    let catalog = Catalog::new(Providers::BUILT_IN, folders, disk());
    let focus = Focus::Everything { has_logs: true };
    let mut library = Library::new(catalog, store, focus, Workspaces::default());
    (library.cache, library.prices) = (cache_folder(), prices);
    library.notes = Notes::at(notes_folder());
    Ok(Arc::new(library).of(&owner))
}

/// The shell has taken the quotes off `project:"my app"`, so they are put back.
fn joined(words: &[String]) -> String {
    let requoted = |word: &String| {
        let quoted = word
            .split_once(':')
            .map(|(name, value)| format!("{name}:\"{}\"", value.replace('"', "\"\"")));
        let is_one_filter = |quoted: &String| {
            words.len() > 1
                && Query::parse(word).filters.len() == 1
                && !word.contains('"')
                && Query::parse(quoted).text.is_empty()
        };
        quoted.filter(is_one_filter).unwrap_or_else(|| word.clone())
    };
    words.iter().map(requoted).collect::<Vec<_>>().join(" ")
}

/// Standard output, and the progress bar that must keep out of its way.
struct Output {
    /// `None` for JSON.
    table: Option<Table>,
    progress: Spinner,
    /// How many more may be printed.
    room: usize,
    is_empty: bool,
}

impl Output {
    fn new(common: &Common, doing: &'static str) -> Self {
        let (table, room) =
            ((!common.json).then(Table::new), common.limit.map_or(usize::MAX, NonZero::get));
        Self { table, progress: Spinner::new(doing), room, is_empty: true }
    }

    fn print<T: Serialize>(
        &mut self,
        items: &[T],
        progress: Option<f64>,
        as_table: impl FnOnce(&mut Table, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        (self.room, self.is_empty) = (self.room - items.len(), self.is_empty && items.is_empty());
        let write = || {
            let mut out = BufWriter::new(io::stdout().lock());
            match &mut self.table {
                Some(table) => as_table(table, &mut out)?,
                None => items.iter().try_for_each(|item| writeln!(out, "{}", json_line(item)))?,
            }
            out.flush()
        };
        self.progress.show(progress);
        self.progress.suspend(write)
    }
}

/// JSON lets some control characters stand, on which a terminal would act.
pub fn json_line(item: &impl Serialize) -> String {
    let line = serde_json::to_string(item).unwrap_or_default();
    let escaped =
        |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    if line.contains(char::is_control) { line.chars().map(escaped).collect() } else { line }
}
