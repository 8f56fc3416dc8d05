//! The filter and the entries of the list of transcripts.

use ringside_components::{
    action::Action, control::ControlKind, input::Field, list::TranscriptList, paged::Rest,
    view::Overlay,
};
use ringside_protocol::SessionId;
use ringside_typeset::Palette;

use super::entry::{self, Entry};
use crate::widget::{Node, SMALL, TARGET, TextView, VirtualList, column, stack, text_field};

pub(super) fn node<'a>(
    list: &'a TranscriptList,
    open: Option<&'a SessionId>,
    overlay: &Overlay,
    palette: &Palette,
) -> Node<'a> {
    let remark = match &list.rest {
        Rest::Failed(message) => message,
        Rest::Nothing if list.items.is_empty() => "No transcripts match.",
        Rest::After(_) => "Looking for more…",
        _ => "",
    };
    let remark = TextView::paragraph(remark, SMALL, palette.muted).centred().node();
    let entries = VirtualList::new(TranscriptList::SCROLL, list.items.len(), move |ui, index| {
        let (summary, earlier) = (&list.items[index], list.items[..index].iter().rev());
        let is_open = open == Some(&summary.id);
        let entry = Entry {
            summary,
            kind: ControlKind::Toggle(Action::Open(summary.id.clone()), is_open),
            time: ui.calendar().briefly(summary.updated_at),
            is_selected: is_open,
            is_bold: is_open,
            shows_star: true,
            shows_progress: false,
        };
        let indent = if entry::is_under_parent(summary, earlier) { 24.0 } else { 8.0 };
        stack().padding([0.0, 8.0, 0.0, indent]).child(entry.node(ui))
    });
    let entries = entries
        .item_height(entry::HEIGHT)
        .with_thumb()
        .trailer(remark.pad(20.0, 13.0).fit_height());
    let filter = text_field(Field::Filter, "Filter transcripts", &list.filter, overlay, palette);
    column()
        .child(stack().padding([0.0, 12.0, 6.0, 12.0]).child(filter.height(TARGET)))
        .child(entries.node().grow())
}
