//! All of an owner's transcripts: searching, listing and marking them, and the cache behind it.

mod cache;
mod commands;
mod marks;
mod search;

use ringside_protocol::{HistoryHit, HistoryResults, SessionList, SessionSummary};
use ringside_server::Config;
use serde_json::{Value, json};

use crate::support::*;

/// A Claude Code log of one day in March 2026.
fn session(cwd: &str, day: u32, records: &[Value]) -> String {
    let at = |second| format!("2026-03-{day:02}T12:00:{second:02}Z");
    let placed = records.iter().zip(0..).map(|(record, second)| {
        with(record.clone(), json!({"cwd": cwd, "gitBranch": "main", "timestamp": at(second % 60)}))
    });
    lines(&placed.collect::<Vec<_>>())
}

fn config(home: &Folder) -> Config {
    let under = |name| home.path().join(name);
    Config {
        usual_folders: vec![under(".claude/projects"), under(".codex/sessions")],
        data: Some(under("data")),
        cache: Some(under("cache")),
        ..Config::default()
    }
}

impl Client {
    /// Every hit of a search of everything. `more` goes after the query as it is.
    async fn search_all(&self, q: &str, more: &str) -> Vec<HistoryHit> {
        let (mut hits, mut cursor) = (Vec::new(), String::new());
        loop {
            let results: HistoryResults =
                self.get(&format!("search?q={}{more}{cursor}", escape(q))).await.json();
            assert_eq!(results.problems, [""; 0]);
            let is_named =
                |hit: &HistoryHit| results.sessions.iter().any(|it| it.id == hit.session_id);
            assert!(results.hits.iter().all(is_named));
            hits.extend(results.hits);
            let Some(next) = results.cursor else { return hits };
            cursor = format!("&cursor={}", escape(&next));
        }
    }

    async fn snippets(&self, q: &str) -> Vec<String> {
        self.search_all(q, "").await.into_iter().map(|hit| hit.snippet).collect()
    }

    async fn listed(&self, q: &str) -> Vec<SessionSummary> {
        self.get(&format!("sessions?q={}", escape(q))).await.json::<SessionList>().sessions
    }

    async fn titles(&self, q: &str) -> Vec<String> {
        self.listed(q).await.into_iter().map(|summary| summary.title).collect()
    }

    /// A search for edits needs every digest, and so makes those that are missing.
    async fn digest_all(&self) {
        assert_eq!(self.search_all("file:never-edited", "").await, []);
    }
}
