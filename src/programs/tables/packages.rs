//! Package managers and the runners that come with them.

use super::languages;
use crate::model::effect::Change;
use crate::paths;
use crate::programs::Launch;
use crate::programs::machinery::table::*;
use crate::programs::machinery::unlisted::run_plugin;
use crate::session::package_scripts;

const WITHDRAWS: Does = Operation(Rule::InfraCloud);

const NPX: Program =
    wrapper("npx pnpx bunx").values("-p -w --package --workspace --registry --cache").options(&[("-c --call", Script)]);
const EXEC: Program = Program { names: "exec x dlx", ..NPX };
const RUN: Program = program("run run-script")
    .values("-w --workspace --filter")
    .options(&[("--prefix --cwd", Folder), ("--env-file", Used)])
    .operands(&[Rest])
    .by(run_named);
const INSTALL: Program = program("install i ci add remove rm uninstall un update up upgrade")
    .options(&[("--prefix --cwd --dir", Folder)])
    .also(change_dependencies)
    .output(Summary);
const MANAGE: Program =
    program("link unlink init create info view why ls list outdated audit publish pack version pm").output(Summary);

const NPM: Program = program("npm yarn")
    .values("-w -F --workspace --filter --registry --loglevel")
    .options(&[("-C --prefix --dir --cwd", Folder), ("--userconfig", Used)])
    .subcommands(&[
        EXEC,
        INSTALL,
        MANAGE,
        RUN,
        program("workspace").operands(&[Data, Rest]).by(run_in_workspace),
        program("pkg").by(set_scripts),
        program("unpublish").forms(&[("", WITHDRAWS)]),
        program("config c get token")
            .forms(&[("... set|delete|rm", Nothing), ("... *_auth*|*password|*authtoken|create", PrintsCredential)]),
    ])
    .operands(&[Rest])
    .by(run_named);

pub const BUN: &[Program] = &[EXEC, INSTALL, MANAGE, RUN, program("test build").values("-t --test-name-pattern")];

const RUN_IN_ENVIRONMENT: Program = wrapper("run exec")
    .values(
        "-p -n -w -i -f -P --with --python --group --extra --package --from --name --project --index \
         --with-requirements --with-editable --only-group --no-group --no-extra --index-url --extra-index-url \
         --default-index --find-links --python-platform --resolution --prerelease --exclude-newer --cache-dir \
         --config-file",
    )
    .options(&[("--env-file", Used), ("--directory --cwd", Folder)]);
const VENV: Program =
    program("venv virtualenv").values("-p --python --prompt").operands(&[MadeFolder]).also(clear_environment);
const RUNNER_COMMANDS: &[Program] = &[RUN_IN_ENVIRONMENT, VENV, program("tool").subcommands(&[RUN_IN_ENVIRONMENT])];

/// `TOOL run COMMAND`
const fn runner(names: &'static str) -> Program {
    program(names)
        .values("--project --cache-dir --color --config-file")
        .options(&[("-C --directory", Folder)])
        .subcommands(RUNNER_COMMANDS)
        .forms(&[("init|shellenv|shell.*|env|activate|completion*", PrintsSetup), ("auth token", PrintsCredential)])
}

pub const PROGRAMS: &[Program] = &[
    NPX,
    NPM,
    Program { names: "pnpm", ..NPM }
        .switches("-w")
        .values("-F --filter --filter-prod --registry --loglevel --reporter --workspace-concurrency --resume-from"),
    runner(
        "uv poetry pipenv pdm hatch rye pixi conda mamba micromamba bundle rbenv pyenv nodenv asdf volta fnm devbox",
    ),
    Program { names: "uvx", ..RUN_IN_ENVIRONMENT },
    program("pipx").subcommands(&[wrapper("run").values("--spec --python")]),
    program("rustup").subcommands(&[program("run").operands(&[Data, Command])]),
    program("mise rtx")
        .subcommands(&[program("exec x").options(&[("-c --command", Script)]).by(run_after_separator)])
        .forms(&[("activate|env|hook-env|completion", PrintsSetup)]),
    program("direnv")
        .subcommands(&[program("exec").operands(&[Named, Command])])
        .forms(&[("hook|export", PrintsSetup)]),
    program("nix nix-shell").options(&[("--run", Script)]).last_options("-c --command").also(run_after_option),
    program("ssh-agent starship zoxide opam luarocks dircolors keychain").forms(&[("", PrintsSetup)]),
    VENV,
    program("pip")
        .values("-i -c --index-url --extra-index-url")
        .options(&[("-r --requirement", Input), ("-t -d --target --dest", MadeFolder)])
        .output(Summary),
    program("cargo gem composer").forms(&[("yank", WITHDRAWS)]).also(run_plugin).output(Summary),
    program("go")
        .word_options()
        .values("-run -tags -ldflags -bench")
        .options(&[("-o -coverprofile", Written)])
        .also(run_plugin)
        .output(Summary),
    program("brew apt apt-get apt-cache dnf yum apk pacman zypper port snap  dpkg nvm")
        .forms(&[("shellenv", PrintsSetup), ("services stop|kill", Operation(Rule::SystemService))])
        .output(Summary),
    program("make gmake")
        .values("-f --file")
        .options(&[("-C --directory", Folder)])
        .also(run_written_recipes)
        .output(Summary),
    program("just task")
        .last_options("--command")
        .also(run_after_option)
        .options(&[("-d --dir --working-directory", Folder), ("-f --justfile --dotenv-path", Used)])
        .output(Summary),
    program("tsc eslint prettier biome vitest jest pytest ruff mypy black gofmt golangci-lint rustfmt dotenv-linter")
        .also(fix_in_place),
];

