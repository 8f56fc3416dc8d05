//! What the keys of a transcript mean on Home.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    direction::Direction,
    find::Find,
    home::{Home, HomeAction, HomeVisit},
    input::Field,
    paged::{Listed, Rest},
    route::Jumps,
    scroll::Scrolls,
    selection::Selected,
};

pub(super) fn reinterpret(
    mut actions: ResMut<Actions>,
    mut home: ResMut<Home>,
    mut jumps: ResMut<Jumps>,
    mut scrolls: ResMut<Scrolls>,
    find: Res<Find>,
    selected: Res<Selected>,
    visit: Res<HomeVisit>,
) {
    let mut has_typed = false;
    for action in actions.iter_mut() {
        has_typed |= matches!(action, Action::Edit(Field::Search, _));
        let meant = match (&*action, &*visit) {
            (Action::Dismiss, HomeVisit::InResult) if find.is_from_home && selected.is_none() => {
                HomeAction::Return.into()
            }
            (_, HomeVisit::Away | HomeVisit::InResult | HomeVisit::Usage) => continue,
            (Action::Dismiss, HomeVisit::Here(Some(came_from))) => {
                jumps.0 += 1;
                Action::Restore(came_from.clone())
            }
            (Action::Dismiss, _) => HomeAction::Show.into(),
            (Action::Find(_) | Action::Focus(Field::Filter), _) => HomeAction::Search.into(),
            (Action::ScrollLines(direction), _) => {
                step(&mut home, *direction, &mut scrolls);
                continue;
            }
            // What is on screen may still answer the query before. `reading` chooses when it can.
            (Action::Home(HomeAction::Choose), _) => match home.selection() {
                Some(index) if !has_typed && home.list.rest != Rest::All => {
                    HomeAction::Open(home.list.items[index].key()).into()
                }
                _ => continue,
            },
            (other, _) => match Home::SCROLL.redirect(other) {
                Some(scroll) => scroll,
                None => continue,
            },
        };
        *action = meant;
    }
}

fn step(home: &mut Home, direction: Direction, scrolls: &mut Scrolls) {
    let Some(index) = home.selection() else { return };
    let index = match direction {
        Direction::Earlier => index.saturating_sub(1),
        Direction::Newer => (index + 1).min(home.list.items.len() - 1),
    };
    home.selected = Some(home.list.items[index].key());
    scrolls.of(Home::SCROLL).revealed = Some(index);
}
