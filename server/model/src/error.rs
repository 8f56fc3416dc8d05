//! Short ways to make the protocol's typed errors.

use ringside_protocol::{ApiError, ErrorCode, limits::READ_BUDGET};

/// A result whose error can go to a client as it is.
pub type Result<T, E = ApiError> = std::result::Result<T, E>;

/// The request is malformed, or does not apply.
pub fn bad_request(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::BadRequest, message)
}

/// The request has a cursor that no answer gave.
pub fn bad_cursor() -> ApiError {
    bad_request("The cursor is not valid.")
}

/// What the request names does not exist.
pub fn not_found(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::NotFound, message)
}

/// Something is past a stated limit.
pub fn too_large(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::TooLarge, message)
}

/// A file or the store cannot be used.
pub fn unavailable(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, message)
}

/// There is no such transcript, or it is someone else's.
pub fn no_transcript() -> ApiError {
    not_found("There is no such transcript.")
}

/// The transcript has no such object.
pub fn no_object() -> ApiError {
    ApiError::new(
        ErrorCode::ObjectNotFound,
        "This part of the transcript does not exist. Its file may have shrunk or been replaced.",
    )
}

/// A read took longer than its budget.
pub fn timeout() -> ApiError {
    let seconds = READ_BUDGET.as_secs();
    ApiError::new(ErrorCode::Timeout, format!("The transcript was not read within {seconds} s."))
}

/// The store took longer than the budget of a read.
pub fn store_timeout() -> ApiError {
    let seconds = READ_BUDGET.as_secs();
    ApiError::new(ErrorCode::Timeout, format!("The store did not answer within {seconds} s."))
}
