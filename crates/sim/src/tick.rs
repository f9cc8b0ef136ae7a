//! The order of a tick. It is the contract in docs/lockstep.md.

use twinstep_base::Fault;

use crate::profile::{Profile, Stage};
use crate::state::{Scratch, State};
use crate::{Model, electronics, links, mechanics, motion, plc, process};

/// Advances the machine by one tick. The inputs that are due have been applied.
#[inline(always)]
pub(crate) fn tick(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    profile: &mut Profile,
) -> Result<(), Fault> {
    profile.start_tick();
    plc::scan_due_tasks(model, state)?;
    motion::take_orders(model, state)?;
    links::apply_from_tags(model, state)?;
    profile.finish(Stage::Plc);
    electronics::advance(model, state, scratch)?;
    profile.finish(Stage::Electronics);
    if model.mechanics.is_due(state.clock, model.tick) {
        mechanics::advance(model, state, scratch)?;
    }
    profile.finish(Stage::Mechanics);
    if model.process.is_due(state.clock) {
        process::advance(model, state, scratch)?;
    }
    profile.finish(Stage::Process);
    state.clock += model.tick;
    sense(model, state, scratch)?;
    profile.finish(Stage::Sensors);
    Ok(())
}

/// Whether a tick is one scan and nothing else, until the next input.
#[inline]
pub(crate) fn is_only_a_scan(model: &Model, state: &State) -> bool {
    !model.mechanics.runs()
        && model.electronics.is_empty()
        && !model.process.exists()
        && model.links.is_empty()
        && model.motion.names().next().is_none()
        && matches!(model.plc.project.tasks(), [task] if task.period == model.tick)
        && state.forces.is_empty()
}

/// The last stage, which also runs once before the first tick.
#[inline(always)]
pub(crate) fn sense(model: &Model, state: &mut State, scratch: &mut Scratch) -> Result<(), Fault> {
    if model.mechanics.is_due(state.clock - model.tick, model.tick) {
        mechanics::sense(model, state, scratch)?;
    }
    electronics::sense(model, state, scratch)?;
    publish(model, state)
}

/// Writes what the sensors last saw to their tags, and follows the links. Doing so twice changes nothing.
#[inline(always)]
pub(crate) fn publish(model: &Model, state: &mut State) -> Result<(), Fault> {
    if model.mechanics.runs() {
        mechanics::publish(model, state);
    }
    motion::publish(model, state);
    process::publish(model, state);
    links::apply_all(model, state)
}
