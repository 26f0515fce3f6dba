//! awk's values, and what is done with them that needs no state.

use crate::filters::{SHORTEST_WORD, VEIL};

/// The widest that `printf` pads.
const MAX_WIDTH: usize = 256;

#[derive(Clone, Debug)]
pub enum AwkValue {
    Number(f64),
    String(String),
    /// Read from the input, or never set: a number where it looks like one.
    Input(String),
}

impl Default for AwkValue {
    fn default() -> Self {
        Self::Input(String::new())
    }
}

impl From<bool> for AwkValue {
    fn from(holds: bool) -> Self {
        Self::Number(f64::from(u8::from(holds)))
    }
}

impl From<usize> for AwkValue {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl AwkValue {
    pub fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::String(text) | Self::Input(text) => text.clone(),
        }
    }

    pub fn number(&self) -> f64 {
        self.as_number().or_else(|| self.text().trim().parse().ok()).unwrap_or(0.0)
    }

    pub fn holds(&self) -> bool {
        self.as_number().map_or_else(|| !self.text().is_empty(), |number| number != 0.0)
    }

    fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Input(text) if text.is_empty() => Some(0.0),
            Self::Input(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            Self::String(_) => None,
        }
    }

    /// `None` where the outcome would tell something of a secret.
    pub fn combine(&self, operator: &str, other: &Self) -> Option<Self> {
        let (left, right) = (self.text(), other.text());
        let is_veiled = left.contains(VEIL) || right.contains(VEIL);
        let order = match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => left.total_cmp(&right),
            _ => left.cmp(&right),
        };
        Some(match operator {
            "" => Self::String(left + &right),
            "==" | "!=" if is_veiled && left.len() == right.len() && left.len() < SHORTEST_WORD => return None,
            "==" => order.is_eq().into(),
            "!=" => order.is_ne().into(),
            _ if is_veiled => return None,
            "<" => order.is_lt().into(),
            ">" => order.is_gt().into(),
            "<=" => order.is_le().into(),
            ">=" => order.is_ge().into(),
            "+" => Self::Number(self.number() + other.number()),
            "-" => Self::Number(self.number() - other.number()),
            "*" => Self::Number(self.number() * other.number()),
            "/" => Self::Number(self.number() / other.number()),
            "%" => Self::Number(self.number() % other.number()),
            _ => return None,
        })
    }
}

/// `printf`, whose format is the first value.
pub fn format(values: &[AwkValue]) -> Option<String> {
    let (template, mut values) = (values.first()?.text(), values.iter().skip(1));
    let (mut output, mut rest) = (String::new(), template.as_str());
    while let Some((before, directive)) = rest.split_once('%') {
        output.push_str(before);
        let (size, after) =
            directive.split_at(directive.find(|next: char| !next.is_ascii_digit() && !"-.".contains(next))?);
        let (width, precision) = size.split_once('.').unwrap_or((size, ""));
        let text = match after.chars().next()? {
            '%' => "%".to_owned(),
            's' => values.next()?.text().chars().take(precision.parse().unwrap_or(usize::MAX)).collect(),
            'd' | 'i' => values.next()?.combine("+", &AwkValue::default())?.number().trunc().to_string(),
            _ => return None,
        };
        let columns = width.trim_start_matches('-').parse().unwrap_or(0).min(MAX_WIDTH);
        output += &if width.starts_with('-') { format!("{text:<columns$}") } else { format!("{text:>columns$}") };
        rest = after.get(1..)?;
    }
    Some(output + rest)
}
