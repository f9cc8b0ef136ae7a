//! Moving and turning what a group holds.

use twinstep_base::Diagnostic;
use twinstep_base::units::{self, Dimension};
use twinstep_mech::{Mat3, Vec3, rotation, scaled_axis};

use super::{entries_mut, items_mut, value_of};
use crate::load::Loader;
use crate::mechanics::vector;
use crate::scene::{Angle, Length};
use crate::yaml::{Content, Node};

/// The lists whose entries have a `pos` and a `rot` that default to nothing.
const POSED: [&str; 5] = ["bodies", "actuators", "parts", "cloths", "robots"];
/// The lists of the process whose entries have an `elevation`, and those whose open ends have.
const ELEVATED: [&str; 3] = ["tanks", "junctions", "supplies"];
const BRANCHES: [&str; 3] = ["valves", "pumps", "pipes"];
const POINTS: [&str; 5] = ["pos", "anchor", "center", "from", "to"];
const DIRECTIONS: [(&str, Dimension); 4] = [
    ("axis", Dimension::Ratio),
    ("vel", Dimension::Speed),
    ("velocity", Dimension::Speed),
    ("spin", Dimension::Spin),
];

/// From a group's frame to the world. A matrix, unlike a quaternion, keeps quarter turns exact.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placing {
    origin: Vec3,
    axes: Mat3,
}

impl Placing {
    pub const NONE: Placing = Placing { origin: Vec3::ZERO, axes: Mat3::IDENTITY };

    /// Of a group within this one, after `before` other copies of it.
    pub fn then(
        self,
        pos: Option<[Length; 3]>,
        rot: Option<[Angle; 3]>,
        pitch: Option<[Length; 3]>,
        before: u32,
    ) -> Placing {
        let turned = self.axes * Mat3::from_quat(rotation(rot.map_or(Vec3::ZERO, vector)));
        let snap = |x: f64| if (x - x.round()).abs() < 1e-12 { x.round() + 0.0 } else { x };
        let axes = Mat3::from_cols_array(&turned.to_cols_array().map(snap));
        let offset = axes * pitch.map_or(Vec3::ZERO, vector) * f64::from(before);
        Placing { origin: self.point(pos.map_or(Vec3::ZERO, vector)) + offset, axes }
    }

    /// Whether it turns by quarter turns only.
    fn is_square(&self) -> bool {
        self.axes.to_cols_array().iter().all(|x| *x == x.round())
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.origin + self.axes * point
    }

    /// Takes one entry of the list `section` to the world.
    pub fn place(&self, section: &str, entry: &mut Node, loader: &mut Loader) {
        if let Some(hold) = value_of(entry, "hold").filter(|_| section == "inputs") {
            let problem = Diagnostic::error("a group cannot `hold` anything: the scene has only one hand");
            loader.report(problem.at(hold.span).help("move this input to the scene, or to a test"));
        }
        if *self == Placing::NONE {
            return;
        }
        let has_open_end = value_of(entry, "from").is_none() || value_of(entry, "to").is_none();
        if ELEVATED.contains(&section) || BRANCHES.contains(&section) && has_open_end {
            self.raise(entry);
        }
        match section {
            "sources" => self.place_source(entry),
            "zones" if !self.is_square() => {
                let problem =
                    Diagnostic::error("this group is turned, and `zones` lie along the axes of the world");
                loader.report(
                    problem.at(entry.span).help("turn it by quarter turns, or move the zone to the scene"),
                );
            }
            // What is mounted is placed in the frame of its carrier.
            "containers" => {}
            _ if (POSED.contains(&section) || section == "tanks") && value_of(entry, "on").is_some() => {}
            _ if POSED.contains(&section) => self.place_body(entry),
            _ => {
                self.place_vectors(entry);
                self.place_zone(entry);
                self.place_freedom(entry, loader);
            }
        }
    }

    fn raise(&self, entry: &mut Node) {
        if self.origin.y == 0.0 {
            return;
        }
        set_default(entry, "elevation", plain("0"));
        for (_, node) in entries_mut(entry).filter(|(key, _)| key == "elevation") {
            if let Some(own) = node.text().and_then(|text| units::parse(text, Dimension::Length).ok()) {
                node.content = plain(&format!("{:?}", own + self.origin.y));
            }
        }
    }

