//! The card of a workspace's queued prompts.

use ringside_components::{
    action::Action, control::ControlKind, screen::CssRect, steering::SteerAction, view::Overlay,
};
use ringside_protocol::{Prompt, Steer, WorkspaceStatus};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{BODY, Pen, SMALL},
};

/// Prompts shown at once. Few enough to leave a phone room for the rows.
const PAGE: usize = 3;

fn has_heading(status: &WorkspaceStatus) -> bool {
    status.paused || !status.queue.is_empty()
}

/// The lines that are not prompts.
fn fixed_lines(status: &WorkspaceStatus) -> usize {
    usize::from(has_heading(status)) + usize::from(status.removed.is_some())
}

/// `None` if there is nothing to show, or no room for it.
pub(super) fn height(status: &WorkspaceStatus, room: f32) -> Option<f32> {
    let (fixed, fitting) = (fixed_lines(status), (room / TARGET) as usize);
    let lines = (fixed + status.queue.len().min(PAGE)).min(fitting);
    (lines >= fixed.max(1)).then_some(lines as f32 * TARGET)
}

pub(super) fn draw(pen: &mut Pen, mut card: CssRect, status: &WorkspaceStatus, page: usize) {
    pen.floating("queueCard", card, pen.palette().border);
    let shown = (card.height() / TARGET).round() as usize - fixed_lines(status);
    card.cut_left(14.0);
    if let Some(prompt) = &status.removed {
        removed(pen, card.cut_bottom(TARGET), prompt);
    }
    let count = status.queue.len();
    if has_heading(status) {
        heading(pen, card.cut_top(TARGET), status, (1..count).contains(&shown));
    }
    let first = page % count.div_ceil(shown.max(1)).max(1) * shown;
    for (number, prompt) in (1..).zip(&status.queue).skip(first).take(shown) {
        entry(pen, card.cut_top(TARGET), number, prompt, status.obstacles.get(&prompt.id));
    }
}

fn first_line(prompt: &Prompt) -> String {
    prompt.text.trim().lines().next().unwrap_or_default().chars().take(160).collect()
}

fn heading(pen: &mut Pen, mut line: CssRect, status: &WorkspaceStatus, has_more: bool) {
    let (label, steer) =
        if status.paused { ("Resume", Steer::Resume) } else { ("Pause", Steer::Pause) };
    let pause = Button::worded("queuePause", label, Action::from(steer));
    pen.button(pause.prominent(status.paused), line.cut_right(88.0));
    if has_more {
        let more = Button::worded("queueMore", "More", Action::Steer(SteerAction::PageQueue));
        pen.button(more, line.cut_right(64.0));
    }
    let words =
        format!("{} queued{}", status.queue.len(), if status.paused { ", paused" } else { "" });
    pen.text(&words, SMALL, line, pen.palette().muted);
    pen.control("queueStatus", words, line, ControlKind::Status);
}

fn entry(
    pen: &mut Pen,
    mut line: CssRect,
    number: u32,
    prompt: &Prompt,
    obstacle: Option<&String>,
) {
    let (palette, text, id) = (pen.palette(), first_line(prompt), || prompt.id.clone());
    let mut buttons = line.cut_right(3.0 * TARGET);
    for (verb, icon, action) in [
        ("Promote", Icon::Up, (number > 1).then(|| Steer::Promote { id: id() }.into())),
        ("Edit", Icon::Pencil, Some(Action::Show(Overlay::EditQueued(prompt.clone())))),
        ("Remove", Icon::Close, Some(Steer::Remove { id: id() }.into())),
    ] {
        let button = Button::new(format!("queue{verb}{number}"), format!("{verb}: {text}"), action);
        pen.button(button.icon(icon), buttons.cut_left(TARGET));
    }
    pen.text(&number.to_string(), SMALL, line.cut_left(22.0), palette.muted);
    if let Some(obstacle) = obstacle {
        line = line.inflate(0.0, -3.0);
        let below = line.cut_bottom(18.0);
        pen.text(obstacle, SMALL, below, palette.warm);
        pen.control(format!("queueWait{number}"), obstacle.clone(), below, ControlKind::Status);
    }
    pen.text(&text, BODY, line, palette.text);
}

fn removed(pen: &mut Pen, mut line: CssRect, prompt: &Prompt) {
    let restore = Action::from(Steer::Restore { id: prompt.id.clone() });
    pen.button(Button::worded("queueUndo", "Undo", restore).outlined(), line.cut_right(88.0));
    let words = format!("Removed: {}", first_line(prompt));
    pen.text(&words, SMALL, line, pen.palette().muted);
    pen.control("queueRemoved", words, line, ControlKind::Status);
}
