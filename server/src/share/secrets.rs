//! Telling the likely secrets in a text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// What a secret seems to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secret {
    PrivateKey,
    Key,
    Token,
    Password,
    UserName,
    /// The user has said that it is one.
    Phrase,
}

impl Secret {
    pub fn name(self) -> &'static str {
        match self {
            Self::PrivateKey => "private key",
            Self::Key => "key",
            Self::Token => "token",
            Self::Password => "password",
            Self::UserName => "user name",
            Self::Phrase => "phrase",
        }
    }
}

/// What a name ends in, if a secret is assigned to it.
const NAMES: &str = r"(?i:pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|\bauth|(?:api|access|secret|private|account|auth|signing|encryption|master|license|app|client)[_.-]?key(?:[_-]?(?:base|data))?)";
const KEYS: &[&str] = &[
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}",
    r"sk-[A-Za-z0-9]{20,}[\w-]*",
    r"(?:[sr]k_(?:live|test)|whsec)_\w{10,}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|r8|do[por]_v1|shp(?:at|ss|ca|pa)|lin_api|ntn|sbp)_[A-Za-z0-9]{20,}\w*",
    r"github_pat_\w{20,}",
    r"(?:glpat|xai|pplx|GOCSPX|pypi)-[\w-]{20,}",
    r"(?:xox[abeoprs]|xapp)-[\w-]{10,}",
    r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w.-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"AGE-SECRET-KEY-1\w{50,}",
];

/// Whether what a pattern has found is worth removing.
type Check = fn(&str) -> bool;

