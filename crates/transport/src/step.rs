//! One step of a line.

use parry3d_f64::math::{Pose, Vec3};

use crate::TOUCH;
use crate::junction::{Exit, end_towards};
use crate::model::Model;
use crate::queue::{self, Obstacles};
use crate::state::{Lane, State};

/// Buffers that a step reuses. Nothing in them outlives it.
#[derive(Clone, Default)]
pub struct Scratch {
    obstacles: Obstacles,
    is_paced: Vec<bool>,
}

/// Moves every part on by one step.
#[inline]
pub fn step(model: &Model, state: &mut State, scratch: &mut Scratch) {
    if state.next_due <= state.now {
        look_at_due_lanes(model, state, scratch);
    }
    state.now += 1;
}

fn look_at_due_lanes(model: &Model, state: &mut State, scratch: &mut Scratch) {
    for &belt in model.order.iter().rev() {
        if state.lane(belt).due <= state.now {
            hand_over(model, state, belt);
        }
    }
    scratch.is_paced.clear();
    scratch.is_paced.resize(model.tracks.len(), false);
    // A belt goes after the one that it feeds. News that travels against that order takes another round.
    while state.next_due <= state.now {
        state.next_due = u64::MAX;
        let forward = model.order.iter().map(|&belt| (belt, false));
        for (belt, is_reversed) in forward.chain(model.order.iter().rev().map(|&belt| (belt, true))) {
            let lane = state.lane(belt);
            if lane.due <= state.now && lane.is_reversed == is_reversed && !scratch.is_paced[belt as usize] {
                pace(model, state, scratch, belt);
            }
        }
        let due = |(lane, &is_paced): (&Lane, &bool)| lane.due.max(state.now + u64::from(is_paced));
        state.next_due = state.lanes.iter().zip(&scratch.is_paced).map(due).min().unwrap_or(u64::MAX);
    }
}

fn pace(model: &Model, state: &mut State, scratch: &mut Scratch, belt: u32) {
    state.bring_up_to_date(belt);
    let steps = queue::set_paces(model, state, &mut scratch.obstacles, &scratch.is_paced, belt);
    scratch.is_paced[belt as usize] = true;
    let lane = &mut state.lanes[belt as usize];
    lane.due = state.now.saturating_add(steps);
    if std::mem::take(&mut lane.has_news) {
        model.track(belt).dependants.iter().for_each(|&other| state.wake(other));
    }
}

/// Passes on the parts whose centres have left a belt.
fn hand_over(model: &Model, state: &mut State, belt: u32) {
    let (track, direction) = (model.track(belt), state.lane(belt).direction());
    let (end, exit) = (end_towards(direction), track.exits[end_towards(direction)]);
    let Some(target) = exit.target() else { return };
    let last = track.belt.past(end, exit.overrun());
    state.bring_up_to_date(belt);
    while let Some(&id) = [state.lane(belt).parts.front(), state.lane(belt).parts.back()][end] {
        let part = state.part(id);
        if (part.pose.translation.x - last) * direction < -TOUCH {
            break;
        }
        let sign = if let Exit::InLine { next, .. } = exit { next.sign } else { 0.0 };
        let overshoot = sign * (part.pose.translation.x - last);
        let foot = track.belt.path.point(Vec3::new(last, 0.0, part.pose.translation.z));
        let path = &model.track(target).belt.path;
        let centre = path.point(path.locate(foot).with_y(part.extent.y));
        let pose = Pose::from_parts(centre, track.belt.path.frame(last).rotation * part.pose.rotation);
        state.lift(id);
        state.lay(model, id, target, pose, overshoot);
    }
}
