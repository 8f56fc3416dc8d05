//! Small logs in the shapes that agents really write, and what each must read as.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ringside_protocol::{BodyKind, CallStatus, Role, Row, ToolBody, ToolCall};

use crate::{
    command::{output, ringside},
    support::*,
};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/fixtures/cases").join(name)
}

async fn open(name: &str) -> Client {
    crate::invariants::check_fixture(&fs::read(path(name)).unwrap());
    Client::open(&[&path(name)]).await
}

async fn rows(name: &str) -> Vec<Row> {
    open(name).await.rows().await
}

async fn at_home(name: &str) -> Client {
    Client::at_home(&path(name)).await
}

fn calls(rows: &[Row]) -> Vec<&ToolCall> {
    rows.iter().flat_map(|row| &row.calls).collect()
}

fn preview(body: &Option<ToolBody>) -> &str {
    body.as_ref().map_or("", |body| &body.preview)
}

fn markdown(name: &str) -> String {
    output(ringside(&Folder::new()).arg("export").arg(path(name))).unwrap()
}

#[tokio::test]
async fn a_prompt_is_exported_as_typed() {
    let typed = &rows("claude-typed-text.jsonl").await[0].text;
    assert!(markdown("claude-typed-text.jsonl").contains(&format!("\n```\n{typed}\n```\n")));
}

#[tokio::test]
async fn queued_prompts_show_once() {
    let expected = ["Sort the crates.", "Do the heavy ones first.", "Now label them."];
    assert_eq!(prompts(&rows("claude-queued.jsonl").await), expected);
}

#[tokio::test]
async fn decisions_read_as_conversation() {
    let rows = rows("claude-decisions.jsonl").await;
    assert_eq!(
        prompts(&rows),
        ["Plan the harvest.", "Medlar", "Leave the ladders where they are."]
    );
    let spoken = rows.iter().filter(|row| row.role == Role::Assistant);
    let spoken: Vec<_> =
        spoken.map(|row| (row.label.as_deref(), row.text.lines().next())).collect();
    let expected = [
        (Some("Question"), Some("Which fruit comes first?")),
        (Some("Plan · approved"), Some("# Harvest")),
        (None, Some("The ladders stay.")),
    ];
    assert_eq!(spoken, expected);
    let calls: Vec<_> = calls(&rows).iter().map(|call| (&*call.argument, call.status)).collect();
    assert_eq!(calls, [("rm -r ladders", CallStatus::Refused)]);
}

#[tokio::test]
async fn only_a_prompt_that_shares_its_parent_undoes_anything() {
    let expected = ["Throw out the sourdough.", "Sourdough thrown out."];
    assert_eq!(undone(&rows("claude-rewind.jsonl").await), expected);
    assert!(undone(&rows("claude-parallel-calls.jsonl").await).is_empty());
    let export = markdown("claude-rewind.jsonl");
    let folded = export.split_once("<details>").unwrap().1.split_once("</details>").unwrap().0;
    assert!(expected.iter().all(|text| folded.contains(text)) && !folded.contains("Feed"));
}

#[tokio::test]
async fn what_others_inject_is_not_the_users() {
    let from_peers = rows("claude-peer.jsonl").await;
    assert_eq!(prompts(&from_peers), ["Bake the rye."]);
    assert_eq!(texts(&from_peers[2..]), ["The oven is hot now.", "The dough has risen."]);
    let codex = open("codex-injected.jsonl").await;
    assert_eq!(prompts(&codex.rows().await), ["Water the beans."]);
    assert_eq!(codex.sessions().await[0].title, "Water the beans.");
}

#[tokio::test]
async fn a_summary_has_its_own_title_and_dates() {
    let summary = open("claude-foreign-summary.jsonl").await.sessions().await.remove(0);
    assert_eq!(summary.title, "Price the cider.");
    assert_eq!(
        (summary.started_at, summary.updated_at),
        (Some(1_772_445_602_000), 1_772_445_604_000)
    );
    let names = [summary.agent, summary.native_id, summary.cwd].map(Option::unwrap);
    assert_eq!(names, ["claude-code", "00000000-0000-4000-8000-0000000000aa", "/home/dev/orchard"]);
}

#[test]
fn an_export_has_each_result_under_its_call() {
    let export = markdown("claude-parallel-calls.jsonl");
    for side in ["east", "west"] {
        let section =
            export.split("\n### ").find(|it| it.contains(&format!("{side} holds"))).unwrap();
        assert!(section.starts_with(&format!("Bash count {side}")), "{export}");
    }
}

