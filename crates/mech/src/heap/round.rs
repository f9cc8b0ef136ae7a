//! The substeps between two looks at the shapes.

use super::spin::outer;
use crate::algebra::{Mat3, Vec3, rotation};

const MOST_SUBSTEPS: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Round {
    /// Of the step, before it.
    pub elapsed: f64,
    pub length: f64,
    pub substeps: u32,
    /// Of the axes that it is solved in. At its start they are the world's.
    pub spin: Vec3,
}

impl Round {
    /// After `done` of the `count` substeps of a step, with no more than `most` of them.
    pub fn next(step: f64, count: u32, done: u32, most: u32, spin: Vec3) -> Round {
        let (left, h) = (count - done, step / f64::from(count));
        let substeps = left.div_ceil(left.div_ceil(most.min(MOST_SUBSTEPS)));
        Round { elapsed: f64::from(done) * h, length: f64::from(substeps) * h, substeps, spin }
    }

    #[inline]
    pub fn substep(&self) -> f64 {
        self.length / f64::from(self.substeps)
    }

    #[inline]
    pub fn is_turning(&self) -> bool {
        self.spin != Vec3::ZERO
    }

    /// From the turning axes to the world's.
    pub fn axes(&self, elapsed: f64) -> Mat3 {
        Mat3::from_quat(rotation(self.spin * elapsed))
    }

    /// Their mean over the round, which takes an arc to its chord.
    pub fn mean_axes(&self) -> Mat3 {
        let turn = self.spin * self.length;
        let shortening = (Mat3::IDENTITY * turn.length_squared() - outer(turn, turn)) * (1.0 / 24.0);
        self.axes(0.5 * self.length) * (Mat3::IDENTITY - shortening)
    }
}
