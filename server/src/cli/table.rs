//! Transcripts and hits as people read them, in colour on a terminal.

use std::io::{self, Write};

use console::{Alignment, Term, pad_str, style, truncate_str};
use jiff::{Timestamp, tz::TimeZone};
use ringside_model::{markup::join, text::printable};
use ringside_protocol::{HistoryResults, Role, SessionId, SessionSummary};

const AGENT_WIDTH: usize = 14;
const PROJECT_WIDTH: usize = 20;
const BRANCH_WIDTH: usize = 16;
/// With less than this for the title, the branch is left out.
const TITLE_WIDTH: usize = 40;

pub struct Table {
    /// That of the terminal. Nothing is cut for a pipe.
    width: Option<usize>,
    zone: TimeZone,
    /// The transcript of the last line.
    last: Option<SessionId>,
}

impl Table {
    pub fn new() -> Self {
        let width = Term::stdout().size_checked().map(|(_, columns)| columns.into());
        Self { width, zone: TimeZone::system(), last: None }
    }

    fn line(&self, out: &mut dyn Write, line: &str) -> io::Result<()> {
        writeln!(out, "{}", self.width.map_or(line.into(), |it| truncate_str(line, it, "…")))
    }

    fn time(&self, at: i64) -> String {
        let time = Timestamp::from_millisecond(at).ok().filter(|_| at > 0);
        time.map(|it| {
            it.to_zoned_datetime(self.zone.clone()).strftime("%Y-%m-%d %H:%M").to_string()
        })
        .unwrap_or_default()
    }

    pub fn sessions(&mut self, sessions: &[SessionSummary], out: &mut dyn Write) -> io::Result<()> {
        for summary in sessions {
            if self.last.replace(summary.id.clone()).is_none() {
                let head = self.columns(["ID", "WHEN", "AGENT", "PROJECT", "BRANCH", "PROMPTS"]);
                self.line(out, &style(head + "TITLE").bold().to_string())?;
            }
            let SessionSummary { id, agent, branch, prompts, .. } = summary;
            let (when, prompts) = (self.time(summary.updated_at), prompts.map(|it| it.to_string()));
            let [agent, project, branch, prompts] =
                [agent.as_deref(), summary.project_name(), branch.as_deref(), prompts.as_deref()]
                    .map(|it| it.unwrap_or("-"));
            let columns = self.columns([id.as_str(), &when, agent, project, branch, prompts]);
            let star = if summary.starred { "★ " } else { "" };
            let star = star.to_owned() + if summary.archived { "(archived) " } else { "" };
            let title = printable(summary.problem.as_ref().unwrap_or(&summary.title));
            self.line(out, &format!("{}{}{title}", style(columns).dim(), style(star).yellow()))?;
        }
        Ok(())
    }

    /// All but the title, each padded to its width.
    fn columns(&self, cells: [&str; 6]) -> String {
        let mut widths = [24, 16, AGENT_WIDTH, PROJECT_WIDTH, BRANCH_WIDTH, 7];
        // The id, the branch and the count give way to the title, in that order.
        for spare in [0, 4, 5] {
            let taken: usize = widths.iter().filter(|&&it| it > 0).map(|it| it + 2).sum();
            if self.width.is_some_and(|width| width < taken + TITLE_WIDTH) {
                widths[spare] = 0;
            }
        }
        let cell = |(text, width): (&str, usize)| {
            let text = printable(text);
            let text = self
                .width
                .map_or(text.clone(), |_| truncate_str(&text, width, "…").into_owned().into());
            pad_str(&text, width, Alignment::Left, None).into_owned() + "  "
        };
        cells.into_iter().zip(widths).filter(|&(_, width)| width > 0).map(cell).collect()
    }

    pub fn hits(&mut self, results: &HistoryResults, out: &mut dyn Write) -> io::Result<()> {
        for hit in &results.hits {
            let last = self.last.replace(hit.session_id.clone());
            let is_new =
                |it: &&SessionSummary| it.id == hit.session_id && last.as_ref() != Some(&it.id);
            if let Some(summary) = results.sessions.iter().find(is_new) {
                last.map(|_| writeln!(out)).transpose()?;
                self.line(out, &style(printable(&summary.title)).bold().to_string())?;
                let (agent, when) = (summary.agent.as_deref(), self.time(summary.updated_at));
                let details =
                    [agent, summary.project_name(), Some(&when), Some(summary.id.as_str())];
                self.line(
                    out,
                    &style(printable(&join(details.into_iter().flatten(), " · ")))
                        .dim()
                        .to_string(),
                )?;
            }
            let [before, marked, after] = hit.snippet_parts().map(printable);
            let (role, marked) =
                (style(format!("{:9}", role_word(hit.role))).cyan(), style(marked).yellow().bold());
            let undone = style(if hit.undone { "(undone) " } else { "" }).dim();
            self.line(out, &format!("  {role}  {undone}{before}{marked}{after}"))?;
        }
        Ok(())
    }
}

/// What `role:` calls it.
fn role_word(role: Role) -> &'static str {
    match role {
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Thinking => "thinking",
        Role::ToolRun => "tool",
        Role::System | Role::SkillAttached => "system",
        Role::Error => "error",
    }
}
