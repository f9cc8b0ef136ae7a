//! Cloth against bodies.
//!
//! Once a slice, each point near a body gets the plane that touches the body nearest to it. Where those planes
//! differ across a cell, an edge or a small body may slip between the points, so the cell gets planes too.

use std::collections::BTreeMap;

use parry3d_f64::bounding_volume::BoundingVolume;

use super::cells::Cell;
use super::grid::Field;
use super::holds::Hold;
use super::model::Cloth;
use super::movers::Mover;
use super::squeeze::{Backings, Squeeze};
use super::state::ClothState;
use super::surface::{Surface, Touch};
use crate::algebra::Vec3;
use crate::{Model, State};

/// The corners of a cell see one flat face if their normals agree to this cosine.
const FLAT: f64 = 0.95;
/// In m/s: how fast an old overlap with a body that gives way is undone. At once, it would throw the body.
const RECOVERY: f64 = 0.05;
/// The same for a cell and a body that does not. A cell can find itself deep in one, and its threads would snap back.
const CELL_RECOVERY: f64 = 0.5;
/// The share of its thickness by which a cloth is inside a body only if it has nowhere else to go.
const PINCH: f64 = 0.25;

/// A weighted mean of `N` points, kept on one side of a plane that moves with a body.
#[derive(Clone)]
pub struct Contact<const N: usize> {
    pub slots: [u32; N],
    pub shares: [f64; N],
    pub mover: u32,
    pub part: u32,
    pub normal: Vec3,
    /// From the body's centre of mass.
    pub arm: Vec3,
    /// `normal · x` of a point that just touches, at the start of the slice.
    level: f64,
    /// At the start of the slice.
    pub gap: f64,
    pub friction: f64,
    /// Inverse masses: of the cloth here, and of that and the body along the normal.
    own_mobility: f64,
    mobility: f64,
    /// Its place among the backings, if it presses the cloth against something firmer.
    pub backing: Option<u32>,
}

#[derive(Default)]
pub struct Contacts {
    pub points: Vec<Contact<1>>,
    pub cells: Vec<Contact<4>>,
    /// For each slot near the body in hand, its nearest touch.
    nearest: Vec<Option<Touch>>,
    near: Vec<u32>,
    order: Vec<u32>,
    /// The point contacts of each slot, as chains: the last of a slot, and the one before each.
    last: Vec<Option<u32>>,
    before: Vec<Option<u32>>,
    pub backings: Backings,
    touches: Vec<Touch>,
    /// Balls around the points that the body holds, in which it does not collide.
    spared: Vec<(Vec3, f64)>,
}

/// What a search for contacts looks at.
pub struct Search<'a> {
    pub cloth: &'a Cloth,
    pub state: &'a ClothState,
    pub model: &'a Model,
    pub world: &'a State,
    /// The length of the slice, and a bound on the speed of any point.
    pub slice: f64,
    pub speed: f64,
    /// The furthest that two corners of a cell are apart.
    pub cell: f64,
}

impl Contacts {
    pub fn clear(&mut self) {
        self.points.clear();
        self.cells.clear();
        self.backings.list.clear();
    }

    pub fn find(&mut self, search: &Search, movers: &[Mover]) {
        self.nearest.resize(search.cloth.grid.slots(), None);
        // What cannot give way comes last and so has the last word: nothing presses a cloth through the floor.
        let mut order = std::mem::take(&mut self.order);
        order.extend(0..movers.len() as u32);
        order.sort_unstable_by_key(|&index| movers[index as usize].firmness());
        order.drain(..).for_each(|index| self.find_on(search, index, &movers[index as usize]));
        self.order = order;
        if search.state.has_started {
            self.clamp_pinched(search.state, search.cloth.def.thickness, movers);
        }
    }

