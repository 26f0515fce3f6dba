//! docker, podman and compose.

use crate::model::effect::{Extent, Machine, Target};
use crate::paths::{self, Location};
use crate::programs::machinery::table::*;

const VOLUMES: Does = Operation(Rule::InfraVolume);

const RUN_VALUES: &str = "-e -p -u -w -v -l -h -m -a -c --env --publish --user --workdir --volume --mount --label \
                          --hostname --memory --name --network --net --entrypoint --platform --restart --add-host \
                          --cap-add --cap-drop --cpus --device --dns --expose --gpus --health-cmd --health-interval \
                          --ipc --link --log-driver --log-opt --pid --pull --runtime --security-opt --shm-size \
                          --sysctl --tmpfs --ulimit --userns --volumes-from --group-add --index --network-alias \
                          --stop-timeout --stop-signal --annotation --attach --cgroup-parent --cgroupns --cidfile \
                          --cpu-count --cpu-percent --cpu-period --cpu-quota --cpu-rt-period --cpu-rt-runtime \
                          --cpu-shares --cpuset-cpus --cpuset-mems --detach-keys --blkio-weight \
                          --blkio-weight-device --device-cgroup-rule --device-read-bps --device-read-iops \
                          --device-write-bps --device-write-iops --dns-option --dns-search --domainname \
                          --health-retries --health-start-interval --health-start-period --health-timeout --ip --ip6 \
                          --isolation --kernel-memory --label-file --link-local-ip --mac-address \
                          --memory-reservation --memory-swap --memory-swappiness --oom-score-adj --pids-limit \
                          --storage-opt --uts --volume-driver";

const RUN: Program =
    program("run create").values(RUN_VALUES).options(&[("--env-file --env-from-file", Used)]).operands(&[Rest]).by(run);
const EXEC: Program = Program { names: "exec", ..RUN };
const COPY: Program = program("cp").values("-c -n --container --namespace").by(copy);
const REMOVE: Program = program("rm remove").forms(&[("-v|--volumes", VOLUMES)]);

const SAVE: Program = program("save export").options(&[("-o --output", Written)]);

const COMPOSE: Program = program("compose")
    .values("-p --project-name --profile --progress --ansi --parallel")
    .dry_run("--dry-run")
    .options(&[("-f --file --env-file", Used), ("--project-directory", Folder)])
    .subcommands(&[
        RUN.by(run_service),
        EXEC,
        COPY,
        program("config").forms(&[("--environment", PrintsEnvironment)]),
        program("down rm").values("-t --timeout --rmi").forms(&[("-v|--volumes|--volume", VOLUMES)]),
    ])
    .operands(&[Rest])
    .output(Summary);

pub const PROGRAMS: &[Program] = &[
    program("docker podman nerdctl finch")
        .values("-c -l -f -t --context --log-level --filter --format --tag --secret --build-arg --ssh")
        .options(&[("-H --host", Address), ("--config --tlskey --tlscert --tlscacert --env-file --file", Used)])
        .subcommands(&[
            RUN,
            EXEC,
            COPY,
            REMOVE,
            SAVE,
            COMPOSE,
            program("container").subcommands(&[RUN, EXEC, COPY, REMOVE]),
        ])
        .forms(&[
            ("volume rm|remove|prune", VOLUMES),
            ("system prune --volumes|-a|--all", VOLUMES),
            ("system reset", VOLUMES),
            ("machine rm|reset", VOLUMES),
            ("stack|service|secret|config|node rm|remove|down", Operation(Rule::InfraCluster)),
            ("swarm leave", Operation(Rule::InfraCluster)),
            ("swarm join-token", PrintsCredential),
            ("... inspect -f|--format=*.Env*", PrintsEnvironment),
        ])
        .output(Summary),
    Program { names: "docker-compose podman-compose", ..COMPOSE },
    program("colima limactl multipass vagrant virsh lxc incus")
        .forms(&[("delete|destroy|undefine|vol-delete", VOLUMES)]),
];

fn run(call: &mut Call<'_, '_>) {
    // A container that is given the project's settings holds what a running one would.
    let holds_settings = call.subcommand == "exec" || call.has("--env-file --env-from-file --volumes-from");
    run_in(call, if holds_settings { Machine::Container } else { Machine::Throwaway });
}

fn run_service(call: &mut Call<'_, '_>) {
    run_in(call, Machine::Container);
}

fn run_in(call: &mut Call<'_, '_>, machine: Machine) {
    let mut mounts = Vec::new();
    for volume in call.arguments.values("-v --volume --mount") {
        let field = |keys: &str| {
            volume
                .split(',')
                .filter_map(|field| field.split_once('='))
                .find(|(key, _)| lists(keys, key))
                .map(|(_, value)| value)
        };
        let mut parts = volume.split(':');
        let sides = field("source src").zip(field("target dst destination")).or_else(|| parts.next().zip(parts.next()));
        if let Some((outer, inner)) = sides.filter(|(outer, _)| outer.starts_with(['/', '.'])) {
            call.read(&volume.with(outer));
            mounts.push((inner.to_owned(), call.locate(outer).location));
        }
    }
    let mut command: Vec<_> = call.take_operands().into_iter().skip(1).collect();
    command.splice(..0, call.arguments.value("--entrypoint"));

    let cwd = call.arguments.value("-w --workdir").unwrap_or_default();
    call.arguments.values("-e --env").iter().for_each(|setting| _ = call.set(setting));
    call.move_to(machine, &cwd);
    call.place.iter_mut().for_each(|place| place.mounts = std::mem::take(&mut mounts));
    call.run(command);
    call.print(Text::unknown());
}

/// `docker cp` and `kubectl cp`, where one side is `container:path`.
pub fn copy(call: &mut Call<'_, '_>) {
    let operands = call.take_operands();
    let [from, to] = operands.as_slice() else { return };
    let content = match from.split_once(':') {
        Some((_, path)) => {
            let location = Location::unseen(paths::Style::POSIX.fold("/", path));
            call.trace().read(Target { location, extent: Extent::Itself, foreign: true }, from.span)
        }
        None => call.read_as(from, Target::with_trees),
    };
    if to.contains(':') { call.send(&content) } else { call.save(to, content, false) }
}
