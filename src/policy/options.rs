//! The policy as users write it. These doc comments are its TypeScript docs and its JSON Schema.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::values::{Callback, Matcher, OneOrMany, Section};
use crate::limits::Period;
use crate::model::intent::Meaning;

/// Declares a part of the policy: camelCase keys, all optional, and no others allowed.
macro_rules! options {
    ($($(#[$attribute:meta])* pub struct $name:ident { $($field:tt)* })*) => {$(
        #[derive(Clone, Debug, Default, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase", deny_unknown_fields, default)]
        $(#[$attribute])*
        pub struct $name { $($field)* }
    )*};
}

macro_rules! choices {
    ($($(#[$attribute:meta])* pub enum $name:ident { $($variant:tt)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "lowercase")]
        $(#[$attribute])*
        pub enum $name { $($variant)* }
    )*};
}

options! {
    /// What a guard does. Every key is optional, and `{}` is the default policy.
    pub struct Policy {
        /// Where editors find the schema of a policy file.
        #[serde(rename = "$schema")]
        pub _schema: Option<String>,
        /// Which built-in rules are on to begin with.
        pub preset: Option<Preset>,
        /// `observe` records verdicts without enforcing them. Output is still redacted.
        pub mode: Option<Mode>,
        /// The project's folder. By default the `cwd` given to `protect()`, else that of the first event.
        pub root: Option<String>,
        /// The agent's home folder. By default `HOME` in `env`.
        pub home: Option<String>,
        /// The agent's variables. By default those given to `protect()`, else this process's.
        #[cfg_attr(test, schemars(extend("tsType" = "Record<string, string | undefined>")))]
        pub env: Option<BTreeMap<String, String>>,
        /// Whether the agent's disk is this machine's. A remote one is judged by names alone.
        pub disk: Option<DiskKind>,
        /// Whose rules for paths apply. By default this machine's.
        pub platform: Option<crate::paths::Platform>,
        /// Dotenv files, private keys, credential stores and secret variables.
        pub secrets: Option<Section<SecretOptions>>,
        /// Commands that destroy work, harm the system or tamper with settings.
        pub commands: Option<Section<CommandOptions>>,
        /// Where the agent may read and write. Once this is set, leaving those folders is denied instead of asked about.
        pub sandbox: Option<Section<SandboxOptions>>,
        /// Which hosts the agent may connect to.
        pub network: Option<Section<NetworkOptions>>,
        /// Which tools the agent may use, and what their arguments mean.
        pub tools: Option<ToolOptions>,
        /// Text to block in tools' input.
        pub patterns: Option<Vec<PatternOptions>>,
        /// Another decision for a built-in rule or a family of them, by id: `{ 'git.force-push': 'deny', system: 'off' }`.
        #[cfg_attr(test, schemars(extend("tsType" = "{ [Name in RuleName]?: Override | undefined }")))]
        pub overrides: Option<BTreeMap<String, Override>>,
        /// Rules of your own.
        pub rules: Option<Vec<RuleOptions>>,
        /// Quotas on tools and effects.
        pub limits: Option<Vec<LimitOptions>>,
        /// Where the counts for `limits` are kept.
        pub counters: Option<CounterOptions>,
        /// Policies for `guard.as({ role })`. A role's sections merge over this policy's, its `rules` and `patterns` are added, and its other lists replace.
        #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, Policy>>"))]
        pub roles: Option<BTreeMap<String, Value>>,
        /// Hiding secrets in what tools return.
        pub redact: Option<Section<RedactOptions>>,
        /// Keeping copies of what calls overwrite, delete or discard.
        pub undo: Option<Section<UndoOptions>>,
        /// Screening of prompts. Off by default.
        pub prompts: Option<Section<PromptOptions>>,
        /// Who answers when a call needs approval, besides the host's `canUseTool`.
        pub approvals: Option<ApprovalOptions>,
        /// What must hold before the agent may stop.
        pub stop: Option<StopOptions>,
        /// Text for the model at the start of a session, and again after compaction.
        pub context: Option<String>,
        /// A folder that gets a redacted copy of the transcript before each compaction.
        pub transcripts: Option<String>,
        /// Growing waits for tools that keep failing.
        pub backoff: Option<BackoffOptions>,
        /// The audit log.
        pub audit: Option<AuditOptions>,
        /// Is told of every verdict, notification, subagent result and stop. If it throws, the agent goes on.
        #[cfg_attr(test, schemars(extend("tsType" = "(event: GuardEvent) => unknown")))]
        pub on_event: Option<Callback>,
    }

    /// Which files are secret.
    pub struct SecretOptions {
        /// More secret files, as globs in the style of `.gitignore`.
        pub files: Vec<String>,
        /// Files that are not secret after all.
        pub except: Vec<String>,
    }

    /// How much is kept for an undo.
    pub struct UndoOptions {
        /// Older copies are dropped. By default 14.
        pub max_age_days: Option<f64>,
        /// The size of one store, in which the oldest copies make room. By default 2 GiB.
        pub max_bytes: Option<u64>,
        /// The most that is copied for one call. By default 512 MiB, and at most half of `maxBytes`.
        pub max_call_bytes: Option<u64>,
    }

    /// Which commands may run.
    pub struct CommandOptions {
        /// If set, only these run, besides harmless shell builtins: `['git status', 'npm test', 'ls']`.
        pub allow: Option<Vec<String>>,
        /// What happens to any other command. By default `deny`.
        pub otherwise: Option<Objection>,
    }

    /// The folders that the agent is confined to: absolute, under `~`, or relative to the root.
    pub struct SandboxOptions {
        /// Where it may read, besides where it may write. By default anywhere.
        pub read: Option<Vec<String>>,
        /// Where it may write, besides temp folders. By default the root.
        pub write: Option<Vec<String>>,
        /// Makes `protect()` also set up the SDK's OS sandbox with the same folders, secret files and hosts.
        pub os: bool,
    }

    /// Hosts, each a name, an address, or `*.example.com` for all subdomains.
    pub struct NetworkOptions {
        /// If set, only these are let through.
        pub allow: Option<Vec<String>>,
        /// These are always denied.
        pub deny: Vec<String>,
        /// What happens to a host outside `allow`. By default `deny`.
        pub otherwise: Option<Objection>,
    }

    /// Tools by name, where `*` stands for any text.
    pub struct ToolOptions {
        /// If set, only these may be used.
        pub allow: Option<Vec<String>>,
        /// These are always denied.
        pub deny: Vec<String>,
        /// What happens to a tool outside `allow`. By default `deny`.
        pub otherwise: Option<Objection>,
        /// What your own tools' arguments mean: `{ mcp__ops__run: { script: 'command' } }`.
        pub arguments: BTreeMap<String, BTreeMap<String, Meaning>>,
        /// The SDK's `toolAliases`. `protect()` takes them from the options.
        pub aliases: BTreeMap<String, String>,
    }

    /// Literals and regexes that a tool's input must not hold.
    pub struct PatternOptions {
        /// Names the rule in reasons and logs. By default `pattern`.
        pub id: Option<String>,
        /// What to look for.
        pub block: Vec<Matcher>,
        /// The tools to look at. By default all.
        pub tools: Option<Vec<String>>,
        /// The input fields to look in. By default all.
        pub fields: Option<Vec<String>>,
        /// Whether literals match in any ASCII case. A regex has its own flag.
        pub ignore_case: bool,
        /// By default `deny`.
        pub decision: Option<Objection>,
        /// What the model is told.
        pub reason: Option<String>,
    }

    /// A rule of your own. It applies to a call that meets all its conditions.
    pub struct RuleOptions {
        /// Names the rule in reasons and logs.
        #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
        pub id: String,
        /// Condition: the tool's name, where `*` stands for any text.
        pub tool: Option<OneOrMany>,
        /// Condition: a command that the call runs, however it is wrapped: `npm publish`, `git push --force|-f`.
        pub command: Option<OneOrMany>,
        /// Condition: a path that the call touches, as a glob in the style of `.gitignore`.
        pub path: Option<OneOrMany>,
        /// Narrows `path` to one kind of access.
        pub access: Option<Access>,
        /// Condition: a host that the call connects to.
        pub host: Option<OneOrMany>,
        /// Condition: a branch that `git push` would change on the remote, in which `*` stands for any text.
        pub branch: Option<OneOrMany>,
        /// Condition: the type of the subagent that makes the call, or that the call starts.
        pub subagent: Option<OneOrMany>,
        /// Condition: values of input fields, each a text in which `*` stands for any text, or a regex.
        pub input: BTreeMap<String, Matcher>,
        /// `observe` tries the rule: what it would decide is reported under `observed`, and it changes nothing.
        pub mode: Option<Mode>,
        /// Action: deny the call, or ask.
        pub decision: Option<Objection>,
        /// What the model is told.
        pub reason: Option<String>,
        /// Action: waive these rules or families for the command, path, host or branch that the conditions name.
        pub exempt: Option<OneOrMany>,
        /// Action: set input fields.
        pub set: BTreeMap<String, Value>,
        /// Action: lower numeric input fields to these values.
        pub clamp: BTreeMap<String, f64>,
        /// Action: move the path that a file tool is given into this folder.
        pub move_to: Option<String>,
        /// Action: tell the model this beside the call's result.
        pub context: Option<String>,
        /// Action: let this function decide. It returns nothing to let the call pass.
        #[cfg_attr(test, schemars(extend("tsType" = "(call: Call) => Awaitable<Ruling | undefined> | Awaitable<void>")))]
        pub check: Option<Callback>,
        /// How long `check` may take. By default 5,000.
        pub timeout_ms: Option<u64>,
        /// What happens if `check` throws or takes too long. By default `deny`.
        pub on_failure: Option<crate::model::rule::Decision>,
    }

    /// A quota. Windows are those of the calendar, in UTC.
    pub struct LimitOptions {
        /// Names the count. Limits with the same id, or else the same `tool` and `effect`, share it.
        pub id: Option<String>,
        /// Count calls of these tools. By default all.
        pub tool: Option<OneOrMany>,
        /// Count effects of this kind instead of calls, so that `curl` counts as a fetch.
        pub effect: Option<Counted>,
        /// Who has a count of their own. By default each `user`; calls with no user bound share one.
        pub by: Option<Payer>,
        /// The most in one window.
        #[cfg_attr(test, schemars(required, extend("tsRequired" = true)))]
        pub max: Option<u64>,
        /// The length of a window.
        #[cfg_attr(test, schemars(required, extend("tsRequired" = true)))]
        pub per: Option<Period>,
    }

    /// The store for counts.
    pub struct CounterOptions {
        /// An SQLite file, or `:memory:` for counts that end with the guard. By default the application's own counts in `~/.local/state/hookwall/counters.db`.
        pub file: Option<String>,
        /// A connected node-redis or ioredis client, to share counts and sessions across machines.
        #[cfg_attr(test, schemars(extend("tsType" = "object")))]
        pub redis: Option<Callback>,
    }

    /// What is hidden besides the project's secrets and well-known token formats.
    pub struct RedactOptions {
        /// Emails, phone numbers, payment cards, IBANs and US social security numbers.
        pub pii: bool,
        /// Your own literals and regexes, by the name for their placeholder.
        pub patterns: BTreeMap<String, Matcher>,
        /// Fields of tools' output to leave as they are, unless they hold a known secret: `{ mcp__shop__plan: 'confirm_token' }`.
        pub except: BTreeMap<String, OneOrMany>,
    }

    /// Which prompts are refused.
    pub struct PromptOptions {
        /// Words, phrases and regexes. Words match whole, in any case, and through Unicode disguises.
        pub block: Vec<Matcher>,
        /// Refuse a few common injection phrases, such as "ignore previous instructions". By default true.
        pub injection: Option<bool>,
        /// Text for the model beside every prompt.
        pub context: Option<String>,
    }

    /// How asks are answered.
    pub struct ApprovalOptions {
        /// Answers for a person. `signal` aborts once the answer is no longer wanted.
        #[cfg_attr(test, schemars(extend("tsType" = "(question: Question, options: { signal: AbortSignal }) => Awaitable<Consent | AskResponse>")))]
        pub on_ask: Option<Callback>,
        /// How long `onAsk` may take before the call is denied. By default 60,000.
        pub timeout_ms: Option<u64>,
        /// Remember every approval for the session, `canUseTool`'s too.
        pub remember: bool,
        /// Let `onAsk` answer the SDK's own permission requests as well.
        pub permission_requests: bool,
    }

    /// The evidence that the work is done.
    pub struct StopOptions {
        /// Files that must exist, relative to the root.
        pub files: Vec<String>,
        /// A program and its arguments, which must succeed. It runs in the root, with the agent's environment.
        pub run: Option<Vec<String>>,
        /// Returns true when the agent may stop, else what is still missing.
        #[cfg_attr(test, schemars(extend("tsType" = "(stop: StopRequest) => Awaitable<boolean | string>")))]
        pub check: Option<Callback>,
        /// How long `run` and `check` may each take. By default 120,000.
        pub timeout_ms: Option<u64>,
        /// How often the agent is sent back before the gate gives up. By default 3, at most 8.
        pub max_blocks: Option<u32>,
        /// Gate subagents too.
        pub subagents: bool,
    }

    /// Waits between the failures of a tool.
    pub struct BackoffOptions {
        /// The tools, where `*` stands for any text.
        pub tools: Vec<String>,
        /// The first wait, which doubles with each failure. By default 1,000.
        pub first_ms: Option<u64>,
        /// The longest wait. By default 30,000.
        pub max_ms: Option<u64>,
    }

    /// Where the audit log goes.
    pub struct AuditOptions {
        /// A JSON Lines file, which several processes may share.
        pub file: Option<String>,
        /// Stores one line. A call does not run until its line is stored.
        #[cfg_attr(test, schemars(extend("tsType" = "(line: string) => unknown")))]
        pub sink: Option<Callback>,
        /// Makes the hash chain one that cannot be forged without this key.
        pub key: Option<String>,
        /// What happens to a call whose record cannot be stored. By default `deny`.
        pub on_failure: Option<AuditFailure>,
    }

    /// Whom an agent works for.
    pub struct User {
        /// Your id for the user.
        #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
        pub id: String,
        /// One of the policy's `roles`.
        pub role: Option<String>,
        /// Naming a tenant confines the agent to its root, and gives it a private home and temp folder.
        pub tenant: Option<String>,
        /// This user's project folder. A tenant must have one.
        pub root: Option<String>,
        /// The agent's home folder. For a tenant, by default a private one under `~/.local/state/hookwall`.
        pub home: Option<String>,
    }
}

choices! {
    /// A starting point for a policy.
    pub enum Preset {
        /// All built-in rules, and redaction.
        Default,
        /// Only the `secret` rules, and redaction.
        Secrets,
        /// For a throw-away machine: sudo, system folders and local database resets pass.
        Container,
        /// Nothing but the sections that the policy sets.
        None,
    }

    /// Whether verdicts have effect.
    pub enum Mode { Enforce, Observe }

    /// Whose disk the agent works on.
    pub enum DiskKind { Local, Remote }

    /// A decision that stops a call.
    pub enum Objection { Deny, Ask }

    /// A new decision for a rule.
    pub enum Override { Deny, Ask, Off }

    /// A way to touch a path. `write` covers deleting too.
    pub enum Access { Read, Write, Delete }

    /// A kind of effect to count.
    pub enum Counted { Fetch, Run, Read, Write, Delete }

    /// Whose count a call adds to.
    pub enum Payer { User, Tenant, Session }

    /// What to do without a log.
    pub enum AuditFailure { Deny, Continue }
}
