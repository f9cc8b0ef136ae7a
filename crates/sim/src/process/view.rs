//! How tanks, masses and nozzles look, and a table of the process.

use twinstep_base::math;
use twinstep_mech::Vec3;
use twinstep_process::NodeKind;

use super::pouring::Mouth;
use crate::Model;
use crate::view::{Control, Look, Number, Piece, Pose, Primitive, Reading, Shape, Thing, View};

const LIQUID: &str = "#2f8be6";
const STEEL: &str = "#9aa3ad";
/// A network with more nodes is drawn without labels, and only so many of its parts get meters.
const MOST_LABELS: usize = 24;
const ROW: usize = 10;

pub(crate) fn draw(model: &Model, view: &mut View) {
    let floors = lay_out(model);
    let (own, network) = (&model.process, model.process.engine.network());
    let is_labelled = network.nodes.len() <= MOST_LABELS;
    for (index, node) in network.nodes.iter().enumerate() {
        let Some(floor) = floors[index] else { continue };
        let temperature = view.number(move |_, state| state.process.engine.nodes[index].temperature);
        let thing = match node.kind {
            NodeKind::Tank { area, height, .. } => {
                let share =
                    view.number(move |_, state| state.process.engine.nodes[index].volume / (area * height));
                Thing::new(&node.id, "tank", vessel(Mouth { area, height }, share, temperature))
            }
            _ => {
                let half = 0.5 * block_side(node.capacity);
                let block = Piece::new(Shape::Box { half: [half; 3] }, STEEL).at(Pose::at([0.0, half, 0.0]));
                Thing::new(&node.id, "thermal mass", vec![block.heat(temperature)])
            }
        };
        let vessel = own.vessels.binary_search_by_key(&index, |vessel| vessel.node);
        let body = vessel.ok().and_then(|vessel| own.vessels[vessel].body);
        let thing =
            thing.at(Pose::at(floor.into())).on(body.map(|body| model.mechanics.body(body).id.as_str()));
        view.add(if is_labelled { thing.badge(Reading::new(temperature, "°C")) } else { thing });
    }
    draw_branches(model, view, &floors);
    draw_nozzles(model, view);
    draw_containers(model, view);
    add_meters(model, view);
}

/// Glass with the liquid inside it, standing on the origin.
fn vessel(mouth: Mouth, share: Number, temperature: Number) -> Vec<Piece> {
    let (radius, height) = (mouth.radius(), mouth.height);
    let (middle, rim) =
        (Pose::at([0.0, 0.5 * height, 0.0]), Shape::Ring { radius, thickness: 0.03 * radius.min(height) });
    vec![
        Piece::new(Shape::Cylinder { radius: 0.98 * radius, height }, LIQUID)
            .at(middle)
            .stretch(share)
            .heat(temperature),
        Piece::new(Shape::Cylinder { radius, height }, "#d5e6f5").at(middle).look(Look::Glass),
        Piece::new(rim.clone(), STEEL),
        Piece::new(rim, STEEL).at(Pose::at([0.0, height, 0.0])),
    ]
}

/// Of a cube of steel with this heat capacity.
fn block_side(capacity: f64) -> f64 {
    math::cbrt(capacity / 3.6e6).clamp(0.05, 1.0)
}

/// The middle of each tank's and mass's floor. Those that the scene does not place stand in rows behind the origin.
fn lay_out(model: &Model) -> Vec<Option<Vec3>> {
    let nodes = &model.process.engine.network().nodes;
    let width = |node: &twinstep_process::Node| match node.kind {
        NodeKind::Tank { area, height, .. } => Some(2.0 * Mouth { area, height }.radius()),
        NodeKind::Mass => Some(block_side(node.capacity)),
        NodeKind::Junction { .. } | NodeKind::Boundary => None,
    };
    let depth = 1.5 * nodes.iter().filter_map(width).fold(0.0, f64::max);
    let behind = if model.mechanics.bodies.is_empty() { 0.0 } else { 1.0 + depth };
    let (mut count, mut x) = (0, 0.0);
    let place = |(node, given): (&twinstep_process::Node, &Option<Vec3>)| {
        let width = width(node)?;
        given.or_else(|| {
            x = if count % ROW == 0 { 0.0 } else { x } + width + 0.2 * depth;
            count += 1;
            Some(Vec3::new(x - 0.5 * width, node.elevation, -behind - depth * ((count - 1) / ROW) as f64))
        })
    };
    nodes.iter().zip(&model.process.places).map(place).collect()
}

