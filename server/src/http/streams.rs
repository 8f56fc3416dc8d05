//! The routes that answer with Server-Sent Events: following a transcript or the list, and replay.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use ringside_model::{deadline::Deadline, error::bad_request, sync::lock};
use ringside_protocol::{
    ErrorCode, LiveEvent, ReplayProgress, ReplayQuery, SessionId, StreamQuery, limits::HEARTBEAT,
};
use ringside_store::{Owner, is_stored_id};
use tokio::{
    sync::{broadcast::error::RecvError, mpsc},
    time::{Instant, sleep, sleep_until},
};

use super::{
    App,
    access::{self, Token},
    extract::{Params, RouteResult, Session},
    limiters::Limiter,
};
use crate::{
    feed::{EncodedEvent, Followed, Joined},
    replay::{CaptureRecording, Playback, Player, RowRecording, Start},
};

/// A replay moves in steps of at least this length, and says where it is at most this often.
const REPLAY_STEP: Duration = Duration::from_millis(20);
const PROGRESS_PAUSE: Duration = Duration::from_millis(100);
const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=1e9;

/// One client's end of a stream. It holds one event, so a slow client slows only its own stream.
struct EventSender {
    sender: mpsc::Sender<String>,
    cursor: Mutex<Arc<str>>,
}

impl EventSender {
    fn format(&self, event: &EncodedEvent) -> String {
        let mut cursor = lock(&self.cursor);
        if let Some(new) = &event.cursor {
            cursor.clone_from(new);
        }
        format!("id: {cursor}\ndata: {}\n\n", event.json)
    }

    /// `None` if the client has gone.
    async fn send(&self, event: &EncodedEvent) -> Option<()> {
        // The place is taken first, so that no heartbeat can carry this event's id ahead of it.
        self.sender.reserve().await.ok()?.send(self.format(event));
        Some(())
    }

    async fn tell(&self, event: &LiveEvent) -> Option<()> {
        self.send(&EncodedEvent::new(event, None)).await
    }
}

/// Answers with what `speak` says, until it ends, the client or its token does, or the server stops.
fn respond<F: Future + Send + 'static>(
    app: Arc<App>,
    token: Token,
    cursor: &str,
    speak: impl FnOnce(Arc<EventSender>) -> F,
) -> Response {
    let (sender, mut receiver) = mpsc::channel(1);
    let client = Arc::new(EventSender { sender, cursor: Mutex::new(cursor.into()) });
    let speaking = speak(client.clone());
    tokio::spawn(async move {
        let beating = async {
            loop {
                sleep(HEARTBEAT.mul_f32(0.75)).await;
                _ = client
                    .sender
                    .try_send(client.format(&EncodedEvent::new(&LiveEvent::Heartbeat, None)));
            }
        };
        let mut stopping = app.stopping.subscribe();
        tokio::select! {
            _ = speaking => {}
            () = access::revoked(&app, &token) => {}
            () = beating => {}
            () = client.sender.closed() => {}
            _ = stopping.wait_for(|&is_stopping| is_stopping) => {}
        }
    });
    // The comment makes proxies and browsers see the stream as open.
    let opening = futures_util::stream::iter([": ringside\n\n".to_owned()]);
    let events = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
    let body = Body::from_stream(opening.chain(events).map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE.as_str(), "text/event-stream"), ("x-accel-buffering", "no")], body)
        .into_response()
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/stream",
    operation_id = "follow",
    summary = "Follow a transcript as it grows",
    params(
        StreamQuery,
        ("Last-Event-ID" = Option<String>, Header, description = "Overrides the query's cursor."),
    ),
    responses((
        status = OK,
        content_type = "text/event-stream",
        body = LiveEvent,
        description = "Server-Sent Events. The schema is that of each event's `data`.",
    )),
)]
pub async fn stream(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Extension(token): Extension<Token>,
    session: Session,
    Params(query): Params<StreamQuery>,
    headers: HeaderMap,
) -> RouteResult<Response> {
    // A browser that reconnects repeats its first address, so the header is the later word.
    let resumed = headers.get("last-event-id").and_then(|id| id.to_str().ok()).map(String::from);
    let cursor = resumed.or(query.cursor);
    let (shared, id, asked) = (app.clone(), session.id.clone(), cursor.clone());
    let (limiter, followed_id) = (session.limiter(), id.clone());
    let join = session.with_source(move |source, deadline| {
        let followed: Arc<dyn Followed> = match source.workspace(deadline)? {
            Some(workspace) => workspace,
            None => shared.followers.follow(&id, source, &shared.rewinds)?,
        };
        Ok((followed.clone().join(asked.as_deref())?, followed))
    });
    let (joined, followed) = join.await?;
    let mut list = app.lists.watch(&app.library, &owner).await?;
    // If the cursor is not the server's own, a snapshot replaces it before it is ever sent.
    Ok(respond(app.clone(), token, &cursor.clone().unwrap_or_default(), move |client| async move {
        let listing = async {
            while list.changed().await && client.tell(&LiveEvent::List).await.is_some() {
                if is_deleted(&app, &limiter, &owner, &followed_id).await {
                    break;
                }
            }
        };
        tokio::select! {
            biased;
            _ = relay(&client, &limiter, followed, joined, cursor.map(Into::into)) => {}
            () = listing => {}
        }
    }))
}

