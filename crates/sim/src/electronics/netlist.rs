//! Finding the text of a scene's netlist, and the files that it includes.

use twinstep_base::{Diagnostic, Span};
use twinstep_circuit::Builder;
use twinstep_circuit::netlist::{self, Files, Netlist, Role};

use super::CircuitSpec;
use crate::load::Loader;
use crate::yaml::Spanned;

impl Files for Loader {
    fn open(&mut self, name: &str, span: Span, is_optional: bool) -> Option<(Span, String)> {
        let name = Spanned { value: name.to_owned(), span };
        if is_optional && !self.is_file(&self.path(&name)) {
            return None;
        }
        let file = self.text(&name)?;
        Some((self.sources.whole(file), self.sources.text(file).to_owned()))
    }
}

pub(super) fn read(
    spec: &Spanned<CircuitSpec>,
    builder: &mut Builder,
    loader: &mut Loader,
) -> Option<Netlist> {
    let ((place, text), role) = match (&spec.netlist, &spec.text) {
        (Some(file), None) => (loader.open(file, file.span, false)?, Role::File),
        (None, Some(text)) => (inline(text, loader), Role::Inline),
        _ => {
            loader.report(Diagnostic::error("`circuit` needs one of `netlist` and `text`").at(spec.span));
            return None;
        }
    };
    Some(add(&text, place, role, builder, loader))
}

pub(super) fn add(
    text: &str,
    place: Span,
    role: Role,
    builder: &mut Builder,
    loader: &mut Loader,
) -> Netlist {
    let mut netlist = netlist::read(text, place, role, loader, builder);
    netlist.problems.drain(..).for_each(|problem| loader.report(problem));
    netlist
}

/// A block of text is read where it stands, indentation and all, unless a parameter has changed it.
pub(super) fn inline(text: &Spanned<String>, loader: &mut Loader) -> (Span, String) {
    let (mut text, mut written) = (text.clone(), loader.sources.slice(text.span));
    if let Some((header, block)) = written.split_once('\n').filter(|parts| parts.0.starts_with('|')) {
        (text.span.start, written) = (text.span.start + header.len() as u32 + 1, block);
    }
    let is_verbatim = written.trim().lines().map(str::trim).eq(text.trim().lines().map(str::trim));
    let place = if is_verbatim { text.span } else { loader.embed(&text) };
    (place, loader.sources.slice(place).to_owned())
}
