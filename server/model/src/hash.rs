//! The hash that ids are made from.

use sha2::{Digest, Sha256};

/// The first `digits` hexadecimal digits of the SHA-256 of `bytes`.
pub fn digest(bytes: &[u8], digits: usize) -> String {
    hex::encode(&Sha256::digest(bytes)[..digits / 2])
}
