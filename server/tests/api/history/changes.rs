//! The files that a session edited, and their diffs.

use ringside_protocol::{Changes, DiffItem, ErrorCode, FileDiff, LineChange};
use serde_json::json;

use super::*;

/// An edit of a file of ten lines, in one hunk that starts at this line.
fn edit(id: &str, path: &str, start: usize, hunk: &[&str]) -> [Value; 2] {
    let without = |sign| hunk.iter().filter(|line| !line.starts_with(sign)).count();
    let before: Vec<_> = hunk.iter().filter(|it| !it.starts_with('+')).map(|it| &it[1..]).collect();
    let file = (1..=10).map(|line: usize| {
        before.get(line.wrapping_sub(start)).copied().unwrap_or(if line == 3 {
            "// Limits"
        } else {
            ""
        })
    });
    let file: String = file.flat_map(|line| [line, "\n"]).collect();
    let hunk = json!({"oldStart": start, "oldLines": without('+'), "newStart": start, "newLines": without('-'), "lines": hunk});
    let details = json!({"filePath": path, "originalFile": file, "structuredPatch": [hunk]});
    [
        call(id, "Edit", json!({"file_path": path, "old_string": "a", "new_string": "b"})),
        with(result(id, "Done"), json!({"toolUseResult": details})),
    ]
}

impl Client {
    async fn changed(&self) -> Vec<String> {
        self.review().await;
        let Changes { files, cursor } = self.route("changes").await.json();
        assert_eq!(cursor, None);
        files.iter().map(|it| format!("{} +{} -{}", it.path, it.added, it.removed)).collect()
    }

    async fn diff(&self, query: &str) -> Vec<DiffItem> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page: FileDiff = self.route(&format!("diff?{query}{cursor}")).await.json();
            items.extend(page.items);
            let Some(next) = page.cursor else { return items };
            cursor = format!("&cursor={next}");
        }
    }
}

fn shown(items: &[DiffItem]) -> Vec<String> {
    let shown = |item: &DiffItem| match item {
        DiffItem::Heading(heading) => format!("# {}", heading.prompt_text),
        DiffItem::Gap => "…".into(),
        DiffItem::Line(line) => {
            let sign = match line.change {
                LineChange::Kept => ' ',
                LineChange::Added => '+',
                LineChange::Removed => '-',
            };
            let words = line
                .words
                .iter()
                .map(|&(start, end)| format!(" [{}]", &line.text[start as usize..end as usize]));
            format!(
                "{}{sign}{}{}",
                line.new.or(line.old).unwrap_or(0),
                line.text,
                String::from_iter(words)
            )
        }
    };
    items.iter().map(shown).collect()
}

#[tokio::test]
async fn the_edits_that_stand_count_with_those_of_subagents() {
    let home = Folder::new();
    let [tried, _] = edit("x", "/p/failed.rs", 1, &["+no"]);
    let failed = user(json!([{"type": "tool_result", "tool_use_id": "x", "is_error": true}]));
    let [unanswered, _] = edit("y", "/p/waiting.rs", 1, &["+no"]);
    let records = [
        &[user("Go")][..],
        &edit("a", "/p/a.rs", 1, &["-a", "+b"]),
        &delegation("s"),
        &[tried, failed, unanswered],
    ];
    write_main(&home, &records.concat());
    let written = [
        call("w", "Write", json!({"file_path": "/p/b.rs", "content": "1\n2\n"})),
        result("w", "File created"),
    ];
    write_subagent(&home, "s", &[edit("b", "a.rs", 5, &["-c", "+d"]), written].concat());
    for client in [Client::new(config(&home)).await, finely_sliced(&home).await] {
        assert_eq!(client.changed().await, ["/p/a.rs +2 -2", "/p/b.rs +2 -0"]);
        let diff = client.diff("path=b.rs").await;
        assert_eq!(shown(&diff), ["# Go", "1+1", "2+2"]);
        let DiffItem::Heading(heading) = &diff[0] else { panic!() };
        assert_ne!(heading.call.as_ref().unwrap().session_id.as_str(), client.id);
        client.route("diff?path=failed.rs").await.refusal(ErrorCode::NotFound);
    }
}

