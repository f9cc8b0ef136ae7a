//! Everywhere that a piece has been in the last step.

use parry3d_f64::query::Ray;
use parry3d_f64::query::details::intersection_test_support_map_support_map;
use parry3d_f64::query::gjk::{self, VoronoiSimplex};
use parry3d_f64::shape::{Segment, SupportMap};

use crate::algebra::{Pose, Spatial, Vec3, rotation};
use crate::{Form, Piece};

/// In radians. The hull of two poses this far apart misses 0.03% of the radius, at the rim.
const COARSE_TURN: f64 = 0.05;
/// That of two this far apart takes in 0.05% of it too much, near the axis.
const FINE_TURN: f64 = 1e-3;
const MOST_PARTS: f64 = 1024.0;

/// How something came to where it is.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub pose: Pose,
    /// Its motion times the step.
    pub travel: Spatial,
    /// Its centre swung about an axis, as on a hinge, and did not go straight.
    is_pivoted: bool,
    /// Of a ball around it.
    pub radius: f64,
}

/// The hull of a piece in two poses.
#[derive(Clone, Copy)]
pub struct Swept<'a> {
    pub piece: &'a Piece,
    pub pose: Pose,
    pub before: Option<Pose>,
}

impl Passage {
    #[inline]
    pub fn new(form: &Form, pose: Pose, mut travel: Spatial, is_pivoted: bool) -> Passage {
        if !is_pivoted && form.sweep_speed(&pose, &travel) == 0.0 {
            travel.angular = Vec3::ZERO;
        }
        Passage { pose, travel, is_pivoted, radius: form.radius }
    }

    pub(crate) fn straight(pose: Pose, travel: Vec3, radius: f64) -> Passage {
        Passage { pose, travel: Spatial::linear(travel), is_pivoted: false, radius }
    }

    /// As it is seen from the frame that `inward` leads into, which has itself moved by `travel`.
    pub fn seen_from(&self, inward: &Pose, travel: Vec3) -> Passage {
        let travel = (self.travel - Spatial::linear(travel)).rotated(inward.rotation);
        Passage { pose: inward * self.pose, travel, ..*self }
    }

    /// A bound on how far any point of it has strayed from going straight with its centre.
    #[inline]
    pub fn swing(&self) -> f64 {
        let turn = self.travel.angular.length_squared().sqrt().min(2.0);
        turn * (self.radius + if self.is_pivoted { self.travel.linear.length() } else { 0.0 })
    }

    /// The piece as it stood this share of the step ago.
    pub fn at<'a>(&self, piece: &'a Piece, back: f64) -> Swept<'a> {
        if back == 0.0 {
            return Swept { piece, pose: self.pose * piece.pose, before: None };
        }
        let Spatial { angular, linear } = self.travel * -back;
        let (turn, square) = (rotation(angular), angular.length_squared());
        let shift = if self.is_pivoted && square > 1e-10 {
            let to_axis = angular.cross(linear) / square;
            to_axis - turn * to_axis + linear.project_onto(angular)
        } else {
            linear
        };
        let pose = Pose::from_parts(self.pose.translation + shift, turn * self.pose.rotation);
        Swept { piece, pose: pose * piece.pose, before: None }
    }

    /// What `meets` makes of the latest stretch of the way in which it finds anything.
    pub fn find<T>(&self, piece: &Piece, meets: &dyn Fn(&Swept) -> Option<T>) -> Option<T> {
        let parts = (self.travel.angular.length() / COARSE_TURN).ceil().clamp(1.0, MOST_PARTS);
        let fine = (FINE_TURN / self.travel.angular.length()).max(FINE_TURN / COARSE_TURN / MOST_PARTS);
        (0..parts as u32)
            .find_map(|part| self.refine(piece, f64::from(part) / parts, 1.0 / parts, fine, meets))
    }

    fn refine<T>(
        &self,
        piece: &Piece,
        from: f64,
        span: f64,
        fine: f64,
        meets: &dyn Fn(&Swept) -> Option<T>,
    ) -> Option<T> {
        let found = meets(&Swept { before: Some(self.at(piece, from + span).pose), ..self.at(piece, from) })?;
        if span <= fine {
            return Some(found);
        }
        [from, from + 0.5 * span]
            .into_iter()
            .find_map(|from| self.refine(piece, from, 0.5 * span, fine, meets))
    }

    pub(crate) fn crosses(&self, piece: &Piece, [from, to]: [Vec3; 2]) -> bool {
        let line = Segment::new(from, to);
        let meets = |swept: &Swept| {
            intersection_test_support_map_support_map(&Pose::IDENTITY, swept, &line).then_some(())
        };
        self.find(piece, &meets).is_some()
    }
}

impl SupportMap for Swept<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let furthest = |pose: Pose| pose * self.piece.convex.support(pose.rotation.inverse() * direction);
        let now = furthest(self.pose);
        let before = self.before.map(furthest).filter(|before| (before - now).dot(direction) > 0.0);
        before.unwrap_or(now) + direction.normalize_or_zero() * self.piece.border
    }
}

impl Swept<'_> {
    /// Across the unit vector `direction`.
    pub fn width(&self, direction: Vec3) -> f64 {
        (self.local_support_point(direction) - self.local_support_point(-direction)).dot(direction)
    }

    pub(crate) fn cast_ray(&self, ray: &Ray, length: f64) -> Option<f64> {
        gjk::cast_local_ray(self, &mut VoronoiSimplex::new(), ray, length).map(|(distance, _)| distance)
    }
}
