//! Typed errors.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The body of every error response.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ErrorBody {
    /// What went wrong.
    pub error: ApiError,
}

/// A failure that a program can match on and a person can read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ApiError {
    /// The kind of failure.
    pub code: ErrorCode,
    /// One sentence that names the cause. It never quotes a transcript.
    pub message: String,
}

impl ApiError {
    /// An error of the given kind.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

/// The kinds of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// The request is malformed.
    BadRequest,
    /// The token, `Host` or `Origin` is missing or wrong.
    Unauthorized,
    /// There is no such transcript or route, or it belongs to someone else.
    NotFound,
    /// The transcript has no such object, as after its file shrank or was replaced.
    ObjectNotFound,
    /// Something is past a stated limit.
    TooLarge,
    /// The object was not read within the budget.
    Timeout,
    /// The source cannot be read. Codes from a newer server read as this one.
    #[serde(other)]
    Unavailable,
}

impl ErrorCode {
    /// The HTTP status that carries this code.
    pub fn status(self) -> u16 {
        match self {
            Self::BadRequest => 400,
            Self::Unauthorized => 401,
            Self::NotFound | Self::ObjectNotFound => 404,
            Self::TooLarge => 413,
            Self::Timeout | Self::Unavailable => 503,
        }
    }
}
