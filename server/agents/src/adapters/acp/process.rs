//! The agent's process.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    sync::{Arc, OnceLock},
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use super::system::{self, Family};
use crate::Problem;

/// Time for a process to leave by itself once its input is closed.
const EXIT_TIME: Duration = Duration::from_secs(1);
const LAST_WORDS_BYTES: u64 = 400;

#[derive(Clone)]
pub struct Program {
    path: String,
    arguments: Vec<String>,
    /// It is always run here, so that no session's folder decides which file the command names.
    folder: PathBuf,
    /// What it said of itself when it was first run.
    pub introduction: Arc<OnceLock<Introduction>>,
}

pub struct Introduction {
    pub name: String,
    pub loads_sessions: bool,
}

impl Program {
    pub fn new(command: &str, folder: &Path) -> Result<Self, Problem> {
        let words = system::split(command);
        let mut words = words.ok_or(Problem::new("the command has an unclosed quote"))?.into_iter();
        let path = words.next().ok_or(Problem::new("the command is empty"))?;
        let (folder, introduction) = (folder.into(), Arc::default());
        Ok(Self { path, arguments: words.collect(), folder, introduction })
    }

    /// The words of its own name if it has given one, and else those of its command.
    pub fn identity(&self) -> Option<Vec<String>> {
        let name = match self.introduction.get() {
            Some(Introduction { loads_sessions: false, .. }) => return None,
            Some(Introduction { name, .. }) if !name.is_empty() => name.clone(),
            _ => format!("{} {}", self.name(), self.arguments.join(" ")),
        };
        Some(name.to_lowercase().split(|c: char| !c.is_alphanumeric()).map(Into::into).collect())
    }

    pub fn name(&self) -> String {
        let name = Path::new(&self.path).file_stem().unwrap_or_default().to_string_lossy();
        if name.contains("acp") { name.into() } else { format!("{name}-acp") }
    }

    pub fn folder_name(&self) -> String {
        self.folder.to_string_lossy().into()
    }

    pub fn spawn(&self) -> Result<(Process, ChildStdin, ChildStdout), Problem> {
        let mut command = Command::new(system::executable(&self.path, &self.folder));
        command.args(&self.arguments).current_dir(&self.folder).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, family) = Family::spawn(&mut command)
            .map_err(|error| Problem::caused(&format!("cannot run {}", self.path), &error))?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three were piped");
        };
        let (family, last_words) = (Some(family), tokio::spawn(last_line(errors)));
        Ok((Process { family, child, last_words }, input, output))
    }
}

/// Dropping it kills the process and those that it started: agents often run behind a launcher.
pub struct Process {
    family: Option<Family>,
    child: Child,
    last_words: JoinHandle<String>,
}

impl Process {
    /// Waits a moment for it to exit, and says how it did if it has.
    pub async fn exit(mut self) -> Option<Problem> {
        let status = timeout(EXIT_TIME, self.child.wait()).await.ok()?.ok()?;
        self.family = None;
        Some(Problem(match timeout(EXIT_TIME, &mut self.last_words).await {
            Ok(Ok(words)) if !words.is_empty() => format!("it ended ({status}): {words}"),
            _ => format!("it ended ({status})"),
        }))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.last_words.abort();
    }
}

/// Drains the error output, which would otherwise fill its pipe and stall the agent.
async fn last_line(errors: ChildStderr) -> String {
    let (mut errors, mut line, mut last) = (BufReader::new(errors), Vec::new(), String::new());
    while let Ok(1..) = (&mut errors).take(LAST_WORDS_BYTES).read_until(b'\n', &mut line).await {
        if !line.trim_ascii().is_empty() {
            last = String::from_utf8_lossy(line.trim_ascii()).into();
        }
        line.clear();
    }
    last
}
