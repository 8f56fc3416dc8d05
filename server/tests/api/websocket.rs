//! Streams over a WebSocket.

use futures_util::StreamExt;
use ringside_server::Patience;
use tokio::{
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_tungstenite::{
    client_async,
    tungstenite::{ClientRequestBuilder, Error},
};

use crate::{stream::PATIENCE, support::*, workspaces::said};

#[tokio::test]
async fn a_socket_passes_the_same_gate_and_carries_the_same_events() {
    let client = Client::open(&[]).await.with_workspace().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let connect = async |id: &str, token: &str, origin: &str| {
        let url = format!("ws://{address}/api/sessions/{id}/stream").parse().unwrap();
        let request = ClientRequestBuilder::new(url).with_header("origin", origin);
        let request = request.with_sub_protocol("ringside").with_sub_protocol(token);
        client_async(request, TcpStream::connect(address).await.unwrap()).await
    };
    let clients = async {
        let (Client { id, token, .. }, own) = (&client, format!("http://{address}"));
        for (id, token, origin, status) in [
            (&**id, "wrong", &*own, 401),
            (id, token, "http://127.0.0.1:1", 401),
            ("missing", token, &own, 404),
        ] {
            let refusal = connect(id, token, origin).await;
            assert!(matches!(refusal, Err(Error::Http(answer)) if answer.status() == status));
        }

        let (mut socket, _) = connect(id, token, &own).await.unwrap();
        client.post(&[said(1, "over a socket")]).await;
        loop {
            let event = socket.next().await.unwrap().unwrap().into_text().unwrap();
            if event.contains("over a socket") {
                break assert!(event.starts_with("id: ") && event.contains("\ndata: {"));
            }
        }
        client.server.shut_down().await.unwrap();
        while !socket.next().await.unwrap().unwrap().is_close() {}
    };
    tokio::select! {
        finished = timeout(PATIENCE, clients) => finished.unwrap(),
        never = client.server.serve(listener, Patience::default()) => match never {},
    }
}
