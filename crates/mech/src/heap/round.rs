//! The substeps between two looks at the shapes.

use super::Plan;
use super::spin::outer;
use crate::algebra::{Mat3, Spatial, Vec3, rotation};

/// Under a great load they are shorter, and so many more.
const USUAL_SUBSTEPS: u32 = 4;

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
    /// After `done` of the substeps of a `step`, with no more than `most` of them.
    pub fn next(plan: &Plan, step: f64, done: u32, most: u32) -> Round {
        let (left, h) = (plan.substeps - done, step / f64::from(plan.substeps));
        let rounds = plan.fewest.div_ceil(USUAL_SUBSTEPS);
        let substeps = left.div_ceil(left.div_ceil(most.min(plan.substeps.div_ceil(rounds))));
        Round { elapsed: f64::from(done) * h, length: f64::from(substeps) * h, substeps, spin: plan.spin }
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

#[inline(always)]
pub(crate) fn turned(axes: &Mat3, vector: Spatial) -> Spatial {
    Spatial { angular: *axes * vector.angular, linear: *axes * vector.linear }
}
