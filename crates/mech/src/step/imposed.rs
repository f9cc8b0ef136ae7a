//! Trees whose every joint follows an imposed position. While such a tree touches nothing there is nothing to
//! solve: one pass of Newton-Euler gives its efforts and reactions, the same as the solver would find. A joint may
//! also follow an imposed one through a gear without play, as the second finger of a gripper does.

use crate::BodyId;
use crate::algebra::{Mat3, Spatial, Vec3, into_axes};
use crate::dynamics::{Passive, Substep, move_tree};
use crate::model::{Coupling, Link, Model, Tree, Turn};
use crate::state::{Activity, Drive, State, Target};

/// In m/s² or rad/s². A harder start may strike what lies beyond the usual reach, which `survey` works out.
const HARDEST: f64 = 200.0;
/// In m/s or rad/s: slower than this, dry friction has no direction.
const STANDSTILL: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default)]
struct LinkWork {
    anchor: Vec3,
    axis: Vec3,
    /// In the middle of the substep.
    spin: Vec3,
    /// Of the link's material at the anchor.
    acceleration: Spatial,
    /// What it and all that hangs from it need, about the anchor.
    load: Spatial,
    /// What springs, dampers and friction give along its axis.
    passive: f64,
}

/// A joint that a coupling moves: `factor · position + leading · (the leader's position) = 0`.
#[derive(Clone, Copy, Debug)]
struct Follower {
    coupling: usize,
    leader: usize,
    factor: f64,
    leading: f64,
}

impl Follower {
    /// For a joint with no drive and no stops, whose one coupling ties it to an imposed position.
    fn of(model: &Model, state: &State, joint: usize) -> Option<Follower> {
        let &[coupling] = &model.couplings_at[joint][..] else { return None };
        let &[first, second] = &model.couplings[coupling as usize].terms[..] else { return None };
        let ((_, factor), (leader, leading)) =
            if first.0.index() == joint { (first, second) } else { (second, first) };
        let is_led =
            matches!(state.joint(leader).drive, Drive { target: Target::Position(_), max_effort: None });
        let is_free =
            state.joints[joint].drive.target == Target::None && model.joints[joint].def.limits.is_none();
        (is_led && is_free && factor != 0.0).then_some(Follower {
            coupling: coupling as usize,
            leader: leader.index(),
            factor,
            leading,
        })
    }