#[tokio::test]
async fn an_edit_that_a_rewind_took_back_does_not_count() {
    let records = [
        &[user("Start"), assistant("Ready"), user("Try")][..],
        &edit("a", "/p/a.rs", 1, &["+a"]),
        &[user("No, this")],
        &edit("b", "/p/b.rs", 1, &["+b"]),
    ]
    .concat();
    let placed = records.into_iter().enumerate().map(|(index, record)| {
        let parent = if index == 5 { Some(1) } else { index.checked_sub(1) };
        with(
            record,
            json!({"uuid": index.to_string(), "parentUuid": parent.map(|it| it.to_string())}),
        )
    });
    let home = Folder::new();
    write_main(&home, &placed.collect::<Vec<_>>());
    for client in [Client::new(config(&home)).await, finely_sliced(&home).await] {
        assert_eq!(client.changed().await, ["/p/b.rs +1 -0"]);
        assert_eq!(
            (client.listed("file:a.rs").await.len(), client.listed("file:b.rs").await.len()),
            (0, 1)
        );
    }
}

#[tokio::test]
async fn a_file_shows_each_edit_and_all_together_also_after_an_import() {
    let records = [
        &[user("Raise it")][..],
        &edit("a", "/p/a.rs", 3, &[" // Limits", "-let limit = 1;", "+let limit = 2;"]),
        &[user("More")],
        &edit("b", "/p/a.rs", 4, &["-let limit = 2;", "+let limit = 3;"]),
    ];
    let (log, data) = (session("/p", 2, &records.concat()), Folder::new());
    let ((in_place, _folder), mut stored) = (Client::of(&log).await, Client::in_store(&data).await);
    stored.import(log).await;
    for client in [in_place, stored] {
        assert_eq!(client.changed().await, ["/p/a.rs +2 -2"]);
        let each = client.diff("path=/p/a.rs").await;
        assert_eq!(
            shown(&each),
            [
                "# Raise it",
                "3 // Limits",
                "4-let limit = 1; [1]",
                "4+let limit = 2; [2]",
                "# More",
                "4-let limit = 2; [2]",
                "4+let limit = 3; [3]",
            ]
        );
        assert!(matches!(&each[2], DiffItem::Line(line) if !line.spans.is_empty()));
        let net = client.diff("path=/p/a.rs&net=true").await;
        assert_eq!(
            shown(&net),
            ["# ", "3 // Limits", "4-let limit = 1; [1]", "4+let limit = 3; [3]"]
        );
        assert_eq!(client.titles("file:a.rs").await, ["Raise it"]);
    }
}

#[tokio::test]
async fn a_long_file_comes_in_pages() {
    let content: String = (1..=1000).map(|number| format!("{number}\n")).collect();
    let written = call("w", "Write", json!({"file_path": "a.txt", "content": content}));
    let (client, _folder) =
        Client::of(lines(&[user("Count"), written, result("w", "File created")])).await;
    let expected = (1..=1000).map(|number| format!("{number}+{number}"));
    assert!(shown(&client.diff("path=a.txt").await)[1..].iter().cloned().eq(expected));
    client.route("diff?path=a.txt&net=true").await.refusal(ErrorCode::BadRequest);
}

#[tokio::test]
async fn a_patch_says_which_files_it_makes_moves_and_deletes() {
    use ringside_protocol::FileChange::*;
    let patch = "*** Begin Patch\n*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n@@\n-1\n+2\n*** Delete File: d\n*** End Patch";
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let (client, _folder) = Client::of(lines(&[
        json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/p"}}),
        item(json!({"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": patch})),
        item(json!({"type": "custom_tool_call_output", "call_id": "c", "output": "Success."})),
    ]))
    .await;
    assert_eq!(client.changed().await, ["a +1 -0", "b +0 -0", "c +1 -1", "d +0 -0"]);
    let Changes { files, .. } = client.route("changes").await.json();
    assert!(files.iter().map(|it| it.change).eq([Created, Moved, Renamed, Deleted].map(Some)));
}
