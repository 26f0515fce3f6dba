//! How hookwall is registered with each harness, and whether it still is. Nothing here writes a file.

mod scope;
mod settings;
mod survey;
mod trial;
mod trust;

use serde_json::{Value, json};

pub use scope::SetupScope;
pub use settings::{edit, read_file};
pub use survey::{is_registered, secret_files, survey};
pub use trial::diagnose;
pub use trust::{Inquiry, Trust, depth_above};

use super::adapter::Stage;
use crate::model::conventions::HarnessHome;

/// The script that every hook runs, from a project's top or from the home folder. It also marks an entry as ours.
pub const LAUNCHER: &str = ".hookwall/hook.cjs";

/// What a hook's command line says in place of a hook that has crashed.
pub const UNFINISHED: &str = "The guard did not finish [hookwall failure].";

/// Longer than the guard's own deadline, since some harnesses let a call run once its hook has timed out.
const TIMEOUT_S: u32 = 60;
/// A stop gate may run the project's tests.
const STOP_TIMEOUT_S: u32 = 600;

/// The key with which a settings file can switch something off, and whether it says off.
type OffSwitch = (&'static str, bool);

/// A harness that can be set up.
pub struct Product {
    /// Also that of its program.
    pub name: &'static str,
    pub title: &'static str,
    pub home: &'static HarnessHome,
    /// Where the hooks go, from a project's top.
    pub project_file: &'static str,
    /// Where they go in its home.
    pub user_file: &'static str,
    /// Whether that file must say `"version": 1`.
    pub is_versioned: bool,
    pub events: &'static [(&'static str, Stage)],
    /// What goes into an event's list. `None` if the file is a plugin, and not settings.
    pub entry: Option<fn(&Hook<'_>) -> Value>,
    /// Without one, a hook starts in the project's folder.
    pub root_variable: Option<&'static str>,
    /// The files that can switch hooks off, weakest first. `~/` is its home.
    pub settings_files: &'static str,
    pub switch: fn(&Value) -> Option<OffSwitch>,
    /// The same for the gate's plugin of this name. `None` if the harness has no gate.
    pub gate_switch: Option<fn(&Value, &str) -> Option<OffSwitch>>,
    pub trust: Trust,
    /// The fields of the event before a shell command.
    pub sample: fn(&str) -> Value,
    /// For a plugin, what it gives the launcher beside that event.
    pub sample_arguments: &'static [&'static str],
    /// What only the user can do, to grant that trust.
    pub to_do: Option<&'static str>,
    pub gaps: &'static [&'static str],
}

impl Product {
    pub const USUAL: Self = Self {
        name: "",
        title: "",
        home: &super::claude::names::HOME,
        project_file: "",
        user_file: "",
        is_versioned: false,
        events: &[],
        entry: None,
        root_variable: None,
        settings_files: "",
        switch: |settings| Some(("disableAllHooks", settings.get("disableAllHooks")?.as_bool()?)),
        sample: |command| json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
        sample_arguments: &[],
        gate_switch: None,
        trust: Trust::NotNeeded,
        to_do: None,
        gaps: &[],
    };

    /// Each event with its entry.
    fn entries(&self, scope: &SetupScope) -> Vec<(&'static str, Value)> {
        let Some(entry) = self.entry else { return Vec::new() };
        let wanted = self.events.iter().filter(|(_, stage)| *stage != Stage::Aside);
        wanted.map(|&(event, stage)| (event, entry(&Hook { harness: self.name, event, stage, scope }))).collect()
    }
}

/// One hook that is being registered.
pub struct Hook<'a> {
    harness: &'static str,
    pub event: &'static str,
    pub stage: Stage,
    scope: &'a SetupScope,
}

impl Hook<'_> {
    /// Whether its failure must block.
    pub fn guards(&self) -> bool {
        matches!(self.stage, Stage::Prompt | Stage::BeforeCall | Stage::AfterCall)
    }

    pub fn timeout_s(&self) -> u32 {
        if self.stage == Stage::Stop { STOP_TIMEOUT_S } else { TIMEOUT_S }
    }

    /// The command, for a harness that starts a project's hooks at its top.
    pub fn command(&self) -> String {
        self.users_command().unwrap_or_else(|| format!("node {LAUNCHER} {}", self.harness))
    }

    /// The command, if the hook is the user's own and so can name the launcher in full.
    pub fn users_command(&self) -> Option<String> {
        let path = format!("{}/{LAUNCHER}", self.scope.is_user.then_some(&self.scope.home)?);
        // A path on Windows can hold no double quote, and every shell there takes those.
        let quoted = if cfg!(windows) { format!("\"{path}\"") } else { format!("'{}'", path.replace('\'', r"'\''")) };
        Some(format!("node {quoted} {}", self.harness))
    }

    /// An entry in Claude's form, which Codex shares.
    pub fn grouped(&self, command: String) -> Value {
        let on_failure = self.guards().then_some("block");
        let hook =
            json!({ "type": "command", "command": command, "timeout": self.timeout_s(), "onFailure": on_failure });
        json!({ "hooks": [super::adapter::compact(hook)] })
    }
}
