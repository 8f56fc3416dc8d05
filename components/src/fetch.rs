//! The mailbox between systems and the transport. Frames only post and collect; they do no I/O.

use std::collections::VecDeque;

use bevy::prelude::Resource;
use ringside_protocol::{
    ApiError, HighlightRequest, Highlights, Location, PageQuery, Piece, PieceQuery, ReplayQuery,
    SearchQuery, SearchResults, SessionId, SessionList, SessionSummary, SessionsQuery, Steer,
    StreamQuery, WorkspaceStatus,
};
use ringside_typeset::{FontData, ImageId, ImageSource, LoadedImage};

use crate::{live::Update, page::HeldPage};

/// Stream events, by their size on the wire, that may wait for a frame.
const INBOX_BYTES: usize = 2 * ringside_protocol::limits::PAGE_BYTES;

/// Claims the answer to one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(u64);

/// Something to fetch.
#[derive(Clone, Debug)]
pub enum Request {
    /// A page of the list of transcripts.
    Sessions(SessionsQuery),
    /// The title and particulars of one transcript.
    Session(SessionId),
    /// Gives a stored transcript a new title.
    Rename(SessionId, String),
    /// Removes a stored transcript.
    Delete(SessionId),
    /// Starts a workspace.
    Create,
    /// Commands a workspace.
    Steer(SessionId, Steer),
    /// A stream of updates to a transcript.
    Stream(SessionId, StreamQuery),
    /// A stream of updates that replays a transcript.
    Replay(SessionId, ReplayQuery),
    /// A page of rows.
    Page(SessionId, PageQuery),
    /// The place at a share of a transcript.
    Locate(SessionId, f64),
    /// The hits in one stretch of a transcript.
    Search(SessionId, SearchQuery),
    /// A piece of a long text.
    Piece(SessionId, PieceQuery),
    /// The colours of some code.
    Highlight(HighlightRequest),
    /// A fallback font, by file name.
    Font(&'static str),
    /// An image, which the transport turns into the texture of that id.
    Image(SessionId, ImageId, ImageSource),
}

/// The decoded answer to the [`Request`] of the same name, or `Done` where there is no content.
#[expect(missing_docs, reason = "each variant is described by its request")]
pub enum Answer {
    Sessions(SessionList),
    Session(SessionSummary),
    Create(SessionId),
    Steer(WorkspaceStatus),
    /// One of a stream's many answers, with the cursor after it.
    Update(Update, String),
    Done,
    Page(HeldPage),
    Locate(Location),
    Search(SearchResults),
    Piece(Piece),
    Highlight(Highlights),
    Font(FontData),
    Image(LoadedImage),
}

/// How a request ended.
pub type Outcome = Result<Answer, ApiError>;

/// An order for the transport.
#[derive(Clone, Debug)]
pub enum Dispatch {
    /// Send the request and [`deliver`](Fetch::deliver) its outcome, exactly once. A stream
    /// [`offer`](Fetch::offer)s its updates first, and its outcome is the error that ends it.
    Send(Ticket, Request),
    /// The answer is no longer wanted, so its outcome may be an early error.
    Abort(Ticket),
}

/// Requests on their way out and answers on their way in.
#[derive(Resource, Default)]
pub struct Fetch {
    issued: u64,
    outbox: Vec<Dispatch>,
    inbox: VecDeque<(Ticket, Outcome)>,
    inbox_bytes: usize,
}

impl Fetch {
    /// Posts a request.
    pub fn send(&mut self, request: Request) -> Ticket {
        self.issued += 1;
        let ticket = Ticket(self.issued);
        self.outbox.push(Dispatch::Send(ticket, request));
        ticket
    }

    /// Tells the transport that the answer, if one is awaited, is no longer wanted.
    pub fn abort(&mut self, ticket: Option<Ticket>) {
        self.outbox.extend(ticket.map(Dispatch::Abort));
    }

    /// Collects an answer, if one is awaited and has come.
    pub fn collect(&mut self, awaited: impl Into<Option<Ticket>>) -> Option<Outcome> {
        let ticket = awaited.into()?;
        let index = self.inbox.iter().position(|(delivered, _)| *delivered == ticket)?;
        self.inbox.remove(index).map(|(_, outcome)| outcome)
    }

    /// Drops the answers that nobody waits for any more.
    pub fn discard_unclaimed(&mut self) {
        self.inbox.clear();
        self.inbox_bytes = 0;
    }

    /// For the transport, between frames: the orders posted so far.
    pub fn take_outbox(&mut self) -> Vec<Dispatch> {
        std::mem::take(&mut self.outbox)
    }

    /// For the transport, between frames: hands over an outcome.
    pub fn deliver(&mut self, ticket: Ticket, outcome: Outcome) {
        self.inbox.push_back((ticket, outcome));
    }

    /// For the transport, between frames: hands over an update of `bytes` on the wire. If frames
    /// have stopped coming it is refused, and the transport should end the stream.
    pub fn offer(&mut self, ticket: Ticket, update: Update, cursor: String, bytes: usize) -> bool {
        self.inbox_bytes += bytes;
        let fits = self.inbox_bytes <= INBOX_BYTES;
        if fits {
            self.deliver(ticket, Ok(Answer::Update(update, cursor)));
        }
        fits
    }
}
