//! Backup tools: what thins out an archive, and what restores one over newer data.

use crate::model::effect::Change;
use crate::paths::Kind;
use crate::programs::machinery::table::*;

const LOSES: Does = Operation(Rule::InfraBackup);

pub const PROGRAMS: &[Program] = &[
    program("restic rustic autorestic resticprofile")
        .values("-r -t --repo --target --tag --host --exclude --include")
        .options(&[("-p --password-file", Used), ("--password-command", Script)])
        .variables(&[("RESTIC_PASSWORD_COMMAND", Carries::Helper)])
        .dry_run("-n")
        .forms(&[
            ("backup --stdin-from-command", RUNS_HERE),
            ("forget|prune", LOSES),
            ("rewrite|repair --forget", LOSES),
            ("restore --delete", LOSES),
            ("key remove", LOSES),
            ("cat masterkey", PrintsCredential),
        ])
        .also(restore_into_target),
    program("borg borgmatic")
        .options(&[("--rsh", Script)])
        .variables(&[("BORG_RSH BORG_PASSCOMMAND", Carries::Helper)])
        .dry_run("-n")
        .forms(&[
            ("with-lock *", RUNS_HERE),
            ("delete|rdelete|repo-delete --cache-only", Nothing),
            ("prune|delete|rdelete|repo-delete|recreate|restore", LOSES),
            ("check --repair", LOSES),
            ("key export", PrintsCredential),
        ]),
    program("kopia").forms(&[
        ("snapshot|snap delete|rm|expire --delete|--unsafe-ignore-source", LOSES),
        ("blob|content|manifest delete|rm|remove", LOSES),
        ("repository|repo status -s|--reconnect-token-with-password", PrintsCredential),
    ]),
    program("duplicity").forms(&[("remove-*|cleanup|restore --force", LOSES)]),
    program("duplicacy")
        .dry_run("-dry-run")
        .word_options()
        .forms(&[("prune", LOSES), ("restore -overwrite|-delete", LOSES)]),
    program("rdiff-backup").forms(&[("--remove-older-than", LOSES), ("remove", LOSES), ("restore --force", LOSES)]),
    program("tarsnap").forms(&[("-d|--nuke", LOSES)]),
    program("pgbackrest").forms(&[("expire|stanza-delete", LOSES), ("restore --delta|--force", LOSES)]),
    program("wal-g").forms(&[("delete --confirm", LOSES)]),
    program("barman pg_probackup").forms(&[("delete|del-instance|recover|restore", LOSES)]),
    program("litestream").word_options().forms(&[("restore -force", LOSES)]),
    program("timeshift").forms(&[("--delete|--delete-all|--restore", LOSES)]),
    program("snapper").values("-c --config").forms(&[("delete|rm|remove|delete-config|rollback|undochange", LOSES)]),
    program("velero").forms(&[
        ("delete|uninstall", LOSES),
        ("backup|schedule|backup-location delete", LOSES),
        ("restore create --existing-resource-policy=update", LOSES),
    ]),
    program("proxmox-backup-client").forms(&[("prune|forget", LOSES), ("snapshot|group forget", LOSES)]),
];

/// A restore overwrites the files that its target already has.
fn restore_into_target(call: &mut Call<'_, '_>) {
    let restores = call.arguments.operand(0) == "restore" && !call.arguments.is_dry_run("-n");
    let Some(target) = call.arguments.value("-t --target").filter(|_| restores) else { return };
    if call.holds_work(&target) && call.arguments.value("--overwrite").as_deref() != Some("never") {
        call.operation(Rule::InfraBackup);
    }
    call.write(&target, Change::Content, Kind::Folder);
}
