//! The shape of a robot: its links from the root outward, and the pose that it starts in.

use indexmap::IndexMap;
use twinstep_base::Diagnostic;
use twinstep_base::units::Dimension;
use twinstep_mech::{Mass, Mat3, Pose, rotation};

use super::urdf::{Joint, Kind, Urdf};

/// A link in its place.
pub(super) struct Placed {
    pub link: usize,
    /// The joint above it, and the place of its parent in the list.
    pub above: Option<(usize, usize)>,
    /// The place of the first link of the rigid group that fixed joints make it a part of. The root's is 0.
    pub group: usize,
    /// From the root.
    pub pose: Pose,
}

impl Urdf {
    /// The position of each joint at the start: as `given`, or as near to 0 as its limits allow.
    pub fn start_positions(&self, given: &IndexMap<usize, f64>) -> Result<Vec<f64>, Diagnostic> {
        let position = |first: usize| {
            let (mut index, mut factor, mut offset) = (first, 1.0, 0.0);
            for _ in 0..self.joints.len() {
                let joint = &self.joints[index];
                let Some((name, multiplier, shift)) = &joint.mimic else {
                    let nearest = joint.limits.map_or(0.0, |[low, high]| 0f64.clamp(low, high));
                    return Ok(factor * given.get(&index).unwrap_or(&nearest) + offset);
                };
                let is_moving = |index: &usize| self.joints[*index].has_axis();
                index = self.joints.get_index_of(name).filter(is_moving).ok_or_else(|| {
                    let problem =
                        Diagnostic::error(format!("there is no moving joint named `{name}` to mimic"));
                    problem.at(joint.span).suggest(name, self.joints.keys())
                })?;
                (factor, offset) = (factor * multiplier, offset + factor * shift);
            }
            Err(Diagnostic::error(format!(
                "joint `{}` mimics itself, through a ring of joints",
                self.joints.keys()[first]
            ))
            .at(self.joints[first].span))
        };
        (0..self.joints.len()).map(position).collect()
    }

    /// Each link after its parent.
    pub fn place(&self, positions: &[f64]) -> Result<Vec<Placed>, Diagnostic> {
        let (mut below, mut has_parent) = (vec![vec![]; self.links.len()], vec![false; self.links.len()]);
        for (index, (name, joint)) in self.joints.iter().enumerate() {
            let find = |link: &String| {
                let problem = || {
                    Diagnostic::error(format!("joint `{name}`: there is no link named `{link}`"))
                        .at(joint.span)
                };
                self.links.get_index_of(link).ok_or_else(|| problem().suggest(link, self.links.keys()))
            };
            let (parent, child) = (find(&joint.parent)?, find(&joint.child)?);
            if std::mem::replace(&mut has_parent[child], true) {
                let problem =
                    Diagnostic::error(format!("joint `{name}` gives link `{}` a second parent", joint.child));
                return Err(problem
                    .at(joint.span)
                    .help("a URDF is a tree: close the loop under `constraints` in the scene"));
            }
            below[parent].push((index, child));
        }
        let root = has_parent.iter().position(|has_parent| !has_parent);
        let mut placed: Vec<Placed> = root
            .into_iter()
            .map(|link| Placed { link, above: None, group: 0, pose: Pose::IDENTITY })
            .collect();
        let mut parent = 0;
        while let Some(&Placed { link, group, pose, .. }) = placed.get(parent) {
            for &(index, link) in &below[link] {
                let joint = &self.joints[index];
                let group = if joint.kind == Kind::Fixed { group } else { placed.len() };
                placed.push(Placed {
                    link,
                    above: Some((index, parent)),
                    group,
                    pose: pose * joint.origin * joint.travel(positions[index]),
                });
            }
            parent += 1;
        }
        match self
            .links
            .iter()
            .enumerate()
            .find(|(index, _)| placed.iter().all(|placed| placed.link != *index))
        {
            Some((_, (name, link))) => {
                Err(Diagnostic::error(format!("link `{name}` does not hang from the robot's root"))
                    .at(link.span)
                    .help(
                        "every link but one must be the child of a joint, and the joints must form no ring",
                    ))
            }
            None => Ok(placed),
        }
    }

    /// Reports the links that move with no inertia or a wrong one. A point mass gets a trace of inertia.
    pub fn check_masses(&mut self, placed: &[Placed], problems: &mut Vec<Diagnostic>) {
        let mut masses = vec![Mass::ZERO; placed.len()];
        placed.iter().for_each(|link| {
            masses[link.group] = masses[link.group] + self.links[link.link].mass.placed(&link.pose)
        });
        for (place, member) in placed.iter().enumerate().filter(|(_, member)| member.group != 0) {
            let (name, link) = self.links.get_index_mut(member.link).expect("it was placed");
            let (whole, moments) = (masses[member.group], link.mass.principal().1);
            let problem = if whole.mass < 1e-12 && member.group == place {
                Diagnostic::error(format!("link `{name}` moves but has no inertia"))
                    .help("give it an <inertial> with a mass, or make its joint fixed")
            } else if link.mass.mass == 0.0 {
                if whole.mass < 1e-12 || link.shapes.iter().all(|shape| shape.is_solid) {
                    continue;
                }
                Diagnostic::warning(format!("link `{name}` has a shape but no inertia, so it adds no load"))
                    .help("give it an <inertial>")
            } else if moments.min_element() < -1e-6 * moments.max_element().abs() - 1e-12 * link.mass.mass {
                Diagnostic::error(format!("link `{name}` has an impossible inertia"))
                    .help("one of its principal moments is negative")
            } else if whole.principal().1.min_element() < 1e-12 * whole.mass {
                link.mass.inertia += Mat3::IDENTITY * (1e-10 * link.mass.mass + 1e-6 * moments.max_element());
                Diagnostic::warning(format!("link `{name}` has a mass but no inertia about some axis"))
                    .help("it counts as a point or a line")
            } else if moments.max_element() > 0.51 * moments.element_sum() {
                Diagnostic::warning(format!("link `{name}` has an inertia that no real body has"))
                    .help("one principal moment is above the other two together; it is used as written")
            } else {
                continue;
            };
            problems.push(problem.at(link.span));
        }
    }
}

impl Joint {
    pub fn has_axis(&self) -> bool {
        matches!(self.kind, Kind::Hinge | Kind::Slider)
    }

    /// Of its position.
    pub fn dimension(&self) -> Dimension {
        if self.kind == Kind::Hinge { Dimension::Angle } else { Dimension::Length }
    }

    fn travel(&self, position: f64) -> Pose {
        match self.kind {
            Kind::Hinge => Pose::from_rotation(rotation(self.axis * position)),
            Kind::Slider => Pose::from_translation(self.axis * position),
            Kind::Fixed | Kind::Floating => Pose::IDENTITY,
        }
    }
}
