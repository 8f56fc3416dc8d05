//! What the session used: its cost, its context over time, and each model's share.

use ringside_components::{control::SliderScope, review::ReviewTab};
use ringside_protocol::{ContextPoint, Review, UsageGroup};
use ringside_typeset::{LabelStyle, Palette};

use super::{INDENT, LACKS_FACTS, note, remark};
use crate::{
    chrome::words,
    widget::{
        BODY, Node, SMALL, SMALL_BOLD, TITLE, TextView, Ui, VirtualList, bar_chart, column, faded,
        row, space, stack,
    },
};

const ESTIMATE: &str = "Costs are estimates at list prices, and include subagents. Subscriptions are not billed by the token.";
/// The items before the first model.
const LEADING: usize = 3;

pub(super) fn node(review: Option<&Review>) -> Node<'_> {
    let Some(review) = review else { return stack() };
    let count = if review.models.is_empty() { 1 } else { LEADING + review.models.len() + 1 };
    VirtualList::new(ReviewTab::Usage.scroll(), count, move |ui, index| {
        match (index, &ui.palette()) {
            (_, palette) if review.models.is_empty() => match review {
                Review { lacks_facts: true, .. } => remark(LACKS_FACTS, palette),
                _ if review.is_complete() => remark("This transcript records no usage.", palette),
                _ => space(0.0),
            },
            (0, palette) => total(review, palette),
            (1, _) => context(ui, &review.context),
            (2, palette) => heading("By model", String::new(), palette).pad(INDENT, 0.0),
            (_, palette) => match review.models.get(index - LEADING) {
                Some(group) => model(group, palette),
                None => note("estimate", ESTIMATE, palette),
            },
        }
    })
    .node()
}

fn total<'a>(review: &Review, palette: &Palette) -> Node<'a> {
    let cost = words::estimate(&review.spend).unwrap_or_default()
        + if review.is_complete() { "" } else { " so far" };
    let counts = words::token_counts(&review.spend);
    column()
        .padding([18.0, INDENT, 8.0, INDENT])
        .readable("sessionCost", format!("{cost}. {counts}"))
        .child(TextView::line(cost, LabelStyle { size: 26.0, ..TITLE }, palette.strong))
        .child(TextView::paragraph(counts, SMALL, palette.muted))
}

fn heading<'a>(words: &'a str, aside: String, palette: &Palette) -> Node<'a> {
    let words = TextView::line(words, SMALL_BOLD, palette.muted);
    row().height(40.0).child(words.node().grow()).child(TextView::line(aside, SMALL, palette.muted))
}

fn context<'a>(ui: &Ui, points: &[ContextPoint]) -> Node<'a> {
    let (palette, Some(peak)) = (ui.palette(), points.iter().map(|point| point.tokens).max())
    else {
        return space(0.0);
    };
    let bar = |point: &ContextPoint| match point.is_compaction {
        true => vec![(1.0, palette.warm)],
        false => vec![(point.tokens as f32 / peak.max(1) as f32, faded(palette.accent, 0.6))],
    };
    let (peak, compactions) = (
        format!("{} tokens at most", words::tokens(peak)),
        points.iter().filter(|it| it.is_compaction).count() as u64,
    );
    let compactions = (compactions > 0).then(|| words::count(compactions, "compaction"));
    let label = words::series([
        Some("Go to a response, by the size of its context".into()),
        Some(peak.clone()),
        compactions.clone(),
    ]);
    let chart =
        bar_chart("context", label, points.iter().map(bar).collect(), None, SliderScope::Context);
    let time = |point: Option<&ContextPoint>| {
        TextView::line(
            point
                .and_then(|it| it.at)
                .map(|at| ui.calendar().day_and_clock(at))
                .unwrap_or_default(),
            SMALL,
            palette.muted,
        )
    };
    let legend = TextView::line(compactions.unwrap_or_default(), SMALL, palette.warm).centred();
    let axis = row()
        .height(26.0)
        .child(time(points.first()))
        .child(legend.node().grow())
        .child(time(points.last()));
    column()
        .pad(INDENT, 4.0)
        .child(heading("Context", peak, &palette))
        .child(chart.height(120.0))
        .child(axis)
}

fn model<'a>(UsageGroup { key, spend, .. }: &UsageGroup, palette: &Palette) -> Node<'a> {
    let (name, cost, counts) =
        (words::model(key), spend.cost_in_words(), words::token_counts(spend));
    column()
        .padding([0.0, INDENT, 12.0, INDENT])
        .readable(format!("model:{key}"), format!("{name}: {cost}. {counts}"))
        .child(
            row()
                .height(22.0)
                .child(TextView::line(name, BODY, palette.strong).node().grow())
                .child(TextView::line(cost, BODY, palette.strong)),
        )
        .child(TextView::paragraph(counts, SMALL, palette.muted))
}
