//! Taking requests apart so that every refusal has the protocol's shape.

use std::sync::Arc;

use axum::{
    Json,
    body::to_bytes,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use ringside_protocol::{ApiError, ErrorBody, ObjectId, SessionId};
use serde::de::DeserializeOwned;

use super::{App, within_budget};
use crate::{
    blob::Deadline,
    error::{Result, bad_request, no_transcript, too_large},
    library::{Library, Source},
    store::Owner,
    transcript::{Object, Transcript, object_key},
};

const PAYLOAD_BYTES: usize = 2 << 20;

/// An error on its way to the client.
pub struct Failure(pub ApiError);

pub type Answer<T> = Result<T, Failure>;

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.code.status()).unwrap_or(StatusCode::BAD_REQUEST);
        (status, Json(ErrorBody { error: self.0 })).into_response()
    }
}

/// The query string.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(params)) => Ok(Self(params)),
            Err(rejection) => Err(bad_request(format!("{rejection}.")).into()),
        }
    }
}

/// A small JSON body.
pub struct Payload<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Payload<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Answer<Self> {
        let body = to_bytes(request.into_body(), PAYLOAD_BYTES).await;
        let body = body.map_err(|_| too_large("The request's body is larger than 2 MiB."))?;
        let invalid = |error| bad_request(format!("The request's body is not valid: {error}."));
        Ok(Self(serde_json::from_slice(&body).map_err(invalid)?))
    }
}

/// The transcript that a route names, and who is asking. No route reaches one any other way.
pub struct Session {
    app: Arc<App>,
    owner: Owner,
    pub id: SessionId,
}

impl FromRequestParts<Arc<App>> for Session {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let Path(id) = Path::from_request_parts(parts, app).await.map_err(|_| no_transcript())?;
        let owner = parts.extensions.get().cloned().ok_or_else(no_transcript)?;
        Ok(Self { app: app.clone(), owner, id })
    }
}

/// A transcript, open for one request.
pub struct Opened<'a> {
    pub id: &'a SessionId,
    pub library: &'a Library,
    pub source: &'a Source,
    pub transcript: &'a dyn Transcript,
}

impl Session {
    /// Does `work` on the transcript's source, within the read budget.
    pub async fn with_source<T: Send + 'static>(
        self,
        work: impl FnOnce(&Library, Source, Deadline) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let Self { app, owner, id } = self;
        let find =
            move |deadline| work(&app.library, app.library.find(&owner, &id, deadline)?, deadline);
        Ok(within_budget(find).await?)
    }

    /// Opens the transcript and does `work` on it, within the read budget.
    pub async fn read<T: Send + 'static>(
        self,
        work: impl FnOnce(Opened) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let id = self.id.clone();
        let read = self.with_source(move |library, source, deadline| {
            let transcript = &*library.open(&source, deadline)?;
            work(Opened { id: &id, library, source: &source, transcript })
        });
        read.await
    }
}

impl Opened<'_> {
    /// Reads the object with this id, or the newest.
    pub fn object(&self, id: Option<&ObjectId>) -> Result<Object> {
        self.transcript.read(id.map(|id| object_key(self.id, id)).transpose()?)
    }
}
