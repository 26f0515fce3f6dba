//! Words to arguments: braces, tildes, substitutions, splitting and globs.

use super::braces::{self, Atom};
use super::conditions;
use super::scope::Key;
use super::streams::Stream;
use super::walker::Walker;
use crate::model::rule::Rule;
use crate::model::text::{Flow, Layout, Text, Wildcard};
use crate::paths::{self, HOLE, Pattern};
use crate::programs::Shell;
use crate::shell::{CommandKind, List, Part, Redirect, RedirectKind, Script, Span, Word};
use crate::support::budget::Cost;

pub const BLANKS: &str = " \t\n";

/// The arguments that a word has given so far.
pub struct ExpandedWords {
    done: Vec<ExpandedWord>,
    current: ExpandedWord,
    span: Span,
    /// `IFS`, if the command has set it.
    separators: Option<String>,
}

#[derive(Default)]
struct ExpandedWord {
    text: Text,
    /// Where `text` has quoted characters that would otherwise be special in a glob.
    quoted: Vec<std::ops::Range<usize>>,
    may_glob: bool,
    /// A field is there, even if empty, once it has had quotes.
    exists: bool,
}

/// How the result of an expansion is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Splitting {
    /// Split at blanks, and open to globs.
    Split,
    /// Open to globs but not split.
    Whole,
    Quoted,
}

impl ExpandedWord {
    fn pattern(&self) -> Text {
        let (mut pattern, mut at) = (String::new(), 0);
        for range in &self.quoted {
            pattern.push_str(self.text.get(at..range.start).unwrap_or_default());
            pattern.push_str(&Pattern::escape(self.text.get(range.clone()).unwrap_or_default()));
            at = range.end;
        }
        self.text.with(pattern + self.text.get(at..).unwrap_or_default())
    }
}

impl ExpandedWords {
    fn new(span: Span) -> Self {
        Self { done: Vec::new(), current: ExpandedWord::default(), span, separators: None }
    }

    fn push_str(&mut self, text: &str, mode: Splitting) {
        let (field, special) = (&mut self.current, text.contains(['*', '?', '[', '(', '\\', '|', ')']));
        if special && mode == Splitting::Quoted {
            field.quoted.push(field.text.len()..field.text.len() + text.len());
        }
        field.may_glob |= special && mode != Splitting::Quoted;
        field.exists |= mode == Splitting::Quoted || !text.is_empty();
        if field.text.wildcard == Wildcard::Everything && !text.trim_start_matches('/').is_empty() {
            field.text.wildcard = Wildcard::Match;
        }
        field.text.known.push_str(text);
    }

    pub fn push(&mut self, text: &Text, mode: Splitting) {
        let separators = self.separators.clone();
        let splits = |next: char| mode == Splitting::Split && separators.as_deref().unwrap_or(BLANKS).contains(next);
        for (index, piece) in text.split(splits).enumerate() {
            if index > 0 {
                self.end_field();
            }
            self.push_str(piece, mode);
            self.current.text.flow.absorb(&text.flow);
            if mode == Splitting::Split && text.flow.layout == Layout::Kept {
                self.current.text.flow.layout = Layout::Lost;
            }
            if text.wildcard != Wildcard::No {
                self.current.text.wildcard = text.wildcard;
            }
        }
    }

    pub fn end_field(&mut self) {
        let mut field = std::mem::take(&mut self.current);
        field.text.span = self.span;
        self.done.extend(field.exists.then_some(field));
    }

    fn finish(mut self) -> Vec<ExpandedWord> {
        self.end_field();
        self.done
    }
}

