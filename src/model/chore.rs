//! The everyday jobs of a project's own scripts, told by their names.

use crate::support::names::lists;

const TESTS: &str = "test tests testing spec specs e2e integration unit itest unittest unittests smoke acceptance ci \
                     check checks verify validate coverage cover cov bench benchmark benchmarks fuzz jest vitest mocha \
                     pytest tox nox rspec phpunit cypress playwright runtest runtests";
const BUILDS: &str = "build rebuild compile bundle dist package pack gen generate codegen doc docs lint \
                      linter format fmt typecheck types vet prepare prepack install bootstrap";
const CLEANS: &str = "clean cleanup distclean mostlyclean clobber";
/// `test:prod` works on something that others rely on.
const LIVE: &str = "prod production staging live";

/// What a script is for. Each job may clear what it makes itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chore {
    /// It makes output, containers and a database.
    Test,
    /// It makes output and containers. Lints and installs count as builds.
    Build,
    /// It clears a build's output.
    Clean,
}

impl Chore {
    /// The job that a name such as `pretest`, `build:css` or `scripts/run-e2e.sh` tells of.
    pub fn named(name: &str) -> Option<Self> {
        if names_live_system(name) {
            return None;
        }
        // In `restart:all` the word only says how much.
        if lists("all default", name) {
            return Some(Self::Build);
        }
        let has = |names| words(name).any(|word| lists(names, without_hook(&word)) || lists(names, &word));
        // `clean:all` is no build, but `test:clean` is part of the tests.
        let jobs = [(TESTS, Self::Test), (CLEANS, Self::Clean), (BUILDS, Self::Build)];
        jobs.into_iter().find(|(names, _)| has(names)).map(|(_, chore)| chore)
    }
}

/// Whether a name, a host or a file speaks of a system that is in use.
pub fn names_live_system(text: &str) -> bool {
    words(text).any(|word| lists(LIVE, &word))
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|next: char| !next.is_ascii_alphanumeric()).map(str::to_ascii_lowercase)
}

fn without_hook(word: &str) -> &str {
    word.strip_prefix("pre").or_else(|| word.strip_prefix("post")).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::Chore::{self, *};

    #[test]
    fn a_name_tells_the_job() {
        let cases = [
            ("pretest", Some(Test)),
            ("db:test:reset", Some(Test)),
            ("scripts/run-e2e.sh", Some(Test)),
            ("test:clean", Some(Test)),
            ("prepare", Some(Build)),
            ("build:css", Some(Build)),
            ("clean:all", Some(Clean)),
            ("all", Some(Build)),
            ("restart:all", None),
            ("db:reset", None),
            ("latest", None),
            ("test:prod", None),
        ];
        for (name, chore) in cases {
            assert_eq!(Chore::named(name), chore, "{name}");
        }
    }
}
