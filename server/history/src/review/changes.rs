//! The files that a session edited.

use std::collections::BTreeMap;

use ringside_model::{error::Result, paging::ListPage};
use ringside_protocol::{
    ChangedFile, Changes, ChangesQuery, FileChange, LineCounts, relative_path,
};

use super::{
    Reviewer,
    held::PlacedObject,
    object::EditPlace,
    whole::{Part, Whole},
};

const FILES_PER_PAGE: usize = 200;

/// An edit that no rewind took back.
pub struct StandingEdit<'a> {
    pub part: &'a Part<'a>,
    /// An index into its part's objects, and one into that object's edits.
    pub object: usize,
    pub index: usize,
}

impl<'a> StandingEdit<'a> {
    pub fn object(&self) -> &'a PlacedObject {
        &self.part.objects[self.object]
    }

    pub fn place(&self) -> &'a EditPlace {
        &self.object().edits[self.index]
    }
}

impl Reviewer<'_> {
    /// One page of the files.
    pub fn changes(&self, query: &ChangesQuery) -> Result<Changes> {
        let page = ListPage::at(query.cursor.as_deref(), FILES_PER_PAGE)?;
        let whole = self.whole(self.open_own()?)?;
        if !whole.is_complete {
            return Ok(Changes { files: Vec::new(), cursor: Some(page.cursor()) });
        }
        let files = self.files(&whole);
        let file = |edits: &Vec<StandingEdit>| {
            let LineCounts { added, removed } = edits.iter().map(|it| it.place().lines).sum();
            let [first, last] = [edits.first(), edits.last()].map(|it| it?.place().change);
            let is_gone = |change: &_| matches!(change, FileChange::Moved | FileChange::Deleted);
            ChangedFile {
                change: last.filter(is_gone).or(first.filter(|it| !is_gone(it))),
                path: edits[0].place().path.clone(),
                added,
                removed,
                edits: edits.len() as u64,
            }
        };
        Ok(Changes {
            cursor: page.next_cursor(files.len()),
            files: page.items(files.values()).map(file).collect(),
        })
    }

    /// The edits of each file in their order, under [`Self::file_key`].
    pub(super) fn files<'a>(&self, whole: &'a Whole) -> BTreeMap<String, Vec<StandingEdit<'a>>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for part in &whole.parts {
            for (object, placed) in part.objects.iter().enumerate() {
                let stands = |(_, edit): &(_, &EditPlace)| {
                    !edit.is_undone && !part.has_undone(placed, edit.row)
                };
                for (index, edit) in placed.edits.iter().enumerate().filter(stands) {
                    files.entry(self.file_key(&edit.path)).or_default().push(StandingEdit {
                        part,
                        object,
                        index,
                    });
                }
            }
        }
        for edits in files
            .values_mut()
            .filter(|edits| edits.iter().any(|it| !std::ptr::eq(it.part, edits[0].part)))
        {
            edits.sort_by_key(|edit| {
                (edit.place().at, edit.part.call.unwrap_or((edit.object, edit.place().row)))
            });
        }
        files
    }

    /// An agent may spell one file both from the root and from its folder.
    pub(super) fn file_key(&self, path: &str) -> String {
        let within = self.session.cwd.as_deref().and_then(|folder| relative_path(path, folder));
        let path = within.unwrap_or(path).replace('\\', "/");
        let path = path.trim_start_matches("./");
        // Files outside the project come last.
        if path.starts_with('/') { format!("{}{path}", char::MAX) } else { path.into() }
    }
}
