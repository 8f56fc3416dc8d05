//! The binary in a process of its own, whose memory and mounts can be looked at.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpStream},
    process::{Command, Stdio},
    thread,
};

use ringside_protocol::Created;

use crate::{command::Process, stream::PATIENCE, support::Reply};

pub struct Served {
    process: Process,
    url: reqwest::Url,
}

impl Served {
    pub fn start(command: &mut Command) -> Self {
        command.args(["--no-open", "--port", "0"]).stdout(Stdio::piped());
        // The allocator keeps what is freed in one arena for each thread, up to 8 for each core.
        let mut child = command.env("MALLOC_ARENA_MAX", "2").spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self { process: Process(child), url: url.unwrap().unwrap().parse().unwrap() }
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

    fn begin(&self, method: &str, path: &str, header: &str) -> TcpStream {
        let mut socket = TcpStream::connect(self.url.authority()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let (_, token) = self.url.query_pairs().next().unwrap();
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
