//! Properties of the reader, on logs cut into slices so small that every edge case is met.

use std::sync::Arc;

use bytes::Bytes;
use fastrand::Rng;
use ringside_model::{
    entry::Entry,
    pattern::Pattern,
    transcript::{Object, Transcript},
};
use ringside_protocol::{SearchQuery, limits::PIECE_BYTES};
use serde_json::json;

use super::{Geometry, Log, LongLines};
use crate::Providers;

const DAMAGED: &str = "A line of the log is damaged and cannot be read.";

fn open(bytes: &[u8], geometry: Geometry) -> Log {
    let blob = Arc::new(Bytes::copy_from_slice(bytes));
    let provider = Providers::BUILT_IN.0.iter().find(|it| it.name() == "Claude Code logs").unwrap();
    Log::open(blob, *provider, geometry, LongLines::default()).unwrap()
}

fn whole(entry: &Entry) -> String {
    entry.whole_text().window(0..u64::MAX).unwrap().1.into_owned()
}

/// The objects from `key` on, following `step`.
fn walk(log: &Log, key: Option<String>, step: fn(&Object) -> Option<String>) -> Vec<Object> {
    let mut objects = vec![log.read(key.as_deref()).unwrap()];
    while let Some(key) = objects.last().and_then(step) {
        assert!(objects.iter().all(|object| object.key != key), "the walk is going round");
        objects.push(log.read(Some(&key)).unwrap());
    }
    objects
}

fn texts<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<String> {
    objects.flat_map(|object| &object.entries).map(whole).collect()
}

fn backward(log: &Log) -> Vec<Object> {
    walk(log, None, |object| object.prev.clone()).into_iter().rev().collect()
}

/// A log with every kind of damage, and the texts that it holds.
fn generate(rng: &mut Rng) -> (Vec<u8>, Vec<String>) {
    let mut log = if rng.bool() { "\u{FEFF}".to_owned() } else { String::new() };
    let mut expected = Vec::new();
    for number in 0..rng.usize(1..30) {
        let text = format!("{number} {}", "é\"\n😀".repeat(rng.usize(0..4).pow(3)));
        let record = json!({"type": "user", "message": {"content": text}}).to_string();
        match rng.u8(0..10) {
            0 => log += "{\"type\":\"file-history-snapshot\"}\n",
            1 => log += "\n  \n",
            2 => log += &"\0".repeat(rng.usize(1..99)),
            3 => {
                log += ["{\"type\":\"user\",\"mess\n", "{\"type\":\"user\",\"mess"][rng.usize(..2)];
                expected.push(DAMAGED.to_owned());
            }
            _ => {}
        }
        log += &record;
        log += ["\n", "\n", "\r\n"][rng.usize(..3)];
        expected.push(text);
    }
    match rng.u8(0..3) {
        0 => log += "{\"type\":\"user\",\"message\":{\"content\":\"half",
        1 => log.truncate(log.trim_end().len()),
        _ => {}
    }
    (log.into_bytes(), expected)
}

#[test]
fn both_walks_give_every_row_once() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let (bytes, expected) = generate(&mut rng);
        let log = open(&bytes, Geometry { slice: rng.u64(1..400), ..Geometry::STANDARD });
        assert_eq!(texts(backward(&log).iter()), expected, "seed {seed}");
        let (first, row) = log.locate(0.0).unwrap();
        assert_eq!(row.0, 0);
        let forward = walk(&log, Some(first), |object| object.next.clone());
        assert_eq!(texts(forward.iter()), expected, "seed {seed}");
    }
}

#[test]
fn keys_keep_their_rows_as_the_log_grows() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let (bytes, _) = generate(&mut rng);
        let geometry = Geometry { slice: rng.u64(50..400), ..Geometry::STANDARD };
        let first_line = bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len());
        let grown = open(&bytes, geometry);
        for object in backward(&open(&bytes[..rng.usize(first_line..=bytes.len())], geometry)) {
            let later = texts([grown.read(Some(&object.key)).unwrap()].iter());
            assert!(later.starts_with(&texts([object].iter())), "seed {seed}");
        }
    }
}

#[test]
fn a_line_beyond_reach_blocks_neither_walk() {
    let line = |text: &str| json!({"type": "user", "message": {"content": text}}).to_string();
    let bytes = [line("before"), line(&"x".repeat(50_000)), line("after")].join("\n");
    let log = open(bytes.as_bytes(), Geometry { slice: 100, line: 800, reach: 5000 });
    let forward = walk(&log, Some(log.locate(0.0).unwrap().0), |object| object.next.clone());
    for objects in [backward(&log), forward] {
        assert!(objects.len() < 15);
        let texts = texts(objects.iter());
        assert_eq!((texts.len(), &*texts[0], &*texts[2]), (3, "before", "after"));
        assert!(texts[1].len() > 4000);
    }
}

