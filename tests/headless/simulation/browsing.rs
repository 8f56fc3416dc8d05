//! A reader who also goes to Home, searches and uses the panels, while the server's cache lags.

use fastrand::Rng;
use ringside_components::{
    action::Action,
    fetch::{Answer, Request},
    home::{Home, HomeAction, Link},
    input::{Field, Input},
    paged::{Listed, Rest},
    review::{OutlineWindow, ReviewAction, ReviewPlace, ReviewTab, Sums},
    screen::CssVector,
    view::Overlay,
};
use ringside_protocol::{HistoryQuery, OutlineKind};
use ringside_tests::{Backend, DESKTOP, Rig};

use super::{Simulation, link::FAILURE, reader, source::Source, try_seeds};

/// Seeds that have found faults, which always run.
const TELLING_SEEDS: [u64; 2] = [302, 426];
const QUERIES: [&str; 8] =
    ["", "checkpoint", "checkpoint 4", "role:user point 1", "far", "make", "nowhere", "since:soon"];

#[test]
fn home_and_the_panels_end_as_a_new_window_shows_them() {
    try_seeds(&TELLING_SEEDS, |seed| {
        let mut simulation = Simulation::new(seed, Backend::lagging);
        simulation.link.tells_of_list = true;
        simulation.run(act);
        simulation.link.mend();
        simulation.rig.viewer.set_screen(DESKTOP);
        simulation.rig.frame();
        simulation.assert_the_review_is_current();
        simulation.assert_the_cache_changes_no_hit();
        simulation.assert_home_is_current();
    });
}

fn act(rig: &mut Rig, sources: &[Source], random: &mut Rng) {
    let is_reading = !rig.state.home && *rig.viewer.world().resource::<Overlay>() == Overlay::None;
    match random.u8(..16) {
        0 => rig.viewer.act(HomeAction::Search.into()),
        1 | 2 if rig.state.home => _ = rig.edit(Field::Search, random.choice(QUERIES).unwrap()),
        3 => rig.viewer.act(Action::Review(ReviewAction::Toggle)),
        4 => rig.viewer.act(Action::Dismiss),
        5 => rig.backend.catch_up(),
        6 => {
            let controls = rig.state.controls.keys().collect::<Vec<_>>();
            let at = random.choice(controls).map(|name| rig.in_control(name, 0.5, 0.5));
            let delta = CssVector::new(0.0, (random.f32() - 0.4) * 3000.0);
            at.into_iter().for_each(|at| rig.viewer.input(Input::Wheel { at, delta }));
        }
        7..10 if is_reading => reader::act(rig, sources, random),
        _ => use_a_control(rig, random),
    }
}

/// Any that neither changes a log's title or existence, nor needs more than the link can carry.
fn use_a_control(rig: &mut Rig, random: &mut Rng) {
    let actions = rig.viewer.mirror().controls.into_iter().filter_map(|control| control.action);
    let actions = actions.filter(|action| {
        use Action::*;
        matches!(action, Home(_) | Review(_) | Usage(_) | Bookmark(_) | Open(_) | Star(..) | Retry)
    });
    if let Some(action) = random.choice(actions.collect::<Vec<_>>()) {
        rig.viewer.act(action);
    }
}

impl Simulation {
    fn rest_after(&mut self, action: Action) {
        self.rig.viewer.act(action);
        self.rig.frame();
        self.rest();
    }

    /// What failed before the faults stopped waits for the reader to try again.
    fn rest_without_failure(&mut self, has_failed: fn(&mut Rig) -> bool) {
        self.rest();
        if self.rig.state.error.is_some() || has_failed(&mut self.rig) {
            self.rest_after(Action::Retry);
        }
        assert!(self.rig.state.error.is_none() && !has_failed(&mut self.rig));
    }

    fn assert_the_review_is_current(&mut self) {
        self.rest();
        if self.rig.state.session_id.is_none() {
            return;
        }
        if *self.rig.viewer.world().resource::<ReviewPlace>() == ReviewPlace::Hidden {
            self.rest_after(Action::Review(ReviewAction::Toggle));
        }
        self.rest_after(Action::Review(ReviewAction::Show(ReviewTab::Outline)));
        self.rest_after(Action::Latest);
        self.rest_without_failure(|rig| {
            let world = rig.viewer.world();
            world.resource::<Sums>().problem.is_some()
                || world.resource::<OutlineWindow>().problem.is_some()
        });

        let source = Source::open_in(&self.rig, &self.sources);
        let Ok(Answer::Review(review)) =
            self.rig.backend.afresh().answer(&Request::Review(source.id.clone()))
        else {
            panic!("a log has a review");
        };
        let world = self.rig.viewer.world();
        let sums = world.resource::<Sums>().review.as_ref().unwrap();
        assert_eq!((sums.ended_at, &sums.spend), (review.ended_at, &review.spend));
        let items = &world.resource::<OutlineWindow>().outline.as_ref().unwrap().items;
        let prompts = items.iter().filter(|item| item.kind == OutlineKind::Prompt);
        let numbers: Vec<usize> =
            prompts.map(|item| item.text["checkpoint ".len()..].parse().unwrap()).collect();
        assert!(numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]), "{numbers:?} has a gap");
    }

    fn assert_the_cache_changes_no_hit(&mut self) {
        let q = format!("checkpoint {}", self.random.usize(1..=self.sources[0].checkpoints()));
        let hits = |backend: &Backend| {
            let (mut hits, mut cursor) = (Vec::new(), None);
            loop {
                let query = HistoryQuery { q: q.clone(), cursor, ..HistoryQuery::default() };
                let Ok(Answer::History(results)) = backend.answer(&Request::History(query)) else {
                    panic!("a search has an answer");
                };
                hits.extend(results.hits);
                let Some(next) = results.cursor else { return hits };
                cursor = Some(next);
            }
        };
        let cached = hits(&self.rig.backend);
        assert!(!cached.is_empty());
        assert_eq!(cached, hits(&self.rig.backend.afresh()));
    }

    fn assert_home_is_current(mut self) {
        if !self.rig.state.home {
            self.rest_after(HomeAction::Search.into());
        }
        self.rest_after(HomeAction::Search.into());
        let has_failed = |rig: &mut Rig| {
            // The server rightly refuses some queries.
            let rest = &rig.viewer.world().resource::<Home>().list.rest;
            matches!(rest, Rest::Failed(message) if message == FAILURE)
        };
        self.rest_without_failure(has_failed);

        let (shown, address) = (listed(&mut self.rig), self.rig.viewer.address().unwrap());
        let mut window = Rig::starting(self.rig.backend, DESKTOP);
        window.viewer.go_to_address(&address);
        window.settle();
        assert_eq!(shown, listed(&mut window), "at {address}");
    }
}

fn listed(rig: &mut Rig) -> Vec<Link> {
    rig.viewer.world().resource::<Home>().list.items.iter().map(Listed::key).collect()
}
