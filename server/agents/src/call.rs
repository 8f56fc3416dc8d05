//! A spoken conversation, as two channels that go past the workspace. Nothing on them is captured.

use ringside_protocol::{Played, VoiceEvent};
use tokio::sync::mpsc::{Receiver, Sender, channel};

/// A few seconds, which covers the change to a new connection.
const MESSAGES_FROM_USER: usize = 256;
/// The service speaks faster than it is played, so this must hold most of a reply.
const MESSAGES_TO_USER: usize = 2048;

/// What the user's page sends.
#[derive(Debug)]
pub enum FromUser {
    /// Samples from the microphone.
    Sound(Vec<u8>),
    /// A reply was cut off.
    Played(Played),
}

/// What is sent to it.
#[derive(Debug, PartialEq)]
pub enum ToUser {
    /// Samples to play.
    Sound(Vec<u8>),
    /// Anything else.
    Event(VoiceEvent),
}

/// The agent's end of a spoken conversation, which lasts until either end is dropped.
#[derive(Debug)]
pub struct Call {
    pub(crate) from_user: Receiver<FromUser>,
    to_user: Sender<ToUser>,
}

impl Call {
    /// A call, and the user's ends of it.
    pub fn open() -> (Self, Sender<FromUser>, Receiver<ToUser>) {
        let (microphone, from_user) = channel(MESSAGES_FROM_USER);
        let (to_user, speaker) = channel(MESSAGES_TO_USER);
        (Self { from_user, to_user }, microphone, speaker)
    }

    /// False if the user has gone, or is too far behind.
    pub(crate) fn send(&self, message: ToUser) -> bool {
        self.to_user.try_send(message).is_ok()
    }

    /// Ends it, and tells the user why.
    pub fn end(self, reason: &str) {
        self.send(ToUser::Event(VoiceEvent::Ended { reason: reason.into() }));
    }
}
