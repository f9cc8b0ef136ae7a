//! The inertia that a link shows with all that hangs from it, in numbers that go two at a time.

use std::ops::{Add, Mul, Sub};

use wide::f64x2;

use crate::algebra::{Mat3, Spatial, Vec3, unrolled};

/// A [`Spatial`], its angular part first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Six([f64x2; 3]);

impl Six {
    #[inline(always)]
    pub fn of(Spatial { angular: a, linear: l }: Spatial) -> Six {
        Six::from_array([a.x, a.y, a.z, l.x, l.y, l.z])
    }

    #[inline(always)]
    pub fn spatial(self) -> Spatial {
        let [a, b, c, x, y, z] = self.to_array();
        Spatial { angular: Vec3::new(a, b, c), linear: Vec3::new(x, y, z) }
    }

    #[inline(always)]
    pub fn from_array(six: [f64; 6]) -> Six {
        Six(bytemuck::cast(six))
    }

    #[inline(always)]
    pub fn to_array(self) -> [f64; 6] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    pub fn dot(self, other: Six) -> f64 {
        let (Six(a), Six(b)) = (self, other);
        let [even, odd] = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]).to_array();
        even + odd
    }
}

impl Add for Six {
    type Output = Six;
    #[inline(always)]
    fn add(self, Six(other): Six) -> Six {
        Six([self.0[0] + other[0], self.0[1] + other[1], self.0[2] + other[2]])
    }
}

impl Sub for Six {
    type Output = Six;
    #[inline(always)]
    fn sub(self, Six(other): Six) -> Six {
        Six([self.0[0] - other[0], self.0[1] - other[1], self.0[2] - other[2]])
    }
}

impl Mul<f64> for Six {
    type Output = Six;
    #[inline(always)]
    fn mul(self, factor: f64) -> Six {
        Six([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// The inertia of one body about the tree's origin.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Inertia {
    pub mass: f64,
    pub moment: Vec3,
    pub turning: Mat3,
}

impl Inertia {
    #[inline(always)]
    pub fn momentum(&self, motion: Spatial) -> Spatial {
        Spatial {
            angular: self.turning * motion.angular + self.moment.cross(motion.linear),
            linear: motion.linear * self.mass - self.moment.cross(motion.angular),
        }
    }
}

/// A symmetric matrix from motion to momentum.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Articulated([Six; 6]);

impl Articulated {
    #[inline(always)]
    pub fn of(&Inertia { mass, moment: Vec3 { x, y, z }, turning: t }: &Inertia) -> Articulated {
        Articulated([
            Six::of(Spatial { angular: t.x_axis, linear: Vec3::new(0.0, -z, y) }),
            Six::of(Spatial { angular: t.y_axis, linear: Vec3::new(z, 0.0, -x) }),
            Six::of(Spatial { angular: t.z_axis, linear: Vec3::new(-y, x, 0.0) }),
            Six::from_array([0.0, z, -y, mass, 0.0, 0.0]),
            Six::from_array([-z, 0.0, x, 0.0, mass, 0.0]),
            Six::from_array([y, -x, 0.0, 0.0, 0.0, mass]),
        ])
    }

    #[inline(always)]
    pub fn momentum(&self, motion: Six) -> Six {
        let (m, [a, b, c, x, y, z]) = (&self.0, motion.to_array());
        (m[0] * a + m[1] * b) + (m[2] * c + m[3] * x) + (m[4] * y + m[5] * z)
    }

    /// The sum of its moments of inertia.
    #[inline(always)]
    pub fn turning(&self) -> f64 {
        self.0[0].to_array()[0] + self.0[1].to_array()[1] + self.0[2].to_array()[2]
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Articulated) {
        for k in 0..6 {
            self.0[k] = self.0[k] + other.0[k];
        }
    }

    /// Takes away `a bᵀ`.
    #[inline(always)]
    pub fn release(&mut self, a: Six, b: Six) {
        for (column, part) in self.0.iter_mut().zip(b.to_array()) {
            *column = *column - a * part;
        }
    }

    /// By Gauss's elimination, which leaves `L⁻¹` where it has cleared the matrix.
    #[inline(always)]
    pub fn ease(&self) -> Ease {
        let (mut rest, mut inverse) = ([[0.0; 6]; 6], [[0.0; 6]; 6]);
        (0..6).for_each(|k| rest[k] = self.0[k].to_array());
        unrolled(
            6,
            #[inline(always)]
            |k| {
                let (per_pivot, below) = (1.0 / rest[k][k], rest.map(|row| row[k]));
                for row in k + 1..6 {
                    let share = below[row] * per_pivot;
                    for column in k + 1..row + 1 {
                        rest[row][column] -= share * below[column];
                    }
                    inverse[k][row] = -share;
                    for column in &mut inverse[..k] {
                        column[row] -= share * column[k];
                    }
                }
                inverse[k][k] = 1.0;
                let scale = per_pivot.sqrt();
                for column in &mut inverse[..k + 1] {
                    column[k] *= scale;
                }
            },
        );
        Ease(std::array::from_fn(|k| Six::from_array(inverse[k])))
    }
}

/// The columns of `L⁻¹`, for an inertia `L Lᵀ`. They are 0 above the diagonal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ease([Six; 6]);

impl Ease {
    /// `L⁻¹ f`.
    #[inline(always)]
    pub fn whiten(&self, load: Six) -> Six {
        let f = load.to_array();
        let pair = |k: usize, lane: usize| self.0[k].0[lane] * f[k] + self.0[k + 1].0[lane] * f[k + 1];
        Six([pair(0, 0), pair(0, 1) + pair(2, 1), pair(0, 2) + pair(2, 2) + pair(4, 2)])
    }

    /// `L⁻ᵀ w`.
    #[inline(always)]
    pub fn unwhiten(&self, w: Six) -> Six {
        Six::from_array(std::array::from_fn(|k| self.0[k].dot(w)))
    }
}

#[cfg(test)]
mod tests {
    use twinstep_base::Random;

    use super::*;
    use crate::mass::point_inertia;

    #[test]
    fn the_ease_of_any_inertia_turns_a_momentum_back_into_its_motion() {
        let mut random = Random::new(1, "ease");
        let mut any = || Vec3::from_array([(); 3].map(|()| 2.0 * random.uniform() - 1.0));
        for _ in 0..100 {
            let (mass, centre) = (1.01 + any().x, any());
            let turning = Mat3::from_diagonal(any() + 1.01) + point_inertia(mass, centre);
            let inertia = Inertia { mass, moment: centre * mass, turning };
            let (matrix, motion) = (Articulated::of(&inertia), Spatial { angular: any(), linear: any() });
            let (momentum, ease) = (Six::of(inertia.momentum(motion)), matrix.ease());
            let errors = [
                matrix.momentum(Six::of(motion)) - momentum,
                ease.unwhiten(ease.whiten(momentum)) - Six::of(motion),
            ];
            assert!(errors.iter().all(|&error| error.dot(error) < 1e-22), "{errors:?}");
        }
    }
}
