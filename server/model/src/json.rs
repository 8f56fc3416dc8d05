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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Json<'a>(#[serde(borrow)] &'a RawValue);

/// A value that owns its source.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JsonBuf(Box<RawValue>);

/// The members of an object, in their order.
#[derive(Clone, Default)]
pub struct Fields<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl JsonBuf {
    /// Reads JSON as JavaScript writes it, which may be with a string cut inside an emoji. It is
    /// written anew, on one line.
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_str::<serde_json::Value>(&mend(bytes)).map(Self::of)
    }

    /// The JSON of a value.
    pub fn of(value: impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(&value).unwrap_or_default())
    }

    /// The way to read it.
    pub fn view(&self) -> Json<'_> {
        Json(&self.0)
    }

    /// The member of an object, or null.
    pub fn get(&self, key: &str) -> Json<'_> {
        self.view().get(key)
    }
}

impl PartialEq for JsonBuf {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl From<Json<'_>> for JsonBuf {
    fn from(json: Json) -> Self {
        Self(json.0.to_owned())
    }
}

/// Equal values that are spelt differently are not equal.
impl PartialEq<Json<'_>> for Json<'_> {
    fn eq(&self, other: &Json) -> bool {
        self.source() == other.source()
    }
}

impl PartialEq<&str> for Json<'_> {
    fn eq(&self, text: &&str) -> bool {
        self.as_str().is_some_and(|own| own == *text)
    }
}

impl<'a> Json<'a> {
    /// What an absent value reads as.
    pub const NULL: Self = Self(RawValue::NULL);

    /// The value `true`.
    pub const TRUE: Self = Self(RawValue::TRUE);

    /// `None` unless `source` is one whole value.
    pub fn parse(source: &'a str) -> Option<Self> {
        serde_json::from_str(source).ok()
    }

    /// The JSON text.
    pub fn source(self) -> &'a str {
        self.0.get()
    }

    /// Whether it is null or absent.
    pub fn is_null(self) -> bool {
        self.source() == "null"
    }

    /// Whether it is `true`.
    pub fn is_true(self) -> bool {
        self.source() == "true"
    }

    /// Whether it is a string.
    pub fn is_string(self) -> bool {
        self.source().starts_with('"')
    }

    /// Whether it is an array.
    pub fn is_array(self) -> bool {
        self.source().starts_with('[')
    }

    /// Whether it is an object.
    pub fn is_object(self) -> bool {
        self.source().starts_with('{')
    }

    /// The string, if it is one.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.decode_if(self.is_string()).map(|Borrowed(text)| text)
    }

    /// The string, or the empty one.
    pub fn text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_default()
    }

    /// The string, if it has something in it.
    pub fn some_text(self) -> Option<Cow<'a, str>> {
        self.as_str().filter(|text| !text.is_empty())
    }

    /// A string as it is, null as the empty string, and any other value as JSON.
    pub fn to_text(self) -> String {
        let other = || if self.is_null() { "" } else { self.source() }.into();
        self.as_str().unwrap_or_else(other).into()
    }

    /// The number, if it is a whole one.
    pub fn as_i64(self) -> Option<i64> {
        self.source().parse().ok()
    }

    /// The number, if it is one.
    pub fn as_f64(self) -> Option<f64> {
        self.source().parse().ok()
    }

    /// The member of an object, or null. Each call reads the object, so for several use its
    /// [`fields`](Self::fields).
    pub fn get(self, key: &str) -> Self {
        self.fields().get(key)
    }

    /// The members of an object, or none.
    pub fn fields(self) -> Fields<'a> {
        self.decode_if(self.is_object()).unwrap_or_default()
    }

    /// The items of an array, or none.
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
        member.map_or(Json::NULL, |(_, value)| *value)
    }

    /// The first of these members that is not null, or null.
    pub fn first(&self, keys: &[&str]) -> Json<'a> {
        self.get(keys.iter().find(|key| self.has(key)).unwrap_or(&keys[0]))
    }

    /// Whether the member is there, and not null.
    pub fn has(&self, key: &str) -> bool {
        !self.get(key).is_null()
    }

    /// Whether the member is `true`.
    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_true()
    }

    /// The member if it is a string, or the empty string.
    pub fn text(&self, key: &str) -> Cow<'a, str> {
        self.get(key).text()
    }

    /// The first of these members that is a string with something in it.
    pub fn first_text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter().map(|key| self.text(key)).find(|text| !text.is_empty())
    }

    /// The first of these members that is a string with something in it, as a copy.
    pub fn owned(&self, keys: &[&str]) -> Option<String> {
        self.first_text(keys).map(Into::into)
    }

    /// The members of the member.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).fields()
    }

    /// The objects in the member, if it is an array.
    pub fn objects(&self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).items().into_iter().map(Json::fields)
    }

    /// The same, with one more member or another value for it.
    pub fn with(mut self, key: &'a str, value: Json<'a>) -> Self {
        self.0.push((key.into(), value));
        self
    }

    /// The same, without these members.
    pub fn without(mut self, keys: &[&str]) -> Self {
        self.0.retain(|(name, _)| !keys.contains(&&**name));
        self
    }

    /// Each name and its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), *value))
    }
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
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
