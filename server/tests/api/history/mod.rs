//! All of an owner's transcripts: searching, listing, marking and reviewing them, and the cache behind it.

mod archive;
mod attention;
mod cache;
mod changes;
mod commands;
mod marks;
mod outline;
mod search;
mod sharing;
mod usage;

use ringside_protocol::{HistoryHit, HistoryResults, Review, SessionList, SessionSummary};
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

/// One line of a response of Claude Code, which cost $3 for each million of `input` and $15 for each of `output`.
fn response(id: &str, input: u64, output: u64) -> Value {
    let usage = json!({"input_tokens": input, "output_tokens": output});
    let message = json!({"id": id, "model": "claude-sonnet-4-6", "usage": usage, "content": "Yes"});
    json!({"type": "assistant", "requestId": format!("for-{id}"), "message": message})
}

/// A call that starts the subagent of this name, and its result.
fn delegation(name: &str) -> [Value; 2] {
    let done = with(result(name, "Done"), json!({"toolUseResult": {"agentId": name}}));
    [call(name, "Task", json!({"description": "Look around", "prompt": "Look"})), done]
}

/// Writes the log of a subagent of the session `p/main`.
fn write_subagent(home: &Folder, name: &str, records: &[Value]) {
    let own = json!({"isSidechain": true, "agentId": name, "sessionId": "main"});
    let records =
        [user("Look")].into_iter().chain(records.to_vec()).map(|it| with(it, own.clone()));
    home.write(
        &format!(".claude/projects/p/main/subagents/agent-{name}.jsonl"),
        session("/p", 2, &records.collect::<Vec<_>>()),
    );
}

/// Writes the session `p/main`.
fn write_main(home: &Folder, records: &[Value]) {
    let records: Vec<_> =
        records.iter().map(|it| with(it.clone(), json!({"sessionId": "main"}))).collect();
    home.write(".claude/projects/p/main.jsonl", session("/p", 2, &records));
}

/// A server for which every few records are an object.
async fn finely_sliced(home: &Folder) -> Client {
    Client::new(Config { slice_bytes: 512.try_into().ok(), ..config(home) }).await
}

fn config(home: &Folder) -> Config {
    let under = |name| home.path().join(name);
    Config {
        usual_folders: vec![under(".claude/projects").into(), under(".codex/sessions").into()],
        data: Some(under("data")),
        cache: Some(under("cache")),
        ..Config::default()
    }
}

impl Client {
    pub async fn review(&self) -> Review {
        loop {
            let review: Review = self.route("review").await.json();
            if review.is_complete() {
                return review;
            }
        }
    }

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

    pub async fn snippets(&self, q: &str) -> Vec<String> {
        self.search_all(q, "").await.into_iter().map(|hit| hit.snippet).collect()
    }

    pub async fn listed(&self, q: &str) -> Vec<SessionSummary> {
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
