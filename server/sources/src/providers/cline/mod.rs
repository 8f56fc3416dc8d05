//! Cline's sessions, and the tasks of its extension for VS Code and of that extension's forks.

mod sessions;
mod tasks;

pub use self::{sessions::Sessions, tasks::Tasks};
