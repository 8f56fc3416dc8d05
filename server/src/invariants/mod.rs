//! What must hold for any bytes at all. The tests and the fuzz targets call the same checks, each of
//! which panics if it is broken.

mod answers;
mod events;
mod files;
mod rows;

use std::sync::LazyLock;

use tokio::runtime::Runtime;

pub use self::{answers::check_answers, events::check_events, files::check_file};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("a runtime starts"));
