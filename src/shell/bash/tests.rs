//! The parser against bash itself: it must lose no command that bash sees.
//!
//! `bash --pretty-print -n` runs nothing. It prints the script again, with a blank before each command, so a mark
//! that went in as `;M1;` and comes out respaced is a command. It copies backquotes and heredoc bodies as they are,
//! so those are checked against what the generator knows instead.

use std::process::{Command, Stdio};

use fastrand::Rng;

use super::parse;
use crate::shell::{MAX_PIECES, SyntaxFault};

/// Stands for a mark until the marks are numbered.
const MARK: char = '§';

/// In these, `C` is a command, `L` a list, `W` a word, `D` text as in double quotes and `B` a backquoted list.
#[rustfmt::skip]
const LISTS: &[&str] = &[
    ":§:", ":§:; C", "C; :§:", "C && C", "C ||\nC", "C | C", "C |& C", "C & C", "C\nC", "! C", "time -p C", "C # it's )\nC",
    ": <<E\nD\nE\nC", ": <<-E\n\tD\n\tE\nC", ": <<'E'\n$( ` \"\nE\nC", ": <<E <<\\F\nD\nE\n$('\nF\nC", ": <<E$x\nE\nE$x\nC",
];
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "x W", "x W W", "v=W", "v=W x", "v+=(W W)", "v=([1]=W # )\n)", "v[1 + $( L )]=W", "declare v=(W)", "x > W 2>&1", "x <<< W",
    "{fd}< W x", "x \\\n W", "( L )", "( ( L ) )", "((:§:) | x W)", "{ L; }", "{ L\n} > W", "if L; then L; fi",
    "if L\nthen L; elif L; then L; else L; fi", "while L; do L; done", "until L; do L; done < W", "for v in W W; do L; done",
    "for v do L; done", "for v in W; { L; }", "for ((v = 0; v < $( : ); v++)); do L; done", "select v in W; do L; done",
    "case W in a) L;; (b | W) L;& *) L;;& esac", "case W in\nW) L\nesac", "[[ W == W && ( -n W || a < b ) ]]",
    "[[ W =~ ^(a|b c)+W ]]", "(( 1 << 2 + $( L ) ))", "f() { L; }", "f () ( L )", "function f { L; }", "function f() { L; }",
    "coproc { L; }", "coproc job { L; }",
];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "a#b", "'a \" $( b'", "\\'", "$'a\\'b'", "$\"D\"", "\"D\"", "a\"D\"b", "{a,b}", "$v", "$#", "$$", "$( L )", "$(L\n)",
    "$((:§:) | x W)", "`B`", "<( L )", ">( L )", "${v:-W}", "${v#W}", "${v/W/W}", "${v:-'}'}", "${v[$( L )]}", "${v:1:$( L )}", "${#v}",
    "$((1 + $( L )))", "$[1 + $( L )]",
];
#[rustfmt::skip]
const QUOTED: &[&str] = &[
    "a b", "it's", "\\\"", "\\$(", "# )", "$v", "$( L )", "'$( L )'", "`B`", "${v:-\"D\"}", "${v:-$( L )}", "${v%'\"'}", "$((1 + $( L )))",
];
#[rustfmt::skip]
const NOISE: &[&str] = &[
    "'", "\"", "`", "\\", "\\\n", "\n", " ", "\t", "#", " #", "(", ")", "((", "))", "{", "}", "[", "]", "$", "$(", "${v:-", "$'", "$[", "<", ">",
    "<<E", "\nE\n", "\\\n\t", "\nE)", "\nE", ";", ";;", "&", "|", "=", "=(", "!", "*", "@(", "[[ ", " ]]", " =~ ", "case ", " in ", " esac", "é", "\r", "§", ":§:",
];

fn generate(rng: &mut Rng, forms: &[&str], depth: usize) -> String {
    let is_flat = |form: &&str| !form.contains(['C', 'L', 'W', 'D', 'B']);
    let Some(form) = rng.choice(forms.iter().copied().filter(|form| depth > 0 || is_flat(form)).collect::<Vec<_>>())
    else {
        return "x".into();
    };
    let mut part = |forms| generate(rng, forms, depth - 1);
    let expand = |letter: char| match letter {
        'C' => part(COMMANDS),
        'L' => part(LISTS),
        'W' => part(WORDS),
        'D' => part(QUOTED),
        'B' => part(LISTS).replace('\\', "\\\\").replace('`', "\\`"),
        other => other.into(),
    };
    // A heredoc inside another needs a delimiter of its own.
    form.replace('E', &format!("e{depth}")).chars().map(expand).collect()
}

