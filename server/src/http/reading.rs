//! The routes that read transcripts.

use std::sync::Arc;

use axum::{Extension, Json, extract::State, http::header, response::IntoResponse};
use ringside_model::{
    deadline::Deadline,
    error::{bad_request, not_found, store_timeout},
    transcript::object_id,
};
use ringside_protocol::{
    HighlightRequest, Highlights, Location, ObjectId, Page, PageQuery, Piece, PieceQuery, RawRow,
    SearchQuery, SearchResults, SessionList, SessionSummary, SessionsQuery,
    limits::{BULK_PIECE_BYTES, PIECE_BYTES, READ_BUDGET},
};
use ringside_store::Owner;
use serde::Deserialize;
use tokio::time::timeout;

use super::{
    App,
    extract::{Answer, Params, Payload, Session},
};
use crate::page::Pager;

pub async fn sessions(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<SessionsQuery>,
) -> Answer<Json<SessionList>> {
    // The wait for a turn counts too, so that a store that hangs leaves time for the files.
    let (library, asker) = (app.library.clone(), owner.clone());
    let stored =
        app.limiters.store_reads.run(move || library.list_stored(&asker, Deadline::start()));
    let stored = timeout(READ_BUDGET, stored).await.unwrap_or_else(|_| Err(store_timeout()));

    let library = app.library.clone();
    let list = move |_| library.list(&owner, &query, stored);
    Ok(Json(app.limiters.file_reads.within_budget(list).await?))
}

pub async fn summary(session: Session) -> Answer<Json<SessionSummary>> {
    session.with_source(|source, deadline| source.summary(deadline).map(Json)).await
}

pub async fn viewport(session: Session, Params(query): Params<PageQuery>) -> Answer<Json<Page>> {
    let cursor = query.cursor().ok_or_else(|| bad_request("Give beforeRow or atRow, not both."))?;
    let read = session.read(move |opened| {
        let object = opened.object(query.object_id.as_ref())?;
        opened.source.look_up_relatives(&object);
        let find_subagent = |name: &str| opened.source.relative(name);
        let mut page =
            Pager::new(opened.id, &object, &object.entries).linking(&find_subagent).page(cursor);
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocateQuery {
    fraction: f64,
}

pub async fn locate(
    session: Session,
    Params(query): Params<LocateQuery>,
) -> Answer<Json<Location>> {
    if !(0.0..=1.0).contains(&query.fraction) {
        return Err(bad_request("The fraction must lie between 0 and 1.").into());
    }
    let read = session.read(move |opened| {
        let (key, row) = opened.transcript.locate(query.fraction)?;
        Ok(Location { object_id: object_id(opened.id, &key), row })
    });
    read.await.map(Json)
}

pub async fn text(session: Session, Params(query): Params<PieceQuery>) -> Answer<Json<Piece>> {
    let limit = if query.bulk { BULK_PIECE_BYTES } else { PIECE_BYTES };
    let read = session.read(move |opened| {
        opened
            .object(Some(&query.object_id))?
            .entry(query.row)?
            .whole_text()
            .piece(query.offset, limit)
    });
    read.await.map(Json)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImageQuery {
    object_id: ObjectId,
    row: RawRow,
    #[serde(default)]
    index: usize,
}

pub async fn image(
    session: Session,
    Params(query): Params<ImageQuery>,
) -> Answer<impl IntoResponse> {
    let read = session.read(move |opened| {
        let object = opened.object(Some(&query.object_id))?;
        let encoded = object.entry(query.row)?.whole_image(query.index);
        crate::image::read(&encoded.ok_or_else(|| not_found("The row has no such image."))?)
    });
    read.await.map(|(media_type, bytes)| ([(header::CONTENT_TYPE, media_type)], bytes))
}

pub async fn search(
    session: Session,
    Params(query): Params<SearchQuery>,
) -> Answer<Json<SearchResults>> {
    let read =
        session.read(move |opened| crate::search::search(opened.id, opened.transcript, &query));
    read.await.map(Json)
}

pub async fn highlight(
    State(app): State<Arc<App>>,
    Payload(request): Payload<HighlightRequest>,
) -> Answer<Json<Highlights>> {
    crate::highlight::check(&request)?;
    let highlight = move |_| Ok(crate::highlight::highlight(&request));
    Ok(Json(app.limiters.highlights.within_budget(highlight).await?))
}
