//! A list of motors to choose from, read from CSV.

use std::path::Path;

use twinstep_base::units::{self, Dimension};
use twinstep_base::{Diagnostic, FileId, Span};

use super::motor::{Curve, Motor, Transmission};
use super::sheet::{Number, Row, Sheet};
use crate::LoadError;
use crate::load::Loader;
use crate::mechanics::Drive;

const MAX_MOTORS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    RatedTorque,
    PeakTorque,
    MaxSpeed,
    RatedSpeed,
    Inertia,
    Ratio,
    Efficiency,
    MaxInertiaRatio,
    Price,
}

/// Each column's headings. The first is the one that messages use.
const FIELDS: [(Field, Dimension, &[&str]); 10] = [
    (Field::Name, Dimension::Any, &["name", "model", "motor", "part number", "part", "type", "id"]),
    (
        Field::RatedTorque,
        Dimension::Torque,
        &["rated torque", "continuous torque", "cont torque", "nominal torque"],
    ),
    (Field::PeakTorque, Dimension::Torque, &["peak torque", "max torque", "maximum torque"]),
    (Field::MaxSpeed, Dimension::Spin, &["max speed", "maximum speed", "top speed", "max"]),
    (Field::RatedSpeed, Dimension::Spin, &["rated speed", "nominal speed", "rated"]),
    (Field::Inertia, Dimension::Inertia, &["inertia", "rotor inertia", "motor inertia", "moment of inertia"]),
    (Field::Ratio, Dimension::Ratio, &["ratio", "gear ratio"]),
    (Field::Efficiency, Dimension::Ratio, &["efficiency", "gear efficiency"]),
    (Field::MaxInertiaRatio, Dimension::Ratio, &["max inertia ratio", "maximum inertia ratio"]),
    (Field::Price, Dimension::Any, &["price", "cost", "list price", "unit price"]),
];

struct Column {
    field: Field,
    index: usize,
    /// For the cells that have none of their own.
    unit: String,
}

impl Column {
    /// Reads `Rated torque (N·m)`, `rated_torque_nm` and `RatedTorque / Nm` alike.
    fn from_heading(index: usize, heading: &str) -> Option<Column> {
        let headings = FIELDS
            .iter()
            .flat_map(|(field, dimension, words)| words.iter().map(move |words| (field, dimension, words)));
        let matches = headings.filter_map(|(&field, &dimension, words)| {
            let mut rest = heading;
            for letter in words.chars().filter(|c| *c != ' ') {
                rest = rest
                    .trim_start_matches(|c: char| !c.is_alphanumeric())
                    .strip_prefix([letter, letter.to_ascii_uppercase()])?;
            }
            let is_bracketed = rest.trim_start_matches(['.', ' ', '\n', '\r']).starts_with(['(', '[']);
            let unit = bare_unit(rest);
            // Other words make another column, such as `Rated torque tolerance`; a bracket holds a unit, known or not.
            let is_unit = match field {
                Field::Name => unit.is_empty() || unit.eq_ignore_ascii_case("name"),
                Field::Price => is_bracketed || unit.chars().count() <= 3,
                _ if matches!(*words, "max" | "rated") => {
                    !unit.is_empty() && factor(&unit, dimension).is_ok()
                }
                _ => is_bracketed || factor(&unit, dimension).is_ok(),
            };
            is_unit.then_some((words.len(), Column { field, index, unit }))
        });
        matches.max_by_key(|(length, _)| *length).map(|(_, column)| column)
    }
}

fn bare_unit(text: &str) -> String {
    let inside = text.trim_matches(|c: char| c.is_whitespace() || "()[]_,./:".contains(c));
    inside.strip_prefix("in ").unwrap_or(inside).replace('_', " ")
}

/// The SI value of one `unit`, which may be spelt as data sheets do: `min⁻¹`, `×10⁻⁴ kg·m²`.
fn factor(unit: &str, dimension: Dimension) -> Result<f64, String> {
    let ascii = |c: char| {
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁻−".chars().zip("0123456789--".chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
    };
    let unit: String = unit.chars().map(ascii).filter(|c| !matches!(c, '^' | ' ')).collect();
    let unit = unit.trim_start_matches(['x', '×', '*']);
    let scaled =
        ["10-", "1e-", "1E-"].iter().find_map(|prefix| unit.strip_prefix(prefix)?.split_at_checked(1));
    let (power, unit) = scaled.unwrap_or(("0", unit));
    let unit = match unit.to_lowercase().replace(['·', '⋅', '.', '-'], "").as_str() {
        "min1" | "1/min" | "r/min" | "u/min" if dimension == Dimension::Spin => "rpm".to_owned(),
        "rads" => "rad/s".to_owned(),
        "ozin" => return units::parse(&format!("7.061551814e-{power} mNm"), dimension),
        "lbin" | "inlb" | "lbfin" => return units::parse(&format!("0.112984829e-{power} Nm"), dimension),
        _ => unit.replace('-', ""),
    };
    units::parse(&format!("1e-{power} {unit}"), dimension)
}

