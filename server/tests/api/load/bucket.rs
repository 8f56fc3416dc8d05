//! As much of S3 as the store uses, on loopback, with the faults that a real one cannot be asked for.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    future::pending,
    process::Command,
    sync::{Arc, Condvar, Mutex, MutexGuard},
};

use axum::{
    Router,
    body::Bytes,
    extract::{Query, State},
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use tokio::{net::TcpListener, runtime::Runtime};

use crate::{command::ringside, stream::PATIENCE, support::Folder};

#[derive(Default)]
pub struct Contents {
    objects: BTreeMap<String, Bytes>,
    /// Requests are accepted and never answered.
    pub hangs: bool,
    /// Only writes are.
    pub writes_hang: bool,
    unanswered: usize,
    /// The next commit is kept, and answered with a failure that no client retries.
    pub denies_next_commit: bool,
    pub fault: Option<Fault>,
}

/// Every request fails the first time that it is made.
pub struct Fault {
    pub status: StatusCode,
    /// Whether a write is kept all the same.
    pub lands: bool,
    pub spares_reads: bool,
    pub failed: HashSet<(Method, Uri)>,
}

impl Fault {
    pub fn new(status: StatusCode, lands: bool) -> Self {
        Self { status, lands, spares_reads: status == StatusCode::CONFLICT, failed: HashSet::new() }
    }
}

#[derive(Default)]
struct Shared {
    contents: Mutex<Contents>,
    has_hung: Condvar,
}

pub struct Bucket {
    shared: Arc<Shared>,
    endpoint: String,
    _runtime: Runtime,
}

impl Bucket {
    pub fn start() -> Self {
        let (runtime, shared) = (Runtime::new().unwrap(), Arc::<Shared>::default());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().fallback(answer).with_state(shared.clone());
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { shared, endpoint, _runtime: runtime }
    }

    /// The command, with this as its store.
    pub fn ringside(&self, home: &Folder) -> Command {
        let mut command = ringside(home);
        command.args(["--data", "s3://team"]).env("AWS_ENDPOINT_URL", &self.endpoint);
        command.envs([("AWS_ACCESS_KEY_ID", "key"), ("AWS_SECRET_ACCESS_KEY", "secret")]);
        command
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.shared.contents.lock().unwrap()
    }

    pub fn wait_for_unanswered(&self, requests: usize) {
        let too_few = |contents: &mut Contents| contents.unanswered < requests;
        let waited = self.shared.has_hung.wait_timeout_while(self.contents(), PATIENCE, too_few);
        assert!(!waited.unwrap().1.timed_out());
    }
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    {
        let mut contents = shared.contents.lock().unwrap();
        let key = uri.path().trim_start_matches("/team/");
        if let Some(fault) = &mut contents.fault
            && (method == Method::PUT || !fault.spares_reads)
            && fault.failed.insert((method.clone(), uri.clone()))
        {
            let status = fault.status;
            if fault.lands && method == Method::PUT {
                contents.put(key, body, headers.contains_key("if-none-match"));
            }
            return status.into_response();
        }
        match (method, query.get("prefix")) {
            _ if contents.hangs => contents.unanswered += 1,
            (Method::PUT, _) if contents.writes_hang => contents.unanswered += 1,
            (Method::PUT, _) => {
                return contents.put(key, body, headers.contains_key("if-none-match"));
            }
            (Method::POST, _) => return contents.delete(&body).into_response(),
            (_, Some(folder)) => return contents.list(folder).into_response(),
            _ => {
                return contents
                    .objects
                    .get(key)
                    .cloned()
                    .ok_or(StatusCode::NOT_FOUND)
                    .into_response();
            }
        }
    }
    shared.has_hung.notify_all();
    pending().await
}

impl Contents {
    fn put(&mut self, key: &str, content: Bytes, must_be_new: bool) -> Response {
        if must_be_new && self.objects.contains_key(key) {
            return StatusCode::PRECONDITION_FAILED.into_response();
        }
        self.objects.insert(key.into(), content);
        if key.ends_with(".events") && std::mem::take(&mut self.denies_next_commit) {
            return StatusCode::BAD_REQUEST.into_response();
        }
        [("etag", "\"written\"")].into_response()
    }

    pub fn keys_ending(&self, ending: &str) -> usize {
        self.objects.keys().filter(|key| key.ends_with(ending)).count()
    }

    fn delete(&mut self, request: &[u8]) -> String {
        let keys = str::from_utf8(request).unwrap().split("<Key>").skip(1);
        let deleted = keys.filter_map(|rest| rest.split_once("</Key>")).map(|(key, _)| {
            self.objects.remove(key);
            format!("<Deleted><Key>{key}</Key></Deleted>")
        });
        format!("<DeleteResult>{}</DeleteResult>", deleted.collect::<String>())
    }

    fn list(&self, folder: &str) -> String {
        let is_inside = |key: &str| key.strip_prefix(folder).is_some_and(|it| !it.contains('/'));
        let inside = self.objects.iter().filter(|(key, _)| is_inside(key)).map(|(key, content)| {
            let (size, time) = (content.len(), "<LastModified>2026-01-01T00:00:00Z</LastModified>");
            format!("<Contents><Key>{key}</Key><Size>{size}</Size>{time}</Contents>")
        });
        format!("<ListBucketResult>{}</ListBucketResult>", inside.collect::<String>())
    }
}