    #[inline]
    fn position_at(&self, state: &State, share: f64) -> f64 {
        let Target::Position(path) = state.joints[self.leader].drive.target else { return 0.0 };
        -self.leading / self.factor * path.at(share)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Imposed {
    /// The trees that have only hinges, sliders and fixed joints, hang from the world and are tied to nothing else.
    plain: Vec<usize>,
    /// Those of them that are imposed in this step, and for each body whether it is in one.
    chosen: Vec<usize>,
    is_chosen: Vec<bool>,
    /// For each link.
    followers: Vec<Option<Follower>>,
    work: Vec<LinkWork>,
}

impl Imposed {
    pub fn new(model: &Model) -> Imposed {
        let is_plain = |link: &Link| {
            let def = &model.form(model.starts[link.body.index()].form).def;
            let is_here = |joint: usize| {
                model.joints[joint].link.is_some_and(|it| model.links[it as usize].tree == link.tree)
            };
            let is_tight = |coupling: &Coupling| {
                (coupling.play, coupling.break_force) == (0.0, None)
                    && coupling.terms.iter().all(|term| is_here(term.0.index()))
            };
            let is_own = |&joint: &u32| {
                is_here(joint as usize)
                    && model.couplings_at[joint as usize]
                        .iter()
                        .all(|&it| is_tight(&model.couplings[it as usize]))
            };
            link.joint.is_some_and(|joint| link.dofs.is_empty() || model.joints[joint].has_axis())
                && model.joints_at(link.body).iter().all(is_own)
                && (def.linear_damping, def.angular_damping) == (0.0, 0.0)
        };
        let plain = (0..model.trees.len())
            .filter(|&tree| model.links[model.trees[tree].links.clone()].iter().all(is_plain));
        let work = vec![LinkWork::default(); model.links.len()];
        Imposed {
            plain: plain.collect(),
            chosen: Vec::new(),
            is_chosen: vec![false; model.starts.len()],
            followers: vec![None; model.links.len()],
            work,
        }
    }

    #[inline]
    pub fn has(&self, body: BodyId) -> bool {
        self.is_chosen.get(body.index()) == Some(&true)
    }

    /// Before the survey. A tree that stands still is left to the islands, where it can fall asleep.
    #[inline]
    pub fn choose(&mut self, model: &Model, state: &State) {
        self.chosen.clear();
        let step = model.settings.step;
        for &index in &self.plain {
            let span = model.trees[index].links.clone();
            let (links, mut moves, mut couplings) = (&model.links[span.clone()], false, 0);
            let is_imposed = links.iter().zip(&mut self.followers[span]).all(|(link, follower)| {
                let index = link.joint.unwrap_or_default();
                let (body, joint) = (state.body(link.body), &state.joints[index]);
                let is_near =
                    |end: f64| (end - joint.position - joint.velocity * step).abs() < HARDEST * step * step;
                *follower = None;
                let follows = match (&joint.drive.target, joint.drive.max_effort) {
                    (Target::Position(path), None) => {
                        moves |= !path.is_constant();
                        couplings += model.couplings_at[index].len() as isize;
                        is_near(path.at(1.0))
                    }
                    _ if link.dofs.is_empty() => true,
                    _ => {
                        (*follower, couplings) = (Follower::of(model, state, index), couplings - 1);
                        follower.is_some_and(|follower| is_near(follower.position_at(state, 1.0)))
                    }
                };
                // A sleeper is roused by the survey, through its joints.
                follows
                    && body.activity == Activity::Awake
                    && body.applied.is_zero()
                    && state.ties().all(|tie| tie.body != link.body && tie.body2 != Some(link.body))
            });
            // Each coupling of a leader must have a follower at its other end.
            let is_imposed = is_imposed && couplings == 0;
            links.iter().for_each(|link| self.is_chosen[link.body.index()] = is_imposed && moves);
            if is_imposed && moves {
                self.chosen.push(index);
            }
        }
    }

    /// After the survey: takes each chosen tree that can touch nothing through the step, and names its bodies.
    #[inline]
    pub fn advance(&mut self, model: &Model, state: &mut State, mut done: impl FnMut(BodyId)) {
        let step = model.settings.step;
        for tree in self.chosen.iter().map(|&index| &model.trees[index]) {
            let links = &model.links[tree.links.clone()];
            if links.iter().any(|link| state.pairs_of(link.body).any(|pair| pair.is_live)) {
                continue;
            }
            let count = model.settings.substeps();
            let followers = &self.followers[tree.links.clone()];
            for index in 0..count {
                let length = step / f64::from(count);
                let substep = Substep::new(f64::from(index) * length, length, step);
                let work = &mut self.work[..links.len()];
                descend(model, tree, state, &substep, followers, work);
                ascend(links, state, (index > 0, length / step), work);
                move_tree(model, tree, state, length);
            }
            for (link, follower) in links.iter().zip(followers) {
                // What a follower needs comes through its coupling, from its leader's drive.
                let (Some(joint), Some(follower)) = (link.joint, follower) else { continue };
                let effort = std::mem::take(&mut state.joints[joint].effort) / follower.factor;
                state.couplings[follower.coupling].effort = effort;
                state.joints[follower.leader].effort -= follower.leading * effort;
            }
            for link in links {
                let body = &mut state.bodies[link.body.index()];
                (body.is_calm, body.still_for, body.tension) = (false, 0.0, 0.0);
                body.sway = body.motion.angular;
                done(link.body);
            }
            state.counts.substeps += u64::from(count);
        }
    }
}

/// From the root down: gives each coordinate its new speed, and finds the load that each link needs for that.
#[inline]
fn descend(
    model: &Model,
    tree: &Tree,
    state: &mut State,
    substep: &Substep,
    followers: &[Option<Follower>],
    work: &mut [LinkWork],
) {
    let per_h = 1.0 / substep.length;
    for (index, link) in model.links[tree.links.clone()].iter().enumerate() {
        let body = &state.bodies[link.body.index()];
        let axes = Mat3::from_quat(body.pose.rotation);
        let (arm, axis) = (-(axes * link.in_child.translation), axes * link.axis);
        let anchor = body.pose.translation - arm;
        let (mut spin, mut acceleration) = link.parent.map_or_else(Default::default, |parent| {
            let above = &work[parent];
            let offset = anchor - above.anchor;
            let linear = above.acceleration.at(offset) + above.spin.cross(above.spin.cross(offset));
            (above.spin, Spatial { linear, ..above.acceleration })
        });
        let mut passive = 0.0;
        if let (Some(joint), false) = (link.joint, link.dofs.is_empty()) {
            let (def, now) = (&model.joints[joint], &state.joints[joint]);
            let speed = match &followers[index] {
                Some(follower) => (follower.position_at(state, substep.to) - now.position) * per_h,
                None => now.wanted_speed(substep).unwrap_or_default(),
            };
            let dof = &mut state.dofs[tree.dofs.start + link.dofs.start];
            let (rate, middle) = ((speed - dof.velocity) * per_h, axis * (0.5 * (speed + dof.velocity)));
            let Passive { impulse, inertia } = Passive::of(def, now, substep);
            let friction = if speed.abs() > STANDSTILL {
                (def.def.friction + now.motor.friction).copysign(speed)
            } else {
                0.0
            };
            passive = impulse * per_h - inertia * rate - friction;
            (dof.velocity, dof.acceleration, dof.trend, dof.gain) =
                (speed, rate, rate, 0.5 * (speed - dof.velocity));
            if link.freedom.turn == Turn::None {
                acceleration.linear += axis * rate + 2.0 * spin.cross(middle);
            } else {
                acceleration.angular += axis * rate + spin.cross(middle);
                spin += middle;
            }
        }
        let weight = state.gravity * model.form(body.form).def.gravity_scale;
        let force = (acceleration.at(arm) + spin.cross(spin.cross(arm)) - weight) * body.mass;
        let own_spin = into_axes(&axes, spin);
        let euler =
            body.moments * into_axes(&axes, acceleration.angular) + own_spin.cross(body.moments * own_spin);
        let load = Spatial { angular: axes * euler + arm.cross(force), linear: force };
        work[index] = LinkWork { anchor, axis, spin, acceleration, load, passive };
    }
}

/// From the tips up: adds a `share` of each joint's reaction and effort to its means over the step.
#[inline]
fn ascend(links: &[Link], state: &mut State, (is_later, share): (bool, f64), work: &mut [LinkWork]) {
    for (index, link) in links.iter().enumerate().rev() {
        let LinkWork { anchor, axis, load, passive, .. } = work[index];
        if let Some(above) = link.parent.map(|parent| &mut work[parent]) {
            above.load += load.load_about(above.anchor - anchor);
        }
        let joint = &mut state.joints[link.joint.unwrap_or_default()];
        let (effort, reaction) = if is_later { (joint.effort, joint.reaction) } else { Default::default() };
        let along = axis.dot(if link.freedom.turn == Turn::None { load.linear } else { load.angular });
        (joint.effort, joint.is_stalled) = (effort + (along - passive) * share, false);
        joint.reaction = reaction + load * if link.is_reversed { -share } else { share };
    }
}
