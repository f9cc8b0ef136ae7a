//! The inertia that a drive feels: twice the kinetic energy when it moves at unit speed and the others stand still.
//!
//! A vehicle is first taken with its chassis held. Its whole mass is then shared between the drives that roll it.

use std::collections::BTreeSet;

use twinstep_mech::{BodyId, Spatial, Vec3};

use super::Drive;
use super::gauges::Gauges;
use super::mechanism::Posed;

impl Gauges<'_> {
    /// Tells `found` the load inertia of each drive.
    pub fn load_inertias(&self, mut found: impl FnMut(usize, f64)) {
        for mechanism in &self.model.drives.mechanisms {
            let mut posed = mechanism.posed(&self.model.engine, &self.state.engine, |_| true);
            let mut rolling = vec![];
            for &index in &mechanism.drives {
                let moving = self.moved_by(&self.drives()[index], &mut posed);
                let tread = if mechanism.floats() { self.tread_speed(&moving, posed.origin) } else { 0.0 };
                let inertia = self.twice_the_energy(moving, posed.origin);
                if tread > 0.0 { rolling.push((index, inertia, tread)) } else { found(index, inertia) }
            }
            if !rolling.is_empty() {
                let travelling = mechanism.bodies.iter().map(|&body| (body, Spatial::linear(Vec3::X)));
                let share = self.twice_the_energy(travelling.collect(), posed.origin) / rolling.len() as f64;
                rolling.into_iter().for_each(|(index, own, tread)| found(index, own + share * tread * tread));
            }
        }
    }

    /// The motion of each body of its mechanism.
    fn moved_by(&self, own: &Drive, posed: &mut Posed) -> Vec<(BodyId, Spatial)> {
        let mechanism = &self.model.drives.mechanisms[own.mechanism];
        let has_loop = mechanism.has_loop();
        let motions = posed.supposing(|posed| {
            posed.drive(own.joint, 1.0);
            // A joint that nothing ties to the others stands still without being told to.
            let terms =
                || mechanism.couplings.iter().flat_map(|&index| &self.model.engine.couplings[index].terms);
            let is_tied = |other: &&Drive| has_loop || terms().any(|term| term.0 == other.joint);
            let others = self.model.drives.of_mechanism(own.mechanism);
            others.filter(is_tied).for_each(|other| _ = posed.drive(other.joint, 0.0));
        });
        mechanism.bodies.iter().copied().zip(motions).collect()
    }

    /// The greatest speed at which a wheel would run over the ground that it grips.
    fn tread_speed(&self, moving: &[(BodyId, Spatial)], origin: Vec3) -> f64 {
        let (engine, mut fastest) = (&self.state.engine, 0.0f64);
        for &(id, motion) in moving {
            let on_ground = engine.pairs_of(id).filter(|pair| !engine.body(pair.other(id)).is_dynamic());
            for (pair, manifold) in on_ground.flat_map(|pair| pair.manifolds.iter().map(move |it| (pair, it)))
            {
                // To turn about the normal is to steer.
                let rolls = motion.angular.dot(manifold.normal).abs() < 0.5 * motion.angular.length();
                for point in manifold.points().iter().filter(|point| rolls && point.force > 0.0) {
                    let velocity = motion.at(engine.body(pair.a).pose.translation + point.arm - origin);
                    fastest = fastest.max(velocity.reject_from_normalized(manifold.normal).length());
                }
            }
        }
        fastest
    }

    /// Loose parts move with the link that bears them.
    fn twice_the_energy(&self, mut moving: Vec<(BodyId, Spatial)>, origin: Vec3) -> f64 {
        let engine = &self.state.engine;
        let (mut riders, mut energy, mut next) = (BTreeSet::new(), 0.0, 0);
        while let Some(&(id, motion)) = moving.get(next) {
            next += 1;
            if motion.dot(motion) < 1e-24 {
                continue;
            }
            let body = engine.body(id);
            let spin = body.pose.inverse_transform_vector(motion.angular);
            energy += body.mass * motion.at(body.pose.translation - origin).length_squared()
                + spin.dot(body.moments * spin);
            let pressing = engine
                .pairs_of(id)
                .filter(|pair| pair.manifolds.iter().any(|manifold| manifold.normal_impulse > 0.0));
            let gripped = engine.ties().filter_map(|tie| {
                if tie.body == id {
                    tie.body2
                } else {
                    tie.body2.filter(|&body| body == id).and(Some(tie.body))
                }
            });
            for other in pressing.map(|pair| pair.other(id)).chain(gripped) {
                if engine.body(other).is_dynamic()
                    && self.model.engine.joints_at(other).is_empty()
                    && riders.insert(other)
                {
                    moving.push((other, motion));
                }
            }
        }
        energy
    }
}
