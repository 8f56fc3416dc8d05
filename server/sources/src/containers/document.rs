//! Finding the parts of a JSON document of any size, without parsing or holding them.
//!
//! Only brackets and quotes are looked at. So a damaged part costs no other, and a document that is
//! half written gives the parts that it has.

use std::ops::Range;

use bytes::Bytes;
use memchr::{memchr, memchr2};
use ringside_model::{
    blob::Blob,
    error::Result,
    json::{self, JsonBuf},
};

const WINDOW_BYTES: u64 = 256 << 10;
/// The longest part that is ever held whole.
const HELD_BYTES: u64 = 32 << 20;
/// An object with more members is no envelope around a conversation.
const MEMBERS: usize = 1024;

/// The bytes of one value, or of one line.
#[derive(Clone)]
pub struct Span<'a> {
    blob: &'a dyn Blob,
    range: Range<u64>,
}

/// The members of an object.
#[derive(Default)]
pub struct Members<'a>(Vec<(String, Span<'a>)>);

impl<'a> Span<'a> {
    /// Some bytes of a blob.
    pub fn new(blob: &'a dyn Blob, range: Range<u64>) -> Self {
        Self { blob, range }
    }

    /// All of a blob.
    pub fn whole(blob: &'a dyn Blob) -> Self {
        Self::new(blob, 0..blob.size())
    }

    /// Where it lies.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// Its bytes, a bounded stretch at a time.
    pub fn windows(&self) -> impl Iterator<Item = Result<Bytes>> {
        let read = |start: u64| self.blob.read(start..self.range.end.min(start + WINDOW_BYTES));
        self.range().step_by(WINDOW_BYTES as usize).map(read)
    }

    /// Its bytes, unless they are too many to hold.
    pub fn bytes(&self) -> Result<Option<Bytes>> {
        let fits = self.range.end - self.range.start <= HELD_BYTES;
        fits.then(|| self.blob.read(self.range())).transpose()
    }

    /// Whether it ends as an object does, which one that was cut seldom will.
    pub fn is_closed(&self) -> Result<bool> {
        let Range { start, end } = self.range;
        Ok(self.blob.read(end.saturating_sub(64).max(start)..end)?.trim_ascii_end().ends_with(b"}"))
    }

    /// Its value, unless that is damaged or too long to hold.
    pub fn value<T: serde::de::DeserializeOwned>(&self) -> Result<Option<T>> {
        Ok(self.bytes()?.and_then(|bytes| serde_json::from_str(&json::mend(&bytes)).ok()))
    }

    /// Its lines, each with its newline.
    pub fn lines(&self) -> impl Iterator<Item = Result<Self>> + use<'a> {
        let mut scanner = Scanner { rest: self.clone(), window: Bytes::new() };
        std::iter::from_fn(move || scanner.line().transpose())
    }

    /// The elements of an array, or the names and values of an object in turn.
    pub fn elements(&self) -> impl Iterator<Item = Result<Self>> + use<'a> {
        let (mut scanner, mut is_inside) =
            (Scanner { rest: self.clone(), window: Bytes::new() }, false);
        let mut next = move || {
            if !std::mem::replace(&mut is_inside, true) {
                let opening = scanner.seek(|bytes| bytes.iter().position(u8::is_ascii_graphic))?;
                scanner.skip(if matches!(opening, Some(b'{' | b'[')) { 1 } else { u64::MAX });
            }
            scanner.value()
        };
        std::iter::from_fn(move || next().transpose())
    }

    /// The members of an object.
    pub fn members(&self) -> Result<Members<'a>> {
        let parts = self.elements().take(2 * MEMBERS).collect::<Result<Vec<_>>>()?;
        let named =
            |[name, value]: &[Self; 2]| Ok((name.value()?.unwrap_or_default(), value.clone()));
        parts.as_chunks().0.iter().map(named).collect::<Result<_>>().map(Members)
    }
}

impl<'a> Members<'a> {
    /// Adds a member, or gives it another value.
    pub fn set(&mut self, name: String, value: Span<'a>) {
        self.0.retain(|(own, _)| *own != name);
        self.0.extend((self.0.len() < MEMBERS).then_some((name, value)));
    }

    /// Where a member's value lies.
    pub fn span(&self, name: &str) -> Option<&Span<'a>> {
        self.0.iter().rfind(|(own, _)| own == name).map(|(_, span)| span)
    }

    /// A member's value, which is null if it is absent or cannot be read.
    pub fn get(&self, name: &str) -> JsonBuf {
        self.span(name).and_then(|span| span.value().ok()?).unwrap_or_default()
    }

    /// A member that is a string with something in it.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).view().some_text().map(Into::into)
    }

    /// The elements of a member that is an array.
    pub fn elements(&self, name: &str) -> impl Iterator<Item = Result<Span<'a>>> + use<'a> {
        self.span(name).map(Span::elements).into_iter().flatten()
    }
}

