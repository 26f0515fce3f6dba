//! The host's end of the gate: a mod inside Claude Code sends each row of the conversation here before it is stored.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Agent, imports, rows};
use crate::engine::reports::{Coverage, News};
use crate::engine::{Failure, Mask, Occasion, QUICK_BYTES, Scene, attempt, placeholders_shown};
use crate::redact::Freshness;
use crate::session::{Recency, Update};
use crate::support::budget::{Overrun, Pace};
use crate::support::lock::held;
use crate::support::private;
use crate::support::recent::Recent;
use crate::support::state::StateFolders;

const MAX_SESSIONS: usize = 256;
/// A socket's path may have 104 bytes on macOS, and a process's own folder and the socket's name take some.
const MAX_FOLDER_BYTES: usize = 88;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum GateRequest {
    /// A prompt is about to go to the hooks.
    Hello {
        session: String,
        coverage: Coverage,
    },
    /// A file is about to be attached for an `@`.
    Mention {
        path: String,
        coverage: Coverage,
    },
    Row {
        session: Option<String>,
        name: Option<String>,
        tool: Option<String>,
        content: Value,
    },
}

/// What each session's mod has said of itself. A mod can be restricted or switched off without a word.
#[derive(Default)]
pub struct Handshakes(Mutex<Recent<String, Handshake, MAX_SESSIONS>>);

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handshake {
    /// For the next prompt. The same options can start another process, so each prompt needs its own.
    offered: Option<Coverage>,
    settled: Option<Coverage>,
    /// The prompt's own row comes before any call. Without it the mod is not being shown rows, whatever it has said.
    has_sent_row: bool,
}

impl Handshakes {
    pub fn coverage(&self, scene: &Scene) -> Coverage {
        let handshake = self.held().get(&scene.occasion.session_id).copied().unwrap_or_default();
        handshake.settled.filter(|_| handshake.has_sent_row).unwrap_or_default()
    }

    /// Fixes the coverage from this prompt on, and tells the listener if it is news.
    pub fn settle(&self, scene: &Scene, has_gate: bool) -> Coverage {
        if !has_gate {
            return Coverage::Off;
        }
        let mut sessions = self.held();
        let handshake = sessions.entry(&scene.occasion.session_id);
        let coverage = handshake.offered.take().unwrap_or_default();
        if handshake.settled.replace(coverage) != Some(coverage) {
            scene.tell(|| News::Gate { coverage });
        }
        coverage
    }

    /// Takes up the handshake where the session's last process left it.
    pub async fn recall(&self, scene: &Scene) -> Result<Handshake, Failure> {
        let stored = scene.memory.read(Recency::Latest, |session| session.handshake.clone()).await?;
        let handshake = Handshake::deserialize(stored).unwrap_or_default();
        *self.held().entry(&scene.occasion.session_id) = handshake;
        Ok(handshake)
    }

    /// Leaves it for the next process, if it has changed in a way that matters.
    pub async fn store(&self, scene: &Scene, recalled: Handshake) -> Result<(), Failure> {
        let mut now = *self.held().entry(&scene.occasion.session_id);
        now.settled.take_if(|coverage| *coverage == Coverage::Off);
        if now == recalled { Ok(()) } else { scene.memory.commit(vec![Update::Handshake(json!(now))]).await }
    }

    fn held(&self) -> MutexGuard<'_, Recent<String, Handshake, MAX_SESSIONS>> {
        held(&self.0)
    }
}

/// The private folder in which each process keeps its socket and its agents' plugins.
pub fn folder(state: &StateFolders) -> Option<String> {
    let make = |state_folder: &Path| {
        let folder = state_folder.join("gates");
        let fits = cfg!(windows) || folder.as_os_str().len() <= MAX_FOLDER_BYTES;
        (fits && state.prepare(state_folder).is_ok() && private::make_folder(&folder).is_ok())
            .then(|| folder.to_str().map(str::to_owned))?
    };
    state.both().into_iter().find_map(make)
}

/// Both are JSON. The answer is `null` if nothing is to change.
pub async fn answer(agent: &Arc<Agent>, request: String) -> Result<String, Failure> {
    let (agent, scene) = (Arc::clone(agent), Scene::new(&agent.guard, Occasion::default()));
    let work = move |pace| {
        if pace == Pace::Quick && request.len() > QUICK_BYTES {
            return Err(Overrun);
        }
        match serde_json::from_str(&request) {
            Ok(request) => {
                let mut shown = None;
                let answer = decide(&agent, &scene, request, pace, &mut shown)?.to_string();
                Ok(Ok((answer, shown)))
            }
            // The parser's own message could quote the text.
            Err(error) => Ok(Err(Failure::BadEvent(format!("{:?} error in its JSON", error.classify())))),
        }
    };
    let (answer, shown) = attempt(work).await??;
    if let Some((scene, updates)) = shown {
        scene.memory.commit(updates).await?;
    }
    Ok(answer)
}

/// `shown` gets what the row's session must remember.
fn decide(
    agent: &Agent,
    scene: &Scene,
    request: GateRequest,
    pace: Pace,
    shown: &mut Option<(Arc<Scene>, Vec<Update>)>,
) -> Result<Value, Overrun> {
    match request {
        GateRequest::Hello { session, coverage } => {
            agent.handshakes.held().entry(&session).offered = Some(coverage);
            Ok(Value::Null)
        }
        // A restricted mod never sees the file's row, so this is its only chance.
        GateRequest::Mention { path, coverage } => {
            imports::look_at(scene, coverage == Coverage::Full, pace, |imports, _| {
                let refusal =
                    imports.at_path(&path).filter(|_| scene.guard.policy.enforces).map(|leak| imports.refusal(&leak));
                json!(refusal.map(|refusal| format!("{} [hookwall {}].", refusal.why, refusal.rule)))
            })
        }
        GateRequest::Row { session, name, tool, mut content } => {
            if let Some(session) = &session {
                agent.handshakes.held().entry(session).has_sent_row = true;
            }
            let mut changed = false;
            if let Some(name) = name.filter(|_| scene.guard.policy.enforces) {
                let disk = scene.premises().workspace.disk(pace);
                changed = rows::withhold_files(&name, &mut content, &|path| {
                    imports::unfit_to_attach(&scene.bounds(&disk), path)
                });
                disk.budget.check()?;
            }
            let known = scene.known(Freshness::Now, pace)?;
            let (mask, fields) = (scene.mask(&known), scene.guard.policy.spared_fields(&tool.unwrap_or_default()));
            let spared = &mask.values_to_spare(&content, &fields);
            let original = content.clone();
            changed |= scene.guard.policy.redacts && rows::redact(&mut content, Mask { spared, ..mask });
            if let Some(session_id) = session.filter(|_| changed) {
                let scene = Scene::new(&agent.guard, Occasion { session_id, ..Occasion::default() });
                *shown = Some((scene, placeholders_shown(&original, &content)));
            }
            Ok(if changed { content } else { Value::Null })
        }
    }
}
