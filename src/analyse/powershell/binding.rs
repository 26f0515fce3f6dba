//! Arguments to parameters, for cmdlets and functions alike.

use crate::analyse::state::PsValue;
use crate::model::text::Text;
use crate::shell::Span;

/// The parameters that every cmdlet has. Each is its name, then its aliases.
const COMMON_VALUES: &str = "erroraction|ea warningaction|wa informationaction|infa progressaction|proga \
                             errorvariable|ev warningvariable|wv informationvariable|iv outvariable|ov outbuffer|ob \
                             pipelinevariable|pv";
const COMMON_SWITCHES: &str = "verbose|vb debug|db whatif|wi confirm|cf";

/// An argument that has been evaluated.
#[derive(Clone)]
pub struct Given {
    /// As it was written, without the dash.
    pub name: Option<String>,
    pub value: Option<PsValue>,
    /// It had no quotes, so a program may take it for a wildcard.
    pub is_bare: bool,
    pub span: Span,
}

impl Given {
    pub fn of(value: PsValue) -> Self {
        Self { name: None, value: Some(value), is_bare: false, span: Span::default() }
    }

    /// An argument of a script that comes as text, from another process.
    pub fn from_word(word: Text) -> Self {
        let Some(option) = word.strip_prefix('-').filter(|option| option.starts_with(char::is_alphabetic)) else {
            return Self::of(word.into());
        };
        let (name, value) = option.split_once(':').map_or((option, None), |(name, value)| (name, Some(value)));
        let value = value.map(|value| match &*value.to_lowercase() {
            "$true" => PsValue::truth(Some(true)),
            "$false" => PsValue::truth(Some(false)),
            _ => word.with(value).into(),
        });
        Self { name: Some(name.to_owned()), value, is_bare: false, span: word.span }
    }

    /// The words that stand for it on a command line.
    pub fn words(&self) -> Vec<Text> {
        let texts = self.value.as_ref().map(PsValue::texts).unwrap_or_default();
        let mut words = match (&self.name, &self.value) {
            (None, _) => texts,
            (Some(name), None) => vec![format!("-{name}").into()],
            (Some(name), Some(PsValue::Truth(exit))) => vec![format!("-{name}:${}", exit.success.is_some()).into()],
            (Some(name), Some(_)) => {
                let value = Text::join(&texts, ",");
                vec![value.with(format!("-{name}:{}", &*value))]
            }
        };
        words.iter_mut().for_each(|word| word.span = self.span);
        words
    }
}

#[derive(Default)]
pub struct Bound<'p> {
    pub named: Vec<(&'p str, PsValue)>,
    /// What no parameter took.
    pub rest: Vec<PsValue>,
    pub has_unknown_name: bool,
}

/// Each of `parameters` is a name with its aliases, and whether it is a switch.
pub fn bind<'p>(
    arguments: Vec<Given>,
    parameters: impl Iterator<Item = (&'p str, bool)> + Clone,
    positions: impl Iterator<Item = &'p str>,
) -> Bound<'p> {
    let (mut bound, mut unnamed) = (Bound::default(), Vec::new());
    let mut arguments = arguments.into_iter().peekable();
    while let Some(Given { name, value, .. }) = arguments.next() {
        let Some(name) = name else {
            unnamed.extend(value);
            continue;
        };
        let Some((full_name, is_switch)) = find(&name.to_lowercase(), parameters.clone()) else {
            bound.has_unknown_name = true;
            bound.rest.push(format!("-{name}").into());
            unnamed.extend(value.filter(|value| !matches!(value, PsValue::Truth(_))));
            continue;
        };
        let value = match value {
            None if is_switch => Some(PsValue::truth(Some(true))),
            None => arguments.next_if(|next| next.name.is_none()).and_then(|next| next.value),
            attached => attached,
        };
        bound.named.extend(value.map(|value| (full_name, value)));
    }
    let mut unnamed = unnamed.into_iter();
    for position in positions {
        // Where a path is given literally, the next word is for the next position.
        let takes_source = position.ends_with("path") && position != "destinationpath";
        if !bound.named.iter().any(|&(name, _)| name == position || (name == "literalpath" && takes_source)) {
            bound.named.extend(unnamed.next().map(|value| (position, value)));
        }
    }
    bound.rest.extend(unnamed);
    bound
}

/// The parameter that a name stands for, in full or cut short. PowerShell refuses one that could be two; here the
/// first is taken, so that what the author meant is judged.
fn find<'p>(name: &str, own: impl Iterator<Item = (&'p str, bool)> + Clone) -> Option<(&'p str, bool)> {
    let mut all = own.chain(declared(COMMON_SWITCHES, COMMON_VALUES));
    let exact = all.clone().find(|(names, _)| names.split('|').any(|alias| alias == name));
    let found = exact.or_else(|| all.find(|(names, _)| names.split('|').any(|alias| alias.starts_with(name))));
    found.and_then(|(names, is_switch)| Some((names.split('|').next()?, is_switch)))
}

/// Parameters from lists of names.
pub fn declared<'p>(switches: &'p str, values: &'p str) -> impl Iterator<Item = (&'p str, bool)> + Clone {
    let switches = switches.split_ascii_whitespace().map(|names| (names, true));
    switches.chain(values.split_ascii_whitespace().map(|names| (names, false)))
}