fn mutate(rng: &mut Rng, script: &str) -> String {
    let mut chars: Vec<_> = script.chars().collect();
    for _ in 0..rng.usize(1..=3) {
        let at = rng.usize(..=chars.len());
        let end = chars.len().min(at + rng.choice([0, 0, 0, 1, 1, 4]).unwrap());
        let noise = if end > at && rng.bool() { "" } else { rng.choice(NOISE).unwrap() };
        chars.splice(at..end, noise.replace('E', &format!("e{}", rng.usize(1..=4))).chars());
    }
    chars.into_iter().collect()
}

/// The script with its marks numbered, and their names. The third `;` keeps a mark out of `for ((;;))`.
fn numbered(script: &str) -> (String, Vec<String>) {
    let names: Vec<_> = (0..script.matches(MARK).count()).map(|number| format!("M{number}_")).collect();
    (names.iter().fold(script.to_owned(), |script, name| script.replacen(MARK, &format!(";{name};:;"), 1)), names)
}

/// Those of `names` that are no command in our tree, or `None` if it holds an error, which makes the guard ask.
fn lost<'a>(script: &str, names: impl IntoIterator<Item = &'a String>) -> Option<Vec<&'a String>> {
    // The printed tree reaches every node, with no second walker that could skip one.
    let tree = format!("{:?}", parse(script));
    let is_command = |name: &String| tree.contains(&format!("words: [Word {{ parts: [Bare({name:?})]"));
    (!tree.contains("error: Some(")).then(|| names.into_iter().filter(|name| !is_command(name)).collect())
}

/// What bash makes of a script, and whether it had no complaint.
fn reprint(script: &str, extglob: bool) -> (String, bool) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("script"), script).unwrap();
    let output = Command::new("bash")
        .args(["--pretty-print", "-n", if extglob { "-O" } else { "+O" }, "extglob", "script"])
        .current_dir(folder.path())
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .stdin(Stdio::null())
        .output();
    output.map_or((String::new(), false), |output| {
        (String::from_utf8_lossy(&output.stdout).into_owned(), output.status.success() && output.stderr.is_empty())
    })
}

#[derive(Debug, Default)]
struct Score {
    valid: usize,
    refused: usize,
    commands: usize,
}

/// `None` without a bash that reprints substitutions, as 5.2 is the first to do.
fn compare_with_bash(scripts: impl Iterator<Item = String>) -> Option<Score> {
    if !reprint(": $(:;M0_;:)", false).0.contains(" M0_") {
        eprintln!("skipped: this needs bash 5.2 or later");
        return None;
    }
    let (mut tally, mut losses) = (Score::default(), Vec::new());
    for (case, script) in scripts.enumerate() {
        let (script, names) = numbered(&script);
        let (printed, is_valid) = reprint(&script, case % 4 == 0);
        let is_respaced = |name: &&String| [' ', '\n'].iter().any(|blank| printed.contains(&format!("{blank}{name}")));
        let seen: Vec<_> = names.iter().filter(is_respaced).collect();
        let lost = lost(&script, seen.iter().copied());
        tally.valid += usize::from(is_valid);
        tally.refused += usize::from(is_valid && parse(&script).error.is_some());
        tally.commands += lost.as_ref().map_or(0, |_| seen.len());
        losses.extend(lost.filter(|lost| !lost.is_empty()).map(|lost| format!("{lost:?} in {script:?}")));
    }
    eprintln!("{tally:?}");
    assert_none(losses);
    Some(tally)
}

fn assert_none(mut failures: Vec<String>) {
    failures.sort_by_key(String::len);
    assert!(
        failures.is_empty(),
        "{} failed; the shortest:\n{}",
        failures.len(),
        failures[..failures.len().min(25)].join("\n")
    );
}

/// Seeded scripts. `SHELL_CASES` asks for a longer run.
fn scripts() -> impl Iterator<Item = (Rng, String)> {
    let count = std::env::var("SHELL_CASES").map_or(1000, |count| count.parse().unwrap());
    (0..count).map(Rng::with_seed).map(|mut rng| {
        let depth = rng.usize(2..=5);
        let script = generate(&mut rng, LISTS, depth) + "\n:§:\n";
        (rng, script)
    })
}

#[test]
fn every_generated_command_is_found() {
    let check = |(_, script): (Rng, String)| {
        let (script, names) = numbered(&script);
        let lost = lost(&script, &names);
        (lost != Some(Vec::new())).then(|| format!("{lost:?} in {script:?}"))
    };
    assert_none(scripts().filter_map(check).collect());
}

