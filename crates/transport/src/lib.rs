//! Parts that follow belts, queue, merge and stop at the end of a line. There are no forces.
//!
//! A part is a box, and it keeps a steady pace between events. A belt is looked at only in a step in which
//! the pace of one of its parts may change, so a part that rides or waits costs nothing.

mod block;
mod junction;
mod merge;
mod model;
mod path;
mod queue;
mod settle;
mod shove;
mod state;
mod step;
mod watch;

pub use block::Block;
pub use model::{Belt, Model};
pub use path::{Path, PathError};
pub use state::{Course, State};
pub use step::{Scratch, step};
pub use watch::Watch;

/// Things this close are in contact. It only absorbs rounding.
const TOUCH: f64 = 1e-9;
/// Things that overlap by less than this slide past each other.
const GRAZE: f64 = 1e-6;
/// A part climbs a step of this height onto a belt.
const CLIMB: f64 = 0.02;
