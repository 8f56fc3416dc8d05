//! Input made to hurt.

use std::{sync::Arc, thread};

use fastrand::Rng;
use ringside_protocol::{
    BodyKind, CallStatus, RawRow, Role, Row, ToolCall, limits::ROW_TEXT_BYTES,
};
use ringside_typeset::{Document, Fold, LabelStyle, Marks, Point, Spot, Style};

use crate::{
    rows::{body, call, group, reply, row},
    stage::{ALL, SCREEN, Stage, document},
};

fn filled(pattern: &str) -> String {
    pattern.repeat(ROW_TEXT_BYTES / pattern.len())
}

/// Runs on a stack as small as the browser's.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_huge_row_costs_its_visible_part() {
    on_small_stack(|| {
        let wide_table = ["|a", "|-", "|b"].map(|cell| cell.repeat(10_000)).join("|\n");
        let patterns = [
            "x", "word ", "a\n", "a\n\n", "\u{301}", "> ", "- ", "1. a\n", "*a ", "[", "`a` ",
            "$a$ ", "\\(", "[^a", "#\n", "א a ", "\u{1}", "a@b.cd ",
        ];
        let others = [
            wide_table,
            format!("```\n{}", filled("\n")),
            format!("|a|b|\n|-|-|\n{}", filled("|c|d|\n")),
        ];
        let mut stage = Stage::new(330);
        for text in patterns.map(filled).into_iter().chain(others) {
            let mut document = document(row(Role::User, &text));
            for offset in [0, text.len() / 2, text.len()] {
                let before = stage.t.stats();
                stage.frame_at(
                    &mut document,
                    Spot { section: 1, offset: offset as u32 },
                    &Marks::default(),
                );
                let (after, name) = (stage.t.stats(), &text[..text.floor_char_boundary(12)]);
                assert!(after.blocks_shaped - before.blocks_shaped <= 80, "{name:?}");
                assert!(after.bytes_shaped - before.bytes_shaped <= 160 << 10, "{name:?}");
                assert!(stage.scene.quads.len() < 20_000, "{name:?}");
            }
        }
    });
}

#[test]
fn long_text_is_cut_into_blocks_without_loss() {
    for text in [filled("x"), filled("é👩‍💻"), filled("word ") + "end"] {
        assert!(document(reply(&text)).text_between(ALL) == text);
    }
    let code = filled("line\n\n") + "end";
    assert!(document(reply(&format!("```\n{code}\n```"))).text_between(ALL) == code);
    assert_eq!(
        document(reply(&filled("z\n\n"))).text_between(ALL).matches('z').count(),
        ROW_TEXT_BYTES / 3
    );
}

#[test]
fn scrolling_through_a_huge_row_leaves_no_gap_and_keeps_few_lines() {
    let text: String =
        (0..6000).map(|n| format!("Paragraph {n} goes on for a little while.\n\n")).collect();
    let (mut stage, mut document) = (Stage::new(200), document(reply(&text)));
    let mut top = Spot::END;
    for _ in 0..60 {
        document.measure(&mut stage.t, top, SCREEN, 0);
        let y = document.y_of(top) - SCREEN;
        top = document.spot_at_y(y);
        assert!((0..48).contains(&(y - document.y_of(top))));
        assert!(document.dump().lines().count() < 200);
    }
}

#[test]
fn formulas_past_a_limit_show_their_source() {
    on_small_stack(|| {
        let bombs = [
            "\\def\\a{\\a\\a}\\a".to_owned(),
            "\\rule{99999em}{99999em}".to_owned(),
            "x+".repeat(2000) + "x",
            "{".repeat(500) + "x" + &"}".repeat(500),
            "\\sqrt".repeat(300) + " x",
        ];
        for tex in bombs {
            let mut stage = Stage::new(760);
            stage.frame(&mut document(reply(&format!("$${tex}$$"))));
            assert_eq!(stage.t.take_needs(), [], "{tex}");
            assert!(stage.scene.quads.len() > tex.len().min(1000), "{tex}");
        }
    });
}

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "\n", "\n", "\n\n", "\r\n", "\r", " ", " ", "    ", "\t", "word", "é", "> ", "- ", "1. ",
    "- [x] ", "# ", "---", "===", "```", "```rs\n", "~~~", "`", "*", "**", "_", "~~", "|",
    "|a|b|\n|-|-|\n", "[", "]", "](", ")", "![", "[^1]", "[^1]: ", "[a]: b", "> [!NOTE]\n",
    "<div>", "<br>", "<!--", "&amp;", "&#10;", "&nGg;", "\\", "$", "$$", "\\(", "\\)", "\\[",
    "\\]", "$x^2$", "http://a.example/", "a@b.cd", "data:image/png,", "\0", "\u{1}", "\u{2}",
    "\x1b[", "31m", "\x1b[38;5;999m", "\x1b]8;", "\u{85}", "\u{1c}", "\u{2029}", "\u{202e}",
    "\u{2067}", "\u{2069}", "\u{200d}", "\u{fe0f}", "\u{feff}", "\u{301}", "שלום", "مرحبا", "١٢",
    "हिन्दी", "น้ำ", "あ", "👩‍💻", "🇯", "\u{10ffff}",
];

