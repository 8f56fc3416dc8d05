//! Random names and tokens.

use ringside_model::error::{Result, unavailable};

/// 128 random bits, in hexadecimal digits.
pub fn new_secret() -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|it| unavailable(format!("No random bytes: {it}.")))?;
    Ok(hex::encode(secret))
}
