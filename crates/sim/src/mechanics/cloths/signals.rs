//! The signals of a cloth.

use serde::{Deserialize, Serialize};
use twinstep_base::Kind;

use super::{Cloth, ClothState, Cloths};
use crate::signals::{Offer, Operand};

const AXES: [&str; 3] = ["x", "y", "z"];
/// A cloth lists the signals of its corners and of this many pins. Those of other points exist all the same.
const LISTED_PINS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Probe {
    cloth: u32,
    field: Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Field {
    Lowest,
    Stretch,
    Torn,
    Energy,
    Substeps,
    Damping,
    Gusts,
    Wind(u8),
    /// Each with its axis.
    Pin(u32, u8),
    Position([u32; 2], u8),
    Velocity([u32; 2], u8),
}

impl Cloth {
    fn fields(&self) -> impl Iterator<Item = (&'static str, Field)> {
        use Field::*;
        let own = [
            ("lowest", Lowest),
            ("stretch", Stretch),
            ("torn", Torn),
            ("energy", Energy),
            ("substeps", Substeps),
            ("damping", Damping),
        ];
        let of_air = [("gusts", Gusts), ("wind.x", Wind(0)), ("wind.y", Wind(1)), ("wind.z", Wind(2))];
        own.into_iter().chain(of_air.into_iter().filter(|_| self.wind.is_some()))
    }

    /// `name` is in lower case, and follows the cloth's id and its dot.
    fn field(&self, name: &str) -> Option<Field> {
        let Some(rest) = name.strip_prefix("point[") else {
            return self.fields().find(|(known, _)| *known == name).map(|(_, field)| field);
        };
        let (indices, member) = rest.split_once("].")?;
        let (i, j) = indices.split_once(',')?;
        let point: [u32; 2] = [i.trim().parse().ok()?, j.trim().parse().ok()?];
        let axis = AXES.iter().position(|axis| *axis == member.strip_prefix('v').unwrap_or(member))? as u8;
        if !self.is_sound {
            return Some(Field::Pin(point[0] ^ point[1] << 16, axis));
        }
        (0..2).all(|k| (point[k] as usize) < self.points[k]).then(|| {
            match self.pins.get_index_of(&point.map(|index| index as usize)) {
                _ if member.starts_with('v') => Field::Velocity(point, axis),
                Some(pin) => Field::Pin(pin as u32, axis),
                None => Field::Position(point, axis),
            }
        })
    }
}

impl Cloths {
    pub fn find(&self, name: &str) -> Option<Offer<Probe>> {
        let name = name.to_lowercase();
        name.match_indices('.').find_map(|(dot, _)| {
            let index = *self.ids.get(&name[..dot])?;
            let cloth = &self.list[index as usize];
            let field = cloth.field(&name[dot + 1..])?;
            let is_settable = match field {
                Field::Wind(axis) => cloth
                    .wind
                    .as_ref()
                    .is_some_and(|wind| matches!(wind[usize::from(axis)], Operand::Constant(_))),
                _ => matches!(field, Field::Pin(..) | Field::Damping | Field::Gusts),
            };
            let kind = if matches!(field, Field::Torn | Field::Substeps) { Kind::Int } else { Kind::Real };
            Some(Offer { probe: Probe { cloth: index, field }, kind, is_settable })
        })
    }

    pub fn names(&self) -> Vec<String> {
        let mut names = vec![];
        for cloth in &self.list {
            let (id, [i, j]) = (&cloth.id, cloth.points.map(|count| count - 1));
            names.extend(cloth.fields().map(|(name, _)| format!("{id}.{name}")));
            let listed = [[0, 0], [i, 0], [0, j], [i, j]]
                .into_iter()
                .chain(cloth.pins.iter().copied().take(LISTED_PINS));
            for [i, j] in listed.collect::<indexmap::IndexSet<_>>() {
                names.extend(AXES.map(|axis| format!("{id}.point[{i},{j}].{axis}")));
            }
        }
        names
    }

    pub fn read(&self, state: &crate::mechanics::State, probe: Probe) -> f64 {
        let (cloth, now) = (&self.engines[probe.cloth as usize], &state.cloths[probe.cloth as usize]);
        let place = |point: [u32; 2]| point.map(|index| index as usize);
        match probe.field {
            Field::Lowest => now.bounds().mins.y,
            Field::Stretch => now.stretch(cloth),
            Field::Torn => f64::from(now.torn),
            Field::Energy => now.energy(cloth, state.engine.gravity()),
            Field::Substeps => now.substeps(),
            Field::Damping => now.damping,
            Field::Gusts => now.gusts,
            Field::Wind(axis) => now.wind[usize::from(axis)],
            Field::Pin(pin, axis) => now.pins[pin as usize][usize::from(axis)],
            Field::Position(point, axis) => now.point(cloth, place(point))[usize::from(axis)],
            Field::Velocity(point, axis) => now.velocity(cloth, place(point))[usize::from(axis)],
        }
    }
}

pub(in crate::mechanics) fn write(states: &mut [ClothState], probe: Probe, value: f64) {
    let now = &mut states[probe.cloth as usize];
    match probe.field {
        Field::Pin(pin, axis) => now.pins[pin as usize][usize::from(axis)] = value,
        Field::Wind(axis) => now.wind[usize::from(axis)] = value,
        Field::Gusts => now.gusts = value.max(0.0),
        _ => now.damping = value.max(0.0),
    }
}
