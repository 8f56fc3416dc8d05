//! What `--help` says after the options.

use clap::builder::Styles;

use super::folders::{cache_folder, default_store, prices_file, usual_folders};

const EXAMPLES: &[(&str, &str)] = &[
    ("ringside", "Open the history of all your agents"),
    ("ringside session.jsonl logs/", "Open a file and a folder"),
    ("codex exec --json TASK | ringside -", "Follow what a program prints"),
    ("ringside search rate limit since:7d", "Find words in all of your transcripts"),
    ("ringside usage --by project --since 30d", "Show what each project has cost"),
    ("ringside --agent \"opencode acp\"", "Run an agent in this folder, and steer it"),
    ("ringside import export.zip", "Keep a ChatGPT or Claude.ai export in the store"),
    ("ringside archive", "Keep copies of all your sessions"),
    ("ringside share ID > session.html", "Make a page to send, without secrets"),
    ("ringside export session.jsonl > out.md", "Write a transcript as Markdown"),
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("CLAUDE_CONFIG_DIR, CODEX_HOME", "Further places to look for logs, as for other agents"),
    #[cfg(not(any(target_os = "macos", windows)))]
    ("XDG_DATA_HOME", "The folder that holds the default store"),
    #[cfg(not(any(target_os = "macos", windows)))]
    ("XDG_CACHE_HOME", "The folder that holds the search index"),
    ("AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY", "The keys for --data s3://"),
    ("AWS_SESSION_TOKEN, AWS_REGION", "As the bucket needs"),
    ("AWS_ENDPOINT_URL", "The address of an S3 service other than Amazon's"),
    ("OPENCODE_SERVER_PASSWORD", "For --opencode, with OPENCODE_SERVER_USERNAME if need be"),
    ("OPENAI_API_KEY", "For --realtime"),
];

const FILTERS: &[(&str, &str)] = &[
    ("project:NAME", "The last names of the project's folder, or its whole path"),
    ("agent:NAME", "Such as claude or codex"),
    ("role:NAME", "In a search: user, assistant, thinking, tool, system or error"),
    ("file:PATH", "Transcripts that edited a file whose path ends so"),
    ("since:DATE, until:DATE", "Such as 2026-03-02, 2026-03, today or 7d"),
    ("is:starred", "Starred transcripts"),
];

const COMPLETION_FILES: &[(&str, &str)] = &[
    ("bash", "ringside completions bash > ~/.local/share/bash-completion/completions/ringside"),
    ("zsh", "ringside completions zsh > ~/.zfunc/_ringside, with ~/.zfunc in fpath"),
    ("fish", "ringside completions fish > ~/.config/fish/completions/ringside.fish"),
    ("powershell", "ringside completions powershell >> $PROFILE"),
];

/// Examples, the environment, and the folders as they are on this machine.
pub fn overview() -> String {
    let logs = usual_folders()
        .into_iter()
        .map(|root| ("Logs", root.path))
        .filter(|(_, path)| path.is_dir());
    let folders = logs.chain(default_store().map(|folder| ("Store", folder)));
    let folders = folders.chain(cache_folder().map(|folder| ("Cache", folder)));
    let folders = folders.chain(prices_file().map(|file| ("Prices", file)));
    let folders: Vec<_> = folders.map(|(role, path)| (role, path.display().to_string())).collect();
    [table("Examples", EXAMPLES), table("Environment", ENVIRONMENT), table("Folders", &folders)]
        .join("\n")
}

/// What a query may hold beside its text.
pub fn filters() -> String {
    table("Filters", FILTERS)
}

/// Where each shell looks for completions.
pub fn completions() -> String {
    table("Examples", COMPLETION_FILES)
}

/// Laid out like clap's own sections.
fn table(title: &str, rows: &[(&str, impl AsRef<str>)]) -> String {
    let style = *Styles::default().get_header();
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = rows.iter().map(|(name, text)| format!("  {name:width$}  {}\n", text.as_ref()));
    format!("{style}{title}:{style:#}\n{}", lines.collect::<String>())
}
