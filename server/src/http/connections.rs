//! Accepting connections, and closing those that do not get to the end of a request's headers.

use std::{convert::Infallible, net::SocketAddr};

use axum::{Router, http::Request, serve::Listener};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;

use super::Patience;

/// The addresses of the connection that a request came on.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub client: SocketAddr,
    pub server: SocketAddr,
}

/// Stands in for `axum::serve`, which gives hyper no timer and so waits for headers for ever.
pub async fn serve(mut listener: TcpListener, routes: Router, patience: Patience) -> Infallible {
    let service = TowerToHyperService::new(routes.layer(axum::Extension(patience)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience.0);
    loop {
        // This `accept` waits errors out, such as having no file descriptor left.
        let (socket, client) = Listener::accept(&mut listener).await;
        _ = socket.set_nodelay(true);
        let Ok(server) = socket.local_addr() else { continue };
        let service = service.clone();
        let answer = service_fn(move |mut request: Request<_>| {
            request.extensions_mut().insert(Addresses { client, server });
            service.call(request)
        });
        tokio::spawn(http.serve_connection(TokioIo::new(socket), answer).with_upgrades());
    }
}
