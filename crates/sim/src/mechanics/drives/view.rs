//! The viewer's table of forces.

use std::f64::consts::TAU;

use super::Gauges;
use crate::Model;
use crate::view::{Cell, Control, Reading, View};

/// Blank, which hides a column while no row has anything in it.
fn if_any(value: f64) -> f64 {
    if value > 1e-6 { value } else { f64::NAN }
}

pub(crate) fn draw(model: &Model, view: &mut View) {
    let rows = model.mechanics.drives.list.iter().enumerate().map(|(index, drive)| {
        let (effort, speed) = if drive.is_slider { ("N", "m/s") } else { ("N·m", "rpm") };
        let (scale, most) =
            (if drive.is_slider { 1.0 } else { 60.0 / TAU }, drive.max_effort.unwrap_or(f64::NAN));
        let mut cell = |unit, scale: f64, read: fn(Gauges, usize) -> f64| {
            let number = view.number(move |model, state| {
                scale * read(Gauges::new(&model.mechanics, &state.mechanics), index)
            });
            Cell::Reading(Reading::new(number, unit))
        };
        vec![
            Cell::Label(drive.id.clone()),
            cell(speed, scale, |gauges, drive| gauges.motion(drive).1),
            cell(effort, 1.0, |gauges, drive| gauges.effort(drive)),
            cell(effort, 1.0, |gauges, drive| gauges.load_so_far(drive).peak),
            cell(effort, 1.0, |gauges, drive| gauges.load_so_far(drive).rms),
            cell("N", 1.0, |gauges, drive| gauges.bearing_loads(gauges.drives()[drive].joint)[0]),
            cell("N", 1.0, |gauges, drive| if_any(gauges.ext_load(drive))),
            cell(effort, most, |gauges, drive| if_any(f64::from(gauges.is_stalled(drive)))),
        ]
    });
    let rows: Vec<_> = rows.collect();
    if !rows.is_empty() {
        let columns = ["Drive", "Speed", "Effort", "Peak", "RMS", "Radial load", "Ext. load", "Stalled at"];
        view.widget("Forces", "", Control::Table { columns: columns.map(String::from).into(), rows });
    }
}
