//! A store that goes away and comes back.

use ringside_protocol::ErrorCode;
use ringside_server::Config;

use crate::{
    command::{output, ringside},
    imports::log,
    support::*,
    workspaces::said,
};

#[tokio::test]
async fn a_store_that_has_gone_is_unavailable_and_serves_again_once_it_is_back() {
    let (data, logs) = (Folder::new(), Folder::new());
    let user_token = output(ringside(&data).args(["--data", ".", "user", "add", "named"])).unwrap();
    let paths = vec![logs.write("log.jsonl", log(3))];
    let config = Config { paths, data: Some(data.path().into()), ..Config::default() };
    let mut client = Client::new(config).await;
    let file = format!("sessions/{}", client.id);
    client.import(log(5)).await;
    let import = format!("sessions/{}", client.id);
    let mut client = client.with_workspace().await;
    let workspace = format!("sessions/{}", client.id);
    let mut stream = client.stream("stream").await;
    client.post(&[said(1, "before")]).await;

    let mount = data.unmount();
    for (method, path, body) in [
        ("GET", format!("{import}/viewport"), String::new()),
        ("PATCH", import.clone(), r#"{"title":"Lost"}"#.into()),
        ("DELETE", import.clone(), String::new()),
        ("GET", format!("{workspace}/viewport"), String::new()),
        ("POST", format!("{workspace}/events"), lines(&[said(2, "refused")])),
        ("POST", format!("{workspace}/steer"), r#"{"command":"pause"}"#.into()),
        ("POST", "sessions".into(), "{}".into()),
        ("POST", "imports".into(), log(7)),
    ] {
        let message = client.ask(method, &path, body).await.refusal(ErrorCode::Unavailable);
        assert!(message.contains("has gone"), "{method} {path}: {message}");
    }
    assert_eq!(client.get(&format!("{file}/viewport")).await.status, 200);
    let problems: Vec<_> = client.sessions().await.iter().map(|it| it.problem.is_some()).collect();
    assert_eq!(problems, [false, true]);
    // A user is not told that their token is wrong.
    let own_token = std::mem::replace(&mut client.token, user_token.trim().into());
    client.get("sessions").await.refusal(ErrorCode::Unavailable);

    mount();
    assert_eq!(client.sessions().await, []);
    client.token = own_token;
    client.post(&[said(3, "after")]).await;
    stream.until_text("after").await;
    let mut restarted = Client::in_store(&data).await;
    assert_eq!(restarted.sessions().await.len(), 2);
    restarted.id = client.id;
    assert_eq!(stream.texts(), ["before", "after"]);
    assert_eq!(restarted.rows().await, stream.rows());
    assert_eq!(restarted.get(&format!("{import}/viewport")).await.status, 200);
}
