//! What a part carries for a reader to read: a barcode, a destination, a colour.
//!
//! A value is a function of the seed, the field's name and the part's number. So nothing is stored, and a
//! jam, or one more field, leaves every other value as it was.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::units::{self, Dimension};
use twinstep_base::{Diagnostic, Kind, Random, Value};

use super::Identity;
use crate::load::Loader;
use crate::mechanics::Model;
use crate::mechanics::spec::Id;
use crate::scene::Written;
use crate::yaml::{Content, Node, Raw, Spanned};

/// Every part has these.
const BUILT_IN: [(&str, Kind); 4] =
    [("serial", Kind::Int), ("type", Kind::Int), ("mass", Kind::Real), ("color", Kind::Text)];

pub(crate) type FieldsSpec = IndexMap<Id, FieldSpec>;

/// One value, a list to draw from, a range to draw from, or a counter.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[schemars(rename = "PartField", with = "Forms")]
#[serde(transparent)]
pub(crate) struct FieldSpec(Raw);

#[derive(JsonSchema)]
#[schemars(untagged, rename = "PartField")]
#[expect(dead_code, reason = "it only describes the forms to editors")]
enum Forms {
    One(Written),
    Choice(Vec<Written>),
    Rule(RuleSpec),
}

/// Give `min` and `max`, or `start`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "PartFieldRule")]
struct RuleSpec {
    /// The least value. If both ends are whole numbers, so are the values.
    min: Option<Written>,
    /// The greatest.
    max: Option<Written>,
    /// The value of the first part. Each further part has one more.
    start: Option<i64>,
}

#[derive(Clone)]
enum Rule {
    Choice(Vec<Value>),
    Whole(i64, i64),
    Real(f64, f64),
    Counter(i64),
}

/// Draws a number from 0 to 1 for each part of a source.
#[derive(Clone)]
pub(super) struct Dice {
    seed: u64,
    owner: String,
}

impl Dice {
    pub fn new(owner: String, loader: &Loader) -> Dice {
        Dice { seed: loader.seed, owner }
    }

    pub fn roll(&self, serial: u32) -> f64 {
        Random::new(self.seed.rotate_left(32) ^ u64::from(serial), &self.owner).uniform()
    }
}

#[derive(Clone)]
pub(super) struct Field {
    rule: Rule,
    dice: Dice,
}

impl Field {
    /// A field with a `dimension` is a quantity, whatever its numbers look like.
    pub fn new(owner: String, spec: FieldSpec, dimension: Option<Dimension>, loader: &mut Loader) -> Field {
        let node = loader.reader.node(spec.0).clone();
        let rule = Rule::read(&node, spec, dimension, loader).unwrap_or_else(|problem| {
            loader.report(problem.at(node.span));
            Rule::Choice(vec![Value::Int(1)])
        });
        Field { rule, dice: Dice::new(owner, loader) }
    }

    pub fn value(&self, serial: u32) -> Value {
        let roll = || self.dice.roll(serial);
        match &self.rule {
            Rule::Choice(values) => values[(roll() * values.len() as f64) as usize].clone(),
            Rule::Whole(min, max) => {
                Value::Int(min.saturating_add((roll() * (max.abs_diff(*min) as f64 + 1.0)) as i64).min(*max))
            }
            Rule::Real(min, max) => Value::Real(min + roll() * (max - min)),
            Rule::Counter(start) => Value::Int(start.saturating_add(i64::from(serial) - 1)),
        }
    }

    /// The least and the greatest number that it can be.
    pub fn range(&self) -> [f64; 2] {
        match &self.rule {
            Rule::Choice(values) => {
                values.iter().map(Value::number).fold([f64::MAX, f64::MIN], |[a, b], x| [a.min(x), b.max(x)])
            }
            Rule::Whole(min, max) => [*min as f64, *max as f64],
            Rule::Real(min, max) => [*min, *max],
            Rule::Counter(start) => [*start as f64, f64::MAX],
        }
    }

    fn kind(&self) -> Kind {
        match &self.rule {
            Rule::Choice(values) => values.iter().map(kind_of).reduce(wider).unwrap_or(Kind::Int),
            Rule::Whole(..) | Rule::Counter(_) => Kind::Int,
            Rule::Real(..) => Kind::Real,
        }
    }
}

impl Rule {
    fn read(
        node: &Node,
        spec: FieldSpec,
        dimension: Option<Dimension>,
        loader: &mut Loader,
    ) -> Result<Rule, Diagnostic> {
        let unclear = || {
            Diagnostic::error("this is no value, list or range")
                .help("write `3`, `[1, 2, 3]`, `{min: 1, max: 3}` or `{start: 100}`")
        };
        let parse = |text: &str, is_quoted: bool| match dimension {
            Some(dimension) => units::parse(text, dimension).map(Value::Real).map_err(Diagnostic::error),
            None if is_quoted => Ok(Value::Text(text.to_owned())),
            None => Ok(guessed(text)),
        };
        let scalar = |node: &Node| match &node.content {
            Content::Scalar { text, quoted } if !node.is_blank() => parse(text, *quoted),
            _ => Err(unclear()),
        };
        match &node.content {
            Content::List(items) if !items.is_empty() => {
                items.iter().map(scalar).collect::<Result<_, _>>().map(Rule::Choice)
            }
            Content::Map(_) => match loader.read_raw(spec.0).ok_or_else(unclear)? {
                RuleSpec { start: Some(start), min: None, max: None } => Ok(Rule::Counter(start)),
                RuleSpec { start: None, min: Some(min), max: Some(max) } => {
                    match (parse(&min.0, false)?, parse(&max.0, false)?) {
                        (Value::Text(_), _) | (_, Value::Text(_)) => Err(unclear()),
                        (min, max) if min.number() > max.number() => {
                            Err(Diagnostic::error("`max` is below `min`"))
                        }
                        (Value::Int(min), Value::Int(max)) => Ok(Rule::Whole(min, max)),
                        (min, max) => Ok(Rule::Real(min.number(), max.number())),
                    }
                }
                _ => Err(unclear()),
            },
            _ => Ok(Rule::Choice(vec![scalar(node)?])),
        }
    }
}

