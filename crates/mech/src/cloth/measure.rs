//! Figures for a whole cloth.

use super::grid::{Field, Link};
use super::lanes::{LANES, larger, smaller, widest};
use super::model::{Cloth, Weave};
use crate::algebra::{Aabb, Vec3};

/// The largest relative excess length of a thread.
pub fn stretch(cloth: &Cloth, weave: &Weave, position: &Field) -> f64 {
    let of_link = |link: Link| {
        let family = cloth.family(link);
        let threads = family.batches.iter().flat_map(|batch| batch.here.clone().zip(batch.after.clone()));
        let squares =
            threads.map(|(a, b)| weave[link as usize][a] * position.get(a).distance_squared(position.get(b)));
        squares.fold(0.0, larger).sqrt() / family.length - 1.0
    };
    Link::THREADS.into_iter().fold(0.0, |most, link| larger(of_link(link), most))
}

/// What its links hold as springs, and its bends.
pub fn spring_energy(cloth: &Cloth, weave: &Weave, position: &Field) -> f64 {
    let mut twice = 0.0;
    for (family, present) in cloth.families.iter().zip(weave) {
        for batch in &family.batches {
            for ((before, here), after) in
                batch.before.clone().zip(batch.here.clone()).zip(batch.after.clone())
            {
                let [back, on] = [before, after].map(|slot| position.get(slot) - position.get(here));
                let excess = present[here] * (on.length() - family.length);
                let compliance = family.compliance[usize::from(excess < 0.0)];
                twice += if compliance > 0.0 { excess * excess / compliance } else { 0.0 };
                twice += present[here] * present[before] * family.bending * (back + on).length_squared();
            }
        }
    }
    0.5 * twice
}

/// One axis is enough, since a link mixes all three.
pub fn is_finite(position: &Field) -> bool {
    widest(
        #[inline(always)]
        || position.0[1].iter().fold(true, |all, y| all & (y.abs() < f64::MAX)),
    )
}

/// The box around the points, and a bound on how far any has moved since `previous`.
pub fn extent(cloth: &Cloth, position: &Field, previous: &Field) -> (Aabb, f64) {
    let is_point = cloth.is_point.as_chunks::<LANES>().0;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let [now, before] = [position, previous].map(|field| field.0[axis].as_chunks::<LANES>().0);
        let (low, high, moved) = widest(
            #[inline(always)]
            || {
                let (mut low, mut high, mut moved) = ([f64::MAX; LANES], [f64::MIN; LANES], [0.0; LANES]);
                for ((now, before), is_point) in now.iter().zip(before).zip(is_point) {
                    for lane in 0..LANES {
                        let aside = (1.0 - is_point[lane]) * f64::MAX;
                        low[lane] = smaller(now[lane] + aside, low[lane]);
                        high[lane] = larger(now[lane] - aside, high[lane]);
                        moved[lane] = larger((now[lane] - before[lane]).abs(), moved[lane]);
                    }
                }
                (low, high, moved)
            },
        );
        [
            low.into_iter().fold(f64::MAX, smaller),
            high.into_iter().fold(f64::MIN, larger),
            moved.into_iter().fold(0.0, larger),
        ]
    });
    let [low, high, moved] = [0, 1, 2].map(|figure| Vec3::new(x[figure], y[figure], z[figure]));
    (Aabb::new(low, high), moved.length())
}
