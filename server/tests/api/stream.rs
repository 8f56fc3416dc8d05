//! A client of the event streams, which keeps the picture that a viewer would.

use std::{collections::BTreeMap, time::Duration};

use axum::{
    body::{Body, BodyDataStream},
    http::Request,
};
use futures_util::StreamExt;
use ringside_protocol::{LiveEvent, Page, ReplayProgress, Row, WorkspaceStatus};
use tower::ServiceExt;

use crate::support::*;

/// Only a test that has gone wrong waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Stream {
    body: BodyDataStream,
    pub cursor: String,
    /// By the number that ends an object's id, and the raw row.
    rows: BTreeMap<(u64, u32), Row>,
    /// Where the rows that have been sent end.
    end: (u64, u32),
    pub status: WorkspaceStatus,
    pub progress: ReplayProgress,
    /// The type of each event so far, but for heartbeats and lists.
    pub heard: Vec<&'static str>,
}

fn number(object: &str) -> u64 {
    object.rsplit(['.', '-']).next().unwrap().parse().unwrap()
}

impl Client {
    pub async fn stream(&self, route: &str) -> Stream {
        let request = Request::get(format!("/api/sessions/{}/{route}", self.id))
            .header("authorization", format!("Bearer {}", self.token));
        let response =
            self.server.router().oneshot(request.body(Body::empty()).unwrap()).await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Stream {
            body: response.into_body().into_data_stream(),
            cursor: String::new(),
            rows: BTreeMap::new(),
            end: (0, 0),
            status: WorkspaceStatus::default(),
            progress: ReplayProgress::default(),
            heard: Vec::new(),
        }
    }
}

impl Stream {
    /// Applies the next event. `None` when the stream has ended.
    pub async fn next(&mut self) -> Option<LiveEvent> {
        let (id, data) = loop {
            let frame = self.body.next().await?.unwrap();
            if let Some((id, data)) = str::from_utf8(&frame).unwrap().split_once("\ndata: ") {
                break (id.strip_prefix("id: ").unwrap().to_owned(), data.to_owned());
            }
        };
        self.cursor = id;
        let event = serde_json::from_str(&data).unwrap();
        let kind = match &event {
            LiveEvent::Snapshot { page } => {
                self.start_from(page);
                "snapshot"
            }
            LiveEvent::Rows { page } => {
                self.replace(page);
                "rows"
            }
            LiveEvent::Delta(delta) => {
                let row = self.rows.get_mut(&(number(delta.object_id.as_str()), delta.raw_start.0));
                if let Some(row) = row {
                    assert_eq!(row.text.len(), delta.offset, "a delta was lost or repeated");
                    row.text += &delta.text;
                }
                "delta"
            }
            LiveEvent::Status(status) => {
                self.status = status.clone();
                "status"
            }
            LiveEvent::Replay(progress) => {
                self.progress = progress.clone();
                "replay"
            }
            LiveEvent::Replaced => "replaced",
            LiveEvent::Undone { .. } => "undone",
            LiveEvent::List | LiveEvent::Heartbeat => return Some(event),
        };
        self.heard.push(kind);
        Some(event)
    }

    pub fn start_from(&mut self, page: &Page) {
        self.rows.clear();
        self.end = (number(page.object_id.as_str()), page.source_range.start.0);
        self.replace(page);
    }

    fn replace(&mut self, page: &Page) {
        let object = number(page.object_id.as_str());
        let range = (object, page.source_range.start.0)..(object, page.source_range.end.0);
        assert!(range.start <= self.end || range.start.1 == 0, "rows were skipped");
        self.end = self.end.max(range.end);
        self.rows.retain(|key, _| !range.contains(key));
        self.rows.extend(page.rows.iter().map(|row| ((object, row.raw_start.0), row.clone())));
    }

    pub async fn until(&mut self, is_reached: impl Fn(&Self) -> bool) {
        let listen = async {
            while !is_reached(self) {
                self.next().await.expect("the stream ended");
            }
        };
        let reached = tokio::time::timeout(PATIENCE, listen).await;
        assert!(reached.is_ok(), "{:?} {:?}", self.status, self.texts().last());
    }

    pub async fn until_text(&mut self, text: &str) {
        self.until(|stream| stream.rows.values().next_back().is_some_and(|row| row.text == text))
            .await;
    }

    pub async fn drain(mut self) -> Self {
        tokio::time::timeout(PATIENCE, async { while self.next().await.is_some() {} })
            .await
            .unwrap();
        self
    }

    pub fn rows(&self) -> Vec<Row> {
        self.rows.values().cloned().collect()
    }

    pub fn texts(&self) -> Vec<&str> {
        self.rows.values().map(|row| row.text.as_str()).collect()
    }
}
