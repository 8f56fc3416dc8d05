//! The routes that read transcripts.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{Extension, Json, extract::State, http::header, response::IntoResponse};
use ringside_model::{error::bad_request, shown::Reading, transcript::object_id};
use ringside_protocol::{
    HighlightRequest, Highlights, Location, ObjectId, Page, PageQuery, Piece, PieceQuery, RawRow,
    SearchQuery, SearchResults, SessionId, SessionSummary,
    limits::{BULK_PIECE_BYTES, PIECE_BYTES, READ_BUDGET},
};
use ringside_store::Owner;
use serde::Deserialize;
use tokio::time::timeout;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Params, Payload, RouteResult, Session},
};
use crate::page::{Links, Pager};

/// How long a summary waits for the store to say whether it was renamed.
const MARKS_WAIT: Duration = Duration::from_secs(1);

#[utoipa::path(
    get,
    path = "/sessions/{id}",
    operation_id = "getTranscript",
    summary = "Describe a transcript",
    responses((status = OK, body = SessionSummary, description = "A `SessionSummary`.")),
)]
pub async fn summary(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    session: Session,
) -> RouteResult<Json<SessionSummary>> {
    let own = session.library();
    if !own.knows_store() {
        // The list tells of a store that fails.
        _ = timeout(MARKS_WAIT, app.refreshed(&owner)).await;
    }
    session.with_source(move |source, deadline| own.summary(&*source, deadline).map(Json)).await
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/viewport",
    operation_id = "getPage",
    summary = "Read one page",
    params(PageQuery),
    responses((status = OK, body = Page, description = "A `Page`.")),
)]
pub async fn viewport(
    State(app): State<Arc<App>>,
    session: Session,
    Params(query): Params<PageQuery>,
) -> RouteResult<Json<Page>> {
    let cursor = query.cursor().ok_or_else(|| bad_request("Give beforeRow or atRow, not both."))?;
    let read = session.read(move |opened| {
        let mut object = opened.object(query.object_id.as_ref())?;
        if opened.transcript.may_rewind() && (object.prev.is_some() || object.next.is_some()) {
            app.rewinds.undone(opened.id, opened.source).mark(&mut object);
        }
        let links = Links::of(&**opened.source, &object);
        let mut page = Pager::new(opened.id, &object, &object.entries).linking(links).page(cursor);
        let is_tail = page.source_range.end.0 == page.source_range.total_rows
            && match object.may_repeat {
                true => query.object_id.is_none(),
                false => object.next.is_none(),
            };
        page.stream_cursor = is_tail.then(|| object.end_cursor());
        Ok(page)
    });
    read.await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LocateQuery {
    /// From 0, the start, to 1, the end.
    fraction: f64,
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/locate",
    operation_id = "locate",
    summary = "Find a share of a transcript",
    params(LocateQuery),
    responses((status = OK, body = Location, description = "A `Location`.")),
)]
pub async fn locate(
    session: Session,
    Params(query): Params<LocateQuery>,
) -> RouteResult<Json<Location>> {
    if !(0.0..=1.0).contains(&query.fraction) {
        return Err(bad_request("The fraction must lie between 0 and 1.").into());
    }
    let read = session.read(move |opened| {
        let (key, row) = opened.transcript.locate(query.fraction)?;
        Ok(Location { object_id: object_id(opened.id, &key), row })
    });
    read.await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct CallQuery {
    /// The transcript of the subagent.
    subagent: SessionId,
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/call",
    operation_id = "locateCall",
    summary = "Find the call that started a subagent",
    params(CallQuery),
    responses((status = OK, body = Location, description = "A `Location`, or the end if no call is found.")),
)]
pub async fn call(
    session: Session,
    Params(query): Params<CallQuery>,
) -> RouteResult<Json<Location>> {
    let read = session.read(move |opened| {
        let (began, mut object) = (Instant::now(), opened.transcript.read(None)?);
        let (key, row) = loop {
            let calls = Links::of(&**opened.source, &object).into_calls();
            if let Some(&(row, _)) = calls.iter().find(|(_, id)| *id == query.subagent) {
                break (object.key, RawRow(row as u32));
            }
            match object.prev.filter(|_| began.elapsed() < READ_BUDGET / 2) {
                Some(prev) => object = opened.transcript.read(Some(&prev))?,
                None => break opened.transcript.locate(1.0)?,
            }
        };
        Ok(Location { object_id: object_id(opened.id, &key), row })
    });
    read.await.map(Json)
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/text",
    operation_id = "getText",
    summary = "Read a piece of a long text",
    params(PieceQuery),
    responses((status = OK, body = Piece, description = "A `Piece`.")),
)]
pub async fn text(session: Session, Params(query): Params<PieceQuery>) -> RouteResult<Json<Piece>> {
    let limit = if query.bulk { BULK_PIECE_BYTES } else { PIECE_BYTES };
    let read = session.read(move |opened| {
        let object = opened.object(Some(&query.object_id))?;
        let entry = object.entry(query.row)?;
        let (text, is_terminal) = (entry.whole_text(), Reading::of(entry) == Reading::Terminal);
        let piece = text.piece(query.offset, limit)?;
        if query.plain && is_terminal { text.without_sequences(piece) } else { Ok(piece) }
    });
    read.await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImageQuery {
    /// The object that holds the image.
    object_id: ObjectId,
    /// The `row` of its `ImageRef`.
    row: RawRow,
    /// The `index` of its `ImageRef`.
    #[serde(default)]
    index: usize,
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/image",
    operation_id = "getImage",
    summary = "Read an embedded image",
    params(ImageQuery),
    responses((
        status = OK,
        content(("image/png"), ("image/jpeg"), ("image/gif"), ("image/webp")),
        description = "The image.",
    )),
)]
pub async fn image(
    session: Session,
    Params(query): Params<ImageQuery>,
) -> RouteResult<impl IntoResponse> {
    let read = session.read(move |opened| {
        let object = opened.object(Some(&query.object_id))?;
        crate::image::read_of(object.entry(query.row)?, query.index)
    });
    read.await.map(|(media_type, bytes)| ([(header::CONTENT_TYPE, media_type)], bytes))
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/search",
    operation_id = "search",
    summary = "Search the next stretch",
    params(SearchQuery),
    responses((status = OK, body = SearchResults, description = "A `SearchResults`.")),
)]
pub async fn search(
    session: Session,
    Params(query): Params<SearchQuery>,
) -> RouteResult<Json<SearchResults>> {
    let (own, id, limiter) = (session.library(), session.id.clone(), session.search_limiter());
    session
        .with_source_in(limiter, move |source, deadline| own.find(&id, &*source, &query, deadline))
        .await
        .map(Json)
}

#[utoipa::path(
    post,
    path = "/highlight",
    operation_id = "highlight",
    summary = "Colour up to 64 KiB of code",
    request_body = HighlightRequest,
    responses((status = OK, body = Highlights, description = "A `Highlights`.")),
)]
pub async fn highlight(
    State(app): State<Arc<App>>,
    Payload(request): Payload<HighlightRequest>,
) -> RouteResult<Json<Highlights>> {
    crate::highlight::check(&request)?;
    let highlight = move |_| Ok(crate::highlight::highlight(&request));
    Ok(Json(app.limiters.highlights.within_budget(highlight).await?))
}
