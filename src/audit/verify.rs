//! Checks that a log is as its writers left it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead};

use super::hash::Signer;
use super::read::{Line, for_each_line};
use super::record::{CLOSE, Record};
use super::{Fault, Problem, Report};

/// Follows every chain in a log, in one pass. Fails only if the log cannot be read or is in a newer format.
pub fn verify(reader: impl BufRead, key: Option<&[u8]>) -> io::Result<Report> {
    let mut verifier = Verifier { signer: Signer::new(key), chains: HashMap::new(), report: Report::default() };
    for_each_line(reader, |number, line| match line {
        Line::Whole(record, bytes) => {
            verifier.check_hash(number, &record, bytes);
            verifier.follow(number, *record);
        }
        Line::Torn => verifier.report.torn += 1,
        Line::Foreign => blame(&mut verifier.report, Problem::Unreadable, number, None),
    })?;
    Ok(verifier.finish())
}

struct Verifier {
    signer: Signer,
    chains: HashMap<String, Progress>,
    report: Report,
}

/// The furthest record of a chain so far, and the gaps behind it.
#[derive(Default)]
struct Progress {
    seq: u64,
    line: u64,
    hash: Option<String>,
    closed: bool,
    /// By their last records.
    gaps: BTreeMap<u64, Gap>,
}

/// Records that were skipped. Only the end of the log shows whether they are missing, misplaced or declared lost.
#[derive(Clone, Copy)]
struct Gap {
    first: u64,
    last: u64,
    line: u64,
}

impl Verifier {
    fn check_hash(&mut self, line: u64, record: &Record, bytes: &[u8]) {
        let problem = match (record.keyed, self.signer.is_keyed()) {
            (true, false) => Problem::NeedsKey,
            (false, true) => Problem::Unkeyed,
            _ if self.signer.signed(bytes, &record.hash) => return,
            _ => Problem::Changed,
        };
        blame(&mut self.report, problem, line, Some((&record.writer, record.seq)));
    }

    fn follow(&mut self, line: u64, record: Record) {
        let Record { writer, seq, prev, resumed, lost, entry, hash, .. } = record;
        let report = &mut self.report;
        report.records += 1;
        let chain = self.chains.entry(writer.clone()).or_default();

        if seq <= chain.seq {
            chain.fill([seq, seq]);
            blame(report, Problem::Reordered, line, Some((&writer, seq)));
        } else {
            if resumed && chain.seq == 0 {
                report.resumed += 1;
            } else if seq - 1 == chain.seq {
                if chain.seq > 0 && prev != chain.hash {
                    blame(report, Problem::Changed, chain.line, Some((&writer, chain.seq)));
                }
            } else if report.fault.is_none() {
                // A gap after a fault cannot be the first fault, and a shuffled log would pile them up.
                chain.gaps.insert(seq - 1, Gap { first: chain.seq + 1, last: seq - 1, line });
            }
            (chain.seq, chain.line, chain.hash, chain.closed) = (seq, line, Some(hash), entry.event == CLOSE);
        }
        for range in lost {
            report.lost = report.lost.saturating_add(chain.fill(range));
        }
    }

    fn finish(self) -> Report {
        let Self { chains, mut report, .. } = self;
        for (writer, chain) in chains {
            report.writers += 1;
            report.unclosed += u64::from(!chain.closed);
            if let Some(gap) = chain.gaps.values().next() {
                blame(&mut report, Problem::Missing, gap.line, Some((&writer, gap.first)));
            }
        }
        report
    }
}

impl Progress {
    /// Takes a range out of the gaps, and returns how many of its records were in one.
    fn fill(&mut self, [first, last]: [u64; 2]) -> u64 {
        let (last, mut filled) = (last.max(first), 0);
        while let Some(gap) = self.gaps.range(first..).map(|(_, gap)| *gap).next().filter(|gap| gap.first <= last) {
            self.gaps.remove(&gap.last);
            filled += gap.last.min(last) - gap.first.max(first) + 1;
            if gap.first < first {
                self.gaps.insert(first - 1, Gap { last: first - 1, ..gap });
            }
            if gap.last > last {
                self.gaps.insert(gap.last, Gap { first: last + 1, ..gap });
            }
        }
        filled
    }
}

