//! Counting each response once, and `ringside usage`.

use std::{fs, io::Write};

use ringside_protocol::{ErrorCode, UsageReport};
use serde_json::json;

use super::*;
use crate::command::{output, ringside};

impl Client {
    pub async fn usage(&self, query: &str) -> UsageReport {
        loop {
            let report: UsageReport = self.get(&format!("usage?{query}")).await.json();
            assert_eq!(report.problems, [""; 0]);
            if report.uncounted == 0 {
                return report;
            }
        }
    }

    /// The name of each group, with its input and its output.
    async fn counts(&self, query: &str) -> Vec<String> {
        let groups = self.usage(query).await.groups.into_iter();
        groups
            .map(|it| {
                format!(
                    "{} {}/{}",
                    it.title.unwrap_or(it.key),
                    it.spend.input_tokens,
                    it.spend.output_tokens
                )
            })
            .collect()
    }
}

#[tokio::test]
async fn claude_code_counts_the_last_word_on_each_response_for_the_earliest_session() {
    let home = Folder::new();
    let first =
        [user("Original"), response("a", 10, 1), response("a", 10, 9), response("a", 10, 5)];
    write_main(&home, &[&first[..], &delegation("s")].concat());
    // A side question repeats its parent's response under a new request.
    let repeated = with(response("a", 10, 9), json!({"requestId": "again"}));
    write_subagent(&home, "s", &[repeated, response("b", 100, 20)]);
    // A gateway may give two responses one id.
    let namesake = with(response("c", 1000, 300), json!({"requestId": "other"}));
    let fork = session("/p", 2, &first).replace("Original", "Fork")
        + &session("/p", 3, &[response("c", 1000, 300), namesake]);
    home.write(".claude/projects/p/fork.jsonl", fork);
    for client in [finely_sliced(&home).await, Client::new(config(&home)).await] {
        assert_eq!(client.counts("by=session").await, ["Fork 2000/600", "Original 110/29"]);
    }
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "timestamp": "2026-03-02T12:00:00Z", "payload": payload})
}

/// A response with 100 tokens of input, of which 40 were cached, and 10 of output.
fn token_count(responses_so_far: u64) -> Value {
    let tokens = |times| json!({"input_tokens": 100 * times, "cached_input_tokens": 40 * times, "output_tokens": 10 * times, "total_tokens": 110 * times});
    codex(
        "event_msg",
        json!({"type": "token_count", "info": {"last_token_usage": tokens(1), "total_token_usage": tokens(responses_so_far)}}),
    )
}

#[tokio::test]
async fn codex_counts_a_total_that_moves_and_not_what_a_fork_replays() {
    let home = Folder::new();
    // The last fork replays nothing. Its one response is new, though ccusage 20 leaves it out.
    for (name, parent, totals) in [
        ("a", None, &[1, 1, 2, 2][..]),
        ("b", Some("a"), &[1, 2, 3]),
        ("c", None, &[1]),
        ("d", Some("c"), &[2]),
    ] {
        let id = |name| format!("00000000-0000-4000-8000-00000000000{name}");
        let start = [
            codex(
                "session_meta",
                json!({"id": id(name), "forked_from_id": parent.map(id), "cwd": "/p"}),
            ),
            codex("turn_context", json!({"model": "gpt-5"})),
            codex("response_item", json!({"type": "message", "role": "user", "content": name})),
        ];
        let records: Vec<_> =
            start.into_iter().chain(totals.iter().copied().map(token_count)).collect();
        home.write(&format!(".codex/sessions/rollout-{}.jsonl", id(name)), lines(&records));
    }
    for client in [finely_sliced(&home).await, Client::new(config(&home)).await] {
        assert_eq!(
            client.counts("by=session&sort=key").await,
            ["a 120/20", "b 60/10", "c 60/10", "d 60/10"]
        );
        assert_eq!(client.counts("by=model").await, ["gpt-5 300/50"]);
    }
}

/// Two projects, with responses at noon on 2 and 3 March. One model has no price.
fn two_days() -> Folder {
    let home = Folder::new();
    home.write(
        ".claude/projects/a/a.jsonl",
        session("/shop", 2, &[user("Sell"), response("a", 1_000_000, 0)]),
    );
    let own = session("/farm", 3, &[user("Sow"), response("b", 0, 1_000_000)]);
    home.write(".claude/projects/b/b.jsonl", own.replace("claude-sonnet-4-6", "home-made"));
    home
}

