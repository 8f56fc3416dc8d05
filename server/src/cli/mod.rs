//! The command line.

mod serve;
mod tasks;

use std::{
    env,
    error::Error,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{Parser, Subcommand};

use crate::{export::Format, store::Store};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// Opens AI-agent transcripts of any length in the browser.
#[derive(Parser)]
#[command(name = "ringside", version)]
struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    serve: serve::Options,
    /// Where imports and users are kept [default: ringside in the user's data folder]
    #[arg(long, global = true, value_name = "DIR|s3://BUCKET/PREFIX")]
    data: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Task {
    /// Copy transcripts into the store, and print their ids
    Import {
        /// Files or folders
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// The user to import them for
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Write a whole transcript to standard output
    Export {
        /// A file, or the id of a transcript
        #[arg(value_name = "PATH|ID")]
        source: PathBuf,
        #[arg(long, value_enum, default_value = "markdown")]
        format: Format,
        /// The user whose transcript it is
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Manage the people who share this store
    #[command(subcommand)]
    User(UserTask),
}

#[derive(Subcommand)]
enum UserTask {
    /// Add a user, and print their token
    Add { name: String },
    /// Print the users' names
    List,
    /// End a user's token; their transcripts are kept
    Remove { name: String },
}

/// Runs the `ringside` command with the process's arguments.
pub fn run() -> ExitCode {
    match execute(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has seen enough.
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            warn(&error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn execute(arguments: Arguments) -> Outcome {
    let default = || dirs::data_local_dir().unwrap_or_default().join("ringside");
    let data = arguments.data.unwrap_or_else(default);
    let runtime = tokio::runtime::Runtime::new()?;
    let Some(task) = arguments.task else {
        let served = runtime.block_on(serve::serve(arguments.serve, data));
        runtime.shutdown_background();
        return served;
    };
    let _context = runtime.enter();
    let store = Store::open(Some(&data))?;
    match task {
        Task::Import { paths, user } => tasks::import(&store, user.as_deref(), &paths),
        Task::Export { source, format, user } => {
            tasks::export(store, user.as_deref(), &source, format)
        }
        Task::User(UserTask::Add { name }) => {
            Ok(writeln!(io::stdout(), "{}", store.add_user(&name)?)?)
        }
        Task::User(UserTask::List) => {
            Ok(store.users()?.iter().try_for_each(|name| writeln!(io::stdout(), "{name}"))?)
        }
        Task::User(UserTask::Remove { name }) => Ok(store.remove_user(&name)?),
    }
}

fn usual_folders() -> Vec<PathBuf> {
    let agents =
        [(".claude", "CLAUDE_CONFIG_DIR", "projects"), (".codex", "CODEX_HOME", "sessions")];
    let folders = agents.into_iter().flat_map(|(name, variable, logs)| {
        let homes =
            [env::home_dir().map(|home| home.join(name)), env::var_os(variable).map(Into::into)];
        homes.into_iter().flatten().map(move |home| home.join(logs))
    });
    folders.collect()
}

fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

fn warn(message: &str) {
    for line in message.lines() {
        _ = writeln!(io::stderr(), "ringside: {}", line.replace(char::is_control, "?"));
    }
}
