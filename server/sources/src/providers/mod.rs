//! The providers that Ringside ships. Each is one file, and one line in the list below.

mod aider;
mod atif;
pub mod blocks;
mod captures;
pub mod chatgpt;
mod claude_ai;
mod claude_code;
mod cline;
mod codex;
mod common;
mod copilot_cli;
mod cursor;
mod gemini_cli;
mod gemini_contents;
mod gemini_parts;
mod goose;
mod messages;
mod openclaw;
mod opencode;
mod openhands;
mod pi;
mod qwen;
pub mod ringside;
mod snapshots;
mod swe_agent;
mod vscode;

use crate::provider::Provider;

/// In the order in which they are asked. One whose records resemble another's comes before that.
pub(crate) const BUILT_IN: &[&dyn Provider] = &[
    &qwen::Qwen,
    &claude_code::stream::ClaudeStream,
    &claude_code::ClaudeCode,
    &codex::Codex,
    &codex::exec::CodexExec,
    &gemini_cli::GeminiCli,
    &copilot_cli::CopilotCli,
    &vscode::CopilotChat,
    &cursor::Transcripts,
    &cursor::Composers,
    &opencode::OpenCode,
    &cline::Sessions,
    &cline::Tasks,
    &pi::Pi,
    &openclaw::OpenClaw,
    &goose::Goose,
    &openhands::OpenHands,
    &aider::Aider,
    &atif::Atif,
    &swe_agent::SweAgent,
    &chatgpt::ChatGpt,
    &claude_ai::ClaudeAi,
    &gemini_contents::GeminiContents,
    &ringside::Ringside,
    &messages::Messages,
    &captures::Captures,
    &snapshots::Snapshots,
];
