//! A set of four-byte grams that errs only by saying yes.

pub const GRAM: usize = 4;
const BLOCK: usize = 8;

#[derive(Default)]
pub struct GramSet {
    /// A power of two of them, about one for each gram.
    words: Box<[u64]>,
}

impl GramSet {
    /// 512 KiB. A project's few dozen values take 8, and stay in the first-level cache.
    const MAX_WORDS: usize = 1 << 16;

    pub fn new(count: usize, grams: impl Iterator<Item = [u8; GRAM]>) -> Self {
        let mut set = Self { words: vec![0; count.next_power_of_two().min(Self::MAX_WORDS)].into() };
        for gram in grams {
            let (index, bits) = set.place(gram);
            if let Some(word) = set.words.get_mut(index) {
                *word |= bits;
            }
        }
        set
    }

    /// Two bits of one word make a chance hit rare, at the cost of no more loads.
    fn place(&self, gram: [u8; GRAM]) -> (usize, u64) {
        let hash = u64::from(u32::from_le_bytes(gram)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 36) as usize & self.words.len().wrapping_sub(1), 1 << (hash >> 58) | 1 << (hash >> 52 & 63))
    }

    pub fn has(&self, gram: [u8; GRAM]) -> bool {
        let (index, bits) = self.place(gram);
        self.words.get(index).is_some_and(|word| word & bits == bits)
    }

    /// The first of `from`, `from + STRIDE`, … at which `text` has a gram of the set.
    pub fn next_hit<const STRIDE: usize>(&self, text: &[u8], from: usize) -> Option<usize> {
        let mut at = from;
        // One branch for a block lets its tests overlap.
        while let Some(block) = text.get(at..at + BLOCK * STRIDE + GRAM) {
            let gram = |place: usize| block.get(place * STRIDE..).and_then(<[u8]>::first_chunk).copied();
            if (0..BLOCK).filter_map(gram).fold(false, |any, gram| any | self.has(gram)) {
                break;
            }
            at += BLOCK * STRIDE;
        }
        let mut grams = text.get(at..)?.array_windows().step_by(STRIDE);
        Some(at + STRIDE * grams.position(|gram| self.has(*gram))?)
    }
}
