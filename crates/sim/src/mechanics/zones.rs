//! `zones:`, the boxes that set the conditions which sensors read.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::units::Dimension;
use twinstep_base::{Diagnostic, closest};
use twinstep_mech::parry::partitioning::{Bvh, BvhBuildStrategy};
use twinstep_mech::{Aabb, Vec3};

use super::bodies::{Body, BodyKeys, MASSES};
use super::spec::{Id, vector};
use crate::load::{Ids, Loader};
use crate::scene::{Length, Mass, Positive, Quantity, Written};
use crate::view::{Piece, Thing, View};
use crate::yaml::Spanned;

/// The fields that built-in sensors read.
const KNOWN: [&str; 4] = ["Temperature", "Humidity", "Pressure", "Lux"];

/// A box with its own conditions. Of the zones around a sensor that set its field, the smallest wins.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Zone")]
pub(super) struct ZoneSpec {
    /// Its name.
    id: Id,
    /// Its lowest corner.
    min: [Length; 3],
    /// Its highest corner.
    max: [Length; 3],
    /// `Temperature` in °C, `Humidity` in percent, `Pressure` in kPa, `Lux`, and any others by name.
    #[serde(default)]
    fields: IndexMap<Spanned<String>, Spanned<Written>>,
    /// The mass of each dynamic body that starts in it and has no mass or density of its own.
    part_mass: Option<Spanned<Positive<Mass>>>,
}

struct Zone {
    id: String,
    bounds: Aabb,
    fields: Vec<(String, f64)>,
    part_mass: Option<f64>,
}

pub(crate) struct Zones {
    /// Smallest first, and among equals in the order of the file.
    list: Vec<Zone>,
    tree: Bvh,
}

impl Zones {
    pub(super) fn new(specs: &[ZoneSpec], loader: &mut Loader) -> Zones {
        let mut ids = Ids::new("zone");
        let mut zones: Vec<Zone> = specs.iter().map(|spec| zone(spec, &mut ids, loader)).collect();
        zones.sort_by(|a, b| a.bounds.volume().total_cmp(&b.bounds.volume()));
        // The tree sums areas, which must stay finite for a zone that stands for "everywhere".
        let near = |corner: Vec3| corner.clamp(Vec3::splat(-1e12), Vec3::splat(1e12));
        let boxes =
            zones.iter().map(|zone| Aabb::from_points([zone.bounds.mins, zone.bounds.maxs].map(near)));
        Zones { tree: Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate()), list: zones }
    }

    /// What `pick` finds in the smallest of the zones around `point` in which it finds anything.
    fn innermost(&self, point: Vec3, pick: impl Fn(&Zone) -> Option<f64>) -> Option<f64> {
        let spot = Aabb::new(point, point);
        let found =
            self.tree.intersect_aabb(&spot).filter_map(|at| Some((at, pick(&self.list[at as usize])?)));
        found.min_by_key(|(at, _)| *at).map(|(_, value)| value)
    }

    /// Gives a body that says nothing of its mass that of the zone in which it starts.
    pub(super) fn weigh(&self, body: &mut Body, keys: &BodyKeys) {
        let mass = self.innermost(body.pose.translation, |zone| zone.part_mass);
        if let Some(mass) = mass.filter(|_| !keys.has_own_mass(body)) {
            body.form.mass =
                twinstep_mech::Mass { mass, ..body.form.mass.scaled(mass / body.form.mass.mass) };
        }
    }

    pub(super) fn draw(&self, view: &mut View) {
        for Zone { id, bounds, fields, .. } in &self.list {
            let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name} {value}")).collect();
            let piece = Piece::zone(bounds.mins.to_array(), bounds.maxs.to_array(), "#b48cff");
            view.add(Thing::new(id, &format!("zone: {}", fields.join(", ")), vec![piece]));
        }
    }

    /// `name` is in any letter case.
    pub fn field(&self, name: &str, point: Vec3) -> Option<f64> {
        self.innermost(point, |zone| {
            Some(zone.fields.iter().find(|field| field.0.eq_ignore_ascii_case(name))?.1)
        })
    }
}

fn zone(spec: &ZoneSpec, ids: &mut Ids<()>, loader: &mut Loader) -> Zone {
    ids.declare(&spec.id, (), loader);
    let (min, max) = (vector(spec.min), vector(spec.max));
    if min.cmpge(max).any() {
        let problem = Diagnostic::error(format!("the zone `{}` is empty", spec.id)).at(spec.id.span);
        loader.report(problem.help("make each number of `max` larger than that of `min`"));
    }
    if let Some(mass) = spec.part_mass.filter(|mass| !MASSES.contains(&mass.si())) {
        loader.report(
            Diagnostic::error("this mass is out of range")
                .at(mass.span)
                .help("masses run from 1e-12 to 1e10 kg"),
        );
    }
    let field = |(name, value): (&Spanned<String>, &Spanned<Written>)| {
        if let Some(known) = closest(name, KNOWN).filter(|known| !known.eq_ignore_ascii_case(name)) {
            let problem =
                Diagnostic::warning(format!("no built-in sensor reads the field `{name}`")).at(name.span);
            loader.report(problem.help(format!("did you mean `{known}`?")));
        }
        (name.value.clone(), field_value(name, value, loader))
    };
    Zone {
        id: spec.id.value.clone(),
        bounds: Aabb::new(min, max),
        fields: spec.fields.iter().map(field).collect(),
        part_mass: spec.part_mass.map(|mass| mass.si()),
    }
}

/// In the unit of the field called `name`, or 0 after reporting why not.
pub(crate) fn field_value(name: &str, value: &Spanned<Written>, loader: &mut Loader) -> f64 {
    let (dimension, unit, range, usual) = match name.to_lowercase().as_str() {
        "temperature" => (Dimension::Temperature, 1.0, -273.0..=1e4, "in °C, above -273"),
        "humidity" => (Dimension::Ratio, 0.01, 0.0..=100.0, "in percent, from 0 to 100"),
        "pressure" => (Dimension::Pressure, 1e3, 0.0..=1e4, "in kPa, up to 10000, or with its unit"),
        "lux" => (Dimension::Any, 1.0, 0.0..=f64::MAX, "as 0 or more"),
        _ => (Dimension::Any, 1.0, f64::MIN..=f64::MAX, ""),
    };
    let number = value.0.trim().parse().unwrap_or_else(|_| loader.quantity(value, dimension) / unit);
    if !range.contains(&number) {
        loader.report(
            Diagnostic::error(format!("{name} cannot be {number}"))
                .at(value.span)
                .help(format!("give it {usual}")),
        );
    }
    number
}

impl super::Model {
    /// The `surface` field called `name`, in any letter case, of the collider or the cloth with this label.
    pub fn surface(&self, part: u32, name: &str) -> Option<f64> {
        let mut fields = self.cloths.surface(part).or_else(|| Some(&self.labelled(part)?.surface))?.iter();
        fields.find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| *value)
    }
}
