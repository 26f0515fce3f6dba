// Generated from the Rust types by `npm run generate`.

/** What a guard does. Every key is optional, and `{}` is the default policy. */
export interface Policy {
  /** Where editors find the schema of a policy file. */
  $schema?: string | undefined;
  /** Which built-in rules are on to begin with. */
  preset?: Preset | undefined;
  /** `observe` records verdicts without enforcing them. Output is still redacted. */
  mode?: Mode | undefined;
  /** The project's folder. By default the `cwd` given to `protect()`, else that of the first event. */
  root?: string | undefined;
  /** The agent's home folder. By default `HOME` in `env`. */
  home?: string | undefined;
  /** The agent's variables. By default those given to `protect()`, else this process's. */
  env?: Record<string, string | undefined> | undefined;
  /** Whether the agent's disk is this machine's. A remote one is judged by names alone. */
  disk?: DiskKind | undefined;
  /** Whose rules for paths apply. By default this machine's. */
  platform?: Platform | undefined;
  /** Dotenv files, private keys, credential stores and secret variables. */
  secrets?: boolean | SecretOptions | undefined;
  /** Commands that destroy work, harm the system or tamper with settings. */
  commands?: boolean | CommandOptions | undefined;
  /** Where the agent may read and write. Once this is set, leaving those folders is denied instead of asked about. */
  sandbox?: boolean | SandboxOptions | undefined;
  /** Which hosts the agent may connect to. */
  network?: boolean | NetworkOptions | undefined;
  /** Which tools the agent may use, and what their arguments mean. */
  tools?: ToolOptions | undefined;
  /** Text to block in tools' input. */
  patterns?: readonly PatternOptions[] | undefined;
  /** Another decision for a built-in rule or a family of them, by id: `{ 'git.force-push': 'deny', system: 'off' }`. */
  overrides?: { [Name in RuleName]?: Override | undefined } | undefined;
  /** Rules of your own. */
  rules?: readonly RuleOptions[] | undefined;
  /** Quotas on tools and effects. */
  limits?: readonly LimitOptions[] | undefined;
  /** Where the counts for `limits` are kept. */
  counters?: CounterOptions | undefined;
  /** Policies for `guard.as({ role })`. A role's sections merge over this policy's, its `rules` and `patterns` are added, and its other lists replace. */
  roles?: Record<string, Policy> | undefined;
  /** Hiding secrets in what tools return. */
  redact?: boolean | RedactOptions | undefined;
  /** Keeping copies of what calls overwrite, delete or discard. */
  undo?: boolean | UndoOptions | undefined;
  /** Screening of prompts. Off by default. */
  prompts?: boolean | PromptOptions | undefined;
  /** Who answers when a call needs approval, besides the host's `canUseTool`. */
  approvals?: ApprovalOptions | undefined;
  /** What must hold before the agent may stop. */
  stop?: StopOptions | undefined;
  /** Text for the model at the start of a session, and again after compaction. */
  context?: string | undefined;
  /** A folder that gets a redacted copy of the transcript before each compaction. */
  transcripts?: string | undefined;
  /** Growing waits for tools that keep failing. */
  backoff?: BackoffOptions | undefined;
  /** The audit log. */
  audit?: AuditOptions | undefined;
  /** Is told of every verdict, notification, subagent result and stop. If it throws, the agent goes on. */
  onEvent?: (event: GuardEvent) => unknown | undefined;
}

/** A starting point for a policy. */
export type Preset = 'default' | 'secrets' | 'container' | 'none';

/** Whether verdicts have effect. */
export type Mode = 'enforce' | 'observe';

/** Whose disk the agent works on. */
export type DiskKind = 'local' | 'remote';

/** The operating system that the agent runs on. */
export type Platform = 'linux' | 'macos' | 'windows';

/** Which files are secret. */
export interface SecretOptions {
  /** More secret files, as globs in the style of `.gitignore`. */
  files?: readonly string[] | undefined;
  /** Files that are not secret after all. */
  except?: readonly string[] | undefined;
}

/** Which commands may run. */
export interface CommandOptions {
  /** If set, only these run, besides harmless shell builtins: `['git status', 'npm test', 'ls']`. */
  allow?: readonly string[] | undefined;
  /** What happens to any other command. By default `deny`. */
  otherwise?: Objection | undefined;
}

/** A decision that stops a call. */
export type Objection = 'deny' | 'ask';

/** The folders that the agent is confined to: absolute, under `~`, or relative to the root. */
export interface SandboxOptions {
  /** Where it may read, besides where it may write. By default anywhere. */
  read?: readonly string[] | undefined;
  /** Where it may write, besides temp folders. By default the root. */
  write?: readonly string[] | undefined;
  /** Makes `protect()` also set up the SDK's OS sandbox with the same folders, secret files and hosts. */
  os?: boolean | undefined;
}

/** Hosts, each a name, an address, or `*.example.com` for all subdomains. */
export interface NetworkOptions {
  /** If set, only these are let through. */
  allow?: readonly string[] | undefined;
  /** These are always denied. */
  deny?: readonly string[] | undefined;
  /** What happens to a host outside `allow`. By default `deny`. */
  otherwise?: Objection | undefined;
}

