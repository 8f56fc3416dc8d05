//! OpenCode's database. Its other tables hold credentials, and are never read.

use std::{collections::HashSet, path::Path};

use ringside_model::{error::Result, json::Fields};

use super::{OpenCode, agent_of, real_title};
use crate::{containers::sqlite::Schema, heading::Heading, session::HeldSession};

static SCHEMA: Schema = Schema {
    versions: "SELECT id, printf('%s %s %s %s', time_updated, revert, \
                   (SELECT rowid || ' ' || time_updated FROM part WHERE session_id = session.id ORDER BY rowid DESC LIMIT 1), \
                   (SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 1)) AS version FROM session",
    session: "SELECT title, directory, parent_id, time_created, coalesce((SELECT time_updated FROM message WHERE session_id = ?1 \
              ORDER BY time_created DESC LIMIT 1), time_updated) AS time_updated FROM session WHERE id = ?1",
    heading,
    records: "message WHERE session_id = ?1",
    // The sign keeps SQLite to the session's index, and from passing over the rows of all others.
    key: "+rowid",
    record: r#"'{"info":' || data || ',"parts":['
        || coalesce((SELECT group_concat(data, ',' ORDER BY id) FROM part WHERE message_id = message.id AND json_valid(data)), '')
        || '],"undone":' || coalesce(id >= (SELECT revert ->> 'messageID' FROM session WHERE id = ?1), 0) || '}'"#,
    keys_per_object: 32,
};

/// That of OpenCode 2, whose rows are put into the shape of the others.
static SECOND_SCHEMA: Schema = Schema {
    versions: "SELECT id, printf('%s %s', time_updated, (SELECT seq || ' ' || time_updated FROM session_message \
               WHERE session_id = session_v2.id ORDER BY seq DESC LIMIT 1)) AS version FROM session_v2",
    session: "SELECT * FROM session_v2 WHERE id = ?1",
    heading,
    records: "session_message AS own WHERE session_id = ?1",
    key: "seq",
    record: "json_object('info', json_object('role', type, 'time', json_object('created', time_created, 'completed', data ->> '$.time.completed'), \
                 'modelID', data ->> '$.model.id', 'tokens', data -> 'tokens', \
                 'error', CASE WHEN data ->> 'error' IS NOT NULL THEN json_object('data', data -> 'error') END), \
             'parts', json(CASE type \
                 WHEN 'assistant' THEN (SELECT json_group_array(CASE WHEN value ->> 'type' = 'tool' THEN json_set(value, \
                     '$.callID', value ->> 'id', '$.tool', value ->> 'name', '$.state.error', value ->> '$.state.error.message', \
                     '$.state.output', (SELECT group_concat(item.value ->> 'text', char(10)) FROM json_each(block.value, '$.state.content') AS item)) \
                     ELSE json(value) END) FROM json_each(own.data, '$.content') AS block) \
                 WHEN 'compaction' THEN json_array(json_object('type', type)) \
                 ELSE json_array(json_object('type', 'text', 'text', coalesce(data ->> 'text', data ->> 'command'), 'synthetic', json(iif(type = 'user', 'false', 'true')))) END))",
    keys_per_object: 256,
};

/// An upgraded database has both kinds of table, and then the later stands.
pub fn sessions(path: &Path, only: Option<&str>) -> Result<Vec<HeldSession>> {
    let Ok(mut sessions) = SECOND_SCHEMA.sessions(&OpenCode, path, only) else {
        return SCHEMA.sessions(&OpenCode, path, only);
    };
    let moved: HashSet<_> = sessions.iter().map(|it| it.native_id.clone()).collect();
    sessions.extend(
        SCHEMA
            .sessions(&OpenCode, path, only)
            .into_iter()
            .flatten()
            .filter(|it| !moved.contains(&it.native_id)),
    );
    Ok(sessions)
}

#[expect(clippy::unnecessary_wraps, reason = "a schema asks for this signature")]
fn heading(row: &Fields, path: &Path) -> Option<(Heading, Option<i64>)> {
    let heading = Heading {
        agent: agent_of(path, 0),
        title: real_title(row.owned(&["title"])),
        cwd: row.owned(&["directory"]),
        parent: row.owned(&["parent_id"]),
        is_subagent: row.has("parent_id"),
        started_at: row.get("time_created").as_time(),
        ..Heading::default()
    };
    Some((heading, row.get("time_updated").as_time()))
}
