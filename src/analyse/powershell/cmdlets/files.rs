//! The cmdlets that read, write, copy and delete files.

use super::listing::{self, Items, item_values};
use super::{Cmdlet, Invocation, cmdlet};
use crate::analyse::powershell::{blocks, items, variables};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::windows;
use crate::model::effect::Change;
use crate::model::text::{Text, Wildcard};
use crate::paths::{self, Kind, Selection, Test};

const CONTENT_SWITCHES: &str = "force passthru nonewline asbytestream";
const OUT_VALUES: &str = "path|filepath literalpath|pspath|lp encoding width inputobject variable delimiter depth";
const OUT_SWITCHES: &str = "append force noclobber|nooverwrite nonewline notypeinformation|nti";
const READ_VALUES: &str = "path literalpath|pspath|lp delimiter header encoding algorithm count offset inputobject";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Get-Content gc cat type", get_content)
        .positions("path")
        .values(item_values!("totalcount|first|head tail|last readcount delimiter encoding"))
        .switches("raw force wait asbytestream"),
    cmdlet("Import-Csv ipcsv Import-Clixml Import-PowerShellDataFile Format-Hex fhx Show-Markdown", |invocation| {
        read_with(invocation, "od --")
    })
    .positions("path")
    .values(READ_VALUES),
    cmdlet("Get-FileHash Test-Json", |invocation| read_with(invocation, "sha256sum --"))
        .positions("path algorithm")
        .values(READ_VALUES),
    cmdlet("Select-String sls", select_string)
        .positions("pattern path")
        .values("pattern path literalpath|pspath|lp inputobject include exclude context encoding culture")
        .switches("raw simplematch casesensitive quiet list noemphasis notmatch allmatches"),
    cmdlet("Set-Content sc", set_content)
        .positions("path value")
        .values(item_values!("value encoding"))
        .switches(CONTENT_SWITCHES),
    cmdlet("Add-Content ac", set_content)
        .positions("path value")
        .values(item_values!("value encoding"))
        .switches(CONTENT_SWITCHES),
    cmdlet("Set-Item si", set_content).positions("path value").values(item_values!("value")).switches(CONTENT_SWITCHES),
    cmdlet("Clear-Content clc Clear-Item cli", clear_content)
        .positions("path")
        .values(item_values!(""))
        .switches("force"),
    cmdlet("Out-File Export-Csv epcsv Export-Clixml Start-Transcript", out_file)
        .positions("path encoding")
        .values(OUT_VALUES)
        .switches(OUT_SWITCHES),
    cmdlet("Tee-Object tee", out_file).positions("path").values(OUT_VALUES).switches(OUT_SWITCHES),
    cmdlet("Remove-Item ri rm del erase rd rmdir", remove_item)
        .positions("path")
        .values(item_values!(""))
        .switches("recurse force"),
    cmdlet("Copy-Item cpi cp copy", copy_item)
        .positions("path destination")
        .values(item_values!("destination fromsession tosession"))
        .switches("recurse force container passthru"),
    cmdlet("Move-Item mi mv move", move_item)
        .positions("path destination")
        .values(item_values!("destination"))
        .switches("force passthru"),
    cmdlet("Rename-Item rni ren", rename_item)
        .positions("path newname")
        .values(item_values!("newname"))
        .switches("force passthru"),
    cmdlet("New-Item ni", new_item)
        .positions("path")
        .values("path name itemtype|type value|target credential")
        .switches("force"),
    cmdlet("mkdir md", new_item).positions("path").values("path name value credential").switches("force"),
    cmdlet("New-TemporaryFile", |invocation| {
        let path = PsValue::lines(invocation.act_as("mktemp", Vec::new(), None)).string();
        PsValue::Object(PsClass::File, path)
    }),
    cmdlet("Set-ItemProperty sp New-ItemProperty Remove-ItemProperty rp Clear-ItemProperty clp Set-Acl", set_property)
        .positions("path name value")
        .values(item_values!("name|psproperty value propertytype|type aclobject"))
        .switches("force passthru"),
    cmdlet("Compress-Archive", compress_archive)
        .positions("path destinationpath")
        .values(ARCHIVE_VALUES)
        .switches("force update passthru"),
    cmdlet("Expand-Archive", expand_archive)
        .positions("path destinationpath")
        .values(ARCHIVE_VALUES)
        .switches("force passthru"),
];

