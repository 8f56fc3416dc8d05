//! The routes that review a session.

use axum::Json;
use ringside_history::{Reviewer, priority::Priority};
use ringside_model::error::Result;
use ringside_protocol::{
    Changes, ChangesQuery, DiffQuery, FileDiff, Outline, OutlineQuery, Review,
};

use super::extract::{Params, RouteResult, Session};
use crate::highlight::highlight_diff;

async fn answer<T: Send + 'static>(
    session: Session,
    priority: Priority,
    ask: impl FnOnce(&Reviewer) -> Result<T> + Send + 'static,
) -> RouteResult<Json<T>> {
    let (own, limiter) = (session.library(), session.search_limiter());
    session
        .with_source_in(limiter, move |source, deadline| {
            own.review(&*source, deadline, priority, ask)
        })
        .await
        .map(Json)
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/review",
    operation_id = "getReview",
    summary = "Add up a session, a stretch further each time",
    responses((status = OK, body = Review, description = "A `Review`.")),
)]
pub async fn review(session: Session) -> RouteResult<Json<Review>> {
    let own = session.library();
    answer(session, Priority::Search, move |reviewer| {
        reviewer.summary(&own.bookmarked_rows(reviewer.description))
    })
    .await
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/outline",
    operation_id = "getOutline",
    summary = "List what happened in a session",
    params(OutlineQuery),
    responses((status = OK, body = Outline, description = "An `Outline`.")),
)]
pub async fn outline(
    session: Session,
    Params(query): Params<OutlineQuery>,
) -> RouteResult<Json<Outline>> {
    answer(session, Priority::Page, move |reviewer| reviewer.outline(&query)).await
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/changes",
    operation_id = "getChanges",
    summary = "List the files that a session edited",
    params(ChangesQuery),
    responses((status = OK, body = Changes, description = "A `Changes`.")),
)]
pub async fn changes(
    session: Session,
    Params(query): Params<ChangesQuery>,
) -> RouteResult<Json<Changes>> {
    answer(session, Priority::Search, move |reviewer| reviewer.changes(&query)).await
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/diff",
    operation_id = "getDiff",
    summary = "Read the edits to one file",
    params(DiffQuery),
    responses((status = OK, body = FileDiff, description = "A `FileDiff`.")),
)]
pub async fn diff(
    session: Session,
    Params(query): Params<DiffQuery>,
) -> RouteResult<Json<FileDiff>> {
    answer(session, Priority::Search, move |reviewer| {
        let mut diff = reviewer.diff(&query)?;
        highlight_diff(&query.path, &mut diff.items);
        Ok(diff)
    })
    .await
}
