//! Some bodies of a heap, the contacts among them, and the stages of their substep.

use super::batch::{Batch, Spring};
use super::gather::{Ease, Gathered, Source};
use super::lanes::{LANES, Six};
use super::load::remembered;
use super::round::{Round, turned};
use crate::BodyId;
use crate::algebra::{Mat3, Spatial, Vec3, drifted, into_axes};
use crate::dynamics::{Mover, free};
use crate::model::Model;
use crate::state::{Body, Pair, State};
use crate::step::Share;

/// A body with more contacts than this has the rest solved one by one.
const COLOURS: usize = 32;

/// A pair, and the slots of its bodies.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub pair: u32,
    pub slots: [u32; 2],
}

#[derive(Default)]
pub(super) struct Region {
    pub bodies: Vec<BodyId>,
    pub links: Vec<Link>,
    /// For each body, after a slot for all that is not dynamic: its velocity and its whitened spin, what each
    /// substep adds to them, how far they have carried it, and their values before the contacts acted.
    pub speeds: Vec<Six>,
    gains: Vec<Six>,
    moves: Vec<Six>,
    unhindered: Vec<Six>,
    eases: Vec<Ease>,
    /// The sum of its normal impulses in the last substep.
    pressed: Vec<f32>,
    /// The colours of the contacts that each body has so far.
    used: Vec<u32>,
    /// Manifolds, by colour, by whether they bore a force, and by how many points they have.
    colours: Vec<[Vec<Source>; 8]>,
    /// Those of one colour.
    sources: Vec<Source>,
    batches: Vec<Batch>,
}

impl Region {
    pub fn load(&mut self, model: &Model, state: &State, round: &Round) {
        self.load_bodies(model, state, round);
        self.batches.clear();
        if !self.links.is_empty() {
            self.colour(state);
            self.load_contacts(model, state, round.substep());
        }
    }

    fn load_bodies(&mut self, model: &Model, state: &State, round: &Round) {
        for list in [&mut self.speeds, &mut self.gains, &mut self.moves, &mut self.unhindered] {
            list.clear();
            list.resize(self.bodies.len() + 1, Six::ZERO);
        }
        self.eases.clear();
        self.eases.push(Ease::NONE);
        let (mut mover, length) = (Mover::default(), round.length);
        // In the mean of the axes that the substeps start with.
        let into_turning = round.axes(-0.5 * (length - round.substep()));
        for (slot, &id) in (1..).zip(&self.bodies) {
            let body = state.body(id);
            free::prepare(body, model.form(body.form), state.gravity, length, &mut mover);
            self.eases.push(Ease { inverse_mass: 1.0 / body.mass, turn: mover.turn_ease });
            let whiten = |motion: Spatial| {
                Six::new(motion.linear, into_axes(&mover.turn_ease, motion.angular) * body.moments)
            };
            self.speeds[slot] = whiten(body.motion);
            let mut gain = mover.free - body.motion;
            if round.is_turning() {
                gain.linear = into_turning * gain.linear;
                gain.angular -= round.spin.cross(body.motion.angular) * length;
            }
            self.gains[slot] = whiten(gain * (1.0 / f64::from(round.substeps)));
        }
    }

    /// Gives each manifold the first colour that neither of its bodies has.
    fn colour(&mut self, state: &State) {
        self.colours.resize_with(COLOURS + 1, Default::default);
        self.colours.iter_mut().flatten().for_each(Vec::clear);
        self.used.clear();
        self.used.resize(self.speeds.len(), 0);
        for &Link { pair, slots } in &self.links {
            let (a, b, manifolds) =
                (slots[0] as usize, slots[1] as usize, &state.pairs[pair as usize].manifolds);
            for (manifold, it) in (0..).zip(manifolds) {
                let count = usize::from(it.count);
                if count > 0 {
                    let colour = (self.used[a] | self.used[b]).trailing_ones();
                    let bit = 1u32.checked_shl(colour).unwrap_or(0);
                    (self.used[a], self.used[b]) = (self.used[a] | bit, self.used[b] | bit);
                    self.used[0] = 0;
                    let kind = if it.is_loaded() { 8 - count } else { count - 1 };
                    self.colours[colour as usize][kind].push(Source { pair, manifold, slots });
                }
            }
        }
    }

