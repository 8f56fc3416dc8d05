//! Any events, from every protocol, through their reducers and into rows.

use std::collections::BTreeMap;

use ringside_agents::read_batch;
use ringside_model::text::split_lines;
use ringside_protocol::{LiveEvent, ObjectId, RawRow, Row};

use super::rows::{pages, spelled};
use crate::workspace::{Timeline, events_of, write_event};

/// Checks that a reader who follows a capture, and a server that recovers it from the store, both
/// end with the rows of the server that heard it. Returns how many there are.
pub fn check_events(capture: &[u8]) -> usize {
    // One bad line refuses a batch, which would leave the reducers little to do.
    let lines = || split_lines(capture).flat_map(read_batch).flatten().collect();
    let events = read_batch(capture).unwrap_or_else(|_| lines());
    let (mut live, mut recovered, mut reader) = <(Timeline, Timeline, Reader)>::default();
    for (event, number) in events.iter().zip(capture.len()..) {
        live.apply(event);
        if number % 3 > 0 {
            reader.hear(&mut live);
        }

        let mut line = Vec::new();
        write_event(&mut line, &mut event.clone());
        let saved = events_of(&line).next().expect("a saved event can be read");
        assert_eq!(saved.label(), event.label());
        recovered.apply(&saved);
        if number % 7 == 0 {
            let checkpoint = serde_json::to_vec(&recovered).expect("a checkpoint can be written");
            recovered = serde_json::from_slice(&checkpoint).expect("a checkpoint can be read");
        }
    }
    reader.hear(&mut live);

    let last = live.count() - 1;
    let rows = |timeline: &Timeline| spelled((0..=last).flat_map(|it| timeline.rows(it)).flatten());
    assert_eq!(rows(&recovered), rows(&live), "recovery changes the rows");
    let page = pages(&live.outline(last), live.rows(last).unwrap_or_default()).remove(0);
    let followed = reader.rows.into_iter().filter(|((object, _), _)| *object == page.object_id);
    let followed: Vec<_> = followed.map(|(_, row)| row).collect();
    assert_eq!(followed, page.rows, "the stream and the page disagree");
    followed.len()
}

/// The picture that a viewer keeps.
#[derive(Default)]
struct Reader {
    rows: BTreeMap<(ObjectId, RawRow), Row>,
}

impl Reader {
    fn hear(&mut self, timeline: &mut Timeline) {
        for event in timeline.take_changes(&"s".into()) {
            match event {
                LiveEvent::Snapshot { page } | LiveEvent::Rows { page } => {
                    let key = |row| (page.object_id.clone(), row);
                    let replaced = key(page.source_range.start)..key(page.source_range.end);
                    self.rows.retain(|key, _| !replaced.contains(key));
                    self.rows.extend(page.rows.into_iter().map(|row| (key(row.raw_start), row)));
                }
                LiveEvent::Delta(delta) => {
                    if let Some(row) = self.rows.get_mut(&(delta.object_id, delta.raw_start)) {
                        assert_eq!(row.text.len(), delta.offset, "a delta is out of place");
                        row.text += &delta.text;
                    }
                }
                other => panic!("a timeline has said {other:?}"),
            }
        }
    }
}
