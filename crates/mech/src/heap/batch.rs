//! Eight manifolds that share no dynamic body.
//!
//! Each point has a row along the normal. Friction acts once for the whole manifold: along two tangents at the
//! middle of its points, and against twisting.

use super::lanes::{LANES, Six, Wide, Wide3, WideSix};
use crate::algebra::{Mat3, Spatial, Vec3};
use crate::model::Model;
use crate::rows::Law;
use crate::state::{Pair, State};
use crate::step::Share;

/// The spring's natural frequency times the substep, in radians, and its damping ratio.
pub(super) const STIFFNESS: f64 = 0.8;
const DAMPING: f64 = 2.0;
/// In m/s: a landing any slower does not bounce.
const SLOWEST_BOUNCE: f32 = 0.2;
/// The gap of a point that is not there.
const FAR: f32 = 1e6;

/// An overlap `d` as a row: `γ += -share (v + rate d) / A - (1 - share) γ`.
pub(super) struct Spring {
    per_h: Wide,
    rate: Wide,
    share: Wide,
}

impl Spring {
    pub fn new(h: f64) -> Spring {
        let firmness = STIFFNESS * (2.0 * DAMPING + STIFFNESS);
        let wide = |value: f64| Wide::splat(value as f32);
        Spring {
            per_h: wide(1.0 / h),
            rate: wide(STIFFNESS / (2.0 * DAMPING + STIFFNESS) / h),
            share: wide(firmness / (1.0 + firmness)),
        }
    }
}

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

#[derive(Clone, Copy, Default)]
struct Row {
    /// What a unit impulse does to the whitened spin of `a`, and against that of `b`.
    turns: [Wide3; 2],
    /// `1 / A`.
    mass: Wide,
    impulse: Wide,
    /// The speed that belts and kinematic bodies add.
    drift: Wide,
}

#[derive(Clone, Copy, Default)]
struct Points {
    start: Wide,
    gap: Wide,
    /// The speed that it is to leave with, if it lands.
    rebound: Wide,
    /// Its distance from where friction acts.
    lever: Wide,
}

pub(super) struct Batch {
    sources: [(u32, u32); LANES],
    len: usize,
    count: usize,
    slots: [[u32; LANES]; 2],
    inverse_masses: [Wide; 2],
    normal: Wide3,
    tangents: [Wide3; 2],
    friction: Wide,
    fastest: Wide,
    rows: [Row; 4],
    points: [Points; 4],
    /// Along the tangents, and about the normal.
    sliding: [Row; 3],
    /// The sums over the substeps of the normal impulse and of the two along the tangents.
    totals: [Wide; 3],
    is_bouncy: bool,
    /// Whether any of them has borne a force. About half of all manifolds are only near.
    is_loaded: bool,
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

impl Row {
    /// `linear` is the share of the bodies' velocities.
    #[inline(always)]
    fn speed(&self, [a, b]: &[WideSix; 2], linear: Wide) -> Wide {
        (self.turns[0].dot(a.angular) - self.turns[1].dot(b.angular)) + (linear + self.drift)
    }

    #[inline(always)]
    fn turn(&self, [a, b]: &mut [WideSix; 2], impulse: Wide) {
        (a.angular, b.angular) = (a.angular + self.turns[0] * impulse, b.angular - self.turns[1] * impulse);
    }
}

impl Batch {
    #[inline(always)]
    fn gather(&self, speeds: &[Six]) -> [WideSix; 2] {
        [WideSix::gather(speeds, &self.slots[0]), WideSix::gather(speeds, &self.slots[1])]
    }

    /// Gives the bodies a linear impulse, and writes them back.
    #[inline(always)]
    fn scatter(&self, [mut a, mut b]: [WideSix; 2], impulse: Wide3, speeds: &mut [Six]) {
        (a.linear, b.linear) =
            (a.linear + impulse * self.inverse_masses[0], b.linear - impulse * self.inverse_masses[1]);
        a.scatter(speeds, &self.slots[0]);
        b.scatter(speeds, &self.slots[1]);
    }

