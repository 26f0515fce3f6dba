//! Gives the schemas and the table of rules to `scripts/generate.mjs`, which writes the generated files from them.

use schemars::generate::SchemaSettings;
use serde_json::json;

use super::claude;
use crate::engine::reports;
use crate::model::rule::Rule;
use crate::policy::options;

#[test]
fn every_public_type_has_a_schema() {
    let mut read = SchemaSettings::draft07().for_deserialize().into_generator();
    read.subschema_for::<options::Policy>();
    read.subschema_for::<options::User>();
    read.subschema_for::<reports::Ruling>();
    read.subschema_for::<crate::undo::UndoRequest>();
    read.subschema_for::<reports::Response>();
    read.subschema_for::<super::neutral::OwnCall>();
    read.subschema_for::<super::neutral::CallProgress>();
    claude::describe_inputs(&mut read);

    let mut written = SchemaSettings::draft07().for_serialize().into_generator();
    written.subschema_for::<claude::HookOutput>();
    written.subschema_for::<super::neutral::Clearance>();
    written.subschema_for::<reports::GuardEvent>();
    written.subschema_for::<reports::ReportedCall>();
    written.subschema_for::<reports::Question>();
    written.subschema_for::<reports::StopRequest>();
    written.subschema_for::<crate::undo::UndoResult>();
    written.subschema_for::<crate::audit::Record>();
    written.subschema_for::<crate::audit::Report>();

    let mut types = read.take_definitions(false);
    let inputs: Vec<_> = types.keys().cloned().collect();
    types.extend(written.take_definitions(false));
    assert!(["Policy", "PreToolUseHookInput", "HookOutput", "Verdict"].iter().all(|name| types.contains_key(*name)));

    if let Some(path) = std::env::var_os("HOOKWALL_SCHEMA_FILE") {
        let describe = |rule: &Rule| {
            let rule = rule.describe();
            json!({ "id": rule.id, "decision": rule.decision, "harm": rule.harm, "advice": rule.advice, "example": rule.example })
        };
        std::fs::write(
            path,
            json!({ "types": types, "inputs": inputs, "rules": Rule::ALL.iter().map(describe).collect::<Vec<_>>() })
                .to_string(),
        )
        .unwrap();
    }
}
