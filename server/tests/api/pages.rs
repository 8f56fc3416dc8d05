//! The `viewport` and `locate` routes.

use std::{fs, io::Write};

use fastrand::Rng;
use ringside_protocol::{CallStatus, ErrorCode, Location, Page, Piece, Role, limits};
use serde_json::{Value, json};

use crate::support::*;

fn numbered(count: usize, padding: usize) -> String {
    let padding = "p".repeat(padding);
    lines(&(0..count).map(|n| with(user(n.to_string()), json!({"x": padding}))).collect::<Vec<_>>())
}

/// The start of each raw row's text, whether or not it is inside a group.
fn raw_rows(pages: &[Page]) -> Vec<String> {
    let mut found = Vec::new();
    for row in pages.iter().flat_map(|page| &page.rows) {
        let bodies = row.calls.iter().flat_map(|call| [&call.input, &call.output]).flatten();
        let mut texts: Vec<_> = bodies.map(|body| (body.row, &body.preview)).collect();
        texts.extend(row.calls.is_empty().then_some((row.raw_start, &row.text)));
        texts.sort();
        found.extend(texts.iter().map(|(_, text)| text.split(' ').next().unwrap().to_owned()));
    }
    found
}

#[tokio::test]
async fn both_walks_give_every_row_once_within_the_limits() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let tools = [0.0, 0.5, 0.9, 1.0][seed as usize];
        let records = (0..1500).map(|n| {
            let length = if rng.u16(..400) == 0 { rng.usize(..300_000) } else { rng.usize(..200) };
            let text = format!("{n} {}", rng.choice(["x", "\u{1}", "界"]).unwrap().repeat(length));
            match (rng.f64() < tools, rng.bool()) {
                (true, true) => call(&n.to_string(), "Bash", json!({"command": text})),
                (true, false) => result(&(n - rng.i32(1..4)).to_string(), text),
                (false, _) => assistant(&text),
            }
        });
        let (client, _folder) = Client::of(lines(&records.collect::<Vec<_>>())).await;
        let expected: Vec<_> = (0..1500).map(|n| n.to_string()).collect();
        assert_eq!(raw_rows(&client.backward().await), expected, "seed {seed}");
        assert_eq!(raw_rows(&client.forward().await), expected, "seed {seed}");
    }
}

#[tokio::test]
async fn a_page_has_the_documented_shape() {
    let prompt = with(user("hello"), json!({"timestamp": "2026-01-01T00:00:17.000Z"}));
    let (client, _folder) = Client::of(lines(&[prompt])).await;
    let reply = client.route("viewport").await;
    assert_eq!(reply.headers["cache-control"], "private, no-store");
    let page: Value = reply.json();
    let row = json!({"rawStart": 0, "rawEnd": 1, "role": "user", "text": "hello",
        "at": 1_767_225_617_000_i64, "excerpt": false});
    let expected = json!({"version": 1, "objectId": page["objectId"], "streamCursor": page["streamCursor"], "rows": [row],
        "sourceRange": {"start": 0, "end": 1, "totalRows": 1}, "share": {"start": 0.0, "end": 1.0},
        "mayRepeat": false, "historyComplete": false, "incomplete": true});
    assert_eq!(page, expected);
}

#[tokio::test]
async fn cursors_are_clamped_and_bad_ones_refused() {
    let (client, _folder) = Client::of(numbered(1000, 0)).await;
    for (query, expected) in [
        ("", (488, 1000)),
        ("beforeRow=4294967295", (488, 1000)),
        ("beforeRow=10", (0, 10)),
        ("beforeRow=0", (0, 0)),
        ("atRow=7", (7, 519)),
        ("atRow=5000", (999, 1000)),
    ] {
        let range = client.page(query).await.source_range;
        assert_eq!((range.start.0, range.end.0), expected, "{query}");
    }
    for query in
        ["atRow=1&beforeRow=2", "limit=3", "atRow=-1", "atRow=4294967296", "atRow=1.5", "atRow="]
    {
        client.route(&format!("viewport?{query}")).await.refusal(ErrorCode::BadRequest);
    }
    for query in ["", "fraction=1.1", "fraction=-0.1", "fraction=NaN", "fraction=0&x=1"] {
        client.route(&format!("locate?{query}")).await.refusal(ErrorCode::BadRequest);
    }
}

#[tokio::test]
async fn any_share_is_one_bounded_read_away() {
    let (client, _folder) = Client::of(numbered(2000, 4000)).await;
    for (fraction, expected) in [(0.0, 0), (0.37, 740), (1.0, 1999)] {
        let Location { object_id, row } =
            client.route(&format!("locate?fraction={fraction}")).await.json();
        let before = client.server.bytes_read();
        let page = client.page(&format!("objectId={object_id}&atRow={row}")).await;
        assert!(client.server.bytes_read() - before < 1_200_000);
        assert!(page.rows[0].text.parse::<i32>().unwrap().abs_diff(expected) <= 1);
        let share = page.share.unwrap();
        assert!((share.start..=share.end).contains(&fraction));
    }
}

