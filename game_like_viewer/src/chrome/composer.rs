//! The composer: the prompt's box, the agent's status, Stop and Send.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    embedding::Features,
    input::Field,
    replay::Replay,
    steering::{SentCommands, SteerAction, Steering},
    transcript::OpenTranscript,
    view::Overlay,
};
use ringside_protocol::{AgentState, AgentStatus, Steer};
use ringside_typeset::{Color, Palette};

use super::{regions::Regions, words};
use crate::widget::{Button, Node, SMALL, TARGET, TextView, Ui, column, dot, stack, text_field};

/// The height is fixed, so that typing a longer prompt does not move the rows.
pub(super) const HEIGHT: f32 = 122.0;
const SEND_WIDTH: f32 = 76.0;
const STOP_WIDTH: f32 = 68.0;

pub(super) fn draw(
    mut ui: Ui,
    features: Res<Features>,
    overlay: Res<Overlay>,
    regions: Res<Regions>,
    replay: Res<Replay>,
    sent: Res<SentCommands>,
    steering: Res<Steering>,
    transcript: Res<OpenTranscript>,
) {
    if replay.is_some() || !transcript.is_workspace() {
        return;
    }
    let palette = ui.palette();
    let label = if steering.is_working() { "Queue" } else { "Send" };
    let action = steering.can_send(&sent).then_some(Action::Steer(SteerAction::Send));
    let send = Button::worded("send", label, action).prominent(true).wide(SEND_WIDTH);

    let picker = steering.target().filter(|_| steering.agents().len() > 1).map(|target| {
        let (label, action) =
            (format!("To {}", target.name), Action::Steer(SteerAction::CycleTarget));
        let picker = Button::worded("target", label, action).outlined().node();
        let room = regions.dock_content().width() + 2.0 * Button::INSET - SEND_WIDTH - STOP_WIDTH;
        let needed = picker.measure(&mut ui, regions.column.width()).width;
        picker.width(needed.min(room / 2.0).max(TARGET))
    });

    let (status, light) = status(&steering, *features, &palette);
    let words = match steering.target().filter(|it| it.folder.is_some() || it.mode.is_some()) {
        Some(agent) => column()
            .pad(0.0, 5.0)
            .child(TextView::line(status.clone(), SMALL, palette.muted).node().height(17.0))
            .child(setting(agent, &palette).grow()),
        None => TextView::paragraph(status.clone(), SMALL, palette.muted).node().clip(),
    };
    let buttons = Button::row()
        .child(send.at_end())
        .child(stop_button(&steering).at_end())
        .children(picker)
        .child(stack().width(26.0).child(dot(8.0, light)))
        .child(words.grow().status("agentStatus", status));
    let draft =
        text_field(Field::Composer, "Write a prompt", &steering.draft.text, &overlay, &palette);
    let content = column().padding([0.0, 0.0, 4.0, 0.0]).child(draft.grow()).child(buttons);
    regions.show_in_dock(&mut ui, content);
}

/// The mode and the folder that a prompt would run in. A path loses its start before its end.
fn setting<'a>(agent: &AgentStatus, palette: &Palette) -> Node<'a> {
    let mode = agent.mode.as_ref().map(|mode| format!("{mode} mode"));
    let words = |folder: Option<String>| words::series([mode.clone(), folder]);
    let folder = agent.folder.as_deref().unwrap_or_default();
    let ends = folder.match_indices(['/', '\\']).skip(1);
    let shorter = ends.map(|(at, _)| words(Some(format!("…{}", &folder[at..]))));
    let whole = words(agent.folder.clone());
    TextView::line(whole.clone(), SMALL, palette.text)
        .or_shorter(shorter)
        .node()
        .status("agentSetting", whole)
}

pub(super) fn stop_button<'a>(steering: &Steering) -> Node<'a> {
    let stop = steering.is_working().then_some(Action::from(Steer::Stop));
    Button::worded("stop", "Stop", stop).outlined().wide(STOP_WIDTH)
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
