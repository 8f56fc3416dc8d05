//! Who may ask: the token, and the `Host` and `Origin` checks.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, Uri, header, uri::Authority},
    middleware::Next,
    response::Response,
};
use ringside_protocol::{ApiError, ErrorCode};
use subtle::ConstantTimeEq;

use super::{App, extract::Answer};
use crate::{error::Result, hex::new_secret, store::Owner};

/// The token that a request came with, for streams to check again as they go on.
#[derive(Clone)]
pub struct Token(pub String);

pub struct Gate {
    token: String,
    allowed_hosts: Vec<String>,
}

impl Gate {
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

/// Whose token this is.
pub async fn owner(app: &Arc<App>, token: &str) -> Result<Option<Owner>> {
    if token.as_bytes().ct_eq(app.gate.token.as_bytes()).into() {
        return Ok(Some(Owner::Local));
    }
    let (store, token) = (app.library.store.clone(), token.to_owned());
    app.lanes.store_reads.within_budget(move |deadline| store.authenticate(&token, deadline)).await
}

/// The cookie that stands for `token`, if the token is good.
pub async fn cookie(app: &Arc<App>, token: &str, headers: &HeaderMap) -> Option<HeaderValue> {
    owner(app, token).await.ok()??;
    let is_https = text(headers, HeaderName::from_static("x-forwarded-proto")) == Some("https");
    let secure = if is_https { "; Secure" } else { "" };
    let name = cookie_name(headers);
    format!("{name}={token}; Path=/; HttpOnly; SameSite=Strict{secure}").try_into().ok()
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    text(headers, header::HOST)?.parse().ok()
}

/// Cookies ignore ports, so the name tells two servers on one host apart.
fn cookie_name(headers: &HeaderMap) -> String {
    match host(headers).and_then(|host| host.port_u16()) {
        Some(port) => format!("ringside_{port}"),
        None => "ringside".into(),
    }
}

/// The token in `Authorization`, or else in the cookie.
fn presented_token(headers: &HeaderMap) -> Option<&str> {
    let authorization = text(headers, header::AUTHORIZATION).and_then(|it| it.split_once(' '));
    if let Some((_, token)) = authorization.filter(|it| it.0.eq_ignore_ascii_case("bearer")) {
        return Some(token.trim());
    }
    // Other programs on this host set cookies too, and not always in ASCII.
    let prefix = format!("{}=", cookie_name(headers));
    let lines = headers.get_all(header::COOKIE).into_iter();
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    str::from_utf8(cookies.find_map(|it| it.trim_ascii().strip_prefix(prefix.as_bytes()))?).ok()
}

fn refuse(message: &str) -> Answer<Response> {
    Err(ApiError::new(ErrorCode::Unauthorized, message).into())
}

pub async fn check_host(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let headers = request.headers();
    let host = host(headers);
    let is_allowed = host.as_ref().is_some_and(|host| app.gate.allows_host(host));
    if headers.contains_key(header::HOST) && !is_allowed {
        return refuse("Ringside does not answer to this name. Start it with --allow-host NAME.");
    }
    if headers.get(header::ORIGIN).is_some_and(|it| !app.gate.allows_origin(it, host.as_ref())) {
        return refuse("Ringside does not answer pages from other sites.");
    }
    Ok(next.run(request).await)
}

/// Lets a request through with its [`Owner`] attached.
pub async fn authenticate(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let token = presented_token(request.headers()).unwrap_or_default().to_owned();
    let Some(owner) = owner(&app, &token).await? else {
        return refuse("The token is missing or wrong. Open the address that Ringside printed.");
    };
    request.extensions_mut().insert(owner);
    request.extensions_mut().insert(Token(token));
    Ok(next.run(request).await)
}
