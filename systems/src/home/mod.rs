//! Going to Home and from it, and what the reader asks there.

mod keys;
mod reading;

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::{Destination, Landing},
    find::{Find, FindQuery, FindStatus, Hits},
    gesture::PointerState,
    home::{Home, HomeAction, HomeContent, HomeQuery, HomeVisit, Link, Projects},
    host::{Effect, Effects},
    input::Field,
    live::CachedTail,
    navigation::{Intent, Navigation},
    route::{Jumps, Route},
};
use ringside_protocol::{Query, SearchQuery};
use ringside_typeset::Spot;

use crate::{
    AddToPhase, InitPerTranscript, Phase, Whereabouts, navigation::LEAD_IN,
    scope::close_transcript, transcript,
};

/// A pause in typing that sends the query.
const TYPING_PAUSE: Duration = Duration::from_millis(60);
/// CSS pixels above a bookmarked row that was gone to.
const ROW_MARGIN: f32 = 72.0;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Home>()
        .init_resource::<Projects>()
        .init_per_transcript::<HomeVisit>()
        .add_to_phase(Phase::Act, (keys::reinterpret, ask, come_and_go))
        .add_plugins(reading::plugin);
}

/// The command that closes the open transcript and shows Home as it was left.
pub(crate) fn show(came_from: Option<Route>) -> impl FnOnce(&mut World) {
    move |world| {
        close_transcript(world);
        world.insert_resource(HomeVisit::Here(came_from));
        world.resource_mut::<CachedTail>().0 = None;
        world.resource_mut::<Home>().list.is_stale = true;
        world.resource_mut::<Projects>().is_stale = true;
        // On a phone, the keyboard would cover what the reader came for.
        if !world.resource::<PointerState>().touch {
            world.resource_mut::<Effects>().push(Effect::Focus(Field::Search));
        }
    }
}

fn ask(
    mut effects: ResMut<Effects>,
    mut home: ResMut<Home>,
    actions: Res<Actions>,
    time: Res<Time>,
) {
    let (mut query, mut due_at) = (home.query.clone(), time.elapsed());
    for action in actions.iter() {
        match action {
            Action::Edit(Field::Search, text) => {
                query.text.clone_from(text);
                due_at = time.elapsed() + TYPING_PAUSE;
            }
            Action::Restore(Route::Home(saved)) => query.clone_from(saved),
            Action::Home(HomeAction::Show) => query = HomeQuery::default(),
            Action::Home(HomeAction::Pick(filter)) => {
                query.unpick(filter.name);
                query.picked.push(filter.clone());
            }
            Action::Home(HomeAction::Unpick(kind)) => query.unpick(*kind),
            Action::Home(HomeAction::Type(kind)) => {
                query.unpick(*kind);
                query.text = format!("{} {}", query.text.trim(), kind.spelling()).trim().into();
                effects.push(Effect::FocusEnd(Field::Search));
            }
            Action::Home(HomeAction::Append(character)) => {
                query.text.push(*character);
                effects.push(Effect::FocusEnd(Field::Search));
            }
            Action::Home(HomeAction::ToggleRegex) => query.regex ^= true,
            Action::Home(HomeAction::ToggleCase) => query.match_case ^= true,
            Action::Home(HomeAction::ToggleBookmarks) => query.bookmarks ^= true,
            _ => {}
        }
    }
    if query != home.query {
        (home.query, home.due_at, home.selected, home.opens_first) = (query, due_at, None, false);
        home.list.restart();
    }
    if actions.contains(&HomeAction::Choose.into()) {
        home.opens_first = true;
    }
}

fn come_and_go(
    mut commands: Commands,
    mut effects: ResMut<Effects>,
    mut home: ResMut<Home>,
    mut jumps: ResMut<Jumps>,
    actions: Res<Actions>,
    whereabouts: Whereabouts,
) {
    let is_away = !whereabouts.is_on_home();
    for action in actions.iter() {
        match action {
            Action::Restore(Route::Home(_)) if is_away => commands.queue(show(None)),
            Action::Home(HomeAction::Show | HomeAction::Return) if is_away => {
                jumps.0 += 1;
                commands.queue(show(None));
            }
            Action::Home(HomeAction::Search) => {
                if is_away {
                    jumps.0 += 1;
                    commands.queue(show(whereabouts.in_transcript()));
                }
                effects.push(Effect::Focus(Field::Search));
            }
            Action::Home(HomeAction::Open(link)) => {
                jumps.0 += 1;
                home.selected = Some(link.clone());
                commands.queue(follow(link.clone()));
            }
            Action::Home(HomeAction::ChooseFiles) => effects.push(Effect::ChooseFiles),
            _ => {}
        }
    }
}

/// The command that opens what one of Home's items leads to.
fn follow(link: Link) -> impl FnOnce(&mut World) {
    move |world| {
        transcript::open(link.session().clone())(world);
        let Home { query, content, .. } = world.resource();
        let (content, regex, match_case) = (*content, query.regex, query.match_case);
        let q = Query::parse(&query.text).text;
        if content != HomeContent::Sessions {
            world.insert_resource(HomeVisit::InResult);
        }
        if content == HomeContent::Hits && !q.is_empty() {
            world.insert_resource(FindQuery(SearchQuery { q, regex, match_case, ..default() }));
        }
        let (object, row, landing) = match link {
            Link::Session(_) => return,
            Link::AllHits(_) => {
                let status = FindStatus::Due(Duration::ZERO);
                world.insert_resource(Find { open: true, status, ..default() });
                return world.resource_mut::<Effects>().push(Effect::Focus(Field::Find));
            }
            Link::Hit(_, object, row, bytes) => {
                let hits = Hits::only(object.clone(), (row, bytes.clone()));
                world.insert_resource(Find { is_from_home: true, hits, ..default() });
                (object, row, Landing::Hit(bytes))
            }
            Link::Row(_, object, row) => {
                (object, row, Landing::Line { spot: Spot::START, y: ROW_MARGIN })
            }
        };
        let destination = Destination { object, row, landing };
        world.resource_mut::<Navigation>().want(Intent::Visit { destination, lead_in: LEAD_IN });
    }
}
