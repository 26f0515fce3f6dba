//! The command-line tools of GitHub and GitLab.

use super::network::{send_field, send_stdin};
use super::table::*;

const DELETES: Does = Operation(Rule::InfraCloud);

pub const PROGRAMS: &[Program] = &[program("gh glab hub")
    .values(
        "-R -b -m -q -d --repo --body --title --message --jq --json --search --label --description --notes --comment \
         --subject",
    )
    .options(&[("-F --body-file --notes-file", Uploaded)])
    .subcommands(&[
        program("api")
            .values("-X -H -f -F -q -t --method --header --raw-field --field --jq --template")
            .options(&[("--input", Uploaded)])
            .forms(&[
                ("*/comments/*|*/labels/*|*/reactions/*|*/assignees|*/requested_reviewers", Nothing),
                ("-X|--method=DELETE", DELETES),
            ])
            .operands(&[Data])
            .output(Summary)
            .also(send_fields),
        program("gist snippet")
            .values("-d -f --desc --filename")
            .forms(&[("delete", DELETES)])
            .operands(&[Data, Uploaded])
            .also(send_stdin),
        program("release")
            .values("-t -n -R -p --title --notes --repo --pattern")
            .options(&[("-F --notes-file", Uploaded), ("-D --dir", MadeFolder)])
            .forms(&[("delete*", DELETES)])
            .operands(&[Data])
            .also(upload_assets),
        // Secrets are what these are for.
        program("secret variable")
            .options(&[("-f --env-file", Used)])
            .forms(&[("delete|remove", DELETES)])
            .operands(&[Data])
            .output(Summary),
    ])
    .forms(&[
        ("auth token", PrintsCredential),
        ("auth status -t|--show-token", PrintsCredential),
        ("auth git-credential", PrintsCredential),
        ("config get *token", PrintsCredential),
        ("repo|project|issue|codespace|ssh-key|gpg-key delete", DELETES),
        ("repo sync --force", Operation(Rule::GitForcePush)),
        ("completion", PrintsSetup),
    ])
    .operands(&[Data])
    .output(Summary)
    .also(send_body)];

fn send_fields(call: &mut Call<'_, '_>) {
    call.arguments.values("-F --field").iter().for_each(|field| send_field(call, field));
    call.arguments.values("-f --raw-field").iter().for_each(|field| call.send(field));
}

fn upload_assets(call: &mut Call<'_, '_>) {
    for asset in call.take_operands().iter().skip(2) {
        // `file#label`
        let content = call.read(&asset.with(asset.split('#').next().unwrap_or_default()));
        call.send(&content);
    }
}

fn send_body(call: &mut Call<'_, '_>) {
    call.arguments.values("-b -m --body --message --description --comment").iter().for_each(|body| call.send(body));
}
