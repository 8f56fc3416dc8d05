//! The route that shows what a row was made from.

use axum::Json;
use ringside_model::transcript::{Object, object_key};
use ringside_protocol::{Records, RecordsQuery};

use super::extract::{Params, RouteResult, Session};

const MOST_BYTES: usize = 256 << 10;

#[utoipa::path(
    get,
    path = "/sessions/{id}/records",
    operation_id = "getRecords",
    summary = "Read the raw records of a row",
    params(RecordsQuery),
    responses((status = OK, body = Records, description = "`Records`.")),
)]
pub async fn records(
    session: Session,
    Params(query): Params<RecordsQuery>,
) -> RouteResult<Json<Records>> {
    let read = session.read(move |opened| {
        let (key, rows) =
            (object_key(opened.id, &query.object_id)?, query.raw_start.0..query.raw_end.0);
        let object = opened.transcript.inspect(Some(key), rows.clone())?;
        object.entry(query.raw_start)?;
        let Object { inspection, entries, .. } = object;
        let is_original = !inspection.records.is_empty();
        let own = entries
            .iter()
            .skip(rows.start as usize)
            .take(rows.len())
            .flat_map(serde_json::to_string_pretty);
        let mut text = if is_original { inspection.records } else { own.collect() }.join("\n");
        let is_cut = text.len() > MOST_BYTES;
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        Ok(Records { text, is_cut, is_original })
    });
    read.await.map(Json)
}
