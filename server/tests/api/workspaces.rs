//! Workspaces that are fed through the `events` route.

use fastrand::Rng;
use ringside_protocol::{Created, ErrorCode, LiveEvent, Row, limits::ROW_TEXT_BYTES};
use ringside_server::Config;
use serde_json::{Value, json};

use crate::support::*;

pub fn plain(timestamp: i64, source: &str, data: Value) -> Value {
    json!({"timestamp": timestamp, "type": "plain", "sessionId": "s", "source": source, "data": data})
}

pub fn said(timestamp: i64, text: &str) -> Value {
    plain(timestamp, "a", json!({"type": "message", "role": "user", "text": text}))
}

fn delta(text: &str) -> Value {
    plain(1, "a", json!({"type": "delta", "id": "reply", "text": text}))
}

/// Every kind of change, mostly to recent rows and sometimes to old ones.
pub fn busy_run(seed: u64, length: i64, padding: usize) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    let event = |n: i64| {
        let id = (n - if rng.u8(..50) == 0 { rng.i64(0..=n) } else { rng.i64(0..6) }) / 2;
        let (message, call, text) = (format!("m{id}"), format!("c{id}"), format!("{n} é "));
        let data = match rng.u8(..10) {
            0 => json!({"type": "message", "id": message, "text": text}),
            1 => json!({"type": "remove", "id": message}),
            2 | 3 => {
                json!({"type": "tool_call", "id": call, "name": "bash", "input": {"command": text}})
            }
            4 | 5 => json!({"type": "tool_result", "id": call, "output": text}),
            _ => json!({"type": "delta", "id": message, "text": text}),
        };
        with(
            plain(n, ["a", "b"][usize::from(id % 9 == 8)], data),
            json!({"padding": "x".repeat(padding)}),
        )
    };
    (0..length).map(event).collect()
}

impl Client {
    pub async fn in_store(data: &Folder) -> Self {
        Self::new(Config { data: Some(data.path().into()), ..Config::default() }).await
    }

    pub async fn with_workspace(mut self) -> Self {
        self.id = self.ask("POST", "sessions", "{}").await.json::<Created>().id.to_string();
        self
    }

    pub async fn post(&self, events: &[Value]) {
        let reply = self.ask("POST", &format!("sessions/{}/events", self.id), lines(events)).await;
        assert_eq!(reply.status, 204, "{:?}", reply.body);
    }

    pub async fn events(&self) -> Vec<Value> {
        let body = self.route("events").await.body;
        serde_json::Deserializer::from_slice(&body).into_iter().map(Result::unwrap).collect()
    }
}

#[tokio::test]
async fn what_is_acknowledged_is_there_for_the_next_server() {
    let data = Folder::new();
    let client = Client::in_store(&data).await.with_workspace().await;
    let unknown = json!({"timestamp": 25, "type": "novel", "sessionId": "", "source": "c", "data": 7, "more": 1});
    let other = plain(20, "b", json!({"type": "message", "text": "between"}));
    client.post(&[said(30, "second"), said(10, "first"), unknown.clone()]).await;
    client.post(&[other.clone(), said(30, "tied")]).await;

    let restarted = Client::in_store(&data).await;
    let rows = restarted.rows().await;
    assert_eq!(
        (texts(&rows), &rows),
        (vec!["first", "second", "between", "tied"], &client.rows().await)
    );
    assert_eq!(rows.iter().map(|row| row.label.as_deref().unwrap()).collect::<String>(), "aaba");
    assert_eq!(
        restarted.events().await,
        [said(10, "first"), other, unknown, said(30, "second"), said(30, "tied")]
    );
    let summary = restarted.sessions().await.remove(0);
    assert!(summary.title == "first" && summary.workspace && summary.stored && summary.active);

    assert_eq!(client.ask("DELETE", &format!("sessions/{}", client.id), ()).await.status, 204);
    restarted.route("viewport").await.refusal(ErrorCode::NotFound);
    assert_eq!(data.files(), ["store"]);
}

#[tokio::test]
async fn times_in_seconds_are_told_from_milliseconds() {
    let at = |time: Value| with(said(0, "when"), json!({"timestamp": time}));
    let events =
        [json!(1_767_225_619), json!(1_767_225_618_000_i64), json!(1_767_225_617.5)].map(at);
    let posted = Client::open(&[]).await.with_workspace().await;
    posted.post(&events).await;
    let (imported, _folder) = Client::of(lines(&events)).await;
    for client in [posted, imported] {
        let times: Vec<_> = client.rows().await.iter().filter_map(|row| row.at).collect();
        assert_eq!(times, [1_767_225_617_500, 1_767_225_618_000, 1_767_225_619_000]);
    }
}

#[tokio::test]
async fn a_title_has_none_of_its_prompts_colour_codes() {
    let client = Client::open(&[]).await.with_workspace().await;
    client.post(&[said(1, "\x1B[32mGreen\x1B[0m")]).await;
    assert_eq!(client.sessions().await[0].title, "Green");
}

