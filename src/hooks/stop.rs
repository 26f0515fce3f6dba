//! The gate that an agent must pass to stop.

use std::io::Read;
use std::mem::take;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::background;
use super::engine::Guard;
use super::events::{BaseHookInput, StopFailureHookInput, StopHookInput};
use super::output::HookOutput;
use super::reports::{GateResult, News, StopRequest};
use crate::policy::options::StopOptions;
use crate::support::budget::Pace;
use crate::workspace::Workspace;

const TIMEOUT_MS: u64 = 120_000;
const MAX_BLOCKS: u32 = 3;
/// This much of the end of a command's output is kept and redacted, so that a cut cannot split a secret that is shown.
const KEPT_BYTES: usize = 256 << 10;
const SHOWN_BYTES: usize = 4 << 10;
const POLL: Duration = Duration::from_millis(10);

impl Guard {
    pub(super) async fn gate_stop(
        self: &Arc<Self>,
        is_main: bool,
        event: Arc<StopHookInput>,
    ) -> Result<HookOutput, String> {
        let (base, sessions, key) = (&event.base, &self.engine.sessions, self.session_key(&event.base));
        // Compaction ends with the stop of a subagent that has no type.
        if !is_main && base.agent_type.as_deref() == Some("") {
            return Ok(HookOutput::default());
        }
        let (agent, mut output, mut gate) = (base.agent_id.clone().unwrap_or_default(), HookOutput::default(), None);
        if let Some(options) = self.policy.stop.as_ref().filter(|options| is_main || options.subagents) {
            let missing = self.missing_evidence(options, &event).await;
            // Taken out, so that each turn starts from nothing.
            let blocks = sessions
                .update(&key, |session| session.stop_blocks.remove(&agent))
                .filter(|_| event.stop_hook_active != Some(false))
                .unwrap_or(0);
            // With no count of its blocks, a guard can only tell whether there has been one.
            let gives_up = self.binding.is_short_lived && event.stop_hook_active == Some(true);
            gate = Some(if missing.is_some() { GateResult::GaveUp } else { GateResult::Passed });
            if let Some(missing) = missing {
                if blocks < options.max_blocks.unwrap_or(MAX_BLOCKS) && !gives_up && self.policy.enforces {
                    sessions.update(&key, |session| session.stop_blocks.insert(agent, blocks + 1));
                    return Ok(HookOutput::block(format!("The work is not done yet [hookwall stop]. {missing}")));
                }
                let tries = if gives_up || blocks == 1 { "one try".into() } else { format!("{blocks} tries") };
                output = HookOutput::notice(format!("The stop gate gave up after {tries} [hookwall stop]. {missing}"));
            }
        }
        if is_main {
            self.tell_of_stop(base, gate);
        } else if self.engine.listener.is_some() {
            let result = match event.last_assistant_message.clone() {
                Some(message) => Some(self.masked_now(&base.cwd, message).await),
                None => None,
            };
            self.tell(base, || News::Subagent { id: agent, result, gate });
        }
        Ok(output)
    }

    pub(super) fn note_failed_turn(&self, event: &StopFailureHookInput) -> HookOutput {
        self.tell_of_stop(&event.base, None);
        HookOutput::default()
    }

    /// Hands the summary to the listener, unless it is only a subagent that has stopped.
    pub(super) fn tell_of_stop(&self, event: &BaseHookInput, gate: Option<GateResult>) {
        let summary = || self.engine.sessions.update(&self.session_key(event), |session| take(&mut session.summary));
        if event.agent_id.is_none() {
            self.tell(event, || News::Stop { gate, summary: summary() });
        }
    }

    /// What is still missing, in words for the model.
    async fn missing_evidence(self: &Arc<Self>, options: &StopOptions, event: &StopHookInput) -> Option<String> {
        let (site, timeout) = (self.site(&event.base.cwd), options.timeout_ms.unwrap_or(TIMEOUT_MS));
        let workspace = &site.workspace;
        let absent: Vec<_> = options
            .files
            .iter()
            .filter(|file| !workspace.locate(file, &workspace.disk(Pace::Quick)).exists())
            .cloned()
            .collect();
        if !absent.is_empty() {
            return Some(format!("These files must exist: {}.", absent.join(", ")));
        }
        let mut missing = None;
        if let Some(argv) = &options.run {
            missing = run(argv, workspace, Duration::from_millis(timeout))
                .await
                .err()
                .map(|(how, output)| (format!("`{}` {how}.\n", argv.join(" ")), output));
        }
        if let Some(check) = options.check.filter(|_| missing.is_none()) {
            let request = StopRequest {
                actor: self.actor(&event.base),
                root: workspace.root.written.clone(),
                message: event.last_assistant_message.clone(),
            };
            missing = match background::call(self.engine.host.as_deref(), check, request, timeout).await {
                Ok(Value::Bool(true)) => None,
                Ok(Value::String(why)) => Some((String::new(), why)),
                Ok(_) => Some(("The check did not pass.".into(), String::new())),
                Err(cause) => Some(("The check failed: ".into(), cause)),
            };
        }
        let (heading, details) = missing?;
        let details = self.masked_now(&event.base.cwd, details).await;
        let start = details.ceil_char_boundary(details.len().saturating_sub(SHOWN_BYTES));
        Some(self.masked_now(&event.base.cwd, heading).await + details.get(start..).unwrap_or_default())
    }
}

/// The error is how the command failed, and the end of its output.
async fn run(argv: &[String], workspace: &Workspace, timeout: Duration) -> Result<(), (String, String)> {
    let output = Arc::new(Mutex::new(Vec::new()));
    let (mut child, reader) = start(argv, workspace, Arc::clone(&output))
        .map_err(|error| (format!("could not be started: {error}"), String::new()))?;
    let started = Instant::now();
    let status = loop {
        match child.try_wait() {
            Ok(None) if started.elapsed() < timeout && background::sleep(POLL).await.is_ok() => {}
            status => break status.ok().flatten(),
        }
    };
    end_with_descendants(&mut child);
    // A process that left the group may hold the pipe open for ever.
    let ended = Instant::now();
    while !reader.is_finished() && ended.elapsed() < 50 * POLL && background::sleep(POLL).await.is_ok() {}
    let how = match status {
        Some(status) if status.success() => return Ok(()),
        Some(status) => format!("failed ({status})"),
        None => format!("did not end within {} ms", timeout.as_millis()),
    };
    Err((how, String::from_utf8_lossy(&output.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()))
}

fn start(
    argv: &[String],
    workspace: &Workspace,
    output: Arc<Mutex<Vec<u8>>>,
) -> std::io::Result<(Child, std::thread::JoinHandle<()>)> {
    let (program, arguments) = argv.split_first().ok_or(std::io::ErrorKind::InvalidInput)?;
    let (mut pipe, writer) = std::io::pipe()?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(&workspace.root.real)
        .env_clear()
        .envs(&*workspace.env)
        .stdin(Stdio::null())
        .stderr(writer.try_clone()?)
        .stdout(writer);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let reader = std::thread::Builder::new().spawn(move || {
        let mut chunk = [0; 8192];
        while let Some(read) =
            pipe.read(&mut chunk).ok().and_then(|count| chunk.get(..count)).filter(|read| !read.is_empty())
        {
            let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
            output.extend(read);
            if output.len() > 2 * KEPT_BYTES {
                output.drain(..KEPT_BYTES);
            }
        }
    })?;
    Ok((command.spawn()?, reader))
}

/// Each step fails if the processes have already ended, which is as wanted.
fn end_with_descendants(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    _ = child.kill();
    _ = child.wait();
}
