//! The screen of usage.

use ringside_components::input::Field;
use ringside_tests::{Backend, DESKTOP, PHONE, Rig};
use serde_json::json;

use crate::reviewing::choose;

/// A session that cost $3 for each of its `millions` of input.
fn log(title: &str, cwd: &str, day: u8, millions: u64) -> String {
    let reply = json!({"id": title, "model": "claude-sonnet-4-6", "usage": {"input_tokens": millions * 1_000_000}, "content": "Done"});
    let at = format!("2026-03-{day:02}T12:00:00Z");
    let line =
        |kind, message| json!({"type": kind, "cwd": cwd, "timestamp": at, "message": message});
    format!(
        "{}\n{}\n",
        line("user", json!({"role": "user", "content": title})),
        line("assistant", reply)
    )
}

fn groups(rig: &mut Rig) -> Vec<String> {
    rig.labels("group:").iter().map(|label| label.split(". ").next().unwrap().into()).collect()
}

#[test]
fn a_project_leads_to_its_sessions_and_one_of_those_opens() {
    let logs = [log("Sell", "/shop", 2, 1), log("Sow", "/farm", 2, 2), log("Reap", "/farm", 9, 3)];
    let files: Vec<_> =
        ["a.jsonl", "b.jsonl", "c.jsonl"].into_iter().zip(logs.iter().map(|it| &**it)).collect();
    for screen in [DESKTOP, PHONE] {
        let mut rig = Rig::starting(Backend::finding(&files), screen);
        rig.settle();
        choose(&mut rig, "Usage");
        assert_eq!(groups(&mut rig), ["farm: $15.00", "shop: $3.00"]);
        choose(&mut rig, "Sort by Cost");
        assert_eq!(groups(&mut rig), ["shop: $3.00", "farm: $15.00"]);
        choose(&mut rig, "farm: $15");
        assert_eq!(groups(&mut rig), ["Reap: $9.00", "Sow: $6.00"]);
        rig.edit(Field::Dates, "2026-03-01 to 2026-03-05").settle();
        assert!(rig.labels("usageTotal")[0].starts_with("≈ $6.00"));

        let address = rig.viewer.address().unwrap();
        choose(&mut rig, "Sow: $6");
        assert!(rig.shows("Sow"));
        rig.viewer.go_to_address(&address);
        rig.settle();
        assert_eq!(groups(&mut rig), ["Sow: $6.00"]);
        rig.edit(Field::Dates, "soon").settle();
        assert!(rig.labels("usageTotal")[0].starts_with("A date is written like"));
    }
}
