//! Headers, folds and pagers.

use std::ops::Range;

use super::{Drawing, HotspotKind, ICON_SIZE, Shape, TOUCH_SIZE};
use crate::{
    Point, Rect, RowIcon, Target, Typesetter,
    block::{Bar, BlockButton, Time},
    geometry::{Scale, rect},
    text::{self, Align, Flow, Look, Metrics, Text},
    theme::Ink,
};

pub fn height(bar: &Bar, scale: Scale) -> i32 {
    let is_touched = bar.target.is_some() && scale.is_narrow();
    scale.px(if is_touched { TOUCH_SIZE } else { bar.height })
}

pub fn draw(t: &mut Typesetter, bar: &Bar, xs: Range<i32>, drawing: &mut Drawing) -> i32 {
    let scale = t.scale();
    let whole = rect(xs.start, 0, xs.end - xs.start, height(bar, scale));
    let mut free = whole;
    if let Some(target) = &bar.target {
        drawing.hotspot(HotspotKind::Button, whole, Some(target.clone()), &bar.text.string);
    }
    for &(icon, ink) in &bar.icons {
        let side = scale.px(ICON_SIZE);
        let area = rect(free.min.x, (whole.height() - side) / 2, side, side);
        drawing.add(area, ink, Shape::Icon(icon));
        free.min.x += scale.px(ICON_SIZE + 4.0);
    }

    let muted = Look::inked(Ink::Muted);
    let mut text = bar.text.clone();
    match bar.time {
        Some(Time::Full(at)) => text = text.then("   ", muted).then(&t.calendar.time(at), muted),
        Some(Time::Clock(at)) if !scale.is_narrow() => {
            let clock = Text::plain(&t.calendar.clock(at), muted);
            let room = Rect::new(free.min, Point::new(free.max.x - scale.px(6.0), free.max.y));
            let flow = centred(room, Metrics::CAPTION, scale);
            text::set(t, &clock, Flow { align: Align::Right, ..flow }, drawing);
            free.max.x -= scale.px(52.0);
        }
        Some(Time::Clock(_)) | None => {}
    }
    // Without a pointer to call them up, they would crowd every line. Opening a fold brings them.
    let is_shut = scale.is_narrow() && bar.icons.iter().any(|it| it.0 == RowIcon::ChevronRight);
    let is_offer =
        |it: &BlockButton| matches!(it, BlockButton::Records | BlockButton::Bookmark(None));
    for button in bar.buttons.iter().rev().filter(|it| !(is_shut && is_offer(it))) {
        free.max.x = draw_button(t, bar, button, free, drawing);
    }
    let text = shortened(
        text,
        bar.folders.clone(),
        free.width() as f32 / (bar.metrics.size * scale.ratio),
    );
    let flow = Flow { selectable: bar.selectable, ..centred(free, bar.metrics, scale) };
    text::set(t, &text, flow, drawing);
    whole.height()
}

/// Drops folders from the start of a path, until the text fits in so many ems or none is left.
fn shortened(text: Text, folders: Range<usize>, ems: f32) -> Text {
    // Widths are only estimated here.
    let fits = |text: &Text| text.nominal_widths().1 * 1.03 + 1.0 <= ems;
    if folders.is_empty() || fits(&text) {
        return text;
    }
    let from = |(at, _): (usize, &str)| {
        let (mut short, kept) = (Text::default(), folders.start + at);
        short.append_as_is(&text, 0..folders.start);
        short.push(
            "…",
            text.source_range(folders.start..kept),
            text.runs[text.run_at(kept)].look,
            None,
        );
        short.append_as_is(&text, kept..text.string.len());
        short
    };
    let cuts = text.string[folders.clone()].match_indices(['/', '\\']).filter(|&(at, _)| at > 1);
    cuts.map(from)
        .reduce(|longer, shorter| if fits(&longer) { longer } else { shorter })
        .unwrap_or(text)
}

