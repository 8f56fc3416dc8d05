//! Each prompt, and under it what came of it.

use ringside_components::{
    control::ControlKind,
    review::{OutlineWindow, ReviewAction, ReviewTab},
};
use ringside_protocol::{OutlineItem, OutlineKind, RowLink, SessionId};
use ringside_typeset::{Color, LabelStyle, Palette};

use super::{INDENT, ITEM_INSET, remark};
use crate::{
    chrome::words,
    widget::{
        BODY, Node, SMALL, TARGET, TextView, Ui, VirtualList, column, dot, row, selected_tint,
        space, stack,
    },
};

/// About two lines of a prompt.
const PROMPT_CHARACTERS: usize = 80;

pub(super) fn node<'a>(
    window: &'a OutlineWindow,
    session: Option<&'a SessionId>,
    palette: &Palette,
) -> Node<'a> {
    let items = match (&window.outline, &window.problem) {
        (None, Some(problem)) => {
            return stack().child(remark(problem.clone(), palette).align(0.0, 0.0));
        }
        (None, None) => return stack(),
        (Some(outline), _) => &outline.items,
    };
    let is_empty = items.is_empty()
        && window.outline.as_ref().is_some_and(|it| !it.has_earlier && it.cursor.is_none());
    let list = VirtualList::new(ReviewTab::Outline.scroll(), items.len(), move |ui, index| {
        let item @ OutlineItem { object_id, row, .. } = &items[index];
        let link = RowLink {
            session_id: session.cloned().unwrap_or_default(),
            object_id: object_id.clone(),
            row: *row,
        };
        let (is_current, (content, label)) = (window.current == Some(index), content(ui, item));
        let (kind, tint) = (
            ControlKind::Toggle(ReviewAction::Visit(link).into(), is_current),
            is_current.then(|| selected_tint(&ui.palette())),
        );
        let name = format!(
            "item:{object_id}:{row}:{}",
            items[..index].iter().rev().take_while(|it| it.row == *row).count()
        );
        let above = if item.kind == OutlineKind::Prompt { 8.0 } else { 0.0 };
        stack()
            .padding([
                above,
                ITEM_INSET,
                if index + 1 == items.len() { 12.0 } else { 0.0 },
                ITEM_INSET,
            ])
            .child(content.item(name, label, kind, tint, 0.0))
    });
    list.trailer(if is_empty { remark("Nothing has been asked yet.", palette) } else { space(0.0) })
        .node()
}

/// What is shown of an item, and what is said.
fn content<'a>(ui: &Ui, item: &'a OutlineItem) -> (Node<'a>, String) {
    let (palette, (word, color)) = (ui.palette(), kind(item.kind, &ui.palette()));
    let is_prompt = item.kind == OutlineKind::Prompt;
    let time = item
        .at
        .filter(|_| is_prompt || item.kind == OutlineKind::Compaction)
        .map(|at| ui.calendar().day_and_clock(at));
    let details = words::series([
        item.undone.then(|| "Undone".into()),
        Some(word.into()),
        time,
        Some(item.detail.clone()),
        item.duration_ms.map(words::duration),
        item.spend.as_ref().and_then(words::estimate),
    ]);
    let label = words::series([Some(item.text.clone()), Some(details.clone())]);
    let (details, ink) = (
        TextView::line(details, SMALL, palette.muted),
        if item.undone {
            palette.muted
        } else if is_prompt {
            palette.strong
        } else {
            palette.text
        },
    );
    let side = INDENT - ITEM_INSET;
    if is_prompt {
        let cut = item.text.char_indices().nth(PROMPT_CHARACTERS).map(|(at, _)| {
            item.text[..at].rfind(' ').filter(|&space| space > at / 2).unwrap_or(at)
        });
        let text = cut.map_or(item.text.clone(), |at| format!("{}…", &item.text[..at]));
        let text = TextView::paragraph(text, LabelStyle { bold: true, ..BODY }, ink);
        return (column().pad(side, 7.0).child(text).child(details.node().height(18.0)), label);
    }
    let lines = column()
        .pad(0.0, 4.0)
        .child(TextView::line(&item.text, LabelStyle { size: 13.0, ..BODY }, ink))
        .child(details);
    let marker =
        stack().width(18.0).padding([10.0, 0.0, 0.0, 2.0]).child(dot(7.0, color).align(0.0, 0.0));
    (row().height(TARGET).pad(side, 0.0).child(marker).child(lines.grow()), label)
}

fn kind(kind: OutlineKind, palette: &Palette) -> (&'static str, Color) {
    match kind {
        OutlineKind::Prompt => ("", palette.strong),
        OutlineKind::Answer => ("Your answer", palette.warm),
        OutlineKind::Refusal => ("You refused", palette.warm),
        OutlineKind::Interruption => ("", palette.warm),
        OutlineKind::Plan => ("Plan", palette.series(1)),
        OutlineKind::Failure => ("Failed", palette.ember),
        OutlineKind::Subagent => ("Subagent", palette.series(2)),
        OutlineKind::Commit => ("Commit", palette.inserted()),
        OutlineKind::Compaction => ("", palette.accent),
    }
}
