//! Images, and what stands in for them.

use std::ops::Range;

use super::{Drawing, HotspotKind, Shape, TOUCH_SIZE, bar};
use crate::{
    ImageSource, RowIcon, Target, Typesetter,
    block::{Bar, BlockButton, ImageBlock},
    geometry::{CssLength, rect},
    text::{Look, Text},
    theme::Ink,
};

const TALLEST: CssLength = 420.0;

pub fn draw(
    t: &mut Typesetter,
    picture: &ImageBlock,
    xs: Range<i32>,
    drawing: &mut Drawing,
) -> i32 {
    let (scale, id) = (t.scale(), t.images.id_of(&picture.source));
    let name = if picture.description.is_empty() { "Image" } else { &picture.description };
    let muted = Look::inked(Ink::Muted);
    let notice =
        |text| Bar { icons: vec![(RowIcon::Image, Ink::Muted)], ..Bar::caption(text, 28.0) };
    drawing.is_provisional = true;

    let declared = match &picture.source {
        ImageSource::Embedded(_, image) => image.size,
        ImageSource::Url(url) if url.starts_with("data:") || t.images.is_allowed(id, url) => None,
        ImageSource::Url(url) => {
            let text =
                Text::plain(&format!("Load image from {}", host(url)), Look::inked(Ink::Accent));
            let text = text.then("  ", muted).then(&picture.description, muted);
            let offer =
                Bar::control((RowIcon::Image, Ink::Accent), text, Target::LoadImage(url.clone()));
            return bar::draw(t, &offer, xs, drawing);
        }
    };
    let size = declared.or(t.images.natural(id)).map(|size| size.map(|side| side.max(1) as f32));
    let area = size.map(|[width, height]| {
        let room = (xs.end - xs.start) as f32;
        let zoom = scale.ratio.min(room / width).min(TALLEST * scale.ratio / height);
        let [width, height] = [width, height].map(|side| ((side * zoom).round() as i32).max(1));
        rect(xs.start, 0, width, height)
    });

    if t.images.has_failed(id) {
        let text = Text::plain(name, muted).then(" could not be loaded", muted);
        let buttons = vec![BlockButton::Worded("Try again", Target::RetryImage(id))];
        let notice = Bar { buttons, ..notice(text) };
        return bar::draw(t, &notice, xs, drawing).max(area.map_or(0, |area| area.height()));
    }
    let shape = Shape::Image(id, picture.source.clone());
    let Some(area) = area else {
        drawing.add(rect(xs.start, 0, 1, scale.px(TOUCH_SIZE)), Ink::Panel, shape);
        return bar::draw(t, &notice(Text::plain(name, muted)), xs, drawing);
    };
    drawing.add(area, Ink::Panel, shape);
    drawing.add(area, Ink::Chip, Shape::Border(0));
    let target = Target::Image(id, picture.source.clone());
    drawing.hotspot(HotspotKind::Picture, area, Some(target), name);
    area.height().max(scale.px(28.0))
}

/// Who would learn that the image was loaded.
fn host(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest).trim_start_matches(['/', '\\']);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    &host[..host.floor_char_boundary(255)]
}
