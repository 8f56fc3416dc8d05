//! Taking a JSON document of any size apart into records.
//!
//! A document is a sequence of arrays and objects. An object with an array of `messages` is an
//! envelope around one transcript; any other object is a record.

use std::{
    cell::Cell,
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use ringside_model::{
    error::{Result, bad_request, too_large},
    json::{self, Json},
};
use ringside_protocol::ApiError;
use ringside_sources::diagnosis::UNKNOWN;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{
    drafts::Drafts,
    error::{ImportError, RECORD_BYTES, record_too_large},
};

const DEPTH: usize = 128;
/// A document is given up after this many records that no format knows.
const UNKNOWN_RECORDS: usize = 100;
/// How far the checks may run ahead of the parser.
const CHECKED_BYTES: usize = 8 << 10;

pub fn read(input: impl BufRead, drafts: &mut Drafts) -> Result<(), ImportError> {
    let since_record = Cell::new(0);
    let checked =
        Checked { input, since_record: &since_record, depth: 0, quoting: Quoting::Outside };
    let mut parser =
        serde_json::Deserializer::from_reader(BufReader::with_capacity(CHECKED_BYTES, checked));
    let mut walk = Traversal { drafts, since_record: &since_record, unknown: 0, failure: None };
    let error = loop {
        // Asking for the end takes nothing but white space.
        let step = match parser.end() {
            Ok(()) => match walk.drafts.finish() {
                Ok(()) => return Ok(()),
                Err(cause) => return Err(ImportError::At { place: "its end".into(), cause }),
            },
            Err(error) if error.is_io() => Err(error),
            Err(_) => Nested { walk: &mut walk, level: Level::Top }.deserialize(&mut parser),
        };
        if let Err(error) = step {
            break error;
        }
    };
    let place = format!("line {}, column {}", error.line(), error.column());
    let cause = match walk.failure {
        Some(failure) => failure,
        None if error.is_io() => return Err(ImportError::at(place, error.into())),
        None if error.is_eof() => bad_request("it is cut short"),
        None if error.is_syntax() => {
            bad_request(error.to_string().split(" at line").next().unwrap_or_default())
        }
        // The parser's own words would quote the transcript.
        None if walk.drafts.has_met_format() => bad_request("an object was expected"),
        None => return Err(ImportError::Foreign(UNKNOWN.into())),
    };
    Err(ImportError::At { place, cause })
}

struct Traversal<'a, 'b> {
    drafts: &'a mut Drafts<'b>,
    since_record: &'a Cell<usize>,
    unknown: usize,
    failure: Option<ApiError>,
}

impl<'b> Traversal<'_, 'b> {
    /// Hands a finished object to the drafts.
    fn deliver<E: de::Error>(
        &mut self,
        source: &str,
        deliver: impl FnOnce(&mut Drafts<'b>, &json::Fields) -> Result<()>,
    ) -> Result<(), E> {
        self.since_record.set(0);
        let source = json::mend(source.as_bytes());
        let fields = Json::parse(&source).map(Json::fields).unwrap_or_default();
        self.failure = deliver(self.drafts, &fields).err();
        self.unknown += usize::from(!self.drafts.has_met_format());
        if self.failure.is_some() || self.unknown > UNKNOWN_RECORDS {
            Err(E::custom(""))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Top,
    /// An element of an array at the top.
    Element,
    /// The value of an envelope's `messages`.
    Messages,
}

struct Nested<'w, 'a, 'b> {
    walk: &'w mut Traversal<'a, 'b>,
    level: Level,
}

impl<'de> DeserializeSeed<'de> for Nested<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.level {
            Level::Messages => deserializer.deserialize_seq(self),
            Level::Top | Level::Element => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Nested<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let walk = self.walk;
        if self.level == Level::Messages {
            while let Some(message) = items.next_element::<Box<RawValue>>()? {
                walk.deliver(message.get(), Drafts::record)?;
            }
            return Ok(());
        }
        while items.next_element_seed(Nested { walk, level: Level::Element })?.is_some() {}
        walk.deliver("", |drafts, _| drafts.finish())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let (mut object, mut is_envelope) = (String::from("{"), false);
        while let Some(key) = members.next_key::<String>()? {
            if key == "messages" && !is_envelope {
                is_envelope = true;
                members.next_value_seed(Nested { walk: self.walk, level: Level::Messages })?;
                continue;
            }
            let separator = if object.len() > 1 { "," } else { "" };
            let (key, value) =
                (serde_json::Value::from(key), members.next_value::<Box<RawValue>>()?);
            object.extend([separator, &key.to_string(), ":", value.get()]);
        }
        object.push('}');
        self.walk.deliver(&object, |drafts, fields| match is_envelope {
            true => drafts.finish_envelope(fields),
            false => drafts.record(fields),
        })
    }
}

/// Enforces the limits as the bytes go by, since the parser would hold any record to its end.
struct Checked<'a, R> {
    input: R,
    since_record: &'a Cell<usize>,
    depth: usize,
    quoting: Quoting,
}

#[derive(Clone, Copy)]
enum Quoting {
    Outside,
    InString,
    InEscape,
}

impl<R: Read> Read for Checked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.since_record.set(self.since_record.get() + length);
        if self.since_record.get() > RECORD_BYTES {
            return Err(record_too_large());
        }
        for byte in &buffer[..length] {
            match (self.quoting, byte) {
                (Quoting::Outside, b'"') | (Quoting::InEscape, _) => {
                    self.quoting = Quoting::InString;
                }
                (Quoting::InString, b'"') => self.quoting = Quoting::Outside,
                (Quoting::InString, b'\\') => self.quoting = Quoting::InEscape,
                (Quoting::Outside, b'{' | b'[') => self.depth += 1,
                (Quoting::Outside, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if self.depth > DEPTH {
                return Err(io::Error::other(too_large(format!(
                    "it nests more than {DEPTH} deep"
                ))));
            }
        }
        Ok(length)
    }
}
