//! The lines between Ringside and the agent, captured as they pass.
//!
//! Capturing here keeps the messages whole and in their true order, and holds the agent up while
//! the reports are not being read.

use std::{
    io,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use agent_client_protocol::{Client, ConnectTo, Lines};
use futures_util::{StreamExt, TryStreamExt, sink};
use ringside_model::json::{Json, JsonBuf};
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStdin, ChildStdout},
    sync::watch,
};
use tokio_util::codec::{FramedRead, LinesCodec};

use super::{permission::KnownCalls, settings::Settings};
use crate::{adapters::link::Reporter, reducers::acp::Acp};

/// Far above what is captured of a line, since a longer one ends the connection.
const LINE_BYTES: usize = 64 << 20;

pub struct Recorder {
    reporter: Reporter,
    /// Set by the first prompt. What comes before is set-up, or a loaded session's old rows.
    session: OnceLock<String>,
    prompt_written: AtomicBool,
    calls: Mutex<KnownCalls>,
    pub settings: watch::Sender<Settings>,
}

impl Recorder {
    pub fn new(reporter: Reporter) -> Arc<Self> {
        let (session, prompt_written, calls, settings) = Default::default();
        Arc::new(Self { reporter, session, prompt_written, calls, settings })
    }

    /// A call with all that the agent has said of it.
    pub fn complete(&self, call: Json) -> JsonBuf {
        self.calls().complete(call)
    }

    fn calls(&self) -> MutexGuard<'_, KnownCalls> {
        ringside_model::sync::lock(&self.calls)
    }

    /// Whether a prompt has gone to the agent since this was last asked.
    pub fn take_prompt_written(&self) -> bool {
        self.prompt_written.swap(false, Ordering::Relaxed)
    }

    pub fn transport(
        self: &Arc<Self>,
        input: ChildStdin,
        output: ChildStdout,
    ) -> impl ConnectTo<Client> + use<> {
        let outgoing =
            sink::unfold((input, self.clone()), |(mut input, recorder), line: String| async move {
                input.write_all(format!("{line}\n").as_bytes()).await?;
                recorder.sent(serde_json::from_str(&line)?).await;
                io::Result::Ok((input, recorder))
            });
        let recorder = self.clone();
        let incoming = FramedRead::new(output, LinesCodec::new_with_max_length(LINE_BYTES))
            .map_err(io::Error::other)
            .try_filter_map(move |line| recorder.clone().received(line));
        Lines::new(Box::pin(outgoing), incoming.boxed())
    }

    async fn sent(&self, message: JsonBuf) {
        if message.get("method") == "session/prompt" {
            self.session.get_or_init(|| message.get("params").get("sessionId").to_text());
            self.prompt_written.store(true, Ordering::Relaxed);
        }
        self.capture(message).await;
    }

    /// Passes a line on, unless it is a stray one such as a banner.
    async fn received(self: Arc<Self>, line: String) -> io::Result<Option<String>> {
        let parsed = JsonBuf::parse(line.as_bytes()).ok();
        let Some(message) = parsed.filter(|message| message.view().is_object()) else {
            return Ok(None);
        };
        // Written anew, since the parser behind this one is stricter.
        let line = message.view().source().to_owned();
        self.calls().note(message.get("params").get("update"));
        self.settings.send_if_modified(|settings| settings.note(message.view()));
        self.reporter.room().await;
        self.capture(message).await;
        Ok(Some(line))
    }

    async fn capture(&self, message: JsonBuf) {
        let about = message.get("params").get("sessionId").as_str().map(String::from);
        if let Some(session) = self.session.get().filter(|it| about.is_none_or(|id| id == **it)) {
            self.reporter.capture::<Acp>(session, message).await;
        }
    }
}
