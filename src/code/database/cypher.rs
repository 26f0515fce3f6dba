//! Of Cypher, only a delete of all that a bare pattern matches is told.

use super::Loss;

pub fn losses(text: &str) -> Vec<Loss> {
    let deletes_all = |statement: &&str| {
        let Some((pattern, _)) = statement.split_once("delete ") else { return false };
        pattern.contains("match") && pattern.contains('(') && !pattern.contains("where") && !pattern.contains('{')
    };
    text.to_ascii_lowercase().split(';').filter(deletes_all).map(|_| Loss::DeleteAll).collect()
}
