//! The look that all plots share.

use std::ops::Range;

use plotters::style::RGBColor;
use twinstep_base::Value;

pub(crate) use super::envelope::{Envelope, Point};

pub(crate) const LINE: RGBColor = RGBColor(0x1f, 0x6f, 0xd0);
pub(crate) const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xec);
pub(crate) const INK: RGBColor = RGBColor(0x34, 0x40, 0x54);

/// A tick on an axis over `range`, without the noise that stepping along it leaves.
pub(crate) fn number_label(value: f64, range: &Range<f64>) -> String {
    Value::Single(if value.abs() < (range.end - range.start) * 1e-7 { 0.0 } else { value as f32 }).to_string()
}
