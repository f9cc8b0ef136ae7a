//! Finds where each belt leads, from where the belts lie.

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Vec3;

use crate::model::{Belt, Model, Track};
use crate::{CLIMB, GRAZE};

/// A part crosses a gap this wide, which is searched in `GAP_PROBES` steps.
const WIDEST_GAP: f64 = 0.1;
const GAP_PROBES: u32 = 20;
/// A part drops this far onto another belt.
const DEEPEST_DROP: f64 = 1.0;
/// The cosine of the sharpest kink between belts that are in line.
const IN_LINE: f64 = 0.85;
/// A gate is placed in steps of this length.
const GATE_STEP: f64 = 0.005;

/// What happens to a part that reaches an end of its belt.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit {
    /// Its front face stops there.
    Stop,
    /// Its centre passes to the next belt `overrun` past the end.
    InLine { next: Neighbour, overrun: f64 },
    /// The same, but it must take turns with other parts, and waits for that `gate` before the end.
    Merge { target: u32, overrun: f64, gate: f64 },
}

impl Exit {
    pub fn overrun(&self) -> f64 {
        match *self {
            Exit::Stop => 0.0,
            Exit::InLine { overrun, .. } | Exit::Merge { overrun, .. } => overrun,
        }
    }

    pub fn target(&self) -> Option<u32> {
        match *self {
            Exit::Stop => None,
            Exit::InLine { next, .. } => Some(next.belt),
            Exit::Merge { target, .. } => Some(target),
        }
    }
}

/// A belt in line with another, and how its coordinates become the other's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub belt: u32,
    /// -1 if it points the other way.
    pub sign: f64,
    pub along: f64,
    pub across: f64,
}

impl Neighbour {
    pub fn itself(belt: u32) -> Neighbour {
        Neighbour { belt, sign: 1.0, along: 0.0, across: 0.0 }
    }

    /// `next` is in line with this one.
    fn then(self, next: Neighbour) -> Neighbour {
        let (along, across) = (self.along + self.sign * next.along, self.across + self.sign * next.across);
        Neighbour { belt: next.belt, sign: self.sign * next.sign, along, across }
    }

    fn inverse(self, belt: u32) -> Neighbour {
        Neighbour { belt, sign: self.sign, along: -self.sign * self.along, across: -self.sign * self.across }
    }
}

/// Where one belt feeds another from the side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inlet {
    pub feeder: u32,
    pub end: usize,
    /// The stretch of the belt that parts from the feeder cross.
    pub mouth: [f64; 2],
}

/// The end that a belt running this way takes its parts to.
#[inline]
pub(crate) fn end_towards(direction: f64) -> usize {
    usize::from(direction > 0.0)
}

impl Belt {
    /// The distance along it of a place `beyond` one of its ends.
    #[inline]
    pub(crate) fn past(&self, end: usize, beyond: f64) -> f64 {
        [-beyond, self.path.length + beyond][end]
    }

    /// The points at both edges and in the middle, `beyond` an end.
    fn section(&self, end: usize, beyond: f64) -> [Vec3; 3] {
        [-0.5, 0.0, 0.5]
            .map(|share| self.path.point(Vec3::new(self.past(end, beyond), 0.0, share * self.width)))
    }
}

pub(crate) fn connect(model: &mut Model) {
    let ends = || (0..model.tracks.len() as u32).flat_map(|belt| [(belt, 0), (belt, 1)]);
    let mut exits: Vec<_> = ends().map(|(belt, end)| (belt, end, exit(model, belt, end))).collect();
    let entry =
        |end: usize, next: Neighbour| (next.belt as usize, usize::from((next.sign > 0.0) == (end == 0)));
    let mut feeders = vec![[0; 2]; model.tracks.len()];
    for &(_, end, exit) in &exits {
        if let Exit::InLine { next, .. } = exit {
            feeders[entry(end, next).0][entry(end, next).1] += 1;
        }
    }
    let is_fork = |belt: u32, end: usize| feeders[belt as usize][end] > 1;
    let mut joins = vec![[None; 2]; model.tracks.len()];
    for (belt, end, exit) in &mut exits {
        if let Exit::InLine { next, overrun } = *exit {
            let (target, its_end) = entry(*end, next);
            if feeders[target][its_end] > 1 || is_fork(*belt, *end) {
                *exit = Exit::Merge { target: next.belt, overrun, gate: 0.0 };
            } else {
                joins[*belt as usize][*end] = Some(next);
                joins[target][its_end].get_or_insert(next.inverse(*belt));
            }
        }
        model.tracks[*belt as usize].exits[*end] = *exit;
    }
    for &(belt, end, _) in &exits {
        model.tracks[belt as usize].chain[end] = chain(model, &joins, belt, end);
        open_inlet(model, belt, end, &exits);
    }
    note_dependants(&mut model.tracks);
}

