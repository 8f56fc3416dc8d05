//! The keys that browsers keep in place of a token.

use std::fs;

use ringside_protocol::{ErrorCode, SignedIn};
use ringside_server::Config;
use serde_json::json;
use tokio::{task::yield_now, time::timeout};

use crate::{
    command::{output, ringside},
    imports::log,
    owners::user_task,
    served::Served,
    stream::PATIENCE,
    support::*,
};

async fn start(home: &Folder) -> Client {
    let paths = vec![home.write("log.jsonl", log(2))];
    Client::new(Config { paths, data: Some(home.path().join("data")), ..Config::default() }).await
}

async fn sign_in(client: &mut Client, token: &str, held: Option<&str>) -> SignedIn {
    client.token = token.into();
    client.ask("POST", "browser", json!({"key": held}).to_string()).await.json()
}

async fn status_for(client: &mut Client, key: &str) -> u16 {
    client.token = key.into();
    client.get("sessions").await.status
}

async fn until_refused(client: &mut Client, key: &str) {
    let asking = async { while status_for(client, key).await != 401 {} };
    timeout(PATIENCE, asking).await.unwrap();
}

async fn until_saved(home: &Folder, keys: usize) {
    let saved = || home.files().iter().filter(|name| name.ends_with(".browser")).count();
    let waiting = async {
        while saved() != keys {
            yield_now().await;
        }
    };
    timeout(PATIENCE, waiting).await.unwrap();
}

/// The keys of the local owner and of a new user, `guest`.
async fn two_keys(client: &mut Client, home: &Folder) -> [String; 2] {
    let (own, guests) =
        (client.server.token().to_owned(), user_task(home, &["add", "guest"]).unwrap());
    let (own, guests) = (sign_in(client, &own, None).await, sign_in(client, &guests, None).await);
    assert_eq!((own.user, guests.user.as_deref()), (None, Some("guest")));
    [own.key, guests.key]
}

#[tokio::test]
async fn a_key_outlives_a_restart_as_its_owners_and_only_its_hash_is_kept() {
    let home = Folder::new();
    let mut client = start(&home).await;
    let keys = two_keys(&mut client, &home).await;
    until_saved(&home, 2).await;
    for file in walkdir::WalkDir::new(home.path()).into_iter().flatten() {
        let kept = format!("{:?} {:?}", file.path(), fs::read_to_string(file.path()));
        assert!(keys.iter().all(|key| !kept.contains(&key[key.len() - 32..])));
    }

    let mut restarted = start(&home).await;
    assert_eq!(status_for(&mut restarted, client.server.token()).await, 401);
    for (key, transcripts) in keys.iter().zip([1, 0]) {
        restarted.token.clone_from(key);
        assert_eq!(restarted.sessions().await.len(), transcripts);
    }
    assert_eq!(status_for(&mut restarted, &keys[1].replace("guest", "")).await, 401);
    assert_eq!(status_for(&mut start(&Folder::new()).await, &keys[0]).await, 401);
}

#[tokio::test]
async fn signing_out_ends_one_key_and_its_streams_for_good() {
    let home = Folder::new();
    let mut client = start(&home).await;
    client.ask("DELETE", "browser", ()).await.refusal(ErrorCode::BadRequest);
    let [own, guests] = two_keys(&mut client, &home).await;
    client.token.clone_from(&own);
    client.ask("POST", "browser", "{}").await.refusal(ErrorCode::Unauthorized);
    let stream = client.stream("stream").await;
    assert_eq!(client.ask("DELETE", "browser", ()).await.status, 204);
    stream.drain().await;
    until_saved(&home, 1).await;
    for client in [&mut client, &mut start(&home).await] {
        assert_eq!(status_for(client, &own).await, 401);
        assert_eq!(status_for(client, &guests).await, 200);
    }
}

#[tokio::test]
async fn the_command_signs_every_browser_out_of_a_running_server() {
    let home = Folder::new();
    let mut client = start(&home).await;
    let keys = two_keys(&mut client, &home).await;
    client.token.clone_from(&keys[0]);
    let stream = client.stream("stream").await;
    let misspelt = output(ringside(&home).args(["sign-out", "--data", "dada"])).unwrap_err();
    assert!(misspelt.contains("nobody was signed out") && !home.path().join("dada").exists());
    output(ringside(&home).args(["sign-out", "--data", "data"])).unwrap();
    stream.drain().await;
    for key in &keys {
        until_refused(&mut client, key).await;
    }
    let token = client.server.token().to_owned();
    let again = sign_in(&mut client, &token, Some(&keys[0])).await.key;
    assert_eq!(status_for(&mut client, &again).await, 200);
    assert_eq!(status_for(&mut start(&home).await, &keys[0]).await, 401);
}

