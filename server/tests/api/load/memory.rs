//! Many clients at once.

use std::{iter, sync::Barrier, thread};

use ringside_protocol::{ErrorBody, ErrorCode, Page};

use super::bodies::{Route, routes};
use crate::{command::ringside, served::Served, support::*};

fn all_at_once(clients: usize, client: impl Fn(usize) + Sync) {
    let (start, client) = (&Barrier::new(clients), &client);
    thread::scope(|scope| {
        for number in 0..clients {
            scope.spawn(move || {
                start.wait();
                client(number);
            });
        }
    });
}

/// On a slow machine the server may be too busy at first, and must then say so.
fn persist(ask: impl Fn() -> Reply) -> Reply {
    let is_busy = |reply: &Reply| {
        serde_json::from_slice(&reply.body)
            .is_ok_and(|ErrorBody { error }| error.code == ErrorCode::Timeout)
    };
    iter::repeat_with(ask).take(20).find(|reply| !is_busy(reply)).expect("it stays too busy")
}

#[test]
fn two_hundred_readers_each_get_their_page_in_bounded_memory() {
    const OBJECTS: usize = 4;
    const ROWS: usize = 8;
    // Each line is an eighth of an object, so it is known where every row lies.
    let text = |row: usize| {
        let length = (1 << 20) / ROWS - lines(&[user("")]).len();
        format!("{row:02}{}", "x".repeat(length - 2))
    };
    let home = Folder::new();
    home.write("log.jsonl", lines(&Vec::from_iter((0..OBJECTS * ROWS).map(|row| user(text(row))))));
    let server = Served::start(ringside(&home).arg("log.jsonl"));
    let id = server.sessions().remove(0).id;
    let page = |query: &str| -> Page {
        persist(|| server.ask("GET", &format!("sessions/{id}/viewport?{query}"), "")).json()
    };
    let last = page("beforeRow=1").object_id;
    let (file, _) = last.as_str().rsplit_once('-').unwrap();

    let before = server.peak_mib();
    all_at_once(200, |reader| {
        let object = reader % OBJECTS;
        let (query, row) = [("beforeRow=1", 0), ("atRow=7", 7)][reader / OBJECTS % 2];
        let page = page(&format!("objectId={file}-{object}&{query}"));
        assert!(texts(&page.rows) == [text(object * ROWS + row)], "reader {reader}");
    });
    // Each read holds an object twice, so all of them at once would take 400 MiB.
    let grown = server.peak_mib() - before;
    assert!(grown < 80, "{grown} MiB");
}

#[test]
fn endless_bodies_on_every_route_at_once_are_refused_in_bounded_memory() {
    let home = Folder::new();
    let server = Served::start(&mut ringside(&home));
    let workspace = server.create_workspace();
    let (import, held_whole): (Vec<_>, Vec<_>) =
        routes(&workspace).into_iter().partition(|route| route.path == "imports");
    let filler = "x".repeat(64 << 10);
    let send = |route: &Route| {
        let chunks = iter::once(&route.start).chain(iter::repeat(&filler));
        persist(|| server.send(route.method, &route.path, chunks.clone()))
            .refusal(ErrorCode::TooLarge);
    };

    let before = server.peak_mib();
    all_at_once(100, |client| send(&held_whole[client % held_whole.len()]));
    // Their limits add up to 320 MiB.
    let grown = server.peak_mib() - before;
    assert!(grown < 120, "{grown} MiB");

    send(&import[0]);
    let grown = server.peak_mib() - before;
    assert!(grown < 220, "{grown} MiB");
    assert_eq!(server.sessions().len(), 1);
    assert_eq!(server.rows(&workspace), []);
}
