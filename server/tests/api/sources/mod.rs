//! Every agent's own files. Each file in `fixtures/sources` tells one story in one format.

mod archived;
mod conformance;
mod exports;
mod live;
mod reports;

use std::{
    fs,
    path::{Path, PathBuf},
};

use rusqlite::Connection;

use crate::support::{Client, Folder};

/// Some lines of `name: value`, and then files, each after `==> PATH`. A database is given as SQL.
struct Story {
    name: String,
    text: String,
}

impl Story {
    fn all() -> Vec<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/fixtures/sources");
        let read = |path: PathBuf| Self {
            name: path.file_stem().unwrap().display().to_string(),
            text: fs::read_to_string(path).unwrap(),
        };
        folder.read_dir().unwrap().map(|entry| read(entry.unwrap().path())).collect()
    }

    fn named(name: &str) -> Self {
        Self::all().into_iter().find(|story| story.name == name).unwrap()
    }

    fn says(&self, name: &str) -> Option<&str> {
        let mut lines = self.text.lines().take_while(|line| !line.starts_with("==> "));
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// Whether the format records this.
    fn has(&self, part: &str) -> bool {
        !self.says("lacks").unwrap_or_default().split(' ').any(|it| it == part)
    }

    fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("==> ").skip(1).map(|file| file.split_once('\n').unwrap())
    }

    /// Writes the files with this encoding of text, and gives the path of the first.
    fn write_as(&self, home: &Folder, encode: fn(&str) -> Vec<u8>) -> PathBuf {
        let write = |(index, (name, text)): (usize, (&str, &str))| match name.rsplit('.').next() {
            Some("db" | "vscdb" | "sqlite") => {
                let path = home.write(name, "");
                Connection::open(&path)
                    .unwrap()
                    .execute_batch(&format!("PRAGMA synchronous = OFF; {text}"))
                    .unwrap();
                path
            }
            Some("zst") => home.write(name, zstd::encode_all(text.as_bytes(), 1).unwrap()),
            _ if index == 0 && name.contains("/event-") => home.write(name, text),
            _ if index == 0 => home.write(name, encode(text)),
            _ => home.write(name, text),
        };
        self.files().enumerate().map(write).collect::<Vec<_>>().remove(0)
    }

    fn write(&self, home: &Folder) -> PathBuf {
        self.write_as(home, |text| text.into())
    }

    /// `path` is that of its first file.
    async fn serve(&self, home: &Folder, path: &Path) -> Client {
        match self.says("opened") {
            Some(_) => Client::open(&[path]).await,
            None => Client::at_home(home.path()).await,
        }
    }
}
