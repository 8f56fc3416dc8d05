//! The binary, on loopback.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
};

use crate::{support::*, workspaces::said};

/// The command, with `home` as the whole of its world.
pub fn ringside(home: &Folder) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ringside"));
    command.env_clear().env("HOME", home.path()).current_dir(home.path());
    command
}

/// What the command printed: its output if it succeeded, and else its errors.
pub fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub fn exchange(address: &str, request: &str) -> std::io::Result<String> {
    let mut stream = TcpStream::connect(address)?;
    stream.write_all(request.as_bytes())?;
    std::io::read_to_string(stream)
}

/// A child that ends with its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Running {
    process: Process,
    address: String,
    token: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let command = command.args(["--no-open", "--port", "0"]);
        let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (address, token) =
            line.trim().trim_start_matches("http://").split_once("/?token=").unwrap();
        Self { process, address: address.into(), token: token.into() }
    }

    pub fn ask(&self, method: &str, path: &str, body: &str) -> String {
        let headers =
            format!("Authorization: Bearer {}\r\nContent-Length: {}", self.token, body.len());
        exchange(
            &self.address,
            &format!("{method} /api/{path} HTTP/1.0\r\n{headers}\r\n\r\n{body}"),
        )
        .unwrap()
    }

    pub fn create_workspace(&self) -> String {
        self.ask("POST", "sessions", "{}").rsplit('"').nth(1).unwrap().into()
    }

    pub fn list(&self) -> String {
        self.ask("GET", "sessions", "")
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
    home.write(
        ".codex/sessions/2026/01/01/rollout-c.jsonl",
        r#"{"type":"session_meta","payload":{}}"#,
    );
    let list = Running::start(ringside(&home).env("CLAUDE_CONFIG_DIR", "elsewhere")).list();
    assert!(list.contains("rollout-c"));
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

#[test]
fn a_kill_loses_no_acknowledged_event() {
    let home = Folder::new();
    let route = format!("sessions/{}", Running::start(&mut ringside(&home)).create_workspace());
    for life in 0..3 {
        let running = Running::start(&mut ringside(&home));
        assert_eq!(
            running.ask("GET", &format!("{route}/viewport"), "").matches("rawStart").count(),
            life
        );
        let reply = running.ask("POST", &format!("{route}/events"), &lines(&[said(1, "again")]));
        assert!(reply.starts_with("HTTP/1.0 204"));
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_it_cleanly() {
    let home = Folder::new();
    let mut running = Running::start(&mut ringside(&home));
    running.list();
    let interrupt = format!("kill -INT {}", running.process.0.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert!(running.process.0.wait().unwrap().success());
}
