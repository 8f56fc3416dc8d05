//! Any text as any kind of row: streaming it must end where loading it does.

#![no_main]
#![allow(dead_code, reason = "the typesetter's tests use the rest of their helpers")]

#[path = "../../typeset/tests/typeset/rows.rs"]
mod rows;
#[path = "../../typeset/tests/typeset/stage.rs"]
mod stage;

use std::{cell::RefCell, sync::Arc};

use ringside_protocol::{BodyKind::*, CallStatus, Role::*, Row, ToolCall};
use ringside_typeset::{Fold, Point, Style};

use self::{rows::*, stage::*};

// Loading fonts for each input would take most of the time.
thread_local!(static STAGE: RefCell<Stage> = RefCell::new(Stage::new(0)));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((text, &[kind, width, cut])) = input.split_last_chunk() {
        let text = String::from_utf8_lossy(text);
        let start = &text[..text.floor_char_boundary(text.len() * usize::from(cut) / 255)];
        STAGE.with_borrow_mut(|stage| {
            stage.t.set_style(Style { width: 3 * i32::from(width), ..Style::default() });
            check(stage, any_row(kind.into(), start), any_row(kind.into(), &text));
        });
    }
});

fn any_row(kind: usize, text: &str) -> Row {
    if kind % 16 < 12 {
        return row([Assistant, User, Assistant, Thinking, Assistant, System][kind % 6], text);
    }
    let output = body(0, [Terminal, Code, Diff, Markdown][kind % 4], text);
    group(vec![ToolCall { output, ..call("Tool", text, CallStatus::Done) }])
}

fn check(stage: &mut Stage, start: Row, whole: Row) {
    let [streamed, loaded] = [start, whole.clone()].map(|row| {
        let mut document = document(row);
        document.toggle(Fold::Row);
        document.toggle(Fold::Call(0));
        stage.settle(&mut document);
        document.update(Arc::new(whole.clone()));
        stage.settle(&mut document);
        let middle = document.spot_at(Point::new(40, document.height() / 2));
        let word = document.word_at(middle);
        document.text_between(word);
        (document.dump(), document.text_between(ALL))
    });
    assert_eq!(streamed, loaded);
    stage.t.take_atlas_patches();
}
