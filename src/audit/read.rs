//! Reads a log line by line, telling records from what a crash or an edit left behind.

use std::io::{self, BufRead, ErrorKind};

use serde::Deserialize;
use serde_json::Value;

use super::record::{FORMAT, OPENING, Record};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) enum Line<'a> {
    /// A record, and the bytes that it was read from.
    Whole(Box<Record>, &'a [u8]),
    /// JSON that stops short, as when a writer is killed or the disk fills.
    Torn,
    /// Nothing that a writer could have left.
    Foreign,
}

/// Calls `visit` with each line that is not blank, and its number from 1. A newer format is an error.
pub(super) fn for_each_line(reader: impl BufRead, mut visit: impl FnMut(u64, Line<'_>)) -> io::Result<()> {
    for (number, bytes) in (1..).zip(reader.split(b'\n')) {
        let bytes = bytes?;
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).trim_ascii();
        if bytes.is_empty() {
            continue;
        }
        let line = parse(number, bytes)?;
        // A line can be torn between another writer's look at the file and its write, which then runs on from it.
        if !matches!(line, Line::Whole(..))
            && let Some((before, record)) = split_off_record(bytes)
        {
            visit(number, parse(number, before)?);
            visit(number, parse(number, record)?);
        } else {
            visit(number, line);
        }
    }
    Ok(())
}

fn parse(number: u64, bytes: &[u8]) -> io::Result<Line<'_>> {
    #[derive(Deserialize)]
    struct Versioned {
        v: u32,
    }

    if let Ok(record @ Record { v: FORMAT, .. }) = serde_json::from_slice(bytes) {
        return Ok(Line::Whole(Box::new(record), bytes));
    }
    if let Ok(Versioned { v }) = serde_json::from_slice(bytes)
        && v > FORMAT
    {
        let message = format!("line {number} is in audit format {v}, newer than {FORMAT}: upgrade hookwall to read it");
        return Err(io::Error::new(ErrorKind::InvalidData, message));
    }
    let stops_short = serde_json::from_slice::<Value>(bytes).is_err_and(|error| error.is_eof());
    Ok(if stops_short { Line::Torn } else { Line::Foreign })
}

/// Splits off a whole record that follows something else on its line.
fn split_off_record(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let start = bytes.windows(OPENING.len()).rposition(|window| window == OPENING).filter(|&start| start > 0)?;
    bytes.split_at_checked(start).filter(|(_, rest)| serde_json::from_slice::<Record>(rest).is_ok())
}
