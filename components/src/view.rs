//! The reader's choices of what to see, and what lies over the transcript.

use std::time::Duration;

use bevy::prelude::Resource;
use ringside_protocol::{FilterName, Prompt, Role};
use ringside_typeset::{ImageId, ImageSource, Standing, Target, Theme};
use serde::{Deserialize, Serialize};

use crate::{
    bookmarks::BookmarkDraft, chooser::Chooser, input::Field, row::SourceKey, screen::Screen,
};

/// Choices that the host keeps between visits. Missing fields take their defaults.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    /// Whether tool groups are left out.
    pub hide_tools: bool,
    /// Whether thinking is left out.
    pub hide_thinking: bool,
    /// Whether notices, and what skills have added, are left out.
    pub hide_notices: bool,
    /// Whether the review is shown, on a screen that has room for it beside the rows.
    pub shows_review: bool,
    /// Whether the browser tells when an agent needs the reader, or has finished.
    pub notifies: bool,
    /// Which colours to use.
    pub theme: ThemeChoice,
}

/// Which colours to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ThemeChoice {
    /// Those that the system asks for.
    #[default]
    System,
    /// Dark on light.
    Light,
    /// Light on dark.
    Dark,
}

impl Preferences {
    /// Whether a row takes any room.
    pub fn shows(&self, role: Role, standing: Standing) -> bool {
        match (standing, role) {
            (Standing::HeadsUndone { .. }, _) => true,
            (Standing::Undone { is_open: false }, _) => false,
            (_, Role::ToolRun) => !self.hide_tools,
            (_, Role::Thinking) => !self.hide_thinking,
            (_, Role::System | Role::SkillAttached) => !self.hide_notices,
            _ => true,
        }
    }

    /// Makes sure that rows of a role are shown.
    pub fn reveal(&mut self, role: Role) {
        self.hide_tools &= role != Role::ToolRun;
        self.hide_thinking &= role != Role::Thinking;
        self.hide_notices &= !matches!(role, Role::System | Role::SkillAttached);
    }

    /// Whether only prompts, replies and errors are shown.
    pub fn is_conversation_only(&self) -> bool {
        self.hide_tools && self.hide_thinking && self.hide_notices
    }

    /// The theme in force.
    pub fn theme(&self, screen: &Screen) -> Theme {
        match (self.theme, screen.prefers_light) {
            (ThemeChoice::Light, _) | (ThemeChoice::System, true) => Theme::Light,
            (ThemeChoice::Dark, _) | (ThemeChoice::System, false) => Theme::Dark,
        }
    }
}

/// What lies over the transcript and takes all input.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub enum Overlay {
    /// Nothing.
    #[default]
    None,
    /// The list of transcripts, or on Home of projects, on a screen too narrow to keep it at the side.
    Drawer,
    /// The review, on a screen too narrow to keep it beside the rows.
    Review,
    /// The view options.
    Menu,
    /// The keys.
    Help,
    /// An image at full size.
    Image(ImageId, ImageSource),
    /// The dialog that renames the open transcript, with the title as typed so far.
    Rename(String),
    /// The question whether to delete it.
    Delete,
    /// The question whether to clear it.
    Clear,
    /// The question whether to sign out.
    SignOut,
    /// The dialog that edits a queued prompt.
    EditQueued(Prompt),
    /// The dialog that edits a bookmark.
    Bookmark(BookmarkDraft),
    /// A row's raw records.
    Records,
    /// The choices for one of Home's filters.
    Pick(FilterName),
    /// The ways to go on with the open log.
    Continue,
    /// A choice among many.
    Choose(Chooser),
}

impl Overlay {
    /// Whether it lies over a text field, and does not hold it.
    pub fn covers(&self, field: Field) -> bool {
        match self {
            Self::None => false,
            Self::Drawer => field != Field::Filter,
            _ => self.field() != Some(field),
        }
    }

    /// The field of a dialog that holds what the reader has typed.
    pub fn field(&self) -> Option<Field> {
        match self {
            Self::Rename(_) => Some(Field::Title),
            Self::EditQueued(_) => Some(Field::Queued),
            Self::Bookmark(_) => Some(Field::Note),
            Self::Choose(_) => Some(Field::Choice),
            _ => None,
        }
    }
}

/// A short message that goes away by itself.
#[derive(Resource, Default)]
pub struct Toast(pub Option<Notice>);

/// The content of a [`Toast`].
pub struct Notice {
    /// What it says.
    pub text: String,
    /// When it goes.
    pub until: Duration,
    /// The copy button that caused it, which shows a tick meanwhile.
    pub button: Option<(SourceKey, Target)>,
}

impl Toast {
    /// Shows a message from `now`, for about as long as it takes to read.
    pub fn show(&mut self, text: impl Into<String>, now: Duration) -> &mut Notice {
        let text = text.into();
        let until = now + Duration::from_millis(1200 + 50 * text.len() as u64);
        self.0.insert(Notice { text, until, button: None })
    }
}
