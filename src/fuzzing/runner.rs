//! Runs one input through a target, and holds it to a limit on processor time.
//!
//! A fuzzer's inputs are short, and work that grows faster than its text shows only in long ones. So one input in
//! [`STRETCH_ONE_IN`] is tried again with a part or two repeated. Which parts depends only on the input.
//!
//! If `FINDINGS` names a folder, each input that panics or is slow is saved there, as it was run, and the run goes on.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

const STRETCH_ONE_IN: u64 = 24;
/// The quick budget refuses a program of the largest size before it is parsed.
const STRETCHED_BYTES: [usize; 3] = [3 << 10, 12 << 10, 48 << 10];
const LONGEST_PART: usize = 24;
/// The quick budget is for 3 ms, and an instrumented build is about ten times slower than a release.
const MOST_TIME: Duration = Duration::from_millis(120);

static FINDINGS: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    // libFuzzer's own hook ends the process.
    std::env::var_os("FINDINGS").map(PathBuf::from).inspect(|_| drop(panic::take_hook()))
});

pub fn try_input(input: &[u8], target: fn(&[u8])) {
    let run = |input: &[u8]| {
        let Some(folder) = &*FINDINGS else { return assert_quick(|| target(input)) };
        if panic::catch_unwind(|| assert_quick(|| target(input))).is_err() {
            let path = folder.join(format!("{:016x}", hash_of(input)));
            eprintln!("saved as {}: {:?}", path.display(), std::fs::write(&path, input));
        }
    };
    run(input);
    if input.len() > 1 && hash_of(input).is_multiple_of(STRETCH_ONE_IN) {
        run(&stretched(input));
    }
}

fn hash_of(input: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(input)
}

fn assert_quick(work: impl Fn()) {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let start = now();
    work();
    let taken = now() - start;
    assert!(taken < MOST_TIME, "it took {} ms", taken.as_millis());
}

/// Two parts are repeated equally often, so that brackets nest. The second may be empty, and the first byte stays.
fn stretched(input: &[u8]) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(hash_of(input));
    let bytes = STRETCHED_BYTES[random.usize(..STRETCHED_BYTES.len())];
    let mut part = |from: usize, shortest: usize| {
        let start = random.usize(from..=input.len() - shortest);
        let longest = random.usize(1..=LONGEST_PART).min(input.len() - start);
        start..start + random.usize(shortest..=longest)
    };
    let first = part(1, 1);
    let second = part(first.end, 0);
    let count = bytes / (first.len() + second.len());
    let (before, between, after) = (&input[..first.start], &input[first.end..second.start], &input[second.end..]);
    [before, &input[first].repeat(count), between, &input[second].repeat(count), after].concat()
}
