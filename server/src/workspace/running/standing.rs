//! How a running workspace stands, kept where the list can read it without waiting.

use ringside_agents::{TurnEnd, is_outage};
use ringside_history::Steered;
use ringside_model::{
    markup::join,
    progress::{TurnSignal, progress_of},
    sync::lock,
    text::title_of,
    transcript::now,
};
use ringside_protocol::{Progress, SessionId, Step};

use super::{State, Workspace};

/// A streaming reply moves the time of the progress in steps, so that the list does not change with each word.
const STEP_MILLISECONDS: i64 = 10_000;
/// A program that posts events does not say when it has ended.
const SILENCE_MILLISECONDS: i64 = 600_000;

#[derive(Clone, Default)]
pub struct Standing {
    pub steered: Steered,
    /// The log that it goes on with.
    pub continues: Option<SessionId>,
    /// The native ids of its connected agents' sessions.
    pub sessions: Vec<String>,
    /// The number of events that this is of, and when the last came.
    heard: Option<(u64, i64)>,
    /// The id of the first open ask.
    ask: Option<String>,
}

impl Workspace {
    pub fn standing(&self) -> Standing {
        lock(&self.standing).clone()
    }

    pub(super) fn note_standing(&self, State { capture, group, folder, .. }: &State) {
        let (timeline, standing) = (capture.timeline(), &mut *lock(&self.standing));
        let heard_at = match standing.heard {
            None => 0,
            Some((events, at)) if events == timeline.events => at,
            Some(_) => now() / STEP_MILLISECONDS * STEP_MILLISECONDS,
        };
        let of_rows = |signal: Option<TurnSignal>| {
            let mut held = (0..timeline.count()).rev().map_while(|index| timeline.rows(index));
            held.find_map(|rows| {
                // An outage that cost a turn is known by that turn's end. Any other fails nothing.
                let last = rows.iter().rposition(|row| !is_outage(row))?;
                progress_of(&rows[..=last], signal.map(|it| (usize::MAX, it)))
            })
        };
        let progress = match (group.first_ask(), &group.ended) {
            (Some(ask), _) if standing.ask.as_ref() == Some(&ask.id) => {
                standing.steered.progress.take()
            }
            (Some(ask), _) => {
                let step = if ask.takes_text { Step::Question } else { Step::Permission };
                let subject = ask.detail.lines().next().filter(|_| step == Step::Permission);
                let text = title_of(&join([&*ask.title, subject.unwrap_or_default()], " "));
                Some(Progress { step, text, since: now() })
            }
            _ if group.is_in_turn() => {
                let since = heard_at.max(group.prompted_at.unwrap_or(0));
                let running =
                    of_rows(Some(TurnSignal::GoesOn)).filter(|it| it.step == Step::Running);
                let step = if running.is_some() { Step::Running } else { Step::Thinking };
                Some(Progress { step, text: running.map(|it| it.text).unwrap_or_default(), since })
            }
            (_, Some((at, TurnEnd::Failed(cause)))) if heard_at <= *at => {
                Some(Progress { step: Step::Error, text: title_of(cause), since: *at })
            }
            (_, Some((at, _))) => of_rows(Some(TurnSignal::Ended))
                .map(|it| Progress { since: it.since.max(*at), ..it }),
            _ => {
                let is_fed = now() - heard_at < SILENCE_MILLISECONDS
                    && capture.queue.resume_points.is_empty();
                of_rows((!is_fed).then_some(TurnSignal::Ended))
            }
        };
        let resume_points = capture.queue.resume_points.values().filter(|_| group.is_connected());
        *standing = Standing {
            steered: Steered {
                workspace: self.id().clone(),
                progress,
                prompted_at: group.prompted_at,
            },
            continues: folder.as_ref().and_then(|folder| folder.continues.clone()),
            sessions: resume_points.map(|it| it.session.clone()).collect(),
            heard: Some((timeline.events, heard_at)),
            ask: group.first_ask().map(|ask| ask.id.clone()),
        };
    }
}
