//! Infrastructure as code, the clouds' own tools, and hosting services.

use crate::code::Dialect::Sql;
use crate::model::effect::{Machine, Target};
use crate::model::text::Origin;
use crate::paths::{Filter, Selection};
use crate::programs::machinery::options::Flag;
use crate::programs::machinery::table::*;

const DELETES: Does = Operation(Rule::InfraCloud);
const RESETS: Does = Operation(Rule::DatabaseReset);

/// The verbs with which most services' tools delete, after up to two nouns.
const HOSTED: &[(&str, Does)] = &[
    ("... env|config|secret|secrets|variables|alias|logs|completion|login|logout|help rm|remove|unset|delete", Nothing),
    ("delete|destroy|remove|rm|down|*:delete|*:destroy|*:remove|*:disable", DELETES),
    ("* delete|destroy|terminate|remove|rm|purge|reset", DELETES),
    ("* * delete|destroy|terminate|rm", DELETES),
    ("auth|tokens token|create", PrintsCredential),
    ("auth:token|env:get|env:list|login:ci|*secrets:access", PrintsCredential),
    ("variables $ !--set|-s", PrintsCredential),
];

pub const PROGRAMS: &[Program] = &[
    program("terraform tofu terragrunt terraspace")
        .word_options()
        .values("-var -target -out")
        .options(&[("-chdir", Folder), ("-var-file -state -backend-config", Used)])
        .forms(&[
            ("... plan", Nothing),
            ("... destroy|destroy-all", DELETES),
            ("... apply -destroy|-replace", DELETES),
            ("state rm|push", DELETES),
            ("workspace delete", DELETES),
            ("state pull", PrintsCredential),
            ("-show-sensitive", PrintsCredential),
            ("output *public_key|*_arn|*_id|*_name", Nothing),
            ("output *password*|*secret*|*token*|*_key", PrintsCredential),
        ]),
    program("pulumi").values("-s --stack").dry_run("--preview-only").forms(&[
        ("destroy|down", DELETES),
        ("stack|state rm|delete", DELETES),
        ("--show-secrets", PrintsCredential),
    ]),
    program("cdk aws-cdk cdktf sst serverless sls sam amplify copilot eb azd")
        .forms(&[("destroy|remove|delete|terminate|down", DELETES), ("app|env|svc delete|remove", DELETES)]),
    program("aws awslocal")
        .values(
            "--profile --region --output --query --exclude --include --color --acl --storage-class --content-type \
             --cache-control --metadata --command",
        )
        .options(&[
            ("--endpoint-url", Address),
            ("--ca-bundle", Used),
            ("--statement --sql --query-string", Query(Sql)),
        ])
        .forms(&[
            ("* * help $", Nothing),
            ("s3 rm|rb", DELETES),
            ("s3 sync --delete", DELETES),
            ("* delete-message*|delete-tags|remove-tags*", Nothing),
            ("* delete*|terminate-*|batch-delete-*|admin-delete-*|deregister-*", DELETES),
            ("* purge-*|remove-*|release-*|schedule-key-deletion|close-account", DELETES),
            ("secretsmanager get-secret-value|batch-get-secret-value", PrintsCredential),
            ("ssm get-parameter* --with-decryption", PrintsCredential),
            ("configure export-credentials", PrintsCredential),
            ("configure get *secret*|*token*", PrintsCredential),
            ("sts get-session-token|get-federation-token|assume-role*|assume-root", PrintsCredential),
            ("* get-login-password|get-login|get-authorization-token|get-token", PrintsCredential),
            ("* create-access-key|generate-db-auth-token|get-role-credentials", PrintsCredential),
            ("kms decrypt|generate-data-key|generate-data-key-pair", PrintsCredential),
            ("* create-key-pair|download-default-key-pair|create-keys-and-certificate", PrintsCredential),
            (
                "* get-cluster-credentials*|get-instance-access-details|create-service-specific-credential",
                PrintsCredential,
            ),
            ("apigateway get-api-key* --include-value|--include-values", PrintsCredential),
            ("cognito-idp describe-user-pool-client|create-user-pool-client", PrintsCredential),
        ])
        .operands(&[Data])
        .also(run_or_transfer),
    program("gcloud")
        .values("--project --region --zone --format --filter --account --command")
        .options(&[("--key-file --data-file --env-vars-file", Used)])
        .forms(&[
            ("config config-helper", PrintsCredential),
            ("config|help|topic", Nothing),
            ("... delete|destroy|rm|purge", DELETES),
            ("... rsync --delete-unmatched-destination-objects", DELETES),
            ("... print-access-token|print-identity-token|print-refresh-token", PrintsCredential),
            ("... versions access", PrintsCredential),
        ])
        .operands(&[Data])
        .also(run_or_transfer),
    program("gsutil s3cmd mc b2 azcopy")
        .dry_run("-n")
        .forms(&[
            ("rm|rb|del|remove", DELETES),
            ("rsync|sync|mirror -d|--delete-removed|--remove|--delete-destination", DELETES),
        ])
        .operands(&[Data])
        .also(transfer),
    program("rclone")
        .values("--exclude --include")
        .options(&[("--config --exclude-from --filter-from --files-from", Used), ("--log-file", Written)])
        .subcommands(&[filter("cat")])
        .dry_run("-n")
        .forms(&[("purge|delete|deletefile|sync", DELETES), ("config show|dump", PrintsCredential)])
        .operands(&[Data])
        .also(transfer),
    program("bq")
        .subcommands(&[program("query").dry_run("--dry_run").operands(&[Query(Sql)])])
        .forms(&[("rm", DELETES)]),
    program("az")
        .values("-n -g -o --name --resource-group --subscription --query --output")
        .options(&[("-f --file", Uploaded)])
        .forms(&[
            ("... delete|purge|delete-batch", DELETES),
            ("storage remove", DELETES),
            ("account get-access-token --query=expires*|tenant|subscription|tokenType", Nothing),
            ("account get-access-token", PrintsCredential),
            ("acr login -t|--expose-token", PrintsCredential),
            ("keyvault secret show|download", PrintsCredential),
            ("... keys|credential|appsettings list|show|reset", PrintsCredential),
            ("... show-connection-string|create-for-rbac|list-keys|list-publishing-credentials", PrintsCredential),
        ]),
    program("heroku")
        .values("-a -r --app --remote")
        .options(&[("-c --command", Query(Sql))])
        .forms(&[
            ("pg:reset", RESETS),
            ("destroy|*:destroy|*:delete", DELETES),
            ("config|auth:token|*:credentials*|authorizations:create", PrintsCredential),
            ("config:get *key*|*secret*|*token*|*password*|*_url", PrintsCredential),
        ])
        .subcommands(&[wrapper("run").values("-a --app").also(move_away)]),
    program("supabase").options(&[("--env-file", Used)]).forms(&[
        ("db reset", RESETS),
        ("stop --no-backup", RESETS),
        ("* delete|rm", DELETES),
        ("projects api-keys", PrintsCredential),
    ]),
    program("wrangler")
        .options(&[("--command", Query(Sql)), ("--env-file", Used)])
        .subcommands(&[program("r2 kv").options(&[("-f --file --path", Uploaded)]).forms(HOSTED)])
        .forms(HOSTED),
    program("turso")
        .subcommands(&[program("db").subcommands(&[program("shell").operands(&[Data, Query(Sql)])]).forms(HOSTED)])
        .forms(HOSTED),
    program(
        "vercel netlify netlify-cli ntl fly flyctl railway render firebase firebase-tools doctl hcloud linode-cli \
         vultr-cli scw civo neon neonctl pscale koyeb modal dokku cf oci ibmcloud aliyun openstack fastly databricks \
         convex",
    )
    .values("-a --app")
    .forms(HOSTED)
    .also(pull_dotenv),
];

