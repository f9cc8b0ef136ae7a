//! No point may be further from a pin than it is when the cloth lies flat (Kim, Chentanez and Müller).
//!
//! A thread passes a load on by one point a substep. A tether takes it straight to the pin, so a cloth that
//! hangs needs few substeps however many points it has.

use super::grid::{Field, Grid};
use super::lanes::{larger, length, smaller, widest};
use super::model::ClothDef;
use crate::algebra::Vec3;

/// With more pins than this, each point is tied only to the nearest.
const FEW_PINS: usize = 4;
/// In m/s², on a cloth that bears nothing.
const STRENGTH: f64 = 1000.0;

#[derive(Clone, Debug)]
pub enum Tethers {
    /// For each pin, the length of each slot's tether.
    ToEach(Vec<Vec<f64>>),
    /// For each slot, a pin and a length.
    ToNearest(Vec<u32>, Vec<f64>),
}

impl Tethers {
    /// A cloth that is meant to stretch, shear or tear has none.
    pub fn new(def: &ClothDef, grid: &Grid, spacing: [f64; 2]) -> Tethers {
        if def.stiffness.is_some() || def.shear.is_some() || def.strength.is_some() {
            return Tethers::ToEach(vec![]);
        }
        let distance = |a: [usize; 2], b: [usize; 2]| {
            let [x, z] = [0, 1].map(|axis| a[axis].abs_diff(b[axis]) as f64 * spacing[axis]);
            (x * x + z * z).sqrt()
        };
        let lengths = |pin_of: &dyn Fn(usize) -> [usize; 2]| {
            let mut lengths = vec![f64::MAX; grid.slots()];
            grid.all()
                .for_each(|point| lengths[grid.slot(point)] = distance(point, pin_of(grid.slot(point))));
            def.pins.iter().for_each(|&pin| lengths[grid.slot(pin)] = f64::MAX);
            lengths
        };
        if def.pins.len() <= FEW_PINS {
            return Tethers::ToEach(def.pins.iter().map(|&pin| lengths(&|_| pin)).collect());
        }
        // Each point takes over a neighbour's pin if that is nearer, in a sweep each way.
        let mut nearest = vec![0; grid.slots()];
        (0..).zip(&def.pins).for_each(|(index, &pin)| nearest[grid.slot(pin)] = index);
        let points: Vec<_> = grid.all().collect();
        for &[i, j] in points.iter().chain(points.iter().rev()) {
            let around = [[i.wrapping_sub(1), j], [i + 1, j], [i, j.wrapping_sub(1)], [i, j + 1]];
            for other in around.into_iter().filter(|&[i, j]| i < grid.points[0] && j < grid.points[1]) {
                let [own, theirs] = [[i, j], other].map(|point| nearest[grid.slot(point)]);
                if distance([i, j], def.pins[theirs as usize]) < distance([i, j], def.pins[own as usize]) {
                    nearest[grid.slot([i, j])] = theirs;
                }
            }
        }
        let lengths = lengths(&|slot| def.pins[nearest[slot] as usize]);
        Tethers::ToNearest(nearest, lengths)
    }

    /// `pins` are where the pins are now. No tether moves its point by more than `most`.
    pub fn pull(&self, position: &mut Field, pins: &[Vec3], most: f64) {
        let [x, y, z] = &mut position.0;
        match self {
            Tethers::ToEach(lengths) => {
                for (lengths, &pin) in lengths.iter().zip(pins) {
                    widest(
                        #[inline(always)]
                        || pull_all(x, y, z, lengths, most, move |_| pin),
                    );
                }
            }
            Tethers::ToNearest(nearest, lengths) => {
                let (nearest, Some(last)) = (&nearest[..lengths.len()], pins.len().checked_sub(1)) else {
                    return;
                };
                let pin = move |slot: usize| pins[(nearest[slot] as usize).min(last)];
                widest(
                    #[inline(always)]
                    || pull_all(x, y, z, lengths, most, pin),
                );
            }
        }
    }
}

/// How hard a tether may pull, in m/s², on a cloth of this mass that bears `burden` newtons. Tethers would throw
/// back a weight that lands on the cloth, so they leave it to the threads.
pub fn strength(mass: f64, burden: f64) -> f64 {
    STRENGTH * mass / (mass + burden)
}

#[inline(always)]
fn pull_all(
    x: &mut [f64],
    y: &mut [f64],
    z: &mut [f64],
    lengths: &[f64],
    most: f64,
    pin: impl Fn(usize) -> Vec3,
) {
    let n = lengths.len();
    let (x, y, z) = (&mut x[..n], &mut y[..n], &mut z[..n]);
    for k in 0..n {
        let point = Vec3::new(x[k], y[k], z[k]);
        let out = point - pin(k);
        let distance = length(out);
        let share = smaller(larger(distance - lengths[k], 0.0), most) / (distance + 1e-100);
        (x[k], y[k], z[k]) = (point - out * share).into();
    }
}
