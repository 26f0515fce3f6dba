//! Which files a patch changes: a unified diff, with git's extensions, or the `*** Begin Patch` form.

const ENVELOPE: &str = "*** Begin Patch";
const NO_FILE: &str = "/dev/null";

#[derive(Debug, PartialEq, Eq)]
pub enum Patched {
    Add { path: String, content: String },
    Update(String),
    Move { from: String, to: String },
    Delete(String),
}

/// Whether a text of unknown purpose is certainly a patch.
pub fn is_patch(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(ENVELOPE) || ((text.starts_with("--- ") || text.starts_with("diff ")) && text.contains("\n+++ "))
}

/// `strip` is how many folders to drop from a diff's names; by default git's `a/` and `b/`, where they stand.
pub fn files_in(patch: &str, strip: Option<usize>) -> Vec<Patched> {
    if patch.lines().any(|line| line.trim() == ENVELOPE) { enveloped(patch) } else { unified(patch, strip) }
}

/// The lines that the patch leaves of the file at `path`, with those that it adds last, where they override most.
/// `None` if it removes a line that `text` lacks.
pub fn applied(patch: &str, path: &str, text: &str) -> Option<String> {
    let (mut removed, mut added, mut in_file) = (std::collections::BTreeSet::new(), String::new(), false);
    for line in patch.lines() {
        if ["*** ", "--- ", "+++ ", "diff "].iter().any(|header| line.starts_with(header)) {
            in_file = line.split('\t').next().is_some_and(|header| header.trim_end().ends_with(path));
        } else if in_file {
            removed.extend(line.strip_prefix('-'));
            push_added(&mut added, line);
        }
    }
    let lines: std::collections::BTreeSet<_> = text.lines().collect();
    let is_followed = removed.is_subset(&lines) && !(removed.is_empty() && added.is_empty());
    is_followed.then(|| crate::filters::unlines(text.lines().filter(|line| !removed.contains(line))) + &added)
}

fn enveloped(patch: &str) -> Vec<Patched> {
    let mut files = Vec::new();
    for line in patch.lines() {
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        match (header.map(|(verb, path)| (verb, path.trim().to_owned())), files.last_mut()) {
            (Some(("Add File", path)), _) => files.push(Patched::Add { path, content: String::new() }),
            (Some(("Update File", path)), _) => files.push(Patched::Update(path)),
            (Some(("Delete File", path)), _) => files.push(Patched::Delete(path)),
            (Some(("Move to", to)), Some(Patched::Update(from))) => {
                let from = from.clone();
                files.push(Patched::Move { from, to });
            }
            (_, Some(Patched::Add { content, .. })) => push_added(content, line),
            _ => {}
        }
    }
    files
}

fn unified(patch: &str, strip: Option<usize>) -> Vec<Patched> {
    let name = |field: &str| {
        let path = unquoted(field.split('\t').next().unwrap_or_default().trim_end());
        let strip = strip.unwrap_or_else(|| usize::from(path.starts_with("a/") || path.starts_with("b/")));
        (path != NO_FILE).then(|| path.splitn(strip.saturating_add(1), '/').last().unwrap_or_default().to_owned())
    };
    let (mut files, mut lines) = (Vec::new(), patch.lines().peekable());
    // A binary or empty file is named only by git's own header, which gives the name twice.
    let mut in_git_header = None;
    while let Some(line) = lines.next() {
        if let Some(both) = line.strip_prefix("diff --git ") {
            in_git_header = both.get(..both.len() / 2).and_then(name);
        } else if line.starts_with("deleted file mode ") {
            files.extend(in_git_header.take().map(Patched::Delete));
        } else if line == "GIT binary patch" {
            files.extend(in_git_header.take().map(Patched::Update));
        } else if let Some(from) = line.strip_prefix("rename from ")
            && let Some(to) = lines.peek().and_then(|next| next.strip_prefix("rename to "))
        {
            files.push(Patched::Move { from: unquoted(from), to: unquoted(to) });
        } else if let Some(to) = line.strip_prefix("copy to ") {
            files.push(Patched::Update(unquoted(to)));
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ ")).and_then(|next| next.get(4..))
        {
            let file = match (name(old), name(new)) {
                (None, Some(path)) => Some(Patched::Add { path, content: String::new() }),
                (Some(path), None) => Some(Patched::Delete(path)),
                (_, path) => path.map(Patched::Update),
            };
            files.extend(file.filter(|file| files.last() != Some(file)));
        } else if let Some(Patched::Add { content, .. }) = files.last_mut() {
            push_added(content, line);
        }
    }
    files
}

fn push_added(content: &mut String, line: &str) {
    if let Some(added) = line.strip_prefix('+') {
        content.push_str(added);
        content.push('\n');
    }
}

/// git puts an unusual name in quotes, with its bytes past ASCII in octal.
fn unquoted(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.to_owned() };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', after @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), after)
            }
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::Patched::*;
    use super::*;

    #[test]
    fn an_envelope_names_each_kind_of_change() {
        let patch = "*** Begin Patch\r\n*** Add File: a b\r\n+one\r\n*** Update File: c\r\n*** Move to: d\r\n@@\r\n-x\r\n\
                     +y\r\n  *** Delete File: e \r\n*** End Patch";
        let expected = [
            Add { path: "a b".into(), content: "one\n".into() },
            Update("c".into()),
            Move { from: "c".into(), to: "d".into() },
            Delete("e".into()),
        ];
        assert_eq!(files_in(patch, None), expected);
    }

    #[test]
    fn a_diff_names_files_with_or_without_hunks() {
        let patch = "diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\
                     diff --git a/x y b/x y\ndeleted file mode 100644\nBinary files differ\n\
                     diff --git a/old b/new\nrename from old\nrename to new\n\
                     --- /dev/null\n+++ \"b/caf\\303\\251\"\n@@ -0,0 +1 @@\n+hi\n\
                     --- src/a.orig\t2020-01-01\n+++ src/a\t2020-01-02\n@@ -1 +1 @@\n-1\n+2\n";
        let expected = [
            Delete("gone".into()),
            Delete("x y".into()),
            Move { from: "old".into(), to: "new".into() },
            Add { path: "café".into(), content: "hi\n".into() },
            Update("src/a".into()),
        ];
        assert_eq!(files_in(patch, None), expected);
    }
}
