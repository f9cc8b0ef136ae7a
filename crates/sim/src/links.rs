//! `links:` copy one signal to another each tick.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Fault, Kind};

use crate::Model;
use crate::load::Loader;
use crate::scene::Ratio;
use crate::signals::{Need, Port, Slot};
use crate::state::State;
use crate::yaml::Spanned;

/// Each tick, `to` becomes `from · gain + offset`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Link")]
pub(crate) struct LinkSpec {
    /// Any signal. A BOOL counts as 0 or 1.
    from: Spanned<String>,
    /// A tag, a variable or another input. An integer takes the nearest value that it can hold.
    pub to: Spanned<String>,
    /// Default: 1.
    gain: Option<Ratio>,
    /// Default: 0.
    offset: Option<Ratio>,
    /// Makes the result a BOOL, which is true while the value is above this.
    above: Option<Ratio>,
}

impl LinkSpec {
    fn is_plain_copy(&self) -> bool {
        self.gain.is_none_or(|gain| gain.0 == 1.0)
            && self.offset.is_none_or(|offset| offset.0 == 0.0)
            && self.above.is_none()
    }
}

#[derive(Clone, Copy)]
struct Link {
    from: Port,
    to: Port,
    rule: Rule,
}

#[derive(Clone, Copy)]
enum Rule {
    /// For text.
    Copy,
    Scale {
        gain: f64,
        offset: f64,
        above: Option<f64>,
    },
}

/// Each list is in an order in which a chain of links settles in one pass.
#[derive(Default)]
pub(crate) struct Links {
    from_tags: Vec<Link>,
    all: Vec<Link>,
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// For each signal that a link writes, the start of its chain of links.
    pub fn origins(&self, model: &Model) -> IndexMap<Slot, Slot> {
        let mut origins = IndexMap::new();
        for link in &self.all {
            let [from, to] = [link.from, link.to].map(|port| model.wiring.signal(port).slot);
            origins.insert(to, origins.get(&from).copied().unwrap_or(from));
        }
        origins
    }
}

/// Asks for the two ends of each link.
pub(crate) fn request(specs: &[Spanned<LinkSpec>], loader: &mut Loader) -> Vec<(Port, Port)> {
    let ends = specs.iter().map(|spec| {
        let from = loader.port(&spec.from, Need::LinkFrom);
        let need = match spec.above {
            Some(_) => Need::Output(Kind::Bool),
            None => Need::LinkTo { copy_of: spec.is_plain_copy().then_some(from) },
        };
        (from, loader.port(&spec.to, need))
    });
    ends.collect()
}

pub(crate) fn build(
    specs: &[Spanned<LinkSpec>],
    ends: &[(Port, Port)],
    model: &Model,
    loader: &mut Loader,
) -> Links {
    let links = specs.iter().zip(ends).filter_map(|(spec, &(from, to))| {
        let kinds = (model.wiring.resolved(from)?.kind(), model.wiring.resolved(to)?.kind());
        Some(Link { from, to, rule: rule(spec, kinds, loader)? })
    });
    let all = in_order(links.collect(), model, loader);
    let is_from_tag =
        |link: &Link| matches!(model.wiring.signal(link.from).slot, Slot::Plc(_) | Slot::Tag(_));
    Links { from_tags: all.iter().copied().filter(is_from_tag).collect(), all }
}

fn rule(spec: &Spanned<LinkSpec>, (from, to): (Kind, Kind), loader: &mut Loader) -> Option<Rule> {
    let help = match (from, to) {
        (Kind::Text, Kind::Text) if spec.is_plain_copy() => return Some(Rule::Copy),
        (Kind::Text, _) | (_, Kind::Text) => "text can only be copied to text, with no gain or offset",
        (_, Kind::Bool) if from != Kind::Bool && spec.above.is_none() => {
            "add `above:` with the level at which it turns true"
        }
        _ => {
            let (gain, offset) = (spec.gain.map_or(1.0, |gain| gain.0), spec.offset.unwrap_or_default().0);
            return Some(Rule::Scale { gain, offset, above: spec.above.map(|level| level.0) });
        }
    };
    let message =
        format!("type mismatch: `{}` is {} and `{}` is {}", spec.from, from.name(), spec.to, to.name());
    loader.report(Diagnostic::error(message).at(spec.to.span).help(help));
    None
}

/// Puts each link after the one that writes its source. A signal has one writer, so they form chains.
fn in_order(links: Vec<Link>, model: &Model, loader: &mut Loader) -> Vec<Link> {
    let slot = |port| model.wiring.signal(port).slot;
    let writer_of: IndexMap<Slot, usize> =
        links.iter().enumerate().map(|(at, link)| (slot(link.to), at)).collect();
    let mut reached_from = vec![None; links.len()];
    let mut ordered = vec![];
    for start in 0..links.len() {
        let (mut chain, mut next) = (vec![], Some(start));
        while let Some(at) = next.filter(|&at| reached_from[at].is_none()) {
            reached_from[at] = Some(start);
            chain.push(links[at]);
            next = writer_of.get(&slot(links[at].from)).copied();
        }
        if let Some(at) = next.filter(|&at| reached_from[at] == Some(start)) {
            let name = model.wiring.name(links[at].to);
            let problem = Diagnostic::error(format!("the links to `{name}` form a loop")).at(name.span);
            loader.report(problem.help("remove one of them"));
        }
        ordered.extend(chain.into_iter().rev());
    }
    ordered
}

/// Straight after the scans, so that an output acts in the same tick.
#[inline]
pub(crate) fn apply_from_tags(model: &Model, state: &mut State) -> Result<(), Fault> {
    model.links.from_tags.iter().try_for_each(|link| link.apply(model, state))
}

#[inline]
pub(crate) fn apply_all(model: &Model, state: &mut State) -> Result<(), Fault> {
    model.links.all.iter().try_for_each(|link| link.apply(model, state))
}

impl Link {
    fn apply(&self, model: &Model, state: &mut State) -> Result<(), Fault> {
        let Rule::Scale { gain, offset, above } = self.rule else {
            let value = state.value(model, model.wiring.signal(self.from));
            state.set(model, model.wiring.signal(self.to).slot, &value);
            return Ok(());
        };
        let value = state.get_finite(model, self.from)? * gain + offset;
        if !value.is_finite() {
            return Err(model.wiring.not_finite(self.to, value));
        }
        state.put(model, self.to, above.map_or(value, |level| f64::from(value > level)));
        Ok(())
    }
}
