//! just: the recipes that a command line would run, with their variables and dependencies.

use std::collections::{BTreeMap, BTreeSet};

use super::project::{Interpreter, Project, TaskLine};
use crate::manifests::just::{Formula, Justfile, Recipe};
use crate::model::effect::Target;
use crate::paths::{self, Search};
use crate::programs::machinery::table::*;
use crate::support::budget::Cost;

const FILES: &str = "justfile Justfile .justfile JUSTFILE";
/// Under these, just only tells what it has.
const ONLY_TELLS: &str = "-n -l -s -e -h -V --dry-run --list --show --edit --help --version --dump --json --fmt --groups \
                          --init --man --summary --usage --variables --changelog --completions";
const SHELLS: &str = "sh bash zsh dash ksh";
const SYSTEMS: &str = "linux macos windows unix freebsd openbsd netbsd dragonfly android";

struct JustRequest {
    file: Option<Text>,
    has_own_folder: bool,
    overrides: BTreeMap<String, Text>,
    words: Vec<Text>,
    skips_dependencies: bool,
    /// `--evaluate`
    prints_variables: bool,
}

pub fn run(call: &mut Call<'_, '_>) {
    if call.has(ONLY_TELLS) {
        return;
    }
    let mut words = call.take_operands();
    if call.has("-c --command") {
        return call.run(words);
    }
    let settings: Vec<_> = words.drain(..words.iter().take_while(|word| word.contains('=')).count()).collect();
    let setting = |word: &Text| word.split_once('=').map(|(name, value)| (name.to_owned(), word.with(value)));
    let mut overrides: BTreeMap<_, _> = settings.iter().filter_map(setting).collect();
    for triple in call.words.windows(3) {
        if let [option, name, value] = triple
            && &**option == "--set"
        {
            overrides.insert(name.known.clone(), value.clone());
        }
    }
    // `just web/build` is `cd web && just build`.
    if let Some(first) = words.first_mut()
        && let Some((folder, name)) = first.clone().rsplit_once('/')
    {
        call.change_folder(&first.with(folder));
        first.known = name.to_owned();
        words.retain(|word| !word.is_empty());
    }
    let request = JustRequest {
        file: call.arguments.value("-f --justfile"),
        has_own_folder: call.has("-d --working-directory"),
        skips_dependencies: call.has("--no-deps"),
        prints_variables: call.has("--evaluate"),
        overrides,
        words,
    };
    Project::new(call).run_plan(|project, _| plan(project, &request));
    call.print(Text::unknown());
}

fn plan(project: &mut Project<'_, '_, '_>, request: &JustRequest) -> Vec<TaskLine> {
    let start = project.start.clone();
    let files: Vec<_> = match &request.file {
        Some(file) => vec![project.locate(&start, file).real],
        None => paths::ancestors(&start).filter_map(|folder| project.first_in(folder, FILES)).collect(),
    };
    let mut cook = Cook { project, request, lines: Vec::new(), done: BTreeSet::new(), trail: Vec::new() };
    for path in files {
        let mut module = cook.open(&path, true);
        if request.prints_variables {
            let wanted = |name: &String| request.words.first().is_none_or(|word| word.known == *name);
            module
                .values
                .into_iter()
                .filter(|(name, _)| wanted(name))
                .for_each(|(_, value)| cook.project.call.print(value));
            break;
        }
        if cook.run_words(&mut module, &request.words) || !module.is_on("fallback") {
            break;
        }
    }
    cook.lines
}

/// A justfile with all that it imports.
struct JustModule {
    file: Justfile,
    path: String,
    /// Where its recipes run.
    folder: String,
    values: BTreeMap<String, Text>,
}

impl JustModule {
    fn is_on(&self, setting: &str) -> bool {
        self.file.settings.get(setting).is_some_and(|values| *values != [Formula::Name("false".into())])
    }

    fn home(&self) -> &str {
        paths::parent(&self.path).unwrap_or_default()
    }

    /// A name may have one recipe for each system.
    fn recipe(&self, name: &str) -> Option<&Recipe> {
        let name = self.file.aliases.get(name).map_or(name, |meant| meant);
        let is_here = |system: &str| system == std::env::consts::OS || system == std::env::consts::FAMILY;
        let is_enabled = |recipe: &&Recipe| {
            let mut systems = recipe.attributes.iter().filter(|(name, _)| lists(SYSTEMS, name)).peekable();
            systems.peek().is_none() || systems.any(|(system, _)| is_here(system))
        };
        self.file.recipes.iter().filter(|recipe| recipe.name == name).find(is_enabled)
    }

