//! Where every part is.

use std::collections::VecDeque;

use parry3d_f64::math::{Mat3, Pose, Rot3 as Quat, Vec3};
use serde::{Deserialize, Serialize};
use twinstep_base::math;

use crate::block::{Block, Wall, turned_half};
use crate::model::Model;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    /// `None` while it lies off the belts.
    pub(crate) belt: Option<u32>,
    /// Of its centre: in its belt's coordinates at the step `since` of its lane, or else in the world.
    pub(crate) pose: Pose,
    /// Metres along the belt in each step.
    pub(crate) pace: f64,
    /// Half the room that it takes in its belt's coordinates.
    pub(crate) extent: Vec3,
    /// Whether it has been given its turn at the merge ahead.
    pub(crate) is_admitted: bool,
    pub(crate) half: Vec3,
    /// The last step in which it was pushed or lifted, and how far.
    pub(crate) shoved: (u64, Vec3),
}

/// Where a part's centre is, and how it moved in the last step.
#[derive(Clone, Copy, Debug)]
pub struct Course {
    pub pose: Pose,
    pub velocity: Vec3,
    /// About +Y.
    pub spin: f64,
}

/// The parts on one belt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lane {
    /// From the start of the belt to its end.
    pub parts: VecDeque<u32>,
    /// Metres in each step.
    pub pace: f64,
    /// Whether it runs, or last ran, towards its start.
    pub is_reversed: bool,
    /// The step at whose start its parts were where they say.
    pub since: u64,
    /// The first step for which their paces may not hold.
    pub due: u64,
    /// Whether the belts around it have yet to learn of a change.
    pub has_news: bool,
    pub walls: Vec<Wall>,
    /// The end at which a part has its turn to merge.
    pub merging: Option<usize>,
    /// The step from which a part has waited for that.
    pub waiting_since: Option<u64>,
    /// The part that last had to give way to one from this belt.
    pub yielded: Option<u32>,
}

impl Lane {
    #[inline]
    pub fn direction(&self) -> f64 {
        if self.is_reversed { -1.0 } else { 1.0 }
    }
}

/// The changing part of a line. Parts are known by numbers that the caller chooses and keeps small.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// Steps done.
    pub(crate) now: u64,
    /// No lane is due before this step.
    pub(crate) next_due: u64,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) parts: Vec<Option<Part>>,
    /// The parts that are on no belt.
    pub(crate) parked: Vec<u32>,
    pub(crate) blocks: Vec<Block>,
}

impl State {
    /// `blocks` stop parts, hold them up, and push them when they move.
    pub fn new(model: &Model, blocks: Vec<Block>) -> State {
        let lanes = vec![Lane::default(); model.tracks.len()];
        let mut state = State { now: 0, next_due: 0, lanes, parts: vec![], parked: vec![], blocks };
        (0..state.blocks.len())
            .for_each(|block| state.raise_walls(model, block, &state.blocks[block].bounds()));
        state
    }

    /// In m/s, until it is set again.
    #[inline]
    pub fn set_speed(&mut self, model: &Model, belt: usize, speed: f64) {
        let (lane, pace) = (&mut self.lanes[belt], speed * model.step);
        if lane.pace != pace {
            lane.pace = pace;
            lane.is_reversed = if pace == 0.0 { lane.is_reversed } else { pace < 0.0 };
            self.announce(belt as u32);
        }
    }

    /// Sets a part down on whatever is below it.
    pub fn add(&mut self, model: &Model, id: u32, block: &Block) {
        if self.parts.len() <= id as usize {
            self.parts.resize(id as usize + 1, None);
        }
        let (pose, half, shoved) = (block.pose, block.half, (u64::MAX, Vec3::ZERO));
        let part = Part { belt: None, pose, pace: 0.0, extent: half, is_admitted: false, half, shoved };
        self.parts[id as usize] = Some(part);
        self.settle(model, id, pose);
    }

