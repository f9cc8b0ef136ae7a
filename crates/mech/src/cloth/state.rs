//! A cloth during a run.

use serde::{Deserialize, Serialize};
use twinstep_base::Random;

use super::grid::{Field, Link};
use super::holds::{Grip, Hand, Hold};
use super::layers::Layers;
use super::model::{Cloth, Weave};
use super::pace::Pace;
use super::threads::Slack;
use super::{LONGEST_SLICE, measure};
use crate::algebra::{Aabb, Spatial, Vec3};
use crate::{BodyId, State};

/// In m/s. Without it a rope stood exactly on end would never fall over.
const UNREST: f64 = 1e-9;

/// What a cloth can press on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Touched {
    /// The colliders with this label.
    Part(u32),
    Cloth(u32),
}

impl Touched {
    pub(super) fn note(self, touches: &mut Vec<(Touched, f64)>, impulse: f64) {
        match touches.iter_mut().rfind(|touch| touch.0 == self) {
            Some(touch) => touch.1 += impulse,
            None => touches.push((self, impulse)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClothState {
    pub(super) position: Field,
    /// Where each point was `substep` ago.
    pub(super) previous: Field,
    pub(super) substep: f64,
    /// The corners of the box around the points, and a bound on their speed.
    corners: [Vec3; 2],
    pub(super) speed: f64,
    /// Verlet's velocities lie half a substep behind, so the first kick is a half.
    pub(super) has_started: bool,
    /// What is left of the weave, if it can tear.
    pub(super) weave: Option<Weave>,
    pub(super) slack: Slack,
    pub(super) pace: Pace,
    pub(super) blown: f64,
    pub(super) holds: Vec<Hold>,
    pub(super) grips: Vec<Grip>,
    pub(super) hand: Option<Hand>,
    pub(super) layers: Layers,
    /// The normal impulses of the last step, if it is weighed.
    pub(super) touches: Vec<(Touched, f64)>,
    /// The load that it has put on each body for this step, in order of id.
    pub(super) loads: Vec<(BodyId, Spatial)>,
    /// The recent peak of their sum and of what other cloths put on it, in newtons.
    pub(super) burden: f64,
    /// In joules: what it has taken in of late, and may give out again. It is negative while it has gained.
    pub(super) reserve: f64,
    /// Where each pin is to be at the end of the next step.
    pub pins: Vec<Vec3>,
    /// In 1/s.
    pub damping: f64,
    pub wind: Vec3,
    /// The size of the wind's eddies, as a share of its speed.
    pub gusts: f64,
    /// On single points, in the next step.
    pub forces: Vec<([usize; 2], Vec3)>,
    /// How many threads have torn.
    pub torn: u32,
}

impl ClothState {
    pub fn new(cloth: &Cloth, world: &State) -> ClothState {
        let position = cloth.at_start();
        let (mut previous, mut random) = (position.clone(), Random::new(0, "unrest"));
        for slot in cloth.free_slots() {
            let unrest = if cloth.grid.is_rope() { UNREST * (random.uniform() - 0.5) } else { 0.0 };
            previous.add(slot, (cloth.def.velocity + unrest) * -LONGEST_SLICE);
        }
        let hold = |&(point, body): &([usize; 2], BodyId)| {
            let slot = cloth.grid.slot(point);
            Hold::new(slot, body, world.body(body).pose.inverse_transform_point(position.get(slot)), None)
        };
        let mut state = ClothState {
            pins: cloth.def.pins.iter().map(|&pin| position.get(cloth.grid.slot(pin))).collect(),
            holds: cloth.def.attached.iter().map(hold).collect(),
            weave: cloth.def.strength.map(|_| cloth.weave.clone()),
            position,
            previous,
            substep: LONGEST_SLICE,
            has_started: false,
            slack: cloth
                .families
                .each_ref()
                .map(|family| vec![0.0; if family.yields { cloth.grid.slots() } else { 0 }]),
            pace: Pace::new(cloth.grid.slots()),
            blown: 0.0,
            grips: vec![],
            hand: None,
            loads: vec![],
            burden: 0.0,
            reserve: 0.0,
            damping: cloth.def.damping,
            torn: 0,
            corners: [Vec3::ZERO; 2],
            speed: 0.0,
            layers: Layers::default(),
            touches: vec![],
            wind: Vec3::ZERO,
            gusts: 0.0,
            forces: vec![],
        };
        state.measure(cloth);
        state
    }

    /// After the points have moved.
    pub(super) fn measure(&mut self, cloth: &Cloth) {
        let (bounds, moved) = measure::extent(cloth, &self.position, &self.previous);
        (self.corners, self.speed) = ([bounds.mins, bounds.maxs], moved / self.substep);
    }

    /// The box around its points.
    pub fn bounds(&self) -> Aabb {
        Aabb::new(self.corners[0], self.corners[1])
    }

    /// A bound on that of any point.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// A bound on the distance between two corners of a cell.
    pub(super) fn widest_cell(&self, cloth: &Cloth) -> f64 {
        cloth.cell() * (1.2 + if cloth.def.stiffness.is_some() { self.stretch(cloth) } else { 0.0 })
    }

    /// Where a thread from this point leads, unless it has torn.
    #[inline(always)]
    pub(super) fn thread_end(&self, cloth: &Cloth, point: [usize; 2], link: Link) -> Option<[usize; 2]> {
        cloth
            .grid
            .neighbour(point, link)
            .filter(|_| self.weave(cloth)[link as usize][cloth.grid.slot(point)] > 0.0)
    }

    pub(super) fn weave<'a>(&'a self, cloth: &'a Cloth) -> &'a Weave {
        self.weave.as_ref().unwrap_or(&cloth.weave)
    }

    pub fn point(&self, cloth: &Cloth, point: [usize; 2]) -> Vec3 {
        self.position.get(cloth.grid.slot(point))
    }

    pub fn velocity(&self, cloth: &Cloth, point: [usize; 2]) -> Vec3 {
        self.velocity_at(cloth.grid.slot(point))
    }

    pub(super) fn velocity_at(&self, slot: usize) -> Vec3 {
        (self.position.get(slot) - self.previous.get(slot)) / self.substep
    }

    /// Every point, with `i` running fastest.
    pub fn points<'a>(&'a self, cloth: &'a Cloth) -> impl Iterator<Item = Vec3> + 'a {
        cloth.grid.all().map(|point| self.point(cloth, point))
    }

    /// Whether the cell with this first corner, or this link of a rope, is whole.
    pub fn is_whole(&self, cloth: &Cloth, point: [usize; 2]) -> bool {
        let link = if cloth.grid.is_rope() { Link::Weft } else { Link::Diagonal };
        self.weave(cloth)[link as usize][cloth.grid.slot(point)] > 0.0
    }

    /// Its centre of mass. Pins do not count, unless it has nothing else.
    pub fn centre(&self, cloth: &Cloth) -> Vec3 {
        let (moment, mass) = cloth.free_slots().fold((Vec3::ZERO, 0.0), |(moment, mass), slot| {
            (moment + self.position.get(slot) * cloth.mass[slot], mass + cloth.mass[slot])
        });
        if mass > 0.0 { moment / mass } else { self.bounds().center() }
    }

    /// About its centre of mass, if the body can give way.
    pub fn load_on(&self, body: BodyId) -> Option<Spatial> {
        self.loads.binary_search_by_key(&body, |load| load.0).ok().map(|at| self.loads[at].1)
    }

    /// The normal impulse between it and something else in the last step. It is 0 unless the cloth is weighed.
    pub fn impulse_on(&self, other: Touched) -> f64 {
        self.touches.iter().find(|touch| touch.0 == other).map_or(0.0, |touch| touch.1)
    }

    /// The largest relative excess length of a thread.
    pub fn stretch(&self, cloth: &Cloth) -> f64 {
        measure::stretch(cloth, self.weave(cloth), &self.position)
    }

    /// How many substeps it now takes in a millisecond.
    pub fn substeps(&self) -> f64 {
        (LONGEST_SLICE / self.substep).round()
    }

    /// Kinetic energy, and potential energy from the origin, of the points that are free.
    pub fn energy(&self, cloth: &Cloth, gravity: Vec3) -> f64 {
        let per_mass =
            |slot| 0.5 * self.velocity_at(slot).length_squared() - gravity.dot(self.position.get(slot));
        cloth.free_slots().map(|slot| cloth.mass[slot] * per_mass(slot)).sum()
    }

    /// How hard it pulls on a gripper, if that has hold of it.
    pub fn pull_on(&self, gripper: u32) -> Option<f64> {
        let grip = self.grips.iter().find(|grip| grip.gripper == gripper)?;
        self.holds.iter().any(|hold| hold.grip.is_some_and(|own| own.0 == gripper)).then_some(grip.pull)
    }

    /// Has a hand draw a point towards a place, or let go.
    pub fn grab(&mut self, cloth: &Cloth, grab: Option<([usize; 2], Vec3)>) {
        self.hand = grab.map(|(point, target)| Hand { slot: cloth.grid.slot(point) as u32, target });
    }
}
