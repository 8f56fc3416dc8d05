//! Terminal output with its colours.

use std::ops::Range;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

use crate::{
    text::{Form, Look, Text},
    theme::{Hue, Ink},
};

/// Keeps colours and emphasis, and drops every other escape. `output` starts at source byte `base`.
pub fn parse(output: &str, base: u32) -> Text {
    let mut terminal = Terminal { text: Text::default(), look: plain(), source: base..base };
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    for (at, c) in output.char_indices() {
        let next = at + c.len_utf8();
        terminal.source = base + at as u32..base + next as u32;
        match c {
            '\r' if output[next..].starts_with(['\n', '\r']) => {}
            // A redrawn line shows each of its states, so that all of the text can be found.
            '\r' | '\n' => {
                terminal.print('\n');
                // An escape that never ends must not swallow the lines after it.
                parser.advance(&mut terminal, CANCEL);
            }
            _ => output[at..next].bytes().for_each(|byte| parser.advance(&mut terminal, byte)),
        }
    }
    terminal.text
}

const CANCEL: u8 = 0x18;

fn plain() -> Look {
    Look::default().formed(Form::Mono)
}

struct Terminal {
    text: Text,
    look: Look,
    source: Range<u32>,
}

impl Perform for Terminal {
    fn print(&mut self, c: char) {
        self.text.push(c.encode_utf8(&mut [0; 4]), self.source.clone(), self.look, None);
    }

    fn execute(&mut self, byte: u8) {
        if byte == b'\t' {
            self.print('\t');
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: u8) {
        if action != b'm' || !intermediates.is_empty() {
            return;
        }
        let (look, mut params) = (&mut self.look, params.iter());
        while let Some(&[code, ref details @ ..]) = params.next() {
            let mut extended = || match details {
                [] => extended_color(params.by_ref().flatten().copied()),
                &[2, _, r, g, b] => nearest([r, g, b]),
                _ => extended_color(details.iter().copied()),
            };
            match code {
                0 => *look = plain(),
                1 => look.bold = true,
                2 if look.ink == Ink::Text => look.ink = Ink::Muted,
                22 if look.ink == Ink::Muted => (look.bold, look.ink) = (false, Ink::Text),
                22 => look.bold = false,
                3 | 23 => look.italic = code == 3,
                4 | 24 => look.underline = code == 4,
                9 | 29 => look.strike = code == 9,
                7 => look.behind = Some(Ink::Chip),
                27 | 49 => look.behind = None,
                30..=37 | 90..=97 => look.ink = basic(code % 10),
                38 => look.ink = extended(),
                39 => look.ink = Ink::Text,
                40..=47 | 100..=107 => look.behind = Some(wash(basic(code % 10))),
                48 => look.behind = Some(wash(extended())),
                58 => _ = extended(),
                _ => {}
            }
        }
    }
}

/// Black and white would vanish in one theme or the other, so they become inks for text.
fn basic(index: u16) -> Ink {
    match index {
        0 => Ink::Muted,
        1..=6 => Ink::Hue(Hue::ALL[usize::from(index) - 1]),
        _ => Ink::Text,
    }
}

fn wash(ink: Ink) -> Ink {
    if let Ink::Hue(hue) = ink { Ink::Wash(hue) } else { Ink::Chip }
}

fn extended_color(mut values: impl Iterator<Item = u16>) -> Ink {
    let mut next = || values.next().unwrap_or(0);
    match (next(), next()) {
        (5, index @ ..16) => basic(index % 8),
        (5, index @ ..232) => nearest([36, 6, 1].map(|step| (index - 16) / step % 6 * 51)),
        (5, index) => nearest([(index.min(255) - 232) * 11; 3]),
        (_, red) => nearest([red, next(), next()]),
    }
}

/// The theme's own colour for any other, which keeps the contrast.
fn nearest(rgb: [u16; 3]) -> Ink {
    let [r, g, b] = rgb;
    let (low, high) = (r.min(g).min(b), r.max(g).max(b));
    if high - low < 32 {
        return if high < 160 { Ink::Muted } else { Ink::Text };
    }
    let [r, g, b] = rgb.map(|channel| u16::from(channel >= low.midpoint(high)));
    basic(r | g << 1 | b << 2)
}
