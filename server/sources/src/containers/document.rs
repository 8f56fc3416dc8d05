//! A JSON document that is read whole, and whose records are the elements of one array.

use std::{ops::Range, path::Path};

use ringside_model::{
    about::About,
    blob::Blob,
    entry::Entry,
    error::{Result, too_large, unavailable},
    json::{self, Fields, Json},
    transcript::{Object, Transcript, locate_numbered, numbered_index},
};
use ringside_protocol::{ApiError, RawRow, limits::OBJECT_BYTES};

use super::records::ObjectDecoder;
use crate::{provider::Provider, session::SessionFile, side_files::SideFiles};

/// Objects are cut by count, so that rows keep their keys as the document grows.
const OBJECT_RECORDS: usize = 128;

/// A document, held for one request.
pub struct JsonDocument {
    provider: &'static dyn Provider,
    side_files: SideFiles,
    source: String,
    /// Where each record lies in `source`.
    records: Vec<Range<usize>>,
}

/// All the text of a file, which has to fit in one object. `kind` is what a refusal calls it.
pub(crate) fn whole_text(path: &Path, blob: &dyn Blob, kind: &str) -> Result<String> {
    if blob.size() > OBJECT_BYTES as u64 {
        return Err(too_large(format!("{} is a {kind} of more than 8 MiB.", path.display())));
    }
    Ok(json::mend(&blob.read(0..blob.size())?).trim_start_matches('\u{FEFF}').into())
}

fn damaged(path: &Path, cause: &str) -> ApiError {
    unavailable(format!("{} is damaged: {cause}.", path.display()))
}

/// The members of a document, and the elements of the array that is its `member`.
pub(crate) fn split<'a>(
    path: &Path,
    source: &'a str,
    member: &str,
) -> Result<(Fields<'a>, Vec<Json<'a>>)> {
    let root: Json = serde_json::from_str(source).map_err(|it| damaged(path, &it.to_string()))?;
    let root = root.fields();
    match root.get(member) {
        records if records.is_array() => Ok((root, records.items())),
        _ => Err(damaged(path, &format!("it has no array of {member}"))),
    }
}

impl JsonDocument {
    /// Reads a file that holds one object, whose `member` is the array of records.
    pub fn read(provider: &'static dyn Provider, file: &SessionFile, member: &str) -> Result<Self> {
        Self::parse(provider, file, whole_text(&file.path, &*file.blob, "document")?, member)
    }

    pub(super) fn parse(
        provider: &'static dyn Provider,
        file: &SessionFile,
        source: String,
        member: &str,
    ) -> Result<Self> {
        let range = |record: &Json| {
            let start = record.source().as_ptr().addr() - source.as_ptr().addr();
            start..start + record.source().len()
        };
        let records = split(&file.path, &source, member)?.1.iter().map(range).collect();
        Ok(Self { provider, side_files: file.side_files(), source, records })
    }

    /// What the document's own members and its first object say about the session.
    pub fn about(&self) -> About {
        let root = Json::parse(&self.source).map(Json::fields).unwrap_or_default();
        let mut about = About::from_iter(self.provider.describe(&root));
        let mut decoder = self.decoder().with_facts();
        self.decode(0, &mut decoder);
        about.extend(decoder.take_facts().into_iter().map(|located| located.fact));
        about
    }

    fn count(&self) -> u64 {
        self.records.len().div_ceil(OBJECT_RECORDS).max(1) as u64
    }

    fn decoder(&self) -> ObjectDecoder {
        ObjectDecoder::new(self.provider, &self.side_files)
    }

    fn decode(&self, index: u64, decoder: &mut ObjectDecoder) -> Vec<Entry> {
        let ranges = self.records.chunks(OBJECT_RECORDS).nth(index as usize).unwrap_or_default();
        let records = ranges.iter().filter_map(|range| Json::parse(&self.source[range.clone()]));
        records.flat_map(|record| decoder.record(&record.fields())).collect()
    }
}

impl Transcript for JsonDocument {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        let index = numbered_index(key, self.count())?;
        let entries = self.decode(index, &mut self.decoder());
        Ok(Object { entries, ..Object::numbered(index, self.count()) })
    }

    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        let (index, mut decoder) =
            (numbered_index(key, self.count())?, self.decoder().with_facts());
        let entries = self.decode(index, &mut decoder);
        Ok(Object { entries, facts: decoder.take_facts(), ..Object::numbered(index, self.count()) })
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        locate_numbered(self, self.count(), fraction)
    }
}
