//! The names in an archive, read without unpacking it.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType::{Link, Regular, Symlink};

use crate::support::budget::Budget;

/// Inflating yields about this many bytes in a microsecond.
const BYTES_PER_UNIT: usize = 256;

/// Stops where the budget does, since a small file can inflate to any size.
struct Metered<'b, R> {
    source: R,
    budget: &'b Budget,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        if self.budget.spend(1 + count / BYTES_PER_UNIT) { Ok(count) } else { Err(io::ErrorKind::TimedOut.into()) }
    }
}

/// The files and links of a zip, tar or gzipped tar file. Any other file has none, and a damaged one those before the damage.
pub fn archive_members(path: &str, budget: &Budget) -> Vec<String> {
    // Opening a FIFO or a device could block.
    let file = fs::metadata(path).ok().filter(Metadata::is_file).and_then(|_| File::open(path).ok());
    let Some(mut file) = file.map(BufReader::new) else { return Vec::new() };
    match file.fill_buf().unwrap_or_default() {
        [b'P', b'K', ..] => zip_members(file.into_inner(), budget),
        [0x1f, 0x8b, ..] => tar_members(MultiGzDecoder::new(file), budget),
        _ => tar_members(file, budget),
    }
}

fn tar_members(source: impl Read, budget: &Budget) -> Vec<String> {
    let mut archive = tar::Archive::new(Metered { source, budget });
    // Raw, since an extended name may be of any size and is read into memory. A header's own has the first 100 bytes.
    let entries = archive.entries().into_iter().flat_map(|entries| entries.raw(true)).map_while(Result::ok);
    let files = entries.filter(|entry| matches!(entry.header().entry_type(), Regular | Link | Symlink));
    files.map(|entry| String::from_utf8_lossy(&entry.path_bytes()).into_owned()).collect()
}

fn zip_members(file: File, budget: &Budget) -> Vec<String> {
    let (mut names, mut buffer) = (Vec::new(), vec![0; rawzip::RECOMMENDED_BUFFER_SIZE]);
    let Ok(archive) = rawzip::ZipArchive::from_file(file, &mut buffer) else { return names };
    let mut entries = archive.entries(&mut buffer);
    while let Ok(Some(entry)) = entries.next_entry() {
        let name = String::from_utf8_lossy(entry.file_path().as_bytes()).into_owned();
        if !budget.spend(1 + name.len() / BYTES_PER_UNIT) {
            break;
        }
        names.extend((!entry.is_dir()).then_some(name));
    }
    names
}
