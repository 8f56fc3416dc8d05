//! The routes that change the store.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Request, State},
    http::StatusCode,
};
use ringside_history::Source;
use ringside_model::{error::bad_request, text::one_line};
use ringside_protocol::{ApiError, ArchiveChoice, SessionList};
use ringside_store::Owner;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    App,
    extract::{Params, Payload, RouteResult, Session},
    upload::Upload,
};
use crate::library::problem_entry;

/// Anything larger, or endless, would fill the store. `ringside import` has no limit.
const UPLOAD_BYTES: u64 = 4 << 30;

#[utoipa::path(
    delete,
    path = "/sessions/{id}",
    operation_id = "delete",
    summary = "Delete a stored transcript, or the archive's copy of a session",
    responses((status = NO_CONTENT, description = "It is gone.")),
)]
pub async fn delete(State(app): State<Arc<App>>, session: Session) -> RouteResult<StatusCode> {
    let (own, id, library) = (session.library(), session.id.clone(), app.library.clone());
    let stored = session
        .with_source(|source, _| Ok(source.stored().filter(|it| it.owner().is_some()).cloned()))
        .await?;
    let delete = move || {
        let Some(stored) = stored else {
            let refusal = || {
                bad_request(
                    "This transcript is read in place, and Ringside never changes its file.",
                )
            };
            return own.delete_copies(&id)?.then_some(()).ok_or_else(refusal);
        };
        library.workspaces.close(stored.id());
        stored.delete()?;
        // A request that was under way may have opened it again.
        library.workspaces.close(stored.id());
        own.history().forget(Source::Store, stored.id());
        Ok(())
    };
    app.limiters.store_tasks.run(delete).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ImportQuery {
    /// The file's name, for titles and messages.
    name: Option<String>,
}

#[utoipa::path(
    post,
    path = "/imports",
    operation_id = "import",
    summary = "Copy a file's transcripts into the store",
    params(ImportQuery),
    request_body(
        content(("application/octet-stream")),
        description = "A file of any format that Ringside reads.",
    ),
    responses((status = OK, body = SessionList, description = "A `SessionList`.")),
)]
pub async fn import(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Params(query): Params<ImportQuery>,
    request: Request,
) -> RouteResult<Json<SessionList>> {
    let mut upload = Upload::new(request, UPLOAD_BYTES)?;
    let namespace = app.library.store.namespace(&owner);
    let name = one_line(query.name.as_deref().unwrap_or("The upload"), 200);
    let import = move || {
        let imported = crate::import::import(&namespace, &name, &mut upload);
        if let Some(failure) = imported.failure {
            // To the importer, a body that fails is only a damaged file.
            let code = upload.failure.as_ref().unwrap_or(&failure).code;
            return Err(ApiError { code, ..failure });
        }
        namespace.sweep_now();
        let mut sessions = namespace.summaries(&imported.ids)?;
        sessions.extend(imported.skips(&name).enumerate().map(|(index, problem)| {
            problem_entry(format!("skipped-{index}").into(), name.clone(), problem)
        }));
        Ok(SessionList { sessions, ..SessionList::default() })
    };
    Ok(Json(app.limiters.imports.turn().await.run(import).await?))
}

#[utoipa::path(
    post,
    path = "/archive",
    operation_id = "chooseArchiving",
    summary = "Say whether to keep copies of all sessions",
    request_body = ArchiveChoice,
    responses((status = NO_CONTENT, description = "It is noted, and any copying starts at once.")),
)]
pub async fn choose_archiving(
    State(app): State<Arc<App>>,
    Extension(owner): Extension<Owner>,
    Payload(choice): Payload<ArchiveChoice>,
) -> RouteResult<StatusCode> {
    let own = app.library.of(&owner);
    app.limiters.store_tasks.run(move || own.choose_archiving(choice)).await?;
    Ok(StatusCode::NO_CONTENT)
}
