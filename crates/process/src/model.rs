//! A network, prepared for stepping.

use crate::compartments::{Pattern, Route};
use crate::{Network, NodeKind};

#[derive(Debug, Default)]
pub struct Model {
    network: Network,
    pub(crate) pattern: Pattern,
    /// For each branch: from `from` to `to`, and back.
    pub(crate) branch_routes: Vec<[Route; 2]>,
    pub(crate) exchanger_routes: Vec<[Route; 2]>,
}

/// So many nodes are joined to so many others that one step would take seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TooDense;

impl Model {
    /// Sizes must be positive and branches must join two different nodes that carry liquid.
    pub fn new(network: Network) -> Result<Model, TooDense> {
        let branches = network.branches.iter().map(|branch| [branch.from, branch.to]);
        let exchangers = network.exchangers.iter().map(|exchanger| [exchanger.a, exchanger.b]);
        let is_fixed: Vec<bool> = network.nodes.iter().map(|node| node.kind == NodeKind::Boundary).collect();
        let pattern = Pattern::new(&is_fixed, branches.clone().chain(exchangers.clone())).ok_or(TooDense)?;
        let routes = |[a, b]: [usize; 2]| [pattern.route(a, b), pattern.route(b, a)];
        let branch_routes = branches.map(routes).collect();
        let exchanger_routes = exchangers.map(routes).collect();
        Ok(Model { network, pattern, branch_routes, exchanger_routes })
    }

    pub fn network(&self) -> &Network {
        &self.network
    }
}
