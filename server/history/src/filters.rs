//! What the filters of a query mean.

use std::ops::Range;

use jiff::{Span, ToSpan, ZonedDateTime, civil::Date};
use ringside_model::error::{Result, bad_request};
use ringside_protocol::{Filter, FilterName, Role, SessionSummary, last_name};

use crate::digest::Edit;

const FILTERS: usize = 32;

/// Filters of one name are alternatives, and those of different names must all hold.
pub struct Filters {
    projects: Vec<String>,
    agents: Vec<String>,
    roles: Vec<Role>,
    files: Vec<String>,
    /// In milliseconds since the Unix epoch.
    times: Range<i64>,
    pub only_starred: bool,
}

impl Filters {
    pub fn new(filters: &[Filter]) -> Result<Self> {
        if filters.len() > FILTERS {
            return Err(bad_request(format!("A query has at most {FILTERS} filters.")));
        }
        let (projects, agents, roles, files) = Default::default();
        let mut all =
            Self { projects, agents, roles, files, times: i64::MIN..i64::MAX, only_starred: false };
        for Filter { name, value } in filters {
            match name {
                FilterName::Project => all.projects.push(plain_path(value)),
                FilterName::Agent => all.agents.push(value.to_lowercase().replace(' ', "-")),
                FilterName::Role => all.roles.extend(roles_named(value)?),
                FilterName::File => all.files.push(plain_path(value)),
                FilterName::Since => {
                    all.times.start = all.times.start.max(times(value)?.start);
                }
                FilterName::Until => {
                    all.times.end = all.times.end.min(times(value)?.end);
                }
                FilterName::Is if value == "starred" => all.only_starred = true,
                FilterName::Is => return Err(unknown("is:", "“starred”")),
            }
        }
        Ok(all)
    }

    /// The names that a transcript's project and agent must contain, as far as there is no choice.
    pub fn needed_names(&self) -> impl Iterator<Item = &str> {
        [&self.projects, &self.agents]
            .into_iter()
            .filter(|any| any.len() == 1)
            .map(|any| last_name(&any[0]))
    }

    pub fn admit_session(&self, summary: &SessionSummary, is_starred: bool) -> bool {
        let folders =
            || [&summary.repository, &summary.cwd, &summary.project].into_iter().flatten();
        let agent = summary.agent.as_deref().unwrap_or_default();
        // `claude` is short for `claude-code`.
        let is_agent = |name: &str| {
            agent.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with('-'))
        };
        (is_starred || !self.only_starred)
            && summary.updated_at >= self.times.start
            && summary.started_at.unwrap_or(summary.updated_at) < self.times.end
            && any_or_none(&self.agents, |name| is_agent(name))
            && any_or_none(&self.projects, |end| folders().any(|folder| ends_in(folder, end)))
    }

    /// A row with no time of its own passes if its transcript does.
    pub fn admit_row(&self, role: Role, at: Option<i64>) -> bool {
        any_or_none(&self.roles, |&wanted| wanted == role)
            && at.is_none_or(|at| self.times.contains(&at))
    }

    pub fn name_roles(&self) -> bool {
        !self.roles.is_empty()
    }

    pub fn name_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn admit_edit(&self, edit: &Edit) -> bool {
        self.files.iter().any(|end| ends_in(&edit.path, end))
    }
}

fn any_or_none<T>(choices: &[T], holds: impl Fn(&T) -> bool) -> bool {
    choices.is_empty() || choices.iter().any(holds)
}

/// In lower case, with forward slashes, and none at its end.
fn plain_path(path: &str) -> String {
    let path = path.to_lowercase().replace('\\', "/");
    let trimmed = path.trim_start_matches("./").trim_start_matches("~/").trim_end_matches('/');
    if trimmed.is_empty() { path } else { trimmed.into() }
}

/// Whether the last names of `path` are those of `end`. One that starts at the root must be all of it.
fn ends_in(path: &str, end: &str) -> bool {
    let is_whole =
        |before: &str| before.is_empty() || (before.ends_with('/') && !end.starts_with('/'));
    plain_path(path).strip_suffix(end).is_some_and(is_whole)
}

