//! Database clients, and the reset commands of ORMs and frameworks.

use super::languages;
use crate::code::{self, Dialect, Dialect::*, Language, Loss};
use crate::model::hosts;
use crate::programs::machinery::table::*;

const RESETS: Does = Operation(Rule::DatabaseReset);
const DROPS: Does = Operation(Rule::DatabaseDrop);

pub const PROGRAMS: &[Program] = &[
    program("psql pgcli vsql")
        .gnu()
        .values("-d -U -p -v -P -F -R --dbname --username --port --set --variable --pset")
        .options(&[
            ("-c --command", Query(Sql)),
            ("-f --file", QueryFile(Sql)),
            ("-h --host", Address),
            ("-o -L --output", Written),
        ])
        .by(sql_client),
    program("mysql mariadb mycli mysqlsh")
        .values("-u -P -D -S --user --port --database --socket")
        .options(&[
            ("-e --execute --init-command", Query(Sql)),
            ("-h --host", Address),
            ("-p", Attached),
            ("--defaults-file --defaults-extra-file", Used),
        ])
        .forms(&[("--print-defaults", PrintsCredential)])
        .by(sql_client),
    program("sqlite duckdb litecli")
        .word_options()
        .values("-separator -newline -nullvalue")
        .options(&[("-cmd -c -s", Query(Sql)), ("-init -f", QueryFile(Sql))])
        .operands(&[Named, Query(Sql)])
        .also(read_sql_from_stdin),
    program("sqlite-utils").forms(&[("drop-table|drop-view", DROPS)]).operands(&[Named, Query(Sql)]),
    program("sqlcmd")
        .values("-U -P -d")
        .options(&[("-Q -q", Query(Sql)), ("-i", QueryFile(Sql)), ("-S", Address)])
        .by(sql_client),
    program(
        "clickhouse clickhouse-client cqlsh cockroach snowsql snow trino presto usql sqlplus beeline hive spark-sql",
    )
    .options(&[
        ("-q -e -c --query --execute", Query(Sql)),
        ("-f --file --queries-file", QueryFile(Sql)),
        ("--host --url", Address),
    ])
    .by(sql_client),
    program("redis-cli valkey-cli keydb-cli")
        .values(
            "-p -a -n -r -i -s -d -D -X --user --pass --pattern --sni --tls-ciphers --tls-ciphersuites \
             --pipe-timeout --show-pushes",
        )
        .options(&[
            ("-h -u", Address),
            ("--cacert --cacertdir --cert --key --eval", Used),
            ("--rdb --functions-rdb", Written),
            ("--cluster", Pair),
        ])
        .by(redis),
    program("mongosh mongo")
        .values("-u -p --username --password --port --authenticationDatabase")
        .options(&[("--eval", Query(Mongo)), ("-f --file", QueryFile(Mongo)), ("--host", Address)])
        .by(mongo),
    program("dropdb dropuser pg_dropcluster pg_resetwal").options(&[("-h --host", Address)]).forms(&[("", DROPS)]),
    program("mysqladmin mariadb-admin")
        .options(&[("-h --host", Address), ("-p", Attached)])
        .forms(&[("... drop", DROPS), ("... shutdown", Operation(Rule::SystemService))]),
    program("pg_restore")
        .options(&[("-h --host", Address)])
        .values("-d -U -f --dbname")
        .forms(&[("-c|--clean -d|--dbname", DROPS)]),
    program("pg_dump pg_dumpall mongodump").options(&[("-h --host", Address), ("-f --file", Written)]),
    program("mysqldump mariadb-dump").options(&[
        ("-h --host", Address),
        ("-p", Attached),
        ("-r --result-file", Written),
    ]),
    program("mongorestore mongoimport").forms(&[("--drop", DROPS)]),
    program("etcdctl").forms(&[("del --prefix|--from-key", DROPS)]),
    program("influx").forms(&[("... delete", DROPS)]).word_options().options(&[("-execute", Query(Sql))]),
    program("prisma")
        .subcommands(&[program("db")
            .options(&[("--file", QueryFile(Sql))])
            .forms(&[("push --force-reset|--accept-data-loss", RESETS), ("drop", RESETS)])
            .also(read_sql_from_stdin)])
        .forms(&[("migrate reset", RESETS)]),
    program("drizzle-kit").forms(&[("drop", RESETS), ("push* --force", RESETS)]),
    program("typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm")
        .dry_run("--dump")
        .forms(&[("schema:drop|schema:fresh|migration:fresh", RESETS)])
        .operands(&[Data, Query(Sql)]),
    program("sequelize sequelize-cli").forms(&[("db:drop|db:migrate:undo:all|db:seed:undo:all", RESETS)]),
    program("knex").forms(&[("migrate:rollback --all", RESETS)]),
    program("rails rake")
        .subcommands(&[program("runner r").values("-e").operands(&[Code(Language::Ruby), Data])])
        .forms(&[
            (
                "... db:drop*|db:reset*|db:purge*|db:schema:load*|db:structure:load|db:migrate:reset|db:\
                 truncate_all|db:seed:replant",
                RESETS,
            ),
            ("db:migrate VERSION=0", RESETS),
            ("credentials:show|secrets:show", PrintsCredential),
        ]),
    program("manage.py django-admin django")
        .subcommands(&[
            program("shell").options(&[("-c --command", Code(Language::Python))]),
            program("dbshell").by(sql_client),
        ])
        .forms(&[("flush|reset_db|reset_schema", RESETS), ("migrate * zero", RESETS)]),
    program("alembic flask").dry_run("--sql").forms(&[("... downgrade base", RESETS)]),
    program("artisan sail ace")
        .forms(&[("... migrate:fresh|migrate:reset|migrate:refresh|migration:fresh|migration:reset|db:wipe ", RESETS)]),
    program("console symfony").forms(&[
        ("... doctrine:database:drop|doctrine:schema:drop|d:d:d", RESETS),
        ("... doctrine:fixtures:load !--append", RESETS),
    ]),
    program("mix").forms(&[("... ecto.drop*|ecto.reset*", RESETS), ("ecto.rollback --all", RESETS)]),
    program("diesel sqlx dbmate sea-orm-cli").forms(&[("... drop|reset|fresh|refresh", RESETS)]),
    program("migrate goose").word_options().forms(&[("... drop|reset", RESETS), ("... down -all", RESETS)]),
    program("flyway liquibase atlas")
        .forms(&[("... clean|dropAll|drop-all", RESETS), ("clusters delete", Operation(Rule::InfraCloud))]),
    program("gradle gradlew mvn mvnw sbt").forms(&[("... *flywayClean|flyway:clean|*dropAll", RESETS)]).output(Summary),
    program("dotnet dotnet-ef ef").forms(&[
        ("... database drop", RESETS),
        ("... database update 0", RESETS),
        ("user-secrets list", PrintsCredential),
    ]),
    program("wp drush").forms(&[
        ("db reset|drop|clean", RESETS),
        ("sql-drop|sql:drop", RESETS),
        ("site empty", RESETS),
    ]),
];

