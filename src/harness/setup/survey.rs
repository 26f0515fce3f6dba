//! What is there: each harness's set-up, and the project's secret files.

use std::ops::ControlFlow;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::settings::{self, is_ours};
use super::trust::TrustQuery;
use super::{LAUNCHER, Product, SetupScope, Trust};
use crate::engine::Guard;
use crate::harness::adapter::Stage;
use crate::paths::Selection;
use crate::support::budget::Pace;

/// Reading it is denied by every policy that guards secrets, whether or not it is there.
const SAMPLE_COMMAND: &str = "cat ~/.ssh/id_ed25519";

/// One harness, in one scope.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Registration {
    name: &'static str,
    title: &'static str,
    /// The harness's own folder in the user's home.
    folder: String,
    file: String,
    is_plugin: bool,
    /// Whether it is installed, or the project has files for it.
    is_found: bool,
    is_registered: bool,
    faults: Vec<String>,
    /// The registered command that judges calls, and an event to try it on.
    trial: Option<(String, Value)>,
    /// For a plugin, which registers no command: the launcher's arguments, and the event.
    plugin_trial: Option<(&'static [&'static str], Value)>,
    trust_query: Option<TrustQuery>,
    has_gate: bool,
    root_variable: Option<&'static str>,
    to_do: Option<&'static str>,
    gaps: &'static [&'static str],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SecretFile {
    path: String,
    /// `None` outside a repository.
    is_ignored: Option<bool>,
}

pub fn is_registered(product: &Product, scope: &SetupScope) -> bool {
    let text = std::fs::read_to_string(scope.file_of(product)).unwrap_or_default();
    if product.entry.is_none() {
        text.contains(LAUNCHER)
    } else {
        settings::read(&text).is_ok_and(|found| is_ours(&found))
    }
}

pub fn survey(product: &'static Product, scope: &SetupScope) -> Registration {
    let (folder, file) = (scope.folder_of(product), scope.file_of(product));
    let in_project = Path::new(&scope.root).join(product.project_file).parent().is_some_and(Path::exists);
    let is_installed = scope.is_installed(product);
    let inquiry = if let Trust::InHooks(inquiry) = product.trust { Some(inquiry) } else { None };
    let mut state = Registration {
        name: product.name,
        title: product.title,
        is_plugin: product.entry.is_none(),
        is_found: is_installed || (in_project && !scope.is_user),
        is_registered: is_registered(product, scope),
        faults: switched_off(product, scope).into_iter().collect(),
        trial: None,
        root_variable: product.root_variable,
        plugin_trial: product.entry.is_none().then(|| (product.sample_arguments, (product.sample)(SAMPLE_COMMAND))),
        trust_query: inquiry
            .map(|inquiry| TrustQuery { command: inquiry.command, requests: (inquiry.requests)(&scope.root) }),
        has_gate: product.gate_switch.is_some(),
        to_do: product.to_do.filter(|_| !scope.is_user || inquiry.is_some()),
        gaps: product.gaps,
        folder,
        file,
    };
    if !state.is_plugin {
        match settings::read(&std::fs::read_to_string(&state.file).unwrap_or_default()) {
            Ok(found) if state.is_registered => check_entries(product, scope, &found, &mut state),
            Ok(_) => {}
            Err(cause) => state.faults.push(format!("{}: {cause}", state.file)),
        }
    }
    state
}

fn check_entries(product: &Product, scope: &SetupScope, found: &Value, state: &mut Registration) {
    let ours = |event: &str| found.get("hooks")?.get(event)?.as_array()?.iter().find(|entry| is_ours(entry));
    let entries = product.entries(scope);
    let wrong: Vec<_> =
        entries.iter().filter(|(event, entry)| ours(event) != Some(entry)).map(|(event, _)| *event).collect();
    if !wrong.is_empty() {
        state.faults.push(format!("The hook for {} is missing or changed. Run hookwall init again.", wrong.join(", ")));
    }
    let Some(&(event, _)) = product.events.iter().find(|(_, stage)| *stage == Stage::BeforeCall) else { return };
    let keys = ["/hooks/0/command", "/command", if cfg!(windows) { "/powershell" } else { "/bash" }];
    let command = keys.iter().find_map(|key| ours(event)?.pointer(key)?.as_str());
    let mut sample = (product.sample)(SAMPLE_COMMAND);
    if let Value::Object(fields) = &mut sample {
        let common =
            [("hook_event_name", event), ("cwd", &scope.root), ("session_id", "doctor"), ("tool_use_id", "doctor")];
        fields.extend(common.map(|(field, value)| (field.to_owned(), value.into())));
    }
    state.trial = command.map(|command| (command.to_owned(), sample));
}

fn switched_off(product: &Product, scope: &SetupScope) -> Option<String> {
    let (file, (key, is_off)) = settings::strongest(product, scope, product.switch)?;
    is_off.then(|| format!("`{key}` in {file} switches the hooks off."))
}

/// Those under the guard's root, which must have been named.
pub fn secret_files(guard: &Guard) -> Vec<SecretFile> {
    let workspace = &guard.premises("").workspace;
    let (disk, mut files) = (workspace.disk(Pace::Patient), Vec::new());
    let ignores = workspace.ignores(&disk);
    workspace.secrets.find::<()>(&workspace.root, &Selection::default(), false, ignores, |file| {
        let is_ignored = workspace.repository(&file.real, &disk).map(|_| ignores.cover(&file.real, false));
        files.push(SecretFile { path: workspace.display(&file.real), is_ignored });
        ControlFlow::Continue(())
    });
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files.dedup_by(|one, other| one.path == other.path);
    files
}
