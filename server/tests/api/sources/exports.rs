//! The ZIP archives that chat services send.

use std::io::{Cursor, Write};

use ringside_protocol::{ErrorCode, Records, SessionList};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::{Client, Folder, texts, undone};

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn claude_ai() -> Vec<u8> {
    let message = |id, parent, sender, text| json!({"uuid": id, "parent_message_uuid": parent, "sender": sender, "text": text});
    let messages = [
        message("a", "", "human", "Tea?"),
        message("b", "a", "assistant", "No."),
        message("c", "a", "assistant", "Yes."),
    ];
    json!([{"uuid": "1", "name": "Tea", "chat_messages": messages}]).to_string().into()
}

fn chatgpt(title: &str) -> Vec<u8> {
    let message =
        json!({"author": {"role": "user"}, "content": {"content_type": "text", "parts": [title]}});
    json!([{"title": title, "conversation_id": title, "current_node": "a", "mapping": {"a": {"message": message}}}]).to_string().into()
}

#[tokio::test]
async fn only_the_conversations_of_an_export_come_in() {
    let account = br#"[{"role": "user", "content": "SECRET"}]"#;
    let inner = archive(&[("conversations-001.json", &chatgpt("Two"))]);
    let export = archive(&[
        ("user.json", account),
        ("export/conversations-000.json", &chatgpt("One")),
        ("Conversations_1.zip", &inner),
    ]);
    let folder = Folder::new();
    let named = Client::open(&[&folder.write("export.zip", &export)]).await;
    let SessionList { sessions: dropped, .. } =
        Client::in_store(&Folder::new()).await.ask("POST", "imports", export).await.json();
    for sessions in [named.sessions().await, dropped] {
        let mut titles: Vec<_> = sessions.into_iter().map(|it| it.title).collect();
        titles.sort();
        assert_eq!(titles, ["One", "Two"]);
    }
}

#[tokio::test]
async fn a_retried_reply_of_claude_ai_is_undone_and_an_import_has_no_original_record() {
    let data = Folder::new();
    let mut client = Client::in_store(&data).await;
    client.import(archive(&[("users.json", b"[]"), ("conversations.json", &claude_ai())])).await;
    let page = client.page("").await;
    assert_eq!((texts(&page.rows), undone(&page.rows)), (vec!["Tea?", "No.", "Yes."], vec!["No."]));
    let records: Records = client
        .route(&format!("records?objectId={}&rawStart=0&rawEnd=1", page.object_id))
        .await
        .json();
    assert!(!records.is_original && records.text.contains("Tea?"));
}

#[tokio::test]
async fn an_archive_that_is_foreign_cut_or_a_bomb_is_refused() {
    let data = Folder::new();
    let client = Client::in_store(&data).await;
    let whole = archive(&[("conversations.json", &claude_ai())]);
    for (zip, code, cause) in [
        (archive(&[("notes.txt", b"Hello")]), ErrorCode::BadRequest, "no conversations.json in it"),
        (whole[..whole.len() - 30].into(), ErrorCode::BadRequest, "its list of files"),
        (
            archive(&[("conversations.json", &vec![b' '; 17 << 20])]),
            ErrorCode::TooLarge,
            "200 times its size",
        ),
    ] {
        let message = client.ask("POST", "imports", zip).await.refusal(code);
        assert!(message.contains(cause), "{message}");
    }
}
