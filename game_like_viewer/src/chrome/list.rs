//! The list of transcripts: a sidebar, or a drawer on a narrow screen.

use bevy::{ecs::system::SystemParam, prelude::Res};
use bevy_egui::egui::{Shape, Stroke, vec2};
use ringside_components::{
    access::Access,
    action::Action,
    control::ControlKind,
    input::Field,
    list::{ENTRY_HEIGHT, Rest, TranscriptList},
    screen::CssRect,
    transcript::OpenTranscript,
    view::Overlay,
};
use ringside_protocol::SessionSummary;
use ringside_typeset::{LabelStyle, Palette};

use super::{regions::Regions, words};
use crate::{
    picture::color32,
    widget::{
        BODY, Button, Icon, Node, SMALL, Side, TARGET, TITLE, TextView, Ui, VirtualList, column,
        dot, faded, row, stack, text_field, to_egui,
    },
};

/// The name and the filter above the entries.
const HEAD_HEIGHT: f32 = 102.0;
/// The line under the entries that names the user.
const USER_HEIGHT: f32 = 52.0;
const TITLE_LINE: f32 = 21.0;

/// All that the list shows.
#[derive(SystemParam)]
pub(super) struct ListContent<'w> {
    access: Res<'w, Access>,
    list: Res<'w, TranscriptList>,
    overlay: Res<'w, Overlay>,
    regions: Res<'w, Regions>,
    transcript: Res<'w, OpenTranscript>,
}

pub(super) fn draw_sidebar(mut ui: Ui, content: ListContent) {
    if content.regions.has_sidebar {
        ui.show(content.panel(&ui.palette()), content.regions.list);
    }
}

pub(super) fn draw_drawer(mut ui: Ui, content: ListContent) {
    if *content.overlay == Overlay::Drawer {
        ui.backdrop(0.6);
        ui.show(content.panel(&ui.palette()), content.regions.list);
        let close = Button::close().wide(TARGET).align(1.0, 0.0);
        ui.show(stack().pad(4.0, 4.0).child(close), content.regions.list);
    }
}

impl ListContent<'_> {
    fn panel(&self, palette: &Palette) -> Node<'_> {
        let panel = column()
            .padding([0.0, 1.0, 0.0, 0.0])
            .fill(0.0, palette.panel)
            .scrolls_buttons(TranscriptList::SCROLL, "Transcripts")
            .rule(Side::Right);
        // The drawer's close button takes the corner.
        let corner = if self.regions.has_sidebar { 0.0 } else { TARGET };
        let name =
            row().height(52.0).padding([0.0, corner - 8.0, 0.0, 0.0]).child(wordmark(palette));
        let head = column().height(HEAD_HEIGHT).pad(12.0, 0.0);
        let user_name = match &*self.access {
            Access::Refused(_) => return panel.child(head.child(name)),
            Access::SignedIn(name) => Some(name.as_deref().unwrap_or("the server's owner")),
            Access::Anonymous => None,
        };

        let new = Button::new("new", "New workspace", Action::New).icon(Icon::Plus);
        let filter = text_field(
            Field::Filter,
            "Filter transcripts",
            &self.list.filter,
            &self.overlay,
            palette,
        );
        panel
            .child(head.child(name.child(new)).child(filter.height(TARGET)))
            .child(self.entries(palette).grow())
            .children(user_name.map(|name| user(name, palette)))
    }

    fn entries(&self, palette: &Palette) -> Node<'_> {
        let (list, open) = (&*self.list, self.transcript.id.as_ref());
        let remark = match &list.rest {
            Rest::Failed(message) => message,
            Rest::Nothing if list.entries.is_empty() => "No transcripts match.",
            Rest::After(_) => "Looking for more…",
            _ => "",
        };
        let remark = TextView::line(remark, SMALL, palette.muted).centred().node();
        let entries =
            VirtualList::new(TranscriptList::SCROLL, list.entries.len(), move |ui, index| {
                let summary = &list.entries[index];
                let indent = if is_under_parent(&list.entries, index) { 24.0 } else { 8.0 };
                stack().padding([0.0, 8.0, 0.0, indent]).child(entry(
                    ui,
                    summary,
                    open == Some(&summary.id),
                ))
            });
        entries
            .item_height(ENTRY_HEIGHT)
            .with_thumb()
            .trailer(remark.pad(8.0, 0.0).height(TARGET))
            .node()
    }
}

/// The server puts subagents just after their parent.
fn is_under_parent(entries: &[SessionSummary], index: usize) -> bool {
    let family = entries[..=index].iter().rposition(|entry| !entry.subagent).unwrap_or(0);
    entries[family..index].iter().any(|earlier| Some(&earlier.id) == entries[index].parent.as_ref())
}

fn user<'a>(name: &'a str, palette: &Palette) -> Node<'a> {
    let lines = column()
        .pad(0.0, 7.0)
        .child(TextView::line("Signed in as", SMALL, palette.muted).node().height(17.0))
        .child(TextView::line(name, BODY, palette.text).node().grow());
    row()
        .height(USER_HEIGHT)
        .padding([1.0, 4.0, 0.0, 20.0])
        .rule(Side::Top)
        .child(lines.grow().status("user", format!("Signed in as {name}")))
        .child(Button::worded("signOut", "Sign out", Action::Show(Overlay::SignOut)).wide(88.0))
}

fn wordmark<'a>(palette: &Palette) -> Node<'a> {
    let logo = |ui: &mut Ui, rect: CssRect| {
        let (palette, centre) = (ui.palette(), to_egui(rect).center());
        ui.shape(Shape::circle_stroke(centre, 7.0, Stroke::new(2.5, color32(palette.accent))));
        ui.shape(Shape::circle_filled(centre + vec2(8.0, 8.0), 2.5, color32(palette.warm)));
    };
    let name = TextView::line("Ringside", LabelStyle { size: 16.0, ..TITLE }, palette.strong);
    row().grow().child(stack().width(34.0).behind(logo)).child(name.node().grow())
}

fn entry<'a>(ui: &Ui, summary: &'a SessionSummary, is_open: bool) -> Node<'a> {
    let palette = ui.palette();
    let ink = if is_open { palette.strong } else { palette.text };
    let title = TextView::line(&summary.title, LabelStyle { bold: is_open, ..BODY }, ink);
    let detail = match &summary.problem {
        Some(problem) => TextView::line(problem, SMALL, palette.ember_text),
        None => TextView::line(words::particulars(summary, ui), SMALL, palette.muted),
    };
    let light = summary.active.then(|| {
        stack()
            .size(12.0, TITLE_LINE)
            .align(0.0, 0.0)
            .child(dot(7.0, palette.accent).align(1.0, 0.5))
    });

    let kind = ControlKind::Toggle(Action::Open(summary.id.clone()), is_open);
    let label = format!("{}{}", summary.title, if summary.active { ", active" } else { "" });
    let tint = is_open.then(|| faded(palette.accent, 0.12));
    row()
        .pad(12.0, 9.0)
        .item(format!("session:{}", summary.id), label, kind, tint, 2.0)
        .child(column().grow().child(title.node().height(TITLE_LINE)).child(detail.node().grow()))
        .children(light)
}