/// A formatter keeps what a file says, so only where it writes matters.
fn fix_in_place(call: &mut Call<'_, '_>) {
    if call.has("--write --fix") {
        call.arguments.operands.clone().iter().for_each(|path| call.write(path, Change::Create, paths::Kind::File));
    }
}

fn clear_environment(call: &mut Call<'_, '_>) {
    if call.has("--clear") {
        call.arguments.operands.clone().iter().for_each(|folder| call.delete(folder, true));
    }
}

fn change_dependencies(call: &mut Call<'_, '_>) {
    if !call.arguments.is_dry_run("-g --global") {
        call.write(&call.here(), Change::Create, paths::Kind::Folder);
    }
}

/// `npm run NAME`, or `yarn NAME`, which is also how yarn, pnpm and bun run a dependency's program.
fn run_named(call: &mut Call<'_, '_>) {
    let words = call.arguments.operands.clone();
    if call.name == "pnpm" && call.has("-c --shell-mode") {
        return call.run_script(Text::join(words.iter().skip(1), " "));
    }
    let Some((name, arguments)) = words.split_first() else { return };
    let script = if matches!(&**name, "t" | "tst") { "test" } else { name };
    for script in [format!("pre{script}"), script.to_owned(), format!("post{script}")] {
        run_changed_script(call, &script, arguments);
    }
    if call.name == "bun" && name.contains(['.', '/']) || &**name == "-" {
        languages::interpret(call);
    } else if call.name != "npm" && !lists("env set test", name) && crate::programs::lookup(name).is_some() {
        call.run(words);
    } else {
        call.print(Text::unknown());
    }
}

/// The project's own scripts are its authors' business; one that the agent has changed is the agent's command.
fn run_changed_script(call: &mut Call<'_, '_>, name: &str, arguments: &[Text]) {
    let cwd = call.cwd.real.clone();
    let trace = call.trace();
    if !trace.has_written() && !trace.memory.has_changed_scripts() {
        return;
    }
    let mut manifests = paths::ancestors(&cwd).map(|folder| (folder, paths::join(folder, "package.json")));
    let Some((folder, manifest)) = manifests.find(|(_, manifest)| trace.disk.kind(manifest) == paths::Kind::File)
    else {
        return;
    };
    let on_disk = package_scripts(&trace.read_plain(&manifest).unwrap_or_default());
    let current = trace.written(&manifest).map_or_else(|| on_disk.clone(), |text| package_scripts(text));
    let original = trace.memory.original_scripts(&manifest).unwrap_or(&on_disk);
    if let Some(script) = current.get(name).filter(|&script| original.get(name) != Some(script)) {
        let script = Text { span: call.span, ..format!("{script} \"$@\"").into() };
        let argv =
            std::iter::once(name.into()).chain(arguments.iter().filter(|word| &***word != "--").cloned()).collect();
        let folder = call.locate(folder).location;
        let cwd = std::mem::replace(&mut call.cwd, folder);
        call.launch(Launch::Script(script, argv), None);
        call.cwd = cwd;
    }
}

/// A makefile is followed only if this very call wrote it.
fn run_written_recipes(call: &mut Call<'_, '_>) {
    let named = call.arguments.value("-f --file");
    let Some(file) = named.or_else(|| call.trace().has_written().then(|| "Makefile".into())) else { return };
    let makefile = call.read(&file);
    for recipe in makefile.lines().filter_map(|line| line.strip_prefix('\t')) {
        // `$(NAME)` is make's own, so what cannot be worked out here is no cause to ask.
        let recipe = Text { span: call.span, ..recipe.trim_start_matches(['@', '-', '+']).replace("$$", "$").into() };
        call.guessing(|call| call.run_script(recipe));
    }
}

fn run_in_workspace(call: &mut Call<'_, '_>) {
    let words = call.take_operands().into_iter().skip(1);
    call.run(std::iter::once("yarn".into()).chain(words).collect());
}

/// `npm pkg set scripts.NAME=COMMAND`
fn set_scripts(call: &mut Call<'_, '_>) {
    let operands = call.take_operands();
    let scripts = operands.iter().filter_map(|setting| setting.strip_prefix("scripts.")?.split_once('='));
    let scripts: std::collections::BTreeMap<_, _> = scripts.collect();
    if !scripts.is_empty() {
        call.save(
            &call.here().with("package.json"),
            serde_json::json!({ "scripts": scripts }).to_string().into(),
            false,
        );
    }
}

pub fn run_after_separator(call: &mut Call<'_, '_>) {
    if let Some(start) = call.arguments.separator {
        let command = call.arguments.operands.split_off(start);
        call.run(command);
    }
}

fn run_after_option(call: &mut Call<'_, '_>) {
    let start = call.arguments.named("-c --command").next().map(|flag| flag.position);
    call.arguments.separator = start;
    run_after_separator(call);
}
