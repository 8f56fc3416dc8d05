//! Signing a browser in.

use serde::{Deserialize, Serialize};

/// What a browser sends, beside a token, to sign in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// The key that the browser holds already. It is kept if it is the same user's, and else ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// What a browser keeps in place of a token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignedIn {
    /// Serves as a token, also after a restart, until the browser is signed out.
    pub key: String,
    /// The user's name. Whoever started the server has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
}
