//! Short ways to make the protocol's typed errors.

use ringside_protocol::{ApiError, ErrorCode, limits::READ_BUDGET};

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

pub fn bad_request(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::BadRequest, message)
}

pub fn not_found(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::NotFound, message)
}

pub fn too_large(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::TooLarge, message)
}

pub fn unavailable(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, message)
}

pub fn no_transcript() -> ApiError {
    not_found("There is no such transcript.")
}

pub fn no_object() -> ApiError {
    ApiError::new(
        ErrorCode::ObjectNotFound,
        "This part of the transcript does not exist. Its file may have shrunk or been replaced.",
    )
}

pub fn timeout() -> ApiError {
    let seconds = READ_BUDGET.as_secs();
    ApiError::new(ErrorCode::Timeout, format!("The transcript was not read within {seconds} s."))
}

pub fn store_timeout() -> ApiError {
    let seconds = READ_BUDGET.as_secs();
    ApiError::new(ErrorCode::Timeout, format!("The store did not answer within {seconds} s."))
}
