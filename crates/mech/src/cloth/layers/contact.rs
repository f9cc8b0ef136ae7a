//! One place where two layers touch.
//!
//! It keeps its load from one substep to the next, so that a pile at rest neither sinks nor creeps. It keeps its
//! side too, so that layers which a body has pressed into each other come apart the way that they went in.

use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::nearest::{Corners, Nearest, Pair};
use crate::algebra::Vec3;
use crate::cloth::lanes::{larger, smaller};
use crate::cloth::{Cloth, ClothState};

/// Nearer than this, the direction from one to the other is mostly rounding.
const COINCIDENT: f64 = 1e-7;
/// An overlap of up to this share of the thickness is let be.
const SLOP: f64 = 1e-3;
/// More is undone by this share in a substep, at up to so many m/s, and gives no speed.
const MENDED: f64 = 0.2;
const MENDING_SPEED: f64 = 0.03;
/// That is slow, or it would stir a tangle for ever. This is for layers that start in each other, and for those that
/// a great load would otherwise work through each other.
const HASTY_MENDING_SPEED: f64 = 0.25;
/// In m/s²: the load that a new contact may count on. A blow is no guide to the next substep, so it may only double.
const FIRST_LOAD: f64 = 20.0;
/// In m/s²: a load that only a heavy body can put on light points.
const STRAINED: f64 = 5000.0;
/// In m/s²: the most that a contact bears with a fixed body on one side, and on both.
const CRUSHING: [f64; 2] = [500.0, 30.0];
/// Pressed to this share of its thickness, it bears nothing until the press has gone.
const FLATTENED: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    pub pair: Pair,
    pub blend: Blend,
    /// From the target to the probe's side of it, and the distance that way at the start of the slice.
    pub normal: Vec3,
    pub distance: f64,
    /// The distance at which they touch.
    pub kept: f64,
    pub friction: f64,
    mass: f64,
    /// In newtons on the probe: along the normal, of friction, and the part of the first that was counted on.
    pub force: f64,
    grip: Vec3,
    counted_on: f64,
    /// In this substep: what a body on the pile adds to the load, though not to the push.
    pub pinning: f64,
    /// It only keeps its side.
    is_crushed: bool,
}

/// Makes the contacts of one cloth's probes for a slice.
pub struct Finder<'a> {
    pub cloths: &'a [Cloth],
    pub states: &'a [ClothState],
    pub own: usize,
    pub slice: f64,
    /// The gap below which even a pair that is not closing is a contact.
    pub alert: f64,
    pub up: Vec3,
}

impl Finder<'_> {
    fn thickness(&self, pair: &Pair) -> f64 {
        0.5 * (self.cloths[self.own].layer + self.cloths[pair.other as usize].layer)
    }

    /// With the gap.
    #[inline(always)]
    pub fn measure(&self, pair: &Pair) -> (Nearest, f64) {
        let corners =
            pair.corners(&self.states[self.own].position, &self.states[pair.other as usize].position);
        let nearest = pair.nearest(&corners);
        (nearest, nearest.distance - self.thickness(pair))
    }

    /// `before` holds the contacts that the probe had in the last slice.
    #[inline]
    pub fn contact(&self, pair: &Pair, nearest: &Nearest, before: &[Contact]) -> Option<Contact> {
        let ([own, other], thickness) = ([self.own, pair.other as usize], self.thickness(pair));
        let corners = || pair.corners(&self.states[own].position, &self.states[other].position);
        let same = before.binary_search_by_key(pair, |old| old.pair).ok().map(|at| &before[at]);
        let is_squeezed = |old: &Contact| old.distance < 0.5 * thickness;
        let beside =
            || before.iter().find(|old| pair.has_triangle() && is_squeezed(old) && old.pair.adjoins(pair));
        let (known, is_on_rim) = (same.or_else(beside), pair.has_triangle() && !nearest.is_inside);
        let has_crossed = known.is_some_and(|old| {
            old.normal.dot(nearest.apart) < 0.0
                && (nearest.is_inside || is_squeezed(old) && nearest.distance < thickness)
        });
        let normal = match known {
            // Pressed flat, the way to the rim of a triangle says nothing of how the layers lie.
            Some(old)
                if nearest.distance <= COINCIDENT || is_on_rim && nearest.distance < 0.5 * thickness =>
            {
                old.normal
            }
            None if nearest.distance <= COINCIDENT => self.any_normal(pair, &corners()),
            _ => nearest.apart * (if has_crossed { -1.0 } else { 1.0 } / nearest.distance),
        };
        let distance = normal.dot(nearest.apart);

        let blend = Blend::new(self.cloths, own, pair, nearest);
        let travel = blend.of(self.states, |state, slot| {
            (state.position.get(slot) - state.previous.get(slot)) * (self.slice / state.substep)
        });
        if distance - thickness > self.alert + 1.5 * (-normal.dot(travel)).max(0.0) {
            return None;
        }
        let rounding = if pair.has_triangle() && nearest.is_inside || pair.is_of_threads() {
            0.0
        } else {
            passing(&corners().1, &nearest.on_target, travel.reject_from_normalized(normal))
        };
        Some(Contact {
            pair: *pair,
            blend,
            pinning: 0.0,
            is_crushed: false,
            normal,
            distance,
            kept: (thickness * thickness - rounding).max(0.0).sqrt(),
            friction: (self.cloths[own].def.friction * self.cloths[other].def.friction).sqrt(),
            mass: blend.mass()?,
            force: same.map_or(0.0, |old| old.force),
            grip: same.map_or(Vec3::ZERO, |old| old.grip.reject_from_normalized(normal)),
            counted_on: same.map_or(0.0, |old| old.counted_on),
        })
    }

    /// For features that start in one place: across both, and such that the later cloth is on top.
    #[cold]
    fn any_normal(&self, pair: &Pair, &Corners([p, q], [a, b, c]): &Corners) -> Vec3 {
        // Slanted, so that upright cloths have a top too.
        let up = (self.up + Vec3::new(0.031, 0.017, 0.053))
            * if self.own < pair.other as usize { -1.0 } else { 1.0 };
        let across = (b - a).cross(if pair.has_triangle() { c - a } else { q - p });
        let normal = across.try_normalize().or(up.reject_from(b - a).try_normalize()).unwrap_or(Vec3::Y);
        normal * 1f64.copysign(normal.dot(up))
    }
}

