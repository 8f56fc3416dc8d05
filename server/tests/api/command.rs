//! The binary, on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
};

use crate::support::*;

/// The command, with `home` as the whole of its world.
pub fn ringside(home: &Folder) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ringside"));
    command.env_clear().env("HOME", home.path()).current_dir(home.path());
    command
}

struct Running {
    child: Child,
    address: String,
    token: String,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let command = command.args(["--no-open", "--port", "0"]);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (address, token) =
            line.trim().trim_start_matches("http://").split_once("/?token=").unwrap();
        Self { child, address: address.into(), token: token.into() }
    }

    fn list(&self) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(
            stream,
            "GET /api/sessions HTTP/1.0\r\nAuthorization: Bearer {}\r\n\r\n",
            self.token
        )
        .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn with_no_path_it_serves_the_usual_logs_or_the_demo_and_writes_nothing() {
    let home = Folder::new();
    let running = Running::start(&mut ringside(&home));
    assert!(running.address.starts_with("127.0.0.1:"));
    assert!(running.list().contains(r#""id":"demo""#));
    assert_eq!(home.path().read_dir().unwrap().count(), 0);

    home.write(".claude/projects/p/a.jsonl", lines(&[user("at home")]));
    home.write("elsewhere/projects/p/b.jsonl", lines(&[user("configured")]));
    let list = Running::start(ringside(&home).env("CLAUDE_CONFIG_DIR", "elsewhere")).list();
    assert!(list.contains("at home") && list.contains("configured") && !list.contains("demo"));
}

#[test]
fn it_fails_with_the_cause() {
    let home = Folder::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (arguments, cause) in [
        (&["gone.jsonl"][..], "gone.jsonl does not exist"),
        (&["."], "holds no transcripts"),
        (&["--port", &port], "is in use"),
    ] {
        let output = ringside(&home).arg("--no-open").args(arguments).output().unwrap();
        assert!(!output.status.success() && output.stdout.is_empty());
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_it_cleanly() {
    let home = Folder::new();
    let mut running = Running::start(&mut ringside(&home));
    running.list();
    let interrupt = format!("kill -INT {}", running.child.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert!(running.child.wait().unwrap().success());
}
