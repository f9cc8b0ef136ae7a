//! A plot of where the machine fails: each run as a dot, for each pair of parameters.

use std::io;

use indexmap::IndexSet;
use plotters::coord::Shift;
use plotters::prelude::*;
use twinstep_base::units::split_number;

use super::Table;
use crate::trace::plot::{GRID, INK, number_label};

const PANEL: (u32, u32) = (520, 400);
const LEGEND_HEIGHT: u32 = 44;
/// Six pairs fill a screen.
const MAX_PARAMETERS: usize = 4;
/// In the order drawn, so that a failure is never hidden under a pass. Told apart without red and green.
const RESULTS: [(&str, RGBColor); 4] = [
    ("pass", RGBColor(0x8f, 0xb8, 0xe8)),
    ("invalid", RGBColor(0x98, 0xa2, 0xb3)),
    ("fail", RGBColor(0xe0, 0x4f, 0x16)),
    ("fault", RGBColor(0x3b, 0x0a, 0x45)),
];

/// Where each run lies along one column.
struct Scale {
    title: String,
    positions: Vec<f64>,
    /// The labels of 0, 1, 2 and so on, if the values are not numbers.
    words: Vec<String>,
}

impl Scale {
    fn new(table: &Table, column: usize) -> Scale {
        let (name, cells) = (&table.columns()[column], table.rows().map(|row| row.cells[column].as_str()));
        let numbers: Option<Vec<_>> = cells.clone().map(split_number).collect();
        match numbers.filter(|numbers| {
            numbers.iter().all(|(number, unit)| number.abs() < 1e300 && *unit == numbers[0].1)
        }) {
            Some(numbers) => Scale {
                title: numbers
                    .first()
                    .filter(|(_, unit)| !unit.is_empty())
                    .map_or(name.clone(), |(_, unit)| format!("{name} ({})", unit.trim())),
                positions: numbers.iter().map(|(number, _)| *number).collect(),
                words: vec![],
            },
            None => {
                let mut words = IndexSet::new();
                let positions = cells.map(|cell| words.insert_full(cell.to_owned()).0 as f64).collect();
                Scale { title: name.clone(), positions, words: words.into_iter().collect() }
            }
        }
    }

    fn varies(&self) -> bool {
        self.positions.iter().any(|position| *position != self.positions[0])
    }

    fn range(&self) -> std::ops::Range<f64> {
        let [low, high] =
            [f64::min, f64::max].map(|pick| self.positions.iter().copied().reduce(pick).unwrap_or(0.0));
        let margin = if self.words.is_empty() && high > low { (high - low) * 0.06 } else { 0.5 };
        low - margin..high + margin
    }

    fn label(&self, position: f64) -> String {
        if self.words.is_empty() {
            return number_label(position, &self.range());
        }
        let is_whole = (position - position.round()).abs() < 1e-6 && position > -0.1;
        self.words.get(position.round() as usize).filter(|_| is_whole).cloned().unwrap_or_default()
    }
}

/// As SVG. With one parameter, the other axis is the result.
pub fn failure_map(table: &Table) -> io::Result<String> {
    let mut scales: Vec<_> = table
        .param_columns()
        .map(|column| Scale::new(table, column))
        .filter(Scale::varies)
        .take(MAX_PARAMETERS)
        .collect();
    let fillers = [0, 1].into_iter().skip(scales.len());
    scales.extend(fillers.map(|column| Scale::new(table, column)));
    let pairs: Vec<_> = (0..scales.len()).flat_map(|x| (x + 1..scales.len()).map(move |y| (x, y))).collect();
    let (across, down) = (pairs.len().min(3), pairs.len().div_ceil(3));
    let mut text = String::new();
    let size = (PANEL.0 * across as u32, PANEL.1 * down as u32 + LEGEND_HEIGHT);
    let draw = |page: DrawingArea<SVGBackend, Shift>| {
        page.fill(&WHITE)?;
        let (legend, panels) = page.split_vertically(LEGEND_HEIGHT);
        draw_legend(&legend, table)?;
        for (area, (x, y)) in panels.split_evenly((down, across)).iter().zip(pairs) {
            draw_panel(area, table, &scales[x], &scales[y])?;
        }
        page.present()
    };
    draw(SVGBackend::with_string(&mut text, size).into_drawing_area()).map_err(io::Error::other)?;
    Ok(text)
}

type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

fn draw_legend(area: &DrawingArea<SVGBackend, Shift>, table: &Table) -> Drawn {
    let counts = RESULTS
        .map(|(result, colour)| (result, colour, table.rows().filter(|row| row.result() == result).count()));
    for ((result, colour, count), left) in
        counts.into_iter().filter(|(.., count)| *count > 0).zip((96..).step_by(105))
    {
        area.draw(&Circle::new((left, 26), 6, colour.filled()))?;
        area.draw_text(
            &format!("{count} {result}"),
            &("sans-serif", 16).into_font().color(&INK),
            (left + 12, 20),
        )?;
    }
    Ok(())
}

fn draw_panel(area: &DrawingArea<SVGBackend, Shift>, table: &Table, x: &Scale, y: &Scale) -> Drawn {
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .margin_right(24)
        .x_label_area_size(48)
        .y_label_area_size(if y.words.is_empty() { 80 } else { 130 })
        .build_cartesian_2d(x.range(), y.range())?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(GRID)
        .label_style(("sans-serif", 14).into_font().color(&INK))
        .axis_desc_style(("sans-serif", 16, FontStyle::Bold).into_font().color(&INK))
        .x_desc(&x.title)
        .y_desc(&y.title)
        .x_labels(x.words.len().max(7))
        .y_labels(y.words.len().max(7))
        .x_label_formatter(&|position| x.label(*position))
        .y_label_formatter(&|position| y.label(*position))
        .draw()?;
    let radius = if table.rows().len() > 500 { 2 } else { 5 };
    for (result, colour) in RESULTS {
        let runs = table.rows().enumerate().filter(|(_, row)| row.result() == result);
        chart.draw_series(
            runs.map(|(at, _)| Circle::new((x.positions[at], y.positions[at]), radius, colour.filled())),
        )?;
    }
    Ok(())
}
