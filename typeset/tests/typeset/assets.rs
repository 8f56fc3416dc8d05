//! Fonts and images that come late, and the caches that hold them.

use ringside_protocol::{Role, Row};
use ringside_typeset::{
    Color, LabelStyle, Marks, Need, Point, Rect, Size, Spot, Style, Target, Texture,
};

use crate::{
    rows::{MARKDOWN, image, reply, row},
    stage::{Stage, document, font, targets},
};

/// The sprites of a text, once its fonts are there.
fn sprites(stage: &mut Stage, text: &str) -> Vec<(Size, Color)> {
    let style = LabelStyle { size: 40.0, bold: false, mono: false };
    while (stage.t.label(text, style, 9000), stage.supply()).1 {}
    let label = stage.t.label(text, style, 9000);
    stage.scene.quads.clear();
    let all = Rect::from_size(label.size()).inflate(99, 99);
    stage.t.paint_label(&label, Point::zero(), Color([9; 4]), all, &mut stage.scene);
    stage.scene.quads.iter().map(|quad| (quad.rect.size(), quad.color)).collect()
}

#[test]
fn latin_text_needs_no_download() {
    let mut stage = Stage::new(760);
    stage.frame(&mut document(reply("“Café” – naïve… → **ß** *ñ* `a├─b`")));
    assert_eq!(stage.t.take_needs(), []);
}

#[test]
fn every_script_has_glyphs() {
    let mut stage = Stage::new(760);
    sprites(&mut stage, "\u{10fffd}");
    let missing = stage.scene.quads[0].uv;
    for line in MARKDOWN[4].1.lines() {
        sprites(&mut stage, line);
        assert!(stage.scene.quads.iter().all(|quad| quad.uv != missing), "{line}");
    }
}

#[test]
fn sequences_and_joining_letters_are_shaped() {
    let mut stage = Stage::new(760);
    for emoji in ["👩‍💻", "👨‍👩‍👧", "🇯🇵", "👍🏽", "❤️", "1️⃣", "✅", "🏳️‍🌈"]
    {
        let [(_, tint)] = sprites(&mut stage, emoji)[..] else {
            panic!("{emoji} is not one glyph")
        };
        assert_eq!(tint, Color::WHITE.with_alpha(9), "{emoji} keeps its own colours");
    }
    assert_eq!(sprites(&mut stage, "⏺")[0].1, Color([9; 4]), "a narrow symbol is text");
    assert_eq!(sprites(&mut stage, "क्ष").len(), 1);
    assert_ne!(sprites(&mut stage, "ههه"), sprites(&mut stage, "ه ه ه"));
    assert_eq!(sprites(&mut stage, "e\u{301}"), sprites(&mut stage, "é"));
}

#[test]
fn a_mark_stays_with_its_letter_anywhere_in_a_long_word() {
    let mut stage = Stage::new(760);
    for length in 90..100 {
        let [apart, joined] = ["e\u{301}", "é"].map(|letter| "x".repeat(length) + letter);
        assert_eq!(sprites(&mut stage, &apart).len(), sprites(&mut stage, &joined).len());
    }
}

#[test]
fn a_late_font_moves_nothing_and_shows_no_boxes_meanwhile() {
    for text in ["上传失败后会自动重试".repeat(20), "$$\\frac{a}{b}$$".to_owned()] {
        let (mut stage, mut empty) = (Stage::new(330), document(reply("")));
        stage.frame(&mut empty);
        let header = stage.scene.quads.len();
        let mut document = document(reply(&text));
        stage.frame(&mut document);
        let (waiting, needs) = (document.dump(), stage.t.take_needs());
        assert_eq!(stage.scene.quads.len(), header);
        stage.frame(&mut document);
        assert_eq!(stage.t.take_needs(), [], "each font is asked for once");
        for need in needs {
            let Need::Font(file) = need else { panic!("{need:?}") };
            stage.t.add_font(file, font(file));
        }
        stage.settle(&mut document);
        assert!(stage.scene.quads.len() > header);
        assert_eq!(document.dump(), waiting);
    }
}

#[test]
fn a_font_that_fails_leaves_boxes_and_settles() {
    let (mut stage, mut document) = (Stage::new(760), document(reply("שלום")));
    stage.frame(&mut document);
    let blank = stage.scene.quads.len();
    assert_eq!(stage.t.take_needs(), [Need::Font("hebrew.woff2")]);
    stage.t.add_font("hebrew.woff2", None);
    stage.frame(&mut document);
    assert_eq!((stage.scene.quads.len(), stage.t.take_needs()), (blank + 4, vec![]));
}

#[test]
fn a_font_that_comes_after_failing_replaces_its_boxes() {
    for (text, file) in [("שלום", "hebrew.woff2"), ("$x$", "tex-math-italic.woff2")] {
        let (mut stage, mut untroubled) = (Stage::new(760), Stage::new(760));
        untroubled.show(reply(text));
        let areas = |stage: &Stage| Vec::from_iter(stage.scene.quads.iter().map(|quad| quad.rect));
        stage.t.add_font(file, None);
        let mut document = stage.show(reply(text));
        assert_ne!(areas(&stage), areas(&untroubled));
        stage.t.add_font(file, font(file));
        stage.settle(&mut document);
        assert_eq!(areas(&stage), areas(&untroubled), "{text}");
    }
}