#[tokio::test]
async fn days_are_those_of_the_readers_zone_and_every_group_narrows() {
    let home = two_days();
    let client = Client::new(config(&home)).await;
    for (query, expected) in [
        ("timeZone=UTC", &["2026-03-02 1000000/0", "2026-03-03 0/1000000"][..]),
        ("timeZone=Pacific/Auckland&since=2026-03-04", &["2026-03-04 0/1000000"]),
        ("timeZone=UTC&by=project&until=2026-03-02", &["/shop 1000000/0"]),
        ("by=month&since=2026-03&until=2026-03", &["2026-03 1000000/1000000"]),
        ("by=session&project=/farm", &["Sow 0/1000000"]),
        ("by=agent&model=home-made", &["claude-code 0/1000000"]),
        ("by=project&sort=input&reverse=true", &["/farm 0/1000000", "/shop 1000000/0"]),
    ] {
        assert_eq!(client.counts(query).await, expected, "{query}");
    }
    for query in ["timeZone=Mars", "since=soon", "by=colour"] {
        client.get(&format!("usage?{query}")).await.refusal(ErrorCode::BadRequest);
    }
}

#[tokio::test]
async fn the_count_follows_logs_that_grow_change_and_go_whatever_the_cache_holds() {
    let (home, mut random) = (Folder::new(), fastrand::Rng::with_seed(14));
    let (path, cache) =
        (home.write(".claude/projects/p/a.jsonl", ""), home.path().join("cache/local.sqlite"));
    let (mut client, mut expected) = (finely_sliced(&home).await, 0);
    for step in 0..40 {
        let is_rewritten = random.u8(..5) == 0;
        let inputs: Vec<_> = (0..random.u8(1..9)).map(|_| random.u64(1..1000)).collect();
        let records: Vec<_> = inputs
            .iter()
            .zip(0..)
            .map(|(&input, number)| response(&format!("{step}.{number}"), input, 1))
            .collect();
        let log = fs::File::options()
            .write(true)
            .append(!is_rewritten)
            .truncate(is_rewritten)
            .open(&path);
        log.unwrap().write_all(session("/p", 2, &records).as_bytes()).unwrap();
        expected = inputs.iter().sum::<u64>() + if is_rewritten { 0 } else { expected };
        match random.u8(..6) {
            0 => client = finely_sliced(&home).await,
            1 if let Ok(mut bytes) = fs::read(&cache) => {
                bytes.iter_mut().skip(4096).step_by(61).for_each(|byte| *byte ^= 2);
                fs::write(&cache, bytes).unwrap();
            }
            _ => {}
        }
        assert_eq!(client.usage("").await.total.input_tokens, expected, "step {step}");
    }
    fs::remove_file(path).unwrap();
    home.write(".claude/projects/p/b.jsonl", lines(&[user("Hello")]));
    assert_eq!(client.usage("").await.groups, []);
}

#[tokio::test]
async fn an_import_keeps_its_usage_and_is_not_counted_beside_its_log() {
    let home = two_days();
    let mut client = Client::new(config(&home)).await;
    let records =
        [user("Sell"), response("a", 1_000_000, 0), response("c", 5, 1), response("c", 5, 7)];
    client.import(session("/shop", 2, &records)).await;
    assert_eq!(client.review().await.spend.output_tokens, 7);
    assert_eq!(
        client.counts("by=model&model=claude-sonnet-4-6").await,
        ["claude-sonnet-4-6 1000005/7"]
    );
}

#[test]
fn the_command_prints_estimates_and_takes_the_users_prices() {
    let home = two_days();
    let run =
        |arguments: &[&str]| output(ringside(&home).env("TZ", "UTC").arg("usage").args(arguments));
    let table = run(&["--by", "project"]).unwrap();
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(
        table.lines().map(words).collect::<Vec<_>>(),
        [
            "PROJECT INPUT OUTPUT CACHE READ CACHE WRITE EST. COST",
            "/shop 1,000,000 0 0 0 $3.00",
            "/farm 0 1,000,000 0 0 Unpriced",
            "Total 1,000,000 1,000,000 0 0 $3.00+",
        ]
    );

    let prices = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    let prices = format!("{prices}/ringside/prices.json");
    home.write(&prices, "\u{FEFF}{\"home-made\": {\"input\": 1, \"output\": 2}}\r\n");
    let report: Value =
        serde_json::from_str(&run(&["--json", "--since", "2026-03-03"]).unwrap()).unwrap();
    let total = json!({"inputTokens": 0, "outputTokens": 1_000_000, "cacheReadTokens": 0, "cacheWriteTokens": 0, "costUsd": 2.0});
    assert_eq!((&report["total"], &report["groups"][0]["key"]), (&total, &json!("2026-03-03")));

    home.write(&prices, r#"{"home-made": {"input": 1, "outptu": 2}}"#);
    let error = run(&[]).unwrap_err();
    assert!(error.contains("prices.json") && error.contains("outptu"), "{error}");
}
