//! Hashes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use sha2::{Digest, Sha256};

/// The first `digits` hexadecimal digits of the SHA-256 of `bytes`. Ids are made from this.
pub fn digest(bytes: &[u8], digits: usize) -> String {
    hex::encode(&Sha256::digest(bytes)[..digits / 2])
}

/// Tells one state of something from another. It may differ between builds, so only a cache keeps it.
pub fn fingerprint(state: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(state)
}
