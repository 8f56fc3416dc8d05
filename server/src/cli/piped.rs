//! Standard input as a file, which grows for as long as the stream flows.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    thread::{self, JoinHandle},
    time::Duration,
};

use ringside_sources::{Providers, catalog::Catalog, disk::Disk};

use super::{CliResult, signals::interrupted, warn};
use crate::spool::Spool;

const POLL: Duration = Duration::from_millis(20);

pub struct Piped {
    spool: Spool,
    copying: JoinHandle<()>,
}

/// How much of the stream is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    /// Enough to tell that it opens.
    Start,
    All,
}

impl Piped {
    /// Puts the file in the place of each `-`, if there is any.
    pub async fn substitute(paths: &mut [PathBuf], awaited: Awaited) -> CliResult<Option<Self>> {
        let mut dashes = paths.iter_mut().filter(|path| path.as_os_str() == "-").peekable();
        if dashes.peek().is_none() {
            return Ok(None);
        } else if io::stdin().is_terminal() {
            return Err(
                "With -, Ringside reads what another program prints, as in `cat log | ringside -`."
                    .into(),
            );
        }
        let (spool, mut file) = Spool::new("Standard input")?;
        dashes.for_each(|path| path.clone_from(&spool.path));
        let copying = thread::spawn(move || {
            if let Err(error) = io::copy(&mut io::stdin(), &mut file) {
                warn(&format!("Standard input was not read to its end: {error}."));
            }
        });
        let piped = Self { spool, copying };
        tokio::select! {
            () = piped.wait(awaited) => Ok(Some(piped)),
            Ok(()) = interrupted() => Err("Stopped while waiting for standard input.".into()),
        }
    }

    async fn wait(&self, awaited: Awaited) {
        while !(self.copying.is_finished() || (awaited == Awaited::Start && self.opens())) {
            tokio::time::sleep(POLL).await;
        }
    }

    fn opens(&self) -> bool {
        let catalog = Catalog::new(Providers::BUILT_IN, [self.spool.path.clone()], Disk::default());
        catalog.scan().files.values().map(|it| catalog.summary(it)).any(|it| it.is_searched)
    }

    /// A message without the folder of the file, which would mean nothing to the reader.
    pub fn reworded(&self, message: &str) -> String {
        message.replace(&self.spool.path.display().to_string(), "Standard input")
    }
}
