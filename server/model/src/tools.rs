//! How a tool's input reads best. Agents name their tools alike, so every format shares this.

use std::{borrow::Cow, fmt::Write};

use ringside_protocol::BodyKind;
use similar::{ChangeTag, TextDiff};

use crate::{
    entry::{Call, Entry, Kind, Speech},
    json::{Fields, Json, mend},
    markup::join,
    text::one_line,
};

const ARGUMENT_BYTES: usize = 200;
const CONTEXT_LINES: usize = 3;
/// Longer edits are shown as removed and added whole. A time limit would make the text, and so every
/// offset into it, differ from one request to the next.
const DIFF_LINES: usize = 2000;

const COMMAND: &[&str] = &["command", "cmd"];
const PATH: &[&str] = &["file_path", "filePath", "notebook_path", "path"];
const SUBJECT: &[&str] = &["pattern", "query", "url", "skill", "subject", "summary"];

/// The raw row of a call. Some sources put its input, as JSON, in a string.
pub fn call(id: &str, name: &str, input: Json) -> Entry {
    if let Some(text) = input.as_str() {
        return call_with_text(id, name, &text);
    }
    let fields = input.fields();
    let (body, language, text) = body(name, &fields).unwrap_or_else(|| match input.source() {
        "null" | "{}" => (BodyKind::Code, None, String::new()),
        _ => (BodyKind::Code, Some("json".into()), input.pretty()),
    });
    let argument = one_line(&argument(&fields).unwrap_or_default(), ARGUMENT_BYTES);
    let purpose = Some(one_line(&fields.text("description"), ARGUMENT_BYTES));
    let purpose = purpose.filter(|purpose| *purpose != argument).unwrap_or_default();
    let speech = speech(name).filter(|_| body == BodyKind::Markdown || text.is_empty());
    let call = Call { id: id.into(), name: name.into(), argument, purpose, body, language, speech };
    Entry::new(Kind::Call(Box::new(call)), text)
}

/// The raw row of a call that changes a file as `diff` says.
pub fn edit(id: &str, name: &str, path: &str, diff: String) -> Entry {
    let (argument, body) = (one_line(&path_argument(path), ARGUMENT_BYTES), BodyKind::Diff);
    let call = Call { id: id.into(), name: name.into(), argument, body, ..Call::default() };
    Entry::new(Kind::Call(Box::new(call)), diff)
}

/// Whether a tool hands its input, as a prompt, to a subagent.
pub fn delegates(name: &str) -> bool {
    ["task", "agent"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn speech(name: &str) -> Option<Speech> {
    match name.to_ascii_lowercase().as_str() {
        "exitplanmode" | "exit_plan_mode" => Some(Speech::Plan),
        "askuserquestion" | "question" | "request_user_input" => Some(Speech::Question),
        _ => None,
    }
}

/// The raw row of a call whose input is JSON, a patch, or any other text.
pub fn call_with_text(id: &str, name: &str, input: &str) -> Entry {
    let mended = mend(input.as_bytes());
    if let Some(object) = Json::parse(&mended).filter(|json| json.is_object()) {
        return call(id, name, object);
    }
    let is_patch = input.starts_with("*** Begin Patch");
    let files =
        input.lines().filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1));
    let argument = one_line(
        &if is_patch { join(files, ", ").into() } else { Cow::from(input) },
        ARGUMENT_BYTES,
    );
    let body = if is_patch { BodyKind::Diff } else { BodyKind::Code };
    let language = (name == "exec").then(|| "js".into());
    let call =
        Call { id: id.into(), name: name.into(), argument, body, language, ..Call::default() };
    Entry::new(Kind::Call(Box::new(call)), input)
}

fn body(name: &str, input: &Fields) -> Option<(BodyKind, Option<String>, String)> {
    let markdown = |text: String| (BodyKind::Markdown, None, text);
    let extension = || {
        let path = input.first_text(PATH)?;
        let extension = path.rsplit(['/', '\\', '.']).next()?;
        (extension.len() <= 16).then(|| extension.to_ascii_lowercase())
    };
    Some(match name.to_ascii_lowercase().as_str() {
        "bash" | "shell" | "shell_command" | "exec_command" => {
            (BodyKind::Code, Some("bash".into()), command(input)?)
        }
        "edit" => (BodyKind::Diff, extension(), diff(input)?),
        "workflow" => (BodyKind::Code, Some("js".into()), input.first_text(&["script"])?.into()),
        "multiedit" => {
            let diffs = input.objects("edits").map(|edit| diff(&edit));
            (BodyKind::Diff, extension(), diffs.collect::<Option<Vec<_>>>()?.join("@@\n"))
        }
        "write" => (BodyKind::Code, extension(), input.get("content").as_str()?.into()),
        "todowrite" | "update_plan" => markdown(task_list(input)?),
        name if delegates(name) => markdown(input.first_text(&["prompt"])?.into()),
        name => match speech(name)? {
            Speech::Plan => markdown(input.text("plan").into()),
            Speech::Question => markdown(questions(input)?),
        },
    })
}

