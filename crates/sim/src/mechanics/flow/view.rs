//! How belts, sources, sinks and the parts between them look in the viewer.

use twinstep_mech::{Pose, Vec3};

use super::belt_shapes::{self, THICKNESS};
use super::conveyor::Conveyor;
use super::{Extent, Identity, Region};
use crate::mechanics::view::{Palette, handle, pose};
use crate::mechanics::{BodyRef, Model};
use crate::view::{Look, Piece, Shape, Thing, View};

const BAND: &str = "#59616e";
const FRAME: &str = "#aab2bd";
const SOURCE: &str = "#4dd4e0";
const SINK: &str = "#b48cff";
/// Radians between the points of a curve.
const SMOOTH: f64 = 0.05;
/// Metres between legs, unless that would make more than `MOST_LEGS` pairs.
const LEG_PITCH: f64 = 1.5;
const MOST_LEGS: f64 = 20.0;

impl Model {
    /// The pieces of each belt's body, in place of its solid shapes.
    pub(crate) fn draw_belts(&self, view: &mut View) -> indexmap::IndexMap<BodyRef, Vec<Piece>> {
        let draw = |(index, conveyor): (usize, &Conveyor)| {
            let (path, frame) = (&conveyor.belt.path, belt_shapes::frame(&conveyor.belt));
            let stations = path.stations(0.0, path.length, SMOOTH).into_iter();
            let band = Shape::Belt {
                path: stations
                    .map(|along| frame.inv_mul(&path.frame(along)).translation.to_array())
                    .collect(),
                width: conveyor.belt.width,
                thickness: THICKNESS,
                travel: view.number(move |_, state| state.mechanics.flow.belts[index].travel),
            };
            let color = self.body(conveyor.body).looks.first().and_then(|look| look.color.as_deref());
            let mut pieces = vec![Piece::new(band, color.unwrap_or(BAND))];
            if self.floor.is_some() && conveyor.carrier.is_none() {
                pieces.extend(legs(conveyor, &frame));
            }
            (conveyor.body, pieces)
        };
        self.flow.conveyors.iter().enumerate().map(draw).collect()
    }

    pub(crate) fn draw_flow(&self, palette: &mut Palette, view: &mut View) {
        let mut things: Vec<Vec<usize>> = vec![];
        for source in &self.flow.sources {
            view.add(zone(&source.id, "source", &source.outlet, SOURCE));
            let part = |kind: &super::mix::PartType| {
                let pieces = palette.pieces(&kind.body, view);
                let thing =
                    view.add(Thing::new(&source.id, "part", pieces).at(pose(kind.start.pose)).moving());
                if self.flow.transport.is_none() {
                    let id = source.id.value.clone();
                    handle(view, thing, move |serial| format!("{id}[{serial}]"));
                }
                thing
            };
            things.push(source.mix.types.iter().map(part).collect());
        }
        for sink in &self.flow.sinks {
            view.add(zone(&sink.id, "sink", &sink.region, SINK));
        }
        view.placements(move |model, state, placements| {
            let (model, state) = (&model.mechanics, &state.mechanics);
            for (slot, part) in state.flow.parts.iter() {
                let Identity::Made { source, serial } = part.identity else { continue };
                let (types, moving) =
                    (&model.flow.sources[source as usize].mix.types, model.moving(state, slot));
                let kind = types.iter().position(|kind| kind.start.form == part.form).unwrap_or(0);
                placements.place(
                    things[source as usize][kind],
                    serial,
                    pose(moving.pose * moving.form.origin),
                );
            }
        });
    }
}

fn zone(id: &str, kind: &str, region: &Region, color: &str) -> Thing {
    let Extent::Zone { pose: frame, inside } = region.extent else { return Thing::new(id, kind, vec![]) };
    let piece = Piece::new(Shape::Box { half: inside.half_extents().to_array() }, color).look(Look::Zone);
    Thing::new(id, kind, vec![piece]).at(pose(frame * Pose::from_translation(inside.center())))
}

/// They are only drawn.
fn legs(conveyor: &Conveyor, frame: &Pose) -> impl Iterator<Item = Piece> {
    let (path, inset) = (conveyor.belt.path, 0.45 * conveyor.belt.width);
    let pairs = (path.length / LEG_PITCH).ceil().clamp(2.0, MOST_LEGS);
    let stations =
        (0..pairs as u32).map(move |pair| path.length * (0.06 + 0.88 * f64::from(pair) / (pairs - 1.0)));
    let tops = stations
        .flat_map(move |along| [-inset, inset].map(|side| path.point(Vec3::new(along, -THICKNESS, side))));
    tops.filter(|top| top.y > 0.0).map(move |top| {
        let [top, foot] = [top, top.with_y(0.0)].map(|end| frame.inverse_transform_point(end).to_array());
        Piece::rod(foot, top, 0.07 * inset, FRAME)
    })
}
