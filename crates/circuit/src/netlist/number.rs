//! Numbers as SPICE writes them: `4.7k`, `4k7`, `10uF`, `1Meg`.

/// The replacement character is what the `µ` of LTspice's Windows-1252 files decodes to.
const SCALES: [(&str, i32); 14] = [
    ("meg", 6),
    ("t", 12),
    ("g", 9),
    ("k", 3),
    ("m", -3),
    ("u", -6),
    ("µ", -6),
    ("μ", -6),
    ("\u{fffd}", -6),
    ("n", -9),
    ("p", -12),
    ("f", -15),
    ("r", 0),
    ("v", 0),
];

fn without_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|parts| parts.0.eq_ignore_ascii_case(prefix))
        .map(|parts| parts.1)
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

/// The unsigned number that `text` starts with, and what follows its unit.
pub fn split_number(text: &str) -> Option<(f64, &str)> {
    let (digits, mut rest) = leading(text, |c| c.is_ascii_digit() || c == '.');
    let (mut exponent, mut decimals, mut factor) = (0, "", 1.0);
    if let Some(signed) = without_prefix(rest, "e") {
        let (power, after) =
            leading(signed.strip_prefix(['+', '-']).unwrap_or(signed), |c| c.is_ascii_digit());
        if !power.is_empty() {
            exponent = signed[..signed.len() - after.len()].parse::<i16>().ok()?.into();
            rest = after;
        }
    }
    if let Some(after) = without_prefix(rest, "mil") {
        (factor, rest) = (25.4e-6, after);
    } else if let Some((after, power)) =
        SCALES.iter().find_map(|(name, power)| Some((without_prefix(rest, name)?, power)))
    {
        let is_whole = !digits.contains('.') && exponent == 0;
        (decimals, rest) = leading(after, |c| is_whole && c.is_ascii_digit());
        exponent += power;
    }
    // Scaling in the text keeps `10u` the same double as `1e-5`.
    let point = if decimals.is_empty() { "" } else { "." };
    let value: f64 =
        format!("{digits}{point}{decimals}e{exponent}").parse().ok().filter(|_| !digits.is_empty())?;
    Some((value * factor, leading(rest, |c| c.is_alphabetic() || c == '\u{fffd}').1))
}

pub fn number(text: &str) -> Option<f64> {
    let (value, rest) = split_number(text.strip_prefix(['+', '-']).unwrap_or(text))?;
    rest.is_empty().then_some(if text.starts_with('-') { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn suffixes_scale_and_units_are_ignored() {
        let cases =
            [("1Meg", 1e6), ("1M", 1e-3), ("10uF", 1e-5), ("4k7", 4700.0), ("2R2", 2.2), ("-.5e-3k", -0.5)];
        for (text, value) in
            cases.into_iter().chain([("1F", 1e-15), ("47µ", 47e-6), ("5V", 5.0), ("1mil", 25.4e-6)])
        {
            assert_eq!(number(text), Some(value), "{text}");
        }
        assert_eq!(["k", "1.2.3", "1.5k5", "", "1N4148x5", "1+2"].map(number), [None; 6]);
    }
}
