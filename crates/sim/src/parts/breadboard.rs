//! A solderless breadboard. Each of its strips is one net.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Fault;
use twinstep_mech::Vec3;

use super::Part;
use crate::electronics::Site;

const PITCH: f64 = 0.00254;
const THICKNESS: f64 = 0.009;
const WIDTH: f64 = 0.055;
/// Each row, and how many pitches it is from the middle.
const ROWS: [(char, f64); 10] = [
    ('a', 5.5),
    ('b', 4.5),
    ('c', 3.5),
    ('d', 2.5),
    ('e', 1.5),
    ('f', -1.5),
    ('g', -2.5),
    ('h', -3.5),
    ('i', -4.5),
    ('j', -5.5),
];
const RAILS: [(&str, f64); 4] = [("plus", 9.5), ("minus", 8.5), ("plus2", -8.5), ("minus2", -9.5)];

/// Its holes `a1` to `j63` and its rails `plus`, `minus`, `plus2` and `minus2` are both its pins and nets named
/// `ID.HOLE`. In each column, `a` to `e` are one net and `f` to `j` another. It brings the body `ID`, and a part
/// with a pin in one of its holes rides on it.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Breadboard")]
pub(crate) struct Spec {
    /// From 1 to 200. Default: 63.
    columns: Option<u32>,
}

pub(crate) struct Breadboard;

impl Part for Breadboard {
    type Spec = Spec;
    type State = ();

    fn build(spec: Spec, site: &mut Site) -> Option<Breadboard> {
        let columns = spec.columns.unwrap_or(63);
        if !(1..=200).contains(&columns) {
            return site.refuse(&format!("cannot have {columns} columns"), "use 1 to 200");
        }
        let place = |along: f64, across: f64| Vec3::new(along * PITCH, THICKNESS, across * PITCH);
        for (rail, across) in RAILS {
            site.socket(rail, rail, place(0.0, across));
        }
        for column in 1..=columns {
            for (row, across) in ROWS {
                let strip = format!("{}{column}", if across > 0.0 { 'a' } else { 'f' });
                let along = f64::from(column) - f64::from(columns + 1) / 2.0;
                site.socket(&format!("{row}{column}"), &strip, place(along, across));
            }
        }
        let length = f64::from(columns + 2) * PITCH;
        let ([x, y, z], mass) = ([length, THICKNESS, WIDTH].map(|side| side / 2.0), 0.5 * length);
        site.bring_text(&format!(
            "bodies: [{{id: board, shape: compound, shapes: [{{half: [{x}, {y}, {z}], pos: [0, {y}, 0]}}],
                mass: {mass}, material: plastic, color: '#f4f1e8', anchors: [{{id: bottom}}]}}]"
        ))?;
        Some(Breadboard)
    }

    fn start(&self, _: Option<&[u8]>) -> Result<(), Fault> {
        Ok(())
    }

    fn read(&self, _: &(), _: u32) -> f64 {
        unreachable!("it has no signals")
    }
}
