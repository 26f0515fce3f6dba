//! A call's arguments.

use super::heap::{Heap, Nature};
use super::tree::Name;
use super::value::{Shape, Value};

#[derive(Clone, Debug, Default)]
pub struct Passed {
    pub positional: Vec<Value>,
    pub named: Vec<(Name, Value)>,
    /// What a parameter gets that has no argument, if the call may have more than these.
    pub others: Option<Value>,
}

impl Passed {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: values.into_iter().collect(), ..Self::default() }
    }

    /// The arguments of a call that is out of sight.
    pub fn any(value: Value) -> Self {
        Self { others: Some(value), ..Self::default() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value)).chain(&self.others)
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    /// A positional argument, which is unknown if there is none.
    pub fn at(&self, position: usize) -> Value {
        self.positional.get(position).cloned().unwrap_or_default()
    }

    pub fn without_first(&self) -> Self {
        Self { positional: self.positional.iter().skip(1).cloned().collect(), ..self.clone() }
    }

    pub fn with_first(mut self, first: Value) -> Self {
        self.positional.insert(0, first);
        self
    }

    pub fn callback(&self) -> Option<&Value> {
        self.positional.iter().find(|value| value.is_function())
    }

    /// The positional arguments that are neither options nor callbacks.
    pub fn operands<'p>(&'p self, heap: &Heap) -> Vec<&'p Value> {
        let is_options =
            |value: &Value| matches!(value.shape, Shape::Object(id) if heap.fields(id).nature == Nature::Record);
        self.positional.iter().filter(|value| !value.is_function() && !value.usable().all(is_options)).collect()
    }

    /// A keyword argument or a field of an options object, under any of `names`.
    pub fn option(&self, heap: &Heap, names: &str) -> Option<Value> {
        let find = |name: &str| {
            let keyword = self.named.iter().rfind(|(key, _)| &**key == name).map(|(_, value)| value);
            let field = |value: &Value| if let Shape::Object(id) = value.shape { heap.get(id, name) } else { None };
            keyword.or_else(|| self.positional.iter().flat_map(Value::usable).find_map(field))
        };
        names.split(' ').filter_map(find).find(|value| !matches!(value.shape, Shape::Nothing)).cloned()
    }

    pub fn may_be_on(&self, heap: &Heap, names: &str) -> bool {
        self.option(heap, names).is_some_and(|value| !matches!(value.shape, Shape::Bool(false) | Shape::Number(0)))
    }

    /// An argument that may be given by position or under one of `names`.
    pub fn get(&self, heap: &Heap, position: usize, names: &str) -> Option<Value> {
        let operand = self.operands(heap).get(position).copied().filter(|value| !matches!(value.shape, Shape::Nothing));
        operand.cloned().or_else(|| self.option(heap, names))
    }
}