#[tokio::test]
async fn a_malformed_batch_is_refused_whole() {
    let mut client = Client::open(&[]).await.with_workspace().await;
    let route = format!("sessions/{}/events", client.id);
    let reply = client
        .ask("POST", &route, lines(&[said(1, "fine"), json!({"type": "plain", "data": 1})]))
        .await;
    assert!(reply.refusal(ErrorCode::BadRequest).contains("line 2"));
    client.ask("POST", &route, " ".repeat(9 << 20)).await.refusal(ErrorCode::TooLarge);
    assert_eq!((client.rows().await, client.events().await), (vec![], vec![]));
    for id in ["demo", "demo-replay"] {
        client.id = id.into();
        let reply =
            client.ask("POST", &format!("sessions/{id}/events"), lines(&[said(1, "a")])).await;
        reply.refusal(ErrorCode::BadRequest);
        client.ask("DELETE", &format!("sessions/{id}"), ()).await.refusal(ErrorCode::BadRequest);
    }
}

#[tokio::test]
async fn the_stream_the_pages_and_a_restart_agree_and_reading_writes_nothing() {
    for seed in 0..2 {
        let data = Folder::new();
        let client = Client::in_store(&data).await.with_workspace().await;
        client
            .post(&[said(0, "start"), plain(0, "b", json!({"type": "notice", "text": "second"}))])
            .await;
        let mut stream = client.stream("stream").await;
        for (batch, number) in busy_run(seed, 3000, 400).chunks(37).zip(0..) {
            let mark = format!("mark {number}");
            client.post(&[batch, &[said(9999, &mark)]].concat()).await;
            stream.until_text(&mark).await;
        }
        let (rows, files) = (client.rows().await, data.files());
        assert!(stream.rows() == rows, "seed {seed}");
        assert_eq!(stream.heard.iter().filter(|kind| **kind == "snapshot").count(), 1);
        assert!(
            files.iter().any(|it| it.ends_with(".state"))
                && files.iter().any(|it| it.ends_with(".rows"))
        );

        let restarted = Client::in_store(&data).await;
        let forward: Vec<Row> =
            restarted.forward().await.into_iter().flat_map(|page| page.rows).collect();
        assert!(forward == rows, "seed {seed}");
        assert_eq!(restarted.search("q=mark").await.len(), 82);
        restarted.server.shut_down().await.unwrap();
        assert_eq!(data.files(), files);
    }
}

#[tokio::test]
async fn a_delta_is_sent_alone_and_no_row_grows_without_end() {
    let client = Client::open(&[]).await.with_workspace().await;
    let long = "x".repeat(ROW_TEXT_BYTES - 4);
    client.post(&[delta(&long)]).await;
    let cursor = client.page("").await.stream_cursor.unwrap();
    let mut stream = client.stream(&format!("stream?cursor={cursor}")).await;
    client.post(&[delta("ab"), delta("c")]).await;
    assert!(matches!(stream.next().await, Some(LiveEvent::Status(_))));
    let sent = loop {
        if let LiveEvent::Delta(delta) = stream.next().await.unwrap() {
            break delta;
        }
    };
    assert_eq!(
        (sent.offset, &*sent.text, stream.heard),
        (long.len(), "abc", vec!["status", "delta"])
    );

    let whole = json!({"type": "message", "id": "reply", "text": format!("{long}abcde!")});
    client.post(&[delta("de"), plain(1, "a", whole)]).await;
    assert!(texts(&client.rows().await) == [&format!("{long}abc"), "de!"]);
}

#[tokio::test]
async fn a_reader_that_lags_gets_a_snapshot_instead_of_a_backlog() {
    let client = Client::open(&[]).await.with_workspace().await;
    let mut stream = client.stream("stream").await;
    for _ in 0..300 {
        client.post(&[delta("a")]).await;
    }
    stream.until_text(&"a".repeat(300)).await;
    assert!(stream.heard.len() < 10, "{:?}", stream.heard);
}

#[tokio::test]
async fn two_servers_write_one_workspace_without_losing_anything() {
    let data = Folder::new();
    let one = Client::in_store(&data).await.with_workspace().await;
    let two = Client::in_store(&data).await;
    let write = async |client: &Client, name: &str| {
        for n in 0..20 {
            client.post(&[said(n, &format!("{name}{n}"))]).await;
        }
    };
    tokio::join!(write(&one, "a"), write(&two, "b"));
    let rows = one.rows().await;
    assert_eq!((rows.len(), &rows), (40, &two.rows().await));

    let mut stream = two.stream("stream").await;
    one.post(&[said(99, "news")]).await;
    stream.until_text("news").await;
}

#[tokio::test]
async fn a_capture_is_imported_once_as_a_workspace() {
    let live = Client::open(&[]).await.with_workspace().await;
    live.post(&busy_run(5, 200, 0)).await;
    let events = live.events().await;
    let (mut client, _folder) = Client::of(lines(&events).trim_end()).await;
    client.import(format!("{:#}", Value::from(events.clone()))).await;
    assert_eq!((client.sessions().await.len(), client.rows().await), (1, live.rows().await));
    assert!(client.sessions().await[0].workspace);

    let reply = client.ask("POST", "imports", lines(&events[..2]) + "{\"data\":1}\n").await;
    assert!(reply.refusal(ErrorCode::BadRequest).contains("stopped at line 3"));
    assert_eq!(client.sessions().await.len(), 1);
}
