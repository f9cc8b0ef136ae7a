//! Sensors, watched contacts and the strokes of actuators. Each lights up with its tag.

use super::size;
use crate::Model;
use crate::mechanics::flow::Extent;
use crate::signals::Port;
use crate::view::{Look, Piece, Primitive, Shape, Thing, View};

const ZONE: &str = "#19c37d";
const BEAM: &str = "#ff4d4d";
const CONTACT: &str = "#ffe14d";
const STROKE: &str = "#2f7bf0";

/// For each body, the tags that are about it.
pub(super) fn tags_by_body(model: &Model) -> Vec<Vec<String>> {
    let own = &model.mechanics;
    let mut tags = vec![vec![]; own.bodies.len()];
    let contacts = own.contacts.iter().flat_map(|contact| {
        contact
            .ports()
            .flat_map(|port| contact.subjects.into_iter().filter_map(move |it| Some((it.body()?, port))))
    });
    let sensors = own.sensors.iter().filter_map(|sensor| Some((sensor.only?.body()?, sensor.tag)));
    let actuators =
        own.actuators.iter().flat_map(|actuator| actuator.ports().map(|port| (actuator.body, port)));
    let poses = own.poses.iter().flat_map(|pose| pose.tags.iter().map(|(_, port)| (pose.body, *port)));
    for (body, port) in contacts.chain(sensors).chain(actuators).chain(poses) {
        tags[body.index()].push(model.wiring.name(port).value.clone());
    }
    tags
}

pub(super) fn draw(model: &Model, view: &mut View) {
    let own = &model.mechanics;
    let name = |port: Port| model.wiring.name(port).as_str();
    for sensor in &own.sensors {
        let is_on = view.port(sensor.tag);
        let (kind, pieces) = match sensor.region.extent {
            Extent::Zone { pose, inside } => {
                let middle = super::pose(pose * twinstep_mech::Pose::from_translation(inside.center()));
                ("zone", vec![Piece::zone(inside.mins.to_array(), inside.maxs.to_array(), ZONE).at(middle)])
            }
            Extent::Beam(from, to) => {
                let radius = from.distance(to) / 250.0;
                let eye = |at: twinstep_mech::Vec3| {
                    Piece::new(Shape::Sphere { radius: 4.0 * radius }, BEAM)
                        .at(crate::view::Pose::at(at.to_array()))
                };
                let pieces = [Piece::rod(from.to_array(), to.to_array(), radius, BEAM), eye(from), eye(to)];
                ("beam", pieces.map(|piece| piece.look(Look::Ray)).into())
            }
        };
        view.add(Thing::new(
            name(sensor.tag),
            kind,
            pieces.into_iter().map(|piece| piece.glow(is_on)).collect(),
        ));
    }
    for contact in &own.contacts {
        let bodies = contact.subjects.map(|it| Some(own.body(it.body()?).engine));
        let points = view.array(move |_, state, put| {
            let ([Some(a), Some(b)], engine) = (bodies, &state.mechanics.engine) else { return };
            for pair in engine.pairs_of(a).filter(|pair| pair.a == b || pair.b == b) {
                let bearing = pair.manifolds.iter().filter(|manifold| manifold.normal_impulse > 0.0);
                let centre = engine.body(pair.a).pose.translation;
                bearing
                    .flat_map(|manifold| manifold.points())
                    .for_each(|point| put(&(centre + point.arm).to_array()));
            }
        });
        let dots = Piece::new(Shape::live(Primitive::Points, points, vec![]), CONTACT).look(Look::Marker);
        let tags: Vec<_> = contact.ports().map(name).collect();
        view.add(Thing::new(tags[0], "contact", vec![dots]).signals(&tags));
    }
    for actuator in &own.actuators {
        let Some((on, stroke)) = actuator.stroke() else { continue };
        let body = own.body(actuator.body);
        let (from, to) = (body.pose.translation, body.pose.translation + stroke);
        let line = Piece::rod(from.to_array(), to.to_array(), 0.04 * size(body), STROKE).look(Look::Ray);
        let line = line.glow(view.port(on));
        view.add(Thing::new(&format!("stroke of {}", body.id), "stroke", vec![line]).signals([name(on)]));
    }
}
