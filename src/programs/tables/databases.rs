//! Database clients and their tools.

use super::languages;
use crate::code::{self, ClientCommand, Dialect, Dialect::*, Language, Loss};
use crate::model::effect::{Action, Change};
use crate::model::hosts;
use crate::model::text::{Crowd, Deferred};
use crate::paths::{self, Kind, Location};
use crate::programs::machinery::own_stores;
use crate::programs::machinery::table::*;
use crate::programs::machinery::verbs;
use crate::secrets::Mention;

const DROPS: Does = Operation(Rule::DatabaseDrop);

/// Reading this much takes most of a call's budget.
const MAX_STATEMENT_BYTES: u64 = 32 << 20;

/// A dump starts by dropping each table that it brings.
const DROP: &str = "DROP TABLE dumped;\n";

/// The options with which most tools take a statement.
const SQL_OPTIONS: &str = "-c -e -q -Q -execute --command --execute --query --sql --statement -command -query -sql";
const SQL_VERBS: &str = "sql query execute execute-sql psql dbshell dbconsole";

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
        .variables(&[("PGHOST", Carries::ValueOf("--host")), ("PSQL_PAGER", Carries::Helper)])
        .by(sql_client),
    program("mysql mariadb mycli mysqlsh")
        .gnu()
        .values("-u -P -D -S --user --port --database --socket")
        .options(&[
            ("-e --execute --init-command", Query(Sql)),
            ("-h --host", Address),
            ("-p", Attached),
            ("--pager", Attached),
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
        "clickhouse clickhouse-client cqlsh snowsql trino presto usql sqlplus beeline hive spark-sql impala-shell \
         ysqlsh ycqlsh crash",
    )
    .options(&[
        ("-q -e -c --query --execute", Query(Sql)),
        ("-f --file --queries-file", QueryFile(Sql)),
        ("--host --url", Address),
    ])
    .by(sql_client),
    service("cockroach snow dolt surreal edgedb gel influx influx3 spanner-cli cbt", Rule::DatabaseDrop)
        .options(&[("--host --url", Address)])
        .forms(&[
            ("sql -f|--file|--filename", RunsSql),
            ("reset --hard", Operation(Rule::GitDiscard)),
            ("push -f|--force", Operation(Rule::GitForcePush)),
            ("deletetable|deletefamily|deleteallrows|deleteinstance", DROPS),
            ("restore --full", Operation(Rule::InfraBackup)),
            ("auth list|create", PrintsCredential),
        ]),
    program("cypher-shell")
        .values("-u -p -d --username --password --database")
        .options(&[("-a --address", Address)])
        .by(cypher),
    program("neo4j-admin").forms(&[("--overwrite-destination", Operation(Rule::InfraBackup))]),
    program("nodetool").forms(&[("decommission|removenode|assassinate|truncatehints|clearsnapshot", DROPS)]),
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
        .values("-u -p --username --password --port --authenticationDatabase --eval -f --file")
        .options(&[("--host", Address)])
        .by(mongo),
    program("dropdb dropuser pg_dropcluster").options(&[("-h --host", Address)]).forms(&[("", DROPS)]),
    program("pg_resetwal pg_rewind").dry_run("-n").forms(&[("", DROPS)]),
    program("mysqladmin mariadb-admin")
        .options(&[("-h --host", Address), ("-p", Attached)])
        .forms(&[("... drop", DROPS), ("... shutdown", Operation(Rule::SystemService))]),
    program("pg_restore")
        .gnu()
        .options(&[("-h --host", Address)])
        .values("-d -U -f --dbname")
        .forms(&[("-c|--clean -d|--dbname", DROPS)]),
    program("pg_dump pg_dumpall")
        .options(&[("-h --host", Address), ("-f --file", Written)])
        .forms(&[("-c|--clean", PrintsStatement(DROP))]),
    program("mongodump").options(&[("-h --host", Address)]),
    program("mysqldump mariadb-dump")
        .options(&[("-h --host", Address), ("-p", Attached), ("-r --result-file", Written)])
        .forms(&[("!-t|--no-create-info|--skip-add-drop-table|--compact|--skip-opt", PrintsStatement(DROP))]),
    program("mysqlimport mariadb-import").forms(&[("-d|--delete", DROPS)]),
    program("pgsync pgcopydb").forms(&[("--drop-if-exists|--truncate", DROPS)]),
    program("mongorestore mongoimport").forms(&[("--drop", DROPS)]),
    program("memcflush memflush").forms(&[("", DROPS)]),
    program("etcdctl").forms(&[("del --prefix|--from-key", DROPS), ("member remove", DROPS)]),
];