    pub fn remove(&mut self, id: u32) {
        if self.contains(id) {
            self.lift(id);
            self.parts[id as usize] = None;
        }
    }

    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.parts.get(id as usize).is_some_and(Option::is_some)
    }

    /// A part that is in the line, as it stands in the world.
    #[inline]
    pub fn block(&self, model: &Model, id: u32) -> Block {
        Block { pose: self.course(model, id).pose, half: self.part(id).half }
    }

    #[inline]
    pub fn course(&self, model: &Model, id: u32) -> Course {
        let (part, rate) = (self.part(id), 1.0 / model.step);
        let shoved = if part.shoved.0.wrapping_add(1) == self.now { part.shoved.1 } else { Vec3::ZERO };
        let Some(belt) = part.belt else {
            return Course { pose: part.pose, velocity: shoved * rate, spin: 0.0 };
        };
        let (path, along, place) =
            (&model.track(belt).belt.path, self.along(part, belt), part.pose.translation);
        let curvature = if (0.0..=path.length).contains(&along) { path.curvature } else { 0.0 };
        let (origin, turn, axes) = path.axes(along);
        Course {
            pose: Pose::from_parts(
                origin + axes.y_axis * place.y + axes.z_axis * place.z,
                turn * part.pose.rotation,
            ),
            velocity: (axes.x_axis * (part.pace * (1.0 + curvature * place.z)) + shoved) * rate,
            spin: curvature * part.pace * rate,
        }
    }

    #[inline]
    pub(crate) fn part(&self, id: u32) -> &Part {
        self.parts[id as usize].as_ref().expect("only parts that are in the line are named")
    }

    #[inline]
    pub(crate) fn part_mut(&mut self, id: u32) -> &mut Part {
        self.parts[id as usize].as_mut().expect("only parts that are in the line are named")
    }

    #[inline]
    pub(crate) fn lane(&self, belt: u32) -> &Lane {
        &self.lanes[belt as usize]
    }

    /// How far along its belt a part is now.
    #[inline]
    pub(crate) fn along(&self, part: &Part, belt: u32) -> f64 {
        part.pose.translation.x + part.pace * (self.now - self.lane(belt).since) as f64
    }

    /// The parts of a belt whose centres may be between `low` and `high`.
    #[inline]
    pub(crate) fn between(&self, belt: u32, low: f64, high: f64) -> impl Iterator<Item = u32> {
        // Parts side by side may have changed places in the last step.
        let (lane, steps) = (self.lane(belt), (self.now - self.lane(belt).since) as i64 as f64);
        let along = move |id: u32| self.part(id).pose.translation.x + self.part(id).pace * steps;
        let (low, high) = (low - lane.pace.abs(), high + lane.pace.abs());
        // Sources and sinks are at the ends of their belts, where there is no need to search.
        let is_before = |place: usize| lane.parts.get(place).is_some_and(|&id| along(id) < low);
        let first = match lane.parts.len().checked_sub(3) {
            _ if !is_before(0) => 0,
            Some(place) if is_before(place) => {
                (place + 1..place + 3).find(|&place| !is_before(place)).unwrap_or(place + 3)
            }
            _ => lane.parts.partition_point(|&id| along(id) < low),
        };
        lane.parts.range(first..).copied().take_while(move |&id| along(id) <= high)
    }

    /// Has a lane looked at in the next step.
    #[inline]
    pub(crate) fn wake(&mut self, belt: u32) {
        (self.lanes[belt as usize].due, self.next_due) = (0, 0);
    }

    /// The same, and then the lanes that depend on it.
    #[inline]
    pub(crate) fn announce(&mut self, belt: u32) {
        self.lanes[belt as usize].has_news = true;
        self.wake(belt);
    }

    /// Takes a part off its belt, or out of those that are parked.
    pub(crate) fn lift(&mut self, id: u32) {
        let Some(belt) = self.part(id).belt else { return self.parked.retain(|&other| other != id) };
        let parts = &mut self.lanes[belt as usize].parts;
        match parts.iter().rposition(|&other| other == id) {
            Some(place) => drop(parts.remove(place)),
            None => unreachable!("a part is in the lane of its belt"),
        }
        self.announce(belt);
    }

    /// Lays a lifted part flat on a belt, `further` along it than the place below `pose`.
    pub(crate) fn lay(&mut self, model: &Model, id: u32, belt: u32, pose: Pose, further: f64) {
        let path = &model.track(belt).belt.path;
        let (half, first) = (self.part(id).half, path.locate(pose.translation));
        let turn = flattened(path.frame(first.x).rotation.inverse() * pose.rotation);
        let mut extent = turned_half(half, turn);
        // Straight down, so that a part set on a slope stays over the same spot.
        let up = path.frame(first.x).rotation * Vec3::Y;
        let below = path.locate(pose.translation - Vec3::Y * ((first.y - extent.y) / up.y));
        let place = Vec3::new(below.x + further, extent.y, below.z);
        if path.curvature != 0.0 {
            // On a curve, parts meet at their inner corners.
            let radius = 1.0 / path.curvature.abs();
            extent.x = radius * math::atan2(extent.x, radius + place.z * path.curvature.signum() - extent.z);
        }
        self.bring_up_to_date(belt);
        let pose = Pose::from_parts(place, turn);
        *self.part_mut(id) =
            Part { belt: Some(belt), pose, pace: 0.0, extent, is_admitted: false, ..*self.part(id) };
        let at =
            self.lane(belt).parts.partition_point(|&other| self.part(other).pose.translation.x < place.x);
        self.lanes[belt as usize].parts.insert(at, id);
        self.announce(belt);
    }

    /// Makes the parts of a lane say where they are now, and puts them in order.
    pub(crate) fn bring_up_to_date(&mut self, belt: u32) {
        let State { lanes, parts, now, .. } = self;
        let lane = &mut lanes[belt as usize];
        let steps = (*now - std::mem::replace(&mut lane.since, *now)) as f64;
        if steps == 0.0 {
            return;
        }
        let (mut last, mut is_in_order) = (f64::MIN, true);
        for &id in &lane.parts {
            if let Some(part) = &mut parts[id as usize] {
                part.pose.translation.x += part.pace * steps;
                is_in_order &=
                    std::mem::replace(&mut last, part.pose.translation.x) <= part.pose.translation.x;
            }
        }
        if !is_in_order {
            let along = |id: &u32| parts[*id as usize].map_or(0.0, |part| part.pose.translation.x);
            lane.parts.make_contiguous().sort_by(|a, b| along(a).total_cmp(&along(b)));
        }
    }
}

/// The nearest rotation that has a face down.
fn flattened(turn: Quat) -> Quat {
    let heights = Mat3::from_quat(turn).row(1);
    let axis = Vec3::AXES[heights.abs().max_position()];
    let up = turn * axis * heights.dot(axis).signum();
    let tilt = up.cross(Vec3::Y);
    (Quat::from_xyzw(tilt.x, tilt.y, tilt.z, 1.0 + up.y) * turn).normalize()
}
