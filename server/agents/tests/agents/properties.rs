//! What holds for any events at all.

use fastrand::Rng;
use ringside_agents::{Envelope, Reducer};
use ringside_model::json::JsonBuf;
use serde_json::{Value, json};

use crate::events::{self, BULK, chunk, info, part, part_delta, tagged, update};

fn all_events() -> Vec<Envelope> {
    let realtime = [events::realtime(false), events::realtime(true)].concat();
    [events::opencode(), realtime, events::acp(), events::plain()].concat()
}

/// Events of all protocols in any order, some with a field of the wrong shape.
fn scrambled(seed: u64) -> Vec<Envelope> {
    let mut random = Rng::with_seed(seed);
    let mut events = all_events();
    random.shuffle(&mut events);
    for event in &mut events {
        if random.bool() {
            let mut data = json!(event.data);
            damage(&mut data, &mut random);
            event.data = JsonBuf::of(data);
        }
    }
    events
}

fn damage(value: &mut Value, random: &mut Rng) {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match random.choice(children).filter(|_| random.u8(..8) > 0) {
        Some(child) => damage(child, random),
        None => {
            let odd = [json!(null), json!(""), json!("é"), json!(-1.5), json!([[]]), json!({})];
            *value = random.choice(odd).unwrap();
        }
    }
}

#[test]
fn compaction_and_checkpoints_change_nothing_that_is_shown() {
    for seed in 0..100 {
        let (mut live, mut replay) = (Reducer::default(), Reducer::default());
        let events = if seed == 0 { all_events() } else { scrambled(seed) };
        for (index, event) in events.iter().enumerate() {
            let mut compacted = event.clone();
            compacted.compact();
            assert_eq!(replay.reduce(&compacted), live.reduce(event), "seed {seed}: {event:?}");
            assert_eq!(compacted.label(), event.label());
            if index % 10 == seed as usize % 10 {
                replay = serde_json::from_slice(&serde_json::to_vec(&replay).unwrap()).unwrap();
            }
        }
    }
}

#[test]
fn compaction_strips_the_bulk() {
    let mut events = all_events();
    assert!(json!(events).to_string().contains(BULK));
    events.iter_mut().for_each(Envelope::compact);
    assert!(!json!(events).to_string().contains(BULK));
}

#[test]
fn the_state_does_not_grow_with_a_turn() {
    let mut reducer = Reducer::default();
    let mut size_after = |steps: std::ops::Range<u32>| {
        for id in steps.map(|step| format!("{step:06}")) {
            let opencode = [
                info(json!({"id": id, "role": "assistant"})),
                part(&id, &id, json!({"type": "text", "text": "Words"})),
                part_delta(&id, "and words"),
            ];
            let acp =
                [chunk("agent_message", "Words"), update("tool_call", json!({"toolCallId": id}))];
            let spoken = json!({"type": "response.text.delta", "item_id": id, "delta": "Words"});
            let events =
                [tagged("sse", opencode), tagged("acp", acp), tagged("realtime", [spoken])];
            for event in events.iter().flatten().chain([&Envelope::notice(&id, "Words")]) {
                reducer.reduce(event);
            }
        }
        serde_json::to_vec(&reducer).unwrap().len()
    };
    // Both points have counters of the same number of digits.
    let early = size_after(0..500);
    assert_eq!(size_after(500..3000), early);
    assert!(early < 32 * 1024, "{early}");
}
