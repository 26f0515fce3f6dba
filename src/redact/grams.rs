//! A set of four-byte grams that errs only by saying yes.

pub const GRAM: usize = 4;
const BLOCK: usize = 8;

#[derive(Default)]
pub struct GramSet {
    /// A power of two of them. Each has the bits that none of its grams' marks has, so an empty one turns all away.
    slots: Box<[u16]>,
}

impl GramSet {
    /// With so many, about one gram in a thousand passes by chance.
    const SLOTS_A_GRAM: usize = 8;
    /// 2 MiB. A project's few dozen values take 16 KiB, and stay in the first-level cache.
    const MAX_SLOTS: usize = 1 << 20;

    pub fn new(count: usize, grams: impl Iterator<Item = [u8; GRAM]>) -> Self {
        let length = count.saturating_mul(Self::SLOTS_A_GRAM).min(Self::MAX_SLOTS).next_power_of_two();
        let mut set = Self { slots: vec![u16::MAX; length].into() };
        for gram in grams {
            let (index, mark) = set.place(gram);
            if let Some(slot) = set.slots.get_mut(index) {
                *slot &= !mark;
            }
        }
        set
    }

    fn place(&self, gram: [u8; GRAM]) -> (usize, u16) {
        let hash = u64::from(u32::from_le_bytes(gram)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 28) as usize & self.slots.len().wrapping_sub(1), (hash >> 48) as u16)
    }

    pub fn has(&self, gram: [u8; GRAM]) -> bool {
        let (index, mark) = self.place(gram);
        self.slots.get(index).is_some_and(|slot| slot & mark == 0)
    }

    /// The first of `from`, `from + STRIDE`, … at which `text` has a gram of the set.
    pub fn next_hit<const STRIDE: usize>(&self, text: &[u8], from: usize) -> Option<usize> {
        let mut at = from;
        if self.slots.is_empty() {
            return None;
        }
        // A block has one check of its bounds, and its tests are unrolled.
        while let Some(block) = text.get(at..at + BLOCK * STRIDE + GRAM) {
            let gram = |place: usize| block.get(place * STRIDE..).and_then(<[u8]>::first_chunk).copied();
            if let Some(place) = (0..BLOCK).find(|&place| gram(place).is_some_and(|gram| self.has(gram))) {
                return Some(at + place * STRIDE);
            }
            at += BLOCK * STRIDE;
        }
        let mut grams = text.get(at..)?.array_windows().step_by(STRIDE);
        Some(at + STRIDE * grams.position(|gram| self.has(*gram))?)
    }
}