impl Walker<'_> {
    pub fn expand(&mut self, word: &Word) -> Vec<Text> {
        if let Some(plain) = word.bare().filter(|bare| !bare.contains(['*', '?', '[', '(', '{', '~', HOLE])) {
            return vec![Text { span: word.span, ..plain.into() }];
        }
        let separators = self.assigned("IFS").filter(Text::is_known).map(|separators| separators.known);
        let mut fields = ExpandedWords { separators, ..ExpandedWords::new(word.span) };
        if word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
            self.push_braced(&word.parts, &mut fields);
        } else {
            self.push_parts(&word.parts, &mut fields, Splitting::Split);
        }
        let qualifiers = if let Some(Part::Qualifiers(letters)) = word.parts.last() { Some(letters) } else { None };
        let mut arguments = Vec::new();
        for field in fields.finish() {
            if field.may_glob && !self.scope.holds(&Key::Option("noglob")) {
                let cwd = self.cwd();
                let with_hidden = self.scope.may_hold(&Key::Option("dotglob"))
                    || self.assigned("GLOBIGNORE").is_some()
                    || qualifiers.is_some_and(|letters| letters.contains('D'));
                arguments.extend(self.trace.expand_glob(&cwd, &field.pattern(), with_hidden));
            } else if self.pay(Cost::Word, 1) {
                arguments.push(field.text);
            }
        }
        match qualifiers {
            Some(qualifiers) => super::zsh::qualified(self, arguments, qualifiers),
            None => arguments,
        }
    }

    /// Expands text that stays one word: a value, a heredoc's body, the subject of a `case`.
    pub fn expand_joined(&mut self, parts: &[Part], span: Span) -> Text {
        let mut fields = self.expand_unsplit(parts, span);
        if fields.len() == 1 { fields.remove(0).text } else { Text::join(fields.iter().map(|field| &field.text), " ") }
    }

    pub fn expand_pattern(&mut self, parts: &[Part], span: Span) -> Text {
        Text::join(&self.expand_unsplit(parts, span).iter().map(ExpandedWord::pattern).collect::<Vec<_>>(), " ")
    }

    fn expand_unsplit(&mut self, parts: &[Part], span: Span) -> Vec<ExpandedWord> {
        let mut fields = ExpandedWords::new(span);
        self.push_parts(parts, &mut fields, Splitting::Whole);
        fields.finish()
    }

    fn push_braced(&mut self, parts: &[Part], fields: &mut ExpandedWords) {
        let size = parts.iter().map(|part| if let Part::Bare(text) = part { text.len() } else { 1 }).sum::<usize>();
        let Some(words) =
            self.pay(Cost::CopiedByte, size * size_of::<Atom<'_>>()).then(|| braces::expand(parts)).flatten()
        else {
            return self.unknown(
                Rule::UnknownLimit,
                format!("braces that give more than {} words", braces::MAX_WORDS),
                fields.span,
            );
        };
        self.pay(Cost::CopiedByte, words.iter().map(Vec::len).sum());
        for atoms in words {
            for (index, run) in
                atoms.chunk_by(|one, other| matches!((one, other), (Atom::Char(_), Atom::Char(_)))).enumerate()
            {
                match run {
                    [Atom::Part(part)] => self.push_part(part, fields, Splitting::Split),
                    chars => {
                        let text: String = chars
                            .iter()
                            .filter_map(|atom| if let Atom::Char(next) = atom { Some(next) } else { None })
                            .collect();
                        self.push_bare(&text, index == 0, fields);
                    }
                }
            }
            fields.end_field();
        }
    }

    pub fn push_parts(&mut self, parts: &[Part], fields: &mut ExpandedWords, mode: Splitting) {
        for (index, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) if mode != Splitting::Quoted => {
                    // A tilde also counts right after the `=` of a word such as `if=~/file`.
                    let after_equals = matches!(parts.get(index.wrapping_sub(1)), Some(Part::Bare(_)));
                    self.push_bare(text, index == 0 || after_equals, fields);
                }
                part => self.push_part(part, fields, mode),
            }
        }
    }

    fn push_bare(&mut self, text: &str, at_start: bool, fields: &mut ExpandedWords) {
        let Some(named) = text.strip_prefix('~').filter(|_| at_start) else {
            return self.push_literal(text, fields, Splitting::Whole);
        };
        let (user, rest) = named.split_at(named.find('/').unwrap_or(named.len()));
        let home = self
            .lookup(
                match user {
                    "+" => "PWD",
                    "-" => "OLDPWD",
                    _ => "HOME",
                },
                fields.span,
            )
            .values;
        let home = Text::join(&home, "");
        let folder = match user {
            "" | "+" | "-" => home,
            _ if paths::file_name(&home) == user => home,
            "root" => "/root".into(),
            _ => format!("/home/{user}").into(),
        };
        fields.push(&folder, Splitting::Quoted);
        self.push_literal(rest, fields, Splitting::Whole);
    }

    fn push_literal(&mut self, text: &str, fields: &mut ExpandedWords, mode: Splitting) {
        self.pay(Cost::CopiedByte, text.len());
        fields.push_str(text, mode);
        if text.contains(HOLE) {
            fields.current.text.flow.absorb(&self.holes);
        }
    }

    fn push_part(&mut self, part: &Part, fields: &mut ExpandedWords, mode: Splitting) {
        let span = fields.span;
        match part {
            Part::Bare(text) | Part::Quoted(text) => self.push_literal(text, fields, Splitting::Quoted),
            Part::DoubleQuoted(parts) if parts.is_empty() => fields.push_str("", Splitting::Quoted),
            Part::DoubleQuoted(parts) => self.push_parts(parts, fields, Splitting::Quoted),
            Part::Parameter(parameter) => self.push_parameter(parameter, fields, mode, span),
            Part::Command(script) => fields.push(&self.substitute(script), mode),
            Part::Process { list, writable } => {
                fields.push(&self.substitute_process(list, *writable), Splitting::Quoted)
            }
            Part::Arithmetic(parts) => fields.push(&self.arithmetic(parts, span), Splitting::Quoted),
            Part::Qualifiers(_) => {}
            Part::Array(words) => words
                .iter()
                .flat_map(|word| self.expand(word))
                .for_each(|element| fields.push(&element, Splitting::Quoted)),
        }
    }

    /// The result is a number, which carries nothing of what it was worked out from.
    pub fn arithmetic(&mut self, parts: &[Part], span: Span) -> Text {
        let expression = self.expand_joined(parts, span);
        self.calculate(&expression)
    }

    pub fn calculate(&mut self, expression: &Text) -> Text {
        let index = expression.contains("OPTIND").then(|| self.assigned("OPTIND")).flatten();
        let counted = index.map(|index| expression.replace("OPTIND", &index));
        if let Some(value) = conditions::calculate(counted.as_deref().unwrap_or(expression)) {
            return value.to_string().into();
        }
        let words = expression.split(|next: char| !(next.is_ascii_alphanumeric() || next == '_'));
        let uncompared =
            ["==", "!=", "<=", ">="].iter().fold(expression.known.clone(), |rest, sign| rest.replace(sign, ""));
        if uncompared.contains('=') || ["++", "--", "<<=", ">>="].iter().any(|sign| expression.contains(sign)) {
            for name in words.filter(|word| crate::shell::is_name(word)) {
                if self.trace.disk.budget.is_spent() {
                    break;
                }
                self.assign(name, vec![Text::unknown()]);
            }
        }
        Text::unknown()
    }

    fn substitute(&mut self, script: &Script) -> Text {
        let pipe = self.capture(|walker| {
            walker.subshell(|walker| match lone_input(&script.list) {
                // `$(<file)` is `$(cat file)`.
                Some(redirect) => {
                    walker.redirect(redirect);
                    walker.write_to(1, walker.streams.input());
                    super::walker::Exit::EITHER
                }
                None => walker.script(script),
            });
        });
        let writes = pipe.writes.borrow();
        let chosen = (pipe.uncertain.get() && writes.len() < 8)
            .then(|| writes.get(self.choose(writes.len())).cloned())
            .flatten();
        let mut output = chosen.unwrap_or_else(|| pipe.content());
        output.known.truncate(output.trim_end_matches('\n').len());
        output
    }

    fn substitute_process(&mut self, list: &List, writable: bool) -> Text {
        let path = format!("/dev/fd/{}", 1000 + self.trace.effects.len());
        if !writable {
            let pipe = self.capture(|walker| _ = walker.subshell(|walker| walker.list(list)));
            self.trace.fill(&path, &pipe.content(), false);
            return path.into();
        }
        // What will be written is not known yet, so it is taken to be all that has been read, and to be shown.
        let input = Text { flow: Flow { deferred: None, ..self.streams.input().flow }, ..Text::unknown() };
        self.subshell(|walker| {
            walker.streams.open(0, Stream::reading(input));
            walker.list(list)
        });
        "/dev/stdout".into()
    }
}

fn lone_input(list: &List) -> Option<&Redirect> {
    let [chain] = list.as_slice() else { return None };
    let [command] = chain.first.commands.as_slice() else { return None };
    match (&command.kind, command.redirects.as_slice()) {
        (CommandKind::Simple { assignments, words }, [redirect @ Redirect { kind: RedirectKind::Read(_), .. }]) => {
            (assignments.is_empty() && words.is_empty() && chain.rest.is_empty()).then_some(redirect)
        }
        _ => None,
    }
}
