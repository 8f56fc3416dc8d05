//! Each kind of block, on a desktop and on a phone.

use ringside_protocol::Row;
use ringside_typeset::{
    Document, Fold, LabelStyle, Marks, Point, Rect, Size, Spot, Style, Target, Theme,
};

use crate::{
    canvas::Canvas,
    rows::{MARKDOWN, conversation, reply},
    stage::{Stage, document, targets},
};

const MARGIN: i32 = 16;

fn unfolded(row: Row) -> Document {
    let mut document = document(row);
    document.toggle(Fold::Row);
    (1..4)
        .chain((document.row().calls.len() > 1).then_some(0))
        .for_each(|call| document.toggle(Fold::Call(call)));
    document
}

fn picture(stage: &mut Stage, documents: &mut [Document]) -> Canvas {
    let Style { width, theme, .. } = stage.t.style();
    documents.iter_mut().for_each(|document| stage.settle(document));
    let size = Size::new(width + 2 * MARGIN, documents.iter().map(Document::height).sum());
    let mut origin = Point::new(MARGIN, 0);
    stage.scene.quads.clear();
    for document in documents {
        document.paint(
            &mut stage.t,
            origin,
            Rect::from_size(size),
            &Marks::default(),
            &mut stage.scene,
        );
        origin.y += document.height();
    }
    let mut canvas = Canvas::filled(size, theme.palette().ground);
    canvas.draw(&stage.scene, &stage.t.take_atlas_patches());
    canvas
}

fn check(name: &str, mut documents: Vec<Document>) {
    for (width, theme) in [(760, Theme::Dark), (330, Theme::Light)] {
        let mut stage = Stage::new(width);
        stage.t.set_style(Style { theme, ..stage.t.style() });
        documents.iter_mut().for_each(Document::release);
        picture(&mut stage, &mut documents).save(&format!("typeset-{name}-{width}.png"));
        let dump: String = documents.iter().map(Document::dump).collect();
        insta::assert_snapshot!(format!("{name}-{width}"), dump);
    }
}

#[test]
fn markdown() {
    for (name, text) in MARKDOWN {
        check(name, vec![document(reply(text))]);
    }
}

#[test]
fn roles() {
    check("folded", conversation().into_iter().map(document).collect());
    check("unfolded", conversation().into_iter().skip(1).take(5).map(unfolded).collect());
}

#[test]
fn a_lost_context_comes_back_with_the_same_pixels() {
    let mut stage = Stage::new(760);
    let mut documents: Vec<_> = conversation().into_iter().map(document).collect();
    let before = picture(&mut stage, &mut documents);
    stage.t.forget_textures();
    assert!(picture(&mut stage, &mut documents).pixels == before.pixels);
}

#[test]
fn a_new_theme_recolours_without_shaping() {
    let mut stage = Stage::new(760);
    let mut document = stage.show(reply(MARKDOWN[0].1));
    let (work, dark) = (stage.t.stats(), stage.scene.clone());
    stage.t.set_style(Style { theme: Theme::Light, ..stage.t.style() });
    stage.frame(&mut document);
    assert_eq!(stage.t.stats(), work);
    assert_eq!(dark.quads.len(), stage.scene.quads.len());
    assert!(
        dark.quads
            .iter()
            .zip(&stage.scene.quads)
            .all(|(a, b)| a.rect == b.rect && a.color != b.color)
    );
}

#[test]
fn sprites_map_to_pixels_one_to_one_at_any_ratio() {
    for pixel_ratio in [1.0, 1.25, 2.0, 3.0] {
        let mut stage = Stage::new(0);
        stage.t.set_style(Style {
            width: (330.0 * pixel_ratio) as i32,
            pixel_ratio,
            theme: Theme::Dark,
        });
        stage.show(reply(MARKDOWN[0].1));
        let sprites: Vec<_> =
            stage.scene.quads.iter().filter(|quad| quad.uv[0] != quad.uv[2]).collect();
        assert!(sprites.len() > 50);
        for quad in sprites {
            let [u0, v0, u1, v1] = quad.uv.map(|share| (share * 2048.0).round() as i32);
            assert_eq!(Size::new(u1 - u0, v1 - v0), quad.rect.size());
        }
    }
}

#[test]
fn a_finger_can_hit_every_control_and_gets_the_one_it_meant() {
    for width in [760, 330] {
        let mut stage = Stage::new(width);
        for mut document in conversation().into_iter().map(unfolded) {
            stage.settle(&mut document);
            for (area, target) in targets(&document) {
                assert!(area.width() >= 44 && area.height() >= 44, "{target:?} is {area:?}");
                assert_eq!(document.target_at(area.center()), Some(&target));
            }
        }
    }
}

#[test]
fn only_web_and_mail_links_open() {
    let text = "[a](https://a.example) [b](javascript:alert(1)) [c](file:///etc) [d](src/lib.rs) \
                <me@d.example> http://e.example/x_y_z. `http://code.example` main.rs";
    let links =
        targets(&Stage::new(760).show(reply(text))).into_iter().filter_map(|(_, target)| {
            if let Target::Link(url) = target { Some(url.to_string()) } else { None }
        });
    assert_eq!(
        links.collect::<Vec<_>>(),
        ["https://a.example", "mailto:me@d.example", "http://e.example/x_y_z"]
    );
}

#[test]
fn a_footnote_leads_to_its_text() {
    let document = Stage::new(760).show(reply("Claim.[^n]\n\nMore.\n\n[^n]: Proof."));
    let Some((_, Target::Jump(spot))) = targets(&document).pop() else { panic!("no jump") };
    assert_eq!(document.text_between(spot..Spot::END), "Proof.");
}

#[test]
fn a_wide_table_scrolls_as_one_to_its_last_column() {
    let mut stage = Stage::new(330);
    let text = MARKDOWN[2].1;
    let mut document = stage.show(reply(text));
    let spot = |word| Spot { section: 1, offset: text.find(word).unwrap() as u32 };
    assert!(!document.scroll_sideways(0..1, 10));
    assert!(
        document.scroll_sideways(
            document.y_of(spot("North"))..document.y_of(spot("North")) + 1,
            10_000
        )
    );
    let right_edge = Point::new(329, document.y_of(spot("South")));
    assert_eq!(document.text_between(spot("12,406")..document.spot_at(right_edge)), "12,406");
}

#[test]
fn labels_fit_their_width() {
    let mut stage = Stage::new(760);
    let (style, title) =
        (LabelStyle { size: 14.0, bold: false, mono: false }, "Fix 上传 in the\nupload client");
    stage.t.label(title, style, 1000);
    assert!(stage.supply());
    let whole = stage.t.label(title, style, 1000).size();
    assert_eq!(stage.t.label(title, style, whole.width).size(), whole);
    for width in 14..whole.width {
        let size = stage.t.label(title, style, width).size();
        assert!(size.width <= width + 1 && size.height == whole.height, "{size:?} in {width}");
    }
    assert_eq!(stage.t.paragraph("one two three", style, 40).size().height, 3 * whole.height);
}

#[test]
fn time_is_local() {
    let mut t = Stage::new(760).t;
    assert_eq!(t.calendar().time(1_767_225_617_000), "Jan 1, 2026, 00:00");
    t.set_utc_offset(|_| -210);
    assert_eq!(t.calendar().time(1_767_225_617_000), "Dec 31, 2025, 20:30");
    assert_eq!(t.calendar().time(i64::MAX), "");
}
