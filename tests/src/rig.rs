//! The viewer, its backend and a manual clock.

use std::{fmt::Write, time::Duration};

use ringside_components::{
    fetch::{Dispatch, Request, Ticket},
    row::{Body, SourceKey},
    screen::Screen,
    view::Preferences,
};
use ringside_protocol::{LiveEvent, Page, PageQuery};
use ringside_typeset::Size;
use ringside_viewer::{RowState, State, Viewer, wire};

use crate::{Backend, Log, canvas::Canvas, invariants};

/// The time between frames.
pub const FRAME: Duration = Duration::from_millis(16);
/// A laptop's window.
pub const DESKTOP: Screen = screen(1280.0, 800.0, 1.0);
/// A phone's.
pub const PHONE: Screen = screen(390.0, 760.0, 2.0);

/// A dark screen of this many CSS pixels.
pub const fn screen(width: f32, height: f32, pixel_ratio: f32) -> Screen {
    let size = Size::new((width * pixel_ratio) as i32, (height * pixel_ratio) as i32);
    Screen { size, pixel_ratio, prefers_light: false, reduced_motion: false }
}

/// The whole product, under a test's control.
pub struct Rig {
    /// The app.
    pub viewer: Viewer,
    /// The server.
    pub backend: Backend,
    /// The requests that have been sent and not yet answered, oldest first.
    pub pending: Vec<(Ticket, Request)>,
    /// The requests whose answers the viewer has said it no longer wants.
    pub aborted: Vec<Ticket>,
    /// The open stream. Tests say what comes down it.
    pub stream: Option<(Ticket, Request)>,
    /// What the last frame showed.
    pub state: State,
    /// The time.
    pub now: Duration,
    /// When the viewer next wants a frame.
    wake: Option<Duration>,
    canvas: Canvas,
}

impl Rig {
    /// A viewer that has run one frame, and has had no answer.
    pub fn starting(backend: Backend, screen: Screen) -> Self {
        let mut viewer = Viewer::new(screen, Preferences::default());
        let (state, canvas) = (viewer.state(), Canvas::default());
        let (pending, aborted, stream, now, wake) = Default::default();
        let mut rig = Self { viewer, backend, pending, aborted, stream, state, now, wake, canvas };
        rig.frame();
        rig
    }

    /// A viewer at rest at the end of the most recent of these files.
    pub fn serving(files: &[(&str, &str)], screen: Screen) -> Self {
        let mut rig = Self::starting(Backend::serving(files), screen);
        rig.settle();
        rig
    }

    /// A viewer at rest at the end of a log, which is served as `log.jsonl`.
    pub fn open(log: &Log, screen: Screen) -> Self {
        Self::serving(&[("log.jsonl", &log.text)], screen)
    }

    /// Runs one frame. Its requests stay pending.
    pub fn frame(&mut self) -> &State {
        self.now += FRAME;
        self.wake = self.viewer.frame(self.now);
        for dispatch in self.viewer.take_dispatches() {
            match dispatch {
                Dispatch::Send(ticket, request) if request.is_stream() => {
                    assert!(
                        self.stream.replace((ticket, request)).is_none(),
                        "two streams are open"
                    );
                }
                Dispatch::Send(ticket, request) => self.pending.push((ticket, request)),
                // Aborting a request may come too late, so its answer is delivered all the same.
                Dispatch::Abort(ticket) => {
                    self.stream.take_if(|(open, _)| *open == ticket);
                    self.aborted.push(ticket);
                }
            }
        }
        self.canvas.update_textures(&mut self.viewer.picture());
        self.state = self.viewer.state();
        invariants::check(&self.state, &self.pending);
        &self.state
    }

    /// Whether the last frame asked for another.
    pub fn is_awake(&self) -> bool {
        self.wake.is_some()
    }

    /// How long it is until the frame that the last one asked for.
    pub fn sleep(&self) -> Option<Duration> {
        self.wake
    }

    /// Delivers the answer to every pending request.
    pub fn answer(&mut self) {
        for (ticket, request) in self.pending.drain(..) {
            self.viewer.deliver(ticket, self.backend.answer(&request));
        }
    }

