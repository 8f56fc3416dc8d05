//! One session of an OpenCode server.
//!
//! The server's stream cannot be resumed. So each connection subscribes first, then retells the
//! history past the resume point. The two may overlap, which is harmless: parts replace one
//! another.

mod api;
mod asks;
mod catalog;
mod history;
mod settings;

pub use api::Api;
use api::PostOutcome;
pub use asks::asked_in;
use asks::{Answer, Asks};
use catalog::ServerOffers;
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use history::{PastMessages, created, retell};
use ringside_model::json::{Json, JsonBuf};
use ringside_protocol::Prompt;
use serde_json::json;
use settings::Settings;

use super::{Adapter, Command, Link, image_parts};
use crate::{
    Problem, Report, ResumePoint, TurnEnd,
    recent::Recent,
    reducers::opencode::{self as dialect, ending, session_of},
};

/// How far to follow subagents up to the session that started them.
const DEEPEST_SUBAGENT: usize = 8;

type Posting = BoxFuture<'static, Result<PostOutcome, Problem>>;

pub struct OpenCodeAdapter {
    server: Api,
    /// The server as it serves `folder`.
    api: Api,
    folder: Option<String>,
    catalog: ServerOffers,
    settings: Settings,
    /// What the user has chosen for the next prompt.
    chosen: Settings,
    /// Absent until the first prompt, so that an unused workspace leaves no session behind.
    resume_point: Option<ResumePoint>,
    /// When the latest prompt was created, which tells a new one from an update to an old one.
    prompted: Option<i64>,
    /// Whether the server has been busy since that prompt. It says "idle" twice after a failure,
    /// and the second must not end the next turn.
    busy: bool,
    /// How the latest reply ended, once it has.
    end: Option<TurnEnd>,
    /// Whether a message past the resume point has been seen. Without one, `end` says nothing.
    has_open_message: bool,
    asks: Asks,
    /// Parts whose start this connection saw. The deltas of any other would leave a gap.
    streaming: Recent<(), 64>,
}

impl Adapter for OpenCodeAdapter {
    const TURNS_OUTLIVE_CONNECTIONS: bool = true;

    async fn attend(&mut self, link: &mut Link) -> Result<(), Problem> {
        (self.asks, self.streaming) = Default::default();
        self.locate(link).await?;
        let mut events = self.api.events().await?;
        self.catch_up(link).await?;
        let (reporter, mut commands) = (link.reporter.clone(), FuturesUnordered::new());
        loop {
            tokio::select! {
                Some(outcome) = commands.next() => {
                    // Once it is under way, its events tell how it ends.
                    if link.awaits_echo() && !matches!(outcome, Ok(PostOutcome::Accepted(_))) {
                        link.fail("OpenCode did not take the command.").await;
                    }
                }
                event = reporter.room().then(|()| events.next()) => self.hear(event?, link).await?,
                command = link.command() => match command {
                    Some(Command::Prompt(prompt)) => commands.extend(self.prompt(prompt, link).await?),
                    Some(Command::Cancel) => self.abort().await?,
                    Some(Command::Answer { ask, choice }) => {
                        self.asks.answer(&ask, Answer::Choice(&choice), &self.api, link).await?;
                    }
                    Some(Command::Reply { ask, text }) => {
                        self.asks.answer(&ask, Answer::Text(text), &self.api, link).await?;
                    }
                    Some(Command::Set { setting, value }) => {
                        self.chosen.set(&setting, value);
                        self.show_settings(link).await;
                    }
                    Some(Command::Voice(_)) => {}
                    None => return Ok(()),
                },
            }
        }
    }
}

impl OpenCodeAdapter {
    pub fn new(api: Api, resume_point: Option<ResumePoint>) -> Self {
        let prompted = resume_point.as_ref().and_then(|it| it.settled);
        let (folder, catalog, settings, chosen, busy, end, has_open_message, asks, streaming) =
            Default::default();
        let server = api.clone();
        Self {
            server,
            api,
            folder,
            catalog,
            settings,
            chosen,
            resume_point,
            prompted,
            busy,
            end,
            has_open_message,
            asks,
            streaming,
        }
    }

    fn session(&self) -> &str {
        self.resume_point.as_ref().map_or("", |it| &it.session)
    }

    /// Finds the session's folder, or the one that a new session would have.
    async fn locate(&mut self, link: &mut Link) -> Result<(), Problem> {
        let mut session = JsonBuf::default();
        if self.resume_point.is_some() {
            session = self.server.get(&["session", self.session()]).await?;
            if session.view().is_null() {
                if self.resume_point.as_ref().is_some_and(|it| it.is_required) {
                    return Err(Problem::new("it does not have this session"));
                }
                self.forget_session(link).await;
            }
        }
        self.folder = match session.get("directory").some_text() {
            Some(folder) => Some(folder.into()),
            None => self.server.folder().await?,
        };
        self.api = self.folder.as_ref().map_or(self.server.clone(), |it| self.server.in_folder(it));
        Ok(())
    }