fn guessed(text: &str) -> Value {
    None.or_else(|| text.to_ascii_lowercase().parse().ok().map(Value::Bool))
        .or_else(|| text.parse().ok().map(Value::Int))
        .or_else(|| units::parse(text, Dimension::Any).ok().map(Value::Real))
        .unwrap_or_else(|| Value::Text(text.to_owned()))
}

fn kind_of(value: &Value) -> Kind {
    match value {
        Value::Bool(_) => Kind::Bool,
        Value::Text(_) => Kind::Text,
        Value::Real(_) => Kind::Real,
        _ => Kind::Int,
    }
}

/// The kind that holds values of both.
fn wider(a: Kind, b: Kind) -> Kind {
    [Kind::Text, Kind::Real, Kind::Int].into_iter().find(|kind| [a, b].contains(kind)).unwrap_or(Kind::Bool)
}

/// By name in lower case.
#[derive(Clone, Default)]
pub(super) struct Fields(pub IndexMap<String, Field>);

impl Fields {
    pub fn new(owner: &str, specs: &FieldsSpec, loader: &mut Loader) -> Fields {
        let field = |(name, spec): (&Id, &FieldSpec)| {
            let name = name.to_lowercase();
            let field = Field::new(format!("{owner}.{name}"), *spec, None, loader);
            (name, field)
        };
        Fields(specs.iter().map(field).collect())
    }
}

impl super::Model {
    pub(super) fn gather_field_kinds(&self) -> IndexMap<String, Kind> {
        let of_sources = self.sources.iter().flat_map(|source| &source.mix.types).map(|kind| &kind.fields);
        let mut kinds = IndexMap::new();
        for (name, field) in of_sources.chain(self.fields.values()).flat_map(|fields| &fields.0) {
            let kind = kinds.entry(name.clone()).or_insert(Kind::Bool);
            *kind = wider(*kind, field.kind());
        }
        BUILT_IN.into_iter().for_each(|(name, kind)| _ = kinds.entry(name.to_owned()).or_insert(kind));
        kinds
    }

    /// The name in lower case, and the kind. Reports a field that no part has.
    pub fn find_field(&self, name: &Id, loader: &mut Loader) -> Option<(String, Kind)> {
        let kind = self.field_kinds.get(&name.to_lowercase()).copied();
        if kind.is_none() {
            let problem = Diagnostic::error(format!("no part has a field named `{name}`")).at(name.span);
            loader.report(
                problem.help("add it to the `fields` of a source").suggest(name, self.field_kinds.keys()),
            );
        }
        Some((name.to_lowercase(), kind?))
    }

    /// A value to compare a field with.
    pub(super) fn expected(
        &self,
        name: &Id,
        value: &Spanned<Written>,
        loader: &mut Loader,
    ) -> Option<(String, Value)> {
        let (field, kind) = self.find_field(name, loader)?;
        let expected = if kind == Kind::Text { Value::Text(value.0.clone()) } else { guessed(&value.0) };
        if kind != Kind::Text && kind_of(&expected) == Kind::Text {
            loader.report(
                Diagnostic::error(format!("`{name}` is {}, so it is never `{}`", kind.name(), value.0))
                    .at(value.span),
            );
        }
        Some((field, expected))
    }
}

impl Model {
    /// A part's field as it is now: one that has been filled weighs more than when it was made.
    pub(crate) fn present_field(
        &self,
        engine: &twinstep_mech::State,
        flow: &super::State,
        part: Identity,
        name: &str,
    ) -> Option<Value> {
        let mass = || match part {
            Identity::Scene(body) => Some(engine.body(self.body(body).engine).mass - self.mass_beside(body)),
            Identity::Made { source, serial } => {
                Some(engine.body(flow.parts.get(flow.parts.slot_of(source, serial)?)?.body?).mass)
            }
        };
        let is_in_engine = |part| !matches!(part, Identity::Scene(body) if !engine.body(self.body(body).engine).is_dynamic());
        (name == "mass" && is_in_engine(part))
            .then(mass)
            .flatten()
            .map(Value::Real)
            .or_else(|| self.field_of(part, name))
    }

    /// `name` is in lower case. `None` if this part lacks the field.
    pub(crate) fn field_of(&self, part: Identity, name: &str) -> Option<Value> {
        let (body, fields, serial, number, mass) = match part {
            Identity::Scene(body) => {
                (self.body(body), self.flow.fields.get(&body), 1, 1, self.body(body).form.mass.mass)
            }
            Identity::Made { source, serial } => {
                let mix = &self.flow.sources[source as usize].mix;
                let index = mix.type_of(serial);
                (
                    &mix.types[index].body,
                    Some(&mix.types[index].fields),
                    serial,
                    index + 1,
                    mix.mass_of(index, serial),
                )
            }
        };
        fields.and_then(|fields| fields.0.get(name)).map(|field| field.value(serial)).or_else(|| match name {
            "serial" => Some(Value::Int(serial.into())),
            "type" => Some(Value::Int(number as i64)),
            "mass" => Some(Value::Real(mass)),
            "color" => body.looks.first()?.color.clone().map(Value::Text),
            _ => None,
        })
    }
}
