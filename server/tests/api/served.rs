//! The binary in a process of its own, whose memory and mounts can be looked at.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpStream},
    process::{Child, Command, Stdio},
    thread,
};

use ringside_protocol::{Created, Page, Row, SessionList, SessionSummary};

use crate::{stream::PATIENCE, support::Reply};

/// A child that ends with its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Served {
    pub process: Process,
    pub url: reqwest::Url,
}

impl Served {
    pub fn start(command: &mut Command) -> Self {
        Self::on_its_own_port(command.args(["--port", "0"]))
    }

    pub fn on_its_own_port(command: &mut Command) -> Self {
        Self::opening_a_browser(command.arg("--no-open"))
    }

    pub fn opening_a_browser(command: &mut Command) -> Self {
        command.stdout(Stdio::piped());
        // The allocator keeps what is freed in one arena for each thread, up to 8 for each core.
        let mut child = command.env("MALLOC_ARENA_MAX", "2").spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self { process: Process(child), url: url.unwrap().unwrap().parse().unwrap() }
    }

    pub fn token(&self) -> String {
        self.url.query_pairs().next().unwrap().1.into()
    }

    pub fn use_token(&mut self, token: &str) {
        self.url.query_pairs_mut().clear().append_pair("token", token);
    }

    #[cfg(target_os = "linux")]
    pub fn proc(&self, path: &str) -> std::path::PathBuf {
        format!("/proc/{}/{path}", self.process.0.id()).into()
    }

    /// The most memory that it has held so far.
    #[cfg(target_os = "linux")]
    pub fn peak_mib(&self) -> usize {
        let status = std::fs::read_to_string(self.proc("status")).unwrap();
        let kib = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        kib.parse::<usize>().unwrap() >> 10
    }

    pub fn ask(&self, method: &str, path: &str, body: &str) -> Reply {
        let mut socket = self.begin(method, path, &format!("Content-Length: {}", body.len()));
        socket.write_all(body.as_bytes()).unwrap();
        read_reply(BufReader::new(socket)).unwrap()
    }

    pub fn create_workspace(&self) -> String {
        format!("sessions/{}", self.ask("POST", "sessions", "{}").json::<Created>().id)
    }

    pub fn sessions(&self) -> Vec<SessionSummary> {
        self.ask("GET", "sessions", "").json::<SessionList>().sessions
    }

    /// The last page of the transcript at `path`.
    pub fn rows(&self, path: &str) -> Vec<Row> {
        self.ask("GET", &format!("{path}/viewport"), "").json::<Page>().rows
    }

    /// Follows the transcript at `path` until an event holds `text`, and leaves the stream open.
    #[track_caller]
    pub fn hear(&self, path: &str, text: &str) -> TcpStream {
        let socket = self.begin("GET", &format!("{path}/stream"), "Accept: text/event-stream");
        let mut lines = BufReader::new(&socket).lines().map(Result::unwrap).take(100);
        assert!(lines.any(|line| line.contains(text)), "the stream never said {text}");
        socket
    }

    pub fn begin(&self, method: &str, path: &str, header: &str) -> TcpStream {
        let mut socket = TcpStream::connect(self.url.authority()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let token = self.token();
        let headers = format!("Host: localhost\r\nAuthorization: Bearer {token}\r\n{header}");
        let head = format!("{method} /api/{path} HTTP/1.1\r\n{headers}\r\n\r\n");
        socket.write_all(head.as_bytes()).unwrap();
        socket
    }

    /// Says how long the body will be, and sends none of it.
    pub fn announce(&self, method: &str, path: &str, bytes: u64) -> Reply {
        let socket = self.begin(method, path, &format!("Content-Length: {bytes}"));
        read_reply(BufReader::new(socket)).unwrap()
    }

    /// Sends chunks until they run out or there is an answer.
    pub fn send<'a>(
        &self,
        method: &str,
        path: &str,
        chunks: impl Iterator<Item = &'a String> + Send,
    ) -> Reply {
        let socket = self.begin(method, path, "Transfer-Encoding: chunked");
        let write = || -> io::Result<()> {
            for chunk in chunks {
                write!(&socket, "{:x}\r\n{chunk}\r\n", chunk.len())?;
            }
            (&socket).write_all(b"0\r\n\r\n")
        };
        thread::scope(|scope| {
            scope.spawn(write);
            let reply = read_reply(BufReader::new(&socket));
            _ = socket.shutdown(Shutdown::Both);
            reply.unwrap()
        })
    }
}

fn read_reply(mut input: impl BufRead) -> io::Result<Reply> {
    let lines = (&mut input).lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = lines.collect::<io::Result<Vec<_>>>()?;
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    input.read_exact(&mut body)?;
    let status = head[0].split(' ').nth(1).unwrap().parse().unwrap();
    Ok(Reply { status, headers: Default::default(), body: body.into() })
}
