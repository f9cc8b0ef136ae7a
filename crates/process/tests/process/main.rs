mod flow;
mod heat;
mod instruments;
mod plant;
mod random_networks;
