//! What must hold for any bytes at all. The tests and the fuzz targets call the same checks, each of
//! which panics if it is broken.

mod events;
mod files;
mod rows;

pub use self::{events::check_events, files::check_file};
