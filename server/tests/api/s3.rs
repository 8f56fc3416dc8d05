//! The store on a real S3 server: SeaweedFS, started here on loopback.

use std::{
    env,
    io::{self, Write},
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use ringside_protocol::{ErrorCode, Page};
use serde_json::json;

use crate::{
    command::{output, ringside},
    imports::{gzip, log},
    served::{Process, Served},
    support::*,
    workspaces::said,
};

const PORTS: [&str; 8] = [
    "s3.port",
    "s3.port.grpc",
    "master.port",
    "master.port.grpc",
    "volume.port",
    "volume.port.grpc",
    "filer.port",
    "filer.port.grpc",
];

/// The server and its ports.
fn start_seaweed(folder: &Folder) -> io::Result<(Process, [u16; 8])> {
    let keys = json!([{"accessKey": "key", "secretKey": "secret"}]);
    let identity = json!({"name": "test", "credentials": keys, "actions": ["Admin"]});
    folder.write("s3.json", json!({"identities": [identity]}).to_string());
    let listeners = PORTS.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
    let child = Command::new("weed")
        .args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
        ])
        .args(["-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"])
        .args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"])
        .args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"])
        .args(PORTS.iter().zip(ports).map(|(flag, port)| format!("-{flag}={port}")))
        .current_dir(folder.path())
        .env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)))
        .envs([("HOME", folder.path()), ("TMPDIR", folder.path())])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok((Process(child), ports))
}

/// To SeaweedFS a bucket is a folder.
fn create_bucket(filer_port: u16) -> io::Result<()> {
    let mut filer = TcpStream::connect(("127.0.0.1", filer_port))?;
    filer.write_all(b"POST /buckets/team/ HTTP/1.0\r\nContent-Length: 0\r\n\r\n")?;
    io::read_to_string(filer).map(drop)
}

#[test]
fn servers_and_writers_share_a_bucket() {
    let (home, disk) = (Folder::new(), Folder::new());
    let Ok((_seaweed, [port, .., filer_port, _])) = start_seaweed(&disk) else {
        assert!(env::var("CI").ok().is_none_or(|ci| ci != "true"), "CI needs `weed` on PATH");
        // Written directly, because the test harness hides what `eprintln!` prints.
        return writeln!(io::stderr(), "\nNOT RUN: the S3 test needs SeaweedFS (`weed`) on PATH.")
            .unwrap();
    };
    let command = |arguments: &[&str]| {
        let mut command = ringside(&home);
        command.args(arguments).args(["--data", "s3://team/some/prefix"]);
        command.envs([("AWS_ACCESS_KEY_ID", "key"), ("AWS_SECRET_ACCESS_KEY", "secret")]);
        command.env("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{port}"));
        command
    };
    let began = Instant::now();
    while let Err(error) = create_bucket(filer_port)
        .map_err(|error| error.to_string())
        .and_then(|()| output(&mut command(&["user", "add", "first"])))
    {
        assert!(began.elapsed() < Duration::from_secs(120), "SeaweedFS did not start: {error}");
        thread::sleep(Duration::from_millis(300));
    }
    assert!(output(&mut command(&["user", "add", "first"])).unwrap_err().contains("already"));
    let refused = output(command(&["user", "list"]).env("AWS_SECRET_ACCESS_KEY", "wrong"));
    assert!(refused.unwrap_err().contains("cannot be used"));

    let servers = [(); 2].map(|()| Served::start(&mut command(&[])));
    home.write("log.gz", gzip(log(1500) + &lines(&[assistant(&"0123456789".repeat(900_000))])));
    let printed = thread::scope(|scope| {
        let writers =
            [(); 2].map(|()| scope.spawn(|| output(&mut command(&["import", "log.gz"])).unwrap()));
        writers.map(|writer| writer.join().unwrap())
    });
    assert_eq!(printed[0], printed[1]);
    let (id, _) = printed[0].split_once('\t').unwrap();
    let exported = output(&mut command(&["export", id, "--format", "jsonl"])).unwrap();
    assert!(exported.lines().count() == 1502 && exported.len() > 9_000_000);

    let path = format!("sessions/{id}");
    assert_eq!(servers[0].ask("PATCH", &path, r#"{"title":"Renamed"}"#).status, 200);
    assert!(servers[1].sessions().iter().map(|it| &it.title).eq(["Renamed"]));
    let page: Page = servers[1].ask("GET", &format!("{path}/viewport?objectId={id}.1"), "").json();
    assert!(texts(&page.rows).contains(&"row 999"));
    let workspace = servers[0].create_workspace();
    for (server, text) in servers.iter().cycle().zip(["one", "two", "three"]) {
        let reply = server.ask("POST", &format!("{workspace}/events"), &lines(&[said(1, text)]));
        assert_eq!(reply.status, 204);
    }
    assert_eq!(texts(&servers[1].rows(&workspace)), ["one", "two", "three"]);

    assert_eq!(servers[1].ask("DELETE", &path, "").status, 204);
    servers[0].ask("GET", &format!("{path}/viewport"), "").refusal(ErrorCode::NotFound);

    for title in ["At work", "At home"] {
        let machine = Folder::new();
        machine.write(".claude/projects/p/log.jsonl", lines(&[user(title)]));
        output(command(&["archive"]).env("HOME", machine.path())).unwrap();
    }
    let server = Served::start(&mut command(&[]));
    let archived: Vec<_> =
        server.sessions().into_iter().filter(|it| it.machine.is_some()).collect();
    assert!(archived.iter().map(|it| &it.title).eq(["At home", "At work"]));
    assert_eq!(texts(&server.rows(&format!("sessions/{}", archived[0].id))), ["At home"]);
}

#[test]
fn a_bucket_without_keys_is_refused_before_any_request() {
    let home = Folder::new();
    let endpoint = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = ringside(&home);
    command.env("AWS_ENDPOINT_URL", format!("http://{}", endpoint.local_addr().unwrap()));
    // With half of the keys, not even a faulty check lets the client look for others.
    command.env("AWS_ACCESS_KEY_ID", "key");
    let error = output(command.args(["user", "list", "--data", "s3://team"])).unwrap_err();
    assert!(error.contains("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"));
}