#[tokio::test]
async fn a_result_of_13_million_characters_hides_nothing() {
    let huge = format!("{}needle", "0123456789ab\n".repeat(1_000_000));
    let mut records: Vec<_> = (0..17).map(|n| user(n.to_string())).collect();
    records.splice(8..8, [call("a", "Bash", json!({"command": "yes"})), result("a", &*huge)]);
    let (client, _folder) = Client::of(lines(&records)).await;
    let pages = client.backward().await;
    assert_eq!(pages, client.forward().await);
    assert_eq!(raw_rows(&pages).len(), 19);

    let call = &pages[0].rows[8].calls[0];
    let output = call.output.as_ref().unwrap();
    assert_eq!((call.status, output.total_bytes), (CallStatus::Done, huge.len() as u64));
    let (object, row) = (&pages[0].object_id, output.row);
    let before = client.server.bytes_read();
    let text = client.route(&format!("text?objectId={object}&row={row}&offset=13000001")).await;
    let piece: Piece = text.json();
    assert_eq!(piece.text, huge[piece.start as usize..]);
    assert!(client.server.bytes_read() - before < 2 * huge.len() as u64);
    let hits = client.search("q=needle").await;
    assert_eq!(
        hits.iter().map(|hit| (hit.row, hit.offset)).collect::<Vec<_>>(),
        [(row, 13_000_000)]
    );
}

#[tokio::test]
async fn an_oversized_row_is_an_excerpt_whose_pieces_give_it_whole() {
    let text = "界".repeat(100_000);
    let (client, _folder) = Client::of(lines(&[assistant(&text)])).await;
    let Page { object_id, rows, .. } = client.page("").await;
    assert!(rows[0].excerpt && text.starts_with(&rows[0].text));
    assert_eq!(rows[0].total_bytes, Some(300_000));
    let route = |offset: usize| format!("text?objectId={object_id}&row=0&offset={offset}");
    let mut read = String::new();
    while read.len() < text.len() {
        let piece: Piece = client.route(&route(read.len())).await.json();
        assert!(piece.text.len() <= limits::PIECE_BYTES);
        read += &piece.text;
    }
    assert!(read == text);
    let in_bulk: Piece = client.route(&(route(0) + "&bulk=true")).await.json();
    assert!(in_bulk.text == text);
    client.route(&route(300_001)).await.refusal(ErrorCode::BadRequest);
    client
        .route(&format!("text?objectId={object_id}&row=1"))
        .await
        .refusal(ErrorCode::ObjectNotFound);
}

#[tokio::test]
async fn a_half_written_line_shows_once_it_is_whole() {
    let second = lines(&[assistant("two")]);
    let (client, folder) = Client::of(lines(&[user("one")]) + &second[..30]).await;
    let before = client.page("").await;
    assert_eq!(texts(&before.rows), ["one"]);
    let mut file = fs::File::options().append(true).open(folder.path().join("log.jsonl")).unwrap();
    file.write_all(second[30..].trim_end().as_bytes()).unwrap();
    let after = client.page(&format!("objectId={}", before.object_id)).await;
    assert_eq!(texts(&after.rows), ["one", "two"]);
    assert_eq!(after.rows[1].role, Role::Assistant);
}

#[tokio::test]
async fn a_shrunk_replaced_or_removed_file_gives_typed_errors() {
    let (client, folder) = Client::of(numbered(400, 4000)).await;
    let pages = client.backward().await;
    let route = |page: &Page| format!("viewport?objectId={}", page.object_id);
    folder.write("log.jsonl", numbered(3, 4000));
    client.route(&route(&pages[1])).await.refusal(ErrorCode::ObjectNotFound);
    assert_eq!(client.route(&route(&pages[0])).await.json::<Page>().rows.len(), 3);

    let path = folder.write("log.jsonl", lines(&[user("another")]));
    client.route(&route(&pages[0])).await.refusal(ErrorCode::ObjectNotFound);
    assert_eq!(texts(&client.rows().await), ["another"]);

    fs::remove_file(path).unwrap();
    let message = client.route("viewport").await.refusal(ErrorCode::Unavailable);
    assert!(message.ends_with("log.jsonl does not exist."));
}

#[tokio::test]
async fn ids_survive_a_restart_and_serve_only_their_own_transcript() {
    let folder = Folder::new();
    let one = folder.write("one.jsonl", numbered(2, 0));
    let two = folder.write("two.jsonl", numbered(2, 0));
    let page = Client::open(&[&one]).await.page("").await;
    let respelled = folder.path().join(".").join("one.jsonl");
    assert_eq!(Client::open(&[&respelled]).await.page("").await, page);

    let other = Client::open(&[&two]).await;
    for id in [
        page.object_id.as_str(),
        "",
        "../one.jsonl",
        &format!("{}.0-99999999999999999999", other.id),
    ] {
        other.route(&format!("viewport?objectId={id}")).await.refusal(ErrorCode::ObjectNotFound);
    }
    other.get("sessions/nothing/viewport").await.refusal(ErrorCode::NotFound);
}

#[tokio::test]
async fn plain_pieces_have_no_control_sequences_even_where_one_is_cut() {
    let output = "\x1B[31mred\x1B[0m ".repeat(20_000);
    let (client, _folder) = Client::of(lines(&[result("a", &*output)])).await;
    let (object, mut copy, mut offset) = (client.page("").await.object_id, String::new(), 0);
    while offset < output.len() as u64 {
        let route = format!("text?objectId={object}&row=0&offset={offset}&plain=true");
        let piece: Piece = client.route(&route).await.json();
        (copy, offset) = (copy + &piece.text, piece.end);
    }
    assert!(copy == "red ".repeat(20_000));
}
