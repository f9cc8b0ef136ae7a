//! Numbers, durations, dates, strings and addresses as they are written.

use crate::Size;

pub const NANOS_PER_MILLI: u64 = 1_000_000;
pub const NANOS_PER_SECOND: u64 = 1_000_000_000;
pub const NANOS_PER_DAY: u64 = 86_400 * NANOS_PER_SECOND;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Integer(u64),
    Real(f64),
    /// A count of [`Clock::nanos_per_count`].
    Time(Clock, u64),
    Text(Box<[TextUnit]>, bool),
    Address(Address),
    /// `%X3` or `%B1` after a dot: the width in bits, and which part.
    Part(u8, u32),
    /// Already reported.
    Malformed,
}

/// A character of a string, or a code given as `$E9`, which no encoding touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextUnit {
    Char(char),
    Code(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClockKind {
    Duration,
    Date,
    TimeOfDay,
    DateAndTime,
}

/// A type that tells time. The long ones count nanoseconds in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    pub kind: ClockKind,
    pub long: bool,
}

impl Clock {
    /// The type of a literal that starts with `prefix`, in upper case.
    pub fn from_prefix(prefix: &str) -> Option<Clock> {
        let short = prefix.strip_prefix('L');
        let kind = match short.unwrap_or(prefix) {
            "T" | "TIME" => ClockKind::Duration,
            "D" | "DATE" => ClockKind::Date,
            "TOD" | "TIME_OF_DAY" => ClockKind::TimeOfDay,
            "DT" | "DATE_AND_TIME" => ClockKind::DateAndTime,
            _ => return None,
        };
        Some(Clock { kind, long: short.is_some() })
    }

    pub fn nanos_per_count(self) -> u64 {
        match self.kind {
            _ if self.long => 1,
            ClockKind::Duration | ClockKind::TimeOfDay => NANOS_PER_MILLI,
            ClockKind::Date | ClockKind::DateAndTime => NANOS_PER_SECOND,
        }
    }

    /// Reads what follows the `#`.
    pub fn parse(self, text: &str) -> Result<u64, String> {
        let text = text.replace('_', "").to_ascii_lowercase();
        if text.starts_with('-') {
            return Err("a time cannot be negative: subtract a positive one instead".into());
        }
        let (nanos, example) = match self.kind {
            ClockKind::Duration => (duration(text.trim_start_matches('+')), "T#1h2m3s500ms"),
            ClockKind::Date => (date(&text), "D#2024-02-29"),
            ClockKind::TimeOfDay => (time_of_day(&text), "TOD#23:59:30.5"),
            ClockKind::DateAndTime => (
                text.rsplit_once('-').and_then(|(day, time)| Some(date(day)? + time_of_day(time)?)),
                "DT#2024-02-29-23:59:30",
            ),
        };
        let nanos = nanos.ok_or_else(|| format!("write it like `{example}`"))?;
        let unit = u128::from(self.nanos_per_count());
        if self.kind == ClockKind::Duration && nanos > 0 && nanos < unit {
            return Err("TIME counts whole milliseconds: use LTIME".into());
        }
        let largest = if self.long { u64::MAX } else { u32::MAX.into() };
        u64::try_from(nanos / unit).ok().filter(|&count| count <= largest).ok_or_else(|| {
            "it is past the end of its type (49 days for TIME, the year 2106 for a date)".into()
        })
    }
}

pub const DURATION_UNITS: [(&str, u64); 7] = [
    ("d", NANOS_PER_DAY),
    ("h", 3_600 * NANOS_PER_SECOND),
    ("m", 60 * NANOS_PER_SECOND),
    ("s", NANOS_PER_SECOND),
    ("ms", NANOS_PER_MILLI),
    ("us", 1_000),
    ("ns", 1),
];

/// A decimal number times `unit`, exactly.
fn scaled(number: &str, unit: u64) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let parts = u128::from(fraction.parse::<u64>().ok()?) * u128::from(unit);
    Some(
        u128::from(whole.parse::<u64>().ok()?) * u128::from(unit) + parts / 10u128.pow(fraction.len() as u32),
    )
}

