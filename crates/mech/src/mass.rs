//! Mass, centre of mass and inertia.

use std::ops::Add;

use crate::algebra::{Mat3, Pose, Quat, Vec3};

/// How the mass of a solid is spread, in some frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mass {
    pub mass: f64,
    pub centre: Vec3,
    /// About `centre`.
    pub inertia: Mat3,
}

impl Mass {
    pub const ZERO: Mass = Mass { mass: 0.0, centre: Vec3::ZERO, inertia: Mat3::ZERO };

    pub fn scaled(self, factor: f64) -> Mass {
        Mass { mass: self.mass * factor, centre: self.centre, inertia: self.inertia * factor }
    }

    /// The same solid, seen from the frame in which its own has this pose.
    pub fn placed(self, pose: &Pose) -> Mass {
        let axes = Mat3::from_quat(pose.rotation);
        Mass { mass: self.mass, centre: pose * self.centre, inertia: axes * self.inertia * axes.transpose() }
    }

    /// Parallel axes: `I + m (d·d 1 - d dᵀ)`.
    #[inline]
    pub fn inertia_about(&self, point: Vec3) -> Mat3 {
        let d = self.centre - point;
        let outer = Mat3::from_cols(d * d.x, d * d.y, d * d.z);
        self.inertia + (Mat3::IDENTITY * d.length_squared() - outer) * self.mass
    }

    /// The principal axes and moments, by Jacobi rotations. Unlike the closed form, they stay exact when two
    /// moments are equal, as in every wheel, and leave a diagonal inertia in the axes that it came in.
    pub fn principal(&self) -> (Quat, Vec3) {
        let mut turn = Quat::IDENTITY;
        let mut inertia = self.inertia;
        let negligible = 1e-14 * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z).abs();
        for k in (0..3).cycle().take(30) {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            let product = inertia.col(i)[j];
            if product.abs() > negligible {
                let angle =
                    0.5 * twinstep_base::math::atan(2.0 * product / (inertia.col(i)[i] - inertia.col(j)[j]));
                turn = (turn * crate::algebra::rotation(Vec3::AXES[k] * angle)).normalize();
                let axes = Mat3::from_quat(turn);
                inertia = axes.transpose() * self.inertia * axes;
            }
        }
        (turn, Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z))
    }

    /// Whether matter can be arranged like this: positive moments, none larger than the other two together.
    pub fn is_possible(&self) -> bool {
        let (_, moments) = self.principal();
        self.mass > 0.0
            && moments.min_element() > 0.0
            && moments.max_element() <= 0.5005 * moments.element_sum()
    }
}

impl Add for Mass {
    type Output = Mass;

    fn add(self, other: Mass) -> Mass {
        if self.mass == 0.0 || other.mass == 0.0 {
            return if self.mass == 0.0 { other } else { self };
        }
        let mass = self.mass + other.mass;
        let centre = (self.centre * self.mass + other.centre * other.mass) / mass;
        Mass { mass, centre, inertia: self.inertia_about(centre) + other.inertia_about(centre) }
    }
}