    fn load_contacts(&mut self, model: &Model, state: &State, h: f64) {
        let mut gathered = Gathered::default();
        for (colour, by_kind) in self.colours.iter().enumerate() {
            let width = if colour == COLOURS { 1 } else { LANES };
            self.sources.clear();
            by_kind.iter().for_each(|sources| self.sources.extend(sources));
            for sources in self.sources.chunks(width) {
                gathered.fill(model, state, &self.eases, sources);
                self.batches.push(gathered.take_batch(&self.speeds, h));
            }
        }
    }

    /// Starts the first substep, from the forces of the last.
    pub fn warm_start(&mut self, round: &Round) {
        self.unhindered.copy_from_slice(&self.speeds);
        self.accelerate(round);
        self.add_impulses();
    }

    pub fn add_impulses(&mut self) {
        self.batches.iter().for_each(|batch| batch.warm_start(&mut self.speeds));
    }

    /// Starts a later substep. What the contacts did in the last is the first guess for this one.
    pub fn accelerate(&mut self, round: &Round) {
        let turn = round.is_turning().then(|| round.spin * round.substep());
        for ((speed, unhindered), gain) in self.speeds.iter_mut().zip(&mut self.unhindered).zip(&self.gains) {
            let guess = *speed - *unhindered;
            *unhindered = *speed + *gain;
            if let Some(turn) = turn {
                *unhindered = *unhindered - Six::new(turn.cross(speed.split().0), Vec3::ZERO);
            }
            *speed = *unhindered + guess;
        }
    }

    pub fn push_apart(&mut self, spring: &Spring) {
        self.batches.iter_mut().for_each(|batch| batch.push_apart(&mut self.speeds, spring));
    }

    pub fn travel(&mut self, h: f64) {
        self.moves
            .iter_mut()
            .zip(&self.speeds)
            .for_each(|(moved, &speed)| *moved = *moved + speed * h as f32);
    }

    pub fn relax(&mut self, spring: &Spring, elapsed: f64) {
        for batch in &mut self.batches {
            batch.relax(&mut self.speeds, &self.moves, spring, elapsed as f32);
        }
    }

    pub fn sum_impulses(&mut self) {
        self.pressed.clear();
        self.pressed.resize(self.speeds.len(), 0.0);
        self.batches.iter().for_each(|batch| batch.press(&mut self.pressed));
    }

    pub fn bounce(&mut self) {
        self.batches.iter_mut().for_each(|batch| batch.bounce(&mut self.speeds));
    }

    #[inline]
    fn motion(&self, slot: usize) -> Spatial {
        self.unwhitened(slot, self.speeds[slot])
    }

    #[inline]
    fn unwhitened(&self, slot: usize, six: Six) -> Spatial {
        let (linear, angular) = six.split();
        Spatial { linear, angular: self.eases[slot].turn * angular }
    }

    /// Gives a body an impulse from outside the heap, and returns its motion after that.
    #[inline]
    pub fn push(&mut self, slot: usize, impulse: Spatial) -> Spatial {
        let Ease { inverse_mass, turn } = &self.eases[slot];
        let change = Six::new(impulse.linear * inverse_mass, into_axes(turn, impulse.angular));
        self.speeds[slot] = self.speeds[slot] + change;
        self.motion(slot)
    }

    pub fn store_contacts(&self, pairs: &mut Share<Pair>, h: f64) {
        self.batches.iter().for_each(|batch| batch.store(pairs, h));
    }

    pub fn store_bodies(&self, model: &Model, bodies: &mut Share<Body>, round: &Round) {
        let (length, end, mean) = (round.length, round.axes(round.length), round.mean_axes());
        let in_world =
            |axes: &Mat3, motion: Spatial| if round.is_turning() { turned(axes, motion) } else { motion };
        for (slot, id) in (1..).zip(&self.bodies) {
            let Some(body) = bodies.get(id.0) else { continue };
            let (new, moved) =
                (in_world(&end, self.motion(slot)), in_world(&mean, self.unwhitened(slot, self.moves[slot])));
            let form = model.form(body.form);
            body.heap_load = remembered(
                body.heap_load,
                f64::from(self.pressed[slot]) / (round.substep() * body.mass * form.size),
                length,
            );
            body.swept += form.sweep_speed(&body.pose, &moved);
            body.acceleration = (new - body.motion) * (1.0 / length);
            (body.pose, body.motion, body.is_calm) = (drifted(&body.pose, moved, 1.0), new, false);
        }
    }
}
