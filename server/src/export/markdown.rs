//! A transcript as Markdown, for people.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use ringside_model::{
    calls::Showing,
    entry::{Entry, Kind, ToolResult},
    markup::{escape, missing_fence, strip_ansi},
};
use ringside_protocol::{BodyKind, Role};

use super::PairedRow;
use crate::image;

pub struct MarkdownWriter<'a, W> {
    out: &'a mut W,
    is_in_undone: bool,
}

impl<'a, W: Write> MarkdownWriter<'a, W> {
    pub fn begin(out: &'a mut W, title: &str) -> io::Result<Self> {
        writeln!(out, "# {}", escape(title))?;
        Ok(Self { out, is_in_undone: false })
    }

    pub fn write(
        &mut self,
        PairedRow { entry, showing, partner, is_undone }: PairedRow,
    ) -> io::Result<()> {
        self.set_undone(is_undone)?;
        write_row(self.out, entry, showing, partner.is_none())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.set_undone(false)
    }

    fn set_undone(&mut self, is_undone: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.is_in_undone, is_undone), is_undone) {
            (false, true) => writeln!(self.out, "\n<details><summary>Undone by a rewind</summary>"),
            (true, false) => writeln!(self.out, "\n</details>"),
            _ => Ok(()),
        }
    }
}

/// `is_stray` says that a result has no call in sight.
fn write_row(
    out: &mut impl Write,
    entry: &Entry,
    showing: Showing,
    is_stray: bool,
) -> io::Result<()> {
    let (heading, body, language) = match (&entry.kind, showing) {
        (_, Showing::Nothing) => return Ok(()),
        (_, Showing::Spoken(label)) => {
            (format!("## Assistant · {label}"), BodyKind::Markdown, None)
        }
        (Kind::Message(Role::User), _) if !is_plain(entry) => {
            ("## User".into(), BodyKind::Code, None)
        }
        (Kind::Message(role) | Kind::Notice(role), _) => {
            (format!("## {}", speaker(*role)), BodyKind::Markdown, None)
        }
        (Kind::Call(call), _) => {
            let language =
                if call.body == BodyKind::Diff { Some("diff") } else { call.language.as_deref() };
            let heading = escape(format!("{} {}", call.name, call.argument).trim());
            (format!("### {heading}"), call.body, language)
        }
        (Kind::Outcome(result), _) => (result_heading(result, is_stray), result.body, None),
    };
    write!(out, "\n{heading}")?;
    let at = entry.at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok());
    let at = at.filter(|_| showing != Showing::Tool).map(|at| format!("{at:.0}"));
    let undone = entry.undone.then(|| "undone".into());
    for detail in entry.label.as_deref().map(escape).into_iter().chain(undone).chain(at) {
        write!(out, " · {detail}")?;
    }
    writeln!(out)?;
    let is_bare_refusal =
        matches!(&entry.kind, Kind::Outcome(it) if it.refused && entry.text.is_empty());
    if !is_bare_refusal {
        writeln!(out)?;
        write_text(out, entry, body, language)?;
    }
    for encoded in (0..).map_while(|index| entry.whole_image(index)) {
        if let Ok(address) = image::data_url(&encoded) {
            writeln!(out, "\n![]({address})")?;
        }
    }
    Ok(())
}

fn result_heading(result: &ToolResult, is_stray: bool) -> String {
    let ending = match (result.refused, result.exit_code) {
        (true, _) => "Refused".into(),
        (_, Some(code)) => format!("Failed with exit code {code}"),
        _ => if result.failed { "Failed" } else { "Result" }.into(),
    };
    if is_stray {
        format!("### An earlier call\n\n#### {ending}")
    } else {
        format!("#### {ending}")
    }
}

/// Whether Markdown shows a prompt just as it was typed.
fn is_plain(prompt: &Entry) -> bool {
    let is_plain = |paragraph: &str| {
        paragraph.starts_with(char::is_alphabetic)
            && !paragraph.ends_with(' ')
            && !paragraph.contains("  ")
            && escape(paragraph) == paragraph
    };
    prompt.spills.is_none() && (prompt.text.is_empty() || prompt.text.split("\n\n").all(is_plain))
}

fn write_text(
    out: &mut impl Write,
    entry: &Entry,
    body: BodyKind,
    language: Option<&str>,
) -> io::Result<()> {
    let text = entry.whole_text();
    let windows = || {
        text.windows().map(|window| match window.map_err(io::Error::other)? {
            typed if entry.role() == Role::User => Ok::<_, io::Error>(typed),
            window => Ok(Cow::Owned(strip_ansi(&window).into_owned())),
        })
    };
    if body == BodyKind::Markdown {
        windows().try_for_each(|window| out.write_all(window?.as_bytes()))?;
        writeln!(out)?;
        let is_whole = text.len() == entry.text.len() as u64;
        return missing_fence(&entry.text)
            .filter(|_| is_whole)
            .map_or(Ok(()), |it| writeln!(out, "{it}"));
    }
    let (mut longest, mut run, mut ends_line) = (2, 0, true);
    for window in windows() {
        for byte in window?.bytes() {
            run = if byte == b'`' { run + 1 } else { 0 };
            (longest, ends_line) = (longest.max(run), byte == b'\n');
        }
    }
    let fence = "`".repeat(longest + 1);
    let language = language.filter(|name| name.chars().all(char::is_alphanumeric));
    writeln!(out, "{fence}{}", language.unwrap_or_default())?;
    windows().try_for_each(|window| out.write_all(window?.as_bytes()))?;
    writeln!(out, "{}{fence}", if ends_line { "" } else { "\n" })
}

pub fn speaker(role: Role) -> &'static str {
    match role {
        Role::User => "User",
        Role::Assistant => "Assistant",
        Role::Thinking => "Thinking",
        Role::ToolRun => "Tools",
        Role::Error => "Error",
        Role::SkillAttached => "Skill",
        Role::System => "System",
    }
}
