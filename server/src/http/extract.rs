//! Taking requests apart so that every refusal has the protocol's shape.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, no_transcript},
    transcript::{Object, Transcript, object_key},
};
use ringside_protocol::{ApiError, ErrorBody, ObjectId, SessionId};
use ringside_store::{Owner, is_stored_id};
use serde::de::DeserializeOwned;

use super::{
    App,
    limiters::{Limiter, Limiters},
    upload::Upload,
};
use crate::{
    library::{OwnLibrary, SessionHandle},
    workspace::Workspace,
};

const PAYLOAD_BYTES: u64 = 2 << 20;

/// An error on its way to the client.
pub struct ErrorResponse(pub ApiError);

pub type RouteResult<T> = Result<T, ErrorResponse>;

impl From<ApiError> for ErrorResponse {
    fn from(error: ApiError) -> Self {
        Self(error)
    }
}

impl IntoResponse for ErrorResponse {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.code.status()).unwrap_or(StatusCode::BAD_REQUEST);
        (status, Json(ErrorBody { error: self.0 })).into_response()
    }
}

/// The query string.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = ErrorResponse;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> RouteResult<Self> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(params)) => Ok(Self(params)),
            Err(rejection) => Err(bad_request(format!("{rejection}.")).into()),
        }
    }
}

/// A small JSON body.
pub struct Payload<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Payload<T> {
    type Rejection = ErrorResponse;

    async fn from_request(request: Request, app: &Arc<App>) -> RouteResult<Self> {
        let upload = Upload::new(request, PAYLOAD_BYTES)?;
        let (body, _turn) = upload.whole(&app.limiters.large_bodies).await?;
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
    type Rejection = ErrorResponse;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> RouteResult<Self> {
        let Path(id) = Path::from_request_parts(parts, app).await.map_err(|_| no_transcript())?;
        let owner = parts.extensions.get().cloned().ok_or_else(no_transcript)?;
        Ok(Self { app: app.clone(), owner, id })
    }
}

/// A transcript, open for one request.
pub struct Opened<'a> {
    pub id: &'a SessionId,
    pub source: &'a SessionHandle,
    pub transcript: &'a dyn Transcript,
}

impl Session {
    /// Where reads of this transcript wait their turn.
    pub fn limiter(&self) -> Limiter {
        let Limiters { store_reads, file_reads, .. } = &self.app.limiters;
        if is_stored_id(&self.id) { store_reads.clone() } else { file_reads.clone() }
    }

    /// Where passes over much of it wait their turn.
    pub fn search_limiter(&self) -> Limiter {
        if is_stored_id(&self.id) { self.limiter() } else { self.app.limiters.searches.clone() }
    }

    /// All that the asker can reach.
    pub fn library(&self) -> OwnLibrary {
        self.app.library.of(&self.owner)
    }

    /// The workspace, if it is in memory. The store is not asked.
    pub fn held_workspace(&self) -> Option<Arc<Workspace>> {
        let held = self.app.library.workspaces.held(&self.id);
        held.filter(|workspace| workspace.stored.owner() == Some(&self.owner))
    }

    /// Does `work` on the transcript's source, within the read budget.
    pub async fn with_source<T: Send + 'static>(
        self,
        work: impl FnOnce(SessionHandle, Deadline) -> Result<T> + Send + 'static,
    ) -> RouteResult<T> {
        let limiter = self.limiter();
        self.with_source_in(limiter, work).await
    }

    /// The same, with a turn from another limiter.
    pub async fn with_source_in<T: Send + 'static>(
        self,
        limiter: Limiter,
        work: impl FnOnce(SessionHandle, Deadline) -> Result<T> + Send + 'static,
    ) -> RouteResult<T> {
        let Self { app, owner, id } = self;
        let find = move |deadline| work(app.library.find(&owner, &id, deadline)?, deadline);
        Ok(limiter.within_budget(find).await?)
    }

    /// Opens the transcript and does `work` on it, within the read budget.
    pub async fn read<T: Send + 'static>(
        self,
        work: impl FnOnce(Opened) -> Result<T> + Send + 'static,
    ) -> RouteResult<T> {
        let id = self.id.clone();
        let read = self.with_source(move |source, deadline| {
            let transcript = &*source.open(deadline)?;
            work(Opened { id: &id, source: &source, transcript })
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
