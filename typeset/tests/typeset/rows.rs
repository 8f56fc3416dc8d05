//! Rows to test with.

use ringside_protocol::{BodyKind, CallStatus, ImageRef, RawRow, Role, Row, ToolBody, ToolCall};

pub const MARKDOWN: [(&str, &str); 5] = [
    ("prose", include_str!("fixtures/prose.md")),
    ("code", include_str!("fixtures/code.md")),
    ("tables", include_str!("fixtures/tables.md")),
    ("math", include_str!("fixtures/math.md")),
    ("scripts", include_str!("fixtures/scripts.md")),
];

pub fn row(role: Role, text: &str) -> Row {
    Row {
        raw_end: RawRow(1),
        role,
        text: text.into(),
        at: Some(1_767_225_617_000),
        ..Row::default()
    }
}

pub fn reply(text: &str) -> Row {
    row(Role::Assistant, text)
}

pub fn body(row: u32, kind: BodyKind, text: &str) -> Option<ToolBody> {
    let language = (kind == BodyKind::Code).then(|| "sh".into());
    Some(ToolBody {
        row: RawRow(row),
        kind,
        language,
        preview: text.into(),
        total_bytes: text.len() as u64,
    })
}

pub fn call(name: &str, argument: &str, status: CallStatus) -> ToolCall {
    ToolCall { name: name.into(), argument: argument.into(), status, ..ToolCall::default() }
}

pub fn group(calls: Vec<ToolCall>) -> Row {
    Row { calls, raw_end: RawRow(9), ..row(Role::ToolRun, "") }
}

pub fn image(index: u32, size: Option<[u32; 2]>) -> ImageRef {
    ImageRef { row: RawRow(0), index, size }
}

/// The first call's output, raw row 1, is the start of three megabytes.
pub fn tools() -> Row {
    let output = "\x1b[1;32mok\x1b[0m 12 passed\r\n\x1b[38;5;196mFAILED\x1b[m upload::retries\n";
    let output =
        body(1, BodyKind::Terminal, output).map(|body| ToolBody { total_bytes: 3 << 20, ..body });
    group(vec![
        ToolCall {
            input: body(0, BodyKind::Code, "cargo test upload"),
            output,
            ..call("Bash", "cargo test upload", CallStatus::Failed)
        },
        ToolCall {
            input: body(2, BodyKind::Diff, "@@ -4 +4 @@\n-let limit = 1;\n+let limit = 5;\n"),
            ..call("Edit", "crates/client/src/transport/upload.rs", CallStatus::Done)
        },
        ToolCall {
            input: body(4, BodyKind::Markdown, "- [x] Find the fault\n- [ ] Fix it"),
            ..call("TodoWrite", "2 items", CallStatus::Done)
        },
        ToolCall {
            subagent: Some("child".into()),
            ..call("Task", "Review the change", CallStatus::Unanswered)
        },
    ])
}

/// One of each role.
pub fn conversation() -> Vec<Row> {
    let labelled = |role, label: &str, text| Row { label: Some(label.into()), ..row(role, text) };
    vec![
        row(Role::User, "Uploads fail on a bad connection.\nCan you make `upload()` retry?"),
        row(
            Role::Thinking,
            "**Planning**\n\nThe client sends once and returns the first error, \
             so I should look at the transport before changing anything.",
        ),
        reply("I'll look at the transport first."),
        tools(),
        group(vec![ToolCall {
            output: body(1, BodyKind::Terminal, "fn upload() {}"),
            ..call("Read", "src/upload.rs", CallStatus::Done)
        }]),
        labelled(Role::SkillAttached, "review", "# Review\n\nRead the diff twice."),
        labelled(Role::System, "Compaction", "The conversation was summarised here."),
        row(Role::Error, "The service is overloaded."),
        Row {
            excerpt: true,
            total_bytes: Some(900_000),
            ..reply("The start of a very long answer")
        },
        Row { images: vec![image(0, Some([240, 120]))], ..row(Role::User, "Like this:") },
        reply("Or this: ![a chart](https://example.com/chart.png)"),
    ]
}
