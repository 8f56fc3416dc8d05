//! Spots, selection, copying and finding.

use ringside_protocol::{Piece, RawRow, Role};
use ringside_typeset::{Fold, Marks, Point, Rect, Reveal, Spot, Style, Target};

use crate::{
    rows::{MARKDOWN, conversation, reply, row, tools},
    stage::{ALL, Stage, document, targets},
};

fn shown(markdown: &str) -> String {
    document(reply(markdown)).text_between(ALL)
}

fn body(offset: usize) -> Spot {
    Spot { section: 1, offset: offset as u32 }
}

#[test]
fn a_copy_is_the_text_without_markup() {
    for (markdown, expected) in [
        ("# Title\n\nSome **bold**\ntext &amp; `code`.", "Title\n\nSome bold text & code."),
        ("- one\n- two\n  - three\n\nAfter", "- one\n- two\n   - three\n\nAfter"),
        ("3. one\n4. two\n\n- [x] done\n- [ ] to do", "3. one\n4. two\n\n- [x] done\n- [ ] to do"),
        ("| `a || b` | c |\n|-|-|\n| `|` | d |", "a || b\tc\n|\td"),
        ("**注意：**这里，这是**「重点」**的 `**：**`", "注意：这里，这是「重点」的 **：**"),
        ("Run:\n\n```sh\nls $A $B\n\n\\(x\\)\n```\n\nDone", "Run:\n\nls $A $B\n\n\\(x\\)\n\nDone"),
        ("|a|b|c|\n|-|-|-|\n|1||3|", "a\tb\tc\n1\t\t3"),
        ("<div>\n*raw*\n</div>\n\nx <i>y</i>", "<div>\n*raw*\n</div>\n\nx <i>y</i>"),
        ("one\r\ntwo\r\n\r\n```\r\na\r\nb\r\n```\r\n", "one two\n\na\nb"),
        ("So $x^2$ holds", "So $x^2$ holds"),
    ] {
        assert_eq!(shown(markdown), expected);
    }
    assert_eq!(document(row(Role::User, "a `\nb")).text_between(ALL), "a `\nb");
}

#[test]
fn dollars_in_prose_are_not_math() {
    let needs_math_fonts = |text| {
        let mut stage = Stage::new(760);
        stage.frame(&mut document(reply(text)));
        !stage.t.take_needs().is_empty()
    };
    for prose in [
        "it costs $5 and then $10",
        "echo $A $B",
        "$5-$10 or 5$/6$",
        "PATH=$HOME/bin:$PATH and $a/${b} and $(x)$(y)",
        "echo \"$A\" \"$@\"",
        "the pid is $$ here",
        "see \\[1\\] there",
    ] {
        assert!(!needs_math_fonts(prose), "{prose}");
        assert_eq!(shown(prose), prose.replace('\\', ""));
    }
    assert_eq!(shown("**$5** or **$10**"), "$5 or $10");
    for math in ["$x$", "($a+b$),", "$5 buys $n^2$", "\\( x \\)", "$$\nx\n$$", "```math\nx\n```"] {
        assert!(needs_math_fonts(math), "{math}");
    }
}

#[test]
fn every_height_has_a_stable_line() {
    let rows = MARKDOWN.map(|(_, text)| reply(text)).into_iter().chain(conversation());
    for (mut document, width) in rows.map(document).zip([760, 330, 120].into_iter().cycle()) {
        document.toggle(Fold::Row);
        document.toggle(Fold::Call(0));
        Stage::new(width).settle(&mut document);
        let mut last = 0;
        for y in 0..document.height() {
            let spot = document.spot_at_y(y);
            let top = document.y_of(spot);
            assert!((last..=y).contains(&top), "{spot:?} at {y} lies at {top}");
            assert_eq!(document.y_of(document.spot_at_y(top)), top);
            last = top;
        }
        assert_eq!((document.y_of(Spot::START), document.y_of(Spot::END)), (0, document.height()));
    }
}

#[test]
fn a_spot_keeps_its_word_through_rewrapping_and_release() {
    let text = MARKDOWN[0].1;
    let (mut stage, mut random) = (Stage::new(760), fastrand::Rng::with_seed(1));
    let mut document = stage.show(reply(text));
    for word in ["outage", "ceiling", "repeated", "Load", "exits"].repeat(6) {
        let pixel_ratio = [1.0, 1.25, 2.0][random.usize(..3)];
        stage.t.set_style(Style { width: random.i32(400..900), pixel_ratio, ..stage.t.style() });
        if random.bool() {
            document.release();
        }
        let spot = body(text.find(word).unwrap());
        stage.frame_at(&mut document, spot, &Marks::default());
        let [left, right] = [0, 2000].map(|x| document.spot_at(Point::new(x, document.y_of(spot))));
        assert!(document.text_between(left..right).contains(word));
        let selected = document.word_at(spot);
        assert_eq!(document.text_between(selected), word);
    }
}

