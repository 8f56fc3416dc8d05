//! Serving, which is what the command does unless it is given a task.

use std::{
    io::{self, Write},
    net::Ipv4Addr,
    path::PathBuf,
};

use axum::serve::ListenerExt;
use clap::Args;
use tokio::net::TcpListener;

use super::{Outcome, usual_folders, warn};
use crate::{Config, Server};

const DEFAULT_PORT: u16 = 7464;

#[derive(Args)]
pub struct Options {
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
    /// Open the demo
    #[arg(long, conflicts_with = "paths")]
    demo: bool,
}

pub async fn serve(options: Options, data: PathBuf) -> Outcome {
    let listener = listen(&options.host, options.port).await?;
    let mut address = listener.local_addr()?;
    let mut allowed_hosts = options.allow_host;
    allowed_hosts.extend(options.host.parse::<std::net::IpAddr>().is_err().then_some(options.host));
    let server = Server::open(Config {
        paths: options.paths,
        usual_folders: usual_folders(),
        demo: options.demo,
        data: Some(data),
        allowed_hosts,
    })
    .await?;
    server.problems().iter().for_each(|problem| warn(problem));
    if !address.ip().is_loopback() {
        warn("Other machines can connect, and HTTP is not encrypted. See SECURITY.md.");
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}/?token={}", server.token());
    let announce = async {
        _ = writeln!(io::stdout(), "{url}");
        if !options.no_open {
            std::thread::spawn(move || open::that_detached(url));
        }
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        axum::serve(listener, server.router()).await
    };
    tokio::select! {
        // In this order, an interrupt is handled from before the address is known.
        biased;
        Ok(()) = tokio::signal::ctrl_c() => Ok(()),
        served = announce => Ok(served?),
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
