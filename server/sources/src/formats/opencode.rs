//! OpenCode's exports, whose records are messages: `{info, parts}`.

use ringside_model::{
    entry::Entry,
    json::Fields,
    opencode::{Author, decode_error, decode_part},
};

use super::{About, LogFormat, TitleRank, dated};

pub struct OpenCode;

impl LogFormat for OpenCode {
    fn name(&self) -> &'static str {
        "OpenCode exports"
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("info").is_object() && record.get("parts").is_array()
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let info = record.object("info");
        let parts = record.objects("parts");
        let mut entries: Vec<_> =
            parts.flat_map(|it| decode_part(Author::of(&info), &it)).collect();
        entries.extend(info.has("error").then(|| decode_error(&info.object("error"))));
        dated(entries, info.object("time").get("created").as_time())
    }

    fn describe(&self, record: &Fields, about: &mut About) {
        let info = record.object("info");
        // Only the export's envelope has a session as its `info`.
        let id = info.first_text(&[if record.has("parts") { "sessionID" } else { "id" }]);
        about.agent = Some("opencode");
        about.native_id = id.map(Into::into).or(about.native_id.take());
        if !record.has("parts") {
            about.offer_title(TitleRank::Generated, &info.text("title"));
            about.offer_folder(&info.text("directory"));
            about.parent = info.first_text(&["parentID"]).map(Into::into);
        }
    }
}
