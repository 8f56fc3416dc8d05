//! Keeps a stream open to the transcript, and applies what it says.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::{Destination, Landing, Position},
    direction::{Direction, Ends},
    fetch::Fetch,
    find::{Find, FindQuery},
    host::Wake,
    input::Field,
    layout::Layout,
    live::{Live, Update},
    navigation::{Intent, Navigation, ReadAhead},
    page::HeldPage,
    replay::{Replay, Replaying},
    request::FollowTranscript,
    ring::Ring,
    row::{Press, SourceKey},
    screen::Screen,
    scroll::Scrolls,
    selection::Selected,
    steering::Steering,
    transcript::OpenTranscript,
    view::Toast,
    window::{Room, RowWindow, Splice},
};
use ringside_protocol::{ErrorCode, ObjectId, StreamQuery};

use crate::{AddToPhase, InitPerTranscript, Phase, navigation::Navigator, next_frame::NextFrame};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(5);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TabHidden>()
        .init_per_transcript::<Live>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Request, request);
}

/// Whether the tab is hidden. It gets no frames then, so it listens to nothing.
#[derive(Resource, Default)]
pub(crate) struct TabHidden(pub bool);

fn act(mut is_hidden: ResMut<TabHidden>, mut live: ResMut<Live>, actions: Res<Actions>) {
    for action in actions.iter() {
        match *action {
            Action::SetHidden(hidden) => {
                (is_hidden.0, live.stream, live.retry_at) = (hidden, None, Duration::ZERO);
            }
            Action::Retry => live.retry_at = Duration::ZERO,
            _ => {}
        }
    }
}

fn receive(
    mut next_frame: NextFrame,
    mut fetch: ResMut<Fetch>,
    mut live: ResMut<Live>,
    mut navigator: Navigator,
    mut typesetter: ResMut<Press>,
    mut scrolls: ResMut<Scrolls>,
    mut selected: ResMut<Selected>,
    mut steering: ResMut<Steering>,
    mut toast: ResMut<Toast>,
    find: Res<Find>,
    find_query: Res<FindQuery>,
    keys: Query<&SourceKey>,
    layout: Res<Layout>,
    screen: Res<Screen>,
    time: Res<Time>,
) {
    let top = layout.outermost(Direction::Earlier).and_then(|slot| keys.get(slot.entity).ok());
    while let Some(result) = fetch.collect(&live.stream) {
        let (update, cursor) = match result {
            Ok(event) => event,
            Err(error) => {
                (live.is_down, live.refusal) = (navigator.replay.is_none(), None);
                if let Some(replay) = &mut navigator.replay.0 {
                    (replay.playing, replay.seeking) = (false, false);
                    toast.show(error.message, time.elapsed());
                }
                return back_off(&mut live, time.elapsed());
            }
        };
        if !cursor.is_empty() {
            live.cursor = Some(cursor);
        }
        // The server may have been restarted with other transcripts.
        if std::mem::take(&mut live.is_down) {
            next_frame.act(Action::RefreshList);
        }
        let was_refused = live.refusal.take().is_some();
        live.has_news |= matches!(update, Update::Snapshot(_) | Update::Rows(_) | Update::Delta(_))
            && navigator.ring.latest().is_some();

        let is_in_step = match update {
            Update::Opened => true,
            Update::Refused(error) => {
                if let Some(replay) = &mut navigator.replay.0 {
                    (replay.playing, replay.seeking) = (false, false);
                    toast.show(error.message, time.elapsed());
                } else if error.code == ErrorCode::Timeout {
                    live.is_down = true;
                } else {
                    live.refusal = Some(error);
                    if !was_refused {
                        next_frame.act(Action::RefreshList);
                    }
                }
                return back_off(&mut live, time.elapsed());
            }
            Update::Replaced => {
                navigator.read_again(&screen);
                // An image is known by its place, where there may now be another.
                typesetter.forget_textures();
                (selected.0, live.undone) = (None, Some(Vec::new()));
                if find.open {
                    next_frame.act(Action::Edit(Field::Find, find_query.q.clone()));
                }
                next_frame.act(Action::RefreshList);
                true
            }
            Update::Snapshot(page) => navigator.take_snapshot(&page, top),
            Update::Rows(page) => {
                navigator.change(&page.object.id, top, |rows, room| rows.splice(&page, room))
            }
            Update::Delta(delta) => {
                navigator.change(&delta.object_id, top, |rows, room| rows.append(&delta, room))
            }
            Update::Undone(spans) => {
                live.undone = Some(spans);
                true
            }
            Update::Status(status) => {
                steering.status = Some(status);
                true
            }
            Update::Replay(progress) => {
                live.stream.take_if(|_| progress.last);
                navigator.replay.iter_mut().for_each(|replay| replay.advance(progress.clone()));
                scrolls.rewind(Replaying::SCROLL);
                true
            }
            Update::List => {
                next_frame.act(Action::RefreshList);
                true
            }
        };
        if !is_in_step && navigator.replay.is_none() {
            live.cursor = None;
            return back_off(&mut live, time.elapsed());
        }
    }
}

