//! Requests as HTTP, and responses as answers. Every transport shares this, outside the frame.

use ringside_components::{
    fetch::{Answer, Outcome, Request},
    live::Update,
};
use ringside_protocol::{
    ApiError, Created, ErrorBody, ErrorCode, LiveEvent, NewWorkspace, PAGE_VERSION, Page, Rename,
    SessionId,
};
use ringside_typeset::{FontData, ImageSource};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// One HTTP request.
pub struct Call {
    /// Its method.
    pub method: &'static str,
    /// Its address: relative to the page, except for an image that a transcript names.
    pub url: String,
    /// Its body, if it has one.
    pub json: Option<String>,
}

/// The HTTP request that carries out `request`.
pub fn call(request: &Request) -> Call {
    let get = |url| Call { method: "GET", url, json: None };
    match request {
        Request::Sessions(query) => get(format!("api/sessions{}", query_string(query))),
        Request::Session(id) => get(route(id, "", &())),
        Request::Page(id, query) => get(route(id, "/viewport", query)),
        Request::Locate(id, share) => get(route(id, "/locate", &[("fraction", share)])),
        Request::Search(id, query) => get(route(id, "/search", query)),
        Request::Piece(id, query) => get(route(id, "/text", query)),
        Request::Highlight(code) => with_json("POST", "api/highlight".to_owned(), code),
        Request::Rename(id, title) => {
            with_json("PATCH", route(id, "", &()), &Rename { title: title.clone() })
        }
        Request::Create => with_json("POST", "api/sessions".to_owned(), &NewWorkspace::default()),
        Request::Steer(id, command) => with_json("POST", route(id, "/steer", &()), command),
        Request::Stream(id, query) => get(route(id, "/stream", query)),
        Request::Replay(id, query) => get(route(id, "/replay", query)),
        Request::Delete(id) => Call { method: "DELETE", ..get(route(id, "", &())) },
        Request::Font(file) => get(format!("fonts/{file}")),
        Request::Image(_, _, ImageSource::Url(url)) => get(url.to_string()),
        Request::Image(id, _, ImageSource::Embedded(object, image)) => {
            let (row, index) = (image.row.to_string(), image.index.to_string());
            let query = [("objectId", object.as_str()), ("row", &row), ("index", &index)];
            get(route(id, "/image", &query))
        }
    }
}

fn with_json(method: &'static str, url: String, body: &impl Serialize) -> Call {
    Call { method, url, json: serde_json::to_string(body).ok() }
}

fn route(session: &SessionId, route: &str, query: &impl Serialize) -> String {
    // The id may come from the address, so it must not be able to leave its path segment.
    let id: String = form_urlencoded::byte_serialize(session.as_str().as_bytes()).collect();
    format!("api/sessions/{id}{route}{}", query_string(query))
}

fn query_string(query: &impl Serialize) -> String {
    match serde_urlencoded::to_string(query) {
        Ok(pairs) if !pairs.is_empty() => format!("?{pairs}"),
        _ => String::new(),
    }
}

/// The outcome of `request`, given the response to its [`call`]. Images and streams are not read so.
pub fn decode(request: &Request, status: u16, body: &[u8]) -> Outcome {
    if !(200..300).contains(&status) {
        let typed = serde_json::from_slice::<ErrorBody>(body).map(|body| body.error);
        return Err(typed.unwrap_or_else(|_| failure(format!("The server answered {status}."))));
    }
    match request {
        Request::Sessions(_) => json(body).map(Answer::Sessions),
        Request::Session(_) => json(body).map(Answer::Session),
        Request::Rename(..) | Request::Delete(_) => Ok(Answer::Done),
        Request::Create => json(body).map(|Created { id }| Answer::Create(id)),
        Request::Steer(..) => json(body).map(Answer::Steer),
        Request::Page(..) => {
            let page = json(body)?;
            check(&page).map(|()| Answer::Page(page.into()))
        }
        Request::Locate(..) => json(body).map(Answer::Locate),
        Request::Search(..) => json(body).map(Answer::Search),
        Request::Piece(..) => json(body).map(Answer::Piece),
        Request::Highlight(_) => json(body).map(Answer::Highlight),
        Request::Font(_) => FontData::decode(body).map(Answer::Font).ok_or_else(unreadable),
        Request::Image(..) | Request::Stream(..) | Request::Replay(..) => Err(unreadable()),
    }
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

/// A failure that is not the server's own word.
pub fn failure(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, message)
}

fn unreadable() -> ApiError {
    failure("The server's answer could not be read.")
}

fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    serde_json::from_slice(body).map_err(|_| unreadable())
}

/// Windows rely on keys that are unique and in order, so a page must prove that first.
fn check(page: &Page) -> Result<(), ApiError> {
    if page.version != PAGE_VERSION {
        return Err(failure("The server speaks another version of Ringside. Reload the page."));
    }
    let range = page.source_range;
    let bounds = page.rows.iter().flat_map(|row| [row.raw_start, row.raw_end]);
    let in_order = [range.start].into_iter().chain(bounds).chain([range.end]).is_sorted();
    let sound = in_order
        && range.end.0 <= range.total_rows
        && page.rows.iter().all(|row| row.raw_start < row.raw_end);
    if sound { Ok(()) } else { Err(unreadable()) }
}
