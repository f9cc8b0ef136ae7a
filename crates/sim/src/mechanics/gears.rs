//! Gears, and racks with their pinions.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Diagnostic;
use twinstep_base::units::Dimension;
use twinstep_mech::{BodyKind, Coupling, JointId, JointKind};

use super::bodies::BodyRef;
use super::constraints::{ConstraintSpec, Type, not_negative};
use super::spec::Id;
use super::{Builder, Item};
use crate::load::Loader;
use crate::scene::{Angle, Length, NonNegative, Positive, Quantity, Ratio};
use crate::yaml::Spanned;

/// The keys of a gear or a rack.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "GearKeys")]
pub(super) struct GearKeys {
    /// The hinge of the first gear, or of the pinion. A `fixed` joint stands for a gear that does not turn.
    pub joint: Option<Id>,
    /// The hinge of the second gear, or the slider of the rack.
    pub joint2: Option<Id>,
    /// `[a, b]`: `joint2` turns at a/b times the speed of `joint`.
    pub teeth: Option<Spanned<[Positive<Ratio>; 2]>>,
    /// Default: `external`.
    pub mesh: Option<Spanned<Meshing>>,
    /// The whole free angle, at `joint`. The teeth start in the middle of it. Default: 0.
    pub backlash: Option<Spanned<NonNegative<Angle>>>,
    /// Of the pinion: the rack moves this far for each radian.
    pub radius: Option<Spanned<Positive<Length>>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Meshing {
    /// The two turn opposite ways.
    External,
    /// A ring and a pinion inside it turn the same way.
    Internal,
    /// A belt or a chain turns them the same way.
    Belt,
}

impl Builder {
    pub(super) fn add_gear(&mut self, spec: &ConstraintSpec, loader: &mut Loader) -> Option<()> {
        let (keys, is_rack) = (&spec.gear, spec.kind.value == Type::Rack);
        let first = self.geared_joint(keys.joint.as_ref(), false, loader);
        let second = self.geared_joint(keys.joint2.as_ref(), is_rack, loader);
        let break_force = not_negative(&spec.break_force, Dimension::Torque, loader);
        let (first, second) = (first?, second?);
        // The position of `joint` is this times that of `joint2`.
        let ratio = match keys.teeth.map(|teeth| teeth.value) {
            _ if is_rack => 1.0 / keys.radius?.si(),
            Some([a, b]) if keys.mesh.is_none_or(|mesh| mesh.value == Meshing::External) => -b.si() / a.si(),
            teeth => teeth?[1].si() / teeth?[0].si(),
        };
        let mut terms = vec![(first, 1.0), (second, -ratio)];
        for (gear, other, factor) in [(first, second, 1.0), (second, first, -ratio)] {
            terms.extend(self.carrier(gear, other).map(|(carrier, sign)| (carrier, -factor * sign)));
        }
        terms.retain(|(joint, _)| self.joints[joint.index()].axis().is_some());
        if first == second || terms.is_empty() || !(1e-9..1e9).contains(&ratio.abs()) {
            let problem = Diagnostic::error("this gear could not turn").at(keys.joint2.as_ref()?.span);
            loader.report(
                problem.help("it needs two different joints, one of them a hinge, and a ratio below 1e9"),
            );
            return None;
        }
        let play = keys.backlash.map_or(0.0, |backlash| backlash.si());
        let coupling = self.engine.add_coupling(Coupling { terms: terms.into(), play, break_force });
        self.ids.declare(spec.id.as_ref()?, Item::Gear(coupling), loader);
        Some(())
    }

    fn geared_joint(&self, name: Option<&Id>, is_rack: bool, loader: &mut Loader) -> Option<JointId> {
        let id = self.find_joint(name?, loader)?;
        match self.joints[id.index()].def.kind {
            JointKind::Slider { .. } if is_rack => Some(id),
            JointKind::Hinge { .. } | JointKind::Fixed if !is_rack => Some(id),
            _ => {
                let problem = Diagnostic::error(format!(
                    "`{}` is not a {}",
                    name?,
                    if is_rack { "slider" } else { "hinge" }
                ));
                loader.report(problem.at(name?.span).help(
                    "gears join two hinges; a rack has the hinge as `joint` and the slider as `joint2`",
                ));
                None
            }
        }
    }

    /// Teeth mesh as seen from the body that holds both axles. If `other` rides on an arm that turns about the axle
    /// of `gear`, as a planet does about its sun, this is the arm's hinge and the sign of its axis.
    fn carrier(&self, gear: JointId, other: JointId) -> Option<(JointId, f64)> {
        let base = |body: Option<BodyRef>| {
            body.filter(|&body| self.engine_form(body).kind != BodyKind::Static)
                .map(|body| self.body(body).engine)
        };
        let (sun, planet) = (&self.joints[gear.index()], &self.joints[other.index()]);
        let (ground, arm) = (base(sun.body2), base(planet.body2));
        let axis = sun.axis().or(planet.axis()).filter(|_| ground != arm && planet.is_hinge())?;
        (0..).map(JointId).zip(&self.joints).filter(|(id, joint)| *id != gear && joint.is_hinge()).find_map(
            |(id, joint)| {
                let along = joint.axis()?.dot(axis);
                let offset = (joint.def.anchor - sun.def.anchor).cross(axis).length();
                let is_coaxial =
                    along.abs() > 0.9999 && (sun.axis().is_none() || (sun.is_hinge() && offset < 1e-4));
                (is_coaxial && (base(Some(joint.body)), base(joint.body2)) == (arm, ground))
                    .then_some((id, along.signum()))
            },
        )
    }
}
