//! The routes of workspaces.

use std::sync::Arc;

use axum::{
    Extension, Json,
    body::{Body, to_bytes},
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use futures_util::stream;
use ringside_protocol::{Created, NewWorkspace, Steer, WorkspaceStatus, limits::OBJECT_BYTES};

use super::{
    App,
    extract::{Answer, Payload, Session},
};
use crate::{
    error::{bad_request, blocking, too_large},
    live::{Merge, Workspace},
    store::Owner,
};

async fn workspace(session: Session) -> Answer<Arc<Workspace>> {
    let find = session.with_source(|library, source, deadline| {
        library
            .workspace(&source, deadline)?
            .ok_or_else(|| bad_request("This transcript is not a workspace."))
    });
    find.await
}

async fn writable(session: Session) -> Answer<Arc<Workspace>> {
    let workspace = Some(workspace(session).await?).filter(|it| it.stored.owner().is_some());
    Ok(workspace.ok_or_else(|| bad_request("The demo cannot be changed."))?)
}

pub async fn create(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Payload(new): Payload<NewWorkspace>,
) -> Answer<Json<Created>> {
    let stored =
        blocking(move || app.library.store.shelf(&owner).create_workspace(&new.title)).await?;
    Ok(Json(Created { id: stored.id().clone() }))
}

pub async fn steer(
    session: Session,
    body: Answer<Payload<Steer>>,
) -> Answer<Json<WorkspaceStatus>> {
    let (workspace, Payload(command)) = (writable(session).await?, body?);
    Ok(Json(blocking(move || workspace.steer(command)).await?))
}

pub async fn post_events(session: Session, body: Body) -> Answer<StatusCode> {
    let workspace = writable(session).await?;
    let body = to_bytes(body, OBJECT_BYTES).await;
    let body = body.map_err(|_| too_large("A batch of events is at most 8 MiB."))?;
    let post = move || {
        let refuse = |bad| bad_request(format!("The batch was refused: {bad}."));
        workspace.post(ringside_agents::read_batch(&body).map_err(refuse)?)
    };
    blocking(post).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn events(session: Session) -> Answer<impl IntoResponse> {
    let workspace = workspace(session).await?;
    let merge = blocking(move || Merge::new(workspace.contents()?.0)).await?;
    let chunks = stream::try_unfold(merge, |mut merge| {
        blocking(move || {
            Ok(Some(merge.next_chunk()?).filter(|it| !it.is_empty()).map(|it| (it, merge)))
        })
    });
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(chunks)))
}
