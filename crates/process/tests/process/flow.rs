use twinstep_process::*;

use crate::plant::*;

#[test]
fn the_root_of_a_draining_level_falls_steadily_and_stops_at_empty() {
    let mut plant = Plant::new(vec![tank(0.2, 2.0, 1.0, 0.0), boundary(0.0, 20.0)], vec![valve(0, 1, 25.0)]);
    plant.run(60.0, 0.01);
    let root = 1.0 - kv_capacity(25.0) * 60.0 / (2.0 * 0.2);
    assert_near(plant.state.nodes[0].volume / 0.2, root * root, 1e-4);
    plant.run(200.0, 0.1);
    assert_eq!((plant.state.nodes[0].volume, plant.flow(0)), (0.0, 0.0));
    assert_near(plant.state.branches[0].total, 0.2, 1e-12);
}

#[test]
fn tiny_tanks_on_a_huge_valve_level_in_one_scan_without_overshoot() {
    let mut plant =
        Plant::new(vec![tank(1e-4, 2.0, 1.5, 0.0), tank(1e-4, 2.0, 0.5, 0.0)], vec![valve(0, 1, 5e3)]);
    for _ in 0..20 {
        plant.run(0.1, 0.1);
        assert_near(plant.state.nodes[0].volume, 1e-4 + 1e-10, 1.001e-10);
    }
}

#[test]
fn valves_in_series_add_as_inverse_squares() {
    let nodes = vec![boundary(4.0, 20.0), junction(), boundary(0.0, 20.0)];
    let mut plant = Plant::new(nodes, vec![valve(0, 1, 3.0), valve(1, 2, 4.0)]);
    plant.run(0.1, 0.1);
    assert_near(plant.flow(1), kv_capacity(2.4) * 2.0, 1e-9);
    assert_near(plant.state.nodes[1].head, 4.0 * 9.0 / 25.0, 1e-5);
}

#[test]
fn a_pump_against_a_shut_valve_holds_its_head_times_speed_squared() {
    let pump = branch(0, 1, Device::Pump { head: 20.0, flow: 0.01 });
    let mut plant = Plant::new(vec![boundary(0.0, 20.0), junction()], vec![pump, valve(1, 0, 10.0)]);
    plant.controls.settings = vec![0.5, 1.0];
    plant.run(1.0, 0.1);
    plant.controls.settings[1] = 0.0;
    plant.run(0.1, 0.1);
    assert_near(plant.state.nodes[1].head, 5.0, 1e-9);
    assert_eq!(plant.flow(0), 0.0);
}

#[test]
fn a_pump_too_weak_for_its_lift_does_not_run_backwards() {
    let pump = branch(0, 1, Device::Pump { head: 2.0, flow: 0.01 });
    let mut plant = Plant::new(vec![boundary(0.0, 20.0), tank(1.0, 2.0, 1.0, 3.0)], vec![pump]);
    plant.run(5.0, 0.1);
    assert_eq!(plant.state.nodes[1].volume, 1.0);
}

#[test]
fn an_empty_tank_passes_on_what_falls_into_it_and_sucks_no_more() {
    let nodes = vec![boundary(6.0, 20.0), tank(0.1, 1.0, 0.05, 5.0), boundary(0.0, 20.0)];
    let mut plant = Plant::new(nodes, vec![valve(0, 1, 2.0), valve(1, 2, 50.0)]);
    plant.run(10.0, 0.1);
    assert_eq!(plant.state.nodes[1].volume, 0.0);
    assert_near(plant.flow(0), kv_capacity(2.0), 1e-12);
    assert_near(plant.flow(1), kv_capacity(2.0), 1e-12);
}

#[test]
fn a_full_tank_pushes_back_from_its_brim_and_counts_what_it_spills() {
    let mut plant = Plant::new(vec![boundary(5.0, 20.0), tank(0.1, 1.0, 1.0, 0.0)], vec![valve(0, 1, 10.0)]);
    plant.run(10.0, 0.1);
    assert_near(plant.state.nodes[1].spilled, kv_capacity(10.0) * 2.0 * 10.0, 1e-12);
}

#[test]
fn a_pipe_loses_what_darcy_and_weisbach_say() {
    let pipe = branch(0, 1, Device::Pipe { length: 50.0, diameter: 0.05, friction: 0.02, fittings: 5.0 });
    let mut plant = Plant::new(vec![boundary(10.0, 20.0), boundary(0.0, 20.0)], vec![pipe]);
    plant.run(0.1, 0.1);
    let speed = plant.flow(0) / (std::f64::consts::PI * 0.025 * 0.025);
    assert_near(25.0 * speed * speed / (2.0 * 9.81), 10.0, 1e-9);
}

#[test]
fn a_slow_valve_is_half_open_after_half_its_travel_time() {
    let slow = Branch { travel_time: 4.0, ..valve(0, 1, 10.0) };
    let mut plant = Plant::new(vec![boundary(1.0, 20.0), boundary(0.0, 20.0)], vec![slow]);
    plant.run(2.0, 0.01);
    assert_near(plant.flow(0), kv_capacity(5.0), 1e-7);
}
