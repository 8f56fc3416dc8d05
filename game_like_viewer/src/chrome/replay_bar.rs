//! The replay bar.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    replay::{Replay, ReplayAction, SPEEDS},
    steering::Steering,
};

use super::{composer, regions::Regions, tracks};
use crate::widget::{Button, Icon, SMALL, TARGET, TextView, Ui, column, row};

pub(super) const HEIGHT: f32 = 2.0 * TARGET + 4.0;

pub(super) fn draw(
    mut ui: Ui,
    regions: Res<Regions>,
    replay: Res<Replay>,
    steering: Res<Steering>,
) {
    let Some(replay) = &replay.0 else { return };
    let time = replay.current().and_then(|index| replay.progress.events[index].at);
    let caption =
        time.map_or("Replay".to_owned(), |at| format!("Replay · {}", ui.calendar().time(at)));
    let caption =
        TextView::line(caption, SMALL, ui.palette().muted).node().height(24.0).align(0.0, 0.0);

    let act = Action::Replay;
    let (label, icon) = if replay.playing { ("Pause", Icon::Pause) } else { ("Play", Icon::Play) };
    let speed = format!("{}x", SPEEDS[replay.speed]);
    let transport = [
        Button::new("play", label, act(ReplayAction::TogglePlay)).icon(icon).prominent(true),
        Button::new("step", "Step", act(ReplayAction::Step)).icon(Icon::Step),
        Button::new("speed", format!("Speed: {speed}"), act(ReplayAction::CycleSpeed)).text(speed),
        Button::new("instant", "Play it all at once", act(ReplayAction::Seek(1.0)))
            .icon(Icon::Skip),
    ];
    let events =
        Button::toggle("events", "Events", act(ReplayAction::ToggleEvents), replay.inspecting);
    let close = Button::new("replayClose", "End the replay", act(ReplayAction::Close));
    let buttons = Button::row()
        .children(transport.map(|button| button.wide(TARGET)))
        .child(
            row().at_end().child(events.text("Events").wide(76.0)).child(close.icon(Icon::Close)),
        )
        .children(steering.is_working().then(|| composer::stop_button(&steering).at_end()));
    let timeline = tracks::timeline().height(TARGET).child(caption);
    regions.show_in_dock(&mut ui, column().child(timeline).child(buttons));
}
