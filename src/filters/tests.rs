//! Each filter against the real program, on made-up settings.

use std::io::Write;
use std::process::{Command, Stdio};

use super::*;
use crate::paths::{Printing, Search, Syntax};
use crate::support::budget::{Budget, Pace};

const TEXT: &str =
    "# Settings\nPORT=3000\n\nexport NAME=\"two words\"\nEMPTY=\nURL=pg://app:pw@db/app?a=b\nloose line\r\nPORT=1\n";

fn real(program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    let mut child =
        command.args(arguments).env("LC_ALL", "C").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(TEXT.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

const SED_SCRIPTS: &[&str] = &[
    "s/=.*/=***/",
    r"s/\(.*\)=.*/\1/",
    r"s/^\([^=]*\)=.\{2\}/\1 & /",
    r"s/[[:space:]]*$//; /^#/d; /^$/d",
    r"s|://[^@/]*@|://x@|",
    r"s/[/:]/\//2g",
    r"s/[]=]/!/g",
    r"s/[\]/x/; s/[^][]*=/x/",
    r"s/\r$//",
    r"s/port/p/I; t; s/=.*//",
    r"/PORT\|URL/!{s/=.*//;p}",
    "2,4d",
    "0,/PORT/s//HTTP_PORT/",
    "/PORT/,/EMPTY/s/^/> /",
    "$d;1i top",
    "/^PORT/a\\\nA=1",
    r"/EMPTY/c\EMPTY=1",
    "/NAME/=;3q",
    "/^#/b; s/=/ /",
];

const AWK_PROGRAMS: &[&str] = &[
    "{print $1}",
    "NF > 1 { for (i = 2; i <= NF; i++) $i = i; NF = 2 } 1",
    "NF && !/^#/ { print NR, $1 \"=\" length($2) }",
    "{ print $1 \": \" ($2 == \"\" ? \"empty\" : \"set\") }",
    "$2 > 20 { print $1 }",
    "{ if (NF > 2) print $NF; else if ($2) print $(NF - 1); else next }",
    "{ printf \"%-8s|%5d|%.2s%%\\n\", $1, NF, $2 }",
    "BEGIN { OFS = \"-\" } NF { $2 = \"x\"; print }",
    "{ n = split($0, parts, /[:@]/); print n, parts[n] }",
    "{ sub(/^export /, \"\"); gsub(/[a-z]+/, \"<&>\", $2); print $1, $2 }",
    "seen[$1]++ { print $1 } END { print NR }",
    "{ at = index($0, \"=\"); if (at) print(tolower(substr($0, 1, at - 1)), substr($0, at)) }",
    "match($0, /^[A-Z]+/) { print substr($0, RSTART, RLENGTH); total += RLENGTH } END { print total }",
    "$1 ~ \"^P\" || $1 == \"URL\" { print; exit }",
    "!($1 in all) { all[$1]; ++count } END { for (name in all) n++; print n, count }",
];

#[test]
fn sed_prints_what_the_real_one_does() {
    let budget = Budget::new(Pace::Patient);
    for script in SED_SCRIPTS {
        let printed = Sed::new(script, Syntax::Basic, false, &budget).and_then(|sed| sed.run(TEXT, &budget));
        assert_eq!(printed, Some(real("sed", &[script])), "{script}");
    }
}

#[test]
fn perl_one_liners_print_what_their_sed_scripts_do() {
    let budget = Budget::new(Pace::Patient);
    let cases = [
        ("-pe", r"s/=.*/=&/"),
        ("-pe", r"s|^(\w+)=\d+|${1}=$1|; s/#/;/g"),
        ("-ne", r"print if /^PORT/"),
        ("-ne", r"print unless /=/"),
        ("-ne", r#"print "$1\n" if /^(\w+)=/"#),
        ("-lne", r"/^([A-Z]+)=/ and print $1"),
    ];
    for (flags, code) in cases {
        let sed = as_sed(code).and_then(|script| Sed::new(&script, Syntax::Extended, flags != "-pe", &budget));
        assert_eq!(sed.and_then(|sed| sed.run(TEXT, &budget)), Some(real("perl", &[flags, code])), "{code}");
    }
    for code in ["s/a/`id`/e", "s/a/$ENV{KEY}/", "s/a/@{[ `id` ]}/", "s/(?{ 1 })/b/", "unlink; s/a/b/"] {
        assert_eq!(as_sed(code), None, "{code}");
    }
}

#[test]
fn awk_prints_what_the_real_one_does() {
    let budget = Budget::new(Pace::Patient);
    for (program, separator) in
        AWK_PROGRAMS.iter().flat_map(|program| ["=", " ", "[=:]"].map(|separator| (program, separator)))
    {
        let awk = Awk::new(program, vec![("FS".into(), separator.into())], &budget);
        let printed = awk.and_then(|awk| awk.run([("-", TEXT)].into_iter(), &budget));
        assert_eq!(printed, Some(real("awk", &["-F", separator, program])), "{program} at {separator:?}");
    }
}

#[test]
fn grep_prints_what_the_real_one_does() {
    let (budget, plain) = (Budget::new(Pace::Patient), Printing::default);
    let cases = [
        ("-E", "^(PORT|URL)=", plain()),
        ("-Eo", "^[^=]*", Printing { only_matches: true, ..plain() }),
        ("-Po", r"^\w+(?==)", Printing { only_matches: true, ..plain() }),
        ("-Po", r"PORT=\K.*", Printing { only_matches: true, ..plain() }),
        ("-EnC1", "PORT", Printing { numbers: true, before: 1, after: 1, ..plain() }),
        ("-Em1", "=", Printing { most: Some(1), ..plain() }),
        ("-Ex", "[A-Z]+=[0-9]*", Printing { whole_lines: true, ..plain() }),
    ];
    for (flags, pattern, printing) in cases {
        let search = Search { patterns: vec![pattern.into()], printing: Some(printing), ..Search::default() };
        let printed = Grep::new(&search, &budget).and_then(|grep| grep.run(TEXT, "-", &budget));
        assert_eq!(printed, Some(real("grep", &[flags, pattern])), "{flags} {pattern}");
    }
}

#[test]
fn cut_and_tr_print_what_the_real_ones_do() {
    for list in ["1", "2-", "-2", "1,3", "4-9"] {
        let field = Unit::Field { delimiter: '=', delimited_only: false };
        assert_eq!(Cut::new(field, list, false).unwrap().run(TEXT), real("cut", &["-d=", "-f", list]), "{list}");
        assert_eq!(
            Cut::new(Unit::Byte, list, true).unwrap().run(TEXT),
            real("cut", &["--complement", "-c", list]),
            "{list}"
        );
    }
    for (from, to) in [("a-z", "A-Z"), ("\\n", " "), ("=:@", "-"), ("[:upper:]", "[:lower:]")] {
        assert_eq!(translate(TEXT, from, Some(to)), Some(real("tr", &[from, to])), "{from}");
        assert_eq!(translate(TEXT, from, None), Some(real("tr", &["-d", from])), "{from}");
    }
}

#[test]
fn no_script_panics_or_outlasts_its_budget() {
    let mut random = fastrand::Rng::with_seed(3);
    let seeds: Vec<Vec<char>> = SED_SCRIPTS.iter().chain(AWK_PROGRAMS).map(|seed| seed.chars().collect()).collect();
    for _ in 0..1500 {
        let (mut script, other) = (random.choice(&seeds).unwrap().clone(), random.choice(&seeds).unwrap());
        let (at, from) = (random.usize(..script.len()), random.usize(..other.len()));
        let taken = other.iter().skip(from).take(random.usize(..6)).copied().chain(random.bool().then_some('é'));
        script.splice(at..(at + random.usize(..3)).min(script.len()), taken);
        let (script, budget) = (String::from_iter(script), Budget::new(Pace::Quick));
        Sed::new(&script, Syntax::Extended, false, &budget).and_then(|sed| sed.run(TEXT, &budget));
        Awk::new(&script, Vec::new(), &budget).and_then(|awk| awk.run([("-", TEXT)].into_iter(), &budget));
        Jq::new(&script).map(|jq| (jq.hides_values(), jq.run("{\"a\":[1]}", &budget)));
    }
    let budget = Budget::new(Pace::Patient);
    assert!(Awk::new(&"(".repeat(100_000), Vec::new(), &budget).is_none());
    let doubling = Sed::new(&"s/.*/&&&&/;".repeat(40), Syntax::Basic, false, &budget).unwrap();
    assert_eq!(doubling.run(TEXT, &Budget::new(Pace::Quick)), None);
}
