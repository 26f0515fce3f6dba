//! Justfiles. A line that is not understood is noted and passed over, since just's grammar grows with each release.

use std::collections::BTreeMap;

use super::Manifest;
use crate::shell::{self, MAX_NESTING};

#[derive(Clone, Debug, Default)]
pub struct Justfile {
    pub recipes: Vec<Recipe>,
    pub variables: Vec<JustVariable>,
    /// A setting that is only named has no values.
    pub settings: BTreeMap<String, Vec<Formula>>,
    pub aliases: BTreeMap<String, String>,
    pub imports: Vec<String>,
    /// Each with its path, if one is given.
    pub modules: BTreeMap<String, Option<String>>,
    pub has_unread_lines: bool,
}

#[derive(Clone, Debug)]
pub struct JustVariable {
    pub name: String,
    /// A parameter may have none.
    pub value: Option<Formula>,
    pub exported: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub name: String,
    pub attributes: Vec<(String, Vec<Formula>)>,
    pub parameters: Vec<JustVariable>,
    /// The last parameter takes all further arguments.
    pub is_variadic: bool,
    /// The recipes that run before or after it, each with its arguments.
    pub dependencies: Vec<(String, Vec<Formula>)>,
    pub lines: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    Literal(String),
    Name(String),
    Backticks(String),
    Joined(Vec<Formula>),
    /// A function, or `if` or an operator under its own name.
    Apply(String, Vec<Formula>),
}

impl Recipe {
    pub fn attribute(&self, name: &str) -> Option<&[Formula]> {
        self.attributes.iter().find(|(given, _)| given == name).map(|(_, arguments)| arguments.as_slice())
    }
}

impl Manifest for Justfile {
    fn parse(text: &str) -> Self {
        let (mut file, mut reader) = (Self::default(), JustReader { rest: text, depth: 0, brackets: 0 });
        let mut attributes = Vec::new();
        while !reader.rest.is_empty() {
            reader.skip_blanks();
            if reader.eat("\n") || reader.rest.is_empty() {
                continue;
            }
            if reader.item(&mut file, &mut attributes).is_none() {
                file.has_unread_lines = true;
                reader.brackets = 0;
                reader.line();
            }
        }
        file
    }
}

struct JustReader<'t> {
    rest: &'t str,
    depth: usize,
    /// Inside brackets, a line may end anywhere.
    brackets: usize,
}

impl<'t> JustReader<'t> {
    fn skip_blanks(&mut self) {
        loop {
            let rest =
                self.rest.trim_start_matches(|next| matches!(next, ' ' | '\t') || (next == '\n' && self.brackets > 0));
            let rest = rest.strip_prefix("\\\n").unwrap_or(rest);
            let rest = if rest.starts_with('#') { rest.trim_start_matches(|next| next != '\n') } else { rest };
            if std::mem::replace(&mut self.rest, rest).len() == rest.len() {
                return;
            }
        }
    }

