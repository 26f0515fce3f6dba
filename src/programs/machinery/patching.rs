//! The effects of applying a patch, whichever program or tool does it.

use super::call::Call;
use crate::model::effect::Change;
use crate::model::patch::{self, Patched};
use crate::model::text::Text;
use crate::paths::Kind;
use crate::secrets;
use crate::support::budget::Cost;

pub fn apply_patch(call: &mut Call<'_, '_>, patch: Text, strip: Option<usize>) {
    let patch = call.trace().load_whole(patch);
    if !call.trace().disk.budget.spend_on_bytes(patch.len()) {
        return;
    }
    let (here, span) = (call.here(), call.span);
    for file in patch::files_in(&patch, strip) {
        if call.trace().disk.budget.is_spent() {
            return;
        }
        match file {
            Patched::Add { path, content } => call.save_to(call.locate(&path), &patch.with(content), false, span),
            Patched::Update(path) if patch.is_known() && secrets::is_dotenv(&path) => {
                // All of the patch is read again for each of the file's four takes.
                call.trace().disk.budget.pay(Cost::ParsedByte, 4 * patch.len());
                call.rewrite(call.locate(&path), span, |text| patch::applied(&patch, &path, text));
            }
            Patched::Update(path) => call.write(&here.with(path), Change::Content, Kind::File),
            Patched::Delete(path) => call.delete(&here.with(path), false),
            Patched::Move { from, to } => {
                let (from, to) = (call.locate(&from), call.locate(&to));
                let trace = call.trace();
                trace.write(from.clone(), Change::Move, Kind::File, span);
                trace.write(to.clone(), Change::Receive, Kind::File, span);
                trace.note_move(&from, &to.location);
            }
        }
    }
}
