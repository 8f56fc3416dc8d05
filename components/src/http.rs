//! HTTP calls as plain data, and the reading of their bodies. Nothing here sends anything.

use ringside_protocol::{ApiError, ErrorCode, SessionId};
use serde::{Serialize, de::DeserializeOwned};

/// One HTTP request.
pub struct HttpCall {
    /// Its method.
    pub method: &'static str,
    /// Its address: relative to the page, except for an image that a transcript names.
    pub url: String,
    /// Its body, if it has one.
    pub json: Option<String>,
}

impl HttpCall {
    pub(crate) fn new(method: &'static str, url: impl Into<String>) -> Self {
        Self { method, url: url.into(), json: None }
    }

    pub(crate) fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    pub(crate) fn query(mut self, query: &impl Serialize) -> Self {
        if let Some(pairs) = serde_urlencoded::to_string(query).ok().filter(|it| !it.is_empty()) {
            self.url = format!("{}?{pairs}", self.url);
        }
        self
    }

    pub(crate) fn body(self, body: &impl Serialize) -> Self {
        Self { json: serde_json::to_string(body).ok(), ..self }
    }
}

/// The address of a route under one transcript.
pub(crate) fn under(session: &SessionId, route: &str) -> String {
    // The id may come from the address, so it must not be able to leave its path segment.
    let id: String = form_urlencoded::byte_serialize(session.as_str().as_bytes()).collect();
    format!("api/sessions/{id}{route}")
}

/// Reads a JSON body.
pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    serde_json::from_slice(body).map_err(|_| unreadable())
}

/// A failure that is not the server's own word.
pub fn failure(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, message)
}

pub(crate) fn unreadable() -> ApiError {
    failure("The server's answer could not be read.")
}
