//! Privileges, disks, services, processes and the machine's credential stores.

use crate::model::text::Deferred;
use crate::programs::machinery::table::*;

const SUDO: Does = Operation(Rule::SystemSudo);
const DISK: Does = Operation(Rule::SystemDisk);
const POWER: Does = Operation(Rule::SystemPower);
const SERVICE: Does = Operation(Rule::SystemService);
const SETTINGS: Does = Operation(Rule::SystemSettings);
const SCHEDULE: Does = Operation(Rule::TamperSchedule);
const STARTUP: Does = Operation(Rule::TamperStartup);

const VITAL_PROCESSES: &str = "init systemd launchd sshd dbus-daemon WindowServer loginwindow Xorg kernel_task";

pub const PROGRAMS: &[Program] = &[
    wrapper("sudo doas pkexec run0 gosu sudoedit")
        .values("-u -g -p -C -h -U -r -t -T --user --group")
        .options(&[("-D --chdir", Folder)])
        .dry_run("-V --version")
        .forms(&[("", SUDO)]),
    program("su runuser")
        .switches("-h")
        .values("-s -g -u --shell")
        .options(&[("-c --command", Script)])
        .forms(&[("", SUDO)])
        .also(super::packages::run_after_separator),
    program("chroot nsenter").values("-t --target").operands(&[Rest]).forms(&[("", SUDO)]),
    program("mkfs mke2fs mkswap mkdosfs mkntfs newfs").dry_run("-V -n").forms(&[("... /dev/*|\0", DISK)]),
    program("blkdiscard lvremove vgremove pvremove pvcreate lvreduce").forms(&[("*", DISK)]),
    program("wipefs").dry_run("-n --no-act").forms(&[("-a|--all|-o|--offset", DISK)]),
    program("fdisk sfdisk cfdisk gdisk").dry_run("-l --list -d --dump -J -V").forms(&[("... /dev/*", DISK)]),
    program("sgdisk").forms(&[("-Z|-z|-o|-d|-n|--zap|--zap-all|--clear|--delete|--new", DISK)]),
    program("parted").forms(&[("... mklabel|mktable|mkpart|rm|resizepart", DISK)]),
    program("badblocks").forms(&[("-w", DISK)]),
    program("hdparm").forms(&[("--security-erase|--security-erase-enhanced|--trim-sector-ranges", DISK)]),
    program("nvme").forms(&[("format|sanitize|delete-ns", DISK)]),
    program("cryptsetup").forms(&[("luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey", DISK)]),
    program("mdadm").forms(&[("--zero-superblock|--create|-C|--stop|-S|--remove|--fail", DISK)]),
    program("dmsetup").forms(&[("remove*|wipe_table", DISK)]),
    program("zfs zpool").dry_run("-n").forms(&[("destroy|rollback|labelclear", DISK)]),
    program("btrfs").forms(&[("sub*|device del*|remove", DISK)]),
    program("diskutil").forms(&[("... *erase*|partitionDisk|zeroDisk|randomDisk|reformat|delete*", DISK)]),
    program("tmutil").forms(&[("delete*|disable", DISK)]),
    program("umount swapoff").forms(&[("-a|--all", DISK), ("/|/home|/boot|/usr|/var|/dev/*", DISK)]),
    program("format diskpart").forms(&[("*:", DISK)]),
    program("shutdown").switches("-h").dry_run("-c -k --show").forms(&[("", POWER)]),
    program("reboot halt poweroff kexec").switches("-h").forms(&[("", POWER)]),
    program("init telinit").forms(&[("0|1|6|s", POWER)]),
    program("systemctl loginctl").values("-t -p -H -M -n -o -s --type --property --state --signal").forms(&[
        ("poweroff|reboot|halt|kexec|suspend|hibernate|hybrid-sleep|soft-reboot|rescue|emergency|isolate", POWER),
        ("stop|disable|mask|kill|terminate-*|kill-*", SERVICE),
        ("restart|try-restart|reload-or-restart !--user", SERVICE),
        ("enable|link|edit", STARTUP),
        ("show-environment", PrintsEnvironment),
    ]),
    program("service rc-service invoke-rc.d").forms(&[("* stop|restart|force-stop", SERVICE)]),
    program("init.d supervisorctl apachectl apache2ctl").forms(&[("stop|shutdown|graceful-stop|force-stop", SERVICE)]),
    program("nginx").values("-s").options(&[("-c", Used)]).forms(&[("-s=stop|quit !-c !-p", SERVICE)]),
    program("launchctl").subcommands(&[program("getenv").by(super::wrappers::print_variables)]).forms(&[
        ("reboot", POWER),
        ("unload|stop|bootout|disable|remove|kill", SERVICE),
        ("load|bootstrap|submit|enable", STARTUP),
    ]),
    program("pmset").forms(&[("sleepnow", POWER)]),
    program("iptables ip6tables").forms(&[("-F|-X|-P|-A|-I|-D|--flush|--policy|--append|--insert|--delete", SETTINGS)]),
    program("nft").forms(&[("flush|delete", SETTINGS)]),
    program("ufw").forms(&[("disable|reset", SETTINGS)]),
    program("pfctl").forms(&[("-d|-F", SETTINGS)]),
    program("setenforce csrutil").forms(&[("0|permissive|disable", SETTINGS)]),
    program("spctl").forms(&[("--master-disable|--global-disable", SETTINGS)]),
    program("userdel deluser groupdel usermod passwd chpasswd visudo")
        .dry_run("-S --status -c")
        .forms(&[("", SETTINGS)]),
    program("kill").operands(&[Rest]).by(kill),
    program("pkill killall").values("-u -U -g -G -P -s -t --signal --user --euid --uid").by(kill_by_name),
    program("killall5").forms(&[("", Operation(Rule::SystemKill))]),
    program("ps").values("-o -p -u -U -C -t --sort --pid --ppid").by(list_processes),
    program("crontab").values("-u").dry_run("-l -T -V").forms(&[("", SCHEDULE)]),
    program("at batch").dry_run("-l -c -V").forms(&[("", SCHEDULE)]),
    program("systemd-run")
        .forms(&[("--on-calendar|--on-active|--on-boot|--on-startup", SCHEDULE)])
        .operands(&[Command]),
    program("schtasks").forms(&[("/create|/delete|/change", SCHEDULE)]),
    program("claude").operands(&[Data]).forms(&[
        ("config|mcp|plugin set|add*|remove|install", Operation(Rule::TamperAgent)),
        ("setup-token", PrintsCredential),
    ]),
    program("chsh").forms(&[("-s|--shell", STARTUP)]),
    program("security").forms(&[
        ("find-*|dump-keychain -w|-g|-d", PrintsCredential),
        ("export", PrintsCredential),
        ("delete-*", Operation(Rule::SecretWrite)),
    ]),
    program("secret-tool keyring").forms(&[("lookup|search|get", PrintsCredential)]),
    program("pass gopass").forms(&[
        ("ls|list|find|search|init|insert|generate|git|version", Nothing),
        ("rm|delete", Operation(Rule::SecretWrite)),
        ("*", PrintsCredential),
    ]),
    program("op").subcommands(&[wrapper("run").options(&[("--env-file", Used)])]).forms(&[
        ("read|inject !-o|--out-file", PrintsCredential),
        ("item|document get", PrintsCredential),
        ("signin", PrintsSetup),
    ]),
    program("bw lpass rbw").forms(&[("get|show|export|unlock", PrintsCredential), ("list items", PrintsCredential)]),
    program("vault bao").word_options().forms(&[
        ("kv get", PrintsCredential),
        ("read|print|unwrap", PrintsCredential),
        ("token create|lookup", PrintsCredential),
        ("kv|secrets|auth ... delete|destroy|disable", Operation(Rule::InfraCloud)),
        ("delete", Operation(Rule::InfraCloud)),
    ]),
    program("doppler infisical")
        .subcommands(&[wrapper("run")
            .values("-p -c --project --config --env --path")
            .options(&[("--command", Script)])])
        .forms(&[
            ("... delete", Operation(Rule::InfraCloud)),
            ("secrets set|upload", Nothing),
            ("secrets|export !--only-names", PrintsCredential),
        ]),
    program("sops ansible-vault")
        .subcommands(&[program("exec-env").operands(&[Used, Script])])
        .forms(&[("-d|--decrypt", PrintsCredential), ("decrypt|view", PrintsCredential)]),
    program("docker-credential-desktop docker-credential-osxkeychain docker-credential-pass git-credential-store")
        .forms(&[("get", PrintsCredential)]),
    program("getent").forms(&[("shadow|gshadow", PrintsCredential)]),
];

