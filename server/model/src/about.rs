//! What a session says about itself.

use std::collections::VecDeque;

use ringside_protocol::Role;

use crate::{
    entry::{Entry, Kind, labels},
    facts::{Fact, TitleRank},
    rewinds::RecordId,
    text::{TITLE_BYTES, one_line, title_of},
};

/// How many summaries wait for their record, and how many records for their summary.
const UNMATCHED: usize = 256;

/// The fold of a session's facts and first rows, in their order.
#[derive(Clone, Debug, Default)]
pub struct About {
    title: Option<(TitleRank, String)>,
    /// The first working folder.
    pub cwd: Option<String>,
    /// The last name in it.
    pub project: Option<String>,
    /// The latest git branch.
    pub branch: Option<String>,
    /// The latest model that a record or a heading names.
    pub model: Option<String>,
    /// The time of the first record that has one.
    pub started_at: Option<i64>,
    /// Whose ids the next two are.
    pub agent: Option<&'static str>,
    /// What every version of the session is called, and no other.
    pub native_id: Option<String>,
    /// What the agent calls the session that started this one, or that it was forked from.
    pub parent: Option<String>,
    /// The alias of the log that this one goes on from, and how many of its bytes stand.
    pub continues: Option<(String, u64)>,
    /// Whether the session is a subagent's work.
    pub is_subagent: bool,
    /// Whether it is known only by what its parent's call names it.
    pub is_called: bool,
    /// Stands for the text that another agent started it with.
    pub delegated_prompt: Option<RecordId>,
    /// The latest command, which may yet get an answer.
    command: Option<String>,
    is_warming_up: bool,
    has_conversation: bool,
    summaries: VecDeque<(RecordId, String)>,
    records: VecDeque<RecordId>,
}

impl About {
    /// Takes in the next fact.
    pub fn add(&mut self, fact: Fact) {
        match fact {
            Fact::Agent(agent) => self.agent = Some(agent),
            Fact::Title(rank, title) => self.offer_title(rank, &title),
            Fact::Prompt(text) => self.add_row(&Entry::message(Role::User, text)),
            Fact::Summary(last, text) if self.records.contains(&last) => {
                self.offer_title(TitleRank::Summary, &text);
            }
            Fact::Summary(last, text) => remember(&mut self.summaries, (last, title_of(&text))),
            Fact::Record(id) => {
                if let Some((_, text)) = self.summaries.iter().rfind(|it| it.0 == id).cloned() {
                    self.offer_title(TitleRank::Summary, &text);
                }
                remember(&mut self.records, id);
            }
            Fact::Time(at) => self.started_at = self.started_at.or(Some(at)),
            Fact::Folder(path) if self.cwd.is_none() => {
                // The path may be from another system than this one.
                let name = path.rsplit(['/', '\\']).find(|name| !name.is_empty());
                self.project = name.map(|name| one_line(name, TITLE_BYTES));
                self.cwd = Some(path);
            }
            Fact::Branch(name) => self.branch = Some(one_line(&name, TITLE_BYTES)),
            Fact::Model(name) => self.model = Some(one_line(&name, TITLE_BYTES)),
            Fact::Project(name) => self.project = Some(one_line(&name, TITLE_BYTES)),
            Fact::NativeId(id) if self.native_id.is_none() => self.native_id = Some(id),
            Fact::WrittenIn(id) if !self.is_subagent => self.native_id = Some(id),
            Fact::Parent(id) if self.parent.is_none() => self.parent = Some(id),
            Fact::Continues(alias, end) if self.continues.is_none() => {
                self.continues = Some((alias, end));
            }
            Fact::Delegated => self.is_subagent = true,
            Fact::Subagent { parent, name } if self.native_id.is_none() && !self.is_subagent => {
                self.native_id = parent.as_ref().map(|parent| Self::subagent_id(parent, &name));
                (self.is_subagent, self.is_called, self.parent) = (true, true, parent);
            }
            _ => {}
        }
    }

