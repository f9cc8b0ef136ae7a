//! Chooses the joints that are solved in reduced coordinates.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::joint::{Freedom, JointKind, Turn};
use super::{BodyKind, Model};
use crate::BodyId;
use crate::algebra::{Pose, Quat, Vec3};

/// A row spans every coordinate on its way to the root, and solving rows costs the cube of that. Beyond this a new
/// tree starts, tied to the last by rows.
const MOST_DOFS: usize = 48;

/// Bodies joined without a loop, each after its parent.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub links: Range<usize>,
    pub dofs: Range<usize>,
}

/// A body of a tree and the joint to its parent.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub body: BodyId,
    pub tree: u32,
    /// Counted from the first link of the tree. A root hangs from the world.
    pub parent: Option<usize>,
    /// `None` for a root that floats.
    pub joint: Option<usize>,
    /// Whether the child is the joint's `body2`.
    pub is_reversed: bool,
    pub freedom: Freedom,
    /// The joint's frame, seen from the parent and from the child.
    pub in_parent: Pose,
    pub in_child: Pose,
    /// Of a hinge or a slider, in the child's axes.
    pub axis: Vec3,
    /// Of a hinge at the angle q, the child's rotation from the parent is `swing[0] cos q/2 + swing[1] sin q/2`.
    pub swing: [Quat; 2],
    /// Counted from the first coordinate of the tree.
    pub dofs: Range<usize>,
    /// A balanced wheel at the end of a branch: how far it has turned changes nothing.
    pub is_rotor: bool,
}

/// Grows trees from the world first and then from the heaviest body that is left.
pub(super) fn grow(model: &mut Model) {
    let ends = |model: &Model, joint: usize| {
        let def = &model.joints[joint].def;
        let moving = |body: BodyId| Some(body).filter(|&body| model.kind_at_start(body) != BodyKind::Static);
        (moving(def.body), def.body2.and_then(moving))
    };
    let mut between: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for joint in 0..model.joints.len() {
        let (a, b) = ends(model, joint);
        between.entry((a.min(b), a.max(b))).or_default().push(joint);
    }
    // Two joints between the same bodies both become rows, so that they share the load as a door's hinges do.
    let mut joints_at: BTreeMap<Option<BodyId>, Vec<usize>> = BTreeMap::new();
    for (&(a, b), joints) in &between {
        let is_kinematic =
            |body: Option<BodyId>| body.is_some_and(|b| model.kind_at_start(b) != BodyKind::Dynamic);
        let def = &model.joints[joints[0]].def;
        let is_plain = def.break_force.is_none() && !matches!(def.kind, JointKind::Pin { .. });
        if joints.len() == 1 && is_plain && a != b && !is_kinematic(a) && !is_kinematic(b) {
            joints_at.entry(a).or_default().push(joints[0]);
            joints_at.entry(b).or_default().push(joints[0]);
        }
    }
    joints_at.values_mut().for_each(|joints| joints.sort_unstable());

    // Every joint to the world roots a tree, and all grow at once, which keeps them shallow.
    let mut forest =
        Forest { trees: Vec::new(), taken: vec![false; model.starts.len()], queue: VecDeque::new() };
    for &joint in joints_at.get(&None).into_iter().flatten() {
        let (a, b) = ends(model, joint);
        if let Some(link) = a.or(b).and_then(|body| link_by(model, joint, body, None)) {
            forest.add(forest.trees.len(), link);
        }
    }
    let mut floating: Vec<BodyId> = joints_at.keys().flatten().copied().collect();
    floating.sort_by(|&a, &b| {
        model.form_at_start(b).def.mass.mass.total_cmp(&model.form_at_start(a).def.mass.mass)
    });
    let mut floating = floating.into_iter();
    loop {
        while let Some((tree, parent)) = forest.queue.pop_front() {
            let body = forest.trees[tree][parent].body;
            for &joint in &joints_at[&Some(body)] {
                let (a, b) = ends(model, joint);
                let child = if a == Some(body) { b } else { a }.filter(|child| !forest.taken[child.index()]);
                if let Some(link) = child.and_then(|child| link_by(model, joint, child, Some(parent)))
                    && forest.dofs(tree) + link.freedom.count() <= MOST_DOFS
                {
                    forest.add(tree, link);
                }
            }
        }
        let Some(root) = floating.find(|body| !forest.taken[body.index()]) else { break };
        forest.add(forest.trees.len(), floating_link(root));
    }
    forest
        .trees
        .into_iter()
        .filter(|links| links.len() > 1 || links[0].joint.is_some())
        .for_each(|t| plant(model, t));
}

