//! The signals that a scene's keys name, gathered while it is built and resolved when all of them exist.

use indexmap::IndexMap;
use twinstep_base::{Diagnostic, Kind, Span, Value};

use super::lookup::typed;
use super::wiring::{Tag, Wire};
use super::{Port, Signal, Slot, Wiring};
use crate::Model;
use crate::load::Loader;
use crate::scene::Written;
use crate::yaml::Spanned;

/// What a key does with the signal that it names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// Reads a BOOL, as `on_tag` does.
    Switch,
    /// Reads anything but text.
    Number,
    /// Writes this kind of value.
    Output(Kind),
    /// Lets a real PLC write it, which is no writer in the scene.
    Outside,
    /// The start of a link, of any kind.
    LinkFrom,
    /// The end of a link, which checks the kinds itself. A plain copy names its start.
    LinkTo { copy_of: Option<Port> },
}

impl Need {
    fn writes(self) -> bool {
        matches!(self, Need::Output(_) | Need::LinkTo { .. })
    }
}

/// What an input sets or forces.
pub(crate) struct Assignment<'a> {
    pub name: &'a Spanned<String>,
    pub value: &'a Spanned<Written>,
    /// False in a test that is left out of this load. It still counts as a writer, but makes no tag.
    pub is_built: bool,
}

#[derive(Default)]
pub(crate) struct Requests(Vec<(Spanned<String>, Need)>);

impl Loader {
    /// The port through which a key reads or writes the signal called `name`.
    pub fn port(&mut self, name: &Spanned<String>, need: Need) -> Port {
        self.requests.0.push((name.clone(), need));
        Port(self.requests.0.len() as u32 - 1)
    }
}

impl Requests {
    /// Makes a tag of each name that nothing declares. `set` is what the scene's inputs assign.
    pub fn resolve(self, model: &Model, set: &[Assignment], loader: &mut Loader) -> Wiring {
        let declared: Vec<_> = self.0.iter().map(|(name, _)| model.declared(name)).collect();
        let mut wiring = Wiring::default();
        // Without a PLC, a tag may be any name that a program could have declared, such as `GVL.start`.
        let has_plc = !loader.tasks.is_empty();
        for ((name, need), found) in self.0.iter().zip(&declared) {
            let is_tag_key = matches!(need, Need::Switch | Need::Output(_));
            if matches!(found, Err(None)) && (is_identifier(name) || (is_tag_key && !has_plc)) {
                wiring.tags.entry(name.to_lowercase()).or_insert_with(|| Tag::new(name)).note(*need);
            }
        }
        for &Assignment { name, value, is_built } in set {
            if is_built && matches!(model.declared(name), Err(None)) && is_identifier(name) {
                wiring.tags.entry(name.to_lowercase()).or_insert_with(|| Tag::new(name));
            }
            if let Some(tag) = wiring.tags.get_mut(&name.to_lowercase()) {
                tag.is_written = true;
                tag.kind =
                    tag.kind.or(matches!(typed(&value.0, Kind::Real), Value::Bool(_)).then_some(Kind::Bool));
            }
        }
        for ((name, need), found) in self.0.into_iter().zip(declared) {
            if let Need::LinkTo { copy_of: Some(Port(from)) } = need
                && let Some(from) = wiring.wires[from as usize]
                    .signal
                    .filter(|from| matches!(from.kind, Kind::Bool | Kind::Text))
                && let Some(tag) = wiring.tags.get_mut(&name.to_lowercase())
            {
                tag.kind.get_or_insert(from.kind);
            }
            let signal = found.or_else(|reason| wiring.tag(&name).ok_or(reason));
            let signal = signal.map_err(|reason| report_unknown(&name, reason, model, loader)).ok();
            wiring.wires.push(Wire { name, need, signal });
        }
        // A link may have settled a tag's kind after an earlier key had looked it up.
        for at in 0..wiring.wires.len() {
            if let Some(Signal { slot: Slot::Tag(_), .. }) = wiring.wires[at].signal {
                wiring.wires[at].signal = wiring.tag(&wiring.wires[at].name);
            }
        }
        check_kinds(&wiring, model, loader);
        check_writers(&wiring, model, loader);
        wiring.seal()
    }
}

impl Tag {
    fn note(&mut self, need: Need) {
        match need {
            Need::Output(kind) => self.kind = Some(kind),
            Need::Switch => self.kind = self.kind.or(Some(Kind::Bool)),
            _ => {}
        }
        self.is_written |= need.writes() || need == Need::Outside;
        self.is_wired = true;
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn report_unknown(name: &Spanned<String>, reason: Option<String>, model: &Model, loader: &mut Loader) {
    let reason = reason.or(loader.is_flooded().then(String::new));
    loader.report(model.unknown_signal(name, reason).at(name.span));
}

fn check_kinds(wiring: &Wiring, model: &Model, loader: &mut Loader) {
    for (wire, signal) in wiring.wires.iter().filter_map(|wire| Some((wire, wire.signal?))) {
        let wanted = match (wire.need, signal.kind) {
            (Need::Switch, kind) if kind != Kind::Bool => "a BOOL",
            (Need::Number, Kind::Text) => "a number",
            (Need::Output(Kind::Int), Kind::Real) => continue,
            (Need::Output(wanted), kind) if wanted != kind => wanted.name(),
            _ => continue,
        };
        let (name, found) = (&wire.name, model.type_name(signal));
        let problem = Diagnostic::error(format!(
            "type mismatch: `{name}` is of type {found}, but this key needs {wanted}"
        ));
        loader.report(problem.at(name.span).help(format!("declare it as {wanted}, or name another tag")));
    }
}

fn check_writers(wiring: &Wiring, model: &Model, loader: &mut Loader) {
    for wire in wiring.wires.iter().filter(|wire| wire.need == Need::Outside) {
        if wire.signal.is_some_and(|signal| !signal.is_settable) {
            let problem = Diagnostic::error(format!(
                "`{}` is computed or constant, so it cannot be written",
                wire.name
            ));
            loader.report(
                problem.at(wire.name.span).help("offer it as a `discrete_input` or an `input_register`"),
            );
        }
    }
    let mut writers: IndexMap<Slot, Span> = IndexMap::new();
    for (name, signal) in wiring
        .wires
        .iter()
        .filter(|wire| wire.need.writes())
        .filter_map(|wire| Some((&wire.name, wire.signal?)))
    {
        let program = match signal.slot {
            Slot::Plc(variable) => model.plc.project.written_at(variable),
            _ => None,
        };
        if !signal.is_settable {
            let problem =
                Diagnostic::error(format!("`{name}` is computed or constant, so it cannot be written"));
            loader.report(problem.at(name.span).help("name a tag or an input"));
        } else if let Some(other) = writers.insert(signal.slot, name.span).or(program) {
            let problem = Diagnostic::error(format!("`{name}` has two writers")).at(name.span);
            loader.report(
                problem.help("give one of them a tag of its own").related(other, "also written here"),
            );
        }
    }
}
