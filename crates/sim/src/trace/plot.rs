//! The look that all plots share.

use std::ops::Range;

use plotters::style::RGBColor;
use twinstep_base::Value;

pub(crate) const LINE: RGBColor = RGBColor(0x1f, 0x6f, 0xd0);
pub(crate) const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xec);
pub(crate) const INK: RGBColor = RGBColor(0x34, 0x40, 0x54);

/// A tick on an axis over `range`, without the noise that stepping along it leaves.
pub(crate) fn number_label(value: f64, range: &Range<f64>) -> String {
    Value::Single(if value.abs() < (range.end - range.start) * 1e-7 { 0.0 } else { value as f32 }).to_string()
}

/// Twice the width in pixels. More would not show.
const MAX_BUCKETS: usize = 2_000;

/// Seconds and a value.
pub(crate) type Point = (f64, f64);

/// The lowest and the highest of some neighbouring samples, so that no spike is lost in a long run.
#[derive(Clone, Copy)]
struct Bucket {
    low: Point,
    high: Point,
}

impl Bucket {
    fn merge(self, later: Bucket) -> Bucket {
        Bucket {
            low: if later.low.1 < self.low.1 { later.low } else { self.low },
            high: if later.high.1 >= self.high.1 { later.high } else { self.high },
        }
    }

    fn in_order(self) -> [Point; 2] {
        if self.low.0 <= self.high.0 { [self.low, self.high] } else { [self.high, self.low] }
    }
}

/// Samples over time, thinned as they come so that memory does not grow.
#[derive(Clone, Default)]
pub(crate) struct Envelope {
    buckets: Vec<Bucket>,
    samples: u64,
    /// A bucket holds 2 to this power of samples.
    halvings: u32,
}

impl Envelope {
    pub fn add(&mut self, point: Point) {
        if self.samples == (MAX_BUCKETS as u64) << self.halvings {
            self.halvings += 1;
            self.buckets = self.buckets.chunks_exact(2).map(|pair| pair[0].merge(pair[1])).collect();
        }
        let sample = Bucket { low: point, high: point };
        match self.buckets.last_mut() {
            Some(last) if !self.samples.is_multiple_of(1 << self.halvings) => *last = last.merge(sample),
            _ => self.buckets.push(sample),
        }
        self.samples += 1;
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.buckets.iter().flat_map(|bucket| bucket.in_order())
    }
}
