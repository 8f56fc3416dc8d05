//! The routes for what an owner notes of transcripts: titles, stars and bookmarks.

use std::sync::Arc;

use axum::{Extension, Json, extract::State, http::StatusCode};
use ringside_model::error::Result;
use ringside_protocol::{
    Bookmark, BookmarkList, BookmarksQuery, Location, NewBookmark, ReadMark, SessionChange,
    SessionId, SessionSummary,
};
use ringside_store::Owner;

use super::{
    App,
    extract::{Params, Payload, RouteResult, Session},
};
use crate::library::{KnownSession, OwnLibrary};

/// Does `write` once the transcript is known to exist, and the request to make sense.
async fn write<B: Send + 'static, T: Send + 'static>(
    app: &App,
    session: Session,
    body: RouteResult<B>,
    write: impl FnOnce(&OwnLibrary, &SessionId, &dyn KnownSession, B) -> Result<T> + Send + 'static,
) -> RouteResult<T> {
    let (own, id) = (session.library(), session.id.clone());
    let (source, body) = (session.with_source(|source, _| Ok(source)).await?, body?);
    Ok(app.limiters.store_tasks.run(move || write(&own, &id, &*source, body)).await?)
}

#[utoipa::path(
    patch,
    path = "/sessions/{id}",
    operation_id = "rename",
    summary = "Rename or star a transcript",
    request_body = SessionChange,
    responses((status = OK, body = SessionSummary, description = "A `SessionSummary`.")),
)]
pub async fn change(
    State(app): State<Arc<App>>,
    session: Session,
    body: RouteResult<Payload<SessionChange>>,
) -> RouteResult<Json<SessionSummary>> {
    write(&app, session, body, |own, _, source, Payload(it)| own.change(source, &it))
        .await
        .map(Json)
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/bookmarks",
    operation_id = "setBookmark",
    summary = "Bookmark a row, or change its note",
    request_body = NewBookmark,
    responses((status = OK, body = Bookmark, description = "A `Bookmark`.")),
)]
pub async fn set_bookmark(
    State(app): State<Arc<App>>,
    session: Session,
    body: RouteResult<Payload<NewBookmark>>,
) -> RouteResult<Json<Bookmark>> {
    write(&app, session, body, |own, id, source, Payload(it)| own.set_bookmark(id, source, it))
        .await
        .map(Json)
}

#[utoipa::path(
    delete,
    path = "/sessions/{id}/bookmarks",
    operation_id = "removeBookmark",
    summary = "Remove a row's bookmark",
    params(Location),
    responses((status = NO_CONTENT, description = "The row has no bookmark.")),
)]
pub async fn remove_bookmark(
    State(app): State<Arc<App>>,
    session: Session,
    place: RouteResult<Params<Location>>,
) -> RouteResult<StatusCode> {
    write(&app, session, place, |own, id, source, Params(at)| own.remove_bookmark(id, source, &at))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

#[utoipa::path(
    get,
    path = "/bookmarks",
    operation_id = "listBookmarks",
    summary = "List bookmarks, 100 at a time",
    params(BookmarksQuery),
    responses((status = OK, body = BookmarkList, description = "A `BookmarkList`.")),
)]
pub async fn bookmarks(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<BookmarksQuery>,
) -> RouteResult<Json<BookmarkList>> {
    let own = app.library.of(&owner);
    Ok(Json(app.limiters.store_reads.within_budget(move |it| own.bookmarks(&query, it)).await?))
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/read",
    operation_id = "markRead",
    summary = "Mark a session as read, so that it no longer calls for attention",
    request_body = ReadMark,
    responses((status = NO_CONTENT, description = "It is marked.")),
)]
pub async fn mark_read(
    session: Session,
    body: RouteResult<Payload<ReadMark>>,
) -> RouteResult<StatusCode> {
    let (own, id) = (session.library(), session.id.clone());
    let mark = move |_, _| own.mark_read(&id, body.map_err(|error| error.0)?.0.until);
    session.with_source(mark).await?;
    Ok(StatusCode::NO_CONTENT)
}
