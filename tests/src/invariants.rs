//! What must hold after every frame.

use ringside_components::fetch::{Request, Ticket};
use ringside_protocol::limits::{WINDOW_BYTES, WINDOW_ROWS};
use ringside_viewer::State;

pub(crate) fn check(state: &State, pending: &[(Ticket, Request)]) {
    let is_page = |request: &Request| matches!(request, Request::Page(..) | Request::Locate(..));
    let in_flight = pending.iter().filter(|(_, request)| is_page(request)).count();
    assert!(in_flight <= 1, "{in_flight} page requests are in flight");

    let stats = &state.stats;
    assert!(stats.row_entities <= WINDOW_ROWS, "{stats:?}");
    assert!(stats.resident_rows <= 2 * WINDOW_ROWS, "{stats:?}");
    assert!(stats.resident_bytes <= WINDOW_BYTES, "{stats:?}");

    for (above, below) in state.rows.iter().zip(state.rows.iter().skip(1)) {
        let seam = below.top - (above.top + above.height);
        assert!(seam.abs() < 0.01, "{:?} and {:?} are {seam} apart", above.key, below.key);
        let same_object = above.key.object_id == below.key.object_id;
        assert!(!same_object || above.key.raw_end <= below.key.raw_start, "rows are out of order");
    }
}