const ARCHIVE_VALUES: &str = "path literalpath|pspath destinationpath compressionlevel";

fn get_content(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let items = Items::of(invocation, true);
    let mut operands = items.matches(invocation);
    let mut output = Vec::new();
    if !operands.is_empty() {
        let part = [("head -n", "totalcount"), ("tail -n", "tail")]
            .into_iter()
            .find_map(|(command, name)| Some((command, invocation.text(name)?)));
        operands.splice(..0, part.iter().map(|(_, count)| count.clone()).chain(["--".into()]));
        let content = invocation.act_as(part.map_or("cat", |(command, _)| command), operands, None);
        output.push(if invocation.is_on("raw") { content.into() } else { PsValue::lines(content) });
    }
    output.extend(items.elsewhere.into_iter().map(|item| item.read(invocation).scrambled()));
    PsValue::list(output)
}

/// Gives the files, or else the objects, to a program.
fn read_with(invocation: &mut Invocation<'_, '_>, command: &str) -> PsValue {
    let has_files = invocation.input.iter().flatten().all(|item| matches!(item, PsValue::Object(PsClass::File, _)));
    let paths = Items::of(invocation, has_files).matches(invocation);
    let input = PsValue::list(invocation.objects("inputobject")).printed();
    invocation.act_as(command, paths, Some(input)).into()
}

fn select_string(invocation: &mut Invocation<'_, '_>) -> PsValue {
    // A file in the pipeline is searched, and anything else is searched as text.
    let objects = invocation.objects("inputobject");
    let (files, lines): (Vec<_>, Vec<_>) =
        objects.into_iter().partition(|item| matches!(item, PsValue::Object(PsClass::File, _)));
    invocation.input = Some(files);
    let items = Items::of(invocation, true);
    let paths = items.matches(invocation);
    let mut command = String::from(if invocation.is_on("simplematch") { "grep -F" } else { "grep -E" });
    command.extend((!invocation.is_on("casesensitive")).then_some(" -i"));
    command.extend(invocation.has("notmatch").then_some(" -v"));
    command.extend(invocation.is_on("quiet").then_some(" -q"));
    // However many lines are asked for, some of the neighbours are shown.
    command.extend(invocation.get("context").map(|_| " -C 9"));
    let mut words: Vec<_> =
        invocation.texts("pattern").into_iter().flat_map(|pattern| ["-e".into(), pattern]).collect();
    words.push("--".into());
    let mut found = Text::default();
    if !paths.is_empty() {
        found.append(&invocation.act_as(&command, [words.clone(), paths].concat(), None));
    }
    if !lines.is_empty() {
        found.append(&invocation.act_as(&command, words, Some(PsValue::list(lines).printed())));
    }
    match invocation.is_on("quiet") {
        true => PsValue::truth(None),
        false => PsValue::Object(PsClass::Match, found.with(found.trim_end_matches('\n'))),
    }
}

fn set_content(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let has_value = invocation.get("value").is_some();
    let items = Items::of(invocation, has_value);
    let value = PsValue::list(invocation.objects("value"));
    for path in items.matches(invocation) {
        items::save(invocation.walker, &path, value.printed(), invocation.name == "Add-Content");
    }
    items.elsewhere.into_iter().for_each(|item| item.write(invocation, Some(value.clone())));
    if invocation.has("passthru") { value } else { PsValue::null() }
}

