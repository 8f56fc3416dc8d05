//! The find bar, which floats over the top of the rows.

use bevy::prelude::Res;
use ringside_components::{
    action::{Action, FindAction},
    direction::Direction::{Earlier, Newer},
    find::{Find, FindQuery, FindStatus},
    input::Field,
    view::Overlay,
};
use ringside_typeset::Palette;

use super::regions::Regions;
use crate::widget::{
    Button, Icon, Node, SMALL, TARGET, TextView, Ui, column, row, space, stack, text_field,
};

const WIDTH: f32 = 440.0;

pub(super) fn draw(
    mut ui: Ui,
    find: Res<Find>,
    overlay: Res<Overlay>,
    query: Res<FindQuery>,
    regions: Res<Regions>,
) {
    if !find.open {
        return;
    }
    let palette = ui.palette();
    let mut area = regions.top_bar.inflate(-6.0, -4.0);
    if !regions.compact {
        area.max.x -= 2.0 * TARGET;
    }
    let width = area.width().min(WIDTH);

    let step = |direction| Action::Find(FindAction::Step(direction));
    let field = text_field(Field::Find, "Find in transcript", &query.q, &overlay, &palette);
    let top = row().height(TARGET).padding([0.0, 2.0, 0.0, 4.0]).child(field.grow()).children([
        Button::new("findEarlier", "Earlier match", step(Earlier)).icon(Icon::Up),
        Button::new("findNewer", "Newer match", step(Newer)).icon(Icon::Down),
        Button::new("findClose", "Close find", Action::Find(FindAction::Close)).icon(Icon::Close),
    ]);
    let refusal = match &find.status {
        FindStatus::Failed(message) => {
            Some(TextView::paragraph(message, SMALL, palette.ember_text))
        }
        _ => None,
    };
    let lines = column()
        .padding([4.0, 4.0, 2.0, 4.0])
        .child(top)
        .child(options(&find, &query, &palette))
        .children(refusal.map(|refusal| refusal.node().padding([3.0, 10.0, 5.0, 10.0])));
    let progress = (find.status == FindStatus::Searching).then(|| {
        let searched = (width - 24.0) * find.progress().unwrap_or(0.0) as f32;
        let bar = stack().size(searched, 2.0).align(0.0, 1.0).fill(1.0, palette.accent);
        stack().pad(12.0, 1.0).child(bar)
    });
    let card =
        stack().width(width).fit_height().align(1.0, 0.0).floating("findBar", palette.border);
    ui.show(card.child(lines).children(progress), area);
}

/// The line with the toggles, the status and Stop.
fn options<'a>(find: &Find, query: &FindQuery, palette: &Palette) -> Node<'a> {
    let cancel = (find.status == FindStatus::Searching).then(|| {
        let cancel = Button::new("findCancel", "Stop searching", Action::Find(FindAction::Cancel));
        cancel.text("Stop").wide(60.0).at_end()
    });
    let (case, regex) =
        (Action::Find(FindAction::ToggleCase), Action::Find(FindAction::ToggleRegex));
    let status = status(find);
    // A refusal is shown in full underneath.
    let words = match find.status {
        FindStatus::Failed(_) => stack(),
        _ => TextView::line(status.clone(), SMALL, palette.muted).node(),
    };
    row()
        .height(TARGET)
        .children(cancel)
        .child(
            Button::toggle("findCase", "Match case", case, query.match_case)
                .text("Aa")
                .wide(TARGET),
        )
        .child(
            Button::toggle("findRegex", "Regular expression", regex, query.regex)
                .text(".*")
                .wide(TARGET),
        )
        .child(space(8.0))
        .child(words.grow().status("findStatus", status))
}

fn status(find: &Find) -> String {
    let hits = &find.hits;
    let found = hits.passed.earlier + hits.passed.newer + hits.list().len();
    let current = hits.passed.newer + hits.current.map_or(0, |index| index + 1);
    let searched =
        find.progress().map_or(String::new(), |share| format!(" {}%", (share * 100.0) as u32));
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
