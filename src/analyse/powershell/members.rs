//! Members, indexes and methods of objects, and assigning to them.

use super::binding::Given;
use super::conditions::PsComparison;
use super::{blocks, dotnet, expressions, items, operators, sequences, strings, variables};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::model::effect::{Exposure, Extent, Target};
use crate::model::text::{Deferred, Text};
use crate::paths::{self, Selection};
use crate::shell::Span;
use crate::shell::powershell::{PsExpr, PsStep};
use crate::support::budget::Cost;
use crate::support::names::lists;

/// Members that say nothing of an object's content.
const MEASURES: &str = "count length linenumber statuscode exitcode gettype gethashcode";
/// Methods that only test their object.
const TESTS: &str = "contains containskey startswith endswith equals indexof lastindexof compareto ismatch";
/// The starts of the names of methods that keep their arguments in their object, and yield nothing to show.
const KEEPING: [&str; 9] = ["add", "append", "insert", "push", "enqueue", "set", "tryadd", "write", "load"];

/// The value of `base` after each of `steps`.
pub fn follow(walker: &mut Walker<'_>, base: &PsExpr, steps: &[PsStep], span: Span) -> PsValue {
    let mut value = expressions::evaluate(walker, base, span);
    for step in steps {
        if !walker.pay_for_step(value.weight()) {
            return PsValue::null();
        }
        let (PsStep::Member(key) | PsStep::Call(key, _) | PsStep::Index(key)) = step;
        let key = expressions::evaluate(walker, key, span);
        value = match step {
            PsStep::Index(_) => index(&value, &key),
            PsStep::Member(_) => member(walker, &value, &key.string().to_lowercase()),
            PsStep::Call(_, arguments) => {
                let name = key.string().to_lowercase();
                let arguments: Vec<_> = arguments.iter().map(|one| expressions::evaluate(walker, one, span)).collect();
                if let (PsExpr::Variable(variable), true) = (base, keeps_arguments(&value, &name)) {
                    keep(walker, variable, &arguments, span);
                    return PsValue::null();
                }
                method(walker, &value, &name, &arguments, span)
            }
        };
    }
    value
}

fn keeps_arguments(object: &PsValue, method: &str) -> bool {
    let is_followed = matches!(
        object,
        PsValue::Object(PsClass::Type | PsClass::File | PsClass::Writer | PsClass::Socket | PsClass::Key, _)
    );
    // `AddDays` and its kin make a new date.
    !is_followed
        && KEEPING.iter().any(|start| method.starts_with(start))
        && !(method.starts_with("add") && method.ends_with('s'))
}

fn keep(walker: &mut Walker<'_>, variable: &str, arguments: &[PsValue], span: Span) {
    let added = PsValue::List(arguments.into());
    blocks::run_any_in(walker, &added, span);
    let holder = match (variables::get(walker, variable, span), arguments) {
        (opaque @ PsValue::Object(PsClass::Opaque, _), _) => opaque,
        (PsValue::Table(entries), [key, value]) => {
            PsValue::Table(entries.iter().cloned().chain([(key.string(), value.clone())]).collect())
        }
        (old, _) => PsValue::List(old.items().into_iter().chain(arguments.iter().flat_map(PsValue::items)).collect()),
    };
    variables::set(walker, variable, holder, span);
}

fn entry(entries: &[(Text, PsValue)], key: &str) -> PsValue {
    match entries.iter().rfind(|(name, _)| name.is_known() && name.eq_ignore_ascii_case(key)) {
        Some((_, value)) => value.clone(),
        None => {
            let may_be_it = |name: &Text| !name.is_known() || key.contains(paths::HOLE);
            PsValue::either(
                entries.iter().filter(|(name, _)| may_be_it(name)).map(|(_, value)| value.clone()).collect(),
            )
        }
    }
}