#[test]
fn mutated_scripts_lose_no_command_that_bash_sees() {
    let Some(tally) = compare_with_bash(scripts().map(|(mut rng, script)| mutate(&mut rng, &script))) else { return };
    assert!(tally.commands > tally.valid && tally.valid > 100, "{tally:?}");
    assert!(tally.refused * 20 < tally.valid, "too many valid scripts are refused: {tally:?}");
}

#[test]
#[ignore = "needs the corpus that `scripts/fuzz.sh shell` leaves"]
fn the_fuzzers_corpus_loses_no_command_that_bash_sees() {
    let corpus = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/target/corpus/shell")).unwrap();
    let keywords = "if then elif else fi for select while until do done case esac in function coproc time";
    let names = regex::Regex::new("[A-Za-z]+").unwrap();
    let mut rng = Rng::with_seed(1);
    let scripts = corpus.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok()).flat_map(|script| {
        // The first byte has picked the shell.
        let script = script.get(1..).unwrap_or_default();
        // Bash only parses, but it is still handed no real program or path.
        let script = names.replace_all(script, |name: &regex::Captures<'_>| match &name[0] {
            keyword if keywords.split(' ').any(|known| known == keyword) => keyword.to_owned(),
            other => format!("q{other}"),
        });
        let script = script.replace(['/', '~', '\0'], "%");
        [(); 3].map(|()| {
            let mark = |next: char| if rng.usize(..24) == 0 { format!("{next}:§:") } else { next.into() };
            script.chars().map(mark).collect::<String>() + "\n:§:\n"
        })
    });
    assert!(compare_with_bash(scripts).is_none_or(|tally| tally.commands > 0));
}

#[test]
fn regressions_are_found_or_refused() {
    let cases = [
        "(( 1 << 2 + $( x # it's )\n) ))\n:§:",
        "(( 1 << 2 )\\\n)\n:§:",
        ": <<\"a'$x\"\na'$x\n:§:",
        ": <<-E\n\t\\\n\tE\n:§:",
        ": $(: <<é€\né\\\n€)\n:§:",
        ": <((1 << 2))\n:§:",
        ": $((1 << 2) )\n:§:",
        ": ${v:1:<(:§:)}",
        ": <<$(a  b)\n$(a b)\n:§:",
    ];
    for (script, names) in cases.map(numbered) {
        assert!(lost(&script, &names).is_none_or(|lost| lost.is_empty()), "{script:?}");
    }
}

#[test]
fn spans_lie_in_the_script_and_cover_their_text() {
    let spans = regex::Regex::new(r#"(\[Bare\("x"\)\], )?span: Span \{ start: (\d+), end: (\d+)"#).unwrap();
    let rewritten = [": <<E\n$(x", ": <<-E\n\t\t\té$(x)\nE", ": `: \\$é; x`"].map(String::from);
    for script in scripts().take(300).map(|(mut rng, script)| mutate(&mut rng, &script)).chain(rewritten) {
        for span in spans.captures_iter(&format!("{:?}", parse(&script))) {
            let text = script.get(span[2].parse().unwrap()..span[3].parse().unwrap());
            assert!(text.is_some_and(|text| span.get(1).is_none() || text.contains('x')), "{} in {script:?}", &span[0]);
        }
    }
}

#[test]
fn nesting_is_bounded() {
    let nested = |depth: usize| parse(&format!("{}x{}", "$( ".repeat(depth), " )".repeat(depth))).error;
    assert_eq!(nested(63), None);
    assert_eq!(nested(65).map(|error| error.problem), Some(SyntaxFault::TooDeep));
}

#[test]
fn what_would_take_too_much_time_or_memory_is_refused() {
    let problem = |script: String| parse(&script).error.map(|error| error.problem);
    assert_eq!(problem("x;".repeat(MAX_PIECES / 4)), None);
    for piece in ["x;", "x ", "$x", "x\\x", "{ }|", "!;", "`x`"] {
        assert_eq!(problem(piece.repeat(260_000)), Some(SyntaxFault::TooLarge), "{piece}");
    }
    let subshells = |depth: usize| format!("{}x{}", "$((".repeat(depth), ") )".repeat(depth));
    assert_eq!(problem(subshells(8)), None);
    assert_eq!(problem(subshells(30)), Some(SyntaxFault::TooAmbiguous));
    let heredocs = format!("$(x {}\n{})", "<<a ".repeat(5000), "a".repeat(5000));
    assert_eq!(problem(heredocs), Some(SyntaxFault::TooAmbiguous));
}