struct Scanner<'a> {
    /// What has not been passed yet. It starts with `window`.
    rest: Span<'a>,
    window: Bytes,
}

impl<'a> Scanner<'a> {
    fn skip(&mut self, bytes: u64) {
        let Range { start, end } = &mut self.rest.range;
        *start = start.saturating_add(bytes).min(*end);
        let passed = bytes.min(self.window.len() as u64) as usize;
        bytes::Buf::advance(&mut self.window, passed);
    }

    /// Goes to the first byte that `find` picks, and gives it.
    fn seek(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<u8>> {
        loop {
            if let Some(at) = find(&self.window) {
                self.skip(at as u64);
                return Ok(Some(self.window[0]));
            }
            self.skip(self.window.len() as u64);
            let Some(window) = self.rest.windows().next() else { return Ok(None) };
            self.window = window?;
        }
    }

    fn since(&self, start: u64) -> Span<'a> {
        Span::new(self.rest.blob, start..self.rest.range.start)
    }

    fn line(&mut self) -> Result<Option<Span<'a>>> {
        let start = self.rest.range.start;
        self.seek(|bytes| memchr(b'\n', bytes))?;
        self.skip(1);
        Ok(Some(self.since(start)).filter(|line| !line.range.is_empty()))
    }

    fn value(&mut self) -> Result<Option<Span<'a>>> {
        let is_between = |byte: &u8| *byte <= b' ' || matches!(byte, b',' | b':');
        let first = self.seek(|bytes| bytes.iter().position(|byte| !is_between(byte)))?;
        let start = self.rest.range.start;
        match first {
            None | Some(b'}' | b']') => return Ok(None),
            Some(b'"') => self.pass_string()?,
            Some(b'{' | b'[') => self.pass_brackets()?,
            Some(_) => {
                let ends = |byte: &u8| is_between(byte) || matches!(byte, b'}' | b']');
                self.seek(|bytes| bytes.iter().position(ends))?;
            }
        }
        Ok(Some(self.since(start)))
    }

    fn pass_string(&mut self) -> Result<()> {
        self.skip(1);
        while self.seek(|bytes| memchr2(b'"', b'\\', bytes))? == Some(b'\\') {
            self.skip(2);
        }
        self.skip(1);
        Ok(())
    }

    fn pass_brackets(&mut self) -> Result<()> {
        let (mut depth, is_mark) =
            (0_u64, |byte: &u8| matches!(byte, b'"' | b'{' | b'}' | b'[' | b']'));
        while let Some(mark) = self.seek(|bytes| bytes.iter().position(is_mark))? {
            if mark == b'"' {
                self.pass_string()?;
                continue;
            }
            self.skip(1);
            depth = if matches!(mark, b'{' | b'[') { depth + 1 } else { depth - 1 };
            if depth == 0 {
                break;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    use super::*;

    fn any_value(random: &mut Rng, depth: u8) -> Value {
        let several = |random: &mut Rng| {
            (0..random.u8(..4)).map(|_| any_value(random, depth + 1)).collect::<Vec<_>>()
        };
        match random.u8(..if depth < 4 { 6 } else { 4 }) {
            0 => Value::Null,
            1 => json!(random.i32(..)),
            2 => json!(String::from_iter(
                (0..6).filter_map(|_| random.choice(['"', '\\', '}', '[', ',', 'é']))
            )),
            3 => json!("\\".repeat(random.usize(..3).pow(16))),
            4 => several(random).into(),
            _ => several(random)
                .into_iter()
                .zip(0..)
                .map(|(it, name)| (format!("{name}]"), it))
                .collect(),
        }
    }

    #[test]
    fn it_finds_the_elements_that_a_parser_does_and_survives_any_cut() {
        for seed in 0..100 {
            let mut random = Rng::with_seed(seed);
            let values: Vec<_> = (0..8).map(|_| any_value(&mut random, 0)).collect();
            let document = json!({"before": any_value(&mut random, 0), "list": values});
            let source = Bytes::from(if random.bool() {
                format!("\u{FEFF}{document:#}")
            } else {
                document.to_string()
            });
            let found = |source: Bytes| -> Vec<Option<Value>> {
                let members = Span::whole(&source).members().expect("memory can be read");
                members.elements("list").flat_map(|it| it?.value()).collect()
            };
            let whole = found(source.clone());
            assert!(whole.iter().flatten().eq(&values), "seed {seed}");
            let cut = found(source.slice(..random.usize(..source.len())));
            assert!(whole.starts_with(&cut[..cut.len().saturating_sub(1)]), "seed {seed}");
        }
    }
}
