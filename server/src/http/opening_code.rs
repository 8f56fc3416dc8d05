//! The code in the address that the browser is started with, where other accounts may see it.

use std::{
    fs,
    sync::Mutex,
    time::{Duration, Instant},
};

use ringside_model::{error::Result, sync::lock};
use ringside_store::new_secret;
use subtle::ConstantTimeEq;

use super::connections::Addresses;

/// Long enough for a browser to start on a slow machine.
const LIFETIME: Duration = Duration::from_secs(120);

/// Signs one browser in as the local owner, and is good for nothing else.
#[derive(Default)]
pub struct OpeningCode(Mutex<Option<(String, Instant)>>);

impl OpeningCode {
    /// Makes a code in place of the last.
    pub fn issue(&self, now: Instant) -> Result<String> {
        let code = new_secret()?;
        *lock(&self.0) = Some((code.clone(), now + LIFETIME));
        Ok(code)
    }

    /// Whether `text` is the code. After that, it is not.
    pub fn redeem(&self, text: &str, now: Instant) -> bool {
        let taken =
            lock(&self.0).take_if(|(code, _)| code.as_bytes().ct_eq(text.as_bytes()).into());
        taken.is_some_and(|(_, expiry)| now < expiry)
    }
}

/// Whether a connection may come from whoever started the server. Whoever reads the code in the
/// process list is quicker than a browser, but Linux also lists whose each socket is.
pub fn may_be_own(ends: Addresses) -> bool {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let status = read("/proc/self/status");
    let ids = status.lines().find_map(|line| line.strip_prefix("Uid:"));
    let account = ids.and_then(|ids| ids.split_whitespace().nth(1)).unwrap_or_default();
    let is_this_machine = ends.client.ip().is_loopback() || ends.client.ip() == ends.server.ip();
    let sockets = read("/proc/net/tcp") + &read("/proc/net/tcp6");
    is_this_machine && !is_another_accounts(&sockets, ends, account)
}

/// Root can read the token anyway, and runs the relay by which a Windows browser reaches WSL.
fn is_another_accounts(sockets: &str, ends: Addresses, account: &str) -> bool {
    let [client, server] = [ends.client, ends.server].map(|end| format!(":{:04X}", end.port()));
    sockets.lines().any(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, from, to, _, _, _, _, owner, ..] => {
            from.ends_with(&client) && to.ends_with(&server) && owner != account && owner != "0"
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_serves_once_and_not_for_long() {
        let (codes, now) = (OpeningCode::default(), Instant::now());
        assert!(!codes.redeem("", now));
        let code = codes.issue(now).unwrap();
        assert!(!codes.redeem("wrong", now));
        assert!(codes.redeem(&code, now));
        assert!(!codes.redeem(&code, now));
        assert!(!codes.redeem(&codes.issue(now).unwrap(), now + LIFETIME));
    }

    #[test]
    fn a_code_is_not_for_another_account_or_machine() {
        let sockets = "\
            0: 0100007F:1D28 0100007F:C000 01 00000000:00000000 00:00000000 00000000 1000 0 11
            1: 0100007F:C000 0100007F:1D28 01 00000000:00000000 00:00000000 00000000 1001 0 12
            2: 0100007F:C001 0100007F:1D28 01 00000000:00000000 00:00000000 00000000 1000 0 13";
        let from = |client: &str| Addresses {
            client: client.parse().unwrap(),
            server: "127.0.0.1:7464".parse().unwrap(),
        };
        assert!(is_another_accounts(sockets, from("127.0.0.1:49152"), "1000"));
        assert!(!is_another_accounts(sockets, from("127.0.0.1:49153"), "1000"));
        assert!(!may_be_own(from("192.0.2.7:49153")));
    }
}
