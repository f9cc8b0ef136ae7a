//! The centre line of a belt.

use parry3d_f64::math::{Mat3, Pose, Rot3 as Quat, Vec3};
use twinstep_base::math;

/// Shorter than this, a line has no direction.
const SHORTEST: f64 = 1e-4;
/// The ends of an arc may differ by this much in height and in radius, as rounded coordinates do.
const SLACK: f64 = 1e-3;

/// A straight line or a level arc. Its own coordinates are: along it, above it, and to its right.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    start: Pose,
    start_axes: Mat3,
    pub length: f64,
    /// One over the radius; positive to the left, which is about +Y.
    pub curvature: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathError {
    NoLength,
    Vertical,
    /// The distances of the two ends from the centre.
    UnequalRadii(f64, f64),
    /// Neither arc is the shorter.
    HalfCircle,
    SlopingArc,
}

impl Path {
    fn new(from: Vec3, forward: Vec3, length: f64, curvature: f64) -> Path {
        let right = forward.cross(Vec3::Y).normalize();
        let start_axes = Mat3::from_cols(forward, right.cross(forward), right);
        Path { start: Pose::from_parts(from, Quat::from_mat3(&start_axes)), start_axes, length, curvature }
    }

    pub fn straight(from: Vec3, to: Vec3) -> Result<Path, PathError> {
        let length = from.distance(to);
        if length < SHORTEST {
            return Err(PathError::NoLength);
        }
        if (to - from).with_y(0.0).length() < SHORTEST {
            return Err(PathError::Vertical);
        }
        Ok(Path::new(from, (to - from) / length, length, 0.0))
    }

    /// The shorter arc about the vertical through `centre`.
    pub fn arc(from: Vec3, to: Vec3, centre: Vec3) -> Result<Path, PathError> {
        let [first, last] = [from, to].map(|end| (end - centre).with_y(0.0));
        let radius = first.length();
        let sine = first.cross(last).y;
        if from.distance(to) < SHORTEST {
            return Err(PathError::NoLength);
        }
        if (from.y - to.y).abs() > SLACK {
            return Err(PathError::SlopingArc);
        }
        if (radius - last.length()).abs() > SLACK * radius.max(1.0) {
            return Err(PathError::UnequalRadii(radius, last.length()));
        }
        if sine.abs() <= SHORTEST * radius {
            return Err(if first.dot(last) < 0.0 { PathError::HalfCircle } else { PathError::NoLength });
        }
        let forward = Vec3::Y.cross(first) * (sine.signum() / radius);
        let length = math::atan2(sine.abs(), first.dot(last)) * radius;
        Ok(Path::new(from, forward, length, sine.signum() / radius))
    }

    /// The frame at a distance from the start, with X forward and Y up. Past its ends a path runs straight on.
    #[inline]
    pub fn frame(&self, along: f64) -> Pose {
        if self.curvature == 0.0 {
            return Pose::from_parts(
                self.start.translation + self.start_axes.x_axis * along,
                self.start.rotation,
            );
        }
        let on_arc = along.clamp(0.0, self.length);
        let (sine, cosine) = math::sin_cos(0.5 * on_arc * self.curvature);
        let turn = Quat::from_xyzw(0.0, sine, 0.0, cosine);
        let chord = Vec3::new(cosine, 0.0, -sine) * (2.0 * sine / self.curvature);
        self.start * Pose::from_parts(chord + turn * Vec3::new(along - on_arc, 0.0, 0.0), turn)
    }

    /// The same frame, and its axes.
    #[inline]
    pub(crate) fn axes(&self, along: f64) -> (Vec3, Quat, Mat3) {
        let frame = self.frame(along);
        let axes = if self.curvature == 0.0 { self.start_axes } else { Mat3::from_quat(frame.rotation) };
        (frame.translation, frame.rotation, axes)
    }

    /// The point of the world at these coordinates of the path.
    #[inline]
    pub fn point(&self, place: Vec3) -> Vec3 {
        self.frame(place.x) * place.with_x(0.0)
    }

    /// The inverse of [`Path::point`].
    pub fn locate(&self, point: Vec3) -> Vec3 {
        let local = self.start.inverse_transform_point(point);
        if self.curvature == 0.0 {
            return local;
        }
        let (side, radius) = (self.curvature.signum(), 1.0 / self.curvature);
        let outward = local.z + radius;
        let along = math::atan2(local.x * side, outward * side) * radius;
        if along < 0.0 {
            local
        } else if along > self.length {
            self.frame(self.length).inverse_transform_point(point) + Vec3::X * self.length
        } else {
            Vec3::new(along, local.y, side * math::hypot(local.x, outward) - radius)
        }
    }

    /// Distances from `from` to `to`, so close that the path turns by at most `angle` between two.
    pub fn stations(&self, from: f64, to: f64, angle: f64) -> Vec<f64> {
        let count = ((to - from) * self.curvature.abs() / angle).ceil().max(1.0);
        (0..=count as u32).map(|index| from + (to - from) * f64::from(index) / count).collect()
    }
}
