//! The find bar, which floats over the top of the rows.

use bevy::prelude::Res;
use ringside_components::{
    action::{Action, FindAction},
    control::ControlKind,
    direction::Direction::{Earlier, Newer},
    find::{Find, FindQuery, FindStatus},
    input::Field,
};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{Pen, SMALL},
};

const WIDTH: f32 = 440.0;

pub(super) fn draw(mut pen: Pen, find: Res<Find>, query: Res<FindQuery>) {
    if !find.open {
        return;
    }
    let palette = pen.palette();
    let mut area = pen.regions.top_bar.inflate(-6.0, -4.0);
    if !pen.regions.compact {
        area.cut_right(2.0 * TARGET);
    }
    let mut card = area.cut_right(area.width().min(WIDTH));
    let refusal = match &find.status {
        FindStatus::Failed(message) => Some(pen.paragraph(message, SMALL, card.width() - 28.0)),
        _ => None,
    };
    let refusal_height = refusal.as_ref().map_or(0.0, |label| pen.size(label).height + 8.0);
    card = card.cut_top(2.0 * TARGET + 6.0 + refusal_height);
    pen.floating("findBar", card, palette.border);

    let mut rows = card.inflate(-4.0, -4.0);
    let mut row = rows.cut_top(TARGET);
    row.cut_left(4.0);
    let field = row.cut_left(row.width() - 3.0 * TARGET - 2.0);
    pen.field(Field::Find, "Find in transcript", &query.q, field);
    let step = |direction| Action::Find(FindAction::Step(direction));
    for button in [
        Button::new("findEarlier", "Earlier match", step(Earlier)).icon(Icon::Up),
        Button::new("findNewer", "Newer match", step(Newer)).icon(Icon::Down),
        Button::new("findClose", "Close find", Action::Find(FindAction::Close)).icon(Icon::Close),
    ] {
        pen.button(button, row.cut_left(TARGET));
    }

    let mut row = rows.cut_top(TARGET);
    let searching = find.status == FindStatus::Searching;
    if searching {
        let cancel = Button::new("findCancel", "Stop searching", Action::Find(FindAction::Cancel));
        pen.button(cancel.text("Stop"), row.cut_right(60.0));
        let mut bar = card.inflate(-12.0, -1.0).cut_bottom(2.0);
        let searched = bar.cut_left(bar.width() * find.progress.unwrap_or(0.0) as f32);
        pen.fill(searched, 1.0, palette.accent);
    }
    let (case, regex) = (FindAction::ToggleCase, FindAction::ToggleRegex);
    for button in [
        Button::toggle("findCase", "Match case", Action::Find(case), query.match_case).text("Aa"),
        Button::toggle("findRegex", "Regular expression", Action::Find(regex), query.regex)
            .text(".*"),
    ] {
        pen.button(button, row.cut_left(TARGET));
    }

    let status = status(&find);
    row.cut_left(8.0);
    match refusal {
        Some(label) => pen.place(&label, rows.inflate(-10.0, 0.0), 0.0, palette.ember_text),
        None => pen.text(&status, SMALL, row, palette.muted),
    }
    pen.control("findStatus", status, row, ControlKind::Status);
}

fn status(find: &Find) -> String {
    let hits = &find.hits;
    let found = hits.passed + hits.list().len();
    let current = hits.passed + hits.current.map_or(0, |index| index + 1);
    let searched =
        find.progress.map_or(String::new(), |share| format!(" {}%", (share * 100.0) as u32));
    match (&find.status, found) {
        (FindStatus::Idle | FindStatus::Due(_), _) => "Searches the whole transcript".to_owned(),
        (FindStatus::Failed(message), _) => message.clone(),
        (FindStatus::Complete, 0) => "No matches".to_owned(),
        (FindStatus::Complete, _) => format!("{current} of {found}, newest first"),
        (FindStatus::Searching, 0) => format!("Searching…{searched}"),
        (FindStatus::Searching, _) => format!("{current} of {found} · searching…{searched}"),
        (FindStatus::Paused, 0) => "Stopped with no match so far".to_owned(),
        (FindStatus::Paused, _) => format!("{current} of {found} so far"),
    }
}
