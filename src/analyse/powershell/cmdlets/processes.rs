//! The cmdlets that start and stop processes, here or on another machine.

use super::{Cmdlet, Invocation, cmdlet};
use crate::analyse::powershell::binding::Given;
use crate::analyse::powershell::{HOST_STREAM, blocks, commands, items, variables};
use crate::analyse::state::{Exit, PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::{bash, windows};
use crate::model::effect::{Action, Machine, Site};
use crate::model::rule::Rule;
use crate::model::text::Text;
use crate::paths::UNKNOWN;
use crate::programs::{self, Launch};
use crate::shell::ShellKind;

const JOB_VALUES: &str = "scriptblock|command|expression filepath|pspath argumentlist|args inputobject name \
                          computername|cn|hostname|vmname|session|containerid credential port workingdirectory \
                          initializationscript throttlelimit username keyfilepath";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Start-Process saps start", start_process)
        .positions("filepath argumentlist")
        .values(
            "filepath|pspath|path argumentlist|args workingdirectory verb windowstyle credential|runas environment \
             redirectstandardoutput|rso redirectstandarderror|rse redirectstandardinput|rsi",
        )
        .switches("wait passthru nonewwindow|nnw loaduserprofile|lup usenewenvironment"),
    cmdlet("Invoke-Item ii", start_process).positions("filepath").values("filepath|path|literalpath"),
    cmdlet("Invoke-Command icm", invoke_command)
        .positions("scriptblock")
        .values(JOB_VALUES)
        .switches("asjob nonewscope usessl"),
    cmdlet("Start-Job sajb Start-ThreadJob", invoke_command).positions("scriptblock").values(JOB_VALUES),
    cmdlet("Measure-Command", |invocation| {
        let code = invocation.get("scriptblock").unwrap_or_else(PsValue::null);
        blocks::call_on(invocation.walker, &code, PsValue::unknown(), invocation.span);
        PsValue::unknown()
    })
    .positions("scriptblock")
    .values(JOB_VALUES)
    .language(),
    cmdlet("Get-Command gcm", get_command)
        .positions("name")
        .values("name module commandtype|type verb noun")
        .language(),
    cmdlet("Get-CimInstance gcim Get-WmiObject gwmi", get_instance)
        .positions("classname")
        .values("classname|class filter query property namespace"),
    cmdlet("Invoke-CimMethod icim", |invocation| {
        let terminates = invocation.text("methodname").is_some_and(|method| method.eq_ignore_ascii_case("terminate"));
        if terminates { stop_process(invocation) } else { PsValue::unknown() }
    })
    .positions("methodname")
    .values("methodname inputobject arguments classname"),
    cmdlet("Get-Process gps ps", get_process).positions("name").values("name|processname id|pid inputobject"),
    cmdlet("Stop-Process spps kill", stop_process)
        .positions("id")
        .values("name|processname id inputobject")
        .switches("force passthru"),
];

fn start_process(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let span = invocation.span;
    if invocation.text("verb").is_some_and(|verb| verb.to_lowercase().starts_with("runas"))
        || invocation.get("credential").is_some()
    {
        invocation.walker.trace.record(Action::Operation(Rule::SystemSudo, Site::Local), span);
    }
    let arguments: Vec<_> = invocation.texts("argumentlist").iter().flat_map(windows::words_of).collect();
    let (files, folder) = (invocation.texts("filepath"), invocation.text("workingdirectory"));
    let input = invocation.text("redirectstandardinput").map(|file| {
        let file = windows::path(invocation.walker, &file);
        invocation.act_as("cat --", vec![file], None)
    });
    let printed = windows::piped(invocation.walker, input, |walker| {
        walker.subshell(|walker| {
            let folder = folder.map(|folder| windows::path(walker, &folder));
            // It does not start at all where the folder is missing.
            let entered = folder.and_then(|folder| bash::builtins::run(walker, "cd", &[folder], span));
            walker.settle(Exit { failure: None, ..entered.unwrap_or(Exit::SUCCESS) });
            for file in files {
                let printed = windows::start(walker, file, arguments.clone(), span);
                walker.write_to(1, printed);
            }
            Exit::EITHER
        });
    });
    if let Some(file) = invocation.text("redirectstandarderror") {
        items::save(invocation.walker, &file, Text::unknown(), false);
    }
    match invocation.text("redirectstandardoutput") {
        Some(file) => items::save(invocation.walker, &file, printed, false),
        None => invocation.walker.write_to(HOST_STREAM, printed),
    }
    PsValue::unknown()
}

