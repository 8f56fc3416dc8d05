//! The routes that change the store.

use std::{
    io::{self, Read},
    sync::Arc,
    time::Duration,
};

use axum::{
    Extension, Json,
    body::{Body, BodyDataStream, Bytes},
    extract::State,
    http::StatusCode,
};
use futures_util::StreamExt;
use ringside_protocol::{Rename, SessionList, SessionSummary};
use serde::Deserialize;
use tokio::runtime::Handle;

use super::{
    App,
    extract::{Answer, Params, Payload, Session},
};
use crate::{
    error::{Result, bad_request, blocking},
    library::Source,
    store::{Owner, Stored},
    text::one_line,
};

/// An upload that is silent for this long has been abandoned.
const UPLOAD_PATIENCE: Duration = Duration::from_secs(30);
/// A browser shows a refusal only if it could finish sending, so this much more is taken.
const DRAINED_BYTES: u64 = 256 << 20;

async fn stored(session: Session) -> Answer<Stored> {
    let find = session.with_source(|_, source, _| match source {
        Source::Stored(stored) if stored.owner().is_some() => Ok(stored),
        _ => Err(bad_request(
            "This transcript is read in place, and Ringside never changes its file.",
        )),
    });
    find.await
}

pub async fn rename(
    session: Session,
    body: Answer<Payload<Rename>>,
) -> Answer<Json<SessionSummary>> {
    let stored = stored(session).await?;
    let Payload(Rename { title }) = body?;
    Ok(Json(blocking(move || stored.rename(&title)).await?))
}

pub async fn delete(State(app): State<Arc<App>>, session: Session) -> Answer<StatusCode> {
    let stored = stored(session).await?;
    let delete = move || {
        app.library.workspaces.close(stored.id());
        stored.delete()?;
        // A request that was under way may have opened it again.
        app.library.workspaces.close(stored.id());
        Ok(())
    };
    blocking(delete).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportQuery {
    name: Option<String>,
}

pub async fn import(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<ImportQuery>,
    body: Body,
) -> Answer<Json<SessionList>> {
    let turn = app.imports.clone().acquire_owned().await;
    let name = one_line(query.name.as_deref().unwrap_or("The upload"), 200);
    let mut upload =
        Upload { stream: body.into_data_stream(), chunk: Bytes::new(), runtime: Handle::current() };
    let import = move || -> Result<_> {
        let shelf = app.library.store.shelf(&owner);
        let imported = crate::import::import(&shelf, &name, &mut upload);
        drop(turn);
        if let Some(failure) = imported.failure {
            _ = io::copy(&mut upload.take(DRAINED_BYTES), &mut io::sink());
            return Err(failure);
        }
        Ok(SessionList { sessions: shelf.summaries(&imported.ids)?, cursor: None })
    };
    Ok(Json(blocking(import).await?))
}

/// A request's body, for code that blocks.
struct Upload {
    stream: BodyDataStream,
    chunk: Bytes,
    runtime: Handle,
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            let next = async { tokio::time::timeout(UPLOAD_PATIENCE, self.stream.next()).await };
            match self.runtime.block_on(next)? {
                Some(chunk) => self.chunk = chunk.map_err(io::Error::other)?,
                None => return Ok(0),
            }
        }
        let length = buffer.len().min(self.chunk.len());
        buffer[..length].copy_from_slice(&self.chunk.split_to(length));
        Ok(length)
    }
}