/// The figures of one row, by field.
struct Entry {
    name: String,
    values: [Option<f64>; FIELDS.len()],
}

/// Motors that `twinstep size` tries on every drive.
pub struct Catalogue(Vec<Entry>);

impl Catalogue {
    /// Also gives what the reader should be told about the file.
    pub fn load(path: &Path) -> Result<(Catalogue, Vec<String>), LoadError> {
        let (mut loader, mut notes) = (Loader::default(), vec![]);
        let entries = loader.text_at(path, None).map(|file| read(file, &mut loader, &mut notes));
        if loader.has_errors() {
            Err(loader.into_error())
        } else {
            Ok((Catalogue(entries.unwrap_or_default()), notes))
        }
    }

    /// Each motor behind the drive's transmission.
    pub(super) fn motors_for(&self, drive: &Drive, warnings: &mut Vec<String>) -> Vec<Motor> {
        let own = drive.motor.as_ref();
        let transmission = own.map_or(Transmission::direct(drive.is_slider), |motor| motor.transmission);
        if transmission.is_linear_motor {
            let help = "give its `motor` a `lead` or a `radius`";
            warnings.push(format!("the catalogue is not tried on `{}`, which is a slider: {help}", drive.id));
            return vec![];
        }
        let motor = |entry: &Entry| {
            let value = |field: Field| entry.values[field as usize];
            let curve = |field| Curve { flat: value(field), knee: value(Field::RatedSpeed), points: vec![] };
            Motor {
                name: Some(entry.name.clone()),
                transmission: Transmission {
                    gear: value(Field::Ratio).unwrap_or(transmission.gear),
                    efficiency: value(Field::Efficiency).unwrap_or(transmission.efficiency),
                    back_efficiency: value(Field::Efficiency).unwrap_or(transmission.back_efficiency),
                    ..transmission
                },
                inertia: value(Field::Inertia).unwrap_or(0.0),
                peak: curve(Field::PeakTorque),
                rated: curve(Field::RatedTorque),
                max_speed: value(Field::MaxSpeed).or(value(Field::RatedSpeed)),
                max_inertia_ratio: value(Field::MaxInertiaRatio)
                    .or(own.and_then(|motor| motor.max_inertia_ratio)),
                price: value(Field::Price),
            }
        };
        self.0.iter().map(motor).collect()
    }
}

fn columns(cells: &[String]) -> Vec<Column> {
    cells.iter().enumerate().filter_map(|(index, heading)| Column::from_heading(index, heading)).collect()
}

fn read(file: FileId, loader: &mut Loader, notes: &mut Vec<String>) -> Vec<Entry> {
    let sheet = Sheet::read(loader.sources.text(file), |cells| columns(cells).len());
    let at = |row: &Row, message: String| Diagnostic::error(message).at(Span::new(file, row.place.clone()));
    let Some((header, mut rows)) = sheet.rows.split_first() else {
        loader.report(Diagnostic::error(format!("the catalogue `{}` is empty", loader.sources.name(file))));
        return vec![];
    };
    let mut columns = columns(&header.cells);
    let name = columns.iter().find(|column| column.field == Field::Name).map(|column| column.index);
    let name = name.or(columns.iter().all(|column| column.index > 0).then_some(0));
    columns.retain(|column| column.field != Field::Name);
    let cell = |row: &Row, index: usize| row.cells.get(index).cloned().unwrap_or_default();
    let is_unit = |row: &Row, column: &Column| {
        let (unit, dimension) = (bare_unit(&cell(row, column.index)), FIELDS[column.field as usize].1);
        !matches!(dimension, Dimension::Any | Dimension::Ratio)
            && unit.contains(char::is_alphabetic)
            && factor(&unit, dimension).is_ok()
    };
    if let Some((units, rest)) =
        rows.split_first().filter(|(row, _)| columns.iter().any(|column| is_unit(row, column)))
    {
        for column in columns.iter_mut().filter(|column| column.unit.is_empty()) {
            column.unit = bare_unit(cell(units, column.index).trim_matches('-'));
        }
        rows = rest;
    }
    // The others are titles of groups, footnotes, headers again, and sums.
    let is_motor = |row: &&Row| {
        let label = name.map(|name| cell(row, name).to_lowercase()).unwrap_or_default();
        row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1
            && columns.iter().any(|column| Number::split(&cell(row, column.index)).is_some())
            && !["total", "totals", "grand total", "subtotal", "sum", "average", "mean"]
                .contains(&label.trim_end_matches(':'))
    };
    let rows: Vec<&Row> = rows.iter().filter(is_motor).collect();
    if let Some(message) = fault_in(&columns, rows.len()) {
        let help = "name the columns `name`, `rated torque (Nm)`, `peak torque (Nm)`, `max speed (rpm)` and `inertia (kgcm2)`";
        loader.report(at(header, message).help(help));
        return vec![];
    }
    if columns.iter().all(|column| column.field != Field::Inertia) {
        notes.push("the catalogue has no `inertia` column, so its rotors count as weightless".to_owned());
    }
    let numbers = rows
        .iter()
        .flat_map(|row| columns.iter().filter_map(|column| Some(row.cells.get(column.index)?.as_str())));
    let mark = sheet.decimal_mark(numbers);
    let entry = |row: &Row| {
        let name = name.map(|name| cell(row, name)).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| {
            format!("line {}", loader.sources.locate(Span::new(file, row.place.clone())).line)
        });
        let values = values(row, header, &columns, mark, notes);
        values
            .map_err(|why| loader.report(at(row, format!("motor `{name}`: {why}"))))
            .ok()
            .map(|values| Entry { name, values })
    };
    rows.into_iter().filter_map(entry).collect()
}

