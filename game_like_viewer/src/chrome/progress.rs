//! A session's state, in a colour and in words.

use ringside_protocol::{Progress, SessionState, SessionSummary, Step};
use ringside_typeset::{Calendar, Color, Palette};

use super::words::duration;

const MINUTE: i64 = 60_000;
/// A shorter silence is nothing to remark on.
const NOTABLE_SILENCE: i64 = 2 * MINUTE;

/// The heading that a session stands under on Home, if it calls for attention.
pub(super) fn heading(summary: &SessionSummary) -> Option<&'static str> {
    Some(match summary.state.filter(|_| summary.attention)? {
        SessionState::NeedsYou => "Needs you",
        SessionState::Working => "Working",
        SessionState::Done | SessionState::Failed => "Finished, unread",
    })
}

/// The colour of its dot, and what a screen reader calls that.
pub(super) fn light(summary: &SessionSummary, palette: &Palette) -> Option<(Color, &'static str)> {
    match (summary.state, summary.attention) {
        (Some(SessionState::Working), _) => Some((palette.accent, "working")),
        (Some(SessionState::NeedsYou), true) => Some((palette.warm, "needs you")),
        (Some(SessionState::Failed), true) => Some((palette.ember, "failed")),
        (Some(SessionState::Done), true) => Some((palette.muted, "unread")),
        _ => None,
    }
}

/// How long it has been so, as far as that is known.
pub(super) fn timing(&Progress { step, since, .. }: &Progress, calendar: Calendar) -> String {
    let elapsed = (calendar.now)().saturating_sub(since);
    let minutes = duration(elapsed / MINUTE * MINUTE);
    match step.state() {
        SessionState::NeedsYou if elapsed < MINUTE => "just now".into(),
        SessionState::NeedsYou => format!("waiting {minutes}"),
        SessionState::Working if elapsed < NOTABLE_SILENCE => String::new(),
        SessionState::Working => format!("no output for {minutes}"),
        SessionState::Done | SessionState::Failed => calendar.day_and_clock(since),
    }
}

/// What it asks, does or has said.
pub(super) fn words(Progress { step, text, .. }: &Progress) -> String {
    match (step, text.as_str()) {
        (Step::Thinking, _) => "Thinking…".into(),
        (Step::Plan, "") => "Proposes a plan".into(),
        (Step::Plan, _) => format!("Proposes a plan: {text}"),
        (Step::Question, "") => "Asks a question".into(),
        (Step::Error, _) => format!("Failed: {text}"),
        (Step::Reply | Step::Stopped, "") => "Finished".into(),
        _ => text.clone(),
    }
}
