//! The keys under `circuit:` and `parts:`.

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::parts::KINDS;
use crate::scene::{Angle, Length, Written};
use crate::yaml::{Raw, Spanned};

/// A SPICE netlist. Its nodes are the nets that parts' pins name.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Circuit")]
pub(crate) struct CircuitSpec {
    /// A file, whose first line is its title.
    pub netlist: Option<Spanned<String>>,
    /// The netlist itself, after `text: |`.
    pub text: Option<Spanned<String>>,
}

/// The keys that every part has.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Shared {
    /// Its name, and the start of its signals' names.
    pub id: Spanned<String>,
    /// Its kind, or the path of a YAML file that defines one.
    #[serde(rename = "use")]
    pub kind: Spanned<String>,
    /// The net on each pin. Net `0` is ground, and a pin that is left out is open.
    #[serde(default)]
    pub pins: IndexMap<Spanned<String>, Spanned<Written>>,
    /// The body or part that it is mounted on. `pos` and `rot` are then in that frame.
    pub on: Option<Spanned<String>>,
    /// Where it is. Default: the origin.
    pub pos: Option<[Length; 3]>,
    /// How it is turned, as an axis scaled by the angle.
    pub rot: Option<[Angle; 3]>,
    #[serde(rename = "..")]
    #[schemars(skip)]
    pub properties: Raw,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct PartSpec(pub Shared);

impl JsonSchema for PartSpec {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Part".into()
    }

    /// The shared keys, and for each kind its own.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Shared::json_schema(generator);
        let rule = |(name, properties): &(&str, fn(&mut SchemaGenerator) -> Schema)| json!({"if": {"properties": {"use": {"const": name}}}, "then": properties(generator)});
        schema.insert("allOf".into(), KINDS.iter().map(rule).collect::<Value>());
        schema.insert("description".into(), "A thing with pins, a body or both.".into());
        schema
    }
}
