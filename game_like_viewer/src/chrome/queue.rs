//! The card of a workspace's queued prompts.

use ringside_components::{action::Action, steering::SteerAction, view::Overlay};
use ringside_protocol::{Prompt, Steer, WorkspaceStatus};
use ringside_typeset::Palette;

use crate::widget::{BODY, Button, Icon, Node, SMALL, TARGET, TextView, column, row};

/// Prompts shown at once. Few enough to leave a phone room for the rows.
const PAGE: usize = 3;

/// The card, unless there is nothing to show or no `room` for it.
pub(super) fn card<'a>(
    status: &'a WorkspaceStatus,
    page: usize,
    room: f32,
    palette: &Palette,
) -> Option<Node<'a>> {
    let count = status.queue.len();
    let has_heading = status.paused || count > 0;
    let fixed_lines = usize::from(has_heading) + usize::from(status.removed.is_some());
    let shown = ((room / TARGET) as usize).checked_sub(fixed_lines)?.min(count).min(PAGE);
    let first = page % count.div_ceil(shown.max(1)).max(1) * shown;
    let entries = (1..).zip(&status.queue).skip(first).take(shown);
    (fixed_lines > 0).then(|| {
        column()
            .height((fixed_lines + shown) as f32 * TARGET)
            .padding([0.0, 0.0, 0.0, 14.0])
            .floating("queueCard", palette.border)
            .children(status.removed.as_ref().map(|prompt| removed(prompt, palette).at_end()))
            .children(has_heading.then(|| heading(status, (1..count).contains(&shown), palette)))
            .children(entries.map(|(number, prompt)| {
                entry(number, prompt, status.obstacles.get(&prompt.id), palette)
            }))
    })
}

fn first_line(prompt: &Prompt) -> String {
    prompt.text.trim().lines().next().unwrap_or_default().chars().take(160).collect()
}

/// A line that starts with words which a screen reader announces.
fn status_line<'a>(name: &'static str, words: String, palette: &Palette) -> Node<'a> {
    let text = TextView::line(words.clone(), SMALL, palette.muted).node();
    row().height(TARGET).child(text.grow().status(name, words))
}

fn heading<'a>(status: &WorkspaceStatus, has_more: bool, palette: &Palette) -> Node<'a> {
    let (label, steer) =
        if status.paused { ("Resume", Steer::Resume) } else { ("Pause", Steer::Pause) };
    let pause = Button::worded("queuePause", label, Action::from(steer)).prominent(status.paused);
    let more = Button::worded("queueMore", "More", Action::Steer(SteerAction::PageQueue));
    let words =
        format!("{} queued{}", status.queue.len(), if status.paused { ", paused" } else { "" });
    status_line("queueStatus", words, palette)
        .child(pause.wide(88.0).at_end())
        .children(has_more.then(|| more.wide(64.0).at_end()))
}

fn entry<'a>(
    number: u32,
    prompt: &Prompt,
    obstacle: Option<&'a String>,
    palette: &Palette,
) -> Node<'a> {
    let (words, id) = (first_line(prompt), || prompt.id.clone());
    let buttons = [
        ("Promote", Icon::Up, (number > 1).then(|| Steer::Promote { id: id() }.into())),
        ("Edit", Icon::Pencil, Some(Action::Show(Overlay::EditQueued(prompt.clone())))),
        ("Remove", Icon::Close, Some(Steer::Remove { id: id() }.into())),
    ];
    let buttons = buttons.map(|(verb, icon, action)| {
        Button::new(format!("queue{verb}{number}"), format!("{verb}: {words}"), action).icon(icon)
    });
    let mut lines = column().grow().child(TextView::line(words, BODY, palette.text).node().grow());
    if let Some(obstacle) = obstacle {
        let why = TextView::line(obstacle, SMALL, palette.warm).node().height(18.0);
        lines =
            lines.pad(0.0, 3.0).child(why.status(format!("queueWait{number}"), obstacle.clone()));
    }
    let number = TextView::line(number.to_string(), SMALL, palette.muted).node().width(22.0);
    row().height(TARGET).child(number).child(lines).children(buttons)
}

fn removed<'a>(prompt: &Prompt, palette: &Palette) -> Node<'a> {
    let restore = Action::from(Steer::Restore { id: prompt.id.clone() });
    status_line("queueRemoved", format!("Removed: {}", first_line(prompt)), palette)
        .child(Button::worded("queueUndo", "Undo", restore).outlined().wide(88.0))
}