fn clear_content(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let items = Items::of(invocation, true);
    let paths = items.matches(invocation);
    invocation.act_as("truncate -s 0 --", paths, None);
    items.elsewhere.into_iter().for_each(|item| item.write(invocation, None));
    PsValue::null()
}

fn out_file(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let value = PsValue::list(invocation.objects("inputobject"));
    for (path, _) in Items::of(invocation, false).paths {
        items::save(invocation.walker, &path, value.printed(), invocation.is_on("append"));
    }
    if let Some(name) = invocation.text("variable") {
        variables::set(invocation.walker, &name.to_lowercase(), value.clone(), invocation.span);
    }
    if invocation.name == "Tee-Object" { value } else { PsValue::null() }
}

/// All that the name filters pick at any depth under the paths, as they do together with `-Recurse`.
fn filtered_trees(invocation: &mut Invocation<'_, '_>, items: &Items, also: Option<Test>) -> Vec<Text> {
    let tests = vec![Test::taking(listing::name_tests(invocation).into_iter().chain(also))];
    let selection = Selection { tests, exclusion: "-Exclude '{}'", ..Selection::default() };
    let mut trees = Vec::new();
    for (path, _) in &items.paths {
        let folder = path.strip_suffix('*').filter(|folder| folder.is_empty() || folder.ends_with('/'));
        let tops = folder
            .map_or_else(|| windows::matches(invocation.walker, path), |folder| vec![path.with(format!("{folder}."))]);
        let selection = Selection { min_depth: usize::from(folder.is_some()), ..selection.clone() };
        trees.extend(tops.iter().map(|top| items::select(invocation.walker, top, &selection)));
    }
    trees
}

fn remove_item(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let recursive = invocation.has("recurse");
    // An unknown parameter's value lands here, as does the second of `rm a b`.
    let more = PsValue::list(std::mem::take(&mut invocation.bound.rest));
    if let Some((_, paths)) = invocation.bound.named.iter_mut().find(|(name, _)| *name == "path") {
        *paths = PsValue::List([paths.clone(), more].into());
    }
    let items = Items::of(invocation, true);
    if recursive {
        // -Filter is not applied to a folder that is named outright: all of it goes.
        let is_filter = |name: &str| name == "filter" && !items.paths.iter().any(|(path, _)| path.contains('*'));
        invocation.bound.named.retain(|(name, _)| !is_filter(name));
    }
    let is_filtered = recursive && !listing::name_tests(invocation).is_empty();
    let mut paths = if is_filtered { filtered_trees(invocation, &items, None) } else { items.matches(invocation) };
    paths.retain(|path| recursive || !listing::is_stray(invocation.walker, path));
    invocation.act_as(if recursive { "rm -r --" } else { "rm --" }, paths, None);
    items.elsewhere.into_iter().for_each(|item| item.write(invocation, None));
    PsValue::null()
}

/// A destination may be a block, which is given each item.
fn destinations(invocation: &mut Invocation<'_, '_>, name: &str) -> Vec<Text> {
    let value = match invocation.get(name) {
        Some(code) if code.is_code() => {
            let item = PsValue::either(invocation.input.clone().unwrap_or_default());
            blocks::call_on(invocation.walker, &code, item, invocation.span)
        }
        given => given.unwrap_or_else(|| ".".into()),
    };
    value
        .strings()
        .iter()
        .map(|path| windows::path(invocation.walker, &Text { span: invocation.span, ..path.clone() }))
        .collect()
}

fn transfer(invocation: &mut Invocation<'_, '_>, command: &str, sources: &[Text], destinations: Vec<Text>) {
    for destination in destinations.into_iter().filter(|_| !sources.is_empty()) {
        invocation.act_as(command, [sources, &[destination]].concat(), None);
    }
}