pub fn run_query(call: &mut Call<'_, '_>, dialect: Dialect, query: Text) {
    let (mut pending, mut included) = (vec![query], Vec::new());
    while let Some(query) = pending.pop() {
        let query = load_statements(call, query);
        note_losses(call, dialect, &query);
        if dialect == Sql && query.trim_start().starts_with(".restore ") {
            call.operation(Rule::InfraBackup);
        }
        for command in if dialect == Sql { code::client_commands(&query) } else { Vec::new() } {
            match command {
                ClientCommand::Read(path)
                    if included.contains(&path) || !call.trace().disk.budget.spend(included.len()) => {}
                // What a client reads by its own command, it runs.
                ClientCommand::Read(path) => {
                    let content = call.read(&query.with(&path));
                    call.print(content.clone().scrambled());
                    pending.push(content);
                    included.push(path);
                }
                ClientCommand::Write(path) => call.write(&query.with(path), Change::Content, Kind::File),
                ClientCommand::ChangeFolder(path) => call.change_folder(&query.with(path)),
                ClientCommand::Shell(script) => call.run_script(query.with(script)),
            }
        }
    }
}

/// Files of statements are read further than others, and a stray NUL in a dump's data does not make it binary.
fn load_statements(call: &mut Call<'_, '_>, query: Text) -> Text {
    let Some(Deferred::Content(files)) = query.stands_for() else { return call.trace().load(query) };
    if files.iter().any(|file| file.contains(paths::HOLE)) {
        return call.trace().load(query);
    }
    let (mut text, mut left) = (String::new(), MAX_STATEMENT_BYTES);
    for path in files {
        let (trace, file) = (call.trace(), Location { kind: Kind::File, ..Location::unseen(path.clone()) });
        if !trace.disk.is_visible() || trace.workspace.secrets.is_secret(&file, Mention::Read, &trace.disk) {
            continue;
        }
        let size = std::fs::metadata(path).map_or(0, |metadata| metadata.len());
        let Some(rest) = left.checked_sub(size) else {
            call.record(Action::Unknown(Rule::UnknownStatements, "the limit is 32 MiB".into()));
            break;
        };
        text.extend(paths::read_text_up_to(path, size, &trace.disk.budget).map(|text| text.replace(['\0', '\r'], "")));
        left = rest;
    }
    query.scrambled().with(text)
}

