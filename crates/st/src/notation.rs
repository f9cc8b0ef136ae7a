//! Values as text, as `TO_STRING` writes them and `STRING_TO_INT` and its like read them.

use std::fmt::Write;

use crate::syntax::literal::{
    self, Clock, ClockKind, DURATION_UNITS, Literal, NANOS_PER_DAY, NANOS_PER_MILLI, NANOS_PER_SECOND,
    days_in_month,
};

/// No value's text is longer.
pub const LONGEST: u32 = 47;

/// A STRING is in Windows-1252, as in CODESYS. A character outside it takes its bytes in UTF-8.
pub fn encode(text: &str, wide: bool) -> Vec<u8> {
    if wide {
        return text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    }
    match encoding_rs::WINDOWS_1252.encode(&text.replace(char::REPLACEMENT_CHARACTER, "?")) {
        (bytes, _, false) => bytes.into(),
        _ => text.into(),
    }
}

/// Reads up to the closing zero.
pub fn decode(bytes: &[u8], wide: bool) -> String {
    if wide {
        let units = bytes
            .chunks_exact(2)
            .map(|pair| u16::from_le_bytes([pair[0], pair[1]]))
            .take_while(|&unit| unit != 0);
        return char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
    }
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    str::from_utf8(bytes)
        .map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into(), String::from)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Bool,
    Signed,
    Unsigned,
    Single,
    Double,
    Clock(Clock),
}

impl Notation {
    fn all() -> impl Iterator<Item = Notation> {
        let kinds = [ClockKind::Duration, ClockKind::Date, ClockKind::TimeOfDay, ClockKind::DateAndTime];
        let clocks = kinds
            .into_iter()
            .flat_map(|kind| [false, true].map(|long| Notation::Clock(Clock { kind, long })));
        [Notation::Signed, Notation::Bool, Notation::Unsigned, Notation::Single, Notation::Double]
            .into_iter()
            .chain(clocks)
    }

    /// How generated code names it.
    pub fn code(self) -> u32 {
        Notation::all().position(|known| known == self).unwrap_or(0) as u32
    }

    pub fn from_code(code: u32) -> Notation {
        Notation::all().nth(code as usize).unwrap_or(Notation::Signed)
    }

    pub fn write(self, out: &mut String, integer: i64, real: f64) -> std::fmt::Result {
        match self {
            Notation::Bool => out.write_str(if integer == 0 { "FALSE" } else { "TRUE" }),
            Notation::Signed => write!(out, "{integer}"),
            Notation::Unsigned => write!(out, "{}", integer as u64),
            Notation::Single => write!(out, "{:?}", real as f32),
            Notation::Double => write!(out, "{real:?}"),
            Notation::Clock(clock) => write_clock(out, clock, integer as u64 * clock.nanos_per_count()),
        }
    }

    /// Text that is no literal gives 0. What follows a number is ignored.
    pub fn parse_integer(self, text: &str) -> i64 {
        let text = text.trim();
        match self {
            Notation::Bool => i64::from(text.eq_ignore_ascii_case("TRUE") || text == "1"),
            Notation::Clock(clock) => {
                clock.parse(text.split_once('#').map_or(text, |(_, value)| value)).unwrap_or(0) as i64
            }
            _ => {
                let text = without_type(text);
                let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
                let based = digits.split_once('#').and_then(|(base, digits)| {
                    Some((base.parse().ok().filter(|base| matches!(base, 2 | 8 | 16))?, digits))
                });
                let (base, digits) = based.unwrap_or((10, digits));
                let digits = digits.chars().filter(|&c| c != '_').map_while(|c| c.to_digit(base));
                let size =
                    digits.fold(0i64, |sum, digit| sum.wrapping_mul(base.into()).wrapping_add(digit.into()));
                if text.starts_with('-') { size.wrapping_neg() } else { size }
            }
        }
    }

    pub fn parse_real(self, text: &str) -> f64 {
        let text = without_type(text.trim());
        if let Ok(Literal::Integer(whole)) = literal::number(text) {
            return whole as f64;
        }
        let end = text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(text.len());
        let parse = |end: usize| {
            if self == Notation::Single {
                text[..end].parse::<f32>().map(f64::from)
            } else {
                text[..end].parse()
            }
        };
        (1..=end).rev().find_map(|end| parse(end).ok()).unwrap_or(0.0)
    }
}

/// `INT#5` without `INT#`.
fn without_type(text: &str) -> &str {
    text.split_once('#')
        .filter(|(prefix, _)| prefix.chars().all(char::is_alphabetic))
        .map_or(text, |(_, value)| value)
}

fn write_clock(out: &mut String, Clock { kind, long }: Clock, nanos: u64) -> std::fmt::Result {
    let prefix = match (kind, long) {
        (ClockKind::Duration, true) => "TIME",
        (ClockKind::Duration, _) => "T",
        (ClockKind::Date, _) => "D",
        (ClockKind::TimeOfDay, _) => "TOD",
        (ClockKind::DateAndTime, _) => "DT",
    };
    write!(out, "{}{prefix}#", if long { "L" } else { "" })?;
    match kind {
        ClockKind::Duration if nanos == 0 => out.write_str(if long { "0ns" } else { "0ms" }),
        ClockKind::Duration => {
            let mut rest = nanos;
            for (unit, size) in DURATION_UNITS {
                if rest >= size {
                    write!(out, "{}{unit}", rest / size)?;
                }
                rest %= size;
            }
            Ok(())
        }
        ClockKind::Date => write_date(out, nanos),
        ClockKind::TimeOfDay => write_time_of_day(out, nanos, long),
        ClockKind::DateAndTime => {
            write_date(out, nanos)?;
            out.push('-');
            write_time_of_day(out, nanos, long)
        }
    }
}

fn write_date(out: &mut String, nanos: u64) -> std::fmt::Result {
    let (mut year, mut month, mut day) = (1970, 1, (nanos / NANOS_PER_DAY) as u32);
    while day >= days_in_month(year, month) {
        day -= days_in_month(year, month);
        (year, month) = (year + month / 12, month % 12 + 1);
    }
    write!(out, "{year}-{month:02}-{:02}", day + 1)
}

fn write_time_of_day(out: &mut String, nanos: u64, long: bool) -> std::fmt::Result {
    let (seconds, fraction) = (nanos % NANOS_PER_DAY / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND);
    write!(out, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    match fraction {
        0 => Ok(()),
        _ if long => write!(out, ".{fraction:09}"),
        _ => write!(out, ".{:03}", fraction / NANOS_PER_MILLI),
    }
}
