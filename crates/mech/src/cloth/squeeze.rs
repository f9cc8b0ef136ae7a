//! Cloth between a body and something firmer, such as a sheet, or a pile of them, on a belt under a box.
//!
//! Its points are far lighter than the body, so passing pushes back and forth through them would never stop it.
//! Where the cloth has no more room to give way, the body pushes straight on the other, and the layers between
//! them are told of the load, for their friction.

use std::ops::Range;

use super::contacts::{Contact, Contacts};
use super::movers::Mover;
use super::run::Buffers;
use super::{Cloth, ClothState, Touched};
use crate::algebra::Vec3;

/// Two surfaces squeeze the cloth if their normals are opposed to this cosine.
const OPPOSED: f64 = 0.99;
/// The contacts of a body act one after another. Each does its share of this many, or the first would tip it.
const SHARES: f64 = 12.0;
/// A body backs a cloth only against one that gives way this many times as easily, or it would chatter.
const HEAVIER: f64 = 3.0;
/// Next to its seat a body barely gives way, and a push would lever it off. It counts as giving this share at least.
const LEAST_EASE: f64 = 0.1;
const FRICTION_PASSES: usize = 2;
const MOST_LAYERS: usize = 256;

/// What is behind a contact.
pub struct Backing {
    /// That of the last layer, with the firmer body, and its cloth.
    base: Contact<1>,
    cloth: usize,
    /// The thickness of the layers in between, and their place in [`Backings::between`].
    rise: f64,
    between: Range<usize>,
    friction: f64,
    /// The push between the two bodies that the layers have yet to hear of.
    load: f64,
    /// That of friction.
    grip: Vec3,
    /// The cloth goes with the body, which is the rougher, and so friction acts straight between the two bodies.
    is_dragged: bool,
}

#[derive(Default)]
pub struct Backings {
    pub list: Vec<Backing>,
    /// Contacts between layers: a cloth, and a place among its own.
    between: Vec<(usize, usize)>,
    /// For each mover, how many of its contacts have one.
    counts: Vec<f64>,
}

pub struct Squeeze<'a> {
    backing: &'a mut Backing,
    /// How far the cloth can still give way.
    pub room: f64,
    share: f64,
}

/// Finds what is behind each contact of a group's cloths with a body that gives way.
pub fn find(members: &[usize], states: &mut [ClothState], buffers: &mut [Buffers], movers: &[Mover]) {
    let gives_way = |mover: u32| movers[mover as usize].response.is_some();
    let are_fixed = movers.iter().all(|mover| mover.response.is_none());
    if movers.len() < 2 || are_fixed && members.iter().all(|&index| states[index].layers.is_empty()) {
        return;
    }
    members.iter().for_each(|&index| buffers[index].contacts.index_points(states[index].position.0[0].len()));
    let walls = |cloth: u32, slot: u32| {
        let mut fixed = buffers[cloth as usize].contacts.of_point(slot).filter(|it| !gives_way(it.mover));
        fixed.next().map_or(0, |first| 1 + u8::from(fixed.any(|it| it.normal.dot(first.normal) < 0.0)))
    };
    members.iter().for_each(|&index| states[index].layers.give_in(walls));
    for &index in members {
        let mut backings = std::mem::take(&mut buffers[index].contacts.backings);
        backings.list.clear();
        backings.between.clear();
        backings.counts.clear();
        backings.counts.resize(movers.len(), 0.0);
        for at in 0..buffers[index].contacts.points.partition_point(|contact| gives_way(contact.mover)) {
            let found = backings.add(index, &buffers[index].contacts.points[at], states, buffers, movers);
            buffers[index].contacts.points[at].backing = found;
        }
        for at in 0..buffers[index].contacts.cells.partition_point(|contact| gives_way(contact.mover)) {
            let found = backings.add(index, &buffers[index].contacts.cells[at], states, buffers, movers);
            buffers[index].contacts.cells[at].backing = found;
        }
        buffers[index].contacts.backings = backings;
    }
}

