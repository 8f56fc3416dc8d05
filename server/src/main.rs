//! The `ringside` command.

use std::{
    env,
    error::Error,
    io::{self, Write},
    net::Ipv4Addr,
    path::PathBuf,
    process::ExitCode,
};

use clap::Parser;
use ringside_server::{Config, Server};
use tokio::net::TcpListener;

const DEFAULT_PORT: u16 = 7464;

/// Opens AI-agent transcripts of any length in the browser.
#[derive(Parser)]
#[command(name = "ringside", version)]
struct Arguments {
    /// Files or folders to open [default: the agents' usual folders, or else a demo]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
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
    /// Show the demo instead of looking for logs
    #[arg(long, conflicts_with = "paths")]
    demo: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let served = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let served = runtime.block_on(serve(arguments));
        runtime.shutdown_background();
        served
    });
    served
        .inspect_err(|error| warn(&error.to_string()))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn serve(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let server = Server::open(Config {
        paths: arguments.paths,
        usual_folders: if arguments.demo { Vec::new() } else { usual_folders() },
        allowed_hosts: [arguments.allow_host, vec![arguments.host.clone()]].concat(),
    })
    .await?;
    server.problems().iter().for_each(|problem| warn(problem));
    let listener = listen(&arguments.host, arguments.port).await?;
    let mut address = listener.local_addr()?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}/?token={}", server.token());
    _ = writeln!(io::stdout(), "{url}");
    if !arguments.no_open {
        std::thread::spawn(move || open::that_detached(url));
    }
    tokio::select! {
        served = axum::serve(listener, server.router()) => Ok(served?),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

async fn listen(host: &str, port: Option<u16>) -> Result<TcpListener, String> {
    let bound = match TcpListener::bind((host, port.unwrap_or(DEFAULT_PORT))).await {
        Err(_) if port.is_none() => TcpListener::bind((host, 0)).await,
        bound => bound,
    };
    bound.map_err(|error| match port {
        Some(port) if error.kind() == io::ErrorKind::AddrInUse => {
            format!("Port {port} is in use. Choose another, or --port 0 for any free one.")
        }
        _ => format!("Cannot listen on {host}: {error}."),
    })
}

fn usual_folders() -> Vec<PathBuf> {
    let homes = [
        env::home_dir().map(|home| home.join(".claude")),
        env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from),
    ];
    homes.into_iter().flatten().map(|home| home.join("projects")).collect()
}

fn warn(message: &str) {
    for line in message.lines() {
        _ = writeln!(io::stderr(), "ringside: {line}");
    }
}