#[test]
fn the_pieces_of_a_long_line_tile_its_text() {
    let mut rng = Rng::with_seed(1);
    let spellings = [("a", "a"), ("é", "é"), ("😀", "😀"), ("😀", r"\ud83d\ude00"), ("\\", r"\\")];
    let (text, source): (String, String) =
        (0..100_000).map(|_| rng.choice(spellings).unwrap()).unzip();
    let record = format!(r#"{{"type":"user","message":{{"content":"{source}"}}}}"#);
    let geometry = Geometry { slice: 100, line: 800, ..Geometry::STANDARD };
    for (line, expected) in [(&record, &text), (&text, &text)] {
        let object = open(format!("{line}\n").as_bytes(), geometry).read(None).unwrap();
        let whole = object.entries[0].whole_text();
        let mut read = String::new();
        while read.len() < expected.len() {
            let piece = whole.piece(read.len() as u64, PIECE_BYTES).unwrap();
            assert_eq!(whole.piece(piece.end - 1, PIECE_BYTES).unwrap(), piece);
            assert_eq!(
                (piece.start, piece.total_bytes),
                (read.len() as u64, expected.len() as u64)
            );
            read += &piece.text;
        }
        assert!(read == *expected);
    }
}

/// A record whose text is rewritten in some way, with some of its letters escaped.
fn rewritten_record(rng: &mut Rng) -> String {
    let words =
        ["ab", "Ks", "\u{212A}ſ", "É", "😀", " ", "\n", "\"", "/", ".", "-", "\x1B[1m", "`"];
    let mut text = || (0..6).map(|_| rng.choice(words).unwrap()).collect::<String>();
    let (a, b) = (text(), text());
    let call = |name, input| json!([{"type": "tool_use", "name": name, "input": input}]);
    let content = match rng.u8(0..6) {
        0 => json!(a),
        1 => json!(format!("<bash-stdout>{a}</bash-stdout>{b}")),
        2 => call("Edit", json!({"old_string": a, "new_string": b})),
        3 => call("TodoWrite", json!({"todos": [{"content": a, "status": "completed"}]})),
        4 => call("Other", json!({"k": [a, b]})),
        _ => json!([{"type": "tool_result", "content": [{"text": a}, {"text": b}]}]),
    };
    let source = json!({"type": "user", "message": {"content": content}}).to_string();
    let escapes = [
        ("K", r"\u004B"),
        ("É", r"\u00c9"),
        ("😀", r"\ud83d\ude00"),
        ("/", r"\/"),
        (r"\n", r"\u000a"),
    ];
    let (plain, escaped) = rng.choice(escapes).unwrap();
    source.replace(plain, escaped)
}

#[test]
fn skimming_never_hides_a_match() {
    let mut skipped = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let log = open(rewritten_record(&mut rng).as_bytes(), Geometry::STANDARD);
        let text: Vec<char> =
            texts(backward(&log).iter()).pop().unwrap_or_default().chars().collect();
        let Some(start) = rng.choice(0..text.len()) else { continue };
        let found: String = text[start..].iter().take(rng.usize(2..8)).collect();
        let literal = regex::escape(&found);
        let q = [literal.clone(), format!("zz|({literal})+"), format!(r"\w*{literal}(a b)?")];
        let skim = |q: String, match_case| {
            let query = SearchQuery { q, regex: true, match_case, ..SearchQuery::default() };
            log.skim(None, &Pattern::new(&query).unwrap()).unwrap().entries.len()
        };
        assert!(skim(rng.choice(q).unwrap(), rng.bool()) > 0, "seed {seed}: {found:?}");
        skipped += usize::from(skim("absent".into(), false) == 0);
    }
    assert!(skipped > 350);
}

#[test]
fn skimming_finds_a_match_in_any_share_of_a_large_slice() {
    let line = |text: &str| format!("{}\n", json!({"type": "user", "message": {"content": text}}));
    let filler = line(&"hay ".repeat(2500));
    for (q, regex) in [("needle", false), (r"\?!", true)] {
        let query = SearchQuery { q: q.into(), regex, ..SearchQuery::default() };
        let pattern = Pattern::new(&query).unwrap();
        let is_found = |lines: String| {
            let log = open(lines.as_bytes(), Geometry::STANDARD);
            !log.skim(None, &pattern).unwrap().entries.is_empty()
        };
        assert!(!is_found(filler.repeat(60)));
        for before in [0, 13, 14, 29, 30, 31, 60] {
            let needle = line("needle?!");
            assert!(is_found(filler.repeat(before) + &needle + &filler.repeat(60 - before)));
        }
    }
}
