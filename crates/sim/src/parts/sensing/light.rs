//! The light that lamps and LEDs put on a sensor. Bodies and cloths cast shadows, and nothing reflects.

use std::f64::consts::{FRAC_PI_2, LN_2};

use twinstep_base::math;
use twinstep_mech::{Pose, Vec3};

use super::sight::{cast, cast_at_bodies};
use crate::electronics::{Io, Mount, World};

/// The size of a lamp and of a sensor: each sits this far off what it is fixed to, and no nearer to the other.
const STAND_OFF: f64 = 0.001;

/// In lux on a face that looks along the +X of `mount`: the sum of I cos θ / d².
pub(crate) fn lamplight(mount: Mount, io: &Io, world: &World) -> f64 {
    let sensor = world.placement(mount).frame;
    let lux = |(lamp_mount, half_angle, candela): (Mount, f64, f64)| {
        let lamp = world.placement(lamp_mount).frame;
        let (direction, distance) = (lamp.translation - sensor.translation).normalize_and_length();
        let facing = direction.dot(sensor.rotation * Vec3::X);
        let share = share_of_axis(-direction.dot(lamp.rotation * Vec3::X), half_angle);
        let is_lit = facing > 0.0 && share > 0.0 && !is_shaded([(mount, sensor), (lamp_mount, lamp)], world);
        if is_lit { candela * share * facing / (distance * distance).max(STAND_OFF * STAND_OFF) } else { 0.0 }
    };
    io.lights().map(lux).sum()
}

/// The usual cosⁿ lobe, with n such that it is a half at `half_angle`. From 90° on it shines all round.
fn share_of_axis(cos: f64, half_angle: f64) -> f64 {
    if half_angle >= FRAC_PI_2 {
        1.0
    } else {
        math::pow(cos.max(0.0), -LN_2 / math::ln(math::cos(half_angle)))
    }
}

/// A body shades what is fixed to it too, unless that is sunk into it.
fn is_shaded(ends: [(Mount, Pose); 2], world: &World) -> bool {
    let [from, to] = ends.map(|(_, frame)| frame * (Vec3::X * STAND_OFF));
    let (direction, length) = (to - from).normalize_and_length();
    let housings = [(ends[0].0, from), (ends[1].0, to)].map(|(mount, point)| {
        let own = world.body(mount)?;
        cast_at_bodies(world, (point, direction, 0.0), |body| body == own).map(|hit| hit.body)
    });
    cast(world, (from, direction, length), |body| !housings.contains(&Some(body))).is_some()
}
