//! A report as tables of text, which the terminal and the page both show.

use std::f64::consts::TAU;

use super::{DriveReport, Load, MotorReport, SizingReport, Verdict};

const LISTED_MOTORS: usize = 10;
const LISTED_JUMPS: usize = 10;

/// The first column names the row. The others hold figures.
pub struct Table {
    pub title: String,
    pub headings: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Leaves out the columns that are empty, and is `None` without rows.
    fn new<const N: usize>(
        title: String,
        headings: [&'static str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Option<Table> {
        let rows: Vec<_> = rows.collect();
        let used: Vec<usize> =
            (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
        let rows: Vec<_> =
            rows.iter().map(|row| used.iter().map(|&column| row[column].clone()).collect()).collect();
        (!rows.is_empty()).then(|| Table {
            title,
            headings: used.iter().map(|&column| headings[column]).collect(),
            rows,
        })
    }
}

/// Four significant digits. What is only rounding noise reads 0.
pub fn figure(value: f64) -> String {
    let floors = [999.95, 99.995, 9.9995, 0.99995, 0.099995, 0.0099995, 0.00099995];
    match floors.iter().position(|&floor| value.abs() >= floor) {
        _ if value.abs() < 1e-9 => "0".to_owned(),
        Some(decimals) if value.abs() < 1e9 => format!("{value:.decimals$}"),
        _ => format!("{value:.3e}"),
    }
}

/// How efforts, speeds and inertias are shown.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub effort: &'static str,
    pub speed: &'static str,
    /// From SI to `speed`.
    pub speed_scale: f64,
    inertia: &'static str,
}

impl Units {
    pub fn of(is_linear: bool) -> Units {
        match is_linear {
            true => Units { effort: "N", speed: "m/s", speed_scale: 1.0, inertia: "kg" },
            false => Units { effort: "N·m", speed: "rpm", speed_scale: 60.0 / TAU, inertia: "kg·m²" },
        }
    }

    fn effort(self, value: f64) -> String {
        with_unit(value, self.effort)
    }

    fn speed(self, value: f64) -> String {
        with_unit(value * self.speed_scale, self.speed)
    }
}

fn with_unit(value: f64, unit: &str) -> String {
    format!("{} {unit}", figure(value))
}

fn if_any(value: f64, unit: &str) -> String {
    if value > 1e-9 { with_unit(value, unit) } else { String::new() }
}

/// Rounded down, so that a motor that just fails never shows a margin of 0.
fn margin(motor: &MotorReport) -> String {
    let least = motor.margin.zip(motor.limited_by);
    least.map_or(String::new(), |(margin, limit)| {
        format!("{}% ({})", (100.0 * margin + 1e-6).floor(), limit.replace("rms", "RMS"))
    })
}

fn motor_cells(motor: &MotorReport) -> [String; 5] {
    let units = Units::of(motor.is_linear);
    let inertia_ratio = motor.inertia_ratio.map_or(String::new(), |ratio| format!("{ratio:.1}"));
    [
        units.effort(motor.peak_torque),
        units.effort(motor.rms_torque),
        units.speed(motor.max_speed),
        inertia_ratio,
        margin(motor),
    ]
}

impl DriveReport {
    /// Whether the motor will do, in a sentence without the drive's name.
    pub fn conclusion(&self) -> String {
        let margin = self.motor.as_ref().map(margin).unwrap_or_default();
        let best =
            self.catalogue.first().filter(|best| best.fits == Some(true)).and_then(|best| best.name.as_ref());
        let own = match self.verdict {
            Verdict::Fits => format!("the motor fits, with a margin of {margin}"),
            Verdict::TooSmall => format!("the motor is TOO SMALL, with a margin of {margin}"),
            Verdict::Stalls => format!("TOO SMALL: it stalls for {} s", figure(self.stalled_time)),
            Verdict::NoneFits => "NO MOTOR of the catalogue fits".to_owned(),
            Verdict::NoMotor => "no motor to compare with".to_owned(),
        };
        match (best, self.verdict) {
            (Some(name), Verdict::NoMotor) => format!("the best of the catalogue is {name}"),
            (Some(name), Verdict::Fits | Verdict::TooSmall) => {
                format!("{own}; the best of the catalogue is {name}")
            }
            _ => own,
        }
    }

