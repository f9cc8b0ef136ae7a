//! Distance constraints between neighbours, a batch at a time.
//!
//! Two points whose link is too long by `e`, with inverse masses that add to `W`, are drawn together by
//! `λ = e / max(W, W/2 + compliance/h²)`, each in proportion to its inverse mass. The tension is `λ/h²`.
//! With no compliance this is Jakobsen's projection. The half makes a spring's mean stretch exact, although some
//! links are measured before their turn and some after.
//!
//! A projection is still a spring, of stiffness `1/(W h²)`, and would throw back whatever it stops. So a link with
//! no stiffness of its own lets most of any stretch go as slack, which it takes up again slowly.

use super::grid::{Batch, Field, Link};
use super::lanes::{larger, widest};
use super::model::{Cloth, Family, Weave};

/// Keeps a link between two pins, or two points in one place, from dividing by zero.
const TINY: f64 = 1e-100;
/// The share of a stretch that becomes slack. A blow comes back with the root of the rest of its speed.
const YIELD: f64 = 0.8;
/// Seconds in which slack is taken up.
const RECOVERY: f64 = 0.2;

/// For each link and slot, in metres. Empty for links that are plain springs.
pub type Slack = [Vec<f64>; 4];

#[derive(Clone, Copy)]
struct Spring {
    length: f64,
    /// Compliance over h², pulled and pushed.
    give: [f64; 2],
    /// The share of its slack that it keeps.
    kept: f64,
}

impl Spring {
    fn of(family: &Family, h: f64) -> Spring {
        let give = family.compliance.map(|compliance| compliance / (h * h));
        Spring { length: family.length, give, kept: 1.0 - h / RECOVERY }
    }

    #[inline(always)]
    fn yielding(self, excess: f64, mobility: f64) -> f64 {
        larger(mobility, 0.5 * mobility + if excess > 0.0 { self.give[0] } else { self.give[1] })
    }
}

/// One pass over the links.
pub struct Sweep<'a> {
    pub cloth: &'a Cloth,
    pub weave: &'a Weave,
    pub slack: &'a mut Slack,
    pub h: f64,
    /// Gets the threads that are loaded past their strength.
    pub overloaded: Option<&'a mut Vec<(usize, Link)>>,
}

impl Sweep<'_> {
    /// Gives the largest stretch that the tensions of the links that yield would come to.
    pub fn relax(&mut self, position: &mut Field, links: [Link; 2]) -> f64 {
        let (cloth, weave, h, mut most) = (self.cloth, self.weave, self.h, 0.0);
        for link in links {
            let (family, present, slack) =
                (cloth.family(link), &weave[link as usize], &mut self.slack[link as usize]);
            let spring = Spring::of(family, h);
            for batch in &family.batches {
                if let Some(overloaded) = &mut self.overloaded {
                    let is_overloaded = |&(a, b): &(usize, usize)| {
                        let excess = present[a] * (position.get(a).distance(position.get(b)) - spring.length);
                        let taut = excess - slack.get(a).map_or(0.0, |&slack| larger(slack, YIELD * excess));
                        let yielding = spring.yielding(excess, cloth.inverse_mass[a] + cloth.inverse_mass[b]);
                        taut > family.strength * h * h * yielding + 1e-12
                    };
                    overloaded.extend(
                        batch
                            .here
                            .clone()
                            .zip(batch.after.clone())
                            .filter(is_overloaded)
                            .map(|(a, _)| (a, link)),
                    );
                }
                let excess = match slack.is_empty() {
                    true => relax::<false>(cloth, present, position, slack, batch, spring),
                    false => relax::<true>(cloth, present, position, slack, batch, spring),
                };
                most = larger(excess / spring.length, most);
            }
        }
        most / (1.0 - YIELD)
    }
}

/// A shorter substep makes links stiffer. This gives them the slack that keeps their tensions as they were, where
/// a jump would throw what they bear. `ratio` is the new substep over the old.
pub fn ease(cloth: &Cloth, weave: &Weave, position: &Field, slack: &mut Slack, ratio: f64) {
    for ((family, present), slack) in
        cloth.families.iter().zip(weave).zip(slack).filter(|((family, _), _)| family.yields)
    {
        for (a, b) in family.batches.iter().flat_map(|batch| batch.here.clone().zip(batch.after.clone())) {
            let taut = position.get(a).distance(position.get(b)) - family.length - slack[a];
            slack[a] += present[a] * (1.0 - ratio * ratio) * taut.max(0.0);
        }
    }
}

/// Relaxes the threads once as if they were rigid.
pub fn straighten(cloth: &Cloth, weave: &Weave, position: &mut Field) {
    for link in Link::THREADS {
        let (family, present) = (cloth.family(link), &weave[link as usize]);
        for batch in &family.batches {
            relax::<false>(cloth, present, position, &mut [], batch, Spring::of(family, f64::INFINITY));
        }
    }
}

