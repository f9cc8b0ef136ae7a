//! Cloth against cloth, its own or another's.
//!
//! Points keep clear of cells, and threads of threads. A search lists the pairs that may come near while every
//! point keeps close to a forecast of its path, which at rest is for ever. Each slice measures those whose gap may
//! have closed, and each substep solves the ones that touch.

mod blend;
mod contact;
mod forecast;
mod nearest;
mod patches;
mod search;

use serde::{Deserialize, Serialize};

use self::contact::{Contact, Finder};
use self::forecast::Forecast;
use self::nearest::{Nearest, Pair};
use self::patches::Patches;
pub use self::search::MOST_PAIRS;
use super::lanes::{larger, length, widest};
use super::state::Touched;
use super::{Cloth, ClothState, Failure, measure};
use crate::algebra::Vec3;

/// A pair is a contact from this share of the leeway, and from however far it may close in the slice.
const ALERT: f64 = 0.25;
/// Contacts are kept as they are until points may have closed by this share of the leeway, or of the thickness.
const STILL: f64 = 0.1;
/// A point may move this many times as far as its speed says.
const HASTE: f64 = 1.5;
/// Seconds in which cloths that start in each other come apart.
const START: f64 = 0.05;
/// In m/s: what moves the points without giving them speed.
const CREEP: f64 = 0.01;

/// What one cloth's points and threads are near.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    forecast: Forecast,
    /// The earlier cloths that the last search took in, and how many threads had torn.
    company: Vec<u32>,
    torn: u32,
    /// In order, each with a bound on its gap from below.
    candidates: Vec<(Pair, f64)>,
    /// A bound on how far two points have closed since the contacts were made.
    travel: f64,
    /// In the order of their pairs.
    contacts: Vec<Contact>,
}

#[derive(Default)]
pub struct Scratch {
    patches: Vec<Patches>,
    /// For each cloth and slot, how far its point may move in the slice.
    strides: Vec<Vec<f64>>,
    found: Vec<(u32, Pair)>,
    near: Vec<(Pair, Nearest)>,
    contacts: Vec<Contact>,
}

/// Cloths that take their substeps together.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    /// Of the whole scene.
    pub cloths: &'a [Cloth],
    /// For each of those, the earlier ones that it may meet, in order.
    pub company: &'a [Vec<u32>],
    pub members: &'a [usize],
}

/// The layer that a point lies on.
pub struct Under {
    /// Among those of the point's cloth.
    pub contact: usize,
    /// The nearest point of it.
    pub cloth: usize,
    pub slot: u32,
    pub thickness: f64,
    pub friction: f64,
}

