//! The cmdlets that change the session or bring code into it.

use super::{Cmdlet, Invocation, cmdlet};
use crate::analyse::powershell::{blocks, commands, dotnet, variables};
use crate::analyse::state::PsValue;
use crate::analyse::windows;
use crate::model::text::Text;
use crate::paths;

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Invoke-Expression iex", invoke_expression).positions("command").values("command"),
    cmdlet("Import-Module ipmo", import_module)
        .positions("name")
        .values("name prefix function cmdlet minimumversion requiredversion scope"),
    cmdlet("New-Object", new_object)
        .positions("typename argumentlist")
        .values("typename|comobject argumentlist|args property"),
    cmdlet("New-Guid", |invocation| dotnet::made_up_name(invocation.walker).into()).language(),
    cmdlet("Set-Variable set sv New-Variable nv", define).positions("name value").values(DEFINITION_VALUES).language(),
    cmdlet("Set-Alias sal New-Alias nal", define).positions("name value").values(DEFINITION_VALUES).language(),
    cmdlet("Get-Variable gv", |invocation| {
        let name = invocation.text("name").unwrap_or_default().to_lowercase();
        let value = variables::get(invocation.walker, &name, invocation.span);
        if invocation.is_on("valueonly") { value } else { PsValue::Table([("value".into(), value)].into()) }
    })
    .positions("name")
    .values("name scope")
    .switches("valueonly")
    .language(),
];

const DEFINITION_VALUES: &str = "name value scope option description visibility";

fn invoke_expression(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let code = invocation.get("command").unwrap_or_else(|| PsValue::list(invocation.objects("command")));
    let run = |code: &PsValue| blocks::run_text(invocation.walker, Text { span: invocation.span, ..code.printed() });
    PsValue::either(code.alternatives().iter().map(run).collect())
}

fn import_module(invocation: &mut Invocation<'_, '_>) -> PsValue {
    for name in invocation.texts("name") {
        if paths::extension(&name).is_some_and(|extension| matches!(&*extension.to_lowercase(), "ps1" | "psm1")) {
            let path = windows::path(invocation.walker, &name);
            commands::source(invocation.walker, &[path], invocation.span);
        }
    }
    PsValue::null()
}

fn new_object(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let name = invocation.text("typename").unwrap_or_default().to_lowercase();
    let arguments = invocation.get("argumentlist").map(|list| list.items()).unwrap_or_default();
    let name = name.strip_prefix("system.").unwrap_or(&name);
    invocation
        .get("property")
        .unwrap_or_else(|| dotnet::construct(invocation.walker, name, &arguments, invocation.span))
}

fn define(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let value = invocation.get("value").unwrap_or_else(|| PsValue::list(invocation.objects("value")));
    let drive = match invocation.name {
        "Set-Alias" => "alias",
        _ if invocation.get("scope").is_some() => "script",
        _ => "variable",
    };
    for name in invocation.texts("name") {
        variables::set(invocation.walker, &format!("{drive}:{}", name.to_lowercase()), value.clone(), invocation.span);
    }
    PsValue::null()
}