#[rustfmt::skip]
const TEX: &[&str] = &[
    "x", "1", "^", "_", "{", "}", "{x}", "{}", " ", "&", "\\\\", "'", "é", "あ", "#", "\\frac",
    "\\sqrt", "[", "]", "\\left(", "\\right)", "\\middle|", "\\sum", "\\hat", "\\widehat",
    "\\overbrace", "\\xrightarrow", "\\text", "\\begin{matrix}", "\\end{matrix}",
    "\\begin{array}", "\\end{array}", "\\hline", "\\kern", "{-9em}", "{999em}", "\\rule",
    "\\color", "\\Huge", "\\big", "\\not", "\\char", "\\verb", "\\ce", "\\tag", "\\boxed",
    "\\cancel", "\\raisebox", "\\mathbb", "\\operatorname", "\\over", "\\limits", "\\phantom",
];

fn scraps(random: &mut Rng, from: &[&str], most: usize) -> String {
    (0..random.usize(..most)).map(|_| from[random.usize(..from.len())]).collect()
}

fn random_row(random: &mut Rng, text: &str) -> Row {
    let roles = [Role::User, Role::Assistant, Role::Assistant, Role::Thinking, Role::System];
    let kinds = [BodyKind::Terminal, BodyKind::Code, BodyKind::Diff, BodyKind::Markdown];
    if random.u8(..4) > 0 {
        return row(roles[random.usize(..5)], text);
    }
    let output = body(0, kinds[random.usize(..4)], text);
    group(vec![ToolCall { output, ..call(text, text, CallStatus::Done) }])
}

fn poke(stage: &mut Stage, document: &mut Document, random: &mut Rng) {
    let mut point = || Point::new(random.i32(-50..800), random.i32(-50..400));
    let (a, b) = (point(), point());
    let (from, to) = (document.spot_at(a), document.spot_at(b));
    let hits = [(RawRow(0), random.u64(..40)..random.u64(..80))];
    stage.frame_at(
        document,
        from,
        &Marks { selection: Some(from..to), hits: &hits, pointer: Some(a), ..Marks::default() },
    );
    assert!(document.y_of(document.spot_at_y(b.y.max(0))) <= b.y.max(0));
    let anywhere = Spot { section: random.u32(..8), offset: random.u32(..99) };
    for range in [from..to, document.word_at(anywhere), document.paragraph_at(anywhere)] {
        document.text_between(range);
    }
    document.scroll_sideways(a.y..a.y + 1, b.x);
    document.reveal(RawRow(0), hits[0].1.clone());
}

#[test]
fn no_text_panics_and_streaming_ends_where_loading_does() {
    on_small_stack(|| {
        let mut stage = Stage::new(760);
        for seed in 0..cases(600) {
            let random = &mut Rng::with_seed(seed);
            let text = scraps(random, SCRAPS, 40);
            let _case = Case(&text);
            stage.t.set_style(Style {
                width: [0, 40, 330, 760][random.usize(..4)],
                ..Style::default()
            });
            let whole = random_row(random, &text);
            let start = text[..text.floor_char_boundary(random.usize(..=text.len()))].to_owned();
            let mut documents = [Row { text: start, ..whole.clone() }, whole.clone()].map(document);
            for document in &mut documents {
                document.toggle(Fold::Row);
                stage.settle(document);
                document.update(Arc::new(whole.clone()));
                stage.settle(document);
            }
            assert_eq!(documents[0].dump(), documents[1].dump());
            poke(&mut stage, &mut documents[0], random);
            stage.t.label(
                &text,
                LabelStyle { size: 13.0, bold: true, mono: false },
                random.i32(-5..200),
            );
            stage.t.take_atlas_patches();
        }
    });
}

#[test]
fn no_formula_panics() {
    on_small_stack(|| {
        let mut stage = Stage::new(760);
        for seed in 0..cases(1500) {
            let text = format!("$${}$$", scraps(&mut Rng::with_seed(seed), TEX, 9));
            let _case = Case(&text);
            assert!(stage.show(reply(&text)).height() < 10_000);
            stage.t.take_atlas_patches();
        }
    });
}

/// `TYPESET_CASES` asks for a longer run.
fn cases(usual: u64) -> u64 {
    std::env::var("TYPESET_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

/// Names the input if it panics.
struct Case<'a>(&'a str);

impl Drop for Case<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("input: {:?}", self.0);
        }
    }
}