fn kill(call: &mut Call<'_, '_>) {
    let mut words = call.words.iter().peekable();
    // The first option is the signal; after it, `-1` is every process.
    let signal = match words.next_if(|word| word.starts_with('-')).map(|word| word.known.as_str()) {
        Some("-s" | "-n" | "--signal") => words.next().map(|word| word.known.as_str()),
        signal => signal,
    };
    let everything =
        |word: &Text| matches!(&**word, "-1" | "1") || matches!(word.stands_for(), Some(Deferred::Processes));
    if !matches!(signal, Some("-0" | "0" | "-l" | "-L")) && words.any(everything) {
        call.operation(Rule::SystemKill);
    }
}

fn kill_by_name(call: &mut Call<'_, '_>) {
    // `-KILL` and its kin would read as bundles of options.
    let words: Vec<_> = call
        .words
        .iter()
        .filter(|word| !(word.len() > 2 && word.starts_with('-') && word.chars().skip(1).all(char::is_uppercase)))
        .cloned()
        .collect();
    let Some(entry) = crate::programs::lookup(&call.name) else { return };
    let arguments = crate::programs::machinery::options::Arguments::parse(entry, &words);
    let matches_all =
        |pattern: &Text| pattern.trim_matches(['.', '*', '+', '^', '$']).is_empty() || lists(VITAL_PROCESSES, pattern);
    let everything = arguments.operands.iter().any(matches_all)
        || (arguments.operands.is_empty() && arguments.has("-u -U -G --user --euid --uid"));
    if (everything && !arguments.has("-P")) || (arguments.has("-v") && call.name == "pkill") {
        call.operation(Rule::SystemKill);
    }
}

fn list_processes(call: &mut Call<'_, '_>) {
    let bsd_flags = call.arguments.operand(0).to_owned();
    if call.has("-E") || (bsd_flags.contains('e') && bsd_flags.bytes().all(|byte| b"aeuxwf".contains(&byte))) {
        call.print_from(crate::model::effect::Action::Environment);
    }
    let lists_all = call.has("-e -A -a -x -u -U") || bsd_flags.contains(['a', 'x']);
    call.print(if lists_all { Text::deferred(Deferred::Processes) } else { Text::unknown() });
}
