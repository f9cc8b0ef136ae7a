//! The keys of a test, and their checking.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::{Diagnostic, Kind, Span, Time};

use super::printed::Printed;
use super::{Check, Expectation, Rule, Test};
use crate::Model;
use crate::inputs::{self, InputSpec};
use crate::load::Loader;
use crate::scene::{Duration, Written};
use crate::yaml::{Raw, Spanned};

/// One run of the scene, and what must be true of it.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Test")]
pub(crate) struct TestSpec {
    /// What the test shows, as reports print it.
    name: Spanned<String>,
    /// How long to run. Default: the scene's `for`.
    #[serde(rename = "for")]
    duration: Option<Duration>,
    /// Overrides of the scene's `params`, for this test.
    #[schemars(with = "Option<IndexMap<String, Raw>>")]
    params: Option<Raw>,
    /// Inputs for this test, besides the scene's.
    #[serde(default)]
    pub inputs: Vec<Spanned<InputSpec>>,
    /// What must hold. Conditions are checked at time 0 and after every tick.
    expect: Spanned<Vec<Spanned<ExpectationSpec>>>,
}

/// One of `never`, `always`, `eventually` and `at_end`, with a Structured Text expression over signals; or
/// `prints` or `never_prints`, with a text.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Expectation")]
struct ExpectationSpec {
    /// False at every check.
    never: Option<Spanned<Written>>,
    /// True at every check.
    always: Option<Spanned<Written>>,
    /// True at one check or more.
    eventually: Option<Spanned<Written>>,
    /// True at the last check.
    at_end: Option<Spanned<Written>>,
    /// Text that appears on a board's console.
    prints: Option<Spanned<Written>>,
    /// Text that does not.
    never_prints: Option<Spanned<Written>>,
    /// Whose console. Default: the only board's.
    board: Option<Spanned<String>>,
    /// Checks start at this time. Default: 0.
    from: Option<Spanned<Duration>>,
    /// Checks end this long after they start. Default: at the end of the test.
    within: Option<Spanned<Duration>>,
}

pub(crate) fn build(specs: &[Spanned<TestSpec>], model: &mut Model, loader: &mut Loader) -> Vec<Test> {
    let mut names: IndexMap<&str, Span> = IndexMap::new();
    let tests = specs.iter().enumerate().map(|(index, spec)| {
        if let Some(first) = names.insert(&spec.name, spec.name.span) {
            let problem =
                Diagnostic::error(format!("two tests are named `{}`", spec.name)).at(spec.name.span);
            loader.report(problem.help("give each its own name").related(first, "the first"));
        }
        if spec.expect.is_empty() {
            let problem = Diagnostic::error("this test expects nothing").at(spec.expect.span);
            loader.report(problem.help("add a condition, such as `- never: crash`"));
        }
        let duration = spec.duration.map_or(model.duration, |duration| duration.0);
        let params = spec.params.filter(|&raw| loader.read_raw::<IndexMap<String, Raw>>(raw).is_some());
        let (inputs, expect) =
            if loader.builds_test(index) { (&spec.inputs[..], &spec.expect[..]) } else { Default::default() };
        Test {
            name: spec.name.value.clone(),
            span: spec.name.span,
            duration,
            inputs: inputs::build(inputs, model, loader),
            params: params.map(|raw| loader.reader.node(raw).clone()),
            expectations: expect
                .iter()
                .filter_map(|spec| expectation(spec, duration, model, loader))
                .collect(),
        }
    });
    tests.collect()
}