/// A line between the ends that stand still, which lights up while it flows.
fn draw_branches(model: &Model, view: &mut View, floors: &[Option<Vec3>]) {
    let mut ends = floors.to_vec();
    model.process.nozzles.iter().for_each(|nozzle| ends[nozzle.node] = Some(nozzle.pos + Vec3::Y * 0.06));
    model
        .process
        .vessels
        .iter()
        .filter(|vessel| vessel.body.is_some())
        .for_each(|vessel| ends[vessel.node] = None);
    for (index, branch) in model.process.engine.network().branches.iter().enumerate() {
        let (Some(from), Some(to)) = (ends[branch.from], ends[branch.to]) else { continue };
        let flows = view
            .number(move |_, state| 0.5 * f64::from(state.process.engine.branches[index].flow.abs() > 1e-9));
        let corner = if from.y < to.y { to.with_y(from.y) } else { from.with_y(to.y) };
        let radius = (0.01 * from.distance(to)).clamp(0.004, 0.05);
        let legs = [[from, corner], [corner, to]].into_iter().filter(|[a, b]| a.distance(*b) > radius);
        let pieces = legs.map(|[a, b]| Piece::rod(a.into(), b.into(), radius, "#6f93b8").glow(flows));
        view.add(Thing::new(&branch.id, "line", pieces.collect()));
    }
}

fn draw_nozzles(model: &Model, view: &mut View) {
    for (index, &super::pouring::Nozzle { node, pos }) in model.process.nozzles.iter().enumerate() {
        let fall = pos.y.max(0.01);
        let length = view.number(move |_, state| (pos.y - state.process.spouts[index].lands_at) / fall);
        let flows = view.number(move |_, state| f64::from(state.process.spouts[index].flow > 0.0));
        let temperature = view.number(move |_, state| state.process.engine.nodes[node].temperature);
        let pieces = vec![
            Piece::new(Shape::Cone { radius: 0.02, height: 0.06 }, STEEL).at(Pose::at([0.0, 0.03, 0.0])),
            Piece::rod([0.0; 3], [0.0, -fall, 0.0], 0.004, LIQUID)
                .stretch(length)
                .show(flows)
                .heat(temperature),
        ];
        view.add(
            Thing::new(&model.process.engine.network().nodes[node].id, "nozzle", pieces)
                .at(Pose::at(pos.into())),
        );
    }
}

/// The liquid in each part, as a prism that shows through the part's walls.
fn draw_containers(model: &Model, view: &mut View) {
    const SIDES: u32 = 16;
    for (index, container) in model.process.containers.iter().enumerate() {
        let vertices = view.array(move |model, state, out| {
            let own = &model.process.containers[index];
            for (serial, frame, _) in model.mechanics.parts_of(&state.mechanics, own.source) {
                let Some(contents) = state.process.batches[index].contents.get(&serial) else { continue };
                let (floor, top) = (frame * own.floor, Vec3::Y * (contents.volume / own.mouth.area));
                for side in 0..SIDES {
                    let [a, b] = [side, side + 1].map(|side| {
                        let (sine, cosine) =
                            math::sin_cos(std::f64::consts::TAU * f64::from(side) / f64::from(SIDES));
                        Vec3::new(sine, 0.0, cosine) * own.mouth.radius()
                    });
                    let corners = [a, b, b + top, a, b + top, a + top, top, a + top, b + top];
                    corners.into_iter().for_each(|corner| out(&(floor * corner).to_array()));
                }
            }
        });
        let liquid =
            Piece::new(Shape::live(Primitive::Triangles, vertices, vec![]), LIQUID).look(Look::Marker);
        view.add(Thing::new(&container.id, "container", vec![liquid]));
    }
}

fn add_meters(model: &Model, view: &mut View) {
    let shown = [
        ("level", "m", 1.0),
        ("temperature", "°C", 1.0),
        ("flow", "l/min", 6e4),
        ("power", "W", 1.0),
        ("reading", "", 1.0),
    ];
    for (id, _) in model.process.ids.iter().take(MOST_LABELS) {
        for (field, unit, scale) in shown {
            let name = format!("{id}.{field}");
            if let Some(signal) = model.find_signal(&name) {
                let value = view.number(move |model, state| scale * state.number(model, signal.slot));
                view.widget("Process", &name, Control::Meter { reading: Reading::new(value, unit) });
            }
        }
    }
}
