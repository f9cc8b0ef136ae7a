//! Brings manifolds from the state into the lanes of a batch.

use super::batch::{Batch, Points, Row};
use super::lanes::{LANES, Six, Wide, Wide3};
use crate::algebra::{Mat3, Spatial, Vec3};
use crate::model::Model;
use crate::rows::Law;
use crate::state::State;

/// In m/s: a landing any slower does not bounce.
const SLOWEST_BOUNCE: f32 = 0.2;
/// The gap of a point that is not there.
const FAR: f32 = 1e6;

/// How readily a body moves. `turn` is its principal axes, each over the root of its moment.
#[derive(Clone, Copy)]
pub(super) struct Ease {
    pub inverse_mass: f64,
    pub turn: Mat3,
}

impl Ease {
    pub const NONE: Ease = Ease { inverse_mass: 0.0, turn: Mat3::ZERO };
}

/// A manifold, and the slots of its bodies.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub pair: u32,
    pub manifold: u32,
    pub slots: [u32; 2],
}

/// Manifolds on their way into a batch.
#[derive(Default)]
pub(super) struct Gathered {
    sources: [(u32, u32); LANES],
    len: usize,
    count: usize,
    slots: [[u32; LANES]; 2],
    inverse_masses: [Wide; 2],
    eases: [[Wide3; 3]; 2],
    normal: Wide3,
    offset: Wide3,
    arms: [Wide3; 4],
    gaps: [Wide; 4],
    forces: [Wide; 4],
    friction_force: Wide3,
    twist: Wide,
    friction: Wide,
    restitution: Wide,
    radius: Wide,
    /// The motion of guided bodies and of running surfaces, about the centre of `a`: spin and velocity.
    carried: Option<[Wide3; 4]>,
}

impl Gathered {
    #[inline]
    pub fn fill(&mut self, model: &Model, state: &State, eases: &[Ease], sources: &[Source]) {
        // Fetching from memory takes most of the time. In a short loop of its own, the waits overlap.
        for (lane, source) in (0..LANES).zip(sources) {
            let pair = &state.pairs[source.pair as usize];
            let manifold = &pair.manifolds[source.manifold as usize];
            let law = Law::of(model, state.body(pair.a), state.body(pair.b), manifold);
            self.friction.as_mut_array()[lane] = law.friction as f32;
            self.restitution.as_mut_array()[lane] = law.restitution as f32;
            for (index, point) in manifold.slots.iter().enumerate() {
                let gap = if index < usize::from(manifold.count) { point.gap as f32 } else { FAR };
                (self.gaps[index].as_mut_array()[lane], self.forces[index].as_mut_array()[lane]) =
                    (gap, point.force as f32);
            }
        }
        sources.iter().for_each(|&source| self.add(model, state, eases, source));
    }

    #[inline]
    fn add(&mut self, model: &Model, state: &State, eases: &[Ease], source: Source) {
        let pair = &state.pairs[source.pair as usize];
        let (manifold, lane) = (&pair.manifolds[source.manifold as usize], self.len % LANES);
        let set = |wide: &mut Wide, value: f64| wide.as_mut_array()[lane] = value as f32;
        let (mut guided, mut running) = (Spatial::ZERO, Spatial::ZERO);
        for (side, id) in [pair.a, pair.b].into_iter().enumerate() {
            let (body, slot) = (state.body(id), source.slots[side]);
            let ease = &eases[slot as usize];
            self.slots[side][lane] = slot;
            set(&mut self.inverse_masses[side], ease.inverse_mass);
            (0..3).for_each(|axis| self.eases[side][axis].set_lane(lane, ease.turn.col(axis)));
            if slot == 0 {
                let about_a =
                    |motion: Spatial| if side == 0 { motion } else { -motion.motion_at(pair.seen.0) };
                (guided, running) = (about_a(body.motion), about_a(body.surface.rotated(body.pose.rotation)));
            }
        }
        if guided != Spatial::ZERO || running != Spatial::ZERO {
            let parts = [guided.angular, guided.linear, running.angular, running.linear];
            self.carried
                .get_or_insert_default()
                .iter_mut()
                .zip(parts)
                .for_each(|(wide, part)| wide.set_lane(lane, part));
        }
        self.normal.set_lane(lane, manifold.normal);
        self.offset.set_lane(lane, pair.seen.0);
        let mut friction = Vec3::ZERO;
        for (index, point) in manifold.slots.iter().enumerate() {
            self.arms[index].set_lane(lane, point.arm);
            friction += point.friction;
        }
        self.friction_force.set_lane(lane, friction);
        set(&mut self.twist, manifold.twist);
        set(&mut self.radius, model.form(state.body(pair.a).form).radius);
        (self.sources[lane], self.len, self.count) =
            ((source.pair, source.manifold), self.len + 1, self.count.max(manifold.count.into()));
    }

