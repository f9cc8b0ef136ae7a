//! Builds and runs networks for the tests.

use twinstep_process::*;

/// m³/s at a drop of 1 m, for each unit of Kv.
pub fn kv_capacity(kv: f64) -> f64 {
    kv / 3600.0 * (1000.0 * 9.81 / 1e5_f64).sqrt()
}

pub fn node(kind: NodeKind, elevation: f64, temperature: f64) -> Node {
    Node { id: "node".into(), kind, elevation, temperature, capacity: 0.0, loss: 0.0 }
}

pub fn tank(area: f64, height: f64, level: f64, elevation: f64) -> Node {
    node(NodeKind::Tank { area, height, level }, elevation, 20.0)
}

pub fn junction() -> Node {
    node(NodeKind::Junction { volume: 1e-6 }, 0.0, 20.0)
}

pub fn boundary(elevation: f64, temperature: f64) -> Node {
    node(NodeKind::Boundary, elevation, temperature)
}

pub fn branch(from: usize, to: usize, device: Device) -> Branch {
    let one_way = matches!(device, Device::Pump { .. });
    Branch { id: format!("{from} to {to}"), from, to, device, one_way, travel_time: 0.0 }
}

pub fn valve(from: usize, to: usize, kv: f64) -> Branch {
    branch(from, to, Device::Valve { kv, trim: Trim::Linear })
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

pub struct Plant {
    pub model: Model,
    pub state: State,
    pub scratch: Scratch,
    pub controls: Controls,
}

impl Plant {
    pub fn new(nodes: Vec<Node>, branches: Vec<Branch>) -> Plant {
        Plant::of(Network { nodes, branches, ..Network::default() })
    }

    pub fn of(network: Network) -> Plant {
        let model = Model::new(network).unwrap();
        Plant {
            state: State::new(&model),
            scratch: Scratch::new(&model),
            controls: Controls::new(&model),
            model,
        }
    }

    #[track_caller]
    pub fn run(&mut self, seconds: f64, dt: f64) {
        for _ in 0..(seconds / dt).round() as u64 {
            step(&self.model, &mut self.state, &mut self.scratch, &self.controls, dt).unwrap();
        }
    }

    pub fn flow(&self, branch: usize) -> f64 {
        self.state.branches[branch].flow
    }

    pub fn temperature(&self, node: usize) -> f64 {
        self.state.nodes[node].temperature
    }
}