fn fault_in(columns: &[Column], rows: usize) -> Option<String> {
    let count = |field| columns.iter().filter(|column| column.field == field).count();
    let heading = |field: Field| FIELDS[field as usize].2[0];
    let speed = if count(Field::RatedSpeed) > 0 { Field::RatedSpeed } else { Field::MaxSpeed };
    if let Some(field) =
        [Field::RatedTorque, Field::PeakTorque, speed].into_iter().find(|field| count(*field) == 0)
    {
        Some(format!("the catalogue has no `{}` column", heading(field)))
    } else if let Some(column) = columns.iter().find(|column| count(column.field) > 1) {
        Some(format!("the catalogue has two `{}` columns", heading(column.field)))
    } else {
        (!(1..=MAX_MOTORS).contains(&rows))
            .then(|| format!("a catalogue holds 1 to {MAX_MOTORS} motors, not {rows}"))
    }
}

fn values(
    row: &Row,
    header: &Row,
    columns: &[Column],
    mark: Option<char>,
    notes: &mut Vec<String>,
) -> Result<[Option<f64>; FIELDS.len()], String> {
    if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
        return Err(
            "its row has more cells than the header: put quotes around a cell that holds the separator"
                .into(),
        );
    }
    let mut values = [None; FIELDS.len()];
    for column in columns {
        let (field, dimension, headings) = FIELDS[column.field as usize];
        let cell = row.cells.get(column.index).map_or("", String::as_str);
        let value = value(cell, column, dimension, mark, notes);
        values[field as usize] = value.map_err(|why| format!("in `{}`, {why}", headings[0]))?;
    }
    let value = |field: Field| values[field as usize];
    match (
        value(Field::RatedTorque),
        value(Field::PeakTorque),
        value(Field::MaxSpeed).or(value(Field::RatedSpeed)),
    ) {
        (Some(rated), Some(peak), Some(_)) if peak < rated => {
            Err("its peak torque is below its rated torque".into())
        }
        _ if value(Field::Efficiency) > Some(1.0) => {
            Err("its efficiency is above 1: write `90%` or `0.9`".into())
        }
        (Some(_), Some(_), Some(_)) => Ok(values),
        _ => Err("it needs a rated torque, a peak torque and a speed".into()),
    }
}

fn value(
    cell: &str,
    column: &Column,
    dimension: Dimension,
    mark: Option<char>,
    notes: &mut Vec<String>,
) -> Result<Option<f64>, String> {
    /// No bare speed above this is plausibly in rad/s.
    const LIKELY_RPM: f64 = 999.0;
    if ["", "-", "–", "—", "n/a", "na"].contains(&cell.to_lowercase().as_str()) {
        return Ok(None);
    }
    if column.field == Field::Price {
        // A currency may come first, and `on request` is no price.
        let amount = Number::split(cell.trim_start_matches(|c: char| !c.is_ascii_digit()));
        return amount
            .map(|amount| amount.value(mark))
            .transpose()
            .map(|price| price.filter(|price| price.is_finite()));
    }
    let number = Number::split(cell).ok_or_else(|| format!("`{cell}` is not a number"))?;
    let own = if column.field == Field::Ratio && number.unit == ":1" { "" } else { number.unit };
    let unit = if own.is_empty() { &column.unit } else { own };
    let value = number.value(mark)? * factor(unit, dimension)?;
    if unit.is_empty() && dimension == Dimension::Spin {
        let note = "the catalogue's speeds have no unit, and are read as rad/s".to_owned();
        if value > LIKELY_RPM {
            return Err(format!("`{cell}` has no unit: add `(rpm)` or `(rad/s)` to the heading"));
        } else if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let is_sound = value.is_finite() && (value > 0.0 || (value == 0.0 && column.field == Field::Inertia));
    if is_sound { Ok(Some(value)) } else { Err(format!("`{cell}` is not a positive number")) }
}
