//! The viewport as a plugin for any Bevy app, over any backend.

use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use bevy::prelude::*;
use ringside_components::{
    action::Action,
    embedding::Features,
    fetch::{Answer, Dispatch, Fetch, Request, RequestResult, Ticket},
    input::{Input, Inputs},
    live::Update as LiveUpdate,
    row::Press,
    screen::{Screen, Viewport},
};
use ringside_protocol::{ApiError, ErrorCode, SessionId};
use ringside_typeset::{FormulaSetter, Rect};

use crate::Phase;

/// Carries the viewport's requests to a backend.
pub trait Transport: Send + Sync + 'static {
    /// Starts a request. This is called inside a frame, so anything slow belongs on another thread.
    ///
    /// Only [`Request::Page`] must be answered. To refuse a request, drop its `reply`.
    fn send(&self, request: Request, reply: Reply);
}

impl<F: Fn(Request, Reply) + Send + Sync + 'static> Transport for F {
    fn send(&self, request: Request, reply: Reply) {
        self(request, reply);
    }
}

/// Shows one transcript, and reads it through a [`Transport`].
///
/// The app sets the [`Screen`] resource and queues [`Inputs`]. After each update, it copies
/// [`Press`]'s atlas patches into a texture and draws the quads of
/// [`RowScene`](ringside_components::row::RowScene). Answers are taken up by the next update.
///
/// The rows fill the screen. To confine them, set the [`Viewport`] in [`Phase::Arrange`].
///
/// `examples/million_rows.rs` is a whole program.
pub struct ViewportPlugin {
    transcript: SessionId,
    transport: Arc<dyn Transport>,
}

impl ViewportPlugin {
    /// Opens at the end of `transcript`, which each request to the transport names.
    pub fn new(transcript: impl Into<SessionId>, transport: impl Transport) -> Self {
        Self { transcript: transcript.into(), transport: Arc::new(transport) }
    }
}

impl Plugin for ViewportPlugin {
    fn build(&self, app: &mut App) {
        let (transport, mailbox) = (Arc::clone(&self.transport), Mailbox::default());
        app.insert_resource(Features::NONE)
            .insert_resource(Inputs(vec![Input::Act(Action::Open(self.transcript.clone()))]))
            .insert_resource(Dispatcher { transport, mailbox, under_way: Vec::new() })
            .add_plugins(crate::plugin)
            .add_systems(Update, (deliver, fill_screen).chain().before(Phase::Input))
            .add_systems(Update, dispatch.after(Phase::Finish));
        app.world_mut().resource_mut::<Press>().set_formulas(FormulaSetter::BUILT_IN);
    }
}

/// The way back for the answer to one request. It may be moved to any thread.
pub struct Reply {
    ticket: Ticket,
    mailbox: Mailbox,
    is_over: Arc<AtomicBool>,
    /// What is delivered when the reply is dropped.
    result: Option<RequestResult>,
}

impl Reply {
    /// Ends the request.
    pub fn answer(mut self, result: RequestResult) {
        self.result = Some(result);
    }

    /// Passes on one update of a [`Request::Stream`], with the cursor after it. The stream is open
    /// for as long as the reply is kept.
    pub fn update(&self, update: LiveUpdate, cursor: String) {
        self.mailbox.post(self.ticket, Ok(Answer::Update(update, cursor)));
    }

    /// Whether the viewport still waits. If not, the reply should be dropped soon, since the next
    /// page is not requested before that.
    pub fn is_wanted(&self) -> bool {
        !self.is_over.load(Ordering::Relaxed)
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let refusal = || Err(ApiError::new(ErrorCode::Unavailable, "The backend gave no answer."));
        self.mailbox.post(self.ticket, self.result.take().unwrap_or_else(refusal));
        self.is_over.store(true, Ordering::Relaxed);
    }
}

#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Vec<(Ticket, RequestResult)>>>);

impl Mailbox {
    fn post(&self, ticket: Ticket, result: RequestResult) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((ticket, result));
    }

    fn take(&self) -> Vec<(Ticket, RequestResult)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Resource)]
struct Dispatcher {
    transport: Arc<dyn Transport>,
    mailbox: Mailbox,
    under_way: Vec<(Ticket, Arc<AtomicBool>)>,
}

fn deliver(mut fetch: ResMut<Fetch>, dispatcher: Res<Dispatcher>) {
    for (ticket, result) in dispatcher.mailbox.take() {
        fetch.deliver(ticket, result);
    }
}

fn dispatch(mut dispatcher: ResMut<Dispatcher>, mut fetch: ResMut<Fetch>) {
    let Dispatcher { transport, mailbox, under_way } = &mut *dispatcher;
    for dispatch in fetch.take_outbox() {
        match dispatch {
            Dispatch::Send(ticket, request) => {
                let (mailbox, is_over) = (mailbox.clone(), Arc::default());
                under_way.push((ticket, Arc::clone(&is_over)));
                transport.send(request, Reply { ticket, mailbox, is_over, result: None });
            }
            Dispatch::Abort(ticket) => {
                if let Some((_, is_over)) = under_way.iter().find(|(sent, _)| *sent == ticket) {
                    is_over.store(true, Ordering::Relaxed);
                }
            }
        }
    }
    under_way.retain(|(_, is_over)| !is_over.load(Ordering::Relaxed));
}

fn fill_screen(mut viewport: ResMut<Viewport>, screen: Res<Screen>) {
    if screen.is_changed() {
        viewport.column = Rect::from_size(screen.size);
    }
}