    /// The session's record has them, unless an older OpenCode wrote it. Its last prompt has too.
    async fn read_settings(&self) -> Result<Option<Settings>, Problem> {
        if self.resume_point.is_none() {
            return Ok(None);
        }
        let mut settings = Settings::of(self.api.get(&["session", self.session()]).await?.view());
        let mut before = None;
        while settings.is_none() {
            let page = self.api.history(self.session(), before.as_deref()).await?;
            let infos = page.messages.iter().rev().map(|message| message.get("info"));
            settings = infos.filter(|info| info.get("role") == "user").find_map(Settings::of);
            if page.earlier.is_none() || page.earlier == before {
                break;
            }
            before = page.earlier;
        }
        Ok(settings)
    }

    async fn show_settings(&self, link: &mut Link) {
        let (settings, abilities) = self.catalog.offered(&self.settings.with(&self.chosen));
        link.works_in(self.folder.as_deref()).await;
        link.offers(settings, abilities).await;
    }

    /// Notes in the resume point too whether a turn is under way, for after a restart.
    async fn set_busy(&mut self, busy: bool, link: &Link) {
        self.busy = busy;
        if let Some(resume_point) = self.resume_point.as_mut().filter(|it| it.is_busy != busy) {
            resume_point.is_busy = busy;
            link.report(Report::ResumePoint(resume_point.clone())).await;
        }
    }

    async fn catch_up(&mut self, link: &mut Link) -> Result<(), Problem> {
        // Asked first: if the session is idle now, the history that follows holds all of its turn.
        let statuses = self.api.get(&["session", "status"]).await?;
        self.retell_history(link).await?;
        self.settings = self.read_settings().await?.unwrap_or_default();
        self.catalog = ServerOffers::read(&self.api).await;
        self.show_settings(link).await;
        let was_busy = self.resume_point.as_ref().is_some_and(|it| it.is_busy);
        self.set_busy(is_busy(statuses.get(self.session())), link).await;
        link.connected().await;
        link.return_lost_prompt().await;

        if !self.busy {
            match self.end.clone().filter(|_| !link.awaits_echo()) {
                None if link.has_turn() || (was_busy && self.has_open_message) => {
                    link.fail("OpenCode did not finish the turn.").await;
                }
                end => link.rest(end.unwrap_or(TurnEnd::Done)).await,
            }
            return Ok(());
        }
        link.working().await;
        if link.is_stopping() {
            return self.abort().await;
        }
        for subject in ["permission", "question"] {
            for request in self.api.get(&[subject]).await?.view().items() {
                self.consider(request, link).await?;
            }
        }
        Ok(())
    }

    async fn retell_history(&mut self, link: &mut Link) -> Result<(), Problem> {
        let Some(ResumePoint { session, settled, .. }) = self.resume_point.clone() else {
            return Ok(());
        };
        // A session that is new to the workspace keeps its own times.
        let is_import = self.prompted.is_none() && !link.has_turn();
        let api = self.api.clone();
        let mut history = PastMessages::after(&api, &session, settled).await?;
        while let Some(messages) = history.next_page().await? {
            for message in &messages {
                let time = created(message.get("info")).filter(|_| is_import);
                for event in retell(message.view()) {
                    self.capture(event.view(), time, link).await;
                }
            }
        }
        Ok(())
    }

    async fn hear(&mut self, event: JsonBuf, link: &mut Link) -> Result<(), Problem> {
        let (name, about) = (event.get("type").to_text(), event.get("properties"));
        match name.as_str() {
            "permission.asked" | "question.asked" => self.consider(about, link).await?,
            "permission.replied" | "question.replied" | "question.rejected" => {
                self.asks.close(about.get("requestID"), link).await;
            }
            _ => {}
        }
        if self.resume_point.is_none() || session_of(&about.fields()) != self.session() {
            return Ok(());
        }
        match name.as_str() {
            "message.part.updated" => {
                self.streaming.insert(&about.get("part").get("id").text(), ());
            }
            "message.part.delta" if self.streaming.get(&about.get("partID").text()).is_none() => {
                return Ok(());
            }
            "session.error" if !self.busy => link.show_prompt().await,
            _ => {}
        }
        let info = about.get("info");
        let is_new_prompt = info.get("role") == "user" && created(info) > self.prompted;
        if let Some(settings) =
            Settings::of(info).filter(|_| is_new_prompt || name == "session.updated")
        {
            self.settings = settings;
            self.show_settings(link).await;
        }
        let says_busy = is_busy(about.get("status"));
        self.capture(event.view(), None, link).await;

        match name.as_str() {
            "session.status" if says_busy => {
                // An abort that came before the turn had begun did nothing.
                if !self.busy && link.is_stopping() {
                    self.abort().await?;
                }
                self.set_busy(true, link).await;
                link.working().await;
            }
            "session.status" if self.busy => self.rest(link).await,
            "session.error" if !self.busy => self.rest(link).await,
            "session.deleted" => {
                self.forget_session(link).await;
                self.rest(link).await;
            }
            _ => {}
        }
        Ok(())
    }

