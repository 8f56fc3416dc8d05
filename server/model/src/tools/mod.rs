//! How a tool's input reads best. Agents name their tools alike, so every format shares this.

mod diffs;

use std::borrow::Cow;

use ringside_protocol::BodyKind;

pub use self::diffs::{diff_of, diff_of_blocks};
use crate::{
    entry::{Call, Entry, Kind, Speech},
    json::{Fields, Json, mend},
    markup::join,
    text::one_line,
};

const ARGUMENT_BYTES: usize = 200;

const SHELLS: &[&str] = &[
    "bash",
    "shell",
    "shell_command",
    "exec_command",
    "execute_bash",
    "execute_command",
    "powershell",
    "terminal",
    "run_commands",
    "run_in_terminal",
    "run_shell_command",
    "run_terminal_cmd",
    "run_terminal_command_v2",
];
const PATCH: &str = "*** Begin Patch";
const COMMAND: &[&str] = &["command", "cmd"];
const PATH: &[&str] = &[
    "file_path",
    "filePath",
    "notebook_path",
    "path",
    "absolute_path",
    "target_file",
    "relativeWorkspacePath",
];
const SUBJECT: &[&str] = &["pattern", "query", "url", "skill", "subject", "summary"];

/// The raw row of a call. Some sources put its input, as JSON, in a string.
pub fn call(id: &str, name: &str, input: Json) -> Entry {
    if let Some(text) = input.as_str() {
        return call_with_text(id, name, &text);
    }
    let (fields, tool) =
        (input.fields(), name.trim_start_matches("developer__").to_ascii_lowercase());
    if let Some(patch) = fields.first_text(&["input"]).filter(|it| it.starts_with(PATCH)) {
        return call_with_text(id, name, &patch);
    }
    let (body, language, text) = body(&tool, &fields).unwrap_or_else(|| match input.source() {
        "null" | "{}" => (BodyKind::Code, None, String::new()),
        _ => (BodyKind::Code, Some("json".into()), input.pretty()),
    });
    let argument =
        fields.first_text(PATH).filter(|_| diffs::is_editor(&tool)).map(|it| path_argument(&it));
    let argument =
        one_line(&argument.or_else(|| self::argument(&fields)).unwrap_or_default(), ARGUMENT_BYTES);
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

/// The raw row of a call that runs a command in a shell.
pub fn shell(id: &str, name: &str, command: &str) -> Entry {
    let (argument, language) = (one_line(command, ARGUMENT_BYTES), Some("bash".into()));
    let call = Call {
        id: id.into(),
        name: name.into(),
        argument,
        language,
        body: BodyKind::Code,
        ..Call::default()
    };
    Entry::new(Kind::Call(Box::new(call)), command)
}

/// Whether a tool hands its input, as a prompt, to a subagent.
pub fn delegates(name: &str) -> bool {
    ["task", "agent", "spawn_agent"].iter().any(|known| known.eq_ignore_ascii_case(name))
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
    let is_patch = input.starts_with(PATCH);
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
    Some(match name {
        _ if SHELLS.contains(&name) => (BodyKind::Code, Some("bash".into()), command(input)?),
        "workflow" => (BodyKind::Code, Some("js".into()), input.first_text(&["script"])?.into()),
        "write" if let Some(content) = input.get("content").as_str() => {
            (BodyKind::Code, extension(), content.into())
        }
        _ if let Some(diff) = diffs::asked(name, input) => (BodyKind::Diff, extension(), diff),
        "todowrite" | "todo_write" | "write_todos" | "update_plan" => markdown(task_list(input)?),
        name if delegates(name) => markdown(input.first_text(&["prompt", "task"])?.into()),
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
        .or_else(|| text(&["description", "task"]))
        .or_else(|| {
            Some(join(input.objects("files").map(|it| it.text("path")), ", "))
                .filter(|it| !it.is_empty())
        })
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
        [] => {
            let line = |it: Json| it.as_str().map(Into::into).or_else(|| command(&it.fields()));
            Some(join(input.get("commands").items().into_iter().filter_map(line), "\n"))
                .filter(|it| !it.is_empty())
        }
        [_shell, flag, script] if flag == "-c" || flag == "-lc" => Some(script.to_string()),
        words => Some(words.join(" ")),
    }
}

/// Each task's text and status.
fn tasks(input: &Fields) -> Vec<(String, String)> {
    let tasks = input.objects("todos").chain(input.objects("plan"));
    let read = |task: Fields| {
        let text = task.first_text(&["content", "step", "description"])?;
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
