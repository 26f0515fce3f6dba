//! `$name` and `${…}`.

use super::cursor::Parser;
use super::parts::{self, Quoting};
use super::zsh;
use crate::shell::is_name_byte;
use crate::shell::syntax::*;

fn is_special(byte: u8) -> bool {
    matches!(byte, b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
}

/// The parameter after a `$`, where `$10` is `$1` and a zero.
pub fn bare_parameter(parser: &mut Parser<'_>) -> Option<Parameter> {
    let name = match parser.peek()? {
        digit @ b'0'..=b'9' => {
            parser.at += 1;
            char::from(digit).into()
        }
        _ => parameter_name(parser)?,
    };
    let mut parameter = Parameter { name, ..Parameter::default() };
    if parser.is_zsh {
        zsh::after_bare_name(parser, &mut parameter);
    }
    Some(parameter)
}

fn parameter_name(parser: &mut Parser<'_>) -> Option<String> {
    match parser.peek()? {
        byte if is_special(byte) => parser.raw_char().map(String::from),
        byte if is_name_byte(byte) => Some(parser.take_while(is_name_byte)),
        _ => None,
    }
}

/// The rest of `${…}`, after the brace.
pub fn braced_parameter(parser: &mut Parser<'_>, quoting: Quoting) -> Parsed<Parameter> {
    let flags = if parser.is_zsh { zsh::flags(parser)? } else { String::new() };
    let names_another = parser.peek_second().is_some_and(|byte| is_name_byte(byte) || b"@*#".contains(&byte));
    let length = names_another && parser.eat("#");
    let indirect = flags.contains('P') || (names_another && !length && parser.eat("!"));
    let mut nested = Vec::new();
    let name = if parser.is_zsh && ["${", "$(", "\""].iter().any(|opener| parser.sees(opener)) {
        parts::piece(parser, &mut nested, Quoting::None)?;
        String::new()
    } else {
        parameter_name(parser).ok_or_else(|| parser.error(SyntaxFault::BadSubstitution))?
    };
    let mut subscript = parser.eat("[").then(Vec::new);
    if let Some(subscript) = &mut subscript {
        parts::balanced(parser, subscript, "[", "]", Quoting::Loose)?;
    }
    let operator = if parser.sees("}") { None } else { Some(operator(parser, quoting)?) };
    parser.expect("}")?;
    Ok(Parameter { name, subscript, length, indirect, operator, flags, nested })
}

fn operator(parser: &mut Parser<'_>, quoting: Quoting) -> Parsed<Operator> {
    let or_empty = parser.eat(":");
    let tests = [("-", IfUnset::Use), ("=", IfUnset::Assign), ("?", IfUnset::Fail), ("+", IfUnset::Nothing)];
    if let Some((_, then)) = tests.into_iter().find(|(sign, _)| parser.eat(sign)) {
        let quoting = if quoting == Quoting::None { Quoting::None } else { Quoting::Loose };
        return Ok(Operator::Unset { then, or_empty, word: parts::parts_until(parser, b"}", quoting)? });
    }
    if or_empty && parser.is_zsh && parser.peek().is_some_and(|next| next.is_ascii_alphabetic()) {
        return zsh::braced_modifiers(parser, quoting);
    }
    if or_empty {
        return Ok(Operator::Slice(parts::parts_until(parser, b"}", Quoting::Loose)?));
    }
    let Some(sign) = ["#", "%", "^", ",", "/", "@", "*"].into_iter().find(|sign| parser.eat(sign)) else {
        return Err(parser.error(SyntaxFault::BadSubstitution));
    };
    let doubled = parser.eat(sign);
    // A pattern is read as if unquoted, even inside double quotes.
    Ok(match sign {
        "#" | "%" => Operator::Trim {
            from_end: sign == "%",
            longest: doubled,
            pattern: parts::parts_until(parser, b"}", Quoting::None)?,
        },
        "^" | "," => Operator::Case {
            upper: sign == "^",
            all: doubled,
            pattern: parts::parts_until(parser, b"}", Quoting::None)?,
        },
        "/" => replacement(parser, doubled)?,
        _ => {
            parser.take_while(|byte| byte.is_ascii_alphabetic());
            Operator::Transform
        }
    })
}

fn replacement(parser: &mut Parser<'_>, all: bool) -> Parsed<Operator> {
    let which = if all {
        Occurrence::All
    } else if parser.eat("#") {
        Occurrence::Prefix
    } else if parser.eat("%") {
        Occurrence::Suffix
    } else {
        Occurrence::First
    };
    let pattern = parts::parts_until(parser, b"/}", Quoting::None)?;
    parser.eat("/");
    Ok(Operator::Replace { which, pattern, replacement: parts::parts_until(parser, b"}", Quoting::None)? })
}