/// Has the squeezing bodies grip the cloth, and hands their loads down through the layers.
pub fn pass_down(
    members: &[usize],
    cloths: &[Cloth],
    states: &mut [ClothState],
    buffers: &mut [Buffers],
    movers: &mut [Mover],
    h: f64,
) {
    for &index in members {
        let Contacts { points, cells, backings, .. } = &mut buffers[index].contacts;
        for _ in 0..if backings.list.is_empty() { 0 } else { FRICTION_PASSES } {
            backings.rub(cells, &cloths[index], &mut states[index], movers, h);
            backings.rub(points, &cloths[index], &mut states[index], movers, h);
        }
    }
    for &index in members {
        let Backings { list, between, .. } = &mut buffers[index].contacts.backings;
        for backing in list.iter_mut().filter(|backing| backing.load > 0.0) {
            backing.grip = Vec3::ZERO;
            for &(cloth, contact) in &between[backing.between.clone()] {
                states[cloth].layers.press(contact, backing.load / (h * h));
            }
        }
    }
}

/// Has the firmer bodies grip the last layer, under the loads that were passed down.
pub fn grip_bases(
    members: &[usize],
    cloths: &[Cloth],
    states: &mut [ClothState],
    buffers: &mut [Buffers],
    movers: &mut [Mover],
    h: f64,
) {
    for &index in members {
        for backing in buffers[index].contacts.backings.list.iter_mut().filter(|backing| backing.load > 0.0) {
            let (cloth, state) = (&cloths[backing.cloth], &mut states[backing.cloth]);
            let load = std::mem::take(&mut backing.load);
            let push =
                if backing.is_dragged { load } else { backing.base.pin(cloth, state, movers, load, h) };
            if cloth.def.is_weighed {
                Touched::Part(backing.base.part).note(&mut state.touches, push / h);
            }
        }
    }
}

impl Backings {
    /// Each corner of a cell must have something behind it. That of the corner which bears most is kept.
    fn add<const N: usize>(
        &mut self,
        cloth: usize,
        contact: &Contact<N>,
        states: &[ClothState],
        buffers: &[Buffers],
        movers: &[Mover],
    ) -> Option<u32> {
        let (start, mut backing) = (self.between.len(), None);
        let own = &movers[contact.mover as usize];
        let is_firmer = |mover: u32| {
            let [ease, its_ease] =
                [own, &movers[mover as usize]].map(|it| it.mobility(Vec3::ZERO, contact.normal));
            movers[mover as usize].firmness() > own.firmness() && HEAVIER * its_ease <= ease
        };
        for &slot in contact.slots.iter().take(if N > 1 { N } else { 0 }).chain([&contact.main_slot()]) {
            self.between.truncate(start);
            backing = Some(self.follow(cloth, slot, -contact.normal, states, buffers, is_firmer)?);
        }
        self.counts[contact.mover as usize] += 1.0;
        self.list.extend(backing);
        Some(self.list.len() as u32 - 1)
    }

    /// Goes down from a point, through the layers that lie square to `up`.
    fn follow(
        &mut self,
        mut cloth: usize,
        mut slot: u32,
        up: Vec3,
        states: &[ClothState],
        buffers: &[Buffers],
        is_firmer: impl Fn(u32) -> bool,
    ) -> Option<Backing> {
        let (start, mut rise, mut friction) = (self.between.len(), 0.0, f64::INFINITY);
        while let Some(under) = states[cloth].layers.under(slot, up, OPPOSED) {
            (self.between.len() - start < MOST_LAYERS).then_some(())?;
            self.between.push((cloth, under.contact));
            (cloth, slot, rise, friction) =
                (under.cloth, under.slot, rise + under.thickness, friction.min(under.friction));
        }
        let behind = buffers[cloth]
            .contacts
            .of_point(slot)
            .filter(|it| it.normal.dot(up) > OPPOSED && is_firmer(it.mover));
        let base = behind.min_by(|a, b| a.gap.total_cmp(&b.gap))?.clone();
        let (between, friction) = (start..self.between.len(), friction.min(base.friction));
        Some(Backing { base, cloth, rise, between, friction, load: 0.0, grip: Vec3::ZERO, is_dragged: false })
    }

