//! Jerk-limited profiles for one axis, from any state of motion. Only `+ - * /` and `sqrt` are used.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Where an axis is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Motion {
    pub position: f64,
    pub velocity: f64,
    pub acceleration: f64,
}

impl Motion {
    pub fn at_rest(position: f64) -> Motion {
        Motion { position, ..Motion::default() }
    }

    /// After `t` seconds at a constant `jerk`.
    pub fn after(self, t: f64, jerk: f64) -> Motion {
        Motion {
            position: self.position + t * (self.velocity + t * (self.acceleration / 2.0 + t * jerk / 6.0)),
            velocity: self.velocity + t * (self.acceleration + t * jerk / 2.0),
            acceleration: self.acceleration + t * jerk,
        }
    }

    /// `self + factor · other`.
    pub fn plus(self, factor: f64, other: Motion) -> Motion {
        Motion {
            position: self.position + factor * other.position,
            velocity: self.velocity + factor * other.velocity,
            acceleration: self.acceleration + factor * other.acceleration,
        }
    }
}

/// All positive. An infinite `jerk` gives a trapezoid.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Limits {
    /// While the speed grows.
    pub acceleration: f64,
    pub deceleration: f64,
    pub jerk: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Segment {
    start: Motion,
    jerk: f64,
    duration: f64,
}

/// Segments of constant jerk, and then a steady velocity for ever.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Profile {
    segments: SmallVec<[Segment; 10]>,
    end: Motion,
    duration: f64,
}

impl Profile {
    pub fn steady(motion: Motion) -> Profile {
        Profile { end: motion, ..Profile::default() }
    }

    pub fn to_velocity(from: Motion, velocity: f64, limits: Limits) -> Profile {
        let mut profile = Profile::steady(from);
        profile.change_velocity(velocity, limits);
        profile
    }

    /// Comes to rest at `position`, by way of the highest velocity up to `top` that leaves room to stop.
    pub fn to_position(from: Motion, position: f64, top: f64, limits: Limits) -> Profile {
        let by_way_of = |velocity: f64, cruise: f64| {
            let mut profile = Profile::to_velocity(from, velocity, limits);
            profile.push(0.0, cruise);
            profile.change_velocity(0.0, limits);
            profile
        };
        let way = (position - by_way_of(0.0, 0.0).end.position).signum();
        let room = |speed: f64| way * (position - by_way_of(way * speed, 0.0).end.position);
        let mut profile = if room(top) >= 0.0 {
            by_way_of(way * top, room(top) / top)
        } else {
            // The room is continuous in the speed, not negative at 0 and negative at `top`.
            let (mut low, mut high) = (0.0, top);
            while high - low > 1e-15 * high && high > 1e-12 * top.min(1.0) {
                let middle = 0.5 * (low + high);
                *(if room(middle) > 0.0 { &mut low } else { &mut high }) = middle;
            }
            by_way_of(way * low, 0.0)
        };
        profile.end = Motion::at_rest(position);
        profile
    }

