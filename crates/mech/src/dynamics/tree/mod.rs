//! The equation of motion of a tree: `M(q) (u₁ - u₀) = h (τ - c(q, u)) + Jᵀ γ`.
//!
//! `c` is found by Newton-Euler (`descent`) and the factors of `M` by articulated inertias (`elimination`), both in
//! world axes about the root's centre of mass. `c` takes the speeds of the middle of the substep, which is what lets
//! a linkage keep its energy. A coordinate whose motion is imposed does not give way, so nothing can disturb it; its
//! effort is what is left over in the pass that finds the joints' reactions.

mod articulated;
mod descent;
mod elimination;

use std::ops::Range;

use articulated::{Articulated, Ease, Inertia, Six};

use super::{Mover, Passive, Substep};
use crate::algebra::{Mat3, Spatial, Vec3};
use crate::model::{Model, Tree};
use crate::state::State;

/// In radians.
const SURPRISE: f64 = 2e-6;
/// In m/s² or rad/s²: by how much a trend may more than double in a substep with a blow.
const NEW_TREND: f64 = 10.0;

#[derive(Clone, Debug, Default)]
struct LinkWork {
    parent: Option<usize>,
    dofs: Range<usize>,
    /// The last coordinate of a joint on the way to it.
    last_dof: Option<usize>,
    anchor: Vec3,
    /// Its motion at the start of the substep, and in the middle.
    start: Six,
    motion: Spatial,
    acceleration: Spatial,
    inertia: Inertia,
    /// The impulse that would keep the joints' speeds as they are. `commit` makes it that of its joint.
    impulse: Spatial,
    /// The same two with all that hangs from it, and gives way.
    articulated: Articulated,
    load: Six,
}

#[derive(Clone, Copy, Debug, Default)]
struct DofWork {
    /// The coordinate of a joint before it on the way from the root.
    above: Option<usize>,
    turns: bool,
    axis: Six,
    passive: Passive,
    /// Its speed at the start of the substep.
    speed: f64,
    imposed: Option<f64>,
    /// Whether it is the plain axle of a vehicle's wheel, and the part of `passive` that stands for its drive.
    is_wheel: bool,
    flywheel: Option<Passive>,
    /// The change of speed that `c` was worked out for, and whether that matters.
    expected: f64,
    is_swinging: bool,
    /// `A s / D` and `1 / √D`, or 0 if it is imposed.
    reaction: Six,
    ease: f64,
    /// Its change of speed if there were no rows, and nothing above it changed.
    lone: f64,
    /// The change in the motion of what it carries.
    carried: Six,
}

/// A root that floats. Its speeds are the velocity of the tree's origin in world axes, and its spin in its own.
#[derive(Clone, Copy, Debug, Default)]
struct Root {
    axes: Mat3,
    ease: Ease,
    /// Its part of `Lᵀ (u_free - u₀)`.
    push: Six,
}

/// A tree during a substep.
#[derive(Clone, Debug)]
pub(crate) struct TreeWork {
    pub block: u32,
    origin: Vec3,
    links: Vec<LinkWork>,
    dofs: Vec<DofWork>,
    /// Its six coordinates are so plain that they are taken together.
    floating: Option<Root>,
    root_change: Six,
    /// `u₁ - u₀`.
    pub change: Vec<f64>,
    /// Whether `change` is from an earlier try at the same substep.
    pub is_repeating: bool,
    /// Whether the drives of wheels may do without rows. The caller must then check [`TreeWork::held_impulse`].
    pub may_hold_wheels: bool,
}

impl TreeWork {
    pub fn new(model: &Model, tree: &Tree) -> TreeWork {
        let count = tree.dofs.len();
        let (mut links, mut dofs) = (Vec::<LinkWork>::new(), vec![DofWork::default(); count]);
        let floats = model.links[tree.links.start].joint.is_none();
        let is_plain =
            |joint: usize| model.joints[joint].def.limits.is_none() && model.couplings_at[joint].is_empty();
        for link in &model.links[tree.links.clone()] {
            let is_wheel = floats && link.is_rotor && link.joint.is_some_and(is_plain);
            let mut last_dof = link.parent.and_then(|parent| links[parent].last_dof);
            for (place, index) in link.dofs.clone().enumerate() {
                let turns = place >= link.freedom.slides.len();
                let is_swinging = turns && count > 1 && !link.is_rotor;
                dofs[index] = DofWork { above: last_dof, turns, is_swinging, is_wheel, ..DofWork::default() };
                last_dof = link.joint.map(|_| index);
            }
            links.push(LinkWork {
                parent: link.parent,
                dofs: link.dofs.clone(),
                last_dof,
                ..LinkWork::default()
            });
        }
        TreeWork {
            block: 0,
            origin: Vec3::ZERO,
            links,
            dofs,
            floating: floats.then(Root::default),
            root_change: Six::default(),
            change: vec![0.0; count],
            is_repeating: false,
            may_hold_wheels: false,
        }
    }

