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
        Self::on_its_own_port(command.args(["--port", "0"]))
    }

    fn on_its_own_port(command: &mut Command) -> Self {
        let mut process = Process(command.arg("--no-open").stdout(Stdio::piped()).spawn().unwrap());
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
        (&["--port", &port], "is in use. Choose another, or --port 0"),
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

/// An agent that answers a prompt with one word, and never ends its turn.
#[cfg(unix)]
const MUMBLER: &str = r#"
while read -r line; do
    id=$(echo "$line" | sed -E 's/.*"id":("[^"]*"|[0-9]+).*/\1/')
    case $line in
        *'"initialize"'*) say='"id":'$id',"result":{"protocolVersion":1,"agentCapabilities":{}}' ;;
        *session/new*) say='"id":'$id',"result":{"sessionId":"s"}' ;;
        *session/prompt*) say='"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"mumble"}}}' ;;
        *) continue ;;
    esac
    echo '{"jsonrpc":"2.0",'"$say"'}'
done
"#;

#[cfg(unix)]
#[test]
fn a_signal_saves_the_turn_and_ends_it_though_a_stream_is_open() {
    for signal in ["INT", "TERM"] {
        let home = Folder::new();
        home.write("agent.sh", MUMBLER);
        let mut running = Running::start(ringside(&home).args(["--agent", "/bin/sh agent.sh"]));
        let id = running.create_workspace();
        let prompt = r#"{"command": "send", "id": "1", "text": "Speak"}"#;
        running.ask("POST", &format!("sessions/{id}/steer"), prompt);

        let mut stream = TcpStream::connect(&running.address).unwrap();
        stream.set_read_timeout(Some(crate::stream::PATIENCE)).unwrap();
        let authorization = format!("Authorization: Bearer {}", running.token);
        write!(stream, "GET /api/sessions/{id}/stream HTTP/1.1\r\n{authorization}\r\n\r\n")
            .unwrap();
        let mut lines = BufReader::new(&stream).lines().map(Result::unwrap).take(200);
        assert!(lines.any(|line| line.contains("mumble")));

        let kill = format!("kill -{signal} {}", running.process.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(running.process.0.wait().unwrap().success());
        assert!(output(ringside(&home).args(["export", &id])).unwrap().contains("mumble"));
    }
}

#[test]
fn it_moves_on_from_a_taken_default_port_and_says_so() {
    // If this fails, the port is taken already.
    let _taken = TcpListener::bind("127.0.0.1:7464");
    let home = Folder::new();
    let mut running = Running::on_its_own_port(ringside(&home).stderr(Stdio::piped()));
    assert!(running.list().contains("demo"));
    running.process.0.kill().unwrap();
    let said = std::io::read_to_string(running.process.0.stderr.take().unwrap()).unwrap();
    let (_, port) = running.address.split_once(':').unwrap();
    assert_eq!(said, format!("ringside: Port 7464 is in use, so Ringside is on port {port}.\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_store_is_where_the_help_says_and_xdg_puts_it() {
    let home = Folder::new();
    let elsewhere = home.path().join("elsewhere");
    for (setting, folder) in [
        (elsewhere.as_os_str(), elsewhere.join("ringside")),
        ("".as_ref(), home.path().join(".local/share/ringside")),
    ] {
        let run = |arguments: &[&str]| {
            output(ringside(&home).env("XDG_DATA_HOME", setting).args(arguments)).unwrap()
        };
        assert!(run(&["--help"]).contains(&format!("Store  {}\n", folder.display())));
        assert!(!folder.exists());
        run(&["user", "add", "reader"]);
        assert!(folder.join("v1/users/reader.user").exists());
    }
}

#[test]
fn an_empty_variable_names_no_folder() {
    let home = Folder::new();
    home.write("projects/p/a.jsonl", lines(&[user("in the current folder")]));
    let list = Running::start(ringside(&home).env("CLAUDE_CONFIG_DIR", "")).list();
    assert!(list.contains("demo") && !list.contains("in the current folder"));
}

#[test]
fn it_describes_itself_without_touching_the_store() {
    let home = Folder::new();
    let run = |arguments: &[&str]| {
        output(ringside(&home).args(["--data", "unusable://"]).args(arguments)).unwrap()
    };
    assert_eq!(run(&["--version"]), format!("ringside {}\n", env!("CARGO_PKG_VERSION")));
    let help = run(&["--help"]);
    for part in ["Examples:", "CODEX_HOME", "AWS_ENDPOINT_URL", "OPENAI_API_KEY", ".claude"] {
        assert!(help.contains(part), "{part}");
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&["completions", shell]);
        assert!(script.contains("allow-host") && script.contains("export"), "{shell}");
    }
}
