//! Every route. Each handler describes itself, so the router and its OpenAPI document are one list.

use std::sync::Arc;

use axum::{
    Router,
    middleware::{from_fn, from_fn_with_state},
    routing::get,
};
use ringside_model::error::{bad_request, not_found};
use ringside_protocol::{AttentionListing, ErrorBody, Grouping, Played, UsageColumn, VoiceEvent};
use utoipa::{
    OpenApi,
    openapi::{
        self, Content, Ref, RefOr, Required, ResponseBuilder,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
    },
};
use utoipa_axum::{
    router::{OpenApiRouter, UtoipaMethodRouterExt},
    routes,
};

use super::{
    App, access, assets, extract::ErrorResponse, history, marks, reading, records, review, sharing,
    sign_in, steering, storing, streams, voice, websocket,
};

const API: &str = "/api";
const TOKEN: &str = "The token in the address that Ringside prints, one from `ringside user add`, or a browser's key.";
const ERRORS: &str = "An error. `bad_request` comes with 400, `unauthorized` with 401, `not_found` \
    and `object_not_found` with 404, `too_large` with 413, and `timeout` and `unavailable` with 503.";

type Routes = OpenApiRouter<Arc<App>>;

fn authenticated() -> Routes {
    Routes::default()
        .routes(routes!(history::sessions, steering::create))
        .routes(routes!(history::search))
        .routes(routes!(history::overview))
        .routes(routes!(history::usage))
        .routes(routes!(streams::list_stream).layer(from_fn(websocket::upgrade)))
        .routes(routes!(marks::bookmarks))
        .routes(routes!(marks::set_bookmark, marks::remove_bookmark))
        .routes(routes!(reading::summary, marks::change, storing::delete))
        .routes(routes!(reading::viewport))
        .routes(routes!(reading::locate))
        .routes(routes!(reading::call))
        .routes(routes!(reading::text))
        .routes(routes!(reading::image))
        .routes(routes!(records::records))
        .routes(routes!(reading::search))
        .routes(routes!(reading::highlight))
        .routes(routes!(sharing::preview))
        .routes(routes!(sharing::share))
        .routes(routes!(sharing::export))
        .routes(routes!(review::review))
        .routes(routes!(review::outline))
        .routes(routes!(review::changes))
        .routes(routes!(review::diff))
        .routes(routes!(streams::stream).layer(from_fn(websocket::upgrade)))
        .routes(routes!(streams::replay).layer(from_fn(websocket::upgrade)))
        .routes(routes!(marks::mark_read))
        .routes(routes!(steering::folders))
        .routes(routes!(steering::continue_log))
        .routes(routes!(voice::talk))
        .routes(routes!(steering::steer))
        .routes(routes!(steering::events, steering::post_events))
        .routes(routes!(storing::import))
        .routes(routes!(storing::choose_archiving))
        .routes(routes!(sign_in::sign_out))
}

/// Signing in checks the token itself, since it also takes the opening code.
fn signing_in() -> Routes {
    Routes::default().routes(routes!(sign_in::sign_in))
}

fn page() -> Routes {
    Routes::default().routes(routes!(assets::page))
}

pub fn all(app: &Arc<App>) -> Router<Arc<App>> {
    let api = Router::from(authenticated())
        .fallback(async || ErrorResponse(not_found("There is no such route.")))
        .method_not_allowed_fallback(async || {
            ErrorResponse(bad_request("The route has no such method."))
        })
        .layer(from_fn_with_state(app.clone(), access::authenticate))
        .merge(signing_in());
    Router::from(page()).nest(API, api).fallback(get(assets::file))
}

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Ringside",
        description = "Reads, follows and steers AI-agent transcripts. docs/protocol.md and \
            docs/live.md explain how the routes work together.",
    ),
    servers((url = "http://127.0.0.1:7464")),
    security(("token" = [])),
    components(schemas(AttentionListing, ErrorBody, Grouping, Played, UsageColumn, VoiceEvent)),
)]
struct ApiDescription;

/// The OpenAPI description of Ringside's routes.
pub fn openapi() -> openapi::OpenApi {
    let routes = Routes::with_openapi(ApiDescription::openapi()).merge(page());
    let mut document = routes.nest(API, authenticated().merge(signing_in())).into_openapi();
    let token = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).description(Some(TOKEN)).build();
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(token));

    for (path, item) in &mut document.paths.paths {
        let operations = [&mut item.get, &mut item.post, &mut item.patch, &mut item.delete];
        operations.into_iter().flatten().for_each(|operation| complete(operation, path));
    }
    document
}

/// Adds what every route has in common, so that no handler need repeat it.
fn complete(operation: &mut Operation, path: &str) {
    let error = Content::new(Some(Ref::from_schema_name("ErrorBody")));
    let error = ResponseBuilder::new().description(ERRORS).content("application/json", error);
    operation.responses.responses.insert("default".into(), error.build().into());
    if let Some(RefOr::T(body)) = &mut operation.request_body {
        body.required = Some(Required::True);
    }

    let parameters = operation.parameters.get_or_insert_default();
    if path.contains("{id}") {
        let id = ParameterBuilder::new().name("id").parameter_in(ParameterIn::Path);
        let id = id.required(Required::True).schema(Some(Ref::from_schema_name("SessionId")));
        parameters.insert(0, id.build().into());
    }
}
