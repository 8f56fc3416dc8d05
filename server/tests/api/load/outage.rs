//! A store that goes away or hangs, and comes back.

use std::{io::Write, process::Command, thread, time::Instant};

use ringside_protocol::{ErrorCode, WorkspaceStatus};
use ringside_server::Config;

use super::bucket::Bucket;
use crate::{
    command::{output, ringside},
    imports::log,
    served::Served,
    stream::PATIENCE,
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

#[test]
fn files_are_listed_read_and_followed_while_a_bucket_hangs() {
    /// Enough to take every turn that reads of the store have.
    const STORE_READERS: usize = 16;
    let (bucket, home) = (Bucket::start(), Folder::new());
    home.write("log.jsonl", log(1));
    let server = Served::start(bucket.ringside(&home).arg("log.jsonl"));
    assert_eq!(server.ask("POST", "imports", &log(2)).status, 200);
    let listed = server.sessions();
    let [file, import] = [0, 1].map(|place| format!("sessions/{}", listed[place].id));

    bucket.contents().hangs = true;
    thread::scope(|scope| {
        for _ in 0..STORE_READERS {
            scope.spawn(|| server.ask("GET", &import, "").refusal(ErrorCode::Timeout));
        }
        bucket.wait_for_unanswered(STORE_READERS);
        scope.spawn(|| server.hear(&file, "row 0"));
        assert_eq!(texts(&server.rows(&file)), ["row 0"]);
        let [of_file, of_store] = server.sessions().try_into().unwrap();
        assert_eq!((&of_file.id, of_file.problem), (&listed[0].id, None));
        assert_eq!(of_store.problem.unwrap(), "The store did not answer within 5 s.");
    });

    bucket.contents().hangs = false;
    assert!(server.sessions().iter().map(|it| &it.id).eq(listed.iter().map(|it| &it.id)));
    assert_eq!(texts(&server.rows(&import)), ["row 0", "row 1"]);
}

#[cfg(unix)]
#[test]
fn a_prompt_whose_write_lands_but_reports_failure_can_be_sent_again() {
    let (bucket, home) = (Bucket::start(), Folder::new());
    home.write("agent.sh", crate::command::MUMBLER);
    let server = Served::start(bucket.ringside(&home).args(["--agent", "/bin/sh agent.sh"]));
    let workspace = server.create_workspace();
    server.hear(&workspace, "idle");
    let prompt = r#"{"command": "send", "id": "1", "text": "Speak"}"#;
    let send = || server.ask("POST", &format!("{workspace}/steer"), prompt);

    bucket.contents().denies_next_commit = true;
    send().refusal(ErrorCode::Unavailable);
    assert_eq!(send().status, 200);
    server.hear(&workspace, "mumble");
    assert_eq!(texts(&server.rows(&workspace)), ["Speak", "mumble"]);
}

#[test]
fn a_batch_whose_write_lands_but_reports_failure_is_stored_once() {
    let (bucket, home) = (Bucket::start(), Folder::new());
    let server = Served::start(&mut bucket.ringside(&home));
    let workspace = server.create_workspace();
    let post = |text| server.ask("POST", &format!("{workspace}/events"), &lines(&[said(1, text)]));

    bucket.contents().denies_next_commit = true;
    post("once").refusal(ErrorCode::Unavailable);
    for text in ["between", "once", "twice", "twice"] {
        assert_eq!(post(text).status, 204);
    }
    assert_eq!(texts(&server.rows(&workspace)), ["once", "between", "twice", "twice"]);
}

#[cfg(unix)]
#[test]
fn stop_reaches_the_agent_while_a_write_hangs() {
    let (bucket, home) = (Bucket::start(), Folder::new());
    let on_cancel = "*session/cancel*) echo > stopped; continue ;;\n*) continue";
    home.write("agent.sh", crate::command::MUMBLER.replace("*) continue", on_cancel));
    let server = Served::start(bucket.ringside(&home).args(["--agent", "/bin/sh agent.sh"]));
    let workspace = server.create_workspace();
    let steer = |command: &str| server.ask("POST", &format!("{workspace}/steer"), command);
    steer(r#"{"command": "send", "id": "1", "text": "Speak"}"#);
    server.hear(&workspace, "mumble");

    bucket.contents().writes_hang = true;
    let unanswered = server.begin("POST", &format!("{workspace}/steer"), "Content-Length: 20");
    (&unanswered).write_all(br#"{"command": "pause"}"#).unwrap();
    bucket.wait_for_unanswered(1);
    let status: WorkspaceStatus = steer(r#"{"command": "stop"}"#).json();
    assert!(status.problem.unwrap().starts_with("Stopped."));
    let deadline = Instant::now() + PATIENCE;
    while !home.path().join("stopped").exists() {
        assert!(Instant::now() < deadline, "the agent was never told");
        thread::yield_now();
    }
}

#[cfg(unix)]
#[test]
fn of_two_servers_on_a_bucket_one_steers_until_it_ends() {
    let (bucket, home) = (Bucket::start(), Folder::new());
    home.write("agent.sh", crate::command::MUMBLER);
    let start = || Served::start(bucket.ringside(&home).args(["--agent", "/bin/sh agent.sh"]));
    let (mut first, second) = (start(), start());
    let workspace = format!("sessions/{}", first.sessions()[0].id);
    let prompt = r#"{"command": "send", "id": "1", "text": "Speak"}"#;
    let send = |server: &Served| server.ask("POST", &format!("{workspace}/steer"), prompt);
    assert!(send(&second).refusal(ErrorCode::BadRequest).contains("Another Ringside"));

    output(Command::new("sh").args(["-c", &format!("kill {}", first.process.0.id())])).unwrap();
    first.process.0.wait().unwrap();
    assert_eq!(send(&second).status, 200);
    second.hear(&workspace, "mumble");
}