    /// Takes in the next row, which may give a title where there is no better.
    pub fn add_row(&mut self, entry: &Entry) {
        self.started_at = self.started_at.or(entry.at);
        match (&entry.kind, entry.label.as_deref()) {
            (Kind::Message(Role::System), Some(labels::WARM_UP)) => self.is_warming_up = true,
            (Kind::Message(Role::System), Some(labels::COMMAND)) => {
                self.command = Some(title_of(&entry.text)).filter(|it| !it.starts_with("/clear"));
                self.offer_title(TitleRank::FirstRow, &self.command.clone().unwrap_or_default());
            }
            (Kind::Message(Role::User), _) => self.add_prompt(TitleRank::FirstPrompt, &entry.text),
            (Kind::Message(Role::System), Some(labels::DELEGATED)) => {
                self.delegated_prompt.get_or_insert_with(|| RecordId::of(entry.text.trim()));
                let rank = match self {
                    Self { is_subagent: true, .. } => TitleRank::FirstPrompt,
                    // It is a subagent's, in the midst of its session's log.
                    Self { has_conversation: true, .. } => return,
                    _ => TitleRank::FirstCommand,
                };
                self.add_prompt(rank, &entry.text);
            }
            (Kind::Message(Role::System), None) => {
                self.offer_title(TitleRank::FirstRow, &entry.text);
            }
            (Kind::Message(Role::System | Role::SkillAttached) | Kind::Notice(_), _) => {}
            _ if self.is_warming_up => {}
            (kind, _) => {
                self.has_conversation = true;
                if let Some(command) = self.command.take() {
                    self.offer_title(TitleRank::FirstCommand, &command);
                } else if *kind == Kind::Message(Role::Assistant) {
                    self.offer_title(TitleRank::FirstRow, &entry.text);
                }
            }
        }
    }

    fn add_prompt(&mut self, rank: TitleRank, text: &str) {
        (self.has_conversation, self.is_warming_up) = (true, false);
        self.offer_title(rank, text);
    }

    /// Takes in what another reading of the same session has found in its rows.
    pub fn add_rows_of(&mut self, other: &Self) {
        self.has_conversation |= other.has_conversation;
        self.delegated_prompt = self.delegated_prompt.or(other.delegated_prompt);
        self.started_at = self.started_at.into_iter().chain(other.started_at).min();
        self.extend(other.title.clone().map(|(rank, title)| Fact::Title(rank, title)));
    }

    /// Whether a later row could still improve the title, or show that the session is not empty.
    pub fn wants_rows(&self) -> bool {
        !self.has_conversation
            || self.title.as_ref().is_none_or(|&(rank, _)| rank < TitleRank::FirstPrompt)
    }

    /// Whether anyone has asked or done anything, other than to set the agent up or warm it up.
    pub fn has_conversation(&self) -> bool {
        self.has_conversation
    }

    /// The best title so far.
    pub fn title(&self) -> Option<&str> {
        self.title.as_ref().map(|(_, title)| title.as_str())
    }

    /// The title, unless it is only the start of a row.
    pub fn given_title(&self) -> Option<&str> {
        self.title().filter(|_| self.title.as_ref().is_some_and(|it| it.0 > TitleRank::FirstPrompt))
    }

    /// The native id of a subagent, whose name is unique only within its session.
    pub fn subagent_id(session: &str, name: &str) -> String {
        format!("{session}/{name}")
    }

    /// Of equals the last title wins, and the first prompt.
    fn offer_title(&mut self, rank: TitleRank, title: &str) {
        let wins = self.title.as_ref().is_none_or(|&(held, _)| {
            rank > held || (rank == held && rank > TitleRank::FirstPrompt)
        });
        if wins && !title.trim().is_empty() {
            self.title = Some((rank, title_of(title)));
        }
    }
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == UNMATCHED {
        recent.pop_front();
    }
    recent.push_back(item);
}

impl Extend<Fact> for About {
    fn extend<I: IntoIterator<Item = Fact>>(&mut self, facts: I) {
        facts.into_iter().for_each(|fact| self.add(fact));
    }
}

impl FromIterator<Fact> for About {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut about = Self::default();
        about.extend(facts);
        about
    }
}
