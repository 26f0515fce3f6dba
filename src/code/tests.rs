//! What the tests of both readers share.

use super::Action;

/// Spells actions briefly, with `§` for a hole.
pub fn describe(actions: &[Action]) -> String {
    let flag = |recursive: &bool| if *recursive { " -r" } else { "" };
    let describe_one = |action: &Action| match action {
        Action::Read { path } => format!("read {path}"),
        Action::Write { path } => format!("write {path}"),
        Action::Delete { path, recursive } => format!("delete{} {path}", flag(recursive)),
        Action::Copy { from, to, recursive } => format!("copy{} {from} {to}", flag(recursive)),
        Action::Move { from, to } => format!("move {from} {to}"),
        Action::ChangeFolder { path } => format!("cd {path}"),
        Action::Shell { script } => format!("shell {script}"),
        Action::Run { argv } => format!("run {}", argv.join(",")),
        Action::LoadDotenv { path } => format!("dotenv {path}"),
        Action::PrintVariable { name } => format!("print {name}"),
        Action::PrintEnvironment => "print all".to_owned(),
        Action::Connect { url } => format!("connect {url}"),
        Action::Query { text } => format!("query {text}"),
        Action::Evaluate { origin } => format!("eval {origin:?}"),
        Action::PrintHoles => "print holes".to_owned(),
        Action::SocketShell => "socket shell".to_owned(),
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
