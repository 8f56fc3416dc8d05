//! The store over a backend that counts, stalls, fills up and dies.

use std::{
    fmt, future, io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use axum::{body::Body, http::Request};
use futures_util::{StreamExt, stream::BoxStream};
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta,
    ObjectStore, PutMode, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
    memory::InMemory, path::Path,
};
use ringside_agents::Envelope;
use ringside_model::deadline::Deadline;
use ringside_protocol::{ErrorBody, ErrorCode, Prompt, SessionId};
use ringside_store::{Listed, Namespace, Owner, Store};
use tokio::runtime::Runtime;
use tower::ServiceExt;

use crate::{http, import::import, startup, workspace::Capture};

#[derive(Debug, Default)]
struct Rigged {
    objects: InMemory,
    /// Each call, as its verb and the extension of its path.
    calls: Mutex<Vec<String>>,
    stalls: AtomicBool,
    /// If not zero, the number of the write with which the writer dies. That write still happens.
    dies_at: AtomicUsize,
    writes: AtomicUsize,
    /// If not zero, the number of writes after which the disk is full.
    room: AtomicUsize,
    lacks_hard_links: AtomicBool,
}

impl Rigged {
    fn note(&self, verb: &str, path: Option<&Path>) {
        let extension = path.and_then(Path::extension).unwrap_or_default();
        self.calls.lock().unwrap().push(format!("{verb} {extension}"));
    }

    fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    fn is_dead(&self) -> bool {
        (1..=self.writes.load(SeqCst)).contains(&self.dies_at.load(SeqCst))
    }
}

fn death() -> Error {
    Error::Generic { store: "rigged", source: "killed".into() }
}

impl fmt::Display for Rigged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("rigged")
    }
}

#[async_trait::async_trait]
impl ObjectStore for Rigged {
    async fn put_opts(
        &self,
        path: &Path,
        bytes: PutPayload,
        options: PutOptions,
    ) -> Result<PutResult> {
        self.note(if options.mode == PutMode::Create { "create" } else { "overwrite" }, Some(path));
        if self.is_dead() {
            return Err(death());
        }
        if (1..=self.writes.load(SeqCst)).contains(&self.room.load(SeqCst)) {
            let source = io::Error::from(io::ErrorKind::StorageFull).into();
            return Err(Error::Generic { store: "rigged", source });
        }
        if options.mode == PutMode::Create && self.lacks_hard_links.load(SeqCst) {
            let source = io::Error::from(io::ErrorKind::PermissionDenied).into();
            return Err(Error::Generic { store: "rigged", source });
        }
        self.writes.fetch_add(1, SeqCst);
        let written = self.objects.put_opts(path, bytes, options).await;
        if self.is_dead() { Err(death()) } else { written }
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        self.note("get", Some(path));
        if self.stalls.load(SeqCst) && path.extension() == Some("rows") {
            future::pending::<()>().await;
        }
        self.objects.get_opts(path, options).await
    }

    fn delete_stream(
        &self,
        paths: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        if self.is_dead() {
            paths.map(|_| Err(death())).boxed()
        } else {
            self.objects.delete_stream(paths)
        }
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.note("list", None);
        self.objects.list_with_delimiter(prefix).await
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.objects.list(prefix)
    }

    async fn put_multipart_opts(
        &self,
        _: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        Err(death())
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        Err(death())
    }
}

struct Bench {
    runtime: Runtime,
    backend: Arc<Rigged>,
    store: Store,
    namespace: Namespace,
}

impl Bench {
    fn new() -> Self {
        let (runtime, backend) = (Runtime::new().unwrap(), Arc::<Rigged>::default());
        let store = runtime.block_on(async { Store::over(backend.clone(), None) });
        Self { runtime, backend, namespace: store.namespace(&Owner::Local), store }
    }

    fn import(&self, rows: usize) -> Option<SessionId> {
        let log: String =
            (0..rows).map(|n| format!("{{\"role\":\"user\",\"text\":\"{n}\"}}\n")).collect();
        import(&self.namespace, "log", log.as_bytes()).ids.pop()
    }

    /// Imports a version of the one session that has an id.
    fn import_session(&self, rows: usize) -> Option<SessionId> {
        let line = |n| {
            format!(
                "{{\"type\":\"user\",\"sessionId\":\"s\",\"message\":{{\"content\":\"{n}\"}}}}\n"
            )
        };
        import(&self.namespace, "s", (0..rows).map(line).collect::<String>().as_bytes()).ids.pop()
    }

    /// The number of rows in each listed transcript, every segment of which must be readable.
    fn listed(&self) -> Vec<usize> {
        let count = |Listed { stored, .. }| {
            let transcript = stored.open(Deadline::NEVER).unwrap();
            let read = |key: Option<&str>| transcript.read(key).unwrap();
            let objects =
                std::iter::successors(Some(read(None)), |it| Some(read(Some(it.prev.as_ref()?))));
            objects.map(|object| object.entries.len()).sum()
        };
        let mut counts: Vec<_> =
            self.namespace.list(Deadline::NEVER).unwrap().into_iter().map(count).collect();
        counts.sort_unstable();
        counts
    }

