//! The command line.

mod archive;
mod doctor;
mod export;
mod folders;
mod help;
mod history;
mod hook;
mod import;
mod named_paths;
mod piped;
mod progress;
mod serve;
mod sign_out;
mod signals;
mod table;
mod terminal;
mod usage;

use std::{
    error::Error,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use ringside_history::Prices;
use ringside_store::Store;

use self::{
    piped::{Awaited, Piped},
    terminal::warn,
};
use crate::{export::Format, highlight};

type CliResult<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Opens AI-agent transcripts of any length in the browser.
#[derive(Parser)]
#[command(name = "ringside", version, after_help = help::overview())]
struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    serve: serve::Options,
    /// The store of imports, workspaces and users [default: ringside in the user's data folder]
    #[arg(long, global = true, value_name = "DIR|s3://BUCKET/PREFIX")]
    data: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Task {
    /// Print the transcripts in the agents' usual folders and the store, newest first
    #[command(after_help = help::filters())]
    List(history::ListOptions),
    /// Search all of those transcripts; the exit status is 1 if nothing matches
    #[command(after_help = help::filters())]
    Search(history::SearchOptions),
    /// Print the tokens that those transcripts used, and an estimate of their cost
    Usage(usage::Options),
    /// Copy every session in the agents' usual folders into the store, so that it outlasts them
    Archive {
        /// Also say whether a running Ringside should go on doing so; with no, nothing is copied
        #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        keep_current: Option<bool>,
    },
    /// Put the files of an archived session back, and never over another file
    Restore {
        /// An id that `ringside list` prints
        id: String,
        /// The folder to put them in [default: where they were, so that the agent can resume]
        #[arg(long, value_name = "DIR")]
        to: Option<PathBuf>,
    },
    /// Say where Ringside looks, what it finds and what it cannot read, without any transcript's text
    Doctor {
        /// Files or folders to check [default: the agents' usual folders]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Copy transcripts into the store, and print their ids
    Import {
        /// Files or folders, or - for standard input
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// The user to import them for
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Write a whole transcript to standard output
    Export {
        /// A file, - for standard input, or the id of a transcript
        #[arg(value_name = "PATH|ID")]
        source: PathBuf,
        /// What to write it as
        #[arg(long, value_enum, default_value = "markdown")]
        format: Format,
        /// The user whose transcript it is
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Write one file of a transcript to standard output, with its secrets removed
    Share(export::ShareArguments),
    /// Tell Ringside what an agent is doing; it is for the agents' own hooks to run
    Hook {
        /// The hook's event, as JSON [default: standard input]
        event: Option<String>,
    },
    /// Manage the people who share this store
    #[command(subcommand)]
    User(UserTask),
    /// Sign out every browser of every user, also on servers that are running
    SignOut,
    /// Print a script that completes Ringside's commands and options in a shell
    #[command(after_help = help::completions())]
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
    /// Print the licences of the syntax grammars and the prices in this program
    Licences,
}

#[derive(Subcommand)]
enum UserTask {
    /// Add a user, and print their token
    Add {
        /// 1 to 32 of a-z, 0-9, - and _
        name: String,
    },
    /// Print the users' names
    List,
    /// End a user's token and sign their browsers out; their transcripts are kept
    Remove {
        /// A name that `ringside user list` prints
        name: String,
    },
}

/// Runs the `ringside` command with the process's arguments.
pub fn run() -> ExitCode {
    crate::threads::share_heaps();
    terminal::start_logging();
    let arguments: Arguments = terminal::parse_arguments();
    // As with grep, 1 says only that nothing matched.
    let failure = if matches!(arguments.task, Some(Task::Search(_))) { 2 } else { 1 };
    match execute(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<history::NoMatch>() => ExitCode::FAILURE,
        // Whoever was reading has seen enough.
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            warn(&error.to_string());
            failure.into()
        }
    }
}

fn execute(mut arguments: Arguments) -> CliResult {
    let runtime = tokio::runtime::Runtime::new()?;
    let (paths, awaited) = match &mut arguments.task {
        None => (&mut arguments.serve.paths[..], Awaited::Start),
        Some(Task::Import { paths, .. } | Task::Doctor { paths }) => (&mut paths[..], Awaited::All),
        Some(Task::Export { source, .. } | Task::Share(export::ShareArguments { source, .. })) => {
            (std::slice::from_mut(source), Awaited::All)
        }
        Some(_) => (Default::default(), Awaited::All),
    };
    match runtime.block_on(Piped::substitute(paths, awaited))? {
        Some(piped) => perform(arguments, runtime).map_err(|error| match error.is::<io::Error>() {
            true => error,
            false => piped.reworded(&error.to_string()).into(),
        }),
        None => perform(arguments, runtime),
    }
}

fn perform(arguments: Arguments, runtime: tokio::runtime::Runtime) -> CliResult {
    let data = arguments.data.or_else(folders::default_store);
    let data =
        data.ok_or("There is no home folder to keep the store in. Name a place with --data.");
    let Some(task) = arguments.task else {
        let served = runtime.block_on(serve::serve(arguments.serve, data?));
        runtime.shutdown_background();
        return served;
    };
    let _context = runtime.enter();
    let store = || -> CliResult<Store> { Ok(Store::open(Some(&data.clone()?))?) };
    match task {
        Task::List(options) => history::list(store()?, &options),
        Task::Search(options) => history::search(store()?, &options),
        Task::Usage(options) => usage::usage(store()?, options),
        Task::Archive { keep_current } => archive::archive(store()?, keep_current),
        Task::Restore { id, to } => archive::restore(store()?, &id, to.as_deref()),
        Task::Doctor { paths } => doctor::doctor(&paths),
        Task::Import { paths, user } => import::import(&store()?, user.as_deref(), &paths),
        Task::Export { source, format, user } => {
            export::export(store()?, user.as_deref(), &source, format)
        }
        Task::Share(arguments) => export::share(store()?, arguments),
        Task::User(UserTask::Add { name }) => {
            Ok(writeln!(io::stdout(), "{}", store()?.add_user(&name)?)?)
        }
        Task::User(UserTask::List) => {
            Ok(store()?.users()?.iter().try_for_each(|name| writeln!(io::stdout(), "{name}"))?)
        }
        Task::User(UserTask::Remove { name }) => Ok(store()?.remove_user(&name)?),
        Task::Hook { event } => hook::hook(event),
        Task::SignOut => sign_out::sign_out(&data?),
        Task::Completions { shell } => {
            // Written straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "ringside", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Task::Licences => {
            Ok(write!(io::stdout(), "{}\n# Prices\n\n{}", highlight::licences(), Prices::NOTICE)?)
        }
    }
}

fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_explained(command: &clap::Command) {
        assert!(command.get_about().is_some(), "{command}");
        for argument in command.get_arguments() {
            assert!(argument.get_help().is_some(), "{command} {}", argument.get_id());
        }
        command.get_subcommands().for_each(assert_explained);
    }

    #[test]
    fn the_help_explains_every_command_and_argument() {
        assert_explained(&Arguments::command());
    }
}
