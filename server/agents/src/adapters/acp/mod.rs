//! Any program that speaks the Agent Client Protocol on its standard input and output.

mod permission;
mod process;
mod wire;

use std::{collections::HashMap, future::pending, time::Duration};

use agent_client_protocol::{
    self as acp, Client, UntypedMessage,
    schema::ProtocolVersion,
    v1::{
        self,
        schema::{
            CancelNotification, ContentBlock, InitializeRequest, LoadSessionRequest,
            NewSessionRequest, PromptRequest, PromptResponse, RequestPermissionOutcome,
            RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
            SessionId, StopReason, TextContent,
        },
    },
};
use futures_util::{FutureExt, future::BoxFuture};
pub use process::Program;
use ringside_model::json::JsonBuf;
use tokio::{sync::mpsc, time::sleep};
use wire::Recorder;

use super::{Adapter, Command, Link, patiently};
use crate::{Bookmark, Problem, Report, TurnEnd, reducers::acp::complaint};

/// An agent that ignores Stop for this long is started anew.
const STOP_TIME: Duration = Duration::from_secs(20);

type Connection = v1::ConnectionTo<acp::Agent>;
type Responder = v1::Responder<RequestPermissionResponse>;

pub struct AcpAdapter {
    program: Program,
    /// Set by the first prompt: agents do not keep a session in which nothing was said.
    bookmark: Option<Bookmark>,
}

impl Adapter for AcpAdapter {
    async fn attend(&mut self, link: &mut Link) -> Result<(), Problem> {
        link.works_in(Some(&self.program.folder_name()), None).await;
        let (process, input, output) = self.program.spawn()?;
        let recorder = Recorder::new(link.reporter.clone());
        let (asker, requests) = mpsc::channel(1);
        let served = Client
            .v1()
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    asker.send((request, responder)).await.map_err(|_| acp::Error::internal_error())
                },
                acp::on_receive_request!(),
            )
            // Left unhandled, these would be queued for a handler that never comes.
            .on_receive_request(
                async |_: UntypedMessage, responder: v1::Responder<_>, _| {
                    responder.respond_with_error(acp::Error::method_not_found())
                },
                acp::on_receive_request!(),
            )
            .on_receive_notification(
                async |_: UntypedMessage, _| Ok(()),
                acp::on_receive_notification!(),
            )
            .connect_with(recorder.transport(input, output), async |connection: Connection| {
                Ok(self.serve(connection, requests, &recorder, link).await)
            })
            .await;
        if recorder.take_prompt_written() {
            link.prompt_shown();
        }
        let exit = process.exit().await;
        match served {
            Ok(Ok(())) => Ok(()),
            Ok(Err(Fault::Said(problem))) => Err(problem),
            Ok(Err(Fault::HungUp)) => Err(exit.unwrap_or(Problem::new("it closed its output"))),
            Err(error) => Err(exit.unwrap_or(Problem(describe(&error)))),
        }
    }
}

/// Why a connection ended early.
enum Fault {
    /// The process's exit has more to say.
    HungUp,
    Said(Problem),
}

impl From<acp::Error> for Fault {
    fn from(error: acp::Error) -> Self {
        if acp::is_incoming_transport_closed(&error) || acp::is_connection_terminated(&error) {
            Self::HungUp
        } else {
            Self::Said(Problem(describe(&error)))
        }
    }
}

impl AcpAdapter {
    pub fn new(program: Program, bookmark: Option<Bookmark>) -> Self {
        Self { program, bookmark }
    }

    async fn serve(
        &mut self,
        connection: Connection,
        mut requests: mpsc::Receiver<(RequestPermissionRequest, Responder)>,
        recorder: &Recorder,
        link: &mut Link,
    ) -> Result<(), Fault> {
        let opened = patiently(self.open_session(&connection).map(Ok)).await;
        let id = opened.map_err(Fault::Said)??;
        link.connected().await;
        if self.bookmark.take_if(|bookmark| *bookmark.session != *id.0).is_some() {
            link.notice("The agent starts afresh: it does not know what was said above.").await;
        }
        let (folder, mut modes) = (self.program.folder_name(), recorder.mode.subscribe());
        modes.mark_changed();
        link.rest(TurnEnd::Done).await;

        let (mut session, reporter) = (Session::new(connection, id), link.reporter.clone());
        loop {
            tokio::select! {
                biased;
                answer = &mut session.answer => {
                    let end = ending(answer)?;
                    recorder.take_prompt_written();
                    session.end_turn()?;
                    link.rest(end).await;
                }
                () = session.connection.incoming_closed() => return Err(Fault::HungUp),
                () = &mut session.stop_ignored => {
                    return Err(Fault::Said(Problem::new("it would not stop")));
                }
                Ok(()) = modes.changed() => {
                    let mode = modes.borrow().clone();
                    link.works_in(Some(&folder), mode.as_deref()).await;
                }
                command = link.command() => {
                    let Some(command) = command else { return Ok(()) };
                    if matches!(command, Command::Prompt(_)) && self.bookmark.is_none() {
                        let folder = Some(self.program.folder_name());
                        let bookmark = Bookmark { folder, ..Bookmark::of(&session.id.0) };
                        let bookmark = self.bookmark.insert(bookmark);
                        link.report(Report::Bookmark(bookmark.clone())).await;
                    }
                    session.obey(command, link).await?;
                }
                Some((request, responder)) = reporter.room().then(|()| requests.recv()) => {
                    session.ask(&request, responder, recorder, link).await?;
                }
            }
        }
    }

