//! The vector from a place on one cloth to a place on another, as a weighted sum of four points.

use serde::{Deserialize, Serialize};

use super::nearest::{Nearest, Pair};
use crate::algebra::Vec3;
use crate::cloth::grid::Field;
use crate::cloth::{Cloth, ClothState};

/// Next to a pin, a free point has little say in the sum. It is moved as if it had at least this much.
const LEAST_SAY: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend([Term; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Term {
    cloth: u32,
    slot: u32,
    weight: f64,
    /// That times the point's inverse mass.
    give: f64,
}

impl Blend {
    #[inline(always)]
    pub fn new(cloths: &[Cloth], own: usize, pair: &Pair, nearest: &Nearest) -> Blend {
        let term = |cloth: u32, slot: u32, weight: f64| Term {
            cloth,
            slot,
            weight,
            give: weight * cloths[cloth as usize].inverse_mass[slot as usize],
        };
        let probe = |k: usize| term(own as u32, pair.probe[k], nearest.on_probe[k]);
        let target = |k: usize| term(pair.other, pair.target[k], -nearest.on_target[k]);
        Blend([probe(0), target(0), target(1), if pair.is_of_threads() { probe(1) } else { target(2) }])
    }

    /// In kg, as a push finds it. There is none between pins.
    #[inline(always)]
    pub fn mass(&self) -> Option<f64> {
        let mobility: f64 = self.0.iter().map(|term| term.weight * term.give).sum();
        let least: f64 = self.0.iter().map(|term| LEAST_SAY * term.give.abs()).sum();
        (mobility > 1e-12).then(|| 1.0 / mobility.max(least))
    }

    /// Each is a cloth and a slot.
    pub fn points(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().map(|term| (term.cloth, term.slot))
    }

    /// The slot of the target that counts most.
    pub fn main_target(&self) -> u32 {
        self.0.iter().fold(&self.0[0], |most, term| if term.weight < most.weight { term } else { most }).slot
    }

    #[inline(always)]
    pub fn of(&self, states: &[ClothState], value: impl Fn(&ClothState, usize) -> Vec3) -> Vec3 {
        let term =
            |k: usize| value(&states[self.0[k].cloth as usize], self.0[k].slot as usize) * self.0[k].weight;
        (term(0) + term(1)) + (term(2) + term(3))
    }

    /// `push` is on the probe, in mass times distance.
    #[inline(always)]
    pub fn spread(
        &self,
        states: &mut [ClothState],
        push: Vec3,
        field: impl Fn(&mut ClothState) -> &mut Field,
    ) {
        for term in &self.0 {
            field(&mut states[term.cloth as usize]).add(term.slot as usize, push * term.give);
        }
    }
}
