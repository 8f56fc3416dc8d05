//! Connections on which a request's headers never end, or never begin.

use std::{io, net::SocketAddr, time::Duration};

use futures_util::future::join_all;
use ringside_server::Patience;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

use crate::{stream::PATIENCE, support::*, workspaces::said};

/// Says `start` and then `drip` again and again. Returns what was heard by the time it was closed.
async fn stall(address: SocketAddr, start: &str, drip: &str) -> String {
    let (mut input, mut output) = TcpStream::connect(address).await.unwrap().into_split();
    output.write_all(start.as_bytes()).await.unwrap();
    let dripping = async {
        loop {
            _ = output.write_all(drip.as_bytes()).await;
            sleep(Duration::from_millis(10)).await;
        }
    };
    let mut heard = String::new();
    let ending = tokio::select! {
        ending = input.read_to_string(&mut heard) => ending,
        never = dripping => never,
    };
    assert!(ending.err().is_none_or(|error| error.kind() == io::ErrorKind::ConnectionReset));
    heard
}

#[tokio::test]
async fn a_connection_that_stalls_before_a_request_is_closed_and_a_stream_is_not() {
    let client = Client::open(&[]).await.with_workspace().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let request = |route: &str| {
        let Client { id, token, .. } = &client;
        format!("GET /api/sessions/{id}/{route} HTTP/1.1\r\nAuthorization: Bearer {token}\r\n\r\n")
    };
    let clients = async {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(request("stream").as_bytes()).await.unwrap();
        let mut events = BufReader::new(stream).lines();
        while !events.next_line().await.unwrap().unwrap().contains("snapshot") {}

        let (half, whole) = ("GET / HTTP/1.1\r\nHost: loc", request("viewport"));
        let stalls = [("", ""), (half, ""), (half, "a"), (&whole, "")];
        let heard = join_all(stalls.map(|(start, drip)| stall(address, start, drip))).await;
        assert_eq!(heard[..3], [""; 3]);
        assert!(heard[3].starts_with("HTTP/1.1 200"));

        client.post(&[said(1, "still open")]).await;
        while !events.next_line().await.unwrap().unwrap().contains("still open") {}
        client.server.shut_down().await.unwrap();
        // An empty chunk ends the answer.
        while events.next_line().await.unwrap().unwrap() != "0" {}
    };
    tokio::select! {
        finished = timeout(PATIENCE, clients) => finished.unwrap(),
        never = client.server.serve(listener, Patience(Duration::from_secs(1))) => match never {},
    }
}
