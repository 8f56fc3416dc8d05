//! The files that the session edited.

use ringside_components::{
    control::ControlKind,
    paged::Rest,
    review::{ChangedFiles, FileView, ReviewAction, ReviewTab},
};
use ringside_protocol::{ChangedFile, FileChange, Review, SessionSummary, last_name};
use ringside_typeset::{LabelStyle, Palette};

use super::{INDENT, ITEM_INSET, LACKS_FACTS, counts, note, remark, shown_path, spoken_counts};
use crate::{
    chrome::words,
    widget::{
        BODY, Node, SMALL, SMALL_BOLD, Side, TextView, VirtualList, column, row, selected_tint,
        space, stack,
    },
};

const HEIGHT: f32 = 52.0;
const UNSEEN: &str = "Changes made through shell commands are not seen. Failed, refused and undone edits do not count. Lines are summed over the edits.";

/// `review` is there once all of the session has been read.
pub(super) fn node<'a>(
    files: &'a ChangedFiles,
    review: Option<&Review>,
    open: Option<&'a FileView>,
    summary: Option<&'a SessionSummary>,
    palette: &Palette,
) -> Node<'a> {
    let list =
        VirtualList::new(ReviewTab::Changes.scroll(), files.items.len(), move |ui, index| {
            let file = &files.items[index];
            let is_open = open.is_some_and(|open| open.path == file.path);
            stack().pad(ITEM_INSET, 0.0).child(entry(
                file,
                shown_path(&file.path, summary),
                is_open,
                &ui.palette(),
            ))
        });
    let trailer = match (&files.rest, review) {
        (Rest::Failed(message), _) => remark(message.clone(), palette),
        (_, Some(Review { lacks_facts: true, .. })) => remark(LACKS_FACTS, palette),
        (Rest::Nothing, _) if files.items.is_empty() => remark("No files were edited.", palette),
        _ => space(0.0),
    };
    let total = review.filter(|review| review.files > 0).map(
        |&Review { files, added, removed, .. }| {
            let words = format!("{} changed", words::count(files, "file"));
            let spoken = format!("{words}, {}", spoken_counts(added, removed));
            let words = TextView::line(words, SMALL_BOLD, palette.muted);
            row()
                .height(40.0)
                .padding([6.0, INDENT, 0.0, INDENT])
                .readable("changesTotal", spoken)
                .child(words.node().grow())
                .child(counts(added, removed, palette))
        },
    );
    column()
        .children(total)
        .child(list.item_height(HEIGHT).with_thumb().trailer(trailer).node().grow())
        .child(note("unseen", UNSEEN, palette).rule(Side::Top))
}

fn entry<'a>(file: &ChangedFile, path: &'a str, is_open: bool, palette: &Palette) -> Node<'a> {
    let change = file.change.map(|change| match change {
        FileChange::Created => "new".into(),
        FileChange::Renamed => "new name".into(),
        FileChange::Moved => "old name".into(),
        FileChange::Deleted => "deleted".into(),
    });
    let (name, edits) =
        (last_name(path), words::series([Some(words::count(file.edits, "edit")), change]));
    let label = format!("{path}, {edits}, {}", spoken_counts(file.added, file.removed));
    let folder = path.strip_suffix(name).unwrap_or_default().trim_end_matches(['/', '\\']);
    let folder = TextView::line(folder, SMALL, palette.muted).or_shorter(words::path_ends(folder));
    let name = TextView::line(name, LabelStyle { bold: is_open, ..BODY }, palette.strong);
    let kind = ControlKind::Toggle(ReviewAction::OpenFile(file.path.clone()).into(), is_open);
    column()
        .pad(INDENT - ITEM_INSET, 7.0)
        .item(
            format!("file:{}", file.path),
            label,
            kind,
            is_open.then(|| selected_tint(palette)),
            1.0,
        )
        .child(row().height(21.0).child(name.node().grow()).child(counts(
            file.added,
            file.removed,
            palette,
        )))
        .child(row().grow().child(folder.node().grow()).child(
            TextView::line(edits, SMALL, palette.muted).node().padding([0.0, 0.0, 0.0, 10.0]),
        ))
}
