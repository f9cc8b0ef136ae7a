//! One step of the whole world.

mod advance;
mod crew;
mod curve;
mod heaps;
mod imposed;
mod island;
mod lookout;
mod pace;
mod sleep;
mod stir;
mod survey;
mod workers;

pub(crate) use advance::Work;
pub(crate) use crew::{Crew, Share};
pub(crate) use imposed::Imposed;
pub(crate) use island::Island;
pub(crate) use pace::{longest_substep, pieces};
pub(crate) use stir::Stirring;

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
    stir: stir::Stir,
    workers: workers::Workers,
    pub(crate) work: Work,
    /// How much of the last step threads could have shared, in pairs and joints. It decides nothing but their use.
    load: usize,
}

impl Scratch {
    pub fn new(model: &Model) -> Scratch {
        Scratch {
            broad: Broad::default(),
            survey: survey::Survey::default(),
            imposed: Imposed::new(model),
            islands: island::Islands::new(model),
            heaps: heaps::Heaps::default(),
            stir: stir::Stir::default(),
            workers: workers::Workers::default(),
            work: Work::new(model),
            load: 0,
        }
    }
}

/// The pose or the velocity of this body is no longer a finite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotFinite(pub BodyId);

/// Further out, in m or m/s, squares overflow and positions have lost all their digits.
const LARGEST: f64 = 1e15;
/// Below this load, waking other threads takes longer than they save.
const SHARED_LOAD: usize = 600;
/// One thread solves a whole island that is not a heap, so it counts for no more than this.
const ISLAND_LOAD: usize = 16;

/// Advances the world by `model.settings.step`.
pub fn step(model: &Model, state: &mut State, scratch: &mut Scratch) -> Result<(), NotFinite> {
    if scratch.load < SHARED_LOAD {
        return step_with(model, state, scratch, Crew::ALONE);
    }
    Crew::call(|crew| step_with(model, state, scratch, crew))
}

fn step_with(model: &Model, state: &mut State, scratch: &mut Scratch, crew: Crew) -> Result<(), NotFinite> {
    state.counts.steps += 1;
    state.listed.iter().try_for_each(|&id| check(state, id))?;
    while let Some((body, body2)) = state.freed.pop() {
        state.meet_anew(body, body2);
    }
    scratch.broad.follow(state);
    scratch.imposed.choose(model, state);
    scratch.survey.run(model, state, &mut scratch.broad, &scratch.imposed, crew);
    advance_islands(model, state, scratch, crew);
    finish(model, state, scratch);
    state.listed.iter().try_for_each(|&id| check(state, id))
}

fn advance_islands(model: &Model, state: &mut State, scratch: &mut Scratch, crew: Crew) {
    let Scratch { survey, imposed, islands, heaps, stir, workers, work, load, .. } = scratch;
    let unconverged = state.counts.unconverged;
    islands.start(state);
    imposed.advance(model, state, |body| islands.pass_over(body));
    work.start(state);
    *load = 0;
    while let Some(island) = islands.next(model, state, &survey.lookouts.links) {
        let size = island.pairs.len() + island.joints.len() + island.ties.len();
        let plan = crate::heap::plan(model, state, island).filter(|_| size > 0);
        *load += if plan.is_some() { size } else { size.min(ISLAND_LOAD) };
        match plan {
            Some(plan) if !island.is_loose() => {
                // Those before it go first, or the last to miss the tolerance would depend on the threads.
                workers.advance(model, state, work, crew);
                stir.advance(model, state, work, island, plan, crew);
            }
            Some(plan) => heaps.add(island, plan),
            None if crew.size() > 1 && size > 0 => workers.islands.push(island),
            None => work.advance(model, state, island),
        }
    }
    if crew.size() > 1 {
        workers.advance(model, state, work, crew);
    }
    heaps.advance(model, state, work, crew);
    state.counts.unconverged = state.counts.unconverged.min(unconverged + 1);
    // Threads find broken joints in no order.
    state.freed.sort_unstable();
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
