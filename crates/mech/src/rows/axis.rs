//! Rows along the coordinate of a hinge or a slider: stops, dry friction, drives and gears.

use super::contact::SETTLING_TIME;
use super::{Demand, JOINT_STIFFNESS, JointRows, Owner, Site, Source};
use crate::algebra::Spatial;
use crate::dynamics::Passive;
use crate::model::JointKind;
use crate::state::{Target, slot};

/// In m/s or rad/s: the fastest that a stop pushes back what has passed it.
const FASTEST_RETURN: f64 = 0.5;

impl JointRows {
    fn add_along(&mut self, site: &mut Site, joint: usize, factor: f64) {
        match site.model.joints[joint].link {
            Some(link) => {
                self.jacobian.add_dof(site.inertias, link as usize, factor, &mut site.problem.row_terms)
            }
            None => {
                let frames = self.frames[joint];
                self.add_between(site, &frames, frames.axis * factor);
            }
        }
    }

    fn add_axis_row(
        &mut self,
        site: &mut Site,
        index: u32,
        slot: usize,
        sign: f64,
        demand: impl FnOnce(f64) -> Demand,
    ) {
        self.add_along(site, index as usize, sign);
        let source = Source { owner: Owner::Joint(index), slot, load: Spatial::ZERO, sign };
        self.add_row(site, source, site.state.joints[index as usize].forces[slot], demand);
    }

    #[inline]
    pub(super) fn add_axis_rows(&mut self, site: &mut Site, index: u32) {
        let (joint, now) = (&site.model.joints[index as usize], &site.state.joints[index as usize]);
        let (substep, h) = (site.substep, site.substep.length);
        let is_exact = joint.is_in_tree() && now.drive.is_imposed();
        if let (Some(wanted), false) = (now.wanted_speed(substep), is_exact) {
            let most = now.drive.max_effort.unwrap_or(f64::INFINITY);
            let give = 1.0 / (stiffness(site, index as usize) * h * h);
            self.add_axis_row(site, index, slot::DRIVE, 1.0, |response| {
                let (target, give) = match now.drive.target {
                    // Behind its path, it catches up no faster than half its effort can stop it from.
                    Target::Position(path) => {
                        let lag = path.at(substep.from) - now.position;
                        let closing = (lag.abs() / h).min((most * response * lag.abs()).sqrt());
                        (wanted - lag / h + closing.copysign(lag), give)
                    }
                    _ => (wanted, if most.is_finite() { 0.0 } else { 1e-3 * give }),
                };
                Demand { target, give, low: -most * h, high: most * h }
            });
        }
        let most = (joint.def.friction + now.motor.friction) * h;
        if most > 0.0 {
            self.add_axis_row(site, index, slot::FRICTION, 1.0, |_| Demand {
                target: 0.0,
                give: 0.0,
                low: -most,
                high: most,
            });
        }
        if let (Some([low, high]), false) = (joint.def.limits, now.drive.is_imposed()) {
            let stiffness = stiffness(site, index as usize);
            self.add_axis_row(site, index, slot::STOPS, 1.0, |_| stop(now.position - low, stiffness, h));
            self.add_axis_row(site, index, slot::STOPS + 1, -1.0, |_| {
                stop(high - now.position, stiffness, h)
            });
        }
        if !joint.is_in_tree() {
            // γ = impulse - inertia (v₁ - v₀) is a row with a give of 1 / inertia.
            let Passive { impulse, inertia } = Passive::of(joint, now, substep);
            if inertia > 0.0 {
                let (target, give) = (now.velocity + impulse / inertia, 1.0 / inertia);
                self.add_axis_row(site, index, slot::INERTIA, 1.0, |_| Demand {
                    target,
                    give,
                    low: f64::NEG_INFINITY,
                    high: f64::INFINITY,
                });
            } else if impulse != 0.0 {
                self.add_axis_row(site, index, slot::INERTIA, 1.0, |_| Demand {
                    target: 0.0,
                    give: 0.0,
                    low: impulse,
                    high: impulse,
                });
            }
        }
    }

    /// Without play it is one row that removes its whole error; with play it is a stop at each side.
    pub(super) fn add_coupling(&mut self, site: &mut Site, index: u32) {
        let (coupling, now) = (&site.model.couplings[index as usize], &site.state.couplings[index as usize]);
        let joints = &site.state.joints;
        if now.is_broken || coupling.terms.iter().any(|(joint, _)| joints[joint.index()].is_broken) {
            return;
        }
        let error: f64 =
            coupling.terms.iter().map(|&(joint, factor)| factor * joints[joint.index()].position).sum();
        let give: f64 =
            coupling.terms.iter().map(|&(j, factor)| factor * factor / stiffness(site, j.index())).sum();
        let h = site.substep.length;
        let sides = if coupling.play > 0.0 { &[1.0, -1.0][..] } else { &[1.0] };
        for (slot, &sign) in sides.iter().enumerate() {
            coupling
                .terms
                .iter()
                .for_each(|&(joint, factor)| self.add_along(site, joint.index(), factor * sign));
            let source = Source { owner: Owner::Coupling(index), slot, load: Spatial::ZERO, sign };
            self.add_row(site, source, now.forces[slot], |_| match coupling.play > 0.0 {
                true => stop(0.5 * coupling.play + sign * error, 1.0 / give, h),
                false => Demand {
                    target: -error / h,
                    give: give / (h * h),
                    low: f64::NEG_INFINITY,
                    high: f64::INFINITY,
                },
            });
        }
    }
}

fn stiffness(site: &Site, joint: usize) -> f64 {
    let def = &site.model.joints[joint].def;
    let radius = site.model.form(site.state.body(def.body).form).radius;
    JOINT_STIFFNESS * if matches!(def.kind, JointKind::Hinge { .. }) { radius * radius } else { 1.0 }
}

/// A gap may just close within the substep. Past it, the stop is a heavily damped spring, as a contact is.
fn stop(gap: f64, stiffness: f64, h: f64) -> Demand {
    let target = if gap > 0.0 { -gap / h } else { (-gap / (h + SETTLING_TIME)).min(FASTEST_RETURN) };
    Demand { target, give: 1.0 / (stiffness * h * (h + SETTLING_TIME)), low: 0.0, high: f64::INFINITY }
}
