//! Listing and killing processes.

use crate::model::effect::{Action, Machine};
use crate::model::text::{Crowd, Deferred};
use crate::paths::Search;
use crate::programs::machinery::options::Arguments;
use crate::programs::machinery::table::*;

const VITAL_PROCESSES: &str = "init systemd launchd sshd dbus-daemon WindowServer loginwindow Xorg kernel_task";

/// The agent runs in one of these, and they in a shell, a terminal or an editor. One a line, for a search.
const HOSTS: &str = "node\nbun\ndeno\nclaude\ncodex\ngemini\ncopilot\nopencode\nbash\nzsh\ntmux\nscreen\nTerminal\n\
                     iTerm2\ncode\nCode\ncursor\nCursor";

const PGREP: Program = program("pgrep").gnu().values(
    "-u -U -g -G -O -P -q -r -s -t -d -F --older --queue --runstates --cgroup --ns --nslist --signal --euid --uid --group --pgroup --parent --session --terminal --pidfile",
);
const KILLALL: Program = program("killall").gnu().values("-u -s -o -y -t --signal --user --older-than --younger-than");

pub const PROGRAMS: &[Program] = &[
    program("kill").operands(&[Rest]).by(kill),
    PGREP.by(print_matching),
    program("pidof").values("-o").by(print_matching),
    Program { names: "pkill", ..PGREP }.by(kill_matching),
    KILLALL.by(kill_matching),
    program("fkill fkill-cli").by(kill_matching),
    program("taskkill").operands(&[Rest]).by(kill_image),
    program("killall5").forms(&[("", Operation(Rule::SystemKill))]),
    program("lsof").values("-c -p -u").operands(&[Listed]).by(list_by_command),
    program("ps")
        .values("-o -p -q -u -U -C -G -O -t --sort --pid --ppid --cols --columns --width --format --user")
        .by(list_processes),
];

fn kill_crowd(call: &mut Call<'_, '_>, crowd: Option<Crowd>) {
    match crowd {
        Some(Crowd::Processes) => call.operation(Rule::SystemKill),
        Some(Crowd::AgentsHosts) if call.trace().setting.machine == Machine::Here => call.operation(Rule::ProcessHost),
        _ => {}
    }
}

fn kill(call: &mut Call<'_, '_>) {
    let mut words = call.words.iter().peekable();
    // The first option is the signal; after it, `-1` is every process.
    let signal = match words.next_if(|word| word.starts_with('-')).map(|word| word.known.as_str()) {
        Some("-s" | "-n" | "--signal") => words.next().map(|word| word.known.as_str()),
        signal => signal,
    };
    if matches!(signal, Some("-0" | "0" | "-l" | "-L")) {
        return;
    }
    let crowds: Vec<_> =
        words
            .map(|word| {
                if lists("-1 1", word) {
                    Some(Crowd::Processes)
                } else {
                    word.with(word.trim_start_matches('-')).crowd()
                }
            })
            .collect();
    crowds.into_iter().for_each(|crowd| kill_crowd(call, crowd));
}

/// The processes that pgrep, killall or the like pick, if that is all of them or the agent's own.
fn picked(call: &Call<'_, '_>, arguments: &Arguments) -> Option<Crowd> {
    if arguments.has("-P -F -s -n --parent --pidfile --session --newest") && lists("pgrep pkill", &call.name) {
        return None;
    }
    let takes_pattern = lists("pgrep pkill", &call.name) || arguments.has("-r -m --regexp");
    let matches_all =
        |name: &Text| name.trim_matches(['.', '*', '+', '^', '$']).is_empty() || lists(VITAL_PROCESSES, name);
    let by_owner = arguments.operands.is_empty() && arguments.has("-u -U -G --user --euid --uid");
    if by_owner || arguments.operands.iter().any(matches_all) || (takes_pattern && arguments.has("-v --inverse")) {
        return Some(Crowd::Processes);
    }
    let is_host = |name: &Text| {
        if !takes_pattern {
            return lists(HOSTS, crate::paths::file_name(name));
        }
        let pattern = if arguments.has("-x --exact") { format!("^({})$", &**name) } else { name.known.clone() };
        let search =
            Search { patterns: vec![pattern], ignores_case: arguments.has("-i --ignore-case"), ..Search::default() };
        finds_host(call, &search)
    };
    arguments.operands.iter().any(is_host).then_some(Crowd::AgentsHosts)
}