fn index(value: &PsValue, key: &PsValue) -> PsValue {
    match value {
        PsValue::Either(alternatives) => PsValue::either(alternatives.iter().map(|one| index(one, key)).collect()),
        PsValue::Table(entries) => entry(entries, &key.string()),
        PsValue::List(items) => {
            let from_end =
                |at: i64| usize::try_from(if at < 0 { at + i64::try_from(items.len()).ok()? } else { at }).ok();
            // An object may stand for any number of items, so the places after it are not known.
            let certain =
                items.iter().take_while(|item| !matches!(item, PsValue::Object(..) | PsValue::Either(_))).count();
            let is_exact = |at: &i64| certain == items.len() || usize::try_from(*at).is_ok_and(|at| at < certain);
            match operators::number(key).filter(is_exact) {
                Some(at) => from_end(at).and_then(|at| items.get(at)).cloned().unwrap_or_else(PsValue::null),
                None => PsValue::either(items.to_vec()),
            }
        }
        PsValue::Object(PsClass::File | PsClass::Process | PsClass::Match, _) => value.clone(),
        // A list of one is kept as that one.
        PsValue::Text(text) if text.len() > 1 && operators::number(key) == Some(0) => value.clone(),
        _ => value.scrambled(),
    }
}

pub fn member(walker: &mut Walker<'_>, value: &PsValue, name: &str) -> PsValue {
    match value {
        PsValue::Table(entries) if entries.iter().any(|(key, _)| key.eq_ignore_ascii_case(name)) => {
            entry(entries, name)
        }
        _ if lists(MEASURES, name) => PsValue::unknown(),
        PsValue::List(_) | PsValue::Either(_) => value.map(&mut |one| member(walker, one, name)),
        PsValue::Table(entries) => match name {
            "keys" => PsValue::list(entries.iter().map(|(key, _)| key.clone().into()).collect()),
            "values" => PsValue::list(entries.iter().map(|(_, value)| value.clone()).collect()),
            _ => entry(entries, name),
        },
        PsValue::Object(PsClass::File, path) => file_member(path, name),
        PsValue::Object(PsClass::Type, type_name) => dotnet::property(type_name, name),
        PsValue::Object(PsClass::Match, _) if lists("path filename pattern", name) => PsValue::unknown(),
        PsValue::Object(PsClass::Variables, _) if lists("name key keys", name) => PsValue::unknown(),
        PsValue::Object(PsClass::Variables, all) if !lists("value values psobject", name) && name.is_ascii() => {
            let wanted = PsComparison { property: String::new(), operator: "eq".into(), values: vec![name.into()] };
            wanted.passing_variables(walker, all.clone()).into()
        }
        PsValue::Object(PsClass::Match, lines) if name == "line" => PsValue::Object(PsClass::Lines, lines.clone()),
        PsValue::Object(PsClass::Opaque, secret) if name == "password" => secret.clone().into(),
        PsValue::Object(PsClass::Opaque, _) if name == "username" => PsValue::unknown(),
        PsValue::Object(PsClass::Process, _) if lists("id processid name processname", name) => value.clone(),
        PsValue::Object(PsClass::Opaque | PsClass::Socket, _) => value.clone(),
        _ => value.scrambled(),
    }
}

fn file_member(path: &Text, name: &str) -> PsValue {
    let file = |path: &str| PsValue::Object(PsClass::File, path.into());
    match (name, path.stands_for()) {
        ("fullname" | "path" | "providerpath" | "pspath" | "definition" | "source", _) => path.clone().into(),
        ("name", Some(Deferred::Paths(listed))) => {
            Text::deferred(Deferred::Paths(listed.iter().map(by_name).collect())).into()
        }
        (_, Some(_)) => PsValue::unknown(),
        ("name", _) => path.with(paths::file_name(path)).into(),
        ("basename", _) => {
            paths::file_name(path).rsplit_once('.').map_or(paths::file_name(path), |(stem, _)| stem).into()
        }
        ("extension", _) => paths::extension(path).map(|extension| format!(".{extension}")).unwrap_or_default().into(),
        ("directory" | "directoryname" | "parent", _) => paths::parent(path).map_or_else(PsValue::null, file),
        // The other profiles are beside `$PROFILE`.
        _ if name.ends_with("hosts") || name.ends_with("currenthost") => path.clone().into(),
        _ => PsValue::unknown(),
    }
}

/// A listing whose paths are printed without their folder.
fn by_name(target: &Target) -> Target {
    let Extent::Selected { selection, trees } = &target.extent else { return target.clone() };
    let selection = Selection { typed: String::new(), ..(**selection).clone() }.into();
    Target { extent: Extent::Selected { selection, trees: *trees }, ..target.clone() }
}

