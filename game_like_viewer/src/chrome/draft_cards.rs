//! The cards that belong to what the user is about to say: the microphone, images and commands.

use ringside_components::{
    action::Action,
    control::ControlKind,
    steering::{SteerAction, Steering},
    voice::Microphone,
};
use ringside_typeset::Palette;

use super::{agent_settings, words};
use crate::widget::{BODY, Button, Node, SMALL, TARGET, TextView, column, dot, row, space, stack};

const SHOWN_COMMANDS: usize = 5;

fn one_line_card<'a>(name: &'static str, palette: &Palette) -> Node<'a> {
    row().height(TARGET + 4.0).padding([0.0, 2.0, 0.0, 14.0]).floating(name, palette.border)
}

pub(super) fn microphone<'a>(microphone: Microphone, palette: &Palette) -> Node<'a> {
    let (words, light, toggle) = match microphone {
        Microphone::Starting => ("Starting the microphone…", palette.muted, None),
        Microphone::On => {
            ("The microphone is on", palette.ember, Some(("Mute", Microphone::Muted)))
        }
        Microphone::Muted => ("Muted", palette.muted, Some(("Unmute", Microphone::On))),
    };
    let toggle =
        toggle.map(|(label, next)| Button::worded("mute", label, Action::SetVoice(Some(next))));
    one_line_card("voiceCard", palette)
        .child(stack().width(18.0).child(dot(10.0, light).align(0.0, 0.5)))
        .child(TextView::line(words, BODY, palette.text).node().grow().status("microphone", words))
        .children(toggle)
        .child(Button::worded("hangUp", "End", Action::SetVoice(None)).outlined())
}

pub(super) fn images<'a>(steering: &Steering, palette: &Palette) -> Option<Node<'a>> {
    let count = Some(steering.images.len() as u64).filter(|&count| count > 0)?;
    let words = format!("{} will go with the prompt", words::count(count, "image"));
    Some(
        one_line_card("imagesCard", palette)
            .child(
                TextView::line(words.clone(), SMALL, palette.text)
                    .node()
                    .grow()
                    .status("images", words),
            )
            .child(Button::worded("dropImages", "Remove", Action::Steer(SteerAction::DropImages))),
    )
}

pub(super) fn commands<'a>(steering: &Steering, room: f32, palette: &Palette) -> Option<Node<'a>> {
    let shown = steering.completions().take(SHOWN_COMMANDS.min(((room - 8.0) / TARGET) as usize));
    let lines: Vec<_> = (shown.map(agent_settings::command))
        .map(|it| {
            row()
                .height(TARGET)
                .pad(10.0, 0.0)
                .item(
                    format!("command:{}", it.label),
                    it.label.clone(),
                    ControlKind::Button(Some(it.action)),
                    None,
                    2.0,
                )
                .children([TextView::line(it.label, BODY, palette.strong).node(), space(12.0)])
                .child(TextView::line(it.detail, SMALL, palette.muted).node().grow())
        })
        .collect();
    (!lines.is_empty())
        .then(|| column().pad(4.0, 4.0).floating("commandsCard", palette.border).children(lines))
}