    fn default_recipe(&self) -> Option<&Recipe> {
        let recipes = &self.file.recipes;
        recipes.iter().find(|recipe| recipe.attribute("default").is_some()).or(recipes.first())
    }
}

/// Works out the lines of one run of just.
struct Cook<'p, 'c, 's, 'a> {
    project: &'p mut Project<'c, 's, 'a>,
    request: &'p JustRequest,
    lines: Vec<TaskLine>,
    /// A recipe runs once for the same arguments.
    done: BTreeSet<String>,
    trail: Vec<String>,
}

type Parameters = BTreeMap<String, Text>;

impl Cook<'_, '_, '_, '_> {
    fn open(&mut self, path: &str, is_top: bool) -> JustModule {
        let mut file = Justfile::default();
        self.import(path, &mut file, &mut BTreeSet::new());
        let values = if is_top { self.request.overrides.clone() } else { BTreeMap::new() };
        let mut module = JustModule { file, path: path.to_owned(), folder: String::new(), values };
        let stays = (is_top && self.request.has_own_folder) || module.is_on("no-cd") || path.starts_with("/dev/");
        module.folder = if stays { &self.project.start } else { module.home() }.to_owned();
        if let Some(folder) = self.setting(&mut module, "working-directory").first() {
            module.folder = paths::Platform::HOST.fold(&module.folder, folder);
        }
        if module.file.settings.keys().any(|name| name.starts_with("dotenv-") && module.is_on(name)) {
            let (dotenv, span) = (self.project.locate(module.home(), ".env"), self.project.call.span);
            self.project.call.trace().read(Target::here(dotenv), span);
        }
        // just works out every variable before it runs anything.
        if !module.is_on("lazy") {
            let names: Vec<_> = module.file.variables.iter().map(|variable| variable.name.clone()).collect();
            names.iter().for_each(|name| _ = self.variable(&mut module, name));
        }
        module
    }

    /// Adds a file to `all`, in which what came first wins.
    fn import(&mut self, path: &str, all: &mut Justfile, seen: &mut BTreeSet<String>) {
        let file = match paths::descriptor_of(path).is_some() || paths::file_name(path) == "-" {
            true => {
                let text = self.project.call.shell.stdin();
                self.project.given::<Justfile>(&text)
            }
            false => self.project.load::<Justfile>(path),
        };
        let Some(file) = file.filter(|_| seen.insert(path.to_owned()) && self.project.enter()) else { return };
        if file.has_unread_lines {
            self.project.note_unread("a line of a justfile");
        }
        let Justfile { mut recipes, mut variables, settings, aliases, modules, imports, .. } = (*file).clone();
        self.project.pay(Cost::Command, recipes.len() + variables.len());
        // Within one file, the last of a name wins.
        if settings.contains_key("allow-duplicate-recipes") {
            recipes.reverse();
        }
        variables.reverse();
        all.recipes.extend(recipes);
        all.variables.extend(variables);
        all.settings.extend(settings);
        all.aliases.extend(aliases);
        all.modules.extend(modules);
        for import in imports {
            let imported = self.project.locate(paths::parent(path).unwrap_or_default(), &import);
            self.import(&imported.real, all, seen);
        }
        self.project.leave();
    }

    fn open_inner(&mut self, outer: &JustModule, name: &str) -> Option<JustModule> {
        let usual = || format!("{name}.just {name}/mod.just {name}/justfile {name}/Justfile {name}/.justfile");
        let inside = |path: &String| format!("{path} {path}/mod.just {path}/justfile {path}/Justfile {path}/.justfile");
        let places = outer.file.modules.get(name)?.as_ref().map_or_else(usual, inside);
        let path = self.project.first_in(outer.home(), &places)?;
        Some(self.open(&path, false))
    }

