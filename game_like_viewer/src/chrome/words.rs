//! Numbers and particulars as a reader would say them.

use std::fmt::{self, Display};

use ringside_components::layout::Progress;
use ringside_protocol::SessionSummary;

use crate::widget::Ui;

/// A transcript's project and time, as far as they are known.
pub(super) fn particulars(summary: &SessionSummary, ui: &Ui) -> String {
    let time = (summary.updated_at > 0).then(|| ui.calendar().time(summary.updated_at));
    series([summary.project.clone(), time])
}

/// The same, and its size.
pub(super) fn particulars_and_size(summary: &SessionSummary, ui: &Ui) -> String {
    series([Some(particulars(summary, ui)), summary.bytes.map(size)])
}

/// Who worked on a transcript, and where.
pub(super) fn origin(summary: &SessionSummary) -> String {
    series([
        summary.subagent.then(|| "Subagent".into()),
        summary.agent.as_deref().map(agent),
        summary.project_name().map(Into::into),
        summary.branch.clone(),
    ])
}

/// An agent's name, from the one that filters use.
pub(super) fn agent(id: &str) -> String {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    id.split('-')
        .map(capitalised)
        .collect::<Vec<_>>()
        .join(" ")
        .replace("code", "Code")
        .replace("gpt", "GPT")
}

/// Such as "1 prompt" or "12 prompts".
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn series(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// Which raw rows of the current object are on screen.
pub(super) fn rows(progress: &Progress) -> impl Display {
    let total = progress.object.total_rows;
    let first = (progress.shown.start as u32 + 1).min(total);
    fmt::from_fn(move |f| match (progress.shown.end.ceil() as u32).min(total) {
        last if last > first => write!(f, "Rows {first}–{last} of {total}"),
        _ => write!(f, "Row {first} of {total}"),
    })
}

/// The same, where there is room to say what is counted.
pub(super) fn rows_in_part(progress: &Progress) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{} in this part", rows(progress)))
}

/// How far through the whole transcript the screen is. Only its very ends are 0% and 100%.
pub(super) fn share_of_all(share: f32) -> impl Display {
    let (least, most) = (u32::from(share > 0.0), 100 - u32::from(share < 1.0));
    let percent = ((share * 100.0).round() as u32).clamp(least, most);
    fmt::from_fn(move |f| write!(f, "About {percent}% through"))
}

fn size(bytes: u64) -> String {
    let (unit, scale) = match bytes {
        999_500_000.. => ("GB", 100_000_000),
        999_500.. => ("MB", 100_000),
        _ => return format!("{} KB", ((bytes + 500) / 1000).max(1)),
    };
    match (bytes + scale / 2) / scale {
        tenths @ ..100 => format!("{}.{} {unit}", tenths / 10, tenths % 10),
        tenths => format!("{} {unit}", (tenths + 5) / 10),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_ends_are_all_or_nothing() {
        for (share, percent) in [(0.0, 0), (0.001, 1), (0.5, 50), (0.999, 99), (1.0, 100)] {
            assert_eq!(super::share_of_all(share).to_string(), format!("About {percent}% through"));
        }
    }

    #[test]
    fn sizes_round_to_a_few_digits() {
        let sizes = [1, 48_958, 999_499, 999_500, 1_046_783, 250_400_000, 10_000_000_000];
        let words = ["1 KB", "49 KB", "999 KB", "1.0 MB", "1.0 MB", "250 MB", "10 GB"];
        assert_eq!(sizes.map(super::size), words);
    }
}
