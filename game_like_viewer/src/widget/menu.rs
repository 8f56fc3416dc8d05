//! A card of choices over everything else.

use ringside_components::{
    action::Action,
    control::ControlKind,
    screen::{CssPoint, CssRect, CssSize},
};

use super::{BODY, Icon, TARGET, TextView, Ui, column, row, stack};

const COLUMN_WIDTH: f32 = 220.0;
const PADDING: f32 = 4.0;

/// One line of a menu.
pub struct MenuItem {
    name: String,
    label: String,
    kind: ControlKind,
}

impl MenuItem {
    /// Any kind of item.
    pub fn new(name: impl Into<String>, label: impl Into<String>, kind: ControlKind) -> Self {
        Self { name: name.into(), label: label.into(), kind }
    }

    /// One that acts and shows no state.
    pub fn button(name: &str, label: &str, action: Action) -> Self {
        Self::new(name, label, ControlKind::Button(Some(action)))
    }

    /// What it does.
    pub fn action(&self) -> Option<&Action> {
        self.kind.action()
    }
}

/// Draws a menu with its top left corner as near to a point as `room` allows.
pub fn show_menu(ui: &mut Ui, items: Vec<MenuItem>, room: CssRect, corner: CssPoint) {
    // On a low screen the items flow into more columns, of even length.
    let columns =
        items.len().div_ceil((((room.height() - 2.0 * PADDING) / TARGET) as usize).max(1));
    let width = (COLUMN_WIDTH * columns as f32).min(room.width());
    let size = CssSize::new(width, items.len().div_ceil(columns) as f32 * TARGET + 2.0 * PADDING);
    let palette = ui.palette();
    let items = items.into_iter().map(|MenuItem { name, label, kind }| {
        let tick = match kind {
            ControlKind::Toggle(_, true) => stack().icon(Icon::Check, palette.accent),
            _ => stack(),
        };
        row()
            .size((width - 2.0 * PADDING) / columns as f32, TARGET)
            .item(name, label.clone(), kind, None, 0.0)
            .child(tick.width(38.0))
            .child(TextView::line(label, BODY, palette.text).node().grow())
    });
    let card = column().wrap().pad(PADDING, PADDING).floating("menuCard", palette.border);
    ui.backdrop(0.0);
    ui.show(card.children(items), CssRect::from_origin_and_size(corner.min(room.max - size), size));
}