    pub fn size(&self) -> usize {
        self.dofs.len()
    }

    /// Factors the mass matrix and finds `u_free`.
    pub fn prepare(
        &mut self,
        model: &Model,
        tree: &Tree,
        state: &State,
        substep: &Substep,
        movers: &mut [Mover],
    ) {
        self.descend(model, tree, state, substep, movers);
        self.eliminate();
    }

    /// Of a coordinate, at the end of the substep.
    #[inline]
    pub fn new_speed(&self, dof: usize) -> f64 {
        self.dofs[dof].speed + self.change[dof]
    }

    #[inline]
    pub fn holds(&self, dof: usize) -> bool {
        self.dofs[dof].flywheel.is_some()
    }

    /// What the drive of a coordinate that it holds has given.
    #[inline]
    pub fn held_impulse(&self, dof: usize) -> f64 {
        self.dofs[dof].flywheel.map_or(0.0, |it| it.impulse - it.inertia * self.change[dof])
    }

    /// Whether the speeds changed so differently from what `c` assumed that the substep is worth another try.
    /// The share of the energy that is at stake is about `h` times the difference.
    #[inline]
    pub fn is_surprised(&self, h: f64) -> bool {
        self.swings().any(|(dof, change)| (change - dof.expected).abs() * h > SURPRISE)
    }

    /// The greatest change of speed of a coordinate that swings.
    #[inline]
    pub fn jolt(&self) -> f64 {
        self.swings().map(|(_, change)| change.abs()).fold(0.0, f64::max)
    }

    /// The coordinates that swing freely, with their changes of speed.
    #[inline]
    fn swings(&self) -> impl Iterator<Item = (&DofWork, &f64)> {
        self.dofs.iter().zip(&self.change).filter(|(dof, _)| dof.is_swinging && dof.imposed.is_none())
    }

    /// Gives the coordinates their new speeds, and the trend of those.
    #[inline]
    pub fn take_speeds(&self, tree: &Tree, state: &mut State, h: f64, has_blow: bool) {
        let (dofs, per_h) = (&mut state.dofs[tree.dofs.clone()], 1.0 / h);
        // One factor for the whole tree: in a chain, large accelerations of neighbouring joints nearly cancel.
        let (alike, own) = dofs.iter().zip(&self.change).fold((0.0, 1e-300), |sum, (dof, change)| {
            (sum.0 + dof.acceleration * h * change, sum.1 + change * change)
        });
        let mut likeness = (2.0 * alike / own).clamp(0.0, 1.0);
        if has_blow {
            // A landing and its bounce are alike too.
            let before = dofs.iter().map(|dof| dof.trend * dof.trend).sum::<f64>().sqrt();
            likeness = likeness.min((2.0 * before + NEW_TREND) * h / own.sqrt());
        }
        for ((dof, work), change) in dofs.iter_mut().zip(&self.dofs).zip(&self.change) {
            let now = change * per_h;
            dof.trend = now * likeness;
            dof.gain = 0.5 * h * dof.trend;
            (dof.acceleration, dof.velocity) = (now, work.imposed.unwrap_or(work.speed + change));
        }
    }

    /// Adds this substep to the reactions and to the efforts of imposed drives. `axial` is the impulse that rows gave
    /// along each joint.
    pub fn commit(
        &mut self,
        model: &Model,
        tree: &Tree,
        state: &mut State,
        h: f64,
        movers: &mut [Mover],
        axial: &[f64],
    ) {
        let (links, per_step, per_h) = (&model.links[tree.links.clone()], 1.0 / model.settings.step, 1.0 / h);
        for (index, link) in links.iter().enumerate().rev() {
            let Some(joint) = link.joint else { continue };
            let outside = movers[link.body.index()]
                .impulse
                .load_about(self.origin - state.body(link.body).pose.translation);
            let work = &self.links[index];
            let change = self.change_after(work.last_dof).spatial();
            let (anchor, impulse) = (work.anchor, work.impulse + work.inertia.momentum(change) - outside);
            let force = impulse.linear.length() * per_h;
            movers[link.body.index()].tension +=
                if link.is_rotor { 0.0 } else { force * link.in_child.translation.length() };
            if let Some(parent) = link.parent {
                self.links[parent].impulse += impulse;
                movers[links[parent].body.index()].tension += force * link.in_parent.translation.length();
            }
            let joint_state = &mut state.joints[joint];
            joint_state.reaction +=
                impulse.load_about(anchor) * if link.is_reversed { -per_step } else { per_step };
            if let [dof @ DofWork { imposed: Some(_), .. }] = &self.dofs[link.dofs.clone()] {
                let passive = dof.passive.impulse - dof.passive.inertia * self.change[link.dofs.start];
                joint_state.effort += (dof.axis.dot(Six::of(impulse)) - passive - axial[joint]) * per_step;
            }
        }
    }
}
