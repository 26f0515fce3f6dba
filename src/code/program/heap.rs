//! A program's scopes, objects and lists, and the means to try a branch and take it back.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::tree::Name;
use super::value::{Shape, Taint, Value};

/// Ids are given in order, so a smaller one is of something older.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HolderId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ListId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nature {
    /// A dictionary or a plain object: what it lacks is surely missing.
    #[default]
    Record,
    Scope,
    Module,
    Class,
    Instance,
}

#[derive(Debug, Default)]
pub struct Holder {
    pub nature: Nature,
    /// All that was put under keys that are not known is under the key of one hole.
    pub values: IndexMap<Name, Value, FxBuildHasher>,
    /// The scope around this one.
    pub outer: Option<HolderId>,
    /// Where else its fields come from: its class, a module opened into it, something unknown spread into it.
    pub bases: Vec<Value>,
    pub key_taint: Taint,
}

#[derive(Clone, Debug, Default)]
pub struct ListItems {
    pub values: Vec<Value>,
    /// Otherwise the values only say what the items may be, and not how many there are or in which order.
    pub is_exact: bool,
}

pub type Writes = IndexMap<(HolderId, Name), Value, FxBuildHasher>;

/// Where a branch began. What is made after that needs no taking back.
#[derive(Clone, Copy, Default)]
pub struct Fork {
    trail: usize,
    fields: HolderId,
    lists: ListId,
}

#[derive(Default)]
pub struct Heap {
    fields: Vec<Holder>,
    lists: Vec<ListItems>,
    /// The old values of the fields that open branches have set.
    trail: Vec<(HolderId, Name, Option<Value>)>,
    fork: Fork,
    no_fields: Holder,
    no_items: ListItems,
}

impl Heap {
    pub fn add(&mut self, nature: Nature, outer: Option<HolderId>) -> HolderId {
        self.fields.push(Holder { nature, outer, ..Holder::default() });
        HolderId(self.fields.len() - 1)
    }

    pub fn record<'k>(&mut self, fields: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
        let id = self.add(Nature::Record, None);
        fields.into_iter().for_each(|(name, value)| self.set(id, name.into(), value));
        Shape::Object(id).into()
    }

    pub fn fields(&self, id: HolderId) -> &Holder {
        self.fields.get(id.0).unwrap_or(&self.no_fields)
    }

    /// For changes that only add possibilities, which no branch takes back.
    pub fn fields_mut(&mut self, id: HolderId) -> &mut Holder {
        self.fields.get_mut(id.0).unwrap_or(&mut self.no_fields)
    }

    pub fn get(&self, id: HolderId, name: &str) -> Option<&Value> {
        self.fields(id).values.get(name)
    }

    pub fn set(&mut self, id: HolderId, name: Name, value: Value) {
        let old = self.fields_mut(id).values.insert(name.clone(), value);
        if id < self.fork.fields {
            self.trail.push((id, name, old));
        }
    }

    /// A scope, then each one around it.
    pub fn scopes(&self, innermost: HolderId) -> impl Iterator<Item = HolderId> {
        std::iter::successors(Some(innermost), |scope| self.fields(*scope).outer)
    }

    pub fn add_list(&mut self, items: ListItems) -> ListId {
        self.lists.push(items);
        ListId(self.lists.len() - 1)
    }

    pub fn list(&mut self, values: Vec<Value>) -> Value {
        Shape::List(self.add_list(ListItems { values, is_exact: true })).into()
    }

    /// A list of any number of such items.
    pub fn list_of_some(&mut self, values: Vec<Value>) -> Value {
        Shape::List(self.add_list(ListItems { values, is_exact: false })).into()
    }

    pub fn items(&self, id: ListId) -> &ListItems {
        self.lists.get(id.0).unwrap_or(&self.no_items)
    }

    pub fn items_mut(&mut self, id: ListId) -> &mut ListItems {
        self.lists.get_mut(id.0).unwrap_or(&mut self.no_items)
    }

    /// Whether a change to the list happens on every path that has it. Lists are not taken back, so others only add.
    pub fn owns(&self, id: ListId) -> bool {
        id >= self.fork.lists
    }

    pub fn push(&mut self, id: ListId, value: Value) {
        let value = if self.owns(id) { value } else { value.optional() };
        self.items_mut(id).values.push(value);
    }

    pub fn is_in_branch(&self) -> bool {
        self.fork.fields > HolderId::default()
    }

    /// Opens a branch, and returns what [`Self::take_back`] needs.
    pub fn fork(&mut self) -> Fork {
        let here =
            Fork { trail: self.trail.len(), fields: HolderId(self.fields.len()), lists: ListId(self.lists.len()) };
        std::mem::replace(&mut self.fork, here)
    }

    /// Closes a branch, and returns what it had set.
    pub fn take_back(&mut self, outer: Fork) -> Writes {
        let mut writes = Writes::default();
        for (id, name, old) in self.trail.split_off(self.fork.trail).into_iter().rev() {
            let values = &mut self.fields_mut(id).values;
            let new = match old {
                Some(old) => values.insert(name.clone(), old),
                None => values.shift_remove(&name),
            };
            writes.entry((id, name)).or_insert(new.unwrap_or_default());
        }
        self.fork = outer;
        writes.reverse();
        writes
    }
}