/// `vercel env pull` overwrites a dotenv file.
fn pull_dotenv(call: &mut Call<'_, '_>) {
    if crate::programs::machinery::verbs::matches("env pull", &call.arguments) {
        let file = call.arguments.operands.get(2).cloned().unwrap_or_else(|| call.here().with(".env.local"));
        call.save(&file, Text::unknown(), false);
    }
}

/// For `aws ecs execute-command` and `gcloud compute ssh`, beside the transfers.
fn run_or_transfer(call: &mut Call<'_, '_>) {
    let runs = crate::programs::machinery::verbs::matches("... execute-command|ssh", &call.arguments);
    let Some(script) = call.arguments.value("--command").filter(|_| runs) else { return transfer(call) };
    call.move_to(Machine::Remote, super::network::REMOTE_HOME);
    call.run_script(script);
}

fn move_away(call: &mut Call<'_, '_>) {
    call.move_to(Machine::Remote, "");
}

/// `… cp SOURCE… BUCKET`, and the way back.
fn transfer(call: &mut Call<'_, '_>) {
    if crate::programs::machinery::verbs::matches("s3api get-object *", &call.arguments) {
        let file = call.arguments.operands.last().cloned().unwrap_or_default();
        return call.save(&file, Text::from_origin(Origin::Download), false);
    }
    let is_verb = |word: &Text| lists("cp mv sync rsync put copy copyto move moveto mirror", word);
    let is_remote = |word: &Text| word.contains(':');
    let operands = &call.arguments.operands;
    let verb = operands.iter().position(is_verb).unwrap_or(operands.len());
    let moves = lists("mv move moveto", call.arguments.operand(verb));
    // These tools have hundreds of options, so a word after the two paths is taken for the value of one.
    let is_path = |(index, word): &(usize, &Text)| {
        *index <= verb + 2 || is_remote(word) || call.arguments.flag_before(*index).is_none()
    };
    let words: Vec<_> =
        operands.iter().enumerate().skip(verb + 1).filter(is_path).map(|(_, word)| word.clone()).collect();

    let mut uploads = call.arguments.values("--body");
    match words.split_last().filter(|(_, sources)| !sources.is_empty() && !call.arguments.is_dry_run("")) {
        Some((destination, sources)) if is_remote(destination) => {
            uploads.extend(sources.iter().filter(|source| !is_remote(source)).cloned())
        }
        Some((destination, _)) => call.save(destination, Text::from_origin(Origin::Download), false),
        None => {}
    }
    let filter = |flag: &Flag| {
        let glob = flag.value.as_deref().unwrap_or_default();
        if flag.name == "--include" { Filter::include(glob) } else { Filter::exclude(glob) }
    };
    let filters = call.arguments.named("--exclude --include").map(filter).collect();
    let selection = Selection { filters, exclusion: "--exclude '*{}'", ..Selection::default() };
    for source in &uploads {
        let content = call.read_as(source, |found: Target| super::copying::whole(found, &selection));
        call.send(&content);
        if moves {
            call.delete(source, true);
        }
    }
}
