//! JSON escapes as agents really write them, in their events and in their logs.

use std::borrow::Cow;

/// JSON source as text whose every string decodes: invalid UTF-8 becomes U+FFFD, and so does half a
/// surrogate pair, which JavaScript writes when it cuts a string inside an emoji.
pub fn mend(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        let escape = &text.as_bytes()[at..];
        let length = escape_length(escape);
        if length == 6 && matches!(escaped_unit(escape), Some(0xD800..=0xDFFF)) {
            text.to_mut().replace_range(at..at + 6, r"\uFFFD");
        }
        at += length;
    }
    text
}

/// The length of the escape that `bytes` starts with. A surrogate pair is one escape.
pub fn escape_length(bytes: &[u8]) -> usize {
    match (escaped_unit(bytes), bytes.get(6..).and_then(escaped_unit)) {
        (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
        (Some(_), _) => 6,
        (None, _) => 2,
    }
}

/// The UTF-16 unit of the `\uXXXX` that `bytes` starts with.
pub fn escaped_unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(br"\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}
