//! How Ringside reads Markdown. The typesetter and the server's search both go through this, so
//! that Find finds what is on screen.

mod prepare;
mod words;

pub use prepare::{Prepared, code_spans};
pub use words::visit_shown;
