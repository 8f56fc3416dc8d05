//! Reads a capture: envelopes as JSON Lines, or in one array.

use std::{
    cell::Cell,
    fmt,
    io::{self, BufRead, Read},
    ops::ControlFlow,
};

use ringside_model::json::JsonBuf;
use ringside_protocol::limits::OBJECT_BYTES;
use serde::{Deserializer as _, de};
use serde_json::{Deserializer, value::RawValue};

use crate::Envelope;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a capture was refused. It never quotes the capture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadCapture {
    /// The line at fault, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub problem: String,
}

impl fmt::Display for BadCapture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.problem)
    }
}

impl std::error::Error for BadCapture {}

/// Reads all of a batch, in the order written, or none of it.
pub fn read_batch(bytes: &[u8]) -> Result<Vec<Envelope>, BadCapture> {
    let mut events = Vec::new();
    read_capture(bytes, |event| {
        events.push(event);
        ControlFlow::Continue(())
    })?;
    Ok(events)
}

/// Hands each event of a capture to `each`, holding one at a time, until `each` breaks.
pub fn read_capture(
    mut input: impl BufRead,
    each: impl FnMut(Envelope) -> ControlFlow<()>,
) -> Result<(), BadCapture> {
    let (blank_lines, is_array) = skip_preamble(&mut input).map_err(|error| bad(1, error))?;
    let read = if is_array { read_array(input, each) } else { read_lines(input, each) };
    read.map_err(|fault| bad(blank_lines + fault.line, fault.problem))
}

/// How many lines come before the first value, and whether it is an array.
fn skip_preamble(input: &mut impl BufRead) -> io::Result<(usize, bool)> {
    if input.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        input.consume(BYTE_ORDER_MARK.len());
    }
    let mut lines = 0;
    loop {
        match input.fill_buf()?.first() {
            Some(byte) if byte.is_ascii_whitespace() => lines += usize::from(*byte == b'\n'),
            first => return Ok((lines, first == Some(&b'['))),
        }
        input.consume(1);
    }
}

fn read_lines(
    mut input: impl BufRead,
    mut each: impl FnMut(Envelope) -> ControlFlow<()>,
) -> Result<(), BadCapture> {
    let mut bytes = Vec::new();
    for line in 1.. {
        bytes.clear();
        let read = input.by_ref().take(OBJECT_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        match read.map_err(|error| bad(line, error))? {
            0 => break,
            length if length > OBJECT_BYTES => return Err(bad(line, too_long())),
            _ if bytes.trim_ascii().is_empty() => continue,
            _ => {}
        }
        if each(envelope(&bytes).map_err(|problem| bad(line, problem))?).is_break() {
            break;
        }
    }
    Ok(())
}

fn read_array(
    input: impl BufRead,
    each: impl FnMut(Envelope) -> ControlFlow<()>,
) -> Result<(), BadCapture> {
    let progress = ParseState::default();
    let mut parser = Deserializer::from_reader(Metered { input, progress: &progress });
    let read = parser.deserialize_seq(Elements { each, progress: &progress });
    match read.and_then(|()| parser.end()) {
        Err(error) if !progress.stopped.get() => {
            Err(bad(progress.fault_line.get().unwrap_or(error.line().max(1)), cause(&error)))
        }
        _ => Ok(()),
    }
}

#[derive(Default)]
struct ParseState {
    newlines: Cell<usize>,
    element_bytes: Cell<usize>,
    /// Where a bad element ended. The parser reads on before it reports one.
    fault_line: Cell<Option<usize>>,
    stopped: Cell<bool>,
}

/// Refuses an element that is too long before the parser has taken it in.
struct Metered<'a, R> {
    input: R,
    progress: &'a ParseState,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ParseState { newlines, element_bytes, .. } = self.progress;
        if element_bytes.get() > OBJECT_BYTES {
            return Err(io::Error::other(too_long()));
        }
        let length = self.input.read(buffer)?;
        element_bytes.update(|bytes| bytes + length);
        newlines.update(|lines| lines + buffer[..length].iter().filter(|&&it| it == b'\n').count());
        Ok(length)
    }
}

struct Elements<'a, F> {
    each: F,
    progress: &'a ParseState,
}

impl<'de, F: FnMut(Envelope) -> ControlFlow<()>> de::Visitor<'de> for Elements<'_, F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array of events")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut elements: A) -> Result<(), A::Error> {
        let ParseState { newlines, element_bytes, fault_line, stopped } = self.progress;
        while let Some(element) = elements.next_element::<Box<RawValue>>()? {
            element_bytes.set(0);
            let event = envelope(element.get().as_bytes());
            let event = event.inspect_err(|_| fault_line.set(Some(newlines.get() + 1)));
            if (self.each)(event.map_err(de::Error::custom)?).is_break() {
                stopped.set(true);
                break;
            }
        }
        Ok(())
    }
}

fn envelope(json: &[u8]) -> Result<Envelope, String> {
    let event = JsonBuf::parse(json).map_err(|error| cause(&error))?;
    if !event.view().is_object() {
        return Err("an event must be an object with `timestamp`, `type` and `data`".into());
    }
    serde_json::from_str(event.view().source()).map_err(|error| cause(&error))
}

/// The parser's complaint, without its own idea of the place.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    if error.is_syntax() || error.is_eof() { format!("not JSON ({cause})") } else { cause.into() }
}

fn too_long() -> String {
    format!("an event is longer than {} MiB", OBJECT_BYTES >> 20)
}

fn bad(line: usize, problem: impl ToString) -> BadCapture {
    BadCapture { line, problem: problem.to_string() }
}
