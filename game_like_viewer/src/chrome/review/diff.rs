//! The edits to one file, in place of the rows.

use ringside_components::{
    action::Action,
    control::ControlKind,
    home::HomeQuery,
    paged::Rest,
    review::{FileView, ReviewAction},
    route::Route,
};
use ringside_protocol::{
    DiffHeading, DiffItem, DiffLine, Filter, FilterName, LineChange, RowLink, SessionSummary,
};
use ringside_typeset::{LabelStyle, Palette};

use super::{counts, remark, shown_path, spoken_counts};
use crate::{
    chrome::words,
    widget::{
        BODY, Button, CODE, Icon, Node, SMALL, SMALL_BOLD, Side, TARGET, TextView, Ui, VirtualList,
        code_line, column, faded, row, space, stack, tab,
    },
};

const STYLE: LabelStyle = LabelStyle { size: 12.5, ..CODE };
const LINE_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 16.0;

pub(super) fn node<'a>(
    file: &'a FileView,
    summary: Option<&SessionSummary>,
    is_compact: bool,
    palette: &Palette,
) -> Node<'a> {
    let items = &file.lines.items;
    let list = VirtualList::new(FileView::SCROLL, items.len() + 1, move |ui, index| {
        match (items.get(index), &file.lines.rest) {
            (Some(DiffItem::Heading(own)), _) => heading(ui, own, index),
            (Some(DiffItem::Line(own)), _) => {
                line(own, is_compact, &ui.palette()).readable(format!("line:{index}"), spoken(own))
            }
            (Some(DiffItem::Gap), _) => stack()
                .height(22.0)
                .fill(0.0, ui.palette().panel)
                .child(TextView::line("···", SMALL, ui.palette().muted).node().pad(MARGIN, 0.0)),
            (None, Rest::Failed(message)) => remark(message.clone(), &ui.palette()),
            (None, Rest::Nothing) if matches!(items[..], [DiffItem::Heading(_)]) => {
                remark("No line differs.", &ui.palette())
            }
            (None, _) => space(24.0),
        }
    });
    let path = shown_path(&file.path, summary);
    let title = TextView::line(path.to_owned(), LabelStyle { bold: true, ..BODY }, palette.strong)
        .or_shorter(words::path_ends(path));
    let back = Button::new("closeFile", "Close this file", Action::from(ReviewAction::CloseFile))
        .icon(Icon::Back);
    let query = HomeQuery {
        text: Filter::new(FilterName::File, &file.path).to_string(),
        ..HomeQuery::default()
    };
    let others = Button::new(
        "fileHistory",
        "Every session that edited this file",
        Action::Restore(Route::Home(query)),
    )
    .icon(Icon::Search);
    let tabs = file.lines.about.then(|| {
        let tab = |name, label, is_net| {
            tab(name, label, ReviewAction::SetNet(is_net).into(), file.is_net == is_net, palette)
        };
        row().child(tab("eachEdit", "Each edit", false)).child(tab("netDiff", "All together", true))
    });
    let (beside, below) = if is_compact { (None, tabs) } else { (tabs, None) };
    let top = row()
        .height(TARGET)
        .child(back)
        .child(title.node().grow().readable("filePath", path.to_owned()))
        .children(beside)
        .child(others);
    let head = column().pad(4.0, 0.0).rule(Side::Bottom).child(top).children(below);
    column()
        .fill(0.0, palette.ground)
        .scrolls_buttons(FileView::SCROLL, "Edits")
        .child(head)
        .child(list.node().grow())
}

fn heading<'a>(ui: &Ui, heading: &'a DiffHeading, index: usize) -> Node<'a> {
    let (DiffHeading { number, added, removed, at, call, prompt, prompt_text }, palette) =
        (heading, ui.palette());
    let title = number.map_or("All edits together".into(), |number| format!("Edit {number}"));
    let spoken = format!("{title}, {}", spoken_counts(*added, *removed));
    let visit = |link: &RowLink| Action::from(ReviewAction::Visit(link.clone()));
    let time = at.map(|at| {
        TextView::line(ui.calendar().day_and_clock(at), SMALL, palette.muted).node().pad(10.0, 0.0)
    });
    let to_call = call.as_ref().map(|link| {
        Button::new(format!("call:{index}"), format!("Show the call of {spoken}"), visit(link))
            .text("Show call")
            .inked(palette.accent)
    });
    let top = row()
        .height(TARGET)
        .padding([0.0, 0.0, 0.0, MARGIN])
        .child(
            TextView::line(title, LabelStyle { bold: true, ..BODY }, palette.strong)
                .node()
                .readable(format!("edit:{index}"), spoken),
        )
        .child(counts(*added, *removed, &palette).padding([0.0, 0.0, 0.0, 4.0]))
        .children(time)
        .child(stack().grow())
        .children(to_call);
    let asked = prompt.as_ref().map(|link| {
        let line = row().height(TARGET).pad(MARGIN - 4.0, 0.0).item(
            format!("prompt:{index}"),
            format!("Show the prompt: {prompt_text}"),
            ControlKind::Button(Some(visit(link))),
            None,
            8.0,
        );
        let line = line
            .child(TextView::line("You", SMALL_BOLD, palette.accent).node().width(32.0))
            .child(TextView::line(prompt_text, SMALL, palette.muted).node().grow());
        stack().padding([0.0, 4.0, 0.0, 4.0]).child(line)
    });
    let card = column().fill(0.0, palette.panel).rule(Side::Bottom).child(top).children(asked);
    column().children((index > 0).then(|| space(20.0))).child(if index > 0 {
        card.rule(Side::Top)
    } else {
        card
    })
}

fn line<'a>(line: &'a DiffLine, is_compact: bool, palette: &Palette) -> Node<'a> {
    let (sign, hue) = match line.change {
        LineChange::Kept => ("", faded(palette.ground, 0.0)),
        LineChange::Added => ("+", palette.inserted()),
        LineChange::Removed => ("−", palette.deleted()),
    };
    let cell = |words: String, ink, width| {
        stack()
            .size(width, LINE_HEIGHT)
            .align(0.0, 0.0)
            .child(TextView::line(words, CODE, ink).node().fit_width().align(1.0, 0.5))
    };
    let number = |number: Option<u64>| {
        cell(number.map(|it| it.to_string()).unwrap_or_default(), palette.muted, 42.0)
    };
    let numbers = match (line.new.or(line.old), is_compact) {
        (None, _) => Vec::new(),
        (either, true) => vec![number(either)],
        (_, false) => vec![number(line.old), number(line.new)],
    };
    row()
        .padding([1.0, 8.0, 1.0, 0.0])
        .fill(0.0, faded(hue, 0.1))
        .children(numbers)
        .child(cell(sign.into(), hue, MARGIN))
        .child(space(6.0))
        .child(code_line(line, STYLE, faded(hue, 0.22)).grow())
}

fn spoken(line: &DiffLine) -> String {
    let change = match line.change {
        LineChange::Kept => "",
        LineChange::Added => "Added ",
        LineChange::Removed => "Removed ",
    };
    let number = line.new.or(line.old).map(|it| format!("{it}: ")).unwrap_or_default();
    format!("{change}{number}{}", line.text)
}
