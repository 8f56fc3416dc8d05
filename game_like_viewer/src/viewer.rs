//! The app and its host's handle on it.

use std::time::Duration;

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use ringside_components::{
    action::Action,
    bookmarks::BookmarkAction,
    control::{ControlKind, Controls},
    direction::Direction,
    embedding::Features,
    fetch::{Dispatch, Fetch, RequestResult, Ticket},
    find::Find,
    gesture::{Gesture, PointerState},
    home::{HomeAction, HomeVisit},
    host::{Effect, Effects, Wake},
    input::{Field, Input, Inputs},
    keymap::KeyPress,
    layout::Layout,
    live::{CachedTail, Live},
    replay::Replay,
    ring::Ring,
    route::Route,
    row::Press,
    screen::{CssPoint, CssVector, Screen, Viewport},
    scroll::Scrolled,
    selection::Selected,
    steering::SteerAction,
    transcript::OpenTranscript,
    usage::Usage,
    view::{Overlay, Preferences},
};
use ringside_protocol::ApiError;
use ringside_typeset::SystemFonts;

use crate::{
    HostPage, Mirror, Picture, State, chrome, host_page, mirror, picture, state, widget,
    wire::{self, StoredTail},
};

/// Enough of a transcript's end to fill a screen, and little enough for `localStorage`.
const CACHED_BYTES: usize = 256 << 10;

/// The viewer, without a window, a GPU or a network.
pub struct Viewer {
    app: App,
    frames: u64,
}

impl Viewer {
    /// A viewer that shows Home or the most recent transcript, as the server says, unless it is told to go elsewhere first.
    pub fn new(screen: Screen, preferences: Preferences) -> Self {
        // One schedule is all that a frame needs, so Bevy's others are not even created.
        let mut app = App::empty();
        app.main_mut().update_schedule = Some(Update.intern());
        app.insert_resource(screen).insert_resource(preferences).add_plugins((
            ringside_systems::plugin,
            widget::plugin,
            chrome::plugin,
            picture::plugin,
        ));
        Self { app, frames: 0 }
    }

    /// The ECS world, for hosts that add to it or inspect it.
    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Reports a change of the canvas or of the system's settings.
    pub fn set_screen(&mut self, screen: Screen) {
        self.world().resource_mut::<Screen>().set_if_neq(screen);
    }

    /// Says how many minutes local time is ahead of UTC at a given millisecond.
    pub fn set_utc_offset(&mut self, offset_at: fn(i64) -> i32) {
        self.world().resource_mut::<Press>().set_utc_offset(offset_at);
    }

    /// Names the reader's time zone as the IANA database does, so that usage is added up by their days.
    pub fn set_time_zone(&mut self, name: Option<String>) {
        self.world().resource_mut::<Usage>().time_zone = name;
    }

    /// Says how to tell the present moment, in milliseconds since the Unix epoch.
    pub fn set_clock(&mut self, now: fn() -> i64) {
        self.world().resource_mut::<Press>().set_clock(now);
    }

    /// Lets the host draw the scripts that no bundled font has.
    pub fn set_system_fonts(&mut self, fonts: SystemFonts) {
        self.world().resource_mut::<Press>().set_system_fonts(fonts);
    }

    /// Queues an event for the next frame.
    pub fn input(&mut self, input: Input) {
        self.world().resource_mut::<Inputs>().push(input);
    }

    /// Queues a turn of the wheel. Tells whether the viewer [`claims`](Self::claims) it.
    pub fn wheel(&mut self, at: CssPoint, delta: CssVector) -> bool {
        self.input(Input::Wheel { at, delta });
        self.claims(at, delta)
    }

    /// Whether the viewer has a use for a scroll from a point. At an end of the transcript, the host
    /// may scroll itself instead.
    pub fn claims(&self, at: CssPoint, delta: CssVector) -> bool {
        let world = self.app.world();
        let end = if delta.y < 0.0 { Direction::Earlier } else { Direction::Newer };
        let viewport = world.resource::<Viewport>();
        let is_at_end = world.resource::<Ring>().reaches(end)
            && world.resource::<Layout>().gap(end, viewport) >= viewport.room(end);
        let is_on_rows = world.resource::<Controls>().scrolled_at(at) == Some(Scrolled::Rows);
        let is_selecting = matches!(world.resource::<PointerState>().gesture, Gesture::Selecting);
        is_selecting || !(is_at_end && is_on_rows && delta.y.abs() >= delta.x.abs())
    }

    /// Whether an event that waits for the next frame could make a jump.
    pub fn may_jump(&self) -> bool {
        let inputs = self.app.world().resource::<Inputs>();
        inputs.iter().any(|input| !matches!(input, Input::Wheel { .. }))
    }

    /// Queues an action for the next frame.
    pub fn act(&mut self, action: Action) {
        self.input(Input::Act(action));
    }

    /// Queues a key press. Tells whether it is the viewer's; if not, the host should let it be.
    pub fn key(&mut self, press: &KeyPress) -> bool {
        let is_on_home = self.app.world().resource::<HomeVisit>().shows_list();
        let typed = press.typed().filter(|_| is_on_home).map(|it| HomeAction::Append(it).into());
        let action = typed.or_else(|| press.action()).filter(|action| self.has_use_for(action));
        action.map(|action| self.act(action)).is_some()
    }

    /// Queues a key press on the [`Mirror`]'s list of that name. Tells whether it moves the list.
    pub fn key_in_list(&mut self, name: &str, press: &KeyPress) -> bool {
        let controls = self.app.world().resource::<Controls>();
        let list = controls.reachable().iter().find_map(|control| match control.kind {
            ControlKind::Scroller { key, .. } if control.name == name => Some(key),
            _ => None,
        });
        let action = list.zip(press.action()).and_then(|(list, action)| list.redirect(&action));
        action.map(|action| self.act(action)).is_some()
    }

