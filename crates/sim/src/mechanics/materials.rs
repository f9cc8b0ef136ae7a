//! `materials:`, and the keys by which a body says what it is made of.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Diagnostic;
use twinstep_mech::Material;

use super::spec::{Id, Spec};
use crate::load::Loader;
use crate::scene::{Density, Fraction, NonNegative, Positive, Pressure, Quantity, Ratio};
use crate::yaml::Spanned;

/// What a body is made of. Under a built-in name, it changes only the keys that it gives.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Material")]
pub(super) struct MaterialSpec {
    /// Two surfaces combine to the geometric mean. Default: `physics.friction`.
    friction: Option<NonNegative<Ratio>>,
    /// Two surfaces combine to the larger. Default: `physics.restitution`.
    restitution: Option<Fraction<Ratio>>,
    /// Gives the mass of a body that has no `mass`.
    density: Option<Positive<Density>>,
    /// For the `compliant` engine. Default: 2 GPa.
    youngs_modulus: Option<Positive<Pressure>>,
    /// For the `compliant` engine, from 0 to 0.5. Default: 0.35.
    poisson: Option<Spanned<NonNegative<Ratio>>>,
}

/// Typical handbook values: density, dry friction on itself, Young's modulus and Poisson's ratio. Cardboard has
/// the density of corrugated board. How a body bounces depends on its shape, so none of them sets that.
const BUILT_IN: [(&str, [f64; 4]); 6] = [
    ("steel", [7850.0, 0.5, 2.0e11, 0.3]),
    ("aluminium", [2700.0, 0.5, 6.9e10, 0.33]),
    ("rubber", [1100.0, 1.0, 5.0e6, 0.49]),
    ("wood", [600.0, 0.4, 1.1e10, 0.35]),
    ("plastic", [1050.0, 0.35, 2.3e9, 0.37]),
    ("cardboard", [150.0, 0.45, 2.0e8, 0.3]),
];

/// A surface, and a density if one is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stuff {
    pub material: Material,
    pub density: Option<f64>,
}

pub(crate) struct Materials {
    /// Of whatever names no material: the floor, belts and most bodies.
    pub plain: Stuff,
    named: IndexMap<String, Stuff>,
}

impl Materials {
    pub(super) fn new(spec: &Spec, loader: &mut Loader) -> Materials {
        let (friction, restitution) =
            (spec.friction.map_or(0.5, Quantity::si), spec.restitution.map_or(0.0, Quantity::si));
        let plain =
            Stuff { material: Material { friction, restitution, ..Material::default() }, density: None };
        let mut named = IndexMap::new();
        for (name, [density, friction, youngs_modulus, poisson]) in BUILT_IN {
            let material = Material { friction, youngs_modulus, poisson, ..plain.material };
            named.insert(name.to_owned(), Stuff { material, density: Some(density) });
        }
        for (name, spec) in &spec.materials {
            let Stuff { material, density } = named.entry(name.value.clone()).or_insert(plain);
            if let Some(poisson) = spec.poisson.filter(|poisson| poisson.si() > 0.5) {
                let problem = Diagnostic::error(format!("`{name}` has a Poisson's ratio that no solid has"));
                loader.report(problem.at(poisson.span).help("use a value from 0 to 0.5"));
            }
            *density = spec.density.map(Quantity::si).or(*density);
            material.friction = spec.friction.map_or(material.friction, Quantity::si);
            material.restitution = spec.restitution.map_or(material.restitution, Quantity::si);
            material.youngs_modulus = spec.youngs_modulus.map_or(material.youngs_modulus, Quantity::si);
            material.poisson = spec.poisson.map_or(material.poisson, |poisson| poisson.si());
        }
        Materials { plain, named }
    }

    pub fn find(&self, name: &Id, loader: &mut Loader) -> Stuff {
        self.named.get(&name.value).copied().unwrap_or_else(|| {
            let problem = Diagnostic::error(format!("no material named `{name}`")).at(name.span);
            loader.report(problem.suggest(name, self.named.keys()));
            self.plain
        })
    }
}