    #[inline]
    pub fn take_batch(&mut self, speeds: &[Six], h: f64) -> Batch {
        for lane in self.len..LANES {
            for side in 0..2 {
                (self.slots[side][lane], self.inverse_masses[side].as_mut_array()[lane]) = (0, 0.0);
                self.eases[side].iter_mut().for_each(|axis| axis.set_lane(lane, Vec3::ZERO));
            }
        }
        let (h, normal, tangents) = (Wide::splat(h as f32), self.normal, self.normal.tangents());
        let [guided_spin, guided, running_spin, running] = self.carried.take().unwrap_or_default();
        let row = |torques: [Wide3; 2], linear: Wide, impulse: Wide, drift: Wide| {
            let whiten = |side: usize| {
                let [x, y, z] = self.eases[side];
                Wide3([x.dot(torques[side]), y.dot(torques[side]), z.dot(torques[side])])
            };
            let turns = [whiten(0), whiten(1)];
            let response = linear + turns[0].dot(turns[0]) + turns[1].dot(turns[1]);
            Row { turns, mass: Wide::ONE / response.fast_max(Wide::splat(1e-20)), impulse, drift }
        };
        let linear = self.inverse_masses[0] + self.inverse_masses[1];
        let along = |arm: Wide3, direction: Wide3, impulse: Wide, drift: Wide3| {
            row(
                [arm.cross(direction), (arm + self.offset).cross(direction)],
                linear,
                impulse,
                drift.dot(direction),
            )
        };

        // Friction acts where the points are that touch, or will first.
        let least = self.gaps.into_iter().fold(Wide::splat(FAR), Wide::fast_min);
        let (mut middle, mut weights) = (Wide3::default(), Wide::ZERO);
        for (&arm, &gap) in self.arms.iter().zip(&self.gaps).take(self.count) {
            let height = gap - least + self.radius * 0.005 + 1e-9;
            let weight = Wide::ONE / (height * height);
            (middle, weights) = (middle + arm * weight, weights + weight);
        }
        let middle = middle * (Wide::ONE / weights);
        let slip = guided + running + (guided_spin + running_spin).cross(middle);
        let slide = |tangent: Wide3| along(middle, tangent, self.friction_force.dot(tangent) * h, slip);
        let twist = row([normal; 2], Wide::ZERO, self.twist * h, (guided_spin + running_spin).dot(normal));
        let mut batch = Batch {
            sources: self.sources,
            len: self.len,
            count: self.count,
            slots: self.slots,
            inverse_masses: self.inverse_masses,
            normal,
            tangents,
            friction: self.friction,
            fastest: (self.radius * 10.0).fast_min(Wide::splat(2.0)),
            rows: Default::default(),
            points: Default::default(),
            sliding: [slide(tangents[0]), slide(tangents[1]), twist],
            totals: [Wide::ZERO; 3],
            is_loaded: self.forces.iter().any(|force| force.simd_gt(Wide::ZERO).any()),
            is_bouncy: self.restitution.to_array()[..self.len].iter().any(|&restitution| restitution > 0.0),
        };
        for index in 0..self.count {
            let (arm, gap) = (self.arms[index], self.gaps[index]);
            batch.rows[index] = along(arm, normal, self.forces[index] * h, guided + guided_spin.cross(arm));
            batch.points[index] = Points {
                start: gap,
                gap,
                rebound: Wide::ZERO,
                lever: (arm - middle).dot(arm - middle).sqrt(),
            };
        }
        if batch.is_bouncy {
            let bodies = batch.gather(speeds);
            for (row, point) in batch.rows.iter().zip(&mut batch.points) {
                let closing = -row.speed(&bodies, normal.dot(bodies[0].linear - bodies[1].linear));
                point.rebound = closing.simd_gt(Wide::splat(SLOWEST_BOUNCE)) & (closing * self.restitution);
            }
        }
        (self.len, self.count) = (0, 0);
        batch
    }
}
