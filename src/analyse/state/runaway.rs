//! Loops and scripts that start processes without end.

use crate::model::text::Text;
use crate::paths;
use crate::support::names::lists;

/// A loop over this many items is as good as endless, since few machines allow more processes.
pub const VAST: u64 = 10_000;

/// Counts of what the walk has met so far. Two of them, compared, say what lay in between.
#[derive(Clone, Copy, Debug, Default)]
pub struct Churn {
    /// Processes that outlive the command which starts them.
    pub detached: usize,
    /// `break`, `exit` and `return`.
    pub ways_out: usize,
    /// Commands in the foreground that wait for processes, end them, or leave them time to end.
    pub brakes: usize,
}

impl Churn {
    /// Counts a program that is run, if it is one that detaches or brakes.
    pub fn note(&mut self, argv: &[Text]) {
        let Some((program, arguments)) = argv.split_first() else { return };
        let has = |words| arguments.iter().any(|word| lists(words, word));
        match paths::file_name(program) {
            "exec" | "wait" | "kill" | "pkill" | "read" | "inotifywait" | "fswatch" => self.brakes += 1,
            "sleep" => self.brakes += usize::from(!arguments.first().is_some_and(|time| time.starts_with(['0', '.']))),
            "setsid" | "daemonize" => self.detached += usize::from(!has("-w --wait")),
            "docker" | "podman" | "tmux" | "screen" => {
                self.detached += usize::from(has("-d --detach -dm -dmS -dit -itd") && !has("up start"));
            }
            _ => {}
        }
    }

    /// Whether repeating for ever what came since `before` would pile up processes.
    pub fn runs_away_since(self, before: Self) -> bool {
        self.detached > before.detached && self.ways_out == before.ways_out && self.brakes == before.brakes
    }
}
