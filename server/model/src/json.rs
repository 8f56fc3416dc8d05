//! A lazy, forgiving view of JSON.
//!
//! Agents change the types of their fields between versions, and most of a record's bytes are never
//! shown. So a value stays a slice of its source until it is asked for, and a value that is absent
//! or of another type reads as empty.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

pub use crate::escapes::{escape_length, escaped_unit, mend};

/// Indenting multiplies the size of a deep or long value, so such a one is left as it is.
const PRETTY_DEPTH: u8 = 16;
const PRETTY_BYTES: usize = 256 * 1024;

/// One value, not yet decoded.
#[derive(Clone, Copy, Deserialize)]
pub struct Json<'a>(#[serde(borrow)] &'a RawValue);

/// The members of an object, in their order.
#[derive(Default)]
pub struct Fields<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Json<'a> {
    pub fn parse(source: &'a str) -> Option<Self> {
        serde_json::from_str(source).ok()
    }

    pub fn source(self) -> &'a str {
        self.0.get()
    }

    pub fn is_null(self) -> bool {
        self.source() == "null"
    }

    pub fn is_array(self) -> bool {
        self.source().starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.source().starts_with('{')
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.decode_if(self.source().starts_with('"')).map(|Borrowed(text)| text)
    }

    pub fn as_f64(self) -> Option<f64> {
        self.source().parse().ok()
    }

    pub fn fields(self) -> Fields<'a> {
        self.decode_if(self.is_object()).unwrap_or_default()
    }

    pub fn items(self) -> Vec<Self> {
        self.decode_if(self.is_array()).unwrap_or_default()
    }

    /// Milliseconds since the Unix epoch, from an ISO 8601 time or a count since the epoch.
    pub fn as_time(self) -> Option<i64> {
        let Some(text) = self.as_str() else { return self.as_f64().map(epoch_millis) };
        let instant = text.parse::<jiff::Timestamp>().or_else(|_| format!("{text}Z").parse());
        instant
            .map(jiff::Timestamp::as_millisecond)
            .ok()
            .or_else(|| text.parse().ok().map(epoch_millis))
    }

    /// The value, indented for reading.
    pub fn pretty(self) -> String {
        let depth = if self.source().len() > PRETTY_BYTES { 0 } else { PRETTY_DEPTH };
        serde_json::to_string_pretty(&Pretty { json: self, depth }).unwrap_or_default()
    }

    /// The test comes first because making an error costs an allocation.
    fn decode_if<T: Deserialize<'a>>(self, is_that_type: bool) -> Option<T> {
        is_that_type.then(|| serde_json::from_str(self.source()).ok())?
    }
}

impl<'a> Fields<'a> {
    /// The member, or null.
    pub fn get(&self, key: &str) -> Json<'a> {
        let member = self.0.iter().rfind(|(name, _)| name == key);
        member.map_or(Json(RawValue::NULL), |(_, value)| *value)
    }

    /// The first of these members that is not null, or null.
    pub fn first(&self, keys: &[&str]) -> Json<'a> {
        self.get(keys.iter().find(|key| self.has(key)).unwrap_or(&keys[0]))
    }

    pub fn has(&self, key: &str) -> bool {
        !self.get(key).is_null()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).source() == "true"
    }

    /// The member if it is a string, or the empty string.
    pub fn text(&self, key: &str) -> Cow<'a, str> {
        self.get(key).as_str().unwrap_or_default()
    }

    /// The first of these members that is a string with something in it.
    pub fn first_text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter().map(|key| self.text(key)).find(|text| !text.is_empty())
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).fields()
    }

    /// The objects in the member, if it is an array.
    pub fn objects(&self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).items().into_iter().map(Json::fields)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), *value))
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;

        impl<'de> Visitor<'de> for Members {
            type Value = Fields<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::with_capacity(16);
                while let Some((Borrowed(name), value)) = map.next_entry()? {
                    members.push((name, value));
                }
                Ok(Fields(members))
            }
        }

        deserializer.deserialize_map(Members)
    }
}

struct Pretty<'a> {
    json: Json<'a>,
    depth: u8,
}

impl Serialize for Pretty<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(depth) = self.depth.checked_sub(1) else {
            return self.json.0.serialize(serializer);
        };
        let nested = |json| Pretty { json, depth };
        if self.json.is_object() {
            serializer.collect_map(self.json.fields().iter().map(|(key, json)| (key, nested(json))))
        } else if self.json.is_array() {
            serializer.collect_seq(self.json.items().into_iter().map(nested))
        } else if let Some(text) = self.json.as_str() {
            serializer.serialize_str(&text)
        } else {
            self.json.0.serialize(serializer)
        }
    }
}

/// Milliseconds since the Unix epoch, from a count of either those or seconds.
pub fn epoch_millis(count: f64) -> i64 {
    // As seconds these run from 1973 to the year 5138, and as milliseconds they end in 1973.
    let is_seconds = (1e8..1e11).contains(&count);
    (if is_seconds { count * 1000.0 } else { count }) as i64
}
