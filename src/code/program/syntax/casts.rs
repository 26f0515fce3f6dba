//! TypeScript's older casts, `<Type>value`, which the grammar that knows JSX takes for elements.

use crate::support::text::run;

const MAX_TYPE_BYTES: usize = 200;

/// `source` with blanks in the place of each cast.
pub fn without_casts(source: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(source.len()), source);
    while let Some((before, from_bracket)) = rest.find('<').and_then(|at| rest.split_at_checked(at)) {
        kept.push_str(before);
        let cast = cast_length(from_bracket).filter(|_| expects_value(before));
        kept.push_str(&cast.map_or("<".into(), |length| " ".repeat(length)));
        rest = from_bracket.get(cast.unwrap_or(1)..).unwrap_or_default();
    }
    kept + rest
}

/// Anywhere else, a `<` compares or starts the arguments of a type. Nothing stands before the second of two casts.
fn expects_value(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with(['=', '(', '[', '{', ',', ':', ';', '?', '&', '|', '!', '+', '>'])
        || ["return", "await", "of", "..."].iter().any(|word| before.ends_with(word))
        || before.is_empty()
}

fn cast_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let closes = |(at, byte): (usize, u8)| {
        let is_arrow = text.as_bytes().get(at.wrapping_sub(1)) == Some(&b'=');
        depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>' && !is_arrow);
        depth == 0
    };
    let line = run(text, MAX_TYPE_BYTES, |byte| byte != b'\n');
    line.bytes().enumerate().position(closes).map(|last| last + 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_casts_are_blanked() {
        let source = "f(<Map<A, B>>m, <() => void>g); let x: Set<A> = <A><any>y; if (a < b && c > d) return <T[]>z";
        let wanted = "f(           m,             g); let x: Set<A> =         y; if (a < b && c > d) return      z";
        assert_eq!(super::without_casts(source), wanted);
    }
}
