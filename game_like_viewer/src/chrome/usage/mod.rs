//! The screen of usage: the dates, the cost over time, and a table.

mod chart;
mod table;

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    home::{HomeAction, HomeVisit},
    input::Field,
    paged::Rest,
    usage::{Usage, UsageAction},
    view::Overlay,
};
use ringside_protocol::{Grouping, UsageReport, last_name};
use ringside_typeset::{Calendar, Palette};

use super::{menu::options_button, regions::Regions, words};
use crate::{
    strips::CutStrips,
    widget::{
        BODY, Button, Icon, Node, SMALL, TARGET, TITLE, TextView, Ui, VirtualList, column, row,
        stack, text_field,
    },
};

const WIDEST: f32 = 900.0;
/// From the sides of a table's line to its text, with which all else lines up.
const INDENT: f32 = 12.0;
const RANGES: [(&str, &str); 4] =
    [("7 days", "7d"), ("30 days", "30d"), ("90 days", "90d"), ("All time", "")];
/// The items of the page before the table's lines.
const LEADING: usize = 2;

pub(super) fn draw(
    mut ui: Ui,
    overlay: Res<Overlay>,
    regions: Res<Regions>,
    usage: Res<Usage>,
    visit: Res<HomeVisit>,
) {
    if *visit != HomeVisit::Usage {
        return;
    }
    let (palette, whole, usage, is_compact) =
        (ui.palette(), regions.top_bar.union(&regions.bottom_bar), &*usage, regions.compact);
    ui.show(stack().scrolls_buttons(Usage::SCROLL, "Usage"), whole);
    let back =
        Button::new("return", "Back to Home", Action::from(HomeAction::Return)).icon(Icon::Back);
    let title = TextView::line("Usage", TITLE, palette.strong).node().grow();
    let menu = options_button();
    ui.show(row().pad(4.0, 4.0).child(back).child(title).child(menu), regions.top_bar);

    let groups = &usage.table.items;
    let list = VirtualList::new(Usage::SCROLL, LEADING + groups.len() + 1, move |ui, index| {
        match index.checked_sub(LEADING).map(|index| groups.get(index)) {
            None if index == 0 => chart::node(ui, usage),
            None => table::head(usage, is_compact, &ui.palette()),
            Some(Some(group)) => table::line(ui, usage.shown_by, group, is_compact),
            Some(None) => last_words(usage, &ui.palette()),
        }
    });
    let mut page = whole.centred(WIDEST.min(whole.width() - 8.0), whole.height());
    page.cut_top(regions.top_bar.height());
    ui.show(
        column().child(choices(usage, &overlay, is_compact, &ui)).child(list.node().grow()),
        page,
    );
}

/// The dates, and the groups that the screen keeps to.
fn choices<'a>(
    Usage { view, .. }: &'a Usage,
    overlay: &Overlay,
    is_compact: bool,
    ui: &Ui,
) -> Node<'a> {
    let ranges = RANGES.map(|(label, dates)| {
        Button::toggle(
            format!("dates:{dates}"),
            label,
            Action::Edit(Field::Dates, dates.into()),
            view.dates.trim() == dates,
        )
        .text(label)
        .outlined()
    });
    let field = text_field(
        Field::Dates,
        "2026-03, or 2026-03-02 to 2026-03-09",
        &view.dates,
        overlay,
        &ui.palette(),
    );
    let field = stack().height(TARGET).pad(Button::INSET, 1.0).child(field);
    let kept = [
        (Grouping::Project, &view.project),
        (Grouping::Agent, &view.agent),
        (Grouping::Model, &view.model),
        (Grouping::Day, &view.period),
    ];
    let chip = |(kind, key): (Grouping, &Option<String>)| {
        let name: String = name(kind, key.as_ref()?, ui.calendar()).chars().take(28).collect();
        Some(
            Button::new(
                format!("widen:{kind:?}"),
                format!("Stop keeping to {name}"),
                Action::from(UsageAction::Widen(kind)),
            )
            .icon(Icon::Close)
            .text(name)
            .prominent(true),
        )
    };
    let ranges = row().children(ranges);
    let dates = if is_compact {
        column().child(ranges).child(field)
    } else {
        row().child(ranges).child(field.grow())
    };
    column()
        .pad(INDENT - Button::INSET, 0.0)
        .child(dates)
        .child(row().wrap().children(kept.into_iter().filter_map(chip)))
}

/// What a reader calls the group of this key.
fn name(kind: Grouping, key: &str, calendar: Calendar) -> String {
    match (kind, key) {
        (Grouping::Model, _) => words::model(key),
        (Grouping::Project, "") => "No project".into(),
        (_, "") => "Unknown".into(),
        (Grouping::Day | Grouping::Month, _) => calendar.period(key),
        (Grouping::Agent, _) => words::agent(key),
        (Grouping::Project | Grouping::Session, _) => last_name(key).into(),
    }
}

fn last_words<'a>(Usage { table, .. }: &Usage, palette: &Palette) -> Node<'a> {
    let UsageReport { prices_date, unpriced_models, lacking_facts, problems, uncounted, .. } =
        &table.about;
    if table.rest != Rest::Nothing {
        return stack();
    }
    let unpriced: Vec<_> = unpriced_models.iter().map(|it| words::model(it)).collect();
    let notes = [
        Some(format!(
            "Costs are estimates, at the list prices of {prices_date}. Subscriptions are not billed by the token."
        )),
        (!unpriced.is_empty()).then(|| {
            format!(
                "These models have no price, and so are not in the cost: {}.",
                unpriced.join(", ")
            )
        }),
        (*lacking_facts > 0).then(|| {
            format!(
                "Not counted: {} from before Ringside kept usage.",
                words::count(*lacking_facts, "import")
            )
        }),
        problems.first().cloned(),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let nothing = "No usage is recorded for these dates.";
    let nothing = (table.items.is_empty() && *uncounted == 0).then(|| {
        TextView::paragraph(nothing, BODY, palette.muted)
            .node()
            .padding([0.0, 0.0, 16.0, 0.0])
            .status("empty", nothing)
    });
    column().pad(INDENT, 16.0).children(nothing).child(
        TextView::paragraph(notes.clone(), SMALL, palette.muted)
            .node()
            .readable("usageNotes", notes),
    )
}
