//! `containers:`: the parts that a source makes, each a vessel of its own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use twinstep_mech::{Pose, Vec3};
use twinstep_process::NodeState;

use super::pouring::Mouth;
use super::signals::Field;
use super::spec::ContainerSpec;
use crate::load::Loader;
use crate::mechanics;
use crate::scene::Quantity;

pub(super) struct Container {
    pub id: String,
    pub source: u32,
    pub mouth: Mouth,
    /// The middle of its floor, in the part's frame.
    pub floor: Pose,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Batch {
    /// By serial number, for the parts in the scene that have had any liquid.
    pub contents: BTreeMap<u32, NodeState>,
    /// Of those that have left the scene: how many, the least and most that one held, and all that they spilled.
    left: u64,
    least: f64,
    most: f64,
    spilled: f64,
}

impl Container {
    pub fn new(spec: &ContainerSpec, mechanics: &mechanics::Builder, loader: &mut Loader) -> Container {
        let mouth = Mouth { area: spec.area.si(), height: spec.height.si() };
        Container {
            id: spec.id.value.clone(),
            source: mechanics.find_source(&spec.source, loader).unwrap_or(0),
            floor: Pose::from_translation(
                spec.pos.map_or(mouth.centred(), |pos| Vec3::from(pos.map(Quantity::si))),
            ),
            mouth,
        }
    }
}

impl Batch {
    /// Counts and forgets the parts that are no longer there.
    pub fn tally(&mut self, is_present: impl Fn(u32) -> bool) {
        self.contents.retain(|&serial, contents| {
            let stays = is_present(serial);
            if !stays {
                self.least = if self.left == 0 { contents.volume } else { self.least.min(contents.volume) };
                self.most = self.most.max(contents.volume);
                self.spilled += contents.spilled;
                self.left += 1;
            }
            stays
        });
    }

    pub fn read(&self, field: Field) -> f64 {
        match field {
            Field::Count => self.left as f64,
            Field::Least => self.least,
            Field::Most => self.most,
            _ => self.contents.values().fold(self.spilled, |sum, contents| sum + contents.spilled),
        }
    }

    /// A part that is empty, or not in the scene, reads 0.
    pub fn read_part(&self, container: &Container, serial: u32, field: Field) -> f64 {
        self.contents.get(&serial).map_or(0.0, |contents| match field {
            Field::Level => contents.volume / container.mouth.area,
            Field::Volume => contents.volume,
            _ => contents.temperature,
        })
    }
}
