//! Starting a program, as Windows does it.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};

/// A backslash is part of a path here, and no escape.
pub fn split(command: &str) -> Option<Vec<String>> {
    Some(winsplit::split(command))
}

/// npm installs a command as `NAME.cmd`, and the system by itself looks only for `NAME.exe`.
pub fn executable(name: &str, folder: &Path) -> PathBuf {
    which::which_in(name, env::var_os("PATH"), folder).unwrap_or(name.into())
}

/// A process and all that it starts. Dropping it kills them.
pub struct Family {
    _job: Job,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let child = command.spawn()?;
        if let Some(process) = child.raw_handle() {
            job.assign_process(process as isize)?;
        }
        Ok((child, Self { _job: job }))
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, process::Stdio};

    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn a_script_is_found_without_its_ending_and_ends_with_its_family() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("agent.cmd"), "@echo %1\r\n@cmd /q /k\r\n").unwrap();
        let words = split(r".\agent ready").unwrap();
        let mut command = Command::new(executable(&words[0], folder.path()));
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, family) = Family::spawn(&mut command).unwrap();

        let (mut output, mut said) = (child.stdout.take().unwrap(), [0; 5]);
        output.read_exact(&mut said).await.unwrap();
        assert_eq!(&said, b"ready");
        // The pipe closes only once the inner shell has ended too.
        drop(family);
        output.read_to_end(&mut Vec::new()).await.unwrap();
    }
}
