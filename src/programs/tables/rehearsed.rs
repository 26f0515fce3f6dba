//! The filters whose output is worked out where their input is secret, so that showing names is told from showing values.

use crate::filters::{self, Awk, Cut, Jq, Sed, Unit, lines, unlines};
use crate::model::effect::{Action, Change};
use crate::model::text::{Deferred, Layout};
use crate::paths::{Kind, Syntax};
use crate::programs::machinery::table::*;
use crate::shell;
use crate::support::budget::Budget;
use crate::workspace::rehearsal::{self, Filtering};

/// The content of each of the files, or else the standard input.
pub fn inputs(call: &mut Call<'_, '_>, files: &[Text]) -> Vec<Text> {
    let mut read = |file| {
        call.read_input(file);
        call.take_input()
    };
    if files.is_empty() { vec![call.take_input()] } else { files.iter().map(&mut read).collect() }
}

/// What the filter that `make` gives prints of `inputs`, if they are secret and it can be followed.
pub fn output<F: Filtering>(
    call: &mut Call<'_, '_>,
    inputs: &[Text],
    make: impl FnOnce(&Call<'_, '_>) -> Option<F>,
) -> Option<Text> {
    let trace = call.trace();
    inputs.iter().any(|input| rehearsal::is_sensitive(trace, input)).then_some(())?;
    let filter = make(call)?;
    rehearsal::rehearse(call.shell.trace(), inputs, &call.words, filter)
}

/// A filter to which several files are one text.
fn joined(filter: impl Fn(&str, &Budget) -> Option<String>) -> Option<impl Filtering> {
    Some(move |texts: &[&str], budget: &Budget| match texts {
        [text] => filter(text, budget),
        _ => filter(&unlines(texts.iter().flat_map(|text| lines(text))), budget),
    })
}

/// Whether each option that was given is one of these.
pub fn has_only(call: &Call<'_, '_>, options: &str) -> bool {
    call.arguments.flags.iter().all(|flag| lists(options, &flag.name))
}

/// Prints what the filter makes of its operands, or something that gives them away.
fn print<F: Filtering>(call: &mut Call<'_, '_>, files: &[Text], make: impl FnOnce(&Call<'_, '_>) -> Option<F>) {
    let inputs = inputs(call, files);
    let printed = output(call, &inputs, make).unwrap_or_else(|| Text::join(&inputs, "").scrambled());
    call.print(printed);
}

/// For the programs that print their input, or some of its lines. It leaves the printing to the table.
pub fn pass_lines(call: &mut Call<'_, '_>) {
    let is_unchanged = matches!(&*call.name, "cat" | "less" | "more") && call.arguments.flags.is_empty();
    if is_unchanged {
        return;
    }
    if call.name == "uniq" && call.arguments.operands.len() > 1 {
        return call.add_input(Text::default().with_layout(Layout::Lost));
    }
    let files = call.take_operands();
    let inputs = inputs(call, &files);
    let whole = Text::join(&inputs, "");
    // Some of the lines of unseen settings are unseen settings.
    let stays_settings = matches!(whole.stands_for(), Some(Deferred::Settings)) && arrangement(call).is_some();
    let printed = output(call, &inputs, |call| arrangement(call).filter(|_| !stays_settings));
    call.add_input(printed.unwrap_or_else(|| if stays_settings { whole } else { whole.with_layout(Layout::Lost) }));
}

