//! Runs test programs and records their pins.

use twinstep_avr::registers::RAM_START;
use twinstep_avr::{Firmware, Mcu, Pin, PinChange};
use twinstep_base::{Fault, Time};

use crate::assembler::Code;

pub fn cycles(count: u64) -> Time {
    Time::from_picos(62_500 * count)
}

pub struct Rig {
    pub firmware: Firmware,
    pub mcu: Mcu,
    pub now: Time,
    pub changes: Vec<PinChange>,
}

impl Rig {
    pub fn new(code: &Code) -> Rig {
        Rig::wired(code, 0)
    }

    pub fn wired(code: &Code, pins: u32) -> Rig {
        let firmware = Firmware::from_bytes(&code.bytes()).unwrap();
        Rig { mcu: Mcu::new(&firmware, pins), firmware, now: Time::ZERO, changes: vec![] }
    }

    pub fn after(code: &Code, count: u64) -> Rig {
        let mut rig = Rig::new(code);
        rig.run_to(count);
        rig
    }

    pub fn try_run_to(&mut self, cycle: u64) -> Result<(), Fault> {
        while self.now < cycles(cycle) {
            self.now = self.mcu.run_ahead(&self.firmware, self.now, cycles(cycle))?;
            self.collect();
        }
        Ok(())
    }

    pub fn run_to(&mut self, cycle: u64) {
        self.try_run_to(cycle).unwrap();
    }

    pub fn collect(&mut self) {
        self.changes.extend(std::iter::from_fn(|| self.mcu.next_change(self.now)));
    }

    pub fn set_at(&mut self, cycle: u64, pin: Pin, level: bool) {
        self.run_to(cycle);
        self.mcu.set_level(self.now, pin, Some(level));
    }

    pub fn saved(&self, count: usize) -> &[u8] {
        &self.mcu.data()[RAM_START..][..count]
    }

    /// The cycles at which `pin` changed. It starts low.
    pub fn edges(&self, pin: Pin) -> Vec<u64> {
        let mut level = false;
        let is_edge = |change: &&PinChange| std::mem::replace(&mut level, pin.is_in(change.levels)) != level;
        self.changes.iter().filter(is_edge).map(|change| change.time.div_floor(cycles(1))).collect()
    }

    /// The high time and the period of the last whole pulse, in cycles.
    pub fn pulse(&self, pin: Pin) -> (u64, u64) {
        let edges = self.edges(pin);
        let last_rise = (edges.len() - 1) & !1;
        (edges[last_rise - 1] - edges[last_rise - 2], edges[last_rise] - edges[last_rise - 2])
    }

    pub fn state(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.mcu).unwrap()
    }
}

/// Runs two chips whose `pins` are joined one to one, each net with a pull-up.
pub fn run_joined(codes: [&Code; 2], pins: &[Pin], cycle: u64) -> [Rig; 2] {
    let mut rigs = codes.map(|code| Rig::wired(code, pins.iter().map(|pin| pin.mask()).sum()));
    let (mut now, mut low) = (Time::ZERO, u32::MAX);
    while now < cycles(cycle) {
        let pulled =
            |rig: &Rig| rig.changes.last().map_or(0, |change| change.drives.output & !change.drives.high);
        let pulled = pulled(&rigs[0]) | pulled(&rigs[1]);
        if pulled == low {
            now = rigs
                .iter_mut()
                .map(|rig| rig.mcu.run_ahead(&rig.firmware, now, cycles(cycle)).unwrap())
                .min()
                .unwrap();
        }
        for rig in &mut rigs {
            for &pin in pins.iter().filter(|pin| pin.is_in(pulled ^ low)) {
                rig.mcu.set_level(now, pin, Some(!pin.is_in(pulled)));
            }
            rig.now = now;
            rig.collect();
        }
        low = pulled;
    }
    rigs
}
