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
use crate::{
    error::{Result, unavailable},
    transcript::hex,
};

pub struct Gate {
    token: String,
    allowed_hosts: Vec<String>,
}

impl Gate {
    pub fn new(allowed_hosts: Vec<String>) -> Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| unavailable(format!("No token can be made: {error}.")))?;
        Ok(Self { token: hex(&secret), allowed_hosts })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    fn accepts(&self, token: &str) -> bool {
        token.as_bytes().ct_eq(self.token.as_bytes()).into()
    }

    /// The cookie that stands for `token`, if the token is good.
    pub(super) fn cookie(&self, token: &str, headers: &HeaderMap) -> Option<HeaderValue> {
        let is_https = text(headers, HeaderName::from_static("x-forwarded-proto")) == Some("https");
        let secure = if is_https { "; Secure" } else { "" };
        let name = cookie_name(headers);
        let cookie = format!("{name}={token}; Path=/; HttpOnly; SameSite=Strict{secure}");
        cookie.try_into().ok().filter(|_| self.accepts(token))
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

pub async fn authenticate(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    if !presented_token(request.headers()).is_some_and(|token| app.gate.accepts(token)) {
        return refuse("The token is missing or wrong. Open the address that Ringside printed.");
    }
    Ok(next.run(request).await)
}
