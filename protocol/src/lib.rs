//! What Ringside's server and viewer say to each other, and every limit that both respect.
//!
//! A transcript is a chain of objects, and an object decodes to an array of raw rows. A [`Page`]
//! carries the display [`Row`]s of one range of one object. Nothing here counts, numbers or indexes
//! a whole transcript.
//!
//! This crate knows neither Bevy nor I/O.

mod access;
mod bookmarks;
mod changes;
mod error;
mod highlight;
mod history;
mod ids;
pub mod limits;
mod live;
mod outline;
mod page;
mod piece;
mod progress;
mod query;
mod records;
mod replay;
mod review;
mod row;
mod search;
mod sessions;
mod share;
mod steering;
mod tool;
mod usage;
mod voice;

pub use access::{SignIn, SignedIn};
pub use bookmarks::{Bookmark, BookmarkList, BookmarksQuery, NewBookmark};
pub use changes::{
    ChangedFile, Changes, ChangesQuery, DiffHeading, DiffItem, DiffLine, DiffQuery, FileChange,
    FileDiff, LineChange, RowLink,
};
pub use error::{ApiError, ErrorBody, ErrorCode};
pub use highlight::{HighlightRequest, Highlights, TokenClass, TokenSpan};
pub use history::{
    ArchiveChoice, Expiring, HistoryHit, HistoryQuery, HistoryResults, Overview, OverviewQuery,
    Project,
};
pub use ids::{ObjectId, RawRow, SessionId};
pub use live::{Delta, LiveEvent, RowSpan, StreamQuery};
pub use outline::{Outline, OutlineItem, OutlineKind, OutlineQuery};
pub use page::{Cursor, Location, Page, PageQuery, Share, SourceRange};
pub use piece::{Piece, PieceQuery};
pub use progress::{AttentionListing, Progress, ReadMark, SessionState, Step};
pub use query::{Filter, FilterName, Query};
pub use records::{Records, RecordsQuery};
pub use replay::{EventSummary, ReplayProgress, ReplayQuery};
pub use review::{ContextPoint, MarkKind, RailMark, Review};
pub use row::{ImageRef, Role, Row};
pub use search::{SearchHit, SearchQuery, SearchResults};
pub use sessions::{
    Continuation, SessionChange, SessionList, SessionSummary, SessionsQuery, last_name,
    relative_path,
};
pub use share::{Removal, ShareFormat, ShareOptions, SharePreview, SharedImage};
pub use steering::{
    Abilities, AgentSetting, AgentState, AgentStatus, Ask, Choice, Created, Folders, NewWorkspace,
    Offer, Prompt, Steer, WorkspaceStatus,
};
pub use tool::{AgentLink, BodyKind, CallStatus, LineCounts, ToolBody, ToolCall};
pub use usage::{
    CostBar, CostChart, Grouping, Spend, UsageColumn, UsageGroup, UsageQuery, UsageReport, dollars,
    in_thousands,
};
pub use voice::{Played, VoiceEvent};

/// The `version` of every [`Page`].
pub const PAGE_VERSION: u32 = 1;

/// Keeps defaulted fields off the wire.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
