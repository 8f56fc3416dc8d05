//! What the command says to a terminal, where a control character must stay text.

use std::{
    collections::HashMap,
    env,
    fmt::{self, Write as _},
    io::{self, Write},
    sync::Mutex,
    time::{Duration, Instant},
};

use clap::Parser;
use ringside_model::{
    sync::lock,
    text::{printable, printable_lines},
};
use tracing::{Event, Level, Subscriber, callsite::Identifier, field::Field};
use tracing_subscriber::{
    filter::Targets,
    layer::{Context, Layer, SubscriberExt},
    util::SubscriberInitExt,
};

/// In this time, one place in the code logs at most so many problems, and each of them once.
const QUIET_TIME: Duration = Duration::from_secs(60);
const PROBLEMS_PER_PLACE: usize = 3;

/// Each line of `message` is a line of its own. A name that may hold a newline goes through
/// [`printable`] first.
pub fn warn(message: &str) {
    for line in message.lines() {
        // There is nowhere left to report that this failed.
        _ = writeln!(io::stderr(), "ringside: {}", printable(line));
    }
}

/// Like [`Parser::parse`], whose errors quote an argument as it is. `*` can make any file's name one.
pub fn parse_arguments<T: Parser>() -> T {
    T::try_parse().unwrap_or_else(|error| {
        let escaped = env::args_os().map(|it| printable(&it.to_string_lossy()).into_owned());
        T::try_parse_from(escaped).err().unwrap_or(error).exit()
    })
}

/// Writes text with every control character but newline and tab as an escape.
pub struct Escaping<W>(pub W);

impl<W: Write> Write for Escaping<W> {
    /// Each call must hold whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(printable_lines(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Sends to standard error the problems that are logged, and Ringside's own notes at level `INFO`.
pub fn start_logging() {
    let shown =
        Targets::new().with_default(Level::WARN).with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    tracing_subscriber::registry().with(shown).with(Warnings::default()).init();
}

#[derive(Default)]
struct Warnings(Mutex<HashMap<Identifier, Recent>>);

impl<S: Subscriber> Layer<S> for Warnings {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            _ = match field.name() {
                "message" => write!(line, "{value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        let shown = if *event.metadata().level() == Level::INFO {
            Some(line)
        } else {
            lock(&self.0)
                .entry(event.metadata().callsite())
                .or_default()
                .admit(line, Instant::now())
        };
        if let Some(line) = shown {
            warn(&printable(line.trim_start()));
        }
    }
}

/// What one place has logged lately. A store that is down fails again every moment.
#[derive(Default)]
struct Recent {
    since: Option<Instant>,
    shown: Vec<String>,
}

impl Recent {
    /// What to show for a problem, if anything.
    fn admit(&mut self, problem: String, now: Instant) -> Option<String> {
        if self.since.is_none_or(|since| now - since >= QUIET_TIME) {
            *self = Self { since: Some(now), shown: Vec::new() };
        }
        if self.shown.len() == PROBLEMS_PER_PLACE || self.shown.contains(&problem) {
            return None;
        }
        self.shown.push(problem.clone());
        Some(match self.shown.len() {
            PROBLEMS_PER_PLACE => format!("{problem} More of this kind are left out for a minute."),
            _ => problem,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_problem_is_shown_once_a_minute_and_a_flood_is_cut_off() {
        let (mut recent, start) = (Recent::default(), Instant::now());
        let mut admit = |problem: &str, after| recent.admit(problem.into(), start + after);
        let shown = ["A.", "A.", "B.", "C.", "D."].map(|problem| admit(problem, Duration::ZERO));
        let last = "C. More of this kind are left out for a minute.";
        assert!(shown.iter().flatten().eq(["A.", "B.", last]));
        assert_eq!(admit("A.", QUIET_TIME).as_deref(), Some("A."));
    }
}
