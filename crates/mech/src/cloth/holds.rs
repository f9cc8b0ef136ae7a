//! Points that a body, a gripper or a hand has hold of.

use serde::{Deserialize, Serialize};

use super::contacts::{Contact, Contacts};
use super::grid::Field;
use super::model::Cloth;
use super::movers::Mover;
use super::state::ClothState;
use crate::BodyId;
use crate::algebra::Vec3;

/// A gripper takes the points that are within this of it.
const TOUCHING: f64 = 5e-4;
/// Seconds over which the pull on a gripper is averaged, so that the jerk of a start does not count in full.
const PULL_TIME: f64 = 0.05;
/// A hand closes its distance in about this time, and pulls with up to so many newtons for each kilogram of cloth.
const HAND_TIME: f64 = 0.03;
const HAND_STRENGTH: f64 = 50.0;

/// Suction that is on.
#[derive(Clone, Copy, Debug)]
pub struct Gripper {
    /// The caller's number for it.
    pub index: u32,
    pub body: BodyId,
    pub max_force: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub slot: u32,
    pub body: BodyId,
    /// In the frame of the body's centre of mass.
    place: Vec3,
    /// The gripper that took it, and the outward normal there, in the same frame.
    pub grip: Option<(u32, Vec3)>,
    /// What it has done to the point in this slice, in mass times distance.
    pushed: Vec3,
}

/// A gripper that has taken hold, and has not since been off or clear of the cloth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grip {
    pub gripper: u32,
    pub pull: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hand {
    pub slot: u32,
    pub target: Vec3,
}

fn mover_of(movers: &[Mover], body: BodyId) -> Option<usize> {
    movers.binary_search_by_key(&body, |mover| mover.body).ok()
}

impl Hold {
    pub fn new(slot: usize, body: BodyId, place: Vec3, grip: Option<(u32, Vec3)>) -> Hold {
        Hold { slot: slot as u32, body, place, grip, pushed: Vec3::ZERO }
    }

    pub fn solve(&mut self, cloth: &Cloth, position: &mut Field, movers: &mut [Mover]) {
        let Some(mover) = mover_of(movers, self.body).map(|at| &mut movers[at]) else { return };
        let (slot, arm) = (self.slot as usize, mover.pose.rotation * self.place);
        let error = mover.pose.translation + arm + mover.moved.at(arm) - position.get(slot);
        if let Some(direction) = error.try_normalize() {
            let push = error / (cloth.inverse_mass[slot] + mover.mobility(arm, direction));
            position.add(slot, push * cloth.inverse_mass[slot]);
            mover.push(arm, -push);
            self.pushed += push;
        }
    }
}

impl Hand {
    pub fn solve(&self, cloth: &Cloth, position: &mut Field, previous: &Field, h: f64) {
        let slot = self.slot as usize;
        let wanted = previous.get(slot).lerp(self.target, h / HAND_TIME) - position.get(slot);
        position.add(
            slot,
            wanted.clamp_length_max(HAND_STRENGTH * cloth.def.mass * cloth.inverse_mass[slot] * h * h),
        );
    }
}

/// Lets go where suction is off, and takes hold where it has newly met the cloth.
pub fn take_and_release(state: &mut ClothState, grippers: &[Gripper], contacts: &Contacts, movers: &[Mover]) {
    let is_on = |index: u32| grippers.iter().any(|gripper| gripper.index == index);
    state
        .holds
        .retain(|hold| hold.grip.is_none_or(|grip| is_on(grip.0)) && mover_of(movers, hold.body).is_some());
    state.grips.retain(|grip| is_on(grip.gripper));
    for gripper in grippers {
        let Some(at) = mover_of(movers, gripper.body).filter(|_| state.pull_on(gripper.index).is_none())
        else {
            continue;
        };
        let points = contacts.points.iter().filter_map(|contact| touched(contact, at));
        let mut touching =
            points.chain(contacts.cells.iter().filter_map(|contact| touched(contact, at))).peekable();
        if touching.peek().is_none() {
            state.grips.retain(|grip| grip.gripper != gripper.index);
        } else if state.grips.iter().all(|grip| grip.gripper != gripper.index) {
            state.grips.push(Grip { gripper: gripper.index, pull: 0.0 });
            for (slot, normal) in touching {
                let pose = &movers[at].pose;
                let grip = Some((gripper.index, pose.inverse_transform_vector(normal)));
                if state.holds.iter().all(|hold| hold.slot as usize != slot) {
                    let place = pose.inverse_transform_point(state.position.get(slot));
                    state.holds.push(Hold::new(slot, gripper.body, place, grip));
                }
            }
        }
    }
}

/// The point that bears most of a contact with this mover, if it is closed.
fn touched<const N: usize>(contact: &Contact<N>, mover: usize) -> Option<(usize, Vec3)> {
    (contact.mover as usize == mover && contact.gap < TOUCHING)
        .then(|| (contact.main_slot() as usize, contact.normal))
}

/// Lets go where the cloth has pulled harder than a gripper can hold. Pressing on it does not count.
pub fn weigh(state: &mut ClothState, grippers: &[Gripper], movers: &[Mover], slice: f64) {
    for grip in &mut state.grips {
        let Some(gripper) = grippers.iter().find(|gripper| gripper.index == grip.gripper) else { continue };
        let Some(at) = mover_of(movers, gripper.body) else { continue };
        let is_own = |hold: &Hold| hold.grip.is_some_and(|own| own.0 == grip.gripper);
        let (mut pushed, mut outward) = (Vec3::ZERO, Vec3::ZERO);
        for hold in state.holds.iter().filter(|hold| is_own(hold)) {
            pushed += hold.pushed;
            outward += hold.grip.map_or(Vec3::ZERO, |own| own.1);
        }
        let outward = (movers[at].pose.rotation * outward).normalize_or_zero();
        let pull = (pushed - outward * pushed.dot(outward).max(0.0)).length() / (state.substep * slice);
        grip.pull += (pull - grip.pull) * (slice / PULL_TIME);
        if grip.pull > gripper.max_force {
            state.holds.retain(|hold| !is_own(hold));
        }
    }
    state.holds.iter_mut().for_each(|hold| hold.pushed = Vec3::ZERO);
}
