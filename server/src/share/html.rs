//! A transcript as one page, whose folds and outline need no script.

use std::io::{self, Write};

use ringside_model::{
    calls::Showing,
    entry::{Call, Entry, Kind, ToolResult},
    markup::join,
    text::one_line,
};
use ringside_protocol::{BodyKind, LineCounts, Role, SessionSummary};

use super::{
    prose::{Prose, escaped},
    selection::is_prompt,
};
use crate::{
    export::{PairedRow, speaker},
    image,
};

const HEAD: &str = r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark light">"#;
const STYLE: &str = include_str!("page.css");

pub struct HtmlWriter<'a, W> {
    out: &'a mut W,
    prose: Prose,
    part: usize,
    prompts: u64,
    /// Whether these folds are open: that of undone turns, and that of a call.
    is_in_undone: bool,
    is_in_call: bool,
    /// Whether the turn's reply has been headed.
    has_replied: bool,
}

/// The line under the title.
pub fn particulars(summary: &SessionSummary) -> String {
    let start = summary.started_at.map(time).unwrap_or_default();
    let parts = [
        summary.agent.as_deref(),
        summary.model.as_deref(),
        summary.project_name(),
        summary.branch.as_deref(),
        Some(&start),
    ];
    join(parts.into_iter().flatten(), " · ")
}

fn time(at: i64) -> String {
    jiff::Timestamp::from_millisecond(at)
        .map(|at| at.strftime("%b %-d, %Y, %H:%M UTC").to_string())
        .unwrap_or_default()
}

impl<'a, W: Write> HtmlWriter<'a, W> {
    /// `titles` are those of the session and of its subagents.
    pub fn begin(
        out: &'a mut W,
        titles: &[String],
        particulars: &str,
        prompts: &[String],
    ) -> io::Result<Self> {
        let (title, particulars) = (escaped(&titles[0]), escaped(particulars));
        writeln!(out, "{HEAD}<title>{title}</title><style>{STYLE}</style></head><body>")?;
        writeln!(out, "<header><h1>{title}</h1><p>{particulars}</p></header>")?;
        writeln!(out, "<nav aria-label=\"Outline\"><details open><summary>Outline</summary><ol>")?;
        for (number, prompt) in (1..).zip(prompts) {
            writeln!(
                out,
                "<li><a href=\"#prompt-{number}\">{}</a></li>",
                escaped(if prompt.is_empty() { "An image" } else { prompt })
            )?;
        }
        for (number, title) in titles.iter().enumerate().skip(1) {
            writeln!(
                out,
                "<li><a href=\"#subagent-{number}\"><b>Subagent</b> {}</a></li>",
                escaped(title)
            )?;
        }
        writeln!(out, "</ol></details></nav><main>")?;
        Ok(Self {
            out,
            prose: Prose::default(),
            part: 0,
            prompts: 0,
            is_in_undone: false,
            is_in_call: false,
            has_replied: false,
        })
    }

