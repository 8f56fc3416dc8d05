//! The dialog that offers one of many things: a folder, a model, a command.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    chooser::{Alternative, Chooser},
    control::ControlKind,
    input::Field,
    view::Overlay,
};
use ringside_typeset::Palette;

use super::words;
use crate::widget::{
    BODY, Button, Icon, Node, SMALL, TARGET, TITLE, TextView, Ui, VirtualList, column, row, stack,
    text_field,
};

const WIDTH: f32 = 480.0;
const ITEM_HEIGHT: f32 = 54.0;
/// With more than these, it scrolls and has a filter.
const SHOWN_ITEMS: usize = 7;

pub(super) fn draw(mut ui: Ui, overlay: Res<Overlay>) {
    let Overlay::Choose(chooser) = &*overlay else { return };
    let (palette, room) = (ui.palette(), ui.bounds().inflate(-8.0, -8.0));
    let (shown, count) = (chooser.shown(), chooser.alternatives.len());
    let filter = (count > SHOWN_ITEMS).then(|| {
        let field = text_field(Field::Choice, "Filter", &chooser.filter, &overlay, &palette);
        stack().pad(12.0, 0.0).child(field.height(TARGET))
    });
    let heading = TextView::line(&chooser.title, TITLE, palette.strong).node().pad(12.0, 0.0);
    let is_empty = shown.is_empty();
    let lines = 1.0 + f32::from(filter.is_some());
    let height = lines * TARGET + count.min(SHOWN_ITEMS) as f32 * ITEM_HEIGHT + 16.0;
    let list = VirtualList::new(Chooser::SCROLL, shown.len(), move |ui, index| {
        item(index, shown[index], &ui.palette())
    });
    let list = match is_empty {
        true => TextView::line("Nothing matches.", SMALL, palette.muted).node().pad(12.0, 0.0),
        false => list.item_height(ITEM_HEIGHT).with_thumb().node(),
    };
    let card = column()
        .size(room.width().min(WIDTH), height.min(room.height()))
        .align(0.5, 0.3)
        .pad(8.0, 8.0)
        .floating("dialog", palette.border)
        .scrolls_buttons(Chooser::SCROLL, "Choices")
        .child(row().height(TARGET).child(heading.grow()).child(Button::close()))
        .children(filter)
        .child(list.grow());
    ui.backdrop(0.6);
    ui.show(card, room);
}

fn item<'a>(index: usize, alternative: &'a Alternative, palette: &Palette) -> Node<'a> {
    let Alternative { label, detail, is_current, .. } = alternative;
    let detail_line = (!detail.is_empty()).then(|| {
        let is_path = detail.ends_with(label) && detail.len() > label.len();
        let shorter = words::path_ends(detail).filter(|_| is_path);
        TextView::line(detail, SMALL, palette.muted).or_shorter(shorter).node().height(18.0)
    });
    let lines =
        column().pad(0.0, 7.0).child(TextView::line(label, BODY, palette.text).node().grow());
    let kind = match is_current {
        true => ControlKind::Toggle(Action::Choose(index), true),
        false => ControlKind::Button(Some(Action::Choose(index))),
    };
    row()
        .pad(12.0, 0.0)
        .item(
            format!("choice:{index}"),
            words::series([label.clone(), detail.clone()].map(Some)),
            kind,
            None,
            2.0,
        )
        .child(lines.children(detail_line).grow())
        .children(is_current.then(|| stack().width(24.0).icon(Icon::Check, palette.accent)))
}