fn exit(model: &Model, belt: u32, end: usize) -> Exit {
    let own = &model.track(belt).belt;
    let frame = own.path.frame(own.past(end, 0.0));
    let outward = frame.rotation * Vec3::X * [-1.0, 1.0][end];
    let region = Aabb::from_half_extents(frame.translation, Vec3::new(WIDEST_GAP, DEEPEST_DROP, WIDEST_GAP));
    let landing = |target: u32| {
        let other = &model.track(target).belt;
        let gaps = (0..=GAP_PROBES).map(|probe| WIDEST_GAP * f64::from(probe) / f64::from(GAP_PROBES));
        // It is probed a little further on, so that a belt which only ends at the same place is not found.
        let mut places = gaps.map(|gap| (gap, other.path.locate(frame.translation + outward * (gap + 1e-3))));
        let (gap, place) = places.find(|(_, place)| other.spans(*place, GRAZE))?;
        (target != belt && (-CLIMB..=DEEPEST_DROP).contains(&place.y)).then_some((target, gap, place))
    };
    let candidates = model.belts_near(&region).into_iter().filter_map(landing);
    let exits = candidates.map(|(target, gap, place)| {
        let other = &model.track(target).belt;
        let there = other.path.frame(place.x).rotation.inverse() * outward;
        let heading = there.with_y(0.0).normalize_or_zero();
        let from_entry = if heading.x > 0.0 { place.x } else { other.path.length - place.x };
        let exit = if heading.x.abs() > IN_LINE && from_entry < WIDEST_GAP + 0.5 * other.width {
            let (sign, seen) = (heading.x.signum() * [-1.0, 1.0][end], other.path.locate(frame.translation));
            let (along, across) = (own.past(end, 0.0) - sign * seen.x, -sign * seen.z);
            Exit::InLine { next: Neighbour { belt: target, sign, along, across }, overrun: gap }
        } else {
            // On to the target's centre line, if it heads there.
            let to_centre = if heading.z.abs() > 0.1 { -place.z / heading.z + 1e-3 } else { 0.0 };
            Exit::Merge { target, overrun: gap + to_centre.clamp(0.0, 3.0 * other.width), gate: 0.0 }
        };
        let is_level = place.y < CLIMB;
        // Of several, a part takes the one that it meets first, and of those the straightest.
        (if is_level { gap } else { WIDEST_GAP + place.y } - 1e-3 * heading.x.abs(), exit)
    });
    exits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Exit::Stop, |(_, exit)| exit)
}

fn chain(model: &Model, joins: &[[Option<Neighbour>; 2]], belt: u32, end: usize) -> Vec<Neighbour> {
    let own = &model.track(belt).belt;
    let (mut chain, mut last) = (Vec::<Neighbour>::new(), Neighbour::itself(belt));
    let onward = |last: Neighbour| if last.sign > 0.0 { end } else { 1 - end };
    while let Some(next) = joins[last.belt as usize][onward(last)] {
        last = last.then(next);
        if last.belt == belt || chain.iter().any(|known| known.belt == last.belt) {
            break;
        }
        chain.push(last);
        let far = last.along + last.sign * model.track(last.belt).belt.past(onward(last), 0.0);
        if (far - own.past(end, 0.0)).abs() > 2.0 * model.radius + 2.0 * own.width {
            break;
        }
    }
    chain
}

/// Puts the gate of a merge where the feeder is still clear of the target and of its other feeders.
fn open_inlet(model: &mut Model, feeder: u32, end: usize, exits: &[(u32, usize, Exit)]) {
    let Exit::Merge { target, overrun, .. } = model.track(feeder).exits[end] else { return };
    let (own, main) = (model.track(feeder).belt, model.track(target).belt);
    let siblings = exits.iter().filter(|(belt, _, exit)| *belt != feeder && exit.target() == Some(target));
    let others: Vec<Belt> = siblings.map(|(belt, ..)| model.track(*belt).belt).chain([main]).collect();
    let is_clear = |gate: &f64| {
        let is_on = |other: &Belt, point| {
            let place = other.path.locate(point);
            other.spans(place, -GRAZE) && place.y.abs() < 2.0 * model.radius
        };
        !own.section(end, -gate).into_iter().any(|point| others.iter().any(|other| is_on(other, point)))
    };
    let furthest = (0.5 * own.path.length).min(10.0 * main.width);
    let mut gates = (0..(furthest / GATE_STEP) as u32).map(|steps| f64::from(steps) * GATE_STEP);
    let gate = gates.find(is_clear).unwrap_or(furthest);
    let corners = [-gate, overrun].into_iter().flat_map(|beyond| own.section(end, beyond));
    let mouth = corners
        .map(|corner| main.path.locate(corner).x)
        .fold([f64::MAX, f64::MIN], |[low, high], along| [low.min(along), high.max(along)]);
    model.tracks[feeder as usize].exits[end] = Exit::Merge { target, overrun, gate };
    model.tracks[target as usize].inlets.push(Inlet { feeder, end, mouth });
}

fn note_dependants(tracks: &mut [Track]) {
    let mut pairs = vec![];
    for (belt, track) in (0..).zip(&*tracks) {
        let line = || track.chain.iter().flatten().map(|next| next.belt).chain([belt]);
        pairs.extend(line().map(|other| (belt, other)));
        for inlet in &track.inlets {
            let rivals = track.inlets.iter().filter(|other| other.competes_with(inlet));
            pairs.extend(line().chain(rivals.map(|rival| rival.feeder)).map(|other| (inlet.feeder, other)));
        }
    }
    for (a, b) in pairs.into_iter().filter(|(a, b)| a != b) {
        tracks[a as usize].dependants.push(b);
        tracks[b as usize].dependants.push(a);
    }
    for track in tracks {
        track.dependants.sort_unstable();
        track.dependants.dedup();
    }
}

impl Inlet {
    pub fn competes_with(&self, other: &Inlet) -> bool {
        self.feeder != other.feeder && self.mouth[0] < other.mouth[1] && other.mouth[0] < self.mouth[1]
    }
}

pub(crate) fn downstream_first(tracks: &[Track]) -> Vec<u32> {
    let (mut order, mut is_listed) = (vec![], vec![false; tracks.len()]);
    for first in 0..tracks.len() as u32 {
        let (from, mut next) = (order.len(), Some(first));
        while let Some(belt) = next.filter(|&belt| !std::mem::replace(&mut is_listed[belt as usize], true)) {
            order.push(belt);
            next = tracks[belt as usize].exits[1].target();
        }
        order[from..].reverse();
    }
    order
}
