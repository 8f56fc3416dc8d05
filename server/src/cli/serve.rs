//! Serving, which is what the command does unless it is given a task.

use std::{
    env,
    io::{self, IsTerminal, Write},
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    path::PathBuf,
    time::Duration,
};

use clap::{ArgGroup, Args};
use ringside_agents::{AgentConfig, Problem};
use tokio::{net::TcpListener, time::sleep};

use super::{
    CliResult,
    folders::{cache_folder, notes_folder, usual_folders},
    sign_out::own_data,
    signals::{hung_up, interrupted},
    usage::prices,
    warn,
};
use crate::{Config, Patience, Server};

const DEFAULT_PORT: u16 = 7464;
/// Wrappers such as `timeout` deliver one signal twice, so a second counts only after this long.
const ECHO_TIME: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(group(ArgGroup::new("agents").args(["opencode", "realtime", "agent"]).multiple(true)))]
pub struct Options {
    /// Files or folders to open, or - for standard input [default: Home, over the agents' usual folders, or else a demo]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The port to listen on; 0 picks a free one [default: 7464, or else a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1")]
    host: String,
    /// A name that a proxy or tunnel reaches Ringside by; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    /// Open the demo
    #[arg(long, conflicts_with = "paths")]
    demo: bool,
    /// Steer the OpenCode server at this address; may be repeated
    #[arg(long, value_name = "URL", help_heading = "Agents")]
    opencode: Vec<String>,
    /// Talk or type to an OpenAI Realtime model, with the key in OPENAI_API_KEY; may be repeated
    #[arg(long, value_name = "URL", help_heading = "Agents")]
    realtime: Vec<String>,
    /// Run and steer an agent that speaks the Agent Client Protocol; may be repeated
    #[arg(long, value_name = "COMMAND", help_heading = "Agents")]
    agent: Vec<String>,
    /// The one user who may use these agents [default: whoever starts the server]
    #[arg(long, value_name = "NAME", help_heading = "Agents", requires = "agents")]
    agent_owner: Option<String>,
}

impl Options {
    fn agents(&self) -> Result<Vec<AgentConfig>, Problem> {
        let (setting, folder) =
            (|name: &str| env::var(name).ok(), env::current_dir().unwrap_or_default());
        let opencode = self.opencode.iter().map(|url| AgentConfig::opencode(url, &setting));
        let realtime = self.realtime.iter().map(|url| AgentConfig::realtime(url, &setting));
        opencode
            .chain(realtime)
            .chain(self.agent.iter().map(|command| AgentConfig::acp(command, &folder)))
            .collect()
    }
}

pub async fn serve(options: Options, data: PathBuf) -> CliResult {
    let agents = options.agents()?;
    let listener = listen(&options.host, options.port).await?;
    let mut address = listener.local_addr()?;
    let mut allowed_hosts = options.allow_host;
    allowed_hosts.extend(options.host.parse::<IpAddr>().is_err().then_some(options.host));
    cache_folder().and_then(|cache| super::named_paths::remember(&cache, &options.paths));
    let server = Server::open(Config {
        paths: options.paths,
        usual_folders: usual_folders(),
        demo: options.demo,
        own_data: own_data(&data)?,
        data: Some(data),
        cache: cache_folder(),
        notes: notes_folder(),
        prices: prices()?,
        allowed_hosts,
        agents,
        agent_owner: options.agent_owner,
        ..Config::default()
    })
    .await?;
    server.problems().iter().for_each(|problem| warn(problem));
    if !address.ip().is_loopback() {
        warn("Other machines can connect, and HTTP is not encrypted. See SECURITY.md.");
    }
    if address.ip().is_unspecified() {
        let loopback = IpAddr::from(Ipv4Addr::LOCALHOST);
        address.set_ip(if address.is_ipv4() { loopback } else { Ipv6Addr::LOCALHOST.into() });
    }
    let url = format!("http://{address}/?token={}", server.token());
    // Other accounts can read a browser's arguments, so the token is not among them.
    let code = (!options.no_open).then(|| server.opening_code()).transpose()?;
    let announce = async {
        _ = writeln!(io::stdout(), "{url}");
        if io::stderr().is_terminal() {
            warn("Open that address to read. Ctrl+C stops the server.");
        }
        if let Some(code) = code {
            std::thread::spawn(move || {
                open::that_detached(format!("http://{address}/?code={code}"))
            });
        }
        server.serve(listener, Patience::default()).await
    };
    tokio::select! {
        // In this order, a signal is handled from before the address is known.
        biased;
        Ok(()) = interrupted() => {}
        Ok(()) = hung_up() => {}
        never = announce => match never {},
    }
    // A store that does not answer must not hold the terminal.
    let insisted = async {
        sleep(ECHO_TIME).await;
        interrupted().await
    };
    tokio::select! {
        saved = server.shut_down() => Ok(saved?),
        Ok(()) = insisted => Err("Stopped before everything was saved.".into()),
    }
}

/// A port that was asked for is never swapped for another.
async fn listen(host: &str, port: Option<u16>) -> CliResult<TcpListener> {
    let wanted = port.unwrap_or(DEFAULT_PORT);
    let error = match TcpListener::bind((host, wanted)).await {
        Ok(listener) => return Ok(listener),
        Err(error) => error,
    };
    let problem = match error.kind() {
        io::ErrorKind::AddrInUse => format!("Port {wanted} is in use"),
        io::ErrorKind::PermissionDenied => format!("Port {wanted} is reserved"),
        _ => return Err(format!("Cannot listen on {host}: {error}.").into()),
    };
    if port.is_some() {
        return Err(format!("{problem}. Choose another, or --port 0 for any free one.").into());
    }
    let listener = TcpListener::bind((host, 0)).await?;
    warn(&format!("{problem}, so Ringside is on port {}.", listener.local_addr()?.port()));
    Ok(listener)
}
