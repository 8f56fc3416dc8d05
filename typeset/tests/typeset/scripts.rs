//! Scripts that read from the right, and those that no bundled font has.

use ringside_typeset::{Document, Point, SystemFonts};

use crate::{rows::reply, stage::Stage};

const WIDTH: i32 = 600;

/// The x of each line of the dump that has these words.
fn xs(document: &Document, words: &str) -> Vec<i32> {
    let dump = document.dump();
    let lines = dump.lines().filter(|line| line.contains(words));
    lines.map(|line| line.split_whitespace().nth(1).unwrap().parse().unwrap()).collect()
}

#[test]
fn a_list_has_its_marks_on_the_side_that_it_reads_from() {
    let document =
        Stage::new(WIDTH).show(reply("1. שלום\n\nand\n\n- [x] `a` שלום\n\nand\n\n- plain"));
    assert!(xs(&document, "1.")[0] > WIDTH - 40 && xs(&document, "CheckedBox")[0] > WIDTH - 40);
    assert!(xs(&document, "שלום").iter().all(|&x| x > WIDTH / 2));
    assert!(xs(&document, "Bullet")[0] < 10 && xs(&document, "and") == [0, 0]);
}

#[test]
fn inline_code_keeps_its_order_among_letters_that_read_from_the_right() {
    let source = "استدعِ `press()` أولاً";
    let document = Stage::new(WIDTH).show(reply(source));
    let code = source.find("press").unwrap() as u32 + 1..source.find(')').unwrap() as u32 + 1;
    let carets = (0..WIDTH).map(|x| document.spot_at(Point::new(x, document.height() - 20)).offset);
    let mut inside: Vec<_> = carets.filter(|offset| code.contains(offset)).collect();
    inside.dedup();
    assert_eq!(inside, code.collect::<Vec<_>>());
}

#[test]
fn the_host_draws_whole_words_of_other_scripts() {
    let mut stage = Stage::new(WIDTH);
    stage.t.set_system_fonts(SystemFonts {
        measure: |word| {
            if ["বাংলা", "தமிழ்"].contains(&&*word.text) { 100.0 } else { 0.0 }
        },
        draw: |_, area| vec![255; area.area() as usize],
    });
    stage.show(reply("বাংলা and தமிழ்"));
    let words = stage.scene.quads.iter().filter(|quad| (100..130).contains(&quad.rect.width()));
    assert_eq!(words.count(), 2);
}