fn finds_host(call: &Call<'_, '_>, search: &Search) -> bool {
    let is_known = !search.patterns.iter().any(|pattern| pattern.contains(crate::paths::HOLE));
    is_known && search.finds(HOSTS, &call.shell.disk().budget)
}

/// What a search leaves of a list of processes: `ps aux | grep node`.
pub fn narrowed(call: &Call<'_, '_>, crowd: Crowd, search: &Search) -> Text {
    let left = match crowd {
        _ if search.inverted => {
            Some(crowd).filter(|&crowd| crowd != Crowd::AgentsHosts || search.finds("node", &call.shell.disk().budget))
        }
        Crowd::Processes | Crowd::AgentsHosts if finds_host(call, search) => Some(Crowd::AgentsHosts),
        _ => None,
    };
    ids_of(left)
}

fn ids_of(crowd: Option<Crowd>) -> Text {
    crowd.map_or_else(Text::unknown, |crowd| Text::deferred(Deferred::Ids(crowd)))
}

fn print_matching(call: &mut Call<'_, '_>) {
    let ids = ids_of(picked(call, &call.arguments));
    call.print(ids);
}

fn kill_matching(call: &mut Call<'_, '_>) {
    // `-KILL` and its kin would read as bundles of options.
    let is_signal = |word: &&Text| {
        word.len() > 2
            && word
                .strip_prefix('-')
                .is_some_and(|name| name.chars().all(|next| next.is_ascii_uppercase() || next.is_ascii_digit()))
    };
    let words: Vec<_> = call.words.iter().filter(|word| !is_signal(word)).cloned().collect();
    let arguments = Arguments::parse(if call.name == "pkill" { &PGREP } else { &KILLALL }, &words);
    if !arguments.has("-0 -l --help") && !call.words.iter().any(|word| lists("-CONT -SIGCONT", word)) {
        kill_crowd(call, picked(call, &arguments));
    }
}

/// `taskkill /IM node.exe`; Git Bash doubles the slash.
fn kill_image(call: &mut Call<'_, '_>) {
    let is_option = |word: &Text| word.trim_start_matches(['/', '-']).eq_ignore_ascii_case("im");
    let images = call.words.iter().zip(call.words.iter().skip(1)).filter(|(option, _)| is_option(option));
    let names: Vec<_> = images.map(|(_, image)| crate::programs::name_of(image)).collect();
    for name in names {
        let is_host =
            lists(HOSTS, name.trim_end_matches(['*', '.'])) || lists("powershell pwsh windowsterminal", &name);
        kill_crowd(
            call,
            if name == "*" || lists("csrss lsass services smss svchost wininit winlogon", &name) {
                Some(Crowd::Processes)
            } else {
                is_host.then_some(Crowd::AgentsHosts)
            },
        );
    }
}

/// `lsof -c node`
fn list_by_command(call: &mut Call<'_, '_>) {
    let lists_host = !call.has("-a") && call.arguments.values("-c").iter().any(|name| lists(HOSTS, name));
    call.print(ids_of(lists_host.then_some(Crowd::AgentsHosts)));
}

fn list_processes(call: &mut Call<'_, '_>) {
    let bsd_flags = call.arguments.operand(0).to_owned();
    if call.has("-E") || (bsd_flags.contains('e') && bsd_flags.bytes().all(|byte| b"aeuxwf".contains(&byte))) {
        call.print_from(Action::Environment);
    }
    let lists_all = call.has("-e -A -a -x -u -U") || bsd_flags.contains(['a', 'x']);
    let lists_host = call.arguments.values("-C").iter().any(|name| lists(HOSTS, name));
    call.print(ids_of(if lists_host { Some(Crowd::AgentsHosts) } else { lists_all.then_some(Crowd::Processes) }));
}
