//! The real server's routes, called without a socket.

use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
    time::{Duration, SystemTime},
};

use axum::{
    body::{Body, to_bytes},
    http,
};
use ringside_components::fetch::{Answer, Request, RequestResult};
use ringside_protocol::{Cursor, Page, PageQuery, RawRow, SessionChange, SessionId};
use ringside_server::{Config, Server};
use ringside_viewer::wire;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tower::ServiceExt;

/// A server on a scratch folder.
pub struct Backend {
    server: Server,
    runtime: Runtime,
    config: Config,
    folder: Rc<TempDir>,
}

fn sliced(logs: PathBuf, slice_bytes: u64) -> Config {
    Config { paths: vec![logs], slice_bytes: slice_bytes.try_into().ok(), ..Config::default() }
}

impl Backend {
    /// Serves files with these names and contents. The first is the most recent.
    pub fn serving(files: &[(&str, &str)]) -> Self {
        Self::sliced(files, 1 << 20)
    }

    /// The same, with logs cut into objects of `slice_bytes`.
    pub fn sliced(files: &[(&str, &str)], slice_bytes: u64) -> Self {
        Self::start(files, |logs| sliced(logs, slice_bytes))
    }

    /// The same, with a cache that is filled only by [`catch_up`](Self::catch_up).
    pub fn lagging(files: &[(&str, &str)], slice_bytes: u64) -> Self {
        Self::start(files, |logs| {
            let cache = Some(logs.with_file_name("cache"));
            Config { cache, is_stepped: true, ..sliced(logs, slice_bytes) }
        })
    }

    /// Lets the server read a little for its cache.
    pub fn catch_up(&self) {
        self.runtime.block_on(self.server.catch_up());
    }

    /// A server that has just started on the same files, and has no cache.
    pub fn afresh(&self) -> Self {
        Self::open(Config { cache: None, ..self.config.clone() }, self.folder.clone())
    }

    /// A server that was given no path, and finds these files in a usual folder.
    pub fn finding(files: &[(&str, &str)]) -> Self {
        Self::start(files, |logs| Config { usual_folders: vec![logs.into()], ..Config::default() })
    }

    fn start(files: &[(&str, &str)], config: impl FnOnce(PathBuf) -> Config) -> Self {
        let folder = TempDir::new().unwrap();
        let logs = folder.path().join("logs");
        fs::create_dir(&logs).unwrap();
        for (age, (name, content)) in (0..).zip(files) {
            fs::write(logs.join(name), content).unwrap();
            let modified = SystemTime::UNIX_EPOCH + Duration::from_secs(1_772_620_000 - 60 * age);
            let file = fs::File::options().write(true).open(logs.join(name)).unwrap();
            file.set_modified(modified).unwrap();
        }
        Self::open(config(logs), folder.into())
    }

    fn open(config: Config, folder: Rc<TempDir>) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let server = runtime.block_on(Server::open(config.clone())).unwrap();
        Self { server, runtime, config, folder }
    }

    /// Where a served file is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("logs").join(name)
    }

    /// A transcript as Markdown.
    pub fn export(&self, session: &SessionId) -> String {
        String::from_utf8(self.runtime.block_on(self.server.markdown(session.clone())).unwrap())
            .unwrap()
    }

    /// Renames a transcript, as another window would.
    pub fn rename(&self, session: &SessionId, title: &str) {
        let change = SessionChange { title: Some(title.into()), starred: None };
        assert!(self.answer(&Request::Change(session.clone(), change)).is_ok());
    }

    /// The page that the server gives now.
    pub fn page(&self, session: &SessionId, query: PageQuery) -> Page {
        match self.answer(&Request::Page(session.clone(), query)) {
            Ok(Answer::Page(page)) => page.into(),
            _ => panic!("there is no such page"),
        }
    }

    /// The pages from the last row of what was the tail, to the end of the transcript as it is now.
    pub fn pages_after(&self, session: &SessionId, tail: &Page) -> Vec<Page> {
        let read = |object, row| self.page(session, PageQuery::new(object, Cursor::At(row)));
        let from = tail.rows.last().map(|row| row.raw_start).unwrap_or_default();
        let next = |page: &Page| match page.source_range {
            range if range.end.0 < range.total_rows => {
                Some(read(page.object_id.clone(), range.end))
            }
            _ => page.next_object_id.clone().map(|next| read(next, RawRow(0))),
        };
        std::iter::successors(Some(read(tail.object_id.clone(), from)), next).collect()
    }

    /// What a browser's transport would deliver for a request.
    pub fn answer(&self, request: &Request) -> RequestResult {
        match request {
            Request::Font(file) => {
                let fonts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets/fonts/lazy");
                return wire::decode(request, 200, &fs::read(fonts.join(file)).unwrap());
            }
            Request::Image(..) => return Err(wire::failure("Only a browser decodes images.")),
            _ => {}
        }
        let call = wire::call(request);
        let http_request = http::Request::builder()
            .method(call.method)
            .uri(format!("/{}", call.url))
            .header("authorization", format!("Bearer {}", self.server.token()))
            .header("content-type", "application/json")
            .body(Body::from(call.json.unwrap_or_default()))
            .unwrap();
        self.runtime.block_on(async {
            let response = self.server.router().oneshot(http_request).await.unwrap();
            let status = response.status().as_u16();
            wire::decode(
                request,
                status,
                &to_bytes(response.into_body(), usize::MAX).await.unwrap(),
            )
        })
    }
}