/// Ends the stream and sets a time for the next, later with each failure in a row.
fn back_off(live: &mut Live, now: Duration) {
    live.stream = None;
    let was_healthy = now > live.opened_at + 4 * SLOWEST_RETRY;
    live.failures = if was_healthy { 1 } else { live.failures.saturating_add(1) };
    live.retry_at = now + (FIRST_RETRY * (1 << (live.failures - 1).min(8))).min(SLOWEST_RETRY);
}

impl Navigator<'_> {
    /// Replaces every held row, by asking once more for the place where the reader is or is going.
    fn read_again(&mut self, screen: &Screen) {
        let visit = |destination| Intent::Visit { destination, lead_in: 0 };
        let here = match self.position.clone() {
            Position::Following => Intent::Tail,
            Position::Arriving(destination) => visit(destination),
            Position::At(anchor) => visit(Destination {
                object: anchor.key.object_id,
                row: anchor.key.raw_start,
                landing: Landing::Line { spot: anchor.spot, y: screen.css(anchor.y) },
            }),
        };
        let jump = self.navigation.awaited().filter(|intent| intent.is_jump()).cloned();
        self.navigation.start_epoch();
        self.navigation.want(jump.unwrap_or(here));
    }

    fn take_snapshot(&mut self, page: &HeldPage, top: Option<&SourceKey>) -> bool {
        if self.replay.0.as_ref().is_some_and(|replay| !replay.keeps_place) {
            self.ring.show_tail(page);
            self.arrive(Position::Following);
            return true;
        }
        self.ring.remember_tail(page);
        let spare_rows = self.spare_rows(top);
        let [_, viewed] =
            self.ring.change(&page.object.id, spare_rows, |rows, room| rows.splice(page, room));
        if viewed != Splice::AtEnd && *self.position == Position::Following {
            self.ring.show_tail(page);
            self.navigation.read_ahead = Ends::both(ReadAhead::Fill);
        } else if viewed != Splice::AtEnd {
            self.navigation.read_ahead.newer = ReadAhead::Ahead;
        }
        true
    }

    /// Changes both windows. Tells whether the latest one still agrees with the stream.
    fn change(
        &mut self,
        object: &ObjectId,
        top: Option<&SourceKey>,
        change: impl Fn(&mut RowWindow, Room) -> Splice,
    ) -> bool {
        let spare_rows = self.spare_rows(top);
        let [latest, viewed] = self.ring.change(object, spare_rows, change);
        if viewed == Splice::Apart
            && latest != Splice::Apart
            && *self.position == Position::Following
        {
            self.ring.swap_to_latest();
        }
        latest != Splice::Apart
    }

    /// The rows above the screen, which may give way to new ones.
    fn spare_rows(&self, top: Option<&SourceKey>) -> usize {
        let kept = top.filter(|_| *self.position != Position::Following);
        kept.and_then(|key| self.ring.index_of(key)).unwrap_or(usize::MAX)
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut live: ResMut<Live>,
    mut wake: ResMut<Wake>,
    is_hidden: Res<TabHidden>,
    navigation: Res<Navigation>,
    position: Res<Position>,
    replay: Res<Replay>,
    ring: Res<Ring>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    live.has_news &= *position != Position::Following;
    // A tail page names the cursor to go on from, which saves a snapshot.
    let has_rows = ring.viewed().is_some() && navigation.awaited() != Some(&Intent::Tail);
    let is_wanted = has_rows && live.stream.is_none() && !is_hidden.0 && replay.is_none();
    let Some(session) = transcript.id.clone().filter(|_| is_wanted) else { return };
    if time.elapsed() < live.retry_at {
        return wake.at(live.retry_at);
    }
    let query = StreamQuery { cursor: live.cursor.clone() };
    live.stream = Some(fetch.send(FollowTranscript(session, query)));
    live.opened_at = time.elapsed();
}