fn invoke_command(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let (span, mut machines) = (invocation.span, invocation.texts("computername"));
    let mut code = invocation.get("scriptblock").unwrap_or_else(PsValue::null);
    // `Invoke-Command server { … }`
    if let Some(block) = invocation.bound.rest.iter().find(|value| value.is_code()).filter(|_| !code.is_code()) {
        machines = std::mem::replace(&mut code, block.clone()).texts();
    }
    let arguments = invocation.get("argumentlist").map(|list| list.items()).unwrap_or_default();
    if let Some(file) = invocation.text("filepath").or_else(|| matches!(code, PsValue::Text(_)).then(|| code.string()))
    {
        let words = std::iter::once(windows::path(invocation.walker, &file)).chain(invocation.texts("argumentlist"));
        return commands::source(invocation.walker, &words.collect::<Vec<_>>(), span);
    }
    if machines.is_empty() {
        let (arguments, input) = (arguments.into_iter().map(Given::of).collect(), invocation.input.take());
        let is_job = invocation.name != "Invoke-Command";
        let mut output = None;
        let run = |walker: &mut Walker<'_>| {
            output = variables::in_child_scope(walker, |walker| blocks::call(walker, &code, arguments, input, span));
            Exit::EITHER
        };
        _ = if is_job { invocation.walker.subshell(run) } else { run(invocation.walker) };
        return output.unwrap_or_else(PsValue::null);
    }
    let argv = std::iter::once(Text::from(UNKNOWN)).chain(invocation.texts("argumentlist")).collect();
    let launch = Launch::In(ShellKind::PowerShell, Box::new(Launch::Script(Text { span, ..code.string() }, argv)));
    PsValue::lines(windows::piped(invocation.walker, None, |walker| {
        let mut call = walker.call("", span);
        machines.iter().for_each(|machine| _ = call.connect(machine));
        call.move_to(Machine::Remote, programs::REMOTE_HOME);
        call.launch(launch, None);
    }))
}

fn get_command(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let names = invocation.texts("name");
    let paths = PsValue::lines(invocation.act_as("which --", names, None));
    paths.map(&mut |path| PsValue::Object(PsClass::File, path.string()))
}

fn get_instance(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let filter = invocation.text("filter").map(|filter| filter.to_lowercase().replace(['\'', '"', ' '], ""));
    let name = filter.as_deref().map_or(Some("*"), |filter| filter.strip_prefix("name="));
    match (&*invocation.text("classname").unwrap_or_default().to_lowercase(), name) {
        ("win32_process", Some(name)) => PsValue::Object(PsClass::Process, name.into()),
        ("win32_environment", _) => {
            PsValue::Object(PsClass::Variables, invocation.walker.trace.source(Action::Environment, invocation.span))
        }
        _ => PsValue::unknown(),
    }
}

fn get_process(invocation: &mut Invocation<'_, '_>) -> PsValue {
    if invocation.get("id").is_some() || invocation.input.is_some() {
        return PsValue::unknown();
    }
    let names = invocation.get("name").unwrap_or_else(|| "*".into());
    names.map(&mut |name| PsValue::Object(PsClass::Process, name.string()))
}

fn stop_process(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let mut names = invocation.texts("name");
    let objects = [invocation.objects("inputobject"), invocation.objects("id")].concat();
    names.extend(
        objects
            .into_iter()
            .filter_map(|one| if let PsValue::Object(PsClass::Process, name) = one { Some(name) } else { None }),
    );
    for name in names {
        invocation.act_as("taskkill /im", vec![name], None);
    }
    PsValue::null()
}
