//! The counting and waveform logic that the three timers share, in counts rather than cycles.
//!
//! As in the datasheet's timing diagrams, a match takes effect on the count that leaves the matching value.

use serde::{Deserialize, Serialize};

pub const OVERFLOW: u8 = 0x01;
const MATCH_A: u8 = 0x02;
pub const CAPTURE: u8 = 0x20;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// Normal mode and CTC.
    #[default]
    Plain,
    Fast,
    PhaseCorrect,
    PhaseAndFrequencyCorrect,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Top {
    #[default]
    Max,
    Fixed(u16),
    CompareA,
    Capture,
}

use Shape::*;

/// The waveform generation modes of an 8-bit timer. Reserved ones count normally.
#[rustfmt::skip]
pub const NARROW_MODES: [(Shape, Top); 8] = [
    (Plain, Top::Max), (PhaseCorrect, Top::Max), (Plain, Top::CompareA), (Fast, Top::Max),
    (Plain, Top::Max), (PhaseCorrect, Top::CompareA), (Plain, Top::Max), (Fast, Top::CompareA),
];

#[rustfmt::skip]
pub const WIDE_MODES: [(Shape, Top); 16] = [
    (Plain, Top::Max), (PhaseCorrect, Top::Fixed(0xFF)), (PhaseCorrect, Top::Fixed(0x1FF)), (PhaseCorrect, Top::Fixed(0x3FF)),
    (Plain, Top::CompareA), (Fast, Top::Fixed(0xFF)), (Fast, Top::Fixed(0x1FF)), (Fast, Top::Fixed(0x3FF)),
    (PhaseAndFrequencyCorrect, Top::Capture), (PhaseAndFrequencyCorrect, Top::CompareA),
    (PhaseCorrect, Top::Capture), (PhaseCorrect, Top::CompareA),
    (Plain, Top::Capture), (Plain, Top::Max), (Fast, Top::Capture), (Fast, Top::CompareA),
];

/// What a match does to an output, on the way up.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Action {
    #[default]
    Disconnected,
    Toggle,
    Clear,
    Set,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counter {
    pub max: u16,
    pub shape: Shape,
    pub top: Top,
    pub count: u16,
    is_falling: bool,
    /// A write to the count hides any match on the next count.
    pub is_blocked: bool,
    compare: [u16; 2],
    /// What the program wrote. PWM modes take it over once a period.
    buffer: [u16; 2],
    pub capture: u16,
    pub actions: [Action; 2],
    pub outputs: [bool; 2],
}

impl Counter {
    pub fn new(max: u16) -> Counter {
        Counter { max, ..Counter::default() }
    }

    /// `output_modes` are the COM bits of the two channels.
    pub fn configure(&mut self, (shape, top): (Shape, Top), output_modes: [u8; 2]) {
        (self.shape, self.top) = (shape, top);
        self.is_falling &= self.is_dual_slope();
        if shape == Plain {
            self.compare = self.buffer;
        }
        let a_toggles = top == Top::CompareA || (shape, top) == (Fast, Top::Capture);
        for (channel, output_mode) in output_modes.into_iter().enumerate() {
            self.actions[channel] = match output_mode {
                1 if shape == Plain || channel == 0 && a_toggles => Action::Toggle,
                2 => Action::Clear,
                3 => Action::Set,
                _ => Action::Disconnected,
            };
        }
    }

    /// Gives the value as stored: a fixed top masks the bits above it.
    pub fn set_compare(&mut self, channel: usize, value: u16) -> u16 {
        self.buffer[channel] = if let Top::Fixed(top) = self.top { value & top } else { value };
        if self.shape == Plain {
            self.compare = self.buffer;
        }
        self.buffer[channel]
    }

    fn is_dual_slope(&self) -> bool {
        matches!(self.shape, PhaseCorrect | PhaseAndFrequencyCorrect)
    }

    pub fn top_value(&self) -> u16 {
        match self.top {
            Top::Max => self.max,
            Top::Fixed(top) => top,
            Top::CompareA => self.compare[0],
            Top::Capture => self.capture,
        }
    }

