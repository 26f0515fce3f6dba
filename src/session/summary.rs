//! What a session has done, for billing.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::rule::Decision;

const MAX_TOOLS: usize = 1024;

/// What a session did since its last stop.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The totals over all tools.
    #[serde(flatten)]
    pub total: Tally,
    /// The same figures for each tool.
    pub tools: BTreeMap<String, Tally>,
}

/// Counts of calls and of what became of them.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    /// Calls that were judged.
    pub calls: u64,
    /// Of those, the ones that passed.
    pub passed: u64,
    /// The ones that needed approval.
    pub asked: u64,
    /// The ones that were refused.
    pub denied: u64,
    /// The ones that ran and failed.
    pub failures: u64,
    /// Values hidden in their output.
    pub redactions: u64,
    /// The time that they ran for, in milliseconds.
    pub duration_ms: u64,
}

impl Summary {
    pub fn count(&mut self, tool: &str, add: impl Fn(&mut Tally)) {
        add(&mut self.total);
        if self.tools.len() < MAX_TOOLS || self.tools.contains_key(tool) {
            add(self.tools.entry(tool.to_owned()).or_default());
        }
    }

    pub fn count_verdict(&mut self, tool: &str, decision: Decision) {
        self.count(tool, |tally| {
            tally.calls += 1;
            *match decision {
                Decision::Pass => &mut tally.passed,
                Decision::Ask => &mut tally.asked,
                Decision::Deny => &mut tally.denied,
            } += 1;
        });
    }
}
