//! The peer's side of the cloth benchmark: a square sheet hung by two corners, in Rapier's soft bodies.
//!
//! `rapier_sheet POINTS STEP ITERATIONS SECONDS` prints the stretch at the end and the seconds that a step took.

use rapier3d_f64::prelude::*;

#[expect(clippy::disallowed_methods, reason = "it measures wall time")]
fn main() {
    let arguments: Vec<f64> = std::env::args().skip(1).filter_map(|text| text.parse().ok()).collect();
    let [points, step, iterations, seconds] = arguments[..] else {
        return eprintln!("usage: rapier_sheet POINTS STEP ITERATIONS SECONDS");
    };
    let (count, spacing) = (points as usize, 1.0 / (points - 1.0));
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = step;
    world.integration_parameters.num_solver_iterations = iterations as usize;
    let sheet =
        SoftBodyBuilder::cloth(Vector::ZERO, Vector::X * spacing, Vector::NEG_Y * spacing, count, count)
            .bend_edges(vec![])
            .no_surface_collider()
            .softness(SpringCoefficients::new(1e6, 1.0))
            .mass(0.3)
            .linear_damping(3.0)
            .can_sleep(false)
            .pinned_particles([0, (count * (count - 1)) as u32]);
    world.insert_soft_body(sheet);

    let (steps, start) = ((seconds / step).round(), std::time::Instant::now());
    (0..steps as u64).for_each(|_| world.step());
    let taken = start.elapsed().as_secs_f64() / steps;

    let at: Vec<Vector> = world.soft_bodies().flat_map(|(_, body)| body.particle_positions()).collect();
    let along = (1..at.len()).filter(|k| k % count != 0).map(|k| at[k].distance(at[k - 1]));
    let longest = along.chain((count..at.len()).map(|k| at[k].distance(at[k - count]))).fold(0.0, f64::max);
    println!("{} {taken}", longest / spacing - 1.0);
}
