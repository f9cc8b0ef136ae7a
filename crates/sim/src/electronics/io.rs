//! A part's view of its pins and elements during a run.

use twinstep_base::Time;
use twinstep_circuit::{self as circuit, Meter, Probe, Reading, Response, Winding};

use super::alarms::Alarms;
use super::pins::{self, Connection};
use super::{Drive, Lamp, Model, Mount, Pin};

const MOST_WARNINGS: usize = 100;

/// What a part changes acts from now on. In the circuit, it can be read back only once time has moved.
pub(crate) struct Io<'a> {
    /// For setting ports, windings and sources.
    pub circuit: &'a mut circuit::State,
    pub(super) model: &'a Model,
    pub(super) pins: &'a mut pins::State,
    pub(super) candelas: &'a mut [f64],
    pub(super) part: usize,
    pub(super) alarms: &'a mut Alarms,
    pub(super) warnings: &'a mut Vec<(usize, Time, String)>,
}

impl Io<'_> {
    pub fn now(&self) -> Time {
        self.circuit.now()
    }

    /// Whether [`Part::read_at`](crate::parts::Part::read_at) may be asked about this tick.
    pub fn is_followed(&self) -> bool {
        self.pins.are_followed
    }

    /// Sets a lamp's intensity on its axis.
    pub fn shine(&mut self, lamp: Lamp, candela: f64) {
        self.candelas[lamp.0] = candela;
    }

    /// Every lamp that is lit: its mount, the angle from its axis at which it has half its intensity, and its candelas.
    pub fn lights(&self) -> impl Iterator<Item = (Mount, f64, f64)> {
        let lamps = self.model.fixings.lamps.iter().zip(&*self.candelas);
        lamps
            .filter(|(_, candela)| **candela > 0.0)
            .map(|(&(mount, angle), &candela)| (mount, angle, candela))
    }

    /// Replaces the time at which [`Part::wake`](crate::parts::Part::wake) is called next.
    pub fn wake_at(&mut self, time: Time) {
        self.alarms.set(self.part, time);
    }

    pub fn drive(&mut self, pin: Pin, drive: Drive) {
        self.model.pins.drive(pin, drive, self.pins, self.circuit);
    }

    /// Of a watched pin, as of its last edge.
    pub fn is_high(&self, pin: Pin) -> bool {
        self.pins.levels[pin.0]
    }

    /// Above the part's ground.
    pub fn volts(&self, pin: Pin) -> f64 {
        match self.model.pins.all[pin.0].1 {
            Connection::Wire(wire) => self.pins.wire_volts[wire],
            Connection::Circuit { nets: [own, ground], .. } | Connection::Sensor([own, ground]) => {
                self.read(Probe::voltage(own, ground))
            }
        }
    }

    /// What flows out of the part at this pin.
    pub fn amperes(&self, pin: Pin) -> f64 {
        match self.model.pins.all[pin.0].1 {
            Connection::Sensor(_) => 0.0,
            Connection::Wire(wire) => {
                let (drive, volts) = (self.pins.drives[pin.0], self.pins.wire_volts[wire]);
                drive.up * (drive.volts - volts) - drive.down * volts
            }
            Connection::Circuit { down, up, .. } => {
                -self.read(down.current()) - up.map_or(0.0, |up| self.read(up.current()))
            }
        }
    }

    pub fn read(&self, probe: Probe) -> f64 {
        self.circuit.read(&self.model.circuit, probe)
    }

    /// The integrals since it was last taken.
    pub fn take(&mut self, meter: Meter) -> Reading {
        self.circuit.take_reading(&self.model.circuit, meter)
    }

    pub fn take_response(&mut self, winding: Winding) -> Response {
        self.circuit.take_response(&self.model.circuit, winding)
    }

    /// For the summary of the run, which adds the part's id and the time. Repeats are dropped.
    pub fn warn(&mut self, message: &str) {
        let is_new = !self.warnings.iter().any(|(part, _, known)| *part == self.part && known == message);
        if is_new && self.warnings.len() < MOST_WARNINGS {
            self.warnings.push((self.part, self.circuit.now(), message.to_owned()));
        }
    }
}
