//! The providers that Ringside ships. Each is one file, and one line in the list below.

pub mod blocks;
mod captures;
pub mod chatgpt;
mod claude_code;
mod codex;
mod gemini;
mod messages;
mod opencode;
pub mod ringside;
mod snapshots;

use crate::provider::Provider;

/// In the order in which they are asked.
pub(crate) const BUILT_IN: &[&dyn Provider] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &opencode::OpenCodeExports,
    &chatgpt::ChatGpt,
    &ringside::Ringside,
    &messages::Messages,
    &captures::Captures,
    &snapshots::Snapshots,
];
