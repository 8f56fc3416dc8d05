//! Requests as HTTP, and responses as answers. Every transport shares this, outside the frame.

pub use ringside_components::http::{HttpCall, failure};
use ringside_components::{
    fetch::{Request, RequestResult},
    http::json,
    live::Update,
    page::check,
};
use ringside_protocol::{ApiError, ErrorBody, LiveEvent, Page, SessionId};
use serde::{Deserialize, Serialize};

/// The HTTP request that carries out `request`.
pub fn call(request: &Request) -> HttpCall {
    request.call()
}

/// The result of `request`, given the response to its [`call`]. Images and streams are not read so.
pub fn decode(request: &Request, status: u16, body: &[u8]) -> RequestResult {
    if !(200..300).contains(&status) {
        let typed = json::<ErrorBody>(body).map(|body| body.error);
        return Err(typed.unwrap_or_else(|_| failure(format!("The server answered {status}."))));
    }
    request.read(body)
}

/// The update that the data of one Server-Sent Event makes, if it makes one.
pub fn decode_event(data: &str) -> Result<Option<Update>, ApiError> {
    let event = json(data.as_bytes())?;
    if let LiveEvent::Snapshot { page } | LiveEvent::Rows { page } = &event {
        check(page)?;
    }
    Ok(Update::of(event))
}

/// What the browser keeps of the open transcript for its next first paint.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTail {
    pub session: SessionId,
    pub page: Page,
}

impl StoredTail {
    /// Anything unreadable, as from another version, is as good as nothing.
    pub fn decode(stored: &str) -> Option<Self> {
        json(stored.as_bytes()).ok().filter(|tail: &Self| check(&tail.page).is_ok())
    }
}
