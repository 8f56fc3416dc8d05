//! The HTTP client behind the adapters that have an address.

use std::{net::IpAddr, time::Duration};

use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};

use super::patiently;
use crate::Problem;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Endpoint {
    pub client: Client,
    /// May hold secrets, so problems name only its host and port.
    pub url: Url,
}

impl Endpoint {
    /// `example` is shown if `address` is none. A WebSocket's address is read as its HTTP twin.
    pub fn new(address: &str, example: &str) -> Result<Self, Problem> {
        let address = match address.trim().strip_prefix("ws") {
            Some(rest) => format!("http{rest}"),
            None => address.trim().into(),
        };
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Problem(format!("the address must look like {example}")))?;

        #[allow(deprecated, reason = "ring is the provider of the whole binary")]
        let provider = rustls::crypto::ring::default_provider();
        // It fails only if a provider is installed already.
        _ = provider.install_default();
        let mut builder = Client::builder()
            .http1_only()
            // Requests are rare, and reusing a connection just as it is closed reads as an outage.
            .pool_max_idle_per_host(0)
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if is_loopback(&url) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Nothing to verify, so a machine without certificates will do.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|it| Problem::caused("cannot set up TLS", &it))?;
        Ok(Self { client, url })
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }

    /// Sends a request whose secret, if it is refused, comes from the variable `secret`.
    pub async fn send(&self, request: RequestBuilder, secret: &str) -> Result<Response, Problem> {
        let sent = async { request.send().await.map_err(|error| self.unreachable(error)) };
        let response = patiently(sent).await?;
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Problem(format!("{}; check {secret}", self.unexpected(&response))))
            }
            _ => Ok(response),
        }
    }

    pub fn unreachable(&self, error: reqwest::Error) -> Problem {
        Problem::caused(&format!("cannot reach {}", self.place()), &error.without_url())
    }

    pub fn unexpected(&self, response: &Response) -> Problem {
        Problem(format!("{} answered {}", self.place(), response.status()))
    }

    pub fn place(&self) -> String {
        let port = self.url.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", self.url.host_str().unwrap_or_default())
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
