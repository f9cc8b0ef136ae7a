//! The signals of drives, and the loads on links and bearings.

use serde::{Deserialize, Serialize};
use twinstep_base::Kind;

use super::Gauges;
use crate::mechanics::{self, Item, Model};
use crate::signals::Offer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Probe {
    /// With the place of the field in `OF_DRIVE`.
    Drive(u32, u8),
    /// With the place of the field in what [`fields_of`] gives.
    Load(Item, u8),
}

const OF_DRIVE: [&str; 7] = ["position", "velocity", "effort", "ext_load", "peak", "rms", "stalled"];

fn fields_of(item: Item) -> &'static [&'static str] {
    match item {
        Item::Body(_) => &["ext_load"],
        Item::Joint(_) => &["radial", "axial", "moment"],
        _ => &[],
    }
}

impl Probe {
    pub fn find(model: &Model, name: &str) -> Option<Offer<mechanics::Probe>> {
        let (id, field) = name.rsplit_once('.')?;
        let place = |fields: &[&str]| {
            fields.iter().position(|known| known.eq_ignore_ascii_case(field)).map(|place| place as u8)
        };
        let of_drive =
            model.drives.ids.get(id).and_then(|&drive| Some(Probe::Drive(drive, place(&OF_DRIVE)?)));
        let probe = of_drive.or_else(|| {
            model.ids.get(id).and_then(|&item| Some(Probe::Load(item, place(fields_of(item))?)))
        })?;
        let kind = if field.eq_ignore_ascii_case("stalled") { Kind::Bool } else { Kind::Real };
        Some(Offer { probe: mechanics::Probe::Drives(probe), kind, is_settable: false })
    }

    /// Loads are listed only where a drive bears them.
    pub fn names(model: &Model) -> impl Iterator<Item = String> {
        let has_drives = !model.drives.list.is_empty();
        let loads = model.ids.iter().filter(move |_| has_drives).map(|(id, &item)| (id, fields_of(item)));
        let all = model.drives.ids.iter().map(|(id, _)| (id, &OF_DRIVE[..])).chain(loads);
        all.flat_map(|(id, fields)| fields.iter().map(move |field| format!("{id}.{field}")))
    }

    pub fn read(self, model: &Model, state: &mechanics::State) -> f64 {
        let gauges = Gauges::new(model, state);
        match self {
            Probe::Drive(drive, 0) => gauges.motion(drive as usize).0,
            Probe::Drive(drive, 1) => gauges.motion(drive as usize).1,
            Probe::Drive(drive, 2) => gauges.effort(drive as usize),
            Probe::Drive(drive, 3) => gauges.ext_load(drive as usize),
            Probe::Drive(drive, 4) => gauges.load_so_far(drive as usize).peak,
            Probe::Drive(drive, 5) => gauges.load_so_far(drive as usize).rms,
            Probe::Drive(drive, _) => f64::from(gauges.is_stalled(drive as usize)),
            Probe::Load(Item::Joint(joint), field) => gauges.bearing_loads(joint)[usize::from(field)],
            Probe::Load(Item::Body(body), _) => model.outside_force(state, model.body(body).engine).length(),
            Probe::Load(..) => 0.0,
        }
    }
}
