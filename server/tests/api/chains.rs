//! Chains of snapshots.

use std::path::PathBuf;

use ringside_protocol::ErrorCode;
use serde_json::json;

use crate::support::*;

pub fn snapshot(
    folder: &Folder,
    name: &str,
    id: &str,
    texts: &[&str],
    prev: Option<&str>,
) -> PathBuf {
    let message = |text| json!({"id": text, "role": "user", "text": text, "at": 1});
    let messages: Vec<_> = texts.iter().map(message).collect();
    folder.write(
        &format!("{name}.json"),
        json!({"id": id, "messages": messages, "prev": prev}).to_string(),
    )
}

#[tokio::test]
async fn each_snapshot_is_one_object_with_its_own_coordinates() {
    for ids in [["t", "t", "t"], ["a", "b", "c"]] {
        let folder = Folder::new();
        snapshot(&folder, "c", ids[2], &["two", "three"], Some("b"));
        let middle = snapshot(&folder, "b", ids[1], &[], Some("a"));
        snapshot(&folder, "a", ids[0], &["one", "two"], None);
        let client = Client::open(&[folder.path()]).await;
        assert_eq!(client.sessions().await.len(), 1);
        let pages = client.backward().await;
        let shown: Vec<_> = pages.iter().map(|page| texts(&page.rows)).collect();
        assert_eq!(shown, [vec!["one", "two"], vec![], vec!["two", "three"]]);
        assert!(
            pages
                .iter()
                .all(|it| it.may_repeat && it.share.is_none() && it.source_range.start.0 == 0)
        );

        let before = client.server.bytes_read();
        client.page(&format!("objectId={}", pages[1].object_id)).await;
        assert_eq!(client.server.bytes_read() - before, middle.metadata().unwrap().len());
        assert_eq!(client.search("q=one").await[0].object_id, pages[0].object_id);
        client.route("locate?fraction=0.5").await.refusal(ErrorCode::BadRequest);
    }
}

#[tokio::test]
async fn a_bad_link_fails_only_when_it_is_followed() {
    let folder = Folder::new();
    let outside = snapshot(&folder, "outside", "t", &["secret"], None);
    snapshot(&folder, "in/other", "u", &["secret"], None);
    snapshot(&folder, "in/huge", "t", &[&"x".repeat(5_000_000)], None);
    folder.write("in/cut.json", r#"{"id":"t","messages":[{"#);
    let mut links = vec![
        ("../outside", ErrorCode::ObjectNotFound, "outside this folder"),
        (
            outside.to_str().unwrap().trim_end_matches(".json"),
            ErrorCode::ObjectNotFound,
            "outside this folder",
        ),
        ("other", ErrorCode::ObjectNotFound, "another transcript"),
        ("gone", ErrorCode::ObjectNotFound, "gone.json is missing"),
        ("huge", ErrorCode::TooLarge, "more than 8 MiB"),
        ("cut", ErrorCode::Unavailable, "cut.json is damaged"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path().join("in/link.json")).unwrap();
        links.push(("link", ErrorCode::ObjectNotFound, "outside this folder"));
    }
    for (prev, code, cause) in links {
        let client =
            Client::open(&[&snapshot(&folder, "in/head", "t", &["here"], Some(prev))]).await;
        let page = client.page("").await;
        assert_eq!(texts(&page.rows), ["here"]);
        let reply =
            client.route(&format!("viewport?objectId={}", page.prev_object_id.unwrap())).await;
        assert!(reply.refusal(code).contains(cause), "{prev}");
    }
}

#[tokio::test]
async fn a_loop_is_listed_once_and_comes_back_to_the_same_id() {
    let folder = Folder::new();
    snapshot(&folder, "a", "t", &["word a"], Some("b"));
    snapshot(&folder, "b", "t", &["word b"], Some("a"));
    let client = Client::open(&[folder.path()]).await;
    assert_eq!(client.sessions().await.len(), 1);
    let newest = client.page("").await;
    let earlier = client.page(&format!("objectId={}", newest.prev_object_id.unwrap())).await;
    assert_eq!(earlier.prev_object_id, Some(newest.object_id));
    assert_eq!(client.search("q=word").await.len(), 2);
}