/** Tools by name, where `*` stands for any text. */
export interface ToolOptions {
  /** If set, only these may be used. */
  allow?: readonly string[] | undefined;
  /** These are always denied. */
  deny?: readonly string[] | undefined;
  /** What happens to a tool outside `allow`. By default `deny`. */
  otherwise?: Objection | undefined;
  /** What your own tools' arguments mean: `{ mcp__ops__run: { script: 'command' } }`. */
  arguments?: Record<string, Record<string, Meaning>> | undefined;
  /** The SDK's `toolAliases`. `protect()` takes them from the options. */
  aliases?: Record<string, string> | undefined;
}

/** What one of a tool's arguments is. */
export type Meaning =
  'command' | 'argv' | 'cwd' | 'read' | 'list' | 'write' | 'delete' | 'patch' | 'url' | 'sql' | 'text';

/** Literals and regexes that a tool's input must not hold. */
export interface PatternOptions {
  /** Names the rule in reasons and logs. By default `pattern`. */
  id?: string | undefined;
  /** What to look for. */
  block?: readonly Matcher[] | undefined;
  /** The tools to look at. By default all. */
  tools?: readonly string[] | undefined;
  /** The input fields to look in. By default all. */
  fields?: readonly string[] | undefined;
  /** Whether literals match in any ASCII case. A regex has its own flag. */
  ignoreCase?: boolean | undefined;
  /** By default `deny`. */
  decision?: Objection | undefined;
  /** What the model is told. */
  reason?: string | undefined;
}

/** A literal text or a regex. */
export type Matcher = string | RegexSource | RegExp;

/** A regex as JSON can hold it, in the syntax of Rust's `regex` crate. */
export interface RegexSource {
  /** The pattern. */
  regex: string;
  /** JavaScript's flags, of which `i`, `m` and `s` count. */
  flags?: string | undefined;
}

/** A new decision for a rule. */
export type Override = 'deny' | 'ask' | 'off';

/** A rule of your own. It applies to a call that meets all its conditions. */
export interface RuleOptions {
  /** Names the rule in reasons and logs. */
  id: string;
  /** Condition: the tool's name, where `*` stands for any text. */
  tool?: string | readonly string[] | undefined;
  /** Condition: a command that the call runs, however it is wrapped: `npm publish`, `git push --force|-f`. */
  command?: string | readonly string[] | undefined;
  /** Condition: a path that the call touches, as a glob in the style of `.gitignore`. */
  path?: string | readonly string[] | undefined;
  /** Narrows `path` to one kind of access. */
  access?: Access | undefined;
  /** Condition: a host that the call connects to. */
  host?: string | readonly string[] | undefined;
  /** Condition: a branch that `git push` would change on the remote, in which `*` stands for any text. */
  branch?: string | readonly string[] | undefined;
  /** Condition: the type of the subagent that makes the call, or that the call starts. */
  subagent?: string | readonly string[] | undefined;
  /** Condition: values of input fields, each a text in which `*` stands for any text, or a regex. */
  input?: Record<string, Matcher> | undefined;
  /** `observe` tries the rule: what it would decide is reported under `observed`, and it changes nothing. */
  mode?: Mode | undefined;
  /** Action: deny the call, or ask. */
  decision?: Objection | undefined;
  /** What the model is told. */
  reason?: string | undefined;
  /** Action: waive these rules or families for the command, path, host or branch that the conditions name. */
  exempt?: string | readonly string[] | undefined;
  /** Action: set input fields. */
  set?: Record<string, unknown> | undefined;
  /** Action: lower numeric input fields to these values. */
  clamp?: Record<string, number> | undefined;
  /** Action: move the path that a file tool is given into this folder. */
  moveTo?: string | undefined;
  /** Action: tell the model this beside the call's result. */
  context?: string | undefined;
  /** Action: let this function decide. It returns nothing to let the call pass. */
  check?: (call: Call) => Awaitable<Ruling | undefined> | Awaitable<void> | undefined;
  /** How long `check` may take. By default 5,000. */
  timeoutMs?: number | undefined;
  /** What happens if `check` throws or takes too long. By default `deny`. */
  onFailure?: Decision | undefined;
}

/** A way to touch a path. `write` covers deleting too. */
export type Access = 'read' | 'write' | 'delete';

/** What happens to a call. The order is strictness, so that combining decisions is taking the maximum. */
export type Decision = 'pass' | 'ask' | 'deny';

/** A quota. Windows are those of the calendar, in UTC. */
export interface LimitOptions {
  /** Names the count. Limits with the same id, or else the same `tool` and `effect`, share it. */
  id?: string | undefined;
  /** Count calls of these tools. By default all. */
  tool?: string | readonly string[] | undefined;
  /** Count effects of this kind instead of calls, so that `curl` counts as a fetch. */
  effect?: Counted | undefined;
  /** Who has a count of their own. By default each `user`; calls with no user bound share one. */
  by?: Payer | undefined;
  /** The most in one window. */
  max: number;
  /** The length of a window. */
  per: 'second' | 'minute' | 'hour' | 'day' | 'week' | 'month';
}

