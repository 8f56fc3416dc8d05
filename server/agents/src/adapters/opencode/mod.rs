//! One session of an OpenCode server.
//!
//! The server's stream cannot be resumed. So each connection subscribes first, then retells the
//! history past the bookmark. The two may overlap, which is harmless: parts replace one another.

mod api;
mod asks;
mod history;

pub use api::Api;
use api::Reply;
use asks::Asks;
use history::{History, created, retell};
use ringside_protocol::Prompt;
use serde_json::{Value, json};

use super::{Adapter, Command, Link};
use crate::{
    Bookmark, Problem, Report, TurnEnd,
    json::Lenient,
    recent::Recent,
    reducers::opencode::{self as dialect, ending, session_of},
};

/// How far to follow subagents up to the session that started them.
const DEEPEST_SUBAGENT: usize = 8;

pub struct OpenCode {
    api: Api,
    /// Absent until the first prompt, so that an unused workspace leaves no session behind.
    bookmark: Option<Bookmark>,
    /// When the latest prompt was created, which tells a new one from an update to an old one.
    prompted: Option<i64>,
    /// Whether the server has been busy since that prompt. It says "idle" twice after a failure,
    /// and the second must not end the next turn.
    busy: bool,
    /// How the latest reply ended, once it has.
    end: Option<TurnEnd>,
    asks: Asks,
    /// Parts whose start this connection saw. The deltas of any other would leave a gap.
    streaming: Recent<(), 64>,
}

impl Adapter for OpenCode {
    const TURNS_OUTLIVE_CONNECTIONS: bool = true;

    async fn attend(&mut self, link: &mut Link) -> Result<(), Problem> {
        (self.asks, self.streaming) = Default::default();
        let mut events = self.api.events().await?;
        self.catch_up(link).await?;
        loop {
            tokio::select! {
                event = events.next() => self.hear(event?, link).await?,
                command = link.command() => match command {
                    Some(Command::Prompt(prompt)) => self.prompt(prompt, link).await?,
                    Some(Command::Cancel) => self.abort().await?,
                    Some(Command::Answer { ask, choice }) => {
                        self.asks.answer(&ask, &choice, &self.api, link).await?;
                    }
                    None => return Ok(()),
                },
            }
        }
    }
}

impl OpenCode {
    pub fn new(api: Api, bookmark: Option<Bookmark>) -> Self {
        let prompted = bookmark.as_ref().and_then(|bookmark| bookmark.settled);
        let (asks, streaming) = Default::default();
        Self { api, bookmark, prompted, busy: false, end: None, asks, streaming }
    }

    fn session(&self) -> &str {
        self.bookmark.as_ref().map_or("", |bookmark| &bookmark.session)
    }

    async fn catch_up(&mut self, link: &mut Link) -> Result<(), Problem> {
        if self.bookmark.is_some() && self.api.get(&["session", self.session()]).await?.is_null() {
            self.forget_session(link).await;
        }
        // Asked first: if the session is idle now, the history that follows holds all of its turn.
        let statuses = self.api.get(&["session", "status"]).await?;
        self.retell_history(link).await?;
        self.busy = is_busy(&statuses[self.session()]);
        link.connected().await;
        link.return_lost_prompt().await;

        if !self.busy {
            match self.end.clone().filter(|_| !link.awaits_echo()) {
                None if link.has_turn() => link.fail("OpenCode did not finish the turn.").await,
                end => link.rest(end.unwrap_or(TurnEnd::Done)).await,
            }
            return Ok(());
        }
        link.working().await;
        if link.is_stopping() {
            return self.abort().await;
        }
        for subject in ["permission", "question"] {
            for request in self.api.get(&[subject]).await?.items() {
                self.consider(request, link).await?;
            }
        }
        Ok(())
    }

    async fn retell_history(&mut self, link: &mut Link) -> Result<(), Problem> {
        let Some(Bookmark { session, settled }) = self.bookmark.clone() else { return Ok(()) };
        // A session that is new to the workspace keeps its own times.
        let is_import = self.prompted.is_none() && !link.has_turn();
        let api = self.api.clone();
        let mut history = History::after(&api, &session, settled).await?;
        while let Some(messages) = history.next_page().await? {
            for message in &messages {
                let time = created(&message["info"]).filter(|_| is_import);
                for event in retell(message) {
                    self.capture(event, time, link).await;
                }
            }
        }
        Ok(())
    }

