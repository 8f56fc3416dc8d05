//! Makes `docs/openapi.json`, and holds it to the router. `answers.test.js` holds real answers to it.

#![allow(clippy::unwrap_used, reason = "a failed expectation should fail its test")]

use std::{collections::BTreeSet, env, fs};

use axum::{
    body::{Body, to_bytes},
    http::Request,
};
use regex::Regex;
use ringside_server::{Config, Server};
use serde_json::{Value, json};
use tower::ServiceExt;

const PUBLISHED: &str = "../docs/openapi.json";

fn document() -> Value {
    let mut document = json!(ringside_server::openapi());
    // Otherwise the order would depend on which features serde_json was built with.
    document.sort_all_objects();
    document
}

#[test]
fn the_published_description_is_current() {
    let rustdoc_link = Regex::new(r"\[(`\w+`)\](\(crate::\w+\))?").unwrap();
    let current = rustdoc_link.replace_all(&format!("{:#}\n", document()), "$1").into_owned();
    if env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(PUBLISHED, &current).unwrap();
    }
    let published = fs::read_to_string(PUBLISHED).unwrap();
    assert!(published.lines().eq(current.lines()), "rewrite {PUBLISHED} with INSTA_UPDATE=always");
}

async fn has_method(server: &Server, method: &str, path: &str) -> bool {
    let request = Request::builder().method(method).uri(path.replace("{id}", "none"));
    let request = request.header("authorization", format!("Bearer {}", server.token()));
    let reply = server.router().oneshot(request.body(Body::empty()).unwrap()).await.unwrap();
    let status = reply.status();
    // The body of a stream has no end.
    if status.is_success() {
        return true;
    }
    let body = to_bytes(reply.into_body(), usize::MAX).await.unwrap();
    status != 405 && !String::from_utf8_lossy(&body).contains("no such method")
}

#[tokio::test]
async fn it_names_exactly_the_routes_that_are_served() {
    let server = Server::open(Config::default()).await.unwrap();
    // A router lists its paths nowhere but in its debug form.
    let router = format!("{:?}", server.router());
    let router = router.split("fallback_router").next().unwrap();
    let mut served = BTreeSet::new();
    for found in Regex::new(r#""(/[^"*]*)""#).unwrap().captures_iter(router) {
        let (_, [path]) = found.extract();
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            if has_method(&server, method, path).await {
                served.insert(format!("{method} {path}"));
            }
        }
    }
    let mut described = BTreeSet::new();
    for (path, methods) in document()["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        described.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    assert_eq!(served, described);
}
