//! One point of contact through the substeps of a span.
//!
//! A substep drifts for half its time, takes the forces as a kick, and drifts again. The spring keeps its own depth,
//! which follows the work that it has done rather than the geometry, so neither the length of a substep nor a fresh
//! look at the shapes makes or loses energy.

use super::hertz::Hertz;
use crate::solver::Contact;

/// In m/s. It keeps the damper of a contact that nothing has struck from dividing by zero.
const SLOWEST_IMPACT: f64 = 1e-9;
/// Times critical damping. More would keep a resting body from ever settling onto its springs.
const MOST_DAMPED: f64 = 8.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    pub law: Hertz,
    pub damping: f64,
    /// Negative while it is open.
    pub depth: f64,
    /// The fastest that it has closed since it last was open.
    pub impact: f64,
    /// The elastic part of friction, along the two tangents.
    pub grip: [f64; 2],
    /// Along the normal (apart) and the tangents: the speeds at the start of the span without `w`, how fast the
    /// smooth forces change them, and what they are now.
    pub start: [f64; 3],
    pub drift: [f64; 3],
    pub speed: [f64; 3],
    /// The speed of impact that `contact_time` was worked out for, squared.
    pub timed_for: f64,
    pub contact_time: f64,
    /// In this substep: the elastic force, and the stiffness against slip.
    pub force: f64,
    pub shear: f64,
    /// In the last one: the forces of the damper and of friction, and the acceleration apart.
    pub loss: [f64; 3],
    pub acceleration: f64,
    /// Work done on it that is not yet in its depth.
    pub debt: f64,
}

impl Spring {
    /// When it closes if nothing strikes its bodies first.
    #[inline]
    pub fn time_to_close(&self) -> f64 {
        let (gap, closing, acceleration) = (-self.depth, -self.speed[0], -self.drift[0]);
        let root = closing * closing + 2.0 * acceleration * gap;
        match closing + root.max(0.0).sqrt() {
            _ if gap <= 0.0 && (closing > 0.0 || gap < 0.0) => 0.0,
            _ if closing <= 0.0 && acceleration > 0.0 => (root.sqrt() - closing) / acceleration,
            sum if root >= 0.0 && sum > 0.0 => 2.0 * gap / sum,
            _ => f64::INFINITY,
        }
    }

    /// The time of an impact with the energy that it has, or may gain within `span`. Since that time goes with the
    /// tenth root of the energy, it is worked out again only when the energy has doubled.
    #[inline]
    pub fn time_contact(&mut self, mobility: f64, span: f64) -> f64 {
        let gained = self.drift[0] * span;
        let square = self.speed[0] * self.speed[0]
            + gained * gained
            + 0.8 * self.force * self.depth.max(0.0) * mobility;
        if square > 2.0 * self.timed_for || self.contact_time == 0.0 {
            self.timed_for = square.max(1e-18);
            self.contact_time = self.law.contact_time(self.timed_for.sqrt(), mobility);
        }
        self.contact_time
    }

    /// Sets the elastic force for a substep, from the depth that it expects at the end.
    #[inline]
    pub fn press(&mut self, h: f64) {
        self.force =
            self.law.mean_force(self.depth, self.depth - (self.speed[0] + 0.5 * h * self.acceleration) * h);
        self.impact = if self.force > 0.0 { self.impact.max(-self.speed[0]) } else { 0.0 };
    }

    /// Works out the damper and friction anew, given the speeds that the substep would end with if `loss` stayed as
    /// it is, and gives the change in their impulse.
    #[inline]
    pub fn dissipate(&mut self, speed: [f64; 3], contact: &Contact, h: f64) -> [f64; 3] {
        let (old, mobility) = (self.loss.map(|force| force * h), contact.normal);
        let stiffness = 1.5 * self.law.stiffness * self.depth.max(-self.speed[0] * h).max(0.0).sqrt();
        let damper = self.force * self.damping / self.impact.max(SLOWEST_IMPACT);
        let viscous = h * damper.min(2.0 * MOST_DAMPED * (stiffness / mobility).sqrt());
        let mean = 0.5 * (self.speed[0] + speed[0] - mobility * old[0]);
        let damped = (-viscous * mean / (1.0 + 0.5 * viscous * mobility)).max(-self.force * h);
        let mut impulse = [damped, 0.0, 0.0];
        if contact.friction > 0.0 {
            let sideways = contact.tangent[0] + contact.tangent[2];
            let slip =
                [1, 2].map(|k| speed[k] + contact.cross[k - 1] * (damped - old[0]) - sideways * old[k]);
            let viscous = viscous * self.law.shear_share;
            let most = contact.friction * (self.force * h + damped);
            [impulse[1], impulse[2]] =
                self.rub(slip, stiffness * self.law.shear_share, viscous, sideways, most, h);
        }
        self.loss = impulse.map(|impulse| impulse / h);
        [0, 1, 2].map(|k| impulse[k] - old[k])
    }

    /// A spring and a damper against slip, up to an impulse of `most`.
    #[inline]
    fn rub(
        &mut self,
        slip: [f64; 2],
        shear: f64,
        viscous: f64,
        mobility: f64,
        most: f64,
        h: f64,
    ) -> [f64; 2] {
        // As the contact shrinks it lets go of what its rim held. Otherwise it would make energy.
        let kept = if shear < self.shear { shear / self.shear } else { 1.0 };
        self.shear = shear;
        self.grip = [0, 1].map(|k| kept * self.grip[k] - 0.5 * h * shear * self.speed[k + 1]);
        let impulse = [0, 1].map(|k| (self.grip[k] * h - viscous * slip[k]) / (1.0 + viscous * mobility));
        let square = impulse[0] * impulse[0] + impulse[1] * impulse[1];
        if square <= most * most {
            return impulse;
        }
        let scale = most / square.sqrt();
        self.grip = self.grip.map(|part| part * scale);
        impulse.map(|part| part * scale)
    }

    /// Ends a substep in which the speeds have become `speed`. If that opens it, gives the impulse that returns the
    /// energy which it has taken in and not given back.
    #[inline]
    pub fn finish(&mut self, speed: [f64; 3], mobility: f64, h: f64) -> f64 {
        let (before, mut refund) = (self.depth, 0.0);
        self.depth -= 0.5 * h * (self.speed[0] + speed[0]);
        if self.force > 0.0 || self.depth > 0.0 || before > 0.0 {
            self.grip = [0, 1].map(|k| self.grip[k] - 0.5 * h * self.shear * speed[k + 1]);
            self.debt += (self.force - self.law.mean_force(before, self.depth)) * (self.depth - before);
            let force = self.law.force(self.depth);
            if self.debt.abs() < 1e-3 * force * self.depth {
                self.depth += std::mem::take(&mut self.debt) / force;
            } else if self.depth <= 0.0 && self.debt.abs() * mobility < 0.01 * speed[0] * speed[0] {
                refund = std::mem::take(&mut self.debt) / speed[0];
            }
        }
        if self.depth <= 0.0 {
            (self.grip, self.shear, self.loss) = ([0.0; 2], 0.0, [0.0; 3]);
        }
        (self.acceleration, self.speed) = ((speed[0] - self.speed[0]) / h, speed);
        refund
    }
}
