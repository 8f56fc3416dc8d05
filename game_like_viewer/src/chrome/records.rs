//! The dialog with a row's raw records.

use bevy::prelude::Res;
use ringside_components::{action::Action, records::ShownRecords, view::Overlay};

use crate::widget::{Button, CODE, SMALL, TARGET, TITLE, TextView, Ui, VirtualList, column, row};

const MARGIN: f32 = 16.0;
/// Of one space at the start of a line, and the most that count.
const INDENT: f32 = 6.0;
const DEEPEST: usize = 20;

pub(super) fn draw(mut ui: Ui, overlay: Res<Overlay>, shown: Res<ShownRecords>) {
    if *overlay != Overlay::Records {
        return;
    }
    let (palette, screen, ShownRecords { text, lines, remark, .. }) =
        (ui.palette(), ui.bounds(), &*shown);
    let head = row()
        .height(TARGET + 4.0)
        .child(TextView::line("Raw record", TITLE, palette.strong).node().pad(MARGIN, 0.0).grow())
        .child(Button::worded(
            "copyRecords",
            "Copy",
            (!text.is_empty()).then_some(Action::CopyRecords),
        ))
        .child(Button::close());
    let remark = remark.as_ref().map(|words| {
        TextView::paragraph(words, SMALL, palette.muted)
            .node()
            .pad(MARGIN, 6.0)
            .status("remark", words.clone())
    });
    let list = VirtualList::new(ShownRecords::SCROLL, lines.len(), move |_, index| {
        let line = &text[lines[index].clone()];
        let words = line.trim_start_matches(' ');
        let indent = (line.len() - words.len()).min(DEEPEST) as f32 * INDENT;
        let line = TextView::paragraph(words, CODE, palette.text).node();
        line.padding([0.0, MARGIN, 0.0, MARGIN + indent])
            .readable(format!("record:{index}"), words.to_owned())
    });
    let card = column()
        .width((screen.width() - 16.0).min(860.0))
        .height((screen.height() - 64.0).max(3.0 * TARGET))
        .padding([6.0, 4.0, 12.0, 4.0])
        .floating("recordsCard", palette.border)
        .child(head)
        .children(remark)
        .child(list.node().grow().scrolls(ShownRecords::SCROLL, "Raw record"));
    ui.backdrop(0.6);
    ui.show(card, screen);
}
