//! Kubernetes and other schedulers.

use super::packages::run_after_separator;
use crate::model::effect::Machine;
use crate::programs::machinery::table::*;

const DELETES: Does = Operation(Rule::InfraCluster);

const KUBECTL_VALUES: &str = "-n -o -l -c -f -k -s -v --namespace --output --selector --container --context --cluster \
                              --user --as --filename --kustomize --field-selector --timeout --grace-period \
                              --request-timeout --image --template --from-literal --token --as-group --as-uid \
                              --cache-dir --certificate-authority";

pub const PROGRAMS: &[Program] = &[
    program("kubectl oc k kubecolor")
        .values(KUBECTL_VALUES)
        .options(&[
            ("--kubeconfig --key --cert --client-key --client-certificate --from-env-file --from-file", Used),
            ("--server", Address),
        ])
        .subcommands(&[
            program("exec run debug rsh").values(KUBECTL_VALUES).by(run_in_pod),
            program("cp").values(KUBECTL_VALUES).by(super::containers::copy),
        ])
        .forms(&[
            ("delete|drain", DELETES),
            ("apply --prune", DELETES),
            ("replace --force", DELETES),
            (
                "get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets|*,secret,*|*,secrets,* \
                 -o|--output=yaml|json|*.data*|*'data'*|*template*|jsonpath={}",
                PrintsCredential,
            ),
            ("get secret|secrets|secret/* --template", PrintsCredential),
            ("get --raw=*/secrets*", PrintsCredential),
            ("set env --list --resolve", PrintsCredential),
            ("config view --raw|--flatten", PrintsCredential),
            ("create token", PrintsCredential),
            ("view-secret|extract", PrintsCredential),
            ("whoami -t|--show-token", PrintsCredential),
            ("completion", PrintsSetup),
        ])
        .also(print_created)
        .output(Summary),
    wrapper("microk8s k3s k0s").forms(&[("reset", DELETES)]),
    program("helm helmfile")
        .values("-n -e --namespace --kube-context --environment --set")
        .options(&[("-f --values --kubeconfig", Used)])
        .forms(&[("uninstall|delete|del|un|destroy", DELETES), ("completion", PrintsSetup)]),
    program("eksctl kops kind k3d minikube talosctl kubeadm clusterctl flux argocd istioctl velero skaffold tilt")
        .forms(&[
            ("delete|reset|uninstall|down", DELETES),
            ("* delete", DELETES),
            ("docker-env|completion", PrintsSetup),
        ]),
    program("nomad").word_options().forms(&[("... stop|purge|delete", DELETES)]),
    program("consul").word_options().forms(&[("kv delete", DELETES)]),
    program("kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh")
        .forms(&[("--delete", DELETES)]),
    program("rabbitmqctl").forms(&[("reset|force_reset|delete_*|purge_queue", DELETES)]),
];

/// With `-o yaml`, `kubectl create secret` prints what it was given.
fn print_created(call: &mut Call<'_, '_>) {
    if crate::programs::machinery::verbs::matches("create secret|configmap|cm -o|--output=yaml|json", &call.arguments) {
        for file in call.arguments.values("--from-env-file --from-file --key") {
            call.show(&file.with(file.rsplit('=').next().unwrap_or_default()));
        }
        call.arguments.values("--from-literal").into_iter().for_each(|setting| call.print(setting.scrambled()));
    }
}

fn run_in_pod(call: &mut Call<'_, '_>) {
    call.arguments.separator.get_or_insert(call.arguments.operands.len().min(1));
    call.move_to(if call.subcommand == "run" { Machine::Throwaway } else { Machine::Remote }, "");
    run_after_separator(call);
    call.print(Text::unknown());
}
