//! Finding the conversations in the ZIP that a chat service sends. Its other files are never opened.

use std::{
    fs::File,
    io::{self, BufReader, Read},
};

use ringside_sources::{containers::conversion::as_utf8, opening::Compression};
use zip::ZipArchive;

use super::{document, drafts::Drafts, error::ImportError, unpack::bomb};

/// A large export has archives within its archive, but none within those.
const DEEPEST: usize = 1;

pub fn read(file: File, drafts: &mut Drafts) -> Result<(), ImportError> {
    let size = file.metadata().map_err(at("its start"))?.len();
    let mut search =
        ZipSearch { drafts, allowance: Compression::Gzip.largest_content(size), found: 0 };
    search.read(file, 0)?;
    match search.found {
        0 => Err(ImportError::Foreign("is a ZIP archive with no conversations.json in it".into())),
        _ => Ok(()),
    }
}

struct ZipSearch<'a, 'b> {
    drafts: &'a mut Drafts<'b>,
    /// The bytes that may still be unpacked.
    allowance: u64,
    found: usize,
}

impl ZipSearch<'_, '_> {
    fn read(&mut self, file: File, depth: usize) -> Result<(), ImportError> {
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(at("its list of files"))?;
        for index in 0..archive.len() {
            let path =
                archive.by_index_raw(index).map_err(at("its list of files"))?.name_raw().to_vec();
            let path = String::from_utf8_lossy(&path);
            let name = super::stream::file_name(&path).to_ascii_lowercase();
            let Some((_, ending)) =
                name.strip_prefix("conversations").and_then(|it| it.rsplit_once('.'))
            else {
                continue;
            };
            if ending != "json" && (ending != "zip" || depth == DEEPEST) {
                continue;
            }
            let entry = archive.by_index(index).map_err(at(&path))?;
            let size = entry.size();
            let refusal =
                || ImportError::At { place: path.to_string(), cause: bomb(Compression::Gzip) };
            self.allowance = self.allowance.checked_sub(size).ok_or_else(refusal)?;
            // The byte after the last one lets the checksum be checked.
            let mut entry = entry.take(size + 1);
            if ending == "json" {
                self.found += 1;
                document::read(BufReader::new(as_utf8(entry)), self.drafts)
                    .map_err(|it| it.within(&path))?;
            } else {
                let mut inner = tempfile::tempfile().map_err(at(&path))?;
                io::copy(&mut entry, &mut inner).map_err(at(&path))?;
                self.read(inner, depth + 1)?;
            }
        }
        Ok(())
    }
}

fn at<E: Into<io::Error>>(place: &str) -> impl FnOnce(E) -> ImportError {
    move |error| ImportError::at(place.into(), error.into())
}
