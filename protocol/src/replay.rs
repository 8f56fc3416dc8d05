//! Replay. The server runs the reducers and streams [`LiveEvent`](crate::LiveEvent)s, so a replay
//! looks to the viewer like a live transcript, and neither end keeps anything between requests.

use serde::{Deserialize, Serialize};

use crate::{Ask, is_default};

/// The parameters of the `replay` route. With neither `position` nor `fraction` it starts before
/// the first event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(deny_unknown_fields)]
pub struct ReplayQuery {
    /// Start with this event applied, and all before it.
    pub position: Option<String>,
    /// Start at about this share of the events; 1 is the end.
    pub fraction: Option<f64>,
    /// Play on at this multiple of real time. Without it, the stream ends after the first picture.
    pub speed: Option<f64>,
}

/// Where a replay is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ReplayProgress {
    /// The last event applied; absent before the first.
    #[serde(skip_serializing_if = "is_default")]
    pub position: Option<String>,
    /// About what share of the events that is.
    pub fraction: f64,
    /// That event as it was recorded, indented and cut short if it is long.
    pub detail: String,
    /// That event and a few on either side of it, in order.
    pub events: Vec<EventSummary>,
    /// Whether this is the last thing that the stream says: it has no speed, or no more events.
    pub last: bool,
    /// The request or question that an agent was waiting on.
    #[serde(skip_serializing_if = "is_default")]
    pub ask: Option<Ask>,
}

/// One line of a replay's event list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventSummary {
    /// Names the event in a [`ReplayQuery`].
    pub position: String,
    /// When it happened, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// Its source and type, such as `opencode · message.part.delta`.
    pub label: String,
}
