//! CSV as spreadsheets save it: any of three separators, title rows, and numbers in either notation.

use std::ops::Range;

/// A row with something in it. `place` is its bytes in the text.
pub(super) struct Row {
    pub cells: Vec<String>,
    pub place: Range<usize>,
}

pub(super) struct Sheet {
    /// From the header on.
    pub rows: Vec<Row>,
    separator: u8,
}

impl Sheet {
    /// The header is the first row with the best `score`, under the separator that gives the best.
    pub fn read(text: &str, score: impl Fn(&[String]) -> usize) -> Sheet {
        /// Titles and notes above the header take no more rows than this.
        const SEARCHED_ROWS: usize = 100;
        let headers = [b',', b';', b'\t'].into_iter().flat_map(|separator| {
            let scores = rows(text, separator).take(SEARCHED_ROWS).map(|row| score(&row.cells));
            scores.enumerate().map(move |(above, score)| (std::cmp::Reverse(score), above, separator))
        });
        let (_, above, separator) = headers.min().unwrap_or((Default::default(), 0, b','));
        Sheet { rows: rows(text, separator).skip(above).collect(), separator }
    }

    /// The decimal mark, if `numbers` or the separator leave no doubt of it.
    pub fn decimal_mark<'a>(&self, numbers: impl Iterator<Item = &'a str>) -> Option<char> {
        let mut marks = numbers.filter_map(|cell| Number::split(cell)?.sure_mark());
        match marks.next() {
            Some(first) => marks.all(|mark| mark == first).then_some(first),
            None => (self.separator == b',').then_some('.'),
        }
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    // Text in memory, read flexibly, cannot fail.
    reader.from_reader(text.as_bytes()).into_records().flatten().filter_map(|record| {
        let from = text.floor_char_boundary(record.position()?.byte() as usize);
        let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
        let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let cells: Vec<String> = record.iter().map(|cell| plain(cell).to_owned()).collect();
        let is_blank = cells.iter().all(String::is_empty)
            || cells[0].starts_with('#') && cells[1..].iter().all(String::is_empty);
        (!is_blank).then_some(Row { cells, place: start..end })
    })
}

/// Without padding, or the marks that make a spreadsheet keep a cell as text.
fn plain(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    let unquoted = |opening| cell.strip_prefix(opening)?.strip_suffix('"');
    unquoted("=\"").or(unquoted("\"")).or(cell.strip_prefix('\'')).unwrap_or(cell).trim()
}

/// A cell that holds a number: `1.234,5 rpm`.
pub(super) struct Number<'a> {
    /// Digits, points and commas.
    digits: String,
    exponent: &'a str,
    pub unit: &'a str,
}

impl<'a> Number<'a> {
    pub fn split(cell: &'a str) -> Option<Number<'a>> {
        let is_grouping = |c: char| c.is_whitespace() || matches!(c, '\'' | '’');
        let end = cell.find(|c: char| !(c.is_ascii_digit() || ".,+-".contains(c) || is_grouping(c)));
        let (number, rest) = cell.split_at(end.unwrap_or(cell.len()));
        let mut groups = number.trim_end().split(is_grouping).skip(1);
        if !number.contains(|c: char| c.is_ascii_digit()) || groups.any(|group| leading_digits(group) != 3) {
            return None;
        }
        let power = rest.strip_prefix(['e', 'E']).map(|power| power.trim_start_matches(['+', '-']));
        let after = power
            .filter(|power| leading_digits(power) > 0)
            .map_or(rest, |power| &power[leading_digits(power)..]);
        let digits = number.replace(is_grouping, "");
        Some(Number { digits, exponent: &rest[..rest.len() - after.len()], unit: after.trim() })
    }

    /// The decimal mark that this number can only have been written with.
    fn sure_mark(&self) -> Option<char> {
        match ['.', ','].map(|mark| self.read_with(mark)) {
            [Some(_), None] => Some('.'),
            [None, Some(_)] => Some(','),
            _ => None,
        }
    }

    fn read_with(&self, mark: char) -> Option<f64> {
        let other = if mark == '.' { ',' } else { '.' };
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((&self.digits, ""));
        if let Some((first, groups)) = whole.split_once(other) {
            let is_grouped = groups.split(other).all(|group| group.len() == 3) && self.exponent.is_empty();
            (is_grouped && (1..=3).contains(&first.len()) && !first.starts_with('0')).then_some(())?;
        }
        format!("{}.{fraction}{}", whole.replace(other, ""), self.exponent).parse().ok()
    }

    /// `mark` settles a number such as `3,000`, which reads both ways.
    pub fn value(&self, mark: Option<char>) -> Result<f64, String> {
        match (self.read_with('.'), self.read_with(','), mark) {
            (Some(point), Some(comma), None) if point != comma => Err(format!(
                "`{}` may be {point} or {comma}: save it without a thousands separator",
                self.digits
            )),
            (_, Some(value), Some(',')) | (Some(value), ..) | (_, Some(value), _) => Ok(value),
            _ => Err(format!("`{}` is not a number", self.digits)),
        }
    }
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_in_either_notation_or_not_at_all() {
        let read = |cell, mark| Number::split(cell).and_then(|number| number.value(mark).ok());
        for cell in ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5 Nm", "1'234.5", "1,2345E+03"] {
            assert_eq!(read(cell, None), Some(1234.5), "{cell}");
        }
        assert_eq!(
            [Some('.'), Some(','), None].map(|mark| read("3,000", mark)),
            [Some(3000.0), Some(3.0), None]
        );
        assert_eq!(read("0,640", Some('.')), Some(0.64));
        for cell in ["1.2.3", "1 2", "3-5", "n/a", ""] {
            assert_eq!(read(cell, Some('.')), None, "{cell}");
        }
    }
}
