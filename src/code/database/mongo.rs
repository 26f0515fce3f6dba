//! Calls in the MongoDB shell.

use super::Loss;
use crate::code::Language;
use crate::code::program::token::Bracket::{Curly, Round};
use crate::code::program::token::Token::{self, End, Group, Operator, Word};
use crate::code::program::token::tokenize;

pub fn losses(text: &str) -> Vec<Loss> {
    let (tokens, complete) = tokenize(Language::JavaScript, text, 0);
    // What is nested too deeply to read may be anything.
    let mut found = if complete { Vec::new() } else { vec![Loss::Drop] };
    search(&tokens, &mut found);
    found
}

fn search(mut tokens: &[Token], found: &mut Vec<Loss>) {
    while let Some(first) = tokens.split_off_first() {
        match (first, tokens) {
            (Operator("."), [Word(method), Group(Round, arguments), ..]) => found.extend(loss(method, arguments)),
            (Group(_, inner), _) => search(inner, found),
            _ => {}
        }
    }
}

fn loss(method: &str, arguments: &[Token]) -> Option<Loss> {
    let first_key = match arguments.first() {
        Some(Group(Curly, fields)) => fields.iter().find(|token| **token != End),
        other => other,
    };
    match (method, first_key) {
        ("drop" | "dropDatabase" | "dropCollection" | "dropIndexes" | "dropAllUsers", _) => Some(Loss::Drop),
        ("runCommand" | "adminCommand", Some(Word("drop" | "dropDatabase"))) => Some(Loss::Drop),
        ("deleteMany" | "remove", None) => Some(Loss::DeleteAll),
        ("updateMany", None) => Some(Loss::UpdateAll),
        ("update", None) if sets_multi(arguments) => Some(Loss::UpdateAll),
        _ => None,
    }
}

fn sets_multi(arguments: &[Token]) -> bool {
    let multi = [Word("multi"), Operator(":"), Word("true")];
    matches!(arguments.last(), Some(Group(Curly, options)) if options.windows(3).any(|option| option == multi))
}
