//! A board's pins as the scene sees them: on nets, as signals, and within their ratings.

use serde::{Deserialize, Serialize};
use twinstep_base::{Kind, Time};

use super::Pulses;
use crate::electronics::{Drive, Io, Pin, Site};

// A signal's key is three times its pin's place, plus one of these.
const LEVEL: u32 = 0;
const PULSE: u32 = 1;
const VOLTS: u32 = 2;

/// The current that charges a gate or a wire has died away by then, and overloads nothing.
const SURGE: Time = Time::from_micros(5);

#[derive(Clone, Copy)]
pub(crate) struct Ratings {
    /// An input falls below the first and rises above the second.
    pub thresholds: [f64; 2],
    pub most_amperes: f64,
    pub most_volts: f64,
}

pub(crate) struct Header {
    ratings: Ratings,
    /// Each pin's name, and its connection if it is wired.
    pins: Vec<(String, Option<Pin>)>,
    /// The wired ones, by their places.
    pub wired: Vec<(usize, Pin)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Line {
    pulses: Pulses,
    is_output: bool,
    driven_since: Time,
    /// The level and the voltage that signals have given it.
    given: Option<bool>,
    given_volts: Option<f64>,
    /// On a wired pin, at the end of the last tick.
    measured: f64,
    is_overloaded: bool,
    /// What it was before each of its edges in the last tick.
    #[serde(skip)]
    history: Vec<(Time, Pulses)>,
}

/// The state of a [`Header`]. Its sets have a bit for each place.
#[derive(Serialize, Deserialize)]
pub(crate) struct Lines {
    lines: Vec<Line>,
    written: u64,
    #[serde(skip)]
    with_history: u64,
}

fn take_first(set: &mut u64) -> Option<usize> {
    let place = (*set != 0).then_some(set.trailing_zeros() as usize)?;
    *set &= *set - 1;
    Some(place)
}

impl Header {
    /// Each pin has one or more names, of which the scene may wire one.
    pub fn build(
        names: impl Iterator<Item = Vec<String>>,
        ratings: Ratings,
        site: &mut Site,
    ) -> Option<Header> {
        let mut header = Header { ratings, pins: vec![], wired: vec![] };
        for (place, mut names) in names.enumerate() {
            let wires: Vec<Pin> = names.iter().filter_map(|name| site.pin(name)).collect();
            if wires.len() > 1 {
                return site
                    .refuse(&format!("has {} wired, but they are one pin", names.join(" and ")), "wire one");
            }
            for name in &names {
                let key = 3 * place as u32;
                site.declare(name, key + LEVEL, Kind::Bool, true);
                site.signal(&format!("{name}.pulse"), key + PULSE);
                site.setting(&format!("{name}.volts"), key + VOLTS);
            }
            let [low, high] = header.ratings.thresholds;
            let wire = wires.first().map(|&wire| site.watch(wire, low, high));
            header.wired.extend(wire.map(|wire| (place, wire)));
            header.pins.push((names.swap_remove(0), wire));
        }
        Some(header)
    }

    pub fn start(&self) -> Lines {
        Lines { lines: vec![Line::default(); self.pins.len()], written: 0, with_history: 0 }
    }

    pub fn place_of(&self, pin: Pin) -> Option<usize> {
        self.wired.iter().find(|wired| wired.1 == pin).map(|wired| wired.0)
    }

    /// What the world outside makes of a pin's voltage, if it has a say.
    pub fn volts(&self, lines: &Lines, place: usize, io: &Io) -> Option<f64> {
        lines.lines[place].given_volts.or_else(|| self.pins[place].1.map(|wire| io.volts(wire)))
    }

    pub fn drive(&self, lines: &mut Lines, place: usize, drive: Drive, is_output: bool, io: &mut Io) {
        if let Some(wire) = self.pins[place].1 {
            self.check_load(lines, place, wire, io);
            io.drive(wire, drive);
            lines.lines[place].driven_since = io.now();
        }
        lines.lines[place].is_output = is_output;
    }

