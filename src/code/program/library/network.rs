//! Requests and sockets.

use super::purpose::HTTP_CLIENT;
use super::{files, outcomes, processes};
use crate::code::Step;
use crate::code::program::builtins::texts::{self, Glue};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::passed::Passed;
use crate::code::program::value::{Foreign, Shape, Value};
use crate::support::names::lists;

const METHODS: &str = "GET POST PUT PATCH DELETE HEAD OPTIONS";

/// Returns what comes back.
pub fn connect(run: &mut Evaluation<'_>, address: &Value) -> Value {
    address.map(|address| match address.as_text() {
        Some(url) if url.starts_with("file://") => files::read(run, address),
        _ => run.source(Step::Connect(address.spelling())).into(),
    })
}

pub fn send(run: &mut Evaluation<'_>, content: &Passed) {
    let strands = outcomes::revealing(run, content);
    if !strands.is_empty() {
        run.note(Step::Send(strands));
    }
}

pub fn client(run: &mut Evaluation<'_>, passed: &Passed) -> Value {
    let base = passed.get(&run.heap, 0, "base_url baseURL prefixUrl host").filter(|base| base.as_text().is_some());
    base.iter().for_each(|base| _ = connect(run, base));
    Foreign { name: HTTP_CLIENT.into(), labels: base.iter().map(Value::spelled).collect(), ..Foreign::default() }.into()
}

/// Headers are not counted as sent: a token is there for that.
pub fn request(run: &mut Evaluation<'_>, foreign: &Foreign, passed: &Passed) -> Value {
    let mut rest = passed.clone();
    let mut method =
        passed.option(&run.heap, "method").map_or_else(|| foreign.split().1.into(), |method| method.spelled());
    if let Some(named) = passed.at(0).as_known().filter(|first| lists(METHODS, &first.to_uppercase())) {
        (method, rest) = (named.into(), passed.without_first());
    }
    let mut url = rest.get(&run.heap, 0, "url hostname host").unwrap_or(Value::text("localhost"));
    // A request that was prepared has been noted then.
    if url.as_text().is_none()
        && run.comes_from(&url.taint, |step| matches!(step, Step::Connect(_)))
        && method.contains("open")
    {
        return url;
    }
    if let Some(base) = foreign.labels.first().filter(|_| !url.spelled().contains("://")) {
        url = texts::concatenate(run, &[Value::text(base), url], Glue::Slash);
    }
    let is_body_second = matches!(foreign.split().1, "post" | "put" | "patch" | "Request" | "urlopen");
    let second = rest.positional.get(1).filter(|_| {
        is_body_second
            && rest.option(&run.heap, "headers").is_none_or(|_| rest.positional.len() > 2 || !rest.named.is_empty())
    });
    let fields = ["data", "json", "body", "files", "content", "form"].map(|name| rest.option(&run.heap, name));
    let body: Vec<_> = fields.into_iter().flatten().chain(second.cloned()).collect();
    send(run, &Passed::of(body.iter().cloned()));
    let (response, method) = (connect(run, &url), method.to_uppercase());
    if matches!(&*method, "DELETE" | "POST" | "PUT" | "PATCH") && url.usable().all(|url| url.spelled().contains("://"))
    {
        let plain = |value: &Value| value.map(|one| Value::text(&one.spelled()));
        let query = body.iter().find_map(|body| {
            Passed::of([body.clone()]).option(&run.heap, "query").or(body.as_text().map(|_| body.clone()))
        });
        let data = query.iter().flat_map(|query| [Value::text("--data-raw"), plain(query)]);
        processes::imply(run, &format!("curl -X {method}"), &data.chain([plain(&url)]).collect::<Vec<_>>(), None);
    }
    run.spawning.pauses += 1;
    Value::foreign("<response>").tainted(&response.taint)
}

/// The address may follow a port, or come with one.
pub fn dial(run: &mut Evaluation<'_>, passed: &Passed) -> Value {
    run.opens_socket = true;
    let mut operands = passed.operands(&run.heap).into_iter().map(|operand| match operand.shape {
        Shape::List(pair) => run.heap.items(pair).values.first().unwrap_or(operand),
        _ => operand,
    });
    let given = operands.find(|operand| operand.spelled().parse::<u16>().is_err()).cloned();
    let host = passed.option(&run.heap, "hostname host PeerAddr").or(given).unwrap_or(Value::text("localhost"));
    run.absorbed = connect(run, &host).taint;
    Value::foreign("<response>").tainted(&run.absorbed)
}