pub fn method(walker: &mut Walker<'_>, value: &PsValue, name: &str, arguments: &[PsValue], span: Span) -> PsValue {
    let first = arguments.first().cloned().unwrap_or_else(PsValue::null);
    match (value, name) {
        (PsValue::Object(PsClass::Type, type_name), _) => dotnet::call(walker, type_name, name, arguments, span),
        (_, "foreach") => sequences::each(walker, value.items(), &first, span),
        (_, "where") => sequences::filter(walker, value.items(), &first, span),
        _ if lists(MEASURES, name) => PsValue::unknown(),
        _ if lists(TESTS, name) => PsValue::truth(None),
        (_, "toarray" | "clone" | "getnewclosure" | "getnetworkcredential") => value.clone(),
        (_, "close" | "dispose" | "flush" | "clear" | "waitforexit") => PsValue::null(),
        (_, "split") => {
            strings::split(walker, value, Some(&first.string()).filter(|text| text.len() == 1).map(|text| &**text))
        }
        (PsValue::List(items), _) if items.is_empty() => {
            single_method(walker, &PsValue::unknown(), name, arguments, span)
        }
        _ => value.map(&mut |one| single_method(walker, one, name, arguments, span)),
    }
}

fn single_method(walker: &mut Walker<'_>, value: &PsValue, name: &str, arguments: &[PsValue], span: Span) -> PsValue {
    let given = PsValue::List(arguments.into());
    if !walker.pay_for_step(given.weight()) {
        return PsValue::null();
    }
    match value {
        _ if value.is_code() && name.starts_with("invoke") => {
            let arguments = arguments.iter().cloned().map(Given::of).collect();
            return blocks::call(walker, value, arguments, None, span).unwrap_or_else(PsValue::null);
        }
        PsValue::Table(entries) if name == "getenumerator" => {
            let pair = |(key, value): &(Text, PsValue)| {
                let key = PsValue::from(key.clone());
                PsValue::Table(
                    [("key".into(), key.clone()), ("name".into(), key), ("value".into(), value.clone())].into(),
                )
            };
            return PsValue::list(entries.iter().map(pair).collect());
        }
        PsValue::Object(PsClass::Variables, _) if name == "getenumerator" => return value.clone(),
        PsValue::Object(PsClass::Writer, path) => {
            items::save(walker, &Text { span, ..path.clone() }, given.printed(), true);
            return PsValue::null();
        }
        PsValue::Object(PsClass::Socket, _) => {
            walker.trace.expose(&Text { span, ..given.printed() }, Exposure::Sent);
            // What is read lands in the buffer that is passed, and so in whatever is decoded later.
            variables::store(walker, dotnet::RECEIVED, value.clone());
            return value.clone();
        }
        _ => {}
    }
    let followed = dotnet::method(walker, value, name, arguments, span);
    followed.or_else(|| strings::method(value, name, arguments)).unwrap_or_else(|| {
        let outputs = blocks::run_any_in(walker, &given, span);
        PsValue::List([value.clone(), given, outputs].into()).scrambled()
    })
}

pub fn assign(walker: &mut Walker<'_>, target: &PsExpr, value: PsValue, span: Span) {
    match target {
        PsExpr::Variable(name) => variables::set(walker, name, value, span),
        PsExpr::Cast(_, target) => assign(walker, target, value, span),
        PsExpr::List(targets) => {
            for (at, target) in targets.iter().enumerate() {
                if walker.pay(Cost::CopiedByte, value.weight()) {
                    assign(walker, target, index(&value, &at.to_string().into()), span);
                }
            }
        }
        PsExpr::Path(base, steps) if let PsExpr::Variable(name) = &**base => {
            let key = match steps.as_slice() {
                [PsStep::Member(key) | PsStep::Index(key)] => expressions::evaluate(walker, key, span).string(),
                _ => {
                    follow(walker, base, steps, span);
                    Text::unknown()
                }
            };
            let holder = match variables::get(walker, name, span) {
                PsValue::Table(entries) => {
                    let others = entries.iter().filter(|(name, _)| !key.is_known() || !name.eq_ignore_ascii_case(&key));
                    PsValue::Table(others.cloned().chain([(key.clone(), value)]).collect())
                }
                PsValue::List(items) => PsValue::List(items.iter().cloned().chain([value]).collect()),
                PsValue::Object(class, _) if class != PsClass::Lines => return,
                old => PsValue::List([old, value].into()).scrambled(),
            };
            variables::set(walker, name, holder, span);
        }
        other => _ = expressions::evaluate(walker, other, span),
    }
}