    /// Cloth that one body with no give has pressed against another is only clamped. Once the body has passed it,
    /// the nearest way out is sideways, and would tear it apart.
    fn clamp_pinched(&mut self, state: &ClothState, thickness: f64, movers: &[Mover]) {
        let is_fixed = |mover: u32| movers[mover as usize].response.is_none();
        let is_buried = |it: &&Contact<1>| it.gap < -PINCH * thickness && is_fixed(it.mover);
        if !self.points.iter().any(|it| is_buried(&it)) {
            return;
        }
        self.index_points(state.position.0[0].len());
        let pinch = |buried: &Contact<1>| {
            let bears = |it: &&Contact<1>| it.gap.abs() <= PINCH * thickness && is_fixed(it.mover);
            Some(((buried.slots[0], buried.mover), self.of_point(buried.slots[0]).find(bears)?.normal))
        };
        let pinched: BTreeMap<_, _> = self.points.iter().filter(is_buried).filter_map(pinch).collect();
        for contact in &mut self.points {
            let Some(&up) = pinched.get(&(contact.slots[0], contact.mover)) else { continue };
            (contact.normal, contact.gap) = (-up, -PINCH * thickness);
            contact.level = contact.normal.dot(contact.mean(&state.position)) - contact.gap;
        }
        self.cells.retain(|it| it.slots.iter().all(|&slot| !pinched.contains_key(&(slot, it.mover))));
    }

    fn find_on(&mut self, search: &Search, index: u32, mover: &Mover) {
        let Search { cloth, state, .. } = *search;
        let form = search.model.form(search.world.body(mover.body).form);
        let surface = Surface::new(form, &mover.pose, &cloth.def);
        let speed = search.speed + mover.speed();
        let margin = 1.5 * speed * search.slice + 0.1 * search.cell;
        let reach = 0.5 * cloth.def.thickness + margin + search.cell;
        let region = form.bounds_at(&mover.pose).loosened(reach.max(0.0));
        if !region.intersects(&state.bounds()) {
            return;
        }
        self.spare_holds(search, mover, &surface, reach);
        let ([x, y, z], mut first_normal, mut is_flat) = (&state.position.0, None, true);
        for (slot, (((&x, &y), &z), &is_point)) in x.iter().zip(y).zip(z).zip(&cloth.is_point).enumerate() {
            let point = Vec3::new(x, y, z);
            if !(region.mins.cmple(point) & point.cmple(region.maxs)).all() || is_point == 0.0 {
                continue;
            }
            if self.spared.iter().any(|&(centre, radius)| point.distance_squared(centre) <= radius * radius) {
                continue;
            }
            let Some(nearest) = surface.touch(point, reach, &mut self.touches) else { continue };
            self.nearest[slot] = Some(nearest);
            self.near.push(slot as u32);
            is_flat &= *first_normal.get_or_insert(nearest.normal) == nearest.normal;
            if nearest.gap < margin && cloth.inverse_mass[slot] > 0.0 {
                // In a hollow, the other walls count too.
                let walls = self
                    .touches
                    .iter()
                    .filter(|wall| wall.gap < margin && wall.normal.dot(nearest.normal) < 0.5);
                for touch in walls.chain([&nearest]) {
                    self.points.push(Contact::new(cloth, [slot as u32], [1.0], index, mover, point, touch));
                }
            }
        }
        for at in 0..if is_flat { 0 } else { self.near.len() } {
            self.find_in_cell(search, self.near[at] as usize, (index, mover), &surface, margin);
        }
        self.near.drain(..).for_each(|slot| self.nearest[slot as usize] = None);
    }

    fn spare_holds(&mut self, search: &Search, mover: &Mover, surface: &Surface, reach: f64) {
        self.spared.clear();
        for Hold { slot, grip, .. } in search.state.holds.iter().filter(|hold| hold.body == mover.body) {
            let point = search.state.position.get(*slot as usize);
            let depth = surface.touch(point, reach, &mut self.touches).map_or(0.0, |touch| -touch.gap);
            let is_buried = grip.is_none() && depth > 0.0;
            self.spared.push((point, if is_buried { depth + search.cell } else { 0.0 }));
        }
    }

