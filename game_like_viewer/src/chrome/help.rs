//! The list of keys.

use bevy::prelude::Res;
use ringside_components::{
    embedding::Features,
    keymap::{BINDINGS, Binding},
    view::Overlay,
};
use ringside_typeset::Palette;

use crate::widget::{BODY, Button, CODE, Node, TARGET, TITLE, TextView, Ui, column, row, stack};

const HEAD_HEIGHT: f32 = TARGET + 4.0;

pub(super) fn draw(mut ui: Ui, features: Res<Features>, overlay: Res<Overlay>) {
    if *overlay != Overlay::Help {
        return;
    }
    let (palette, screen) = (ui.palette(), ui.bounds());
    let columns = if screen.width() >= 760.0 { 2 } else { 1 };
    let keys: Vec<_> = BINDINGS.iter().filter(|key| features.offers(&key.action)).collect();
    let lines = keys.len().div_ceil(columns) as f32;
    let line_height = ((screen.height() - 96.0) / lines).min(32.0);
    let width = (columns as f32 * 364.0).min(screen.width() - 16.0);

    let head = row()
        .height(HEAD_HEIGHT)
        .child(TextView::line("Keys", TITLE, palette.strong).node().pad(16.0, 0.0).grow())
        .child(Button::close().node().height(HEAD_HEIGHT));
    let line =
        |key: &&Binding| line(key, line_height, &palette).width((width - 8.0) / columns as f32);
    let spoken = keys.iter().map(|key| format!("{}: {}.", key.meaning, key.chords.join(" or ")));
    let card = column()
        .width(width)
        .fit_height()
        .padding([6.0, 4.0, 18.0, 4.0])
        .floating("helpCard", palette.border)
        .child(head)
        .child(column().wrap().height(lines * line_height).children(keys.iter().map(line)))
        .status("keyList", spoken.collect::<Vec<_>>().join(" "));
    ui.backdrop(0.6);
    ui.show(card, screen);
}

fn line(binding: &Binding, height: f32, palette: &Palette) -> Node<'static> {
    let caps = binding.chords.iter().map(|&chord| {
        let cap = TextView::line(chord, CODE, palette.strong).centred().node().pad(6.0, 0.0);
        stack().pad(2.0, 0.0).child(cap.height(height.min(22.0)).card(
            5.0,
            palette.ground,
            palette.border,
        ))
    });
    let meaning = TextView::line(binding.meaning, BODY, palette.text).node();
    row().height(height).pad(16.0, 0.0).child(meaning.grow()).children(caps)
}
