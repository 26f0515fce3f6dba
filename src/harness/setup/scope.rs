//! Where a set-up is, and where each harness keeps its part of it.

use std::path::Path;

use serde::Deserialize;

use super::Product;
use crate::paths;
use crate::workspace::Environment;

/// Whose set-up is meant: a project's, or the user's.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetupScope {
    pub root: String,
    pub home: String,
    pub is_user: bool,
    pub env: Environment,
}

impl SetupScope {
    /// The harness's own folder in the user's home.
    pub fn folder_of(&self, product: &Product) -> String {
        let moved = self.env.get(product.home.variable).filter(|folder| !folder.is_empty());
        moved.cloned().unwrap_or_else(|| paths::join(&self.home, product.home.folder))
    }

    /// Where its hooks go.
    pub fn file_of(&self, product: &Product) -> String {
        if self.is_user {
            paths::join(&self.folder_of(product), product.user_file)
        } else {
            paths::join(&self.root, product.project_file)
        }
    }

    pub fn is_installed(&self, product: &Product) -> bool {
        Path::new(&self.folder_of(product)).exists() || self.has_program(product.name)
    }

    pub fn is_true(&self, variable: &str) -> bool {
        self.env.get(variable).is_some_and(|value| value == "true")
    }

    fn has_program(&self, name: &str) -> bool {
        let mut folders = self.env.get("PATH").into_iter().flat_map(std::env::split_paths);
        folders.any(|folder| ["", "exe", "cmd"].iter().any(|ending| folder.join(name).with_extension(ending).is_file()))
    }
}
