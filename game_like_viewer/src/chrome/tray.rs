//! What waits at the foot of a workspace: an agent's question, and the queued prompts.

use bevy::prelude::{Res, ResMut};
use ringside_components::{
    action::Action,
    control::ControlKind,
    host::Wake,
    replay::Replay,
    screen::CssRect,
    steering::{SteerAction, Steering},
    view::Overlay,
};
use ringside_protocol::{Ask, Steer, WorkspaceStatus};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{BODY, CODE, Pen, SMALL, TITLE},
};

/// Queued prompts shown at once. Few enough to leave a phone room for the rows.
const QUEUE_PAGE: usize = 3;
/// Characters of a question's detail that are shown. The call's own row has all of it.
const DETAIL_CHARS: usize = 400;
const GAP: f32 = 8.0;

pub(super) fn draw(
    mut pen: Pen,
    mut wake: ResMut<Wake>,
    replay: Res<Replay>,
    steering: Res<Steering>,
) {
    let mut room = pen.regions.column;
    if let Some(status) = steering.status.as_ref().filter(|_| replay.is_none()) {
        if status.paused || !status.queue.is_empty() {
            room.cut_bottom(GAP);
            queue(&mut pen, &mut room, status, steering.queue_page);
        }
        if let Some(ask) = status.asks.first() {
            room.cut_bottom(GAP);
            question(&mut pen, &mut room, ask);
        }
    }
    // The rows learn in the next frame how much room to leave under the last of them.
    let height = pen.regions.column.max.y - room.max.y;
    if std::mem::replace(&mut pen.regions.tray_height, height) != height {
        wake.now();
    }
}

fn command(command: Steer) -> Action {
    Action::Steer(SteerAction::Command(command))
}

fn queue(pen: &mut Pen, room: &mut CssRect, status: &WorkspaceStatus, page: usize) {
    let (palette, count) = (pen.palette(), status.queue.len());
    let first = page % count.div_ceil(QUEUE_PAGE).max(1) * QUEUE_PAGE;
    let shown = (count - first).min(QUEUE_PAGE);
    let mut card = room.cut_bottom((shown + 1) as f32 * TARGET);
    pen.floating("queueCard", card, palette.border);
    card.cut_left(14.0);

    let mut head = card.cut_top(TARGET);
    let (label, steer) =
        if status.paused { ("Resume", Steer::Resume) } else { ("Pause", Steer::Pause) };
    pen.button(
        Button::worded("queuePause", label, command(steer)).prominent(status.paused),
        head.cut_right(88.0),
    );
    if count > QUEUE_PAGE {
        let more = Button::worded("queueMore", "More", Action::Steer(SteerAction::PageQueue));
        pen.button(more, head.cut_right(64.0));
    }
    let heading = format!("{count} queued{}", if status.paused { ", paused" } else { "" });
    pen.text(&heading, SMALL, head, palette.muted);
    pen.control("queueStatus", heading, head, ControlKind::Status);

    for (number, prompt) in (1..).zip(&status.queue).skip(first).take(shown) {
        let mut row = card.cut_top(TARGET);
        let line: String =
            prompt.text.trim().lines().next().unwrap_or_default().chars().take(160).collect();
        let id = || prompt.id.clone();
        let mut buttons = row.cut_right(3.0 * TARGET);
        for (verb, icon, action) in [
            ("Promote", Icon::Up, (number > 1).then(|| command(Steer::Promote { id: id() }))),
            ("Edit", Icon::Pencil, Some(Action::Show(Overlay::EditQueued(prompt.clone())))),
            ("Remove", Icon::Close, Some(command(Steer::Remove { id: id() }))),
        ] {
            let button =
                Button::new(format!("queue{verb}{number}"), format!("{verb}: {line}"), action);
            pen.button(button.icon(icon), buttons.cut_left(TARGET));
        }
        pen.text(&number.to_string(), SMALL, row.cut_left(22.0), palette.muted);
        pen.text(&line, BODY, row, palette.text);
    }
}

fn question(pen: &mut Pen, room: &mut CssRect, ask: &Ask) {
    let (palette, width) = (pen.palette(), room.width() - 28.0);
    let detail = match ask.detail.char_indices().nth(DETAIL_CHARS) {
        Some((cut, _)) => {
            format!("{}… (cut short: open the call to read it all)", &ask.detail[..cut])
        }
        None => ask.detail.clone(),
    };
    let title_label = pen.paragraph(&ask.title, TITLE, width);
    let detail_label = pen.paragraph(&detail.replace('\n', " ⏎ "), CODE, width);
    let detail_height = if detail.is_empty() { 0.0 } else { pen.size(&detail_label).height + GAP };

    // The choices flow into as many lines as they need.
    let mut lines: Vec<Vec<(Button, f32)>> = Vec::new();
    for choice in &ask.choices {
        let answer = command(Steer::Answer { id: ask.id.clone(), choice: choice.id.clone() });
        let button = Button::worded(format!("answer:{}", choice.id), choice.label.clone(), answer)
            .outlined();
        let needed = button.width(pen).min(width);
        match lines.last_mut() {
            Some(line) if line.iter().map(|(_, used)| used).sum::<f32>() + needed <= width => {
                line.push((button, needed));
            }
            _ => lines.push(vec![(button, needed)]),
        }
    }

    let title_height = pen.size(&title_label).height;
    let card = room.cut_bottom(title_height + detail_height + lines.len() as f32 * TARGET + 22.0);
    pen.floating("askCard", card, palette.warm);
    let mut content = card.inflate(-14.0, -6.0);
    pen.place(&title_label, content.cut_top(title_height + 10.0), 0.0, palette.strong);
    pen.place(&detail_label, content.cut_top(detail_height), 0.0, palette.text);
    pen.control(
        "ask",
        format!("{} asks: {} {detail}", ask.agent, ask.title),
        card,
        ControlKind::Status,
    );
    for line in lines {
        let mut row = content.cut_top(TARGET).translate([-5.0, 0.0].into());
        line.into_iter().for_each(|(button, width)| pen.button(button, row.cut_left(width)));
    }
}
