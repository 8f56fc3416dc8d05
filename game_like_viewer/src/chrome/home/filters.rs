//! The filters that are picked, and the choices for each.

use ringside_components::{
    action::Action,
    control::ControlKind,
    home::{HomeAction, HomeContent, HomeQuery},
    view::Overlay,
};
use ringside_protocol::{
    Filter,
    FilterName::{self, Agent, File, Is, Project, Role, Since, Until},
    last_name,
};

use crate::{
    chrome::words,
    widget::{Button, Icon, MenuItem, Node, row},
};

/// The choices that are always the same, with their words.
const FIXED: [(FilterName, &str, &str); 10] = [
    (Since, "today", "Today"),
    (Since, "7d", "Last 7 days"),
    (Since, "30d", "Last 30 days"),
    (Until, "30d", "Over 30 days ago"),
    (Role, "user", "My prompts"),
    (Role, "assistant", "Replies"),
    (Role, "thinking", "Thinking"),
    (Role, "tool", "Tool calls"),
    (Role, "system", "Notices"),
    (Role, "error", "Errors"),
];
/// More of a name would crowd the other filters out.
const LONGEST_NAME: usize = 24;

pub(super) fn chips<'a>(query: &HomeQuery, has_sidebar: bool, is_compact: bool) -> Node<'a> {
    let chip = |kind, unpicked: &str, action: Action| {
        let picked = query.picked(kind).map(wording);
        let label = words::series([Some(format!("Filter: {unpicked}")), picked.clone()]);
        let button =
            Button::new(chip_name(kind), label, action).outlined().prominent(picked.is_some());
        button.text(picked.unwrap_or(unpicked.into()))
    };
    let choose = |kind| Action::Show(Overlay::Pick(kind));
    let project = match query.picked(Project) {
        Some(_) => Some(HomeAction::Unpick(Project).into()),
        None => (!has_sidebar).then_some(Action::Show(Overlay::Drawer)),
    };
    let toggle = |name, label, icon, action: HomeAction, is_on| {
        let button = Button::toggle(name, label, action.into(), is_on).icon(icon).outlined();
        if is_compact { button } else { button.text(label) }
    };
    let is_starred = query.picked(Is).is_some();
    let starred = match is_starred {
        true => HomeAction::Unpick(Is),
        false => HomeAction::Pick(Filter::new(Is, "starred")),
    };
    let is_search = query.content() == HomeContent::Hits;
    let bookmarks = HomeAction::ToggleBookmarks;
    let bookmarks = toggle("bookmarks", "Bookmarks", Icon::Bookmark, bookmarks, query.bookmarks);
    row()
        .wrap()
        .children(project.map(|action| chip(Project, "Project", action)))
        .child(chip(Agent, "Agent", choose(Agent)))
        .child(chip(Since, "Date", choose(Since)))
        .children(is_search.then(|| chip(Role, "Where", choose(Role))))
        .child(toggle(chip_name(Is), "Starred", Icon::Star, starred, is_starred))
        // A narrow screen has room for this or for Where.
        .children((!is_compact || !is_search).then_some(bookmarks))
        .children((!is_compact).then(|| chip(File, "Edited file", HomeAction::Type(File).into())))
}

/// The name of the control that shows a kind of filter.
pub(in crate::chrome) fn chip_name(kind: FilterName) -> &'static str {
    match kind {
        Project => "pickProject",
        Agent => "pickAgent",
        Role => "pickRole",
        File => "pickFile",
        Since | Until => "pickDate",
        Is => "starred",
    }
}

fn wording(Filter { name, value }: &Filter) -> String {
    let fixed = FIXED.iter().find(|it| (it.0, it.1) == (*name, value));
    let words = match (name, fixed) {
        (_, Some((.., words))) => (*words).into(),
        (Agent, _) => words::agent(value),
        _ => last_name(value).to_owned(),
    };
    match words.char_indices().nth(LONGEST_NAME) {
        Some((cut, _)) => format!("{}…", &words[..cut]),
        None => words,
    }
}

/// The menu of one kind of filter.
pub(in crate::chrome) fn choices(
    kind: FilterName,
    query: &HomeQuery,
    agents: &[String],
) -> Vec<MenuItem> {
    let fixed = |kinds: &[FilterName]| {
        let own = FIXED.iter().filter(|(name, ..)| kinds.contains(name));
        own.map(|&(name, value, _)| Filter::new(name, value)).collect()
    };
    let (any, filters, typed): (_, Vec<_>, _) = match kind {
        Agent => ("Any agent", agents.iter().map(|it| Filter::new(Agent, it)).collect(), None),
        Role => ("Anywhere", fixed(&[Role]), Some((File, "Sessions that edited…"))),
        _ => ("Any time", fixed(&[Since, Until]), Some((Since, "Since a date…"))),
    };
    let picked = query.picked(kind);
    let choice = |filter: Filter| {
        let (name, label, is_on) =
            (format!("pick:{filter}"), wording(&filter), picked == Some(&filter));
        MenuItem::new(name, label, ControlKind::Toggle(HomeAction::Pick(filter).into(), is_on))
    };
    let any = MenuItem::new(
        "pickAny",
        any,
        ControlKind::Toggle(HomeAction::Unpick(kind).into(), picked.is_none()),
    );
    let typed = typed
        .map(|(kind, label)| MenuItem::button("pickTyped", label, HomeAction::Type(kind).into()));
    [any].into_iter().chain(filters.into_iter().map(choice)).chain(typed).collect()
}
