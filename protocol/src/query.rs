//! The text of a query, with its filters taken out. What a filter means is the server's business.

use std::fmt;

/// What a filter is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is described in the manual, under its name")]
pub enum FilterName {
    Project,
    Agent,
    Role,
    File,
    Since,
    Until,
    Is,
}

const NAMES: [(FilterName, &str); 7] = [
    (FilterName::Project, "project:"),
    (FilterName::Agent, "agent:"),
    (FilterName::Role, "role:"),
    (FilterName::File, "file:"),
    (FilterName::Since, "since:"),
    (FilterName::Until, "until:"),
    (FilterName::Is, "is:"),
];

/// One `name:value` of a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    /// What it is about.
    pub name: FilterName,
    /// What follows the colon, without its quotes.
    pub value: String,
}

/// A query, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// All that is no filter.
    pub text: String,
    /// In their order.
    pub filters: Vec<Filter>,
}

impl Query {
    /// A filter is a word such as `agent:codex` or `project:"my app"`. Quotes around all of such a
    /// word make it text. Spaces around the text go, unless they are within quotes around it all.
    pub fn parse(query: &str) -> Self {
        let (mut parsed, mut rest) = (Self::default(), query);
        while !rest.is_empty() {
            let after_quote = rest.strip_prefix('"').filter(|it| name_at(it).is_some());
            if let Some((text, after)) = after_quote.and_then(quoted) {
                parsed.text += &text;
                rest = after;
            } else if let Some((filter, after)) = Filter::at(rest) {
                parsed.filters.push(filter);
                rest = after.trim_start();
            } else {
                let word = rest.split_inclusive(char::is_whitespace).next().unwrap_or(rest);
                parsed.text += word;
                rest = &rest[word.len()..];
            }
        }
        let text = parsed.text.trim();
        let phrase = text.strip_prefix('"').and_then(quoted);
        let phrase = phrase.filter(|(phrase, after)| !phrase.is_empty() && after.is_empty());
        Self { text: phrase.map_or_else(|| text.into(), |(phrase, _)| phrase), ..parsed }
    }
}

impl Filter {
    /// The filter with this name and value.
    pub fn new(name: FilterName, value: impl Into<String>) -> Self {
        Self { name, value: value.into() }
    }

    /// The filter that `text` starts with, and what follows it.
    fn at(text: &str) -> Option<(Self, &str)> {
        // `file://` starts an address.
        let (name, rest) = name_at(text).filter(|(_, rest)| !rest.starts_with("//"))?;
        let (value, after) = rest.strip_prefix('"').and_then(quoted).unwrap_or_else(|| {
            let (value, after) =
                rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            (value.into(), after)
        });
        (!value.is_empty()).then_some((Self { name, value }, after))
    }
}

impl FilterName {
    /// What a filter of this name starts with, such as `agent:`.
    pub fn spelling(self) -> &'static str {
        NAMES.iter().find(|(name, _)| *name == self).map_or("", |it| it.1)
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\"{}\"", self.name.spelling(), self.value.replace('"', "\"\""))
    }
}

fn name_at(text: &str) -> Option<(FilterName, &str)> {
    NAMES.iter().find_map(|&(name, spelling)| Some((name, text.strip_prefix(spelling)?)))
}

/// The text up to a closing quote, and what follows that. Two quotes stand for one.
fn quoted(mut rest: &str) -> Option<(String, &str)> {
    let mut text = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        text += part;
        let Some(after) = after.strip_prefix('"') else { return Some((text, after)) };
        text.push('"');
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_leave_the_text_as_it_was_typed() {
        for (query, text, values) in [
            (" two  spaces ", "two  spaces", &[][..]),
            (r#"is:starred " a phrase " "#, " a phrase ", &["starred"]),
            (r#""type": "user""#, r#""type": "user""#, &[]),
            ("agent:codex pear  tree since:7d", "pear  tree", &["codex", "7d"]),
            ("pear role:user tree", "pear tree", &["user"]),
            (r#"project:"my ""own"" app" pear"#, "pear", &[r#"my "own" app"#]),
            (r#""role:admin" and "quotes""#, r#"role:admin and "quotes""#, &[]),
            ("file:///etc/hosts role: x profile:y", "file:///etc/hosts role: x profile:y", &[]),
        ] {
            let parsed = Query::parse(query);
            assert_eq!(parsed.text, text);
            assert!(parsed.filters.iter().map(|it| &it.value).eq(values), "{query}");
        }
    }

    #[test]
    fn any_value_is_read_back() {
        for value in [r"C:\code\my app\", "//server/share", "\"", "a\" role:user \"b"] {
            let filter = Filter { name: FilterName::Project, value: value.into() };
            assert_eq!(Query::parse(&filter.to_string()).filters, [filter]);
        }
    }
}
