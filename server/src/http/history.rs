//! The routes that cover all of an owner's transcripts.

use std::{sync::Arc, time::Duration};

use axum::{Extension, Json, extract::State};
use ringside_model::{
    deadline::Deadline,
    error::{Result, store_timeout},
};
use ringside_protocol::{
    HistoryQuery, HistoryResults, Overview, OverviewQuery, SessionList, SessionsQuery, UsageQuery,
    UsageReport, limits::READ_BUDGET,
};
use ringside_store::Owner;
use tokio::time::timeout;

use super::{
    App,
    extract::{Params, RouteResult},
};
use crate::library::OwnLibrary;

/// Each answer adds up again all that is counted so far, so it reads for longer than a search does.
const COUNTING_TIME: Duration = Duration::from_secs(1);

impl App {
    /// An owner's library, and what came of bringing its part of the store up to date.
    pub(super) async fn refreshed(&self, owner: &Owner) -> (OwnLibrary, Result<()>) {
        let (own, refreshing) = (self.library.of(owner), self.library.of(owner));
        let stored =
            self.limiters.store_reads.run(move || refreshing.refresh_stored(Deadline::start()));
        // The wait for a turn counts too, so that a store that hangs leaves time for the files.
        (own, timeout(READ_BUDGET, stored).await.unwrap_or_else(|_| Err(store_timeout())))
    }
}

#[utoipa::path(
    get,
    path = "/sessions",
    operation_id = "listTranscripts",
    summary = "List transcripts, 100 at a time",
    params(SessionsQuery),
    responses((status = OK, body = SessionList, description = "A `SessionList`.")),
)]
pub async fn sessions(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<SessionsQuery>,
) -> RouteResult<Json<SessionList>> {
    let (own, stored) = app.refreshed(&owner).await;
    Ok(Json(app.limiters.file_reads.within_budget(move |_| own.list(&query, stored)).await?))
}

#[utoipa::path(
    get,
    path = "/search",
    operation_id = "searchAll",
    summary = "Search the next stretch of all transcripts",
    params(HistoryQuery),
    responses((status = OK, body = HistoryResults, description = "A `HistoryResults`.")),
)]
pub async fn search(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<HistoryQuery>,
) -> RouteResult<Json<HistoryResults>> {
    let (own, stored) = app.refreshed(&owner).await;
    Ok(Json(app.limiters.searches.run(move || own.search(&query, stored)).await?))
}

#[utoipa::path(
    get,
    path = "/overview",
    operation_id = "getOverview",
    summary = "List the projects and the agents",
    params(OverviewQuery),
    responses((status = OK, body = Overview, description = "An `Overview`.")),
)]
pub async fn overview(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<OverviewQuery>,
) -> RouteResult<Json<Overview>> {
    let (own, stored) = app.refreshed(&owner).await;
    let overview = move |_| own.overview(query.cursor.as_deref(), stored);
    Ok(Json(app.limiters.file_reads.within_budget(overview).await?))
}

#[utoipa::path(
    get,
    path = "/usage",
    operation_id = "getUsage",
    summary = "Add up tokens and their cost, 100 groups at a time",
    params(UsageQuery),
    responses((status = OK, body = UsageReport, description = "A `UsageReport`.")),
)]
pub async fn usage(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<UsageQuery>,
) -> RouteResult<Json<UsageReport>> {
    let (own, stored) = app.refreshed(&owner).await;
    Ok(Json(
        app.limiters
            .searches
            .run(move || own.usage(&query, Some(COUNTING_TIME), &|_| {}, stored))
            .await?,
    ))
}
