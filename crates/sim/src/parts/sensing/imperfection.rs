//! Noise and lag, which any sensor may be given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use twinstep_base::{Random, Time, math};

use crate::electronics::Site;
use crate::scene::{Duration, NonNegative, Quantity};

/// With `Q` as the quantity that the sensor reads.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(bound = "Q: Quantity + Deserialize<'de>")]
#[schemars(inline, bound = "Q: JsonSchema")]
pub(crate) struct ImperfectionSpec<Q> {
    /// The standard deviation of the noise on each reading, drawn from the scene's `seed`. Default: none.
    noise: Option<NonNegative<Q>>,
    /// The time constant with which the reading follows. Default: none.
    lag: Option<Duration>,
}

pub(crate) struct Imperfection {
    noise: f64,
    lag: Time,
    random: Random,
}

/// `N` values as a sensor reports them.
#[derive(Serialize, Deserialize)]
#[serde(bound(serialize = "[f64; N]: Serialize", deserialize = "[f64; N]: Deserialize<'de>"))]
pub(crate) struct Readings<const N: usize> {
    pub values: [f64; N],
    lagging: [f64; N],
    taken: Time,
    random: Random,
}

impl Imperfection {
    pub fn new<Q: Quantity>(spec: ImperfectionSpec<Q>, site: &Site) -> Imperfection {
        Imperfection {
            noise: spec.noise.map_or(0.0, Quantity::si),
            lag: spec.lag.map_or(Time::ZERO, |lag| lag.0),
            random: site.random(),
        }
    }

    /// For the second sensor in one part, whose noise is not to mirror the first's.
    pub fn on_stream(self, name: &str, site: &Site) -> Imperfection {
        Imperfection { random: Random::new(site.loader.seed, &format!("{}.{name}", site.id())), ..self }
    }

    pub fn start<const N: usize>(&self) -> Readings<N> {
        Readings { values: [0.0; N], lagging: [0.0; N], taken: Time::ZERO, random: self.random.clone() }
    }

    /// A sensor starts out settled.
    pub fn take<const N: usize>(&self, readings: &mut Readings<N>, truths: [f64; N], now: Time) -> [f64; N] {
        let elapsed = now - std::mem::replace(&mut readings.taken, now);
        let is_prompt = self.lag == Time::ZERO || now == Time::ZERO;
        let kept = if is_prompt { 0.0 } else { math::exp(-elapsed.seconds() / self.lag.seconds()) };
        for ((value, lagging), truth) in readings.values.iter_mut().zip(&mut readings.lagging).zip(truths) {
            *lagging = truth + kept * (*lagging - truth);
            *value = *lagging + if self.noise > 0.0 { self.noise * readings.random.normal() } else { 0.0 };
        }
        readings.values
    }
}
