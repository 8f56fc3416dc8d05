//! Every ceiling that both ends rely on, each with its reason.

use std::time::Duration;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Raw rows examined for one page, so that a page costs the same in any object.
pub const PAGE_RAW_ROWS: u32 = 512;

/// One page response with all escaping counted, so that decoding it never stalls the viewer.
pub const PAGE_BYTES: usize = 2 * MIB;

/// Time allowed for the one object read behind a page.
pub const READ_BUDGET: Duration = Duration::from_secs(5);

/// How long the viewer waits for an answer: the read budget, and time for a slow link.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

/// One object, and one line of a log. It is the most that a request holds in memory.
pub const OBJECT_BYTES: usize = 8 * MIB;

/// One row's display text, and one prompt. Longer text arrives as an excerpt.
pub const ROW_TEXT_BYTES: usize = 256 * KIB;

/// Calls in one tool group, so that opening a group is cheap.
pub const GROUP_CALLS: usize = 200;

/// The start of a tool's input or output that travels with a page. Most are never opened.
pub const PREVIEW_BYTES: usize = 2 * KIB;

/// One piece of a long text.
pub const PIECE_BYTES: usize = 64 * KIB;

/// One piece of a text that is being copied whole. Each piece costs a read of its object.
pub const BULK_PIECE_BYTES: usize = 2 * MIB;

/// Code sent for highlighting in one request.
pub const HIGHLIGHT_BYTES: usize = 64 * KIB;

/// Transcripts in one page of the list, each of which costs a look at its file.
pub const SESSIONS_PER_PAGE: usize = 100;

/// Characters in the note of a bookmark, which is shown whole above its row.
pub const NOTE_CHARACTERS: usize = 2000;

/// Rows in each of the viewer's two windows.
pub const WINDOW_ROWS: usize = 2048;

/// Serialized size of both windows together.
pub const WINDOW_BYTES: usize = 4 * MIB;

/// Steps that the viewer takes along a chain of objects that may overlap.
pub const VISITED_OBJECTS: usize = 256;

/// Prompts that wait for an agent.
pub const QUEUED_PROMPTS: usize = 16;

/// The images of one prompt together, in base64. A queued prompt is saved again with each command.
pub const PROMPT_IMAGE_BYTES: usize = 3 * MIB / 2;

/// The longest that a healthy stream is silent. The viewer gives up on it after three times this.
pub const HEARTBEAT: Duration = Duration::from_secs(4);

const _: () = {
    // JSON spends up to six bytes on one, and every row must fit in a page by itself.
    assert!(6 * ROW_TEXT_BYTES < PAGE_BYTES);
    // A new page must fit beside the one on screen.
    assert!(2 * PAGE_BYTES <= WINDOW_BYTES);
    assert!(2 * PAGE_RAW_ROWS as usize <= WINDOW_ROWS);
    assert!(PREVIEW_BYTES <= PIECE_BYTES && PIECE_BYTES <= ROW_TEXT_BYTES);
    assert!(READ_BUDGET.as_secs() < REQUEST_TIMEOUT.as_secs());
};
