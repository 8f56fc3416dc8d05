//! Syntax colouring. Grammars are large, so they stay on the server.

use serde::{Deserialize, Serialize};

/// The body of the `highlight` route.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct HighlightRequest {
    /// A language name or file extension.
    pub language: String,
    /// The code.
    pub text: String,
}

/// The coloured stretches of some code. An unknown language has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Highlights {
    /// Each is a start, an end and a class. They are in order and disjoint.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<(u32, u32, TokenClass)>))]
    pub spans: Vec<TokenSpan>,
}

/// A start, an end, both in bytes, and the class of the code between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenSpan(pub u32, pub u32, pub TokenClass);

/// What a token is. A class changes only colour, so late highlighting never moves text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of every colour scheme")]
pub enum TokenClass {
    Comment,
    Keyword,
    String,
    Constant,
    Function,
    Type,
    Property,
    Inserted,
    Deleted,
    #[serde(other)]
    Plain,
}