#[utoipa::path(
    get,
    path = "/stream",
    operation_id = "followList",
    summary = "Hear when the list has changed",
    responses((
        status = OK,
        content_type = "text/event-stream",
        body = LiveEvent,
        description = "Server-Sent Events, of the types `list` and `heartbeat`.",
    )),
)]
pub async fn list_stream(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Extension(token): Extension<Token>,
) -> RouteResult<Response> {
    let mut list = app.lists.watch(&app.library, &owner).await?;
    Ok(respond(app, token, "-", move |client| async move {
        while list.changed().await && client.tell(&LiveEvent::List).await.is_some() {}
    }))
}

/// Another window or another server may have deleted a stored transcript.
async fn is_deleted(app: &App, limiter: &Limiter, owner: &Owner, id: &SessionId) -> bool {
    if !is_stored_id(id) {
        return false;
    }
    let (library, owner, id) = (app.library.clone(), owner.clone(), id.clone());
    let found = limiter.within_budget(move |deadline| library.find(&owner, &id, deadline)).await;
    found.is_err_and(|error| error.code == ErrorCode::NotFound)
}

async fn relay(
    client: &EventSender,
    limiter: &Limiter,
    followed: Arc<dyn Followed>,
    mut joined: Joined,
    mut reached: Option<Arc<str>>,
) -> Option<()> {
    loop {
        let event = match joined.opening.is_empty() {
            true => joined.changes.recv().await,
            false => Ok(joined.opening.remove(0)),
        };
        match event {
            Ok(event) => {
                client.send(&event).await?;
                reached =
                    event.cursor.filter(|cursor| &**cursor != EncodedEvent::MIDWAY).or(reached);
            }
            // The cursor tells whether the file was replaced among the events that were missed.
            Err(RecvError::Lagged(_)) => {
                let (followed, cursor) = (followed.clone(), reached.clone());
                joined =
                    limiter.within_budget(move |_| followed.join(cursor.as_deref())).await.ok()?;
            }
            Err(RecvError::Closed) => return None,
        }
    }
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/replay",
    operation_id = "replay",
    summary = "Replay a transcript",
    params(ReplayQuery),
    responses((
        status = OK,
        content_type = "text/event-stream",
        body = LiveEvent,
        description = "Server-Sent Events. The schema is that of each event's `data`.",
    )),
)]
pub async fn replay(
    State(app): State<Arc<App>>,
    Extension(token): Extension<Token>,
    session: Session,
    Params(query): Params<ReplayQuery>,
) -> RouteResult<Response> {
    if query.speed.is_some_and(|speed| !SPEEDS.contains(&speed)) {
        return Err(bad_request("The speed must lie between 0.01 and 1e9.").into());
    }
    let (start, id, limiter) = (Start::new(&query)?, session.id.clone(), session.limiter());
    let seek = session.with_source(move |source, deadline| {
        let mut playback = match source.workspace(deadline)? {
            Some(workspace) => Player::start(CaptureRecording::new(&workspace)?, &start)?,
            None => Player::start(RowRecording::new(id, source.open(Deadline::NEVER)?), &start)?,
        };
        Ok((playback.snapshot(), playback))
    });
    let (snapshot, playback) = seek.await?;
    Ok(respond(app, token, "-", move |client| async move {
        client.tell(&snapshot).await?;
        let progress = playback.progress();
        let last = progress.last || query.speed.is_none();
        client.tell(&LiveEvent::Replay(ReplayProgress { last, ..progress })).await?;
        play(&client, &limiter, playback, query.speed?).await
    }))
}

async fn play(
    client: &EventSender,
    limiter: &Limiter,
    mut playback: Box<dyn Playback>,
    speed: f64,
) -> Option<()> {
    // When the last event was due, and when the position was last told, if it has moved since.
    let (mut clock, mut told) = (Instant::now(), Instant::now());
    let mut has_moved = false;
    while let Some(pause) = playback.pause() {
        let due = clock + pause.div_f64(speed);
        if has_moved && told + PROGRESS_PAUSE <= due.max(Instant::now()) {
            sleep_until(told + PROGRESS_PAUSE).await;
            client.tell(&LiveEvent::Replay(playback.progress())).await?;
            told = Instant::now();
        }
        sleep_until(due).await;
        let step =
            move |_| playback.play(REPLAY_STEP.mul_f64(speed)).map(|played| (playback, played));
        let (events, taken);
        (playback, (events, taken)) = limiter.within_budget(step).await.ok()?;
        for event in &events {
            client.tell(event).await?;
        }
        // A client that was slow gets no rush to make up for it.
        clock = (due + taken.div_f64(speed)).max(Instant::now() - PROGRESS_PAUSE);
        has_moved = true;
    }
    client.tell(&LiveEvent::Replay(has_moved.then(|| playback.progress())?)).await
}
