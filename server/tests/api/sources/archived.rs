//! Every source, once only the archive has it.

use std::fs;

use super::{Story, conformance::told};
use crate::{
    command::{output, ringside},
    support::{Client, Folder},
};

#[tokio::test]
async fn an_archived_session_is_the_same_session_and_comes_back_byte_for_byte() {
    for story in Story::all().into_iter().filter(|story| story.says("opened").is_none()) {
        let (home, name) = (Folder::new(), &story.name);
        let path = story.write(&home);
        let (bytes, before) = (fs::read(&path).unwrap(), Client::at_home(home.path()).await);
        let page = before.page("").await;
        assert!(
            output(ringside(&home).arg("archive")).unwrap().starts_with("Sessions copied: 1 "),
            "{name}"
        );
        story.files().for_each(|(file, _)| fs::remove_file(home.path().join(file)).unwrap());

        let client = Client::at_home(home.path()).await;
        let [summary] = &client.sessions().await[..] else { panic!("{name} is not listed once") };
        assert!(summary.archived && summary.machine.is_some(), "{name}");
        let kept = client.page("").await;
        assert_eq!(
            (&client.id, kept.object_id, kept.rows),
            (&before.id, page.object_id, page.rows),
            "{name}"
        );
        assert_eq!(told(&client).await, story.expected(), "{name}");
        assert_eq!(client.snippets("aised.").await.len(), 1, "{name}");

        let elsewhere =
            output(ringside(&home).args(["restore", &client.id, "--to", "out"])).unwrap();
        let has_secret = |file| {
            String::from_utf8_lossy(&fs::read(home.path().join(file)).unwrap()).contains("SECRET")
        };
        assert!(!elsewhere.is_empty() && !elsewhere.lines().any(has_secret), "{name}");
        match output(ringside(&home).args(["restore", &client.id])) {
            Ok(_) => assert_eq!(fs::read(&path).unwrap(), bytes, "{name}"),
            Err(error) => {
                assert!(bytes.starts_with(b"SQLite") && error.contains("--to"), "{name}: {error}");
            }
        }
    }
}
