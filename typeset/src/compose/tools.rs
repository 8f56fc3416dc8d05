//! Tool groups: one line, then a line for each call, then a call's input and output.

use ringside_protocol::{BodyKind, CallStatus, ToolCall};

use super::{
    Composition, ansi,
    listing::{Coloring, Panel},
    markdown::{self, Voice},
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

/// Names in a group's summary.
const NAMES: usize = 8;

pub fn compose(source: RowContent, out: &mut Composition) {
    let (row, is_open) = (source.row, source.is_open(Fold::Row));
    let bar = Bar::control(chevron(is_open), summary(source), Target::Fold(Fold::Row));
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
            let text = describe(call, Ink::Text);
            let bar = Bar::control(status_mark(call), text, Target::Fold(Fold::Call(index)));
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

fn name(call: &ToolCall) -> String {
    if call.name.is_empty() { "Result".to_owned() } else { one_line(&call.name) }
}

fn status_mark(call: &ToolCall) -> (RowIcon, Ink) {
    match call.status {
        CallStatus::Done => (RowIcon::Check, Ink::Accent),
        CallStatus::Failed => (RowIcon::Cross, Ink::Error),
        CallStatus::Refused | CallStatus::Unanswered => (RowIcon::Dash, Ink::Muted),
    }
}

fn describe(call: &ToolCall, ink: Ink) -> Text {
    let muted = Look::inked(Ink::Muted);
    let mut text = Text::plain(&name(call), Look::inked(ink).bold());
    match call.status {
        CallStatus::Done => {}
        CallStatus::Failed => {
            let code = call.exit_code.map(|code| format!(" (exit {code})")).unwrap_or_default();
            text = text.then(&format!(" failed{code}"), Look::inked(Ink::Error));
        }
        CallStatus::Refused => text = text.then(" refused", muted),
        CallStatus::Unanswered => text = text.then(" (no result)", muted),
    }
    let agents = match call.agents.len() {
        0 => String::new(),
        1 => "1 agent".into(),
        count => format!("{count} agents"),
    };
    for words in [one_line(&call.purpose), agents].iter().filter(|words| !words.is_empty()) {
        text = text.then("  ", muted).then(words, muted);
    }
    text.then("  ", muted).then(&one_line(&call.argument), muted.formed(Form::InlineMono))
}

fn summary(source: RowContent) -> Text {
    let (row, muted) = (source.row, Look::inked(Ink::Muted));
    let mut text = Text::default();
    if source.is_undone() {
        text = text.then("Undone", Look::inked(Ink::Warm)).then(" · ", muted);
    }
    if let Some(label) = &row.label {
        text = text.then(&one_line(label), muted).then(" · ", muted);
    }
    if let [call] = &row.calls[..] {
        let line = describe(call, Ink::Muted);
        return line
            .runs
            .iter()
            .fold(text, |text, run| text.then(&line.string[run.shown.clone()], run.look));
    }
    text = text.then(&format!("{} tool calls", row.calls.len()), muted.bold());
    for (status, words, ink) in [
        (CallStatus::Failed, "failed", Ink::Error),
        (CallStatus::Refused, "refused", Ink::Muted),
        (CallStatus::Unanswered, "without a result", Ink::Muted),
    ] {
        let count = row.calls.iter().filter(|call| call.status == status).count();
        if count > 0 {
            text = text.then(" · ", muted).then(&format!("{count} {words}"), Look::inked(ink));
        }
    }
    let mut names = Vec::new();
    for name in row.calls.iter().map(name) {
        if names.len() < NAMES && !names.contains(&name) {
            names.push(name);
        }
    }
    text.then(" · ", muted).then(&names.join(", "), muted)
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
        let text = Text::plain("No result in this part of the transcript", Look::inked(Ink::Muted));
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
            markdown::compose(extract, 0, Voice::TOOL, out);
            out.close(10.0);
            return out.pager(extract);
        }
    };
    let caption = if text.is_empty() { &format!("{caption} (empty)") } else { caption };
    let copy = (!extract.is_whole()).then_some(Target::CopyWhole(extract.raw_row));
    out.panel(Panel { start, caption, text, coloring, copy });
    out.pager(extract);
}
