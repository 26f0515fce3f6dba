//! Stands in for the database in a build without SQLite.

use std::io;
use std::path::Path;

use super::Exceeded;
use super::bill::Bill;

pub(super) enum Database {}

impl Database {
    pub fn open(_: &Path) -> io::Result<Self> {
        Err(io::Error::other("hookwall was built without its `sqlite` feature, so it can only count in Redis"))
    }

    pub fn pay(&mut self, _: &Bill) -> io::Result<Option<Exceeded>> {
        match *self {}
    }

    pub fn tidy(&self, _: i64) -> io::Result<()> {
        match *self {}
    }
}