    fn check_load(&self, lines: &mut Lines, place: usize, wire: Pin, io: &mut Io) {
        let line = &mut lines.lines[place];
        if line.is_overloaded || io.now() < line.driven_since + SURGE {
            return;
        }
        let (Ratings { most_amperes, most_volts, .. }, name) = (self.ratings, &self.pins[place].0);
        let (amperes, volts) = (if line.is_output { io.amperes(wire).abs() } else { 0.0 }, io.volts(wire));
        let excess = if amperes > most_amperes {
            format!("{:.0} mA flows in it, and its limit is {:.0} mA", 1e3 * amperes, 1e3 * most_amperes)
        } else if !(-0.5..=most_volts).contains(&volts) {
            format!("it is at {volts:.1} V, and its limits are -0.5 and {most_volts} V")
        } else {
            return;
        };
        line.is_overloaded = true;
        io.warn(&format!("pin {name} is overloaded: {excess}"));
    }

    /// At the end of a tick. On a wired pin, a voltage that was set has lasted for that tick.
    pub fn measure(&self, lines: &mut Lines, io: &mut Io) {
        for &(place, wire) in &self.wired {
            self.check_load(lines, place, wire, io);
            let line = &mut lines.lines[place];
            line.measured = line.given_volts.take().unwrap_or_else(|| io.volts(wire));
            if line.given.take().is_some() {
                lines.written |= 1 << place;
            }
        }
    }

    /// At the start of a tick: the next pin whose level from outside has changed, and that level.
    pub fn next_written(&self, lines: &mut Lines, io: &Io) -> Option<(usize, Option<bool>)> {
        while let Some(place) = take_first(&mut lines.with_history) {
            lines.lines[place].history.clear();
        }
        let place = take_first(&mut lines.written)?;
        Some((place, self.level_from_outside(lines, place, io)))
    }

    pub fn level_from_outside(&self, lines: &Lines, place: usize, io: &Io) -> Option<bool> {
        lines.lines[place].given.or_else(|| self.pins[place].1.map(|wire| io.is_high(wire)))
    }

    pub fn write(&self, lines: &mut Lines, key: u32, value: f64) {
        let (place, [low, high]) = (key as usize / 3, self.ratings.thresholds);
        let line = &mut lines.lines[place];
        let threshold = if line.given == Some(true) { low } else { high };
        line.given_volts = (key % 3 == VOLTS).then_some(value);
        let level = Some(line.given_volts.map_or(value != 0.0, |volts| volts > threshold));
        if std::mem::replace(&mut line.given, level) != level {
            lines.written |= 1 << place;
        }
    }

    /// With a `time`, as it was then in the last tick. `supply` is the voltage of a high level.
    pub fn read(&self, lines: &Lines, key: u32, time: Option<Time>, supply: f64) -> f64 {
        let place = key as usize / 3;
        let line = &lines.lines[place];
        let later_edge =
            time.and_then(|time| line.history.get(line.history.partition_point(|edge| edge.0 < time)));
        let pulses = later_edge.map_or(line.pulses, |edge| edge.1);
        // What has been set reads back at once, though the board sees it only when the next tick starts.
        let given =
            line.given.filter(|_| time.is_none() && !line.is_output && lines.written >> place & 1 != 0);
        let level = f64::from(given.unwrap_or(pulses.is_high));
        match key % 3 {
            LEVEL => level,
            PULSE => pulses.width.seconds(),
            _ if self.pins[place].1.is_some() => line.given_volts.unwrap_or(line.measured),
            _ => line.given_volts.filter(|_| !line.is_output).unwrap_or(level * supply),
        }
    }
}

impl Lines {
    #[inline]
    pub fn note(&mut self, place: usize, time: Time, is_high: bool) {
        let line = &mut self.lines[place];
        if line.pulses.is_high != is_high {
            line.history.push((time, line.pulses));
            line.pulses.note(time, is_high);
            self.with_history |= 1 << place;
        }
    }
}