    /// Does to an output what a match does. `is_reversed` swaps setting and clearing.
    pub fn act(&mut self, channel: usize, is_reversed: bool) {
        self.outputs[channel] = match self.actions[channel] {
            Action::Disconnected => self.outputs[channel],
            Action::Toggle => !self.outputs[channel],
            Action::Clear => is_reversed,
            Action::Set => !is_reversed,
        };
    }

    fn set_or_clear(&mut self, channel: usize, is_reversed: bool) {
        if self.actions[channel] != Action::Toggle {
            self.act(channel, is_reversed);
        }
    }

    /// One count. Gives the flags that it raises.
    pub fn tick(&mut self) -> u8 {
        let is_blocked = std::mem::take(&mut self.is_blocked);
        let value = self.count;
        if self.is_dual_slope() && value == 0 {
            self.is_falling = false;
            if self.shape == PhaseAndFrequencyCorrect {
                self.compare = self.buffer;
            }
        }
        let top = self.top_value();
        let is_matched_top = matches!(self.top, Top::CompareA | Top::Capture);
        let is_at_top = value == top && !self.is_falling && !(is_blocked && is_matched_top);
        self.is_falling |= is_at_top && self.is_dual_slope();
        let mut flags = if is_at_top && self.top == Top::Capture { CAPTURE } else { 0 };
        for channel in 0..2 {
            if value == self.compare[channel] && !is_blocked {
                flags |= MATCH_A << channel;
                self.act(channel, self.is_falling);
            }
        }
        let overflows = if self.is_falling {
            self.count = value.saturating_sub(1);
            value == 1
        } else {
            self.count = if is_at_top || value == self.max { 0 } else { value + 1 };
            if self.shape == Plain { value == self.max } else { is_at_top }
        };
        if is_at_top && matches!(self.shape, Fast | PhaseCorrect) {
            self.compare = self.buffer;
            for channel in 0..2 {
                // In phase-correct mode this keeps the pulse symmetric when the match on the way up was missed.
                if self.shape == Fast || self.compare[channel] <= top {
                    self.set_or_clear(channel, self.shape == Fast || self.compare[channel] == top);
                }
            }
        }
        flags | if overflows { OVERFLOW } else { 0 }
    }

    /// How many counts from now on do nothing but count.
    fn quiet_counts(&self) -> u16 {
        let ([a, b], count) = (self.compare, self.count);
        if self.is_blocked || count == 0 && self.is_dual_slope() {
            0
        } else if self.is_falling {
            count.wrapping_sub(a).min(count.wrapping_sub(b)).min(count - 1)
        } else {
            [a, b, self.top_value()]
                .map(|mark| mark.wrapping_sub(count))
                .into_iter()
                .fold(self.max - count, u16::min)
        }
    }

    fn count_quietly(&mut self, counts: u16) {
        self.count = if self.is_falling { self.count - counts } else { self.count + counts };
    }

    /// Gives the flags raised. Only the last count may do something that [`Self::counts_to_news`] would report.
    pub fn advance(&mut self, mut counts: u64) -> u8 {
        let mut flags = 0;
        loop {
            let quiet = self.quiet_counts();
            if counts <= quiet.into() {
                self.count_quietly(counts as u16);
                return flags;
            }
            self.count_quietly(quiet);
            counts -= u64::from(quiet) + 1;
            flags |= self.tick();
            let top = u64::from(self.top_value());
            let period = if self.is_dual_slope() { (2 * top).max(1) } else { top + 1 };
            if counts > 2 * period && self.count == 0 && self.compare == self.buffer {
                counts = period + counts % period;
            }
        }
    }

    /// The counts until an output changes or a flag rises that is not among `raised`, if that ever happens.
    pub fn counts_to_news(mut self, raised: u8) -> Option<u64> {
        // A period has at most seven marks, and the third is like all that follow.
        const MARKS: usize = 21;
        let (outputs, mut counts) = (self.outputs, 0);
        (0..MARKS).find_map(|_| {
            let quiet = self.quiet_counts();
            self.count_quietly(quiet);
            counts += u64::from(quiet) + 1;
            (self.tick() & !raised != 0 || self.outputs != outputs).then_some(counts)
        })
    }
}
