//! `ringside doctor`, and standard input.

use std::{fs::File, process::Stdio};

use serde_json::json;

use super::Story;
use crate::{
    command::{output, ringside},
    support::{Folder, assistant, lines, with},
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

#[test]
fn a_sum_is_not_priced_as_one_long_request() {
    let home = Folder::new();
    let totals = json!({"claude-haiku-5-5": {"inputTokens": 1_000_000, "outputTokens": 0}});
    let records = [
        json!({"type": "system", "subtype": "init", "session_id": "s", "tools": []}),
        with(assistant("Done."), json!({"session_id": "s"})),
        json!({"type": "result", "subtype": "success", "session_id": "s", "modelUsage": totals}),
    ];
    output(ringside(&home).arg("import").arg(home.write("run.jsonl", lines(&records)))).unwrap();
    let usage = output(ringside(&home).args(["usage", "--json"])).unwrap();
    let total = serde_json::from_str::<ringside_protocol::UsageReport>(&usage).unwrap().total;
    assert_eq!(total.cost_usd, Some(0.1));
}

#[test]
fn a_database_is_found_where_its_variable_says() {
    let home = Folder::new();
    let (usual, moved) = (Story::named("opencode-database").write(&home), home.write("my/own", ""));
    let before = output(ringside(&home).args(["list", "--json"])).unwrap();
    std::fs::rename(usual, &moved).unwrap();
    home.write("my/notes.jsonl", lines(&[assistant("Beside it.")]));
    let after = output(ringside(&home).env("OPENCODE_DB", moved).args(["list", "--json"])).unwrap();
    assert!(before.contains("Raise"));
    assert_eq!(after.lines().count(), before.lines().count());
}