/// How the program picks and orders lines.
fn arrangement(call: &Call<'_, '_>) -> Option<impl Filtering + use<>> {
    enum Pick {
        First(usize),
        Last(usize),
        From(usize),
        Sorted { unique: bool },
        Distinct,
        Reversed,
        Numbered,
        All,
    }
    let digits: String = call.arguments.flags.iter().filter_map(|flag| flag.name.strip_prefix('-')).collect();
    let count = match call.arguments.value("-n --lines") {
        Some(count) if has_only(call, "-n --lines -q") => count.known,
        _ if digits.is_empty() => "10".to_owned(),
        _ => digits,
    };
    let pick = match &*call.name {
        "head" => Pick::First(count.parse().ok()?),
        "tail" if count.starts_with('+') => Pick::From(count.parse().ok()?),
        "tail" => Pick::Last(count.parse().ok()?),
        "sort" if has_only(call, "-u --unique -f -s") => Pick::Sorted { unique: call.has("-u --unique") },
        "uniq" if has_only(call, "") => Pick::Distinct,
        "tac" if has_only(call, "") => Pick::Reversed,
        "cat" if has_only(call, "-n --number") => Pick::Numbered,
        "cat" if has_only(call, "-A -v -e -E -T -t -s -u") => Pick::All,
        _ => return None,
    };
    Some(move |texts: &[&str], _: &Budget| {
        let each = |keep: &dyn Fn(usize, usize) -> bool| {
            let kept = |text| {
                let count = lines(text).count();
                (1..).zip(lines(text)).filter(move |(number, _)| keep(*number, count)).map(|(_, line)| line)
            };
            texts.iter().copied().flat_map(kept).collect::<Vec<_>>()
        };
        let mut all = match pick {
            Pick::First(most) => each(&|number, _| number <= most),
            Pick::Last(most) => each(&|number, count| count - number < most),
            Pick::From(first) => each(&|number, _| number >= first),
            _ => each(&|_, _| true),
        };
        match pick {
            Pick::Numbered => {
                return Some(unlines((1..).zip(all).map(|(number, line)| format!("{number:>6}\t{line}"))));
            }
            // By the names alone, so that the order is the same in every take.
            Pick::Sorted { .. } => all.sort_by_key(|line| line.split_once('=').map_or(*line, |(name, _)| name)),
            Pick::Reversed => all.reverse(),
            _ => {}
        }
        if matches!(pick, Pick::Distinct | Pick::Sorted { unique: true }) {
            // Two secrets' veils may be alike where their letters are not, which only makes the takes differ.
            all.dedup();
        }
        Some(unlines(all))
    })
}

pub fn cut(call: &mut Call<'_, '_>) {
    let files = call.take_operands();
    print(call, &files, |call| {
        let arguments = &call.arguments;
        let (unit, list) = match arguments.value("-f --fields") {
            Some(list) => {
                let delimiter =
                    arguments.value("-d --delimiter").map_or(Ok('\t'), |delimiter| delimiter.parse()).ok()?;
                (Unit::Field { delimiter, delimited_only: call.has("-s --only-delimited") }, list)
            }
            None => (Unit::Byte, arguments.value("-c -b --characters --bytes")?),
        };
        let cut = Cut::new(unit, &list, call.has("--complement"))
            .filter(|_| !call.has("-z --zero-terminated --output-delimiter"))?;
        joined(move |text, _| Some(cut.run(text)))
    });
}

pub fn translate(call: &mut Call<'_, '_>) {
    let (input, sets) = (call.shell.stdin(), call.arguments.operands.clone());
    let rehearsed = output(call, std::slice::from_ref(&input), |call| {
        let (from, to) = (sets.first()?.known.clone(), sets.get(1).map(|to| to.known.clone()));
        has_only(call, if to.is_some() { "" } else { "-d --delete" }).then_some(())?;
        joined(move |text, _| filters::translate(text, &from, to.as_deref()))
    });
    // Changing only the separators leaves a list the list that it was.
    let keeps_items = sets.iter().all(|set| shell::unescape(set).trim_matches('\0').trim().is_empty());
    let keeps_lines = sets.first().is_some_and(|from| matches!(&**from, "\\0" | "\\000" | "\\r" | "\r"));
    call.print(rehearsed.unwrap_or_else(|| match (keeps_items, keeps_lines) {
        (true, true) => input,
        (true, false) => input.with_layout(Layout::Lost),
        (false, _) => input.scrambled(),
    }));
}

fn sed_filter(call: &Call<'_, '_>, script: &str, syntax: Syntax, quiet: bool) -> Option<impl Filtering + use<>> {
    let sed = Sed::new(script, syntax, quiet, &call.shell.disk().budget)?;
    joined(move |text, budget| sed.run(text, budget))
}

pub fn sed(call: &mut Call<'_, '_>, script: &Text, files: &[Text], in_place: bool) {
    let syntax = if call.has("-E -r --regexp-extended") { Syntax::Extended } else { Syntax::Basic };
    let quiet = call.has("-n --quiet --silent") || script.starts_with("#n\n");
    let is_followed = !call.has("-f --file -z --null-data -s --separate --debug");
    let make = |call: &Call<'_, '_>| sed_filter(call, script, syntax, quiet).filter(|_| is_followed);
    if in_place { files.iter().for_each(|file| edit(call, file, make)) } else { print(call, files, make) }
}

