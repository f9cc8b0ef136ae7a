use twinstep_base::math::exp;
use twinstep_process::*;

use crate::plant::*;

fn mass(capacity: f64, temperature: f64) -> Node {
    Node { capacity, ..node(NodeKind::Mass, 0.0, temperature) }
}

#[test]
fn a_heated_mass_rises_towards_power_over_loss() {
    let mut plant = Plant::new(vec![Node { loss: 5.0, ..mass(500.0, 20.0) }], vec![]);
    plant.controls.heat[0] = 200.0;
    plant.run(100.0, 0.01);
    assert_near(plant.temperature(0), 20.0 + 40.0 * (1.0 - exp(-1.0)), 1e-3);
}

#[test]
fn a_stiff_exchanger_brings_two_masses_to_their_weighted_mean() {
    let exchangers = vec![Exchanger { a: 0, b: 1, conductance: 1e9 }];
    let mut plant = Plant::of(Network {
        nodes: vec![mass(1.0, 90.0), mass(3.0, 10.0)],
        exchangers,
        ..Network::default()
    });
    plant.run(0.2, 0.1);
    assert_near(plant.temperature(0), 30.0, 1e-6);
    assert_near(plant.temperature(1), 30.0, 1e-6);
}

#[test]
fn two_streams_mix_in_proportion_to_their_flows() {
    let nodes = vec![boundary(3.0, 80.0), boundary(3.0, 10.0), junction(), boundary(0.0, 20.0)];
    let mut plant = Plant::new(nodes, vec![valve(0, 2, 2.0), valve(1, 2, 5.0), valve(2, 3, 9.0)]);
    plant.run(1.0, 0.1);
    let drain = &plant.state.nodes[3];
    assert_near(drain.arrived_warmth / drain.arrived, 30.0, 1e-6);
}

#[test]
fn a_hot_front_leaves_a_pipe_after_its_volume_has_passed() {
    let device = Device::Pipe { length: 20.0, diameter: 0.02, friction: 0.02, fittings: 0.0 };
    let nodes = vec![boundary(2.0, 20.0), junction(), boundary(0.0, 20.0)];
    let mut plant = Plant::new(nodes, vec![branch(0, 1, device), valve(1, 2, 1.0)]);
    plant.run(0.01, 0.01);
    let delay = device.volume() / plant.flow(0);
    plant.state.nodes[0].temperature = 70.0;
    plant.run(0.99 * delay, 0.01);
    assert_eq!(plant.temperature(1), 20.0);
    plant.run(0.02 * delay, 0.01);
    assert_near(plant.temperature(1), 70.0, 1e-3);
}

#[test]
fn a_boiling_tank_stays_at_100_and_loses_power_over_latent_heat() {
    let mut plant = Plant::new(vec![Node { temperature: 100.0, ..tank(0.01, 0.3, 0.1, 0.0) }], vec![]);
    plant.controls.heat[0] = 2257.0;
    plant.run(100.0, 0.1);
    assert_near(plant.state.nodes[0].boiled, 1e-4, 1e-12);
    plant.run(1000.0, 0.1);
    assert_eq!((plant.state.nodes[0].volume, plant.temperature(0)), (0.0, 100.0));
}
