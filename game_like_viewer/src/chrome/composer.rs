//! The composer: the prompt's box, the agent's status, Stop and Send.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    control::ControlKind,
    embedding::Features,
    input::Field,
    replay::Replay,
    screen::CssRect,
    steering::{SentCommands, SteerAction, Steering},
    transcript::Transcript,
};
use ringside_protocol::{AgentState, AgentStatus, Steer};
use ringside_typeset::{Color, Palette};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    pen::{Pen, SMALL},
    words,
};

/// The height is fixed, so that typing a longer prompt does not move the rows.
pub(super) const HEIGHT: f32 = 122.0;
const BUTTON_WIDTH: f32 = 76.0;

pub(super) fn draw(
    mut pen: Pen,
    features: Res<Features>,
    replay: Res<Replay>,
    sent: Res<SentCommands>,
    steering: Res<Steering>,
    transcript: Res<Transcript>,
) {
    if replay.is_some() || !transcript.is_workspace() {
        return;
    }
    pen.control("dock", "", pen.regions.dock, ControlKind::Panel);
    let mut content = pen.regions.dock_content();
    content.cut_bottom(4.0);
    let mut row = content.cut_bottom(TARGET).inflate(5.0, 0.0);
    pen.field(Field::Composer, "Write a prompt", &steering.draft.text, content);

    let steer = |action| Action::Steer(action);
    let label = if steering.is_working() { "Queue" } else { "Send" };
    let send =
        Button::worded("send", label, steering.can_send(&sent).then(|| steer(SteerAction::Send)));
    pen.button(send.prominent(true), row.cut_right(BUTTON_WIDTH));
    pen.button(stop_button(&steering), row.cut_right(BUTTON_WIDTH - 8.0));

    if let Some(target) = steering.target().filter(|_| steering.agents().len() > 1) {
        let label = format!("To {}", target.name);
        let picker = Button::worded("target", label, steer(SteerAction::CycleTarget)).outlined();
        let width = picker.width(&mut pen).min(row.width() / 2.0).max(TARGET);
        pen.button(picker, row.cut_left(width));
    }

    let (status, light) = status(&steering, *features, &pen.palette());
    pen.fill(row.cut_left(26.0).centred(8.0, 8.0), 4.0, light);
    let palette = pen.palette();
    match steering.target().filter(|agent| agent.folder.is_some() || agent.mode.is_some()) {
        Some(agent) => {
            let mut lines = row.inflate(0.0, -5.0);
            pen.text(&status, SMALL, lines.cut_top(17.0), palette.muted);
            draw_setting(&mut pen, lines, agent);
        }
        None => {
            let label = pen.paragraph(&status, SMALL, row.width());
            pen.clipped(row, |pen| pen.place(&label, row, 0.0, palette.muted));
        }
    }
    pen.control("agentStatus", status, row, ControlKind::Status);
}

/// The mode and the folder that a prompt would run in. A path loses its start before its end.
fn draw_setting(pen: &mut Pen, line: CssRect, agent: &AgentStatus) {
    let mode = agent.mode.as_ref().map(|mode| format!("{mode} mode"));
    let words = |folder: Option<String>| words::series([mode.clone(), folder]);
    let folder = agent.folder.as_deref().unwrap_or_default();
    let ends =
        folder.match_indices(['/', '\\']).skip(1).map(|(at, _)| format!("…{}", &folder[at..]));
    let mut shown = words(agent.folder.clone());
    for end in ends {
        let uncut = pen.line(&shown, SMALL, 2.0 * line.width());
        if pen.size(&uncut).width <= line.width() {
            break;
        }
        shown = words(Some(end));
    }
    pen.text(&shown, SMALL, line, pen.palette().text);
    pen.control("agentSetting", words(agent.folder.clone()), line, ControlKind::Status);
}

pub(super) fn stop_button(steering: &Steering) -> Button {
    let stop = steering.is_working().then_some(Action::from(Steer::Stop));
    Button::worded("stop", "Stop", stop).outlined()
}

fn status(steering: &Steering, features: Features, palette: &Palette) -> (String, Color) {
    let working = steering.agents().iter().find(|agent| agent.state == AgentState::Working);
    let Some(agent) = working.or(steering.target()) else {
        let words = match &steering.status {
            Some(status) if features.has_list && status.problem.is_none() => {
                "No agent. Start Ringside with --agent, --opencode or --realtime."
            }
            Some(_) => "No agent",
            None => "Connecting…",
        };
        return (words.to_owned(), palette.muted);
    };
    let is_asking = steering.status.as_ref().is_some_and(|status| !status.asks.is_empty());
    let (state, light) = match agent.state {
        AgentState::Working if is_asking => ("waits for your answer", palette.warm),
        AgentState::Working => ("is working…", palette.warm),
        AgentState::Idle => ("is ready", palette.accent),
        AgentState::Connecting => ("is starting…", palette.muted),
        AgentState::Down => ("is down, and will be tried again", palette.ember),
    };
    (format!("{} {state}", agent.name), light)
}
