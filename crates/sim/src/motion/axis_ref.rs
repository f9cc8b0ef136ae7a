//! An `AXIS_REF` in the PLC's memory. The names and numbers here are those of the library's motion.st.

use twinstep_st::{Project, Variable};

/// `MC_AXIS_STATE`.
pub(super) mod mode {
    pub const DISABLED: f64 = 0.0;
    pub const STANDSTILL: f64 = 1.0;
    pub const HOMING: f64 = 2.0;
    pub const DISCRETE_MOTION: f64 = 3.0;
    pub const STOPPING: f64 = 6.0;
    pub const ERROR_STOP: f64 = 7.0;
}

/// The values of `ErrorID` that the kernel gives. The blocks give the lower ones.
#[derive(Clone, Copy)]
pub(super) enum AxisError {
    Lag = 6,
    GearLoop = 7,
}

/// `MC_GOAL`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    ToPosition,
    ByDistance,
    AtVelocity,
    ToRest,
    InGear,
}

impl Goal {
    pub fn numbered(number: f64) -> Option<Goal> {
        let goals = [Goal::ToPosition, Goal::ByDistance, Goal::AtVelocity, Goal::ToRest, Goal::InGear];
        goals.get((number as usize).checked_sub(1)?).copied()
    }
}

macro_rules! members {
    ($($field:ident: $member:literal),* $(,)?) => {
        pub(super) struct AxisRef {
            $(pub $field: Variable,)*
        }

        impl AxisRef {
            /// `None` if the variable at `path` is not the library's type.
            pub fn at(project: &Project, path: &str) -> Option<AxisRef> {
                Some(AxisRef { $($field: project.variable(&format!("{path}.{}", $member)).ok()?,)* })
            }
        }
    };
}

members! {
    mode: "State",
    set_position: "SetPosition",
    set_velocity: "SetVelocity",
    set_acceleration: "SetAcceleration",
    position: "ActPosition",
    velocity: "ActVelocity",
    error: "ErrorID",
    number: "Number",
    offset: "Offset",
    goal: "Order.Goal",
    amount: "Order.Amount",
    top_velocity: "Order.Velocity",
    acceleration: "Order.Acceleration",
    deceleration: "Order.Deceleration",
    jerk: "Order.Jerk",
    master: "Order.Master",
    issued: "Issued",
    running: "Running",
    completed: "Completed",
    aborted: "Aborted",
    stops_held: "StopsHeld",
}
