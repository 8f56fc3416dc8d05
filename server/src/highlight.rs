//! Token classes for code, from the grammars of Sublime Text and bat.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use ringside_model::error::{Result, too_large};
use ringside_protocol::{
    DiffItem, DiffLine, HighlightRequest, Highlights, LineChange, TokenClass, TokenSpan, last_name,
    limits::HIGHLIGHT_BYTES,
};
use syntect::{
    easy::ScopeRangeIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

/// Grammars backtrack, and a longer line is minified or data. It stays plain.
const LINE_BYTES: usize = 2000;
/// Whatever is not reached in this time stays plain.
const TIME: Duration = Duration::from_secs(2);

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// What the grammars' authors ask to have said, as Markdown.
pub fn licences() -> String {
    let mut markdown = String::new();
    for licence in two_face::acknowledgement::listing().for_syntaxes() {
        licence.write_md(&mut markdown);
    }
    markdown
}

/// The first of these that a scope starts with gives its class.
static CLASSES: LazyLock<Vec<(Scope, TokenClass)>> = LazyLock::new(|| {
    use TokenClass::*;
    let classes: [(TokenClass, &[&str]); 11] = [
        (Plain, &["keyword.operator.assignment", "meta.interpolation", "meta.template.expression"]),
        (Comment, &["comment"]),
        (Inserted, &["markup.inserted"]),
        (Deleted, &["markup.deleted"]),
        (
            Function,
            &["entity.name.function", "support.function", "support.macro", "variable.function"],
        ),
        (Property, &["entity.name.tag.yaml", "entity.name.tag.toml", "support.type.property-name"]),
        (
            Keyword,
            &["keyword", "storage", "entity.name.tag", "variable.language", "markup.heading"],
        ),
        (Constant, &["constant", "support.constant", "entity.name.constant", "meta.diff.range"]),
        (String, &["string", "markup.raw"]),
        (Type, &["entity.name", "entity.other.inherited-class", "support.type", "support.class"]),
        (Property, &["entity.other.attribute-name", "variable.other.member", "variable.parameter"]),
    ];
    let named = classes.iter().flat_map(|(class, names)| names.iter().map(|name| (*name, *class)));
    named.filter_map(|(name, class)| Some((Scope::new(name).ok()?, class))).collect()
});

pub fn check(request: &HighlightRequest) -> Result<()> {
    if request.text.len() > HIGHLIGHT_BYTES {
        return Err(too_large(format!("At most {HIGHLIGHT_BYTES} bytes can be highlighted.")));
    }
    Ok(())
}

pub fn highlight(request: &HighlightRequest) -> Highlights {
    let mut spans = Vec::<TokenSpan>::new();
    let Some(grammar) = GRAMMARS.find_syntax_by_token(grammar_name(&request.language)) else {
        return Highlights { spans };
    };
    let (mut parser, mut scopes) = (ParseState::new(grammar), ScopeStack::new());
    let started = Instant::now();
    for line in request.text.split_inclusive('\n').filter(|line| line.len() <= LINE_BYTES) {
        let origin = line.as_ptr().addr() - request.text.as_ptr().addr();
        let Ok(changes) = parser.parse_line(line, &GRAMMARS) else { break };
        for (range, change) in ScopeRangeIterator::new(&changes, line) {
            _ = scopes.apply(change);
            let (start, end) = ((origin + range.start) as u32, (origin + range.end) as u32);
            match (spans.last_mut(), class(scopes.as_slice())) {
                (_, TokenClass::Plain) => {}
                (Some(last), class) if (last.1, last.2) == (start, class) => last.1 = end,
                (_, class) if start < end => spans.push(TokenSpan(start, end, class)),
                _ => {}
            }
        }
        if started.elapsed() > TIME {
            break;
        }
    }
    Highlights { spans }
}

/// Colours the lines of a file's diff. Each side of each hunk is read as one text.
pub fn highlight_diff(path: &str, items: &mut [DiffItem]) {
    let (language, began) =
        (last_name(path).rsplit('.').next().unwrap_or_default(), Instant::now());
    for hunk in items.split_mut(|item| !matches!(item, DiffItem::Line(_))) {
        for other_side in [LineChange::Added, LineChange::Removed]
            .into_iter()
            .filter(|_| began.elapsed() < TIME / 2)
        {
            let lines = hunk
                .iter_mut()
                .filter_map(|it| if let DiffItem::Line(line) = it { Some(line) } else { None });
            highlight_lines(language, lines.filter(|line| line.change != other_side).collect());
        }
    }
}

fn highlight_lines(language: &str, lines: Vec<&mut DiffLine>) {
    let text = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
    let (spans, mut start) =
        (highlight(&HighlightRequest { language: language.into(), text }).spans, 0);
    for line in lines {
        let end = start + line.text.len() as u32;
        let own = spans[spans.partition_point(|span| span.1 <= start)..]
            .iter()
            .take_while(|span| span.0 < end);
        line.spans = own
            .map(|&TokenSpan(from, to, class)| {
                TokenSpan(from.max(start) - start, to.min(end) - start, class)
            })
            .collect();
        start = end + 1;
    }
}

/// The names that people write after a fence and that no grammar answers to.
fn grammar_name(language: &str) -> &str {
    match language.to_ascii_lowercase().as_str() {
        "shell" | "console" | "shellscript" | "sh-session" => "bash",
        "jsonc" | "json5" | "jsonl" | "ndjson" => "json",
        "jsx" => "tsx",
        "mjs" | "cjs" | "node" => "js",
        "golang" => "go",
        "csharp" => "cs",
        "objc" => "m",
        "docker" => "dockerfile",
        "python3" => "py",
        _ => language,
    }
}

/// The class of the innermost scope that has one.
fn class(scopes: &[Scope]) -> TokenClass {
    static KEY: LazyLock<Option<Scope>> = LazyLock::new(|| Scope::new("meta.mapping.key").ok());
    let class_of = |scope: &Scope| CLASSES.iter().find(|(known, _)| known.is_prefix_of(*scope));
    let is_key = || scopes.iter().any(|scope| KEY.is_some_and(|key| key.is_prefix_of(*scope)));
    match scopes.iter().rev().find_map(class_of) {
        Some((_, TokenClass::String)) if is_key() => TokenClass::Property,
        found => found.map_or(TokenClass::Plain, |&(_, class)| class),
    }
}
