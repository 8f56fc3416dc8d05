//! The screen of usage: going there, what the reader asks of it, and keeping it current.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    control::index_at,
    fetch::Fetch,
    home::{HomeAction, HomeVisit, Projects},
    host::Wake,
    input::Field,
    paged::Rest,
    request::ReadUsage,
    route::{Jumps, Route},
    scroll::{Scroll, Scrolls},
    usage::{Usage, UsageAction, UsageView},
};
use ringside_protocol::{FilterName, Grouping, UsageQuery};

use crate::{AddToPhase, Phase, list::calls_for_refresh, scope::close_transcript};

/// A pause in typing that sends the dates.
const TYPING_PAUSE: Duration = Duration::from_millis(350);
/// An agent at work changes the list every second.
const REST: Duration = Duration::from_secs(3);

pub(crate) fn plugin(app: &mut App) {
    let is_shown = |visit: Res<HomeVisit>| *visit == HomeVisit::Usage;
    app.init_resource::<Usage>()
        .add_to_phase(Phase::Act, (reinterpret.run_if(is_shown), act))
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Request, request.run_if(is_shown));
}

fn reinterpret(mut actions: ResMut<Actions>) {
    for action in actions.iter_mut() {
        *action = match &*action {
            Action::Dismiss => HomeAction::Return.into(),
            Action::Find(_) | Action::Focus(Field::Filter) => HomeAction::Search.into(),
            // The projects at the side are Home's.
            Action::Home(HomeAction::Pick(filter)) if filter.name == FilterName::Project => {
                UsageAction::Narrow(Grouping::Project, filter.value.clone()).into()
            }
            Action::Home(HomeAction::Unpick(FilterName::Project)) => {
                UsageAction::Widen(Grouping::Project).into()
            }
            other => match Usage::SCROLL.redirect(other) {
                Some(scroll) => scroll,
                None => continue,
            },
        };
    }
}

fn act(
    mut commands: Commands,
    mut jumps: ResMut<Jumps>,
    mut usage: ResMut<Usage>,
    actions: Res<Actions>,
    time: Res<Time>,
    visit: Res<HomeVisit>,
) {
    for action in actions.iter() {
        let (mut view, mut pause) = (usage.view.clone(), Duration::ZERO);
        match action {
            Action::Restore(Route::Usage(saved)) => view.clone_from(saved),
            Action::Edit(Field::Dates, text) => {
                (view.dates, view.period, pause) = (text.clone(), None, TYPING_PAUSE);
            }
            Action::Usage(action) => {
                jumps.0 += u32::from(matches!(action, UsageAction::Show | UsageAction::Narrow(..)));
                change(&mut view, action, &usage);
            }
            _ if calls_for_refresh(action) && *visit == HomeVisit::Usage => {
                usage.table.is_stale = true;
                continue;
            }
            _ => continue,
        }
        if *visit != HomeVisit::Usage {
            commands.queue(show);
        } else if view == usage.view {
            continue;
        }
        (usage.view, usage.due_at) = (view, time.elapsed() + pause);
        usage.table.restart();
    }
}

fn show(world: &mut World) {
    close_transcript(world);
    world.insert_resource(HomeVisit::Usage);
    world.resource_mut::<Projects>().is_stale = true;
}

fn change(view: &mut UsageView, action: &UsageAction, usage: &Usage) {
    let group_by =
        |view: &mut UsageView, by| (view.by, view.sort, view.reverse) = (by, None, false);
    match action {
        UsageAction::Show => {}
        UsageAction::GroupBy(by) => group_by(view, *by),
        UsageAction::Sort(column) => {
            (view.reverse, view.sort) =
                (view.query().column() == *column && !view.reverse, Some(*column));
        }
        UsageAction::Narrow(kind, key) => {
            *view.kept(*kind) = Some(key.clone());
            group_by(view, Grouping::Session);
        }
        UsageAction::Widen(kind) => *view.kept(*kind) = None,
        UsageAction::PickBar(share) => {
            let bars = usage.chart.as_ref().map_or(&[][..], |chart| &chart.bars);
            view.period = bars.get(index_at(*share, bars.len())).map(|bar| bar.period.clone());
        }
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut usage: ResMut<Usage>,
    scrolls: Res<Scrolls>,
    time: Res<Time>,
) {
    let Some(answer) = fetch.collect(&usage.table.awaited) else { return };
    let is_new = usage.table.rest == Rest::All;
    // The chart scrolls with the table, and should stay where it is.
    usage.table.take_in(answer, scrolls.needed(Usage::SCROLL), &mut Scroll::default());
    let chart = usage.table.about.chart.take();
    if is_new || chart.is_some() {
        (usage.chart, usage.shown_by) = (chart, usage.view.by);
    }
    let is_counting =
        usage.table.about.uncounted > 0 && !matches!(usage.table.rest, Rest::Failed(_));
    usage.table.is_stale |= is_counting;
    usage.due_at = time.elapsed() + if is_counting { Duration::ZERO } else { REST };
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut usage: ResMut<Usage>,
    mut wake: ResMut<Wake>,
    scrolls: Res<Scrolls>,
    time: Res<Time>,
) {
    let Some(cursor) = usage.table.due(scrolls.needed(Usage::SCROLL)) else { return };
    if cursor.is_none() && time.elapsed() < usage.due_at {
        return wake.at(usage.due_at);
    }
    let query = UsageQuery { cursor, time_zone: usage.time_zone.clone(), ..usage.view.query() };
    usage.table.wait_for(fetch.send_as(ReadUsage(query)));
}
