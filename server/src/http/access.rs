//! Who may ask: the token, and the `Host` and `Origin` checks.
//!
//! No cookie is set or read, because a browser would send it to every other port of the host.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, Uri, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use ringside_model::error::Result;
use ringside_protocol::{ApiError, ErrorCode, limits::HEARTBEAT};
use ringside_store::{BrowserKey, Owner, new_secret};
use subtle::ConstantTimeEq;

use super::{
    App,
    extract::{ErrorResponse, RouteResult},
    websocket,
};

/// The page's header for its token. It leaves `Authorization` to a proxy that asks for a password.
const TOKEN_HEADER: HeaderName = HeaderName::from_static("ringside-token");

/// The token or browser's key that a request came with, for streams to check again as they go on.
#[derive(Clone)]
pub struct Token(pub String);

pub struct AccessPolicy {
    token: String,
    allowed_hosts: Vec<String>,
}

impl AccessPolicy {
    pub fn new(allowed_hosts: Vec<String>) -> Result<Self> {
        Ok(Self { token: new_secret()?, allowed_hosts })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    fn was_named(&self, host: &str) -> bool {
        self.allowed_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(host))
    }

    /// A hostile page can point its own name at this machine, but not an address or `localhost`.
    fn allows_host(&self, authority: &Authority) -> bool {
        let host = authority.host();
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || self.was_named(host)
    }

    /// A proxy may rewrite `Host`, so a page from a named host is let in whatever that says.
    fn allows_origin(&self, origin: &HeaderValue, host: Option<&Authority>) -> bool {
        let origin = Uri::try_from(origin.as_bytes()).unwrap_or_default();
        let authority = origin.scheme().and(origin.authority());
        authority.is_some_and(|origin| Some(origin) == host || self.was_named(origin.host()))
    }
}

/// Whose token or browser's key this is.
pub async fn owner(app: &Arc<App>, token: &str) -> Result<Option<Owner>> {
    match BrowserKey::parse(token) {
        Some(key) => Ok(app.browsers.accepts(&key).await?.then_some(key.owner)),
        None => token_owner(app, token).await,
    }
}

/// Ends once a token is no longer anyone's. A store that cannot say whose it is does not end it.
pub async fn revoked(app: &Arc<App>, token: &Token) {
    while !matches!(owner(app, &token.0).await, Ok(None)) {
        tokio::time::sleep(HEARTBEAT.mul_f32(0.75)).await;
    }
}

/// Whose token this is.
pub async fn token_owner(app: &Arc<App>, token: &str) -> Result<Option<Owner>> {
    if token.as_bytes().ct_eq(app.access.token.as_bytes()).into() {
        return Ok(Some(Owner::Local));
    }
    // Only a user's token has a dot, and no other is worth a wait for the store.
    if !token.contains('.') {
        return Ok(None);
    }
    let (store, token) = (app.library.store.clone(), token.to_owned());
    app.limiters
        .store_reads
        .within_budget(move |deadline| store.authenticate(&token, deadline))
        .await
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    text(headers, header::HOST)?.parse().ok()
}

/// The token that a request came with, or the empty string.
pub fn presented_token(headers: &HeaderMap) -> &str {
    let authorization = text(headers, header::AUTHORIZATION).and_then(|it| it.split_once(' '));
    let bearer =
        authorization.filter(|it| it.0.eq_ignore_ascii_case("bearer")).map(|it| it.1.trim());
    let of_page = text(headers, TOKEN_HEADER).or_else(|| websocket::offered_token(headers));
    of_page.or(bearer).unwrap_or_default()
}

/// By its header, the page tells this refusal from others, after which its key is still good.
pub fn wrong_token() -> Response {
    let message = "The token is missing or wrong. Open the address that Ringside printed.";
    let challenge = [(header::WWW_AUTHENTICATE, r#"Bearer realm="Ringside""#)];
    (challenge, ErrorResponse(ApiError::new(ErrorCode::Unauthorized, message))).into_response()
}

fn refuse(message: &str) -> RouteResult<Response> {
    Err(ApiError::new(ErrorCode::Unauthorized, message).into())
}

pub async fn check_host(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> RouteResult<Response> {
    let headers = request.headers();
    let host = host(headers);
    let is_allowed = host.as_ref().is_some_and(|host| app.access.allows_host(host));
    if headers.contains_key(header::HOST) && !is_allowed {
        return refuse("Ringside does not answer to this name. Start it with --allow-host NAME.");
    }
    if headers.get(header::ORIGIN).is_some_and(|it| !app.access.allows_origin(it, host.as_ref())) {
        return refuse(
            "Ringside does not answer pages from other sites. Behind a proxy, start it with \
             --allow-host NAME.",
        );
    }
    Ok(next.run(request).await)
}

/// Lets a request through with its [`Owner`] attached.
pub async fn authenticate(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> RouteResult<Response> {
    let token = presented_token(request.headers()).to_owned();
    let Some(owner) = owner(&app, &token).await? else { return Ok(wrong_token()) };
    request.extensions_mut().insert(owner);
    request.extensions_mut().insert(Token(token));
    Ok(next.run(request).await)
}