fn duration(mut text: &str) -> Option<u128> {
    let mut units = DURATION_UNITS.iter();
    let mut total = 0;
    loop {
        let (number, rest) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
        let (unit, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        total += scaled(number, units.find(|(name, _)| *name == unit)?.1)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

pub fn days_in_month(year: u32, month: u32) -> u32 {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn date(text: &str) -> Option<u128> {
    let parts: Vec<u32> = text.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [year @ 1970..=2600, month @ 1..=12, day] = parts[..] else { return None };
    let earlier_years = (1970..year).map(|year| 337 + days_in_month(year, 2));
    let days: u32 = earlier_years.chain((1..month).map(|month| days_in_month(year, month))).sum();
    (1..=days_in_month(year, month))
        .contains(&day)
        .then(|| u128::from(days + day - 1) * u128::from(NANOS_PER_DAY))
}

fn time_of_day(text: &str) -> Option<u128> {
    let parts: Vec<&str> = text.split(':').collect();
    if !(2..=3).contains(&parts.len()) {
        return None;
    }
    parts.iter().zip(DURATION_UNITS.windows(2)).try_fold(0, |total, (part, units)| {
        scaled(part, units[1].1).filter(|&nanos| nanos < units[0].1.into()).map(|nanos| total + nanos)
    })
}

/// Reads `1_000`, `16#FF` or `1.5e3`.
pub fn number(text: &str) -> Result<Literal, String> {
    let digits = if text.contains('_') { text.replace('_', "").into() } else { std::borrow::Cow::from(text) };
    let (base, digits) = match digits.split_once('#') {
        Some((base @ ("2" | "8" | "10" | "16"), digits)) => (base.parse().unwrap_or(10), digits),
        Some(_) => return Err("the base is 2, 8 or 16".into()),
        None if digits.contains(['.', 'e', 'E']) => {
            let real = digits.parse().map_err(|_| "write it like `1.5` or `2.0E-3`")?;
            return if f64::is_finite(real) {
                Ok(Literal::Real(real))
            } else {
                Err("it is too large for LREAL".into())
            };
        }
        None => (10, &*digits),
    };
    u64::from_str_radix(digits, base).map(Literal::Integer).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "it does not fit 64 bits".into(),
        _ if base == 10 && text.ends_with(['s', 'S', 'm', 'h']) => {
            format!("a duration is written `T#{text}`")
        }
        _ if text.starts_with("0x") => format!("hexadecimal is written `16#{}`", &text[2..]),
        _ => format!("it has a digit that base {base} lacks"),
    })
}

/// Reads what stands between the quotes.
pub fn text(content: &str, wide: bool) -> Result<Literal, String> {
    let mut units = Vec::new();
    let mut chars = content.chars();
    while let Some(c) = chars.next() {
        if c != '$' {
            units.push(TextUnit::Char(c));
            continue;
        }
        let width = if wide { 4 } else { 2 };
        let hex = chars.as_str().get(..width).filter(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()));
        if let Some(code) = hex.and_then(|hex| u16::from_str_radix(hex, 16).ok()) {
            units.push(TextUnit::Code(code));
            chars.nth(width - 1);
            continue;
        }
        units.push(TextUnit::Char(match chars.next().map(|c| c.to_ascii_uppercase()) {
            Some(c @ ('$' | '\'' | '"')) => c,
            Some('L' | 'N') => '\n',
            Some('P') => '\x0c',
            Some('R') => '\r',
            Some('T') => '\t',
            _ => return Err("`$` starts an escape: write `$$` for a dollar sign".into()),
        }));
    }
    Ok(Literal::Text(units.into(), wide))
}

/// The numbers that lead to a channel in a tree of modules, as in `%IW2.5.7`. Unused ones are `u16::MAX`.
pub type Channel = [u16; 6];

/// `%IX0.2` or `%MW10`. As in CODESYS, a word's number counts words and a bit's counts bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    /// 0, 1 or 2 for `%I`, `%Q` or `%M`.
    pub area: u8,
    /// Each channel is an area of its own.
    pub channel: Option<Channel>,
    /// `None` for `%I*`, which leaves the place open.
    pub byte: Option<u32>,
    pub bit: u8,
    pub width_in_bits: u8,
}

impl Address {
    pub fn size(self) -> Size {
        [Size::Bit, Size::Byte, Size::Word, Size::Double, Size::Long]
            [self.width_in_bits.ilog2().saturating_sub(2) as usize]
    }
}

/// Reads what follows the `%`.
pub fn address(text: &str) -> Result<Literal, String> {
    let text = text.to_ascii_uppercase();
    let malformed = || "write it like `%IX0.2`, `%QW4` or `%MD10`".to_string();
    let numbers = |place: &str| {
        let numbers: Result<Vec<u16>, _> = place.split('.').map(str::parse).collect();
        numbers.map_err(|_| malformed() + ", with numbers up to 65535")
    };
    // Some targets of CODESYS 2.3 write `R` for a REAL.
    let width_of = |text: &str| Some([1, 8, 16, 32, 32, 64]["XBWDRL".find(text.chars().next()?)?]);
    let Some(area) = text.chars().next().and_then(|area| "IQM".find(area)) else {
        return match (width_of(&text).ok_or_else(malformed)?, &numbers(&text[1..])?[..]) {
            (1, &[byte, bit @ 0..8]) => Ok(Literal::Part(1, u32::from(byte) * 8 + u32::from(bit))),
            (width, &[index]) => Ok(Literal::Part(width, index.into())),
            _ => Err(malformed()),
        };
    };
    let (width_in_bits, place) = width_of(&text[1..]).map_or((1, &text[1..]), |width| (width, &text[2..]));
    let mut address = Address { area: area as u8, channel: None, byte: None, bit: 0, width_in_bits };
    if place != "*" {
        let numbers = numbers(place)?;
        let (modules, bit) = match (&numbers[..], width_in_bits) {
            (&[byte, bit @ 0..16], 1) => (&[][..], u32::from(byte) * 8 + u32::from(bit)),
            (&[number], _) => (&[][..], u32::from(number) * u32::from(width_in_bits)),
            (&[_, _, .., bit @ 0..64], 1) => (&numbers[..numbers.len() - 1], bit.into()),
            (_, 1) => return Err(malformed()),
            (modules, _) => (modules, 0),
        };
        if !modules.is_empty() {
            let channel = address.channel.insert([u16::MAX; _]);
            channel.get_mut(..modules.len()).ok_or("it has too many levels")?.copy_from_slice(modules);
        }
        (address.byte, address.bit) = (Some(bit / 8), (bit % 8) as u8);
    }
    Ok(Literal::Address(address))
}