fn roles_named(name: &str) -> Result<&'static [Role]> {
    Ok(match &*name.to_lowercase() {
        "user" | "you" | "me" | "prompt" => &[Role::User],
        "assistant" | "agent" | "reply" => &[Role::Assistant],
        "thinking" => &[Role::Thinking],
        "tool" | "tools" | "tool_run" => &[Role::ToolRun],
        "system" => &[Role::System, Role::SkillAttached],
        "error" => &[Role::Error],
        _ => return Err(unknown("role:", "user, assistant, thinking, tool, system or error")),
    })
}

fn unknown(filter: &str, values: &str) -> ringside_protocol::ApiError {
    bad_request(format!(
        "After {filter} comes {values}. To look for those very words, put them in quotes."
    ))
}

fn times(date: &str) -> Result<Range<i64>> {
    period(date, &ZonedDateTime::now()).ok_or_else(|| {
        unknown("since: or until:", "a date such as 2026-03-02, 2026-03, today or 7d")
    })
}

/// The times that a date stands for, in the zone of `now`.
pub fn period(text: &str, now: &ZonedDateTime) -> Option<Range<i64>> {
    let from_day = |day: Date, length: Span| {
        let start = day.to_zoned_datetime(now.time_zone().clone()).ok()?;
        Some(
            start.timestamp().as_millisecond()
                ..start.checked_add(length).ok()?.timestamp().as_millisecond(),
        )
    };
    let moment = |at: jiff::Timestamp| at.as_millisecond()..at.as_millisecond() + 1;
    match text {
        "today" => from_day(now.date(), 1.day()),
        "yesterday" => now.date().yesterday().ok().and_then(|day| from_day(day, 1.day())),
        _ if let Ok(at) = text.parse() => Some(moment(at)),
        _ if text.len() <= "2026-03-02".len()
            && let Ok(day) = text.parse() =>
        {
            from_day(day, 1.day())
        }
        _ if let Ok(day) = format!("{text}-01").parse() => from_day(day, 1.month()),
        _ if let Ok(day) = format!("{text}-01-01").parse() => from_day(day, 1.year()),
        _ if text.ends_with(['h', 'd', 'w'])
            && let Ok(age) = text.parse::<Span>() =>
        {
            now.checked_sub(age).ok().map(|then| moment(then.timestamp()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn a_date_is_a_period_in_the_local_zone() {
        let now = "2026-03-10T15:00+02:00[+02:00]".parse().unwrap();
        for (text, start, end) in [
            ("2026-03-02", "2026-03-01T22:00:00Z", "2026-03-02T22:00:00Z"),
            ("2026-02", "2026-01-31T22:00:00Z", "2026-02-28T22:00:00Z"),
            ("2025", "2024-12-31T22:00:00Z", "2025-12-31T22:00:00Z"),
            ("yesterday", "2026-03-08T22:00:00Z", "2026-03-09T22:00:00Z"),
            ("7d", "2026-03-03T13:00:00Z", "2026-03-03T13:00:00.001Z"),
            ("2026-03-02T10:00:00Z", "2026-03-02T10:00:00Z", "2026-03-02T10:00:00.001Z"),
        ] {
            let at = |time: &str| time.parse::<Timestamp>().unwrap().as_millisecond();
            assert_eq!(period(text, &now), Some(at(start)..at(end)), "{text}");
        }
        for text in ["March", "2026-13", "3/2/2026", "7m", "99999999d"] {
            assert!(period(text, &now).is_none(), "{text}");
        }
    }

    #[test]
    fn a_path_matches_by_whole_names_from_its_end() {
        let ends = |path, end| ends_in(path, &plain_path(end));
        assert!(ends("/code/Shop/src/a.rs", "src/A.rs") && ends(r"C:\code\shop", "code/shop/"));
        assert!(ends("/code/shop", "/code/shop") && ends("/", "/"));
        assert!(!ends("/code/workshop", "shop") && !ends("/old/code/shop", "/code/shop"));
    }
}