    /// Captures an event of this session, and notes what it says about the turn.
    async fn capture(&mut self, event: Json<'_>, time: Option<i64>, link: &mut Link) {
        let about = event.get("properties");
        let (info, mut settled) = (about.get("info"), None);
        self.has_open_message |= event.get("type") == "message.updated";
        match (&*event.get("type").text(), &*info.get("role").text()) {
            ("session.error", _) => self.end = Some(ending(about.get("error"))),
            ("message.updated", "user") if created(info) > self.prompted => {
                (self.prompted, self.end) = (created(info), None);
                link.prompt_shown();
            }
            ("message.updated", "assistant") if created(info) >= self.prompted => {
                let is_over = info.get("time").get("completed").as_f64().is_some();
                settled = created(info).filter(|_| is_over);
                self.end = match info.get("error") {
                    error if error.is_null() => is_over.then_some(TurnEnd::Done),
                    error => Some(ending(error)),
                };
            }
            _ => {}
        }
        let mut envelope = link.reporter.tag::<dialect::OpenCode>(self.session(), event);
        envelope.timestamp = time.unwrap_or(envelope.timestamp);
        link.report(Report::Event(envelope)).await;
        if let Some(resume_point) = self.resume_point.as_mut().filter(|it| it.settled < settled) {
            resume_point.settled = settled;
            link.report(Report::ResumePoint(resume_point.clone())).await;
        }
    }

    async fn rest(&mut self, link: &mut Link) {
        self.asks = Asks::default();
        self.set_busy(false, link).await;
        link.rest(self.end.clone().unwrap_or(TurnEnd::Done)).await;
    }

    /// The server answers a command only when its turn is over, so that request is left to the caller.
    async fn prompt(
        &mut self,
        prompt: Prompt,
        link: &mut Link,
    ) -> Result<Option<Posting>, Problem> {
        let Some(Prompt { text, images, .. }) = link.begin_turn(prompt).await else {
            return Ok(None);
        };
        if self.resume_point.is_none() {
            let PostOutcome::Accepted(session) = self.api.post(&["session"], json!({})).await?
            else {
                return Err(Problem::new("it would not create a session"));
            };
            let folder = self.folder.clone();
            let resume_point = ResumePoint { folder, ..ResumePoint::of(&session.get("id").text()) };
            let resume_point = self.resume_point.insert(resume_point);
            link.report(Report::ResumePoint(resume_point.clone())).await;
        }
        self.settings = self.settings.with(&std::mem::take(&mut self.chosen));
        let file =
            |image: &String| json!({"type": "file", "mime": image_parts(image).0, "url": image});
        let mut parts: Vec<_> = images.iter().map(file).collect();
        if let Some((name, arguments)) = self.catalog.command_in(&text) {
            let mut body = json!({"command": name, "arguments": arguments, "parts": parts});
            self.settings.add_to(&mut body);
            let (api, session) = (self.api.clone(), self.session().to_owned());
            return Ok(Some(
                async move { api.post(&["session", &session, "command"], body).await }.boxed(),
            ));
        }
        parts.insert(0, json!({"type": "text", "text": text}));
        let mut body = json!({"parts": parts});
        self.settings.add_to(&mut body);
        // If this fails, the next connection learns from the history whether the prompt arrived.
        match self.api.post(&["session", self.session(), "prompt_async"], body).await? {
            PostOutcome::Accepted(_) => link.prompt_accepted(),
            PostOutcome::Refused(problem) => {
                link.fail(&format!("The prompt was refused: {problem}")).await;
            }
            PostOutcome::Gone => return Err(Problem::new("it no longer has the session")),
        }
        Ok(None)
    }

    async fn abort(&self) -> Result<(), Problem> {
        self.api.post(&["session", self.session(), "abort"], json!({})).await.map(drop)
    }

    /// Asks the user, if the request is from this session or from one of its subagents.
    async fn consider(&mut self, request: Json<'_>, link: &mut Link) -> Result<(), Problem> {
        let mut session = request.get("sessionID").to_text();
        for _ in 0..DEEPEST_SUBAGENT {
            if session.is_empty() || self.resume_point.is_none() {
                break;
            } else if session == self.session() {
                self.asks.open(request.into(), &self.api, link).await?;
                break;
            }
            session = self.api.get(&["session", &session]).await?.get("parentID").to_text();
        }
        Ok(())
    }

    async fn forget_session(&mut self, link: &Link) {
        (self.resume_point, self.prompted) = (None, None);
        link.notice("OpenCode no longer has this session. The next prompt starts a new one.").await;
    }
}

/// Waiting to retry counts as busy.
fn is_busy(status: Json) -> bool {
    status.get("type").some_text().is_some_and(|state| state != "idle")
}