    pub fn warm_start(&self, speeds: &mut [Six]) {
        if !self.is_loaded {
            return;
        }
        let (mut bodies, mut total) = (self.gather(speeds), Wide::ZERO);
        for row in &self.rows[..self.count] {
            row.turn(&mut bodies, row.impulse);
            total += row.impulse;
        }
        self.sliding.iter().for_each(|row| row.turn(&mut bodies, row.impulse));
        let friction =
            self.tangents[0] * self.sliding[0].impulse + self.tangents[1] * self.sliding[1].impulse;
        self.scatter(bodies, self.normal * total + friction, speeds);
    }

    /// Solves the normal rows in turn, and returns the sum of the changes. `law` gives the impulse that a point
    /// wants from its row and its speed.
    #[inline(always)]
    fn solve_normals(
        &mut self,
        bodies: &mut [WideSix; 2],
        law: impl Fn(&Row, &Points, Wide) -> Wide,
    ) -> Wide {
        let linear = self.normal.dot(bodies[0].linear - bodies[1].linear);
        let (inverse_mass, mut total) = (self.inverse_masses[0] + self.inverse_masses[1], Wide::ZERO);
        for (row, point) in self.rows.iter_mut().zip(&self.points).take(self.count) {
            let impulse =
                law(row, point, row.speed(bodies, linear + total * inverse_mass)).fast_max(Wide::ZERO);
            row.turn(bodies, impulse - row.impulse);
            (total, row.impulse) = (total + (impulse - row.impulse), impulse);
        }
        total
    }

    /// Whether none has borne a force, and no gap closes in this substep.
    #[inline(always)]
    fn stays_open(&mut self, bodies: &[WideSix; 2], spring: &Spring) -> bool {
        if !self.is_loaded {
            let linear = self.normal.dot(bodies[0].linear - bodies[1].linear);
            let points = self.rows.iter().zip(&self.points).take(self.count);
            let least = points.fold(Wide::ONE, |least, (row, point)| {
                least.fast_min(point.gap).fast_min(row.speed(bodies, linear) + point.gap * spring.per_h)
            });
            self.is_loaded = least.as_array()[..self.len].iter().any(|&room| room <= 0.0);
        }
        !self.is_loaded
    }

    pub fn push_apart(&mut self, speeds: &mut [Six], spring: &Spring) {
        let (mut bodies, fastest) = (self.gather(speeds), self.fastest);
        if self.stays_open(&bodies, spring) {
            return;
        }
        let total = self.solve_normals(&mut bodies, |row, point, speed| {
            let is_open = point.gap.simd_gt(Wide::ZERO);
            let (rate, share) =
                (is_open.select(spring.per_h, spring.rate), is_open.select(Wide::ONE, spring.share));
            // It bears any force, but does not throw the parts apart.
            let stopping = row.impulse - row.mass * speed;
            ((stopping - row.mass * (point.gap * rate)) * share).fast_min(stopping + row.mass * fastest)
        });
        self.scatter(bodies, self.normal * total, speeds);
    }

