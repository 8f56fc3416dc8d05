//! Control characters in names and transcripts stay text on their way to a terminal.

use std::{
    io,
    process::{Command, Stdio},
};

use crate::{
    command::{output, ringside},
    imports::gzip,
    served::Served,
    support::*,
};

const RAW: &str = "a\x1B]0;x\x07\r\u{9B}\t\nb";
const ESCAPED: &str = r"a\u001b]0;x\u0007\r\u009b\t\nb";

#[track_caller]
fn assert_plain(said: &str) {
    assert!(!said.contains(|c: char| c.is_control() && c != '\n'), "{said:?}");
    assert!(
        said.lines().all(|line| line.starts_with("ringside: ") && !line.starts_with("ringside: b")),
        "{said}"
    );
    assert!(said.contains(ESCAPED), "{said}");
}

/// What the command shows on a terminal, whose own line ends are CRLF.
fn on_terminal(home: &Folder, arguments: &str) -> String {
    let line = format!("'{}' {arguments} --data data", env!("CARGO_BIN_EXE_ringside"));
    let mut script = Command::new("script");
    match cfg!(target_os = "linux") {
        true => script.args(["-qec", &line, "/dev/null"]),
        false => script.args(["-q", "/dev/null", "sh", "-c", &line]),
    };
    output(script.env("TERM", "xterm").current_dir(home.path())).unwrap().replace("\r\n", "\n")
}

#[test]
fn a_name_is_one_line_of_text_in_every_message() {
    let home = Folder::new();
    home.write(&format!("logs/{RAW}.jsonl"), "broken");
    home.write(&format!("logs/{RAW}.json"), "{}");
    home.write(&format!("logs/{RAW}.txt"), "");
    for arguments in [
        &["import", "logs"][..],
        &["import", RAW],
        &["export", RAW],
        &["logs", "--port", "0", "--no-open"],
        &["user", "list", "--data", &format!("logs/{RAW}.txt")],
    ] {
        assert_plain(&output(ringside(&home).args(arguments)).unwrap_err());
    }
    home.write("logs/good.jsonl", lines(&[user("fine")]));
    let mut server = Served::start(ringside(&home).arg("logs").stderr(Stdio::piped()));
    server.process.0.kill().unwrap();
    assert_plain(&io::read_to_string(server.process.0.stderr.take().unwrap()).unwrap());
}

#[test]
fn an_import_shows_a_title_and_its_progress_as_text() {
    let home = Folder::new();
    // With no prompt, the file's name is the title.
    home.write(&format!("logs/{RAW}.jsonl.gz"), gzip(lines(&[assistant("Hello")])));
    let shown = on_terminal(&home, "import logs");
    assert!(shown.contains(ESCAPED) && !shown.contains(['\x07', '\u{9B}']), "{shown:?}");
    let printed = output(ringside(&home).args(["import", "logs"])).unwrap();
    assert_eq!(printed.matches(char::is_control).collect::<String>(), "\t\n");
}

#[test]
fn an_export_is_escaped_on_a_terminal_and_exact_in_a_pipe() {
    let (home, text) = (Folder::new(), "ring\x07 back\r csi\u{9B}2J del\x7F\n\tnext");
    home.write("log.jsonl", lines(&[user("Title"), assistant(text)]));
    assert!(output(ringside(&home).args(["export", "log.jsonl"])).unwrap().contains(text));
    let shown = on_terminal(&home, "export log.jsonl");
    assert!(shown.contains("ring\\u0007 back\\r csi\\u009b2J del\\u007f\n\tnext"), "{shown:?}");
    let shown = on_terminal(&home, "export log.jsonl --format jsonl");
    assert!(!shown.contains(['\u{9B}', '\x7F']));
    let row: serde_json::Value = serde_json::from_str(shown.lines().last().unwrap()).unwrap();
    assert_eq!(row["text"], text);
}

#[test]
fn a_name_that_is_taken_for_an_option_is_quoted_as_text() {
    let said = output(ringside(&Folder::new()).arg(format!("--{RAW}"))).unwrap_err();
    assert!(said.contains(ESCAPED), "{said:?}");
}
