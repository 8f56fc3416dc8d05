//! Any program that speaks the Agent Client Protocol on its standard input and output.

mod form;
mod permission;
mod process;
mod session;
mod settings;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod wire;

use agent_client_protocol::{
    self as acp, Client, UntypedMessage,
    schema::ProtocolVersion,
    v1::schema::{
        AgentCapabilities, ClientCapabilities, ElicitationCapabilities,
        ElicitationFormCapabilities, InitializeRequest, LoadSessionRequest, NewSessionRequest,
        PromptResponse, ResumeSessionRequest, SessionId, StopReason,
    },
};
use futures_util::{FutureExt, StreamExt};
use ringside_model::json::{Json, JsonBuf};
use ringside_protocol::Abilities;
use tokio::sync::mpsc;

use self::{
    form::Form,
    process::Introduction,
    session::{Connection, Responder, Session},
    wire::Recorder,
};
pub use self::{permission::KnownCalls, process::Program};
use super::{Adapter, Command, Link, ask::AskDraft, patiently};
use crate::{Problem, Report, ResumePoint, TurnEnd, reducers::acp::complaint};

const PERMISSION: &str = "session/request_permission";

pub struct AcpAdapter {
    program: Program,
    /// The one that its sessions work in.
    folder: String,
    /// Set by the first prompt: agents do not keep a session in which nothing was said.
    resume_point: Option<ResumePoint>,
}

/// What a captured message asks of the user, if it does.
pub fn asked_in(message: Json, calls: &KnownCalls) -> Option<AskDraft> {
    let params = message.get("params");
    match &*message.get("method").text() {
        form::METHOD => Some(Form::new(params.into()).question()),
        PERMISSION => Some(permission::describe(
            calls.complete(params.get("toolCall")).view(),
            params.get("options"),
        )),
        _ => None,
    }
}

impl Adapter for AcpAdapter {
    async fn attend(&mut self, link: &mut Link) -> Result<(), Problem> {
        link.works_in(Some(&self.folder)).await;
        let (process, input, output) = self.program.spawn()?;
        let recorder = Recorder::new(link.reporter.clone());
        let (asker, requests) = mpsc::channel(1);
        let served = Client
            .v1()
            .on_receive_request(
                async move |request: UntypedMessage, responder: Responder, _| {
                    if ![PERMISSION, form::METHOD].contains(&request.method()) {
                        return responder.respond_with_error(acp::Error::method_not_found());
                    }
                    asker.send((request, responder)).await.map_err(|_| acp::Error::internal_error())
                },
                acp::on_receive_request!(),
            )
            // Left unhandled, these would be queued for a handler that never comes.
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
    pub fn new(
        program: Program,
        folder: Option<String>,
        resume_point: Option<ResumePoint>,
    ) -> Self {
        Self { folder: folder.unwrap_or_else(|| program.folder_name()), program, resume_point }
    }

    async fn serve(
        &mut self,
        connection: Connection,
        mut requests: mpsc::Receiver<(UntypedMessage, Responder)>,
        recorder: &Recorder,
        link: &mut Link,
    ) -> Result<(), Fault> {
        let opened = patiently(self.open_session(&connection).map(Ok)).await;
        let (id, abilities) = opened.map_err(Fault::Said)??;
        link.connected().await;
        if self.resume_point.take_if(|it| *it.session != *id.0).is_some() {
            link.notice("The agent starts afresh: it does not know what was said above.").await;
        }
        let mut settings = recorder.settings.subscribe();
        let images = abilities.prompt_capabilities.image;
        let offered = || {
            let settings = recorder.settings.borrow();
            (
                settings.list(),
                Abilities { commands: settings.commands.clone(), images, voice: false },
            )
        };
        let (list, abilities) = offered();
        link.offers(list, abilities).await;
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
                Ok(()) = settings.changed() => {
                    let (list, abilities) = offered();
                    link.offers(list, abilities).await;
                }
                Some(change) = session.changes.next() => match change {
                    Ok((id, value)) => recorder.settings.send_modify(|it| it.choose(&id, &value)),
                    Err(error) => link.error(&format!("Not changed: {}", describe(&error))).await,
                },
                command = link.command() => {
                    let Some(command) = command else { return Ok(()) };
                    if matches!(command, Command::Prompt(_)) && self.resume_point.is_none() {
                        let folder = Some(self.folder.clone());
                        let resume_point = ResumePoint { folder, ..ResumePoint::of(&session.id.0) };
                        let resume_point = self.resume_point.insert(resume_point);
                        link.report(Report::ResumePoint(resume_point.clone())).await;
                    }
                    session.obey(command, recorder, link).await?;
                }
                Some((request, responder)) = reporter.room().then(|()| requests.recv()) => {
                    session.ask(request, responder, recorder, link).await?;
                }
            }
        }
    }

    /// The session of the resume point if the agent can load it, or else a new one.
    async fn open_session(
        &self,
        connection: &Connection,
    ) -> Result<(SessionId, AgentCapabilities), Fault> {
        let forms = ElicitationCapabilities::new().form(ElicitationFormCapabilities::new());
        let hello = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(ClientCapabilities::new().elicitation(forms));
        let agent = connection.send_request(hello).block_task().await?;
        let (abilities, folder) = (agent.agent_capabilities, &self.folder);
        let resumes = abilities.session_capabilities.resume.is_some();
        self.program.introduction.get_or_init(|| Introduction {
            name: agent.agent_info.map(|it| it.name).unwrap_or_default(),
            loads_sessions: resumes || abilities.load_session,
        });
        // An agent goes on working in the folder that a loaded session began in.
        if let Some(resume_point) =
            self.resume_point.as_ref().filter(|it| it.folder.as_ref() == Some(folder))
        {
            let id = SessionId::new(resume_point.session.clone());
            // Unlike loading, resuming does not have the whole history sent.
            let loaded = if resumes {
                let resume = ResumeSessionRequest::new(id.clone(), folder);
                connection
                    .send_request(resume)
                    .block_task()
                    .await
                    .map(drop)
                    .map_err(|it| describe(&it))
            } else if abilities.load_session {
                let load = LoadSessionRequest::new(id.clone(), folder);
                connection
                    .send_request(load)
                    .block_task()
                    .await
                    .map(drop)
                    .map_err(|it| describe(&it))
            } else {
                Err("it has no way to do that".into())
            };
            match loaded {
                Ok(()) => return Ok((id, abilities)),
                Err(cause) if resume_point.is_required => {
                    return Err(Fault::Said(Problem(format!(
                        "it cannot load this session: {cause}"
                    ))));
                }
                Err(_) => {}
            }
        }
        let new = connection.send_request(NewSessionRequest::new(folder)).block_task().await?;
        Ok((new.session_id, abilities))
    }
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