impl Layers {
    /// One whose normal agrees with `up` to this cosine.
    pub fn under(&self, slot: u32, up: Vec3, cosine: f64) -> Option<Under> {
        let first = self.contacts.partition_point(|contact| contact.pair.probe[0] < slot);
        let own =
            (first..).zip(&self.contacts[first..]).take_while(|(_, contact)| contact.pair.probe[0] == slot);
        let square =
            own.filter(|(_, contact)| !contact.pair.is_of_threads() && contact.normal.dot(up) > cosine);
        let (at, contact) = square.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
        let Contact { pair, blend, kept: thickness, friction, .. } = *contact;
        Some(Under {
            contact: at,
            cloth: pair.other as usize,
            slot: blend.main_target(),
            thickness,
            friction,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.contacts.is_empty()
    }

    /// Layers cannot hold apart two bodies that do not give way, and the load of trying would grow without end.
    /// `walls` tells of a cloth and a slot whether its point has such a body on no side, on one, or on both.
    pub fn give_in(&mut self, walls: impl Fn(u32, u32) -> u8) {
        self.contacts.iter_mut().for_each(|contact| contact.give_in(&walls));
    }

    /// Adds to the load that a contact's friction goes by in this substep.
    pub fn press(&mut self, contact: usize, force: f64) {
        self.contacts[contact].pinning += force;
    }

    /// After the cloth has been put somewhere else.
    pub fn forget(&mut self) {
        self.contacts.clear();
    }
}

impl Group<'_> {
    /// Finds the contacts of the coming `slice` seconds, and says whether there are any. A body may strike a cloth at `blow`
    /// m/s, and of two cloths in one place the later goes `up`.
    pub fn find(
        self,
        states: &mut [ClothState],
        scratch: &mut Scratch,
        slice: f64,
        blow: f64,
        up: Vec3,
    ) -> Result<bool, Failure> {
        if let [only] = *self.members
            && !self.cloths[only].def.collides_with_itself
        {
            states[only].layers = Layers::default();
            return Ok(false);
        }
        let is_stale = |&index: &usize| {
            let state = &states[index];
            let layers = &state.layers;
            (layers.torn, &layers.company) != (state.torn, &self.company[index])
                || !layers.forecast.holds(&self.cloths[index], state, slice)
        };
        if self.members.iter().any(is_stale) {
            self.search(states, scratch, slice)?;
        }
        let fastest = self.members.iter().map(|&index| states[index].speed).fold(0.0, f64::max);
        let closing = (2.0 * (HASTE * fastest + CREEP) + blow) * slice;
        let has_moved = |&index: &usize| {
            let (cloth, layers) = (&self.cloths[index], &states[index].layers);
            !layers.candidates.is_empty() && layers.travel + closing > STILL * cloth.leeway.min(cloth.layer)
        };
        if self.members.iter().any(has_moved) {
            self.renew_contacts(states, scratch, slice, blow, up);
        } else {
            self.members.iter().for_each(|&index| states[index].layers.travel += closing);
        }
        self.members.iter().for_each(|&index| states[index].layers.forecast.age += slice);
        Ok(self.members.iter().any(|&index| !states[index].layers.is_empty()))
    }

    fn renew_contacts(
        self,
        states: &mut [ClothState],
        scratch: &mut Scratch,
        slice: f64,
        blow: f64,
        up: Vec3,
    ) {
        scratch.strides.resize(self.cloths.len(), vec![]);
        for &index in self.members {
            let (state, slots, strides) =
                (&states[index], self.cloths[index].grid.slots(), &mut scratch.strides[index]);
            let ([now, before], scale) = (
                [&state.position, &state.previous].map(|it| it.run(&(0..slots))),
                HASTE * slice / state.substep,
            );
            strides.resize(slots, 0.0);
            widest(
                #[inline(always)]
                || {
                    let (now, before) = (now.first(strides.len()), before.first(strides.len()));
                    for (k, stride) in strides.iter_mut().enumerate() {
                        *stride = length(now.at(k) - before.at(k)) * scale + CREEP * slice;
                    }
                },
            );
        }
        for &own in self.members {
            let mut layers = std::mem::take(&mut states[own].layers);
            let alert = ALERT * self.cloths[own].leeway + blow * slice;
            layers.renew_contacts(&Finder { cloths: self.cloths, states, own, slice, alert, up }, scratch);
            states[own].layers = layers;
        }
    }

    fn search(self, states: &mut [ClothState], scratch: &mut Scratch, slice: f64) -> Result<(), Failure> {
        self.check(states)?;
        let age =
            self.members.iter().map(|&index| states[index].layers.forecast.age).fold(f64::MAX, f64::min);
        scratch.patches.resize_with(self.cloths.len(), Patches::default);
        for &index in self.members {
            let ClothState { layers, position, previous, substep, torn, .. } = &mut states[index];
            layers.forecast.renew(position, previous, *substep, age, slice);
            layers.company.clone_from(&self.company[index]);
            layers.candidates.clear();
            (layers.torn, layers.travel) = (*torn, f64::INFINITY);
            scratch.patches[index].forget(&self.cloths[index]);
        }
        let (patches, found) = (&mut scratch.patches[..], &mut scratch.found);
        let mut search = search::Search { cloths: self.cloths, states, patches, found };
        for &index in self.members {
            search.around(index, &self.company[index]);
            if search.found.len() > MOST_PAIRS {
                *search.found = vec![];
                return Err(Failure::Crowded(index));
            }
        }
        scratch.found.sort_unstable();
        for (own, pair) in scratch.found.drain(..) {
            states[own as usize].layers.candidates.push((pair, 0.0));
        }
        for &index in self.members {
            let layers = &mut states[index].layers;
            layers.contacts.retain(|_| !layers.candidates.is_empty());
        }
        Ok(())
    }

    pub fn check(self, states: &[ClothState]) -> Result<(), Failure> {
        let lost = self.members.iter().find(|&&index| !measure::is_finite(&states[index].position));
        lost.map_or(Ok(()), |&index| Err(Failure::NotFinite(index)))
    }

    pub fn is_strained(self, states: &[ClothState]) -> bool {
        self.members.iter().any(|&index| states[index].layers.contacts.iter().any(Contact::is_strained))
    }

    /// Before the threads act: the loads that the contacts bore in the last substep.
    pub fn carry_on(self, states: &mut [ClothState], h: f64) {
        self.each_contact(states, |contact, _, states| contact.carry_on(states, h));
    }

    /// After them: what those loads fall short by. The run is `seconds` old.
    pub fn solve(self, states: &mut [ClothState], h: f64, seconds: f64) {
        self.each_contact(states, |contact, _, states| contact.solve(states, h, seconds < START));
        if !self.members.iter().any(|&index| self.cloths[index].def.is_weighed) {
            return;
        }
        self.each_contact(states, |contact, own, states| {
            let other = contact.pair.other as usize;
            for (one, another) in [(own, other), (other, own)] {
                if self.cloths[one].def.is_weighed && one != another {
                    Touched::Cloth(another as u32)
                        .note(&mut states[one].touches, (contact.force + contact.pinning) * h);
                }
            }
        });
    }

    /// Visits both cloths of each contact between two, with its force.
    pub fn loads(self, states: &[ClothState], mut visit: impl FnMut(usize, f64)) {
        for &own in self.members.iter().filter(|_| self.members.len() > 1) {
            for contact in states[own].layers.contacts.iter().filter(|it| it.pair.other as usize != own) {
                visit(own, contact.force);
                visit(contact.pair.other as usize, contact.force);
            }
        }
    }

    fn each_contact(self, states: &mut [ClothState], act: impl Fn(&mut Contact, usize, &mut [ClothState])) {
        for &own in self.members {
            let mut contacts = std::mem::take(&mut states[own].layers.contacts);
            contacts.iter_mut().for_each(|contact| act(contact, own, states));
            states[own].layers.contacts = contacts;
        }
    }
}

impl Layers {
    fn renew_contacts(&mut self, finder: &Finder, scratch: &mut Scratch) {
        let Scratch { near, contacts, strides, .. } = scratch;
        let (mut old, travel) = (&self.contacts[..], std::mem::take(&mut self.travel));
        let stride = |cloth: usize, slots: &[u32]| {
            slots.iter().map(|&slot| strides[cloth][slot as usize]).fold(0.0, larger)
        };
        contacts.clear();
        for candidates in self.candidates.chunk_by_mut(|a, b| a.0.probe == b.0.probe) {
            let own_stride = stride(finder.own, &candidates[0].0.probe);
            near.clear();
            for (pair, least) in candidates {
                let closing = own_stride + stride(pair.other as usize, &pair.target);
                *least -= travel + closing;
                if *least < finder.alert {
                    let (nearest, gap) = finder.measure(pair);
                    *least = gap - closing;
                    if *least < finder.alert && (nearest.is_inside || !pair.is_of_threads()) {
                        near.push((*pair, nearest));
                    }
                }
            }
            let Some(probe) = near.first().map(|(pair, _)| pair.probe) else { continue };
            old = &old[old.iter().take_while(|contact| contact.pair.probe < probe).count()..];
            let before = &old[..old.iter().take_while(|contact| contact.pair.probe == probe).count()];
            let own_minima = near.iter().filter(|(pair, nearest)| nearest.is_least(pair, near));
            contacts.extend(own_minima.filter_map(|(pair, nearest)| finder.contact(pair, nearest, before)));
        }
        std::mem::swap(&mut self.contacts, contacts);
    }
}
