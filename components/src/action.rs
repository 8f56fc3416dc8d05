//! All that a key, a control or the address can ask for.

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{ObjectId, SessionId};
use ringside_typeset::Target;

use crate::{
    access::Access,
    bookmarks::BookmarkAction,
    direction::Direction,
    home::HomeAction,
    input::Field,
    navigation::Landmark,
    replay::ReplayAction,
    review::ReviewAction,
    route::Route,
    row::SourceKey,
    scroll::{ScrollKey, Stride},
    steering::SteerAction,
    usage::UsageAction,
    view::Overlay,
    voice::Microphone,
};

/// A request by the reader. Each feature's system picks out its own.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Scroll by a few lines.
    ScrollLines(Direction),
    /// Scroll by nearly a screen.
    ScrollScreen(Direction),
    /// Scroll the wide tables and formulas on screen: earlier is to the left.
    ScrollSideways(Direction),
    /// Scroll a list of the chrome.
    ScrollPanel(ScrollKey, Direction, Stride),
    /// Go to the neighbouring object or page: the Earlier and Newer controls.
    Turn(Direction),
    /// Go to the neighbouring prompt, failure or edit.
    Step(Landmark, Direction),
    /// Go to the start of the transcript.
    Start,
    /// Go to its end and follow it.
    Latest,
    /// Request the failed page again.
    Retry,
    /// Go to a share of one object.
    SeekObject {
        /// The object.
        object: ObjectId,
        /// Its raw rows when the drag began, so that growth cannot turn a drag around.
        total_rows: u32,
        /// From 0 to 1.
        share: f32,
        /// The share of the screen's height at which that place goes.
        of_screen: f32,
    },
    /// Go to a share of the whole transcript.
    SeekTranscript(f32),
    /// Make the current place one that Back returns to.
    MarkPlace,
    /// Go to the place that the address names.
    Restore(Route),
    /// Switch to a transcript.
    Open(SessionId),
    /// Switch to this transcript, at the call that started the open one.
    OpenCaller(SessionId),
    /// Give the open transcript the title in the rename dialog.
    Rename,
    /// Give a transcript a star, or take it away.
    Star(SessionId, bool),
    /// Something about Home.
    Home(HomeAction),
    /// Something about the review of the open session.
    Review(ReviewAction),
    /// Something about the screen of usage.
    Usage(UsageAction),
    /// Show the raw records of the first row that starts on screen.
    ShowRecords,
    /// Copy the raw records that are shown.
    CopyRecords,
    /// Say whether to keep copies of all sessions.
    KeepCopies(bool),
    /// Let the reader make a file of the open transcript.
    Share,
    /// Something about bookmarks.
    Bookmark(BookmarkAction),
    /// Delete the open transcript from the store.
    Delete,
    /// Start a workspace, after asking in which folder if there are several.
    New,
    /// Start one in this folder.
    NewIn(String),
    /// Have an attached agent go on with the open log.
    Continue,
    /// Copy the command that goes on with it in a terminal.
    CopyResumeCommand,
    /// Mark a session as read, up to the time of its progress.
    MarkRead(SessionId, i64),
    /// Say whether the browser should tell when an agent needs the reader.
    SetNotifying(bool),
    /// Change the state of the microphone, or end the conversation.
    SetVoice(Option<Microphone>),
    /// The voice agent has begun to listen.
    VoiceStarted,
    /// Take one of the things that a dialog shows.
    Choose(usize),
    /// Replace the open workspace with an empty one.
    Clear,
    /// Read the list of transcripts again.
    RefreshList,
    /// The browser was let in, or turned away.
    SetAccess(Access),
    /// End this browser's access.
    SignOut,
    /// Put the caret in a field, opening the drawer if it is there.
    Focus(Field),
    /// A text field changed.
    Edit(Field, String),
    /// Something about finding.
    Find(FindAction),
    /// Something about prompts and agents.
    Steer(SteerAction),
    /// Something about replay.
    Replay(ReplayAction),
    /// The tab was hidden, or is shown again.
    SetHidden(bool),
    /// Use a fold, link or button inside a row.
    Use(SourceKey, Target),
    /// Put the selected text on the clipboard.
    CopySelection,
    /// Select all rows that are held.
    SelectAll,
    /// Select nothing.
    Deselect,
    /// Show or hide tool groups.
    ToggleTools,
    /// Show or hide thinking.
    ToggleThinking,
    /// Show only what was said, or everything again.
    ToggleConversation,
    /// Open every call, or fold them all.
    ToggleCalls,
    /// Step through the system's theme, light and dark.
    CycleTheme,
    /// Open something over the transcript.
    Show(Overlay),
    /// Close whatever is uppermost: an overlay, else the find bar, else the selection.
    Dismiss,
    /// Tell the reader something for a moment.
    Notify(String),
}

impl From<HomeAction> for Action {
    fn from(action: HomeAction) -> Self {
        Self::Home(action)
    }
}

impl From<ReviewAction> for Action {
    fn from(action: ReviewAction) -> Self {
        Self::Review(action)
    }
}

impl From<UsageAction> for Action {
    fn from(action: UsageAction) -> Self {
        Self::Usage(action)
    }
}

/// What the find bar can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindAction {
    /// Show the bar and put the caret in it.
    Open,
    /// Hide it and its highlights.
    Close,
    /// Go to the neighbouring hit.
    Step(Direction),
    /// Stop searching and keep the hits so far.
    Cancel,
    /// Switch between text and regular expressions.
    ToggleRegex,
    /// Switch whether case matters.
    ToggleCase,
}

/// This frame's actions, oldest first.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Actions(pub Vec<Action>);