/** A kind of effect to count. */
export type Counted = 'fetch' | 'run' | 'read' | 'write' | 'delete';

/** Whose count a call adds to. */
export type Payer = 'user' | 'tenant' | 'session';

/** The store for counts. */
export interface CounterOptions {
  /** An SQLite file, or `:memory:` for counts that end with the guard. By default the application's own counts in `~/.local/state/hookwall/counters.db`. */
  file?: string | undefined;
  /** A connected node-redis or ioredis client, to share counts and sessions across machines. */
  redis?: object | undefined;
}

/** What is hidden besides the project's secrets and well-known token formats. */
export interface RedactOptions {
  /** Emails, phone numbers, payment cards, IBANs and US social security numbers. */
  pii?: boolean | undefined;
  /** Your own literals and regexes, by the name for their placeholder. */
  patterns?: Record<string, Matcher> | undefined;
  /** Fields of tools' output to leave as they are, unless they hold a known secret: `{ mcp__shop__plan: 'confirm_token' }`. */
  except?: Record<string, string | readonly string[]> | undefined;
}

/** How much is kept for an undo. */
export interface UndoOptions {
  /** Older copies are dropped. By default 14. */
  maxAgeDays?: number | undefined;
  /** The size of one store, in which the oldest copies make room. By default 2 GiB. */
  maxBytes?: number | undefined;
  /** The most that is copied for one call. By default 512 MiB, and at most half of `maxBytes`. */
  maxCallBytes?: number | undefined;
}

/** Which prompts are refused. */
export interface PromptOptions {
  /** Words, phrases and regexes. Words match whole, in any case, and through Unicode disguises. */
  block?: readonly Matcher[] | undefined;
  /** Refuse a few common injection phrases, such as "ignore previous instructions". By default true. */
  injection?: boolean | undefined;
  /** Text for the model beside every prompt. */
  context?: string | undefined;
}

/** How asks are answered. */
export interface ApprovalOptions {
  /** Answers for a person. `signal` aborts once the answer is no longer wanted. */
  onAsk?: (question: Question, options: { signal: AbortSignal }) => Awaitable<Consent | AskResponse> | undefined;
  /** How long `onAsk` may take before the call is denied. By default 60,000. */
  timeoutMs?: number | undefined;
  /** Remember every approval for the session, `canUseTool`'s too. */
  remember?: boolean | undefined;
  /** Let `onAsk` answer the SDK's own permission requests as well. */
  permissionRequests?: boolean | undefined;
}

/** The evidence that the work is done. */
export interface StopOptions {
  /** Files that must exist, relative to the root. */
  files?: readonly string[] | undefined;
  /** A program and its arguments, which must succeed. It runs in the root, with the agent's environment. */
  run?: readonly string[] | undefined;
  /** Returns true when the agent may stop, else what is still missing. */
  check?: (stop: StopRequest) => Awaitable<boolean | string> | undefined;
  /** How long `run` and `check` may each take. By default 120,000. */
  timeoutMs?: number | undefined;
  /** How often the agent is sent back before the gate gives up. By default 3, at most 8. */
  maxBlocks?: number | undefined;
  /** Gate subagents too. */
  subagents?: boolean | undefined;
}

/** Waits between the failures of a tool. */
export interface BackoffOptions {
  /** The tools, where `*` stands for any text. */
  tools?: readonly string[] | undefined;
  /** The first wait, which doubles with each failure. By default 1,000. */
  firstMs?: number | undefined;
  /** The longest wait. By default 30,000. */
  maxMs?: number | undefined;
}

/** Where the audit log goes. */
export interface AuditOptions {
  /** A JSON Lines file, which several processes may share. */
  file?: string | undefined;
  /** Stores one line. A call does not run until its line is stored. */
  sink?: (line: string) => unknown | undefined;
  /** Makes the hash chain one that cannot be forged without this key. */
  key?: string | undefined;
  /** What happens to a call whose record cannot be stored. By default `deny`. */
  onFailure?: AuditFailure | undefined;
}

/** What to do without a log. */
export type AuditFailure = 'deny' | 'continue';

/** Whom an agent works for. */
export interface User {
  /** Your id for the user. */
  id: string;
  /** One of the policy's `roles`. */
  role?: string | undefined;
  /** Naming a tenant confines the agent to its root, and gives it a private home and temp folder. */
  tenant?: string | undefined;
  /** This user's project folder. A tenant must have one. */
  root?: string | undefined;
  /** The agent's home folder. For a tenant, by default a private one under `~/.local/state/hookwall`. */
  home?: string | undefined;
}

/** What a rule's `check` answers. */
export interface Ruling {
  /** What happens to the call. */
  decision: Decision;
  /** What the model is told. */
  reason?: string | undefined;
}

/** What to put back. With neither field, all that the last call to lose something has lost. */
export interface UndoRequest {
  /** Only these files and folders, each from its latest copy. They are absolute, or relative to the root. */
  paths?: readonly string[] | undefined;
  /** From the call with this id. */
  call?: string | undefined;
}

