//! Fixtures, and a client that talks to the router without a socket.

use std::{
    fs,
    path::{Path, PathBuf},
};

use axum::{
    body::{Body, Bytes, to_bytes},
    http::{HeaderMap, Request},
};
use ringside_protocol::{
    ErrorBody, ErrorCode, Location, Page, Role, Row, SearchHit, SearchResults, SessionList,
    SessionSummary, limits,
};
use ringside_server::{Config, Server};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

pub fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

pub fn assistant(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

pub fn call(id: &str, name: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    json!({"type": "assistant", "message": {"content": [block]}})
}

pub fn result(id: &str, content: impl Into<Value>) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": content.into()}]))
}

/// `record` with the members of `more`.
pub fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn texts(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.text.as_str()).collect()
}

/// The texts of the user's rows.
pub fn prompts(rows: &[Row]) -> Vec<&str> {
    rows.iter().filter(|row| row.role == Role::User).map(|row| row.text.as_str()).collect()
}

/// The texts of the rows that were taken back.
pub fn undone(rows: &[Row]) -> Vec<&str> {
    rows.iter().filter(|row| row.undone).map(|row| row.text.as_str()).collect()
}

pub fn escape(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Where commands keep the store of a user who has this home.
    pub fn usual_store(&self) -> PathBuf {
        usual_store(self.path())
    }

    /// The names of the files anywhere in it.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path()).into_iter().flatten();
        entries
            .filter(|it| it.file_type().is_file())
            .map(|it| it.file_name().to_string_lossy().into())
            .collect()
    }

    /// Moves the store in it away, as when its disk is unmounted, until the result is called.
    pub fn unmount(&self) -> impl FnOnce() {
        let (here, away) = (self.path().join("v1"), Self::new());
        fs::rename(&here, away.path().join("v1")).unwrap();
        move || {
            assert!(!here.exists(), "this was written to the empty mount point");
            fs::rename(away.path().join("v1"), here).unwrap();
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    #[track_caller]
    pub fn json<T: DeserializeOwned>(&self) -> T {
        assert!(self.status < 300, "{} {}", self.status, String::from_utf8_lossy(&self.body));
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The message of an error, which must have this code.
    #[track_caller]
    pub fn refusal(&self, code: ErrorCode) -> String {
        assert_eq!(self.status, code.status());
        let ErrorBody { error } = serde_json::from_slice(&self.body).unwrap();
        assert_eq!(error.code, code, "{error}");
        error.message
    }
}

pub struct Client {
    pub server: Server,
    pub token: String,
    /// The transcript that [`Client::route`] and the walks are about.
    pub id: String,
}

impl Client {
    pub async fn new(config: Config) -> Self {
        let server = Server::open(config).await.unwrap();
        let mut client = Self { token: server.token().into(), server, id: String::new() };
        let first = client.sessions().await.into_iter().find(|it| it.problem.is_none());
        client.id = first.map(|summary| summary.id.to_string()).unwrap_or_default();
        client
    }

    pub async fn open(paths: &[&Path]) -> Self {
        Self::new(Config { paths: paths.iter().map(Into::into).collect(), ..Config::default() })
            .await
    }

    /// Serves the usual folders of a user on Linux, with the store that commands have there.
    pub async fn at_home(home: &Path) -> Self {
        let data = Some(usual_store(home));
        let environment = ringside_sources::Environment {
            system: "linux",
            home: Some(home),
            variable: &|_| None,
        };
        let usual_folders = ringside_sources::Providers::BUILT_IN.usual_folders(&environment);
        Self::new(Config { usual_folders, data, ..Config::default() }).await
    }

    /// Serves one file with this content.
    pub async fn of(content: impl AsRef<[u8]>) -> (Self, Folder) {
        crate::invariants::check_fixture(content.as_ref());
        let folder = Folder::new();
        (Self::open(&[&folder.write("log.jsonl", content)]).await, folder)
    }

    pub async fn send(&self, request: Request<Body>) -> Reply {
        let (head, body) = self.server.router().oneshot(request).await.unwrap().into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub async fn ask(&self, method: &str, path: &str, body: impl Into<Body>) -> Reply {
        let request = Request::builder().method(method).uri(format!("/api/{path}"));
        let request = request.header("authorization", format!("Bearer {}", self.token));
        self.send(request.body(body.into()).unwrap()).await
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.ask("GET", path, ()).await
    }

    pub async fn route(&self, route: &str) -> Reply {
        self.get(&format!("sessions/{}/{route}", self.id)).await
    }

    /// Uploads a file, and turns to the transcript in it.
    pub async fn import(&mut self, content: impl Into<Body>) {
        let list: SessionList = self.ask("POST", "imports?name=upload", content).await.json();
        self.id = list.sessions[0].id.to_string();
    }

    pub async fn sessions(&self) -> Vec<SessionSummary> {
        self.get("sessions").await.json::<SessionList>().sessions
    }

    /// A page, checked against every limit.
    pub async fn page(&self, query: &str) -> Page {
        let reply = self.route(&format!("viewport?{query}")).await;
        assert!(reply.body.len() <= limits::PAGE_BYTES);
        let page: Page = reply.json();
        let range = page.source_range;
        assert!(range.end.0 - range.start.0 <= limits::PAGE_RAW_ROWS);
        assert!(range.start < range.end || range.total_rows == 0 || query.contains("beforeRow=0"));
        let mut next = range.start;
        for row in &page.rows {
            assert!(row.raw_start >= next && row.raw_end > row.raw_start, "keys must not overlap");
            assert!(row.text.len() <= limits::ROW_TEXT_BYTES);
            assert!(row.calls.len() <= limits::GROUP_CALLS);
            next = row.raw_end;
        }
        assert!(next <= range.end);
        page
    }

    /// Every page, found from the end, in reading order.
    pub async fn backward(&self) -> Vec<Page> {
        let mut pages = vec![self.page("").await];
        loop {
            let query = match &pages[0] {
                Page { next_before_row: Some(row), object_id, .. } => {
                    format!("objectId={object_id}&beforeRow={row}")
                }
                Page { prev_object_id: Some(object), .. } => format!("objectId={object}"),
                _ => return pages,
            };
            pages.insert(0, self.page(&query).await);
        }
    }

    /// Every page, found from the start.
    pub async fn forward(&self) -> Vec<Page> {
        let Location { mut object_id, mut row } = self.route("locate?fraction=0").await.json();
        let mut pages = Vec::new();
        loop {
            let page = self.page(&format!("objectId={object_id}&atRow={row}")).await;
            let (range, next) = (page.source_range, page.next_object_id.clone());
            pages.push(page);
            (object_id, row.0) = match next {
                _ if range.end.0 < range.total_rows => (object_id, range.end.0),
                Some(next) => (next, 0),
                None => return pages,
            };
        }
    }

    pub async fn rows(&self) -> Vec<Row> {
        self.backward().await.into_iter().flat_map(|page| page.rows).collect()
    }

    /// Every hit of a search. `query` is the whole query string.
    pub async fn search(&self, query: &str) -> Vec<SearchHit> {
        let (mut hits, mut cursor, mut progress) = (Vec::new(), String::new(), None);
        loop {
            let results: SearchResults =
                self.route(&format!("search?{query}{cursor}")).await.json();
            assert!(results.hits.len() <= 200 && results.progress >= progress);
            progress = results.progress;
            hits.extend(results.hits);
            let Some(next) = results.cursor else { return hits };
            cursor = format!("&cursor={}", escape(&next));
        }
    }
}

fn usual_store(home: &Path) -> PathBuf {
    let data =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    home.join(data).join("ringside")
}