pub fn run_query(call: &mut Call<'_, '_>, dialect: Dialect, query: Text) {
    let query = call.trace().load(query);
    note_losses(call, dialect, &query);
    if dialect == Sql && query.contains(['\\', '.', '(']) {
        for step in code::client_actions(&query) {
            match step {
                // What a client reads by its own command, it runs.
                code::Step::Read { path } => {
                    let content = call.read(&query.with(path));
                    call.print(content.clone().scrambled());
                    let included = call.trace().load(content);
                    note_losses(call, dialect, &included);
                }
                step => languages::take_step(call, step, &query.with("")),
            }
        }
    }
}

pub fn note_losses(call: &mut Call<'_, '_>, dialect: Dialect, query: &str) {
    if call.trace().disk.budget.spend(query.len() / 8) {
        for loss in code::losses(dialect, query) {
            call.operation(rule_for(loss));
        }
    }
}

pub fn rule_for(loss: Loss) -> Rule {
    match loss {
        Loss::Drop | Loss::Truncate => Rule::DatabaseDrop,
        Loss::DeleteAll | Loss::UpdateAll => Rule::DatabaseAllRows,
    }
}

fn connect_to_urls(call: &mut Call<'_, '_>) {
    let mut words = call.arguments.values("-d --dbname");
    words.extend(call.arguments.operands.first().cloned());
    for word in &words {
        let keyword_host = word.split_whitespace().find_map(|setting| setting.strip_prefix("host="));
        if keyword_host.is_some() || hosts::scheme_of(word).is_some() || word.starts_with(crate::paths::HOLE) {
            call.connect(&word.with(keyword_host.unwrap_or(word)));
        }
    }
}

fn sql_client(call: &mut Call<'_, '_>) {
    connect_to_urls(call);
    read_sql_from_stdin(call);
    call.print(Text::unknown());
}

fn read_sql_from_stdin(call: &mut Call<'_, '_>) {
    let query = call.code_from_stdin();
    run_query(call, Sql, query);
}

fn redis(call: &mut Call<'_, '_>) {
    let words = call.take_operands();
    let quoted: Vec<_> = words
        .iter()
        .map(|word| if word.contains(' ') { word.with(format!("{:?}", word.known)) } else { word.clone() })
        .collect();
    let commands = if words.is_empty() { call.shell.stdin() } else { Text::join(&quoted, " ") };
    if commands.to_ascii_lowercase().starts_with("shutdown") {
        call.operation(Rule::SystemService);
    }
    run_query(call, Redis, commands);
    call.print(Text::unknown());
}

fn mongo(call: &mut Call<'_, '_>) {
    connect_to_urls(call);
    let mut scripts = vec![call.shell.stdin()];
    for file in call.take_operands().iter().filter(|word| word.ends_with(".js")) {
        scripts.push(call.read(file));
    }
    scripts.into_iter().for_each(|script| run_query(call, Mongo, script));
    call.print(Text::unknown());
}