fn copy_item(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let (destinations, recursive) = (destinations(invocation, "destination"), invocation.has("recurse"));
    let items = Items::of(invocation, true);
    let is_filtered = recursive && !listing::name_tests(invocation).is_empty();
    let sources = match is_filtered {
        true => filtered_trees(invocation, &items, Some(Test::Is(Kind::File))),
        false => items.matches(invocation),
    };
    if invocation.get("tosession").is_some() {
        transfer(invocation, "scp -r --", &sources, vec![format!("{0}{0}:", paths::HOLE).into()]);
    } else {
        transfer(invocation, if recursive { "cp -r --" } else { "cp --" }, &sources, destinations);
    }
    PsValue::null()
}

fn move_item(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let destinations = destinations(invocation, "destination");
    let sources = Items::of(invocation, true).matches(invocation);
    transfer(invocation, "mv --", &sources, destinations);
    PsValue::null()
}

fn rename_item(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let names = destinations(invocation, "newname");
    for source in Items::of(invocation, true).matches(invocation) {
        let folder = source.strip_suffix(paths::file_name(&source)).unwrap_or_default();
        let beside = |name: &Text| name.with([folder, paths::file_name(name)].concat());
        transfer(invocation, "mv -T --", std::slice::from_ref(&source), names.iter().map(beside).collect());
    }
    PsValue::null()
}

fn new_item(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let kind = invocation.text("itemtype").map(|kind| kind.to_lowercase()).unwrap_or_default();
    let value = PsValue::list(invocation.objects("value"));
    let Items { paths, elsewhere } = Items::of(invocation, false);
    let mut paths: Vec<_> = paths.into_iter().map(|(path, _)| path).collect();
    if let Some(name) = invocation.text("name").filter(|_| elsewhere.is_empty()) {
        let folders = if paths.is_empty() { vec![".".into()] } else { paths };
        let name = windows::path(invocation.walker, &name);
        paths = folders.iter().map(|folder: &Text| name.with(paths::join(folder, &name))).collect();
    }
    elsewhere.into_iter().for_each(|item| item.write(invocation, Some(value.clone())));
    for path in &paths {
        let linked = [windows::path(invocation.walker, &value.string()), path.clone()];
        match kind.chars().next() {
            _ if invocation.name == "mkdir" => _ = invocation.act_as("mkdir -p --", vec![path.clone()], None),
            Some('d') => _ = invocation.act_as("mkdir -p --", vec![path.clone()], None),
            Some('s' | 'j') => _ = invocation.act_as("ln -sr --", linked.into(), None),
            Some('h') => _ = invocation.act_as("ln --", linked.into(), None),
            // Without -Force a file that is there is kept.
            _ if !invocation.has("force") && value.items().is_empty() => {
                _ = invocation.act_as("touch --", vec![path.clone()], None)
            }
            _ => items::save(invocation.walker, path, value.printed(), false),
        }
    }
    PsValue::list(paths.iter().map(|path| items::file(invocation.walker, path)).collect())
}

fn set_property(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let has_path = invocation.get("path").is_some() || invocation.get("literalpath").is_some();
    let items = Items::of(invocation, !has_path);
    let paths = items.matches(invocation);
    let mut call = invocation.walker.call("", invocation.span);
    paths.iter().for_each(|path| call.write(path, Change::Permissions, Kind::File));
    items.elsewhere.into_iter().for_each(|item| item.write(invocation, Some(PsValue::null())));
    PsValue::null()
}

fn compress_archive(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let archives = destinations(invocation, "destinationpath");
    let members = Items::of(invocation, true).matches(invocation);
    let members: Vec<_> = members.into_iter().map(|member| Text { wildcard: Wildcard::No, ..member }).collect();
    for archive in archives {
        invocation.act_as("zip -r --", [&[archive], members.as_slice()].concat(), None);
    }
    PsValue::null()
}

fn expand_archive(invocation: &mut Invocation<'_, '_>) -> PsValue {
    let folders = destinations(invocation, "destinationpath");
    for archive in Items::of(invocation, true).matches(invocation) {
        for folder in &folders {
            invocation.act_as("unzip -d", vec![folder.clone(), archive.clone()], None);
        }
    }
    PsValue::null()
}