    fn sees(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.starts_with(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn line(&mut self) -> &'t str {
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        line
    }

    fn name(&mut self) -> Option<String> {
        self.skip_blanks();
        let is_part = |next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '-');
        let (name, rest) = self.rest.split_at(self.rest.find(|next| !is_part(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        (!name.is_empty()).then(|| name.to_owned())
    }

    /// `name` or `module::name`.
    fn path(&mut self) -> Option<String> {
        let mut path = self.name()?;
        while self.eat("::") {
            path = path + "::" + &self.name()?;
        }
        Some(path)
    }

    fn item(&mut self, file: &mut Justfile, attributes: &mut Vec<(String, Vec<Formula>)>) -> Option<()> {
        if self.eat("[") {
            attributes.extend(self.until("]", Self::attribute)?);
            return Some(());
        }
        let attributes = std::mem::take(attributes);
        self.eat("@");
        let word = self.name()?;
        let after_word = self.rest;
        if self.statement(&word, file).is_some() {
            return Some(());
        }
        self.rest = after_word;
        let mut recipe = Recipe { name: word, attributes, ..Recipe::default() };
        self.header(&mut recipe)?;
        self.line();
        recipe.lines = self.body();
        file.recipes.push(recipe);
        Some(())
    }

    /// Anything but a recipe. A keyword is a good name for a recipe too.
    fn statement(&mut self, word: &str, file: &mut Justfile) -> Option<()> {
        if self.eat(":=") {
            file.variables.push(JustVariable { name: word.to_owned(), value: Some(self.formula()?), exported: false });
            return Some(());
        }
        self.eat("?");
        if word == "import" {
            file.imports.push(self.string()?);
            return Some(());
        }
        let name = self.name()?;
        let path = if word == "mod" { self.string() } else { None };
        match (word, self.eat(":="), self.sees("\n") || self.rest.is_empty()) {
            ("alias", true, _) => _ = file.aliases.insert(name, self.path()?),
            ("export" | "eager", true, _) => {
                file.variables.push(JustVariable { name, value: Some(self.formula()?), exported: word == "export" });
            }
            ("set", true, _) => {
                let values = if self.eat("[") { self.until("]", Self::formula)? } else { vec![self.formula()?] };
                file.settings.insert(name, values);
            }
            ("set", _, true) => _ = file.settings.insert(name, Vec::new()),
            ("mod", _, true) => _ = file.modules.insert(name, path),
            ("unexport", _, true) => {}
            _ => return None,
        }
        Some(())
    }

    fn attribute(&mut self) -> Option<(String, Vec<Formula>)> {
        let name = self.name()?;
        // Of `long="name"`, only the name is kept.
        let argument = |reader: &mut Self| {
            let argument = reader.formula()?;
            if reader.eat("=") { reader.formula().and(Some(argument)) } else { Some(argument) }
        };
        let arguments = match () {
            () if self.eat(":") => vec![self.formula()?],
            () if self.eat("(") => self.until(")", argument)?,
            () => Vec::new(),
        };
        Some((name, arguments))
    }

    fn header(&mut self, recipe: &mut Recipe) -> Option<()> {
        while !self.eat(":") {
            recipe.is_variadic |= self.eat("*") || self.eat("+");
            let (exported, name) = (self.eat("$"), self.name()?);
            let value = if self.eat("=") { Some(self.value()?) } else { None };
            recipe.parameters.push(JustVariable { name, value, exported });
        }
        while !self.sees("\n") && !self.rest.is_empty() {
            _ = self.eat("&&") || self.eat("*");
            let has_arguments = self.eat("(");
            let name = self.path()?;
            let arguments = if has_arguments { self.until(")", Self::formula)? } else { Vec::new() };
            recipe.dependencies.push((name, arguments));
        }
        Some(())
    }

    /// The indented lines that follow, less the first one's indentation.
    fn body(&mut self) -> Vec<Formula> {
        let (mut lines, mut indent) = (Vec::new(), None);
        while self.rest.starts_with([' ', '\t', '\n']) {
            let start = self.rest.trim_start_matches([' ', '\t']);
            if !start.starts_with('\n') {
                let width = self.rest.len() - start.len();
                self.rest = self.rest.get(width.min(*indent.get_or_insert(width))..).unwrap_or(start);
            }
            if indent.is_some() { lines.push(self.interpolated()) } else { _ = self.line() }
        }
        lines
    }

    /// The rest of the line, with the formulas in its `{{…}}`.
    fn interpolated(&mut self) -> Formula {
        let mut parts = Vec::new();
        loop {
            let (text, rest) = self.rest.split_at(self.rest.find(['{', '\n']).unwrap_or(self.rest.len()));
            parts.push(Formula::Literal(text.to_owned()));
            self.rest = rest;
            let Some(token) = ["{{{{", "{{", "{"].into_iter().find(|token| rest.starts_with(token)) else {
                self.line();
                return Formula::Joined(parts);
            };
            self.eat(token);
            parts.push(match token {
                "{{{{" => Formula::Literal("{{".into()),
                "{" => Formula::Literal("{".into()),
                _ => self.until("}}", Self::formula).map_or_else(|| Formula::Name(String::new()), Formula::Joined),
            });
        }
    }

    /// Items up to and past `close`, with or without commas between them.
    fn until<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.brackets += 1;
        let mut items = Some(Vec::new());
        while let Some(so_far) = items.as_mut().filter(|_| !self.eat(close)) {
            match item(self) {
                Some(next) => so_far.push(next),
                None => items = None,
            }
            self.eat(",");
        }
        self.brackets -= 1;
        items
    }

    fn formula(&mut self) -> Option<Formula> {
        self.operation(&[&["||"], &["&&"], &["==", "!=", "=~", "!~"]])
    }

    /// The operators of `levels`, loosest first, between runs of `+` and `/`.
    fn operation(&mut self, levels: &[&[&str]]) -> Option<Formula> {
        let Some((operators, tighter)) = levels.split_first() else { return self.concatenation() };
        let mut operands = vec![self.operation(tighter)?];
        let Some(operator) = operators.iter().find(|operator| self.sees(operator)) else { return operands.pop() };
        while self.eat(operator) {
            operands.push(self.operation(tighter)?);
        }
        Some(Formula::Apply((*operator).to_owned(), operands))
    }

    fn concatenation(&mut self) -> Option<Formula> {
        let mut parts = if self.sees("/") { Vec::new() } else { vec![self.value()?] };
        while let Some(operator) = ["++", "+", "/"].into_iter().find(|operator| self.eat(operator)) {
            parts.extend((operator == "/").then(|| Formula::Literal("/".into())));
            parts.push(self.value()?);
        }
        if parts.len() == 1 { parts.pop() } else { Some(Formula::Joined(parts)) }
    }

    fn value(&mut self) -> Option<Formula> {
        self.depth += 1;
        let value = if self.depth > MAX_NESTING { None } else { self.operand() };
        self.depth -= 1;
        value
    }

    fn operand(&mut self) -> Option<Formula> {
        if self.eat("(") {
            return self.until(")", Self::formula).map(Formula::Joined);
        }
        if self.eat("[") {
            return Some(Formula::Apply("list".into(), self.until("]", Self::formula)?));
        }
        if self.sees("`") {
            return self.quoted().map(Formula::Backticks);
        }
        if let Some(text) = self.string() {
            return Some(Formula::Literal(text));
        }
        let name = self.name()?;
        match &*name {
            "if" => self.conditional(),
            "x" | "f" if self.rest.starts_with(['"', '\'']) => {
                let text = self.string()?;
                let mut inside = JustReader { rest: &text, depth: self.depth, brackets: 0 };
                Some(if name == "f" {
                    inside.interpolated()
                } else {
                    Formula::Apply(name, vec![Formula::Literal(text)])
                })
            }
            _ if self.rest.starts_with('(') && self.eat("(") => {
                Some(Formula::Apply(name, self.until(")", Self::formula)?))
            }
            _ => Some(Formula::Name(name)),
        }
    }

    fn conditional(&mut self) -> Option<Formula> {
        let block = |reader: &mut Self| reader.eat("{").then(|| reader.until("}", Self::formula))?.map(Formula::Joined);
        let mut parts = vec![self.formula()?, block(self)?];
        if self.eat("else") {
            parts.push(if self.sees("{") { block(self)? } else { self.value()? });
        }
        Some(Formula::Apply("if".into(), parts))
    }

    fn string(&mut self) -> Option<String> {
        let has_escapes = self.sees("\"");
        let text = (has_escapes || self.sees("'")).then(|| self.quoted())??;
        Some(if has_escapes { shell::unescape(&text) } else { text })
    }

    /// What is between one or three of the quotes ahead.
    fn quoted(&mut self) -> Option<String> {
        let quote = ["```", "'''", "\"\"\"", "`", "'", "\""].into_iter().find(|quote| self.rest.starts_with(quote))?;
        let inside = self.rest.get(quote.len()..)?;
        let is_escaped = |at: usize| {
            quote.starts_with('"') && inside.bytes().take(at).rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
        };
        let (end, _) = inside.match_indices(quote).find(|&(at, _)| !is_escaped(at))?;
        self.rest = inside.get(end + quote.len()..)?;
        let text = inside.get(..end)?;
        Some(if quote.len() == 3 { text.trim() } else { text }.to_owned())
    }
}