struct Forest {
    trees: Vec<Vec<Link>>,
    taken: Vec<bool>,
    queue: VecDeque<(usize, usize)>,
}

impl Forest {
    fn dofs(&self, tree: usize) -> usize {
        self.trees[tree].last().map_or(0, |link| link.dofs.end)
    }

    fn add(&mut self, tree: usize, mut link: Link) {
        if tree == self.trees.len() {
            self.trees.push(Vec::new());
        }
        link.dofs = self.dofs(tree)..self.dofs(tree) + link.freedom.count();
        self.taken[link.body.index()] = true;
        self.queue.push_back((tree, self.trees[tree].len()));
        self.trees[tree].push(link);
    }
}

fn floating_link(body: BodyId) -> Link {
    Link {
        body,
        tree: 0,
        parent: None,
        joint: None,
        is_reversed: false,
        freedom: Freedom { slides: Vec3::AXES.into(), turn: Turn::Any },
        in_parent: Pose::IDENTITY,
        in_child: Pose::IDENTITY,
        axis: Vec3::ZERO,
        swing: [Quat::IDENTITY; 2],
        dofs: 0..0,
        is_rotor: false,
    }
}

fn link_by(model: &Model, index: usize, child: BodyId, parent: Option<usize>) -> Option<Link> {
    let joint = &model.joints[index];
    let is_reversed = joint.def.body != child;
    let freedom = if is_reversed { joint.freedom.reversed()? } else { joint.freedom.clone() };
    let (in_child, in_parent) =
        if is_reversed { (joint.frame2, joint.frame) } else { (joint.frame, joint.frame2) };
    let in_parent = if parent.is_some() { in_parent } else { Pose::from_translation(joint.def.anchor) };
    Some(Link {
        parent,
        joint: Some(index),
        is_reversed,
        freedom,
        in_parent,
        in_child,
        ..floating_link(child)
    })
}

fn plant(model: &mut Model, links: Vec<Link>) {
    let (first_link, first_dof) = model.trees.last().map_or((0, 0), |tree| (tree.links.end, tree.dofs.end));
    let dof_count = links.last().map_or(0, |link| link.dofs.end);
    let parents: Vec<_> = links.iter().map(|link| link.parent).collect();
    for (index, mut link) in links.into_iter().enumerate() {
        link.tree = model.trees.len() as u32;
        if let (Turn::One(axis), []) | (Turn::None, &[axis]) = (link.freedom.turn, &link.freedom.slides[..]) {
            let between = |turn: Quat| link.in_parent.rotation * turn * link.in_child.rotation.inverse();
            let swing = [between(Quat::IDENTITY), between(Quat::from_vec4(axis.extend(0.0)))];
            (link.axis, link.swing) = (link.in_child.rotation * axis, swing);
        }
        link.is_rotor = !parents.contains(&Some(index)) && is_balanced(model, &link);
        model.link_of[link.body.index()] = Some(model.links.len() as u32);
        if let Some(joint) = link.joint.map(|joint| &mut model.joints[joint]) {
            joint.link = Some(model.links.len() as u32);
            joint.dof = joint.has_axis().then_some((first_dof + link.dofs.start) as u32);
        }
        model.links.push(link);
    }
    model.trees.push(Tree { links: first_link..model.links.len(), dofs: first_dof..first_dof + dof_count });
}

fn is_balanced(model: &Model, link: &Link) -> bool {
    let Turn::One(axis) = link.freedom.turn else { return false };
    let (axis, form) = (link.in_child.rotation * axis, model.form_at_start(link.body));
    let (u, v) = axis.any_orthonormal_pair();
    let (iu, iv) = (form.moments * u, form.moments * v);
    let unevenness =
        (iu.dot(u) - iv.dot(v)).abs() + iu.dot(v).abs() + iu.dot(axis).abs() + iv.dot(axis).abs();
    unevenness < 1e-4 * form.moments.max_element()
        && link.in_child.translation.cross(axis).length() < 1e-4 * form.radius
}
