//! What is known of a value.

use std::collections::BTreeMap;

use crate::code::{HOLE, Provenance};

/// The most alternatives that a text, or items that a list, keeps. A hole stands for the rest.
pub const MAX_WIDTH: usize = 256;
const MAX_FILLED_CELLS: usize = 1024;

#[derive(Clone, Default)]
pub struct Value {
    pub shape: Shape,
    pub taint: Taint,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Unknown,
    /// One of these strings.
    Text(Vec<String>),
    /// A path object, whose `replace` or `open` means something else than a string's.
    Path(Vec<String>),
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
    /// Something that the program did not define, by its dotted name: `os.path`.
    Name(String),
    /// A function written in place. The value's taint is that of its result.
    Callback,
    Regex,
    Environment,
    /// The name of each environment variable in turn.
    EachVariableName,
}

/// What went into a value.
#[derive(Clone, Default)]
pub struct Taint {
    /// The environment variables that printing it would show.
    pub variables: Vec<String>,
    pub whole_environment: bool,
    /// How many of the source's own holes.
    pub holes: usize,
    /// The number of the latest folder listing that it takes a name from; 0 for none.
    pub listing: usize,
    pub origin: Provenance,
}

impl Taint {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut all = Self::default();
        for Value { taint, .. } in values {
            all.variables.extend_from_slice(&taint.variables);
            all.whole_environment |= taint.whole_environment;
            all.holes = all.holes.saturating_add(taint.holes);
            all.listing = all.listing.max(taint.listing);
            all.origin = all.origin.min(taint.origin);
        }
        all.variables.sort_unstable();
        all.variables.dedup();
        all
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        let taint = match &shape {
            Shape::List(items) => Taint::of(items),
            Shape::Record(fields) => Taint::of(fields.iter().map(|(_, value)| value)),
            Shape::Environment => Taint { whole_environment: true, ..Taint::default() },
            _ => Taint::default(),
        };
        Self { shape, taint }
    }
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Shape::Text(vec![text.into()]).into()
    }

    /// A string as it stands in the source.
    pub fn literal(text: &str) -> Self {
        Self { taint: Taint { holes: text.matches(HOLE).count(), ..Taint::default() }, ..Self::text(text) }
    }

    pub fn list(mut items: Vec<Self>) -> Self {
        if items.len() > MAX_WIDTH {
            let rest = Self::tainted(Taint::of(&items.split_off(MAX_WIDTH)));
            items.push(rest);
        }
        Shape::List(items).into()
    }

    pub fn tainted(taint: Taint) -> Self {
        Self { shape: Shape::Unknown, taint }
    }

    pub fn from_origin(origin: Provenance) -> Self {
        Self::tainted(Taint { origin, ..Taint::default() })
    }

    /// A value that may be any of `options`.
    pub fn any_of(options: Vec<Self>) -> Self {
        let mut value = Self::each_of(options);
        if let Shape::Text(texts) | Shape::Path(texts) = &mut value.shape {
            texts.dedup();
        }
        value
    }

    /// The same with repeats kept, so that it stays in step with the other columns of its table.
    pub fn each_of(mut options: Vec<Self>) -> Self {
        if options.len() <= 1 {
            return options.pop().unwrap_or_default();
        }
        let taint = Taint::of(&options);
        if options.iter().all(|option| matches!(option.shape, Shape::List(_))) {
            // Rows keep their columns, for `for old, new in [('a', 'b'), ('c', 'd')]`. Empty text fills a short row.
            let mut rows: Vec<_> = options.into_iter().map(|row| row.into_items().into_iter()).collect();
            let width = rows.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
            let filler = (rows.len() * width <= MAX_FILLED_CELLS).then(|| Self::text(""));
            let mut column = || rows.iter_mut().filter_map(|row| row.next().or_else(|| filler.clone())).collect();
            return Self::list((0..width).map(|_| Self::each_of(column())).collect());
        }
        if options.iter().all(|option| matches!(option.shape, Shape::Record(_))) {
            let mut columns = BTreeMap::<_, Vec<_>>::new();
            for option in options {
                let Shape::Record(fields) = option.shape else { continue };
                fields.into_iter().for_each(|(key, value)| columns.entry(key).or_default().push(value));
            }
            return Shape::Record(columns.into_iter().map(|(key, values)| (key, Self::each_of(values))).collect())
                .into();
        }
        let texts = capped(options.iter().flat_map(Self::texts).map(str::to_owned));
        let shape = if options.iter().any(Self::is_path) { Shape::Path(texts) } else { Shape::Text(texts) };
        Self { shape, taint }
    }

    /// The strings that this may be, or that it lists.
    pub fn texts(&self) -> Vec<&str> {
        match &self.shape {
            Shape::Text(texts) | Shape::Path(texts) => texts.iter().map(String::as_str).collect(),
            Shape::List(items) => items.iter().flat_map(Self::texts).collect(),
            _ => vec![HOLE],
        }
    }

    /// The string that this is, if there is just one.
    pub fn as_text(&self) -> Option<&str> {
        match &self.shape {
            Shape::Text(texts) | Shape::Path(texts) if texts.len() == 1 => texts.first().map(String::as_str),
            _ => None,
        }
    }

    pub fn map_texts(&self, change: impl Fn(&str) -> String) -> Self {
        let texts = capped(self.texts().into_iter().map(change));
        let shape = if self.is_path() { Shape::Path(texts) } else { Shape::Text(texts) };
        Self { shape, taint: self.taint.clone() }
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.shape, Shape::Record(fields) if fields.is_empty())
    }

    pub fn is_path(&self) -> bool {
        matches!(self.shape, Shape::Path(_))
    }

    pub fn into_path(self) -> Self {
        Self { shape: Shape::Path(capped(self.texts().into_iter().map(str::to_owned))), taint: self.taint }
    }

    /// Whether an option with this value may be on.
    pub fn may_be_true(&self) -> bool {
        !matches!(&self.shape, Shape::Name(name) if name.eq_ignore_ascii_case("false") || name == "None")
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Shape::Record(fields) = &self.shape else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// A list of what `entry` makes of each key and value, if this is a record with any.
    pub fn entries(&self, entry: impl Fn(Self, Self) -> Self) -> Option<Self> {
        let Shape::Record(fields) = &self.shape else { return None };
        let key = |key: &String| if key.is_empty() { Self::default() } else { Self::text(key) };
        (!fields.is_empty())
            .then(|| Self::list(fields.iter().map(|(name, value)| entry(key(name), value.clone())).collect()))
    }

    /// A list's items. Any other value is its own only item.
    pub fn into_items(self) -> Vec<Self> {
        match self.shape {
            Shape::List(items) => items,
            _ => vec![self],
        }
    }

    /// What a loop over this is given.
    pub fn into_element(self) -> Self {
        match self.shape {
            Shape::Environment => Shape::EachVariableName.into(),
            Shape::Record(_) if let Some(keys) = self.entries(|key, _| key) => {
                Self { taint: self.taint, ..keys.into_element() }
            }
            _ => Self::any_of(self.into_items()),
        }
    }

    /// Roughly the bytes that a copy takes.
    pub fn weight(&self) -> usize {
        let strings = |texts: &[String]| texts.iter().map(|text| size_of::<String>() + text.len()).sum::<usize>();
        let content = match &self.shape {
            Shape::Text(texts) | Shape::Path(texts) => strings(texts),
            Shape::List(items) => items.iter().map(Self::weight).sum(),
            Shape::Record(fields) => fields.iter().map(|(key, value)| key.len() + value.weight()).sum(),
            Shape::Name(name) => name.len(),
            _ => 0,
        };
        size_of::<Shape>() + content + strings(&self.taint.variables)
    }

    pub fn depth(&self) -> usize {
        let inner = match &self.shape {
            Shape::List(items) => items.iter().map(Self::depth).max(),
            Shape::Record(fields) => fields.iter().map(|(_, value)| value.depth()).max(),
            _ => None,
        };
        inner.map_or(0, |depth| depth + 1)
    }
}

/// Collects alternatives, up to [`MAX_WIDTH`].
pub fn capped(mut texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept: Vec<_> = texts.by_ref().take(MAX_WIDTH).collect();
    if texts.next().is_some() || kept.is_empty() {
        kept.push(HOLE.to_owned());
    }
    kept
}

/// A call's arguments.
#[derive(Clone, Default)]
pub struct Passed {
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

impl Passed {
    pub fn of(value: Value) -> Self {
        Self { positional: vec![value], named: Vec::new() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    /// The positional arguments that are neither options nor callbacks.
    pub fn operands(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().filter(|value| !matches!(value.shape, Shape::Record(_) | Shape::Callback))
    }

    /// A keyword argument, or a field of an options object.
    pub fn option(&self, name: &str) -> Option<&Value> {
        let keyword = self.named.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        keyword.or_else(|| self.positional.iter().find_map(|value| value.field(name)))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.option(name).is_some_and(Value::may_be_true)
    }

    /// An argument that may be given by position or under one of `names`.
    pub fn get(&self, position: usize, names: &[&str]) -> Option<&Value> {
        self.operands().nth(position).or_else(|| names.iter().find_map(|name| self.option(name)))
    }
}
