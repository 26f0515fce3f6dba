//! Backup tools: what thins out an archive, and what restores one over newer data.

use crate::model::effect::Change;
use crate::paths::Kind;
use crate::programs::machinery::nested::names_program;
use crate::programs::machinery::table::*;

const LOSES: Does = Operation(Rule::InfraBackup);

const BORG_VALUES: &str = "-r --repo --lock-wait --remote-path --umask";

pub const PROGRAMS: &[Program] = &[
    program("restic rustic autorestic resticprofile")
        .values("-r -t -e -i -o -H --repo --target --tag --host --path --exclude --include --option --overwrite")
        .options(&[
            ("-p --password-file --from-password-file", Used),
            ("--password-command --from-password-command", Script),
        ])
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
        .also(restic_target),
    program("borg")
        .values(BORG_VALUES)
        .options(&[("--rsh --tar-filter", Script)])
        .variables(&[("BORG_RSH BORG_PASSCOMMAND BORG_OTHER_PASSCOMMAND", Carries::Helper)])
        .dry_run("-n")
        .subcommands(&[
            program("with-lock").values(BORG_VALUES).operands(&[Data, Rest]).by(borg_with_lock),
            program("extract").values(BORG_VALUES).dry_run("-n --dry-run --help").also(borg_extract),
        ])
        .forms(&[
            ("delete|rdelete|repo-delete --cache-only", Nothing),
            ("prune|delete|rdelete|repo-delete|recreate", LOSES),
            ("check --repair", LOSES),
            ("key remove", LOSES),
            ("key export", PrintsCredential),
        ]),
    // It takes several actions in one call, and `restore` is for databases.
    program("borgmatic").values("-c -v --config --verbosity --repository --archive").dry_run("-n").forms(&[
        ("... delete|rdelete|repo-delete --cache-only", Nothing),
        ("... prune|delete|rdelete|repo-delete|recreate|restore", LOSES),
        ("... check --repair", LOSES),
        ("key export !--path", PrintsCredential),
    ]),
    program("kopia")
        .forms(&[
            ("snapshot|snap delete|expire --delete|--unsafe-ignore-source", LOSES),
            ("snapshot|snap fix --commit", LOSES),
            ("blob|content|manifest delete|rm|remove", LOSES),
            ("blob gc --delete", LOSES),
            ("repository|repo sync-to --delete", LOSES),
            ("... restore --delete-extra", LOSES),
            ("repository|repo status -s|--reconnect-token-with-password", PrintsCredential),
        ])
        .also(kopia_target),
    // A restore needs no verb, and `--force` is asked for only where data may be lost.
    program("duplicity").forms(&[("--force", LOSES)]),
    program("duplicacy").word_options().forms(&[("prune !-d", LOSES), ("restore -overwrite|-delete", LOSES)]),
    program("rdiff-backup").forms(&[
        ("--remove-older-than", LOSES),
        ("remove", LOSES),
        ("restore --force", LOSES),
        ("-r|--restore-as-of --force", LOSES),
    ]),
    program("rdiff-backup-delete").forms(&[("*", LOSES)]),
    program("tarsnap").values("-f").options(&[("-C", Folder)]).forms(&[("-d|--nuke", LOSES)]).also(tarsnap_extract),
    program("pgbackrest").forms(&[("expire|stanza-delete", LOSES), ("restore --delta|--force", LOSES)]),
    program("wal-g").forms(&[("delete --confirm", LOSES)]),
    program("barman pg_probackup").forms(&[("delete|del-instance|recover|restore", LOSES)]),
    program("litestream").word_options().options(&[("-exec", Script)]).forms(&[("restore -force", LOSES)]),
    program("timeshift").forms(&[("--delete|--delete-all|--restore", LOSES)]),
    program("snapper")
        .values("-c --config")
        .forms(&[("delete|rm|remove|cleanup|delete-config|rollback|undochange", LOSES)]),
    program("velero").forms(&[
        // That is only the record of a restore.
        ("delete restore", Nothing),
        ("delete|uninstall", LOSES),
        ("backup|schedule|backup-location delete", LOSES),
        ("restore|create create|restore --existing-resource-policy=update", LOSES),
    ]),
    program("proxmox-backup-client").forms(&[("prune|forget", LOSES), ("snapshot|group forget", LOSES)]),
];

/// A restore overwrites the files that its target already has, unless it is told to keep them.
fn restore_into(call: &mut Call<'_, '_>, target: &Text, keeps_existing: bool) {
    if !keeps_existing && call.holds_work(target) {
        call.operation(Rule::InfraBackup);
    }
    call.write(target, Change::Content, Kind::Folder);
}

fn restic_target(call: &mut Call<'_, '_>) {
    let Some(target) = call.arguments.value("-t --target").filter(|_| !call.arguments.is_dry_run("")) else { return };
    match call.arguments.operand(0) {
        "restore" => restore_into(call, &target, call.arguments.value("--overwrite").as_deref() == Some("never")),
        "dump" => call.save(&target, Text::unknown(), false),
        _ => {}
    }
}

/// `kopia restore SOURCE TARGET`, also under `snapshot`.
fn kopia_target(call: &mut Call<'_, '_>) {
    let mut words = call.arguments.operands.iter().skip_while(|word| lists("snapshot snap", word));
    let restores = words.next().is_some_and(|verb| &**verb == "restore") && !call.has("--help");
    if let Some(target) = words.nth(1).filter(|_| restores).cloned() {
        restore_into(call, &target, call.has("--skip-existing --no-overwrite-files"));
    }
}

fn borg_extract(call: &mut Call<'_, '_>) {
    if !call.has("--stdout") {
        restore_into(call, &call.here(), false);
    }
}

fn tarsnap_extract(call: &mut Call<'_, '_>) {
    if call.has("-x") && !call.has("-O") {
        restore_into(call, &call.here(), call.has("-k"));
    }
}

/// Borg 1 names the repository before the command, and Borg 2 does not.
fn borg_with_lock(call: &mut Call<'_, '_>) {
    let Some(first) = call.arguments.operands.first() else { return };
    let is_command = names_program(first) || call.locate(first).location.kind == Kind::File;
    let start = call.arguments.word_of(usize::from(!is_command));
    call.run(call.words.get(start..).unwrap_or_default().to_vec());
}