    /// In the cell with this first corner.
    fn find_in_cell(
        &mut self,
        search: &Search,
        slot: usize,
        (index, mover): (u32, &Mover),
        surface: &Surface,
        margin: f64,
    ) {
        let Search { cloth, state, .. } = *search;
        let cell = cloth.point_at[slot].map(|index| index as usize);
        if !state.is_whole(cloth, cell) {
            return;
        }
        let slots = cloth.corners(cell);
        let [Some(first), Some(b), Some(c), Some(d)] = slots.map(|slot| self.nearest[slot].as_ref()) else {
            return;
        };
        let is_flat = [b, c, d].iter().all(|touch| touch.normal.dot(first.normal) > FLAT);
        let is_far = [first, b, c, d].iter().all(|touch| touch.gap > 0.5 * search.cell + margin);
        // A pin is often sunk in what it stands for.
        let is_fixed = mover.response.is_none() && slots.iter().any(|&slot| cloth.inverse_mass[slot] == 0.0);
        if is_flat || is_far || is_fixed {
            return;
        }
        let (cell, reach) =
            (Cell(slots.map(|slot| state.position.get(slot))), search.cell + margin + cloth.def.thickness);
        for place in cell.places(surface, reach, &mut self.touches) {
            let shares = place.shares(cloth.grid.is_rope());
            if place.touch.gap < margin && shares.iter().all(|&share| share < 0.99) {
                let slots = slots.map(|slot| slot as u32);
                let contact = Contact::new(cloth, slots, shares, index, mover, place.point, &place.touch);
                self.cells.extend((contact.mobility > 1e-12).then_some(contact));
            }
        }
    }

    pub fn index_points(&mut self, slots: usize) {
        self.last.clear();
        self.last.resize(slots, None);
        self.before.clear();
        self.before
            .extend((0..).zip(&self.points).map(|(at, it)| self.last[it.slots[0] as usize].replace(at)));
    }

    /// After [`Contacts::index_points`].
    pub fn of_point(&self, slot: u32) -> impl Iterator<Item = &Contact<1>> {
        let chain = std::iter::successors(self.last[slot as usize], |&at| self.before[at as usize]);
        chain.map(|at| &self.points[at as usize])
    }

    /// Puts points that start inside a body on its surface, with no speed and no friction from that.
    pub fn lift_out(&self, position: &mut Field, previous: &mut Field) {
        for contact in &self.points {
            let slot = contact.slots[0] as usize;
            let lift = contact.normal * (contact.level - contact.normal.dot(position.get(slot))).max(0.0);
            position.add(slot, lift);
            previous.add(slot, lift);
        }
    }

    /// Tells `note` each push along a normal, in mass times distance, with the label of the collider.
    pub fn solve(
        &mut self,
        cloth: &Cloth,
        [position, previous]: [&mut Field; 2],
        movers: &mut [Mover],
        h: f64,
        may_squeeze: bool,
        mut note: impl FnMut(u32, f64),
    ) {
        for contact in self.cells.iter().filter(|contact| may_squeeze || contact.backing.is_none()) {
            let squeeze = self.backings.at(contact, || contact.mean(position), movers);
            note(contact.part, contact.solve(cloth, position, previous, movers, squeeze, h));
        }
        for contact in self.points.iter().filter(|contact| may_squeeze || contact.backing.is_none()) {
            let squeeze = self.backings.at(contact, || contact.mean(position), movers);
            note(contact.part, contact.solve(cloth, position, previous, movers, squeeze, h));
        }
    }
}

impl<const N: usize> Contact<N> {
    #[inline]
    fn new(
        cloth: &Cloth,
        slots: [u32; N],
        shares: [f64; N],
        index: u32,
        mover: &Mover,
        point: Vec3,
        touch: &Touch,
    ) -> Self {
        let Touch { normal, gap, friction, part } = *touch;
        let arm = point - normal * gap - mover.pose.translation;
        let own_mobility: f64 =
            (0..N).map(|k| shares[k] * shares[k] * cloth.inverse_mass[slots[k] as usize]).sum();
        let mobility = own_mobility + mover.mobility(arm, normal);
        Contact {
            slots,
            shares,
            mover: index,
            part,
            normal,
            arm,
            level: normal.dot(point) - gap,
            gap,
            friction,
            own_mobility,
            mobility,
            backing: None,
        }
    }

