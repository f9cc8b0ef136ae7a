//! One law of the interior-point method each: a bound on an impulse, and a friction cone.
//!
//! Each pairs an impulse with a speed. Both stay strictly inside their bounds, and their product is led to 0.

use parry3d_f64::glamx::DVec2 as Vec2;

/// An impulse's distance from its bound, or the speed that goes with it, and the planned change of each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bound {
    pub room: f64,
    pub speed: f64,
    pub change: [f64; 2],
    /// The planned change of the product.
    wanted: f64,
}

impl Bound {
    pub fn new(room: f64, product: f64) -> Bound {
        Bound { room, speed: product / room, ..Bound::default() }
    }

    #[inline]
    pub fn product_after(&self, length: f64) -> f64 {
        (self.room + length * self.change[0]) * (self.speed + length * self.change[1])
    }

    /// `Δspeed = offset - give Δroom`.
    #[inline]
    pub fn give(&self) -> f64 {
        self.speed / self.room
    }

    /// Returns the offset. The last plan tells what the product of the two changes will be.
    #[inline]
    pub fn aim(&mut self, product: Option<f64>) -> f64 {
        let aim = product.map_or(0.0, |product| product - self.change[0] * self.change[1]);
        self.wanted = aim - self.room * self.speed;
        self.wanted / self.room
    }

    /// Returns the reciprocal of the longest step that stays inside.
    #[inline]
    pub fn plan(&mut self, room: f64) -> f64 {
        self.change = [room, (self.wanted - self.speed * room) / self.room];
        (-room / self.room).max(-self.change[1] / self.speed)
    }

    #[inline]
    pub fn step(&mut self, length: f64) {
        (self.room, self.speed) = (self.room + length * self.change[0], self.speed + length * self.change[1]);
    }
}

/// Inside the cone if `axial > |side|`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ray {
    pub axial: f64,
    pub side: Vec2,
}

impl Ray {
    #[inline]
    fn dot(self, other: Ray) -> f64 {
        self.axial * other.axial + self.side.dot(other.side)
    }

    #[inline]
    fn det(self) -> f64 {
        let side = self.side.length_squared().sqrt();
        ((self.axial - side) * (self.axial + side)).max(1e-15 * self.axial * self.axial)
    }

    #[inline]
    fn mirrored(self) -> Ray {
        Ray { axial: self.axial, side: -self.side }
    }

    #[inline]
    fn times(self, factor: f64) -> Ray {
        Ray { axial: self.axial * factor, side: self.side * factor }
    }

    #[inline]
    fn plus(self, other: Ray, factor: f64) -> Ray {
        Ray { axial: self.axial + other.axial * factor, side: self.side + other.side * factor }
    }

    /// The map that keeps the cone and takes its axis to this ray, whose `det` is 1.
    #[inline]
    fn boost(self, other: Ray) -> Ray {
        let along = self.side.dot(other.side);
        let side = other.side + self.side * (other.axial + along / (1.0 + self.axial));
        Ray { axial: self.axial * other.axial + along, side }
    }

    /// The reciprocal of the longest step along `change` that stays inside.
    #[inline]
    fn closing(self, change: Ray) -> f64 {
        let scale = 1.0 / self.det().sqrt();
        let seen = self.mirrored().times(scale).boost(change);
        (seen.side.length_squared().sqrt() - seen.axial) * scale
    }
}

/// The impulse `(μ γₙ, γₜ)`, and the speed `(s, vₜ)`, in which `s` comes to be the size of the slip.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cone {
    pub impulse: Ray,
    pub speed: Ray,
    pub change: [Ray; 2],
    /// Nesterov and Todd's scaling `W`, which has `W speed = W⁻¹ impulse`: a boost and a factor.
    middle: Ray,
    scale: f64,
    /// `Δimpulse + W² Δspeed`.
    wanted: Ray,
}

/// `Δγₜ = offset + drag Δ(μ γₙ) - G Δvₜ`, where `G` has its own stiffness along the slip and across it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grip {
    pub along: Vec2,
    pub drag: f64,
    pub stiffness: Vec2,
}

impl Cone {
    /// With the given product, a radius of `most`, and about `γₜ - vₜ / response = pull`.
    pub fn centred(most: f64, pull: Vec2, response: f64, product: f64) -> Cone {
        let size = pull.length_squared().sqrt();
        let sum = most + size + product / (1.5 * response * most);
        let share = 2.0 / (sum + (sum * sum - 4.0 * most * size).sqrt());
        let impulse = Ray { axial: most, side: pull * (most * share) };
        Cone { impulse, speed: impulse.mirrored().times(product / impulse.det()), ..Cone::default() }
    }

    #[inline]
    pub fn product_after(&self, length: f64) -> f64 {
        self.impulse.plus(self.change[0], length).dot(self.speed.plus(self.change[1], length))
    }

    #[inline]
    pub fn linearise(&mut self) -> Grip {
        let sizes = [self.impulse, self.speed].map(|ray| ray.det().sqrt());
        let (impulse, speed) = (self.impulse.times(1.0 / sizes[0]), self.speed.times(1.0 / sizes[1]));
        self.middle =
            impulse.plus(speed.mirrored(), 1.0).times(1.0 / (2.0 + 2.0 * impulse.dot(speed)).sqrt());
        self.scale = (sizes[0] / sizes[1]).sqrt();
        let (side, square) = (self.middle.side.length_squared().sqrt(), self.scale * self.scale);
        let share = 1.0 / (1.0 + 2.0 * side * side);
        Grip {
            along: if side > 1e-100 { self.middle.side / side } else { Vec2::X },
            drag: 2.0 * self.middle.axial * side * share,
            stiffness: Vec2::new(square * share, square),
        }
    }

    /// Returns the offset.
    #[inline]
    pub fn aim(&mut self, product: Option<f64>, grip: &Grip) -> Vec2 {
        self.wanted = self.impulse.times(-1.0);
        if let Some(product) = product {
            let (a, b) = (self.middle.mirrored().boost(self.change[0]), self.middle.boost(self.change[1]));
            let (both, mean) = (
                Ray { axial: a.dot(b), side: b.side * a.axial + a.side * b.axial },
                self.middle.boost(self.speed),
            );
            let axial = mean.mirrored().dot(both) / mean.det();
            let quotient = Ray { axial, side: (both.side - mean.side * axial) / mean.axial };
            let centring = self.speed.mirrored().times(product / self.speed.det());
            self.wanted = self.wanted.plus(centring, 1.0).plus(self.middle.boost(quotient), -1.0);
        }
        self.wanted.side - grip.along * (grip.drag * self.wanted.axial)
    }

    /// Returns the reciprocal of the longest step that stays inside.
    #[inline]
    pub fn plan(&mut self, impulse: Ray, slip: Vec2) -> f64 {
        let Ray { axial, side } = self.middle;
        let rest =
            (self.wanted.axial - impulse.axial) / (self.scale * self.scale) - 2.0 * axial * side.dot(slip);
        self.change = [impulse, Ray { axial: rest / (2.0 * axial * axial - 1.0), side: slip }];
        self.impulse.closing(self.change[0]).max(self.speed.closing(self.change[1]))
    }

    #[inline]
    pub fn step(&mut self, length: f64) {
        (self.impulse, self.speed) =
            (self.impulse.plus(self.change[0], length), self.speed.plus(self.change[1], length));
    }
}
