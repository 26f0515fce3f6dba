//! What it says of a set-up when its hook is run on a made-up event, and its harness is asked about it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Product, SetupScope, Trust, settings};

const FAILURE: &str = "[hookwall failure]";

/// What the command line has seen of one registered harness.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    hook: Option<HookRun>,
    /// To the last request of its trust query.
    trust_reply: Option<Value>,
    /// The name of its gate's plugin, if it has one.
    gate: Option<String>,
}

#[derive(Deserialize)]
struct HookRun {
    succeeded: bool,
    stdout: String,
    /// Why it did not start or end, or else what it wrote to stderr.
    complaint: String,
}

/// What is wrong, and what is only worth knowing.
#[derive(Default, Serialize)]
pub struct Diagnosis {
    faults: Vec<String>,
    notes: Vec<String>,
}

pub fn diagnose(product: &Product, scope: &SetupScope, trial: &Trial) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    if let Some(plugin) = &trial.gate {
        diagnosis.check_gate(product, scope, plugin);
    }
    if let Some(run) = &trial.hook {
        diagnosis.check_hook(run);
    }
    diagnosis.check_trust(product, scope, trial.trust_reply.as_ref());
    diagnosis
}

impl Diagnosis {
    fn check_gate(&mut self, product: &Product, scope: &SetupScope, plugin: &str) {
        let Some(switch) = product.gate_switch else { return };
        if let Some((file, (key, true))) = settings::strongest(product, scope, |settings| switch(settings, plugin)) {
            self.faults.push(format!("`{key}` in {file} switches its plugin off."));
        }
    }

    fn check_hook(&mut self, HookRun { succeeded, stdout, complaint }: &HookRun) {
        let is_denied = stdout.split_once("\"deny\"").is_some_and(|(_, rest)| rest.contains("[hookwall "));
        if !succeeded || stdout.contains(FAILURE) {
            let said = if complaint.is_empty() { stdout } else { complaint }.trim();
            let cause = said.lines().find(|line| line.contains("Error") || line.contains(FAILURE));
            self.faults.push(format!("Its hook fails: {}", cause.or_else(|| said.lines().next()).unwrap_or_default()));
        } else if !stdout.starts_with('{') {
            self.faults.push("Its hook gives no answer.".into());
        } else if !is_denied {
            self.notes.push("Its hook runs, but the policy lets the agent read a private key.".into());
        }
    }

    fn check_trust(&mut self, product: &Product, scope: &SetupScope, reply: Option<&Value>) {
        match product.trust {
            Trust::InHooks(inquiry) => {
                match reply.and_then(|reply| (inquiry.faults)(reply, Path::new(&scope.file_of(product)))) {
                    Some(faults) => self.faults.extend(faults.into_iter().map(str::to_owned)),
                    None => self.notes.push(format!(
                        "Whether it trusts the hooks is not known: `{}` did not answer.",
                        inquiry.command
                    )),
                }
            }
            // A harness that has never been started here has stored nothing.
            _ if !scope.is_installed(product) => {
                self.notes.push("It does not seem to be installed on this machine.".into());
            }
            Trust::InFolder(trusts) if !scope.is_user && !trusts(scope, &scope.folder_of(product)) => {
                self.faults.push(format!("This folder is not trusted. {}", product.to_do.unwrap_or_default()));
            }
            Trust::InFolder(_) | Trust::NotNeeded => {}
        }
    }
}
