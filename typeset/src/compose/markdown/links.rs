//! Which addresses open, and finding them in plain text.

use linkify::{LinkFinder, LinkKind};

use crate::{
    ImageSource, Target,
    text::{Form, Look, Run, Text},
    theme::Ink,
};

fn has_scheme(url: &str, schemes: &[&str]) -> bool {
    let starts =
        |scheme: &&str| url.get(..scheme.len()).is_some_and(|s| s.eq_ignore_ascii_case(scheme));
    schemes.iter().any(starts)
}

pub fn link_to(url: &str) -> Option<Target> {
    has_scheme(url, &["http://", "https://", "mailto:"]).then(|| Target::Link(url.into()))
}

pub fn image_at(url: &str) -> Option<ImageSource> {
    let can_load = has_scheme(url, &["http://", "https://"]) || url.starts_with("data:image/");
    can_load.then(|| ImageSource::Url(url.into()))
}

pub fn linked(look: Look) -> Look {
    Look { ink: Ink::Accent, underline: true, ..look }
}

/// Makes links of the addresses in prose.
pub fn link_bare_addresses(text: Text) -> Text {
    if !["://", "www.", "@"].iter().any(|hint| text.string.contains(hint)) {
        return text;
    }
    let (mut result, mut done) = (Text::default(), 0);
    let is_prose = |run: &Run| run.look.form == Form::Prose && run.target.is_none();
    let stretches = text.runs.chunk_by(|a, b| is_prose(a) == is_prose(b));
    for runs in stretches.filter(|runs| is_prose(&runs[0])) {
        let start = runs[0].shown.start;
        let prose = &text.string[start..runs[runs.len() - 1].shown.end];
        for found in LinkFinder::new().url_must_have_scheme(false).links(prose) {
            let target = match (found.kind(), found.as_str()) {
                (LinkKind::Email, address) => link_to(&format!("mailto:{address}")),
                (_, url) if url.starts_with("www.") => link_to(&format!("https://{url}")),
                (_, url) => link_to(url),
            };
            if let Some(target) = target.filter(|_| start + found.start() >= done) {
                result.append_as_is(&text, done..start + found.start());
                done = start + found.end();
                let link = |run: &Run| (linked(run.look), Some(Box::new(target.clone())));
                result.append(&text, start + found.start()..done, link);
            }
        }
    }
    result.append_as_is(&text, done..text.string.len());
    result
}