#[tokio::test]
async fn a_key_ends_with_its_user_though_the_name_is_added_again() {
    let home = Folder::new();
    let mut client = start(&home).await;
    let [own, guests] = two_keys(&mut client, &home).await;
    user_task(&home, &["remove", "guest"]).unwrap();
    user_task(&home, &["add", "guest"]).unwrap();
    assert_eq!(status_for(&mut client, &guests).await, 401);
    assert_eq!(status_for(&mut client, &own).await, 200);
}

#[tokio::test]
async fn signing_in_again_keeps_the_same_users_key_and_ends_anothers() {
    let home = Folder::new();
    let mut client = start(&home).await;
    let [own, guests] = two_keys(&mut client, &home).await;
    let token = client.server.token().to_owned();
    assert_eq!(sign_in(&mut client, &token, Some(&own)).await.key, own);
    assert_ne!(sign_in(&mut client, &token, Some(&guests)).await.key, guests);
    assert_eq!(status_for(&mut client, &guests).await, 401);
}

#[tokio::test]
async fn a_key_that_the_store_will_not_take_works_until_it_is_signed_out() {
    let home = Folder::new();
    let obstacles =
        ["local", "users"].map(|name| home.write(&format!("data/v1/browsers/{name}"), ""));
    let mut client = start(&home).await;
    let keys = two_keys(&mut client, &home).await;
    for key in &keys {
        assert_eq!(status_for(&mut client, key).await, 200);
    }
    output(ringside(&home).args(["sign-out", "--data", "data"])).unwrap();
    assert!(obstacles.iter().all(|path| !path.is_file()));
    for key in &keys {
        until_refused(&mut client, key).await;
    }
}

#[tokio::test]
async fn the_local_owner_signs_in_and_reads_while_the_store_is_gone() {
    let (data, logs) = (Folder::new(), Folder::new());
    output(ringside(&data).args(["--data", ".", "user", "add", "named"])).unwrap();
    let paths = vec![logs.write("log.jsonl", log(1))];
    let mut client =
        Client::new(Config { paths, data: Some(data.path().into()), ..Config::default() }).await;
    let token = client.token.clone();
    let before = sign_in(&mut client, &token, None).await.key;
    until_saved(&data, 1).await;
    let _mount = data.unmount();
    for key in [before, sign_in(&mut client, &token, None).await.key] {
        client.token = key;
        assert_eq!(texts(&client.rows().await), ["row 0"]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_local_owners_key_is_good_while_the_disk_that_holds_it_hangs() {
    let home = Folder::new();
    home.write("log.jsonl", log(1));
    let mut server = Served::start(ringside(&home).args(["log.jsonl", "--data", "data"]));
    let file = format!("sessions/{}", server.sessions()[0].id);
    let SignedIn { key, .. } = server.ask("POST", "browser", "{}").json();
    server.use_token(&key);
    until_saved(&home, 1).await;

    // Opening a pipe waits for a writer, and none comes.
    let name = home.files().into_iter().find(|name| name.ends_with(".browser")).unwrap();
    let pipe = make_pipe(&home, "pipe");
    fs::rename(pipe, home.path().join("data/v1/browsers/local").join(name)).unwrap();
    for _ in 0..20 {
        assert_eq!(texts(&server.rows(&file)), ["row 0"]);
    }
}

#[cfg(unix)]
fn make_pipe(home: &Folder, name: &str) -> std::path::PathBuf {
    let path = home.path().join(name);
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    path
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_started_with_a_code_that_signs_in_once_and_opens_nothing() {
    use std::{fs::Permissions, os::unix::fs::PermissionsExt};

    let home = Folder::new();
    let opener = home.write("bin/xdg-open", "#!/bin/sh\necho \"$@\" > arguments\n");
    fs::set_permissions(&opener, Permissions::from_mode(0o755)).unwrap();
    let pipe = make_pipe(&home, "arguments");
    let mut command = ringside(&home);
    let mut server = Served::opening_a_browser(
        command.args(["--port", "0"]).env("PATH", opener.parent().unwrap()),
    );
    let arguments = fs::read_to_string(pipe).unwrap();
    assert!(!arguments.contains(&server.token()));

    server.use_token(arguments.trim().split_once("/?code=").unwrap().1);
    server.ask("GET", "sessions", "").refusal(ErrorCode::Unauthorized);
    let SignedIn { key, user } = server.ask("POST", "browser", "{}").json();
    server.ask("POST", "browser", "{}").refusal(ErrorCode::Unauthorized);
    server.use_token(&key);
    assert_eq!((server.sessions().len(), user), (2, None));
}
