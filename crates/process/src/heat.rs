//! Moves the liquid of one step, with its heat.
//!
//! Each node is perfectly mixed, and what leaves it has its temperature at the end of the step. The system is
//! in m³ of liquid (a solid counts as the liquid that would hold its heat), for the change in each temperature.

use crate::compartments::System;
use crate::{ABSOLUTE_ZERO, Branch, Controls, Model, NodeKind, State};

/// A tank with a lower level than this is empty.
const FILM: f64 = 1e-14;

pub fn carry(model: &Model, state: &mut State, system: &mut System, controls: &Controls, dt: f64) {
    system.clear();
    move_liquid(model, state, system, dt);
    add_heat(model, state, system, controls, dt);
    system.solve(&model.pattern);
    for (now, change) in state.nodes.iter_mut().zip(&system.values) {
        now.temperature += change;
    }
    deliver(model, state, dt);
    settle(model, state);
}

/// Upstream, then downstream.
fn ends(branch: &Branch, flow: f64) -> (usize, usize) {
    if flow > 0.0 { (branch.from, branch.to) } else { (branch.to, branch.from) }
}

fn move_liquid(model: &Model, state: &mut State, system: &mut System, dt: f64) {
    let network = model.network();
    for ((now, branch), routes) in state.branches.iter_mut().zip(&network.branches).zip(&model.branch_routes)
    {
        if now.flow == 0.0 {
            continue;
        }
        let (passing, (up, down)) = (now.flow * dt, ends(branch, now.flow));
        let (volume, displaced) = (passing.abs(), now.plug.displaced(passing));
        let (arriving, present) = (state.nodes[up].temperature, state.nodes[down].temperature);
        let pushed_out = now.plug.push_out(passing, present);
        now.total += passing;
        system.keep(up, displaced);
        system.carry(routes[usize::from(passing < 0.0)], volume - displaced);
        system.values[down] += (volume - displaced) * (arriving - present) + pushed_out;
        if let NodeKind::Tank { .. } = network.nodes[up].kind {
            state.nodes[up].volume -= volume;
        }
        let receiver = &mut state.nodes[down];
        match network.nodes[down].kind {
            NodeKind::Tank { .. } => receiver.volume += volume,
            NodeKind::Boundary => {
                receiver.arrived += volume;
                receiver.arrived_warmth += pushed_out + displaced * present;
            }
            NodeKind::Junction { .. } | NodeKind::Mass => {}
        }
    }
}

fn add_heat(model: &Model, state: &mut State, system: &mut System, controls: &Controls, dt: f64) {
    let network = model.network();
    let volume_per_heat = 1.0 / network.liquid.heat_per_volume();
    for (index, (now, node)) in state.nodes.iter_mut().zip(&network.nodes).enumerate() {
        if matches!(node.kind, NodeKind::Tank { area, .. } if now.volume < FILM * area) {
            now.volume = 0.0;
        }
        // With neither liquid nor walls there is nothing to warm.
        let heat = if now.volume > 0.0 || node.capacity > 0.0 { controls.heat[index] } else { 0.0 };
        system.keep(index, now.volume + (node.capacity + node.loss * dt) * volume_per_heat);
        system.values[index] +=
            (heat + node.loss * (controls.ambient - now.temperature)) * dt * volume_per_heat;
    }
    for (exchanger, routes) in network.exchangers.iter().zip(&model.exchanger_routes) {
        let amount = exchanger.conductance * dt * volume_per_heat;
        let passed = amount * (state.nodes[exchanger.a].temperature - state.nodes[exchanger.b].temperature);
        system.carry(routes[0], amount);
        system.carry(routes[1], amount);
        system.values[exchanger.a] -= passed;
        system.values[exchanger.b] += passed;
    }
}

/// Hands what left each node, now that its temperature is known, to the pipes and boundaries.
fn deliver(model: &Model, state: &mut State, dt: f64) {
    let network = model.network();
    for (now, branch) in state.branches.iter_mut().zip(&network.branches) {
        let (passing, (up, down)) = (now.flow * dt, ends(branch, now.flow));
        let temperature = state.nodes[up].temperature;
        now.plug.let_in(passing, temperature);
        if network.nodes[down].kind == NodeKind::Boundary {
            state.nodes[down].arrived_warmth += (passing.abs() - now.plug.displaced(passing)) * temperature;
        }
    }
}

/// Heat past the boiling point boils a tank's liquid away, and what is past the brim spills.
fn settle(model: &Model, state: &mut State) {
    let liquid = &model.network().liquid;
    for (now, node) in state.nodes.iter_mut().zip(&model.network().nodes) {
        if let NodeKind::Tank { area, height, .. } = node.kind {
            if now.temperature > liquid.boiling_point && now.volume > 0.0 {
                let capacity = liquid.heat_per_volume() * now.volume + node.capacity;
                let excess = (now.temperature - liquid.boiling_point) * capacity;
                let boiled = (excess / (liquid.density * liquid.latent_heat)).min(now.volume);
                now.volume -= boiled;
                now.boiled += boiled;
                now.temperature = liquid.boiling_point;
            }
            now.spill_above(area * height);
        }
        now.temperature = now.temperature.clamp(ABSOLUTE_ZERO, f64::INFINITY);
    }
}
