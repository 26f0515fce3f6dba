//! The shell's own commands, which change its state.

use super::scope::{Binding, Changes, Key};
use super::walker::{Exit, Jump, Walker};
use super::{conditions, renaming};
use crate::model::effect::Action;
use crate::model::text::Text;
use crate::paths::{self, Follow, Kind};
use crate::programs::{Arguments, Shell};
use crate::shell::{self, Span};
use crate::support::budget::Cost;
use crate::workspace::rehearsal;

/// The options of `set` and `shopt` that are followed, each with its letter.
pub const OPTIONS: [(char, &str); 8] = [
    ('a', "allexport"),
    ('e', "errexit"),
    ('f', "noglob"),
    ('u', "nounset"),
    ('v', "verbose"),
    ('x', "xtrace"),
    (' ', "dotglob"),
    (' ', "pipefail"),
];

/// Where `getopts` keeps the arguments that it has yet to read. No script can name this variable.
pub const OPTIONS_LEFT: &str = "getopts@";

/// Whether a builtin takes assignments as its arguments.
pub fn declares(name: &str) -> bool {
    matches!(name, "export" | "declare" | "typeset" | "local" | "readonly")
}

impl Walker<'_> {
    /// Runs `command` if it is a builtin.
    pub fn builtin(&mut self, command: &str, words: &[Text], span: Span) -> Option<Exit> {
        Some(match command {
            "cd" | "pushd" | "popd" | "chdir" => self.change_folder(command, words, span),
            "pwd" => {
                let cwd = self.cwd();
                self.print(format!("{}\n", if words.is_empty() { cwd.written } else { cwd.real }).into());
                Exit::SUCCESS
            }
            "echo" | "print" | "/bin/echo" | "/usr/bin/echo" => self.echo(words),
            "printf" | "/usr/bin/printf" => self.printf(words),
            "test" | "[" => conditions::test(
                self,
                words.get(..words.len().saturating_sub(usize::from(command == "["))).unwrap_or_default(),
            ),
            "read" | "mapfile" | "readarray" => self.read(command, words),
            "set" | "shopt" | "setopt" => self.set(command, words, span),
            "unset" => self.unset(words),
            "shift" => {
                let (count, all) = (words.first().map_or(Ok(1), |count| count.parse()), self.positional());
                // If it is not known how many go, any of them may be first.
                let rest = match count {
                    Ok(count) => all.into_iter().skip(count).collect(),
                    Err(_) => {
                        (!all.is_empty()).then(|| Text::join(&all, "").scrambled()).into_iter().chain(all).collect()
                    }
                };
                self.assign("@", rest);
                Exit::EITHER
            }
            "eval" => self.evaluate(Text::join(words, " ")),
            "source" | "." => self.source_with_arguments(words, span),
            "trap" => {
                if let [code, _, ..] = Arguments::of_builtin("", words).operands.as_slice() {
                    self.traps.extend((&**code != "-").then(|| code.clone()));
                }
                Exit::SUCCESS
            }
            "command" | "builtin" | "exec" => {
                let arguments = Arguments::of_builtin("-a", words);
                if arguments.has("-v -V") {
                    arguments.operands.iter().for_each(|name| self.print(name.with(format!("/usr/bin/{}\n", &**name))));
                    return Some(Exit::EITHER);
                }
                self.deeper(span, |walker| walker.execute(arguments.operands, span))
            }
            "getopts" if let Some(exit) = self.next_option(words) => exit,
            "getopts" | "let" => {
                let names = words.iter().filter_map(|word| word.split(['=', '+', '-']).next()).chain(["OPTARG"]);
                names.filter(|name| shell::is_name(name)).for_each(|name| self.assign(name, vec![Text::unknown()]));
                Exit::EITHER
            }
            "exit" | "logout" => {
                self.churn.ways_out += 1;
                Exit::NEVER
            }
            "return" => self.jump(Jump::Return),
            "break" => self.jump(Jump::Break),
            "continue" => self.jump(Jump::Continue),
            ":" | "true" => Exit::SUCCESS,
            "false" => Exit::FAILURE,
            "alias" | "unalias" | "hash" => renaming::rename(self, command, words),
            "type" | "wait" | "jobs" | "disown" | "umask" | "ulimit" | "history" | "compgen" => Exit::EITHER,
            _ if declares(command) => self.declare(command, words, span),
            _ => return None,
        })
    }

    /// `getopts`, where the arguments are known.
    fn next_option(&mut self, words: &[Text]) -> Option<Exit> {
        let [letters, name] = words else { return None };
        let all = self.positional();
        let mut left = match self.binding(Key::Variable(OPTIONS_LEFT.into())) {
            Binding::Values { values, .. } => values,
            _ => all.clone(),
        };
        if !letters.is_known() || left.first().is_some_and(|word| !word.is_known()) {
            return None;
        }
        let word = left.first().filter(|word| word.len() > 1 && word.starts_with('-')).cloned();
        left.drain(..usize::from(word.is_some()));
        let mut rest = word.as_deref().filter(|word| *word != "--").unwrap_or_default().chars().skip(1);
        let (letter, rest) = (rest.next(), rest.collect::<String>());
        if let (Some(letter), Some(word)) = (letter, &word) {
            let takes_value = letters.contains(&format!("{letter}:"));
            match (takes_value, rest.is_empty()) {
                (true, true) => self.assign("OPTARG", left.drain(..left.len().min(1)).collect()),
                (true, false) => self.assign("OPTARG", vec![word.with(rest)]),
                (false, false) => left.insert(0, word.with(format!("-{rest}"))),
                (false, true) => {}
            }
            self.assign(name, vec![if letters.contains(letter) { letter.to_string().into() } else { "?".into() }]);
        }
        self.assign("OPTIND", vec![(all.len().saturating_sub(left.len()) + 1).to_string().into()]);
        match letter {
            Some(_) => self.assign(OPTIONS_LEFT, left),
            None => self.scope.restore(Key::Variable(OPTIONS_LEFT.into()), None),
        }
        Some(Exit::of(Some(letter.is_some())))
    }

    /// Without an option, a function goes only if no variable has its name.
    fn unset(&mut self, words: &[Text]) -> Exit {
        let arguments = Arguments::of_builtin("", words);
        for name in &arguments.operands {
            let is_variable = arguments.has("-v") || self.assigned(name).is_some();
            if arguments.has("-n") {
                self.scope.set(Key::Reference(name.known.clone()), Binding::Untouched);
            }
            if arguments.has("-f") || !is_variable {
                self.scope.set(Key::Function(name.known.clone()), Binding::Untouched);
            }
            if !arguments.has("-f") {
                self.assign(name, Vec::new());
            }
        }
        Exit::SUCCESS
    }

    fn change_folder(&mut self, command: &str, words: &[Text], span: Span) -> Exit {
        let arguments = Arguments::of_builtin("", words);
        let from = self.cwd();
        let stack = (command != "cd").then(|| self.lookup("DIRSTACK", span)).filter(|stack| stack.is_set.is_some());
        let mut stack = stack.map(|stack| stack.values).unwrap_or_default();
        let path = match (command, arguments.operands.first()) {
            ("popd", _) => stack.pop(),
            ("pushd", None) => None,
            (_, None) => self.variable("HOME", span),
            (_, Some(path)) if &**path == "-" => self.variable("OLDPWD", span),
            (_, Some(path)) => Some(path.clone()),
        };
        let mut path = path.unwrap_or_else(Text::unknown);
        if let Some(folders) = self.assigned("CDPATH").filter(|_| !path.starts_with(['/', '.'])) {
            let mut tries = folders.split(':').map(|folder| paths::join(folder, &path));
            let found = tries.find(|tried| self.locate(&from, tried, Follow::All).location.kind != Kind::Missing);
            path.known = found.unwrap_or(path.known);
        }
        // Unless told otherwise, cd folds `..` as text before it looks at the disk.
        let logical = (!arguments.has("-P") && path.contains(".."))
            .then(|| self.trace.disk.platform.absolute(&from.written, &path));
        let target = self.locate(&from, logical.as_deref().unwrap_or(&path), Follow::All);
        let arrives = target.location.kind == Kind::Folder
            || self.scope.holds(&Key::Present(target.location.real.clone()))
            || !target.location.is_known()
            || target.foreign;
        let folder = if target.foreign || self.place.mounts.is_empty() {
            target.location.clone()
        } else {
            paths::Location::unseen(paths::Platform::Linux.fold(&from.written, &path))
        };
        self.trace.list(target, path.span);
        if command == "pushd" {
            stack.push(from.written.as_str().into());
        }
        let values = |values| [Binding::Values { values, level: self.level }].into();
        let mut changes = Changes::from([
            (Key::Cwd, [Binding::Folder(folder)].into()),
            (Key::Variable("OLDPWD".into()), values(vec![from.written.into()])),
        ]);
        changes.extend((command != "cd").then(|| (Key::Variable("DIRSTACK".into()), values(stack))));
        if arrives {
            self.scope.apply(changes);
            return Exit::SUCCESS;
        }
        Exit { success: Some(changes), failure: Some(Changes::new()) }
    }

    fn echo(&mut self, words: &[Text]) -> Exit {
        let is_option = |word: &&Text| {
            word.len() > 1 && word.starts_with('-') && word.bytes().skip(1).all(|letter| b"neElr".contains(&letter))
        };
        let (options, words) = words.split_at(words.iter().take_while(is_option).count());
        let mut line = Text::join(words, " ");
        if options.iter().any(|option| option.contains('e')) {
            line.known = shell::unescape(&line);
        }
        if !options.iter().any(|option| option.contains('n')) {
            line.known.push('\n');
        }
        self.print(line);
        Exit::SUCCESS
    }

    fn printf(&mut self, words: &[Text]) -> Exit {
        let has_options = words.first().is_some_and(|word| word.starts_with("-v") || &**word == "--");
        let parsed = has_options.then(|| Arguments::of_builtin("-v", words));
        let words = parsed.as_ref().map_or(words, |parsed| &parsed.operands);
        let Some((format, arguments)) = words.split_first() else { return Exit::EITHER };
        let (template, mut arguments) = (shell::unescape(format), arguments.iter());
        let mut output = format.with("");
        while self.pay(Cost::CopiedByte, template.len()) {
            let (left, mut rest) = (arguments.len(), template.as_str());
            while let Some((before, directive)) = rest.split_once('%') {
                output.known.push_str(before);
                let mut conversion =
                    directive.trim_start_matches(|next: char| next.is_ascii_digit() || "-+ #.".contains(next)).chars();
                match conversion.next() {
                    Some('%') => output.known.push('%'),
                    Some('b') => arguments
                        .next()
                        .into_iter()
                        .for_each(|argument| output.append(&argument.with(shell::unescape(argument)))),
                    _ => arguments.next().into_iter().for_each(|argument| output.append(argument)),
                }
                rest = conversion.as_str();
            }
            output.known.push_str(rest);
            if arguments.len() == 0 || arguments.len() == left {
                break;
            }
        }
        match parsed.as_ref().and_then(|parsed| parsed.value("-v")) {
            Some(name) => self.assign(&name, vec![output]),
            None => self.print(output),
        }
        Exit::SUCCESS
    }

    fn read(&mut self, command: &str, words: &[Text]) -> Exit {
        let values = if command == "read" { "-d -n -N -p -t -u -i" } else { "-d -n -O -s -u -C -c" };
        let arguments = Arguments::of_builtin(values, words);
        let words = &arguments.operands;
        if command != "read" || arguments.has("-a") {
            let input = self.streams.input();
            let items = input
                .split(|next: char| next == '\n' || (command == "read" && next == ' '))
                .filter(|item| !item.is_empty());
            self.assign(words.first().map_or("MAPFILE", |name| name), items.map(|item| input.with(item)).collect());
            return Exit::EITHER;
        }
        let descriptor = arguments.value("-u").and_then(|number| number.parse().ok());
        let line = self.streams.read_line(descriptor.unwrap_or(0));
        let names: Vec<&str> =
            if words.is_empty() { vec!["REPLY"] } else { words.iter().map(|name| &**name).collect() };
        let mut pieces = line.trim().splitn(names.len(), [' ', '\t']);
        let splits_elsewhere =
            names.len() > 1 && (!line.is_known() || self.scope.get(&Key::Variable("IFS".into())).is_some());
        let separators = self.assigned("IFS").unwrap_or_else(|| super::expansion::BLANKS.into());
        for (index, name) in names.iter().enumerate() {
            let value = match splits_elsewhere {
                true => rehearsal::field(&self.trace, &line, &separators, index, names.len()),
                false => line.with(pieces.next().unwrap_or_default()),
            };
            self.assign(name, vec![value]);
        }
        Exit::EITHER
    }

    fn set(&mut self, command: &str, words: &[Text], span: Span) -> Exit {
        if words.is_empty() && command == "set" {
            self.print_environment(span);
        }
        let mut words = words.iter().cloned().peekable();
        let mut on = true;
        while let Some(word) = words.next_if(|word| command != "set" || word.starts_with(['-', '+'])) {
            if &*word == "--" {
                self.assign("@", words.collect());
                return Exit::SUCCESS;
            }
            on = if word.starts_with(['-', '+']) {
                !(word.starts_with('+') || (command == "shopt" && word.contains('u')))
            } else {
                on
            };
            let named =
                if command == "set" { word.ends_with('o').then(|| words.next()).flatten() } else { Some(word.clone()) };
            let meant = |(letter, name): &(char, &str)| {
                (command == "set" && word.contains(*letter)) || named.as_deref() == Some(name)
            };
            for (_, name) in OPTIONS.into_iter().filter(meant) {
                self.scope.set(Key::Option(name), if on { Binding::Holds } else { Binding::Untouched });
            }
        }
        if words.peek().is_some() {
            self.assign("@", words.collect());
        }
        Exit::SUCCESS
    }

    fn print_environment(&mut self, span: Span) {
        let environment = self.trace.source(Action::Environment, span);
        self.print(environment);
    }

    /// The assignments among the arguments have been made, and are left as `NAME=`.
    fn declare(&mut self, command: &str, words: &[Text], span: Span) -> Exit {
        let arguments = Arguments::of_builtin("", words);
        if arguments.operands.is_empty() && command != "local" && !arguments.has("-f -F") {
            self.print_environment(span);
        }
        for word in &arguments.operands {
            let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
            match value {
                Some("") => {}
                Some(value) => self.assign(name, vec![word.with(value)]),
                None if arguments.has("-p") => {
                    let values = self.lookup(name, word.span).values;
                    self.print(Text::join(&values, " "));
                }
                None if command == "local" => {
                    self.make_local(name);
                    self.assign(name, Vec::new());
                }
                None => {}
            }
            if command != "export" && arguments.has("-n") {
                renaming::make_reference(self, name);
            }
            if arguments.has("-l -u") {
                renaming::change_case(self, name, arguments.has("-u"));
            }
            if command == "export" || arguments.has("-x") {
                self.export(name);
            }
        }
        Exit::SUCCESS
    }

    fn source_with_arguments(&mut self, words: &[Text], span: Span) -> Exit {
        let Some((path, arguments)) = words.split_first() else { return Exit::FAILURE };
        if paths::descriptor_of(path) == Some(0) {
            return self.evaluate(Text { span, ..self.streams.input() });
        }
        let cwd = self.cwd();
        let targets = self.targets(&cwd, path, Follow::All);
        let files: Vec<_> = targets.into_iter().flat_map(|target| self.trace.files_in(target)).collect();
        self.with_locals(|walker| {
            walker.make_local("0");
            walker.assign("0", vec![path.clone()]);
            if !arguments.is_empty() {
                walker.make_local("@");
                walker.assign("@", arguments.to_vec());
            }
            for file in files {
                let exit = walker.source(file, span);
                walker.settle(exit);
            }
            Exit::EITHER
        })
    }
}
