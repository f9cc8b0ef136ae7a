//! From `circuit:` and `parts:` to a model.

use twinstep_base::{Diagnostic, Time};
use twinstep_circuit::{self as circuit, Label, Net};

use super::pins::Pins;
use super::site::Assembly;
use super::spec::Shared;
use super::{CircuitSpec, Model, PartSpec, Placed, Site, netlist};
use crate::electronics::parts::{AnyPart, KINDS};
use crate::load::{Ids, Loader};
use crate::mechanics;
use crate::yaml::Spanned;

/// `written` are the signals that links and inputs set: a net among them gets a source to drive it.
pub(crate) fn build(
    circuit: Option<&Spanned<CircuitSpec>>,
    specs: &[Spanned<PartSpec>],
    written: &[&Spanned<String>],
    mechanics: &mut mechanics::Builder,
    loader: &mut Loader,
) -> Model {
    let netlist = circuit.and_then(|spec| netlist::read(spec, loader)).unwrap_or_default();
    let (mut builder, mut assembly) = (netlist.builder, Assembly::default());
    let (mut ids, mut parts) = (Ids::new("part"), vec![]);
    for spec in specs.iter().map(|spec| &spec.value.0) {
        ids.declare(&spec.id, (), loader);
        let mut site = Site {
            loader,
            circuit: &mut builder,
            mechanics,
            label: Label { name: spec.id.value.clone(), span: Some(spec.id.span) },
            spec,
            index: parts.len(),
            assembly: &mut assembly,
            known_pins: vec![],
            ground: Net::GROUND,
            supply: None,
        };
        if let Some(part) = build_part(spec, &mut site) {
            site.check_pins();
            parts.push(Placed {
                id: spec.id.value.clone(),
                kind: spec.kind.value.clone(),
                span: spec.id.span,
                part,
            });
        }
    }
    let Assembly { claims, mut signals, processors, has_scripts } = assembly;
    signals.add_sources(netlist.sources, written, &claims, &mut builder);
    let pins = Pins::connect(claims, &mut builder);
    // A circuit that lacks an element would show faults that are not there.
    let is_whole = !loader.has_errors();
    signals.add_nets(&builder, &pins);
    let circuit = builder.build().unwrap_or_else(|problems| {
        problems.into_iter().filter(|_| is_whole).for_each(|problem| loader.report(problem));
        circuit::Builder::default().build().expect("an empty circuit has no faults")
    });
    let period =
        circuit.settings().stop.filter(|_| specs.is_empty() && loader.tasks.is_empty()).and_then(short_tick);
    Model { circuit, parts, processors, pins, signals, has_scripts, period }
}

fn build_part(spec: &Shared, site: &mut Site) -> Option<AnyPart> {
    let kind = spec.kind.to_lowercase();
    if !KINDS.iter().any(|known| known.0 == kind) {
        let problem =
            Diagnostic::error(format!("`{}` uses `{}`, which is no kind of part", spec.id, spec.kind));
        let problem = problem
            .at(spec.kind.span)
            .help("name a kind from the reference, or a .yaml file that defines one");
        site.loader.report(problem.suggest(&kind, KINDS.iter().map(|known| known.0)));
    }
    AnyPart::build(&kind, spec.properties, site)
}

/// A run goes on to the end of its last tick, so a short `.tran` gets short ticks.
fn short_tick(stop: Time) -> Option<Time> {
    let picos = 10u64.pow((stop.picos() / 100).max(100_000).ilog10());
    Some(Time::from_picos(picos)).filter(|&tick| tick < Time::from_millis(1))
}
