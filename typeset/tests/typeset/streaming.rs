//! Rows that grow.

use std::sync::Arc;

use ringside_protocol::Role;
use ringside_typeset::{Fold, Marks, Need, Spot, Theme};

use crate::{
    rows::{MARKDOWN, reply, row},
    stage::{ALL, Stage, document, keywords},
};

fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(at, c)| &text[..at + c.len_utf8()])
}

#[test]
fn every_prefix_looks_as_if_it_had_arrived_whole() {
    let tricky = "1. a\n\n2. b\n\n   c\n\nTitle\n===\n\n> q\n\n> r\n\n    code\n\n    more\n\n\
                  [x]\n\nz\n\n[x]: http://a.example\n\nend";
    let mut stage = Stage::new(330);
    for text in MARKDOWN[..4].iter().map(|(_, text)| *text).chain([tricky]) {
        let mut streamed = stage.show(reply(""));
        for prefix in prefixes(text) {
            streamed.update(Arc::new(reply(prefix)));
            let mut whole = document(reply(prefix));
            for document in [&mut streamed, &mut whole] {
                document.measure(&mut stage.t, Spot::END, 0, 0);
            }
            assert_eq!(streamed.dump(), whole.dump(), "{prefix}");
            assert!(!streamed.text_between(ALL).contains('`'), "{prefix}");
        }
    }
}

#[test]
fn finished_blocks_stay_as_they_are() {
    let finished = "# Plan\n\nFirst `this`.\n\n- a\n- b\n\n```rust\nlet a;\n```\n\n";
    let mut stage = Stage::new(760);
    let mut document = stage.show(reply(finished));
    let lines = |dump: String| dump.split_once('\n').unwrap().1.to_owned();
    let before = lines(document.dump());
    for prefix in prefixes("Then **that**, with `code` and more.") {
        let work = stage.t.stats();
        document.update(Arc::new(reply(&[finished, prefix].concat())));
        stage.frame(&mut document);
        assert!(lines(document.dump()).starts_with(&before));
        assert!(stage.t.stats().blocks_shaped <= work.blocks_shaped + 1);
        assert!(stage.t.stats().rows_shaped <= work.rows_shaped + 1);
    }
}

#[test]
fn a_delta_costs_the_same_late_in_a_long_row() {
    for role in [Role::Assistant, Role::Thinking] {
        let [early, late] = [3, 3000].map(|paragraphs| {
            let text = "A paragraph of ordinary length, with **some** markup and `a[i]:` in it.\n\n"
                .repeat(paragraphs) + "And";
            let (mut stage, mut document) = (Stage::new(760), document(row(role, &text)));
            document.toggle(Fold::Row);
            document.measure(&mut stage.t, Spot::END, 800, 0);
            let before = stage.t.stats();
            document.update(Arc::new(row(role, &(text + " more"))));
            document.measure(&mut stage.t, Spot::END, 800, 0);
            let after = stage.t.stats();
            (after.bytes_parsed - before.bytes_parsed, after.bytes_shaped - before.bytes_shaped)
        });
        assert_eq!(early, late);
    }
}

#[test]
fn a_folded_thought_previews_its_newest_text() {
    let mut stage = Stage::new(760);
    let mut document = stage.show(row(Role::Thinking, "First"));
    document.update(Arc::new(row(Role::Thinking, "First steps")));
    stage.frame(&mut document);
    assert!(document.dump().contains("First steps"));
}

#[test]
fn coloured_code_never_goes_plain_and_asks_once_at_a_time() {
    let start = "```rust\nfn main() {";
    let mut stage = Stage::new(760);
    let mut document = stage.show(reply(start));
    let palette = Theme::Dark.palette();
    let plain = [palette.text, palette.muted, palette.panel, palette.border];
    let coloured = |stage: &Stage| {
        stage.scene.quads.iter().filter(|quad| !plain.contains(&quad.color)).count()
    };
    let (mut least, mut in_flight) = (2, Vec::new());
    for (step, prefix) in
        prefixes("\n    let a = 1;\n    let b = 2;\n}\n```\n\nDone, at last.").enumerate()
    {
        document.update(Arc::new(reply(&[start, prefix].concat())));
        stage.frame_at(&mut document, Spot::START, &Marks::default());
        assert!(coloured(&stage) >= least, "{prefix}");
        least = coloured(&stage);
        in_flight.extend(stage.t.take_needs());
        assert!(in_flight.len() <= 1);
        if let Some(Need::Highlight(request)) = in_flight.pop_if(|_| step % 5 == 4) {
            stage.t.add_highlights(&request, keywords(&request));
        }
    }
    assert_eq!(least, "fnletlet".len());
}
