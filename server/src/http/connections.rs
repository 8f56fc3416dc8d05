//! Accepting connections, and closing those that do not get to the end of a request's headers.

use std::convert::Infallible;

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;

use super::Patience;

/// Stands in for `axum::serve`, which gives hyper no timer and so waits for headers for ever.
pub async fn serve(mut listener: TcpListener, routes: Router, patience: Patience) -> Infallible {
    let service = TowerToHyperService::new(routes.layer(axum::Extension(patience)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience.0);
    loop {
        // This `accept` waits errors out, such as having no file descriptor left.
        let (socket, _) = Listener::accept(&mut listener).await;
        _ = socket.set_nodelay(true);
        tokio::spawn(http.serve_connection(TokioIo::new(socket), service.clone()));
    }
}
