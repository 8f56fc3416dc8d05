//! One session with the service: its turns, typed and spoken, and its calls of functions.

use std::{collections::HashSet, future::pending, mem};

use futures_util::FutureExt;
use ringside_model::json::{Json, JsonBuf};
use ringside_protocol::{Abilities, Prompt, VoiceEvent};
use serde_json::{Value, json};

use super::{
    RealtimeAdapter,
    functions::{declaration, errand_of},
    history::is_echo,
    socket::Socket,
    sound::{self, Replies},
};
use crate::{
    Call, FromUser, Problem, Report, ToUser, TurnEnd,
    adapters::{Command, Link, VoiceCommand, patiently},
    reducers::realtime::{Realtime, complaint, ending, is_expiry},
};

#[derive(PartialEq)]
pub enum SessionEnd {
    Expiry,
    Shutdown,
}

/// The service takes one response at a time.
#[derive(Clone, Copy, PartialEq)]
enum Response {
    None,
    /// One was asked for, or the user is speaking, after which the service begins one by itself.
    Expected,
    UnderWay,
}

pub struct Session<'a> {
    adapter: &'a mut RealtimeAdapter,
    link: &'a mut Link,
    socket: Socket,
    id: String,
    is_beta: bool,
    response: Response,
    /// Whether something was added that no response has seen.
    is_response_due: bool,
    /// The calls of functions that have no output yet.
    open_calls: HashSet<String>,
    replies: Replies,
}

impl<'a> Session<'a> {
    pub async fn open(
        adapter: &'a mut RealtimeAdapter,
        link: &'a mut Link,
    ) -> Result<Self, Problem> {
        let mut socket = adapter.service.open().await?;
        let greeting = patiently(socket.greeting()).await?;
        let id = greeting.get("session").get("id").to_text();
        let is_beta = greeting.get("session").fields().has("modalities");
        link.reporter.capture::<Realtime>(&id, greeting).await;
        link.connected().await;
        let settings = [
            (adapter.has_coder && !is_beta).then(declaration),
            adapter.call.is_some().then(sound::configuration),
        ];
        for event in settings.into_iter().flatten().chain(adapter.history.retell(is_beta)) {
            socket.send(event).await?;
        }
        if let Some(notice) = adapter.history.take_notice() {
            link.notice(notice).await;
        }
        link.offers(Vec::new(), Abilities { images: !is_beta, ..Abilities::default() }).await;
        link.rest(TurnEnd::Done).await;
        let (response, (is_response_due, open_calls, replies)) =
            (Response::None, Default::default());
        Ok(Self {
            adapter,
            link,
            socket,
            id,
            is_beta,
            response,
            is_response_due,
            open_calls,
            replies,
        })
    }

    pub async fn run(mut self) -> Result<SessionEnd, Problem> {
        let reporter = self.link.reporter.clone();
        loop {
            tokio::select! {
                event = reporter.room().then(|()| self.socket.receive()) => {
                    let event = event?;
                    if is_expiry(event.view()) {
                        // A conversation that nobody has added to must not gain a row each hour.
                        if self.adapter.history.take_news() {
                            reporter.capture::<Realtime>(&self.id, event).await;
                        }
                        return Ok(SessionEnd::Expiry);
                    }
                    self.hear(event).await?;
                }
                message = from_user(&mut self.adapter.call) => self.pass_on(message).await?,
                command = self.link.command() => match command {
                    Some(command) => self.obey(command).await?,
                    None => break,
                },
            }
            self.respond_if_due().await?;
        }
        self.socket.close().await;
        Ok(SessionEnd::Shutdown)
    }

    async fn hear(&mut self, event: JsonBuf) -> Result<(), Problem> {
        let mut end = None;
        match &*event.get("type").text() {
            "response.output_audio.delta" => {
                self.replies.relay(event.view()).into_iter().for_each(|it| self.tell_user(it));
                return Ok(());
            }
            _ if is_echo(event.view()) => return Ok(()),
            "input_audio_buffer.speech_started" => {
                self.interrupt();
                if self.response == Response::None {
                    self.response = Response::Expected;
                }
            }
            "conversation.item.added" | "conversation.item.created"
                if event.get("item").get("role") == "user" =>
            {
                self.link.prompt_shown();
            }
            "response.created" => {
                (self.response, self.is_response_due) = (Response::UnderWay, false);
                self.link.show_prompt().await;
                self.link.working().await;
            }
            "response.done" => {
                let is_spoken_over =
                    event.get("response").get("status_details").get("reason") == "turn_detected";
                self.response = if is_spoken_over { Response::Expected } else { Response::None };
                end = Some(ending(event.get("response")));
            }
            // A response outlives an error, and tells its own end.
            "error" if self.response != Response::UnderWay => {
                end = complaint(event.view()).map(|message| TurnEnd::Failed(message.into()));
                self.response = if end.is_some() { Response::None } else { self.response };
            }
            _ => {}
        }
        self.adapter.history.note(event.view());
        if end.is_some() {
            self.link.show_prompt().await;
        }
        self.link.reporter.capture::<Realtime>(&self.id, &event).await;
        let Some(end) = end else { return Ok(()) };
        let response = event.get("response");
        let may_call = response.get("status") == "completed"
            && self.adapter.has_coder
            && !self.link.is_stopping();
        let calls = response.get("output").items().into_iter();
        let calls: Vec<_> =
            calls.filter(|it| may_call && it.get("type") == "function_call").collect();
        // The turn goes on with the response to their outputs.
        if calls.is_empty() {
            self.link.rest(end).await;
        }
        for call in calls {
            self.run_function(call).await?;
        }
        Ok(())
    }

