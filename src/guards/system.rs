//! Writes that harm the machine itself.

use super::{Breach, Case};
use crate::model::effect::{Action, Change, Effect, Machine, Target};
use crate::model::rule::Rule;
use crate::paths;
use crate::support::names::lists;

const DISKS: [&str; 14] =
    ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "mem", "kmem"];
const SYSTEM_FOLDERS: &str = "bin boot dev etc lib lib32 lib64 proc sbin sys usr System Library Applications";
const DATA_FOLDERS: &str = "home opt root srv var mnt media Users Volumes private";
const ACCOUNT_FILES: [&str; 8] =
    ["/etc/passwd", "/etc/shadow", "/etc/group", "/etc/sudoers", "/etc/sudoers.d", "/etc/pam.d", "/etc/fstab", "/boot"];

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let (target, change) = match &effect.action {
        _ if matches!(effect.setting.machine, Machine::Container | Machine::Throwaway)
            && effect.action.target()?.foreign =>
        {
            return None;
        }
        Action::Write(target, change) => (target, Some(*change)),
        Action::Delete(target) => (target, None),
        _ => return None,
    };
    let rule_for = |path: &str| match path.strip_prefix("/dev/") {
        Some(device) if DISKS.iter().any(|disk| device.starts_with(disk)) => Some(Rule::SystemDisk),
        _ if path == "/proc/sysrq-trigger" => Some(Rule::SystemPower),
        _ if change == Some(Change::Permissions) => {
            is_system(case, path, target.is_recursive()).then_some(Rule::SystemPermissions)
        }
        _ => ACCOUNT_FILES.iter().any(|file| paths::contains(file, path)).then_some(Rule::SystemSettings),
    };
    let rule = match target.location.forms().find_map(rule_for) {
        None | Some(Rule::SystemSettings) if is_remote_system_path(effect, target) => Rule::RemoteSystem,
        rule => rule?,
    };
    Some(case.at(rule, &target.location))
}

fn is_remote_system_path(effect: &Effect, target: &Target) -> bool {
    let mut folders = "/bin /boot /etc /lib /lib64 /sbin /usr /var/lib /var/log /var/spool /Library /System".split(' ');
    effect.setting.machine == Machine::Remote
        && target.foreign
        && folders.any(|folder| paths::contains(folder, &target.location.real))
}

fn is_system(case: &Case<'_>, path: &str, recursive: bool) -> bool {
    let workspace = case.trace.workspace;
    if workspace
        .roots()
        .any(|root| root.real != "/" && root.real != workspace.home.real && paths::contains(&root.real, path))
        || workspace.is_temp(path)
    {
        return false;
    }
    let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
    let holds_home = workspace.home.forms().any(|home| paths::contains(path, home));
    let holds_keys = paths::parent(path) == Some(&workspace.home.real) && lists(".ssh .gnupg", paths::file_name(path));
    if let Some(inside) = paths::on_drive(path).map(str::to_ascii_lowercase) {
        return match inside.split('/').collect::<Vec<_>>().as_slice() {
            [""] | ["*"] | ["users"] | ["windows", ..] | ["program files" | "program files (x86)" | "programdata"] => {
                true
            }
            ["users", _] => recursive,
            _ => recursive && holds_home,
        };
    }
    let is_among = |folders: &str, top: &str| folders.split(' ').any(|folder| folder.eq_ignore_ascii_case(top));
    match names.as_slice() {
        [] | ["*"] => true,
        [top, ..] if is_among(SYSTEM_FOLDERS, top) => recursive || names.len() <= 2,
        [top] if is_among(DATA_FOLDERS, top) => true,
        ["home" | "Users", _] | ["var", "lib" | "log" | "run", ..] => recursive,
        _ => recursive && (holds_home || holds_keys),
    }
}
