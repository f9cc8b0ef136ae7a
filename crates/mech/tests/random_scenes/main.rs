//! What holds in any scene: momentum, energy, no deep overlap, the same bits, and agreement with Rapier.

mod conservation;
mod rapier;
mod sameness;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use twinstep_mech::*;

fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

fn vector(most: f64) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-most..most).prop_map(Vec3::from_array)
}

#[derive(Clone, Debug)]
struct Part {
    shape: Shape,
    mass: f64,
    turn: Vec3,
    motion: Spatial,
    friction: f64,
    restitution: f64,
}

/// It fits in a ball of radius 0.18.
fn part() -> impl Strategy<Value = Part> {
    let shape =
        (0..5, prop::array::uniform3(0.03..0.1)).prop_map(|(kind, [a, b, c]): (i32, [f64; 3])| match kind {
            0 => Shape::Box { half: Vec3::new(a, b, c) },
            1 => Shape::Sphere { radius: a },
            2 => Shape::cylinder(a, b),
            3 => Shape::Capsule { radius: 0.7 * a, half_height: 0.7 * a + b },
            _ => {
                let wedge = [[-a, -b, -c], [a, -b, -c], [-a, b, -c], [-a, -b, c], [a, -b, c], [-a, 0.0, c]];
                Shape::Hull(Polytope::around(&wedge.map(Vec3::from_array)).unwrap().into())
            }
        });
    (shape, 0.2..5.0, vector(2.0), vector(1.0), vector(6.0), 0.0..1.0, -0.8..0.8f64).prop_map(
        |(shape, mass, turn, linear, angular, friction, bounce)| Part {
            shape,
            mass,
            turn,
            motion: Spatial { angular, linear },
            friction,
            restitution: bounce.max(0.0),
        },
    )
}

impl Part {
    fn form(&self) -> FormDef {
        let material =
            Material { friction: self.friction, restitution: self.restitution, ..Material::default() };
        FormDef::new(BodyKind::Dynamic, Collider { material, ..Collider::new(self.shape.clone()) }, self.mass)
    }

    fn add_to(&self, builder: &mut Builder, at: Vec3) -> BodyId {
        builder.add_body(self.form(), Pose::from_parts(at, rotation(self.turn)), self.motion)
    }
}

/// The places of a stack of two by two, far enough apart for any parts.
fn place(index: usize) -> Vec3 {
    Vec3::new((index % 2) as f64 - 0.5, (index / 4) as f64 + 0.6, (index / 2 % 2) as f64 - 0.5) * 0.37
}

/// The parts above a floor with four walls round it.
fn pit(parts: &[Part], step: f64) -> Builder {
    let mut builder = Builder::new(Settings::with_step(step));
    parts.iter().enumerate().for_each(|(index, part)| _ = part.add_to(&mut builder, place(index)));
    for centre in [Vec3::NEG_Y * 20.0, Vec3::X * 20.4, Vec3::X * -20.4, Vec3::Z * 20.4, Vec3::Z * -20.4] {
        let wall = FormDef::new(BodyKind::Static, Collider::new(Shape::Box { half: Vec3::splat(20.0) }), 1.0);
        builder.add_body(wall, Pose::from_translation(centre), Spatial::ZERO);
    }
    builder
}

struct World {
    model: Model,
    state: State,
    scratch: Scratch,
}

impl World {
    fn new(builder: Builder) -> World {
        let model = builder.build();
        World { state: State::new(&model), scratch: Scratch::new(&model), model }
    }

    fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / self.model.settings.step).round() as u32 {
            step(&self.model, &mut self.state, &mut self.scratch).unwrap();
        }
    }

    fn energy(&self) -> f64 {
        self.state.energy(&self.model)
    }
}