#[test]
fn a_triple_click_takes_a_paragraph_or_a_line_of_code() {
    let text = "One *two* three.\n\n```\nfour five\nsix\n```";
    let mut document = document(reply(text));
    for (word, expected) in [("two", "One two three."), ("five", "four five")] {
        let range = document.paragraph_at(body(text.find(word).unwrap()));
        assert_eq!(document.text_between(range), expected);
    }
}

#[test]
fn right_to_left_text_runs_from_the_right() {
    let text = "שלום עולם";
    let document = Stage::new(760).show(reply(text));
    let y = document.y_of(body(0));
    assert!(document.is_text_at(Point::new(750, y)) && !document.is_text_at(Point::new(10, y)));
    assert_eq!(document.spot_at(Point::new(759, y)), body(0));
    assert_eq!(document.spot_at(Point::new(0, y)), body(text.len()));
}

#[test]
fn marks_tint_exactly_their_text() {
    let (mut stage, text) = (Stage::new(760), "Find the **needle** here");
    let mut document = stage.show(reply(text));
    let plain = stage.scene.clone();
    let hits = [(RawRow(0), 11..17), (RawRow(7), 0..4)];
    let selection = Some(body(11)..body(17));
    for marks in
        [Marks { hits: &hits, ..Marks::default() }, Marks { selection, ..Marks::default() }]
    {
        stage.frame_at(&mut document, Spot::START, &marks);
        let added: Vec<_> =
            stage.scene.quads.iter().filter(|quad| !plain.quads.contains(quad)).collect();
        let [quad] = added[..] else { panic!("{added:?}") };
        let Rect { min, max } = quad.rect.inflate(0, -1);
        assert_eq!(document.text_between(document.spot_at(min)..document.spot_at(max)), "needle");
    }
}

#[test]
fn find_opens_the_folds_over_a_hit() {
    let mut stage = Stage::new(760);
    let mut document = stage.show(tools());
    let (plain, hits) = (stage.scene.quads.len(), [(RawRow(1), 16..22)]);
    stage.frame_at(&mut document, Spot::START, &Marks { hits: &hits, ..Marks::default() });
    assert!(stage.scene.quads.len() > plain, "the folded line is tinted");

    let Reveal::At(range) = document.reveal(RawRow(1), 17..23) else { panic!("not found") };
    assert_eq!(document.text_between(range.clone()), "passed");
    assert_eq!(document.y_of(range.start), 0, "until measured, it lies in the fold's line");
    stage.frame(&mut document);
    assert!(document.y_of(range.start) > 100);
    assert!(document.is_open(Fold::Call(0)) && !document.is_open(Fold::Call(1)));
    assert_eq!(document.reveal(RawRow(8), 0..1), Reveal::Missing);
}

#[test]
fn a_long_output_is_read_in_pieces() {
    let (mut stage, row) = (Stage::new(760), RawRow(1));
    let mut document = document(tools());
    assert_eq!(document.reveal(row, 70_004..70_010), Reveal::NeedsPiece);
    let text = "the middle part".to_owned();
    document.show_piece(row, Piece { text, start: 70_000, end: 70_015, total_bytes: 3 << 20 });
    let Reveal::At(range) = document.reveal(row, 70_004..70_010) else { panic!("not found") };
    assert_eq!(document.text_between(range), "middle");
    stage.frame(&mut document);
    let offered: Vec<_> = targets(&document).into_iter().map(|(_, target)| target).collect();
    let piece = |offset| Target::Piece { row, offset };
    assert!(
        [piece(69_999), piece(70_015), Target::CopyWhole(row)].iter().all(|t| offered.contains(t))
    );
}

#[test]
fn a_long_prompt_folds_and_is_still_copied_whole() {
    let typed: String = (1..=40).map(|number| format!("  - line_{number}_ `a`\n")).collect();
    let mut stage = Stage::new(600);
    let mut document = stage.show(row(Role::User, &typed));
    assert!(document.dump().contains("  - line_12_ `a`") && !document.dump().contains("line_13_"));
    assert_eq!(document.text_between(ALL), typed);

    document.reveal(RawRow(0), 0..5);
    assert!(!document.is_open(Fold::Row), "a hit that shows anyway unfolds nothing");
    let last = typed.find("line_40").unwrap() as u64;
    document.reveal(RawRow(0), last..last + 4);
    stage.settle(&mut document);
    assert!(document.dump().contains("line_40_") && document.dump().contains("Show less"));
}
