//! What the tests of both readers share.

/// A fixed series of texts, each made of the space-separated `pieces` and spaces.
pub fn random_texts(pieces: &str) -> impl Iterator<Item = String> {
    let pieces: Vec<_> = pieces.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    (0..5_000).map(move |_| {
        let length = random.usize(..40);
        (0..length).flat_map(|_| [pieces[random.usize(..pieces.len())], ["", " "][random.usize(..2)]]).collect()
    })
}
