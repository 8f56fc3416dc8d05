//! The page and its files, which are stored compressed inside the binary.

use std::{borrow::Cow, io::Read, sync::Arc};

use axum::{
    extract::{Query, State},
    http::{HeaderMap, StatusCode, Uri, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use flate2::read::GzDecoder;
use fly_accept_encoding::{Encoding, encodings_iter};
use rust_embed::EmbeddedFile;
use serde::Deserialize;

use self::embedded::Dist;
use super::{App, access};

const NOT_BUILT: &str =
    "This is a debug build, and its page is not built. Start it with ./x dev.\n";

#[allow(clippy::disallowed_methods, reason = "the derived code resolves paths for itself")]
mod embedded {
    use rust_embed::RustEmbed;

    // Declares `Dist`: the files of the folder that `build.rs` chose.
    include!(concat!(env!("OUT_DIR"), "/dist.rs"));
}

#[derive(Deserialize)]
struct Address {
    token: String,
}

/// The page, which signs in with the token in its address, or says what is wrong with it.
#[utoipa::path(
    get,
    path = "/",
    operation_id = "openViewer",
    summary = "The viewer's page",
    security(()),
    params(("token" = Option<String>, Query, description = "A token to sign in with.")),
    responses((status = OK, content_type = "text/html", description = "The page.")),
)]
pub async fn page(State(app): State<Arc<App>>, uri: Uri, headers: HeaderMap) -> Response {
    let mut page = serve(Dist::get, "index.html", &headers).unwrap_or(NOT_BUILT.into_response());
    if uri.query().is_some() {
        page.headers_mut().remove(header::CACHE_CONTROL);
    }
    if let Ok(Query(Address { token })) = Query::try_from_uri(&uri)
        && page.status() == StatusCode::OK
        && matches!(access::token_owner(&app, &token).await, Ok(None))
    {
        *page.status_mut() = StatusCode::UNAUTHORIZED;
    }
    page
}

pub async fn file(uri: Uri, headers: HeaderMap) -> Response {
    let name = uri.path().trim_start_matches('/');
    let file = if name.contains("..") { None } else { serve(Dist::get, name, &headers) };
    file.unwrap_or((StatusCode::NOT_FOUND, "There is no such file.\n").into_response())
}

fn serve(
    get: impl Fn(&str) -> Option<EmbeddedFile>,
    name: &str,
    request: &HeaderMap,
) -> Option<Response> {
    let gzip = get(&format!("{name}.gz"));
    // A gzip file ends with the length of its content. The page's progress bar counts up to it.
    let length =
        gzip.as_ref().and_then(|file| file.data.last_chunk().copied().map(u32::from_le_bytes));
    let brotli = accepts(request, Encoding::Brotli).then(|| get(&format!("{name}.br"))).flatten();
    let (mut file, stored) = match (brotli, gzip) {
        (Some(file), _) => (file, Some((Encoding::Brotli, "br"))),
        (None, Some(file)) => (file, Some((Encoding::Gzip, "gzip"))),
        (None, None) => (get(name)?, None),
    };
    let encoding = stored.filter(|&(encoding, _)| accepts(request, encoding)).map(|(_, name)| name);
    let tag = format!(
        "\"{}{}\"",
        hex::encode(&file.metadata.sha256_hash()[..12]),
        encoding.unwrap_or("")
    );
    let is_current = values(request, header::IF_NONE_MATCH).any(|known| known.ends_with(&tag));
    let headers = AppendHeaders(
        [
            Some(("etag", tag)),
            Some(("cache-control", "no-cache".into())),
            Some(("vary", "accept-encoding".into())),
            length.map(|length| ("x-uncompressed-length", length.to_string())),
            encoding.map(|encoding| ("content-encoding", encoding.into())),
        ]
        .into_iter()
        .flatten(),
    );
    if is_current {
        return Some((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    if stored.is_some() && encoding.is_none() {
        let mut plain = Vec::new();
        GzDecoder::new(&*file.data).read_to_end(&mut plain).ok()?;
        file.data = Cow::Owned(plain);
    }
    Some((headers, [(header::CONTENT_TYPE, media_type(name))], file.data).into_response())
}

fn values(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

fn accepts(request: &HeaderMap, encoding: Encoding) -> bool {
    encodings_iter(request).flatten().any(|(offer, weight)| offer == Some(encoding) && weight > 0.0)
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("ttf") => "font/ttf",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use axum::body::to_bytes;
    use flate2::{Compression, write::GzEncoder};

    use super::*;

    fn ask(headers: &[(&'static str, &str)]) -> Response {
        let folder = tempfile::tempdir().unwrap();
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(b"plain").unwrap();
        std::fs::write(folder.path().join("a.wasm.gz"), gzip.finish().unwrap()).unwrap();
        std::fs::write(folder.path().join("a.wasm.br"), "brotli").unwrap();
        let get = |name: &str| rust_embed::utils::read_file_from_fs(&folder.path().join(name)).ok();
        let parse = |&(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        serve(get, "a.wasm", &headers.iter().map(parse).collect()).unwrap()
    }

    #[tokio::test]
    async fn each_client_gets_an_encoding_that_it_accepts() {
        for (accepted, encoding, start) in [
            ("gzip, br", Some("br"), &b"brotli"[..]),
            ("br;q=0, gzip;q=0.5", Some("gzip"), b"\x1F\x8B"),
            ("identity", None, b"plain"),
        ] {
            let (head, body) = ask(&[("accept-encoding", accepted)]).into_parts();
            let header = |name| head.headers.get(name).map(|value| value.to_str().unwrap());
            assert_eq!(header("content-encoding"), encoding);
            assert_eq!(header("content-type"), Some("application/wasm"));
            assert_eq!(header("x-uncompressed-length"), Some("5"));
            assert!(to_bytes(body, 99).await.unwrap().starts_with(start));
            let again = [("accept-encoding", accepted), ("if-none-match", header("etag").unwrap())];
            assert_eq!(ask(&again).status(), StatusCode::NOT_MODIFIED);
        }
    }
}
