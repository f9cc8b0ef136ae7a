//! Imposed motion that no machine could make: too many drives, a dead centre, a stop or an obstacle in the way.

use serde::{Deserialize, Serialize};
use twinstep_base::{Diagnostic, Fault, Time};
use twinstep_mech::{BodyId, JointId};

use super::mechanism::Mechanism;
use super::{Drive, Drives};
use crate::load::Loader;
use crate::mechanics::Model;
use crate::sizing::figure;

/// A link that turns this many times as fast as its drive is within about half a degree of a dead centre.
const SINGULAR: f64 = 100.0;
/// In m or rad: further than a sound stop gives.
const PAST_STOP: f64 = 1e-3;

/// An imposed drive has pressed one body deep into another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Crush {
    pub time: Time,
    pub bodies: [BodyId; 2],
}

impl Drive {
    fn fault(&self, message: String) -> Fault {
        Fault::new(message).at(self.span).on(&self.id)
    }

    /// `position` is what it is about to impose.
    #[inline]
    pub(super) fn check_limits(&self, model: &Model, position: f64) -> Result<(), Fault> {
        let [low, high] = model
            .engine
            .joint(self.joint)
            .def
            .limits
            .unwrap_or([f64::MIN, f64::MAX])
            .map(|limit| limit + self.start);
        // A REAL that holds the limit itself is rounded to seven digits.
        let slack = 1e-6 * position.abs() + 1e-9;
        if position >= low - slack && position <= high + slack {
            return Ok(());
        }
        let (id, joint, unit) = (&self.id, &self.joint_id, self.length_unit());
        Err(self.fault(match position.is_finite() {
            true => format!(
                "`{id}` drives `{joint}` to {} {unit}, past its limit of {} {unit}: keep the motion within the limits, \
                 or give the drive a `max_effort` so that the stop can hold it",
                figure(position),
                figure(if position > high { high } else { low })
            ),
            false => format!("the position that `{id}` asks of `{joint}` is no longer a finite number"),
        }))
    }
}

impl Drives {
    fn imposed_in(&self, mechanism: usize) -> impl Iterator<Item = &Drive> {
        self.of_mechanism(mechanism).filter(|drive| drive.is_imposed())
    }

    /// Each imposed drive must have a freedom of its own, or the efforts could be shared in any way.
    pub(super) fn check_freedom(&self, engine: &twinstep_mech::Model, loader: &mut Loader) {
        let is_closed =
            |(_, mechanism): &(usize, &Mechanism)| mechanism.has_loop() || !mechanism.couplings.is_empty();
        let mut state = None;
        for (index, mechanism) in self.mechanisms.iter().enumerate().filter(is_closed) {
            let state = state.get_or_insert_with(|| twinstep_mech::State::new(engine));
            let free = mechanism.posed(engine, state, |gear| gear.play == 0.0);
            let mut driven = free.clone();
            for drive in self.imposed_in(index).filter(|drive| !driven.drive(drive.joint, 0.0)) {
                let (id, joint) = (&drive.id, &drive.joint_id);
                let others: Vec<_> = self
                    .imposed_in(index)
                    .take_while(|other| other.id != *id)
                    .map(|other| format!("`{}`", other.id))
                    .collect();
                let problem = match free.clone().drive(drive.joint, 0.0) {
                    true => Diagnostic::error(format!("the loop is over-driven: `{id}` imposes the motion of `{joint}`, which {} already decides at time 0", others.join(" with ")))
                        .help("remove one of the drives, or give it a `max_effort`"),
                    false => Diagnostic::error(format!("`{id}` cannot move `{joint}`: at time 0 its loop is locked or in a singularity (a dead centre)"))
                        .help("check the axes of the loop, start it in another pose, or drive another joint"),
                };
                loader.report(problem.at(drive.span));
            }
        }
    }

