//! Joints, gears and ties during a run.

use serde::{Deserialize, Serialize};

use crate::BodyId;
use crate::algebra::{Pose, Spatial};

/// A value over one step: a cubic in the share `s` of the step that has passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Path(pub [f64; 4]);

impl Path {
    pub fn constant(value: f64) -> Path {
        Path([value, 0.0, 0.0, 0.0])
    }

    pub fn line(from: f64, to: f64) -> Path {
        Path([from, to - from, 0.0, 0.0])
    }

    /// Through its values at `s` = 0, 1/3, 2/3 and 1.
    pub fn through([start, a, b, end]: [f64; 4]) -> Path {
        let (a, b, c) = (a - start, b - start, end - start);
        Path([start, 9.0 * a - 4.5 * b + c, -22.5 * a + 18.0 * b - 4.5 * c, 13.5 * (a - b) + 4.5 * c])
    }

    #[inline]
    pub fn at(&self, s: f64) -> f64 {
        self.0[0] + s * (self.0[1] + s * (self.0[2] + s * self.0[3]))
    }

    pub fn is_constant(&self) -> bool {
        self.0[1..] == [0.0; 3]
    }
}

/// What a drive asks of a hinge or a slider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Target {
    #[default]
    None,
    Position(Path),
    Speed(Path),
    Effort(Path),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drive {
    pub target: Target,
    /// Without it a position or a speed is imposed, whatever it takes.
    pub max_effort: Option<f64>,
}

impl Drive {
    #[inline]
    pub(crate) fn is_imposed(&self) -> bool {
        self.max_effort.is_none() && matches!(self.target, Target::Position(_) | Target::Speed(_))
    }

    /// Whether it asks for no motion and no change.
    pub(crate) fn is_idle(&self) -> bool {
        match self.target {
            Target::None => true,
            Target::Position(path) | Target::Effort(path) => path.is_constant(),
            Target::Speed(path) => path == Path::constant(0.0),
        }
    }
}

/// What a motor adds to a hinge or a slider: `effort - damping v - inertia dv/dt`, less dry friction.
/// The damping acts on the speed at the end of each substep, so that no value of it is unstable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    pub effort: f64,
    pub damping: f64,
    pub inertia: f64,
    pub friction: f64,
}

/// The rows that a joint may have, as indices into the forces that it keeps for the next solve.
pub(crate) mod slot {
    /// Three against sliding and three against turning.
    pub const LOCKS: usize = 0;
    pub const STOPS: usize = 6;
    pub const FRICTION: usize = 8;
    pub const DRIVE: usize = 9;
    pub const INERTIA: usize = 10;
    pub const COUNT: usize = 11;
}

/// Forces are means over the last step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JointState {
    /// Of a hinge or a slider; not wrapped.
    pub position: f64,
    pub velocity: f64,
    /// What the drive put in.
    pub effort: f64,
    /// Whether the drive ended the step at its `max_effort`.
    pub is_stalled: bool,
    /// All that the joint does to `body`, its drive included, about the anchor.
    pub reaction: Spatial,
    pub is_broken: bool,
    pub drive: Drive,
    pub motor: Motor,
    pub(crate) forces: [f64; slot::COUNT],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CouplingState {
    /// Mean over the last step; each joint gets its factor times this.
    pub effort: f64,
    pub is_broken: bool,
    pub(crate) forces: [f64; 2],
}

/// A coordinate of a tree.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Dof {
    pub position: f64,
    pub velocity: f64,
    pub acceleration: f64,
    /// The acceleration that the last two substeps agree on. A blow is not in it.
    pub trend: f64,
    /// `velocity` is the mean over the last substep. This is what it had gained by the end of it.
    pub gain: f64,
}

/// How a tie holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hold {
    /// As a weld does. The two bodies do not collide meanwhile.
    Rigid,
    /// As a hand does: it follows within about a tenth of a second, with up to `max_force` along each axis.
    Hand { max_force: f64, turns: bool },
}

/// A constraint made during a run, which keeps a frame on `body` at a frame on `body2`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tie {
    pub body: BodyId,
    /// `None` is the world.
    pub body2: Option<BodyId>,
    pub hold: Hold,
    /// What it did to `body` over the last step, about the frame.
    pub reaction: Spatial,
    /// From each centre of mass.
    pub frame: Pose,
    pub frame2: Pose,
    pub(crate) forces: [f64; 6],
}
