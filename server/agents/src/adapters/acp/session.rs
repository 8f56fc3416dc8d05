//! One open session: its turn, and the agent's requests that wait for the user.

use std::{collections::HashMap, future::pending, time::Duration};

use agent_client_protocol::{
    self as acp, UntypedMessage,
    v1::{
        self,
        schema::{
            CancelNotification, ContentBlock, ImageContent, PromptRequest, PromptResponse,
            SessionId, TextContent,
        },
    },
};
use futures_util::{FutureExt, future::BoxFuture, stream::FuturesUnordered};
use ringside_model::json::JsonBuf;
use ringside_protocol::Prompt;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    form::{self, Form},
    permission,
    wire::Recorder,
};
use crate::adapters::{Command, Link, image_parts};

/// An agent that ignores Stop for this long is started anew.
const STOP_TIME: Duration = Duration::from_secs(20);

pub type Connection = v1::ConnectionTo<acp::Agent>;
pub type Responder = v1::Responder<Value>;

/// A setting, and the value that the agent has taken for it.
type Changed = acp::Result<(String, String)>;

pub struct Session {
    pub connection: Connection,
    pub id: SessionId,
    /// The answer to the prompt. Between turns it never comes.
    pub answer: BoxFuture<'static, acp::Result<PromptResponse>>,
    pub stop_ignored: BoxFuture<'static, ()>,
    pub changes: FuturesUnordered<BoxFuture<'static, Changed>>,
    /// One without a form asks for permission.
    asks: HashMap<String, (Responder, Option<Form>)>,
}

impl Session {
    pub fn new(connection: Connection, id: SessionId) -> Self {
        let (answer, stop_ignored) = (pending().boxed(), pending().boxed());
        let (changes, asks) = Default::default();
        Self { connection, id, answer, stop_ignored, changes, asks }
    }

    pub async fn obey(
        &mut self,
        command: Command,
        recorder: &Recorder,
        link: &mut Link,
    ) -> acp::Result<()> {
        match command {
            Command::Prompt(prompt) => {
                if let Some(prompt) = link.begin_turn(prompt).await {
                    let request = PromptRequest::new(self.id.clone(), content(prompt));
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
                let selected = json!({"outcome": {"outcome": "selected", "optionId": choice}});
                let answer =
                    |form: Option<&mut Form>| form.map_or(Some(selected), |it| it.choose(&choice));
                self.respond(&ask, answer, link).await
            }
            Command::Reply { ask, text } => {
                self.respond(&ask, |form| form?.write(&text), link).await
            }
            Command::Set { setting, value } => {
                let request = recorder.settings.borrow().request(&self.id.0, &setting, &value);
                let Some((method, params)) = request else { return Ok(()) };
                let sent = self.connection.send_request(UntypedMessage::new(method, params)?);
                self.changes.push(sent.block_task().map(|it| it.map(|_| (setting, value))).boxed());
                Ok(())
            }
            Command::Voice(_) => Ok(()),
        }
    }

    /// `answer` gives nothing for as long as a form has more to ask.
    async fn respond(
        &mut self,
        ask: &str,
        answer: impl FnOnce(Option<&mut Form>) -> Option<Value>,
        link: &mut Link,
    ) -> acp::Result<()> {
        link.close_ask(ask).await;
        let Some((responder, mut form)) = self.asks.remove(ask) else { return Ok(()) };
        match (answer(form.as_mut()), form) {
            (Some(answer), _) => responder.respond(answer),
            (None, Some(form)) => {
                self.asks.insert(link.ask(form.question()).await, (responder, Some(form)));
                Ok(())
            }
            (None, None) => dismiss((responder, None)),
        }
    }

    pub async fn ask(
        &mut self,
        request: UntypedMessage,
        responder: Responder,
        recorder: &Recorder,
        link: &mut Link,
    ) -> acp::Result<()> {
        let params = JsonBuf::of(request.params());
        let form = (request.method() == form::METHOD).then(|| Form::new(params.clone()));
        if link.is_stopping() {
            return dismiss((responder, form));
        }
        let draft = form.as_ref().map(Form::question).unwrap_or_else(|| {
            permission::describe(
                recorder.complete(params.get("toolCall")).view(),
                params.get("options"),
            )
        });
        self.asks.insert(link.ask(draft).await, (responder, form));
        Ok(())
    }

    pub fn end_turn(&mut self) -> acp::Result<()> {
        (self.answer, self.stop_ignored) = (pending().boxed(), pending().boxed());
        self.dismiss_asks()
    }

    fn dismiss_asks(&mut self) -> acp::Result<()> {
        self.asks.drain().map(|(_, ask)| ask).try_for_each(dismiss)
    }
}

fn dismiss((responder, form): (Responder, Option<Form>)) -> acp::Result<()> {
    responder.respond(match form {
        Some(_) => json!({"action": "cancel"}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    })
}

fn content(Prompt { text, images, .. }: Prompt) -> Vec<ContentBlock> {
    let images = images.iter().map(|image| image_parts(image));
    let images = images.map(|(kind, data)| ContentBlock::Image(ImageContent::new(data, kind)));
    [ContentBlock::Text(TextContent::new(text))].into_iter().chain(images).collect()
}
