//! Connections to hosts.

use super::{Breach, Case};
use crate::model::effect::{Action, Effect};
use crate::model::hosts;
use crate::model::rule::Rule;
use crate::policy::Gate;

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let Action::Connect(host) = &effect.action else { return None };
    let Gate { allow, deny } = &case.policy.hosts;
    let Some(host) = host else {
        let is_restricted = allow.is_some() || !deny.patterns().is_empty();
        return (is_restricted && !effect.setting.established).then(|| Rule::NetworkUnknown.into());
    };
    let rule = match allow {
        _ if deny.matches(host) => Rule::NetworkDenied,
        Some(allow) if allow.names_exactly(host) => return None,
        Some(allow) if !allow.matches(host) => Rule::NetworkUnlisted,
        _ if hosts::is_metadata(host) => Rule::NetworkMetadata,
        _ => return None,
    };
    Some(Breach::of(rule, host))
}
