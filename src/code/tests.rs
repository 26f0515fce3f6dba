//! What the tests of both readers share.

use super::Step;

/// Spells actions briefly, with `§` for a hole.
pub fn describe(actions: &[Step]) -> String {
    let flag = |recursive: &bool| if *recursive { " -r" } else { "" };
    let describe_one = |action: &Step| match action {
        Step::Read { path } => format!("read {path}"),
        Step::Write { path } => format!("write {path}"),
        Step::Delete { path, recursive } => format!("delete{} {path}", flag(recursive)),
        Step::Copy { from, to, recursive } => format!("copy{} {from} {to}", flag(recursive)),
        Step::Move { from, to } => format!("move {from} {to}"),
        Step::ChangeFolder { path } => format!("cd {path}"),
        Step::Shell { script } => format!("shell {script}"),
        Step::Run { argv } => format!("run {}", argv.join(",")),
        Step::LoadDotenv { path } => format!("dotenv {path}"),
        Step::PrintVariable { name } => format!("print {name}"),
        Step::PrintEnvironment => "print all".to_owned(),
        Step::Connect { url } => format!("connect {url}"),
        Step::Query { text } => format!("query {text}"),
        Step::Evaluate { origin } => format!("eval {origin:?}"),
        Step::PrintHoles => "print holes".to_owned(),
        Step::SocketShell => "socket shell".to_owned(),
    };
    actions.iter().map(describe_one).collect::<Vec<_>>().join("; ").replace('\0', "§")
}

/// A fixed series of texts, each made of the space-separated `pieces` and spaces.
pub fn random_texts(pieces: &str) -> impl Iterator<Item = String> {
    let pieces: Vec<_> = pieces.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    (0..5_000).map(move |_| {
        let length = random.usize(..40);
        (0..length).flat_map(|_| [pieces[random.usize(..pieces.len())], ["", " "][random.usize(..2)]]).collect()
    })
}
