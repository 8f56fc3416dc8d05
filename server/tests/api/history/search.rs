//! The `search` and `overview` routes, and the filters that they share with the list.

use ringside_protocol::{ErrorCode, HistoryResults, Overview, Role, SessionList};
use ringside_server::Config;
use serde_json::json;

use super::{config, session};
use crate::{owners::user_task, support::*};

/// Three sessions, of which the shop's later one worked in a worktree and had a subagent.
fn home() -> Folder {
    let home = Folder::new();
    let thought = json!({"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "A thought pear"}]}});
    let edit = json!({"file_path": "/code/shop/src/till.rs", "old_string": "a", "new_string": "b"});
    let first = [
        user("Ask for a pear"),
        thought,
        call("a", "Bash", json!({"command": "echo pear-input"})),
        result("a", "pear-output"),
        call("b", "Edit", edit),
        result("b", "Done"),
        assistant("Say PEAR. 我们决定用缓存。"),
        user("Thanks"),
    ];
    home.write(".claude/projects/shop/first.jsonl", session("/code/shop", 1, &first));
    let worktree = "/code/shop/.claude/worktrees/fix";
    home.write(".claude/projects/shop/later.jsonl", session(worktree, 9, &[user("Later appears")]));
    let aside = with(assistant("Aside pear"), json!({"isSidechain": true}));
    home.write(
        ".claude/projects/shop/later/subagents/agent-a1.jsonl",
        session(worktree, 8, &[aside]),
    );
    let at = "2026-03-05T12:00:00Z";
    let said = json!({"type": "message", "role": "user", "content": "Codex pear"});
    let rollout = [
        json!({"timestamp": at, "type": "session_meta", "payload": {"id": "c", "cwd": "/old/shop"}}),
        json!({"timestamp": at, "type": "response_item", "payload": said}),
    ];
    home.write(".codex/sessions/rollout-c.jsonl", lines(&rollout));
    home
}

#[tokio::test]
async fn everything_is_found_newest_first_with_or_without_the_cache() {
    let home = home();
    let client = Client::new(config(&home)).await;
    for _ in 0..2 {
        let hits = client.search_all("pear", "").await;
        let parts: Vec<_> = hits.iter().map(|hit| (hit.role, hit.snippet_parts())).collect();
        assert_eq!(
            parts,
            [
                (Role::User, ["Later ap", "pear", "s"]),
                (Role::Assistant, ["Aside ", "pear", ""]),
                (Role::User, ["Codex ", "pear", ""]),
                (Role::Assistant, ["Say ", "PEAR", ". 我们决定用缓存。"]),
                (Role::ToolRun, ["", "pear", "-output"]),
                (Role::ToolRun, ["echo ", "pear", "-input"]),
                (Role::Thinking, ["A thought ", "pear", ""]),
                (Role::User, ["Ask for a ", "pear", ""]),
            ]
        );
        assert_eq!(client.search_all("决定用", "").await.len(), 1);
        assert_eq!(client.search_all("PEAR", "&matchCase=true").await.len(), 1);
        assert_eq!(client.search_all(r"pear-(in|out)put\b", "&regex=true").await.len(), 2);
        client.digest_all().await;
    }
}

#[tokio::test]
async fn a_snippet_reads_as_its_row_does() {
    let home = Folder::new();
    let reply = assistant("Use **fig &amp; `plum`** from [here](https://example.com/medlar).");
    home.write(".claude/projects/p/a.jsonl", session("/p", 1, &[reply]));
    let client = Client::new(config(&home)).await;
    let hits = client.search_all("& plum from", "").await;
    assert_eq!(hits[0].snippet_parts(), ["Use fig ", "& plum from", " here."]);
    assert_eq!(client.search_all("medlar", "").await[0].snippet_parts()[1..], ["medlar", ")."]);
}

#[tokio::test]
async fn a_phrase_is_found_however_it_is_spaced_or_quoted() {
    let home = Folder::new();
    let plan = call("a", "ExitPlanMode", json!({"plan": "Wait for the frost"}));
    home.write(".claude/projects/p/a.jsonl", session("/p", 1, &[user("if ripe:\n    pick"), plan]));
    let client = Client::new(config(&home)).await;
    for q in ["ripe: pick", " if ripe: pick ", r#""ripe: pick" project:p"#] {
        assert_eq!(client.snippets(q).await, ["if ripe: pick"], "{q}");
    }
    assert_eq!(client.snippets("role:assistant frost").await, ["Wait for the frost"]);
}

#[tokio::test]
async fn a_hit_in_a_turn_that_was_taken_back_says_so_however_far_off_the_rewind_is() {
    let placed = |record, id, parent| with(record, json!({"uuid": id, "parentUuid": parent}));
    let records = [
        placed(user("Plant a fig"), "1", None),
        placed(assistant("Planted"), "2", Some("1")),
        placed(user("Fell the fig"), "3", Some("2")),
        placed(assistant(&"x".repeat(5000)), "4", Some("3")),
        placed(user("Prune the fig"), "5", Some("2")),
    ];
    for slice_bytes in [None, 2048.try_into().ok()] {
        let home = Folder::new();
        home.write(".claude/projects/p/a.jsonl", session("/p", 1, &records));
        let client = Client::new(Config { slice_bytes, ..config(&home) }).await;
        for _ in 0..2 {
            let hits = client.search_all("fig", "").await;
            assert_eq!(hits.iter().map(|hit| hit.undone).collect::<Vec<_>>(), [false, true, false]);
            client.digest_all().await;
        }
    }
}

#[tokio::test]
async fn filters_narrow_the_search_and_the_list() {
    let home = home();
    let client = Client::new(config(&home)).await;
    for (filters, hits, titles) in [
        ("agent:codex", 1, &["Codex pear"][..]),
        ("agent:claude agent:codex since:2026-03-03 until:2026-03-07", 1, &["Codex pear"]),
        ("project:shop", 8, &["Later appears", "Codex pear", "Ask for a pear"]),
        ("project:/code/shop", 7, &["Later appears", "Ask for a pear"]),
        ("project:hop", 0, &[]),
        ("file:src/till.rs", 5, &["Ask for a pear"]),
        ("until:2026-02", 0, &[]),
    ] {
        assert_eq!(client.snippets(&format!("pear {filters}")).await.len(), hits, "{filters}");
        assert_eq!(client.titles(filters).await, titles, "{filters}");
    }
    assert_eq!(client.snippets("role:thinking pear").await, ["A thought pear"]);
    assert_eq!(client.snippets("file:till.rs").await, ["/code/shop/src/till.rs"]);
    for (q, cause) in [
        ("a role:boss", "After role:"),
        ("a since:soon", "a date"),
        ("agent:x", "nothing to search"),
    ] {
        let reply = client.get(&format!("search?q={}", escape(q))).await;
        assert!(reply.refusal(ErrorCode::BadRequest).contains(cause), "{q}");
    }
}

#[tokio::test]
async fn a_project_is_its_whole_folder_with_its_worktrees() {
    let home = home();
    let client = Client::new(config(&home)).await;
    let overview: Overview = client.get("overview").await.json();
    let projects = overview.projects.iter().map(|it| (&*it.folder, it.sessions, it.worktrees));
    assert_eq!(projects.collect::<Vec<_>>(), [("/code/shop", 2, 1), ("/old/shop", 1, 0)]);
    assert_eq!(overview.agents, ["claude-code", "codex"]);
    assert!(!overview.is_empty && client.get("sessions").await.json::<SessionList>().home);

    client.digest_all().await;
    let first = &client.listed("ask").await[0];
    assert_eq!((first.prompts, first.branch.as_deref()), (Some(2), Some("main")));
}

#[tokio::test]
async fn with_nothing_found_the_demo_opens_and_the_folders_are_named() {
    let home = Folder::new();
    let client = Client::new(config(&home)).await;
    let (list, overview): (SessionList, Overview) =
        (client.get("sessions").await.json(), client.get("overview").await.json());
    assert!(!list.home && overview.is_empty && overview.folders[0].ends_with(".claude/projects"));
}

#[tokio::test]
async fn a_common_word_comes_a_screen_at_a_time() {
    let home = Folder::new();
    for day in 1..=28 {
        let records = vec![user("plum and plum"); 9];
        home.write(&format!(".claude/projects/p/{day}.jsonl"), session("/p", day, &records));
    }
    let client = Client::new(config(&home)).await;
    assert_eq!(client.search_all("plum", "").await.len(), 28 * 9 * 2);
    assert_eq!(client.search_all("plum", "&perSession=4").await.len(), 28 * 4);
    let first: HistoryResults = client.get("search?q=plum&perSession=4").await.json();
    assert!(first.hits.len() <= 40 && first.cursor.is_some() && first.progress < 1.0);
}

#[tokio::test]
async fn no_owner_sees_a_hit_a_count_or_a_mark_of_another() {
    let home = home();
    let mut client = Client::new(config(&home)).await;
    client.digest_all().await;
    client.ask("PATCH", &format!("sessions/{}", client.id), r#"{"starred":true}"#).await;
    let local = client.token.clone();
    let users = ["local", "second"].map(|name| (name, user_task(&home, &["add", name]).unwrap()));
    for (name, token) in &users {
        client.token = token.clone();
        client.import(session(&format!("/{name}"), 2, &[user(format!("A pear of {name}"))])).await;
        let at = json!({"objectId": client.page("").await.object_id, "row": 0, "note": name});
        client.ask("POST", &format!("sessions/{}/bookmarks", client.id), at.to_string()).await;
    }
    for (name, token) in &users {
        client.token = token.clone();
        client.digest_all().await;
        assert_eq!(client.snippets("pear").await, [format!("A pear of {name}")]);
        assert_eq!(client.titles("is:starred").await, [""; 0]);
        let overview: Overview = client.get("overview").await.json();
        assert!(overview.folders.is_empty() && overview.projects.len() == 1);
        assert_eq!(client.notes("").await, [*name]);
    }
    client.token = local;
    assert!(client.snippets("pear of").await.is_empty() && client.notes("").await.is_empty());
}
