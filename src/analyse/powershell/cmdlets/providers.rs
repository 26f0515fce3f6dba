//! The drives that are no disks: the environment, the registry and PowerShell's own.

use super::Invocation;
use crate::analyse::powershell::conditions::PsComparison;
use crate::analyse::powershell::variables;
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::windows;
use crate::model::effect::Action;
use crate::model::text::Text;

/// A path on one of those drives, by its name there.
pub enum DriveItem {
    Environment(Text),
    Registry(Text),
    /// A variable, function or alias, as it follows a `$`.
    Session(String),
    Certificate,
}

impl DriveItem {
    pub fn at(path: &Text) -> Option<Self> {
        let (drive, name) = path.split_once(':')?;
        let (drive, name) = (drive.rsplit('\\').next()?.to_lowercase(), name.trim_start_matches([':', '\\', '/']));
        Some(match &*drive {
            "env" | "environment" => Self::Environment(path.with(name)),
            "registry" => Self::Registry(path.with(name)),
            "hklm" | "hkcu" | "hkcr" | "hku" => Self::Registry(path.with(format!(r"{drive}\{name}"))),
            "variable" | "function" | "alias" => Self::Session(format!("{drive}:{}", name.to_lowercase())),
            "cert" | "wsman" | "iis" => Self::Certificate,
            _ => return None,
        })
    }

    pub fn read(self, invocation: &mut Invocation<'_, '_>) -> PsValue {
        let span = invocation.span;
        match self {
            Self::Environment(name) if name.is_empty() || name.contains(['*', '?']) => {
                let all = invocation.walker.trace.source(Action::Environment, span);
                let wanted = PsComparison { property: String::new(), operator: "like".into(), values: vec![name] };
                PsValue::Object(PsClass::Variables, wanted.passing_variables(invocation.walker, all))
            }
            Self::Environment(name) => windows::variable(invocation.walker, &name, span).into(),
            Self::Registry(key) => {
                let value = invocation.texts("name").into_iter().flat_map(|name| ["/v".into(), name]);
                invocation.act_as("reg query", std::iter::once(key).chain(value).collect(), None).into()
            }
            Self::Session(name) => variables::get(invocation.walker, &name, span),
            Self::Certificate => PsValue::unknown(),
        }
    }

    /// Gives it a value, or with `None` removes it.
    pub fn write(self, invocation: &mut Invocation<'_, '_>, value: Option<PsValue>) {
        let verb = if value.is_some() { "reg add" } else { "reg delete" };
        let value = value.unwrap_or_else(PsValue::null);
        match self {
            Self::Environment(name) => windows::set_variable(invocation.walker, &name, value.string()),
            Self::Registry(key) => _ = invocation.act_as(verb, vec![key], None),
            Self::Session(name) => variables::set(invocation.walker, &name, value, invocation.span),
            Self::Certificate => _ = invocation.act_as("certutil -delstore", Vec::new(), None),
        }
    }
}
