//! Answers "did the agent touch this path?".

use std::collections::HashSet;
use std::io::{self, BufRead};
use std::path::Path;

use serde_json::Value;

use super::Record;
use super::read::{Line, for_each_line};

/// The records with an effect that reaches the absolute `path`, and the outcomes of those calls, in the log's order.
///
/// Calls that were denied are included. Hashes are not checked.
pub fn touching(reader: impl BufRead, path: &str) -> io::Result<Vec<Record>> {
    let mut records = Vec::new();
    let mut calls = HashSet::new();
    for_each_line(reader, |_, line| {
        let Line::Whole(record, _) = line else { return };
        let call = record.entry.call().map(|(session, id)| (session.to_owned(), id.to_owned()));
        if record.entry.effects.iter().any(|effect| reaches(effect, Path::new(path))) {
            calls.extend(call);
            records.push(*record);
        } else if record.entry.outcome.is_some() && call.is_some_and(|call| calls.contains(&call)) {
            records.push(*record);
        }
    })?;
    Ok(records)
}

fn reaches(effect: &Value, path: &Path) -> bool {
    let is_recursive = effect.get("recursive") == Some(&Value::Bool(true));
    let mut targets = ["path", "resolved"].into_iter().filter_map(|form| effect.get(form)?.as_str()).map(Path::new);
    targets.any(|target| target.starts_with(path) || (is_recursive && target.has_root() && path.starts_with(target)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::audit::Entry;
    use crate::audit::fixtures::{VERSION_1, call, chain, now};

    fn reaches_app(effect: Value) -> bool {
        reaches(&effect, Path::new("/srv/app/"))
    }

    #[test]
    fn an_effect_reaches_its_path_and_the_folders_around_it_in_either_form() {
        assert!(reaches_app(json!({ "path": "/srv/app" })));
        assert!(reaches_app(json!({ "path": "/srv/app/src/a.ts" })));
        assert!(reaches_app(json!({ "path": "/tmp/link", "resolved": "/srv/app/a.ts" })));
        assert!(!reaches_app(json!({ "path": "/srv/app-old", "recursive": true })));
        assert!(!reaches_app(json!({ "kind": "run", "program": "/srv/app/start" })));
    }

    #[test]
    fn only_a_recursive_effect_reaches_down_from_a_folder_above() {
        assert!(reaches_app(json!({ "path": "/srv", "recursive": true })));
        assert!(!reaches_app(json!({ "path": "/srv" })));
        assert!(!reaches_app(json!({ "path": "", "recursive": true })));
    }

    #[test]
    fn a_call_comes_with_its_own_outcome_and_no_other() {
        let outcome = |id| Entry { event: "PostToolUse".into(), outcome: Some("success".into()), ..call(id) };
        let read = |id, path| Entry { effects: vec![json!({ "kind": "read", "path": path })], ..call(id) };
        let elsewhere = Entry { session: "another".into(), ..outcome(1) };
        let mut chain = chain();
        let log = [read(1, "/a"), read(2, "/b"), elsewhere, outcome(2), outcome(1)]
            .map(|entry| chain.seal(&entry, now()).unwrap())
            .join("\n");
        let found: Vec<_> = touching(log.as_bytes(), "/a").unwrap().into_iter().map(|record| record.entry).collect();
        assert_eq!(found, [read(1, "/a"), outcome(1)]);
    }

    #[test]
    fn every_field_of_version_1_is_read_back() {
        let found = touching(VERSION_1.as_bytes(), "/srv/app").unwrap();
        let lines: Vec<_> = found.iter().map(|record| serde_json::to_string(record).unwrap()).collect();
        assert_eq!(lines, VERSION_1.lines().take(3).collect::<Vec<_>>());
    }
}