    /// Looks for the cause of an effort that is climbing.
    #[cold]
    pub(super) fn check_motion(
        &self,
        drive: &Drive,
        model: &Model,
        state: &twinstep_mech::State,
    ) -> Result<(), Fault> {
        let (engine, mechanism) = (&model.engine, &self.mechanisms[drive.mechanism]);
        let (id, joint) = (&drive.id, &drive.joint_id);
        let name = |joint: JointId| {
            self.bearings.iter().find(|bearing| bearing.1 == joint).map_or("", |bearing| &bearing.0)
        };
        let whole = || mechanism.joints().filter(|&joint| !state.joint(joint).is_broken);
        if whole().count() < mechanism.joints().count()
            || (!mechanism.has_loop() && mechanism.couplings.is_empty())
        {
            return Ok(());
        }
        for other in whole().filter(|&other| engine.joint(other).has_axis()) {
            let position = state.joint(other).position;
            if engine.joint(other).def.limits.is_some_and(|[low, high]| {
                position < low.min(0.0) - PAST_STOP || position > high.max(0.0) + PAST_STOP
            }) {
                return Err(drive.fault(format!("`{id}` forces `{}` past its limit: keep the motion of `{joint}` within it, or give the drive a `max_effort`", name(other))));
            }
        }
        if !mechanism.has_loop() {
            return Ok(());
        }
        let mut posed = mechanism.posed(engine, state, |_| false);
        self.imposed_in(drive.mechanism)
            .filter(|other| other.id != *id)
            .for_each(|other| _ = posed.drive(other.joint, 0.0));
        let moves = posed.drive(drive.joint, if drive.is_slider { mechanism.length } else { 1.0 });
        if !moves || posed.body_motions().iter().any(|motion| motion.angular.length() > SINGULAR) {
            return Err(drive.fault(format!(
                "`{id}` takes `{joint}` into a singularity (a dead centre of its loop), where the effort has no bound: \
                 keep the motion clear of it, or drive another joint"
            )));
        }
        match whole().find(|&other| state.joint_error(engine, other) > 0.05 * mechanism.length) {
            Some(torn) => Err(drive.fault(format!("`{id}` takes `{joint}` through a singularity or beyond the reach of its loop, and tears `{}` apart", name(torn)))),
            None => Ok(()),
        }
    }
}

/// A hard contact of a carried body that has been pressed far beyond its give. Against what is fixed it may
/// bear no force at all, since neither side can yield.
pub(super) fn find_crush(
    drive: &Drive,
    engine: &twinstep_mech::Model,
    state: &twinstep_mech::State,
    time: Time,
) -> Option<Crush> {
    let bodies = pressed(drive, engine, state, |size| (0.02 * size).min(2e-3)).next()?;
    Some(Crush { time, bodies })
}

/// Deeper than any blow goes, a body is on its way through.
pub(super) fn check_passage(drive: &Drive, model: &Model, state: &twinstep_mech::State) -> Result<(), Fault> {
    let mut deep = pressed(drive, &model.engine, state, |size| (0.5 * size).min(0.02));
    let Some(bodies) = deep.find(|[_, other]| !state.body(*other).is_dynamic()) else { return Ok(()) };
    let (id, [own, other]) = (&drive.id, bodies.map(|body| model.name_of(body)));
    Err(drive.fault(format!(
        "`{id}` drives {own} through {other}: keep them clear, give the drive a `max_effort` so that it can stall, \
         or give one of them another `group`"
    )))
}

/// Each carried body and what it is further inside than the `depth` for the smaller one's size.
fn pressed<'a>(
    drive: &'a Drive,
    engine: &'a twinstep_mech::Model,
    state: &'a twinstep_mech::State,
    depth: fn(f64) -> f64,
) -> impl Iterator<Item = [BodyId; 2]> + 'a {
    let pairs = drive.carried.iter().flat_map(|&body| state.pairs_of(body)).filter(move |pair| {
        let forms = [pair.a, pair.b].map(|body| engine.form(state.body(body).form));
        let deep = depth(forms[0].size.min(forms[1].size));
        pair.manifolds.iter().any(|manifold| {
            (0..2).all(|side| forms[side].collider_of(manifold.pieces[side]).material.soft.is_none())
                && manifold.points().iter().any(|point| point.gap < -deep)
        })
    });
    pairs.map(|pair| if drive.carried.contains(&pair.a) { [pair.a, pair.b] } else { [pair.b, pair.a] })
}
