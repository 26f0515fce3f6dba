//! The secrets that the host has added. One tenant's are unknown to every other.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::policy::Invalid;
use crate::secrets::values::Secret;
use crate::support::lock::held;

/// A shorter value would be found all over ordinary text.
const MIN_SECRET_BYTES: usize = 6;

/// It only grows, so a reader need only look past what it has seen.
type SecretList = Arc<Mutex<Vec<Secret>>>;

#[derive(Default)]
pub struct AddedSecrets {
    shared: SecretList,
    /// Each starts as a copy of the shared list, and gets what that gets.
    by_tenant: Mutex<HashMap<String, SecretList>>,
}

impl AddedSecrets {
    pub fn add(&self, tenant: Option<&str>, secret: &Secret) -> Result<(), Invalid> {
        if secret.value.len() < MIN_SECRET_BYTES {
            let name = &secret.name;
            return Err(Invalid::new(format!(
                "the value of {name} is too short to hide: it needs at least {MIN_SECRET_BYTES} characters"
            )));
        }
        let push = |list: &SecretList| {
            let mut list = held(list);
            if !list.iter().any(|known| known.value == secret.value) {
                list.push(secret.clone());
            }
        };
        let copy = || Arc::new(Mutex::new(held(&self.shared).clone()));
        let mut by_tenant = held(&self.by_tenant);
        match tenant {
            Some(tenant) => push(by_tenant.entry(tenant.to_owned()).or_insert_with(copy)),
            None => by_tenant.values().chain([&self.shared]).for_each(push),
        }
        Ok(())
    }

    pub fn known_to(&self, tenant: Option<&str>) -> SecretList {
        let own = |tenant| held(&self.by_tenant).get(tenant).cloned();
        tenant.and_then(own).unwrap_or_else(|| Arc::clone(&self.shared))
    }
}
