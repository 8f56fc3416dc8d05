//! Home: the search field, the filters, and the list that answers them.

mod filters;
mod items;
pub(super) mod projects;

use std::borrow::Cow;

use bevy::prelude::Res;
pub(super) use filters::{chip_name, choices};
use ringside_components::{
    action::Action,
    home::{Home, HomeAction, HomeContent, HomeVisit, Projects},
    input::Field,
    paged::Rest,
    usage::UsageAction,
    view::Overlay,
};
use ringside_protocol::Expiring;
use ringside_typeset::Palette;

use super::{menu::options_button, regions::Regions, wordmark::wordmark, words};
use crate::{
    strips::CutStrips,
    widget::{
        BODY, Button, Icon, Node, SMALL, SMALL_BOLD, TARGET, TextView, Ui, column, row, space,
        stack, text_field,
    },
};

const WIDEST: f32 = 800.0;
/// From the sides of an item to its text, with which the field and the headings line up.
const INDENT: f32 = 12.0;
const HEADING_HEIGHT: f32 = 34.0;

pub(super) fn draw(
    mut ui: Ui,
    home: Res<Home>,
    overlay: Res<Overlay>,
    projects: Res<Projects>,
    regions: Res<Regions>,
    visit: Res<HomeVisit>,
) {
    let HomeVisit::Here(came_from) = &*visit else { return };
    let (palette, whole) = (ui.palette(), regions.top_bar.union(&regions.bottom_bar));
    ui.show(stack().scrolls_buttons(Home::SCROLL, "Results"), whole);

    let mut page = whole.centred(WIDEST.min(whole.width() - 8.0), whole.height());
    page.cut_top(regions.top_bar.height());
    let content = column()
        .child(field(&home, &overlay, &palette))
        .child(
            filters::chips(&home.query, regions.has_sidebar, regions.compact)
                .pad(INDENT - Button::INSET, 0.0),
        )
        .children(status(&home, &palette))
        .children(
            projects
                .about
                .expiring
                .as_ref()
                .filter(|_| home.content == HomeContent::Sessions)
                .map(|it| offer(it, &palette)),
        )
        .child(items::list(&home, &projects.about).grow());
    ui.show(content, page);

    let back = came_from
        .as_ref()
        .map(|_| Button::new("return", "Back to the transcript", Action::Dismiss).icon(Icon::Back));
    let import = Button::new("import", "Open a file", Action::from(HomeAction::ChooseFiles));
    let usage = Button::new("usage", "Usage", Action::from(UsageAction::Show))
        .icon(Icon::Chart)
        .inked(palette.muted);
    let bar = row()
        .pad(4.0, 4.0)
        .children(back)
        .children((!regions.has_sidebar).then(|| wordmark(&palette)))
        .child(stack().grow())
        .child(if regions.compact { usage } else { usage.text("Usage") })
        .child(import.text("Open a file…").inked(palette.muted))
        .child(options_button());
    ui.show(bar, regions.top_bar);
}

fn field<'a>(home: &'a Home, overlay: &Overlay, palette: &Palette) -> Node<'a> {
    let query = &home.query;
    let label = "Search everything that was said";
    let toggles = (query.content() == HomeContent::Hits).then(|| {
        let (case, regex) = (HomeAction::ToggleCase.into(), HomeAction::ToggleRegex.into());
        [
            Button::toggle("searchCase", "Match case", case, query.match_case).text("Aa"),
            Button::toggle("searchRegex", "Regular expression", regex, query.regex).text(".*"),
        ]
    });
    let right = if toggles.is_some() { INDENT - Button::INSET } else { INDENT };
    row()
        .height(52.0)
        .padding([0.0, right, 0.0, INDENT])
        .child(text_field(Field::Search, label, &query.text, overlay, palette).grow())
        .children(toggles.into_iter().flatten().map(|button| button.wide(TARGET)))
}

/// Asks, once, whether to keep copies.
fn offer<'a>(Expiring { agent, days, sessions }: &Expiring, palette: &Palette) -> Node<'a> {
    let words = format!(
        "{} deletes its sessions after {}, and {} of yours will go within a week. Ringside can keep copies of all your sessions.",
        words::agent(agent),
        words::count(*days, "day"),
        sessions
    );
    let keep =
        Button::worded("keepCopies", "Keep copies", Action::KeepCopies(true)).prominent(true);
    let buttons = Button::row().child(keep).child(Button::worded(
        "keepNone",
        "No thanks",
        Action::KeepCopies(false),
    ));
    let card = column()
        .padding([12.0, 16.0, 6.0, 16.0])
        .card(12.0, palette.raised, palette.border)
        .child(
            TextView::paragraph(words.clone(), BODY, palette.text).node().status("expiring", words),
        )
        .children([space(6.0), buttons]);
    stack().pad(INDENT, 6.0).child(card)
}

/// How far the search has come, or why the list cannot be read.
fn status<'a>(home: &Home, palette: &Palette) -> Option<Node<'a>> {
    let (list, is_search) = (&home.list, home.content == HomeContent::Hits);
    let sessions = list.items.iter().filter_map(|item| item.session()).count() as u64;
    let (found, percent) =
        (words::count(sessions, "session"), (list.about.progress * 100.0) as u32);
    let (words, ink) = match &list.rest {
        Rest::Failed(message) => (message.clone(), palette.ember_text),
        _ if !is_search => return None,
        Rest::All => ("Searching…".into(), palette.muted),
        Rest::After(_) if sessions == 0 => (format!("Searching… {percent}%"), palette.muted),
        Rest::After(_) if list.awaited.is_some() => {
            (format!("Found in {found} · searching… {percent}%"), palette.muted)
        }
        Rest::After(_) => (format!("Found in {found} so far, newest first"), palette.muted),
        Rest::Nothing if sessions == 0 => ("No matches".into(), palette.muted),
        Rest::Nothing => (format!("Found in {found}, newest first"), palette.muted),
    };
    let line = |name, words: String, ink| {
        TextView::paragraph(words.clone(), SMALL, ink).node().pad(INDENT, 4.0).status(name, words)
    };
    let problem = home.problem.clone().map(|words| line("homeProblem", words, palette.ember_text));
    Some(column().child(line("homeStatus", words, ink)).children(problem))
}

fn heading<'a>(words: impl Into<Cow<'a, str>>, palette: &Palette) -> Node<'a> {
    let words = TextView::line(words, SMALL_BOLD, palette.muted);
    stack().height(HEADING_HEIGHT).child(words.node().padding([8.0, 0.0, 0.0, 0.0]))
}
