//! The viewport in someone else's app: as a Bevy plugin, and with parts left out.

use std::sync::mpsc::{self, Receiver};

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use ringside_components::{
    action::Action,
    embedding::{Colors, Features},
    fetch::Request,
    input::{Input, Inputs},
    keymap::KeyPress,
    live::Update,
    navigation::Navigation,
    screen::CssVector,
};
use ringside_protocol::Delta;
use ringside_systems::{Reply, Rows, ViewportPlugin};
use ringside_tests::{Backend, DESKTOP, Log, Rig};

/// A bare app whose transport hands each request to the test.
struct Host {
    app: App,
    backend: Backend,
    requests: Receiver<(Request, Reply)>,
    stream: Option<Reply>,
}

impl Host {
    fn new() -> Self {
        let Rig { backend, state, .. } = Rig::open(&crate::long_log(), DESKTOP);
        let (sender, requests) = mpsc::channel();
        let transport = move |request, reply| drop(sender.send((request, reply)));
        let mut app = App::new();
        app.add_plugins(ViewportPlugin::new(state.session_id.unwrap(), transport));
        let mut host = Self { app, backend, requests, stream: None };
        host.serve();
        host
    }

    /// Runs some frames, and answers from another thread.
    fn serve(&mut self) {
        for _ in 0..8 {
            self.app.update();
            for (request, reply) in self.requests.try_iter() {
                if let Request::Stream(..) = request {
                    self.stream = Some(reply);
                } else {
                    let outcome = self.backend.answer(&request);
                    std::thread::spawn(|| reply.answer(outcome)).join().unwrap();
                }
            }
        }
    }

    fn act(&mut self, action: Action) {
        self.app.world_mut().resource_mut::<Inputs>().push(Input::Act(action));
        self.app.update();
    }

    fn read<T: 'static>(&mut self, read: fn(Rows) -> T) -> T {
        self.app.world_mut().run_system_once(read).unwrap()
    }

    fn shows(&mut self, text: &str) -> bool {
        let texts = |rows: Rows| rows.visible().map(|(.., body)| body.row().text.clone()).collect();
        self.read::<Vec<String>>(texts).iter().any(|row| row.ends_with(text))
    }
}

#[test]
fn the_plugin_pages_and_follows_through_its_transport() {
    let mut host = Host::new();
    assert!(host.shows("checkpoint 295"));

    let delta = host.read(|rows| {
        let (_, key, body) = rows.visible().last().unwrap();
        let (object_id, offset) = (key.object_id.clone(), body.row().text.len());
        Delta { object_id, raw_start: key.raw_start, offset, text: " and more".to_owned() }
    });
    host.stream.as_ref().unwrap().update(Update::Delta(delta), String::new());
    host.serve();
    assert!(host.shows(" and more"));

    host.act(Action::Start);
    host.serve();
    assert!(host.shows("checkpoint 1"));
}

#[test]
fn a_reply_knows_when_it_is_unwanted_and_fails_when_it_is_dropped() {
    let mut host = Host::new();
    host.act(Action::Start);
    let (_, overtaken) = host.requests.try_recv().unwrap();
    assert!(overtaken.is_wanted());
    host.act(Action::Latest);
    assert!(!overtaken.is_wanted());
    drop(overtaken);
    host.serve();
    assert!(host.app.world().resource::<Navigation>().failure.is_none());

    host.act(Action::Start);
    drop(host.requests.try_recv().unwrap());
    host.app.update();
    assert!(host.app.world().resource::<Navigation>().failure.is_some());
}

#[test]
fn what_the_backend_lacks_has_no_control_and_no_key() {
    let mut rig = Rig::open(&Log::of_turns(9, 0), DESKTOP);
    rig.viewer.world().insert_resource(Features::NONE);
    let bare: Vec<_> = rig.settle().controls.keys().cloned().collect();
    assert_eq!(bare, ["archive", "help", "latest", "menu"]);
    let menu: Vec<_> = rig.click("menu").settle().controls.keys().cloned().collect();
    assert_eq!(menu, ["calls", "conversation", "keys", "showThinking", "showTools", "start"]);
    for key in ["/", "l", "i"] {
        assert!(!rig.viewer.key(&KeyPress { key: key.to_owned(), ..default() }));
    }
    let escape = KeyPress { key: "Escape".to_owned(), ..default() };
    assert!(rig.viewer.key(&escape));
    rig.settle();
    assert!(!rig.viewer.key(&escape), "with nothing to close, it is the host's");
}

#[test]
fn the_host_s_colours_reach_rows_and_chrome() {
    let mut rig = Rig::open(&Log::of_turns(9, 0), DESKTOP);
    let (ground, panel) = ([40, 0, 0, 255], [0, 40, 0, 255]);
    rig.viewer.world().insert_resource(Colors {
        ground: Some(ground),
        panel: Some(panel),
        ..default()
    });
    rig.settle();
    let pixels = rig.pixels();
    assert_eq!([pixels[0], pixels[1279]], [panel, ground]);
}

#[test]
fn the_wheel_is_the_host_s_at_either_end() {
    let mut rig = Rig::open(&Log::of_turns(9, 0), DESKTOP);
    let takes = |rig: &mut Rig, distance| {
        let is_taken = rig.viewer.wheel(rig.in_column(0.5, 0.5), CssVector::new(0.0, distance));
        rig.settle();
        is_taken
    };
    let turns = [50.0, -50.0, -9000.0, -50.0, 50.0].map(|distance| takes(&mut rig, distance));
    assert_eq!(turns, [false, true, true, false, true]);
}