/// Keeps the fault on the earliest line, which is not always the first to be found.
fn blame(report: &mut Report, problem: Problem, line: u64, record: Option<(&str, u64)>) {
    if report.fault.as_ref().is_none_or(|fault| line < fault.line) {
        report.fault = Some(Fault::new(problem, line, record));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::audit::fixtures::{VERSION_1, VERSION_1_KEY, call, chain, now, parse, report, seal};
    use crate::audit::{Chain, Entry};

    /// Four calls and the closing record.
    fn lines() -> Vec<String> {
        let mut chain = chain();
        let calls: Vec<_> = (0..4).map(|id| seal(&mut chain, id)).collect();
        calls.into_iter().chain(chain.close(now())).collect()
    }

    /// The problem, line and sequence number that are blamed after `edit`.
    fn fault_after(edit: impl FnOnce(&mut Vec<String>)) -> (Problem, u64, Option<u64>) {
        let mut lines = lines();
        edit(&mut lines);
        let fault = report(lines.join("\n")).fault.unwrap();
        (fault.problem, fault.line, fault.seq)
    }

    fn intact() -> Report {
        Report { records: 5, writers: 1, ..Report::default() }
    }

    #[test]
    fn a_log_from_version_1_verifies() {
        let expected = Report { records: 4, writers: 1, lost: 1, ..Report::default() };
        assert_eq!(verify(VERSION_1.as_bytes(), Some(VERSION_1_KEY)).unwrap(), expected);
    }

    #[test]
    fn a_newer_format_is_refused() {
        let error = verify(&b"\n{\"v\":2}"[..], None).unwrap_err();
        assert_eq!(error.to_string(), "line 2 is in audit format 2, newer than 1: upgrade hookwall to read it");
    }

    #[test]
    fn an_editor_may_add_a_byte_order_mark_crlf_and_blank_lines() {
        assert_eq!(report(format!("\u{feff}{}\r\n", lines().join("\r\n\r\n"))), intact());
    }

    #[test]
    fn a_changed_record_is_named() {
        let mut lines = lines();
        lines[2] = lines[2].replace("Read", "Edit");
        let expected = Fault::new(Problem::Changed, 3, Some((&parse(&lines[0]).writer, 3)));
        assert_eq!(report(lines.join("\n")), Report { fault: Some(expected), ..intact() });
    }

    #[test]
    fn a_changed_record_with_a_fresh_hash_is_given_away_by_the_next() {
        let fault = fault_after(|lines| {
            let forged = Record { hash: String::new(), policy: "another".into(), ..parse(&lines[1]) };
            lines[1] = serde_json::to_string(&forged).unwrap();
            Signer::new(None).sign(&mut lines[1]);
        });
        assert_eq!(fault, (Problem::Changed, 2, Some(2)));
    }

    #[test]
    fn no_byte_of_a_record_can_change_unnoticed() {
        let lines = lines();
        let start = lines[0].len() + 1;
        for at in start..start + lines[1].len() {
            let mut bytes = lines.join("\n").into_bytes();
            bytes[at] ^= 1;
            assert!(report(bytes).fault.is_some(), "byte {at}");
        }
    }

    #[test]
    fn a_missing_record_is_named_at_the_start_or_in_the_middle() {
        assert_eq!(fault_after(|lines| drop(lines.remove(0))), (Problem::Missing, 1, Some(1)));
        assert_eq!(fault_after(|lines| drop(lines.drain(1..3))), (Problem::Missing, 2, Some(2)));
        assert_eq!(fault_after(|lines| lines[1].truncate(40)), (Problem::Missing, 3, Some(2)));
    }

    #[test]
    fn a_moved_or_repeated_record_is_named() {
        assert_eq!(fault_after(|lines| lines.swap(1, 2)), (Problem::Reordered, 3, Some(2)));
        assert_eq!(fault_after(|lines| lines.push(lines[1].clone())), (Problem::Reordered, 6, Some(2)));
    }

    #[test]
    fn a_foreign_line_is_a_fault() {
        assert_eq!(fault_after(|lines| lines.insert(1, "{}".into())), (Problem::Unreadable, 2, None));
    }

    #[test]
    fn the_earliest_fault_is_the_one_reported() {
        let fault = fault_after(|lines| {
            lines.remove(1);
            lines.push("hello".into());
        });
        assert_eq!(fault, (Problem::Missing, 2, Some(2)));
    }

    #[test]
    fn a_cut_off_tail_leaves_its_writer_unclosed() {
        assert_eq!(report(lines()[..3].join("\n")), Report { records: 3, unclosed: 1, ..intact() });
    }

    #[test]
    fn a_line_torn_at_any_byte_is_no_fault_even_if_the_next_record_runs_on_from_it() {
        let input = json!({ "v": 1, "text": "é\u{1}\"", "number": -1.5e300, "none": null });
        let torn = chain().seal(&Entry { input: Some(input), ..call(1) }, now()).unwrap();
        let rest = lines().join("\n");
        for length in 1..torn.len() {
            for separator in ["\n", ""] {
                let bytes = [&torn.as_bytes()[..length], separator.as_bytes(), rest.as_bytes()].concat();
                assert_eq!(report(bytes), Report { torn: 1, ..intact() }, "{length} bytes");
            }
        }
    }

    #[test]
    fn the_key_has_to_match_the_log() {
        let problem = |written: Option<&[u8]>, given: Option<&[u8]>| {
            let line = seal(&mut Chain::new(written, String::new()), 1);
            verify(line.as_bytes(), given).unwrap().fault.map(|fault| fault.problem)
        };
        assert_eq!(problem(Some(b"right"), Some(b"right")), None);
        assert_eq!(problem(Some(b"right"), Some(b"wrong")), Some(Problem::Changed));
        assert_eq!(problem(Some(b"right"), None), Some(Problem::NeedsKey));
        assert_eq!(problem(None, Some(b"right")), Some(Problem::Unkeyed));
    }

    #[test]
    fn a_declared_loss_does_not_cover_its_neighbour() {
        let mut chain = chain();
        let lines = [0, 1, 2].map(|id| seal(&mut chain, id));
        chain.lose(&lines[1]);
        let fault = report([lines[0].clone(), seal(&mut chain, 3)].join("\n")).fault.unwrap();
        assert_eq!((fault.problem, fault.seq), (Problem::Missing, Some(3)));
    }

    #[test]
    fn a_sink_may_fail_with_lines_in_flight_and_even_keep_what_it_called_lost() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut chain, mut stored, mut lost) = (chain(), Vec::new(), 0);
        for _ in 0..100 {
            let in_flight: Vec<_> = (0..random.usize(1..5)).map(|_| seal(&mut chain, random.usize(..))).collect();
            for line in in_flight {
                let failed = random.bool();
                if failed {
                    chain.lose(&line);
                }
                if failed && random.bool() {
                    lost += 1;
                } else {
                    stored.push(line);
                }
            }
        }
        stored.extend(chain.close(now()));
        assert_eq!(report(stored.join("\n")), Report { records: stored.len() as u64, lost, ..intact() });
    }
}
