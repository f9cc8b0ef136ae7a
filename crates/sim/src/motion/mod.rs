//! The motion kernel behind the PLCopen blocks: it plans what each `AXIS_REF` is ordered to do.
//!
//! A profile is a function of time, so a drive follows it exactly at any step, between scans too.
//! Everything here is in the axis's own units, without the offset that homing adds.

mod axis_ref;
mod profile;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twinstep_base::{Fault, Time};
use twinstep_st::{Plc, Project};

use self::axis_ref::{AxisError, AxisRef, Goal, mode};
pub(crate) use self::profile::Motion;
use self::profile::{Limits, Profile};
use crate::state;

/// Every axis of the programs, by its name. One that no drive names is virtual.
pub(crate) struct Model(IndexMap<String, AxisRef>);

impl Model {
    pub fn new(project: &Project) -> Model {
        let axes = project.variables_of_type("AXIS_REF").into_iter();
        Model(axes.filter_map(|path| AxisRef::at(project, &path).map(|axis| (path, axis))).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}

/// What the drive of an axis last did.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Feedback {
    pub position: f64,
    pub velocity: f64,
    pub is_stalled: bool,
    pub lags_too_far: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Axis {
    /// In gear, it is relative to the master.
    profile: Profile,
    since: Time,
    /// The master and the ratio.
    gear: Option<(usize, f64)>,
    /// Those of the order in hand, with which it brakes when it loses power.
    limits: Option<Limits>,
    /// Whether the order in hand has yet to be reported as completed.
    is_busy: bool,
    ends_at_rest: bool,
    feedback: Option<Feedback>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State(Vec<Axis>);

impl State {
    /// `driven` gives each axis that has a drive, and where that is.
    pub fn new(model: &Model, driven: impl Iterator<Item = (usize, f64)>) -> State {
        let mut state = State(vec![Axis::default(); model.0.len()]);
        driven.for_each(|(index, position)| state.place(index, position));
        state
    }

    /// The set motion of an axis at a time that is not in the past.
    pub fn at(&self, index: usize, time: Time) -> Motion {
        let axis = &self.0[index];
        let own = axis.profile.at((time - axis.since).seconds());
        axis.gear.map_or(own, |(master, ratio)| own.plus(ratio, self.at(master, time)))
    }

    /// Puts an axis at rest where its drive is.
    fn place(&mut self, index: usize, position: f64) {
        self.0[index] = Axis { profile: Profile::steady(Motion::at_rest(position)), ..Axis::default() };
    }

    pub fn feed_back(&mut self, index: usize, feedback: Feedback) {
        self.0[index].feedback = Some(feedback);
    }

    fn follows(&self, index: usize, leader: usize) -> bool {
        std::iter::successors(Some(index), |&at| Some(self.0[at].gear?.0)).any(|at| at == leader)
    }

    fn brake(&mut self, index: usize, now: Time) {
        let from = self.at(index, now);
        let axis = &mut self.0[index];
        if let Some(limits) = axis.limits.take() {
            (axis.profile, axis.since) = (Profile::to_velocity(from, 0.0, limits), now);
            (axis.gear, axis.is_busy) = (None, false);
        }
    }

    fn take_order(
        &mut self,
        index: usize,
        goal: Goal,
        vars: &AxisRef,
        plc: &mut Plc,
        now: Time,
    ) -> Option<()> {
        let read = |variable| plc.read_number(variable);
        let (amount, top) = (read(vars.amount), read(vars.top_velocity));
        let mut limits = Limits {
            acceleration: read(vars.acceleration),
            deceleration: read(vars.deceleration),
            jerk: Some(read(vars.jerk)).filter(|&jerk| jerk > 0.0).unwrap_or(f64::INFINITY),
        };
        // The blocks have checked these, but a program can write to an axis itself.
        let is_sound =
            [top, limits.acceleration, limits.deceleration].iter().all(|x| *x > 0.0 && x.is_finite());
        (is_sound && amount.is_finite()).then_some(())?;
        let (from, braking, mut gear) = (self.at(index, now), limits, None);
        let profile = match goal {
            Goal::ToPosition => Profile::to_position(from, amount - read(vars.offset), top, limits),
            Goal::ByDistance => Profile::to_position(from, from.position + amount, top, limits),
            Goal::AtVelocity => Profile::to_velocity(from, amount, limits),
            Goal::ToRest => Profile::to_velocity(from, 0.0, limits),
            Goal::InGear => {
                let master = (read(vars.master) as usize).checked_sub(1).filter(|&at| at < self.0.len())?;
                if self.follows(master, index) {
                    stop_on_error(AxisError::GearLoop, vars, plc);
                    return Some(());
                }
                let lead = self.at(master, now);
                if (amount * lead.velocity).abs() > from.velocity.abs() {
                    limits.deceleration = limits.acceleration;
                }
                gear = Some((master, amount));
                Profile::to_velocity(from.plus(-amount, lead), 0.0, limits)
            }
        };
        let ends_at_rest = !matches!(goal, Goal::AtVelocity | Goal::InGear);
        let feedback = self.0[index].feedback;
        self.0[index] =
            Axis { profile, since: now, gear, limits: Some(braking), is_busy: true, ends_at_rest, feedback };
        Some(())
    }
}

fn stop_on_error(error: AxisError, vars: &AxisRef, plc: &mut Plc) {
    plc.write_number(vars.mode, mode::ERROR_STOP);
    plc.write_number(vars.error, f64::from(error as u8));
    plc.write_number(vars.aborted, plc.read_number(vars.issued));
}

/// Straight after the scans, so that an order moves its axis in the same tick.
#[inline]
pub(crate) fn take_orders(model: &crate::Model, state: &mut state::State) -> Result<(), Fault> {
    for (index, (name, vars)) in model.motion.0.iter().enumerate() {
        let plc = state.plc.running_mut();
        if let Some(goal) = Goal::numbered(plc.read_number(vars.goal)) {
            plc.write_number(vars.goal, 0.0);
            state.motion.take_order(index, goal, vars, plc, state.clock).ok_or_else(|| {
                Fault::new(format!("`{name}.Order` was not written by a motion block")).on(name)
            })?;
        }
        if [mode::DISABLED, mode::ERROR_STOP].contains(&plc.read_number(vars.mode)) {
            state.motion.brake(index, state.clock);
        }
    }
    Ok(())
}

/// Writes each axis to the PLC, and makes the changes of state that no block asks for.
#[inline]
pub(crate) fn publish(model: &crate::Model, state: &mut state::State) {
    for (index, vars) in model.motion.0.values().enumerate() {
        let (plc, now) = (state.plc.running_mut(), state.clock);
        if plc.read_number(vars.number) == 0.0 {
            // The controller has just started.
            plc.write_number(vars.number, (index + 1) as f64);
            state.motion.brake(index, now);
        }
        if let Some(feedback) = state.motion.0[index].feedback.filter(|feedback| feedback.lags_too_far) {
            if plc.read_number(vars.mode) != mode::DISABLED {
                stop_on_error(AxisError::Lag, vars, plc);
            }
            // Its slaves would jump with it.
            for (slave, vars) in model.motion.0.values().enumerate() {
                if state.motion.0[slave].gear.is_some_and(|(master, _)| master == index) {
                    stop_on_error(AxisError::Lag, vars, plc);
                    state.motion.brake(slave, now);
                }
            }
            state.motion.place(index, feedback.position);
            state.motion.feed_back(index, Feedback { lags_too_far: false, ..feedback });
        }
        let (set, offset) = (state.motion.at(index, now), plc.read_number(vars.offset));
        let axis = &mut state.motion.0[index];
        plc.write_number(vars.set_position, set.position + offset);
        plc.write_number(vars.set_velocity, set.velocity);
        plc.write_number(vars.set_acceleration, set.acceleration);
        plc.write_number(vars.position, axis.feedback.map_or(set.position, |drive| drive.position) + offset);
        plc.write_number(vars.velocity, axis.feedback.map_or(set.velocity, |drive| drive.velocity));
        // A nanosecond's grace, so that rounding does not cost a whole scan.
        let is_over = (now - axis.since).seconds() + 1e-9 >= axis.profile.duration();
        if axis.is_busy && is_over && !axis.feedback.is_some_and(|drive| drive.is_stalled) {
            axis.is_busy = false;
            complete(axis.ends_at_rest, vars, plc);
        }
    }
}

fn complete(is_at_rest: bool, vars: &AxisRef, plc: &mut Plc) {
    let (mode, running) = (plc.read_number(vars.mode), plc.read_number(vars.running));
    // A search for the home switch goes on at its velocity.
    if mode == mode::HOMING && !is_at_rest {
        return;
    }
    plc.write_number(vars.completed, running);
    let is_released = mode == mode::STOPPING && plc.read_number(vars.stops_held) == 0.0;
    let is_last = running == plc.read_number(vars.issued);
    if is_last && (is_released || mode == mode::HOMING || mode == mode::DISCRETE_MOTION) {
        plc.write_number(vars.mode, mode::STANDSTILL);
    }
}
