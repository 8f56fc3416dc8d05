//! The socket of a spoken conversation. Sound passes through, and is neither kept nor logged.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension,
    extract::{Request, State},
    response::Response,
};
use futures_util::{SinkExt, StreamExt};
use ringside_agents::{Call, FromUser, ToUser};
use ringside_protocol::VoiceEvent;
use tokio::{
    sync::mpsc::{Receiver, Sender},
    time::timeout,
};
use tokio_tungstenite::tungstenite::Message;

use super::{
    App,
    access::{self, Token},
    extract::{RouteResult, Session},
    steering::writable,
    websocket::{self, Socket},
};

/// More than a second of sound.
const MESSAGE_BYTES: usize = 64 << 10;
/// A page sends silence too, so one that sends nothing has gone.
const LONGEST_GAP: Duration = Duration::from_secs(30);

#[utoipa::path(
    get,
    path = "/sessions/{id}/voice",
    operation_id = "talk",
    summary = "Talk with a workspace's voice agent",
    responses((
        status = SWITCHING_PROTOCOLS,
        description = "A WebSocket. Binary messages are 16-bit mono sound at 24 kHz. Text messages \
            are a `VoiceEvent` from the server, and a `Played` from the client.",
    )),
)]
pub async fn talk(
    State(app): State<Arc<App>>,
    Extension(token): Extension<Token>,
    session: Session,
    mut request: Request,
) -> RouteResult<Response> {
    let workspace = writable(session).await?;
    let (handshake, connection) = websocket::handshake(&mut request)?;
    tokio::spawn(async move {
        let mut socket = websocket::open(connection, MESSAGE_BYTES).await?;
        let ((call, microphone, speaker), called) = (Call::open(), workspace.clone());
        // A page cannot learn why a handshake was refused, so it is told here.
        if let Err(error) = app.limiters.store_tasks.run(move || called.talk(call)).await {
            socket
                .send(message_of(ToUser::Event(VoiceEvent::Ended { reason: error.message })))
                .await
                .ok()?;
            return socket.close(None).await.ok();
        }
        let mut stopping = app.stopping.subscribe();
        tokio::select! {
            () = relay(&mut socket, microphone, speaker) => {}
            () = access::revoked(&app, &token) => {}
            () = async { _ = stopping.wait_for(|&is_stopping| is_stopping).await } => {}
        }
        socket.close(None).await.ok()
    });
    Ok(handshake)
}

/// Neither direction waits for the other.
async fn relay(socket: &mut Socket, microphone: Sender<FromUser>, mut speaker: Receiver<ToUser>) {
    let (mut outgoing, mut incoming) = socket.split();
    let listening = async {
        while let Ok(Some(Ok(message))) = timeout(LONGEST_GAP, incoming.next()).await {
            let message = match message {
                Message::Binary(samples) => Some(FromUser::Sound(samples.into())),
                Message::Text(text) => serde_json::from_str(&text).ok().map(FromUser::Played),
                _ => None,
            };
            if let Some(message) = message {
                // If the agent has hung up, its last words are still to be sent.
                _ = microphone.send(message).await;
            }
        }
    };
    let speaking = async {
        while let Some(message) = speaker.recv().await
            && outgoing.send(message_of(message)).await.is_ok()
        {}
    };
    tokio::select! {
        () = listening => {}
        () = speaking => {}
    }
}

fn message_of(message: ToUser) -> Message {
    match message {
        ToUser::Sound(samples) => Message::binary(samples),
        ToUser::Event(event) => Message::text(serde_json::to_string(&event).unwrap_or_default()),
    }
}
