//! Any query about any file, through the routes that search, review and share.

use std::fs;

use axum::{
    body::{Body, to_bytes},
    http::{Request, StatusCode},
};
use bytes::Bytes;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use ringside_protocol::{Changes, Query, SessionList};
use serde_json::json;

use super::RUNTIME;
use crate::{Config, Server};

/// Takes a line that is a query, and then a file. Checks that every request is answered or refused
/// as a bad one, and that a shared page runs nothing. Returns how many were answered.
pub fn check_answers(input: &[u8]) -> usize {
    let line_end = input.iter().position(|&byte| byte == b'\n').unwrap_or(input.len());
    let (query, file) = (String::from_utf8_lossy(&input[..line_end]), &input[line_end..]);
    for filter in Query::parse(&query).filters {
        assert_eq!(Query::parse(&filter.to_string()).filters, [filter], "a filter is misspelled");
    }

    let folder = tempfile::tempdir().expect("a scratch folder can be made");
    let path = folder.path().join("file");
    fs::write(&path, file.trim_ascii_start()).expect("a scratch file can be written");
    RUNTIME.block_on(async {
        let config = Config { paths: vec![path], is_stepped: true, ..Config::default() };
        let Ok(server) = Server::open(config).await else { return 0 };
        let mut client = Client { server, answered: 0 };
        client.ask_everything(&query).await;
        client.server.shut_down().await.expect("nothing is left to save");
        client.answered
    })
}

struct Client {
    server: Server,
    answered: usize,
}

impl Client {
    async fn ask_everything(&mut self, query: &str) -> Option<()> {
        let q = encoded(query);
        for route in ["sessions?q=", "search?q=", "search?regex=true&q=", "usage?q="] {
            self.ask(&format!("{route}{q}"), None).await;
        }
        let list: SessionList = serde_json::from_slice(&self.ask("sessions", None).await?).ok()?;
        let session = format!("sessions/{}", list.sessions.first()?.id);
        for route in ["review", "outline", "export", &format!("search?q={q}")] {
            self.ask(&format!("{session}/{route}"), None).await;
        }

        for format in ["markdown", "html"] {
            let options = json!({"format": format, "phrases": [query]}).to_string();
            let file = self.ask(&format!("{session}/share"), Some(options)).await?;
            let page = String::from_utf8_lossy(&file).to_lowercase();
            let runs = ["<script", "<iframe", "href=\"javascript:"].map(|it| page.contains(it));
            assert!(format != "html" || runs == [false; 3], "a shared page can run a script");
        }

        let changes = self.ask(&format!("{session}/changes"), None).await?;
        for file in serde_json::from_slice::<Changes>(&changes).ok()?.files {
            for net in [false, true] {
                let path = encoded(&file.path);
                self.ask(&format!("{session}/diff?net={net}&path={path}"), None).await;
            }
        }
        Some(())
    }

    async fn ask(&mut self, route: &str, json: Option<String>) -> Option<Bytes> {
        let request = Request::builder()
            .method(if json.is_some() { "POST" } else { "GET" })
            .uri(format!("/api/{route}"))
            .header("authorization", format!("Bearer {}", self.server.token()))
            .header("content-type", "application/json")
            .body(Body::from(json.unwrap_or_default()));
        let Ok(response) = TowerToHyperService::new(self.server.router()).call(request.ok()?).await;
        let status = response.status();
        let body = to_bytes(response.into_body(), usize::MAX).await.expect("an answer is whole");
        assert!(!status.is_server_error(), "{route}: {}", body.escape_ascii());
        self.answered += usize::from(status == StatusCode::OK);
        (status == StatusCode::OK).then_some(body)
    }
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
