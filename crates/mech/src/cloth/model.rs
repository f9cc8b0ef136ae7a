//! What is constant about a cloth.

use super::grid::{Batch, Field, Grid, Link};
use super::tethers::Tethers;
use crate::BodyId;
use crate::algebra::{Pose, Vec3};

/// The shear stiffness of an elastic sheet that gives none, as a share of its stiffness in tension.
const SHEAR_SHARE: f64 = 0.1;
/// Pushed together, threads are only as stiff as this wave speed makes them, since real ones buckle.
const BUCKLING_WAVE: f64 = 8.0;
/// A spring is followed closely if one substep takes up no more than this share of its stretch.
const SPRING_SHARE: f64 = 0.5;
/// As a share of the spacing, and in metres at most.
const LEEWAY: f64 = 0.2;
const MOST_LEEWAY: f64 = 0.02;
/// In spacings, for a sheet and a rope. The pairs that a layer is near grow with the square of this.
const THICKEST_LAYER: [f64; 2] = [2.0, 16.0];

/// A sheet, or a rope if it has one point along `j`. Sizes are positive and points lie inside it.
///
/// What is per metre of width for a sheet is for the whole of a rope.
#[derive(Clone, Debug)]
pub struct ClothDef {
    /// Along its own X and Z.
    pub size: [f64; 2],
    pub points: [usize; 2],
    /// Of point `[0, 0]`.
    pub pose: Pose,
    pub velocity: Vec3,
    pub mass: f64,
    /// Further masses on single points.
    pub weights: Vec<([usize; 2], f64)>,
    pub thickness: f64,
    pub friction: f64,
    /// In 1/s.
    pub damping: f64,
    /// Tension for each unit of strain. Without it the threads stretch by no more than `max_stretch`.
    pub stiffness: Option<f64>,
    pub max_stretch: f64,
    /// Shear force for each radian. Without it a sheet that does not stretch does not shear either.
    pub shear: Option<f64>,
    /// Bending moment for each unit of curvature.
    pub bending: f64,
    /// The tension at which a thread tears.
    pub strength: Option<f64>,
    /// Whether the air acts on it.
    pub feels_air: bool,
    pub collides_with_itself: bool,
    /// Whether it keeps account of what it touches.
    pub is_weighed: bool,
    /// As for a collider.
    pub group: Option<u32>,
    /// Points that stay where they are put.
    pub pins: Vec<[usize; 2]>,
    /// Points that a body carries, as they stand at the start.
    pub attached: Vec<([usize; 2], BodyId)>,
}

impl ClothDef {
    pub fn new(size: [f64; 2], points: [usize; 2], mass: f64) -> ClothDef {
        ClothDef {
            size,
            points,
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            mass,
            weights: vec![],
            thickness: 0.004,
            friction: 0.5,
            damping: 0.0,
            stiffness: None,
            max_stretch: 0.01,
            shear: None,
            bending: 0.0,
            strength: None,
            feels_air: false,
            collides_with_itself: true,
            is_weighed: false,
            group: Some(0),
            pins: vec![],
            attached: vec![],
        }
    }

    pub(super) fn meets(&self, group: Option<u32>) -> bool {
        self.group.zip(group).is_none_or(|(own, theirs)| own == theirs)
    }
}

/// All the links of one direction.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub batches: Vec<Batch>,
    pub length: f64,
    /// m/N when pulled and when pushed.
    pub compliance: [f64; 2],
    /// Whether it gives slack, for want of a stiffness of its own.
    pub yields: bool,
    /// N/m on the second difference of three points in a row.
    pub bending: f64,
    /// In N.
    pub strength: f64,
}

/// For each link and slot: 1 if that link leaves the slot's point, else 0.
pub(super) type Weave = [Vec<f64>; 4];

#[derive(Clone, Debug)]
pub struct Cloth {
    pub def: ClothDef,
    pub(super) grid: Grid,
    pub(super) families: [Family; 4],
    pub(super) weave: Weave,
    /// For each slot; 0 for a pin and where there is no point.
    pub(super) inverse_mass: Vec<f64>,
    pub(super) mass: Vec<f64>,
    /// For each slot: 1 if it has a point, else 0.
    pub(super) is_point: Vec<f64>,
    /// For each slot: its `[i, j]`.
    pub(super) point_at: Vec<[u32; 2]>,
    pub(super) tethers: Tethers,
    /// The longest substep that its springs allow.
    pub(super) longest_substep: f64,
    /// Between its nearest two points when it lies flat.
    pub(super) spacing: f64,
    /// Its thickness against other layers, and how much further than that it looks for them.
    pub(super) layer: f64,
    pub(super) leeway: f64,
}

impl Cloth {
    /// A cloth that needs shorter substeps than this is too stiff for its mass and points.
    pub const SHORTEST_SUBSTEP: f64 = 2e-6;