/** `onAsk`'s answer, with who gave it. */
export interface AskResponse {
  /** The answer itself. */
  approve: Consent;
  /** Who gave it, for the audit log. */
  by?: string | undefined;
  /** What to tell the model. */
  message?: string | undefined;
}

/** Yes or no; `'session'` for the same thing until the session ends; or `'defer'` to end the query until it is resumed. */
export type Consent = boolean | 'session' | 'defer';

/** A call of one of your own tools. */
export interface OwnCall {
  /** The tool's name. */
  tool: string;
  /** Its arguments. */
  input: unknown;
  /** Ties `after()` to `before()`. */
  id?: string | undefined;
  /** The conversation whose memory applies. */
  sessionId?: string | undefined;
  /** The folder that the tool starts in. By default the root. */
  cwd?: string | undefined;
}

/** How far a call has got. */
export interface CallProgress {
  /** The output is its error. */
  failed?: boolean | undefined;
  /** The output is one part of a stream, and more is to come. */
  partial?: boolean | undefined;
  /** How long it ran. */
  durationMs?: number | undefined;
}

/** A tool is about to run, or a shell command inside a skill or slash command. */
export interface PreToolUseHookInput<Tool extends string = string> {
  hook_event_name: 'PreToolUse';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** The tool's name. */
  tool_name: Tool;
  /** Its arguments. */
  tool_input: ToolInput<Tool>;
  /** The id that all events of this call share. */
  tool_use_id: string;
}

/** A tool is about to run, or a shell command inside a skill or slash command. */
export interface PreSkillShellCommandHookInput<Tool extends string = string> {
  hook_event_name: 'PreSkillShellCommand';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** The tool's name. */
  tool_name: Tool;
  /** Its arguments. */
  tool_input: ToolInput<Tool>;
  /** The id that all events of this call share. */
  tool_use_id: string;
}

/** A tool has succeeded. */
export interface PostToolUseHookInput<Tool extends string = string> {
  hook_event_name: 'PostToolUse';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** The tool's name. */
  tool_name: Tool;
  /** The arguments that it ran with. */
  tool_input: ToolInput<Tool>;
  /** What it returned, in a shape of its own. */
  tool_response: unknown;
  /** The id that all events of this call share. */
  tool_use_id: string;
  /** How long it ran. */
  duration_ms?: number;
}

/** A tool has run and failed. */
export interface PostToolUseFailureHookInput<Tool extends string = string> {
  hook_event_name: 'PostToolUseFailure';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** The tool's name. */
  tool_name: Tool;
  /** The arguments that it ran with. */
  tool_input: ToolInput<Tool>;
  /** The id that all events of this call share. */
  tool_use_id: string;
  /** What the model will be told, a failed command's output included. */
  error: string;
  /** Whether the user stopped it. */
  is_interrupt?: boolean;
  /** How long it ran. */
  duration_ms?: number;
}

/** All calls of one turn have ended, and their results are about to be sent. */
export interface PostToolBatchHookInput {
  hook_event_name: 'PostToolBatch';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** The calls, the failed and the denied ones too. */
  tool_calls: BatchedCall[];
}

/** One call of a batch. */
export interface BatchedCall {
  /** The tool's name. */
  tool_name: string;
  /** The id that all events of this call share. */
  tool_use_id: string;
  /** What the model is about to get. */
  tool_response?: unknown;
}

/** A prompt is about to be sent. Monitor's output and notices of background tasks come this way too. */
export interface UserPromptSubmitHookInput {
  hook_event_name: 'UserPromptSubmit';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** Its text. */
  prompt: string;
}

/** A slash command is about to be expanded. */
export interface UserPromptExpansionHookInput {
  hook_event_name: 'UserPromptExpansion';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** Its name, without the slash. */
  command_name: string;
}

/** The SDK wants permission for a call. */
export interface PermissionRequestHookInput<Tool extends string = string> {
  hook_event_name: 'PermissionRequest';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** The tool's name. */
  tool_name: Tool;
  /** Its arguments. */
  tool_input: ToolInput<Tool>;
}

/** The agent, or a subagent, wants to stop. */
export interface StopHookInput {
  hook_event_name: 'Stop';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** Whether a hook has already sent it back. */
  stop_hook_active?: boolean;
  /** What it said last. */
  last_assistant_message?: string;
}

/** The agent, or a subagent, wants to stop. */
export interface SubagentStopHookInput {
  hook_event_name: 'SubagentStop';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** Whether a hook has already sent it back. */
  stop_hook_active?: boolean;
  /** What it said last. */
  last_assistant_message?: string;
}

/** The turn has ended on an error of the API, so there will be no Stop. */
export interface StopFailureHookInput {
  hook_event_name: 'StopFailure';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
}

/** A session starts again after compaction or `/clear`. Callbacks do not get this at startup. */
export interface SessionStartHookInput {
  hook_event_name: 'SessionStart';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
}

/** The conversation is about to be compacted. */
export interface PreCompactHookInput {
  hook_event_name: 'PreCompact';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
}

