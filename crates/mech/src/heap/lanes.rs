//! Vectors, eight at a time.

use std::ops::{Add, Mul, Sub};

use wide::{f32x4, f32x8};

use crate::algebra::Vec3;

pub(super) const LANES: usize = 8;
pub(super) type Wide = f32x8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wide3(pub [Wide; 3]);

impl Wide3 {
    #[inline(always)]
    pub fn dot(self, other: Wide3) -> Wide {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn cross(self, other: Wide3) -> Wide3 {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Wide3([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// Two unit vectors square to this one and to each other (Duff and others, 2017).
    #[inline(always)]
    pub fn tangents(self) -> [Wide3; 2] {
        let [x, y, z] = self.0;
        let sign = Wide::ONE.copysign(z);
        let a = -Wide::ONE / (sign + z);
        let b = x * y * a;
        [Wide3([Wide::ONE + sign * x * x * a, sign * b, -sign * x]), Wide3([b, sign + y * y * a, -y])]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        let [x, y, z] = &self.0;
        Vec3::new(x.as_array()[lane].into(), y.as_array()[lane].into(), z.as_array()[lane].into())
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
        (0..3).for_each(|axis| self.0[axis].as_mut_array()[lane] = vector[axis] as f32);
    }
}

impl Add for Wide3 {
    type Output = Wide3;
    #[inline(always)]
    fn add(self, other: Wide3) -> Wide3 {
        Wide3([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Sub for Wide3 {
    type Output = Wide3;
    #[inline(always)]
    fn sub(self, other: Wide3) -> Wide3 {
        Wide3([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

impl Mul<Wide> for Wide3 {
    type Output = Wide3;
    #[inline(always)]
    fn mul(self, factor: Wide) -> Wide3 {
        Wide3([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// The linear and the angular part of one body's motion, each padded to four.
#[derive(Clone, Copy, Debug)]
pub(super) struct Six([f32x4; 2]);

/// The same for eight bodies.
#[derive(Clone, Copy)]
pub(super) struct WideSix {
    pub linear: Wide3,
    pub angular: Wide3,
}

impl Six {
    pub const ZERO: Six = Six([f32x4::ZERO; 2]);

    #[inline]
    pub fn new(linear: Vec3, angular: Vec3) -> Six {
        Six([linear, angular]
            .map(|part| f32x4::from_array([part.x as f32, part.y as f32, part.z as f32, 0.0])))
    }

    #[inline]
    pub fn split(self) -> (Vec3, Vec3) {
        let [linear, angular] = self.0.map(|part| Vec3::from_slice(&part.to_array().map(f64::from)));
        (linear, angular)
    }
}

impl Add for Six {
    type Output = Six;
    #[inline]
    fn add(self, other: Six) -> Six {
        Six([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

impl Sub for Six {
    type Output = Six;
    #[inline]
    fn sub(self, other: Six) -> Six {
        Six([self.0[0] - other.0[0], self.0[1] - other.0[1]])
    }
}

impl Mul<f32> for Six {
    type Output = Six;
    #[inline]
    fn mul(self, factor: f32) -> Six {
        Six([self.0[0] * factor, self.0[1] * factor])
    }
}

impl WideSix {
    #[inline(always)]
    pub fn gather(bodies: &[Six], slots: &[u32; LANES]) -> WideSix {
        let at = |lane: usize| &bodies[slots[lane] as usize].0;
        let rows = [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)];
        let part = |k: usize| {
            let low = f32x4::transpose([rows[0][k], rows[1][k], rows[2][k], rows[3][k]]);
            let high = f32x4::transpose([rows[4][k], rows[5][k], rows[6][k], rows[7][k]]);
            let join = |axis: usize| bytemuck::cast([low[axis], high[axis]]);
            Wide3([join(0), join(1), join(2)])
        };
        WideSix { linear: part(0), angular: part(1) }
    }

    #[inline(always)]
    pub fn scatter(self, bodies: &mut [Six], slots: &[u32; LANES]) {
        for half in 0..2 {
            let rows = |part: Wide3| {
                let of = |axis: usize| bytemuck::cast::<Wide, [f32x4; 2]>(part.0[axis])[half];
                f32x4::transpose([of(0), of(1), of(2), f32x4::ZERO])
            };
            let (linear, angular) = (rows(self.linear), rows(self.angular));
            for lane in 0..4 {
                bodies[slots[4 * half + lane] as usize] = Six([linear[lane], angular[lane]]);
            }
        }
    }
}