    async fn hear(&mut self, event: Value, link: &mut Link) -> Result<(), Problem> {
        let (name, about) = (event["type"].to_text(), &event["properties"]);
        match name.as_str() {
            "permission.asked" | "question.asked" => self.consider(about, link).await?,
            "permission.replied" | "question.replied" | "question.rejected" => {
                self.asks.close(&about["requestID"], link).await;
            }
            _ => {}
        }
        if self.bookmark.is_none() || session_of(&event) != self.session() {
            return Ok(());
        }
        match name.as_str() {
            "message.part.updated" => self.streaming.insert(about["part"]["id"].text(), ()),
            "message.part.delta" if self.streaming.get(about["partID"].text()).is_none() => {
                return Ok(());
            }
            "session.error" if !self.busy => link.show_prompt().await,
            _ => {}
        }
        let says_busy = is_busy(&about["status"]);
        self.capture(event, None, link).await;

        match name.as_str() {
            "session.status" if says_busy => {
                // An abort that came before the turn had begun did nothing.
                if !self.busy && link.is_stopping() {
                    self.abort().await?;
                }
                self.busy = true;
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
    async fn capture(&mut self, event: Value, time: Option<i64>, link: &mut Link) {
        let about = &event["properties"];
        let (info, mut settled) = (&about["info"], None);
        match (event["type"].text(), info["role"].text()) {
            ("session.error", _) => self.end = Some(ending(&about["error"])),
            ("message.updated", "user") if created(info) > self.prompted => {
                (self.prompted, self.end) = (created(info), None);
                link.prompt_shown();
            }
            ("message.updated", "assistant") if created(info) >= self.prompted => {
                let is_over = info["time"]["completed"].is_number();
                settled = created(info).filter(|_| is_over);
                self.end = match &info["error"] {
                    Value::Null => is_over.then_some(TurnEnd::Done),
                    error => Some(ending(error)),
                };
            }
            _ => {}
        }
        let mut envelope = link.reporter.tag::<dialect::OpenCode>(self.session(), event);
        envelope.timestamp = time.unwrap_or(envelope.timestamp);
        link.report(Report::Event(envelope)).await;
        if let Some(bookmark) = self.bookmark.as_mut().filter(|it| it.settled < settled) {
            bookmark.settled = settled;
            link.report(Report::Bookmark(bookmark.clone())).await;
        }
    }

    async fn rest(&mut self, link: &mut Link) {
        (self.busy, self.asks) = Default::default();
        link.rest(self.end.clone().unwrap_or(TurnEnd::Done)).await;
    }

    async fn prompt(&mut self, prompt: Prompt, link: &mut Link) -> Result<(), Problem> {
        let Some(text) = link.begin_turn(prompt).await else { return Ok(()) };
        if self.bookmark.is_none() {
            let Reply::Accepted(session) = self.api.post(&["session"], json!({})).await? else {
                return Err(Problem::new("it would not create a session"));
            };
            let bookmark = self.bookmark.insert(Bookmark::of(session["id"].text()));
            link.report(Report::Bookmark(bookmark.clone())).await;
        }
        // If this fails, the next connection learns from the history whether the prompt arrived.
        let body = json!({"parts": [{"type": "text", "text": text}]});
        match self.api.post(&["session", self.session(), "prompt_async"], body).await? {
            Reply::Accepted(_) => link.prompt_accepted(),
            Reply::Refused(problem) => {
                link.fail(&format!("The prompt was refused: {problem}")).await;
            }
            Reply::Gone => return Err(Problem::new("it no longer has the session")),
        }
        Ok(())
    }

    async fn abort(&self) -> Result<(), Problem> {
        self.api.post(&["session", self.session(), "abort"], json!({})).await.map(drop)
    }

    /// Asks the user, if the request is from this session or from one of its subagents.
    async fn consider(&mut self, request: &Value, link: &mut Link) -> Result<(), Problem> {
        let mut session = request["sessionID"].to_text();
        for _ in 0..DEEPEST_SUBAGENT {
            if session.is_empty() || self.bookmark.is_none() {
                break;
            } else if session == self.session() {
                self.asks.open(request.clone(), link).await;
                break;
            }
            session = self.api.get(&["session", &session]).await?["parentID"].to_text();
        }
        Ok(())
    }

    async fn forget_session(&mut self, link: &Link) {
        (self.bookmark, self.prompted) = (None, None);
        link.notice("OpenCode no longer has this session. The next prompt starts a new one.").await;
    }
}

/// Waiting to retry counts as busy.
fn is_busy(status: &Value) -> bool {
    status["type"].some_text().is_some_and(|state| state != "idle")
}
