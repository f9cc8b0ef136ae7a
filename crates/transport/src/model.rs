//! The belts of a line, and how they meet.

use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::{Pose, Vec3};
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use crate::block::Block;
use crate::junction::{self, Exit, Inlet, Neighbour};
use crate::path::Path;

/// A curve is covered by boxes that each span this angle.
const COVER_ANGLE: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Belt {
    pub path: Path,
    pub width: f64,
}

impl Belt {
    /// Boxes over its surface, from `low` to `high` above it, that go on for `beyond` past each end.
    pub(crate) fn cover(&self, [low, high]: [f64; 2], beyond: f64) -> Vec<Block> {
        let on_curve =
            (self.path.curvature != 0.0).then(|| self.path.stations(0.0, self.path.length, COVER_ANGLE));
        let stations =
            [vec![-beyond], on_curve.unwrap_or_default(), vec![self.path.length + beyond]].concat();
        let stretch = 1.0 + 0.5 * self.width * self.path.curvature.abs();
        let piece = |ends: &[f64]| Block {
            pose: self.path.frame(0.5 * (ends[0] + ends[1]))
                * Pose::translation(0.0, 0.5 * (low + high), 0.0),
            half: 0.5 * Vec3::new((ends[1] - ends[0]) * stretch, high - low, self.width),
        };
        stations.windows(2).map(piece).collect()
    }

    /// Whether a place in its coordinates is over or under its surface.
    pub(crate) fn spans(&self, place: Vec3, slack: f64) -> bool {
        (-slack..=self.path.length + slack).contains(&place.x) && place.z.abs() <= 0.5 * self.width + slack
    }
}

/// A belt with all that it connects to. Of two values, the first is for its start and the second for its end.
pub(crate) struct Track {
    pub belt: Belt,
    pub exits: [Exit; 2],
    /// The belts in line with it, as far as a part on it can reach, from the nearest.
    pub chain: [Vec<Neighbour>; 2],
    /// The belts that feed it from the side.
    pub inlets: Vec<Inlet>,
    /// The belts whose parts may have to change pace when its own do.
    pub dependants: Vec<u32>,
    /// The room that its parts may pass through.
    pub corridor: Vec<Block>,
}

/// The constant part of a line.
pub struct Model {
    /// Seconds that one call of [`crate::step`] advances.
    pub(crate) step: f64,
    /// No part reaches further from its centre.
    pub(crate) radius: f64,
    pub(crate) tracks: Vec<Track>,
    /// Each belt comes after the one that it feeds, except where a loop closes.
    pub(crate) order: Vec<u32>,
    /// Over the corridors.
    tree: Bvh,
}

impl Model {
    /// `radius` is half the diagonal of the largest part.
    pub fn new(belts: &[Belt], radius: f64, step: f64) -> Model {
        let mut model = Model { step, radius, tracks: vec![], order: vec![], tree: Bvh::new() };
        let track = |&belt: &Belt| Track {
            belt,
            exits: [Exit::Stop; 2],
            chain: Default::default(),
            inlets: vec![],
            dependants: vec![],
            corridor: vec![],
        };
        model.tracks = belts.iter().map(track).collect();
        model.lay_corridors();
        junction::connect(&mut model);
        model.lay_corridors();
        model.order = junction::downstream_first(&model.tracks);
        model
    }

    fn lay_corridors(&mut self) {
        let mut bounds = vec![];
        for track in &mut self.tracks {
            let overrun = track.exits[0].overrun().max(track.exits[1].overrun());
            track.corridor = track.belt.cover([0.0, 2.0 * self.radius], overrun + self.radius);
            let all =
                track.corridor.iter().fold(Aabb::new_invalid(), |all, piece| all.merged(&piece.bounds()));
            bounds.push(all.loosened(self.radius));
        }
        self.tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
    }

    /// The belts whose parts may touch `region`, in order.
    pub(crate) fn belts_near(&self, region: &Aabb) -> Vec<u32> {
        let mut belts: Vec<u32> = self.tree.intersect_aabb(region).collect();
        belts.sort_unstable();
        belts
    }

    #[inline]
    pub(crate) fn track(&self, belt: u32) -> &Track {
        &self.tracks[belt as usize]
    }

    /// Whether a part at the end of this belt has another to go on to.
    pub fn leads_on(&self, belt: usize) -> bool {
        !matches!(self.tracks[belt].exits[1], Exit::Stop)
    }
}
