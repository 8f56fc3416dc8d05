//! A random reader and growing logs, over a link with every fault. A seed reproduces a run.
//!
//! The rig checks limits and geometry after every frame. This adds what needs the frame before, or
//! the source, to judge.

mod browsing;
mod link;
mod reader;
mod source;

use std::{env, ops::Range, panic};

use bevy::prelude::DetectChangesMut;
use fastrand::Rng;
use ringside_components::{
    anchor::Position,
    find::{Find, FindStatus},
    motion::RowScroll,
    navigation::{Intent, Navigation},
    ring::Ring,
    screen::Screen,
    view::{Overlay, Preferences},
};
use ringside_protocol::{Cursor, PageQuery, Role};
use ringside_tests::{Backend, Rig};

use self::{
    link::Link,
    source::{Source, StartBackend},
};

const SEEDS: Range<u64> = 0..24;
/// Seeds that have found faults, which always run.
const TELLING_SEEDS: [u64; 6] = [519, 1464, 7510, 7613, 9438, 10_776];
const STEPS: usize = 40;

#[test]
fn the_view_survives_any_input_and_converges_when_the_faults_stop() {
    try_seeds(&TELLING_SEEDS, |seed| {
        let mut simulation = Simulation::new(seed, Backend::sliced);
        simulation.run(reader::act);
        simulation.assert_convergence();
    });
}

/// `RINGSIDE_SEEDS=100..200` runs others than the usual ones.
fn try_seeds(telling: &[u64], run: fn(u64)) {
    let seeds = env::var("RINGSIDE_SEEDS").map_or(SEEDS, |seeds| {
        let (start, end) = seeds.split_once("..").expect("RINGSIDE_SEEDS should be a range");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let fails = |&seed: &u64| {
        let has_failed = panic::catch_unwind(|| run(seed)).is_err();
        has_failed.then(|| eprintln!("That was seed {seed}.")).is_some()
    };
    let failing: Vec<_> = seeds.chain(telling.iter().copied()).filter(fails).collect();
    assert_eq!(failing, [0; 0], "these seeds fail");
}

struct Simulation {
    rig: Rig,
    link: Link,
    sources: [Source; 2],
    random: Rng,
}

impl Simulation {
    fn new(seed: u64, start: StartBackend) -> Self {
        let mut random = Rng::with_seed(seed);
        let (rig, sources) = source::serve(&mut random, start);
        Self { rig, link: Link::new(random.fork()), sources, random }
    }

    fn run(&mut self, act: fn(&mut Rig, &[Source], &mut Rng)) {
        for _ in 0..STEPS {
            if self.random.u8(..3) == 0 {
                self.grow();
            } else {
                act(&mut self.rig, &self.sources, &mut self.random);
                self.link.carry(&mut self.rig, &self.sources);
                self.rig.frame();
            }
            for _ in 0..self.random.usize(..5) {
                self.frame_without_input();
            }
            if self.random.u8(..8) == 0 {
                self.assert_stale_answers_change_nothing();
            }
        }
    }

    fn grow(&mut self) {
        let source = &mut self.sources[usize::from(self.random.u8(..5) == 0)];
        let events = source.grow(&self.rig.backend, &mut self.random);
        self.link.publish(source, events);
        self.link.tell_of_list();
    }

    /// Whether all that the reader has asked for has happened, so that the text must stand still.
    fn is_anchored(&mut self) -> bool {
        let world = self.rig.viewer.world();
        let (navigation, find) = (world.resource::<Navigation>(), world.resource::<Find>());
        matches!(world.resource::<Position>(), Position::At(_))
            && !world.resource::<RowScroll>().motion.is_moving()
            && matches!(navigation.awaited(), None | Some(Intent::Extend(_)))
            && navigation.landmark_search.is_none()
            && !matches!(find.status, FindStatus::Due(_) | FindStatus::Searching)
    }

    fn frame_without_input(&mut self) {
        let before = self.is_anchored().then(|| self.rig.state.clone());
        self.link.carry(&mut self.rig, &self.sources);
        self.rig.frame();
        if let Some(before) = before.filter(|before| !before.rows.is_empty()) {
            assert_eq!(self.rig.moved_since(&before), 0.0, "the text moved by itself");
        }
        let on_screen = self.rig.checkpoints();
        assert!(on_screen.windows(2).all(|pair| pair[0] + 1 == pair[1]), "{on_screen:?} has a gap");
    }

    /// The chrome is drawn afresh in the same frame, which shows that what was kept of it was right.
    fn assert_stale_answers_change_nothing(&mut self) {
        if self.rig.is_awake() || self.rig.viewer.may_jump() {
            return;
        }
        // A first frame lets a hover catch up with controls that have just moved under the mouse.
        let before = self.rig.frame().clone();
        let chrome = |rig: &mut Rig| {
            let meshes =
                rig.viewer.picture().chrome.paint_jobs.clone().into_iter().map(|job| job.primitive);
            let vertices = meshes.filter_map(|mesh| match mesh {
                bevy_egui::egui::epaint::Primitive::Mesh(mesh) => Some(mesh.vertices),
                _ => None,
            });
            vertices.collect::<Vec<_>>()
        };
        let kept = chrome(&mut self.rig);
        self.link.deliver_stale(&mut self.rig);
        self.rig.viewer.world().resource_mut::<Screen>().set_changed();
        let after = self.rig.frame();
        assert_eq!((&after.rows, &after.error), (&before.rows, &before.error));
        assert!(chrome(&mut self.rig) == kept, "the chrome was out of date");
    }

    fn rest(&mut self) {
        for _ in 0..2000 {
            self.rig.now +=
                self.rig.sleep().filter(|_| self.link.is_idle(&self.rig)).unwrap_or_default();
            self.frame_without_input();
            if self.link.is_idle(&self.rig) && !self.rig.is_awake() {
                return;
            }
        }
        panic!("the viewer never came to rest");
    }

    fn assert_convergence(&mut self) {
        self.link.mend();
        self.rig.viewer.world().insert_resource(Overlay::None);
        self.rig.frame();
        self.rest();
        if self.rig.state.error.is_some() {
            self.rig.key("r").frame();
            self.rest();
        }
        assert_eq!(self.rig.state.error, None);
        self.assert_rows_match_the_source();

        self.rig.viewer.world().insert_resource(Preferences::default());
        if !self.rig.frame().follow_latest {
            self.rig.key("End").frame();
        }
        self.rest();
        self.assert_rows_match_the_source();
        let source = Source::open_in(&self.rig, &self.sources);
        let ring = self.rig.viewer.world().resource::<Ring>();
        let prompts = ring.rows().iter().filter(|held| held.row.role == Role::User);
        for (held, number) in prompts.rev().zip((1..=source.checkpoints()).rev()) {
            assert_eq!(held.row.text, format!("checkpoint {number}"));
        }
        // The last object may hold only bookkeeping.
        if let Some(last) = source.tail.rows.last() {
            let shown = self.rig.state.rows.last().expect("the last row should be on screen");
            assert_eq!(
                (shown.key.raw_end, &shown.key.object_id),
                (last.raw_end, &source.tail.object_id)
            );
        }
    }

    fn assert_rows_match_the_source(&self) {
        // Where a tool group is cut depends on the page that brought it.
        for shown in
            self.rig.state.rows.iter().filter(|row| row.role != Role::ToolRun).rev().take(3)
        {
            let query =
                PageQuery::new(shown.key.object_id.clone(), Cursor::At(shown.key.raw_start));
            assert_eq!(shown.text, self.rig.page(query).rows[0].text);
        }
    }
}
