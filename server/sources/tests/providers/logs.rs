//! A provider of logs, with a home, state within an object and side files.

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::Entry,
    facts::{Fact, TitleRank},
    json::Fields,
    pattern::Pattern,
};
use ringside_protocol::{Role, SearchQuery};
use ringside_sources::{
    Agent, Base, Decoder, EarlierLines, Environment, Home, Provider, Providers, SideFiles,
};
use serde_json::json;

use crate::support::{Folder, lines, texts};

const PROVIDERS: Providers = Providers(&[&Diary]);

struct Diary;

impl Provider for Diary {
    fn name(&self) -> &'static str {
        "diaries"
    }

    fn agents(&self) -> &'static [Agent] {
        const {
            &[Agent {
                homes: &[
                    Home { base: Base::User, folder: ".diary/days", files: &[] },
                    Home { base: Base::Variable("DIARY_HOME"), folder: "days", files: &[] },
                    Home { base: Base::Settings, folder: "Diary", files: &[] },
                ],
                ..Agent::named("diarist", "Diarist")
            }]
        }
    }

    fn subagent_folder(&self, stem: &Path) -> Option<PathBuf> {
        Some(stem.into())
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.has("said") || record.has("see")
    }

    fn decoder(&self, side_files: &SideFiles, _: EarlierLines) -> Option<Box<dyn Decoder>> {
        Some(Box::new(DiaryDecoder { side_files: side_files.clone(), last: String::new() }))
    }

    fn describe_side_files(&self, side_files: &SideFiles) -> Vec<Fact> {
        let title = side_files.above().read("title.txt").unwrap_or_default();
        Fact::title(TitleRank::Chosen, &String::from_utf8_lossy(&title)).into_iter().collect()
    }
}

struct DiaryDecoder {
    side_files: SideFiles,
    last: String,
}

impl Decoder for DiaryDecoder {
    fn decode(&mut self, record: &Fields) -> Vec<Entry> {
        self.last = match record.first_text(&["see"]) {
            Some(name) => {
                let content = self.side_files.read(&*name).unwrap_or("unreadable".into());
                String::from_utf8_lossy(&content).into()
            }
            None => record.text("said").replace("ditto", &self.last),
        };
        vec![Entry::message(Role::User, &self.last)]
    }
}

fn diary(records: impl IntoIterator<Item = serde_json::Value>) -> Folder {
    let folder = Folder::new(PROVIDERS);
    folder.write("days/monday.jsonl", lines(records));
    folder
}

#[test]
fn one_line_brings_a_providers_folders_and_help() {
    let variable = |name: &str| (name == "DIARY_HOME").then(|| "moved".into());
    for (system, settings) in [
        ("linux", "me/.config/Diary"),
        ("macos", "me/Library/Application Support/Diary"),
        ("windows", "me/AppData/Roaming/Diary"),
    ] {
        let roots = PROVIDERS.usual_folders(&Environment {
            system,
            home: Some(Path::new("me")),
            variable: &variable,
        });
        let folders: Vec<_> = roots.into_iter().map(|root| root.path).collect();
        assert_eq!(folders, ["me/.diary/days", "moved/days", settings].map(Path::new));
    }
    assert!(PROVIDERS.names().eq(["diaries"]));
}

#[test]
fn a_provider_claims_its_logs_and_says_where_its_subagents_are() {
    let folder = diary([json!({"said": "Rain"})]);
    folder.write("days/monday/errand.jsonl", lines([json!({"said": "Errand"})]));
    assert_eq!(folder.listed().into_iter().map(|it| it.title).collect::<Vec<_>>(), ["Rain"]);
    folder.write("title.txt", "A wet week");
    assert_eq!(folder.listed()[0].title, "A wet week");
}

#[test]
fn each_object_gets_a_fresh_decoder() {
    let log = diary([json!({"said": "ditto"}), json!({"said": "Rain"}), json!({"said": "ditto!"})]);
    let transcript = log.open();
    assert_eq!(texts(&*transcript), ["Rain", "Rain!"]);
    assert_eq!(texts(&*transcript), ["Rain", "Rain!"]);
}

#[test]
fn search_finds_what_comes_from_state_and_side_files() {
    let records = [json!({"said": "red"}), json!({"said": "ditto fox"}), json!({"see": "a.txt"})];
    let folder = diary(records);
    folder.write("days/a.txt", "badger");
    for q in ["red fox", "badger"] {
        let pattern = Pattern::new(&SearchQuery { q: q.into(), ..SearchQuery::default() }).unwrap();
        let object = folder.open().skim(None, &pattern).unwrap();
        assert!(object.entries.iter().any(|entry| entry.text == q), "{q}");
    }
}

#[test]
fn a_record_cannot_name_a_side_file_outside_its_folder() {
    let folder = Folder::new(PROVIDERS);
    folder.write("private.txt", "private");
    let names = ["../private.txt".into(), folder.path("private.txt"), "link.txt".into()];
    folder.write("days/monday.jsonl", lines(names.map(|name| json!({"see": name}))));
    #[cfg(unix)]
    std::os::unix::fs::symlink("../private.txt", folder.path("days/link.txt")).unwrap();
    assert_eq!(texts(&*folder.open()), ["unreadable"; 3]);
}