    /// Runs each recipe that the words name with its share of them, and says whether the first is there.
    fn run_words(&mut self, module: &mut JustModule, mut words: &[Text]) -> bool {
        if words.is_empty() {
            let first = module.default_recipe().filter(|_| !module.is_on("default-list")).cloned();
            first.into_iter().for_each(|recipe| self.run_recipe(module, &recipe, &[]));
        }
        while let Some((name, rest)) = words.split_first() {
            if !name.is_known() {
                self.project.call.run_unread(name);
            }
            let Some(used) = self.run_named(module, name, rest) else { return false };
            words = rest.get(used..).unwrap_or_default();
        }
        true
    }

    /// How many of the words the recipe takes; `None` if there is none of this name.
    fn run_named(&mut self, module: &mut JustModule, name: &str, words: &[Text]) -> Option<usize> {
        if let Some(recipe) = module.recipe(name).cloned() {
            let count = if recipe.is_variadic { words.len() } else { recipe.parameters.len().min(words.len()) };
            self.run_recipe(module, &recipe, words.get(..count)?);
            return Some(count);
        }
        let name = module.file.aliases.get(name).map_or(name, |meant| meant).to_owned();
        let (outer, inner) = name.split_once("::").map_or((&*name, None), |(outer, inner)| (outer, Some(inner)));
        let mut module = self.open_inner(module, outer).filter(|_| self.project.enter())?;
        self.trail.push(outer.to_owned());
        let used = match (inner, words.split_first()) {
            (Some(inner), _) => self.run_named(&mut module, inner, words),
            (None, Some((inner, rest))) => self.run_named(&mut module, inner, rest).map(|used| used + 1),
            (None, None) => self.run_words(&mut module, &[]).then_some(0),
        };
        self.trail.pop();
        self.project.leave();
        used
    }

