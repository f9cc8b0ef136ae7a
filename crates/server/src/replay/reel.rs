//! The moments of a run that a replay shows, in bounded memory however long it is.

use std::ops::RangeInclusive;

use twinstep_sim::{Time, Value};

const MAX_MOMENTS: usize = 3000;
const MAX_BYTES: usize = 48 << 20;
/// Kept whatever their size.
const MIN_MOMENTS: usize = 16;

pub struct Moment {
    pub time: Time,
    pub frame: Vec<u8>,
    pub values: Vec<Value>,
}

impl Moment {
    fn bytes(&self) -> usize {
        self.frame.len() + size_of_val(self.values.as_slice())
    }
}

pub struct Reel {
    pub moments: Vec<Moment>,
    /// Doubles whenever the reel is full.
    period: Time,
    /// Every tick in here is kept.
    close_up: Option<RangeInclusive<Time>>,
    bytes: usize,
}

impl Reel {
    pub fn new(tick: Time, close_up: Option<RangeInclusive<Time>>) -> Reel {
        Reel { moments: vec![], period: tick, close_up, bytes: 0 }
    }

    pub fn wants(&self, time: Time) -> bool {
        self.moments
            .last()
            .is_none_or(|last| time >= last.time + self.period || (time > last.time && self.is_close(time)))
    }

    fn is_close(&self, time: Time) -> bool {
        self.close_up.as_ref().is_some_and(|close_up| close_up.contains(&time))
    }

    pub fn push(&mut self, moment: Moment) {
        if !self.is_close(moment.time) {
            self.bytes += moment.bytes();
        }
        self.moments.push(moment);
        if self.moments.len() > MAX_MOMENTS || (self.bytes > MAX_BYTES && self.moments.len() > MIN_MOMENTS) {
            self.thin();
        }
    }

    fn thin(&mut self) {
        (self.period, self.bytes) = (self.period * 2, 0);
        for moment in std::mem::take(&mut self.moments) {
            if self.wants(moment.time) {
                self.bytes += if self.is_close(moment.time) { 0 } else { moment.bytes() };
                self.moments.push(moment);
            }
        }
    }
}
