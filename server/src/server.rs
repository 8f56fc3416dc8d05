//! Setting a server up.

use std::{path::PathBuf, sync::Arc};

use axum::Router;
use ringside_protocol::{ApiError, SessionsQuery};

use crate::{
    catalog::{Catalog, Origin},
    error::{Result, unavailable},
    http::{self, App, Gate},
    library::Library,
};

/// What a [`Server`] serves, and to whom. The default is the demo, on loopback.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Files and folders to open. At least one transcript among them must be readable.
    pub paths: Vec<PathBuf>,
    /// Folders to list if there are no `paths`. They need not exist.
    pub usual_folders: Vec<PathBuf>,
    /// Names that the server may be reached by, besides `localhost` and IP addresses.
    pub allowed_hosts: Vec<String>,
}

/// Ringside's routes over a set of transcripts.
pub struct Server {
    app: Arc<App>,
    problems: Vec<String>,
}

impl Server {
    /// Finds the transcripts and makes a token.
    ///
    /// # Errors
    ///
    /// If paths were given and none can be opened. The message has a line for each.
    pub async fn open(config: Config) -> Result<Self, ApiError> {
        http::blocking(move || Self::open_blocking(config)).await
    }

    fn open_blocking(config: Config) -> Result<Self> {
        let gate = Gate::new(config.allowed_hosts)?;
        let roots = if config.paths.is_empty() {
            config.usual_folders.into_iter().filter(|folder| folder.is_dir()).collect()
        } else {
            config.paths.clone()
        };
        let mut library = Library { catalog: Catalog::new(roots), shows_demo: false };
        let (any_opens, mut problems) = survey(&library, &config.paths)?;
        if config.paths.is_empty() {
            // Agents leave empty logs behind, and nobody asked about those.
            problems.clear();
            library.shows_demo = !any_opens;
        } else if !any_opens {
            return Err(unavailable(problems.join("\n")));
        }
        Ok(Self { app: Arc::new(App { library, gate }), problems })
    }

    /// The page and the API.
    pub fn router(&self) -> Router {
        http::router(self.app.clone())
    }

    /// The token of whoever started the server.
    pub fn token(&self) -> &str {
        self.app.gate.token()
    }

    /// One sentence for each path that could not be opened, naming it and the cause.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    /// The bytes read from files in place so far, which is what an action costs.
    pub fn bytes_read(&self) -> u64 {
        self.app.library.catalog.disk.bytes_read()
    }
}

/// Whether any transcript opens, and what is wrong with the named and the newest files.
fn survey(library: &Library, paths: &[PathBuf]) -> Result<(bool, Vec<String>)> {
    let mut summaries = Vec::new();
    let mut query = SessionsQuery::default();
    let any_opens = loop {
        let list = library.list(&query)?;
        let any_opens = list.sessions.iter().any(|summary| summary.problem.is_none());
        summaries.extend(list.sessions);
        query.cursor = list.cursor;
        if any_opens || query.cursor.is_none() {
            break any_opens;
        }
    };
    let scan = library.catalog.scan();
    let named = scan.files.values().filter(|found| found.origin == Origin::Named);
    summaries.extend(named.map(|found| library.catalog.summary(found).0));
    let mut problems: Vec<_> =
        summaries.into_iter().filter_map(|summary| summary.problem).collect();
    for folder in paths.iter().filter_map(|path| path.canonicalize().ok()) {
        if !scan.files.values().any(|found| found.path.starts_with(&folder)) {
            problems.push(format!("{} holds no transcripts.", folder.display()));
        }
    }
    problems.sort();
    problems.dedup();
    Ok((any_opens, problems))
}