    fn has_use_for(&self, action: &Action) -> bool {
        let world = self.app.world();
        let features = world.resource::<Features>();
        match action {
            // Letters that miss a dialog's field must not act on what lies behind it.
            _ if world.resource::<Overlay>().field().is_some() => {
                matches!(
                    action,
                    Action::Dismiss
                        | Action::Rename
                        | Action::Choose(_)
                        | Action::Steer(SteerAction::SaveEdit)
                        | Action::Bookmark(BookmarkAction::Save)
                )
            }
            // A page that embeds the viewer may want these keys for itself.
            Action::Dismiss if !features.has_list => {
                *world.resource::<Overlay>() != Overlay::None
                    || world.resource::<Find>().open
                    || world.resource::<Selected>().is_some()
            }
            Action::Home(HomeAction::Choose) => {
                world.resource::<HomeVisit>().shows_list()
                    && *world.resource::<Overlay>() == Overlay::None
            }
            Action::Focus(Field::Composer) => {
                world.resource::<OpenTranscript>().steered_through().is_some()
            }
            _ => features.offers(action),
        }
    }

    /// Queues a click on the [`Mirror`]'s control of that name.
    pub fn activate(&mut self, name: &str) {
        let control = self.mirror().into_controls().find(|control| control.name == name);
        if let Some(action) = control.and_then(|control| control.action) {
            self.act(action);
        }
    }

    /// Queues a move of the slider of that name to a value from 0 to 1.
    pub fn slide(&mut self, name: &str, value: f32) {
        let controls = self.app.world().resource::<Controls>();
        let control = controls.iter().find(|control| control.name == name);
        if let Some(ControlKind::Slider(slider)) = control.map(|control| &control.kind) {
            self.act(slider.seek(value.clamp(0.0, 1.0)));
        }
    }

    /// Queues the move to what a URL fragment names. One that makes no sense names nothing.
    pub fn go_to_address(&mut self, fragment: &str) {
        self.act(Action::Restore(Route::from_fragment(fragment)));
    }

    /// Runs one frame at `now`, on any steady clock. Gives the time until it needs another.
    pub fn frame(&mut self, now: Duration) -> Option<Duration> {
        let mut time = self.world().resource_mut::<Time>();
        let now = now.max(time.elapsed());
        time.advance_to(now);
        self.app.update();
        self.frames += 1;
        self.world().resource_mut::<Wake>().0.take().map(|wake| wake.saturating_sub(now))
    }

    /// What the last frame drew.
    pub fn picture(&mut self) -> Mut<'_, Picture> {
        self.world().resource_mut()
    }

    /// Starts over with empty textures, as after the loss of a graphics context. Nothing moves.
    pub fn forget_textures(&mut self) {
        self.world().resource_mut::<Press>().forget_textures();
    }

    /// The requests that the host should now send or abort.
    pub fn take_dispatches(&mut self) -> Vec<Dispatch> {
        self.world().resource_mut::<Fetch>().take_outbox()
    }

    /// Queues the result of a request for the next frame.
    pub fn deliver(&mut self, ticket: Ticket, result: RequestResult) {
        self.world().resource_mut::<Fetch>().deliver(ticket, result);
    }

    /// Queues the data of one event of a stream. Tells whether that calls for a frame. After an
    /// error, the host should end the stream and [`deliver`](Self::deliver) the error.
    pub fn deliver_event(
        &mut self,
        ticket: Ticket,
        data: &str,
        id: &str,
    ) -> Result<bool, ApiError> {
        let Some(update) = wire::decode_event(data)? else { return Ok(false) };
        let fits =
            self.world().resource_mut::<Fetch>().offer(ticket, update, id.to_owned(), data.len());
        if fits { Ok(true) } else { Err(wire::failure("The viewer fell behind the stream.")) }
    }

    /// The end of the open transcript, for the host to keep until its next start.
    pub fn tail_to_cache(&self) -> Option<String> {
        let world = self.app.world();
        let is_refused = world.resource::<Live>().refusal.is_some();
        let session = world.resource::<OpenTranscript>().id.clone().filter(|_| !is_refused)?;
        let latest =
            world.resource::<Ring>().latest().filter(|_| world.resource::<Replay>().is_none())?;
        serde_json::to_string(&StoredTail { session, page: latest.last_page(CACHED_BYTES).into() })
            .ok()
    }

    /// Takes back what [`tail_to_cache`](Self::tail_to_cache) gave, before the first frame.
    pub fn use_cached_tail(&mut self, stored: &str) {
        let tail = StoredTail::decode(stored).map(|tail| (tail.session, tail.page.into()));
        self.world().insert_resource(CachedTail(tail));
    }

    /// What the host should now do.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.world().resource_mut::<Effects>())
    }

    /// How the page around the canvas should be.
    pub fn host_page(&mut self) -> HostPage {
        self.query(host_page::read)
    }

    /// The URL fragment that returns to this place, unless the viewer is between places.
    pub fn address(&mut self) -> Option<String> {
        self.query(host_page::route).as_ref().map(Route::to_fragment)
    }

    /// What a screen reader should find.
    pub fn mirror(&mut self) -> Mirror {
        self.query(mirror::read)
    }

    /// What is on screen.
    pub fn state(&mut self) -> State {
        let mut state = self.query(state::read);
        state.stats.frames = self.frames;
        state
    }

    /// The selected text.
    pub fn selected_text(&mut self) -> String {
        self.query(ringside_systems::selected_text)
    }

    fn query<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M> + 'static) -> T {
        self.world().run_system_cached(system).expect("the plugins add every resource")
    }
}
