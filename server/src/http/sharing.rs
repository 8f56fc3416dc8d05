//! The routes that make a file of a transcript.

use std::{
    io::{self, BufWriter, Write},
    sync::Arc,
};

use axum::{
    Json,
    body::{Body, Bytes},
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use ringside_model::deadline::Deadline;
use ringside_protocol::{ShareFormat, ShareOptions, SharePreview};
use serde::Deserialize;
use tokio::{runtime::Handle, sync::mpsc, time::timeout};
use utoipa::IntoParams;

use super::{
    App, Patience,
    extract::{Params, Payload, RouteResult, Session},
};
use crate::{export::Format, share::Sharing};

const MARKDOWN: &str = "text/markdown; charset=utf-8";

/// Hands what is written to a response's body.
struct BodyWriter(mpsc::Sender<io::Result<Bytes>>);

impl Write for BodyWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.send(Ok(Bytes::copy_from_slice(bytes)));
        let sent =
            Handle::current().block_on(async { timeout(Patience::default().0, sent).await })?;
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A failure on the way breaks the response off, so that a part is never taken for the whole.
async fn download(
    app: &App,
    media_type: &'static str,
    write: impl FnOnce(&mut BufWriter<BodyWriter>) -> io::Result<()> + Send + 'static,
) -> Response {
    let ((sender, mut receiver), turn) = (mpsc::channel(4), app.limiters.imports.turn().await);
    tokio::spawn(turn.run(move || {
        if let Err(error) =
            write(&mut BufWriter::with_capacity(256 << 10, BodyWriter(sender.clone())))
        {
            tokio::spawn(async move { sender.send(Err(error)).await });
        }
        Ok(())
    }));
    let body = Body::from_stream(futures_util::stream::poll_fn(move |context| {
        receiver.poll_recv(context)
    }));
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, "attachment")], body)
        .into_response()
}

async fn prepare(app: &App, session: Session, options: ShareOptions) -> RouteResult<Sharing> {
    let own = session.library();
    Ok(app
        .limiters
        .imports
        .turn()
        .await
        .run(move || Sharing::prepare(&own, &session.id, options))
        .await?)
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/share/preview",
    operation_id = "previewShare",
    summary = "Say what a shared file would leave out",
    request_body = ShareOptions,
    responses((status = OK, body = SharePreview, description = "A `SharePreview`.")),
)]
pub async fn preview(
    State(app): State<Arc<App>>,
    session: Session,
    Payload(options): Payload<ShareOptions>,
) -> RouteResult<Json<SharePreview>> {
    Ok(Json(prepare(&app, session, options).await?.preview()))
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/share",
    operation_id = "share",
    summary = "Make one file of a transcript, without its secrets",
    request_body = ShareOptions,
    responses((status = OK, content(("text/html"), ("text/markdown")), description = "The file.")),
)]
pub async fn share(
    State(app): State<Arc<App>>,
    session: Session,
    Payload(options): Payload<ShareOptions>,
) -> RouteResult<Response> {
    let media_type =
        if options.format == ShareFormat::Html { "text/html; charset=utf-8" } else { MARKDOWN };
    let sharing = prepare(&app, session, options).await?;
    Ok(download(&app, media_type, move |out| sharing.write(out)).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ExportQuery {
    /// What to write it as.
    #[serde(default)]
    #[param(inline)]
    format: Format,
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/export",
    operation_id = "export",
    summary = "Read a whole transcript as it is, with any secrets",
    params(ExportQuery),
    responses((status = OK, content(("text/markdown"), ("application/jsonl")), description = "What `ringside export` writes.")),
)]
pub async fn export(
    State(app): State<Arc<App>>,
    session: Session,
    Params(ExportQuery { format }): Params<ExportQuery>,
) -> RouteResult<Response> {
    let own = session.library();
    let open = session.with_source(move |source, deadline| {
        Ok((own.summary(&*source, deadline)?, source.open(Deadline::NEVER)?))
    });
    let ((summary, transcript), media_type) =
        (open.await?, if matches!(format, Format::Jsonl) { "application/jsonl" } else { MARKDOWN });
    Ok(download(&app, media_type, move |out| {
        crate::export::export(&*transcript, &summary, format, out, &mut |_| {})
    })
    .await)
}