    #[inline(always)]
    pub fn mean(&self, field: &Field) -> Vec3 {
        let term = |k: usize| field.get(self.slots[k] as usize) * self.shares[k];
        (1..N).fold(term(0), |sum, k| sum + term(k))
    }

    #[inline(always)]
    fn spread(&self, cloth: &Cloth, field: &mut Field, push: Vec3) {
        for (&slot, share) in self.slots.iter().zip(self.shares) {
            field.add(slot as usize, push * (share * cloth.inverse_mass[slot as usize]));
        }
    }

    /// The one with the largest share.
    pub fn main_slot(&self) -> u32 {
        self.slots[(1..N).fold(0, |most, k| if self.shares[k] < self.shares[most] { most } else { k })]
    }

    /// Grips the cloth as a further `load` allows, by pressing it into the body and out again before anything else
    /// can see it there. Returns the push.
    pub fn pin(&self, cloth: &Cloth, state: &mut ClothState, movers: &mut [Mover], load: f64, h: f64) -> f64 {
        let push = self.normal * load.min(cloth.cell() / self.own_mobility);
        self.spread(cloth, &mut state.position, -push);
        movers[self.mover as usize].push(self.arm, push);
        self.solve(cloth, &mut state.position, &mut state.previous, movers, None, h)
    }

    /// Undoes as much of a `slip` as a push of `most` can.
    pub fn drag(&self, cloth: &Cloth, position: &mut Field, mover: &mut Mover, slip: Vec3, most: f64) {
        let mobility = self.own_mobility + mover.mobility(self.arm, slip.normalize_or_zero());
        let push = (slip / mobility.max(1e-12)).clamp_length_max(most);
        self.spread(cloth, position, -push);
        mover.push(self.arm, push);
    }

    /// How far the cloth, which is now at `point`, has moved over the body in this substep.
    #[inline(always)]
    pub fn slip(&self, point: Vec3, previous: &Field, mover: &Mover, h: f64) -> Vec3 {
        point - self.mean(previous) - mover.slid(self.arm, h)
    }

    #[inline(always)]
    pub fn depth(&self, point: Vec3, mover: &Mover) -> f64 {
        self.level - self.normal.dot(point - mover.moved.at(self.arm))
    }

    #[inline]
    fn solve(
        &self,
        cloth: &Cloth,
        position: &mut Field,
        previous: &mut Field,
        movers: &mut [Mover],
        squeeze: Option<Squeeze>,
        h: f64,
    ) -> f64 {
        let (point, mover) = (self.mean(position), &movers[self.mover as usize]);
        let depth = self.depth(point, mover);
        if depth <= 0.0 {
            return 0.0;
        }
        let slip = self.slip(point, previous, mover, h);
        let closing = -self.normal.dot(slip);
        let depth = match mover.response {
            Some(_) => depth.min(closing + RECOVERY * h),
            None if N > 1 => depth.min(closing + CELL_RECOVERY * h),
            None => depth,
        };
        if depth <= 0.0 {
            return 0.0;
        }
        let (mut pressed, sliding) = (depth / self.mobility, slip + self.normal * closing);
        let mut borne = 0.0;
        if let Some(mut squeeze) = squeeze.filter(|squeeze| depth > squeeze.room) {
            borne = squeeze.bear(self, movers, depth);
            pressed = squeeze.room / self.mobility;
        }
        let mover = &mut movers[self.mover as usize];
        let (square, most) = (sliding.length_squared(), self.friction * depth);
        let mut push = self.normal * pressed;
        if mover.response.is_none() && square <= most * most {
            push -= sliding * (1.0 / self.own_mobility);
        } else if square > 0.0 {
            let distance = square.sqrt();
            let direction = sliding / distance;
            let to_stick = distance / (self.own_mobility + mover.mobility(self.arm, direction));
            push -= direction * to_stick.min(self.friction * pressed);
        }
        self.spread(cloth, position, push);
        mover.push(self.arm, -push);
        // One that does not give way undoes an old overlap without throwing the cloth.
        if depth > closing && mover.response.is_none() {
            let mending = (depth - closing.max(0.0)) / self.mobility;
            self.spread(cloth, previous, self.normal * mending);
            borne -= mending;
        }
        borne + pressed
    }
}
