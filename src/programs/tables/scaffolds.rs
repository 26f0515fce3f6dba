//! Generators and bundlers, which write a whole folder and may empty it first.

use crate::model::effect::Change;
use crate::paths::Kind;
use crate::programs::machinery::table::*;
use crate::programs::machinery::verbs;

/// `create-vite`, and any other program of such a name.
pub const STARTER: Program = program("").values("-t --template").operands(&[Data]).output(Summary).also(start_project);

pub const PROGRAMS: &[Program] = &[
    program("degit tiged giget").values("-m --mode").operands(&[Data]).output(Summary).also(copy_template),
    program("nuxi nuxt laravel ng nest vue flutter copier").also(start_by_verb),
    program("expo").also(clear_native_projects),
    program("vite").values("--outDir").also(clear_vites_output),
    program("tsup tsdown").values("-d --out-dir --outDir").also(clear_output_if_asked),
    program("webpack webpack-cli").values("-o --output-path").also(clear_output_if_asked),
    program("hugo").values("-d --destination").also(clear_output_if_asked),
    program("babel swc").values("-d --out-dir").also(clear_output_if_asked),
    program("mkdocs jekyll mdbook").values("-d --site-dir --destination --dest-dir").also(clear_site),
];

const FORCES: &str = "-f --force --force-clean --overwrite --overwrite-if-exists";

/// Writes a project into a folder. Only when forced does it replace what is there.
fn write_project(call: &mut Call<'_, '_>, folder: Option<Text>) {
    let folder = folder.unwrap_or_else(|| call.here());
    if call.arguments.is_dry_run("") {
        return;
    }
    if call.has(FORCES) && call.holds_work(&folder) {
        call.operation(Rule::DestroyWork);
    }
    call.write(&folder, Change::Create, Kind::Folder);
}

/// The first operand from `start` on that cannot be an option's value, unless the option is one that forces.
fn folder_from(call: &Call<'_, '_>, start: usize) -> Option<Text> {
    let is_free = |index: usize| call.arguments.flag_before(index).is_none_or(|option| lists(FORCES, option));
    let mut operands = call.arguments.operands.iter().enumerate().skip(start);
    operands.find(|(index, word)| is_free(*index) || &***word == ".").map(|(_, folder)| folder.clone())
}

pub fn start_project(call: &mut Call<'_, '_>) {
    // Without a folder it asks for one.
    if let Some(folder) = folder_from(call, 0) {
        write_project(call, Some(folder));
    }
}

fn copy_template(call: &mut Call<'_, '_>) {
    write_project(call, folder_from(call, 1));
}

/// `laravel new FOLDER`, `copier copy TEMPLATE FOLDER`
fn start_by_verb(call: &mut Call<'_, '_>) {
    let named = call.arguments.unlisted_values("--directory").pop();
    let folder = match call.arguments.operand(0) {
        "new" | "init" | "create" => named.or_else(|| folder_from(call, 1)),
        "copy" => folder_from(call, 2),
        _ => None,
    };
    if folder.is_some() {
        write_project(call, folder);
    }
}

fn clear_output(call: &mut Call<'_, '_>) {
    let option = "-d -o --outDir --out-dir --output-path --destination --site-dir --dest-dir";
    if let Some(folder) = call.arguments.value(option).filter(|folder| call.holds_work(folder)) {
        call.delete(&folder, true);
    }
}

fn clear_output_if_asked(call: &mut Call<'_, '_>) {
    if call.has("--clean --output-clean --cleanDestinationDir --delete-dir-on-start") {
        clear_output(call);
    }
}

/// vite empties a folder inside the project without being asked to.
fn clear_vites_output(call: &mut Call<'_, '_>) {
    let is_inside = call.arguments.value("--outDir").is_some_and(|folder| !folder.starts_with(['/', '.']));
    let is_asked = call.has("--emptyOutDir");
    let is_declined = call.has("--no-emptyOutDir") || (!is_asked && call.arguments.value("--emptyOutDir").is_some());
    if verbs::matches("build", &call.arguments) && (is_asked || is_inside) && !is_declined {
        clear_output(call);
    }
}

/// `expo prebuild --clean`
fn clear_native_projects(call: &mut Call<'_, '_>) {
    for folder in ["android", "ios"].map(|name| call.here().with(name)) {
        if verbs::matches("prebuild --clean", &call.arguments) && call.holds_work(&folder) {
            call.delete(&folder, true);
        }
    }
}

fn clear_site(call: &mut Call<'_, '_>) {
    if verbs::matches("build|b|clean", &call.arguments) && !call.has("--dirty") {
        clear_output(call);
    }
}
