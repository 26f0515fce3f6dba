//! The stop gate's command, which is the only program that hookwall ever runs.

use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::background;
use crate::paths::Platform;
use crate::support::lock::held;
use crate::workspace::Workspace;

/// This much of the end of a command's output is kept and redacted, so that a cut cannot split a secret that is shown.
const KEPT_BYTES: usize = 256 << 10;
const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("could not be started: {0}")]
    NotStarted(std::io::Error),
    #[error("failed ({status})")]
    Failed { status: ExitStatus, output: String },
    #[error("did not end within {} ms", limit.as_millis())]
    TooSlow { limit: Duration, output: String },
}

impl RunError {
    /// The end of what the command printed.
    pub fn into_output(self) -> String {
        match self {
            Self::NotStarted(_) => String::new(),
            Self::Failed { output, .. } | Self::TooSlow { output, .. } => output,
        }
    }
}

pub async fn run(argv: &[String], workspace: &Workspace, timeout: Duration) -> Result<(), RunError> {
    let output = Arc::new(Mutex::new(Vec::new()));
    let (mut child, reader) = start(argv, workspace, Arc::clone(&output)).map_err(RunError::NotStarted)?;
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
    let output = String::from_utf8_lossy(&held(&output)).into_owned();
    match status {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(RunError::Failed { status, output }),
        None => Err(RunError::TooSlow { limit: timeout, output }),
    }
}

fn start(
    argv: &[String],
    workspace: &Workspace,
    output: Arc<Mutex<Vec<u8>>>,
) -> std::io::Result<(Child, std::thread::JoinHandle<()>)> {
    let (program, arguments) = argv.split_first().ok_or(std::io::ErrorKind::InvalidInput)?;
    let (mut pipe, writer) = std::io::pipe()?;
    let mut command = Command::new(with_extension(program, workspace).unwrap_or_else(|| program.clone()));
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
            let mut output = held(&output);
            output.extend(read);
            if output.len() > 2 * KEPT_BYTES {
                output.drain(..KEPT_BYTES);
            }
        }
    })?;
    Ok((command.spawn()?, reader))
}

/// The file that Windows' shells would run for a name. `npm` is `npm.cmd` there, and Rust tries only `.exe`.
fn with_extension(program: &str, workspace: &Workspace) -> Option<String> {
    (workspace.platform == Platform::Windows).then_some(())?;
    let variable = |wanted: &str| {
        workspace.env.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| &**value)
    };
    let folders = if program.contains(['/', '\\']) { "." } else { variable("PATH")? };
    let extensions = variable("PATHEXT").unwrap_or(".COM;.EXE;.BAT;.CMD").to_ascii_lowercase();
    let in_folder = |folder: &str| {
        let path = Platform::Windows
            .absolute(&Platform::Windows.absolute(&workspace.root.real, folder.trim_matches('"')), program);
        let own = extensions.split(';').any(|extension| path.to_ascii_lowercase().ends_with(extension)).then_some("");
        let mut files = own.into_iter().chain(extensions.split(';')).map(|extension| [&path, extension].concat());
        files.find(|file| Path::new(file).is_file())
    };
    folders.split(';').filter(|folder| !folder.is_empty()).find_map(in_folder)
}

/// Each step fails if the processes have already ended, which is as wanted.
fn end_with_descendants(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    // Windows has no process groups, and a batch file's programs would outlive it.
    if Platform::HOST == Platform::Windows && matches!(child.try_wait(), Ok(None)) {
        _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
    }
    _ = child.kill();
    _ = child.wait();
}
