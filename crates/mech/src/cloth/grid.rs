//! How the points of a cloth lie in memory.
//!
//! They are dealt into four planes by whether `i` and `j` are even. A point's neighbour in any direction is then
//! in another plane, at the same offset for the whole plane. So a quarter of all the links form a batch that
//! shares no point, and a loop over it reads two plain runs of memory. Slots with no point never move.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::lanes::LANES;
use crate::algebra::Vec3;

/// The ways in which a point is linked to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The thread along `i`.
    Weft,
    /// The thread along `j`.
    Warp,
    Diagonal,
    CrossDiagonal,
}

impl Link {
    pub const THREADS: [Link; 2] = [Link::Weft, Link::Warp];
    pub const DIAGONALS: [Link; 2] = [Link::Diagonal, Link::CrossDiagonal];

    pub fn step(self) -> [isize; 2] {
        [[1, 0], [0, 1], [1, 1], [-1, 1]][self as usize]
    }
}

/// A plane, and the slots of the points one link after and before each of its own.
#[derive(Clone, Debug)]
pub struct Batch {
    pub here: Range<usize>,
    pub after: Range<usize>,
    pub before: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub points: [usize; 2],
    /// Slots in a row of a plane.
    row: usize,
    plane: usize,
    /// Spare slots around each plane, which the offsets reach into.
    guard: usize,
    planes: usize,
}

impl Grid {
    pub fn new(points: [usize; 2]) -> Grid {
        let (row, is_rope) = (points[0].div_ceil(2), points[1] == 1);
        Grid {
            points,
            row,
            plane: (row * points[1].div_ceil(2)).next_multiple_of(LANES),
            guard: if is_rope { LANES } else { (row + 1).next_multiple_of(LANES) },
            planes: if is_rope { 2 } else { 4 },
        }
    }

    pub fn is_rope(&self) -> bool {
        self.planes == 2
    }

    pub fn slots(&self) -> usize {
        self.start(self.planes)
    }

    fn start(&self, plane: usize) -> usize {
        self.guard + plane * (self.plane + self.guard)
    }

    #[inline]
    pub fn slot(&self, [i, j]: [usize; 2]) -> usize {
        self.start(i % 2 + 2 * (j % 2)) + j / 2 * self.row + i / 2
    }

    /// Every point, with `i` running fastest.
    pub fn all(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [across, down] = self.points;
        (0..down).flat_map(move |j| (0..across).map(move |i| [i, j]))
    }

    #[inline]
    pub fn neighbour(&self, [i, j]: [usize; 2], link: Link) -> Option<[usize; 2]> {
        let other = [i.checked_add_signed(link.step()[0])?, j.checked_add_signed(link.step()[1])?];
        (other[0] < self.points[0] && other[1] < self.points[1]).then_some(other)
    }

    /// For each plane, the slots of the four corners of the cells that start in it. A rope's are its links' ends.
    pub fn corner_runs(&self) -> impl Iterator<Item = [Range<usize>; 4]> {
        let down = isize::from(!self.is_rope());
        (0..self.planes as isize).map(move |plane| {
            [[0, 0], [1, 0], [0, down], [1, down]].map(|[di, dj]| self.run(plane % 2 + di, plane / 2 + dj))
        })
    }

    /// The slots of every other point in each direction, from `[i, j]` on.
    fn run(&self, i: isize, j: isize) -> Range<usize> {
        let offset = j.div_euclid(2) * self.row as isize + i.div_euclid(2);
        let start = self.start((i.rem_euclid(2) + 2 * j.rem_euclid(2)) as usize).wrapping_add_signed(offset);
        start..start + self.plane
    }

    /// None for a link that a rope lacks.
    pub fn batches(&self, link: Link) -> Vec<Batch> {
        let [di, dj] = link.step();
        let planes = if self.is_rope() && link != Link::Weft { 0 } else { self.planes as isize };
        let batch = |(i, j)| Batch {
            here: self.run(i, j),
            after: self.run(i + di, j + dj),
            before: self.run(i - di, j - dj),
        };
        (0..planes).map(|plane| batch((plane % 2, plane / 2))).collect()
    }
}

/// A vector for each slot, stored axis by axis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field(pub [Vec<f64>; 3]);

impl Field {
    pub fn filled(slots: usize, value: Vec3) -> Field {
        Field(value.to_array().map(|value| vec![value; slots]))
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Vec3 {
        Vec3::new(self.0[0][slot], self.0[1][slot], self.0[2][slot])
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, value: Vec3) {
        (self.0[0][slot], self.0[1][slot], self.0[2][slot]) = value.into();
    }

    #[inline(always)]
    pub fn add(&mut self, slot: usize, value: Vec3) {
        self.set(slot, self.get(slot) + value);
    }

    #[inline(always)]
    pub fn run(&self, slots: &Range<usize>) -> Run<'_> {
        let [x, y, z] = &self.0;
        Run(&x[slots.clone()], &y[slots.clone()], &z[slots.clone()])
    }

    #[inline(always)]
    pub fn run_mut(&mut self, slots: &Range<usize>) -> [&mut [f64]; 3] {
        let [x, y, z] = &mut self.0;
        [&mut x[slots.clone()], &mut y[slots.clone()], &mut z[slots.clone()]]
    }
}

/// Part of a field, to read.
#[derive(Clone, Copy)]
pub struct Run<'a>(&'a [f64], &'a [f64], &'a [f64]);

impl Run<'_> {
    #[inline(always)]
    pub fn skip(self, count: usize) -> Self {
        Run(&self.0[count..], &self.1[count..], &self.2[count..])
    }

    /// Lets the compiler see that a loop to `count` stays inside.
    #[inline(always)]
    pub fn first(self, count: usize) -> Self {
        Run(&self.0[..count], &self.1[..count], &self.2[..count])
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> Vec3 {
        Vec3::new(self.0[index], self.1[index], self.2[index])
    }
}
