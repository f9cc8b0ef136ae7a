//! The plots of a drive: its effort and speed over time, and its duty over the motor's curve.

use std::io;
use std::ops::Range;

use indexmap::IndexSet;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::DriveReport;
use super::motor::{Curve, Motor};
use super::tables::Units;
use super::tally::Sample;
use crate::trace::plot::{Envelope, GRID, INK, LINE, number_label};

const PEAK: RGBColor = RGBColor(0xd9, 0x2d, 0x20);
const RATED: RGBColor = RGBColor(0x07, 0x94, 0x55);

type Point = (f64, f64);
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

/// A path on a grid that coarsens as it must, so that a cycle that repeats takes no more room.
#[derive(Clone)]
struct Trail {
    /// The size of a cell along each axis.
    cell: [f64; 2],
    at: Option<[u16; 2]>,
    lines: IndexSet<[[u16; 2]; 2]>,
}

impl Trail {
    const CELLS: f64 = 1024.0;
    const MAX_LINES: usize = 20_000;

    fn add(&mut self, point: [f64; 2]) {
        for (axis, value) in point.into_iter().enumerate() {
            while value >= self.cell[axis] * Trail::CELLS {
                self.coarsen(axis);
            }
        }
        let cell = [0, 1].map(|axis| (point[axis] / self.cell[axis]) as u16);
        let last = self.at.replace(cell);
        if last != Some(cell) {
            self.lines.insert([last.unwrap_or(cell), cell]);
        }
        if self.lines.len() > Trail::MAX_LINES {
            (0..2).for_each(|axis| self.coarsen(axis));
        }
    }

    fn coarsen(&mut self, axis: usize) {
        let halved = |mut cell: [u16; 2]| {
            cell[axis] /= 2;
            cell
        };
        self.cell[axis] *= 2.0;
        self.at = self.at.map(halved);
        self.lines = self.lines.iter().map(|line| line.map(halved)).collect();
    }

    /// Lines that follow on from each other are joined.
    fn strokes(&self, speed_scale: f64) -> Vec<Vec<Point>> {
        let point = |[x, y]: [u16; 2]| {
            ((f64::from(x) + 0.5) * self.cell[0] * speed_scale, (f64::from(y) + 0.5) * self.cell[1])
        };
        let lines: Vec<_> = self.lines.iter().collect();
        let stroke = |lines: &[&[[u16; 2]; 2]]| {
            [lines[0][0]].into_iter().chain(lines.iter().map(|line| line[1])).map(point).collect()
        };
        lines.chunk_by(|a, b| a[1] == b[0]).map(stroke).collect()
    }
}

#[derive(Clone)]
pub(super) struct Charts {
    motor: Option<Motor>,
    effort: Envelope,
    speed: Envelope,
    duty: Trail,
}

impl Charts {
    pub fn new(motor: Option<Motor>) -> Charts {
        let duty = Trail { cell: [1e-9; 2], at: None, lines: IndexSet::new() };
        Charts { motor, effort: Envelope::default(), speed: Envelope::default(), duty }
    }

    /// `duty` is the size of the motor's speed and of its torque.
    pub fn add(&mut self, time: f64, sample: &Sample, duty: [f64; 2]) {
        self.effort.add((time, sample.effort));
        self.speed.add((time, sample.velocity));
        self.duty.add(duty.map(|size| size.min(1e300)));
    }

    pub fn effort_svg(&self, drive: &DriveReport, window: &Range<f64>) -> io::Result<String> {
        let points: Vec<Point> = self.effort.points().collect();
        let rms = drive.rms.copysign(drive.mean);
        let label = format!("effort, {}", Units::of(drive.is_slider).effort);
        svg(
            250,
            (window.clone(), around(points.iter().map(|point| point.1).chain([rms]))),
            ["", &label],
            |chart| {
                let level = [(window.start, rms), (window.end, rms)];
                chart.draw_series(DashedLineSeries::new(level, 6, 5, RATED.stroke_width(1)))?;
                chart.draw_series(LineSeries::new(points, LINE.stroke_width(2))).map(drop)
            },
        )
    }

