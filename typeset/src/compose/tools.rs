//! Tool groups: one line, then a line for each call, then a call's input and output.

use ringside_protocol::{BodyKind, CallStatus, ToolCall};

use super::{
    Composition, ansi,
    call_line::CallLine,
    listing::{Coloring, Panel},
    markdown::{self, MarkdownStyle},
    row::{chevron, one_line},
    sections::{RowContent, Section},
};
use crate::{
    Fold, RowIcon, Target,
    block::{Bar, BlockButton, FrameKind, Margins, Time},
    layout::PANEL_PADDING,
    text::{Form, Look, Text},
    theme::Ink,
};

pub fn compose(source: RowContent, out: &mut Composition) {
    let (row, is_open) = (source.row, source.is_open(Fold::Row));
    let bar = CallLine::of_group(source).into_bar(chevron(is_open), Fold::Row);
    let buttons = if let [call] = &row.calls[..] { buttons(call) } else { Vec::new() };
    out.first_bar(source, Bar { time: row.at.map(Time::Clock), buttons, ..bar });
    if !is_open {
        return;
    }
    out.open_rail();
    if let [call] = &row.calls[..] {
        // The group's line is already this call's.
        details(source, 0, call, out);
    } else {
        for (index, call) in (0..).zip(&row.calls) {
            let line = CallLine::default().then_call(call, Ink::Text, source.surroundings);
            let bar = line.into_bar(status_mark(call), Fold::Call(index));
            out.placement.separator = "\n";
            out.bar(
                Section::Call(index).start(),
                Bar { selectable: true, buttons: self::buttons(call), ..bar },
            );
            if source.is_open(Fold::Call(index)) {
                details(source, index, call, out);
                out.gap(6.0);
            }
        }
    }
    out.images(source, &row.images, Section::Attachments(row.calls.len() as u32).start());
    out.close(0.0);
    out.pad_last(8.0);
}

fn buttons(call: &ToolCall) -> Vec<BlockButton> {
    call.subagent.iter().cloned().map(BlockButton::Subagent).collect()
}

fn status_mark(call: &ToolCall) -> (RowIcon, Ink) {
    match call.status {
        CallStatus::Done => (RowIcon::Check, Ink::Accent),
        CallStatus::Failed => (RowIcon::Cross, Ink::Error),
        CallStatus::Refused | CallStatus::Unanswered => (RowIcon::Dash, Ink::Muted),
    }
}

fn details(source: RowContent, index: u32, call: &ToolCall, out: &mut Composition) {
    for agent in &call.agents {
        let text = Text::plain(&one_line(&agent.title), Look::inked(Ink::Accent));
        let icon = (RowIcon::ChevronRight, Ink::Accent);
        let link = Bar::control(icon, text, Target::Subagent(agent.id.clone()));
        out.bar(Section::Call(index).start().at(u32::MAX), link);
    }
    body(source, Section::Input(index), "Input", out);
    body(source, Section::Output(index), "Output", out);
    let start = Section::Attachments(index).start();
    out.images(source, &call.images, start);
    let after_images = start.at(call.images.len() as u32);
    if call.status == CallStatus::Unanswered {
        let words = if source.surroundings.is_running { "No result yet" } else { "No result here" };
        let text = Text::plain(words, Look::inked(Ink::Muted));
        out.bar(after_images, Bar::caption(text, 28.0));
    }
}

fn body(source: RowContent, section: Section, caption: &str, out: &mut Composition) {
    let (Some(body), Some(extract)) = (source.body(section), source.extract(section)) else {
        return;
    };
    let start = extract.spot(0);
    let verbatim = || {
        let (mut text, end) = (Text::default(), extract.spot(extract.text.len()));
        text.push(extract.text, start.offset..end.offset, Look::default().formed(Form::Mono), None);
        text
    };
    out.gap(6.0);
    out.placement.separator = "\n";
    let (text, coloring) = match body.kind {
        BodyKind::Code => (verbatim(), Coloring::of(body.language.as_deref().unwrap_or(""))),
        BodyKind::Diff => (verbatim(), Coloring::Diff),
        BodyKind::Terminal => (ansi::parse(extract.text, start.offset), Coloring::AsIs),
        BodyKind::Markdown => {
            let inside = Margins { left: PANEL_PADDING, right: PANEL_PADDING };
            out.open(FrameKind::Panel, 10.0, inside, None);
            markdown::compose(extract, 0, MarkdownStyle::TOOL, out);
            out.close(10.0);
            return out.pager(extract);
        }
    };
    let caption = if text.is_empty() { &format!("{caption} (empty)") } else { caption };
    let copy = (!extract.is_whole()).then_some(Target::CopyWhole(extract.raw_row));
    out.panel(Panel { start, caption, text, coloring, copy });
    out.pager(extract);
}