    pub fn start_part(&mut self, part: usize, title: &str) -> io::Result<()> {
        self.close_folds(false)?;
        (self.part, self.has_replied) = (part, false);
        match part {
            0 => Ok(()),
            _ => writeln!(
                self.out,
                "<h2 class=\"part\" id=\"subagent-{part}\"><b>Subagent</b> {}</h2>",
                escaped(title)
            ),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.close_folds(false)?;
        writeln!(self.out, "<footer>Shared from Ringside</footer></main></body></html>")
    }

    fn close_folds(&mut self, is_undone: bool) -> io::Result<()> {
        if std::mem::take(&mut self.is_in_call) {
            writeln!(self.out, "</details>")?;
        }
        match (std::mem::replace(&mut self.is_in_undone, is_undone), is_undone) {
            (false, true) => writeln!(self.out, "<details><summary>Undone by a rewind</summary>"),
            (true, false) => writeln!(self.out, "</details>"),
            _ => Ok(()),
        }
    }

    pub fn write(
        &mut self,
        PairedRow { entry, showing, partner, is_undone }: PairedRow,
    ) -> io::Result<()> {
        if !(matches!(entry.kind, Kind::Outcome(_))
            && partner.is_some()
            && showing == Showing::Tool)
        {
            self.close_folds(is_undone)?;
        }
        let html = match (&entry.kind, showing) {
            (_, Showing::Nothing) => return Ok(()),
            (_, Showing::Spoken(label)) => self.message(entry, Role::Assistant, Some(label)),
            (Kind::Message(role) | Kind::Notice(role), _) => {
                self.message(entry, *role, entry.label.as_deref())
            }
            (Kind::Call(call), _) => {
                self.is_in_call = true;
                format!(
                    "<details><summary>{}</summary>{}",
                    call_line(call, entry, partner),
                    self.body(entry, call.body, call.language.as_deref())
                )
            }
            (Kind::Outcome(result), _) => {
                let start = if std::mem::replace(&mut self.is_in_call, true) {
                    ""
                } else {
                    "<details><summary>The result of an earlier call</summary>"
                };
                start.to_owned() + &self.body(entry, result.body, None)
            }
        };
        writeln!(self.out, "{html}")
    }

    fn message(&mut self, entry: &Entry, role: Role, label: Option<&str>) -> String {
        let (name, at) = (
            escaped(&join([speaker(role), label.unwrap_or_default()], " · ")),
            entry.at.map(time).unwrap_or_default(),
        );
        let heading = format!("<p class=\"who\"><b>{name}</b> <time>{at}</time></p>");
        if role == Role::User {
            let is_listed = self.part == 0 && is_prompt(entry);
            (self.prompts, self.has_replied) = (self.prompts + u64::from(is_listed), false);
            let id =
                if is_listed { format!(" id=\"prompt-{}\"", self.prompts) } else { String::new() };
            return format!(
                "<article class=\"user\"{id}>{heading}<p class=\"typed\">{}</p>{}</article>",
                escaped(&entry.text),
                images(entry)
            );
        }
        let body = self.body(entry, BodyKind::Markdown, None);
        match role {
            Role::Assistant
                if std::mem::replace(&mut self.has_replied, true) && label.is_none() =>
            {
                format!("<article>{body}</article>")
            }
            Role::Assistant => format!("<article>{heading}{body}</article>"),
            Role::Error => format!("<article class=\"error\">{heading}{body}</article>"),
            _ => {
                let start = escaped(&one_line(&entry.text.replace(['*', '`'], ""), 120));
                format!(
                    "<details><summary><b>{}</b> {start}</summary>{body}</details>",
                    label.map_or(speaker(role).into(), escaped)
                )
            }
        }
    }

    fn body(&mut self, entry: &Entry, kind: BodyKind, language: Option<&str>) -> String {
        let text = match kind {
            _ if entry.text.is_empty() => String::new(),
            BodyKind::Markdown => self.prose.markdown(&entry.text),
            BodyKind::Diff => self.prose.diff(&entry.text, language),
            _ => self.prose.code(&entry.text, language),
        };
        text + &images(entry)
    }
}

fn call_line(call: &Call, entry: &Entry, answer: Option<&Entry>) -> String {
    let status = match answer.map(|it| &it.kind) {
        Some(Kind::Outcome(result)) => match **result {
            ToolResult { refused: true, .. } => "<em>refused</em> ",
            ToolResult { failed: true, .. } => "<em>failed</em> ",
            _ => "",
        },
        _ => "",
    };
    let size = match LineCounts::of(entry.text.lines()) {
        LineCounts { added, removed } if call.body == BodyKind::Diff => {
            format!("<ins>+{added}</ins> <del>−{removed}</del> ")
        }
        _ => String::new(),
    };
    let [name, purpose, argument] =
        [&call.name, &call.purpose, &call.argument].map(|it| escaped(it));
    format!("<b>{name}</b> {status}{size}{purpose} <code>{argument}</code>")
}

fn images(entry: &Entry) -> String {
    let addresses =
        (0..).map_while(|index| entry.whole_image(index)).flat_map(|it| image::data_url(&it));
    join(addresses.map(|address| format!("<img alt=\"An image\" src=\"{address}\">")), "")
}