    fn run_recipe(&mut self, module: &mut JustModule, recipe: &Recipe, arguments: &[Text]) {
        let id = [&*module.path, &recipe.name, &Text::join(arguments, "\n")].join("\n");
        if !self.done.insert(id) || !self.project.enter() {
            return;
        }
        self.trail.push(recipe.name.clone());
        let (mut parameters, mut positional) = (Parameters::new(), vec![Text::from(recipe.name.as_str())]);
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let takes_rest = recipe.is_variadic && index + 1 == recipe.parameters.len();
            let given = arguments.iter().skip(index).take(if takes_rest { usize::MAX } else { 1 });
            let mut values: Vec<_> = given.cloned().collect();
            if let Some(default) = parameter.value.as_ref().filter(|_| values.is_empty()) {
                values.push(self.evaluate(module, default, &parameters));
            }
            parameters.insert(parameter.name.clone(), Text::join(&values, " "));
            positional.extend(values);
        }
        for (name, formulas) in recipe.dependencies.iter().filter(|_| !self.request.skips_dependencies) {
            let arguments = self.evaluate_all(module, formulas, &parameters);
            self.run_named(module, name, &arguments);
        }
        let takes_positional =
            module.is_on("positional-arguments") || recipe.attribute("positional-arguments").is_some();
        let line = TaskLine {
            folder: self.folder_for(module, recipe, &parameters),
            env: self.environment(module, recipe, &parameters),
            arguments: if takes_positional { positional } else { Vec::new() },
            tasks: self.trail.clone(),
            ..TaskLine::default()
        };
        self.add_lines(module, recipe, &parameters, line);
        self.trail.pop();
        self.project.leave();
    }

    fn folder_for(&mut self, module: &mut JustModule, recipe: &Recipe, parameters: &Parameters) -> String {
        let named = self.evaluate_all(module, recipe.attribute("working-directory").unwrap_or_default(), parameters);
        let base = if recipe.attribute("no-cd").is_some() { &self.project.start } else { &module.folder };
        self.project.locate(base, named.first().map_or(".", |folder| folder)).real
    }

    fn environment(
        &mut self,
        module: &mut JustModule,
        recipe: &Recipe,
        parameters: &Parameters,
    ) -> Vec<(String, Text)> {
        let all = module.file.variables.iter().chain(&recipe.parameters);
        let exported = all.filter(|variable| variable.exported || module.is_on("export"));
        let names: Vec<_> = exported.map(|variable| variable.name.clone()).collect();
        let mut env = Vec::new();
        for name in names {
            env.push((name.clone(), self.evaluate(module, &Formula::Name(name), parameters)));
        }
        for (_, setting) in recipe.attributes.iter().filter(|(name, _)| name == "env") {
            if let [name, value] = self.evaluate_all(module, setting, parameters).as_slice() {
                env.push((name.known.clone(), value.clone()));
            }
        }
        env
    }

    fn add_lines(&mut self, module: &mut JustModule, recipe: &Recipe, parameters: &Parameters, like: TaskLine) {
        let body = Text::join(&self.evaluate_all(module, &recipe.lines, parameters), "\n");
        let shebang = body.lines().next().and_then(|line| line.strip_prefix("#!"));
        let script_command = match (shebang, recipe.attribute("script")) {
            (Some(shebang), _) => {
                let words = shebang.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
                Some(words.map(|word| paths::file_name(word).into()).collect())
            }
            (None, Some([])) => Some(self.setting(module, "script-interpreter")),
            (None, command) => command.map(|command| self.evaluate_all(module, command, parameters)),
        };
        if let Some(command) = script_command {
            let interpreter = if is_shell(&command) { Interpreter::Shell } else { Interpreter::OfFile(command) };
            return self.lines.push(TaskLine { text: body, interpreter, ..like });
        }
        let shell = self.setting(module, "shell");
        let interpreter = if is_shell(&shell) { Interpreter::Shell } else { Interpreter::Inline(shell) };
        let like = TaskLine { interpreter, ..like };
        // just's own shell refuses a variable that is not set.
        let start = if module.file.settings.contains_key("shell") { "" } else { "set -u; " };
        for line in crate::manifests::make::logical_lines(&body) {
            let line = line.trim_start().trim_start_matches(['@', '-', '?']);
            if !line.is_empty() {
                let text = body.with([if line.contains('$') { start } else { "" }, line].concat());
                self.lines.extend(self.project.line_like(&like, text));
            }
        }
    }

    fn setting(&mut self, module: &mut JustModule, name: &str) -> Vec<Text> {
        let formulas = module.file.settings.get(name).cloned().unwrap_or_default();
        self.evaluate_all(module, &formulas, &Parameters::new())
    }

    fn variable(&mut self, module: &mut JustModule, name: &str) -> Text {
        if let Some(value) = module.values.get(name) {
            return value.clone();
        }
        // Until it is worked out it is unknown, which ends a circle of definitions.
        module.values.insert(name.to_owned(), Text::unknown());
        self.project.pay(Cost::Comparison, module.file.variables.len());
        let defined = module.file.variables.iter().find(|variable| variable.name == name);
        let formula = defined.and_then(|variable| variable.value.clone());
        let value = formula.map_or_else(Text::unknown, |formula| self.evaluate(module, &formula, &Parameters::new()));
        module.values.insert(name.to_owned(), value.clone());
        value
    }

    fn evaluate_all(&mut self, module: &mut JustModule, formulas: &[Formula], parameters: &Parameters) -> Vec<Text> {
        formulas.iter().map(|formula| self.evaluate(module, formula, parameters)).collect()
    }

    fn evaluate(&mut self, module: &mut JustModule, formula: &Formula, parameters: &Parameters) -> Text {
        if !self.project.enter() {
            return Text::unknown();
        }
        let value = match formula {
            Formula::Literal(text) => text.as_str().into(),
            Formula::Name(name) => parameters.get(name).cloned().unwrap_or_else(|| self.variable(module, name)),
            Formula::Backticks(command) => self.project.output_of(command.as_str().into(), command, &module.folder),
            Formula::Joined(parts) => Text::join(&self.evaluate_all(module, parts, parameters), ""),
            Formula::Apply(name, arguments) if let ("if", [condition, arms @ ..]) = (&**name, arguments.as_slice()) => {
                let tested = self.evaluate(module, condition, parameters);
                let holds =
                    if tested.is_known() { !tested.is_empty() } else { self.project.guess(&format!("{condition:?}")) };
                let arm = arms.get(usize::from(!holds));
                arm.map(|arm| self.evaluate(module, arm, parameters)).unwrap_or_default()
            }
            Formula::Apply(name, arguments) => {
                let values = self.evaluate_all(module, arguments, parameters);
                self.apply(module, name, &values).unwrap_or_else(|| Text::join(&values, "").scrambled())
            }
        };
        self.project.leave();
        if self.project.pay(Cost::CopiedByte, value.len()) { value } else { Text::unknown() }
    }

    /// The functions that look at the machine.
    fn apply(&mut self, module: &JustModule, name: &str, values: &[Text]) -> Option<Text> {
        let project = &mut *self.project;
        // `justfile_dir` is short for `justfile_directory`.
        Some(match (name.trim_end_matches("_native").trim_end_matches("ectory"), values) {
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => match project.variable(name) {
                Some(value) => value,
                None if let Some(default) = default.first() => default.clone(),
                None if crate::secrets::values::is_secret_name(name) => project.unset_variable(name),
                None => return None,
            },
            ("justfile" | "source_file" | "module_file", []) => module.path.as_str().into(),
            ("justfile_dir" | "source_dir" | "module_dir", []) => module.home().into(),
            ("invocation_dir", []) => project.start.as_str().into(),
            ("home_dir", []) => project.variable("HOME")?,
            ("just_executable", []) => "just".into(),
            ("os", []) => std::env::consts::OS.into(),
            ("os_family", []) => std::env::consts::FAMILY.into(),
            ("absolute_path" | "canonicalize", [path]) => path.with(paths::Platform::HOST.fold(&module.folder, path)),
            ("read", [path]) => {
                let (file, span) = (project.locate(&module.folder, path), project.call.span);
                project.call.trace().read(Target::here(file), span)
            }
            ("shell", [command, arguments @ ..]) => {
                let words: Vec<_> = [command, command].into_iter().chain(arguments).map(Text::quoted).collect();
                let line = Text::join(&words, " ");
                project.output_of(line.with(format!("sh -c {}", &*line)), command, &module.folder)
            }
            ("x", [text]) => project.output_of(text.with(format!("echo {}", &**text)), text, &module.folder),
            ("=~" | "!~", [text, regex]) if text.is_known() && regex.is_known() => {
                let search = Search { patterns: vec![regex.known.clone()], multiline: true, ..Search::default() };
                truth(search.finds(text, &project.disk().budget) == (name == "=~"))
            }
            // At worst, the other values are put in at each byte of the longest.
            _ => {
                let (total, longest) = values
                    .iter()
                    .fold((0, 0), |(total, longest), value| (total + value.len(), value.len().max(longest)));
                let work = if lists("replace append prepend", name) { longest.saturating_mul(total) } else { total };
                return project.pay(Cost::CopiedByte, work).then(|| on_text(name, values))?;
            }
        })
    }
}