#[tokio::test]
async fn search_finds_what_is_shown() {
    let client = open("claude-shown-text.jsonl").await;
    let rows = client.rows().await;
    let (reply, output) = (&*rows[2].text, preview(&rows[1].calls[0].output));
    for (query, text, source) in [
        ("Moved press.toml into the old barn", reply, "Moved `press.toml` into the **old** barn"),
        ("注意：这里", reply, "注意：**这里"),
        ("a || b", reply, "a || b"),
        ("error: cloth torn", output, "error\x1B[0m: cloth torn"),
        ("Squeeze the windfalls", "", ""),
    ] {
        let hits = client.search(&format!("q={}", escape(query))).await;
        let found = hits.iter().map(|hit| &text[hit.offset as usize..][..hit.length as usize]);
        assert_eq!(found.collect::<Vec<_>>(), [source]);
    }
    assert!(client.search("q=31m").await.is_empty());
}

#[tokio::test]
async fn long_outputs_and_workflow_agents_are_reached() {
    let mut client = at_home("claude-home").await;
    assert_eq!(client.sessions().await.len(), 1);
    assert_eq!(client.search("q=saffron").await.len(), 1);
    let rows = client.rows().await;
    let [cat, workflow] = calls(&rows)[..] else { panic!("{rows:?}") };
    assert_eq!(preview(&cat.output).trim_end(), "flour\nsalt\nsaffron on the last shelf");
    assert_eq!(workflow.agents[0].title, "Count the jars.");
    client.id = workflow.agents[0].id.to_string();
    assert_eq!(texts(&client.rows().await), ["Count the jars.", "Eleven jars of quince."]);
}

#[tokio::test]
async fn code_mode_shows_what_its_scripts_did() {
    let rows = rows("codex-code-mode.jsonl").await;
    let calls = calls(&rows);
    let shown: Vec<_> = calls.iter().map(|it| (&*it.name, it.status, it.exit_code)).collect();
    let (done, failed) = (CallStatus::Done, CallStatus::Failed);
    let expected = [
        ("exec", done, None),
        ("apply_patch", done, None),
        ("shell", failed, Some(2)),
        ("exec", failed, None),
        ("apply_patch", failed, None),
    ];
    assert_eq!(shown, expected);
    assert_eq!(calls[1].input.as_ref().unwrap().kind, BodyKind::Diff);
    assert!(preview(&calls[1].input).ends_with("-three pears\n+four pears\n"));
    assert_eq!(
        (&*calls[2].argument, preview(&calls[2].output)),
        ("make weigh", "the scale is jammed\n")
    );
}

#[tokio::test]
async fn codex_shows_failed_turns_raw_reasoning_and_its_first_format() {
    for (name, index, role, text) in [
        ("codex-turn-error.jsonl", 1, Role::Error, "Your allowance of shears is spent."),
        ("codex-raw-reasoning.jsonl", 1, Role::Thinking, "The south bed drains best."),
        ("codex-pre-envelope.jsonl", 1, Role::ToolRun, "shell ls seedbox"),
    ] {
        let row = rows(name).await.remove(index);
        assert_eq!((row.role, &*row.text), (role, text));
    }
}

#[tokio::test]
async fn a_reverted_thread_is_one_entry_with_its_subagent_under_it() {
    let mut client = at_home("codex-home").await;
    let list = client.sessions().await;
    let at = list.iter().position(|it| it.title == "Spring planting").unwrap();
    let (thread, subagent) = (&list[at], &list[at + 1]);
    assert_eq!(
        (&*subagent.title, subagent.parent.as_ref()),
        ("Inspect the compost.", Some(&thread.id))
    );
    assert!(list.len() == 3 && list.iter().any(|it| it.title == "Store the apples."));

    client.id = thread.id.to_string();
    let rows = client.rows().await;
    assert_eq!(prompts(&rows), ["Sow the leeks.", "Dig up the lawn.", "Mow the lawn."]);
    assert_eq!(undone(&rows), ["Dig up the lawn.", "Lawn dug up."]);
    assert_eq!(
        client.forward().await.into_iter().flat_map(|page| page.rows).collect::<Vec<_>>(),
        rows
    );
    client.id = subagent.id.to_string();
    assert!(prompts(&client.rows().await).is_empty());
}

#[tokio::test]
async fn exports_keep_commands_names_and_attachments() {
    assert_eq!(prompts(&rows("opencode-subtask.json").await), ["/review"]);
    let expected = ["Where to?", "timetable.pdf", "Go to Ghent by train."];
    assert_eq!(texts(&rows("chatgpt-entity.json").await), expected);
}

#[tokio::test]
async fn captures_show_terminal_output_real_diffs_and_expiry_as_no_error() {
    let terminal = rows("acp-terminal-output.jsonl").await;
    assert_eq!(preview(&calls(&terminal)[0].output), "high water at noon\n");
    let edit = rows("acp-diff.jsonl").await;
    let diff = "@@ /home/dev/boat/crew.txt\n skipper\n-cook\n+navigator";
    assert_eq!(preview(&calls(&edit)[0].output), diff);
    let expired = rows("realtime-expiry.jsonl").await;
    assert_eq!(texts(&expired), ["My cat is called Pim.", "The session reached its time limit."]);
    assert_eq!(expired[1].role, Role::System);
}
