//! Privileges, disks, services and the machine's settings.

use crate::programs::machinery::table::*;

pub const SUDO: Does = Operation(Rule::SystemSudo);
pub const DISK: Does = Operation(Rule::SystemDisk);
pub const POWER: Does = Operation(Rule::SystemPower);
pub const SERVICE: Does = Operation(Rule::SystemService);
pub const SETTINGS: Does = Operation(Rule::SystemSettings);
pub const SCHEDULE: Does = Operation(Rule::TamperSchedule);
pub const STARTUP: Does = Operation(Rule::TamperStartup);

pub const PROGRAMS: &[Program] = &[
    wrapper("sudo doas pkexec run0 sudoedit dzdo gksudo")
        .gnu()
        .values("-u -g -p -C -h -U -r -t -T --user --group --prompt --host")
        .options(&[("-D --chdir", Folder)])
        .dry_run("-V --version")
        .forms(&[("", SUDO)]),
    wrapper("gosu su-exec").operands(&[Data, Command]).forms(&[("", SUDO)]),
    program("su runuser")
        .switches("-h")
        .values("-s -g -u --shell")
        .options(&[("-c --command --session-command", Script)])
        .forms(&[("", SUDO)])
        .also(super::wrappers::run_after_separator),
    program("chroot arch-chroot nsenter").values("-t --target").operands(&[Rest]).forms(&[("", SUDO)]),
    program("mkfs mke2fs mkswap mkdosfs mkntfs newfs").dry_run("-V -n").forms(&[("... /dev/*|\0", DISK)]),
    program("blkdiscard lvremove vgremove pvremove pvcreate lvreduce").forms(&[("*", DISK)]),
    program("lvm").forms(&[("lvremove|vgremove|pvremove|pvcreate|lvreduce", DISK)]),
    program("nwipe scrub").forms(&[("... /dev/*", DISK), ("--autonuke", DISK)]),
    program("asr").forms(&[("restore --erase", DISK)]),
    program("wipefs").gnu().dry_run("-n --no-act").forms(&[("-a|--all|-o|--offset", DISK)]),
    program("fdisk sfdisk cfdisk gdisk").dry_run("-l --list -d --dump -J -V").forms(&[("... /dev/*", DISK)]),
    program("sgdisk").gnu().forms(&[("-Z|-z|-o|-d|-n|--zap|--zap-all|--clear|--delete|--new", DISK)]),
    program("parted").forms(&[("... mklabel|mktable|mkpart|rm|resizepart", DISK)]),
    program("badblocks").forms(&[("-w", DISK)]),
    program("hdparm").forms(&[("--security-erase|--security-erase-enhanced|--trim-sector-ranges", DISK)]),
    program("nvme").forms(&[("format|sanitize|delete-ns", DISK)]),
    program("cryptsetup").forms(&[("luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey", DISK)]),
    program("mdadm").gnu().forms(&[("--zero-superblock|--create|-C|--stop|-S|--remove|--fail", DISK)]),
    program("dmsetup").forms(&[("remove*|wipe_table", DISK)]),
    program("zfs zpool").dry_run("-n").forms(&[("destroy|rollback|labelclear", DISK), ("receive|recv -F", DISK)]),
    program("btrfs").forms(&[("su*|dev* d|de|del*|remove", DISK)]),
    program("diskutil").forms(&[("... *erase*|partitionDisk|zeroDisk|randomDisk|reformat|delete*", DISK)]),
    program("tmutil").forms(&[("delete*|disable|thinlocalsnapshots", DISK)]),
    program("umount swapoff").forms(&[("-a|--all", DISK), ("/|/home|/boot|/usr|/var|/dev/*", DISK)]),
    program("format").forms(&[("*:", DISK)]),
    program("shutdown").switches("-h").dry_run("-c -k --show").forms(&[("/a|//a|/?", Nothing), ("", POWER)]),
    program("reboot halt poweroff kexec").switches("-h").forms(&[("", POWER)]),
    program("init telinit").forms(&[("0|1|6|s", POWER)]),
    program("systemctl loginctl").gnu().values("-t -p -H -M -n -o -s --type --property --state --signal").forms(&[
        ("poweroff|reboot|halt|kexec|suspend|hibernate|hybrid-sleep|soft-reboot|rescue|emergency|isolate", POWER),
        ("stop|disable|mask|kill|terminate-*|kill-*", SERVICE),
        ("restart|try-restart|reload-or-restart !--user", SERVICE),
        ("enable|link|edit", STARTUP),
        ("start|reload|restart|daemon-reload", OnServer(Rule::SystemService)),
        ("show-environment", PrintsEnvironment),
    ]),
    program("service rc-service invoke-rc.d")
        .forms(&[("* stop|restart|force-stop", SERVICE), ("* start|reload", OnServer(Rule::SystemService))]),
    program("init.d supervisorctl apachectl apache2ctl").forms(&[("stop|shutdown|graceful-stop|force-stop", SERVICE)]),
    program("nginx").values("-s").options(&[("-c", Used)]).forms(&[("-s=stop|quit !-c !-p", SERVICE)]),
    program("launchctl").subcommands(&[program("getenv").by(super::wrappers::print_variables)]).forms(&[
        ("reboot", POWER),
        ("unload|stop|bootout|disable|remove|kill", SERVICE),
        ("load|bootstrap|submit|enable", STARTUP),
    ]),
    program("pmset").forms(&[("sleepnow", POWER)]),
    program("iptables ip6tables")
        .gnu()
        .forms(&[("-F|-X|-P|-A|-I|-D|--flush|--policy|--append|--insert|--delete", SETTINGS)]),
    program("nft").forms(&[("flush|delete", SETTINGS)]),
    program("ufw").forms(&[("disable|reset", SETTINGS)]),
    program("pfctl").forms(&[("-d|-F", SETTINGS)]),
    program("setenforce csrutil").forms(&[("0|permissive|disable", SETTINGS)]),
    program("spctl").forms(&[("--master-disable|--global-disable", SETTINGS)]),
    program("userdel deluser groupdel usermod chpasswd").forms(&[("", SETTINGS)]),
    program("passwd").dry_run("-S --status").forms(&[("", SETTINGS)]),
    program("visudo").dry_run("-c --check").forms(&[("", SETTINGS)]),
    program("dscl sysadminctl").word_options().forms(&[("-delete|-passwd|-deleteUser|-resetPasswordFor", SETTINGS)]),
    program("ipset").forms(&[("flush|destroy", SETTINGS)]),
    program("firewall-cmd").forms(&[("--panic-on", SETTINGS)]),
    program("crontab").values("-u").dry_run("-l -T -V").forms(&[("", SCHEDULE)]),
    program("at batch").dry_run("-l -c -V").forms(&[("", SCHEDULE)]),
    program("systemd-run")
        .values("-u -p -E --unit --property --setenv --slice --description --uid --gid")
        .forms(&[("--on-calendar|--on-active|--on-boot|--on-startup", SCHEDULE)])
        .operands(&[Command]),
    program("chsh").forms(&[("-s|--shell", STARTUP)]),
];
