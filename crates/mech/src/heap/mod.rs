//! Many loose parts that tumble over each other.
//!
//! Where each of them ends up is a matter of chance, so solving their contacts exactly would buy nothing. They get
//! a few substeps instead, each with one sweep that pushes overlaps apart through a stiff, damped spring and one
//! that takes the speed of that push out again. Eight contacts that share no body are solved at once, in single
//! precision; poses stay in double. The lanes and their order are fixed, so every machine gets the same bits.

mod batch;
mod choice;
mod lanes;

use batch::{Batch, Gathered, Spring};
pub(crate) use choice::{note_jam, substeps};
use lanes::{LANES, Six};

use crate::BodyId;
use crate::algebra::{Spatial, Vec3, drifted, into_axes};
use crate::dynamics::{Mover, Substep, free};
use crate::model::Model;
use crate::state::State;
use crate::step::{Island, Work};

/// Substeps between two looks at the shapes.
const MOST_SUBSTEPS: u32 = 4;
/// A body with more contacts than this has the rest solved one by one.
const COLOURS: usize = 32;

#[derive(Default)]
pub(crate) struct Heap {
    /// For each body of the heap, after a slot for all that is not dynamic: its velocity and its whitened spin,
    /// what each substep adds to them, how far they have carried it, and their values before the contacts acted.
    speeds: Vec<Six>,
    gains: Vec<Six>,
    moves: Vec<Six>,
    unhindered: Vec<Six>,
    /// The colours of the contacts that each body has so far.
    used: Vec<u32>,
    /// Pairs and manifolds, by colour and by how many points they have.
    colours: Vec<[Vec<(u32, u32)>; 4]>,
    batches: Vec<Batch>,
}

impl Work {
    /// Takes a heap, or several that need the same number of substeps, through a step.
    pub(crate) fn advance_heap(&mut self, model: &Model, state: &mut State, heap: &Island, substeps: u32) {
        let rounds = substeps.div_ceil(MOST_SUBSTEPS);
        let (step, substeps) = (model.settings.step, substeps.div_ceil(rounds));
        let length = step / f64::from(rounds);
        for round in 0..rounds {
            if round > 0 {
                self.collide(model, state, heap, &Substep::new(f64::from(round) * length, length, step));
            }
            let h = length / f64::from(substeps);
            self.heap.load_bodies(model, state, &heap.bodies, length, substeps, &mut self.movers);
            self.heap.colour(state, &heap.pairs, &self.movers);
            self.heap.load_contacts(model, state, &self.movers, h);
            self.heap.solve(substeps, h);
            self.heap.batches.iter().for_each(|batch| batch.store(state, h));
            self.heap.store_bodies(model, state, &heap.bodies, length, &self.movers);
        }
    }
}

impl Heap {
    fn load_bodies(
        &mut self,
        model: &Model,
        state: &State,
        bodies: &[BodyId],
        length: f64,
        substeps: u32,
        movers: &mut [Mover],
    ) {
        for list in [&mut self.speeds, &mut self.gains, &mut self.moves, &mut self.unhindered] {
            list.clear();
            list.resize(bodies.len() + 1, Six::ZERO);
        }
        for (slot, &id) in (1..).zip(bodies) {
            let (body, mover) = (state.body(id), &mut movers[id.index()]);
            free::prepare(body, model.form(body.form), state.gravity, length, mover);
            mover.block = slot as u32;
            let whiten = |motion: Spatial| {
                Six::new(motion.linear, into_axes(&mover.turn_ease, motion.angular) * body.moments)
            };
            self.speeds[slot] = whiten(body.motion);
            self.gains[slot] = whiten((mover.free - body.motion) * (1.0 / f64::from(substeps)));
        }
    }

    /// Gives each manifold the first colour that neither of its bodies has.
    fn colour(&mut self, state: &State, pairs: &[u32], movers: &[Mover]) {
        self.colours.resize_with(COLOURS + 1, Default::default);
        self.colours.iter_mut().flatten().for_each(Vec::clear);
        self.used.clear();
        self.used.resize(self.speeds.len(), 0);
        for &index in pairs {
            let pair = &state.pairs[index as usize];
            let [a, b] = [pair.a, pair.b].map(|id| slot(state, movers, id));
            for (place, manifold) in (0..).zip(&pair.manifolds).filter(|(_, manifold)| manifold.count > 0) {
                let colour = (self.used[a] | self.used[b]).trailing_ones();
                let bit = 1u32.checked_shl(colour).unwrap_or(0);
                (self.used[a], self.used[b]) = (self.used[a] | bit, self.used[b] | bit);
                self.used[0] = 0;
                self.colours[colour as usize][usize::from(manifold.count) - 1].push((index, place));
            }
        }
    }

    fn load_contacts(&mut self, model: &Model, state: &State, movers: &[Mover], h: f64) {
        self.batches.clear();
        let mut gathered = Gathered::default();
        for (colour, by_count) in self.colours.iter().enumerate() {
            let width = if colour == COLOURS { 1 } else { LANES };
            let mut manifolds = by_count.iter().flatten().peekable();
            while let Some(&source) = manifolds.next() {
                gathered.add(model, state, movers, source);
                if gathered.len() == width || manifolds.peek().is_none() {
                    self.batches.push(gathered.take_batch(&self.speeds, h));
                }
            }
        }
    }

    fn solve(&mut self, substeps: u32, h: f64) {
        let spring = Spring::new(h);
        for substep in 0..substeps {
            for ((speed, unhindered), gain) in
                self.speeds.iter_mut().zip(&mut self.unhindered).zip(&self.gains)
            {
                // What the contacts did in the last substep is the first guess for this one.
                let guess = if substep == 0 { Six::ZERO } else { *speed - *unhindered };
                *unhindered = *speed + *gain;
                *speed = *unhindered + guess;
            }
            if substep == 0 {
                self.batches.iter().for_each(|batch| batch.warm_start(&mut self.speeds));
            }
            self.batches.iter_mut().for_each(|batch| batch.push_apart(&mut self.speeds, &spring));
            self.moves
                .iter_mut()
                .zip(&self.speeds)
                .for_each(|(moved, &speed)| *moved = *moved + speed * h as f32);
            let elapsed = (h * f64::from(substep + 1)) as f32;
            self.batches
                .iter_mut()
                .for_each(|batch| batch.relax(&mut self.speeds, &self.moves, &spring, elapsed));
        }
        self.batches.iter_mut().for_each(|batch| batch.bounce(&mut self.speeds));
    }

    fn store_bodies(
        &self,
        model: &Model,
        state: &mut State,
        bodies: &[BodyId],
        length: f64,
        movers: &[Mover],
    ) {
        for (slot, &id) in (1..).zip(bodies) {
            let (body, ease) = (&mut state.bodies[id.index()], &movers[id.index()].turn_ease);
            let motion = |(linear, angular): (Vec3, Vec3)| Spatial { linear, angular: ease * angular };
            let (new, moved, form) =
                (motion(self.speeds[slot].split()), motion(self.moves[slot].split()), model.form(body.form));
            body.swept += form.sweep_speed(&body.pose, &moved);
            body.acceleration = (new - body.motion) * (1.0 / length);
            (body.pose, body.motion, body.is_calm) = (drifted(&body.pose, moved, 1.0), new, false);
        }
    }
}

#[inline]
fn slot(state: &State, movers: &[Mover], id: BodyId) -> usize {
    if state.body(id).is_dynamic() { movers[id.index()].block as usize } else { 0 }
}
