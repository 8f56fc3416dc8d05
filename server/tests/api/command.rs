//! The binary, on loopback.

use std::{
    net::TcpListener,
    process::{Command, Stdio},
};

use crate::{served::Served, support::*, workspaces::said};

/// The command, with `home` as the whole of its world.
pub fn ringside(home: &Folder) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ringside"));
    command.env_clear().env("HOME", home.path()).current_dir(home.path());
    if cfg!(windows) {
        // Sockets do not start without it.
        command.envs(std::env::var_os("SystemRoot").map(|it| ("SystemRoot", it)));
        command.env("USERPROFILE", home.path()).env("APPDATA", home.path().join(".config"));
        command.env("LOCALAPPDATA", home.path().join(".local").join("share"));
    }
    command
}

/// What the command printed: its output if it succeeded, and else its errors.
pub fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn shows_demo_alone(server: &Served) -> bool {
    let mut ids: Vec<_> = server.sessions().iter().map(|it| it.id.to_string()).collect();
    ids.sort();
    ids == ["demo", "demo-replay"]
}

#[test]
fn with_no_path_it_serves_the_usual_logs_or_the_demo_and_stores_nothing() {
    let home = Folder::new();
    let server = Served::start(&mut ringside(&home));
    assert_eq!(server.url.host_str(), Some("127.0.0.1"));
    assert!(shows_demo_alone(&server));
    assert!(!home.usual_store().join("v1").exists());
    if cfg!(target_os = "linux") {
        assert!(home.path().read_dir().unwrap().all(|it| it.unwrap().file_name() == ".cache"));
    }

    home.write(".claude/projects/p/a.jsonl", lines(&[user("at home")]));
    home.write("elsewhere/projects/p/b.jsonl", lines(&[user("configured")]));
    home.write(
        ".codex/sessions/2026/01/01/rollout-c.jsonl",
        r#"{"type":"response_item","payload":{"type":"message","role":"user","content":"rolled out"}}"#,
    );
    let server = Served::start(ringside(&home).env("CLAUDE_CONFIG_DIR", "elsewhere"));
    let mut titles: Vec<_> = server.sessions().into_iter().map(|it| it.title).collect();
    titles.sort();
    assert_eq!(titles, ["at home", "configured", "rolled out"]);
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
    let workspace = Served::start(&mut ringside(&home)).create_workspace();
    for life in 0..3 {
        let server = Served::start(&mut ringside(&home));
        assert_eq!(server.rows(&workspace).len(), life);
        let reply = server.ask("POST", &format!("{workspace}/events"), &lines(&[said(1, "again")]));
        assert_eq!(reply.status, 204);
    }
}

/// An agent that answers a prompt with one word, and never ends its turn.
#[cfg(unix)]
pub const MUMBLER: &str = r#"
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
    use tokio::signal::unix::{SignalKind, signal};
    // Under `nohup` the server would inherit an ignored hangup. A handled one is not inherited.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _hangups = runtime.block_on(async { signal(SignalKind::hangup()) }).unwrap();
    for signal in ["INT", "TERM", "HUP"] {
        let home = Folder::new();
        home.write("agent.sh", MUMBLER);
        let mut server = Served::start(ringside(&home).args(["--agent", "/bin/sh agent.sh"]));
        let workspace = server.create_workspace();
        let prompt = r#"{"command": "send", "id": "1", "text": "Speak"}"#;
        server.ask("POST", &format!("{workspace}/steer"), prompt);
        let _stream = server.hear(&workspace, "mumble");

        let kill = format!("kill -{signal} {}", server.process.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(server.process.0.wait().unwrap().success());
        let id = workspace.trim_start_matches("sessions/");
        assert!(output(ringside(&home).args(["export", id])).unwrap().contains("mumble"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_hangup_stays_ignored() {
    let home = Folder::new();
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_ringside")).args(["--demo", "--data"]).arg(home.path());
    let server = Served::start(command.stdin(Stdio::null()).stderr(Stdio::null()));
    let status = std::fs::read_to_string(server.proc("status")).unwrap();
    let ignored = status.split_once("SigIgn:").unwrap().1.split_whitespace().next().unwrap();
    assert_eq!(u64::from_str_radix(ignored, 16).unwrap() & 1, 1);
}

#[test]
fn any_kind_of_agent_can_be_given_an_owner() {
    let home = Folder::new();
    let owned = |agent: &[&str]| {
        let mut command = ringside(&home);
        command.args(["--no-open", "--port", "0", "--agent-owner", "nobody"]).args(agent);
        output(command.env("OPENAI_API_KEY", "key")).unwrap_err()
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (http, ws) = (format!("http://{address}"), format!("ws://{address}"));
    for agent in [["--opencode", &http], ["--realtime", &ws], ["--agent", "true"]] {
        assert!(owned(&agent).contains("There is no user nobody."), "{agent:?}");
    }
    assert!(owned(&[]).contains("--opencode"));
}

#[test]
fn it_moves_on_from_a_taken_default_port_and_says_so() {
    // If this fails, the port is taken already.
    let _taken = TcpListener::bind("127.0.0.1:7464");
    let home = Folder::new();
    let mut server = Served::on_its_own_port(ringside(&home).stderr(Stdio::piped()));
    assert!(shows_demo_alone(&server));
    server.process.0.kill().unwrap();
    let said = std::io::read_to_string(server.process.0.stderr.take().unwrap()).unwrap();
    let port = server.url.port().unwrap();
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
        assert!(run(&["--help"]).contains(&format!("Store   {}\n", folder.display())));
        assert!(!folder.exists());
        run(&["user", "add", "reader"]);
        assert!(folder.join("v1/users/reader.user").exists());
    }
}

#[test]
fn an_empty_variable_names_no_folder() {
    let home = Folder::new();
    home.write("projects/p/a.jsonl", lines(&[user("in the current folder")]));
    assert!(shows_demo_alone(&Served::start(ringside(&home).env("CLAUDE_CONFIG_DIR", ""))));
}

#[test]
fn it_describes_itself_without_touching_the_store() {
    let home = Folder::new();
    let run = |arguments: &[&str]| {
        output(ringside(&home).args(["--data", "unusable://"]).args(arguments)).unwrap()
    };
    assert_eq!(run(&["--version"]), format!("ringside {}\n", env!("CARGO_PKG_VERSION")));
    let help = run(&["--help"]);
    for part in ["Examples:", "CODEX_HOME", "AWS_ENDPOINT_URL", "OPENAI_API_KEY", "Cache"] {
        assert!(help.contains(part), "{part}");
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&["completions", shell]);
        assert!(script.contains("allow-host") && script.contains("export"), "{shell}");
    }
    assert!(run(&["licences"]).contains("Permission is hereby granted"));
}
