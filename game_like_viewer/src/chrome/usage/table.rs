//! The table of usage, which sorts by any column and leads down to the sessions.

use ringside_components::{
    action::Action,
    control::ControlKind,
    usage::{Usage, UsageAction},
};
use ringside_protocol::{Grouping, Spend, UsageColumn, UsageGroup};
use ringside_typeset::{Color, LabelStyle, Palette};

use super::{INDENT, name};
use crate::{
    chrome::words,
    widget::{BODY, Node, SMALL, SMALL_BOLD, Side, TARGET, TextView, Ui, column, row, stack, tab},
};

const GROUPINGS: [(Grouping, &str); 5] = [
    (Grouping::Project, "Project"),
    (Grouping::Model, "Model"),
    (Grouping::Agent, "Agent"),
    (Grouping::Session, "Session"),
    (Grouping::Day, "Day"),
];

/// The columns of numbers, each with its heading and its width.
fn columns(is_compact: bool) -> &'static [(UsageColumn, &'static str, f32)] {
    use UsageColumn::*;
    match is_compact {
        true => &[(Tokens, "Tokens", 80.0), (Cost, "Cost", 100.0)],
        false => &[
            (Input, "Input", 76.0),
            (Output, "Output", 84.0),
            (CacheRead, "Cache read", 108.0),
            (CacheWrite, "Cache write", 112.0),
            (Cost, "Cost", 108.0),
        ],
    }
}

fn value(spend: &Spend, column: UsageColumn) -> String {
    words::tokens(match column {
        UsageColumn::Input => spend.input_tokens,
        UsageColumn::Output => spend.output_tokens,
        UsageColumn::CacheRead => spend.cache_read_tokens,
        UsageColumn::CacheWrite => spend.cache_write_tokens,
        UsageColumn::Tokens => spend.tokens(),
        UsageColumn::Cost | UsageColumn::Key => return spend.cost_in_words(),
    })
}

fn right<'a>(words: String, style: LabelStyle, ink: Color, width: f32) -> Node<'a> {
    stack()
        .width(width)
        .padding([0.0, INDENT, 0.0, 0.0])
        .child(TextView::line(words, style, ink).node().fit_width().align(1.0, 0.5))
}

pub(super) fn head<'a>(
    Usage { view, .. }: &Usage,
    is_compact: bool,
    palette: &Palette,
) -> Node<'a> {
    let tabs = GROUPINGS.map(|(by, label)| {
        tab(format!("by:{label}"), label, UsageAction::GroupBy(by).into(), view.by == by, palette)
    });
    let (sorted, style) = (view.query().column(), SMALL_BOLD);
    let heading = |column: UsageColumn, label: &'static str, width: Option<f32>| {
        let (is_sorted, rises) = (sorted == column, (column == UsageColumn::Key) != view.reverse);
        let (words, ink) = match is_sorted {
            true => (format!("{label} {}", if rises { "↑" } else { "↓" }), palette.strong),
            false => (label.into(), palette.muted),
        };
        let cell = match width {
            Some(width) => right(words, style, ink, width),
            None => TextView::line(words, style, ink).node().pad(INDENT, 0.0).grow(),
        };
        cell.item(
            format!("sort:{label}"),
            format!("Sort by {label}"),
            ControlKind::Toggle(UsageAction::Sort(column).into(), is_sorted),
            None,
            6.0,
        )
    };
    let numbers = columns(is_compact)
        .iter()
        .map(|&(column, label, width)| heading(column, label, Some(width)));
    column().child(row().rule(Side::Bottom).children(tabs)).child(
        row().height(TARGET).child(heading(UsageColumn::Key, "Name", None)).children(numbers),
    )
}

pub(super) fn line<'a>(
    ui: &Ui,
    by: Grouping,
    UsageGroup { key, title, project, updated_at, spend }: &'a UsageGroup,
    is_compact: bool,
) -> Node<'a> {
    let (palette, name) =
        (ui.palette(), title.clone().unwrap_or_else(|| name(by, key, ui.calendar())));
    let action = match by {
        Grouping::Session => Action::Open(key.as_str().into()),
        _ => UsageAction::Narrow(by, key.clone()).into(),
    };
    let label = format!("{name}: {}. {}", spend.cost_in_words(), words::token_counts(spend));
    // Two projects may have one name.
    let folder = (by == Grouping::Project && !key.is_empty() && *key != name)
        .then(|| TextView::line(key, SMALL, palette.muted).or_shorter(words::path_ends(key)));
    let origin = updated_at.map(|at| {
        TextView::line(
            words::series([project.clone(), Some(ui.calendar().briefly(at))]),
            SMALL,
            palette.muted,
        )
    });
    let names = column()
        .fit_height()
        .child(TextView::line(name, BODY, palette.strong))
        .children(folder.or(origin));
    let cell = |&(column, _, width): &(UsageColumn, _, f32)| {
        right(
            value(spend, column),
            BODY,
            if column == UsageColumn::Cost { palette.strong } else { palette.muted },
            width,
        )
    };
    row()
        .height(TARGET + 4.0)
        .item(format!("group:{key}"), label, ControlKind::Button(Some(action)), None, 1.0)
        .child(stack().grow().padding([0.0, 0.0, 0.0, INDENT]).child(names))
        .children(columns(is_compact).iter().map(cell))
}
