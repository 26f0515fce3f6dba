//! What of the project goes into an image that is pushed. One that stays on this machine gives nothing away.

use super::copying::whole;
use crate::paths::{self, Filter, Kind, Selection};
use crate::programs::machinery::table::*;

pub const BUILD: Program = program("build")
    .values(
        "-t -o --tag --output --target --platform --build-arg --build-context --secret --ssh --label --network \
         --progress --builder --cache-from --cache-to --add-host --annotation --attest --iidfile --metadata-file",
    )
    .options(&[("-f --file", Used)])
    .operands(&[Data])
    .output(Summary)
    .also(send_context);
pub const PUSH: Program = program("push").operands(&[Data]).output(Summary).also(push_what_was_built);

fn send_context(call: &mut Call<'_, '_>) {
    let to_registry = |output: &Text| output.contains("push=true") || output.contains("type=registry");
    if !call.has("--push") && !call.arguments.values("-o --output").iter().any(to_registry) {
        return;
    }
    let Some(context) = call.arguments.operands.last().cloned() else { return };
    let text_of = |call: &mut Call<'_, '_>, path: &str| {
        let file = Some(call.locate(path).location).filter(|file| file.kind == Kind::File)?;
        call.trace().read_plain(&file.real)
    };
    let recipe =
        call.arguments.value("-f --file").map_or_else(|| paths::join(&context, "Dockerfile"), |file| file.known);
    let Some(steps) = text_of(call, &recipe) else { return };
    let rules = text_of(call, &format!("{recipe}.dockerignore"))
        .or_else(|| text_of(call, &paths::join(&context, ".dockerignore")))
        .unwrap_or_default();
    // Docker's patterns hold from the top, and these at any depth: that leaves out too much rather than too little.
    let rules = rules.lines().map(str::trim).filter(|rule| !rule.is_empty() && !rule.starts_with('#'));
    let filter = |rule: &str| rule.strip_prefix('!').map_or_else(|| Filter::exclude(rule), Filter::include);
    let exclusion = "a line {} in .dockerignore";
    let selection = Selection { filters: rules.map(filter).collect(), exclusion, ..Selection::default() };
    for source in copied_into(&steps, call.arguments.value("--target").as_deref()) {
        for path in call.expand(&context.with(paths::join(&context, source.trim_start_matches('/')))) {
            let is_left_out = selection.filters.iter().any(|filter| filter.excludes_file(&path));
            if call.locate(&path).location.exists() && !is_left_out {
                let content = call.read_as(&path, |found| whole(found, &selection));
                call.send(&content);
            }
        }
    }
}

/// What the stage called `target`, or else the last, copies from the context, with the stages that it starts from.
fn copied_into(dockerfile: &str, target: Option<&str>) -> Vec<String> {
    let (mut stages, joined) = (Vec::<(String, Vec<String>)>::new(), dockerfile.replace("\\\n", " "));
    for line in joined.lines() {
        let words: Vec<_> = line.split([' ', '\t', '[', ']', '"', ',']).filter(|word| !word.is_empty()).collect();
        let (options, words): (Vec<&str>, Vec<&str>) = words.into_iter().partition(|word| word.starts_with("--"));
        let Some((instruction, operands)) = words.split_first() else { continue };
        match (&*instruction.to_ascii_uppercase(), operands) {
            ("FROM", [base, rest @ ..]) => {
                let inherited = stages.iter().find(|(name, _)| name.eq_ignore_ascii_case(base));
                let sources = inherited.map(|(_, sources)| sources.clone()).unwrap_or_default();
                stages.push((rest.last().copied().unwrap_or_default().to_owned(), sources));
            }
            ("COPY" | "ADD", [sources @ .., _])
                if !options.iter().any(|option| option.starts_with("--from") || option.starts_with("--exclude")) =>
            {
                let sources = sources.iter().map(|&source| source.to_owned());
                stages.last_mut().into_iter().for_each(|(_, copied)| copied.extend(sources.clone()));
            }
            _ => {}
        }
    }
    let wanted = stages.into_iter().rfind(|(name, _)| target.is_none_or(|target| name.eq_ignore_ascii_case(target)));
    wanted.map(|(_, sources)| sources).unwrap_or_default()
}

/// `docker build -t NAME . && docker push NAME`
fn push_what_was_built(call: &mut Call<'_, '_>) {
    let image = call.arguments.operand(0).to_owned();
    let builds_it = |argv: &&[String]| {
        argv.iter().take(3).any(|word| word == "build")
            && argv.iter().any(|word| word.trim_start_matches("--tag=") == image)
    };
    let trace = call.trace();
    trace.disk.budget.spend(trace.effects.len() / 16);
    let Some(build) = trace.effects.iter().filter_map(|effect| effect.action.argv()).rfind(builds_it) else { return };
    let words = build.iter().skip_while(|word| *word != "build").skip(1).map(|word| Text::from(&**word)).collect();
    call.act_as("docker build --push", words);
}
