//! Saying why a file is no transcript.

use serde::de::IgnoredAny;

/// The diagnosis of a file with nothing in it.
pub const EMPTY: &str = "is empty";

/// What is wrong with a file that starts with `head`, as the rest of a sentence about it.
pub(crate) fn diagnose(head: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches('\u{FEFF}').trim();
    Some(match head {
        _ if text.is_empty() => EMPTY.into(),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] => {
            "is encoded as UTF-16 or UTF-32; save it as UTF-8".into()
        }
        [b'P', b'K', 3, 4, ..] => {
            "is a zip archive; unpack it and open the JSON files inside".into()
        }
        _ if text.contains('\0') => "is a binary file, not a transcript".into(),
        _ => invalid_json(text)?,
    })
}

fn invalid_json(text: &str) -> Option<String> {
    let opens = |line: &str| {
        matches!(line.trim(), "{" | "[") || line.starts_with("{\"") || line.starts_with("[{")
    };
    if !opens(text.lines().next()?) {
        let line = text.lines().take(5).position(opens)? + 1;
        return Some(format!("has other text before the JSON on line {line}"));
    }
    let error = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().next()?.err()?;
    error.is_syntax().then(|| format!("is not valid JSON: {error}"))
}
