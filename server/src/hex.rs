//! Hashes and secrets, in hexadecimal digits.

use sha2::{Digest, Sha256};

use crate::error::{Result, unavailable};

/// The first `digits` hexadecimal digits of the SHA-256 of `bytes`.
pub fn digest(bytes: &[u8], digits: usize) -> String {
    hex(&Sha256::digest(bytes)[..digits / 2])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// 128 random bits.
pub fn new_secret() -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|it| unavailable(format!("No random bytes: {it}.")))?;
    Ok(hex(&secret))
}