#[test]
fn an_image_of_known_size_keeps_its_room_whatever_happens() {
    let with_image =
        Row { images: vec![image(0, Some([u32::MAX, u32::MAX]))], ..row(Role::User, "See") };
    let (mut stage, mut document) = (Stage::new(760), document(with_image));
    stage.frame(&mut document);
    let (height, needs) = (document.height(), stage.t.take_needs());
    let [Need::Image(id, _)] = needs[..] else { panic!("{needs:?}") };
    assert!((420..560).contains(&height));
    stage.t.set_image(id, None);
    stage.frame(&mut document);
    assert_eq!(document.height(), height);
    assert!(document.dump().contains("could not be loaded"));
}

#[test]
fn a_remote_image_waits_for_a_click() {
    let mut stage = Stage::new(760);
    let mut document = document(reply("![](https://bank.example@tracker.example/a.png)"));
    stage.frame(&mut document);
    assert_eq!(stage.t.take_needs(), []);
    assert!(document.dump().contains("Load image from tracker.example"));
    let Some((_, Target::LoadImage(url))) = targets(&document).pop() else { panic!("no offer") };
    stage.t.allow_remote_image(&url);
    stage.settle(&mut document);
    assert!(stage.scene.quads.iter().any(|quad| matches!(quad.texture, Texture::Image(_))));
}

#[test]
fn images_of_two_transcripts_are_told_apart() {
    let mut stage = Stage::new(760);
    let [first, second] = ["first", "second"].map(|transcript| {
        stage.t.set_transcript(Some(transcript.into()));
        stage.show(Row { images: vec![image(0, None)], ..reply("") });
        let mut textures = stage.scene.quads.iter().map(|quad| quad.texture);
        textures.find(|texture| matches!(texture, Texture::Image(_))).unwrap()
    });
    assert_ne!(first, second);
}

#[test]
fn images_are_evicted_but_never_from_the_screen() {
    let mut stage = Stage::new(760);
    let mut evicted = 0;
    for index in 0..100 {
        stage.show(Row { images: vec![image(index, None)], ..reply("") });
        stage.t.begin_frame();
        for id in stage.t.take_evicted_images() {
            assert!(stage.scene.quads.iter().all(|quad| quad.texture != Texture::Image(id)));
            evicted += 1;
        }
        assert!(stage.t.stats().image_bytes <= 48 << 20);
    }
    assert_eq!(evicted, 100 - 12);
}

#[test]
fn glyphs_level_off() {
    let mut stage = Stage::new(0);
    stage.t.set_style(Style { width: 4000, pixel_ratio: 6.0, ..Style::default() });
    let (mut glyphs, mut restarts) = (0, 0);
    for first in ('\u{4e00}'..'\u{9f00}').step_by(600).chain(('\u{ac00}'..'\u{d700}').step_by(900))
    {
        let text: String = (first..).take(30).collect();
        stage.show(reply(&text));
        assert!(stage.scene.quads.len() >= 30, "a full atlas starts over");
        stage.t.take_atlas_patches();
        stage.t.begin_frame();
        let stats = stage.t.stats();
        restarts += u32::from(stats.glyphs_cached < glyphs);
        glyphs = stats.glyphs_cached;
    }
    assert!(restarts > 0);
}

#[test]
fn text_in_every_script_gets_each_font_once() {
    let everything: String = (' '..'\u{d7a0}').step_by(150).chain(['🚀']).collect();
    let mut document = document(reply(&("line\n\n".repeat(40) + &everything)));
    let (mut stage, mut asked, mut arrived) = (Stage::new(760), Vec::new(), 0);
    for frame in 0..300 {
        stage.frame(&mut document);
        asked.extend(stage.t.take_needs());
        if let Some(Need::Font(file)) = asked.get(arrived).filter(|_| frame % 3 == 0) {
            assert!(!asked[..arrived].contains(&Need::Font(file)), "{file}");
            stage.t.add_font(file, font(file));
            arrived += 1;
        }
    }
    assert!(arrived > 20 && arrived == asked.len());
    assert!(stage.t.stats().font_bytes <= 12_500_000);
}

#[test]
fn a_screen_too_full_for_the_atlas_stops_asking_for_frames() {
    let mut stage = Stage::new(0);
    stage.t.set_style(Style { width: 60_000, pixel_ratio: 14.0, ..Style::default() });
    let text: String =
        ('!'..='~').filter(char::is_ascii_alphanumeric).flat_map(|c| [c, 'x']).collect();
    stage.show(reply(&format!("# {text} *{text}* `{text}`")));
    assert!(stage.scene.quads.len() < 3 * text.len());
    assert!(!stage.t.wants_repaint());
}

#[test]
fn scrolling_over_shaped_rows_allocates_nothing() {
    let text = MARKDOWN.map(|(_, text)| text).join("\n");
    let mut stage = Stage::new(760);
    let mut document = stage.show(reply(&text));
    let marks = Marks {
        selection: Some(Spot::START..Spot::END),
        pointer: Some(Point::new(9, 9)),
        ..Marks::default()
    };
    let mut scroll = |stage: &mut Stage| {
        for y in (0..document.height()).step_by(97) {
            let top = document.spot_at_y(y);
            stage.frame_at(&mut document, top, &marks);
            document.targets(y..y + 800, &mut |_, _, _| {});
            stage.t.label("Latest", LabelStyle { size: 13.0, bold: true, mono: false }, 200);
            stage.supply();
        }
    };
    scroll(&mut stage);
    assert_eq!(allocation_counter::measure(|| scroll(&mut stage)).count_total, 0);
}
