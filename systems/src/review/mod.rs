//! The review of the open session: where it is shown, and going from it to a row.

mod files;
mod outline;
mod sums;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::{Destination, Landing},
    control::index_at,
    embedding::Features,
    navigation::{Intent, Navigation},
    replay::Replay,
    review::{FileView, OpenFile, ReviewAction, ReviewPlace, ReviewTab, Sums, VisitedRow},
    route::Jumps,
    screen::Screen,
    transcript::OpenTranscript,
    view::{Overlay, Preferences},
};
use ringside_protocol::RowLink;

use crate::{
    AddToPhase, Phase,
    navigation::{LEAD_IN, Navigator},
    transcript,
};

/// Rewrites actions, and so comes before the features that obey them.
pub(crate) fn keys_plugin(app: &mut App) {
    app.add_to_phase(Phase::Act, reinterpret);
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ReviewPlace>()
        .init_resource::<ReviewTab>()
        .add_to_phase(Phase::Act, (show, visit))
        .add_to_phase(Phase::Arrange, place)
        .add_plugins((sums::plugin, outline::plugin, files::plugin));
}

/// Gives the keys to whatever of the review lies over the rows.
fn reinterpret(
    mut actions: ResMut<Actions>,
    file: Res<OpenFile>,
    overlay: Res<Overlay>,
    tab: Res<ReviewTab>,
) {
    let list = match (&*overlay, file.is_some()) {
        (Overlay::None | Overlay::Review, true) => FileView::SCROLL,
        (Overlay::Review, false) => tab.scroll(),
        _ => return,
    };
    for action in actions.iter_mut() {
        if *action == Action::Dismiss && file.is_some() {
            *action = ReviewAction::CloseFile.into();
        } else if let Some(scroll) = list.redirect(action) {
            *action = scroll;
        }
    }
}

fn show(
    mut overlay: ResMut<Overlay>,
    mut preferences: ResMut<Preferences>,
    mut tab: ResMut<ReviewTab>,
    actions: Res<Actions>,
    screen: Res<Screen>,
    transcript: Res<OpenTranscript>,
) {
    for action in actions.iter().filter(|_| transcript.id.is_some()) {
        match action {
            Action::Review(ReviewAction::Toggle) if ReviewPlace::fits_beside(&screen) => {
                (*overlay, preferences.shows_review) = (Overlay::None, !preferences.shows_review);
            }
            Action::Review(ReviewAction::Toggle) => {
                *overlay = if *overlay == Overlay::Review { Overlay::None } else { Overlay::Review }
            }
            Action::Review(ReviewAction::Show(shown)) => *tab = *shown,
            _ => {}
        }
    }
}

fn visit(
    mut commands: Commands,
    mut jumps: ResMut<Jumps>,
    mut navigator: Navigator,
    mut overlay: ResMut<Overlay>,
    mut visited: ResMut<VisitedRow>,
    actions: Res<Actions>,
    sums: Res<Sums>,
    transcript: Res<OpenTranscript>,
) {
    for action in actions.iter() {
        let (other, object, row) = match action {
            Action::Review(ReviewAction::Visit(RowLink { session_id, object_id, row })) => {
                jumps.0 += 1;
                (Some(session_id).filter(|&id| Some(id) != transcript.id.as_ref()), object_id, *row)
            }
            Action::Review(ReviewAction::SeekContext(share))
                if let Some(review) = &sums.review
                    && let Some(point) =
                        review.context.get(index_at(*share, review.context.len())) =>
            {
                (None, &point.object_id, point.row)
            }
            _ => continue,
        };
        *overlay = Overlay::None;
        let (place, destination) = (
            Some((object.clone(), row)),
            Destination { object: object.clone(), row, landing: Landing::Opened },
        );
        let Some(id) = other else {
            visited.0 = place;
            navigator.go(destination);
            continue;
        };
        commands.queue(transcript::open(id.clone()));
        commands.insert_resource(VisitedRow(place));
        commands.queue(|world: &mut World| {
            world
                .resource_mut::<Navigation>()
                .want(Intent::Visit { destination, lead_in: LEAD_IN });
        });
    }
}

fn place(
    mut overlay: ResMut<Overlay>,
    mut place: ResMut<ReviewPlace>,
    features: Res<Features>,
    preferences: Res<Preferences>,
    replay: Res<Replay>,
    screen: Res<Screen>,
    transcript: Res<OpenTranscript>,
) {
    // A replay's rows are not those that are stored.
    let (is_offered, fits) = (
        features.has_list && transcript.id.is_some() && replay.is_none(),
        ReviewPlace::fits_beside(&screen),
    );
    if *overlay == Overlay::Review && (fits || !is_offered) {
        *overlay = Overlay::None;
    }
    place.set_if_neq(match *overlay {
        Overlay::Review => ReviewPlace::Sheet,
        _ if is_offered && fits && preferences.shows_review => ReviewPlace::Beside,
        _ => ReviewPlace::Hidden,
    });
}
