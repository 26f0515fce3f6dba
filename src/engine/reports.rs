//! What the host is told: verdicts, effects and events.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::audit::LoggedUser;
use crate::model::approval::{ApprovalOutcome, ApprovalRecord};
use crate::model::effect::{self, Action, Exposure};
use crate::model::rule::Decision;
use crate::paths::HOLE;
use crate::session::Summary;

macro_rules! reports {
    ($($(#[$attribute:meta])* pub $kind:ident $name:ident { $($body:tt)* })*) => {$(
        #[skip_serializing_none]
        #[derive(Clone, Debug, Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        $(#[$attribute])*
        pub $kind $name { $($body)* }
    )*};
}

reports! {
    /// What a policy makes of a call.
    #[derive(Default)]
    #[serde(rename_all = "camelCase")]
    pub struct Verdict {
        /// The strictest decision among the findings.
        pub decision: Decision,
        /// The id of the rule that decided.
        pub rule: Option<String>,
        /// What the model is told.
        pub reason: Option<String>,
        /// Every objection, the deciding one first.
        pub findings: Vec<ReportedFinding>,
        /// What the call would do, up to the first 256 effects.
        pub effects: Vec<ReportedEffect>,
        /// The ids of the rules that an override, a role or an exemption set aside.
        pub waived: Vec<String>,
        /// The objections of rules in observe mode, which decide nothing.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub observed: Vec<ReportedFinding>,
        /// How `onAsk` answered. `check()` asks nobody.
        pub approval: Option<ApprovalRecord>,
        /// The input after rules have rewritten it.
        #[cfg_attr(test, schemars(extend("tsType" = "Record<string, unknown>")))]
        pub updated_input: Option<Value>,
        /// What rules tell the model beside the result.
        pub context: Option<String>,
    }

    /// One objection to a call.
    #[cfg_attr(test, schemars(rename = "Finding"))]
    pub struct ReportedFinding {
        /// The rule's id.
        pub rule: String,
        /// What that rule decides.
        pub decision: Decision,
        /// What was refused, and what to do instead.
        pub reason: String,
        /// The start and end of the part of the command that is at fault, as string indexes.
        #[cfg_attr(test, schemars(extend("tsType" = "[start: number, end: number]")))]
        pub span: Option<[usize; 2]>,
    }

    /// One thing that a call would do. `…` stands for text that cannot be worked out.
    #[serde(tag = "kind", rename_all = "lowercase")]
    #[cfg_attr(test, schemars(rename = "Effect"))]
    pub enum ReportedEffect {
        /// Looks at names or metadata only.
        List(ReportedPath),
        /// Reads a file.
        Read {
            #[serde(flatten)]
            place: ReportedPath,
            /// How far the content gets.
            #[cfg_attr(test, schemars(extend("tsType" = "'used' | 'sent' | 'copied' | 'shown'")))]
            exposure: String,
        },
        /// Creates or changes a file or folder.
        Write(ReportedPath),
        /// Deletes one.
        Delete(ReportedPath),
        /// Runs a program or a builtin.
        Run { command: Vec<String> },
        /// Connects to a host.
        Connect { host: String },
        /// Prints, copies or sends a variable, `*` for all of them.
        Variable { name: String },
        /// Prints, copies or sends a credential from a store.
        Credential,
        /// Does something that cannot be undone.
        Operation { name: String },
        /// Does something that cannot be worked out.
        Unknown { why: String },
    }

    /// A path that is touched.
    #[cfg_attr(test, schemars(rename = "Place"))]
    pub struct ReportedPath {
        /// Absolute, as it was written.
        pub path: String,
        /// Where links lead, if elsewhere.
        pub resolved: Option<String>,
        /// True if things under it are touched too.
        pub recursive: Option<bool>,
        /// True if it is a path on another machine or in a container.
        pub remote: Option<bool>,
    }

    /// Who is doing something.
    #[serde(rename_all = "camelCase")]
    pub struct Actor {
        /// The harness's id for the session.
        pub session_id: String,
        /// The user bound with `guard.as()`.
        pub user: Option<LoggedUser>,
        /// The subagent's type, inside one.
        pub subagent: Option<String>,
    }

    /// What a rule's `check` is given.
    #[cfg_attr(test, schemars(rename = "Call"))]
    #[serde(rename_all = "camelCase")]
    pub struct ReportedCall {
        #[serde(flatten)]
        pub actor: Actor,
        /// The tool's name.
        pub tool: String,
        /// The id that all events of this call share. A harness's own permission request has none.
        pub tool_use_id: Option<String>,
        /// Its arguments, after any rewrite.
        #[cfg_attr(test, schemars(extend("tsType" = "Record<string, unknown>")))]
        pub input: Value,
        /// What it would do.
        pub effects: Vec<ReportedEffect>,
    }

    /// What `onAsk` is given.
    pub struct Question {
        #[serde(flatten)]
        pub call: ReportedCall,
        /// The rule that asks. The harness's own permission requests have none.
        pub rule: Option<String>,
        /// Why it asks.
        pub reason: Option<String>,
    }

    /// What the stop gate's `check` is given.
    pub struct StopRequest {
        #[serde(flatten)]
        pub actor: Actor,
        /// The project's folder.
        pub root: String,
        /// What the agent said last.
        pub message: Option<String>,
    }

    /// What `onEvent` is told.
    pub struct GuardEvent {
        #[serde(flatten)]
        pub actor: Actor,
        #[serde(flatten)]
        pub news: News,
    }

    #[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
    pub enum News {
        /// A call or a prompt was judged. In observe mode the verdict is not enforced.
        Verdict { tool: Option<String>, tool_use_id: Option<String>, verdict: Box<Verdict>, enforced: bool },
        /// A call is over, whether or not it ran. `redacted` has the names in the placeholders of its output.
        Result {
            tool: String,
            tool_use_id: String,
            outcome: CallOutcome,
            duration_ms: Option<u64>,
            redacted: Vec<String>,
            approval: Option<ApprovalRecord>,
        },
        /// The harness had a notice for the user.
        Notification { message: String, kind: Option<String> },
        /// A subagent has finished, with its redacted last message.
        Subagent { id: String, result: Option<String>, gate: Option<GateResult> },
        /// The agent has stopped, or its turn was ended by hookwall or by an error of the API.
        Stop { gate: Option<GateResult>, summary: Summary },
        /// How much of what is bound for the model passes the gate. It is told before a session's first request.
        Gate { coverage: Coverage },
        /// No copy could be kept of these paths, so the call cannot be undone.
        Unkept { tool: String, tool_use_id: String, paths: Vec<String>, message: String },
        /// A turn was ended because a secret could not be hidden, or an observer such as the transcript copy failed.
        Error { message: String },
    }

    /// How a call ended.
    #[derive(Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum CallOutcome {
        /// It ran, and succeeded.
        Success,
        /// It ran, and failed.
        Failure,
        /// hookwall or its approver stopped it.
        Denied,
        /// The harness or another hook stopped it.
        Refused,
        /// It waits for an answer, and is judged again when the session is resumed.
        Deferred,
    }

    /// How much the gate sees.
    #[derive(Copy, Default, PartialEq, Eq, Deserialize)]
    #[serde(rename_all = "lowercase")]
    pub enum Coverage {
        /// Every part of the conversation.
        Full,
        /// Prompts and tools' results, but not the files and notes that the harness adds by itself.
        Restricted,
        /// Nothing.
        #[default]
        Off,
    }

    /// How the stop gate let an agent go.
    #[derive(Copy)]
    #[serde(rename_all = "kebab-case")]
    pub enum GateResult { Passed, GaveUp }
}

