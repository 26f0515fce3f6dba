//! Programs that put a package or a site where everyone can fetch it.

use serde::Deserialize;

use super::copying::whole;
use crate::paths::{self, Filter, Ignored, Kind, Selection};
use crate::programs::machinery::table::*;

pub const PROGRAMS: &[Program] = &[
    program("gh-pages").options(&[("-d --dist", Uploaded)]).operands(&[Data]).output(Summary),
    program("twine").values("-r -u -p --repository --username --password").forms(&[("upload", Uploads)]),
];

/// `npm publish`, and the same of pnpm, yarn and bun.
pub const PUBLISH: Program = program("publish").values("--tag --access --otp").dry_run("--dry-run").by(publish_package);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Packing {
    private: bool,
    files: Option<Vec<String>>,
}

/// A package holds what its `files` name, whatever is ignored; else all that its `.npmignore` or else git leaves in.
fn publish_package(call: &mut Call<'_, '_>) {
    let folder = call.take_operands().pop().unwrap_or_else(|| call.here());
    let text_of = |call: &mut Call<'_, '_>, name: &str| {
        let file = Some(call.locate(&paths::join(&folder, name)).location).filter(|file| file.kind == Kind::File)?;
        call.trace().read_plain(&file.real)
    };
    let Some(manifest) = text_of(call, "package.json") else { return };
    let manifest: Packing = serde_json::from_str(&manifest).unwrap_or_default();
    let (parts, ignored, rules) = match (manifest.files, text_of(call, ".npmignore")) {
        _ if manifest.private => return,
        (Some(files), _) => {
            let (left_out, parts): (Vec<_>, Vec<_>) = files.into_iter().partition(|part| part.starts_with('!'));
            (parts, Ignored::Taken, left_out.iter().map(|part| part.replacen('!', "", 1) + "\n").collect())
        }
        (None, Some(rules)) => (vec![".".into()], Ignored::Taken, rules),
        (None, None) => (vec![".".into()], Ignored::Never, String::new()),
    };
    let rules = rules.lines().map(str::trim).filter(|rule| !rule.is_empty() && !rule.starts_with('#'));
    let filter = |rule: &str| rule.strip_prefix('!').map_or_else(|| Filter::exclude(rule), Filter::include);
    let filters = rules.chain([".npmrc", ".git", "node_modules"]).map(filter).collect();
    let selection = Selection { filters, ignored, exclusion: "a line {} in .npmignore", ..Selection::default() };
    for part in parts {
        for path in call.expand(&folder.with(paths::join(&folder, part.trim_start_matches('/')))) {
            if call.locate(&path).location.exists() {
                let content = call.read_as(&path, |found| whole(found, &selection));
                call.send(&content);
            }
        }
    }
}