/// A kind of secret, and a pattern whose first group that takes part holds it. In a pattern, `{name}` stands for
/// [`NAMES`], `{keys}` for [`KEYS`], `{quote}` for a quotation mark that may be escaped, and `{word}` for a character of an unquoted value.
const FORMS: &[(Secret, &str, Check)] = &[
    // One that was cut short ends with its last line of base64, or starts with its first.
    (
        Secret::PrivateKey,
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?u:[^-]|-[^-])*-----END [A-Z ]*-----|(?:(?u:[^A-Za-z]|\\n)*[A-Za-z0-9+/=]{16,})+))",
        |it| it.len() > 70,
    ),
    (
        Secret::PrivateKey,
        r"((?:[A-Za-z0-9+/]{40,}(?u:[^A-Za-z]|\\n)*)+[A-Za-z0-9+/=]*(?u:[^A-Za-z]|\\n)*-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)",
        |_| true,
    ),
    // In JSON a line ends in `\n`, which is no boundary of a word.
    (Secret::Key, r"(?:\b|\\[nrt]|%3D)({keys})", |_| true),
    (
        Secret::Key,
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
        |_| true,
    ),
    (Secret::Token, r"(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*)", |_| true),
    (Secret::Token, r"(?i:bearer) +([\w.~+/-]{7,}[\w~+/-]=*)", |it| it.len() > 24 || is_mixed(it)),
    (Secret::Token, r"(?i:authorization){quote}?[:=] *{quote}?\w+ +([\w.~+/-]{8,}=*)", is_literal),
    (Secret::Token, r#"(?i:cookie){quote}?: *{quote}?[\w.-]+=((?u:[^\r\n"'`\\]){8,})"#, is_value),
    // In an address.
    (Secret::Password, r#"://(?u:[^\s/:@"'`]*):({word}+)@"#, |it| {
        is_value(it) && it.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err())
    }),
    (
        Secret::Token,
        r"://([\w-]{16,})@|[?&](?:key|sig|(?i:[\w-]*signature))=([\w%+/=-]{16,})",
        is_mixed,
    ),
    (Secret::Password, r#"[?&;]\w*{name}=((?u:[^\s"'`&;\\]){4,200})"#, is_value),
    // In the environment, and on a command line.
    (
        Secret::Password,
        r#"(?:(?:^|(?u:[^?&\w]))[A-Z0-9_]*(?:PASSWORD|PASSWD|_PASS|_PWD|_PAT|SECRET|TOKEN|_KEY)=|-{name}=|--password +)((?u:[^\s"'`\\-]){word}{2,200}(?u:[^\s"'`\\;&,)}]))"#,
        is_value,
    ),
    (
        Secret::Password,
        r"(?:PASSWORD|SECRET|TOKEN|_KEY)(?:_[A-Z0-9]+)+={quote}?({word}{8,200})",
        is_random,
    ),
    (
        Secret::Password,
        r"(?:\bcurl\b(?u:.)*? (?:-u|--user) +{quote}?[\w.@-]+:|\bmysql\w*\b(?u:.)*? -p|\b(?:sshpass|docker login)\b(?u:.)*? -p +|\bredis-cli\b(?u:.)*? -a +){quote}?({word}{4,200})",
        is_value,
    ),
    (Secret::Password, r"{name}:-((?u:[^\s}]){4,200})\}", is_value),
    // In quotes, perhaps after a type or within the marks of Markdown.
    (
        Secret::Password,
        r#"{name}(?:{quote}\]?|\*\*)?(?:: *[&\w]+ +=|[ \t]*(?::=|=>|[:=]))[* \t]*(?:\\"((?u:[^"\\\n]){4,200})\\"|"((?u:[^"\n]){4,200})"|'((?u:[^'\n]){4,200})'|`({word}{4,200})`)"#,
        is_literal,
    ),
    (Secret::Password, r"(?:PASSWORD|IDENTIFIED BY) +'((?u:[^'\n]){4,200})'", is_value),
    (Secret::Password, r"{name}>((?u:[^<\s]){4,200})</", is_value),
    (
        Secret::Password,
        r"{name}{quote}?,?(?:\s|\\n)+{quote}?value{quote}?: *{quote}?({word}{4,200})|{name}{quote},{quote}value{quote}:{quote}({word}{4,200})",
        is_value,
    ),
    // Without quotes, most such values are names in code.
    (
        Secret::Password,
        r#"{name}(?:=((?u:[^\s"'`,;&\\]){8,200})|[* \t]*[:=][* \t]*(?:[|>]-?\s+)?((?u:[^\s"'`,;\\]){8,200}))"#,
        |it| is_literal(it) && is_mixed(it) && !it.ends_with([')', ':', '>']),
    ),
    (Secret::Password, r"(?i:pass(?:word|wd|phrase)): +({word}{6,200})[ \t\r]*(?m:$)", |it| {
        is_literal(it)
            && !it.ends_with([',', ';', '{'])
            && !(it.starts_with(char::is_uppercase) && it.chars().all(char::is_alphabetic))
    }),
    (Secret::Password, r"{name}(?: +{quote}?|{quote}, *{quote})([\w+/=-]{12,200})", is_random),
    // The first is a request for a page, and no folder.
    (
        Secret::UserName,
        r#"(?:GET|POST|PUT) /home/|(?:(?:^|(?u:[^A-Za-z0-9_.])|\\n|/c|/var)/(?:home|Users)/|:/Users/|%2F(?:home|Users)%2F)({user})|:\\+Users\\+(?:({user}(?: {user}){1,2})\\|({user}))|\B-(?:home|Users)-(\w+)-"#,
        |it| !["Shared", "Public"].contains(&it),
    ),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let parts = [
        ("{name}", NAMES),
        ("{keys}", &KEYS.join("|")),
        ("{quote}", r#"(?:\\?["'])"#),
        ("{word}", r#"(?u:[^\s"'`\\])"#),
        ("{user}", r"(?u:[\p{L}\p{N}_][\p{L}\p{N}_.-]*[\p{L}\p{N}_])"),
    ];
    let compile = |(_, form, _): &(_, &str, _)| {
        let pattern =
            parts.iter().fold(format!("(?-u){form}"), |it, (mark, part)| it.replace(mark, part));
        Regex::new(&pattern).expect("the pattern is valid")
    };
    FORMS.iter().map(compile).collect()
});

/// In order, and none within another.
pub fn find(text: &str) -> Vec<(Range<usize>, Secret)> {
    let mut found = Vec::new();
    for ((kind, _, check), pattern) in FORMS.iter().zip(&*PATTERNS) {
        let secrets =
            pattern.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
        found.extend(secrets.filter(|it| check(it.as_str())).map(|it| (it.range(), *kind)));
    }
    disjoint(found)
}

/// Of two that overlap, the earlier grows to cover both.
pub fn disjoint(mut found: Vec<(Range<usize>, Secret)>) -> Vec<(Range<usize>, Secret)> {
    found.sort_by_key(|(range, _)| range.start);
    found.dedup_by(|(later, _), (earlier, _)| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    found
}

/// Whether it has digits and letters, as hardly any word or name in code does.
pub fn is_mixed(value: &str) -> bool {
    value.contains(|it: char| it.is_ascii_digit()) && value.contains(char::is_alphabetic)
}

/// Whether it looks made by a machine, and is no name, path or address.
fn is_random(value: &str) -> bool {
    is_literal(value)
        && is_mixed(value)
        && !value.starts_with(['/', '.', '~'])
        && !value.contains("://")
}

/// False for what only stands in for a secret.
fn is_value(value: &str) -> bool {
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
        let variable = r"^[%<{\[(=]|^\$([({]|[A-Z_][A-Z0-9_]*\b|[a-z_]+\b)|^[A-Z]+(_[A-Z]+)+$|^(self|this|process|os|env|config|settings|args|req|request|options)\.";
        let words = r"(?i)^(true|false|null|none|undefined|string|required|optional|include|omit|same-origin|[*x.•]+|your[_ -].*|.*\.\.\.|.*removed\]?)$";
        Regex::new(&format!("{variable}|{words}")).expect("the pattern is valid")
    });
    !STAND_IN.is_match(value)
}

