//! The `search` route.

use ringside_protocol::{ErrorCode, Piece};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn every_match_is_one_hit_newest_first() {
    let filler = json!({"unshown": "needle ".repeat(600)});
    let records = (0..500).map(|n| with(user(format!("Needle{n} or NEEDLE{n}")), filler.clone()));
    let (client, _folder) = Client::of(lines(&records.collect::<Vec<_>>())).await;
    let hits = client.search("q=needle").await;
    assert_eq!(hits.len(), 1000);
    for (pair, n) in hits.chunks(2).zip((0..500).rev()) {
        assert_eq!(pair[0].snippet, format!("Needle{n} or NEEDLE{n}"));
        assert!(pair[0].offset > 0 && pair[1].offset == 0 && pair[0].row == pair[1].row);
    }
    assert_eq!(client.search("q=NEEDLE&matchCase=true").await.len(), 500);
    assert_eq!(client.search(&format!("q={}&regex=true", escape(r"^needle\d\b"))).await.len(), 10);
    assert_eq!(client.search("q=n.edle").await.len(), 0);
}

#[tokio::test]
async fn hits_point_into_the_whole_text_of_folded_rows() {
    let output = "é \"pin\" ".repeat(30_000);
    let edit = call("a", "Edit", json!({"old_string": "a", "new_string": "\"pin\""}));
    let (client, _folder) = Client::of(lines(&[edit, result("a", output)])).await;
    assert_eq!(client.search(&format!("q={}", escape("+\"pin"))).await.len(), 1);

    let rare = format!("{}\"pin\"", "é".repeat(32_767));
    let (client, _folder) = Client::of(lines(&[result("a", rare.repeat(5))])).await;
    let hits = client.search("q=%22PIN%22").await;
    assert_eq!(hits.len(), 5);
    for hit in hits {
        let route =
            format!("text?objectId={}&row={}&offset={}", hit.object_id, hit.row, hit.offset + 1);
        let piece: Piece = client.route(&route).await.json();
        assert!(piece.text[(hit.offset + 1 - piece.start) as usize..].starts_with('p'));
        assert!(hit.length == 5 && hit.snippet.contains("\"pin\""));
    }
}

#[tokio::test]
async fn a_row_with_more_hits_than_one_answer_is_resumed() {
    let (client, _folder) = Client::of(lines(&[user("ab".repeat(450))])).await;
    let offsets: Vec<_> = client.search("q=ab").await.iter().map(|hit| hit.offset).collect();
    assert_eq!(offsets, (0..450).rev().map(|n| 2 * n).collect::<Vec<_>>());
}

#[tokio::test]
async fn bad_patterns_are_refused_with_their_cause() {
    let (client, _folder) = Client::of(lines(&[user("a".repeat(5000))])).await;
    for (pattern, cause) in [
        ("", "nothing to search for"),
        ("(a", "unclosed group"),
        (r"(a)\1", "backreferences"),
        ("a*", "matches empty text"),
        ("((a{100}){100}){100}", "too complex"),
        (&"a".repeat(1001), "longer than"),
    ] {
        let reply = client.route(&format!("search?regex=true&q={}", escape(pattern))).await;
        assert!(reply.refusal(ErrorCode::BadRequest).contains(cause), "{pattern}");
    }
    assert_eq!(client.search(&format!("regex=true&q={}", escape("(a+)+b"))).await.len(), 0);
    client.route("search?q=a&cursor=other.0.0.0.key").await.refusal(ErrorCode::BadRequest);
}

#[tokio::test]
async fn the_two_sides_of_a_place_together_have_each_hit_once() {
    let padded = |text: String| with(assistant(&text), json!({"unshown": "x".repeat(300_000)}));
    let log: Vec<_> = (0..9).map(|n| padded("**pe**ar ".repeat(40 * n + 1))).collect();
    let (client, _folder) = Client::of(lines(&log)).await;
    let all = client.search("q=pear").await;
    assert_eq!(all.len(), 1449);
    let place = format!("q=pear&objectId={}&row={}", all[700].object_id, all[700].row);
    let mut sides = client.search(&format!("{place}&forward=true")).await;
    assert_eq!(
        (&sides[0].object_id, sides[0].row, sides[0].offset),
        (&all[700].object_id, all[700].row, 2)
    );
    sides.reverse();
    sides.extend(client.search(&place).await);
    assert_eq!(sides, all);
}

#[tokio::test]
async fn a_word_that_marks_split_is_found() {
    for reply in
        ["`Vec`s", "V**ec**s", "[Vec](https://a.example)s", "V[ecs](https://a.example)", "~~V~~ecs"]
    {
        let (client, _folder) = Client::of(lines(&[assistant(reply)])).await;
        assert_eq!(client.search("q=vecs").await.len(), 1, "{reply}");
    }
}

#[tokio::test]
async fn a_phrase_is_found_however_its_source_spells_it() {
    for reply in [
        "a ripe  red pear",
        "ripe\nred\tpear",
        "**ripe** `red` _pear_",
        "[ripe](https://a.example/x) red [pear](https://b.example)",
        "ripe r**e**d pear",
        "> ripe\n> red pear",
    ] {
        let log = lines(&[assistant(reply)]);
        for log in [log.replace("red", r"r\u0065d"), log] {
            let (client, _folder) = Client::of(&log).await;
            assert_eq!(client.search("q=Ripe+red+pear").await.len(), 1, "{log}");
        }
    }
}
