//! Every route, in terms of the wire types.

use ringside_protocol::*;
use serde_json::json;

use crate::document::{Operation, described};

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const JSON_LINES: &str = "application/x-ndjson";

pub fn operations() -> Vec<Operation> {
    [access(), the_list(), reading(), streams(), workspaces()].into_iter().flatten().collect()
}

fn access() -> Vec<Operation> {
    vec![
        Operation::new("GET /", "openViewer", "The viewer's page")
            .open_to_all()
            .optional::<String>("token", "A token for the page to sign in with.")
            .answers_bytes(&["text/html"], "The page."),
        Operation::new("POST /api/browser", "signIn", "Trade a token for a browser's key")
            .takes::<SignIn>()
            .answers::<SignedIn>(),
        Operation::new("DELETE /api/browser", "signOut", "End the key that the request comes with")
            .answers_nothing("The key is ended."),
    ]
}

fn the_list() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/sessions", "listTranscripts", "List transcripts, 100 at a time")
            .query::<SessionsQuery>()
            .answers::<SessionList>(),
        Operation::new("GET /api/sessions/{id}", "getTranscript", "Describe a transcript")
            .answers::<SessionSummary>(),
        Operation::new("PATCH /api/sessions/{id}", "rename", "Rename a stored transcript")
            .takes::<Rename>()
            .answers::<SessionSummary>(),
        Operation::new("DELETE /api/sessions/{id}", "delete", "Delete a stored transcript")
            .answers_nothing("It is gone."),
        Operation::new("POST /api/imports", "import", "Copy a file's transcripts into the store")
            .optional::<String>("name", "The file's name, for titles and messages.")
            .takes_bytes("application/octet-stream", "A file of any format that Ringside reads.")
            .answers::<SessionList>(),
    ]
}

fn reading() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/sessions/{id}/viewport", "getPage", "Read one page")
            .query::<PageQuery>()
            .answers::<Page>(),
        Operation::new("GET /api/sessions/{id}/locate", "locate", "Find a share of a transcript")
            .required::<f64>("fraction", "From 0, the start, to 1, the end.")
            .answers::<Location>(),
        Operation::new("GET /api/sessions/{id}/text", "getText", "Read a piece of a long text")
            .query::<PieceQuery>()
            .answers::<Piece>(),
        Operation::new("GET /api/sessions/{id}/image", "getImage", "Read an embedded image")
            .required::<String>("objectId", "The object that holds the image.")
            .required::<u32>("row", "The `row` of its `ImageRef`.")
            .optional::<u32>("index", "The `index` of its `ImageRef`.")
            .answers_bytes(&IMAGE_TYPES, "The image."),
        Operation::new("GET /api/sessions/{id}/search", "search", "Search the next stretch")
            .query::<SearchQuery>()
            .answers::<SearchResults>(),
        Operation::new("POST /api/highlight", "highlight", "Colour up to 64 KiB of code")
            .takes::<HighlightRequest>()
            .answers::<Highlights>(),
    ]
}

fn streams() -> Vec<Operation> {
    let resumption = json!({"name": "Last-Event-ID", "in": "header", "schema": {"type": "string"}});
    vec![
        Operation::new(
            "GET /api/sessions/{id}/stream",
            "follow",
            "Follow a transcript as it grows",
        )
        .query::<StreamQuery>()
        .parameter(described(resumption, "A cursor, which overrides that of the query."))
        .streams::<LiveEvent>(),
        Operation::new("GET /api/sessions/{id}/replay", "replay", "Replay a transcript")
            .query::<ReplayQuery>()
            .streams::<LiveEvent>(),
    ]
}

fn workspaces() -> Vec<Operation> {
    let envelopes = "One `{timestamp, type, sessionId, source, data}` a line; see docs/live.md.";
    vec![
        Operation::new("POST /api/sessions", "createWorkspace", "Create a workspace")
            .takes::<NewWorkspace>()
            .answers::<Created>(),
        Operation::new("POST /api/sessions/{id}/steer", "steer", "Steer a workspace's agents")
            .takes::<Steer>()
            .answers::<WorkspaceStatus>(),
        Operation::new("POST /api/sessions/{id}/events", "postEvents", "Add up to 8 MiB of events")
            .takes_bytes(JSON_LINES, envelopes)
            .answers_nothing("The events are durable."),
        Operation::new("GET /api/sessions/{id}/events", "getEvents", "Export a workspace's events")
            .answers_bytes(&[JSON_LINES], envelopes),
    ]
}
