//! Numbers and particulars as a reader would say them.

use std::fmt::{self, Display};

use ringside_protocol::{Review, SessionSummary, Spend};
use ringside_typeset::Calendar;

/// All that is known of a session on one line, and then ever less of it.
pub(super) fn particulars(
    summary: &SessionSummary,
    review: Option<&Review>,
    calendar: Calendar,
) -> [String; 5] {
    let whole = review.filter(|review| review.is_complete());
    let start = whole.and_then(|it| it.started_at).or(summary.started_at);
    let length = start
        .zip(review.and_then(|it| it.ended_at))
        .map(|(start, end)| duration(end.saturating_sub(start)));
    let start = start.or(Some(summary.updated_at)).filter(|&at| at > 0);
    let (agent, model) = (
        summary.agent.as_deref().map(agent),
        review.and_then(|it| it.model.as_deref()).or(summary.model.as_deref()).map(model),
    );
    let (project, cost) =
        (summary.project_name().map(String::from), whole.and_then(|it| estimate(&it.spend)));
    let (time, day) = (start.map(|at| calendar.time(at)), start.map(|at| calendar.briefly(at)));
    let mark = summary.archived.then(|| "Archived".to_owned());
    let line = |parts: &[&Option<String>]| series([&mark].iter().chain(parts).copied().cloned());
    [
        line(&[&agent, &model, &project, &summary.branch, &time, &length, &cost]),
        line(&[&agent, &model, &project, &summary.branch, &day, &length, &cost]),
        line(&[&agent, &project, &day, &length, &cost]),
        line(&[&project, &day, &cost]),
        line(&[&day, &cost]),
    ]
}

/// A cost as the estimate that it is, unless nothing was used.
pub(super) fn estimate(spend: &Spend) -> Option<String> {
    let about = if spend.cost_usd.is_some_and(|cost| cost >= 0.005) { "≈ " } else { "" };
    (spend.tokens() > 0).then(|| format!("{about}{}", spend.cost_in_words()))
}

/// A model's name, without the date of its version.
pub(super) fn model(name: &str) -> String {
    let is_date = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
    match name.rsplit_once('-') {
        _ if name.is_empty() => "Unknown model".into(),
        Some((model, end)) if is_date(end) => model.into(),
        _ => name.into(),
    }
}

/// Such as "45 s", "12 min", "3 h 5 min" or "4 days".
pub(super) fn duration(milliseconds: i64) -> String {
    let seconds = milliseconds.max(0).saturating_add(500) / 1000;
    match (seconds + 30) / 60 {
        _ if seconds < 60 => format!("{seconds} s"),
        minutes @ ..60 => format!("{minutes} min"),
        minutes @ ..2880 if minutes % 60 == 0 => format!("{} h", minutes / 60),
        minutes @ ..2880 => format!("{} h {} min", minutes / 60, minutes % 60),
        minutes => format!("{} days", (minutes + 720) / 1440),
    }
}

/// Such as "950", "1.2k", "48k" or "3.4M".
pub(super) fn tokens(count: u64) -> String {
    let (unit, tenth) = match count {
        999_500_000.. => ("B", 100_000_000),
        999_500.. => ("M", 100_000),
        1000.. => ("k", 100),
        _ => return count.to_string(),
    };
    match count.saturating_add(tenth / 2) / tenth {
        tenths @ ..100 => format!("{}.{}{unit}", tenths / 10, tenths % 10),
        _ => format!("{}{unit}", count.saturating_add(5 * tenth) / (10 * tenth)),
    }
}

/// The four counts of some tokens.
pub(super) fn token_counts(spend: &Spend) -> String {
    let counts = [
        (spend.input_tokens, "in"),
        (spend.output_tokens, "out"),
        (spend.cache_read_tokens, "cache read"),
        (spend.cache_write_tokens, "cache write"),
    ];
    series(counts.map(|(count, kind)| (count > 0).then(|| format!("{} {kind}", tokens(count)))))
}

/// Who worked on a transcript, and where.
pub(super) fn origin(summary: &SessionSummary) -> String {
    series([
        summary.archived.then(|| "Archived".into()),
        summary.subagent.then(|| "Subagent".into()),
        summary.agent.as_deref().map(agent),
        summary.project_name().map(Into::into),
        summary.branch.clone(),
        summary.machine.as_ref().map(|name| format!("from {name}")),
    ])
}

/// What is wrong with a file, for a line under its name. Its path would leave no room for that.
pub(super) fn cause(problem: &str, name: &str) -> String {
    let after_path =
        problem.split_once(&format!("{name} ")).filter(|(folder, _)| folder.ends_with(['/', '\\']));
    after_path.map_or(problem.into(), |(_, cause)| format!("It {cause}"))
}

/// An agent's name, from the one that filters use.
pub(super) fn agent(id: &str) -> String {
    const SPELLINGS: [&str; 10] = [
        "ATIF",
        "ChatGPT",
        "Claude.ai",
        "CLI",
        "mini-swe-agent",
        "OpenClaw",
        "OpenCode",
        "OpenHands",
        "SWE-agent",
        "VS Code",
    ];
    let spelled = |word: &str| {
        let letters = |text: &str| text.replace(['-', '.', ' '], "").to_lowercase();
        SPELLINGS.iter().find(|it| letters(it) == letters(word)).map(ToString::to_string)
    };
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        spelled(word).unwrap_or_else(|| first.to_uppercase() + rest)
    };
    spelled(id).unwrap_or_else(|| id.split('-').map(capitalised).collect::<Vec<_>>().join(" "))
}

/// A path with ever more of its start left out, since its end tells more.
pub(super) fn path_ends(path: &str) -> impl Iterator<Item = String> {
    path.match_indices(['/', '\\'])
        .filter(|&(at, _)| at > 0)
        .map(|(at, _)| format!("…{}", &path[at..]))
}

/// Such as "1 prompt" or "12 prompts".
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn series(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// A share as a percentage. Only the very ends are 0% and 100%.
pub(super) fn share(share: f32) -> impl Display {
    let (least, most) = (u32::from(share > 0.0), 100 - u32::from(share < 1.0));
    let percent = ((share * 100.0).round() as u32).clamp(least, most);
    fmt::from_fn(move |f| write!(f, "{percent}%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_loses_the_path_that_it_starts_with() {
        assert_eq!(cause("/my logs/a.json holds no messages.", "a.json"), "It holds no messages.");
        assert_eq!(cause("The store failed.", "store"), "The store failed.");
    }

    #[test]
    fn numbers_are_rounded_as_a_reader_would() {
        assert_eq!(
            [999, 1000, 9949, 9950, 48_499, 999_499, 999_500, 3_440_000_000].map(tokens),
            ["999", "1.0k", "9.9k", "10k", "48k", "999k", "1.0M", "3.4B"]
        );
        let seconds = [-5, 59, 60, 3569, 3570, 11_100, 350_000].map(|it| duration(it * 1000));
        assert_eq!(seconds, ["0 s", "59 s", "1 min", "59 min", "1 h", "3 h 5 min", "4 days"]);
        assert_eq!(
            [0.0, 0.001, 0.999, 1.0].map(|it| share(it).to_string()),
            ["0%", "1%", "99%", "100%"]
        );
    }
}
