//! One step of the whole world.

mod advance;
mod curve;
mod heaps;
mod imposed;
mod island;
mod pace;
mod sleep;
mod survey;

pub(crate) use advance::Work;
pub(crate) use imposed::Imposed;
pub(crate) use island::Island;
pub(crate) use pace::longest_substep;

use crate::BodyId;
use crate::algebra::{Spatial, drifted};
use crate::collide::Broad;
use crate::model::Model;
use crate::state::{Activity, State};

/// Buffers that carry nothing from one step to the next. It serves any state of its model.
pub struct Scratch {
    pub(crate) broad: Broad,
    pub(crate) survey: survey::Survey,
    pub(crate) imposed: Imposed,
    islands: island::Islands,
    heaps: heaps::Heaps,
    pub(crate) work: Work,
}

impl Scratch {
    pub fn new(model: &Model) -> Scratch {
        Scratch {
            broad: Broad::default(),
            survey: survey::Survey::default(),
            imposed: Imposed::new(model),
            islands: island::Islands::new(model),
            heaps: heaps::Heaps::default(),
            work: Work::new(model),
        }
    }
}

/// The pose or the velocity of this body is no longer a finite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotFinite(pub BodyId);

/// Further out, in m or m/s, squares overflow and positions have lost all their digits.
const LARGEST: f64 = 1e15;

/// Advances the world by `model.settings.step`.
pub fn step(model: &Model, state: &mut State, scratch: &mut Scratch) -> Result<(), NotFinite> {
    state.counts.steps += 1;
    state.listed.iter().try_for_each(|&id| check(state, id))?;
    while let Some((body, body2)) = state.freed.pop() {
        state.meet_anew(body, body2);
    }
    scratch.broad.follow(state);
    scratch.imposed.choose(model, state);
    scratch.survey.run(model, state, &mut scratch.broad, &mut scratch.work.narrow, &scratch.imposed);

    let unconverged = state.counts.unconverged;
    scratch.islands.start(state);
    scratch.imposed.advance(model, state, |body| scratch.islands.pass_over(body));
    scratch.work.start(state);
    while let Some(island) = scratch.islands.next(model, state) {
        match crate::heap::substeps(model, state, island) {
            Some(substeps) if !island.pairs.is_empty() => scratch.heaps.add(island, substeps),
            _ => scratch.work.advance(model, state, island),
        }
    }
    scratch.heaps.advance(model, state, &mut scratch.work);
    state.counts.unconverged = state.counts.unconverged.min(unconverged + 1);
    finish(model, state, scratch);
    state.listed.iter().try_for_each(|&id| check(state, id))
}

#[inline]
fn check(state: &State, id: BodyId) -> Result<(), NotFinite> {
    let body = state.body(id);
    let sum = body.pose.translation.abs() + body.motion.linear.abs() + body.motion.angular.abs();
    if sum.element_sum() < LARGEST { Ok(()) } else { Err(NotFinite(id)) }
}

/// Moves what no island has moved, and strikes from the list what stood still.
fn finish(model: &Model, state: &mut State, scratch: &Scratch) {
    let State { listed, bodies, .. } = state;
    listed.retain(|&id| {
        let body = &mut bodies[id.index()];
        let was_solved = scratch.islands.has_visited(id);
        if was_solved {
            body.applied = Spatial::ZERO;
        } else if body.motion != Spatial::ZERO {
            body.swept += body.sweep_speed * model.settings.step;
            if body.activity == Activity::Asleep && body.motion.angular != crate::Vec3::ZERO {
                curve::go_round(body, model.settings.step);
            } else {
                body.pose = drifted(&body.pose, body.motion, model.settings.step);
            }
        }
        body.is_listed = body.activity != Activity::Removed && (was_solved || body.motion != Spatial::ZERO);
        if !body.is_listed {
            (body.reach, body.shock, body.sweep_speed) = (0.0, 0.0, 0.0);
        }
        body.is_listed
    });
}
