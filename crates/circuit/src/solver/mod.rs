//! Advancing a circuit through time.
//!
//! The solver works one step ahead of the clock and answers from that step's parabola. A change from outside
//! cuts the step at that instant. So the steps depend on the circuit and its changes alone, never on how
//! often it is looked at, and a circuit at rest takes no steps at all.

mod newton;
mod pace;
mod start;
mod step;

use twinstep_base::{Fault, Time};

pub(crate) use pace::Pace;

use crate::sparse::{Factors, Position};
use crate::{Model, State};

/// Works out the currents of the elements that [`Builder::law`](crate::Builder::law) added.
pub trait Laws {
    /// `volts` may be trial values that the solver goes on to reject.
    fn current(&mut self, key: usize, volts: &[f64]) -> Result<f64, Fault>;
}

/// For a circuit that has none.
impl Laws for () {
    fn current(&mut self, _: usize, _: &[f64]) -> Result<f64, Fault> {
        Ok(0.0)
    }
}

/// How much the solver has done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub steps: u64,
    pub rejected: u64,
    pub solutions: u64,
    pub factorisations: u64,
}

/// Buffers that follow from a [`Model`] and a [`State`].
#[derive(Clone, Debug)]
pub struct Scratch {
    factors: Factors,
    /// The order that `factors` is compiled for.
    compiled: Vec<Position>,
    is_trusted: bool,
    /// The α that `factors` and `offsets` hold for, until a tangent changes.
    factored: Option<f64>,
    /// The constant parts of the tangents, on the right-hand side.
    offsets: Vec<f64>,
    /// The sources and the history, on the right-hand side.
    drive: Vec<f64>,
    rhs: Vec<f64>,
    error: Vec<f64>,
    /// `dq/dt` at the inner point and at the end of the step being tried.
    rates: [Vec<f64>; 2],
    pub work: Work,
}

impl Scratch {
    /// Call it whenever the state may have been replaced. It costs one factorisation, and changes no result.
    pub fn distrust(&mut self) {
        (self.factored, self.is_trusted) = (None, false);
    }

    pub fn new(model: &Model) -> Scratch {
        let zeros = || vec![0.0; model.unknowns.len()];
        Scratch {
            factors: Factors::compile(&model.pattern, model.unknowns.len(), &[]),
            compiled: vec![],
            is_trusted: false,
            factored: None,
            offsets: zeros(),
            drive: zeros(),
            rhs: zeros(),
            error: zeros(),
            rates: [zeros(), zeros()],
            work: Work::default(),
        }
    }
}

pub struct Solver<'a> {
    pub model: &'a Model,
    pub state: &'a mut State,
    pub scratch: &'a mut Scratch,
    pub laws: &'a mut dyn Laws,
}

impl Solver<'_> {
    /// The time up to which the solution is known, and before which no comparator changes.
    /// Call it only when the clock is about to move on.
    #[inline]
    pub fn horizon(&mut self) -> Result<Time, Fault> {
        if self.state.is_cut || self.state.stride.end <= self.state.now {
            self.step()?;
        }
        Ok(self.state.stride.end)
    }

    /// Moves the clock to `to`, or to the first change of a comparator. True if one changed.
    #[inline]
    pub fn advance(&mut self, to: Time) -> Result<bool, Fault> {
        while self.state.now < to {
            let horizon = self.horizon()?;
            self.state.now = horizon.min(to);
            if horizon <= to && !self.state.comparators.is_empty() && self.compare() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compare(&mut self) -> bool {
        let mut changed = false;
        for (index, level) in self.model.devices.comparators.iter().enumerate() {
            let volts = self.state.voltage(level.control[0]) - self.state.voltage(level.control[1]);
            let has_crossed = level.excess(self.state.comparators[index], volts) > 0.0;
            self.state.comparators[index] ^= has_crossed;
            changed |= has_crossed;
        }
        changed
    }
}
