//! Setting a server up.

use std::{
    collections::HashSet, convert::Infallible, num::NonZeroU64, path::PathBuf, sync::Arc,
    time::Instant,
};

use axum::Router;
use ringside_history::Prices;
use ringside_model::{
    deadline::Deadline,
    error::{Result, unavailable},
};
use ringside_protocol::{ApiError, SessionId};
use ringside_sources::Root;
use ringside_store::{Owner, Store};
use tokio::{net::TcpListener, task::AbortHandle};

use crate::{
    export::{Format, export},
    http::{self, App, Patience},
    library::{Focus, Library, digest_round, keep_archiving, keep_digesting},
    notes::Notes,
    startup::{self, Survey},
    threads::blocking,
    workspace::{Agents, Workspaces},
};

/// What a [`Server`] serves, and to whom. The default is the demo, on loopback.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Files and folders to open. At least one transcript among them must be readable.
    pub paths: Vec<PathBuf>,
    /// Folders to list if there are no `paths`. They need not exist.
    pub usual_folders: Vec<Root>,
    /// Whether to open the demo, if there are no `paths`, even though there are other transcripts.
    pub demo: bool,
    /// The store: a folder, which is made when it is first needed, or `s3://BUCKET/PREFIX`. Without
    /// one, imports are kept in memory.
    pub data: Option<PathBuf>,
    /// A folder for the keys of the browsers of whoever starts the server, if not `data`. Whoever can
    /// write there can sign in as them.
    pub own_data: Option<PathBuf>,
    /// A folder for digests and the search index. Without one, nothing is read in the background,
    /// and so prompts are not counted.
    pub cache: Option<PathBuf>,
    /// A folder for what agents' hooks have said and what has been read. Without one, hooks are not heard.
    pub notes: Option<PathBuf>,
    /// What models cost.
    pub prices: Prices,
    /// Names that the server may be reached by, besides `localhost` and IP addresses.
    pub allowed_hosts: Vec<String>,
    /// The agents that workspaces can prompt.
    pub agents: Vec<ringside_agents::AgentConfig>,
    /// The one user who may prompt the agents. Without one, whoever started the server.
    pub agent_owner: Option<String>,
    /// Cuts logs into objects of this many bytes, not 1 MiB, so that a short test log has many.
    pub slice_bytes: Option<NonZeroU64>,
    /// Fills the cache only at each [`Server::catch_up`], so that a test decides how far it lags.
    pub is_stepped: bool,
}

/// Ringside's routes over a set of transcripts.
pub struct Server {
    app: Arc<App>,
    problems: Vec<String>,
    background: AbortHandle,
}

impl Server {
    /// Finds the transcripts, imports the files that cannot be read in place, and makes a token.
    ///
    /// # Errors
    ///
    /// If paths were given and none can be opened. The message has a line for each. Also if the
    /// store cannot be used.
    pub async fn open(config: Config) -> Result<Self, ApiError> {
        blocking(move || Self::open_blocking(config)).await
    }

    fn open_blocking(config: Config) -> Result<Self> {
        let store = Store::open(config.data.as_deref())?;
        let own_store = match config.own_data {
            Some(folder) => Store::open(Some(&folder))?,
            None => store.clone(),
        };
        let agents = Agents::new(config.agents, store.owner(config.agent_owner.as_deref())?);
        let usual = config.usual_folders.iter().map(|root| root.path.clone());
        let places = if config.paths.is_empty() { usual.collect() } else { config.paths.clone() };
        let disk = startup::disk(config.cache.as_deref());
        let Survey { mut catalog, focus, problems } = match (&config.paths[..], config.demo) {
            ([], true) => {
                Survey { focus: Focus::Demo, ..startup::browse(&store, Vec::new(), disk) }
            }
            ([], false) => startup::browse(&store, config.usual_folders, disk),
            (paths, _) => startup::open(&store, paths, disk)?,
        };
        if let Some(bytes) = config.slice_bytes {
            catalog.geometry.slice = bytes.get();
        }
        let workspaces = Workspaces::attach(&store, agents)?;
        let mut library = Library::new(catalog, store, focus, workspaces);
        (library.places, library.cache, library.prices) = (places, config.cache, config.prices);
        library.notes = Notes::at(config.notes);
        let app = App::new(library, own_store, config.allowed_hosts)?;
        let library = Arc::downgrade(&app.library);
        let background = tokio::spawn(async move {
            if !config.is_stepped {
                tokio::join!(keep_digesting(library.clone()), keep_archiving(library));
            }
        });
        Ok(Self { app, problems, background: background.abort_handle() })
    }

    /// The page and the API.
    pub fn router(&self) -> Router {
        http::router(self.app.clone())
    }

    /// Answers whoever connects to `listener`. Dropping it stops only the accepting: connections
    /// go on, so that [`shut_down`](Self::shut_down) can end their streams.
    pub async fn serve(&self, listener: TcpListener, patience: Patience) -> Infallible {
        http::serve(listener, self.router(), patience).await
    }

    /// Ends every stream, saves every workspace and lets the agents go.
    ///
    /// # Errors
    ///
    /// If the last events of a workspace could not be saved.
    pub async fn shut_down(&self) -> Result<(), ApiError> {
        self.app.stopping.send_replace(true);
        self.background.abort();
        tokio::join!(self.app.library.shut_down(), self.app.browsers.finish_saving()).0
    }

    /// The token of whoever started the server.
    pub fn token(&self) -> &str {
        self.app.access.token()
    }

    /// Makes a code with which `/?code=CODE` signs one browser in, within two minutes, as whoever
    /// started the server.
    ///
    /// # Errors
    ///
    /// If the system gives no random bytes.
    pub fn opening_code(&self) -> Result<String, ApiError> {
        self.app.opening_code.issue(Instant::now())
    }

    /// One sentence for each path that could not be opened, naming it and the cause.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    /// One of the local owner's transcripts as Markdown, as `ringside export` writes it.
    ///
    /// # Errors
    ///
    /// If there is no such transcript, or it cannot be read.
    pub async fn markdown(&self, id: SessionId) -> Result<Vec<u8>, ApiError> {
        let library = self.app.library.clone();
        blocking(move || {
            let (session, mut out) =
                (library.find(&Owner::Local, &id, Deadline::NEVER)?, Vec::new());
            let (transcript, summary) = (
                session.open(Deadline::NEVER)?,
                library.of(&Owner::Local).summary(&*session, Deadline::NEVER)?,
            );
            let written = export(&*transcript, &summary, Format::Markdown, &mut out, &mut |_| {});
            written.map(|()| out).map_err(|error| unavailable(error.to_string()))
        })
        .await
    }

    /// Does one round of the background's reading for the cache.
    pub async fn catch_up(&self) {
        let library = self.app.library.clone();
        _ = blocking(move || Ok(digest_round(&library, &mut HashSet::new()))).await;
    }

    /// The bytes read from files in place so far, which is what an action costs.
    pub fn bytes_read(&self) -> u64 {
        self.app.library.catalog.bytes_read()
    }
}
