//! Scrolls a transcript of a million rows that exists nowhere, and prints what is on screen.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use ringside_components::{
    fetch::{Answer, Request},
    input::{Input, Inputs},
    row::RowScene,
    screen::{CssPoint, CssVector},
};
use ringside_protocol::{Cursor, PAGE_VERSION, Page, RawRow, Role, Row, SourceRange};
use ringside_systems::{Reply, Rows, ViewportPlugin};

const ROWS: u32 = 1_000_000;
const PAGE_ROWS: u32 = 200;

fn main() {
    let mut app = App::new();
    app.add_plugins(ViewportPlugin::new("counting", transport));
    for _ in 0..100 {
        app.update();
        let wheel = Input::Wheel { at: CssPoint::zero(), delta: CssVector::new(0.0, -500.0) };
        app.world_mut().resource_mut::<Inputs>().push(wheel);
    }
    app.world_mut().run_system_once(print_screen).expect("the plugin adds every resource");
}

fn transport(request: Request, reply: Reply) {
    if let Request::Page(_, query) = request {
        reply.answer(Ok(Answer::Page(page(query.cursor().unwrap_or(Cursor::End)).into())));
    }
}

fn page(cursor: Cursor) -> Page {
    let (start, end) = match cursor {
        Cursor::End => (ROWS - PAGE_ROWS, ROWS),
        Cursor::Before(RawRow(end)) => (end.saturating_sub(PAGE_ROWS), end),
        Cursor::At(RawRow(start)) => (start, ROWS.min(start + PAGE_ROWS)),
    };
    let row = |n| Row {
        raw_start: RawRow(n),
        raw_end: RawRow(n + 1),
        role: Role::Assistant,
        text: format!("This is row **{n}**."),
        ..default()
    };
    Page {
        version: PAGE_VERSION,
        object_id: "only".into(),
        rows: (start..end).map(row).collect(),
        source_range: SourceRange { start: RawRow(start), end: RawRow(end), total_rows: ROWS },
        next_before_row: (start > 0).then_some(RawRow(start)),
        prev_object_id: None,
        next_object_id: None,
        may_repeat: false,
        history_complete: false,
        incomplete: true,
        share: None,
        stream_cursor: None,
    }
}

fn print_screen(rows: Rows, scene: Res<RowScene>) {
    for (slot, _, body) in rows.visible() {
        println!("{:>4} px  {}", slot.top, body.row().text);
    }
    println!("{} quads to draw", scene.quads.len());
}
