//! Everything that the viewer asks of a backend. A new route is one entry in the table below.
//!
//! Features send the typed requests, and get the answer that each one names. Transports see the
//! same requests as one enum, [`Request`], and reply with another, [`Answer`].

mod table;

use ringside_protocol::{
    self as protocol, ApiError, BookmarkList, BookmarksQuery, ChangesQuery, Created, DiffQuery,
    FileDiff, HighlightRequest, Highlights, HistoryQuery, HistoryResults, Location, NewBookmark,
    NewWorkspace, OutlineQuery, Overview, OverviewQuery, PageQuery, PieceQuery, ReplayQuery,
    SearchQuery, SearchResults, SessionChange, SessionId, SessionList, SessionSummary,
    SessionsQuery, StreamQuery, UsageQuery, UsageReport, WorkspaceStatus,
};
use ringside_typeset::{FontData, ImageId, ImageSource, LoadedImage};

use self::table::requests;
use crate::{
    http::{HttpCall, json, under, unreadable},
    live::Update,
    page::{self, HeldPage},
};

/// A request whose type names its answer.
pub trait TypedRequest: Into<Request> {
    /// What it is answered with.
    type Answer;

    /// Its answer, unless the transport gave that of another kind of request.
    fn take(answer: Answer) -> Option<Self::Answer>;
}