    fn rub<const N: usize>(
        &mut self,
        contacts: &[Contact<N>],
        cloth: &Cloth,
        state: &mut ClothState,
        movers: &mut [Mover],
        h: f64,
    ) {
        for contact in contacts {
            if let Some(backing) =
                contact.backing.map(|at| &mut self.list[at as usize]).filter(|it| it.load > 0.0)
            {
                let point = contact.mean(&state.position);
                let over = |slip: Vec3| slip.reject_from_normalized(contact.normal);
                let slip = over(contact.slip(point, &state.previous, &movers[contact.mover as usize], h));
                if contact.friction <= backing.friction || !backing.between.is_empty() {
                    backing.rub(contact, movers, slip);
                    continue;
                }
                let its_slip = point
                    - contact.mean(&state.previous)
                    - movers[backing.base.mover as usize].slid(backing.arm(contact, movers), h);
                backing.rub(contact, movers, slip - over(its_slip));
                let slip = over(contact.slip(point, &state.previous, &movers[contact.mover as usize], h));
                let most = (contact.friction - backing.friction) * backing.load / FRICTION_PASSES as f64;
                contact.drag(cloth, &mut state.position, &mut movers[contact.mover as usize], slip, most);
                backing.is_dragged = true;
            }
        }
    }

    /// For a contact that is now at `point`.
    #[inline(always)]
    pub fn at<const N: usize>(
        &mut self,
        contact: &Contact<N>,
        point: impl Fn() -> Vec3,
        movers: &[Mover],
    ) -> Option<Squeeze<'_>> {
        let backing = &mut self.list[contact.backing? as usize];
        let room = -backing.base.depth(point(), &movers[backing.base.mover as usize]) - backing.rise;
        Some(Squeeze {
            backing,
            room: room.max(0.0),
            share: (SHARES / self.counts[contact.mover as usize]).min(1.0),
        })
    }
}

impl Squeeze<'_> {
    /// Pushes the two bodies out of what is left of `depth`. Returns the push, in mass times distance.
    pub fn bear<const N: usize>(&mut self, contact: &Contact<N>, movers: &mut [Mover], depth: f64) -> f64 {
        let pressed = self.share * (depth - self.room) * self.backing.mass(contact, movers, contact.normal);
        self.backing.push(contact, movers, contact.normal * -pressed);
        self.backing.load += pressed;
        pressed
    }
}

impl Backing {
    /// Holds the body against the cloth's `sliding` over it, as far as its load allows.
    fn rub<const N: usize>(&mut self, contact: &Contact<N>, movers: &mut [Mover], sliding: Vec3) {
        let wanted = self.grip + sliding * self.mass(contact, movers, sliding.normalize_or_zero());
        let grip = wanted.clamp_length_max(contact.friction.min(self.friction) * self.load);
        self.push(contact, movers, grip - self.grip);
        self.grip = grip;
    }

    fn arm<const N: usize>(&self, contact: &Contact<N>, movers: &[Mover]) -> Vec3 {
        contact.arm + movers[contact.mover as usize].pose.translation
            - movers[self.base.mover as usize].pose.translation
    }

    /// Of the two bodies, as a push between them finds it. It is 0 if they cannot move that way.
    fn mass<const N: usize>(&self, contact: &Contact<N>, movers: &[Mover], along: Vec3) -> f64 {
        let own = &movers[contact.mover as usize];
        let mobility =
            own.mobility(contact.arm, along).max(LEAST_EASE * own.free_mobility(contact.arm, along))
                + movers[self.base.mover as usize].mobility(self.arm(contact, movers), along);
        if mobility > 1e-12 { 1.0 / mobility } else { 0.0 }
    }

    fn push<const N: usize>(&self, contact: &Contact<N>, movers: &mut [Mover], push: Vec3) {
        let arm = self.arm(contact, movers);
        movers[contact.mover as usize].push(contact.arm, push);
        movers[self.base.mover as usize].push(arm, -push);
    }
}
