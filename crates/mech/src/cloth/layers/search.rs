//! The pairs of features that come within the thickness and the leeway of each other during the forecast.

use super::nearest::{Corners, Pair};
use super::patches::{Bounds, Patch, Patches, merged};
use crate::algebra::Aabb;
use crate::cloth::grid::Link;
use crate::cloth::{Cloth, ClothState};

/// Two parts of one cloth do not collide if, when it lies flat, they are within this many times the reach.
const KIN: f64 = 2.0;
/// A cloth that some absurd load has drawn out to this many times its size has every cell near every other.
const WRECKED: f64 = 10.0;
/// A search gives up at this many, which take about a gigabyte.
pub const MOST_PAIRS: usize = 16_000_000;

pub struct Search<'a> {
    pub cloths: &'a [Cloth],
    pub states: &'a [ClothState],
    pub patches: &'a mut [Patches],
    /// Each with the cloth of its probe.
    pub found: &'a mut Vec<(u32, Pair)>,
}

/// A patch of one of the cloths.
#[derive(Clone, Copy)]
struct Side {
    cloth: usize,
    patch: Patch,
    bounds: usize,
}

/// The first and the last `[i, j]` of a point, a thread or a cell.
type Span = [[usize; 2]; 2];

impl Search<'_> {
    pub fn around(&mut self, cloth: usize, company: &[u32]) {
        let own = self.side(cloth, Patch::whole(&self.cloths[cloth]));
        let (def, state) = (&self.cloths[cloth].def, &self.states[cloth]);
        let has_shape =
            state.torn > 0 || state.bounds().extents().max_element() < WRECKED * (def.size[0] + def.size[1]);
        if def.collides_with_itself && has_shape {
            self.within(&own);
        }
        for other in company.iter().map(|&other| other as usize) {
            let other = self.side(other, Patch::whole(&self.cloths[other]));
            self.between(&own, &other);
        }
    }

    #[inline]
    fn side(&mut self, cloth: usize, patch: Patch) -> Side {
        Side {
            cloth,
            patch,
            bounds: self.patches[cloth].find(&self.cloths[cloth], &self.states[cloth], &patch),
        }
    }

    #[inline(always)]
    fn bounds(&self, side: &Side) -> &Bounds {
        &self.patches[side.cloth].bounds[side.bounds]
    }

    fn reach(&self, a: usize, b: usize) -> f64 {
        let [a, b] = [&self.cloths[a], &self.cloths[b]];
        0.5 * (a.layer + a.leeway + b.layer + b.leeway)
    }

    /// Whether so much of a cloth is too nearly flat to meet itself.
    fn is_spread(&self, cloth: usize, threads: &[Aabb; 2]) -> bool {
        let share = (self.reach(cloth, cloth) / self.cloths[cloth].spacing).min(1.0 / KIN);
        Bounds::is_spread(threads, &self.cloths[cloth], share)
    }

    fn within(&mut self, side: &Side) {
        if side.patch.count() > 1 && !self.is_spread(side.cloth, &self.bounds(side).threads) {
            let [first, second] = side.patch.halves().map(|half| self.side(side.cloth, half));
            self.within(&first);
            self.within(&second);
            self.between(&second, &first);
        }
    }

    fn between(&mut self, a: &Side, b: &Side) {
        if self.found.len() > MOST_PAIRS
            || Bounds::is_clear(&self.bounds(a).places, &self.bounds(b).places, self.reach(a.cloth, b.cloth))
            || a.cloth == b.cloth
                && a.patch.adjoins(&b.patch)
                && self.is_spread(a.cloth, &merged(&self.bounds(a).threads, &self.bounds(b).threads))
        {
            return;
        }
        let size = |side: &Side| match side.patch.count() {
            1 => -1.0,
            _ => self.bounds(side).places[0].extents().element_sum(),
        };
        if a.patch.count() == 1 && b.patch.count() == 1 {
            self.point_and_cell(a, b);
            self.point_and_cell(b, a);
            // Whichever way it was reached, a pair of threads must be the same pair from one search to the next.
            if (a.cloth, a.patch.from) > (b.cloth, b.patch.from) {
                self.threads(a, b)
            } else {
                self.threads(b, a)
            }
        } else {
            let (kept, split) = if b.patch.count() == 1 || size(a) > size(b) { (b, a) } else { (a, b) };
            for half in split.patch.halves() {
                let half = self.side(split.cloth, half);
                self.between(kept, &half);
            }
        }
    }

    fn point_and_cell(&mut self, own: &Side, other: &Side) {
        let (point, [i, j], cloth) = (own.patch.from, other.patch.from, &self.cloths[other.cloth]);
        let far = if cloth.grid.is_rope() { j } else { j + 1 };
        if !self.states[other.cloth].is_whole(cloth, [i, j])
            || self.are_kin(own, other, [point; 2], [[i, j], [i + 1, far]])
        {
            return;
        }
        let slot = self.cloths[own.cloth].grid.slot(point);
        let ends = self.states[own.cloth].layers.forecast.ends.each_ref();
        let places = ends.map(|field| Aabb::new(field.get(slot), field.get(slot)));
        if !Bounds::is_clear(&places, &self.bounds(other).places, self.reach(own.cloth, other.cloth)) {
            for target in cloth.facets([i, j]) {
                self.consider(own.cloth, Pair { probe: [slot as u32; 2], other: other.cloth as u32, target });
            }
        }
    }

    fn threads(&mut self, own: &Side, other: &Side) {
        for link in Link::THREADS {
            let Some((span, probe)) = self.thread(own, link) else { continue };
            for its_link in Link::THREADS {
                if let Some((its_span, [a, b])) = self.thread(other, its_link)
                    && !self.are_kin(own, other, span, its_span)
                {
                    self.consider(own.cloth, Pair { probe, other: other.cloth as u32, target: [a, b, b] });
                }
            }
        }
    }

    /// With the slots of its ends.
    #[inline(always)]
    fn thread(&self, side: &Side, link: Link) -> Option<(Span, [u32; 2])> {
        let (cloth, start) = (&self.cloths[side.cloth], side.patch.from);
        let end = self.states[side.cloth].thread_end(cloth, start, link)?;
        Some(([start, end], [cloth.grid.slot(start) as u32, cloth.grid.slot(end) as u32]))
    }

    #[inline(always)]
    fn are_kin(&self, own: &Side, other: &Side, a: Span, b: Span) -> bool {
        own.cloth == other.cloth
            && Link::THREADS.into_iter().enumerate().all(|(axis, link)| {
                let gap = a[0][axis].saturating_sub(b[1][axis]).max(b[0][axis].saturating_sub(a[1][axis]));
                gap as f64 * self.cloths[own.cloth].family(link).length
                    < KIN * self.reach(own.cloth, own.cloth)
            })
    }

    /// They stay apart if one plane parts them at both ends of the forecast.
    fn consider(&mut self, own: usize, pair: Pair) {
        let [ends, its_ends] =
            [own, pair.other as usize].map(|cloth| &self.states[cloth].layers.forecast.ends);
        let (nearest, reach) =
            (pair.nearest(&pair.corners(&ends[0], &its_ends[0])), self.reach(own, pair.other as usize));
        let stays_clear = || {
            let (Corners(probe, target), least) =
                (pair.corners(&ends[1], &its_ends[1]), reach * nearest.distance);
            probe.iter().all(|&from| target.iter().all(|&to| (from - to).dot(nearest.apart) > least))
        };
        if nearest.distance <= reach || !stays_clear() {
            self.found.push((own as u32, pair));
        }
    }
}