/// Gives the most that a link was too long by, beyond its slack.
fn relax<const YIELDS: bool>(
    cloth: &Cloth,
    present: &[f64],
    position: &mut Field,
    slack: &mut [f64],
    batch: &Batch,
    spring: Spring,
) -> f64 {
    let [[xa, xb], [ya, yb], [za, zb]] = position.0.each_mut().map(|axis| {
        axis.get_disjoint_mut([batch.here.clone(), batch.after.clone()]).expect("planes have guards")
    });
    let (wa, wb) = (&cloth.inverse_mass[batch.here.clone()], &cloth.inverse_mass[batch.after.clone()]);
    let (present, slack) =
        (&present[batch.here.clone()], if YIELDS { &mut slack[batch.here.clone()] } else { slack });
    let most = widest(
        #[inline(always)]
        || relax_batch::<YIELDS>(xa, ya, za, xb, yb, zb, slack, [wa, wb, present], spring),
    );
    f64::from_bits(most as u64)
}

/// The bits of the result are compared as an integer, for which the compiler may reorder a maximum.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "only as arguments are the slices known not to overlap")]
fn relax_batch<const YIELDS: bool>(
    xa: &mut [f64],
    ya: &mut [f64],
    za: &mut [f64],
    xb: &mut [f64],
    yb: &mut [f64],
    zb: &mut [f64],
    slack: &mut [f64],
    [wa, wb, present]: [&[f64]; 3],
    spring: Spring,
) -> i64 {
    let n = xa.len();
    let (ya, za, xb, yb, zb) = (&mut ya[..n], &mut za[..n], &mut xb[..n], &mut yb[..n], &mut zb[..n]);
    let (wa, wb, present, slack) =
        (&wa[..n], &wb[..n], &present[..n], &mut slack[..if YIELDS { n } else { 0 }]);
    let mut most = 0;
    for k in 0..n {
        let (dx, dy, dz) = (xb[k] - xa[k], yb[k] - ya[k], zb[k] - za[k]);
        let distance = (dx * dx + dy * dy + dz * dz).sqrt();
        let mut excess = present[k] * (distance - spring.length);
        if YIELDS {
            // The floor keeps slack that dies away from becoming a subnormal number, which is slow.
            slack[k] = larger(larger(slack[k] * spring.kept, TINY), YIELD * excess);
            excess = if excess > 0.0 { larger(excess - slack[k], 0.0) } else { excess };
            most = most.max(if wa[k] + wb[k] > 0.0 { excess.to_bits() as i64 } else { 0 });
        }
        let scale = excess / (distance * spring.yielding(excess, wa[k] + wb[k]) + TINY);
        let (a, b) = (scale * wa[k], scale * wb[k]);
        (xa[k], ya[k], za[k]) = (xa[k] + a * dx, ya[k] + a * dy, za[k] + a * dz);
        (xb[k], yb[k], zb[k]) = (xb[k] - b * dx, yb[k] - b * dy, zb[k] - b * dz);
    }
    most
}

/// Removes a thread, with the diagonals of the cells beside it.
pub fn cut(cloth: &Cloth, weave: &mut Weave, slot: usize, link: Link) {
    let (grid, [i, j]) = (&cloth.grid, cloth.point_at[slot].map(|index| index as usize));
    weave[link as usize][slot] = 0.0;
    let other_side =
        if link == Link::Weft { j.checked_sub(1).map(|j| [i, j]) } else { i.checked_sub(1).map(|i| [i, j]) };
    for [i, j] in
        other_side.into_iter().chain([[i, j]]).filter(|&cell| grid.neighbour(cell, Link::Diagonal).is_some())
    {
        weave[Link::Diagonal as usize][grid.slot([i, j])] = 0.0;
        weave[Link::CrossDiagonal as usize][grid.slot([i + 1, j])] = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use twinstep_base::Random;

    use super::*;

    #[test]
    fn wide_vectors_give_the_same_bits_as_one_link_at_a_time() {
        const LINKS: usize = 203;
        let mut random = Random::new(1, "lanes");
        let mut wide: [Vec<f64>; 10] =
            std::array::from_fn(|_| (0..LINKS).map(|_| random.uniform()).collect());
        let mut single = wide.clone();
        let spring = Spring { length: 0.6, give: [0.0, 3.0], kept: 0.99 };
        let [xa, ya, za, xb, yb, zb, slack, wa, wb, present] = &mut wide;
        let most = widest(
            #[inline(always)]
            || relax_batch::<true>(xa, ya, za, xb, yb, zb, slack, [wa, wb, present], spring),
        );
        let one = |k: usize| {
            let [xa, ya, za, xb, yb, zb, slack, wa, wb, present] =
                single.each_mut().map(|run| &mut run[k..=k]);
            relax_batch::<true>(xa, ya, za, xb, yb, zb, slack, [wa, wb, present], spring)
        };
        assert_eq!((0..LINKS).map(one).max(), Some(most));
        assert_eq!(wide, single);
    }
}
