//! `poses:`: tags that follow a body.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Kind;

use super::Builder;
use super::bodies::BodyRef;
use super::signals::Field;
use super::spec::Id;
use crate::load::Loader;
use crate::signals::{Need, Port};
use crate::state::State;

/// Writes a body's position and velocity to REAL tags after each step.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Pose")]
pub(super) struct PoseSpec {
    /// A body or an actuator.
    body: Id,
    /// Position along X.
    x_tag: Option<Id>,
    /// Height.
    y_tag: Option<Id>,
    /// Position along Z.
    z_tag: Option<Id>,
    /// Velocity along X.
    vx_tag: Option<Id>,
    /// Upward velocity.
    vy_tag: Option<Id>,
    /// Velocity along Z.
    vz_tag: Option<Id>,
    /// The size of the velocity.
    speed_tag: Option<Id>,
}

pub(super) struct PoseTags {
    pub body: BodyRef,
    pub tags: Vec<(Field, Port)>,
}

impl Builder {
    pub(super) fn pose_tags(&self, spec: &PoseSpec, loader: &mut Loader) -> Option<PoseTags> {
        let fields = [Field::X, Field::Y, Field::Z, Field::Vx, Field::Vy, Field::Vz, Field::Speed];
        let names = [
            &spec.x_tag,
            &spec.y_tag,
            &spec.z_tag,
            &spec.vx_tag,
            &spec.vy_tag,
            &spec.vz_tag,
            &spec.speed_tag,
        ];
        let tag = |(field, name): (Field, &Option<Id>)| {
            Some((field, loader.port(name.as_ref()?, Need::Output(Kind::Real))))
        };
        let tags = fields.into_iter().zip(names).filter_map(tag).collect();
        Some(PoseTags { body: self.find_body(&spec.body, loader)?, tags })
    }
}

impl PoseTags {
    #[inline]
    pub fn publish(&self, model: &crate::Model, state: &mut State) {
        let placement = model.mechanics.placement(&state.mechanics, self.body);
        self.tags.iter().for_each(|&(field, port)| state.put(model, port, placement.get(field)));
    }
}
