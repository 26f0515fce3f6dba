//! Mistakes in a policy that its types do not rule out.

use super::decisions::check_rule_name;
use super::options::{Policy, StopOptions};
use super::values::Section;
use super::{At, Invalid, PatternRule, UserRules};

/// A harness overrides the ninth block in a row.
const MAX_STOP_BLOCKS: u32 = 8;
/// The longest that a policy may wait for anything: a week. Every hook is given longer, so none is cut off.
const MAX_WAIT_MS: u64 = 7 * 24 * 60 * 60 * 1000;

/// The values that need no compiling.
pub fn settings(policy: &Policy) -> Result<(), Invalid> {
    waits(policy)?;
    if let Some(Section::Options(undo)) = &policy.undo
        && undo.max_age_days.is_some_and(|days| days <= 0.0)
    {
        return Err(Invalid::of("undo.maxAgeDays", "it must be over 0. To keep nothing, set undo to false"));
    }
    if let Some(approvals) = &policy.approvals
        && approvals.permission_requests
        && approvals.on_ask.is_none()
    {
        return Err(Invalid::of("approvals.permissionRequests", "it needs an onAsk to answer them"));
    }
    policy.stop.as_ref().map_or(Ok(()), stop)
}

/// A rule may exempt only from a rule that there is.
pub fn exemptions(rules: &UserRules, patterns: &[PatternRule]) -> Result<(), Invalid> {
    let pattern_ids = patterns.iter().map(|rule| rule.options.id.as_deref().unwrap_or("pattern"));
    let own_ids: Vec<_> = rules.all.iter().map(|rule| rule.options.id.as_str()).chain(pattern_ids).collect();
    for (index, rule) in rules.all.iter().enumerate() {
        for name in rule.options.exempt.iter().flat_map(|names| names.as_slice()) {
            check_rule_name(name, &own_ids).at(format_args!("rules[{index}].exempt"))?;
        }
    }
    Ok(())
}

fn waits(policy: &Policy) -> Result<(), Invalid> {
    let of_rules = policy.rules.iter().flatten().map(|rule| ("rules.timeoutMs", rule.timeout_ms));
    let others = [
        ("stop.timeoutMs", policy.stop.as_ref().and_then(|stop| stop.timeout_ms)),
        ("approvals.timeoutMs", policy.approvals.as_ref().and_then(|approvals| approvals.timeout_ms)),
    ];
    match of_rules.chain(others).find(|(_, wait)| *wait > Some(MAX_WAIT_MS)) {
        Some((key, _)) => Err(Invalid::of(key, format!("at most {MAX_WAIT_MS}, which is a week"))),
        None => Ok(()),
    }
}

fn stop(stop: &StopOptions) -> Result<(), Invalid> {
    match stop.run.as_deref() {
        None if stop.files.is_empty() && stop.check.is_none() => Err(Invalid::of("stop", "give files, run or check")),
        Some([]) => Err(Invalid::of("stop.run", "it must start with a program")),
        Some([line]) if line.contains(' ') && !line.contains(['/', '\\']) => Err(Invalid::of(
            "stop.run",
            format!("no shell is used, so give each word by itself: {:?}", line.split(' ').collect::<Vec<_>>()),
        )),
        _ if stop.max_blocks > Some(MAX_STOP_BLOCKS) => Err(Invalid::of(
            "stop.maxBlocks",
            format!("at most {MAX_STOP_BLOCKS}, since the SDK overrides further blocks"),
        )),
        _ => Ok(()),
    }
}
