//! The routes of OpenCode's server.

use std::{cmp::Reverse, time::Duration};

use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{Method, RequestBuilder, Response, StatusCode, header};
use ringside_model::json::JsonBuf;
use serde_json::Value;
use sse_stream::{Sse, SseByteStream};
use tokio::time::timeout;

use crate::{
    Env, Problem, RemoteSession,
    adapters::{http::Endpoint, patiently},
};

const PASSWORD: &str = "OPENCODE_SERVER_PASSWORD";
const LISTED_SESSIONS: &str = "100";
const MESSAGES_PER_PAGE: &str = "50";
/// The server sends a heartbeat every ten seconds.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Api {
    endpoint: Endpoint,
    login: Option<(String, String)>,
}

/// Messages with their parts, oldest first, and the cursor of those before them.
pub struct HistoryPage {
    pub messages: Vec<JsonBuf>,
    pub earlier: Option<String>,
}

/// What became of a request that arrived.
pub enum PostOutcome {
    Accepted(JsonBuf),
    /// What it was about does not exist.
    Gone,
    Refused(Problem),
}

impl Api {
    pub fn new(address: &str, env: Env) -> Result<Self, Problem> {
        let user = env("OPENCODE_SERVER_USERNAME").unwrap_or_else(|| "opencode".into());
        let login = env(PASSWORD).filter(|it| !it.is_empty()).map(|password| (user, password));
        Ok(Self { endpoint: Endpoint::new(address, "http://127.0.0.1:4096")?, login })
    }

    /// The same server, as it serves another folder. Events, statuses and requests are kept apart
    /// by folder.
    pub fn in_folder(&self, folder: &str) -> Self {
        let mut api = self.clone();
        let others = self.endpoint.url.query_pairs().filter(|(name, _)| name != "directory");
        api.endpoint
            .url
            .query_pairs_mut()
            .clear()
            .extend_pairs(others)
            .append_pair("directory", folder);
        api
    }

    /// The folder that a new session would work in.
    pub async fn folder(&self) -> Result<Option<String>, Problem> {
        Ok(self.get(&["path"]).await?.get("directory").some_text().map(Into::into))
    }

    pub async fn sessions(&self) -> Result<Vec<RemoteSession>, Problem> {
        let query = [("roots", "true"), ("limit", LISTED_SESSIONS)];
        let listed = self.json(self.send(self.request(Method::GET, &["session"], &query)).await?);
        let mut sessions: Vec<_> = (listed.await?.view().items().into_iter())
            .map(|session| RemoteSession {
                id: session.get("id").to_text(),
                title: session.get("title").to_text(),
                folder: session.get("directory").to_text(),
                updated_at: session.get("time").get("updated").as_i64().unwrap_or_default(),
            })
            .collect();
        sessions.sort_by_key(|session| Reverse(session.updated_at));
        Ok(sessions)
    }

    /// Subscribes to the events of all sessions. None that follows this call is missed.
    pub async fn events(&self) -> Result<Events, Problem> {
        let response = self.send(self.request(Method::GET, &["event"], &[])).await?;
        let kind = response.headers().get(header::CONTENT_TYPE);
        if !response.status().is_success() {
            return Err(self.endpoint.unexpected(&response));
        } else if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")) {
            return Err(self.stranger());
        }
        let mut events = Events(SseByteStream::new(response.bytes_stream()).boxed());
        events.next().await?;
        Ok(events)
    }

    pub async fn history(&self, id: &str, before: Option<&str>) -> Result<HistoryPage, Problem> {
        let mut query = vec![("limit", MESSAGES_PER_PAGE)];
        query.extend(before.map(|cursor| ("before", cursor)));
        let request = self.request(Method::GET, &["session", id, "message"], &query);
        let response = self.send(request).await?;
        let cursor = response.headers().get("x-next-cursor").and_then(|it| it.to_str().ok());
        let earlier = cursor.map(String::from);
        let page = self.json(response).await?;
        let messages = page.view().items().into_iter().map(JsonBuf::from).collect();
        if page.view().is_array() {
            Ok(HistoryPage { messages, earlier })
        } else {
            Err(self.stranger())
        }
    }

    /// What is at `path`, or null if nothing is.
    pub async fn get(&self, path: &[&str]) -> Result<JsonBuf, Problem> {
        let response = self.send(self.request(Method::GET, path, &[])).await?;
        match response.status() {
            StatusCode::NOT_FOUND => Ok(JsonBuf::default()),
            _ => self.json(response).await,
        }
    }

    pub async fn post(&self, path: &[&str], body: Value) -> Result<PostOutcome, Problem> {
        let request = (self.request(Method::POST, path, &[]))
            .header(header::CONTENT_TYPE, "application/json")
            .body(body.to_string());
        let response = self.send(request).await?;
        Ok(match response.status() {
            StatusCode::NO_CONTENT => PostOutcome::Accepted(JsonBuf::default()),
            StatusCode::NOT_FOUND => PostOutcome::Gone,
            // A gateway's answer says nothing about what became of the request.
            StatusCode::BAD_GATEWAY
            | StatusCode::SERVICE_UNAVAILABLE
            | StatusCode::GATEWAY_TIMEOUT => return Err(self.endpoint.unexpected(&response)),
            status if status.is_success() => PostOutcome::Accepted(self.json(response).await?),
            _ => PostOutcome::Refused(self.endpoint.unexpected(&response)),
        })
    }

    /// The address's own path and query, such as `?directory=`, go with every request.
    fn request(&self, method: Method, path: &[&str], query: &[(&str, &str)]) -> RequestBuilder {
        let mut url = self.endpoint.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let request = self.endpoint.client.request(method, url);
        match &self.login {
            Some((user, password)) => request.basic_auth(user, Some(password)),
            None => request,
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Problem> {
        self.endpoint.send(request, PASSWORD).await
    }

    async fn json(&self, response: Response) -> Result<JsonBuf, Problem> {
        if !response.status().is_success() {
            return Err(self.endpoint.unexpected(&response));
        }
        let body = async { response.bytes().await.map_err(|it| self.endpoint.unreachable(it)) };
        JsonBuf::parse(&patiently(body).await?).map_err(|_| self.stranger())
    }

    fn stranger(&self) -> Problem {
        Problem(format!("{} does not answer as an OpenCode server would", self.endpoint.place()))
    }
}

pub struct Events(BoxStream<'static, Result<Sse, sse_stream::Error>>);

impl Events {
    /// The next event. It is safe to cancel.
    pub async fn next(&mut self) -> Result<JsonBuf, Problem> {
        loop {
            let next = timeout(LONGEST_SILENCE, self.0.next()).await;
            let next = next.map_err(|_| Problem::new("the connection went silent"))?;
            let Some(Ok(sse)) = next else { return Err(Problem::new("the connection was lost")) };
            if let Ok(event) = JsonBuf::parse(sse.data.unwrap_or_default().as_bytes()) {
                return Ok(event);
            }
        }
    }
}
