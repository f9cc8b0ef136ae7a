//! The types of part that a source makes, and which of them comes next.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Diagnostic;
use twinstep_base::units::Dimension;
use twinstep_mech::{BodyKind, FormDef, Pose, Spatial, Start, Vec3};

use super::fields::{Dice, Field, FieldSpec, Fields, FieldsSpec};
use crate::load::Loader;
use crate::mechanics::bodies::{BodyKeys, MASSES};
use crate::mechanics::spec::{Id, vector};
use crate::mechanics::{Body, Builder, Model};
use crate::scene::{Length, Positive, Quantity, Ratio};
use crate::yaml::Spanned;

/// The colliders of a source's parts are labelled with this and the index of their form.
const MADE: u32 = 1 << 31;

/// What a source makes.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "SourceParts")]
pub(super) struct MixSpec {
    /// The part, with the keys of a body.
    body: Option<Spanned<TypeSpec>>,
    /// Several types of part, in place of `body`. Each new part is drawn from them.
    #[serde(default)]
    mix: Vec<Spanned<TypeSpec>>,
    /// The spot on which parts are set down, whatever their height. A part's own `pos` is then from there.
    pos: Option<Spanned<[Length; 3]>>,
    /// Of the parts that have no mass or density of their own. Default: the `part_mass` of the zone, else 1 kg.
    mass: Option<Spanned<FieldSpec>>,
    /// What each part carries for a reader, by name.
    #[serde(default)]
    fields: FieldsSpec,
}

/// A type of part.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "PartType")]
struct TypeSpec {
    /// How often it comes, beside the others of a mix. Default: 1.
    share: Option<Positive<Ratio>>,
    /// They add to the source's, and override them.
    #[serde(default)]
    fields: FieldsSpec,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    keys: BodyKeys,
}

pub(super) struct PartType {
    /// As it is when it is made.
    pub body: Body,
    pub start: Start,
    /// Under `transport`: where it comes to lie, if that is not where it appears.
    pub landing: Option<Pose>,
    pub fields: Fields,
    /// Of this type and those before it.
    shares: f64,
    has_own_mass: bool,
}

pub(super) struct Mix {
    /// Not empty in a scene that loads.
    pub types: Vec<PartType>,
    dice: Dice,
    mass: Option<Field>,
}

impl Builder {
    pub(super) fn mix(&mut self, id: &Id, spec: &MixSpec, loader: &mut Loader) -> Mix {
        if spec.body.is_some() != spec.mix.is_empty() {
            let problem =
                Diagnostic::error(format!("the source `{id}` needs either a `body` or a `mix`")).at(id.span);
            loader.report(problem.help("write `body: {half: [0.1, 0.05, 0.1], pos: [0, 1, 0]}`"));
        }
        let mass = spec.mass.map(|mass| {
            let field = Field::new(format!("{id}.mass"), mass.value, Some(Dimension::Mass), loader);
            if !field.range().iter().all(|mass| MASSES.contains(mass)) {
                let problem = Diagnostic::error(format!("the parts of `{id}` could have an impossible mass"))
                    .at(mass.span);
                loader.report(problem.help("masses run from 1e-12 to 1e10 kg"));
            }
            field
        });
        let shared = Fields::new(id, &spec.fields, loader);
        let mut types: Vec<PartType> = vec![];
        for kind in spec.body.iter().chain(&spec.mix) {
            let mut body =
                self.describe(&Id { value: id.value.clone(), span: kind.span }, &kind.keys, loader);
            if let Some(written) = kind.keys.kind.filter(|_| body.form.kind != BodyKind::Dynamic) {
                loader.report(
                    Diagnostic::error(format!("the parts of `{id}` must be dynamic"))
                        .at(written.span)
                        .help("remove `kind`"),
                );
            }
            if let Some(spot) = spec.pos {
                body.pose.translation += vector(spot.value) + Vec3::Y * depth(&body);
            }
            let has_own_mass = kind.keys.has_own_mass(&body);
            self.zones.weigh(&mut body, &kind.keys);
            let mut fields = shared.clone();
            fields.0.extend(Fields::new(id, &kind.fields, loader).0);
            let shares = types.last().map_or(0.0, |last| last.shares) + kind.share.map_or(1.0, Quantity::si);
            types.push(PartType {
                start: self.add_part_form(&body),
                body,
                fields,
                shares,
                has_own_mass,
                landing: None,
            });
        }
        Mix { types, dice: Dice::new(id.value.clone(), loader), mass }
    }

    fn add_part_form(&mut self, body: &Body) -> Start {
        let colliders = body.colliders(Pose::IDENTITY, MADE | self.engine.forms.len() as u32).collect();
        let motion: Spatial = body.motion.motion_at(body.pose.rotation * body.form.mass.centre);
        Start {
            form: self.engine.add_form(FormDef { colliders, ..body.form.clone() }),
            pose: body.pose,
            motion,
        }
    }
}

/// How far a body reaches below its origin.
fn depth(body: &Body) -> f64 {
    let turn = Pose::from_parts(Vec3::ZERO, body.pose.rotation);
    body.colliders(turn, 0).map(|collider| -collider.bounds().mins.y).reduce(f64::max).unwrap_or(0.0)
}

impl Mix {
    #[inline]
    pub fn type_of(&self, serial: u32) -> usize {
        let [others @ .., last] = &self.types[..] else { return 0 };
        if others.is_empty() {
            return 0;
        }
        let roll = self.dice.roll(serial) * last.shares;
        others.partition_point(|kind| kind.shares <= roll)
    }

    pub fn mass_of(&self, index: usize, serial: u32) -> f64 {
        let kind = &self.types[index];
        let drawn = self.mass.as_ref().filter(|_| !kind.has_own_mass);
        drawn.map_or(kind.body.form.mass.mass, |mass| mass.value(serial).number())
    }
}

impl Model {
    /// The body that a collider with this label belongs to, as it was written.
    pub(crate) fn labelled(&self, label: u32) -> Option<&Body> {
        self.bodies.get(label as usize).or_else(|| {
            // Forms are numbered in the order of the sources.
            let (sources, label_of) = (&self.flow.sources, |kind: &PartType| MADE | kind.start.form.0);
            let source =
                sources.partition_point(|source| source.mix.types.iter().all(|kind| label_of(kind) < label));
            Some(&sources.get(source)?.mix.types.iter().find(|kind| label_of(kind) == label)?.body)
        })
    }
}
