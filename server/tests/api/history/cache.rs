//! The cache never changes an answer.

use std::{collections::BTreeMap, fs, io::Write, path::PathBuf};

use fastrand::Rng;
use ringside_server::Config;
use serde_json::json;

use super::config;
use crate::support::*;

/// Few enough to recur, and enough that most objects lack each.
const WORDS: u32 = 60;

/// Logs, and beside them the words that each should be found to have.
struct World {
    home: Folder,
    logs: BTreeMap<u32, Vec<u32>>,
    random: Rng,
    /// The cache as it was at some earlier time.
    saved_cache: Vec<u8>,
}

/// All are as long as one another, so a rewrite can keep a file's size.
fn word(number: u32) -> String {
    let letter = |place| char::from(b'a' + (number * 7919 / 26_u32.pow(place) % 26) as u8);
    ['w'].into_iter().chain((0..4).map(letter)).collect()
}

fn text(log: u32, words: &[u32]) -> String {
    let record = |&number| {
        with(user(format!("log{log} {}", word(number))), json!({"unshown": "x".repeat(700)}))
    };
    lines(&words.iter().map(record).collect::<Vec<_>>())
}

impl World {
    fn path(&self, log: u32) -> PathBuf {
        self.home.path().join(format!(".claude/projects/p{}/{log}.jsonl", log % 2))
    }

    fn cache(&self) -> PathBuf {
        self.home.path().join("cache/local.sqlite")
    }

    fn words(&mut self) -> Vec<u32> {
        (0..self.random.u32(1..12)).map(|_| self.random.u32(..WORDS)).collect()
    }

    fn write(&mut self, log: u32, words: Vec<u32>) {
        self.home.write(self.path(log).to_str().unwrap(), text(log, &words));
        self.logs.insert(log, words);
    }

    fn change_a_log(&mut self) {
        let (log, new) = (self.random.u32(1..6), self.words());
        let (path, Some(mut words)) = (self.path(log), self.logs.get(&log).cloned()) else {
            return self.write(log, new);
        };
        let index = self.random.usize(..words.len());
        match self.random.u8(..8) {
            0 => {
                fs::remove_file(path).unwrap();
                self.logs.remove(&log);
            }
            1 => self.write(log, new),
            2 => {
                words[index] = new[0];
                self.write(log, words);
            }
            3 => {
                words.splice(index.., new);
                self.write(log, words);
            }
            _ => {
                let mut file = fs::File::options().append(true).open(path).unwrap();
                file.write_all(text(log, &new).as_bytes()).unwrap();
                self.logs.insert(log, [words, new].concat());
            }
        }
    }

    fn damage_the_cache(&mut self) {
        let Some(mut bytes) = fs::read(self.cache()).ok().filter(|it| !it.is_empty()) else {
            return;
        };
        let at = self.random.usize(..bytes.len());
        match self.random.u8(..5) {
            0 => bytes.truncate(at),
            1 => bytes[at..].iter_mut().take(4096).for_each(|byte| *byte = 0),
            2 => bytes.iter_mut().skip(at % 97).step_by(97).for_each(|byte| *byte ^= 4),
            3 => std::mem::swap(&mut bytes, &mut self.saved_cache),
            _ => return drop(fs::remove_file(self.cache())),
        }
        fs::write(self.cache(), bytes).unwrap();
    }

    async fn start(&self) -> Client {
        Client::new(Config { slice_bytes: 2048.try_into().ok(), ..config(&self.home) }).await
    }

    async fn check(&mut self, client: &Client, context: &str) {
        let known: Vec<_> = self.logs.values().flatten().copied().collect();
        let number = self.random.choice(known).unwrap_or(0);
        let snippet = |(log, _)| format!("log{log} {}", word(number));
        let rows = self.logs.iter().flat_map(|(log, words)| words.iter().map(move |it| (log, *it)));
        let expected: Vec<_> = rows.filter(|&(_, it)| it == number).map(snippet).collect();
        let mut found = client.snippets(&word(number)).await;
        found.sort();
        assert_eq!(found, expected, "{context}");
        for summary in client.listed("").await {
            let log = summary.title[3..4].parse().unwrap();
            let prompts = self.logs[&log].len() as u64;
            assert!(summary.prompts.is_none_or(|it| it == prompts), "{context}: {summary:?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn search_equals_a_plain_scan_whatever_happens_to_logs_servers_and_cache() {
    for seed in 0..3 {
        let (home, random) = (Folder::new(), Rng::with_seed(seed));
        let mut world = World { home, logs: BTreeMap::new(), random, saved_cache: Vec::new() };
        world.write(0, vec![0]);
        // Both use the one cache.
        let mut servers = [world.start().await, world.start().await];
        for step in 0..150 {
            let server = world.random.usize(..2);
            match world.random.u8(..10) {
                0 => servers[server] = world.start().await,
                1 => world.damage_the_cache(),
                2..5 => servers[server].digest_all().await,
                _ => world.change_a_log(),
            }
            for server in &servers {
                world.check(server, &format!("seed {seed}, step {step}")).await;
            }
        }
    }
}

#[tokio::test]
async fn a_cache_folder_that_cannot_be_written_costs_no_answer() {
    let home = Folder::new();
    home.write(".claude/projects/p/0.jsonl", text(0, &[1, 2, 1]));
    // Unlike permissions, a file in the way also stops root.
    home.write("cache", "");
    let client = Client::new(config(&home)).await;
    client.digest_all().await;
    assert_eq!(client.snippets(&word(1)).await.len(), 2);
    assert_eq!(client.listed("").await[0].prompts, Some(3));
}

#[cfg(unix)]
#[tokio::test]
async fn the_cache_is_for_its_user_alone() {
    use std::os::unix::fs::PermissionsExt;

    let home = Folder::new();
    home.write(".claude/projects/p/0.jsonl", text(0, &[1]));
    Client::new(config(&home)).await.digest_all().await;
    let mode = |name| home.path().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("cache"), mode("cache/local.sqlite")], [0o700, 0o600]);
}