/// False for code too, and for a sentence about a secret.
fn is_literal(value: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        let code = r"^[\w.:]+[(\[<]|^([a-z_.]*[_.])?(password|token|secret|key)$|(?i)^(base|u?int|utf|sha|float)\d+[a-z]*$";
        Regex::new(&format!(r"{code}|\b(password|token|secret) | (password|token|secret)\b"))
            .expect("the pattern is valid")
    });
    is_value(value) && !CODE.is_match(value)
}

#[cfg(test)]
mod tests {
    fn marked(text: &str) -> String {
        let mut text = text.replace(['«', '»'], "");
        for (range, _) in super::find(&text).into_iter().rev() {
            text.insert(range.end, '»');
            text.insert(range.start, '«');
        }
        text
    }

    #[test]
    fn secrets_are_found_whole() {
        let noise = "aB3dE5gH7jK9mN1pQ3sT5vX7zA9cD1fG3hJ5";
        for text in [
            "key «sk-ant-api03-§», «sk-§» and «ghp_§»\\n«AKIAABCDEFGHIJKLMNOP» «AIza§» «xoxb-12-§»",
            "«-----BEGIN RSA PRIVATE KEY-----\n§\n§==\n-----END RSA PRIVATE KEY-----» done",
            "«-----BEGIN PRIVATE KEY-----\n  2→§\n  3→§» and then some words",
            "curl -H 'Authorization: Bearer «§»' -H \"Authorization: Basic «dXNlcjpwdw==»\"",
            "«eyJhbGciOiJI.eyJzdWIi.§»",
            "postgres://app:«p@ss:wörd»@db:5432/x redis://:«hunter»@h https://h/?api_key=«abcdefgh»&x=1",
            "DB_PASSWORD=«hunter» export STRIPE_KEY=«§»; mysql --password=«swordfish» -h db",
            r#"{"password": "«open sesame»", \"client_secret\":\"«abcdef»\"} env['API_KEY'] = '«abcdef»'"#,
            "DB_PASSWORD=«a(b&c;d» A_SECRET=«my_prod_password»; P_TOKEN=${P_TOKEN:-«abcd»} API_KEY_2=«§» GITHUB_PAT=«abcd»",
            "api_key: str = \"«abcd»\"; **Password:** `«abcd»` getenv(\"API_KEY\", \"«§»\") <password>«abcd»</password>",
            "- name: DB_PASSWORD\n  value: «abcd»\npassword: «supersecret»\nsecret: |\n  «§»",
            "t --token «§»\ncurl -s -u me:«abcd» h\nmysql -u root -p«abcd»\nCookie: id=«§»\nWITH PASSWORD '«abcd»'",
            "postgres://u:«ab/c»@db/x https://«§»@h/x.git?sig=«§»",
            "tail: «§§\nab==\n-----END OPENSSH PRIVATE KEY-----»",
            r"C:\Users\«Ann Lee»\x /var/home/«ann»/x %2Fhome%2F«ann»%2Fx",
            "password: «hunter22»\naws_secret_access_key = «§/+x»",
            r"/home/«ann»/a (/Users/«jörg.k») C:\\Users\\«Ann»\\x file:///home/«ann» projects/-Users-«ann»-src",
        ] {
            let text = text.replace('§', noise);
            assert_eq!(marked(&text), text);
        }
    }

    #[test]
    fn hashes_ids_and_code_are_left_alone() {
        for text in [
            "commit 70f2781a9c3e5d7b1f0a2c4e6d8b0a1c3e5f7d9b 01a2ae03-ee14-7f40-b144-18de3ebbae05 toolu_01AbCdEfGhIjKlMnOpQrStUv",
            "let token = lexer.next_token(); password: Option<String>, secret = base64.decode(x) token=token",
            "max_tokens = 4096, \"input_tokens\": 123456, token: Uint8Array, the bearer of news, task-1234567890abcdefghijklmn",
            "API_KEY=$API_KEY password: \"${PASSWORD}\" apiKey: process.env.KEY2, TOKEN=<your token> Bearer YOUR_TOKEN",
            "GET /home/dashboard password: \"Password is required\", token: Token2, token = base64url TOKEN_LIMIT=40960000",
            "password: String\npassword: user.password\nTOKEN_URL=https://h.example/oauth2",
            "http://localhost:8080/a@b git@host:a/b.git src/home/index.rs https://site.example/home/about",
        ] {
            assert_eq!(marked(text), text);
        }
    }
}