requests! {
    single {
        /// A page of the list of transcripts.
        ListSessions = Sessions(query: SessionsQuery) -> SessionList {
            call: HttpCall::get("api/sessions").query(query),
            read: json,
        }
        /// The title and particulars of one transcript.
        ReadSummary = Session(id: SessionId) -> SessionSummary {
            call: HttpCall::get(under(id, "")),
            read: json,
        }
        /// The projects, and what else the transcripts add up to.
        ReadOverview = Overview(query: OverviewQuery) -> Overview {
            call: HttpCall::get("api/overview").query(query),
            read: json,
        }
        /// Says whether to keep copies of all sessions.
        ChooseArchiving = ChooseArchiving(choice: protocol::ArchiveChoice) -> () {
            call: HttpCall::new("POST", "api/archive").body(choice),
            read: |_| Ok(()),
        }
        /// The hits in one stretch of all transcripts.
        SearchHistory = History(query: HistoryQuery) -> HistoryResults {
            call: HttpCall::get("api/search").query(query),
            read: json,
        }
        /// A page of a table of usage.
        ReadUsage = Usage(query: UsageQuery) -> UsageReport {
            call: HttpCall::get("api/usage").query(query),
            read: json,
        }
        /// What a session adds up to so far.
        ReadReview = Review(id: SessionId) -> protocol::Review {
            call: HttpCall::get(under(id, "/review")),
            read: json,
        }
        /// A part of a session's outline.
        ReadOutline = Outline(id: SessionId, query: OutlineQuery) -> protocol::Outline {
            call: HttpCall::get(under(id, "/outline")).query(query),
            read: json,
        }
        /// A page of the files that a session edited.
        ListChanges = Changes(id: SessionId, query: ChangesQuery) -> protocol::Changes {
            call: HttpCall::get(under(id, "/changes")).query(query),
            read: json,
        }
        /// A page of the edits to one of them.
        ReadDiff = Diff(id: SessionId, query: DiffQuery) -> FileDiff {
            call: HttpCall::get(under(id, "/diff")).query(query),
            read: json,
        }
        /// Renames or stars a transcript.
        ChangeSession = Change(id: SessionId, change: SessionChange) -> () {
            call: HttpCall::new("PATCH", under(id, "")).body(change),
            read: |_| Ok(()),
        }
        /// A page of bookmarks.
        ListBookmarks = Bookmarks(query: BookmarksQuery) -> BookmarkList {
            call: HttpCall::get("api/bookmarks").query(query),
            read: json,
        }
        /// Bookmarks a row, or changes its note.
        SetBookmark = SetBookmark(id: SessionId, bookmark: NewBookmark) -> () {
            call: HttpCall::new("POST", under(id, "/bookmarks")).body(bookmark),
            read: |_| Ok(()),
        }
        /// Removes a row's bookmark.
        RemoveBookmark = RemoveBookmark(id: SessionId, at: Location) -> () {
            call: HttpCall::new("DELETE", under(id, "/bookmarks")).query(at),
            read: |_| Ok(()),
        }
        /// Removes a stored transcript.
        DeleteSession = Delete(id: SessionId) -> () {
            call: HttpCall::new("DELETE", under(id, "")),
            read: |_| Ok(()),
        }
        /// Starts a workspace.
        CreateWorkspace = Create(new: NewWorkspace) -> SessionId {
            call: HttpCall::new("POST", "api/sessions").body(new),
            read: |body| json(body).map(|Created { id }| id),
        }
        /// Where one can work.
        ListFolders = Folders -> protocol::Folders {
            call: HttpCall::get("api/folders"),
            read: json,
        }
        /// Has an attached agent go on with a log.
        ContinueLog = Continue(id: SessionId) -> SessionSummary {
            call: HttpCall::new("POST", under(id, "/continue")),
            read: json,
        }
        /// Marks a session as read.
        MarkRead = MarkRead(id: SessionId, mark: protocol::ReadMark) -> () {
            call: HttpCall::new("POST", under(id, "/read")).body(mark),
            read: |_| Ok(()),
        }
        /// Commands a workspace.
        SteerWorkspace = Steer(id: SessionId, command: protocol::Steer) -> WorkspaceStatus {
            call: HttpCall::new("POST", under(id, "/steer")).body(command),
            read: json,
        }
        /// A page of rows.
        ReadPage = Page(id: SessionId, query: PageQuery) -> HeldPage {
            call: HttpCall::get(under(id, "/viewport")).query(query),
            read: |body| json(body).and_then(|it| page::check(&it).map(|()| it.into())),
        }
        /// The place at a share of a transcript.
        LocateShare = Locate(id: SessionId, share: f64) -> Location {
            call: HttpCall::get(under(id, "/locate")).query(&[("fraction", share)]),
            read: json,
        }
        /// The call in a transcript that started a subagent.
        LocateCall = Call(id: SessionId, subagent: SessionId) -> Location {
            call: HttpCall::get(under(id, "/call")).query(&[("subagent", subagent)]),
            read: json,
        }
        /// The hits in one stretch of a transcript.
        SearchTranscript = Search(id: SessionId, query: SearchQuery) -> SearchResults {
            call: HttpCall::get(under(id, "/search")).query(query),
            read: json,
        }
        /// A piece of a long text.
        ReadPiece = Piece(id: SessionId, query: PieceQuery) -> protocol::Piece {
            call: HttpCall::get(under(id, "/text")).query(query),
            read: json,
        }
        /// What a row was made from.
        ReadRecords = Records(id: SessionId, query: protocol::RecordsQuery) -> protocol::Records {
            call: HttpCall::get(under(id, "/records")).query(query),
            read: json,
        }
        /// The colours of some code.
        HighlightCode = Highlight(code: HighlightRequest) -> Highlights {
            call: HttpCall::new("POST", "api/highlight").body(code),
            read: json,
        }
        /// A fallback font, by file name.
        LoadFont = Font(file: &'static str) -> FontData {
            call: HttpCall::get(format!("fonts/{file}")),
            read: |body| FontData::decode(body).ok_or_else(unreadable),
        }
        /// An image, which the transport itself decodes into the texture of that id.
        LoadImage = Image(id: SessionId, _texture: ImageId, source: ImageSource) -> LoadedImage {
            call: image_call(id, source),
            read: |_| Err(unreadable()),
        }
    }
    streams {
        /// A stream that tells when the list has changed.
        FollowList = ListStream {
            call: HttpCall::get("api/stream"),
        }
        /// A stream of updates to a transcript.
        FollowTranscript = Stream(id: SessionId, query: StreamQuery) {
            call: HttpCall::get(under(id, "/stream")).query(query),
        }
        /// A stream of updates that replays a transcript.
        ReplayTranscript = Replay(id: SessionId, query: ReplayQuery) {
            call: HttpCall::get(under(id, "/replay")).query(query),
        }
    }
}

fn image_call(id: &SessionId, source: &ImageSource) -> HttpCall {
    match source {
        ImageSource::Url(url) => HttpCall::get(&**url),
        ImageSource::Embedded(object, image) => {
            let (row, index) = (image.row.to_string(), image.index.to_string());
            let query = [("objectId", object.as_str()), ("row", &row), ("index", &index)];
            HttpCall::get(under(id, "/image")).query(&query)
        }
    }
}