    /// The motors that fit, or the nearest if none does.
    pub fn catalogue_table(&self) -> Option<Table> {
        let fitting = self.catalogue.iter().filter(|motor| motor.fits == Some(true)).count();
        let title = match fitting {
            0 => format!("Catalogue for {}: none of {} fits; the nearest", self.id, self.catalogue.len()),
            _ => format!("Catalogue for {}: {fitting} of {} fit", self.id, self.catalogue.len()),
        };
        let rows = self.catalogue.iter().take(if fitting == 0 { 3 } else { fitting.min(LISTED_MOTORS) }).map(
            |motor| {
                let [peak, rms, speed, inertia, margin] = motor_cells(motor);
                let price = motor.price.map_or(String::new(), |price| format!("{price:.2}"));
                [motor.name.clone().unwrap_or_default(), peak, rms, speed, inertia, margin, price]
            },
        );
        Table::new(title, ["motor", "peak", "RMS", "speed", "inertia ratio", "margin", "price"], rows)
    }
}

impl SizingReport {
    /// `From 0.2 s to 4.2 s, in steps of 1 ms`
    pub fn scope(&self) -> String {
        let cycles = self.cycles.map_or(String::new(), |count| {
            let length = figure((self.to - self.from) / count as f64);
            format!(": {count} whole cycle{} of {length} s", if count == 1 { "" } else { "s" })
        });
        let step = twinstep_base::Time::from_seconds(self.step).unwrap_or_default();
        format!("From {} s to {} s, in steps of {step}{cycles}", self.from, self.to)
    }

    /// The drives at their joints and at their motors.
    pub fn drive_tables(&self) -> Vec<Table> {
        let joints = self.drives.iter().map(|drive| {
            let units = Units::of(drive.is_slider);
            [
                drive.id.clone(),
                units.effort(drive.peak),
                format!("{} s", drive.peak_time),
                units.effort(drive.rms),
                units.speed(drive.max_speed),
                with_unit(drive.load_inertia, units.inertia),
                if_any(drive.ext_load.peak, "N"),
                if drive.motor.is_none() { with_unit(drive.regenerated_energy, "J") } else { String::new() },
                if_any(drive.stalled_time, "s"),
            ]
        });
        let motors = self.drives.iter().filter_map(|drive| {
            let motor = drive.motor.as_ref()?;
            let [peak, rms, speed, inertia, margin] = motor_cells(motor);
            let (power, energy) =
                (with_unit(drive.peak_power, "W"), with_unit(drive.regenerated_energy, "J"));
            Some([
                drive.id.clone(),
                motor.name.clone().unwrap_or_default(),
                peak,
                rms,
                speed,
                inertia,
                power,
                energy,
                margin,
            ])
        });
        let at_joints =
            ["drive", "peak", "at", "RMS", "speed", "load inertia", "ext. load", "regenerated", "stalled"];
        let at_motors = [
            "drive",
            "motor",
            "peak",
            "RMS",
            "speed",
            "inertia ratio",
            "peak power",
            "regenerated",
            "margin",
        ];
        let tables = [
            Table::new("At the joints".into(), at_joints, joints),
            Table::new("At the motors".into(), at_motors, motors),
        ];
        tables.into_iter().flatten().collect()
    }

    /// The bearings and the jumps.
    pub fn other_tables(&self) -> Vec<Table> {
        let bearings = self.bearings.iter().map(|bearing| {
            let both = |load: Load, unit| format!("{} / {}", figure(load.peak), with_unit(load.rms, unit));
            [
                bearing.joint.clone(),
                both(bearing.radial, "N"),
                both(bearing.axial, "N"),
                both(bearing.moment, "N·m"),
            ]
        });
        let jumps = self.jumps.iter().take(LISTED_JUMPS).map(|jump| {
            let is_slider = self.drives.iter().any(|drive| drive.id == jump.drive && drive.is_slider);
            let size = match jump.is_step {
                true => with_unit(jump.size, if is_slider { "m" } else { "rad" }),
                false => Units::of(is_slider).speed(jump.size),
            };
            [
                jump.drive.clone(),
                format!("{} s", jump.time),
                size,
                Units::of(is_slider).effort(jump.effort),
                if_any(jump.ext_load, "N"),
            ]
        });
        let tables = [
            Table::new("Bearing loads, peak / RMS".into(), ["joint", "radial", "axial", "moment"], bearings),
            Table::new(
                format!("Jumps left out: {}", self.jump_count),
                ["drive", "at", "by", "effort", "ext. load"],
                jumps,
            ),
        ];
        tables.into_iter().flatten().collect()
    }
}