    async fn run_function(&mut self, call: Json<'_>) -> Result<(), Problem> {
        let id = call.get("call_id").to_text();
        match errand_of(call) {
            Ok(errand) => {
                self.open_calls.insert(id.clone());
                self.link.report(Report::Called { id, errand }).await;
                Ok(())
            }
            Err(refusal) => self.add_output(&id, refusal).await,
        }
    }

    async fn pass_on(&mut self, message: Option<FromUser>) -> Result<(), Problem> {
        let event = match message {
            Some(FromUser::Sound(samples)) => Some(sound::append(&samples)),
            Some(FromUser::Played(played)) => self.replies.truncation(&played),
            None => {
                self.adapter.call = None;
                if self.response == Response::Expected && !self.link.is_working() {
                    self.response = Response::None;
                }
                Some(json!({"type": "input_audio_buffer.clear"}))
            }
        };
        match event {
            Some(event) => self.socket.send(event).await,
            None => Ok(()),
        }
    }

    async fn obey(&mut self, command: Command) -> Result<(), Problem> {
        match command {
            Command::Prompt(prompt) => {
                let Some(Prompt { text, images, .. }) = self.link.begin_turn(prompt).await else {
                    return Ok(());
                };
                let mut content = vec![json!({"type": "input_text", "text": text})];
                content.extend(
                    images.iter().map(|it| json!({"type": "input_image", "image_url": it})),
                );
                self.add(json!({"type": "message", "role": "user", "content": content})).await
            }
            Command::Cancel => {
                self.interrupt();
                self.socket.send(json!({"type": "response.cancel"})).await
            }
            Command::Voice(VoiceCommand::Talk(call)) if self.is_beta => {
                call.end("This service speaks the beta protocol, in which Ringside only types.");
                Ok(())
            }
            Command::Voice(VoiceCommand::Talk(call)) => {
                if let Some(earlier) = self.adapter.call.replace(call) {
                    earlier.end("The conversation goes on in another window.");
                }
                self.tell_user(ToUser::Event(VoiceEvent::Listening));
                self.socket.send(sound::configuration()).await
            }
            Command::Voice(VoiceCommand::FunctionOutput { id, output })
                if self.open_calls.remove(&id) =>
            {
                self.add_output(&id, &output).await
            }
            Command::Voice(VoiceCommand::Tell(news)) => {
                let content = json!([{"type": "input_text", "text": news}]);
                self.add(json!({"type": "message", "role": "system", "content": content})).await
            }
            _ => Ok(()),
        }
    }

    async fn add_output(&mut self, call: &str, output: &str) -> Result<(), Problem> {
        self.add(json!({"type": "function_call_output", "call_id": call, "output": output})).await
    }

    async fn add(&mut self, item: Value) -> Result<(), Problem> {
        self.is_response_due = true;
        self.socket.send(json!({"type": "conversation.item.create", "item": item})).await
    }

    async fn respond_if_due(&mut self) -> Result<(), Problem> {
        let is_free = self.response == Response::None && self.open_calls.is_empty();
        if !is_free || !mem::take(&mut self.is_response_due) {
            return Ok(());
        } else if self.link.is_stopping() {
            self.link.rest(TurnEnd::Cancelled).await;
            return Ok(());
        }
        self.response = Response::Expected;
        self.link.working().await;
        let key = if self.is_beta { "modalities" } else { "output_modalities" };
        let modality = if self.adapter.call.is_some() { "audio" } else { "text" };
        self.socket.send(json!({"type": "response.create", "response": {key: [modality]}})).await
    }

    fn interrupt(&mut self) {
        self.replies.cut();
        self.tell_user(ToUser::Event(VoiceEvent::Interrupted));
    }

    fn tell_user(&mut self, message: ToUser) {
        if self.adapter.call.as_ref().is_some_and(|call| !call.send(message)) {
            self.adapter.call = None;
        }
    }
}

/// `None` once the user has hung up. Without a call it never comes.
async fn from_user(call: &mut Option<Call>) -> Option<FromUser> {
    match call {
        Some(call) => call.from_user.recv().await,
        None => pending().await,
    }
}
