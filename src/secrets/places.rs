//! Where secret files lie besides the depths of a root: in its top folder, above it, and in the home folder.

use super::Secrets;
use crate::paths::{self, Disk, Follow, Kind, Location};
use crate::support::lock::held;

/// Where projects keep their packages, whose names are the project's too.
const SOURCE_FOLDERS: [&str; 4] = ["", "src", "apps", "packages"];

/// Few enough to look at whenever anything has changed.
pub struct Places {
    /// The credential stores that exist.
    pub stores: Vec<String>,
    /// Files with a secret's name.
    pub files: Vec<String>,
}

impl Places {
    pub fn around(secrets: &Secrets, disk: &Disk) -> Self {
        let in_home = |name: &str| disk.locate(&secrets.home, name, Follow::All);
        let mut files = Vec::new();
        // Tools keep their tokens in `~/.config/tool/`.
        let folders =
            [(secrets.root.clone(), 0), (secrets.home.clone(), 0), (in_home(".ssh"), 2), (in_home(".config"), 1)];
        let above =
            folders_above(&secrets.root.real, disk).into_iter().map(|folder| (Location::unseen(folder.into()), 0));
        for (folder, depth) in folders.into_iter().chain(above).filter(|(folder, _)| folder.kind != Kind::Missing) {
            files.extend(secrets.files_under(&folder, depth, disk).0);
        }
        files.extend(secrets.links(disk).iter().map(|link| link.written.clone()));
        let written = held(&secrets.written);
        files.extend(written.iter().map(|(path, ())| path.clone()));
        Self { stores: secrets.stores().filter(|store| disk.kind(store) != Kind::Missing).collect(), files }
    }

    /// The names of the root, of its repository and of its packages.
    pub fn project_names(root: &Location, disk: &Disk) -> Vec<String> {
        let own =
            folders_above(&root.real, disk).into_iter().chain(root.forms()).map(|it| paths::file_name(it).to_owned());
        let inside = SOURCE_FOLDERS.iter().flat_map(|folder| disk.entries(&paths::join(&root.real, folder)));
        own.chain(inside.filter(|(_, kind)| *kind == Kind::Folder).map(|(name, _)| name)).collect()
    }
}

/// The folders above `root`, up to its repository's top. A worktree or a submodule goes on to the checkout around it.
fn folders_above<'r>(root: &'r str, disk: &Disk) -> Vec<&'r str> {
    let (mut folders, mut inside) = (Vec::new(), 0);
    for (height, folder) in paths::ancestors(root).enumerate() {
        folders.extend((height > 0).then_some(folder));
        match disk.kind(&paths::join(folder, ".git")) {
            Kind::Folder => return folders,
            Kind::File => inside = folders.len(),
            _ => {}
        }
    }
    folders.truncate(inside);
    folders
}
