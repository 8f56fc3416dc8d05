//! The HTTP interface: the page, and the API for those who have a token.

mod access;
mod assets;
mod browsers;
mod connections;
mod extract;
mod history;
mod limiters;
mod marks;
mod opening_code;
mod reading;
mod records;
mod review;
mod routes;
mod sharing;
mod sign_in;
mod steering;
mod storing;
mod streams;
mod upload;
mod voice;
mod websocket;

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderValue, header},
    middleware::{from_fn_with_state, map_response},
    response::Response,
};
use ringside_model::error::Result;
use ringside_store::Store;
use tokio::sync::watch;

use self::{
    access::AccessPolicy, browsers::Browsers, limiters::Limiters, opening_code::OpeningCode,
};
pub use self::{connections::serve, routes::openapi, upload::Patience};
use crate::{
    follow::{Followers, ListWatchers},
    library::Library,
    rewinds::RewindFinder,
};

const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self'; img-src 'self' blob: data: http: https:; frame-ancestors 'none'";

/// What every request shares.
pub struct App {
    pub library: Arc<Library>,
    pub access: AccessPolicy,
    pub browsers: Browsers,
    pub opening_code: OpeningCode,
    /// Ends every stream.
    pub stopping: watch::Sender<bool>,
    limiters: Limiters,
    followers: Followers,
    rewinds: RewindFinder,
    lists: ListWatchers,
}

impl App {
    /// `own_store` keeps the keys of the local owner's browsers.
    pub fn new(
        library: Library,
        own_store: Store,
        allowed_hosts: Vec<String>,
    ) -> Result<Arc<Self>> {
        let limiters = Limiters::default();
        Ok(Arc::new(Self {
            browsers: Browsers::new(own_store, library.store.clone(), limiters.store_reads.clone()),
            opening_code: OpeningCode::default(),
            library: Arc::new(library),
            access: AccessPolicy::new(allowed_hosts)?,
            stopping: watch::Sender::new(false),
            limiters,
            followers: Followers::default(),
            rewinds: RewindFinder::default(),
            lists: ListWatchers::default(),
        }))
    }
}

pub fn router(app: Arc<App>) -> Router {
    routes::all(&app)
        .layer(from_fn_with_state(app.clone(), access::check_host))
        .layer(map_response(protect))
        .with_state(app)
}

async fn protect(mut response: Response) -> Response {
    let value = HeaderValue::from_static;
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(value("private, no-store"));
    headers.insert(header::CONTENT_SECURITY_POLICY, value(CONTENT_SECURITY_POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, value("nosniff"));
    headers.insert(header::REFERRER_POLICY, value("no-referrer"));
    headers.insert("cross-origin-resource-policy", value("same-origin"));
    response
}