fn argument(input: &Fields) -> Option<String> {
    let text = |keys| input.first_text(keys).map(String::from);
    let first_line = |text: String| text.lines().next().map(|line| line.replace("# ", ""));
    command(input)
        .or_else(|| text(SUBJECT))
        .or_else(|| input.first_text(PATH).map(|path| path_argument(&path)))
        .or_else(|| text(&["description"]))
        .or_else(|| progress(input))
        .or_else(|| text(&["plan"]).and_then(first_line))
        .or_else(|| Some(input.objects("questions").next()?.text("question").into()))
        .or_else(|| input.iter().find_map(|(_, value)| value.as_str()).map(Into::into))
}

/// A path that is too long loses its start, and not the file's name.
fn path_argument(path: &str) -> String {
    match path.len().checked_sub(ARGUMENT_BYTES + 1) {
        Some(excess) => {
            format!("…{}", &path[path.ceil_char_boundary(excess + 1 + '…'.len_utf8())..])
        }
        None => path.into(),
    }
}

/// A shell command, given as one string or as the arguments of a process.
fn command(input: &Fields) -> Option<String> {
    if let Some(command) = input.first_text(COMMAND) {
        return Some(command.into());
    }
    let words: Vec<_> = input.get("command").items().into_iter().filter_map(Json::as_str).collect();
    match words.as_slice() {
        [] => None,
        [_shell, flag, script] if flag == "-c" || flag == "-lc" => Some(script.to_string()),
        words => Some(words.join(" ")),
    }
}

fn diff(edit: &Fields) -> Option<String> {
    let side = |keys: [&str; 2]| keys.iter().find_map(|key| edit.get(key).as_str());
    Some(diff_of(&side(["old_string", "oldString"])?, &side(["new_string", "newString"])?))
}

/// The lines that differ between two texts, with a few around them.
pub fn diff_of(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut text = String::new();
    let mut push = |sign: char, line: &str| _ = writeln!(text, "{sign}{line}");
    if old.len() + new.len() > DIFF_LINES {
        old.iter().for_each(|line| push('-', line));
        new.iter().for_each(|line| push('+', line));
        return text;
    }
    let diff = TextDiff::from_slices(&old, &new);
    for (index, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        // No line numbers: an edit does not say where in its file it lies.
        if index > 0 {
            push('@', "@");
        }
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            push(sign, change.value());
        }
    }
    text
}

/// Each task's text and status.
fn tasks(input: &Fields) -> Vec<(String, String)> {
    let tasks = input.objects("todos").chain(input.objects("plan"));
    let read = |task: Fields| {
        let text = task.first_text(&["content", "step"])?;
        Some((join(text.split_whitespace(), " "), task.text("status").into()))
    };
    tasks.filter_map(read).collect()
}

fn task_list(input: &Fields) -> Option<String> {
    let items = tasks(input).into_iter().map(|(text, status)| match status.as_str() {
        "completed" => format!("- [x] {text}"),
        "in_progress" => format!("- [ ] **{text}**"),
        _ => format!("- [ ] {text}"),
    });
    Some(join(items, "\n")).filter(|list| !list.is_empty())
}

fn progress(input: &Fields) -> Option<String> {
    let tasks = tasks(input);
    let done = tasks.iter().filter(|(_, status)| status == "completed").count();
    let current = tasks.iter().find(|(_, status)| status == "in_progress");
    let current = current.map(|(text, _)| format!(": {text}")).unwrap_or_default();
    (!tasks.is_empty()).then(|| format!("{done} of {} done{current}", tasks.len()))
}

fn questions(input: &Fields) -> Option<String> {
    let questions = input.objects("questions").map(|question| {
        let options = question
            .objects("options")
            .map(|option| format!("- **{}** {}", option.text("label"), option.text("description")));
        format!("{}\n\n{}", question.text("question"), join(options, "\n"))
    });
    Some(join(questions, "\n\n")).filter(|text| !text.is_empty())
}
