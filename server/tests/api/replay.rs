//! The `replay` route.

use ringside_protocol::ErrorCode;
use serde_json::json;

use crate::{support::*, workspaces::busy_run};

#[tokio::test]
async fn a_replay_at_any_position_shows_what_the_live_run_did() {
    let data = Folder::new();
    let client = Client::in_store(&data).await.with_workspace().await;
    let mut tails = Vec::new();
    for batch in busy_run(7, 2400, 1000).chunks(400) {
        client.post(batch).await;
        tails.push(client.page("").await);
    }
    let files = data.files();
    for (tail, position) in tails.iter().zip((400..).step_by(400)) {
        let stream = client.stream(&format!("replay?position={position}")).await.drain().await;
        assert!(stream.rows() == tail.rows, "at {position}");
        let listed: Vec<usize> =
            stream.progress.events.iter().map(|it| it.position.parse().unwrap()).collect();
        assert_eq!(listed, (position - 10..=2400.min(position + 10)).collect::<Vec<_>>());
        assert!(stream.progress.last && stream.progress.detail.contains("\"plain\""));
        assert_eq!(stream.heard, ["snapshot", "replay"]);
    }
    // At this speed a step is a hundred events.
    let played = client.stream("replay?speed=5").await.drain().await;
    assert!(played.rows() == client.rows().await);
    assert!(played.progress.last && played.progress.fraction == 1.0);
    assert_eq!(data.files(), files);
}

#[tokio::test]
async fn a_log_replays_row_by_row_with_its_pauses_shortened() {
    let record = |n: usize| {
        let record = match n % 3 {
            0 => user(n.to_string()),
            1 => call(&n.to_string(), "Bash", json!({"command": "ls"})),
            _ => result(&(n - 1).to_string(), "done"),
        };
        with(
            record,
            json!({"timestamp": format!("{}-01-01T00:00:00Z", 2000 + n), "unshown": "x".repeat(50_000)}),
        )
    };
    let (client, _folder) = Client::of(lines(&(0..45).map(record).collect::<Vec<_>>())).await;
    let mut stream = client.stream("replay").await.drain().await;
    assert!(stream.rows().is_empty() && stream.progress.position.is_none());
    for step in 0..23 {
        let next = stream.progress.events[step.min(11)].position.clone();
        stream = client.stream(&format!("replay?position={next}")).await.drain().await;
        assert_eq!(stream.progress.position, Some(next));
        assert_eq!(stream.progress.events.len(), step.min(10) + 11);
    }
    assert_eq!(
        client.stream("replay?fraction=1").await.drain().await.rows(),
        client.page("").await.rows
    );
    assert_eq!(client.stream("replay?speed=400").await.drain().await.rows(), client.rows().await);
    for query in
        ["speed=0", "speed=NaN", "fraction=2", "position=x", "position=0.a&fraction=1", "at=1"]
    {
        client.route(&format!("replay?{query}")).await.refusal(ErrorCode::BadRequest);
    }
}

#[tokio::test]
async fn the_second_demo_replays_two_sources() {
    let mut client = Client::open(&[]).await;
    client.id = client.sessions().await[1].id.to_string();
    let rows = client.stream("replay?speed=1000").await.drain().await.rows();
    assert_eq!(rows, client.rows().await);
    for source in ["voice", "coder"] {
        assert!(
            rows.iter()
                .any(|row| row.label.as_ref().is_some_and(|label| label.starts_with(source)))
        );
    }
}
