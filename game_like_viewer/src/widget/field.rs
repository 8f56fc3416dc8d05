//! The box of a text field. The host page puts the real input on it, which takes the keys.

use ringside_components::{control::ControlKind, input::Field, view::Overlay};
use ringside_typeset::{LabelStyle, Palette};

use super::{BODY, Icon, Node, RADIUS, TextView, row, stack};

const STYLE: LabelStyle = LabelStyle { size: 14.0, ..BODY };
const ICON_WIDTH: f32 = 34.0;
/// The first line of a field that has several.
const LINE_HEIGHT: f32 = 37.0;

/// A field with its label, which is also its placeholder.
pub fn text_field<'a>(
    field: Field,
    label: &'static str,
    value: &'a str,
    overlay: &Overlay,
    palette: &Palette,
) -> Node<'a> {
    let (name, icon) = match field {
        Field::Filter => ("filter", Some(Icon::Filter)),
        Field::Find => ("query", Some(Icon::Search)),
        Field::Search => ("search", Some(Icon::Search)),
        Field::Dates => ("dates", Some(Icon::Calendar)),
        Field::Note => ("note", None),
        Field::Title => ("title", Some(Icon::Pencil)),
        Field::Composer => ("composer", None),
        Field::Queued => ("queued", None),
        Field::Choice => ("choice", Some(Icon::Filter)),
    };
    // Under an overlay the input is taken away, and its words would go with it.
    let stand_in = overlay.covers(field).then(|| {
        let text = match value {
            "" => TextView::line(label, STYLE, palette.muted),
            _ => TextView::line(value, STYLE, palette.text),
        };
        match icon {
            Some(_) => text.node().grow(),
            None => text.node().grow().pad(12.0, 0.0).height(LINE_HEIGHT).align(0.0, 0.0),
        }
    });
    let face = row()
        .card(RADIUS, palette.ground, palette.border)
        .children(icon.map(|icon| stack().width(ICON_WIDTH).icon(icon, palette.muted)))
        .children(stand_in);
    stack()
        .pad(0.0, 4.0)
        .control(name, label, ControlKind::Field(field, value.to_owned()))
        .child(face)
}
