//! `ringside doctor`, and standard input.

use std::{fs::File, process::Stdio};

use super::Story;
use crate::{
    command::{output, ringside},
    support::Folder,
};

#[test]
fn the_doctor_counts_what_is_unknown_and_quotes_no_transcript() {
    let home = Folder::new();
    for name in ["qwen", "gemini-log", "opencode-database", "openhands"] {
        Story::named(name).write(&home);
    }
    let log = Story::named("pi").text.replace("novel", "Private words");
    Story { name: "pi".into(), text: log + "{broken\n" }.write(&home);
    home.write(".local/share/goose/sessions/sessions.db", "No database");
    let report = output(ringside(&home).arg("doctor")).unwrap().replace('\\', "/");
    for line in [
        "  ~/.qwen/projects: sessions 1\n    Records of the unknown type novel: 1\n",
        "  ~/.pi/agent/sessions: sessions 1\n    Records that cannot be read: 1\n    Records of the unknown type (no name): 1\n",
        "  ~/.codex/sessions: not there\n",
        "~/.local/share/goose/sessions/sessions.db cannot be read",
    ] {
        assert!(report.contains(line), "{line}{report}");
    }
    assert_eq!(report.matches("unknown type novel: 1").count(), 4);
    for private in ["Raise", "Private", "SECRET", home.path().to_str().unwrap()] {
        assert!(!report.contains(private), "{report}");
    }
}

#[test]
fn what_is_opened_by_name_comes_from_standard_input_too() {
    let export = |home, input: Stdio| output(ringside(home).args(["export", "-"]).stdin(input));
    let home = Folder::new();
    for story in Story::all().iter().filter(|story| story.says("opened").is_some()) {
        let markdown = export(&home, File::open(story.write(&home)).unwrap().into());
        assert!(
            markdown.as_ref().is_ok_and(|it| it.contains("Raised.")),
            "{}: {markdown:?}",
            story.name
        );
    }
    assert!(
        export(&home, Stdio::null()).unwrap_err().contains("ringside: Standard input is empty.")
    );
}

#[test]
fn a_resumed_run_counts_only_what_it_adds() {
    for name in ["claude-stream", "codex-exec"] {
        let (home, first) = (Folder::new(), Story::named(name));
        let text = first
            .text
            .replace(":10}", ":30}")
            .replace(":10,", ":30,")
            .replace(":40,", ":80,")
            .replace(":100,", ":140,");
        for story in [first, Story { name: name.into(), text: text.replace("Raised.", "Again.") }] {
            output(ringside(&home).arg("import").arg(story.write(&home))).unwrap();
        }
        let usage = output(ringside(&home).args(["usage", "--json"])).unwrap();
        let total = serde_json::from_str::<ringside_protocol::UsageReport>(&usage).unwrap().total;
        assert_eq!(
            (total.input_tokens, total.cache_read_tokens, total.output_tokens),
            (60, 80, 30),
            "{name}"
        );
    }
}
