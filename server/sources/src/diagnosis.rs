//! Saying why a file is no transcript.

use serde::de::IgnoredAny;

/// The diagnosis of a file with nothing in it.
pub const EMPTY: &str = "is empty";
/// That of a file which is sound, but no provider's.
pub const UNKNOWN: &str = "is in no format that Ringside knows. It reads the sessions of Claude Code, Codex and \
    other agents, exports of chats, and plain messages. `ringside doctor` lists them all";

/// What is wrong with a file that starts with `head`, as the rest of a sentence about it.
pub fn diagnose(head: &[u8]) -> String {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches('\u{FEFF}').trim();
    match head {
        _ if text.is_empty() => EMPTY.into(),
        [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] => {
            "is encoded as UTF-32, or as UTF-16 with no byte order mark; save it as UTF-8".into()
        }
        _ if text.contains('\0') => "is a binary file, not a transcript".into(),
        _ => invalid_json(text).unwrap_or_else(|| UNKNOWN.into()),
    }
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
