//! Images and highlighting.

use base64::{Engine, engine::general_purpose::STANDARD};
use ringside_protocol::{ErrorCode, Highlights, TokenClass, TokenSpan, limits::HIGHLIGHT_BYTES};
use serde_json::{Value, json};

use crate::support::*;

const PNG_HEADER: &[u8] = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x03\0\0\0\x02\x08\x02\0\0\0";

fn image(bytes: &[u8]) -> Value {
    json!({"type": "image", "source": {"media_type": "image/png", "data": STANDARD.encode(bytes)}})
}

#[tokio::test]
async fn images_are_served_apart_and_only_if_they_are_pictures() {
    let content = json!([image(PNG_HEADER), image(b"<svg onload='x()'></svg>"), {"type": "text", "text": "See"}]);
    let (client, _folder) = Client::of(lines(&[user(content)])).await;
    let page = client.page("").await;
    let sizes: Vec<_> = page.rows[0].images.iter().map(|image| image.size).collect();
    assert_eq!((texts(&page.rows), sizes), (vec!["See"], vec![Some([3, 2]), None]));
    let route = |index| format!("image?objectId={}&row=0&index={index}", page.object_id);
    let reply = client.route(&route(0)).await;
    assert_eq!(
        (reply.headers["content-type"].as_bytes(), &*reply.body),
        (&b"image/png"[..], PNG_HEADER)
    );
    client.route(&route(1)).await.refusal(ErrorCode::BadRequest);
    client.route(&route(2)).await.refusal(ErrorCode::NotFound);
}

#[tokio::test]
async fn an_image_in_an_oversized_line_is_whole() {
    let picture = [PNG_HEADER, &[7; 200_000]].concat();
    let record =
        with(result("a", json!([image(&picture)])), json!({"copy": "x".repeat(9_000_000)}));
    let (client, _folder) = Client::of(lines(&[user("first"), record])).await;
    let page = client.page("").await;
    assert_eq!(page.rows[1].calls[0].images[0].size, Some([3, 2]));
    let reply = client.route(&format!("image?objectId={}&row=1&index=0", page.object_id)).await;
    assert!(reply.body == picture);
}

#[tokio::test]
async fn code_gets_classes_in_the_common_languages() {
    use TokenClass::*;
    let client = Client::open(&[]).await;
    let ask = async |language: &str, text: &str| {
        client
            .ask("POST", "highlight", json!({"language": language, "text": text}).to_string())
            .await
    };
    for (language, code, token, class) in [
        ("rust", "// é\nfn main() {}", "main", Function),
        ("Python", "x = 1 # note", "# note", Comment),
        ("ts", "const a: Foo = 1;", "const", Keyword),
        ("shell", "echo 'hi'", "'hi'", String),
        ("json", r#"{"a": 12}"#, "\"a\"", Property),
        ("toml", "a = 12", "12", Constant),
        ("diff", "-a\n+b", "+b", Inserted),
    ] {
        let Highlights { spans } = ask(language, code).await.json();
        assert!(spans.is_sorted_by(|a, b| a.1 <= b.0));
        let start = code.find(token).unwrap();
        let expected = TokenSpan(start as u32, (start + token.len()) as u32, class);
        assert!(spans.contains(&expected), "{language}: {spans:?}");
    }
    assert_eq!(ask("no such", "fn").await.json::<Highlights>().spans, []);
    assert_eq!(ask("js", &"1,".repeat(30_000)).await.json::<Highlights>().spans, []);
    ask("js", &"x".repeat(HIGHLIGHT_BYTES + 1)).await.refusal(ErrorCode::TooLarge);
    client.ask("POST", "highlight", "{").await.refusal(ErrorCode::BadRequest);
}
