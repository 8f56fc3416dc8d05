//! Which sessions call for their owner's attention, and what their summaries say of that.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use ringside_model::{hash::fingerprint, sync::lock, transcript::now};
use ringside_protocol::{
    Continuation, Progress, SessionId, SessionState, SessionSummary, Step,
    limits::SESSIONS_PER_PAGE,
};

use crate::{history::History, list::EXAMINED_PER_PAGE, session::Sessions, table::Item};

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
/// After so long without a record, an agent that was working has most likely been closed.
const WORKING_TIME: i64 = 2 * HOUR;
/// A question outlasts a weekend. Nothing older calls for attention.
pub const WAITING_TIME: i64 = 72 * HOUR;
const UNREAD_TIME: i64 = 24 * HOUR;
/// Some logs date their records to the second.
const CLOCK_SLACK: i64 = 1000;

/// What is known of sessions beside their records.
#[derive(Default, PartialEq)]
pub struct Reports {
    /// What agents' hooks have last said, by native id.
    pub hooks: HashMap<String, Progress>,
    /// The workspaces that are running, by their own id or that of the log which they continue.
    pub steered: HashMap<SessionId, Steered>,
    /// The native ids of the sessions that those drive, whose logs would show the same again.
    pub driven: HashSet<String>,
    /// The time of the last progress that was read.
    pub read: HashMap<SessionId, i64>,
}

/// How a running workspace stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steered {
    /// Its id.
    pub workspace: SessionId,
    /// Its progress, unless it has had no turn.
    pub progress: Option<Progress>,
    /// When it last gave an agent a prompt.
    pub prompted_at: Option<i64>,
}

/// The last look at the sessions that call for attention.
#[derive(Default)]
pub(crate) struct LastLook {
    /// The table's revision, and the minute.
    of: Option<(u64, i64)>,
    sessions: Arc<[SessionSummary]>,
}

impl Reports {
    /// Brings a summary's state from what its records say to what is known now.
    pub(crate) fn apply(&self, summary: &mut SessionSummary, now: i64) {
        let (steered, recorded) = (self.steered.get(&summary.id), summary.progress.take());
        let own = steered.and_then(|it| it.progress.clone());
        let is_own_turn = own.as_ref().is_some_and(|it| it.step.is_in_turn());
        let is_live = !summary.archived && (!summary.stored || summary.workspace);
        let progress = match own {
            Some(_) if is_own_turn || summary.workspace => own,
            _ if summary.stored || summary.archived => recorded.map(stopped),
            _ => {
                let hook = summary.native_id.as_ref().and_then(|id| self.hooks.get(id));
                let word = hook.into_iter().chain(&own).max_by_key(|it| it.since);
                let latest = recorded.map(|recorded| with_later_word(recorded, word));
                latest.map(|it| if has_lapsed(&it, summary, now) { stopped(it) } else { it })
            }
        };
        summary.continuation = steered.filter(|_| !summary.workspace).map(|it| {
            let answered_at = summary.updated_at.saturating_add(CLOCK_SLACK);
            let is_ahead = !is_own_turn && it.prompted_at.is_some_and(|at| at > answered_at);
            Continuation { workspace: it.workspace.clone(), is_ahead }
        });
        let is_repeat = steered.is_none()
            && summary.native_id.as_ref().is_some_and(|id| self.driven.contains(id));
        let is_news = |it: &Progress| {
            let is_read = self.read.get(&summary.id).is_some_and(|&read| read >= it.since);
            match it.step {
                Step::Thinking | Step::Running => true,
                Step::Question | Step::Plan | Step::Permission => !is_read,
                Step::Reply | Step::Error => !is_read && now.saturating_sub(it.since) < UNREAD_TIME,
                Step::Stopped => false,
            }
        };
        summary.attention =
            is_live && !summary.subagent && !is_repeat && progress.as_ref().is_some_and(is_news);
        summary.set_progress(progress);
        // An import is a copy of something that is over.
        summary.state = summary.state.or((!is_live).then_some(SessionState::Done));
    }
}

/// What a hook or a workspace says holds until the next row. A log that agrees has better words.
fn with_later_word(recorded: Progress, word: Option<&Progress>) -> Progress {
    let Some(word) = word.filter(|word| word.since >= recorded.since) else { return recorded };
    match (word.step.state(), recorded.step) {
        (state, step) if state == step.state() => recorded,
        (SessionState::Done, Step::Error) => recorded,
        (SessionState::Done, Step::Plan) if word.step == Step::Reply => recorded,
        // Work in the background does not undo the end of a turn.
        (SessionState::Working, step) if !step.is_in_turn() => recorded,
        _ => word.clone(),
    }
}

