//! Traces as plots: a panel for each signal, over one time axis.

use std::io::{self, Write};

use plotters::coord::Shift;
use plotters::prelude::*;
use twinstep_base::{Kind, Time, Value};

use super::plot::{Envelope, GRID, INK, LINE, Point, number_label};
use super::{AtomicFile, Column, TraceWriter};
use crate::Simulation;

const MAX_PANELS: usize = 100;
const WIDTH: u32 = 1_000;

struct Panel {
    name: String,
    kind: Kind,
    envelope: Envelope,
}

pub(super) struct Svg {
    file: AtomicFile,
    panels: Vec<Panel>,
    end: f64,
}

impl Svg {
    pub fn new(file: AtomicFile, columns: &[Column]) -> io::Result<Svg> {
        if columns.len() > MAX_PANELS {
            let count = columns.len();
            return Err(io::Error::other(format!(
                "a plot holds {MAX_PANELS} signals, not {count}: choose with --watch"
            )));
        }
        if let Some((name, _)) = columns.iter().find(|(_, signal)| signal.kind() == Kind::Text) {
            return Err(io::Error::other(format!(
                "`{name}` is text, which cannot be plotted: choose with --watch"
            )));
        }
        let panels = columns.iter().map(|(name, signal)| Panel {
            name: name.clone(),
            kind: signal.kind(),
            envelope: Envelope::default(),
        });
        Ok(Svg { file, panels: panels.collect(), end: 0.0 })
    }
}

impl TraceWriter for Svg {
    fn row(&mut self, time: Time, values: &[Value], _: &Simulation) -> io::Result<()> {
        self.end = time.seconds();
        for (panel, value) in self.panels.iter_mut().zip(values) {
            panel.envelope.add((self.end, value.number()));
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &Simulation) -> io::Result<()> {
        let mut text = String::new();
        let height = self.panels.iter().map(Panel::height).sum::<u32>() + 10;
        let mut rest = SVGBackend::with_string(&mut text, (WIDTH, height)).into_drawing_area();
        rest.fill(&WHITE).map_err(io::Error::other)?;
        for panel in &self.panels {
            let (area, below) = rest.split_vertically(panel.height());
            panel.draw(&area, self.end).map_err(io::Error::other)?;
            rest = below;
        }
        rest.present().map_err(io::Error::other)?;
        drop(rest);
        self.file.write_all(text.as_bytes())?;
        self.file.commit()
    }
}

impl Panel {
    fn height(&self) -> u32 {
        if self.kind == Kind::Bool { 90 } else { 180 }
    }

    /// A discrete signal holds its value until the next sample.
    fn points(&self) -> Vec<Point> {
        let mut points: Vec<Point> = vec![];
        for point in self.envelope.points().filter(|point| point.1.is_finite()) {
            match points.last() {
                Some(&last) if last == point => continue,
                Some(&(_, held)) if self.kind != Kind::Real && held != point.1 => {
                    points.push((point.0, held))
                }
                _ => {}
            }
            points.push(point);
        }
        points
    }

    fn draw(
        &self,
        area: &DrawingArea<SVGBackend, Shift>,
        end: f64,
    ) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let points = self.points();
        let is_bool = self.kind == Kind::Bool;
        let values = points
            .iter()
            .map(|point| point.1.clamp(-1e300, 1e300))
            .chain(is_bool.then_some([0.0, 1.0]).into_iter().flatten());
        let (low, high) =
            (values.clone().reduce(f64::min).unwrap_or(0.0), values.reduce(f64::max).unwrap_or(0.0));
        // Rounding noise on a steady value should look steady.
        let margin = ((high - low) * 0.08).max(high.abs().max(low.abs()) * 1e-4).max(1e-6);
        let range = low - margin..high + margin;
        let font = ("sans-serif", 14).into_font().color(&INK);
        area.draw_text(&self.name, &("sans-serif", 16, FontStyle::Bold).into_font().color(&INK), (80, 10))?;
        let mut chart = ChartBuilder::on(area)
            .margin_top(28)
            .margin_right(30)
            .x_label_area_size(22)
            .y_label_area_size(80)
            .build_cartesian_2d(0.0..end.max(1e-12), range.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(font)
            .y_labels(if is_bool { 2 } else { 6 })
            .x_label_formatter(&|seconds| Time::from_seconds(*seconds).unwrap_or_default().to_string())
            .y_label_formatter(&|value| number_label(*value, &range))
            .draw()?;
        chart.draw_series(LineSeries::new(points, LINE.stroke_width(2)))?;
        Ok(())
    }
}