    /// The bookmarked session if the agent can load it, or else a new one.
    async fn open_session(&self, connection: &Connection) -> Result<SessionId, Fault> {
        let hello = InitializeRequest::new(ProtocolVersion::V1);
        let abilities = connection.send_request(hello).block_task().await?.agent_capabilities;
        let folder = &self.program.folder;
        // An agent goes on working in the folder that a loaded session began in.
        let began_here = |bookmark: &&Bookmark| bookmark.folder == Some(self.program.folder_name());
        if let Some(bookmark) = self.bookmark.as_ref().filter(began_here)
            && abilities.load_session
        {
            let id = SessionId::new(bookmark.session.clone());
            let load = LoadSessionRequest::new(id.clone(), folder);
            if connection.send_request(load).block_task().await.is_ok() {
                return Ok(id);
            }
        }
        Ok(connection.send_request(NewSessionRequest::new(folder)).block_task().await?.session_id)
    }
}

struct Session {
    connection: Connection,
    id: SessionId,
    /// The answer to the prompt. Between turns it never comes.
    answer: BoxFuture<'static, acp::Result<PromptResponse>>,
    stop_ignored: BoxFuture<'static, ()>,
    asks: HashMap<String, Responder>,
}

impl Session {
    fn new(connection: Connection, id: SessionId) -> Self {
        let (answer, stop_ignored) = (pending().boxed(), pending().boxed());
        Self { connection, id, answer, stop_ignored, asks: HashMap::new() }
    }

    async fn obey(&mut self, command: Command, link: &mut Link) -> acp::Result<()> {
        match command {
            Command::Prompt(prompt) => {
                if let Some(text) = link.begin_turn(prompt).await {
                    let content = vec![ContentBlock::Text(TextContent::new(text))];
                    let request = PromptRequest::new(self.id.clone(), content);
                    self.answer = self.connection.send_request(request).block_task().boxed();
                }
                Ok(())
            }
            Command::Cancel => {
                self.connection.send_notification(CancelNotification::new(self.id.clone()))?;
                self.stop_ignored = sleep(STOP_TIME).boxed();
                link.close_asks().await;
                self.dismiss_asks()
            }
            Command::Answer { ask, choice } => {
                link.close_ask(&ask).await;
                let outcome =
                    RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(choice));
                self.asks.remove(&ask).map_or(Ok(()), |responder| respond(responder, outcome))
            }
        }
    }

    async fn ask(
        &mut self,
        request: &RequestPermissionRequest,
        responder: Responder,
        recorder: &Recorder,
        link: &mut Link,
    ) -> acp::Result<()> {
        if link.is_stopping() {
            return respond(responder, RequestPermissionOutcome::Cancelled);
        }
        let call = recorder.complete(JsonBuf::of(&request.tool_call).view());
        let ask =
            link.ask(permission::describe(call.view(), JsonBuf::of(&request.options).view())).await;
        self.asks.insert(ask, responder);
        Ok(())
    }

    fn end_turn(&mut self) -> acp::Result<()> {
        (self.answer, self.stop_ignored) = (pending().boxed(), pending().boxed());
        self.dismiss_asks()
    }

    fn dismiss_asks(&mut self) -> acp::Result<()> {
        let mut responders = self.asks.drain().map(|(_, responder)| responder);
        responders.try_for_each(|it| respond(it, RequestPermissionOutcome::Cancelled))
    }
}

fn respond(responder: Responder, outcome: RequestPermissionOutcome) -> acp::Result<()> {
    responder.respond(RequestPermissionResponse::new(outcome))
}

fn ending(answer: acp::Result<PromptResponse>) -> Result<TurnEnd, Fault> {
    match answer.map_err(Fault::from) {
        Ok(response) if response.stop_reason == StopReason::Cancelled => Ok(TurnEnd::Cancelled),
        Ok(_) => Ok(TurnEnd::Done),
        Err(Fault::Said(Problem(message))) => Ok(TurnEnd::Failed(message)),
        Err(Fault::HungUp) => Err(Fault::HungUp),
    }
}

fn describe(error: &acp::Error) -> String {
    complaint(JsonBuf::of(error).view())
}
