//! Users, and what they cannot see.

use ringside_protocol::ErrorCode;
use ringside_server::Config;

use crate::{
    command::{output, ringside},
    imports::log,
    support::*,
};

pub fn user_task(home: &Folder, arguments: &[&str]) -> Result<String, String> {
    output(ringside(home).args(["--data", "data", "user"]).args(arguments))
        .map(|it| it.trim().into())
}

#[tokio::test]
async fn what_is_anothers_looks_missing_on_every_route() {
    let home = Folder::new();
    let paths = vec![home.write("mine.jsonl", log(3))];
    let mut client =
        Client::new(Config { paths, data: Some(home.path().join("data")), ..Config::default() })
            .await;
    let mut owned =
        vec![(client.token.clone(), client.id.clone(), client.page("").await.object_id)];
    let users = ["local", "second"].map(|name| user_task(&home, &["add", name]).unwrap());
    for token in [client.token.clone()].into_iter().chain(users) {
        client.token = token.clone();
        client.import(log(2)).await;
        owned.push((token.clone(), client.id.clone(), client.page("").await.object_id));
        client = client.with_workspace().await;
        owned.push((token, client.id.clone(), client.page("").await.object_id));
    }
    for (token, own_id, _) in &owned {
        client.token = token.clone();
        let missing = client.get("sessions/0123456789abcdef01234567").await.body;
        let listed = client.sessions().await;
        for (owner, id, object) in &owned {
            assert_eq!(listed.iter().any(|summary| summary.id.as_str() == id), owner == token);
            let object_routes = ["viewport?", "text?row=0&", "image?row=0&"]
                .map(|it| format!("/{it}objectId={object}"));
            for route in object_routes.iter().filter(|_| id != own_id) {
                client
                    .get(&format!("sessions/{own_id}{route}"))
                    .await
                    .refusal(ErrorCode::ObjectNotFound);
            }
            let reads = [
                "",
                "/viewport",
                "/locate?fraction=0",
                "/search?q=row",
                "/review",
                "/outline",
                "/changes",
                "/diff?path=a",
                "/stream",
                "/replay",
                "/events",
            ]
            .into_iter();
            let reads =
                reads.chain(object_routes.iter().map(String::as_str)).map(|route| ("GET", route));
            for (method, route) in reads
                .chain([("PATCH", ""), ("DELETE", ""), ("POST", "/events"), ("POST", "/steer")])
                .chain([("POST", "/bookmarks"), ("DELETE", "/bookmarks")])
                .filter(|_| owner != token)
            {
                let reply =
                    client.ask(method, &format!("sessions/{id}{route}"), r#"{"title":"x"}"#).await;
                assert_eq!((reply.status, &reply.body), (404, &missing), "{method} {route}");
            }
        }
    }
}

#[tokio::test]
async fn tokens_are_kept_hashed_and_end_at_once() {
    let home = Folder::new();
    let mut client =
        Client::new(Config { data: Some(home.path().join("data")), ..Config::default() }).await;
    client.token = user_task(&home, &["add", "first"]).unwrap();
    client.import(log(1)).await;
    let record = std::fs::read_to_string(home.path().join("data/v1/users/first.user")).unwrap();
    assert!(record.starts_with(r#"{"ringside":1,"#) && !record.contains(&client.token[6..]));

    assert!(user_task(&home, &["add", "first"]).unwrap_err().contains("already"));
    assert!(user_task(&home, &["add", "../x"]).unwrap_err().contains("name is 1 to 32"));
    assert!(user_task(&home, &["remove", "nobody"]).unwrap_err().contains("no user nobody"));
    assert_eq!(user_task(&home, &["list"]).unwrap(), "first");
    user_task(&home, &["remove", "first"]).unwrap();
    client.get("sessions").await.refusal(ErrorCode::Unauthorized);

    let renewed = user_task(&home, &["add", "first"]).unwrap();
    client.get("sessions").await.refusal(ErrorCode::Unauthorized);
    client.token = renewed;
    assert_eq!(texts(&client.rows().await), ["row 0"]);
}
