//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

use std::iter::Peekable;
use std::str::Chars;

pub fn unescape(text: &str) -> String {
    unescape_with(text, escape)
}

/// `echo -e` and `printf %b` put a zero before the three digits of an octal number.
pub fn unescape_as_echo(text: &str) -> String {
    unescape_with(text, |chars| if chars.peek() == Some(&'0') { number(chars, 8, 4) } else { escape(chars) })
}

fn unescape_with(text: &str, escape: impl Fn(&mut Peekable<Chars<'_>>) -> Option<char>) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(next) = chars.next() {
        let decoded = if next == '\\' { escape(&mut chars) } else { Some(next) };
        // A NUL separates items, as a line end does; kept, it would read as unknown text.
        plain.push(decoded.map_or('\\', |decoded| if decoded == '\0' && next == '\\' { '\n' } else { decoded }));
    }
    plain
}

/// The character that the text after a backslash stands for; `None` if the backslash stands for itself.
fn escape(chars: &mut Peekable<Chars<'_>>) -> Option<char> {
    if chars.peek()?.is_digit(8) {
        return number(chars, 8, 3);
    }
    Some(match chars.next_if(|next| "abeEfnrtvxuU\\'\"?".contains(*next))? {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'x' => number(chars, 16, 2)?,
        'u' => number(chars, 16, 4)?,
        'U' => number(chars, 16, 8)?,
        itself => itself,
    })
}

fn number(chars: &mut Peekable<Chars<'_>>, radix: u32, most_digits: usize) -> Option<char> {
    let digits = std::iter::from_fn(|| chars.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
    char::from_u32(digits.take(most_digits).reduce(|value, digit| value * radix + digit)?)
}
