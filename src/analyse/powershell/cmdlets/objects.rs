//! The cmdlets that pass objects on, pick from them and print them.

use super::{Cmdlet, Invocation, cmdlet};
use crate::analyse::powershell::conditions::Condition;
use crate::analyse::powershell::statements::Yield;
use crate::analyse::powershell::{HOST_STREAM, blocks, members, sequences, variables};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::shell::Span;

/// The operators that `Where-Object` takes as switches.
const OPERATORS: &str = "eq|ieq|ceq ne|ine|cne like|ilike|clike notlike|inotlike|cnotlike match|imatch|cmatch \
                         notmatch|inotmatch|cnotmatch in|iin|cin notin|inotin|cnotin gt ge lt le contains notcontains \
                         is isnot not";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("ForEach-Object foreach %", for_each_object)
        .positions("process")
        .values("process|parallel|membername begin end inputobject argumentlist|args throttlelimit timeoutseconds")
        .language(),
    cmdlet("Where-Object where ?", where_object)
        .positions("property value")
        .values("property|filterscript value inputobject")
        .switches(OPERATORS)
        .language(),
    cmdlet("Select-Object select", select_object)
        .positions("property")
        .values("property expandproperty excludeproperty first last skip skiplast index skipindex inputobject")
        .language(),
    cmdlet("Format-Table ft Format-List fl Format-Wide fw Format-Custom fc", select_object)
        .positions("property")
        .values("property groupby view expand inputobject")
        .language(),
    cmdlet("Sort-Object sort Get-Unique gu", sort_object)
        .positions("property")
        .values("property top bottom inputobject")
        .language(),
    cmdlet("Measure-Object measure Get-Member gm", summarise)
        .positions("property")
        .values("property inputobject")
        .language(),
    cmdlet("Out-Null", |_| PsValue::null()).language(),
    cmdlet("Write-Output echo write", written).positions("inputobject").values("inputobject").language(),
    cmdlet("Out-String", |invocation| written(invocation).printed().into()).values("inputobject width").language(),
    cmdlet(
        "Write-Host Write-Information Write-Verbose Write-Debug Write-Warning Write-Error Out-Host oh Out-Default",
        write_host,
    )
    .positions("inputobject")
    .values("inputobject|object|msg|message|messagedata separator foregroundcolor backgroundcolor category")
    .language(),
    cmdlet(
        "ConvertFrom-Json ConvertTo-Json ConvertFrom-Csv ConvertTo-Csv ConvertTo-Xml \
         ConvertTo-Html Compare-Object compare diff Join-String Add-Member Get-Random Get-Date \
         Start-Sleep sleep Get-Help help Write-Progress Set-StrictMode Clear-Host cls clear",
        derive,
    )
    .language(),
    cmdlet("Group-Object group", group_object)
        .positions("property")
        .values("property inputobject")
        .switches("noelement")
        .language(),
    cmdlet("ConvertFrom-StringData", |invocation| PsValue::Object(PsClass::Variables, written(invocation).printed()))
        .positions("inputobject")
        .values("inputobject|stringdata delimiter")
        .language(),
    cmdlet("ConvertTo-SecureString", |invocation| PsValue::Object(PsClass::Opaque, derive(invocation).string()))
        .language(),
    cmdlet("ConvertFrom-SecureString", |invocation| {
        let given = invocation.objects("securestring");
        let held =
            given.iter().filter_map(|one| if let PsValue::Object(_, secret) = one { Some(secret) } else { None });
        Text::join(held, "").scrambled().into()
    })
    .positions("securestring")
    .values("securestring"),
    cmdlet("Set-Clipboard scb", |invocation| {
        let content = written(invocation).printed();
        invocation.act_as("clip", Vec::new(), Some(content));
        PsValue::null()
    })
    .positions("inputobject")
    .values("inputobject|value"),
];

/// All the arguments, or else the pipeline.
fn written(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let first = invocation.get("inputobject").unwrap_or_else(|| PsValue::list(invocation.objects("inputobject")));
    let rest = invocation.bound.rest.iter().filter(|value| !value.string().starts_with('-')).cloned();
    PsValue::list(std::iter::once(first).chain(rest).collect())
}

fn write_host(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let text = written(invocation).printed();
    invocation.walker.write_to(HOST_STREAM, text);
    PsValue::null()
}