/// Rewrites a file through a filter. Only of a dotenv file is it worked out what that leaves.
fn edit<F: Filtering>(call: &mut Call<'_, '_>, file: &Text, make: impl FnOnce(&Call<'_, '_>) -> Option<F>) {
    let (target, span) = (call.locate(file), file.span);
    let content = call.trace().dotenv_content(&target);
    let filter = content.as_ref().and_then(|_| make(call));
    let trace = call.trace();
    match content.zip(filter).and_then(|(content, filter)| rehearsal::edited(trace, &content, filter)) {
        Some(edited) => call.save_to(target, &Text { span, ..edited }, false, span),
        None => call.write(file, Change::Content, Kind::File),
    }
}

pub fn awk(call: &mut Call<'_, '_>, program: &Text, files: &[Text], settings: &[Text], in_place: bool) {
    let make = |call: &Call<'_, '_>| {
        has_only(call, "-F -v -i -e --field-separator --assign --source").then_some(())?;
        let separator =
            call.arguments.value("-F --field-separator").map(|separator| format!("FS={}", &*separator).into());
        let unescaped = |(name, value): (&str, &str)| (name.to_owned(), shell::unescape(value));
        let settings = separator.iter().chain(settings).filter_map(Text::as_setting).map(unescaped).collect();
        let awk = Awk::new(program, settings, &call.shell.disk().budget)?;
        let names: Vec<_> = files.iter().map(|file| file.known.clone()).chain(["-".to_owned()]).collect();
        Some(move |texts: &[&str], budget: &Budget| {
            awk.run(names.iter().map(String::as_str).zip(texts.iter().copied()), budget)
        })
    };
    if in_place { files.iter().for_each(|file| edit(call, file, make)) } else { print(call, files, make) }
}

pub fn jq(call: &mut Call<'_, '_>, filter: &Text, files: &[Text]) {
    let inputs = inputs(call, files);
    let whole = Text::join(&inputs, "").scrambled();
    let is_followed = !whole.flow.sources.is_empty()
        && !call.has("-R --raw-input -s --slurp --stream -f --from-file --slurpfile --rawfile");
    let jq = is_followed.then(|| Jq::new(filter)).flatten();
    // To a reader of YAML, a dotenv file is one name.
    let trace = call.trace();
    let is_dotenv = |source: &usize| {
        let action = trace.effects.get(*source).map(|effect| &effect.action);
        action.is_some_and(|action| {
            matches!(action, Action::Environment)
                || action.target().is_some_and(|file| {
                    crate::secrets::is_dotenv(&file.location.real) && !file.location.real.ends_with(".json")
                })
        })
    };
    let printed = match jq.filter(|_| !whole.flow.sources.iter().any(is_dotenv)) {
        Some(jq) if jq.hides_values() => Some(Text { span: whole.span, ..Text::unknown() }),
        Some(jq) => output(call, &inputs, |_| {
            Some(move |texts: &[&str], _: &Budget| texts.iter().map(|text| jq.run(text)).collect())
        }),
        None => None,
    };
    call.print(printed.unwrap_or(whole));
}

/// What `diff` prints of two inputs: near enough, the lines that only one of them has, and with context all.
pub fn difference(call: &mut Call<'_, '_>, inputs: &[Text]) -> Option<Text> {
    let has_context = call.has("-u -U --unified");
    let is_followed = call.name == "diff" && has_only(call, "-u -U --unified -b -w -B --color");
    let filter = move |texts: &[&str], _: &Budget| {
        let [old, new] = texts else { return None };
        let marks = if has_context { ["-", "+"] } else { ["< ", "> "] };
        let mut printed = String::new();
        for (mark, (own, other)) in marks.into_iter().zip([(old, new), (new, old)]) {
            let shared: std::collections::BTreeSet<_> =
                lines(other).filter(|line| !has_context && !line.contains(filters::VEIL)).collect();
            printed += &unlines(lines(own).filter(|line| !shared.contains(line)).map(|line| format!("{mark}{line}")));
        }
        Some(printed)
    };
    output(call, inputs, |_| is_followed.then_some(filter)).map(|printed| printed.with_layout(Layout::OneLine))
}
