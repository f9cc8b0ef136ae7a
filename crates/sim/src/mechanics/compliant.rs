//! `engine: compliant`: what it refuses.

use twinstep_base::Diagnostic;

use super::Builder;
use crate::load::Loader;

/// In Pa: from softer than any gel to far above diamond.
const MODULI: std::ops::RangeInclusive<f64> = 1.0..=1e14;

impl Builder {
    pub(super) fn check_compliant(&self, loader: &mut Loader) {
        for body in self.bodies.iter().filter(|_| self.engine.settings.substeps_per_contact.is_some()) {
            let materials = || body.form.colliders.iter().map(|collider| &collider.material);
            let (problem, help) = if materials().any(|material| material.soft.is_some()) {
                (
                    "is `soft`, which the compliant engine does not support",
                    "give its material a low `youngs_modulus`, or use `engine: rigid`",
                )
            } else if materials().any(|material| !MODULI.contains(&material.youngs_modulus)) {
                ("has a `youngs_modulus` out of range", "use 1 to 1e14 Pa; steel is `200 GPa`")
            } else {
                continue;
            };
            loader.report(Diagnostic::error(format!("`{}` {problem}", body.id)).at(body.id.span).help(help));
        }
    }
}