/// Something that gives the input and the arguments away.
fn derive(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let mut given = invocation.input.take().unwrap_or_default();
    let arguments = PsValue::list(std::mem::take(&mut invocation.bound.rest));
    let computed = with_item(invocation.walker, &given, &arguments, invocation.span);
    given.extend([arguments, computed]);
    PsValue::list(given).scrambled()
}

/// Runs the blocks among `arguments`, such as calculated properties, on the items.
fn with_item(walker: &mut Walker<'_>, items: &[PsValue], arguments: &PsValue, span: Span) -> PsValue {
    let item = PsValue::either(items.to_vec());
    variables::with(walker, "_", item, |walker| blocks::run_any_in(walker, arguments, span))
}

fn group_object(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let items = invocation.objects("inputobject");
    let keys = invocation.get("property").map(|keys| keys.items()).unwrap_or_default();
    let names: Vec<_> =
        keys.iter().map(|key| sequences::each(invocation.walker, items.clone(), key, invocation.span)).collect();
    let name = PsValue::list(if keys.is_empty() { items.clone() } else { names }).scrambled();
    let group = (!invocation.is_on("noelement")).then(|| ("group".into(), PsValue::list(items)));
    PsValue::Table(std::iter::once(("name".into(), name)).chain(group).collect())
}

fn summarise(invocation: &mut Invocation<'_, '_>) -> PsValue {
    sort_object(invocation);
    PsValue::unknown()
}

fn sort_object(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let items = invocation.objects("inputobject");
    if let Some(keys) = invocation.get("property") {
        with_item(invocation.walker, &items, &keys, invocation.span);
    }
    PsValue::list(items)
}

fn for_each_object(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let (items, span) = (invocation.objects("inputobject"), invocation.span);
    let mut blocks: Vec<_> = invocation.get("process").into_iter().flat_map(|code| code.items()).collect();
    if let [name] = blocks.as_slice()
        && !name.is_code()
    {
        let (name, object) = (name.string().to_lowercase(), PsValue::list(items));
        let arguments: Vec<_> =
            invocation.get("argumentlist").into_iter().chain(invocation.bound.rest.clone()).collect();
        return match arguments.is_empty() && !matches!(&*name, "delete" | "kill" | "trim" | "tostring") {
            true => members::member(invocation.walker, &object, &name),
            false => members::method(invocation.walker, &object, &name, &arguments, span),
        };
    }
    blocks.extend(invocation.bound.rest.iter().filter(|code| code.is_code()).cloned());
    // Of several blocks, the first runs before the items and the last after them.
    let before = invocation.get("begin").or_else(|| (blocks.len() > 1).then(|| blocks.remove(0)));
    let after = invocation.get("end").or_else(|| (blocks.len() > 1).then(|| blocks.pop()).flatten());
    let mut out = Yield::default();
    before.iter().for_each(|code| out.write(blocks::call_on(invocation.walker, code, PsValue::null(), span)));
    blocks.iter().for_each(|code| out.write(sequences::each(invocation.walker, items.clone(), code, span)));
    after.iter().for_each(|code| out.write(blocks::call_on(invocation.walker, code, PsValue::null(), span)));
    out.finish()
}

fn where_object(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let items = invocation.objects("inputobject");
    let subject = invocation.get("property").unwrap_or_else(PsValue::null);
    if subject.alternatives().iter().any(PsValue::is_code) {
        return sequences::filter(invocation.walker, items, &subject, invocation.span);
    }
    let operators = OPERATORS.split_ascii_whitespace().filter_map(|names| names.split('|').next());
    let operator = operators.into_iter().find(|operator| invocation.has(operator)).unwrap_or_default();
    let condition = Condition::compare(subject.string().to_lowercase(), operator, invocation.texts("value"));
    sequences::keep_passing(invocation.walker, items, &condition)
}

fn select_object(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let items = invocation.objects("inputobject");
    let all = PsValue::list(items.clone());
    if let Some(name) = invocation.text("expandproperty") {
        return members::member(invocation.walker, &all, &name.to_lowercase());
    }
    let Some(properties) = invocation.get("property").filter(|names| !names.string().contains('*')) else { return all };
    let computed = with_item(invocation.walker, &items, &properties, invocation.span);
    let names: Vec<_> =
        properties.items().iter().filter(|name| matches!(name, PsValue::Text(_))).map(PsValue::string).collect();
    let picked = all.map(&mut |item| {
        let entry = |name: &Text| (name.clone(), members::member(invocation.walker, item, &name.to_lowercase()));
        PsValue::Table(names.iter().map(entry).collect())
    });
    PsValue::list(picked.items().into_iter().chain(computed.items()).collect())
}