    fn objects(&self) -> usize {
        self.runtime.block_on(self.backend.objects.list(None).count())
    }

    fn page(&self, id: &SessionId) -> Result<(), ErrorCode> {
        let library =
            startup::browse(&self.store, Vec::new(), ringside_sources::disk::Disk::default())
                .into_library(self.store.clone());
        let app = {
            let _context = self.runtime.enter();
            http::App::new(library, Store::open(None).unwrap(), Vec::new()).unwrap()
        };
        let request = Request::get(format!("/api/sessions/{id}/viewport"))
            .header("authorization", format!("Bearer {}", app.access.token()));
        self.runtime.block_on(async {
            let response = http::router(app).oneshot(request.body(Body::empty()).unwrap()).await;
            let body =
                axum::body::to_bytes(response.unwrap().into_body(), usize::MAX).await.unwrap();
            serde_json::from_slice(&body).map_or(Ok(()), |ErrorBody { error }| Err(error.code))
        })
    }
}

#[test]
fn a_page_reads_one_segment_and_an_append_writes_one() {
    for (rows, segments) in [(10, 1), (20_000, 40)] {
        let bench = Bench::new();
        let id = bench.import(rows).unwrap();
        let mut calls = bench.backend.take_calls();
        assert_eq!(calls.pop().unwrap(), "create manifest");
        calls.sort();
        assert_eq!(calls, [vec!["create rows"; segments], vec!["get manifest"]].concat());
        assert_eq!(bench.page(&id), Ok(()));
        assert_eq!(bench.backend.take_calls(), ["get manifest", "get rows"]);
    }
}

#[test]
fn a_stalled_read_ends_with_the_budget_and_is_not_retried() {
    let bench = Bench::new();
    let id = bench.import(10).unwrap();
    bench.backend.take_calls();
    bench.backend.stalls.store(true, SeqCst);
    assert_eq!(bench.page(&id), Err(ErrorCode::Timeout));
    assert_eq!(bench.backend.take_calls(), ["get manifest", "get rows"]);
}

#[test]
fn death_at_any_write_loses_nothing_and_lists_no_part() {
    for write in 1..=5 {
        let bench = Bench::new();
        bench.import(10).unwrap();
        bench.backend.dies_at.store(bench.backend.writes.load(SeqCst) + write, SeqCst);
        assert_eq!(bench.import(2000), None);
        bench.backend.dies_at.store(0, SeqCst);
        assert_eq!(bench.listed(), if write == 5 { vec![10, 2000] } else { vec![10] });

        bench.import(2000).unwrap();
        let (before, now) = (bench.objects(), jiff::Timestamp::now().as_second());
        bench.namespace.sweep(now).unwrap();
        assert_eq!(bench.objects(), before, "a writer may still be at work");
        bench.namespace.sweep(now + 30 * 24 * 3600).unwrap();
        assert_eq!((bench.listed(), bench.objects()), (vec![10, 2000], 7));
    }
}

#[test]
fn a_disk_that_fills_at_any_write_loses_nothing_that_was_saved() {
    for room in 1..=4 {
        let bench = Bench::new();
        let journal = bench.namespace.create_workspace("").unwrap().journal().unwrap();
        let open = || Capture::open(journal.clone(), Deadline::NEVER).unwrap();
        let (mut capture, mut expected) = (open(), Vec::new());
        bench.backend.room.store(room, SeqCst);
        for step in 0..4 {
            // An agent's event waits for room, and a posted one is refused.
            let [heard, posted] = ["heard", "posted"].map(|how| format!("{how} {step}"));
            capture.record(Envelope::notice("", &heard));
            expected.push(heard);
            match capture.save(vec![Envelope::notice("", &posted)], None) {
                Ok(()) => expected.push(posted),
                Err(error) => assert_eq!(error.code, ErrorCode::Unavailable),
            }
        }
        assert_eq!((expected.len(), bench.import(2000)), (4 + room - 1, None));

        bench.backend.room.store(0, SeqCst);
        capture.save(Vec::new(), None).unwrap();
        for capture in [capture, open()] {
            let rows = capture.timeline().rows(0).unwrap();
            assert!(rows.iter().map(|row| &row.text).eq(&expected));
        }
        assert!(bench.import(2000).is_some());
    }
}

