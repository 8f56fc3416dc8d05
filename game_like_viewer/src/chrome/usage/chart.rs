//! The total, and the cost by day as stacked bars.

use ringside_components::{control::SliderScope, paged::Rest, usage::Usage};
use ringside_protocol::{CostBar, CostChart, dollars};
use ringside_typeset::LabelStyle;

use super::INDENT;
use crate::{
    chrome::words,
    widget::{
        BODY, Node, SMALL, SMALL_BOLD, TITLE, TextView, Ui, bar_chart, column, dot, row, space,
        stack,
    },
};

pub(super) fn node<'a>(ui: &Ui, usage: &'a Usage) -> Node<'a> {
    let (palette, report, page) = (ui.palette(), &usage.table.about, column().pad(INDENT, 12.0));
    let say = |words: &str, ink| {
        TextView::paragraph(words.to_owned(), BODY, ink)
            .node()
            .status("usageTotal", words.to_owned())
    };
    match &usage.table.rest {
        Rest::Failed(message) => return page.child(say(message, palette.ember_text)),
        _ if report.prices_date.is_empty() => return page.child(say("Counting…", palette.muted)),
        _ => {}
    }
    let cost = words::estimate(&report.total).unwrap_or_else(|| dollars(0.0));
    let (cost, counts) = match report.uncounted {
        0 => (cost, words::token_counts(&report.total)),
        more => (cost + " so far", format!("Counting {} more…", words::count(more, "transcript"))),
    };
    let total = column()
        .status("usageTotal", format!("{cost}. {counts}"))
        .child(TextView::line(cost, LabelStyle { size: 30.0, ..TITLE }, palette.strong))
        .child(TextView::paragraph(counts, SMALL, palette.muted));
    page.child(total)
        .children(usage.chart.as_ref().map(|own| chart(ui, own, usage.view.period.as_ref())))
}

fn chart<'a>(ui: &Ui, CostChart { models, bars }: &CostChart, period: Option<&String>) -> Node<'a> {
    let palette = ui.palette();
    let peak = bars.iter().map(|bar| bar.costs.iter().sum()).fold(f64::MIN_POSITIVE, f64::max);
    let parts = |bar: &CostBar| {
        bar.costs
            .iter()
            .enumerate()
            .map(|(index, cost)| ((cost / peak) as f32, palette.series(index)))
            .collect()
    };
    let unit =
        if bars.iter().any(|bar| bar.period.len() > "2026-03".len()) { "day" } else { "month" };
    let chosen = bars.iter().position(|bar| Some(&bar.period) == period);
    let chart = bar_chart(
        "costChart",
        format!("Keep to one {unit}"),
        bars.iter().map(parts).collect(),
        chosen,
        SliderScope::CostBars,
    );

    let small = |words: String| TextView::line(words, SMALL, palette.muted).node();
    let title = TextView::line(format!("Cost by {unit}"), SMALL_BOLD, palette.muted);
    let head = row()
        .height(28.0)
        .child(title.node().grow())
        .child(small(format!("Highest {unit}: {}", dollars(peak))));
    let date = |bar: Option<&CostBar>| {
        small(bar.map(|bar| ui.calendar().period(&bar.period)).unwrap_or_default())
    };
    let axis = match &bars[..] {
        [only] => stack().child(date(Some(only)).fit_width().align(0.5, 0.5)),
        _ => row().child(date(bars.first())).child(date(bars.last()).at_end()),
    };
    let key = |(index, name): (usize, &String)| {
        let name = if name.is_empty() { "Others".into() } else { words::model(name) };
        row()
            .height(22.0)
            .child(dot(8.0, palette.series(index)))
            .child(small(name).padding([0.0, 16.0, 0.0, 6.0]))
    };
    column().children([
        space(14.0),
        head,
        chart.height(150.0),
        axis.height(26.0),
        row().wrap().children(models.iter().enumerate().map(key)),
    ])
}