fn expectation(
    spec: &Spanned<ExpectationSpec>,
    end: Time,
    model: &mut Model,
    loader: &mut Loader,
) -> Option<Expectation> {
    let rules = [
        (Rule::Never, &spec.never),
        (Rule::Always, &spec.always),
        (Rule::Eventually, &spec.eventually),
        (Rule::AtEnd, &spec.at_end),
        (Rule::Eventually, &spec.prints),
        (Rule::Never, &spec.never_prints),
    ];
    let mut given = rules.into_iter().filter_map(|(rule, text)| Some((rule, text.as_ref()?)));
    let (Some((rule, text)), None) = (given.next(), given.next()) else {
        let problem = Diagnostic::error(
            "an expectation is one of `never`, `always`, `eventually` and `at_end`, or `prints` or `never_prints`",
        );
        loader.report(problem.at(spec.span).help("give each its own `- ` line"));
        return None;
    };
    let (from, until) = window(spec, rule, model.tick * end.div_ceil(model.tick), loader);
    if spec.prints.is_some() || spec.never_prints.is_some() {
        let check =
            printed(text, spec.board.as_ref(), model).map_err(|problem| loader.report(problem)).ok()?;
        return Some(Expectation {
            rule,
            text: text.0.clone(),
            span: text.span,
            from,
            until,
            check,
            operands: vec![],
        });
    } else if let Some(board) = &spec.board {
        loader.report(
            Diagnostic::error("`board` goes with `prints` or `never_prints`")
                .at(board.span)
                .help("remove it"),
        );
    }
    let text = Spanned { value: text.0.trim().to_owned(), span: text.span };
    let (condition, inputs) = compile(&text, model, loader)?;
    let operands = condition
        .operands()
        .iter()
        .filter_map(|name| Some((name.clone(), model.find_signal(name)?)))
        .collect();
    let check = Check::Condition(condition, inputs);
    Some(Expectation { rule, text: text.value, span: text.span, from, until, check, operands })
}

fn printed(
    text: &Spanned<Written>,
    board: Option<&Spanned<String>>,
    model: &Model,
) -> Result<Check, Diagnostic> {
    if text.0.is_empty() {
        return Err(Diagnostic::error("there is no text to look for").at(text.span));
    }
    let id = model.board(board.map(|board| board.as_str()));
    let id = id.map_err(|problem| problem.at(board.map_or(text.span, |board| board.span)))?;
    Ok(Check::Printed(Printed::new(id, &text.0)))
}

fn window(spec: &ExpectationSpec, rule: Rule, end: Time, loader: &mut Loader) -> (Time, Time) {
    let from = spec.from.map_or(Time::ZERO, |from| from.0);
    let until = spec.within.map_or(end.max(from), |within| from + within.0);
    match spec.within.or(spec.from) {
        Some(limit) if rule == Rule::AtEnd => {
            loader.report(
                Diagnostic::error("`at_end` takes no `from` or `within`").at(limit.span).help("remove it"),
            );
        }
        Some(limit) if from > end => {
            let problem =
                Diagnostic::error(format!("this would start at {from}, but the test ends at {end}"));
            loader.report(problem.at(limit.span).help("give the test a longer `for`"));
        }
        _ => {}
    }
    if rule == Rule::AtEnd { (end, end) } else { (from, until.min(end)) }
}

fn compile(
    text: &Spanned<String>,
    model: &mut Model,
    loader: &mut Loader,
) -> Option<(twinstep_st::Condition, Vec<crate::Signal>)> {
    let span = loader.embed(text);
    // The compiler needs the project for itself while the rest of the model answers for the other signals.
    let empty = twinstep_st::Project::check(&loader.sources, &[], &mut vec![]);
    let mut project = std::mem::replace(&mut model.plc.project, empty);
    let (mut inputs, mut unknown) = (vec![], vec![]);
    let condition = project.add_condition(&loader.sources, span, &mut |name, at| match model.signal(name) {
        Ok(signal) if signal.kind() == Kind::Text => Err(Diagnostic::error(format!(
            "a condition reads the text `{name}` only if a program declares it"
        ))
        .at(at)),
        Ok(signal) => {
            inputs.push(signal);
            Ok(signal.kind())
        }
        Err(problem) => {
            unknown.push((at, name.to_owned()));
            Err(problem.at(at))
        }
    });
    model.plc.project = project;
    let kinds: Vec<_> = inputs.iter().map(|signal| signal.kind().name()).collect();
    model.plc.note_added(&(&text.value, span.file.0, span.start, kinds));
    for problem in condition.as_ref().err().into_iter().flatten() {
        // Asked again, so that the suggestion can be one of the PLC's variables.
        let better = unknown
            .iter()
            .find(|(at, _)| problem.span == Some(*at))
            .and_then(|(_, name)| model.signal(name).err());
        loader.report(better.map_or_else(|| problem.clone(), |better| better.at(problem.span)));
    }
    Some((condition.ok()?, inputs))
}