/** The SDK has a notice for the user. */
export interface NotificationHookInput {
  hook_event_name: 'Notification';
  /** A subagent's events carry its parent's id. */
  session_id: string;
  /** Where the SDK keeps the conversation. */
  transcript_path: string;
  /** The folder that the agent is in. It follows `cd`, so it is not the project's root. */
  cwd: string;
  /** The SDK's permission mode. */
  permission_mode?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  /** The name of that subagent's definition. */
  agent_type?: string;
  /** Its text. */
  message: string;
  /** Its kind. */
  notification_type?: string;
}

/** Each built-in tool's input, by the tool's name. */
export interface ToolInputs {
  Agent: AgentInput;
  Bash: BashInput;
  Edit: EditInput;
  EnterWorktree: EnterWorktreeInput;
  ExitWorktree: ExitWorktreeInput;
  Glob: GlobInput;
  Grep: GrepInput;
  Monitor: MonitorInput;
  MultiEdit: MultiEditInput;
  NotebookEdit: NotebookEditInput;
  Read: ReadInput;
  Skill: SkillInput;
  WebFetch: WebFetchInput;
  WebSearch: WebSearchInput;
  Write: WriteInput;
}

/** The input of Agent. */
export interface AgentInput {
  description: string;
  prompt: string;
  subagent_type?: string;
  run_in_background?: boolean;
}

/** The input of Bash. */
export interface BashInput {
  command: string;
  timeout?: number;
  description?: string;
  run_in_background?: boolean;
}

