//! One step of a group of cloths, in substeps that they share with each other and with the bodies near them.

use twinstep_base::math;

use super::contacts::{Contacts, Search};
use super::grid::Link;
use super::holds::{self, Gripper};
use super::layers::{self, Group};
use super::ledger::{Accounts, Ledger};
use super::movers::Mover;
use super::state::Touched;
use super::threads::{self, Sweep};
use super::{Cloth, ClothState, Failure, LONGEST_SLICE, forces, squeeze, tethers};
use crate::algebra::{Spatial, Vec3};
use crate::{Model, State};

/// Under a great load light points dart about, so the layers' contacts are found this many times in a slice.
const STRAINED_LOOKS: f64 = 8.0;

/// For one cloth.
#[derive(Default)]
pub struct Buffers {
    pub contacts: Contacts,
    moments: Vec<f64>,
    pins: Vec<Vec3>,
    overloaded: Vec<(usize, Link)>,
    /// The share of its speed that a point keeps in a substep.
    damped: f64,
    /// The stretch that its load comes to.
    stretch: f64,
    /// The impulse that it has given each mover in this step.
    pub given: Vec<Spatial>,
    /// In newtons: what bodies and other cloths put on it.
    pub borne: f64,
}

pub struct Run<'a> {
    pub group: Group<'a>,
    /// For each cloth of the scene.
    pub states: &'a mut [ClothState],
    pub buffers: &'a mut [Buffers],
    pub layers: &'a mut layers::Scratch,
    pub ledger: &'a mut Ledger,
    pub movers: &'a mut [Mover],
    pub grippers: &'a [Gripper],
    pub model: &'a Model,
    pub world: &'a State,
}

/// One cloth of a run.
struct Member<'a> {
    cloth: &'a Cloth,
    state: &'a mut ClothState,
    buffers: &'a mut Buffers,
    movers: &'a mut [Mover],
}

impl Run<'_> {
    pub fn step(&mut self) -> Result<(), Failure> {
        self.each(|member| {
            member.state.touches.clear();
            member.buffers.given.clear();
            member.buffers.given.resize(member.movers.len(), Spatial::ZERO);
        });
        let dt = self.model.settings.step;
        let slices = (dt / LONGEST_SLICE - 1e-9).ceil().max(1.0);
        (0..slices as u64).try_for_each(|index| self.slice(dt / slices, slices - index as f64))?;
        self.group.check(self.states)
    }

    #[inline]
    fn each(&mut self, mut act: impl FnMut(&mut Member)) {
        for &index in self.group.members {
            let (state, buffers) = (&mut self.states[index], &mut self.buffers[index]);
            act(&mut Member { cloth: &self.group.cloths[index], state, buffers, movers: self.movers });
        }
    }

    /// `left` counts the slices to the end of the step, this one included.
    fn slice(&mut self, slice: f64, left: f64) -> Result<(), Failure> {
        let Run { group, grippers, model, world, .. } = *self;
        let (gravity, mut longest, mut slots) = (world.gravity(), slice, 0);
        self.each(|Member { cloth, state, .. }| {
            longest = longest.min(cloth.longest_substep).min(LONGEST_SLICE / f64::from(state.pace.substeps));
            slots += cloth.grid.slots();
        });
        let substeps = (slice / longest - 1e-9).ceil().max(1.0);
        let h = slice / substeps;
        let (blow, up) =
            (self.movers.iter().map(Mover::speed).fold(0.0, f64::max), -gravity.normalize_or(Vec3::NEG_Y));
        // Layers learn their order before they are lifted out of the floor, which may change it.
        if !self.states[group.members[0]].has_started {
            group.find(self.states, self.layers, slice, blow, up)?;
        }
        self.each(|member| {
            member.meet_bodies(model, world, grippers, slice);
            member.begin_slice(slice, h);
        });
        let is_audited = self.needs_audit();
        if is_audited {
            self.ledger.open(group.members, self.states);
        }
        let looks = if group.is_strained(self.states) { STRAINED_LOOKS } else { 1.0 };
        let (between_looks, mut are_layered) = ((substeps / looks).ceil(), false);
        for index in 0..substeps as u64 {
            if index.is_multiple_of(between_looks as u64) {
                are_layered = group.find(self.states, self.layers, between_looks * h, blow, up)?;
                squeeze::find(group.members, self.states, self.buffers, self.movers);
            }
            self.each(|member| member.advance(gravity, h, 1.0 / (left * substeps - index as f64)));
            self.constrain(h, are_layered, index + 1 == substeps as u64);
        }
        if is_audited {
            let (Group { cloths, members, .. }, states, movers) =
                (group, &mut *self.states, &mut *self.movers);
            self.ledger.close(Accounts { cloths, states, members, movers, gravity, slice });
        }
        self.each(|Member { cloth, state, buffers, movers }| {
            holds::weigh(state, grippers, movers, slice);
            state.pace.adapt(buffers.stretch / cloth.def.max_stretch, slice, cloth.grid.slots(), slots);
            state.measure(cloth);
        });
        self.movers.iter_mut().for_each(Mover::end_slice);
        Ok(())
    }

    /// Only contacts can contradict the threads. The work of a hand or of a pin that moves is not known.
    fn needs_audit(&mut self) -> bool {
        let (mut has_contacts, mut is_drawn) = (false, false);
        self.each(|Member { cloth, state, buffers: Buffers { contacts, .. }, .. }| {
            has_contacts |=
                !(contacts.points.is_empty() && contacts.cells.is_empty() && state.layers.is_empty());
            let mut pins = cloth.def.pins.iter().zip(&state.pins);
            is_drawn |= state.hand.is_some() || pins.any(|(&pin, &target)| state.point(cloth, pin) != target);
        });
        has_contacts && !is_drawn
    }

    /// From the weakest claim on a point to the strongest.
    fn constrain(&mut self, h: f64, are_layered: bool, ends_slice: bool) {
        self.movers.iter_mut().for_each(|mover| mover.begin_substep(h));
        if are_layered {
            self.group.carry_on(self.states, h);
        }
        self.each(|member| {
            member.relax(h, ends_slice);
            member.press_on_bodies(h, true);
        });
        // A layer must see the one below it held up by the floor, and may not press that one through.
        let Group { members, cloths, .. } = self.group;
        if are_layered || members.iter().any(|&index| !self.buffers[index].contacts.backings.list.is_empty())
        {
            squeeze::pass_down(members, cloths, self.states, self.buffers, self.movers, h);
            self.group.solve(
                self.states,
                h,
                self.world.counts.steps.saturating_sub(1) as f64 * self.model.settings.step,
            );
            squeeze::grip_bases(members, cloths, self.states, self.buffers, self.movers, h);
            self.each(|member| member.press_on_bodies(h, false));
        }
        self.movers.iter_mut().for_each(|mover| mover.end_substep(h));
    }
}

