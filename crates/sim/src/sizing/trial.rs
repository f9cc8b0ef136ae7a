//! Tries motors on a drive's duty, in memory that does not grow with the run.

use std::sync::Arc;

use super::motor::{Flow, Motor};
use super::report::{Margins, MotorReport};

/// Steps are tried in batches, and a batch that cannot raise a motor's peak is skipped for it.
const BATCH: usize = 128;
/// A curve may end at no torque, where the share in use has no bound.
const MOST_USE: f64 = 1000.0;

/// One step at the joint.
#[derive(Clone, Copy)]
pub(super) struct Duty {
    pub flow: Flow,
    pub effort: f64,
    pub acceleration: f64,
    /// Its size.
    pub speed: f64,
}

/// The largest torque, and the largest share of the curve.
#[derive(Clone, Copy, Default)]
struct Peaks {
    torque: f64,
    used: f64,
}

#[derive(Clone)]
pub(super) struct Trial {
    motors: Arc<[Motor]>,
    peaks: Vec<Peaks>,
    batch: Vec<Duty>,
    /// For each flow: `Σ e²`, `Σ e a` and `Σ a²`, which give the RMS of any motor's `g e + k a`.
    moments: [[f64; 3]; 3],
    speed_sum: f64,
    top_speed: f64,
    steps: f64,
}

impl Trial {
    pub fn new(motors: Arc<[Motor]>) -> Trial {
        let peaks = vec![Peaks::default(); motors.len()];
        Trial {
            motors,
            peaks,
            batch: vec![],
            moments: Default::default(),
            speed_sum: 0.0,
            top_speed: 0.0,
            steps: 0.0,
        }
    }

    #[inline]
    pub fn add(&mut self, duty: Duty) {
        if self.motors.is_empty() {
            return;
        }
        let [efforts, both, accelerations] = &mut self.moments[duty.flow as usize];
        *efforts += duty.effort * duty.effort;
        *both += duty.effort * duty.acceleration;
        *accelerations += duty.acceleration * duty.acceleration;
        self.speed_sum += duty.speed;
        self.steps += 1.0;
        self.batch.push(duty);
        if self.batch.len() == BATCH {
            self.try_batch();
        }
    }

    fn try_batch(&mut self) {
        let most = |of: fn(&Duty) -> f64| self.batch.iter().map(|duty| of(duty).abs()).fold(0.0, f64::max);
        let (effort, acceleration, speed) = (most(|d| d.effort), most(|d| d.acceleration), most(|d| d.speed));
        self.top_speed = self.top_speed.max(speed);
        for (motor, peaks) in self.motors.iter().zip(&mut self.peaks) {
            let (ratio, bound) =
                (motor.transmission.ratio(), motor.torque(Flow::Driving, effort, acceleration));
            if bound <= peaks.torque && bound / motor.peak.lowest_up_to(speed * ratio) <= peaks.used {
                continue;
            }
            for duty in &self.batch {
                let torque = motor.torque(duty.flow, duty.effort, duty.acceleration).abs();
                peaks.torque = peaks.torque.max(torque);
                peaks.used = peaks.used.max(torque / motor.peak.at(duty.speed * ratio));
            }
        }
        self.batch.clear();
    }

    /// One report for each motor. A motor fits if it keeps `reserve` of each limit.
    pub fn finish(mut self, load_inertia: f64, reserve: f64) -> Vec<MotorReport> {
        self.try_batch();
        let report = |(motor, peaks): (&Motor, &Peaks)| {
            let ratio = motor.transmission.ratio();
            let (rms_torque, mean_speed) = (self.rms(motor), self.speed_sum / self.steps.max(1.0) * ratio);
            let inertia_ratio = (motor.inertia > 0.0).then(|| load_inertia / (ratio * ratio * motor.inertia));
            let left = |used: f64| 1.0 - used.clamp(0.0, MOST_USE);
            let margins = Margins {
                peak: motor.peak.is_given().then(|| left(peaks.used)),
                rms: motor
                    .rated
                    .is_given()
                    .then(|| left(rms_torque / motor.rated.at(mean_speed).max(f64::MIN_POSITIVE))),
                speed: motor.max_speed.map(|limit| left(self.top_speed * ratio / limit)),
                inertia: inertia_ratio.zip(motor.max_inertia_ratio).map(|(ratio, limit)| left(ratio / limit)),
            };
            let least = margins.least();
            MotorReport {
                name: motor.name.clone(),
                is_linear: motor.transmission.is_linear_motor,
                ratio,
                peak_torque: peaks.torque,
                rms_torque,
                max_speed: self.top_speed * ratio,
                mean_speed,
                inertia_ratio,
                margins,
                margin: least.map(|(_, margin)| margin),
                limited_by: least.map(|(limit, _)| limit),
                // Rounding must not fail a motor that runs exactly at its top speed.
                fits: least.map(|(_, margin)| margin >= reserve - 1e-9),
                rated_torque: motor.rated.flat,
                price: motor.price,
            }
        };
        self.motors.iter().zip(&self.peaks).map(report).collect()
    }

    fn rms(&self, motor: &Motor) -> f64 {
        let k = motor.inertia * motor.transmission.ratio();
        let squares = Flow::ALL.map(|flow| {
            let (g, [efforts, both, accelerations]) =
                (motor.transmission.gain(flow), self.moments[flow as usize]);
            g * g * efforts + 2.0 * g * k * both + k * k * accelerations
        });
        (squares.iter().sum::<f64>().max(0.0) / self.steps.max(1.0)).sqrt()
    }
}