/** The input of Edit. */
export interface EditInput {
  file_path: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** The input of EnterWorktree. */
export interface EnterWorktreeInput {
  name?: string;
  path?: string;
}

/** The input of ExitWorktree. */
export interface ExitWorktreeInput {
  action: string;
  discard_changes?: boolean;
}

/** The input of Glob. */
export interface GlobInput {
  pattern: string;
  path?: string;
}

/** The input of Grep. */
export interface GrepInput {
  pattern: string;
  path?: string;
  glob?: string;
  type?: string;
  output_mode?: 'content' | 'files_with_matches' | 'count';
  '-i'?: boolean;
  '-n'?: boolean;
  context?: number;
  multiline?: boolean;
  head_limit?: number;
}

/** The input of Monitor. */
export interface MonitorInput {
  description: string;
  timeout_ms?: number;
  command?: string;
  ws?: { url: string };
}

/** The input of MultiEdit. */
export interface MultiEditInput {
  file_path: string;
  edits: Omit<EditInput, 'file_path'>[];
}

/** The input of NotebookEdit. */
export interface NotebookEditInput {
  notebook_path: string;
  new_source: string;
  cell_id?: string;
  cell_type?: string;
  edit_mode?: string;
}

/** The input of Read. */
export interface ReadInput {
  file_path: string;
  offset?: number;
  limit?: number;
}

/** The input of Skill. */
export interface SkillInput {
  skill: string;
  args?: string;
}

/** The input of WebFetch. */
export interface WebFetchInput {
  url: string;
  prompt: string;
}

/** The input of WebSearch. */
export interface WebSearchInput {
  query: string;
}

/** The input of Write. */
export interface WriteInput {
  file_path: string;
  content: string;
}

/** A hook's answer. `{}` is no objection. */
export interface HookOutput {
  /** False ends the turn. */
  continue?: boolean;
  /** Why the turn was ended. */
  stopReason?: string;
  /** Refuses a prompt, or sends a stopping agent back to work. */
  decision?: 'block';
  /** Why. */
  reason?: string;
  /** A message for the host, which the model does not see. */
  systemMessage?: string;
  /** The part that depends on the event. */
  hookSpecificOutput?: HookSpecificOutput;
}

/** The part of an answer that depends on the event. */
export type HookSpecificOutput =
  | (CallOutput & {
      hookEventName: 'PreToolUse';
    })
  | (CallOutput & {
      hookEventName: 'PreSkillShellCommand';
    })
  | {
      hookEventName: 'PostToolUse';
      updatedToolOutput?: unknown;
      additionalContext?: string;
    }
  | {
      hookEventName: 'PostToolUseFailure';
      additionalContext: string;
    }
  | {
      hookEventName: 'UserPromptSubmit';
      additionalContext?: string;
      suppressOriginalPrompt?: boolean;
    }
  | {
      hookEventName: 'SessionStart';
      additionalContext: string;
    }
  | {
      hookEventName: 'PermissionRequest';
      decision: PermissionAnswer;
    };

/** The answer before a call. */
export interface CallOutput {
  /** Never `allow`, which would skip the host's own permission checks. */
  permissionDecision?: 'ask' | 'deny' | 'defer';
  /** What was refused, the rule's id, and what to do instead. */
  permissionDecisionReason?: string;
  /** The input to run instead. */
  updatedInput?: Record<string, unknown>;
  /** Text for the model. */
  additionalContext?: string;
}

/** The answer to a permission request. */
export type PermissionAnswer =
  | {
      behavior: 'allow';
    }
  | {
      behavior: 'deny';
      message: string;
    };

/** What to do with a call. */
export interface Clearance {
  /** On `ask`, run it only once a person has approved. */
  decision: Decision;
  /** Why it is stopped, for the model. */
  reason?: string;
  /** The input to run instead, if rules have rewritten it. */
  input?: unknown;
  /** Text for the model beside the result. */
  context?: string;
}

/** What `onEvent` is told. */
export type GuardEvent = {
  /** The harness's id for the session. */
  sessionId: string;
  /** The user bound with `guard.as()`. */
  user?: AuditUser;
  /** The subagent's type, inside one. */
  subagent?: string;
} & (
  | {
      type: 'verdict';
      tool?: string;
      toolUseId?: string;
      verdict: Verdict;
      enforced: boolean;
    }
  | {
      type: 'result';
      tool: string;
      toolUseId: string;
      outcome: CallOutcome;
      durationMs?: number;
      redacted: string[];
      approval?: Approval;
    }
  | {
      type: 'notification';
      message: string;
      kind?: string;
    }
  | {
      type: 'subagent';
      id: string;
      result?: string;
      gate?: GateResult;
    }
  | {
      type: 'stop';
      gate?: GateResult;
      summary: Summary;
    }
  | {
      type: 'gate';
      coverage: Coverage;
    }
  | {
      type: 'unkept';
      tool: string;
      toolUseId: string;
      paths: string[];
      message: string;
    }
  | {
      type: 'error';
      message: string;
    }
);

/** The person or account that an agent works for. */
export interface AuditUser {
  /** The host's id for the user. */
  id: string;
  /** The role whose policy applied. */
  role?: string;
  /** The tenant that the user belongs to. */
  tenant?: string;
}

/** What a policy makes of a call. */
export interface Verdict {
  /** The strictest decision among the findings. */
  decision: Decision;
  /** The id of the rule that decided. */
  rule?: string;
  /** What the model is told. */
  reason?: string;
  /** Every objection, the deciding one first. */
  findings: Finding[];
  /** What the call would do, up to the first 256 effects. */
  effects: Effect[];
  /** The ids of the rules that an override, a role or an exemption set aside. */
  waived: string[];
  /** The objections of rules in observe mode, which decide nothing. */
  observed?: Finding[];
  /** How `onAsk` answered. `check()` asks nobody. */
  approval?: Approval;
  /** The input after rules have rewritten it. */
  updatedInput?: Record<string, unknown>;
  /** What rules tell the model beside the result. */
  context?: string;
}

/** One objection to a call. */
export interface Finding {
  /** The rule's id. */
  rule: string;
  /** What that rule decides. */
  decision: Decision;
  /** What was refused, and what to do instead. */
  reason: string;
  /** The start and end of the part of the command that is at fault, as string indexes. */
  span?: [start: number, end: number];
}

/** One thing that a call would do. `…` stands for text that cannot be worked out. */
export type Effect =
  | (Place & {
      kind: 'list';
    })
  | {
      kind: 'read';
      /** Absolute, as it was written. */
      path: string;
      /** Where links lead, if elsewhere. */
      resolved?: string;
      /** True if things under it are touched too. */
      recursive?: boolean;
      /** True if it is a path on another machine or in a container. */
      remote?: boolean;
      /** How far the content gets. */
      exposure: 'used' | 'sent' | 'copied' | 'shown';
    }
  | (Place & {
      kind: 'write';
    })
  | (Place & {
      kind: 'delete';
    })
  | {
      kind: 'run';
      command: string[];
    }
  | {
      kind: 'connect';
      host: string;
    }
  | {
      kind: 'variable';
      name: string;
    }
  | {
      kind: 'credential';
    }
  | {
      kind: 'operation';
      name: string;
    }
  | {
      kind: 'unknown';
      why: string;
    };

/** A path that is touched. */
export interface Place {
  /** Absolute, as it was written. */
  path: string;
  /** Where links lead, if elsewhere. */
  resolved?: string;
  /** True if things under it are touched too. */
  recursive?: boolean;
  /** True if it is a path on another machine or in a container. */
  remote?: boolean;
}

/** How an ask was answered by `onAsk`, or by an earlier answer. */
export interface Approval {
  /** What came of it. */
  outcome: ApprovalOutcome;
  /** Who answered, as `onAsk` named them. */
  by?: string;
  /** What they told the model. */
  message?: string;
}

/** What came of an ask. */
export type ApprovalOutcome = 'approved' | 'remembered' | 'refused' | 'unanswered' | 'deferred';

/** How a call ended. */
export type CallOutcome = 'success' | 'failure' | 'denied' | 'refused' | 'deferred';

/** How the stop gate let an agent go. */
export type GateResult = 'passed' | 'gave-up';

/** What a session did since its last stop. */
export interface Summary {
  /** Calls that were judged. */
  calls: number;
  /** Of those, the ones that passed. */
  passed: number;
  /** The ones that needed approval. */
  asked: number;
  /** The ones that were refused. */
  denied: number;
  /** The ones that ran and failed. */
  failures: number;
  /** Values hidden in their output. */
  redactions: number;
  /** The time that they ran for, in milliseconds. */
  durationMs: number;
  /** The same figures for each tool. */
  tools: Record<string, Tally>;
}

/** Counts of calls and of what became of them. */
export interface Tally {
  /** Calls that were judged. */
  calls: number;
  /** Of those, the ones that passed. */
  passed: number;
  /** The ones that needed approval. */
  asked: number;
  /** The ones that were refused. */
  denied: number;
  /** The ones that ran and failed. */
  failures: number;
  /** Values hidden in their output. */
  redactions: number;
  /** The time that they ran for, in milliseconds. */
  durationMs: number;
}

/** How much the gate sees. */
export type Coverage = 'full' | 'restricted' | 'off';

/** What a rule's `check` is given. */
export interface Call {
  /** The harness's id for the session. */
  sessionId: string;
  /** The user bound with `guard.as()`. */
  user?: AuditUser;
  /** The subagent's type, inside one. */
  subagent?: string;
  /** The tool's name. */
  tool: string;
  /** The id that all events of this call share. A harness's own permission request has none. */
  toolUseId?: string;
  /** Its arguments, after any rewrite. */
  input: Record<string, unknown>;
  /** What it would do. */
  effects: Effect[];
}

/** What `onAsk` is given. */
export interface Question {
  /** The harness's id for the session. */
  sessionId: string;
  /** The user bound with `guard.as()`. */
  user?: AuditUser;
  /** The subagent's type, inside one. */
  subagent?: string;
  /** The tool's name. */
  tool: string;
  /** The id that all events of this call share. A harness's own permission request has none. */
  toolUseId?: string;
  /** Its arguments, after any rewrite. */
  input: Record<string, unknown>;
  /** What it would do. */
  effects: Effect[];
  /** The rule that asks. The harness's own permission requests have none. */
  rule?: string;
  /** Why it asks. */
  reason?: string;
}

/** What the stop gate's `check` is given. */
export interface StopRequest {
  /** The harness's id for the session. */
  sessionId: string;
  /** The user bound with `guard.as()`. */
  user?: AuditUser;
  /** The subagent's type, inside one. */
  subagent?: string;
  /** The project's folder. */
  root: string;
  /** What the agent said last. */
  message?: string;
}

/** What an undo did. */
export interface UndoResult {
  /** The calls whose copies were used. There are none if nothing was lost. */
  calls: KeptCall[];
  /** The paths and refs that are again as they were. */
  restored: string[];
  /** Those that are not. */
  failed: UndoFailure[];
}

/** A call of which copies are kept. */
export interface KeptCall {
  /** Names it to `undo()`. */
  id: string;
  /** When the copies were made, in ISO 8601. */
  time: string;
  /** The session that made the call. */
  sessionId: string;
  /** The tool's name, or `undo` for what an undo replaced. */
  tool: string;
  /** The start of its command, redacted. It is empty for a file tool. */
  command: string;
  /** The files, links and folders that are kept. */
  paths: string[];
  /** The branches and stashes that are noted, each as its full name and its commit. */
  refs: string[];
}

/** A path or a ref that could not be put back. */
export interface UndoFailure {
  /** The path, or the ref's full name. */
  path: string;
  /** Why not. */
  reason: string;
}

/** One line of an audit log: an entry and its place in a chain. */
export interface AuditRecord {
  /** The version of the format. */
  v: number;
  /** When the record was made, in RFC 3339 and UTC. */
  time: string;
  /** The version of hookwall that made it. */
  hookwall: string;
  /** The hash of the policy in force. */
  policy: string;
  /** The random id of the chain. */
  writer: string;
  /** The position in the chain, from 1. */
  seq: number;
  /** The hash of the chain's previous record. */
  prev?: string;
  /** Whether `hash` is an HMAC. */
  keyed?: boolean;
  /** Whether the chain's earlier records went to a file that has since been rotated or deleted. */
  resumed?: boolean;
  /** Earlier records that could not be stored, as inclusive ranges of `seq`. */
  lost?: number[][];
  /** The SDK's name for the event, or `close` at the end of a chain. */
  event: string;
  /** The SDK's session id. */
  session?: string;
  /** The id that a call's records share. */
  toolUseId?: string;
  /** Whom the agent was working for. */
  user?: AuditUser;
  /** The subagent that made the call. */
  subagent?: AuditSubagent;
  /** The name of the tool. */
  tool?: string;
  /** The folder that the call started in. */
  cwd?: string;
  /** The tool's input, masked. */
  input?: unknown;
  /** What the call would do. An effect on a file has a `path`, and may have `resolved` and `recursive`. */
  effects?: unknown[];
  /** What the policy decided. */
  verdict?: Decision;
  /** The id of the rule that decided. */
  rule?: string;
  /** The reason given for the verdict. */
  reason?: string;
  /** False in observe mode, where a call goes ahead whatever its verdict. */
  enforced: boolean;
  /** The ids of the rules that an override, a role or an exemption switched off for this call. */
  waived?: string[];
  /** The ids of the rules in observe mode that would have stopped the call. */
  observed?: string[];
  /** How `onAsk` answered. */
  approval?: Approval;
  /** How the call ended, such as `success` or `failure`. */
  outcome?: string;
  /** How long the call took, in milliseconds. */
  durationMs?: number;
  /** How many values were redacted from the output. */
  redactions?: number;
  /** The SHA-256 or HMAC-SHA-256 of the line's bytes before this field. */
  hash?: string;
}

/** An agent that another one started. */
export interface AuditSubagent {
  /** The SDK's id for the subagent. */
  id: string;
  /** The name of its definition. */
  type: string;
}

/** The state of an audit log. It is intact if there is no `fault`. */
export interface AuditReport {
  /** How many records the log holds, closing records included. */
  records: number;
  /** How many chains they belong to. */
  writers: number;
  /** How many chains lack a closing record: still running, killed, continued in a later file, or cut off. */
  unclosed: number;
  /** How many chains began in an earlier file, which was rotated or deleted. */
  resumed: number;
  /** How many lines stop short, as when a writer is killed or the disk fills. */
  torn: number;
  /** How many absent records their writers declared that they could not store. */
  lost: number;
  /** The first thing that is wrong. */
  fault?: AuditFault;
}

/** A place where an audit log is not as it was written, or cannot be shown to be. */
export interface AuditFault {
  /** The line, from 1. For a missing record, the line of the next one in its chain. */
  line: number;
  /** The record's chain, if the line can be read. */
  writer?: string;
  /** The record's position in its chain, if the line can be read. */
  seq?: number;
  /** What is wrong. */
  problem: AuditProblem;
  /** What is wrong, in words. It quotes nothing from the log. */
  message: string;
}

/** The kinds of fault. */
export type AuditProblem = 'changed' | 'missing' | 'reordered' | 'unreadable' | 'needsKey' | 'unkeyed';

/** The id of a built-in rule, or of a family of them. */
export type RuleName =
  | 'secret'
  | 'secret.read'
  | 'secret.search'
  | 'secret.copy'
  | 'secret.commit'
  | 'secret.unsearched'
  | 'secret.write'
  | 'secret.setting'
  | 'secret.environment'
  | 'secret.variable'
  | 'secret.token'
  | 'secret.send'
  | 'secret.placeholder'
  | 'secret.reread'
  | 'secret.import'
  | 'destroy'
  | 'destroy.root'
  | 'destroy.repository'
  | 'destroy.outside'
  | 'destroy.work'
  | 'destroy.overwrite'
  | 'destroy.remote'
  | 'undo'
  | 'undo.unkept'
  | 'git'
  | 'git.discard'
  | 'git.stash'
  | 'git.history'
  | 'git.force-push'
  | 'system'
  | 'system.sudo'
  | 'system.disk'
  | 'system.power'
  | 'system.service'
  | 'system.settings'
  | 'system.permissions'
  | 'system.kill'
  | 'system.fork-bomb'
  | 'process'
  | 'process.host'
  | 'remote'
  | 'remote.system'
  | 'remote-code'
  | 'remote-code.download'
  | 'remote-code.decoded'
  | 'remote-code.shell'
  | 'database'
  | 'database.drop'
  | 'database.all-rows'
  | 'database.file'
  | 'database.reset'
  | 'infra'
  | 'infra.cloud'
  | 'infra.cluster'
  | 'infra.volume'
  | 'infra.containers'
  | 'infra.backup'
  | 'infra.device'
  | 'infra.public'
  | 'tamper'
  | 'tamper.startup'
  | 'tamper.ssh'
  | 'tamper.git'
  | 'tamper.repository'
  | 'tamper.schedule'
  | 'tamper.agent'
  | 'tamper.undo'
  | 'tamper.guard'
  | 'sandbox'
  | 'sandbox.write'
  | 'sandbox.read'
  | 'sandbox.unknown'
  | 'tool'
  | 'tool.denied'
  | 'tool.unlisted'
  | 'command'
  | 'command.unlisted'
  | 'network'
  | 'network.denied'
  | 'network.unlisted'
  | 'network.metadata'
  | 'network.unknown'
  | 'unknown'
  | 'unknown.syntax'
  | 'unknown.program'
  | 'unknown.delete'
  | 'unknown.powershell'
  | 'unknown.statements'
  | 'unknown.limit';

/** Any event that hookwall handles. */
export type HookInput =
  | PreToolUseHookInput
  | PreSkillShellCommandHookInput
  | PostToolUseHookInput
  | PostToolUseFailureHookInput
  | PostToolBatchHookInput
  | UserPromptSubmitHookInput
  | UserPromptExpansionHookInput
  | PermissionRequestHookInput
  | StopHookInput
  | SubagentStopHookInput
  | StopFailureHookInput
  | SessionStartHookInput
  | PreCompactHookInput
  | NotificationHookInput;

/** A tool's input, typed if the tool is built in. */
export type ToolInput<Tool extends string> = Tool extends keyof ToolInputs ? ToolInputs[Tool] : Record<string, unknown>;

/** A value, or a promise of one. */
export type Awaitable<T> = T | PromiseLike<T>;
