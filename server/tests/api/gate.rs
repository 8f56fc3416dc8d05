//! Tokens, hosts and origins.

use axum::{body::Body, http::Request};
use ringside_protocol::ErrorCode;
use ringside_server::Config;

use crate::support::*;

async fn get(client: &Client, path: &str, headers: &[(&str, &str)]) -> Reply {
    let request = headers
        .iter()
        .fold(Request::get(path), |it, (name, value)| it.header(*name, value.as_bytes()));
    client.send(request.body(Body::empty()).unwrap()).await
}

#[tokio::test]
async fn no_api_route_answers_without_the_token() {
    let mut client = Client::new(Config::default()).await;
    let token = client.token.clone();
    client.get("nothing").await.refusal(ErrorCode::NotFound);
    let routes = [
        "",
        "/viewport",
        "/locate",
        "/text",
        "/image",
        "/search",
        "/stream",
        "/replay",
        "/events",
        "/steer",
    ];
    let paths = routes.map(|route| format!("sessions/demo{route}"));
    for path in paths.iter().map(String::as_str).chain([
        "sessions",
        "highlight",
        "imports",
        "browser",
        "nothing",
    ]) {
        get(&client, &format!("/api/{path}?token={token}"), &[])
            .await
            .refusal(ErrorCode::Unauthorized);
        for wrong in [String::new(), token[1..].to_owned(), format!("{token}0"), "0".repeat(32)] {
            client.token = wrong;
            for method in ["GET", "POST", "PATCH", "DELETE"] {
                client.ask(method, path, ()).await.refusal(ErrorCode::Unauthorized);
            }
        }
    }
}

#[tokio::test]
async fn the_address_sets_no_cookie_and_no_cookie_is_a_token() {
    let client = Client::new(Config::default()).await;
    let host = ("host", "127.0.0.1:5000");
    let page = get(&client, &format!("/?token={}", client.token), &[host]).await;
    assert_eq!(page.status, 200);
    assert_eq!(page.headers["referrer-policy"], "no-referrer");
    assert!(
        page.headers["content-security-policy"].to_str().unwrap().contains("default-src 'self'")
    );
    assert!(!page.headers.contains_key("set-cookie"));
    assert_eq!(get(&client, "/?token=wrong", &[host]).await.status, 401);

    let jar = format!("ringside_5000={0}; ringside={0}", client.token);
    get(&client, "/api/sessions", &[host, ("cookie", &jar)]).await.refusal(ErrorCode::Unauthorized);
}

#[tokio::test]
async fn the_page_s_header_leaves_authorization_to_a_proxy() {
    let client = Client::new(Config::default()).await;
    let headers = [("authorization", "Basic cHJveHk6cGFzcw=="), ("ringside-token", &client.token)];
    assert_eq!(get(&client, "/api/sessions", &headers).await.status, 200);
}

#[tokio::test]
async fn only_known_hosts_and_their_own_pages_are_answered() {
    let config = Config { allowed_hosts: vec!["box.test".into()], ..Config::default() };
    let client = Client::new(config).await;
    let bearer = format!("Bearer {}", client.token);
    for (host, origin, status) in [
        ("localhost:80", None, 200),
        ("[::1]:80", None, 200),
        ("192.0.2.7:80", Some("http://192.0.2.7:80"), 200),
        ("BOX.test", Some("https://box.test"), 200),
        ("127.0.0.1:80", Some("https://box.test"), 200),
        ("other.test", None, 401),
        ("localhost.other.test", None, 401),
        ("127.0.0.1:80", Some("http://other.test"), 401),
        ("127.0.0.1:80", Some("http://127.0.0.1:81"), 401),
        ("127.0.0.1:80", Some("null"), 401),
    ] {
        let mut headers = vec![("authorization", &*bearer), ("host", host)];
        headers.extend(origin.map(|origin| ("origin", origin)));
        assert_eq!(
            get(&client, "/api/sessions", &headers).await.status,
            status,
            "{host} {origin:?}"
        );
    }
}

#[tokio::test]
async fn nothing_outside_the_page_is_served() {
    let client = Client::new(Config::default()).await;
    for path in ["/../../Cargo.toml", "/%2e%2e/%2e%2e/Cargo.toml", "/missing.wasm"] {
        assert_eq!(get(&client, path, &[]).await.status, 404);
    }
}