impl Member<'_> {
    fn meet_bodies(&mut self, model: &Model, world: &State, grippers: &[Gripper], slice: f64) {
        let (cloth, state, contacts) = (self.cloth, &mut *self.state, &mut self.buffers.contacts);
        contacts.clear();
        if !self.movers.is_empty() {
            let (speed, cell) = (state.speed + world.gravity().length() * slice, state.widest_cell(cloth));
            contacts.find(&Search { cloth, state, model, world, slice, speed, cell }, self.movers);
        }
        if !state.has_started {
            contacts.lift_out(&mut state.position, &mut state.previous);
        }
        holds::take_and_release(state, grippers, contacts, self.movers);
    }

    fn begin_slice(&mut self, slice: f64, h: f64) {
        let (cloth, state) = (self.cloth, &mut *self.state);
        let weave = state.weave.as_ref().unwrap_or(&cloth.weave);
        if h < state.substep {
            threads::ease(cloth, weave, &state.position, &mut state.slack, h / state.substep);
            state.pace.note_jolt();
        }
        if cloth.def.feels_air {
            let air = forces::Air { wind: state.wind, gusts: state.gusts, blown: state.blown };
            forces::blow(cloth, weave, &state.position, &mut state.previous, air, slice, state.substep);
            state.blown += air.wind.length() * slice;
        }
        self.buffers.damped = math::exp(-state.damping * h);
    }

    /// Moves the points as if they were free, and the pins by `share` of the way that they have left.
    fn advance(&mut self, gravity: Vec3, h: f64, share: f64) {
        let (cloth, state, buffers) = (self.cloth, &mut *self.state, &mut *self.buffers);
        let kick = if state.has_started { h } else { 0.5 * h };
        let scale = kick * state.substep;
        if cloth.def.bending > 0.0 {
            buffers.moments.resize(cloth.grid.slots(), 0.0);
            let weave = state.weave.as_ref().unwrap_or(&cloth.weave);
            forces::bend(cloth, weave, &state.position, &mut state.previous, &mut buffers.moments, scale);
        }
        for &(point, force) in &state.forces {
            let slot = cloth.grid.slot(point);
            state.previous.add(slot, force * (-scale * cloth.inverse_mass[slot]));
        }
        let (kept, fall) = (buffers.damped * h / state.substep, gravity * (buffers.damped * kick * h));
        forces::integrate(cloth, &mut state.position, &mut state.previous, kept, fall);
        (state.substep, state.has_started) = (h, true);
        buffers.pins.clear();
        for (&pin, &target) in cloth.def.pins.iter().zip(&state.pins) {
            let slot = cloth.grid.slot(pin);
            let place = target + (state.position.get(slot) - target) * (1.0 - share);
            state.position.set(slot, place);
            buffers.pins.push(place);
        }
    }

    fn relax(&mut self, h: f64, ends_slice: bool) {
        let (cloth, state, buffers) = (self.cloth, &mut *self.state, &mut *self.buffers);
        if let Some(hand) = &state.hand {
            hand.solve(cloth, &mut state.position, &state.previous, h);
        }
        let weave = state.weave.as_ref().unwrap_or(&cloth.weave);
        let mut sweep = Sweep { cloth, weave, slack: &mut state.slack, h, overloaded: None };
        sweep.relax(&mut state.position, Link::DIAGONALS);
        let strength = tethers::strength(cloth.def.mass, state.burden);
        cloth.tethers.pull(&mut state.position, &buffers.pins, strength * h * h);
        sweep.overloaded = (ends_slice && cloth.def.strength.is_some() && state.pace.is_steady())
            .then_some(&mut buffers.overloaded);
        buffers.stretch = sweep.relax(&mut state.position, Link::THREADS);
        if let Some(weave) = &mut state.weave {
            state.torn += buffers.overloaded.len() as u32;
            buffers.overloaded.drain(..).for_each(|(slot, link)| threads::cut(cloth, weave, slot, link));
        }
    }

    fn press_on_bodies(&mut self, h: f64, may_squeeze: bool) {
        let (cloth, ClothState { position, previous, holds, touches, .. }) = (self.cloth, &mut *self.state);
        holds.iter_mut().for_each(|hold| hold.solve(cloth, position, self.movers));
        self.buffers.contacts.solve(
            cloth,
            [position, previous],
            self.movers,
            h,
            may_squeeze,
            |part, push| {
                if cloth.def.is_weighed {
                    Touched::Part(part).note(touches, push / h);
                }
            },
        );
        for (mover, given) in self.movers.iter_mut().zip(&mut self.buffers.given) {
            *given += mover.take_impulse(h);
        }
    }
}
