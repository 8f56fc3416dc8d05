//! A stream over a WebSocket, which does not use up a browser's six connections to a host.

use axum::{
    body::{Body, BodyDataStream},
    extract::Request,
    http::{HeaderMap, HeaderValue, header},
    middleware::Next,
    response::Response,
};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use ringside_model::error::bad_request;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::server::create_response_with_body,
        protocol::{Role, WebSocketConfig},
    },
};

use super::extract::RouteResult;

const PROTOCOL: &str = "ringside";
/// A client has nothing to say but that it is leaving.
const INCOMING_BYTES: usize = 1 << 10;

pub type Socket = WebSocketStream<TokioIo<Upgraded>>;

/// A page cannot set a WebSocket's headers, so its token is the second protocol that it offers.
pub fn offered_token(headers: &HeaderMap) -> Option<&str> {
    headers.get(header::UPGRADE)?;
    let (first, token) =
        headers.get(header::SEC_WEBSOCKET_PROTOCOL)?.to_str().ok()?.split_once(',')?;
    (first.trim() == PROTOCOL).then(|| token.trim())
}

/// If the request asks for a WebSocket, sends each event of the route's answer as one message.
pub async fn upgrade(mut request: Request, next: Next) -> RouteResult<Response> {
    let wanted = request.headers().get(header::UPGRADE);
    if !wanted.is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"websocket")) {
        return Ok(next.run(request).await);
    }
    let (handshake, connection) = handshake(&mut request)?;
    let answer = next.run(request).await;
    if !answer.status().is_success() {
        return Ok(answer);
    }
    tokio::spawn(relay(connection, answer.into_body().into_data_stream()));
    Ok(handshake)
}

/// The answer that takes a request for a WebSocket, and the connection once that is sent.
pub fn handshake(request: &mut Request) -> RouteResult<(Response, OnUpgrade)> {
    let mut handshake = create_response_with_body(request, Body::empty)
        .map_err(|error| bad_request(format!("{error}.")))?;
    if offered_token(request.headers()).is_some() {
        let chosen = HeaderValue::from_static(PROTOCOL);
        handshake.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, chosen);
    }
    Ok((handshake, hyper::upgrade::on(request)))
}

/// The socket, which takes no message of more than so many bytes.
pub async fn open(connection: OnUpgrade, incoming_bytes: usize) -> Option<Socket> {
    let config = WebSocketConfig::default()
        .read_buffer_size(incoming_bytes)
        .max_frame_size(Some(incoming_bytes))
        .max_message_size(Some(incoming_bytes));
    let connection = TokioIo::new(connection.await.ok()?);
    Some(WebSocketStream::from_raw_socket(connection, Role::Server, Some(config)).await)
}

async fn relay(connection: OnUpgrade, mut events: BodyDataStream) -> Option<()> {
    let mut socket = open(connection, INCOMING_BYTES).await?;
    loop {
        tokio::select! {
            event = events.next() => match event {
                Some(Ok(event)) => socket.send(Message::Text(event.try_into().ok()?)).await.ok()?,
                _ => return socket.close(None).await.ok(),
            },
            // Reading answers pings, and notices that the client has gone.
            incoming = socket.next() => drop(incoming?.ok()?),
        }
    }
}
