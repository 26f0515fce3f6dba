use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use serde_json::{Value, json};

use super::{Agent, fields_of};
use crate::engine::{Guard, Host, PolicySource, Reply};
use crate::harness::CONVENTIONS;

struct PanickingHost;

impl Host for PanickingHost {
    fn call(&self, _: u32, _: Value, _: u64) -> Reply {
        panic!("made-up bug")
    }

    fn tell(&self, _: u32, _: Value) {}
}

fn answer_with_a_panic(policy: &Value, name: &str, event: Value) -> Value {
    let source = PolicySource { json: policy.clone(), file: None, program: None, host: Some(Arc::new(PanickingHost)) };
    let agent = Arc::new(Agent::new(Guard::new(source, Default::default(), &CONVENTIONS).unwrap()));
    let fields = fields_of(name).filter_map(|field| Some((field, event.get(field)?.clone()))).collect();
    let output = pin!(agent.handle(name, fields));
    let Poll::Ready(output) = output.poll(&mut Context::from_waker(Waker::noop())) else { panic!("it waited") };
    output.into_json()
}

#[test]
fn a_panic_denies_a_call_and_ends_the_turn_after_one() {
    let policy =
        json!({ "root": "/app", "home": "/home/app", "disk": "remote", "audit": { "sink": { "$callback": 0 } } });
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "ls" }, "tool_response": "" });

    let before = &answer_with_a_panic(&policy, "PreToolUse", call.clone())["hookSpecificOutput"];
    assert_eq!(before["permissionDecision"], "deny");
    assert!(before["permissionDecisionReason"].as_str().unwrap().contains("made-up bug"));
    assert_eq!(answer_with_a_panic(&policy, "PostToolUse", call)["continue"], false);
}