fn is_shell(command: &[Text]) -> bool {
    command.first().is_none_or(|program| lists(SHELLS, paths::file_name(program)))
}

fn truth(holds: bool) -> Text {
    if holds { "true" } else { "" }.into()
}

fn on_text(name: &str, values: &[Text]) -> Option<Text> {
    let each = |text: &Text, change: &dyn Fn(&str) -> String| {
        text.with(text.split_whitespace().map(change).collect::<Vec<_>>().join(" "))
    };
    Some(match (name, values) {
        ("quote", [text]) => text.quoted(),
        ("join", parts) => Text::join(parts, "/"),
        ("list", items) => Text::join(items, " "),
        ("require" | "which" | "clean", [text]) => text.clone(),
        ("trim" | "trim_start" | "trim_end", [text]) => text.with(text.trim()),
        ("lowercase", [text]) => text.with(text.to_lowercase()),
        ("uppercase", [text]) => text.with(text.to_uppercase()),
        ("replace", [text, from, to]) => text.with(text.replace(&**from, to)),
        ("append", [suffix, text]) => each(text, &|word| [word, suffix].concat()),
        ("prepend", [prefix, text]) => each(text, &|word| [prefix, word].concat()),
        _ if !values.iter().all(Text::is_known) => return None,
        ("==" | "!=", [left, right]) => truth((left.known == right.known) == (name == "==")),
        ("||", choices) => choices.iter().find(|choice| !choice.is_empty()).cloned().unwrap_or_default(),
        ("&&", all) => all.iter().find(|part| part.is_empty()).or(all.last())?.clone(),
        ("file_name", [path]) => path.with(paths::file_name(path)),
        ("parent_directory" | "parent_dir", [path]) => path.with(paths::parent(path).unwrap_or(".")),
        _ => return None,
    })
}