    /// Sends an event down the stream, and tells whether the viewer took it.
    pub fn emit(&mut self, event: &LiveEvent) -> bool {
        let (ticket, _) = self.stream.as_ref().expect("a stream should be open");
        let data = serde_json::to_string(event).unwrap();
        self.viewer
            .deliver_event(*ticket, &data, &format!("after-{}", self.now.as_millis()))
            .is_ok()
    }

    /// Ends the stream, as a dropped link does.
    pub fn drop_stream(&mut self) {
        let (ticket, _) = self.stream.take().expect("a stream should be open");
        self.viewer.deliver(ticket, Err(wire::failure("The link is down.")));
    }

    /// The page that the server gives now for the open transcript.
    pub fn page(&self, query: PageQuery) -> Page {
        self.backend.page(self.state.session_id.as_ref().unwrap(), query)
    }

    /// Fails every pending request.
    pub fn fail(&mut self) {
        for (ticket, _) in self.pending.drain(..) {
            self.viewer.deliver(ticket, Err(wire::failure("The link is down.")));
        }
    }

    /// Runs frames and answers requests until the viewer asks for nothing more.
    pub fn settle(&mut self) -> &State {
        for _ in 0..2000 {
            self.answer();
            self.frame();
            if self.wake.is_none() && self.pending.is_empty() {
                return &self.state;
            }
            if self.pending.is_empty() {
                self.now += self.wake.unwrap_or_default();
            }
        }
        panic!("the viewer never came to rest");
    }

    /// How far the text on screen has moved down since `before`, judged by a row in both.
    pub fn moved_since(&self, before: &State) -> f64 {
        let then = |row: &RowState| before.rows.iter().find(|old| old.key == row.key);
        let moved = self.state.rows.iter().find_map(|row| Some(row.top - then(row)?.top));
        let keys = |state: &State| state.rows.iter().map(|row| row.key.clone()).collect::<Vec<_>>();
        moved.unwrap_or_else(|| {
            panic!("the screen went from {:?} to {:?}", keys(before), keys(&self.state))
        })
    }

    /// Whether a row on screen has this text in it.
    pub fn shows(&self, text: &str) -> bool {
        self.state.rows.iter().any(|row| row.text.contains(text))
    }

    /// What a screen reader hears of the controls and statuses whose names start so, top first.
    pub fn labels(&mut self, prefix: &str) -> Vec<String> {
        let controls = self.viewer.mirror().controls.into_iter();
        controls.filter(|it| it.name.starts_with(prefix)).map(|it| it.label).collect()
    }

    /// The numbers of the checkpoints on screen.
    pub fn checkpoints(&self) -> Vec<usize> {
        let number = |row: &RowState| row.text.strip_prefix("checkpoint ")?.parse().ok();
        self.state.rows.iter().filter_map(number).collect()
    }

    /// The controls and every line of the visible rows, as text.
    pub fn dump(&mut self) -> String {
        let mut dump = String::new();
        for (name, at) in &self.state.controls {
            let name = name.split(':').next().unwrap_or(name);
            writeln!(dump, "{name}: {}×{} at {},{}", at.width, at.height, at.x, at.y).unwrap();
        }
        let world = self.viewer.world();
        let mut bodies = world.query::<(&SourceKey, &Body)>();
        for RowState { key, role, top, height, .. } in &self.state.rows {
            let (_, body) = bodies.iter(world).find(|(held, _)| *held == key).unwrap();
            let (start, end, lines) = (key.raw_start, key.raw_end, body.dump());
            write!(dump, "\n{role:?} {start}..{end} at {top}, {height} high\n{lines}").unwrap();
        }
        dump
    }

    /// Draws the last frame and compares it with `tests/headless/pictures/NAME.png`.
    pub fn assert_picture(&mut self, name: &str) {
        self.canvas.draw(&self.viewer.picture()).assert_matches(name);
    }

    /// Loses every texture, as a graphics context can.
    pub fn lose_textures(&mut self) {
        self.canvas = Canvas::default();
        self.viewer.forget_textures();
    }

    /// The pixels of the last frame, row by row.
    pub fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.canvas.draw(&self.viewer.picture()).pixels
    }
}
