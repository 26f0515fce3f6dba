//! What is done about a call's losses: copies before it, a look at what it has changed after it, and the undo.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::background::{attempt, on_pool};
use super::judgement::Judgement;
use super::reports::{News, ReportedFinding};
use super::{Failure, ProposedCall, Scene};
use crate::audit::digest;
use crate::guards::reason;
use crate::loss::{self, Repositories};
use crate::model::rule::{Decision, Rule};
use crate::paths::Follow;
use crate::session::{Authoring, Note, OpenCall, Recency, Update};
use crate::support::budget::Pace;
use crate::undo::{self, Kept, KeptCall, KeptFor, UndoRequest, UndoResult, Unkept};

/// Keeps copies of what the call would lose. A delete for which that fails must be approved.
pub(super) async fn keep(scene: &Arc<Scene>, call: &ProposedCall, judgement: &mut Judgement) -> Result<(), Failure> {
    let Some(copies) = judgement.copies.take() else { return Ok(()) };
    let (here, tool) = (Arc::clone(scene), call.tool.clone());
    let Kept { id, unkept } = on_pool(move || {
        let (workspace, (plan, command)) = (&here.premises().workspace, *copies);
        let cwd = workspace.locate(&here.occasion.cwd, &workspace.disk(Pace::Quick)).real;
        let session = here.occasion.session_id.clone();
        let occasion = KeptFor { root: workspace.root.real.clone(), cwd, session, tool, command };
        here.guard.shelf().open().map_or_else(|cause| plan.failed(&cause), |store| undo::keep(&store, occasion, &plan))
    })
    .await?;
    judgement.open.kept = id;
    let Some(Unkept { path, cause, is_vital }) = unkept.iter().find(|unkept| unkept.is_vital).or(unkept.first()) else {
        return Ok(());
    };
    let more = if unkept.len() > 1 { format!(" and {} more", unkept.len() - 1) } else { String::new() };
    let subject = scene.masked(format!("{}{more}, because {cause}", scene.premises().workspace.display(path))).await;
    scene.tell(|| News::Unkept {
        tool: call.tool.clone(),
        tool_use_id: call.id.clone(),
        paths: unkept.iter().map(|unkept| unkept.path.clone()).collect(),
        message: format!("no copy could be kept of {subject}"),
    });
    let decision = scene.guard.policy.decision(Rule::UndoUnkept, scene.guard.is_tenant());
    if *is_vital && decision != Decision::Pass {
        object(judgement, decision, &subject, call);
    }
    Ok(())
}

fn object(judgement: &mut Judgement, decision: Decision, subject: &str, call: &ProposedCall) {
    let (rule, verdict) = (Rule::UndoUnkept.describe(), &mut judgement.verdict);
    let reason = reason(rule.harm, subject, rule.id, rule.advice);
    if let Some(earlier) = verdict.reason.as_mut().filter(|_| verdict.decision >= decision) {
        // Whoever approves the call for that reason must hear of this one too.
        *earlier = format!("{earlier} It cannot be undone. {reason}");
    }
    judgement.open.asked.push(digest(format!("{reason}{}", call.input).as_bytes()));
    verdict.object(ReportedFinding { rule: rule.id.into(), decision, reason, span: None });
}

/// For a call that never ran.
pub(super) async fn forget(scene: &Arc<Scene>, id: Option<String>) -> Result<(), Failure> {
    let (Some(id), scene) = (id, Arc::clone(scene)) else { return Ok(()) };
    on_pool(move || scene.guard.shelf().find().iter().for_each(|store| store.forget(&id))).await
}

/// For a call that has run. Returns what it shows to be the session's own.
pub(super) async fn review(scene: &Arc<Scene>, id: Option<String>, authoring: Authoring) -> Result<Vec<Note>, Failure> {
    if let Some(id) = id {
        let scene = Arc::clone(scene);
        on_pool(move || scene.guard.shelf().find().iter().for_each(|store| undo::note_spared(store, &id))).await?;
    }
    if authoring.is_empty() {
        return Ok(Vec::new());
    }
    let scene = Arc::clone(scene);
    attempt(move |pace| {
        let memory = scene.memory.read_at(pace, Recency::Latest, |session| Arc::clone(&session.files))?;
        let workspace = &scene.premises().workspace;
        let disk = workspace.disk(pace);
        let notes = loss::made_by_call(&authoring, &memory, &Repositories::new(workspace, &disk));
        // Past even the larger budget, what could not be looked at is just not the session's.
        if pace == Pace::Quick { disk.budget.check().map(|()| notes) } else { Ok(notes) }
    })
    .await
}

/// Notes when a call has run, once the session has made a folder in which others might put their work.
pub(super) async fn note_shift(
    scene: &Scene,
    open: Option<&OpenCall>,
    duration_ms: Option<f64>,
) -> Result<(), Failure> {
    /// How long a harness may take to tell of a call's end.
    const DELAY: Duration = Duration::from_secs(2);
    let is_new_folder = |note: &Note| match note {
        Note::Created(path) => !scene.premises().workspace.is_temp(path) && Path::new(path).is_dir(),
        _ => false,
    };
    let shifts = scene.memory.read(Recency::Seen, |session| session.files.shifts.clone()).await?;
    if shifts.is_empty() && !open.is_some_and(|open| open.notes.iter().any(is_new_folder)) {
        return Ok(());
    }
    let reported = || {
        let duration = Duration::try_from_secs_f64(duration_ms? / 1e3).ok()?;
        SystemTime::now().checked_sub(duration.saturating_add(DELAY))
    };
    let start = open.and_then(|open| open.started).or_else(reported);
    // Boxed, so that the future of a call that ends sooner stays small.
    Box::pin(scene.memory.commit(vec![Update::Worked(shifts.with_call(start))])).await
}

pub async fn list_kept(scene: Arc<Scene>) -> Result<Vec<KeptCall>, Failure> {
    let list = move || Some(undo::list(&scene.guard.shelf().find()?, &scene.premises().workspace.root.real));
    Ok(on_pool(list).await?.unwrap_or_default())
}

pub async fn undo(scene: Arc<Scene>, mut request: UndoRequest) -> Result<UndoResult, Failure> {
    let restore = move || {
        let (workspace, shelf) = (&scene.premises().workspace, scene.guard.shelf());
        let (disk, store) = (workspace.disk(Pace::Patient), shelf.find().unwrap_or_else(|| shelf.usual()));
        for path in &mut request.paths {
            // A copy goes by the real path that it had then, which a link made since would hide.
            let [itself, target] =
                [Follow::NotLast, Follow::All].map(|follow| disk.locate(&workspace.root, path, follow));
            let forms = [itself.written, itself.real.clone(), target.real];
            *path = forms.into_iter().find(|form| undo::has_copy(&store, form)).unwrap_or(itself.real);
        }
        undo::restore(&store, &workspace.root.real, &request)
    };
    Ok(on_pool(restore).await??)
}
