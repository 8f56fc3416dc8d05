//! The outline of a session, and what the session adds up to.

use std::{fs::File, io::Write};

use ringside_protocol::{ErrorCode, Location, MarkKind, Outline, OutlineItem, OutlineKind::*};
use serde_json::json;

use super::*;

impl Client {
    async fn outline(&self) -> Vec<OutlineItem> {
        self.review().await;
        let (mut items, mut query) = (Vec::new(), String::new());
        loop {
            let page: Outline = self.route(&format!("outline?{query}")).await.json();
            items.extend(page.items);
            let Some(next) = page.cursor else { return items };
            query = format!("cursor={}", escape(&next));
        }
    }
}

#[tokio::test]
async fn decisions_stand_under_their_prompt() {
    let (client, _folder) =
        Client::of(include_str!("../fixtures/cases/claude-decisions.jsonl")).await;
    let items = client.outline().await;
    let said: Vec<_> = items.iter().map(|it| (it.kind, &*it.text, &*it.detail)).collect();
    assert_eq!(
        said,
        [
            (Prompt, "Plan the harvest.", ""),
            (Answer, "Medlar", "Which fruit comes first?"),
            (Plan, "Harvest", "approved"),
            (Refusal, "Bash: rm -r ladders", ""),
            (Answer, "Leave the ladders where they are.", ""),
        ]
    );
    assert_eq!(items[0].duration_ms, Some(7000));
}

#[tokio::test]
async fn each_turn_has_its_events_and_its_cost_however_the_log_is_sliced() {
    let home = Folder::new();
    let failed = json!([{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": "Building\nerror: no such crate"}]);
    let [task, done] = delegation("a");
    write_main(
        &home,
        &[
            user("First"),
            response("r1", 1_000_000, 0),
            task,
            done,
            json!({"type": "system", "subtype": "compact_boundary"}),
            user("Second"),
            response("r2", 0, 10),
            response("r2", 0, 1_000_000),
            call("t", "Bash", json!({"command": "make"})),
            user(failed),
        ],
    );
    write_subagent(&home, "a", &[response("r3", 2_000_000, 0)]);
    for client in [Client::new(config(&home)).await, finely_sliced(&home).await] {
        let items = client.outline().await;
        let costs: Vec<_> =
            items.iter().map(|it| (it.kind, it.spend.and_then(|it| it.cost_usd))).collect();
        assert_eq!(
            costs[..4],
            [(Prompt, Some(9.0)), (Subagent, Some(6.0)), (Compaction, None), (Prompt, Some(15.0))]
        );
        assert!(items[1].session_id.is_some());
        assert_eq!(
            (items.len(), items[4].kind, &*items[4].detail),
            (5, Failure, "error: no such crate")
        );

        let review = client.review().await;
        assert_eq!(
            (review.spend.cost_usd, review.model.as_deref()),
            (Some(24.0), Some("claude-sonnet-4-6"))
        );
        let marks = review.marks.iter().map(|it| it.kind);
        assert!(marks.eq([
            MarkKind::Prompt,
            MarkKind::Compaction,
            MarkKind::Prompt,
            MarkKind::Failure
        ]));
        let context = review.context.iter().map(|it| (it.tokens, it.is_compaction));
        assert!(context.eq([(1_000_000, false), (0, true)]));
    }
}

#[tokio::test]
async fn a_commit_is_one_that_git_reported() {
    let run =
        |id, command, output| [call(id, "Bash", json!({"command": command})), result(id, output)];
    let records = [
        run(
            "a",
            "git add . && git commit -m 'Plant pears'",
            "[main 1a2b3c4] Plant pears\n 1 file changed",
        ),
        run("b", "git commit -m 'Nothing'", "nothing to commit, working tree clean"),
        run("c", "cat notes", "[main 1a2b3c4] Plant pears"),
        run("d", "git commit -q -m 'Prune'", ""),
    ];
    let (client, _folder) = Client::of(lines(records.as_flattened())).await;
    let items = client.outline().await;
    assert!(
        items
            .iter()
            .map(|it| (it.kind, &*it.text, &*it.detail))
            .eq([(Commit, "Plant pears", "1a2b3c4"), (Commit, "Prune", "")]),
        "{items:?}"
    );
}

#[tokio::test]
async fn a_long_outline_comes_in_pages_and_from_any_place_and_grows_with_its_log() {
    let (home, prompts) =
        (Folder::new(), Vec::from_iter((0..1200).map(|number| format!("Step {number}"))));
    write_main(&home, &prompts[..1100].iter().map(|it| user(&**it)).collect::<Vec<_>>());
    let client = finely_sliced(&home).await;
    let last = client.page("").await.object_id;
    let near: Outline = client.route(&format!("outline?around={last}")).await.json();
    assert!(near.has_earlier && near.cursor.is_none() && near.items.len() < 100);
    assert_eq!(near.items.last().unwrap().text, "Step 1099");
    assert!(client.outline().await.iter().map(|it| &it.text).eq(&prompts[..1100]));

    let more = lines(&prompts[1100..].iter().map(|it| user(&**it)).collect::<Vec<_>>());
    let log = File::options().append(true).open(home.path().join(".claude/projects/p/main.jsonl"));
    log.unwrap().write_all(more.as_bytes()).unwrap();
    let items = client.outline().await;
    assert!(items.iter().map(|it| &it.text).eq(&prompts));

    // Seeking to just after a mark lands on its prompt.
    for mark in client.review().await.marks.iter().step_by(17) {
        let found: Location =
            client.route(&format!("locate?fraction={}", mark.position + 1e-9)).await.json();
        let item = items.iter().find(|it| it.text == mark.text).unwrap();
        assert_eq!((&found.object_id, found.row), (&item.object_id, item.row));
    }
    client.route("outline?cursor=nonsense").await.refusal(ErrorCode::BadRequest);
}

#[tokio::test]
async fn a_turn_that_was_taken_back_says_so_and_has_no_mark() {
    let (client, _folder) = Client::of(include_str!("../fixtures/cases/claude-rewind.jsonl")).await;
    assert!(client.outline().await.iter().map(|it| it.undone).eq([false, true, false]));
    assert_eq!(client.review().await.marks.len(), 2);
}

#[tokio::test]
async fn the_list_counts_the_prompts_of_the_outline_and_an_interruption_shows() {
    let home = Folder::new();
    let log = include_str!("../fixtures/cases/claude-decisions.jsonl");
    home.write(
        ".claude/projects/p/s.jsonl",
        log.to_owned() + &lines(&[user("[Request interrupted by user]")]),
    );
    let client = Client::new(config(&home)).await;
    client.digest_all().await;
    assert_eq!(client.listed("").await[0].prompts, Some(1));
    assert_eq!(client.outline().await.last().unwrap().kind, Interruption);
}
