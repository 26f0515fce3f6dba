//! Pack files and their indexes. They are read in place: a mapped file that git truncates would kill the process.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;

use super::files::{self, Bytes};
use super::{ObjectId, Reading, Unreadable};
use crate::support::budget::Budget;

const INDEX_VERSION_2: &[u8] = b"\xfftOc\0\0\0\x02";
const FANOUT_BYTES: usize = 256 * 4;
const FIRST_ID: u64 = (INDEX_VERSION_2.len() + FANOUT_BYTES) as u64;

pub struct Pack {
    index: File,
    data: File,
    /// For each first byte, how many ids start with it or a lower one.
    fanout: Vec<u32>,
    id_length: usize,
}

/// How an object is stored.
pub enum Packed {
    /// With the number of its type.
    Whole(u8),
    DeltaAt(u64),
    DeltaOf(ObjectId),
}

impl Pack {
    /// `stem` is the path without `.idx` or `.pack`.
    pub fn open(stem: &str, id_length: usize, budget: &Budget) -> Reading<Self> {
        let (mut index, _) = files::open(&format!("{stem}.idx"), budget)?;
        let mut start = [0; INDEX_VERSION_2.len() + FANOUT_BYTES];
        index.read_exact(&mut start)?;
        let mut counts = Bytes(start.strip_prefix(INDEX_VERSION_2).ok_or(Unreadable::Unsupported)?);
        let fanout = (0..256).map(|_| counts.u32()).collect::<Reading<_>>()?;
        Ok(Self { index, data: files::open(&format!("{stem}.pack"), budget)?.0, fanout, id_length })
    }

    fn count_through(&self, first_byte: Option<u8>) -> u64 {
        first_byte.and_then(|byte| self.fanout.get(usize::from(byte))).map_or(0, |&count| count.into())
    }

    fn read_index(&self, at: u64, length: usize) -> Reading<Vec<u8>> {
        let (mut bytes, mut index) = (vec![0; length], &self.index);
        index.seek(SeekFrom::Start(at))?;
        index.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn id_at(&self, position: u64) -> Reading<ObjectId> {
        Bytes(&self.read_index(FIRST_ID + position * self.id_length as u64, self.id_length)?).id(self.id_length)
    }

    /// The position of the first id that is not below `id`, and whether it is that id.
    fn search(&self, id: ObjectId, budget: &Budget) -> Reading<(u64, bool)> {
        let first = Bytes(id.as_bytes()).byte()?;
        let (mut low, mut high) = (self.count_through(first.checked_sub(1)), self.count_through(Some(first)));
        while low < high {
            files::pay(budget, 1)?;
            let middle = low.midpoint(high);
            match self.id_at(middle)?.cmp(&id) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok((middle, true)),
                Ordering::Greater => high = middle,
            }
        }
        Ok((low, false))
    }

    /// The next two ids from `lowest` on, which is enough to tell whether a short id is ambiguous.
    pub fn ids_from(&self, lowest: ObjectId, budget: &Budget) -> Reading<Vec<ObjectId>> {
        let (position, _) = self.search(lowest, budget)?;
        (position..self.count_through(Some(u8::MAX))).take(2).map(|position| self.id_at(position)).collect()
    }

    pub fn offset_of(&self, id: ObjectId, budget: &Budget) -> Reading<Option<u64>> {
        const IS_LARGE: u32 = 1 << 31;
        let (position, true) = self.search(id, budget)? else { return Ok(None) };
        // After the ids come a checksum for each, an offset for each, and the offsets that need eight bytes.
        let count = self.count_through(Some(u8::MAX));
        let offsets = FIRST_ID + count * (self.id_length as u64 + 4);
        let offset = Bytes(&self.read_index(offsets + position * 4, 4)?).u32()?;
        if offset & IS_LARGE == 0 {
            return Ok(Some(offset.into()));
        }
        Bytes(&self.read_index(offsets + count * 4 + u64::from(offset & !IS_LARGE) * 8, 8)?).u64().map(Some)
    }

    /// The object or delta at `offset`, inflated.
    pub fn read(&self, offset: u64, budget: &Budget) -> Reading<(Packed, Vec<u8>)> {
        let mut data = BufReader::with_capacity(4096, &self.data);
        data.seek(SeekFrom::Start(offset))?;
        let buffered = data.fill_buf()?;
        let mut header = Bytes(buffered);
        let first = header.byte()?;
        let size = u64::from(first & 0xf) | if first & 0x80 == 0 { 0 } else { header.size()? << 4 };
        let packed = match (first >> 4) & 7 {
            6 => Packed::DeltaAt(offset.checked_sub(header.offset()?).ok_or(Unreadable::Malformed)?),
            7 => Packed::DeltaOf(header.id(self.id_length)?),
            kind => Packed::Whole(kind),
        };
        let header_length = buffered.len() - header.0.len();
        data.consume(header_length);
        // No compressor needs more, and a stream of empty blocks could go on without end.
        Ok((packed, inflate(ZlibDecoder::new(data.take(2 * size + 1024)), size, budget)?))
    }
}

/// Exactly `size` bytes of a stream.
pub fn inflate(stream: impl Read, size: u64, budget: &Budget) -> Reading<Vec<u8>> {
    files::pay_for_bytes(budget, size)?;
    files::pay(budget, 10 + usize::try_from(size / 256).unwrap_or_default())?;
    let mut content = files::buffer_for(size);
    // Asking for a byte more reaches the end of the stream, where its checksum is compared.
    stream.take(size + 1).read_to_end(&mut content)?;
    (content.len() as u64 == size).then_some(content).ok_or(Unreadable::Malformed)
}

pub fn apply_delta(base: &[u8], delta: &[u8], budget: &Budget) -> Reading<Vec<u8>> {
    let mut delta = Bytes(delta);
    let (_base_size, size) = (delta.size()?, delta.size()?);
    files::pay_for_bytes(budget, size)?;
    let mut result = files::buffer_for(size);
    while !delta.0.is_empty() && result.len() as u64 <= size {
        let instruction = delta.byte()?;
        if instruction & 0x80 == 0 {
            result.extend(delta.take(instruction.into())?);
            continue;
        }
        // Each of the low bits says whether one more byte of the start, then of the length, is given.
        let mut field = |bits: std::ops::Range<u8>| {
            let mut given = bits.enumerate().filter(|(_, bit)| instruction & (1 << bit) != 0);
            given.try_fold(0, |value, (place, _)| Reading::Ok(value | usize::from(delta.byte()?) << (8 * place)))
        };
        let (start, length) = (field(0..4)?, field(4..7)?);
        let length = if length == 0 { 0x10000 } else { length };
        result.extend(base.get(start..start.saturating_add(length)).ok_or(Unreadable::Malformed)?);
    }
    (result.len() as u64 == size).then_some(result).ok_or(Unreadable::Malformed)
}