    /// Takes in how far the bodies have moved, and solves again with friction and without the push.
    pub fn relax(&mut self, speeds: &mut [Six], moves: &[Six], spring: &Spring, elapsed: f32) {
        let moved = self.gather(moves);
        let apart = self.normal.dot(moved[0].linear - moved[1].linear);
        for (row, point) in self.rows.iter().zip(&mut self.points).take(self.count) {
            point.gap = point.start + row.speed(&moved, apart + row.drift * (elapsed - 1.0));
        }
        // The next push sees to whatever closes in the meantime.
        if !self.is_loaded {
            return;
        }
        let mut bodies = self.gather(speeds);
        let total = self.solve_normals(&mut bodies, |row, point, speed| {
            row.impulse - row.mass * (speed + point.gap.fast_max(Wide::ZERO) * spring.per_h)
        });
        let (mut load, mut grip) = (Wide::ZERO, Wide::ZERO);
        for (row, point) in self.rows.iter().zip(&self.points).take(self.count) {
            (load, grip) = (load + row.impulse, grip + row.impulse * point.lever);
        }
        let [first, second, twist] = &mut self.sliding;
        let most = grip * self.friction;
        let torque =
            (twist.impulse - twist.mass * twist.speed(&bodies, Wide::ZERO)).fast_min(most).fast_max(-most);
        twist.turn(&mut bodies, torque - twist.impulse);
        twist.impulse = torque;

        // One mass for both tangents, so that friction opposes the slip.
        let (relative, mass) = (bodies[0].linear - bodies[1].linear, first.mass.fast_min(second.mass));
        let x = first.impulse - mass * first.speed(&bodies, self.tangents[0].dot(relative));
        let y = second.impulse - mass * second.speed(&bodies, self.tangents[1].dot(relative));
        let share = (load * self.friction / (x * x + y * y + 1e-36).sqrt()).fast_min(Wide::ONE);
        let changes = [x * share - first.impulse, y * share - second.impulse];
        first.turn(&mut bodies, changes[0]);
        second.turn(&mut bodies, changes[1]);
        (first.impulse, second.impulse) = (x * share, y * share);
        self.totals =
            [self.totals[0] + load, self.totals[1] + first.impulse, self.totals[2] + second.impulse];
        self.scatter(
            bodies,
            self.normal * total + self.tangents[0] * changes[0] + self.tangents[1] * changes[1],
            speeds,
        );
    }

    /// Sends off what has landed. The forces that it leaves for the next step are those without the bounce.
    pub fn bounce(&mut self, speeds: &mut [Six]) {
        if !self.is_bouncy {
            return;
        }
        let (mut bodies, before, has_met) =
            (self.gather(speeds), self.rows, self.totals[0].simd_gt(Wide::ZERO));
        let total = self.solve_normals(&mut bodies, |row, point, speed| {
            let wanted = (row.mass * (point.rebound - speed)).fast_max(Wide::ZERO);
            row.impulse
                + (has_met
                    & point.rebound.simd_gt(Wide::ZERO)
                    & point.gap.simd_lt(point.rebound * 1e-3)
                    & wanted)
        });
        self.scatter(bodies, self.normal * total, speeds);
        (self.rows, self.totals[0]) = (before, self.totals[0] + total);
    }

    /// Adds the normal impulses of the last substep to the sum of each body.
    pub fn press(&self, sums: &mut [f32]) {
        let impulses = self.rows[..self.count].iter().fold(Wide::ZERO, |sum, row| sum + row.impulse);
        for (lane, impulse) in impulses.as_array()[..self.len].iter().enumerate() {
            self.slots.iter().for_each(|slots| sums[slots[lane] as usize] += impulse);
        }
    }

    pub fn store(&self, pairs: &mut Share<Pair>, h: f64) {
        let per_h = Wide::splat((1.0 / h) as f32);
        let load = self.rows.iter().fold(Wide::splat(1e-30), |sum, row| sum + row.impulse);
        let friction = (self.tangents[0] * self.sliding[0].impulse
            + self.tangents[1] * self.sliding[1].impulse)
            * (Wide::ONE / load);
        let impulse = self.normal * self.totals[0]
            + self.tangents[0] * self.totals[1]
            + self.tangents[1] * self.totals[2];
        for (lane, &(pair, manifold)) in self.sources[..self.len].iter().enumerate() {
            let of = |wide: Wide| f64::from(wide.as_array()[lane]);
            let Some(pair) = pairs.get(pair) else { continue };
            let (manifold, friction) = (&mut pair.manifolds[manifold as usize], friction.lane(lane));
            manifold.normal_impulse += of(self.totals[0]);
            manifold.impulse += impulse.lane(lane);
            manifold.twist = of(self.sliding[2].impulse) * of(per_h);
            for ((point, row), now) in manifold.points_mut().iter_mut().zip(&self.rows).zip(&self.points) {
                (point.gap, point.force, point.landing) = (of(now.gap), of(row.impulse) * of(per_h), 0.0);
                point.friction = friction * point.force;
                point.shear = point.friction;
            }
        }
    }
}