fn has_lapsed(progress: &Progress, summary: &SessionSummary, now: i64) -> bool {
    match progress.step.state() {
        SessionState::Working => {
            now.saturating_sub(progress.since.max(summary.updated_at)) > WORKING_TIME
        }
        _ => now.saturating_sub(progress.since) > WAITING_TIME,
    }
}

fn stopped(progress: Progress) -> Progress {
    match progress.step.is_in_turn() {
        true => Progress { step: Step::Stopped, text: String::new(), ..progress },
        false => progress,
    }
}

impl History {
    /// Takes in what is known beside the records.
    pub fn set_reports(&self, reports: Reports) {
        let mut known = lock(&self.reports);
        if **known != reports {
            *known = Arc::new(reports);
            drop(known);
            self.note_change();
        }
    }

    /// Differs once a session has begun or ceased to call for attention, or does so in another state.
    pub fn attention_state(&self, sessions: &dyn Sessions) -> u64 {
        let state = |it: &SessionSummary| {
            let waited = it.progress.as_ref().filter(|_| it.state != Some(SessionState::Working));
            fingerprint((&it.id, it.state, waited))
        };
        self.attention(sessions).iter().map(state).fold(0, u64::wrapping_add)
    }

    /// Those that need the user, longest waiting first, then those that work, then the unread, latest first.
    pub(crate) fn attention(&self, sessions: &dyn Sessions) -> Arc<[SessionSummary]> {
        let (now, mut last) = (now(), lock(&self.last_look));
        let of = Some((self.table().revision, now / MINUTE));
        if last.of != of {
            *last = LastLook { of, sessions: self.look_for_attention(sessions, now).into() };
        }
        last.sessions.clone()
    }

    fn look_for_attention(&self, sessions: &dyn Sessions, now: i64) -> Vec<SessionSummary> {
        let (reports, earliest) = (lock(&self.reports).clone(), now - WAITING_TIME);
        let recent = self.table().since(earliest).into_iter().map(|it| self.dated(sessions, it));
        let recent = recent.filter(|item| item.date >= Some(earliest)).take(EXAMINED_PER_PAGE);
        let steered = reports.steered.keys().filter_map(|id| self.table().get(id).cloned());
        let items: HashMap<_, _> =
            recent.chain(steered).map(|it| (it.id.clone(), self.described(sessions, it))).collect();
        let mut of_subagents = HashMap::<_, i64>::new();
        for subagent in items.values().filter_map(|it| it.summary()).filter(|it| it.subagent) {
            let latest = of_subagents.entry(subagent.parent.as_ref()).or_default();
            *latest = subagent.updated_at.max(*latest);
        }
        let is_listed =
            |item: &&Arc<Item>| item.description.as_ref().is_some_and(|it| it.is_listed);
        let mut found: Vec<_> = (items.values().filter(is_listed))
            .map(|item| self.present(sessions, item))
            .filter(|summary| summary.attention)
            .collect();
        for SessionSummary { id, progress, state, .. } in &mut found {
            // An agent that waits for a subagent is not silent while that one writes.
            if let (Some(progress), Some(SessionState::Working)) = (progress, state) {
                progress.since = progress.since.max(*of_subagents.get(&Some(id)).unwrap_or(&0));
            }
        }
        found.sort_by_cached_key(|it| (order(it), it.id.clone()));
        found.truncate(SESSIONS_PER_PAGE);
        found
    }
}

/// Those that work are in the order in which they began, so that they do not keep changing places.
fn order(summary: &SessionSummary) -> (u8, i64, Reverse<Option<i64>>) {
    let since = summary.progress.as_ref().map(|it| it.since);
    match summary.state {
        Some(SessionState::NeedsYou) => (0, since.unwrap_or(0), Reverse(None)),
        Some(SessionState::Working) => (1, 0, Reverse(summary.started_at)),
        _ => (2, 0, Reverse(since)),
    }
}

/// Differs each minute for as long as a reader is shown how long something has taken.
pub(crate) fn clock_state(attention: &[SessionSummary]) -> Option<i64> {
    let is_timed =
        |it: &SessionSummary| it.progress.as_ref().is_some_and(|it| it.step.is_in_turn());
    attention.iter().any(is_timed).then(|| now() / MINUTE)
}
