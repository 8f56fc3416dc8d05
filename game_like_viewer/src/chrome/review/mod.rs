//! The review of the open session: a panel beside the rows, or on a narrow screen a sheet over them.

mod changes;
mod diff;
mod outline;
mod usage;

use std::borrow::Cow;

use bevy::{ecs::system::SystemParam, prelude::Res};
use ringside_components::{
    action::Action,
    review::{ChangedFiles, OpenFile, OutlineWindow, ReviewAction, ReviewPlace, ReviewTab, Sums},
    transcript::OpenTranscript,
};
use ringside_protocol::{SessionSummary, relative_path};
use ringside_typeset::Palette;

use super::{regions::Regions, words};
use crate::{
    strips::CutStrips,
    widget::{BODY, Button, Icon, Node, SMALL, Side, TextView, Ui, column, row, stack, tab},
};

/// From the panel's sides to its text.
const INDENT: f32 = 20.0;
/// From its sides to the tint of an item.
const ITEM_INSET: f32 = 8.0;
const LACKS_FACTS: &str = "This transcript was imported before Ringside kept edits and usage, so it has none. To see them, delete it and import its file again.";

#[derive(SystemParam)]
pub(super) struct ReviewContent<'w> {
    file: Res<'w, OpenFile>,
    files: Res<'w, ChangedFiles>,
    place: Res<'w, ReviewPlace>,
    regions: Res<'w, Regions>,
    sums: Res<'w, Sums>,
    tab: Res<'w, ReviewTab>,
    transcript: Res<'w, OpenTranscript>,
    window: Res<'w, OutlineWindow>,
}

pub(super) fn draw_beside(mut ui: Ui, content: ReviewContent) {
    if *content.place != ReviewPlace::Beside {
        return;
    }
    let (palette, regions) = (ui.palette(), &content.regions);
    if let Some(file) = &content.file.0 {
        ui.show(
            diff::node(file, content.summary(), regions.compact, &palette),
            regions.stage.union(&regions.bottom_bar),
        );
    }
    let panel =
        content.panel(&ui).padding([0.0, 0.0, 0.0, 1.0]).fill(0.0, palette.panel).rule(Side::Left);
    ui.show(panel, regions.review);
}

pub(super) fn draw_sheet(mut ui: Ui, content: ReviewContent) {
    const CORNER: f32 = 14.0;
    if *content.place != ReviewPlace::Sheet {
        return;
    }
    let (palette, mut sheet) = (ui.palette(), ui.bounds());
    ui.backdrop(0.6);
    if let Some(file) = &content.file.0 {
        return ui
            .show(diff::node(file, content.summary(), content.regions.compact, &palette), sheet);
    }
    sheet.cut_top(content.regions.top_bar.height());
    let mut card = sheet;
    card.max.y += CORNER;
    ui.show(stack().card(CORNER, palette.panel, palette.border), card);
    ui.show(content.panel(&ui), sheet);
}

impl ReviewContent<'_> {
    fn summary(&self) -> Option<&SessionSummary> {
        self.transcript.summary.as_ref()
    }

    fn panel(&self, ui: &Ui) -> Node<'_> {
        let (palette, review) = (ui.palette(), self.sums.review.as_ref());
        let whole = review.filter(|review| review.is_complete());
        let tabs = ReviewTab::ALL.map(|own| {
            let (name, label) = match (own, whole) {
                (ReviewTab::Outline, _) => ("outline", "Outline".into()),
                (ReviewTab::Changes, Some(review)) if review.files > 0 => {
                    ("changes", format!("Changes  {}", review.files))
                }
                (ReviewTab::Changes, _) => ("changes", "Changes".into()),
                (ReviewTab::Usage, _) => ("cost", "Usage".into()),
            };
            tab(name, label, ReviewAction::Show(own).into(), *self.tab == own, &palette)
                .align(0.5, 1.0)
        });
        let close =
            Button::new("closeReview", "Close the review", Action::from(ReviewAction::Toggle))
                .icon(Icon::Close);
        let head = row()
            .height(52.0)
            .padding([0.0, 4.0, 0.0, INDENT - 11.0])
            .rule(Side::Bottom)
            .children(tabs)
            .child(stack().grow())
            .child(close);
        // The top bar has no room for them on such a screen.
        let particulars =
            self.summary().filter(|_| *self.place == ReviewPlace::Sheet).map(|summary| {
                let [all, ..] = words::particulars(summary, review, ui.calendar());
                note("sheetParticulars", all, &palette).rule(Side::Bottom)
            });
        let progress = match (&self.sums.problem, review) {
            (Some(problem), _) => Some(problem.clone()),
            (None, Some(review)) if !review.is_complete() => {
                Some(format!("Reading the session… {}", words::share(review.progress as f32)))
            }
            _ => None,
        };
        let body = match *self.tab {
            ReviewTab::Outline => {
                outline::node(&self.window, self.transcript.id.as_ref(), &palette)
            }
            ReviewTab::Changes => {
                changes::node(&self.files, whole, self.file.0.as_ref(), self.summary(), &palette)
            }
            ReviewTab::Usage => usage::node(review),
        };
        column()
            .scrolls_buttons(self.tab.scroll(), "Review")
            .child(head)
            .children(particulars)
            .child(body.grow())
            .children(progress.map(|words| note("reviewProgress", words, &palette).rule(Side::Top)))
    }
}

/// A few small words across the panel.
fn note<'a>(name: &'static str, words: impl Into<String>, palette: &Palette) -> Node<'a> {
    let words = words.into();
    TextView::paragraph(words.clone(), SMALL, palette.muted)
        .node()
        .pad(INDENT, 10.0)
        .readable(name, words)
}

/// Why a list has nothing in it.
fn remark<'a>(words: impl Into<Cow<'static, str>>, palette: &Palette) -> Node<'a> {
    let words = words.into();
    TextView::paragraph(words.clone(), BODY, palette.muted)
        .node()
        .pad(INDENT, 16.0)
        .fit_height()
        .status("reviewRemark", words)
}

/// Such as "+10 −8", in the colours of a diff.
fn counts<'a>(added: u64, removed: u64, palette: &Palette) -> Node<'a> {
    let count = |(sign, count, ink)| {
        TextView::line(format!("{sign}{count}"), SMALL, ink).node().padding([0.0, 0.0, 0.0, 6.0])
    };
    let both = [("+", added, palette.inserted()), ("−", removed, palette.deleted())];
    row().children(both.into_iter().filter(|&(_, count, _)| count > 0).map(count))
}

fn spoken_counts(added: u64, removed: u64) -> String {
    format!("{added} added, {removed} removed")
}

/// A path from within the session's folder, if it lies there.
fn shown_path<'a>(path: &'a str, summary: Option<&SessionSummary>) -> &'a str {
    summary.and_then(|it| relative_path(path, it.cwd.as_deref()?)).unwrap_or(path)
}
