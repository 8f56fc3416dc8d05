//! The list of transcripts: a sidebar, or a drawer on a narrow screen.

use bevy::prelude::Res;
use bevy_egui::egui::{Shape, Stroke, pos2};
use ringside_components::{
    access::Access,
    action::Action,
    control::ControlKind,
    input::Field,
    list::{ENTRY_HEIGHT, Rest, TranscriptList, USER_HEIGHT},
    motion::Surface,
    screen::CssRect,
    transcript::Transcript,
    view::Overlay,
};
use ringside_protocol::SessionSummary;
use ringside_typeset::LabelStyle;

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{BODY, Pen, RADIUS, SMALL, TITLE, faded},
    words,
};
use crate::picture::color32;

/// The name and the filter above the entries.
pub(super) const HEAD_HEIGHT: f32 = 102.0;

pub(super) fn draw_sidebar(
    mut pen: Pen,
    access: Res<Access>,
    list: Res<TranscriptList>,
    transcript: Res<Transcript>,
) {
    if pen.regions.has_sidebar {
        draw(&mut pen, &access, &list, &transcript);
    }
}

pub(super) fn draw_drawer(
    mut pen: Pen,
    access: Res<Access>,
    list: Res<TranscriptList>,
    overlay: Res<Overlay>,
    transcript: Res<Transcript>,
) {
    if *overlay == Overlay::Drawer {
        pen.backdrop(0.6);
        draw(&mut pen, &access, &list, &transcript);
        let corner = pen.regions.list.inflate(-4.0, -4.0).cut_top(TARGET).cut_right(TARGET);
        pen.button(Button::close(), corner);
    }
}

fn draw(pen: &mut Pen, access: &Access, list: &TranscriptList, transcript: &Transcript) {
    let palette = pen.palette();
    let mut panel = pen.regions.list;
    pen.fill(panel, 0.0, palette.panel);
    pen.control("entries", "", panel, ControlKind::Scroller(Surface::List));
    pen.fill(panel.cut_right(1.0), 0.0, palette.border);

    let mut head = panel.cut_top(HEAD_HEIGHT).inflate(-12.0, 0.0);
    let mut name = head.cut_top(52.0).translate([8.0, 0.0].into());
    if !pen.regions.has_sidebar {
        name.cut_right(TARGET);
    }
    let corner = name.cut_right(TARGET).centred(TARGET, TARGET);
    wordmark(pen, name.translate([-8.0, 0.0].into()));
    if access.refusal().is_some() {
        return;
    }
    pen.button(Button::new("new", "New workspace", Action::New).icon(Icon::Plus), corner);
    pen.field(Field::Filter, "Filter transcripts", &list.filter, head.cut_top(TARGET));
    let foot = match access {
        Access::SignedIn(name) => Some((name, panel.cut_bottom(USER_HEIGHT))),
        _ => None,
    };

    pen.clipped(panel, |pen| {
        let first = (list.scroll / ENTRY_HEIGHT) as usize;
        let mut rest = panel.inflate(-8.0, 0.0);
        rest.min.y += first as f32 * ENTRY_HEIGHT - list.scroll;
        for summary in list.entries.iter().skip(first) {
            if rest.min.y >= panel.max.y {
                break;
            }
            let is_open = transcript.id.as_ref() == Some(&summary.id);
            entry(pen, summary, is_open, rest.cut_top(ENTRY_HEIGHT));
        }
        let remark = match &list.rest {
            Rest::Failed(message) => message,
            Rest::Nothing if list.entries.is_empty() => "No transcripts match.",
            Rest::After(_) => "Looking for more…",
            _ => "",
        };
        pen.centred_text(remark, SMALL, rest.cut_top(TARGET), palette.muted);
    });

    let whole = list.entries.len() as f32 * ENTRY_HEIGHT;
    if whole > panel.height() {
        let length = (panel.height() * panel.height() / whole).max(24.0);
        let mut thumb = panel.cut_right(5.0).cut_left(3.0);
        thumb.min.y += list.scroll / (whole - panel.height()) * (panel.height() - length);
        pen.fill(thumb.cut_top(length), 1.5, faded(palette.muted, 0.5));
    }
    if let Some((name, rect)) = foot {
        user(pen, name.as_deref().unwrap_or("the server's owner"), rect);
    }
}

fn user(pen: &mut Pen, name: &str, mut rect: CssRect) {
    const SIGN_OUT_WIDTH: f32 = 88.0;
    let palette = pen.palette();
    pen.fill(rect.cut_top(1.0), 0.0, palette.border);
    let sign_out = Button::worded("signOut", "Sign out", Action::Show(Overlay::SignOut));
    rect.cut_right(4.0);
    pen.button(sign_out, rect.cut_right(SIGN_OUT_WIDTH).centred(SIGN_OUT_WIDTH, TARGET));
    rect.cut_left(20.0);
    pen.control("user", format!("Signed in as {name}"), rect, ControlKind::Status);
    let mut lines = rect.inflate(0.0, -7.0);
    pen.text("Signed in as", SMALL, lines.cut_top(17.0), palette.muted);
    pen.text(name, BODY, lines, palette.text);
}

fn wordmark(pen: &mut Pen, mut rect: CssRect) {
    let palette = pen.palette();
    let ring = rect.cut_left(34.0).center();
    let centre = pos2(ring.x, ring.y);
    pen.shape(Shape::circle_stroke(centre, 7.0, Stroke::new(2.5, color32(palette.accent))));
    pen.shape(Shape::circle_filled(pos2(ring.x + 8.0, ring.y + 8.0), 2.5, color32(palette.warm)));
    pen.text("Ringside", LabelStyle { size: 16.0, ..TITLE }, rect, palette.strong);
}

fn entry(pen: &mut Pen, summary: &SessionSummary, is_open: bool, rect: CssRect) {
    let palette = pen.palette();
    let kind = ControlKind::Toggle(Action::Open(summary.id.clone()), is_open);
    let label = format!("{}{}", summary.title, if summary.active { ", active" } else { "" });
    let hovered = pen.control(format!("session:{}", summary.id), label, rect, kind);
    let face = rect.inflate(0.0, -2.0);
    if is_open {
        pen.fill(face, RADIUS, faded(palette.accent, 0.12));
    } else if hovered {
        pen.fill(face, RADIUS, palette.hover);
    }

    let mut lines = face.inflate(-12.0, -7.0);
    if summary.active {
        let dot = { lines }.cut_top(21.0).cut_right(7.0).centred(7.0, 7.0);
        pen.fill(dot, 3.5, palette.accent);
        lines.cut_right(12.0);
    }
    let ink = if is_open { palette.strong } else { palette.text };
    pen.text(&summary.title, LabelStyle { bold: is_open, ..BODY }, lines.cut_top(21.0), ink);
    match &summary.problem {
        Some(problem) => pen.text(problem, SMALL, lines, palette.ember_text),
        None => {
            let particulars = words::particulars(summary, &pen.press);
            pen.text(&particulars, SMALL, lines, palette.muted);
        }
    }
}