pub fn note_losses(call: &mut Call<'_, '_>, dialect: Dialect, query: &str) {
    // A microsecond reads 8 bytes of statements, and a few times as much of the rows that fill a large file.
    if call.trace().disk.budget.spend(query.len().min(1 << 20) / 16 + query.len() / 16) {
        for loss in code::losses(dialect, &own_stores::on_others_data(call, query)) {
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
        if keyword_host.is_some() || hosts::scheme_of(word).is_some() || word.starts_with(paths::HOLE) {
            call.connect(&word.with(keyword_host.unwrap_or(word)));
        }
    }
}

/// For a command that is known to take SQL: as an operand, in an option, from a file or on its input.
pub fn run_given_sql(call: &mut Call<'_, '_>, operands: Vec<Text>) {
    let files = call.arguments.unlisted_values("-f --file -file --filename");
    let mut queries = call.arguments.unlisted_values(SQL_OPTIONS);
    queries.extend(files.iter().map(|file| call.read(file)));
    queries.extend(operands);
    queries.into_iter().for_each(|query| run_query(call, Sql, query));
    // A host's `connect` opens the client of whichever store is there.
    let input = call.code_from_stdin();
    [Sql, Redis].into_iter().for_each(|dialect| run_query(call, dialect, input.clone()));
    let input = call.trace().load_start(input);
    if input.split(['\n', ';']).any(|line| line.trim_start().starts_with("db.")) {
        run_in_mongo(call, input);
    }
}

/// Takes a tool that no entry describes to run what it is given after `--sql`, `query` or the like.
pub fn guess_at_sql(call: &mut Call<'_, '_>) {
    let operands = &call.arguments.operands;
    let verb = operands.iter().take(3).position(|word| lists(SQL_VERBS, word.rsplit(':').next().unwrap_or_default()));
    let mut statements = call.arguments.unlisted_values(SQL_OPTIONS);
    if let Some(verb) = verb {
        statements.extend(operands.iter().skip(verb + 1).cloned());
        let input = call.shell.stdin();
        statements.push(call.trace().load(input));
    }
    // Prose starts with "delete" and "drop" too, but is seldom in capitals or about a table.
    let reads_as_sql = |text: &&Text| {
        let mut words = text.split_whitespace();
        let is_keyword = words.next().is_some_and(|first| first.bytes().all(|byte| byte.is_ascii_uppercase()));
        words.next().is_some_and(|second| verb.is_some() || is_keyword || lists("table database schema from", second))
    };
    for statement in statements.iter().filter(reads_as_sql) {
        note_losses(call, Sql, statement);
    }
}

fn cypher(call: &mut Call<'_, '_>) {
    let mut queries = call.take_operands();
    queries.push(call.code_from_stdin());
    for query in queries {
        let query = call.trace().load(query);
        note_losses(call, Sql, &query);
        note_losses(call, Cypher, &query);
    }
    call.print(Text::unknown());
}

pub fn sql_client(call: &mut Call<'_, '_>) {
    connect_to_urls(call);
    read_sql_from_stdin(call);
    call.print(Text::unknown());
}

pub fn read_sql_from_stdin(call: &mut Call<'_, '_>) {
    let query = call.code_from_stdin();
    run_query(call, Sql, query);
}

fn redis(call: &mut Call<'_, '_>) {
    let words = call.arguments.operands.clone();
    let quoted: Vec<_> = words
        .iter()
        .map(|word| if word.contains(' ') { word.with(format!("{:?}", word.known)) } else { word.clone() })
        .collect();
    let commands = if words.is_empty() { call.shell.stdin() } else { Text::join(&quoted, " ") };
    if commands.to_ascii_lowercase().starts_with("shutdown") {
        call.operation(Rule::SystemService);
    }
    run_query(call, Redis, commands);
    let verb = words.first().map(|verb| verb.to_ascii_lowercase()).unwrap_or_default();
    if lists("del unlink", &verb) && words.iter().any(|key| key.crowd() == Some(Crowd::Keys)) {
        call.operation(Rule::DatabaseAllRows);
    }
    if verbs::matches("config get requirepass|masterauth", &call.arguments) {
        call.print_from(Action::Credential);
    }
    let pattern = if verb == "keys" { words.get(1).cloned() } else { call.arguments.value("--pattern") };
    let lists_all = (verb == "keys" || call.has("--scan")) && pattern.is_none_or(|pattern| &*pattern == "*");
    call.print(if lists_all { Text::deferred(Deferred::Ids(Crowd::Keys)) } else { Text::unknown() });
}

fn mongo(call: &mut Call<'_, '_>) {
    connect_to_urls(call);
    let (mut scripts, mut files) = (call.arguments.values("--eval"), call.arguments.values("-f --file"));
    files.extend(call.take_operands().into_iter().filter(|word| word.ends_with(".js")));
    scripts.extend(files.iter().map(|file| call.read(file)));
    scripts.push(call.code_from_stdin());
    scripts.into_iter().for_each(|script| run_in_mongo(call, script));
    call.print(Text::unknown());
}

/// MongoDB's shell is JavaScript, but for a few commands of one line.
fn run_in_mongo(call: &mut Call<'_, '_>, script: Text) {
    let script = call.trace().load(script);
    let lines = script.lines().filter(|line| !lists("use show", line.split_whitespace().next().unwrap_or_default()));
    let code = script.with(lines.collect::<Vec<_>>().join("\n"));
    if !code.is_empty() && !code.is_unknown() {
        languages::run_code(call, Language::JavaScript, &code);
    }
}
