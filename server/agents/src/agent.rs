//! The handle of a running adapter, and the loop that keeps it connected.

use std::time::Duration;

use ringside_protocol::Prompt;
use tokio::{
    sync::{mpsc, oneshot},
    task::JoinHandle,
    time::{Instant, sleep},
};

use crate::{
    Call, Report,
    adapters::{Adapter, Command, Link, REPORT_CAPACITY, VoiceCommand},
};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(15);
/// A connection that lasts this long starts the retries afresh.
const STEADY: Duration = Duration::from_secs(60);
/// Time for the last commands once the handle is gone.
const GRACE: Duration = Duration::from_secs(2);

/// Steers one agent. Dropping it ends the adapter, after the commands already given.
#[derive(Debug)]
pub struct Agent {
    /// Unbounded so that whoever reads the reports can never be stuck giving a command.
    commands: mpsc::UnboundedSender<Command>,
    held: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

/// Stops an agent's turn from anywhere, without keeping the agent alive.
#[derive(Clone, Debug)]
pub struct Canceller(mpsc::WeakUnboundedSender<Command>);

impl Canceller {
    /// Stops the turn, if there is one.
    pub fn cancel(&self) {
        if let Some(commands) = self.0.upgrade() {
            _ = commands.send(Command::Cancel);
        }
    }
}

impl Agent {
    pub(crate) fn spawn(name: &str, adapter: impl Adapter) -> (Self, mpsc::Receiver<Report>) {
        let (commands, given) = mpsc::unbounded_channel();
        let (reporter, reports) = mpsc::channel(REPORT_CAPACITY);
        let (held, released) = oneshot::channel();
        let link = Link::new(name, given, reporter);
        let task = tokio::spawn(async move {
            tokio::select! {
                () = supervise(adapter, link) => {}
                () = async { _ = released.await; sleep(GRACE).await } => {}
            }
        });
        (Self { commands, held, task }, reports)
    }

    /// Begins a turn. An agent that is busy or down hands the prompt back.
    pub fn prompt(&self, prompt: Prompt) {
        _ = self.commands.send(Command::Prompt(prompt));
    }

    /// Stops the turn, if there is one.
    pub fn cancel(&self) {
        _ = self.commands.send(Command::Cancel);
    }

    /// A way to [`cancel`](Self::cancel) for those who cannot reach this handle.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.commands.downgrade())
    }

    /// Answers an ask, unless it is closed or has no such choice.
    pub fn answer(&self, ask: &str, choice: &str) {
        _ = self.commands.send(Command::Answer { ask: ask.into(), choice: choice.into() });
    }

    /// Answers an ask in the user's own words, if it takes them.
    pub fn reply(&self, ask: &str, text: &str) {
        _ = self.commands.send(Command::Reply { ask: ask.into(), text: text.into() });
    }

    /// Changes one of its settings.
    pub fn set(&self, setting: &str, value: &str) {
        _ = self.commands.send(Command::Set { setting: setting.into(), value: value.into() });
    }

    /// Begins a spoken conversation, in place of any other.
    pub fn talk(&self, call: Call) {
        _ = self.commands.send(Command::Voice(VoiceCommand::Talk(call)));
    }

    /// Answers a [`Report::Called`].
    pub fn function_output(&self, id: String, output: String) {
        _ = self.commands.send(Command::Voice(VoiceCommand::FunctionOutput { id, output }));
    }

    /// Gives a voice agent news to pass on.
    pub fn tell(&self, news: String) {
        _ = self.commands.send(Command::Voice(VoiceCommand::Tell(news)));
    }

    /// Ends the adapter and waits for that, for two seconds at most.
    pub async fn shut_down(self) {
        drop((self.commands, self.held));
        _ = self.task.await;
    }
}

async fn supervise<A: Adapter>(mut adapter: A, mut link: Link) {
    link.connecting().await;
    let mut delay = FIRST_RETRY;
    loop {
        let began = Instant::now();
        let Err(problem) = adapter.attend(&mut link).await else { return };
        link.down(problem, A::TURNS_OUTLIVE_CONNECTIONS).await;
        if began.elapsed() > STEADY {
            delay = FIRST_RETRY;
        }
        // Jitter, since every workspace loses the same agent at the same moment.
        let retry = Instant::now() + delay.mul_f32(0.75 + fastrand::f32() / 2.0);
        delay = LONGEST_RETRY.min(delay * 2);
        while let Ok(command) = tokio::time::timeout_at(retry, link.command()).await {
            match command {
                Some(Command::Prompt(prompt)) => link.report(Report::Undelivered(prompt)).await,
                Some(Command::Cancel) => link.abandon_turn().await,
                Some(Command::Voice(VoiceCommand::Talk(call))) => {
                    call.end("The voice agent is down. Try again in a moment.");
                }
                Some(_) => {}
                None => return,
            }
        }
    }
}
