//! The contact law: Hertz's spring, `F = k d^(3/2)`, with Hunt and Crossley's damper, `F c ḋ / v₀`.
//!
//! Scaled by the speed of the impact `v₀`, that damper gives one restitution at every speed, mass and stiffness,
//! and never pulls.

use twinstep_base::math;

use crate::model::Form;
use crate::shape::{Convex, Piece};

/// A restitution of 0 would take an infinite damper.
const LEAST_RESTITUTION: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hertz {
    /// `4/3 E* √R*`.
    pub stiffness: f64,
    /// Mindlin's stiffness against slip, as a share of that along the normal.
    pub shear_share: f64,
}

/// Faces have none, and neither have corners, for want of a radius.
fn curvature(piece: &Piece) -> f64 {
    match piece.convex {
        Convex::Point | Convex::Segment(_) => 1.0 / piece.border,
        Convex::Cylinder { radius, .. } => 1.0 / (radius + piece.border),
        Convex::Box(_) | Convex::Hull(_) | Convex::Triangle(_) => 0.0,
    }
}

impl Hertz {
    /// Between two flat-sided pieces, each point is as round as the smaller body is large.
    pub fn between(forms: [&Form; 2], pieces: [u32; 2]) -> Hertz {
        let (mut normal, mut shear, mut bend) = (0.0, 0.0, 0.0);
        for (form, piece) in forms.into_iter().zip(pieces) {
            let material = &form.collider_of(piece).material;
            let (poisson, softness) = (material.poisson, 1.0 / material.youngs_modulus);
            normal += (1.0 - poisson * poisson) * softness;
            shear += 0.5 * (2.0 - poisson) * (1.0 + poisson) * softness;
            bend += curvature(&form.pieces[piece as usize]);
        }
        let radius = if bend > 0.0 { 1.0 / bend } else { forms[0].size.min(forms[1].size) };
        Hertz { stiffness: 4.0 / 3.0 * radius.sqrt() / normal, shear_share: normal / shear }
    }

    #[inline]
    pub fn force(&self, depth: f64) -> f64 {
        if depth > 0.0 { self.stiffness * depth * depth.sqrt() } else { 0.0 }
    }

    pub fn depth_at(&self, force: f64) -> f64 {
        let root = math::cbrt(force / self.stiffness);
        root * root
    }

    /// The mean force between two depths: times their difference, it is exactly the change in stored energy.
    #[inline]
    pub fn mean_force(&self, from: f64, to: f64) -> f64 {
        let (shallow, deep) = if from < to { (from, to) } else { (to, from) };
        if shallow <= 0.0 {
            return if deep > 0.0 { 0.4 * self.force(deep) * deep / (deep - shallow) } else { 0.0 };
        }
        let (a, b) = (shallow.sqrt(), deep.sqrt());
        0.4 * self.stiffness * (shallow * shallow + a * b * (shallow + a * b + deep) + deep * deep) / (a + b)
    }

    /// How long an impact at `speed` lasts, where a newton gives an acceleration of `mobility`.
    pub fn contact_time(&self, speed: f64, mobility: f64) -> f64 {
        let ease = 1.25 / (self.stiffness * mobility);
        2.943_275 * math::pow(ease * ease / speed, 0.2)
    }
}

/// The `c` that gives a restitution `e`: the root above 0 of `ln((1 + c) / (1 − c e)) = c (1 + e)`.
pub fn damping(restitution: f64) -> f64 {
    let e = restitution.max(LEAST_RESTITUTION);
    if e > 0.999 {
        return 1.5 * (1.0 - e).max(0.0);
    }
    let (mut low, mut high) = (0.0, 1.0 / e);
    for _ in 0..50 {
        let c = 0.5 * (low + high);
        if math::ln_1p(c) - math::ln_1p(-c * e) < c * (1.0 + e) { low = c } else { high = c }
    }
    low
}

/// The force of one spring that holds the energy of two, which goes with the power 5/3 of the force.
#[cold]
pub fn merged_force(first: f64, second: f64) -> f64 {
    math::pow(math::pow(first, 5.0 / 3.0) + math::pow(second, 5.0 / 3.0), 0.6)
}