/// The square of how far a point goes round the edge or the corner that it is nearest to, if it slides so far.
fn passing(corners: &[Vec3; 3], shares: &[f64; 3], sliding: Vec3) -> f64 {
    let mut ends = corners.iter().zip(shares).filter(|(_, share)| **share > 0.0).map(|(corner, _)| *corner);
    let edge = ends.next().zip(ends.next()).map_or(Vec3::ZERO, |(from, to)| (to - from).normalize_or_zero());
    sliding.reject_from_normalized(edge).length_squared()
}

impl Contact {
    pub fn is_strained(&self) -> bool {
        self.counted_on > STRAINED * self.mass
    }

    pub fn give_in(&mut self, walls: impl Fn(u32, u32) -> u8) {
        if self.distance >= FLATTENED * self.kept && self.force <= CRUSHING[1] * self.mass {
            return;
        }
        let walls = self.blend.points().map(|(cloth, slot)| walls(cloth, slot)).fold(0, u8::max);
        if walls > 0 {
            self.limit(CRUSHING[usize::from(walls) - 1] * self.mass);
        }
        if walls == 2 && self.distance < FLATTENED * self.kept {
            (self.is_crushed, self.force, self.grip) = (true, 0.0, Vec3::ZERO);
        }
    }

    #[inline(always)]
    fn limit(&mut self, most: f64) {
        if self.force > most {
            (self.force, self.grip) = (most, self.grip * (most / self.force));
        }
    }

    #[inline(always)]
    pub fn carry_on(&mut self, states: &mut [ClothState], h: f64) {
        self.limit(2.0 * self.counted_on + FIRST_LOAD * self.mass);
        (self.counted_on, self.pinning) = (self.force, 0.0);
        if self.force > 0.0 || self.grip != Vec3::ZERO {
            self.blend.spread(states, (self.normal * self.force + self.grip) * (h * h), |state| {
                &mut state.position
            });
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, states: &mut [ClothState], h: f64, is_starting: bool) {
        let apart = self.blend.of(states, |state, slot| state.position.get(slot));
        if self.is_crushed
            || self.force + self.pinning == 0.0
                && self.grip == Vec3::ZERO
                && self.normal.dot(apart) >= self.kept
        {
            return;
        }
        let before = self.blend.of(states, |state, slot| state.previous.get(slot));
        let (slip, stiffness) = (apart - before, self.mass * (1.0 / (h * h)));
        let (gap, parting) = (self.normal.dot(before) - self.kept, self.normal.dot(slip));
        let force = larger(self.force - (parting + larger(gap, 0.0)) * stiffness, 0.0);
        let grip = self.grip - (slip - self.normal * parting) * stiffness;
        let (square, most) = (grip.length_squared(), self.friction * (force + self.pinning));
        let grip = if square > most * most { grip * (most / square.sqrt()) } else { grip };
        let mut push = (self.normal * (force - self.force) + grip - self.grip) * (h * h);
        (self.force, self.grip) = (force, grip);
        if gap < -SLOP * self.kept {
            let speed = if is_starting || self.is_strained() { HASTY_MENDING_SPEED } else { MENDING_SPEED };
            let mending = self.normal * (smaller(-MENDED * gap, speed * h) * self.mass);
            self.blend.spread(states, mending, |state| &mut state.previous);
            push += mending;
        }
        self.blend.spread(states, push, |state| &mut state.position);
    }
}