    pub fn speed_svg(&self, drive: &DriveReport, window: &Range<f64>) -> io::Result<String> {
        let units = Units::of(drive.is_slider);
        let points: Vec<Point> =
            self.speed.points().map(|(time, speed)| (time, speed * units.speed_scale)).collect();
        let ranges = (window.clone(), around(points.iter().map(|point| point.1)));
        svg(170, ranges, ["time, s", &format!("speed, {}", units.speed)], |chart| {
            chart.draw_series(LineSeries::new(points, LINE.stroke_width(2))).map(drop)
        })
    }

    pub fn duty_svg(&self, drive: &DriveReport) -> io::Result<String> {
        let units = Units::of(drive.motor.as_ref().map_or(drive.is_slider, |motor| motor.is_linear));
        let strokes = self.duty.strokes(units.speed_scale);
        let reached = drive.motor.as_ref().map_or(drive.max_speed, |motor| motor.max_speed);
        let outline = |curve: &Curve, end: Option<f64>| -> Vec<Point> {
            let speeds = (0..=200).map(|share| f64::from(share) / 200.0 * end.unwrap_or(reached * 1.1));
            let points = speeds.map(|speed| (speed, curve.at(speed))).chain(end.map(|end| (end, 0.0)));
            points
                .filter(|_| curve.is_given())
                .map(|(speed, torque)| (speed * units.speed_scale, torque))
                .collect()
        };
        let limits = self.motor.iter().flat_map(|motor| {
            [(outline(&motor.rated, motor.max_speed), RATED), (outline(&motor.peak, motor.max_speed), PEAK)]
        });
        let limits: Vec<_> = limits.collect();
        let all = || strokes.iter().chain(limits.iter().map(|(points, _)| points)).flatten();
        let ranges =
            (0.0..around(all().map(|point| point.0)).end, 0.0..around(all().map(|point| point.1)).end);
        let labels = [format!("speed, {}", units.speed), format!("effort, {}", units.effort)];
        svg(420, ranges, [&labels[0], &labels[1]], |chart| {
            for (points, colour) in &limits {
                let floor = points.last().map(|last| [(last.0, 0.0), (0.0, 0.0)]).into_iter().flatten();
                chart.draw_series([Polygon::new(
                    points.iter().copied().chain(floor).collect::<Vec<_>>(),
                    colour.mix(0.05),
                )])?;
                chart.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
            }
            chart.draw_series(
                strokes.iter().map(|points| PathElement::new(points.clone(), LINE.stroke_width(2))),
            )?;
            let rms =
                drive.motor.iter().map(|motor| (motor.mean_speed * units.speed_scale, motor.rms_torque));
            chart.draw_series(rms.map(|point| Circle::new(point, 5, RATED.filled()))).map(drop)
        })
    }
}

/// A range that holds the values and 0, with some room.
fn around(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((0.0, 0.0), |(low, high): Point, value| (low.min(value), high.max(value)));
    let room = ((high - low) * 0.06).max(1e-6);
    low - room..high + room
}

fn svg(
    height: u32,
    (x, y): (Range<f64>, Range<f64>),
    labels: [&str; 2],
    draw: impl FnOnce(&mut Chart) -> Drawn,
) -> io::Result<String> {
    let mut text = String::new();
    let paint = |text| -> Drawn {
        let area = SVGBackend::with_string(text, (560, height)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(18)
            .x_label_area_size(if labels[0].is_empty() { 22 } else { 42 })
            .y_label_area_size(68)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(("sans-serif", 15).into_font().color(&INK))
            .x_labels(8)
            .y_labels(height as usize / 40)
            .x_desc(labels[0])
            .y_desc(labels[1])
            .x_label_formatter(&|value| number_label(*value, &x))
            .y_label_formatter(&|value| number_label(*value, &y))
            .draw()?;
        draw(&mut chart)?;
        area.present()
    };
    paint(&mut text).map_err(io::Error::other)?;
    Ok(text)
}
