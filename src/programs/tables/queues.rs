//! Message brokers, job queues and workflow engines.

use crate::programs::machinery::table::*;

const DELETES: Does = Operation(Rule::InfraCluster);

pub const PROGRAMS: &[Program] = &[
    program("kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh")
        .gnu()
        .forms(&[("--delete|--delete-offsets", DELETES), ("--reset-offsets --execute", DELETES)]),
    program(
        "kafka-delete-records kafka-delete-records.sh kafka-streams-application-reset \
         kafka-streams-application-reset.sh",
    )
    .forms(&[("", DELETES)]),
    program("kafka-configs kafka-configs.sh")
        .forms(&[("--alter --add-config=retention.ms=0|retention.ms=1|retention.ms=100|retention.ms=1000", DELETES)]),
    service("rabbitmqctl rabbitmqadmin", Rule::InfraCluster)
        .values("-n -p --node --vhost")
        .forms(&[("reset|force_reset|forget_cluster_node", DELETES)]),
    service("rpk kafkactl kaf kcl confluent pulsar-admin pulsarctl nats nsc artemis activemq", Rule::InfraCluster)
        .forms(&[
            ("pub|publish|sub|subscribe|req|request|produce|consume", Nothing),
            ("topic produce|consume", Nothing),
            ("topic trim|trim-prefix", DELETES),
            ("... clear-backlog|rmm", DELETES),
            ("reset consumer-group-offset|cgo|offset --execute", DELETES),
        ]),
    program("celery")
        .values("-A -b --app --broker")
        .forms(&[("purge", DELETES), ("amqp queue.purge|queue.delete", DELETES)]),
    program("rq").forms(&[("empty", DELETES)]),
    service("temporal tctl argo tkn prefect dagster airflow", Rule::InfraCluster).forms(&[
        ("db clean|downgrade", Operation(Rule::DatabaseReset)),
        ("tasks clear", Nothing),
        ("connections get|export", PrintsCredential),
    ]),
];
