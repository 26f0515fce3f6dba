//! Turns a call with an effect, and its arguments, into actions.

use super::Language::{Perl, Python, Ruby};
use super::Scanner;
use super::function::FRESH_TEMP;
use super::library::ARCHIVE;
use super::role::{Depth, Outcome};
use super::value::{Passed, Shape, Taint, Value};
use crate::code::{HOLE, Provenance, Step};

const PATH: &[&str] = &["file", "files", "path", "name", "filename", "filepath_or_buffer", "dotenv_path"];

impl Scanner<'_> {
    pub(super) fn perform(&mut self, effect: Outcome, arguments: &Passed) -> Value {
        let unknown = Value::default();
        let given = |position, names| arguments.get(position, names).unwrap_or(&unknown);
        let default_dotenv = || arguments.get(0, PATH).cloned().unwrap_or_else(|| Value::text(".env"));
        let recursive = |depth| depth == Depth::Tree || (depth == Depth::ByOption && arguments.is_on("recursive"));
        match effect {
            Outcome::Read => return self.read(given(0, PATH)),
            Outcome::ReadDotenv => return self.read(&default_dotenv()),
            Outcome::Open if self.language == Perl => return self.perl_open(arguments),
            Outcome::Open => return self.open(given(0, PATH), arguments.get(1, &["mode", "flags"])),
            Outcome::OpenArchive => {
                self.open(given(0, PATH), arguments.get(1, &["mode"]));
                return Shape::Name(ARCHIVE.to_owned()).into();
            }
            Outcome::Pack { .. } if arguments.option("filter").is_some() => {}
            Outcome::Pack { skip } => {
                let named =
                    arguments.get(3, &["base_dir"]).filter(|_| skip > 0).or(arguments.get(skip, &["root_dir", "name"]));
                self.each(named.unwrap_or(&Value::text(".")), |from| Step::Copy {
                    from,
                    to: FRESH_TEMP.to_owned(),
                    recursive: true,
                });
            }
            Outcome::DropTables => self.actions.push(Step::Query { text: "DROP TABLE every".to_owned() }),
            Outcome::DeleteRows if !arguments.positional.iter().all(Value::is_empty) => {}
            Outcome::DeleteRows => self.actions.push(Step::Query { text: "DELETE FROM every".to_owned() }),
            Outcome::Write => self.write(given(0, PATH)),
            Outcome::Delete(depth) => {
                let count = if matches!(self.language, Ruby | Perl) { arguments.operands().count() } else { 1 };
                for paths in std::iter::once(given(0, PATH)).chain(arguments.operands().take(count).skip(1)) {
                    self.each(paths, |path| Step::Delete { path, recursive: recursive(depth) });
                }
            }
            Outcome::Copy(depth) => {
                let recursive = recursive(depth);
                self.each_pair(given(0, &["src"]), given(1, &["dst"]), |from, to| Step::Copy { from, to, recursive });
            }
            Outcome::Move => {
                self.each_pair(given(0, &["src"]), given(1, &["dst", "target"]), |from, to| Step::Move { from, to });
            }
            Outcome::ChangeFolder => self.each(given(0, PATH), |path| Step::ChangeFolder { path }),
            Outcome::LoadDotenv => {
                self.each(&default_dotenv(), |path| Step::LoadDotenv { path });
                if self.language != Python {
                    return Shape::Record(vec![("parsed".to_owned(), Shape::Environment.into())]).into();
                }
            }
            Outcome::Shell => self.start(&[given(0, &["cmd", "command"])], true, arguments),
            Outcome::Spawn { skip } => {
                let named = ["cmd", "args"].into_iter().filter_map(|name| arguments.option(name));
                let words: Vec<_> = arguments.operands().skip(skip).chain(named).collect();
                // A whole line works only with a shell, which may have been asked for out of sight.
                let is_line = matches!(words.as_slice(), [Value { shape: Shape::Text(lines), .. }] if lines.iter().any(|line| line.contains(' ')));
                self.start(&words, is_line || arguments.is_on("shell"), arguments);
            }
            Outcome::System { operands } => {
                let words: Vec<_> = arguments.operands().take(operands).collect();
                let is_script = matches!(words.as_slice(), [only] if !matches!(only.shape, Shape::List(_)));
                self.start(&words, is_script, arguments);
            }
            Outcome::Print if arguments.option("file").is_none_or(is_terminal) => {
                self.print(Taint::of(arguments.all()))
            }
            Outcome::Dump if arguments.all().any(is_terminal) => self.print(Taint::of(arguments.all())),
            Outcome::Print | Outcome::Dump => {}
            Outcome::Request => return self.connect(arguments),
            Outcome::Download => {
                self.connect(arguments);
                arguments.get(1, &["filename"]).into_iter().for_each(|path| self.write(path));
            }
            Outcome::Socket => {
                self.opens_socket = true;
                return Value::from_origin(Provenance::Download);
            }
            Outcome::Dial => {
                self.opens_socket = true;
                return self.connect(arguments);
            }
            // Methods called `run` or `connect` are everywhere, so these two go by their arguments as well.
            Outcome::DialAddress => {
                if let Some(Value { shape: Shape::List(_), .. }) = arguments.get(0, &[]) {
                    self.connect(arguments);
                }
            }
            Outcome::Query => {
                let statement = arguments.operands().find(|value| value.texts().iter().any(|text| text.contains(' ')));
                statement.into_iter().for_each(|text| self.each(text, |text| Step::Query { text }));
            }
            Outcome::Evaluate => return arguments.positional.first().map_or(unknown, |code| self.evaluate(code)),
            Outcome::DefineFunction => return arguments.positional.last().map_or(unknown, |code| self.evaluate(code)),
        }
        unknown
    }

    fn each(&mut self, value: &Value, action: impl Fn(String) -> Step) {
        self.actions.extend(value.texts().into_iter().map(str::to_owned).map(action));
    }

    fn each_pair(&mut self, sources: &Value, targets: &Value, action: impl Fn(String, String) -> Step) {
        for pair in self.combinations(&[sources.texts(), targets.texts()]) {
            if let Ok([from, to]) = <[String; 2]>::try_from(pair) {
                self.actions.push(action(from, to));
            }
        }
    }

    /// Takes each slot's first alternative, then each slot's second, and so on: they mostly come from one loop.
    fn combinations(&mut self, slots: &[Vec<&str>]) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for index in 0..slots.iter().map(Vec::len).max().unwrap_or(0) {
            let row = slots.iter().map(|slot| slot.get(index).or(slot.last()).copied().unwrap_or(HOLE));
            if !self.afford(row.clone().map(|text| size_of::<String>() + text.len()).sum()) {
                break;
            }
            rows.push(row.map(str::to_owned).collect());
        }
        rows
    }

    fn read(&mut self, paths: &Value) -> Value {
        let mut origin = Provenance::Other;
        for path in paths.texts() {
            if matches!(path, "0" | "-" | "/dev/stdin" | "php://stdin") || paths.taint.origin == Provenance::Stdin {
                origin = origin.min(Provenance::Stdin);
            } else if ["http://", "https://", "ftp://"].iter().any(|scheme| path.starts_with(scheme)) {
                origin = Provenance::Download;
                self.actions.push(Step::Connect { url: path.to_owned() });
            } else {
                self.actions.push(Step::Read { path: path.trim_start_matches("file://").to_owned() });
            }
        }
        Value::from_origin(origin)
    }

    fn write(&mut self, paths: &Value) {
        if !is_terminal(paths) {
            self.each(paths, |path| Step::Write { path });
        }
    }

    fn open(&mut self, paths: &Value, mode: Option<&Value>) -> Value {
        let mode = match mode.map(|mode| (&mode.shape, mode.as_text())) {
            None => "r",
            // What follows a colon is an encoding or a compression.
            Some((_, Some(mode))) if mode != HOLE => mode.split(':').next().unwrap_or(mode),
            Some((Shape::Name(flag), _)) if flag.ends_with("RDONLY") => "r",
            Some(_) => "r+",
        };
        if mode.contains(['w', 'a', 'x', 'c', '+']) {
            self.write(paths);
        }
        if mode.contains('r') || mode.contains("a+") { self.read(paths) } else { Value::default() }
    }

    /// Perl gives the mode before the path, in the same string or in one of its own.
    fn perl_open(&mut self, arguments: &Passed) -> Value {
        let is_mode = |c: char| matches!(c, '<' | '>' | '+' | '|' | ' ');
        let Some(first) = arguments.positional.get(1) else { return Value::default() };
        let mode = first.texts().first().map_or("", |mode| mode.trim());
        let inline = first.map_texts(|text| text.trim_matches(is_mode).to_owned());
        let mut targets: Vec<_> = arguments.positional.iter().skip(2).collect();
        if targets.is_empty() {
            targets.push(&inline);
        }
        let target = targets.first().copied().unwrap_or(&inline);
        match mode {
            _ if mode.starts_with('|') || mode.ends_with('|') => self.start(&targets, targets.len() == 1, arguments),
            _ if mode.starts_with(">&") || mode.starts_with("<&") => {}
            _ if mode.starts_with('>') => self.write(target),
            _ if mode.starts_with('+') => return self.open(target, Some(&Value::text("r+"))),
            _ => return self.read(target),
        }
        Value::default()
    }

    fn start(&mut self, words: &[&Value], through_shell: bool, arguments: &Passed) {
        let mut slots = Vec::new();
        for word in words {
            match &word.shape {
                Shape::List(items) => slots.extend(items.iter().map(Value::texts)),
                _ => slots.push(word.texts()),
            }
        }
        if let Some(script) = arguments.option("input")
            && is_bare_shell(slots.iter().flatten().flat_map(|word| word.split_whitespace()))
        {
            return self.start(&[script], true, &Passed::default());
        }
        let origin = words.first().map_or(Provenance::Other, |word| word.taint.origin);
        let folder = arguments.option("cwd").or(arguments.option("chdir")).filter(|folder| folder.may_be_true());
        let folder = folder.map(|folder| folder.as_text().unwrap_or(HOLE));
        for mut argv in self.combinations(&slots) {
            while argv.pop_if(|word| word.is_empty()).is_some() {}
            if origin <= Provenance::Decoded && argv.first().is_some_and(|program| program == HOLE) {
                self.actions.push(Step::Evaluate { origin });
            }
            self.starts_bare_shell |= is_bare_shell(argv.iter().flat_map(|word| word.split_whitespace()));
            let action = match folder {
                None if through_shell => Step::Shell { script: argv.join(" ") },
                None => Step::Run { argv },
                Some(folder) if self.afford(folder.len()) => {
                    let argv = if through_shell { argv } else { argv.iter().map(|word| quoted(word)).collect() };
                    Step::Shell { script: format!("cd {}; {}", quoted(folder), argv.join(" ")) }
                }
                Some(_) => return,
            };
            self.actions.push(action);
        }
    }

    fn print(&mut self, taint: Taint) {
        self.printed_holes = self.printed_holes.saturating_add(taint.holes);
        self.actions.extend(taint.whole_environment.then_some(Step::PrintEnvironment));
        self.actions.extend(taint.variables.into_iter().map(|name| Step::PrintVariable { name }));
    }

    fn connect(&mut self, arguments: &Passed) -> Value {
        let named = ["url", "hostname", "host", "PeerAddr"].into_iter().filter_map(|name| arguments.option(name));
        // The address may follow a port or an HTTP method.
        let is_prelude = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase());
        let mut candidates = named.chain(arguments.operands()).map(|value| match &value.shape {
            Shape::List(host_and_port) => host_and_port.first().unwrap_or(value),
            _ => value,
        });
        let address = candidates.find(|value| !value.as_text().is_some_and(is_prelude));
        match address {
            Some(address) if address.as_text().is_some_and(|url| url.starts_with("file://")) => {
                return self.read(address);
            }
            Some(address) => self.each(address, |url| Step::Connect { url }),
            None => self.actions.push(Step::Connect { url: "localhost".to_owned() }),
        }
        Value::from_origin(Provenance::Download)
    }

    fn evaluate(&mut self, code: &Value) -> Value {
        let texts = code.texts();
        if texts.iter().any(|text| text.contains(HOLE)) {
            self.actions.push(Step::Evaluate { origin: code.taint.origin });
        }
        Value::any_of(texts.into_iter().map(|text| self.nested(|scanner| scanner.scan(text))).collect())
    }
}

fn is_terminal(stream: &Value) -> bool {
    match &stream.shape {
        Shape::Name(name) => name.ends_with("stdout") || name.ends_with("stderr"),
        _ => matches!(stream.as_text(), Some("1" | "2" | "/dev/stdout" | "/dev/stderr" | "php://stdout")),
    }
}

/// Whether `words` start a shell that takes its commands from standard input.
fn is_bare_shell<'a>(mut words: impl Iterator<Item = &'a str>) -> bool {
    let program = words.next().and_then(|path| path.rsplit('/').next());
    matches!(program, Some("sh" | "bash" | "zsh" | "dash" | "ash" | "ksh"))
        && words.all(|word| matches!(word, "-i" | "-l" | "-p" | "-li" | "-il") || word.contains(['<', '>']))
}

/// Quotes a word for the shell, but leaves it a leading `~/` and a pattern to expand.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "~/*?._-".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let (home, rest) = word.strip_prefix("~/").map_or(("", word), |rest| ("~/", rest));
    format!("{home}'{}'", rest.replace('\'', r"'\''"))
}
