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
    voice::{Microphone, Voice},
};
use ringside_protocol::{AgentSetting, AgentState, AgentStatus, Steer, last_name};
use ringside_typeset::{Color, Palette};

use super::{agent_settings, regions::Regions, words};
use crate::widget::{
    Button, Icon, Node, SMALL, TARGET, TextView, Ui, column, dot, row, stack, text_field,
};

/// The height is fixed, so that typing a longer prompt does not move the rows.
pub(super) const HEIGHT: f32 = 122.0;
const SEND_WIDTH: f32 = 78.0;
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
    voice: Res<Voice>,
) {
    if replay.is_some() || transcript.steered_through().is_none() {
        return;
    }
    let palette = ui.palette();
    let (label, hint) = match steering.question() {
        Some(_) => ("Answer", "Or answer in your own words"),
        None => (if steering.is_working() { "Queue" } else { "Send" }, "Write a prompt"),
    };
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

    let Status { words: status, short, light } = status(&steering, *features, &palette);
    let words = match steering.target().filter(|it| it.folder.is_some() || it.mode.is_some()) {
        Some(agent) => column()
            .pad(0.0, 5.0)
            .child(
                TextView::line(status.clone(), SMALL, palette.muted)
                    .or_shorter([short.into()])
                    .node()
                    .height(17.0),
            )
            .child(setting(agent, &palette).grow()),
        None => TextView::paragraph(status.clone(), SMALL, palette.muted).node().clip(),
    };
    let buttons = Button::row()
        .child(send.at_end())
        .child(stop_button(&steering).at_end())
        .children(picker)
        .child(stack().width(26.0).child(dot(8.0, light)))
        .child(words.grow().status("agentStatus", status));
    let settings = steering.target().and_then(agent_settings::offer).map(|offer| {
        Button::new("agentSettings", "Mode, model and commands", offer).icon(Icon::More)
    });
    let can_talk = features.has_list && steering.agents().iter().any(|agent| agent.abilities.voice);
    let talk = can_talk.then(|| {
        let toggle = Action::SetVoice(voice.is_none().then_some(Microphone::Starting));
        Button::toggle("talk", "Talk", toggle, voice.is_some()).icon(Icon::Microphone)
    });
    let extras: Vec<_> =
        settings.into_iter().chain(talk).map(|it| it.outlined().wide(TARGET)).collect();
    let overhang = if extras.is_empty() { 0.0 } else { -Button::INSET };
    let draft = text_field(Field::Composer, hint, &steering.draft.text, &overlay, &palette);
    let draft = row().padding([0.0, overhang, 0.0, 0.0]).child(draft.grow()).children(extras);
    let content = column().padding([0.0, 0.0, 4.0, 0.0]).child(draft.grow()).child(buttons);
    regions.show_in_dock(&mut ui, content);
}

/// The mode, the model and the folder that a prompt would run in. A path loses its start before its end.
fn setting<'a>(agent: &AgentStatus, palette: &Palette) -> Node<'a> {
    let mode = agent.mode.as_ref().map(|mode| format!("{mode} mode"));
    let model = agent.setting(AgentSetting::MODEL).map(|it| it.current_name().to_owned());
    let words = |folder: Option<String>| words::series([mode.clone(), model.clone(), folder]);
    let folder = agent.folder.as_deref().unwrap_or_default();
    let shorter = words::path_ends(folder).map(|end| words(Some(end)));
    let last = words::series([mode.clone(), Some(last_name(folder).into())]);
    let whole = words(agent.folder.clone());
    TextView::line(whole.clone(), SMALL, palette.text)
        .or_shorter(shorter.chain([last]))
        .node()
        .status("agentSetting", whole)
}

pub(super) fn stop_button<'a>(steering: &Steering) -> Node<'a> {
    let stop = steering.is_working().then_some(Action::from(Steer::Stop));
    Button::worded("stop", "Stop", stop).outlined().wide(STOP_WIDTH)
}

struct Status {
    words: String,
    /// For where the words have no room.
    short: &'static str,
    light: Color,
}

fn status(steering: &Steering, features: Features, palette: &Palette) -> Status {
    let working = steering.agents().iter().find(|agent| agent.state == AgentState::Working);
    let Some(agent) = working.or(steering.target()) else {
        let words = match &steering.status {
            Some(status) if features.has_list && status.problem.is_none() => {
                "No agent. Start Ringside with --agent, --opencode or --realtime."
            }
            Some(_) => "No agent",
            None => "Connecting…",
        };
        return Status { words: words.to_owned(), short: words, light: palette.muted };
    };
    let is_asking = steering.status.as_ref().is_some_and(|status| !status.asks.is_empty());
    let (state, short, light) = match agent.state {
        AgentState::Working if is_asking => ("waits for your answer", "Needs you", palette.warm),
        AgentState::Working => ("is working…", "Working…", palette.warm),
        AgentState::Idle => ("is ready", "Ready", palette.accent),
        AgentState::Connecting => ("is starting…", "Starting…", palette.muted),
        AgentState::Down => ("is down, and will be tried again", "Down", palette.ember),
    };
    Status { words: format!("{} {state}", agent.name), short, light }
}