    pub fn new(def: ClothDef) -> Cloth {
        let grid = Grid::new(def.points);
        let point_mass = def.mass / (def.points[0] * def.points[1]) as f64;
        let families = families(&def, &grid, point_mass);
        let blank = vec![0.0; grid.slots()];
        let mut weave = [(); 4].map(|()| blank.clone());
        let (mut masses, mut is_point, mut point_at) = (blank.clone(), blank, vec![[0; 2]; grid.slots()]);
        for point in grid.all() {
            let slot = grid.slot(point);
            (masses[slot], is_point[slot], point_at[slot]) =
                (point_mass, 1.0, point.map(|index| index as u32));
            for link in Link::THREADS.into_iter().chain(Link::DIAGONALS) {
                weave[link as usize][slot] = f64::from(grid.neighbour(point, link).is_some());
            }
        }
        def.weights.iter().for_each(|&(point, mass)| masses[grid.slot(point)] += mass);
        def.pins.iter().for_each(|&point| masses[grid.slot(point)] = 0.0);
        let spacing = families[0].length.min(families[usize::from(!grid.is_rope())].length);
        Cloth {
            spacing,
            layer: def.thickness.min(THICKEST_LAYER[usize::from(grid.is_rope())] * spacing),
            leeway: (LEEWAY * spacing).min(MOST_LEEWAY),
            inverse_mass: masses.iter().map(|&mass| if mass > 0.0 { 1.0 / mass } else { 0.0 }).collect(),
            tethers: Tethers::new(&def, &grid, [families[0].length, families[1].length]),
            longest_substep: longest_substep(&families, point_mass),
            mass: masses,
            def,
            grid,
            families,
            weave,
            is_point,
            point_at,
        }
    }

    pub fn is_too_stiff(&self) -> bool {
        self.longest_substep < Cloth::SHORTEST_SUBSTEP
    }

    /// Those of the points that are not pinned.
    pub(super) fn free_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.mass.len()).filter(|&slot| self.mass[slot] > 0.0)
    }

    pub(super) fn family(&self, link: Link) -> &Family {
        &self.families[link as usize]
    }

    /// Across one cell, or along one link of a rope.
    pub(super) fn cell(&self) -> f64 {
        self.family(Link::Diagonal).length
    }

    /// The slots of the two triangles of the cell with this first corner, or of a rope's link with its end twice.
    pub(super) fn facets(&self, [i, j]: [usize; 2]) -> impl Iterator<Item = [u32; 3]> + use<> {
        let [a, b, c, d] = self.corners([i, j]).map(|slot| slot as u32);
        let is_rope = self.grid.is_rope();
        [[a, b, if is_rope { b } else { c }], [c, b, d]].into_iter().take(if is_rope { 1 } else { 2 })
    }

    /// Their slots, with `i` running fastest. A rope's link has its ends twice.
    pub(super) fn corners(&self, [i, j]: [usize; 2]) -> [usize; 4] {
        let far = if self.grid.is_rope() { j } else { j + 1 };
        [[i, j], [i + 1, j], [i, far], [i + 1, far]].map(|corner| self.grid.slot(corner))
    }

    pub(super) fn at_start(&self) -> Field {
        let mut field = Field::filled(self.grid.slots(), self.def.pose.translation);
        for point in self.grid.all() {
            let [x, z] = [0, 1].map(|axis| {
                self.def.size[axis] * point[axis] as f64 / (self.def.points[axis] - 1).max(1) as f64
            });
            field.set(self.grid.slot(point), self.def.pose * Vec3::new(x, 0.0, z));
        }
        field
    }
}

fn families(def: &ClothDef, grid: &Grid, point_mass: f64) -> [Family; 4] {
    let lengths = [0, 1].map(|axis| def.size[axis] / (def.points[axis] - 1).max(1) as f64);
    let buckling = |square: f64| square / (point_mass * BUCKLING_WAVE * BUCKLING_WAVE);
    let thread = |link: Link| {
        let (length, across) = (lengths[link as usize], 1 - link as usize);
        // The threads of one direction share the width equally.
        let width = if grid.is_rope() { 1.0 } else { def.size[across] / def.points[across] as f64 };
        let pulled = def.stiffness.map_or(0.0, |stiffness| length / (stiffness * width));
        let pushed = buckling(length * length);
        Family {
            batches: grid.batches(link),
            length,
            compliance: [pulled, pushed.max(pulled)],
            yields: def.stiffness.is_none() && length > 0.0,
            bending: if length > 0.0 { def.bending * width / (length * length * length) } else { 0.0 },
            strength: def.strength.map_or(f64::INFINITY, |strength| strength * width),
        }
    };
    let diagonal = |link: Link| {
        // Sheared by γ, a cell stores G A γ²/2, and each of its two diagonals changes by γ A / d.
        let (area, square) = (lengths[0] * lengths[1], lengths[0] * lengths[0] + lengths[1] * lengths[1]);
        let shear = def.shear.or(def.stiffness.map(|stiffness| SHEAR_SHARE * stiffness));
        let batches = if shear == Some(0.0) { vec![] } else { grid.batches(link) };
        // Otherwise it cannot stretch on the bias either, but wrinkles finer than a cell let it shrink freely.
        let compliance =
            shear.map_or([0.0, buckling(square) * 4.0], |shear| [2.0 * area / (shear * square); 2]);
        let yields = shear.is_none() && !batches.is_empty();
        Family { batches, length: square.sqrt(), compliance, yields, bending: 0.0, strength: f64::INFINITY }
    };
    [thread(Link::Weft), thread(Link::Warp), diagonal(Link::Diagonal), diagonal(Link::CrossDiagonal)]
}

fn longest_substep(families: &[Family; 4], point_mass: f64) -> f64 {
    let springs = families.iter().filter(|family| !family.yields && !family.batches.is_empty());
    let for_springs = springs.map(|family| SPRING_SHARE * family.compliance[0] * point_mass / 2.0);
    // A zigzag has ω² = 16 k/m, and Verlet is stable below ω h = 2. This keeps it at 1.
    let for_bending = point_mass / (16.0 * (families[0].bending + families[1].bending));
    for_springs.fold(for_bending, f64::min).sqrt()
}
