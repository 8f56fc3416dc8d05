//! Starting a program, as Unix does it.

use std::{
    io,
    path::{Path, PathBuf},
};

use rustix::process::{Pid, Signal, kill_process_group};
pub use shlex::split;
use tokio::process::{Child, Command};

pub fn executable(name: &str, _folder: &Path) -> PathBuf {
    name.into()
}

/// A process and all that it starts. Dropping it kills them.
pub struct Family(Option<Pid>);

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id as i32));
        Ok((child, Self(group)))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}
