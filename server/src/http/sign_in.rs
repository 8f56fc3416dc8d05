//! The routes that let a browser in and out.

use std::{sync::Arc, time::Instant};

use axum::{
    Extension, Json,
    extract::{FromRequest, Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use ringside_model::error::{Result, bad_request};
use ringside_protocol::{SignIn, SignedIn};
use ringside_store::{BrowserKey, Owner};
use tokio::time::timeout;

use super::{
    App,
    access::{self, Token},
    browsers::BRIEF_WAIT,
    connections::Addresses,
    extract::{Payload, RouteResult},
    opening_code::may_be_own,
};
use crate::threads::blocking;

/// Trades a token or the opening code for a key. A key makes no others, which would outlive it.
#[utoipa::path(
    post,
    path = "/browser",
    operation_id = "signIn",
    summary = "Trade a token for a browser's key",
    request_body = SignIn,
    responses((status = OK, body = SignedIn, description = "A `SignedIn`.")),
)]
pub async fn sign_in(State(app): State<Arc<App>>, request: Request) -> RouteResult<Response> {
    let token = access::presented_token(request.headers()).to_owned();
    let owner = match redeem_code(&app, &token, request.extensions().get().copied()).await? {
        true => Some(Owner::Local),
        false => access::token_owner(&app, &token).await?,
    };
    let Some(owner) = owner else { return Ok(access::wrong_token()) };
    let Payload(SignIn { key: held }) = Payload::from_request(request, &app).await?;
    let key = match keep_or_end(&app, held, &owner).await {
        Some(key) => key,
        None => app.browsers.sign_in(&owner, &token)?,
    };
    let user = if let Owner::User(name) = owner { Some(name) } else { None };
    Ok(Json(SignedIn { key, user }).into_response())
}

async fn redeem_code(app: &App, text: &str, ends: Option<Addresses>) -> Result<bool> {
    let is_code = app.opening_code.redeem(text, Instant::now());
    Ok(is_code && blocking(move || Ok(ends.is_none_or(may_be_own))).await?)
}

/// The key that a browser holds, if it is good for `owner`. Its other windows then go on undisturbed.
async fn keep_or_end(app: &App, held: Option<String>, owner: &Owner) -> Option<String> {
    let key = BrowserKey::parse(held.as_deref()?)?;
    let is_good = timeout(2 * BRIEF_WAIT, app.browsers.accepts(&key)).await;
    if key.owner == *owner && matches!(is_good, Ok(Ok(true))) {
        return held;
    }
    drop(app.browsers.sign_out(key));
    None
}

#[utoipa::path(
    delete,
    path = "/browser",
    operation_id = "signOut",
    summary = "End the key that the request comes with",
    responses((status = NO_CONTENT, description = "The key is ended.")),
)]
pub async fn sign_out(
    State(app): State<Arc<App>>,
    Extension(Token(token)): Extension<Token>,
) -> RouteResult<StatusCode> {
    let key = BrowserKey::parse(&token);
    let key = key.ok_or_else(|| bad_request("Only a browser's key can be signed out."))?;
    app.browsers.sign_out(key).await?;
    Ok(StatusCode::NO_CONTENT)
}
