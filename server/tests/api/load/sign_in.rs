//! Browsers' keys beside a bucket, which others share and which may hang.

use ringside_protocol::{ErrorCode, SignedIn};

use super::bucket::Bucket;
use crate::{command::output, imports::log, served::Served, support::*};

fn sign_in(server: &mut Served) -> String {
    let SignedIn { key, .. } = server.ask("POST", "browser", "{}").json();
    server.use_token(&key);
    key
}

#[test]
fn the_local_owner_signs_in_and_reads_files_while_a_bucket_hangs() {
    let (bucket, home) = (Bucket::start(), Folder::new());
    home.write("log.jsonl", log(1));
    let mut server = Served::start(bucket.ringside(&home).arg("log.jsonl"));
    let file = format!("sessions/{}", server.sessions()[0].id);
    bucket.contents().hangs = true;
    sign_in(&mut server);
    assert_eq!(texts(&server.rows(&file)), ["row 0"]);
    server.hear(&file, "row 0");
}

#[test]
fn the_local_owners_key_is_no_good_on_another_accounts_server_on_the_same_bucket() {
    let (bucket, home, other_home) = (Bucket::start(), Folder::new(), Folder::new());
    let mut server = Served::start(&mut bucket.ringside(&home));
    let key = sign_in(&mut server);
    let [mut own, mut other] =
        [&home, &other_home].map(|home| Served::start(&mut bucket.ringside(home)));
    own.use_token(&key);
    other.use_token(&key);
    let reaches = |server: &Served, status| {
        (0..10_000).any(|_| server.ask("GET", "sessions", "").status == status)
    };
    assert!(reaches(&own, 200));
    other.ask("GET", "sessions", "").refusal(ErrorCode::Unauthorized);

    output(bucket.ringside(&home).arg("sign-out")).unwrap();
    assert!(reaches(&server, 401));
}
