//! `engine: compliant`: what it refuses.

use twinstep_base::Diagnostic;
use twinstep_mech::Collider;

use super::Builder;
use super::spec::{Engine, Spec};
use crate::load::Loader;

/// In Pa: from softer than any gel to far above diamond.
const MODULI: std::ops::RangeInclusive<f64> = 1.0..=1e14;

impl Builder {
    pub(super) fn check_compliant(&self, spec: &Spec, loader: &mut Loader) {
        let Some(engine) = spec.engine.filter(|engine| engine.value == Engine::Compliant) else { return };
        let problems = loader.problems.len();
        for body in &self.bodies {
            if let Some((problem, help)) =
                body.colliders(body.pose, 0).find_map(|collider| objection(&collider))
            {
                loader.report(
                    Diagnostic::error(format!("`{}` {problem}", body.id)).at(body.id.span).help(help),
                );
            }
        }
        let mut all = self.engine.forms.iter().flat_map(|form| &form.colliders);
        if let Some((problem, help)) = all.find_map(objection).filter(|_| loader.problems.len() == problems) {
            loader.report(Diagnostic::error(format!("a source's part {problem}")).at(engine.span).help(help));
        }
    }
}

/// With its mend.
fn objection(collider: &Collider) -> Option<(&'static str, &'static str)> {
    if collider.material.soft.is_some() {
        let help = "give its material a low `youngs_modulus`, or use `engine: rigid`";
        return Some(("is `soft`, which the compliant engine does not support", help));
    }
    let is_absurd = !MODULI.contains(&collider.material.youngs_modulus);
    is_absurd.then_some(("has a `youngs_modulus` out of range", "use 1 to 1e14 Pa; steel is `200 GPa`"))
}
