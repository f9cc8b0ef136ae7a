//! A tree of rectangles of points, each with bounds on where it lies and on which way its threads run.

use crate::algebra::{Aabb, Vec3};
use crate::cloth::grid::Link;
use crate::cloth::{Cloth, ClothState};

/// Up to this many points are measured together, and what lies below them only if a search goes there.
const TILE: usize = 32;

/// The points from `from` to before `to`, with the threads and cells that start at them.
#[derive(Clone, Copy)]
pub struct Patch {
    pub from: [usize; 2],
    pub to: [usize; 2],
    node: usize,
}

#[derive(Clone, Copy)]
pub struct Bounds {
    /// At each end of the forecast.
    pub places: [Aabb; 2],
    /// Around the weft's and the warp's vectors, at both ends.
    pub threads: [Aabb; 2],
}

#[derive(Default)]
pub struct Patches {
    /// For each node, its place in `bounds` plus one, or 0.
    known: Vec<u32>,
    pub bounds: Vec<Bounds>,
}

impl Patch {
    pub fn whole(cloth: &Cloth) -> Patch {
        Patch { from: [0, 0], to: cloth.def.points, node: 0 }
    }

    pub fn count(&self) -> usize {
        (self.to[0] - self.from[0]) * (self.to[1] - self.from[1])
    }

    pub fn halves(&self) -> [Patch; 2] {
        let axis = usize::from(self.to[1] - self.from[1] >= self.to[0] - self.from[0]);
        let (mut first, mut second) = (*self, *self);
        first.to[axis] = self.from[axis].midpoint(self.to[axis]);
        second.from[axis] = first.to[axis];
        (first.node, second.node) = (self.node + 1, self.node + 2 * first.count());
        [first, second]
    }

    pub fn adjoins(&self, other: &Patch) -> bool {
        (0..2).all(|axis| self.from[axis] <= other.to[axis] && other.from[axis] <= self.to[axis])
    }
}

impl Patches {
    pub fn forget(&mut self, cloth: &Cloth) {
        self.known.clear();
        self.known.resize(2 * Patch::whole(cloth).count(), 0);
        self.bounds.clear();
    }

    /// Where in `bounds` those of a patch are.
    #[inline(always)]
    pub fn find(&mut self, cloth: &Cloth, state: &ClothState, patch: &Patch) -> usize {
        if self.known[patch.node] == 0 {
            self.measure(cloth, state, patch);
        }
        self.known[patch.node] as usize - 1
    }

    fn measure(&mut self, cloth: &Cloth, state: &ClothState, patch: &Patch) {
        let bounds = if patch.count() > if state.torn > 0 { 1 } else { TILE } {
            let [first, second] = patch.halves().map(|half| self.find(cloth, state, &half));
            self.bounds[first].merged(&self.bounds[second])
        } else if state.torn > 0 && !state.is_whole(cloth, patch.from) {
            Bounds { places: places_of_remnant(cloth, state, patch.from), ..Bounds::of(cloth, state, patch) }
        } else {
            Bounds::of(cloth, state, patch)
        };
        self.bounds.push(bounds);
        self.known[patch.node] = self.bounds.len() as u32;
    }
}

/// What a point has been torn from may be far away.
fn places_of_remnant(cloth: &Cloth, state: &ClothState, point: [usize; 2]) -> [Aabb; 2] {
    let ends = Link::THREADS.map(|link| state.thread_end(cloth, point, link).unwrap_or(point));
    let places = state.layers.forecast.ends.each_ref();
    places
        .map(|field| Aabb::from_points([point, ends[0], ends[1]].map(|end| field.get(cloth.grid.slot(end)))))
}

#[inline(always)]
fn take(bounds: &mut Aabb, point: Vec3) {
    bounds.mins = Vec3::select(point.cmplt(bounds.mins), point, bounds.mins);
    bounds.maxs = Vec3::select(point.cmpgt(bounds.maxs), point, bounds.maxs);
}

#[inline(always)]
pub fn merged(own: &[Aabb; 2], other: &[Aabb; 2]) -> [Aabb; 2] {
    let both = |a: &Aabb, b: &Aabb| {
        Aabb::new(
            Vec3::select(a.mins.cmplt(b.mins), a.mins, b.mins),
            Vec3::select(a.maxs.cmpgt(b.maxs), a.maxs, b.maxs),
        )
    };
    [both(&own[0], &other[0]), both(&own[1], &other[1])]
}

impl Bounds {
    fn of(cloth: &Cloth, state: &ClothState, patch: &Patch) -> Bounds {
        let mut bounds = Bounds { places: [Aabb::new_invalid(); 2], threads: [Aabb::new_invalid(); 2] };
        let last = [0, 1].map(|axis| patch.to[axis].min(cloth.def.points[axis] - 1));
        let mut row = [Vec3::ZERO; TILE + 1];
        for (field, places) in state.layers.forecast.ends.iter().zip(&mut bounds.places) {
            for j in patch.from[1]..=last[1] {
                for (k, i) in (patch.from[0]..last[0] + 1).enumerate() {
                    let point = field.get(cloth.grid.slot([i, j]));
                    take(places, point);
                    if k > 0 {
                        take(&mut bounds.threads[0], point - row[k - 1]);
                    }
                    if j > patch.from[1] {
                        take(&mut bounds.threads[1], point - row[k]);
                    }
                    row[k] = point;
                }
            }
        }
        bounds
    }

    fn merged(&self, other: &Bounds) -> Bounds {
        Bounds { places: merged(&self.places, &other.places), threads: merged(&self.threads, &other.threads) }
    }

    /// Whether one stays more than `reach` to one side of the other. What they move together does not count.
    #[inline]
    pub fn is_clear(places: &[Aabb; 2], others: &[Aabb; 2], reach: f64) -> bool {
        let beyond = |a: &[Aabb; 2], b: &[Aabb; 2]| {
            ((a[0].mins - b[0].maxs).cmpgt(Vec3::splat(reach))
                & (a[1].mins - b[1].maxs).cmpgt(Vec3::splat(reach)))
            .any()
        };
        beyond(places, others) || beyond(others, places)
    }

    /// Whether any two places on it are further apart than `share` of what they are along the weft, or along the
    /// warp, when it lies flat. They are if, in some direction, each thread of one kind gains that much more than
    /// any of the other kind can lose.
    #[inline(always)]
    pub fn is_spread(threads: &[Aabb; 2], cloth: &Cloth, share: f64) -> bool {
        // Twice the middle and the half sides, for a thread of unit length.
        let of = |link: Link| {
            let (vectors, scale) = (&threads[link as usize], 1.0 / cloth.family(link).length);
            match vectors.mins.x <= vectors.maxs.x {
                true => Some(((vectors.maxs + vectors.mins) * scale, (vectors.maxs - vectors.mins) * scale)),
                false => None,
            }
        };
        let gains = |own: Option<(Vec3, Vec3)>, other: Option<(Vec3, Vec3)>| {
            let Some((middle, spread)) = own else { return true };
            let (across, its_spread) = other.unwrap_or_default();
            let direction = middle * (across.length_squared() + 1e-50) - across * middle.dot(across);
            let gain = direction.dot(middle) - direction.abs().dot(spread + its_spread);
            gain > 0.0 && gain * gain > 4.0 * share * share * direction.length_squared()
        };
        let (weft, warp) = (of(Link::Weft), of(Link::Warp));
        gains(weft, warp) && gains(warp, weft)
    }
}
