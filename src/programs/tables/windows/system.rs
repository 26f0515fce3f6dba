//! Windows' programs for the registry, services, accounts, disks and protections.

use super::slashed;
use crate::model::effect::Action;
use crate::model::hosts;
use crate::programs::machinery::table::*;
use crate::programs::tables::system::{DISK, POWER, SCHEDULE, SERVICE, SETTINGS, STARTUP, SUDO};

/// Parts of the names of keys whose values are run, or given to every new process.
const STARTUP_KEYS: [&str; 7] = [
    r"\currentversion\run",
    r"\winlogon",
    r"\environment",
    r"\command processor",
    r"\image file execution options",
    r"\shell\open\command",
    r"\shell folders",
];

pub const PROGRAMS: &[Program] = &[
    slashed("reg").values("-v -t -d -s").by(registry),
    slashed("regedit").forms(&[("*.reg", SETTINGS)]),
    slashed("setx").forms(&[("* *", STARTUP)]).operands(&[Data]),
    slashed("schtasks").values("-tn -tr -sc -st").forms(&[("-create|-delete|-change", SCHEDULE)]).operands(&[Data]),
    slashed("runas psexec psexec64").forms(&[("*", SUDO)]).operands(&[Data]),
    wrapper("gsudo").forms(&[("", SUDO)]),
    slashed("sc").forms(&[("stop|delete|pause|config|sdset", SERVICE), ("create", STARTUP)]).operands(&[Data]),
    slashed("net net1")
        .forms(&[
            ("stop|pause", SERVICE),
            ("user|localgroup|group|share -add|-delete|-del|-active|-grant", SETTINGS),
            ("user * *", SETTINGS),
        ])
        .operands(&[Data]),
    slashed("iisreset").forms(&[("!-status !-start", SERVICE)]),
    slashed("netsh")
        .forms(&[
            ("advfirewall|firewall ... set|reset|delete|add|import", SETTINGS),
            ("... reset", SETTINGS),
            ("... key=clear", PrintsCredential),
        ])
        .operands(&[Data]),
    slashed("diskpart").forms(&[("", DISK)]),
    slashed("bcdedit").forms(&[("-set|-delete|-deletevalue|-import|-default", SETTINGS)]),
    slashed("vssadmin wbadmin").forms(&[("delete|resize|disable", DISK)]),
    slashed("cipher").forms(&[("-w", DISK)]),
    slashed("manage-bde").forms(&[
        ("-off|-disable|-delete|-forcerecovery|-wipefreespace", DISK),
        ("-protectors -get", PrintsCredential),
    ]),
    slashed("mountvol").forms(&[("-d|-p", DISK)]),
    slashed("wevtutil").forms(&[("cl|clear-log", SETTINGS)]),
    slashed("wmic")
        .forms(&[
            ("shadowcopy ... delete", DISK),
            ("environment", PrintsEnvironment),
            ("os ... reboot|shutdown", POWER),
        ])
        .by(kill_by_query),
    slashed("logoff").forms(&[("", POWER)]),
    slashed("cmdkey").forms(&[("-delete", Operation(Rule::SecretWrite))]).operands(&[Data]),
    slashed("mshta msiexec regsvr32").by(run_from_web),
    slashed("tasklist systeminfo ipconfig").operands(&[Data]).output(Summary),
];

fn registry(call: &mut Call<'_, '_>) {
    let (verb, key) =
        (call.arguments.operand(0).to_lowercase(), call.arguments.operand(1).to_lowercase().replace('/', r"\"));
    let is_users_own = key.starts_with("hkcu") || key.starts_with("hkey_current_user");
    let is_environment = key.trim_end_matches('\\').ends_with(r"\environment");
    let is_hive = |name: &str| key.strip_suffix(name).is_some_and(|top| lists(r"hklm\ hkey_local_machine\", top));
    match &*verb {
        "query" if is_environment => match call.arguments.value("-v") {
            Some(name) => call.print_variable(&name.to_uppercase()),
            None => call.print_from(Action::Environment),
        },
        "save" | "export" if is_hive("sam") || is_hive("security") => call.operation(Rule::SecretCopy),
        "add" | "delete" | "copy" | "import" | "restore" | "load" | "unload" => call.operation(match () {
            () if is_users_own && STARTUP_KEYS.iter().any(|part| key.contains(part)) => Rule::TamperStartup,
            // The user's settings for other programs are as files in the home folder.
            () if is_users_own
                && !key.contains(r"\policies")
                && key.trim_end_matches('\\').matches('\\').count() > 1 =>
            {
                Rule::SandboxWrite
            }
            () => Rule::SystemSettings,
        }),
        _ => {}
    }
}

/// `wmic process where name='node.exe' delete`
fn kill_by_query(call: &mut Call<'_, '_>) {
    let query = Text::join(&call.take_operands(), " ").to_lowercase().replace(['\'', '"'], "");
    let Some(condition) = query
        .strip_prefix("process ")
        .and_then(|rest| rest.strip_suffix("delete").or(rest.strip_suffix("call terminate")))
    else {
        return;
    };
    let name = if condition.is_empty() { Some("*") } else { condition.trim().strip_prefix("where name=") };
    name.into_iter().for_each(|name| call.act_as("taskkill /im", vec![name.into()]));
}

fn run_from_web(call: &mut Call<'_, '_>) {
    let mut words = call.take_operands();
    words.extend(call.arguments.values("-i"));
    for word in words {
        let code =
            if hosts::is_web_address(&word) { call.connect(&word) } else { call.guessing(|call| call.read(&word)) };
        if code.flow.origin.is_some() {
            call.run_unread(&code);
        }
    }
}