    /// Seconds until the steady velocity is reached.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    pub fn at(&self, mut seconds: f64) -> Motion {
        if seconds >= self.duration {
            return self.end.after(seconds - self.duration, 0.0);
        }
        for segment in &self.segments {
            if seconds < segment.duration {
                return segment.start.after(seconds, segment.jerk);
            }
            seconds -= segment.duration;
        }
        self.end
    }

    fn push(&mut self, jerk: f64, duration: f64) {
        if duration > 0.0 {
            self.segments.push(Segment { start: self.end, jerk, duration });
            self.end = self.end.after(duration, jerk);
            self.duration += duration;
        }
    }

    /// The velocity at which the acceleration would be gone, if it were taken back at once.
    fn settling_velocity(&self, jerk: f64) -> f64 {
        self.end.velocity + self.end.acceleration * self.end.acceleration.abs() / (2.0 * jerk)
    }

    fn change_velocity(&mut self, velocity: f64, limits: Limits) {
        let reverses = self.settling_velocity(limits.jerk) * velocity < 0.0;
        if reverses && limits.acceleration != limits.deceleration {
            self.ramp(0.0, limits.deceleration, limits.jerk);
        }
        let speeds_up = velocity.abs() > self.settling_velocity(limits.jerk).abs();
        self.ramp(velocity, if speeds_up { limits.acceleration } else { limits.deceleration }, limits.jerk);
    }

    /// Takes the acceleration to a peak, holds it, and takes it back to 0 just as `velocity` is reached.
    fn ramp(&mut self, velocity: f64, limit: f64, jerk: f64) {
        let way = (velocity - self.settling_velocity(jerk)).signum();
        let (start, gain) = (way * self.end.acceleration, way * (velocity - self.end.velocity));
        // With no hold, gain = (peak² - start²) / 2j + peak² / 2j.
        let unheld =
            if jerk.is_finite() { (jerk * gain + start * start / 2.0).max(0.0).sqrt() } else { limit };
        let peak = unheld.min(limit);
        let (rise, fall) = ((peak - start).abs() / jerk, peak / jerk);
        self.push(way * jerk.copysign(peak - start), rise);
        self.end.acceleration = way * peak;
        if unheld >= limit {
            self.push(0.0, (gain - (start + peak) / 2.0 * rise - peak / 2.0 * fall) / peak);
        }
        self.push(-way * jerk, fall);
        self.end = Motion { velocity, acceleration: 0.0, ..self.end };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_long_move_takes_d_over_v_plus_v_over_a_plus_a_over_j() {
        for jerk in [20.0, f64::INFINITY] {
            let limits = Limits { acceleration: 2.0, deceleration: 2.0, jerk };
            let profile = Profile::to_position(Motion::at_rest(1.0), -2.0, 0.5, limits);
            assert!((profile.duration() - (3.0 / 0.5 + 0.5 / 2.0 + 2.0 / jerk)).abs() < 1e-12);
        }
    }

    #[test]
    fn a_short_move_is_four_equal_spells_of_jerk() {
        let limits = Limits { acceleration: 100.0, deceleration: 100.0, jerk: 4.0 };
        // d = 2 j t³ with t = 0.5 s.
        let profile = Profile::to_position(Motion::default(), 1.0, 100.0, limits);
        assert!((profile.duration() - 2.0).abs() < 1e-12);
        assert_eq!(Profile::to_position(Motion::at_rest(3.0), 3.0, 1.0, limits).duration(), 0.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_move_from_any_motion_arrives_without_a_break_and_within_its_limits(
            (velocity, acceleration, target) in (-3.0..3.0, -6.0..6.0, -2.0..2.0),
            (top, up, down) in (0.1..2.0, 0.5..5.0, 0.5..5.0f64),
            jerk in prop_oneof![1.0..200.0, Just(f64::INFINITY)],
            is_even: bool,
        ) {
            let limits = Limits { acceleration: if is_even { down } else { up }, deceleration: down, jerk };
            let from = Motion { position: 0.0, velocity, acceleration };
            let profile = Profile::to_position(from, target, top, limits);
            let fastest = top.max(velocity.abs() + acceleration * acceleration / (2.0 * jerk));
            let hardest = limits.acceleration.max(down).max(acceleration.abs());
            let mut reached = from;
            for next in profile.segments.iter().chain([&Segment { start: profile.end, jerk: 0.0, duration: 0.0 }]) {
                let gap = next.start.plus(-1.0, reached);
                prop_assert!(gap.position.abs() < 1e-9 && gap.velocity.abs() < 1e-9, "{gap:?}");
                prop_assert!(jerk.is_infinite() || gap.acceleration.abs() < 1e-6, "{gap:?}");
                prop_assert!(next.start.velocity.abs() <= fastest + 1e-9 && next.start.acceleration.abs() <= hardest + 1e-9);
                reached = next.start.after(next.duration, next.jerk);
            }
            prop_assert_eq!(profile.at(1e9), Motion::at_rest(target));
        }
    }
}