/// `onAsk`'s answer, with who gave it.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AskResponse"))]
pub struct Response {
    /// The answer itself.
    pub approve: Consent,
    /// Who gave it, for the audit log.
    pub by: Option<String>,
    /// What to tell the model.
    pub message: Option<String>,
}

/// Yes or no; `'session'` for the same thing until the session ends; or `'defer'` to end the query until it is resumed.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("tsType" = "boolean | 'session' | 'defer'")))]
#[serde(rename_all = "lowercase")]
pub enum Consent {
    Session,
    Defer,
    #[serde(untagged)]
    Plain(bool),
}

impl Default for Consent {
    fn default() -> Self {
        Self::Plain(false)
    }
}

/// What a rule's `check` answers.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "nothing, or { decision, reason }")]
pub struct Ruling {
    /// What happens to the call.
    pub decision: Decision,
    /// What the model is told.
    pub reason: Option<String>,
}

impl ReportedEffect {
    /// `mask` hides the secrets in each text. What no guard can object to, such as using a variable, is left out.
    pub fn of(effect: &effect::Effect, mask: impl Fn(&str) -> String) -> Option<Self> {
        let mask = |text: &str| mask(text).replace(HOLE, "…");
        let place = |target: &effect::Target| ReportedPath {
            path: mask(&target.location.written),
            resolved: (target.location.real != target.location.written).then(|| mask(&target.location.real)),
            recursive: target.is_recursive().then_some(true),
            remote: target.foreign.then_some(true),
        };
        Some(match &effect.action {
            Action::Read(target) if effect.setting.guessed && !target.location.exists() => return None,
            Action::Read(target) if effect.exposure == Exposure::Listed => Self::List(place(target)),
            Action::Read(target) => {
                Self::Read { place: place(target), exposure: format!("{:?}", effect.exposure).to_lowercase() }
            }
            Action::Write(target, _) => Self::Write(place(target)),
            Action::Delete(target) => Self::Delete(place(target)),
            Action::Run(argv) => Self::Run { command: argv.iter().take(64).map(|word| mask(word)).collect() },
            Action::Connect(host) => Self::Connect { host: mask(host.as_deref().unwrap_or("…")) },
            Action::Variable(_) | Action::Environment | Action::Credential if effect.exposure < Exposure::Sent => {
                return None;
            }
            Action::Variable(name) => Self::Variable { name: mask(name) },
            Action::Environment => Self::Variable { name: "*".into() },
            Action::Credential => Self::Credential,
            Action::Git(step) => Self::Operation { name: step.rule_at_stake()?.id().into() },
            Action::Operation(rule, _) => Self::Operation { name: rule.id().into() },
            Action::Unknown(rule, why) => {
                Self::Unknown { why: if why.is_empty() { rule.describe().harm.into() } else { why.clone() } }
            }
        })
    }
}

impl Verdict {
    pub fn object(&mut self, finding: ReportedFinding) {
        if finding.decision <= self.decision {
            return self.findings.extend((finding.decision != Decision::Pass).then_some(finding));
        }
        (self.decision, self.rule, self.reason) =
            (finding.decision, Some(finding.rule.clone()), Some(finding.reason.clone()));
        self.findings.insert(0, finding);
    }

    pub fn is_deferred(&self) -> bool {
        self.decision == Decision::Ask
            && self.approval.as_ref().is_some_and(|approval| approval.outcome == ApprovalOutcome::Deferred)
    }

    pub fn deny(&mut self, rule: &str, reason: String) {
        self.object(ReportedFinding { rule: rule.into(), decision: Decision::Deny, reason, span: None });
    }
}
