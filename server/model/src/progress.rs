//! Where a session stands, going by its last rows.

use ringside_protocol::{Progress, Role, Step};

use crate::{
    calls::Calls,
    entry::{Call, Entry, Kind, Speech, labels},
    markup::{join, strip_ansi},
    text::one_line,
};

const TEXT_BYTES: usize = 280;
/// Tools that only say that the agent has finished.
const FINISHING_TOOLS: [&str; 4] = ["attempt_completion", "finish", "submit", "task_complete"];

/// A record's word on whether the turn is over, where rows alone could mislead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnSignal {
    /// More is to come.
    GoesOn,
    /// The agent has handed back to the user.
    Ended,
}

/// What the last of these rows say, unless none is part of a turn. `signal` is the last one among
/// their records, with the number of rows up to and with its record. A time that is not known is 0.
pub fn progress_of(rows: &[Entry], signal: Option<(usize, TurnSignal)>) -> Option<Progress> {
    let index = rows.iter().rposition(is_part_of_turn)?;
    let signal = signal.filter(|&(rows, _)| rows > index).map(|(_, signal)| signal);
    let (last, is_ended) = (&rows[index], signal == Some(TurnSignal::Ended));
    let step = match (last.role(), last.label.as_deref()) {
        _ if last.is_interruption() => Step::Stopped,
        (Role::ToolRun, _) if !is_ended => return Some(among_calls(&rows[..=index])),
        _ if is_ended && matches!(&last.kind, Kind::Outcome(result) if !result.refused) => {
            let reply = rows.iter().rfind(|row| matches!(row.role(), Role::User | Role::Assistant));
            let reply = reply.filter(|row| row.role() == Role::Assistant);
            return Some(progress(Step::Reply, reply.map_or("", |row| &row.text), last.at));
        }
        (_, Some(labels::SUBAGENT)) => Step::Thinking,
        _ if signal == Some(TurnSignal::GoesOn) => Step::Thinking,
        (Role::Error, _) => Step::Error,
        (Role::Assistant, Some(labels::PLAN)) => Step::Plan,
        (Role::Assistant, _) => Step::Reply,
        _ if is_ended => Step::Stopped,
        _ => Step::Thinking,
    };
    let is_said = matches!(step, Step::Error | Step::Plan | Step::Reply);
    Some(progress(step, if is_said { &last.text } else { "" }, last.at))
}

/// The progress of a call that has no result yet. `step` is that of a call which says nothing to the user.
pub fn progress_of_call(row: &Entry, step: Step) -> Option<Progress> {
    let call = call_in(row)?;
    Some(match call.speech {
        Some(Speech::Plan) => progress(Step::Plan, &row.text, row.at),
        Some(Speech::Question) => {
            let questions = row.text.split("\n\n").filter(|it| !it.starts_with("- **"));
            progress(Step::Question, &join(questions, " "), row.at)
        }
        None => {
            let tool = match step {
                Step::Permission => format!("Allow {}?", call.name),
                _ => format!("{}:", call.name),
            };
            let text = one_line(
                format!("{tool} {}", call.argument).trim_end_matches([' ', ':']),
                TEXT_BYTES,
            );
            Progress { text, ..progress(step, "", row.at) }
        }
    })
}

/// Progress whose text is the start of some Markdown, without its marks.
pub fn progress(step: Step, markdown: &str, at: Option<i64>) -> Progress {
    let start = strip_ansi(&markdown[..markdown.floor_char_boundary(4 * TEXT_BYTES)]);
    let mut text = String::new();
    for line in start.lines() {
        ringside_markdown::visit_shown(line, |shown, _| text.push_str(shown));
        let is_item =
            line.trim_start().starts_with(|c: char| "#-*".contains(c) || c.is_ascii_digit());
        text.truncate(text.trim_end().len());
        text.push_str(if is_item && !text.ends_with(['.', ':', '?', '·']) { " · " } else { " " });
    }
    let text = one_line(text.trim_end_matches([' ', '·']), TEXT_BYTES);
    Progress { step, text, since: at.unwrap_or(0) }
}

fn is_part_of_turn(row: &Entry) -> bool {
    let is_aside = matches!(row.role(), Role::System | Role::SkillAttached)
        && row.label.as_deref() != Some(labels::DELEGATED)
        && !row.is_interruption();
    !(row.undone || row.is_blank() || is_aside)
}

fn call_in(row: &Entry) -> Option<&Call> {
    if let Kind::Call(call) = &row.kind { Some(call) } else { None }
}

/// Calls run side by side, so the last row need not be the one that is waited for.
fn among_calls(rows: &[Entry]) -> Progress {
    let is_speech = |row: &Entry| is_part_of_turn(row) && row.role() != Role::ToolRun;
    let run = &rows[rows.iter().rposition(is_speech).map_or(0, |index| index + 1)..];
    let (calls, at) = (Calls::new(run), rows.iter().rev().find_map(|row| row.at));
    let open = (0..run.len()).filter(|&row| calls.partner(row).is_none());
    let open = open.filter_map(|row| progress_of_call(&run[row], Step::Running));
    match (run.iter().rev().find_map(call_in), open.max_by_key(|it| it.step != Step::Running)) {
        (Some(last), _) if FINISHING_TOOLS.contains(&&*last.name) => {
            progress(Step::Reply, &last.argument, at)
        }
        (_, Some(open)) if open.step != Step::Running => open,
        (_, Some(open)) => Progress { since: at.unwrap_or(0), ..open },
        (_, None) => progress(Step::Thinking, "", at),
    }
}
