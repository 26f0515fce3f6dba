//! `$name` and `${…}`.

use super::cursor::{Parsed, Parser};
use super::syntax::{IfUnset, Occurrence, Operator, Parameter, SyntaxFault};
use super::words::Quoting;
use super::zsh;

fn is_special(byte: u8) -> bool {
    matches!(byte, b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
}

impl Parser<'_> {
    /// The parameter after a `$`, where `$10` is `$1` and a zero.
    pub fn bare_parameter(&mut self) -> Option<Parameter> {
        let name = match self.peek()? {
            digit @ b'0'..=b'9' => {
                self.at += 1;
                char::from(digit).into()
            }
            _ => self.parameter_name()?,
        };
        let mut parameter = Parameter { name, ..Parameter::default() };
        if self.is_zsh {
            zsh::after_bare_name(self, &mut parameter);
        }
        Some(parameter)
    }

    fn parameter_name(&mut self) -> Option<String> {
        match self.peek()? {
            byte if is_special(byte) => self.raw_char().map(String::from),
            byte if super::is_name_byte(byte) => Some(self.take_while(super::is_name_byte)),
            _ => None,
        }
    }

    /// The rest of `${…}`, after the brace.
    pub fn braced_parameter(&mut self, quoting: Quoting) -> Parsed<Parameter> {
        let flags = if self.is_zsh { zsh::flags(self)? } else { String::new() };
        let names_another = self.peek_second().is_some_and(|byte| super::is_name_byte(byte) || b"@*#".contains(&byte));
        let length = names_another && self.eat("#");
        let indirect = flags.contains('P') || (names_another && !length && self.eat("!"));
        let mut nested = Vec::new();
        let name = if self.is_zsh && ["${", "$(", "\""].iter().any(|opener| self.sees(opener)) {
            self.piece(&mut nested, Quoting::None)?;
            String::new()
        } else {
            self.parameter_name().ok_or_else(|| self.error(SyntaxFault::BadSubstitution))?
        };
        let mut subscript = self.eat("[").then(Vec::new);
        if let Some(subscript) = &mut subscript {
            self.balanced(subscript, "[", "]", Quoting::Loose)?;
        }
        let operator = if self.sees("}") { None } else { Some(self.operator(quoting)?) };
        self.expect("}")?;
        Ok(Parameter { name, subscript, length, indirect, operator, flags, nested })
    }

    fn operator(&mut self, quoting: Quoting) -> Parsed<Operator> {
        let or_empty = self.eat(":");
        let tests = [("-", IfUnset::Use), ("=", IfUnset::Assign), ("?", IfUnset::Fail), ("+", IfUnset::Nothing)];
        if let Some((_, then)) = tests.into_iter().find(|(sign, _)| self.eat(sign)) {
            let quoting = if quoting == Quoting::None { Quoting::None } else { Quoting::Loose };
            return Ok(Operator::Unset { then, or_empty, word: self.parts_until(b"}", quoting)? });
        }
        if or_empty && self.is_zsh && self.peek().is_some_and(|next| next.is_ascii_alphabetic()) {
            return zsh::braced_modifiers(self, quoting);
        }
        if or_empty {
            return Ok(Operator::Slice(self.parts_until(b"}", Quoting::Loose)?));
        }
        let Some(sign) = ["#", "%", "^", ",", "/", "@", "*"].into_iter().find(|sign| self.eat(sign)) else {
            return Err(self.error(SyntaxFault::BadSubstitution));
        };
        let doubled = self.eat(sign);
        // A pattern is read as if unquoted, even inside double quotes.
        Ok(match sign {
            "#" | "%" => Operator::Trim {
                from_end: sign == "%",
                longest: doubled,
                pattern: self.parts_until(b"}", Quoting::None)?,
            },
            "^" | "," => {
                Operator::Case { upper: sign == "^", all: doubled, pattern: self.parts_until(b"}", Quoting::None)? }
            }
            "/" => self.replacement(doubled)?,
            _ => {
                self.take_while(|byte| byte.is_ascii_alphabetic());
                Operator::Transform
            }
        })
    }

    fn replacement(&mut self, all: bool) -> Parsed<Operator> {
        let which = if all {
            Occurrence::All
        } else if self.eat("#") {
            Occurrence::Prefix
        } else if self.eat("%") {
            Occurrence::Suffix
        } else {
            Occurrence::First
        };
        let pattern = self.parts_until(b"/}", Quoting::None)?;
        self.eat("/");
        Ok(Operator::Replace { which, pattern, replacement: self.parts_until(b"}", Quoting::None)? })
    }
}
