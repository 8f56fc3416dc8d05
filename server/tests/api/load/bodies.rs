//! Bodies that are too large, stall, trickle or break off, on every route that takes one.

use std::{io, sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    http::Request,
};
use futures_util::{Stream, StreamExt, future::join_all, stream};
use ringside_protocol::ErrorCode;
use ringside_server::Patience;
use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};

use crate::{
    command::ringside, imports::log, served::Served, stream::PATIENCE, support::*, workspaces::said,
};

pub struct Route {
    pub method: &'static str,
    pub path: String,
    /// A body that is good so far, and ends inside a string.
    pub start: String,
}

pub fn routes(workspace: &str) -> [Route; 6] {
    [
        ("POST", "sessions".into(), r#"{"title":""#.into()),
        ("PATCH", workspace.into(), r#"{"title":""#.into()),
        ("POST", format!("{workspace}/steer"), r#"{"command":"send","id":"a","text":""#.into()),
        ("POST", format!("{workspace}/events"), lines(&[said(1, "whole")]) + r#"{"type":""#),
        ("POST", "highlight".into(), r#"{"language":"rs","text":""#.into()),
        ("POST", "imports".into(), log(3) + r#"{"type":""#),
    ]
    .map(|(method, path, start)| Route { method, path, start })
}

impl Client {
    async fn upload(
        &self,
        route: &Route,
        patience: Duration,
        rest: impl Stream<Item = io::Result<Bytes>> + Send + 'static,
    ) -> Reply {
        let request = Request::builder().method(route.method).uri(format!("/api/{}", route.path));
        let request = request.header("authorization", format!("Bearer {}", self.token));
        let body = Body::from_stream(stream::iter([Ok(route.start.clone().into())]).chain(rest));
        let reply = self.send(request.extension(Patience(patience)).body(body).unwrap());
        timeout(PATIENCE, reply).await.unwrap()
    }
}

/// Sends more such bodies to each route than the server takes in at once.
async fn refuses_and_recovers<S>(code: ErrorCode, rest: impl Fn() -> S)
where
    S: Stream<Item = io::Result<Bytes>> + Send + 'static,
{
    let mut client = Client::open(&[]).await.with_workspace().await;
    let (listed, routes) = (client.sessions().await, routes(&format!("sessions/{}", client.id)));
    let upload = |route| client.upload(route, Duration::from_millis(100), rest());
    for reply in join_all(routes.iter().cycle().take(3 * routes.len()).map(upload)).await {
        reply.refusal(code);
    }
    assert_eq!((client.sessions().await, client.events().await), (listed, vec![]));

    client.post(&[said(1, &"large ".repeat(30_000))]).await;
    assert_eq!(client.rows().await.len(), 1);
    client.import(log(3)).await;
    assert_eq!(client.rows().await.len(), 3);
}

#[tokio::test]
async fn a_body_that_stalls_is_given_up() {
    let large = || stream::iter([Ok("x".repeat(200 << 10).into())]);
    refuses_and_recovers(ErrorCode::Timeout, || large().chain(stream::pending())).await;
}

#[tokio::test]
async fn a_body_that_trickles_for_ever_is_given_up() {
    let drip = async |()| {
        sleep(Duration::from_millis(10)).await;
        Ok("x".into())
    };
    refuses_and_recovers(ErrorCode::Timeout, || stream::repeat(()).then(drip)).await;
}

#[tokio::test]
async fn a_body_that_breaks_off_changes_nothing() {
    let reset = || stream::iter([Err(io::ErrorKind::ConnectionReset.into())]);
    refuses_and_recovers(ErrorCode::BadRequest, reset).await;
}

#[tokio::test]
async fn an_endless_body_is_let_go_after_its_refusal() {
    let client = Client::open(&[]).await;
    let (held, let_go) = oneshot::channel::<()>();
    let (held, chunk) = (Arc::new(held), Bytes::from("x".repeat(1 << 20)));
    let endless = stream::repeat((chunk, held)).map(|(chunk, _)| Ok(chunk));
    client.upload(&routes("")[0], PATIENCE, endless).await.refusal(ErrorCode::TooLarge);
    timeout(PATIENCE, let_go).await.unwrap().unwrap_err();
}

#[test]
fn a_body_that_announces_too_much_is_refused_unread() {
    let home = Folder::new();
    let server = Served::start(&mut ringside(&home));
    for Route { method, path, .. } in routes(&server.create_workspace()) {
        server.announce(method, &path, 5 << 30).refusal(ErrorCode::TooLarge);
    }
}
