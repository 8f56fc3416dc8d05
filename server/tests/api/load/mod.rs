//! The server under load and faults: bounded memory, typed errors, recovery, and no loss.

mod bodies;
mod bucket;
#[cfg(target_os = "linux")]
mod full_disk;
mod headers;
#[cfg(target_os = "linux")]
mod memory;
mod outage;
mod retries;
mod sign_in;
