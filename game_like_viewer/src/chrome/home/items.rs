//! Home's list: transcripts by day, or hits and bookmarks under their transcripts.

use ringside_components::{
    action::Action,
    control::ControlKind,
    home::{Home, HomeAction, HomeContent, HomeItem, HomeQuery},
    paged::{Listed, Rest},
};
use ringside_protocol::{Bookmark, Overview, Role, SessionState, SessionSummary};
use ringside_typeset::Palette;

use super::{INDENT, heading};
use crate::{
    chrome::{
        entry::{self, Entry},
        progress, words,
    },
    widget::{
        BODY, Button, Icon, Node, SMALL, TARGET, TITLE, TextView, Ui, VirtualList, column, row,
        selected_tint, snippet, space, stack,
    },
};

/// The column before a hit, which says who spoke.
const SPEAKER_WIDTH: f32 = 62.0;
const NAMED_FOLDERS: usize = 6;
const UNDONE: &str = "Undone";

pub(super) fn list<'a>(home: &'a Home, overview: &'a Overview) -> Node<'a> {
    let (items, selection) = (&home.list.items, home.selection());
    // On a list that has not been asked anything, a tint would seem to mean something.
    let shown = selection.filter(|_| home.selected.is_some() || home.content == HomeContent::Hits);
    let spoken = shown.filter(|_| home.selected.is_some()).map(|index| spoken(&items[index]));
    let has_last_words = home.list.rest == Rest::Nothing;
    let list = VirtualList::new(
        Home::SCROLL,
        items.len() + usize::from(has_last_words),
        move |ui, index| match items.get(index) {
            Some(HomeItem::Session(summary)) => {
                session(ui, home, index, summary, shown == Some(index))
            }
            Some(item) => under_session(item, index, shown == Some(index), &ui.palette()),
            None => last_words(home, overview, &ui.palette()),
        },
    );
    list.node().status("selected", spoken.unwrap_or_default())
}

fn open(item: &HomeItem) -> ControlKind {
    ControlKind::Button(Some(HomeAction::Open(item.key()).into()))
}

fn session<'a>(
    ui: &Ui,
    home: &'a Home,
    index: usize,
    summary: &'a SessionSummary,
    is_selected: bool,
) -> Node<'a> {
    let (palette, calendar, items) = (ui.palette(), ui.calendar(), &home.list.items);
    let is_by_day = home.content == HomeContent::Sessions;
    let is_nested = |index: usize| {
        let earlier = items[..index].iter().rev().filter_map(HomeItem::session);
        is_by_day && items[index].session().is_some_and(|it| entry::is_under_parent(it, earlier))
    };
    let group = |index: usize| {
        let head = (0..=index).rfind(|&index| !is_nested(index)).and_then(|it| items[it].session());
        head.map(|head| match head.updated_at {
            _ if let Some(heading) = progress::heading(head) => heading.into(),
            0 => "No date".into(),
            at => calendar.day(at),
        })
    };
    let above = match is_by_day {
        true => group(index)
            .filter(|own| index.checked_sub(1).and_then(group).as_ref() != Some(own))
            .map(|words| heading(words, &palette).pad(INDENT, 0.0)),
        false => Some(space(if index == 0 { 2.0 } else { 10.0 })),
    };
    let urgent = summary.progress.as_ref().filter(|_| is_by_day && summary.attention);
    let time = match urgent {
        Some(progress) => progress::timing(progress, calendar),
        None if is_by_day && !is_nested(index) => calendar.clock(summary.updated_at),
        None => calendar.briefly(summary.updated_at),
    };
    let kind = open(&items[index]);
    let entry = Entry {
        summary,
        kind,
        time,
        is_selected,
        is_bold: !is_by_day || urgent.is_some(),
        shows_star: false,
        shows_progress: urgent.is_some(),
    };
    let button = match urgent.filter(|it| it.step.state() != SessionState::Working) {
        Some(progress) => {
            let (name, label) =
                (format!("read:{}", summary.id), format!("Mark as read: {}", summary.title));
            let mark = Action::MarkRead(summary.id.clone(), progress.since);
            Some(Button::new(name, label, mark).icon(Icon::Check).inked(palette.muted))
        }
        None => summary
            .problem
            .is_none()
            .then(|| entry::star(format!("star:{}", summary.id), summary, &palette)),
    };
    let line = row()
        .padding([0.0, 0.0, 0.0, if is_nested(index) { 20.0 } else { 0.0 }])
        .child(entry.node(ui).grow())
        .children(button.map(|it| stack().size(TARGET, entry::HEIGHT).align(0.5, 0.0).child(it)));
    column().children(above).child(line)
}

