//! Keeps a cloth from making energy.
//!
//! Constraints that contradict each other, as where a cell is snagged on a small body, turn their overlap into speed,
//! and the more the shorter the substep. So a slice with contacts is audited: what the points gain and the work that
//! they do on bodies may not pass what they took in a moment ago. If it does, a share of all the slice's impulses is
//! taken back, which keeps momentum.

use super::grid::Field;
use super::lanes::{LANES, widest};
use super::movers::Mover;
use super::{Cloth, ClothState, measure};
use crate::algebra::Vec3;

/// Seconds for which energy that a cloth took in may come out again, as its threads take up their slack.
const MEMORY: f64 = 0.3;
/// In J/kg of cloth: what it may gain in that time regardless, as layers that overlap come apart.
const GRACE: f64 = 0.2;

/// A cloth at the start of a slice.
#[derive(Default)]
struct Opening {
    position: Field,
    previous: Field,
    substep: f64,
}

#[derive(Default)]
pub struct Ledger {
    /// For each member of the group in hand.
    openings: Vec<Opening>,
}

/// What is audited.
pub struct Accounts<'a> {
    /// Of the whole scene.
    pub cloths: &'a [Cloth],
    pub states: &'a mut [ClothState],
    pub members: &'a [usize],
    pub movers: &'a mut [Mover],
    pub gravity: Vec3,
    pub slice: f64,
}

impl Ledger {
    pub fn open(&mut self, members: &[usize], states: &[ClothState]) {
        self.openings.resize_with(self.openings.len().max(members.len()), Opening::default);
        for (opening, state) in self.openings.iter_mut().zip(members.iter().map(|&index| &states[index])) {
            opening.position.0.clone_from(&state.position.0);
            opening.previous.0.clone_from(&state.previous.0);
            opening.substep = state.substep;
        }
    }

    pub fn close(&self, mut accounts: Accounts) {
        let (mut passed, mut supplied, mut throw) = (0.0, 0.0, 0.0f64);
        for mover in accounts.movers.iter() {
            match mover.response {
                Some(_) => passed += mover.work(accounts.slice),
                None => (supplied, throw) = (supplied - mover.work(accounts.slice), throw.max(mover.throw())),
            }
        }
        let (mut reserve, mut spent, mut mass) = (0.0, passed, 0.0);
        for (opening, cloth, state) in self.entries(&accounts) {
            reserve += state.reserve;
            spent += opening.gain(cloth, state, accounts.gravity);
            mass += cloth.def.mass;
        }
        // A body that does not give way can do any work against a snag. Only what is put to use at once counts.
        let usable = spent.max(0.0).min(passed.max(0.0) + 0.5 * mass * throw * throw);
        let (mut left, grace) = (reserve + supplied.min(usable) - spent, GRACE * mass);
        if left < -grace {
            for (opening, cloth, state) in self.entries(&accounts) {
                let [before, now] = [&opening.position, &state.position]
                    .map(|position| measure::spring_energy(cloth, state.weave(cloth), position));
                left += (before - now).max(0.0);
            }
        }
        if left < -grace {
            self.take_back(&mut accounts, -grace - left);
        }
        let each = left.max(-grace) / ((1.0 + accounts.slice / MEMORY) * accounts.members.len() as f64);
        // The offset keeps what dies away from becoming a subnormal number, which is slow.
        accounts.members.iter().for_each(|&index| accounts.states[index].reserve = each - 1e-30);
    }

    fn entries<'a>(
        &'a self,
        accounts: &'a Accounts,
    ) -> impl Iterator<Item = (&'a Opening, &'a Cloth, &'a ClothState)> {
        (self.openings.iter().zip(accounts.members))
            .map(|(opening, &index)| (opening, &accounts.cloths[index], &accounts.states[index]))
    }

    /// To take back a share `s` removes `b s - c s² / 2` of energy. It takes what removes `excess`, or else the most.
    #[cold]
    fn take_back(&self, accounts: &mut Accounts, excess: f64) {
        let fall = accounts.gravity * accounts.slice;
        let giving = accounts.movers.iter().filter(|mover| mover.response.is_some());
        let [mut b, mut c] =
            [0, 1].map(|k| giving.clone().map(|mover| mover.stake(accounts.slice)[k]).sum::<f64>());
        for (opening, cloth, state) in self.entries(accounts) {
            for slot in cloth.free_slots() {
                let kick = opening.kick(state, slot, fall);
                b += state.velocity_at(slot).dot(kick) * cloth.mass[slot];
                c += kick.length_squared() * cloth.mass[slot];
            }
        }
        if b <= 0.0 {
            return;
        }
        let share = ((b - (b * b - 2.0 * c * excess).max(0.0).sqrt()) / c).min(1.0);
        accounts.movers.iter_mut().for_each(|mover| mover.take_back(share));
        for (opening, &index) in self.openings.iter().zip(accounts.members) {
            let state = &mut accounts.states[index];
            for slot in accounts.cloths[index].free_slots() {
                state.previous.add(slot, opening.kick(state, slot, fall) * (share * state.substep));
            }
        }
    }
}

impl Opening {
    /// What has changed a point's velocity since, other than its `fall`.
    fn kick(&self, state: &ClothState, slot: usize, fall: Vec3) -> Vec3 {
        state.velocity_at(slot) - (self.position.get(slot) - self.previous.get(slot)) / self.substep - fall
    }

    /// In kinetic and potential energy, less the work of `forces`.
    fn gain(&self, cloth: &Cloth, state: &ClothState, gravity: Vec3) -> f64 {
        let masses = cloth.mass.as_chunks::<LANES>().0;
        let [scale, old_scale] = [state.substep, self.substep].map(|h| 0.5 / (h * h));
        let along = |axis: usize| {
            let [now, before, then, earlier] =
                [&state.position, &state.previous, &self.position, &self.previous]
                    .map(|field| &field.0[axis].as_chunks::<LANES>().0[..masses.len()]);
            let gravity = gravity[axis];
            let sums = widest(
                #[inline(always)]
                || {
                    let mut sums = [0.0; LANES];
                    for (k, mass) in masses.iter().enumerate() {
                        for lane in 0..LANES {
                            let (new, old) =
                                (now[k][lane] - before[k][lane], then[k][lane] - earlier[k][lane]);
                            let fallen = gravity * (now[k][lane] - then[k][lane]);
                            sums[lane] += mass[lane] * (scale * new * new - old_scale * old * old - fallen);
                        }
                    }
                    sums
                },
            );
            sums.iter().sum::<f64>()
        };
        let work = state.forces.iter().map(|&(point, force)| {
            let slot = cloth.grid.slot(point);
            force.dot(state.position.get(slot) - self.position.get(slot))
        });
        along(0) + along(1) + along(2) - work.sum::<f64>()
    }
}