/// One line, halfway down `room`.
pub fn centred(room: Rect, metrics: Metrics, scale: Scale) -> Flow {
    let top = room.min.y + (room.height() - scale.px(metrics.leading)) / 2;
    Flow::caption(Point::new(room.min.x, top), room.width(), metrics)
}

/// Draws at the right end of `free`, and returns where the button starts.
fn draw_button(
    t: &mut Typesetter,
    bar: &Bar,
    button: &BlockButton,
    free: Rect,
    drawing: &mut Drawing,
) -> i32 {
    let scale = t.scale();
    let height = scale.px(26.0);
    let top = (free.height() - height) / 2;
    let square = rect(free.max.x - height, top, height, height);
    match button {
        BlockButton::CopyRow => {
            drawing.hotspot(HotspotKind::Copy, square, None, "Copy as Markdown");
        }
        BlockButton::Copy(target) => {
            let subject = if bar.text.is_empty() { "code" } else { &bar.text.string };
            let name = format!("Copy {subject}");
            drawing.hotspot(HotspotKind::Copy, square, Some(target.clone()), &name);
        }
        BlockButton::Bookmark(None) => {
            drawing.hotspot(
                HotspotKind::Offer(RowIcon::Bookmark),
                square,
                Some(Target::Bookmark),
                "Bookmark",
            );
        }
        BlockButton::Records => {
            drawing.hotspot(
                HotspotKind::Offer(RowIcon::Braces),
                square,
                Some(Target::Records),
                "Raw record",
            );
        }
        BlockButton::Bookmark(Some(note)) => return draw_bookmark(t, note, square, free, drawing),
        BlockButton::Worded(words, target) => {
            return draw_worded(t, words, words, target.clone(), square, drawing);
        }
        BlockButton::Subagent(id) => {
            let (name, target) = ("Open the subagent's transcript", Target::Subagent(id.clone()));
            let words = if scale.is_narrow() { "Open" } else { "Open subagent" };
            return draw_worded(t, words, name, target, square, drawing);
        }
    }
    square.min.x
}

/// Grows leftward from `square` to fit its note, over half of `free` at most, and returns where it starts.
fn draw_bookmark(
    t: &mut Typesetter,
    note: &str,
    square: Rect,
    free: Rect,
    drawing: &mut Drawing,
) -> i32 {
    let (scale, text) = (t.scale(), Text::plain(note, Look::inked(Ink::Warm)));
    let inset = (square.width() - scale.px(ICON_SIZE)) / 2;
    drawing.add(square.inflate(-inset, -inset), Ink::Warm, Shape::Icon(RowIcon::Bookmark));
    let wanted = if note.is_empty() { 0.0 } else { text.nominal_widths().1 + 1.0 };
    let width = scale.px(wanted * Metrics::CAPTION.size).min(free.width() / 2);
    let words = rect(square.min.x - width, square.min.y, width, square.height());
    let flow = Flow { align: Align::Right, ..centred(words, Metrics::CAPTION, scale) };
    text::set(t, &text, flow, drawing);
    let name = if note.is_empty() { "Bookmarked".into() } else { format!("Bookmarked: {note}") };
    drawing.hotspot(HotspotKind::Button, square.union(&words), Some(Target::Bookmark), &name);
    words.min.x
}

/// Grows leftward from `square` to fit its words, and returns where it starts.
fn draw_worded(
    t: &mut Typesetter,
    words: &str,
    name: &str,
    target: Target,
    square: Rect,
    drawing: &mut Drawing,
) -> i32 {
    let (scale, text) = (t.scale(), Text::plain(words, Look::inked(Ink::Accent).bold()));
    let width = scale.px((text.nominal_widths().1 * Metrics::CAPTION.size + 16.0).max(TOUCH_SIZE));
    let area = rect(square.max.x - width, square.min.y, width, square.height());
    let flow = centred(area, Metrics::CAPTION, scale);
    text::set(t, &text, Flow { align: Align::Center, ..flow }, drawing);
    drawing.hotspot(HotspotKind::Button, area, Some(target), name);
    area.min.x
}
