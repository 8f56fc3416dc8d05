//! The routes of workspaces.

use std::sync::Arc;

use axum::{
    Extension, Json,
    body::Body,
    extract::{Request, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use futures_util::stream;
use ringside_model::error::bad_request;
use ringside_protocol::{
    Created, Folders, NewWorkspace, SessionSummary, Steer, WorkspaceStatus, limits::OBJECT_BYTES,
};
use ringside_store::Owner;

use super::{
    App,
    extract::{Payload, RouteResult, Session},
    upload::Upload,
};
use crate::{
    threads::blocking,
    workspace::{Merge, Workspace},
};

async fn workspace(session: Session) -> RouteResult<Arc<Workspace>> {
    let find = session.with_source(|source, deadline| {
        source
            .workspace(deadline)?
            .ok_or_else(|| bad_request("This transcript is not a workspace."))
    });
    find.await
}

pub(super) async fn writable(session: Session) -> RouteResult<Arc<Workspace>> {
    let workspace = Some(workspace(session).await?).filter(|it| it.stored.owner().is_some());
    Ok(workspace.ok_or_else(|| bad_request("The demo cannot be changed."))?)
}

#[utoipa::path(
    post,
    path = "/sessions",
    operation_id = "createWorkspace",
    summary = "Create a workspace",
    request_body = NewWorkspace,
    responses((status = OK, body = Created, description = "A `Created`.")),
)]
pub async fn create(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Payload(new): Payload<NewWorkspace>,
) -> RouteResult<Json<Created>> {
    let own = app.library.of(&owner);
    let stored = app.limiters.store_tasks.run(move || own.create_workspace(&new)).await?;
    Ok(Json(Created { id: stored.id().clone() }))
}

#[utoipa::path(
    get,
    path = "/folders",
    operation_id = "listFolders",
    summary = "List the folders that a new workspace can work in",
    responses((status = OK, body = Folders, description = "A `Folders`.")),
)]
pub async fn folders(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
) -> RouteResult<Json<Folders>> {
    let own = app.library.of(&owner);
    let list = move |_| Ok(Folders { folders: own.folders() });
    Ok(Json(app.limiters.file_reads.within_budget(list).await?))
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/continue",
    operation_id = "continueLog",
    summary = "Have an attached agent go on with a log",
    responses((status = OK, body = SessionSummary, description = "The transcript to go on in: the log with its `continuation`, or a workspace that has the session already.")),
)]
pub async fn continue_log(
    State(app): State<Arc<App>>,
    session: Session,
) -> RouteResult<Json<SessionSummary>> {
    let (own, id) = (session.library(), session.id);
    Ok(Json(app.limiters.store_tasks.run(move || own.continue_log(&id)).await?))
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/steer",
    operation_id = "steer",
    summary = "Steer a workspace's agents",
    request_body = Steer,
    responses((status = OK, body = WorkspaceStatus, description = "A `WorkspaceStatus`.")),
)]
pub async fn steer(
    State(app): State<Arc<App>>,
    session: Session,
    body: RouteResult<Payload<Steer>>,
) -> RouteResult<Json<WorkspaceStatus>> {
    // Stopping must work even if the store does not.
    if let (Ok(Payload(Steer::Stop)), Some(workspace)) = (&body, session.held_workspace()) {
        return Ok(Json(workspace.stop().await?));
    }
    let (own, workspace, Payload(command)) = (session.library(), writable(session).await?, body?);
    // The user may have gone on with the log in a terminal meanwhile.
    if let (Steer::Send(_) | Steer::Resume, Some(log)) = (&command, workspace.standing().continues)
    {
        app.limiters.store_tasks.run(move || own.continue_log(&log)).await?;
    }
    Ok(Json(match command {
        Steer::Stop => workspace.stop().await?,
        command => app.limiters.store_tasks.run(move || workspace.steer(command)).await?,
    }))
}

#[utoipa::path(
    post,
    path = "/sessions/{id}/events",
    operation_id = "postEvents",
    summary = "Add up to 8 MiB of events",
    request_body(
        content(("application/x-ndjson")),
        description = "One `{timestamp, type, sessionId, source, data}` a line; see docs/live.md.",
    ),
    responses((status = NO_CONTENT, description = "The events are durable.")),
)]
pub async fn post_events(
    State(app): State<Arc<App>>,
    session: Session,
    request: Request,
) -> RouteResult<StatusCode> {
    let upload = Upload::new(request, OBJECT_BYTES as u64);
    let workspace = writable(session).await?;
    let (body, turn) = upload?.whole(&app.limiters.large_bodies).await?;
    // This request is dropped if its sender hangs up, while the write goes on.
    let request_is_open = Arc::new(());
    let sender = Arc::downgrade(&request_is_open);
    let post = move || {
        let _turn = turn;
        let refuse = |bad| bad_request(format!("The batch was refused: {bad}."));
        let events = ringside_agents::read_batch(&body).map_err(refuse)?;
        workspace.post(events, || sender.strong_count() > 0)
    };
    app.limiters.store_tasks.run(post).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[utoipa::path(
    get,
    path = "/sessions/{id}/events",
    operation_id = "getEvents",
    summary = "Export a workspace's events",
    responses((
        status = OK,
        content_type = "application/x-ndjson",
        description = "One `{timestamp, type, sessionId, source, data}` a line; see docs/live.md.",
    )),
)]
pub async fn events(
    State(app): State<Arc<App>>,
    session: Session,
) -> RouteResult<impl IntoResponse> {
    let workspace = workspace(session).await?;
    let merge = app.limiters.store_tasks.run(move || Merge::new(workspace.contents()?.0)).await?;
    let chunks = stream::try_unfold(merge, |mut merge| {
        blocking(move || {
            Ok(Some(merge.next_chunk()?).filter(|it| !it.is_empty()).map(|it| (it, merge)))
        })
    });
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(chunks)))
}
