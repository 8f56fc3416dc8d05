//! Sources that change in other ways than by gaining lines.

use std::fs;

use rusqlite::Connection;

use super::Story;
use crate::support::{Folder, texts};

#[tokio::test]
async fn a_document_that_is_written_again_is_followed() {
    for name in ["gemini-document", "vscode-patches", "cline-session", "roo-task"] {
        let (story, home) = (Story::named(name), Folder::new());
        let path = story.write(&home);
        let client = story.serve(&home, &path).await;
        let mut stream = client.stream("stream").await;
        stream.until_text("Raised.").await;
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("Raised.", "Raised to 2."))
            .unwrap();
        stream.until_text("Raised to 2.").await;
        assert_eq!(stream.texts(), texts(&client.rows().await), "{name}");
    }
}

#[tokio::test]
async fn a_row_that_changes_in_the_write_ahead_log_is_followed_while_another_write_is_open() {
    let (story, home) = (Story::named("opencode-database"), Folder::new());
    let path = story.write(&home);
    let writer = Connection::open(&path).unwrap();
    writer
        .execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA busy_timeout = 0;",
        )
        .unwrap();
    let client = story.serve(&home, &path).await;
    let mut stream = client.stream("stream").await;
    stream.until_text("Raised.").await;
    let change = "UPDATE part SET data = replace(data, 'Raised.', 'Raised to 2.'), time_updated = time_updated + 1;";
    writer.execute_batch(&format!("{change} BEGIN; DELETE FROM part;")).unwrap();
    stream.until_text("Raised to 2.").await;
    assert_eq!(stream.texts(), texts(&client.rows().await));
}
