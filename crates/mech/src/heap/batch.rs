//! Eight manifolds that share no dynamic body.
//!
//! Each point has a row along the normal. Friction acts once for the whole manifold: along two tangents at the
//! middle of its points, and against twisting.

use super::lanes::{LANES, Six, Wide, Wide3, WideSix};
use crate::state::Pair;
use crate::step::Share;

/// The spring's natural frequency times the substep, in radians, and its damping ratio.
pub(super) const STIFFNESS: f64 = 0.8;
const DAMPING: f64 = 2.0;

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

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// What a unit impulse does to the whitened spin of `a`, and against that of `b`.
    pub turns: [Wide3; 2],
    /// `1 / A`.
    pub mass: Wide,
    pub impulse: Wide,
    /// The speed that belts and kinematic bodies add.
    pub drift: Wide,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Points {
    pub start: Wide,
    pub gap: Wide,
    /// The speed that it is to leave with, if it lands.
    pub rebound: Wide,
    /// Its distance from where friction acts.
    pub lever: Wide,
}

pub(super) struct Batch {
    pub sources: [(u32, u32); LANES],
    pub len: usize,
    pub count: usize,
    pub slots: [[u32; LANES]; 2],
    pub inverse_masses: [Wide; 2],
    pub normal: Wide3,
    pub tangents: [Wide3; 2],
    pub friction: Wide,
    pub fastest: Wide,
    pub rows: [Row; 4],
    pub points: [Points; 4],
    /// Along the tangents, and about the normal.
    pub sliding: [Row; 3],
    /// The sums over the substeps of the normal impulse and of the two along the tangents.
    pub totals: [Wide; 3],
    pub is_bouncy: bool,
    /// Whether any of them has borne a force. About half of all manifolds are only near.
    pub is_loaded: bool,
}

impl Row {
    /// `linear` is the share of the bodies' velocities.
    #[inline(always)]
    pub fn speed(&self, [a, b]: &[WideSix; 2], linear: Wide) -> Wide {
        (self.turns[0].dot(a.angular) - self.turns[1].dot(b.angular)) + (linear + self.drift)
    }

    #[inline(always)]
    fn turn(&self, [a, b]: &mut [WideSix; 2], impulse: Wide) {
        (a.angular, b.angular) = (a.angular + self.turns[0] * impulse, b.angular - self.turns[1] * impulse);
    }
}

impl Batch {
    #[inline(always)]
    pub fn gather(&self, speeds: &[Six]) -> [WideSix; 2] {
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