fn under_session<'a>(
    item: &'a HomeItem,
    index: usize,
    is_selected: bool,
    palette: &Palette,
) -> Node<'a> {
    let margin = stack().width(SPEAKER_WIDTH);
    let (name, margin, content) = match item {
        HomeItem::Hit(hit) => (
            "hit",
            margin.child(TextView::line(
                if hit.undone { UNDONE } else { speaker(hit.role) },
                SMALL,
                palette.muted,
            )),
            snippet(
                hit.snippet_parts(),
                BODY,
                if hit.undone { palette.muted } else { palette.text },
            ),
        ),
        HomeItem::Bookmark(bookmark) => (
            "bookmark",
            stack()
                .width(26.0)
                .child(stack().width(12.0).align(0.0, 0.5).icon(Icon::Bookmark, palette.warm)),
            note(bookmark, palette),
        ),
        _ => ("more", margin, TextView::line(spoken(item), BODY, palette.accent).node()),
    };
    let tint = is_selected.then(|| selected_tint(palette));
    row()
        .pad(INDENT, 12.0)
        .item(format!("{name}:{index}"), spoken(item), open(item), tint, 2.0)
        .child(margin)
        .child(content.grow())
}

fn note<'a>(Bookmark { note, excerpt, .. }: &'a Bookmark, palette: &Palette) -> Node<'a> {
    if note.is_empty() {
        return TextView::line(excerpt, BODY, palette.text).node();
    }
    column().child(TextView::paragraph(note, BODY, palette.text)).child(TextView::line(
        excerpt,
        SMALL,
        palette.muted,
    ))
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::User => "You",
        Role::Assistant => "Reply",
        Role::Thinking => "Thinking",
        Role::ToolRun => "Tool",
        Role::System | Role::SkillAttached => "Notice",
        Role::Error => "Error",
    }
}

fn spoken(item: &HomeItem) -> String {
    match item {
        HomeItem::Session(summary) => {
            words::series([summary.title.clone(), words::origin(summary)].map(Some))
        }
        HomeItem::Hit(hit) => {
            let who = [hit.undone.then(|| UNDONE.into()), Some(speaker(hit.role).into())];
            format!("{}: {}", words::series(who), hit.snippet)
        }
        HomeItem::MoreHits(_) => "All matches in this session".into(),
        HomeItem::Bookmark(it) => words::series([it.note.clone(), it.excerpt.clone()].map(Some)),
    }
}

/// What follows the last item, if the reader may wonder why there is no more.
fn last_words<'a>(home: &Home, overview: &Overview, palette: &Palette) -> Node<'a> {
    let is_plain = HomeQuery { bookmarks: false, ..home.query.clone() } == HomeQuery::default();
    let words = match home.content {
        HomeContent::Sessions if is_plain && overview.is_empty => {
            return nothing_found(overview, palette);
        }
        _ if !home.list.items.is_empty() => return space(24.0),
        HomeContent::Hits => return space(0.0),
        HomeContent::Bookmarks if is_plain => {
            "No bookmarks yet. In a transcript, each row has a bookmark button at the end of its first line."
        }
        HomeContent::Bookmarks => "No bookmarks match.",
        HomeContent::Sessions => "No sessions match these filters.",
    };
    TextView::paragraph(words, BODY, palette.muted).node().pad(INDENT, 16.0).status("empty", words)
}

fn nothing_found<'a>(overview: &Overview, palette: &Palette) -> Node<'a> {
    const HEADING: &str = "No sessions of yours were found";
    let looked = match &overview.folders[..] {
        [] => String::new(),
        folders if folders.len() > NAMED_FOLDERS => {
            let (named, more) =
                (folders[..NAMED_FOLDERS].join("\n"), folders.len() - NAMED_FOLDERS);
            format!(
                "Ringside looked in:\n{named}\nand {more} more, which the command “ringside doctor” lists.\n\n"
            )
        }
        folders => format!("Ringside looked in:\n{}\n\n", folders.join("\n")),
    };
    let words = format!("{looked}Choose a transcript's file, or drop one on this page.");
    let choose =
        Button::worded("chooseFiles", "Choose a file…", Action::from(HomeAction::ChooseFiles));
    let card = column()
        .pad(20.0, 12.0)
        .card(12.0, palette.raised, palette.border)
        .child(TextView::line(HEADING, TITLE, palette.strong).node().height(TARGET))
        .child(TextView::paragraph(words.clone(), BODY, palette.text))
        .child(space(8.0))
        .child(Button::row().child(choose.prominent(true)))
        .status("nothingFound", format!("{HEADING}. {words}"));
    stack().pad(INDENT, 20.0).child(card)
}
