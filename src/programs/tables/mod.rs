//! The programs that hookwall knows. One file a family.

mod archives;
mod awk;
mod cloud;
mod clusters;
mod containers;
mod copying;
pub mod databases;
mod files;
mod find;
mod forges;
mod git;
pub mod grep;
pub mod interpreters;
pub mod languages;
pub mod network;
mod packages;
mod rehearsed;
mod sed;
mod system;
mod text;
mod wrappers;

use super::machinery::table::Program;

pub const FAMILIES: &[&[Program]] = &[
    archives::PROGRAMS,
    cloud::PROGRAMS,
    clusters::PROGRAMS,
    containers::PROGRAMS,
    copying::PROGRAMS,
    databases::PROGRAMS,
    files::PROGRAMS,
    find::PROGRAMS,
    forges::PROGRAMS,
    git::PROGRAMS,
    grep::PROGRAMS,
    interpreters::PROGRAMS,
    languages::PROGRAMS,
    network::PROGRAMS,
    packages::PROGRAMS,
    system::PROGRAMS,
    text::PROGRAMS,
    wrappers::PROGRAMS,
];
