//! The real OpenCode, with a scripted model on loopback and nothing of the user's.

use std::{
    convert::Infallible,
    env::consts::{ARCH, OS},
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response, Sse, sse::Event},
    routing::post,
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    net::TcpListener,
    sync::{Mutex, MutexGuard, Notify},
};

const SWITCHED_OFF: [&str; 7] = [
    "AUTOUPDATE",
    "MODELS_FETCH",
    "DEFAULT_PLUGINS",
    "LSP_DOWNLOAD",
    "CLAUDE_CODE",
    "EXTERNAL_SKILLS",
    "PROJECT_CONFIG",
];

pub struct Rig {
    pub home: TempDir,
    /// The words of a command that runs OpenCode.
    pub command: Vec<String>,
    /// Lets the reply to "Hold." go on.
    pub release: Arc<Notify>,
    _alone: MutexGuard<'static, ()>,
}

impl Rig {
    /// Nothing, if OpenCode is not installed.
    pub async fn new() -> Option<Self> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
        let binary = binary()?;
        let alone = ONE_AT_A_TIME.lock().await;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let model = format!("http://{}", listener.local_addr().unwrap());
        let release = Arc::new(Notify::new());
        let routes = Router::new().route("/v1/chat/completions", post(complete));
        tokio::spawn(axum::serve(listener, routes.with_state(release.clone())).into_future());

        let home = TempDir::new().unwrap();
        let folder = home.path().display();
        std::fs::write(home.path().join("config.json"), config(&model).to_string()).unwrap();
        let mut command = vec![
            "env".into(),
            "-i".into(),
            format!("PATH={}", std::env::var("PATH").unwrap()),
            format!("HOME={folder}"),
            format!("TMPDIR={folder}"),
            format!("OPENCODE_CONFIG={folder}/config.json"),
            format!("npm_config_registry={model}"),
            "npm_config_offline=true".into(),
            "OPENCODE_PURE=1".into(),
            "OPENCODE_SERVER_PASSWORD=sesame".into(),
        ];
        command.extend(SWITCHED_OFF.map(|name| format!("OPENCODE_DISABLE_{name}=1")));
        command.push(binary.display().to_string());
        Some(Self { home, command, release, _alone: alone })
    }
}

fn binary() -> Option<PathBuf> {
    let platform = format!("{OS}-{ARCH}").replace("macos", "darwin");
    let platform = platform.replace("x86_64", "x64").replace("aarch64", "arm64");
    let installed = format!("../../node_modules/opencode-{platform}/bin/opencode");
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join(installed);
    let path = std::env::var_os("OPENCODE").map_or(installed, PathBuf::from);
    if path.is_file() {
        return Some(path);
    }
    let absent = format!("OpenCode is not at {}: run `npm ci` or set OPENCODE", path.display());
    assert!(!std::env::var("CI").is_ok_and(|value| value == "true"), "{absent}");
    // Past the test harness, which hides what a passing test prints.
    _ = writeln!(std::io::stderr(), "A test against the real agent DID NOT RUN. {absent}");
    None
}

fn config(model: &str) -> Value {
    let limit = json!({"context": 100_000, "output": 4000});
    let variants = json!({"high": {"reasoningEffort": "high"}});
    let abilities = json!({"tool_call": true, "reasoning": true, "limit": limit, "variants": variants, "modalities": {"input": ["text", "image"], "output": ["text"]}});
    json!({
        "autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false,
        "formatter": false, "enabled_providers": ["mock"], "model": "mock/m", "small_model": "mock/m",
        "command": {"greet": {"template": "Greet $ARGUMENTS."}},
        "permission": {"bash": "ask", "edit": "ask", "glob": "ask", "webfetch": "deny", "websearch": "deny"},
        "provider": {"mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{model}/v1"), "apiKey": "unused"},
            "models": {"m": abilities, "other": abilities},
        }},
    })
}

async fn complete(State(release): State<Arc<Notify>>, Json(request): Json<Value>) -> Response {
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let said = last["content"].to_string();
    let say = |text: &str| json!({"content": text});
    let call = |name: &str, input: Value| {
        let function = json!({"name": name, "arguments": input.to_string()});
        let id = format!("call_{}", fastrand::u32(..));
        json!({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]})
    };
    let question = |text: &str, multiple: bool| {
        let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": "Nice"}));
        json!({"question": text, "header": "Paint", "options": options, "multiple": multiple})
    };
    // A null waits to be released.
    let deltas = match () {
        () if request["tools"].is_null() => vec![say("A title")],
        () if last["role"] == "tool" => vec![say("Noted.")],
        () if said.contains("Hold.") => vec![say("Half"), Value::Null, say(" and"), say(" half.")],
        () if said.contains("Run.") => vec![
            json!({"reasoning_content": "An echo."}),
            call("bash", json!({"command": "echo hi", "description": "Greets"})),
        ],
        () if said.contains("Elsewhere.") => {
            vec![call("bash", json!({"command": "ls", "description": "Lists", "workdir": "."}))]
        }
        () if said.contains("Write.") => {
            vec![call("write", json!({"filePath": "crew.txt", "content": "skipper\n"}))]
        }
        () if said.contains("Look.") => vec![call("glob", json!({"pattern": "*.txt"}))],
        () if said.contains("Delegate.") => {
            let task = json!({"description": "Echo", "prompt": "Run.", "subagent_type": "general"});
            vec![call("task", task)]
        }
        () if said.contains("Ask.") => {
            let questions = [question("Walls?", false), question("Doors?", true)];
            vec![call("question", json!({"questions": questions}))]
        }
        () if said.contains("Fail.") => {
            let error = json!({"error": {"message": "The model refuses."}});
            return (StatusCode::BAD_REQUEST, Json(error)).into_response();
        }
        () => vec![say("Grüße, "), say("你好.")],
    };
    let calls = deltas.iter().any(|delta| delta["tool_calls"].is_array());
    let finish = json!({"delta": {}, "finish_reason": if calls { "tool_calls" } else { "stop" }});
    let choices = deltas.into_iter().map(|delta| json!({"delta": delta})).chain([finish]);
    let events = stream::iter(choices).then(move |choice| {
        let release = release.clone();
        async move {
            if choice["delta"].is_null() {
                release.notified().await;
            }
            Ok::<_, Infallible>(Event::default().data(json!({"choices": [choice]}).to_string()))
        }
    });
    Sse::new(events).into_response()
}