    fn place_vectors(&self, entry: &mut Node) {
        for key in POINTS {
            change(entry, key, Dimension::Length, |point| self.point(point));
        }
        for (key, dimension) in DIRECTIONS {
            change(entry, key, dimension, |direction| self.axes * direction);
        }
    }

    fn place_body(&self, entry: &mut Node) {
        default_to_zero(entry, "pos");
        self.place_vectors(entry);
        self.turn(entry);
    }

    fn turn(&self, entry: &mut Node) {
        if self.axes != Mat3::IDENTITY {
            default_to_zero(entry, "rot");
            let own = twinstep_mech::Quat::from_mat3(&self.axes);
            change(entry, "rot", Dimension::Angle, |turn| scaled_axis(own * rotation(turn)));
        }
    }

    /// With a `pos` of its own, a source places its bodies from there.
    fn place_source(&self, entry: &mut Node) {
        let has_spot = value_of(entry, "pos").is_some();
        let inner = if has_spot { Placing { origin: Vec3::ZERO, ..*self } } else { *self };
        self.place_vectors(entry);
        for (key, value) in entries_mut(entry) {
            match key.as_str() {
                "body" => inner.place_body(value),
                "mix" => items_mut(value).iter_mut().for_each(|body| inner.place_body(body)),
                _ => {}
            }
        }
    }

    fn place_zone(&self, entry: &mut Node) {
        let corner = |key| read(value_of(entry, key)?, Dimension::Length);
        let (Some(min), Some(max)) = (corner("min"), corner("max")) else { return };
        let (centre, mut half) = (self.point(0.5 * (min + max)), 0.5 * (max - min));

        if self.is_square() && value_of(entry, "rot").is_none() {
            half = self.axes.abs() * half;
        } else {
            self.turn(entry);
        }
        change(entry, "min", Dimension::Length, |_| centre - half);
        change(entry, "max", Dimension::Length, |_| centre + half);
    }

    /// A custom joint names axes of the world.
    fn place_freedom(&self, entry: &mut Node, loader: &mut Loader) {
        let words = entries_mut(entry).filter(|(key, _)| key == "free").flat_map(|(_, list)| items_mut(list));
        for word in words {
            let Content::Scalar { text, .. } = &mut word.content else { continue };
            let is_named = |name: &&str| text.to_lowercase().ends_with(name);
            let Some(axis) = ["x", "y", "z"].iter().position(is_named) else { continue };
            let turned = self.axes.col(axis).abs();
            if turned.max_element() == 1.0 {
                text.pop();
                text.push(['x', 'y', 'z'][turned.max_position()]);
            } else {
                let problem = Diagnostic::error(format!(
                    "this group is turned so that `{text}` is no axis of the world"
                ));
                loader.report(
                    problem.at(word.span).help("turn it by quarter turns, or use hinges and sliders"),
                );
            }
        }
    }
}

/// `None` for what is no vector. The reader of the scene says what is wrong with that.
fn read(node: &Node, dimension: Dimension) -> Option<Vec3> {
    let Content::List(items) = &node.content else { return None };
    let [x, y, z] = items.as_array()?.each_ref().map(|item| units::parse(item.text()?, dimension).ok());
    Some(Vec3::new(x?, y?, z?))
}

fn change(entry: &mut Node, key: &str, dimension: Dimension, to: impl Fn(Vec3) -> Vec3) {
    for (_, list) in entries_mut(entry).filter(|(name, _)| name == key) {
        if let Some(old) = read(list, dimension) {
            for (item, number) in items_mut(list).iter_mut().zip(to(old).to_array()) {
                item.content = plain(&format!("{number:?}"));
            }
        }
    }
}

fn plain(text: &str) -> Content {
    Content::Scalar { text: text.into(), quoted: false }
}

fn default_to_zero(entry: &mut Node, key: &str) {
    let zero = Node { span: entry.span, content: plain("0") };
    set_default(entry, key, Content::List(vec![zero; 3]));
}

fn set_default(entry: &mut Node, key: &str, content: Content) {
    if value_of(entry, key).is_none() {
        entry.take(key);
        let span = entry.span;
        if let Content::Map(entries) = &mut entry.content {
            entries.push((Node { span, content: plain(key) }, Node { span, content }));
        }
    }
}
