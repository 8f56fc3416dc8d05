//! Reading captures as people save them.

use std::{
    io::{self, BufReader, Read},
    ops::ControlFlow,
};

use ringside_agents::{Reducer, read_batch, read_capture};
use serde_json::json;

const SSE: &str = r#"{"timestamp": 1.0, "type": "sse", "data": {"type": "session.idle"}}"#;
const ODD: &str =
    r#"{"timestamp": 2, "type": "chess", "sessionId": 7, "data": "e4", "by": "white"}"#;

#[test]
fn lines_and_arrays_read_alike() {
    let clean = read_batch(format!("{SSE}\n{ODD}\n").as_bytes()).unwrap();
    let labels: Vec<_> = clean.iter().map(ringside_agents::Envelope::label).collect();
    assert_eq!(labels, ["opencode · session.idle", "chess · chess"]);
    for saved in [
        format!("{SSE}\n{ODD}"),
        format!("\u{feff}\r\n{SSE}\r\n\r\n{ODD}\r\n"),
        format!("[{SSE},{ODD}]"),
        format!("\u{feff}\n[\r\n  {SSE},\r\n  {ODD}\r\n]\r\n"),
    ] {
        assert_eq!(read_batch(saved.as_bytes()).unwrap(), clean, "{saved}");
    }
    assert_eq!(read_batch(b" \n").unwrap(), []);
}

#[test]
fn a_string_cut_inside_an_emoji_is_read() {
    let event = r#"{"timestamp": 1, "type": "x", "data": "\ude42 \ud83d\ude42 \\ud83d \uD83D"}"#;
    for saved in [event.to_owned(), format!("[{event}]")] {
        assert_eq!(
            read_batch(saved.as_bytes()).unwrap()[0].data.view(),
            "\u{fffd} 🙂 \\ud83d \u{fffd}"
        );
    }
}

#[test]
fn an_unknown_event_is_kept_and_skipped() {
    let event = read_batch(ODD.as_bytes()).unwrap().remove(0);
    assert_eq!(Reducer::default().reduce(&event), []);
    let kept = json!({"timestamp": 2, "type": "chess", "sessionId": "7", "source": "chess", "data": "e4", "by": "white"});
    assert_eq!(json!(event), kept);
}

#[test]
fn a_malformed_batch_names_its_line() {
    let late = r#"{"timestamp": "secret", "type": "sse", "data": {}}"#;
    for (batch, expected) in [
        (format!("{SSE}\n\n{{\"timestamp\": 3"), "line 3: not JSON"),
        (format!("\n{SSE}\n{{\"type\": \"sse\"}}"), "line 3: missing field `timestamp`"),
        (format!("{SSE}\n{late}"), "line 2: `timestamp` must be a number"),
        (format!("{SSE}\n\"secret\""), "line 2: an event must be an object"),
        (format!("[\n{SSE},\n{late}\n\n]"), "line 3: `timestamp` must be a number"),
        (format!("[\n{SSE}\n{SSE}]"), "line 3: not JSON"),
        (format!("[{SSE}]\n{SSE}"), "line 2: not JSON"),
        ("[".repeat(1000), "line 1: not JSON"),
    ] {
        let message = read_batch(batch.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(expected) && !message.contains("secret"), "{message}");
    }
}

#[test]
fn an_endless_event_is_refused() {
    for start in ["{\"data\": \"", "[{\"data\": \""] {
        let endless = BufReader::new(start.as_bytes().chain(io::repeat(b'a')));
        let refusal = read_capture(endless, |_| ControlFlow::Continue(())).unwrap_err();
        assert_eq!(refusal.to_string(), "line 1: an event is longer than 8 MiB");
    }
}

#[test]
fn reading_can_stop_early() {
    for capture in [format!("{SSE}\nnonsense"), format!("[{SSE}, nonsense")] {
        assert_eq!(read_capture(capture.as_bytes(), |_| ControlFlow::Break(())), Ok(()));
    }
}
