//! The ACP adapter, against the real `opencode acp` and against programs that are no agents.

use std::{path::Path, time::Duration};

use ringside_agents::{AgentConfig, TurnEnd};
use ringside_protocol::limits::ROW_TEXT_BYTES;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use tokio::time::{sleep, timeout};

use crate::{
    rig::Rig,
    run::{FOREVER, Run, prompt},
};

const GREETING: &str = "Assistant: Grüße, 你好.";

fn shell(script: &str, arguments: &[String], folder: &Path) -> AgentConfig {
    let words = ["sh", "-c", script, "sh"].into_iter().chain(arguments.iter().map(String::as_str));
    AgentConfig::acp(&shlex::try_join(words).unwrap(), folder).unwrap().named("agent")
}

/// The process whose id a script wrote down.
fn process(folder: &Path) -> Option<Pid> {
    Pid::from_raw(std::fs::read_to_string(folder.join("pid")).ok()?.trim().parse().ok()?)
}

async fn until(is_so: impl Fn() -> bool) {
    let wait = async {
        while !is_so() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(FOREVER, wait).await.unwrap();
}

#[tokio::test]
async fn the_real_agent() {
    let Some(rig) = Rig::new().await else { return };
    let folder = rig.home.path();
    let source = shell(r#"echo $$ > pid; echo A banner; exec "$@" acp"#, &rig.command, folder);
    let mut run = Run::start(&source, None);
    assert_eq!(run.turn("Hello.").await, TurnEnd::Done);
    run.added(&["User: Hello.", GREETING]);

    assert_eq!(run.status.as_ref().unwrap().mode.as_deref(), Some("build"));

    run.send("Elsewhere.").await;
    let ask = run.answer("Allow once").await;
    assert!(ask.detail.starts_with("ls\n") && ask.detail.contains("workdir: ."), "{ask:?}");
    assert!(ask.choices[1].grants.as_ref().unwrap().contains("such as ls *"));
    run.end().await;
    run.added(&["User: Elsewhere.", "Call bash: ls", "Output: …", "Assistant: Noted."]);

    run.send("Run.").await;
    assert!(run.answer("Allow once").await.detail.starts_with("echo hi"));
    assert_eq!(run.end().await, TurnEnd::Done);
    let call = "Call bash: echo hi";
    run.added(&["User: Run.", "Thinking: An echo.", call, "Output: hi\n", "Assistant: Noted."]);

    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    run.agent.cancel();
    assert_eq!(run.end().await, TurnEnd::Cancelled);
    run.added(&["User: Hold.", "Assistant: Half", "System: The turn was interrupted."]);

    assert!(matches!(run.turn("Fail.").await, TurnEnd::Failed(why) if why.contains("refuses")));
    run.added(&["User: Fail.", "Error: …"]);

    // It dies in mid-reply, is started again, and loads its session without repeating it.
    run.send("Hold.").await;
    run.shows("Assistant: Half").await;
    kill_process(process(folder).unwrap(), Signal::KILL).unwrap();
    assert!(matches!(run.end().await, TurnEnd::Failed(why) if why.contains("SIGKILL")));
    assert_eq!(run.turn("Back?").await, TurnEnd::Done);
    let (down, up) = ("Error: agent is down: it ended…", "System: agent is connected.");
    run.added(&["User: Hold.", "Assistant: Half", down, up, "User: Back?", GREETING]);
    run.assert_replays();

    run.agent.shut_down().await;
    until(|| test_kill_process(process(folder).unwrap()).is_err()).await;
}

#[tokio::test]
async fn a_program_that_fails_says_why_and_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let script = "echo >> starts; echo Log in first. >&2; exit 3";
    let mut run = Run::start(&shell(script, &[], folder.path()), None);
    assert_eq!(run.problem().await, "it ended (exit status: 3): Log in first.");
    until(|| std::fs::read(folder.path().join("starts")).unwrap().len() >= 3).await;
    run.agent.prompt(prompt("Anyone?"));
    run.until(|run| run.returned == [prompt("Anyone?")]).await;
    run.added(&["Error: agent is down: it ended (exit status: 3): Log in first."]);

    let mut run = Run::start(&AgentConfig::acp("./absent --flag", folder.path()).unwrap(), None);
    assert!(run.problem().await.starts_with("cannot run ./absent: No such file"));
    for (command, problem) in [(" ", "is empty"), ("agent 'oops", "has an unclosed quote")] {
        let refusal = AgentConfig::acp(command, folder.path()).unwrap_err();
        assert_eq!(refusal.to_string(), format!("the command {problem}"));
    }
}

#[tokio::test]
async fn an_event_too_long_to_keep_is_cut() {
    let script = r#"
        answer() { read -r line; id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%,*}" "$1"; }
        answer '{"protocolVersion":1}'
        answer '{"sessionId":"s"}'
        end=$(answer '{"stopReason":"end_turn"}')
        printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":'
        printf '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'
        head -c 9000000 /dev/zero | tr '\0' a
        printf '"}}}}\n%s\n' "$end"
        read -r line
    "#;
    let folder = tempfile::tempdir().unwrap();
    let mut run = Run::start(&shell(script, &[], folder.path()), None);
    assert_eq!(run.turn("Go on.").await, TurnEnd::Done);
    assert!(run.rows.shown()[1] == format!("Assistant: {}…", "a".repeat(ROW_TEXT_BYTES)));
    run.assert_replays();
}

#[tokio::test]
async fn stop_reaches_an_agent_whose_reports_nobody_reads() {
    let script = r#"
        answer() { read -r line; id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%,*}" "$1"; }
        answer '{"protocolVersion":1}'
        answer '{"sessionId":"s"}'
        read -r prompt
        ask='{"jsonrpc":"2.0","id":9,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c"},"options":[]}}'
        yes "$ask" | head -n 5000 &
        sleep 1; echo $$ > pid
        grep -q -m 1 session/cancel && touch stopped
    "#;
    let folder = tempfile::tempdir().unwrap();
    let mut run = Run::start(&shell(script, &[], folder.path()), None);
    run.send("Go on.").await;
    until(|| process(folder.path()).is_some()).await;
    run.agent.cancel();
    until(|| folder.path().join("stopped").exists()).await;
}

#[tokio::test]
async fn what_a_launcher_started_dies_with_the_adapter() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::start(&shell("sleep 600 & echo $! > pid; wait", &[], folder.path()), None);
    until(|| process(folder.path()).is_some()).await;
    run.agent.shut_down().await;
    let pid = process(folder.path()).unwrap();
    // An orphan stays a zombie where nothing reaps it, as in some containers.
    let is_zombie = || {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
        status.is_ok_and(|status| status.contains(") Z "))
    };
    until(|| test_kill_process(pid).is_err() || is_zombie()).await;
}