#[test]
fn a_queue_whose_write_lands_but_reports_failure_strands_no_prompt() {
    for (has_events, reads_first) in [(false, false), (false, true), (true, false), (true, true)] {
        let bench = Bench::new();
        let journal = bench.namespace.create_workspace("").unwrap().journal().unwrap();
        let open = || Capture::open(journal.clone(), Deadline::NEVER).unwrap();
        let mut capture = open();
        let prompt = Prompt {
            id: "1".into(),
            text: "Go".into(),
            target: Some("agent".into()),
            ..Prompt::default()
        };
        let mut queue = capture.queue.clone();
        queue.send(prompt.clone(), false).unwrap();
        capture.save(Vec::new(), Some(queue.clone())).unwrap();

        // The prompt was acknowledged. Handing it over fails, as far as the writer knows.
        let heard = has_events.then(|| Envelope::notice("", "heard"));
        heard.into_iter().for_each(|event| capture.record(event));
        queue.take("agent").unwrap();
        bench.backend.dies_at.store(bench.backend.writes.load(SeqCst) + 1, SeqCst);
        capture.save(Vec::new(), Some(queue)).unwrap_err();
        bench.backend.dies_at.store(0, SeqCst);
        assert!(open().queue.waiting.is_empty(), "the write has landed");

        if reads_first {
            capture.catch_up(Deadline::NEVER).unwrap();
            assert!(!capture.is_saved());
        }
        capture.save(vec![Envelope::notice("", "posted")], None).unwrap();
        for capture in [capture, open()] {
            assert!(capture.queue.waiting.iter().eq([&prompt]), "{has_events} {reads_first}");
            assert_eq!(capture.timeline().events, 1 + u64::from(has_events));
        }
    }
}

#[test]
fn racing_writers_leave_one_whole_copy() {
    let bench = Bench::new();
    let ids: Vec<_> = std::thread::scope(|scope| {
        let writers = [(); 4].map(|()| scope.spawn(|| bench.import(2000).unwrap()));
        writers.map(|writer| writer.join().unwrap()).into()
    });
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!((bench.listed(), bench.objects()), (vec![2000], 5));
}

#[test]
fn what_a_newer_version_wrote_is_named_and_left_alone() {
    let bench = Bench::new();
    let path = format!("v1/owners/local/transcripts/{}.manifest", bench.import(10).unwrap()).into();
    let newer = bench.backend.objects.put_opts(&path, r#"{"ringside":2}"#.into(), <_>::default());
    bench.runtime.block_on(newer).unwrap();
    let summary = bench.namespace.list(Deadline::NEVER).unwrap().remove(0).summary;
    assert!(summary.problem.unwrap().contains("newer Ringside"));
    bench.namespace.sweep(i64::MAX).unwrap();
    assert_eq!(bench.objects(), 2);
}

#[test]
fn a_page_of_an_updated_import_costs_the_same_after_any_number_of_updates() {
    let bench = Bench::new();
    for rows in 1..20 {
        let id = bench.import_session(rows).unwrap();
        let calls = bench.backend.take_calls();
        assert!(calls.iter().all(|it| !it.starts_with("overwrite") || it == "overwrite latest"));
        assert_eq!(bench.page(&id), Ok(()));
        let mut expected = vec!["get manifest", "list ", "get revision", "get rows"];
        expected.retain(|&call| rows > 1 || call != "get revision");
        assert_eq!(bench.backend.take_calls(), expected);
        let stored = bench.namespace.find(&id, Deadline::NEVER).unwrap().unwrap();
        assert_eq!(stored.known_revision(), rows as u64 - 1);
    }
}

#[test]
fn death_at_any_write_of_an_update_loses_nothing_and_is_swept() {
    // Two segments of the new version, two of added rows, the revision, and its copy for the list.
    for write in 1..=6 {
        let bench = Bench::new();
        bench.import_session(600).unwrap();
        bench.backend.dies_at.store(bench.backend.writes.load(SeqCst) + write, SeqCst);
        assert_eq!(bench.import_session(1200), None);
        bench.backend.dies_at.store(0, SeqCst);
        bench.namespace.sweep(i64::MAX).unwrap();
        assert_eq!(bench.listed(), [if write < 5 { 600 } else { 1200 }]);

        bench.import_session(1200).unwrap();
        bench.namespace.sweep(i64::MAX).unwrap();
        assert_eq!((bench.listed(), bench.objects()), (vec![1200], 7));
    }
}

#[test]
fn racing_updates_keep_each_row_once_with_hard_links_or_without() {
    for lacks_hard_links in [false, true] {
        let (mut bench, disk) = (Bench::new(), tempfile::tempdir().unwrap());
        let folder = Some(disk.path().into());
        let store = bench.runtime.block_on(async { Store::over(bench.backend.clone(), folder) });
        bench.namespace = store.namespace(&Owner::Local);
        bench.backend.lacks_hard_links.store(lacks_hard_links, SeqCst);
        std::thread::scope(|scope| {
            for rows in [300, 1500, 900, 1500, 1200] {
                let bench = &bench;
                scope.spawn(move || bench.import_session(rows).unwrap());
            }
        });
        assert_eq!(bench.listed(), [1500]);
        assert!(store.add_user("twice").is_ok() && store.add_user("twice").is_err());
    }
}

#[test]
fn a_deletion_on_a_full_disk_deletes() {
    let bench = Bench::new();
    bench.import_session(1).unwrap();
    let stored = bench.namespace.find(&bench.import_session(2).unwrap(), Deadline::NEVER).unwrap();
    bench.backend.room.store(1, SeqCst);
    let error = stored.unwrap().delete().unwrap_err();
    assert!(error.message.starts_with("It is deleted, but"), "{error}");
    assert_eq!(bench.objects(), 0);
}
