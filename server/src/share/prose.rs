//! Markdown and code as HTML. Nothing in them becomes a tag, a script or a request.

use std::fmt::Write;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ringside_protocol::{HighlightRequest, TokenSpan, limits::HIGHLIGHT_BYTES};

use crate::highlight::highlight;

/// Colouring is slow, so the code after this much stays plain.
const COLOURED_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Prose {
    coloured: usize,
}

pub fn escaped(text: &str) -> String {
    let mut html = String::new();
    _ = pulldown_cmark_escape::escape_html(&mut html, text);
    html
}

fn is_safe(address: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|it| address.starts_with(it))
}

/// Markdown in which tags are text, images are links, and links lead only to the web.
pub fn disarmed(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    // What was inside a tag is Markdown afterwards.
    for _ in 0..3 {
        let mut marks = Vec::new();
        for (event, range) in Parser::new(&text).into_offset_iter() {
            match event {
                Event::Html(_) | Event::InlineHtml(_) => marks
                    .extend(text[range.clone()].match_indices('<').map(|(at, _)| range.start + at)),
                Event::Start(Tag::Image { .. }) => marks.push(range.start),
                Event::Start(Tag::Link { dest_url, .. })
                    if dest_url.contains(':') && !is_safe(&dest_url) =>
                {
                    marks.push(range.start);
                }
                _ => {}
            }
        }
        if marks.is_empty() {
            return text;
        }
        marks.sort_unstable();
        let bounds: Vec<_> = [0].into_iter().chain(marks).chain([text.len()]).collect();
        text = bounds
            .array_windows()
            .map(|&[start, end]| &text[start..end])
            .collect::<Vec<_>>()
            .join("\\");
    }
    ringside_model::markup::fence(markdown, "")
}

impl Prose {
    pub fn markdown(&mut self, text: &str) -> String {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let (mut code, mut links, mut html) = (None::<(String, String)>, Vec::new(), String::new());
        let events = Parser::new_ext(text, options).filter_map(|event| {
            Some(match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = if let CodeBlockKind::Fenced(name) = kind {
                        name.into_string()
                    } else {
                        String::new()
                    };
                    code = Some((language, String::new()));
                    return None;
                }
                Event::Text(text) if let Some((_, code)) = &mut code => {
                    *code += &text;
                    return None;
                }
                Event::End(TagEnd::CodeBlock) => {
                    let (language, code) = code.take()?;
                    Event::Html(self.code(&code, language.split([' ', ',']).next()).into())
                }
                Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
                Event::Start(Tag::HtmlBlock) => Event::Html("<p class=\"typed\">".into()),
                Event::End(TagEnd::HtmlBlock) => Event::Html("</p>".into()),
                // An image would be fetched, so it is only linked to.
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    links.push(is_safe(&dest_url));
                    links.last().filter(|is_safe| **is_safe)?;
                    Event::Html(
                        format!("<a rel=\"noreferrer\" href=\"{}\">", escaped(&dest_url)).into(),
                    )
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    links.pop()?.then(|| Event::Html("</a>".into()))?
                }
                other => other,
            })
        });
        pulldown_cmark::html::push_html(&mut html, events);
        html
    }

    pub fn code(&mut self, code: &str, language: Option<&str>) -> String {
        match language {
            Some("diff" | "patch") => self.diff(code, None),
            _ => format!(
                "<pre><code>{}</code></pre>",
                self.coloured(code.trim_end_matches('\n'), language)
            ),
        }
    }

    pub fn diff(&mut self, diff: &str, language: Option<&str>) -> String {
        let mut html = String::from("<pre class=\"diff\">");
        for line in diff.lines() {
            let (sign, code) = line.split_at(line.ceil_char_boundary(1));
            _ = match sign {
                "+" => write!(html, "<ins>+{}</ins>", self.coloured(code, language)),
                "-" => write!(html, "<del>-{}</del>", self.coloured(code, language)),
                " " => write!(html, "<span> {}</span>", self.coloured(code, language)),
                _ => write!(html, "<span class=\"comment\">{}</span>", escaped(line)),
            };
        }
        html + "</pre>"
    }

    fn coloured(&mut self, code: &str, language: Option<&str>) -> String {
        let is_affordable = code.len() <= HIGHLIGHT_BYTES && self.coloured < COLOURED_BYTES;
        let Some(language) = language.filter(|it| is_affordable && !it.is_empty()) else {
            return escaped(code);
        };
        self.coloured += code.len();
        let (mut html, mut done) = (String::new(), 0);
        for TokenSpan(start, end, class) in
            highlight(&HighlightRequest { language: language.into(), text: code.into() }).spans
        {
            let [before, token] =
                [done..start as usize, start as usize..end as usize].map(|it| escaped(&code[it]));
            _ = write!(
                html,
                "{before}<span class=\"{}\">{token}</span>",
                format!("{class:?}").to_lowercase()
            );
            done = end as usize;
        }
        html + &escaped(&code[done..])
    }
}
