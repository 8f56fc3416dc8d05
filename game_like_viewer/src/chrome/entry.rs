//! One transcript in a list.

use ringside_components::{action::Action, control::ControlKind};
use ringside_protocol::{SessionState, SessionSummary, Step};
use ringside_typeset::{LabelStyle, Palette};

use super::{progress, words};
use crate::widget::{
    BODY, Button, CODE, Icon, Node, SMALL, TextView, Ui, column, dot, faded, row, selected_tint,
    stack,
};

pub(super) const HEIGHT: f32 = 58.0;
const TITLE_LINE: f32 = 21.0;

/// What differs from one list to another.
pub(super) struct Entry<'a> {
    pub summary: &'a SessionSummary,
    pub kind: ControlKind,
    /// When it was last written, in the words that suit its list.
    pub time: String,
    pub is_selected: bool,
    pub is_bold: bool,
    /// Whether a star is shown before its title, for lack of a button that shows it.
    pub shows_star: bool,
    /// Whether a third line says what it asks, does or has said.
    pub shows_progress: bool,
}

impl<'a> Entry<'a> {
    pub fn node(self, ui: &Ui) -> Node<'a> {
        let (
            Self { summary, kind, time, is_selected, is_bold, shows_star, shows_progress },
            palette,
        ) = (self, ui.palette());
        let time = Some(time).filter(|time| summary.updated_at > 0 && !time.is_empty());
        let (light, progress) = (
            progress::light(summary, &palette),
            summary.progress.as_ref().filter(|_| shows_progress),
        );
        let prompts = summary
            .prompts
            .filter(|&count| count > 0 && !shows_progress)
            .map(|count| words::count(count, "prompt"));
        let (detail, detail_ink) = match &summary.problem {
            Some(problem) => (words::cause(problem, &summary.title), palette.ember_text),
            None => (words::origin(summary), palette.muted),
        };
        let label = words::series([
            Some(summary.title.clone()),
            light.map(|(_, word)| word.into()),
            progress.map(progress::words),
            (summary.starred && shows_star).then(|| "starred".into()),
            Some(detail.clone()),
            time.clone(),
            prompts.clone(),
        ]);

        let aside = |words: String| {
            TextView::line(words, SMALL, palette.muted).node().padding([0.0, 0.0, 0.0, 10.0])
        };
        let ink = if is_selected || is_bold { palette.strong } else { palette.text };
        let title = TextView::line(&summary.title, LabelStyle { bold: is_bold, ..BODY }, ink);
        let light =
            light.map(|(color, _)| stack().width(14.0).child(dot(7.0, color).align(0.0, 0.5)));
        let star = || {
            stack()
                .width(20.0)
                .child(stack().width(14.0).align(0.0, 0.5).icon(Icon::Starred, palette.warm))
        };
        let top = row()
            .height(TITLE_LINE)
            .children(light)
            .children((summary.starred && shows_star).then(star))
            .child(title.node().grow())
            .children(time.map(aside));
        let detail = TextView::line(detail, SMALL, detail_ink).node().grow();
        let tint = is_selected.then(|| selected_tint(&palette));
        let progress = progress.map(|it| match (it.step.state(), it.step, progress::words(it)) {
            (SessionState::NeedsYou, _, words) => {
                TextView::paragraph(words, BODY, palette.text).node().padding([4.0, 0.0, 2.0, 0.0])
            }
            (_, Step::Running, words) => {
                TextView::line(words, CODE, palette.text).node().height(TITLE_LINE)
            }
            (_, Step::Error, words) => {
                TextView::line(words, SMALL, palette.ember_text).node().height(TITLE_LINE)
            }
            (_, _, words) => TextView::line(words, SMALL, palette.text).node().height(TITLE_LINE),
        });
        column()
            .pad(12.0, 9.0)
            .item(format!("session:{}", summary.id), label, kind, tint, 2.0)
            .child(top)
            .child(
                row().height(HEIGHT - TITLE_LINE - 18.0).child(detail).children(prompts.map(aside)),
            )
            .children(progress)
    }
}

/// The button that stars a transcript.
pub(super) fn star(name: String, summary: &SessionSummary, palette: &Palette) -> Button {
    let SessionSummary { id, title, starred, .. } = summary;
    let (icon, ink) = match starred {
        true => (Icon::Starred, palette.warm),
        false => (Icon::Star, faded(palette.muted, 0.7)),
    };
    let toggle = Action::Star(id.clone(), !starred);
    Button::toggle(name, format!("Star {title}"), toggle, *starred)
        .prominent(false)
        .icon(icon)
        .inked(ink)
}

/// Whether an entry is a subagent's whose parent is among those just before it, where the server puts it.
pub(super) fn is_under_parent<'a>(
    entry: &SessionSummary,
    earlier: impl Iterator<Item = &'a SessionSummary>,
) -> bool {
    let mut is_in_family = entry.subagent;
    let mut family = earlier.take_while(|it| std::mem::replace(&mut is_in_family, it.subagent));
    family.any(|earlier| Some(&earlier.id) == entry.parent.as_ref())
}
