//! From a cloth's keys to its model.

use indexmap::{IndexMap, IndexSet};
use twinstep_base::units::Dimension;
use twinstep_base::{Diagnostic, Span};
use twinstep_mech::cloth::{self, ClothDef};

use super::spec::{ClothSpec, PointSpec};
use super::{Cloth, Cloths};
use crate::load::{Ids, Loader};
use crate::mechanics::Builder;
use crate::mechanics::shapes::{checked_color, pose};
use crate::mechanics::spec::{Engine, Spec, vector};
use crate::scene::{Quantity, Written};
use crate::yaml::Spanned;

/// In all the cloths of a scene.
const MOST_POINTS: usize = 262_144;
const USUAL_POINTS: i64 = 21;
/// In metres: between two points, and for a side.
const SPACINGS: std::ops::RangeInclusive<f64> = 1e-5..=1e3;

impl Builder {
    pub(in crate::mechanics) fn cloths(&self, physics: &Spec, loader: &mut Loader) -> Cloths {
        let (mut cloths, mut room) =
            (Cloths { list: vec![], engines: vec![], ids: Ids::new("cloth") }, MOST_POINTS);
        for spec in &physics.cloths {
            if physics.engine.is_some_and(|engine| engine.value == Engine::Transport) {
                let problem =
                    Diagnostic::error(format!("`{}`: the transport engine does not support cloth", spec.id));
                loader.report(problem.at(spec.id.span).help("use `engine: rigid`"));
            }
            if self.ids.get(&spec.id).is_some() {
                let problem = Diagnostic::error(format!("duplicate id `{}`", spec.id)).at(spec.id.span);
                loader.report(problem.help("give this cloth an id that no body or joint has"));
            }
            cloths.ids.declare(&spec.id, cloths.list.len() as u32, loader);
            let (size, points) =
                grid(spec, room, loader).map_or(([1.0; 2], None), |(size, points)| (size, Some(points)));
            room -= points.map_or(0, |[across, down]| across * down);
            let (cloth, engine) = Reader { spec, points, loader }.cloth(self, size);
            cloths.list.push(cloth);
            cloths.engines.push(engine);
        }
        cloths
    }
}

/// The size and the counts of points, if they are sound.
fn grid(spec: &ClothSpec, room: usize, loader: &mut Loader) -> Option<([f64; 2], [usize; 2])> {
    let (id, size) = (&spec.id, spec.size.map(Quantity::si));
    let [across, down] =
        spec.points.map_or(size.map(|side| if side > 0.0 { USUAL_POINTS } else { 1 }), |points| points.value);
    let at_points = spec.points.map_or(spec.size.span, |points| points.span);
    let is_spaced =
        |axis: usize, count: i64| count == 1 || SPACINGS.contains(&(size[axis] / (count - 1) as f64));
    let (span, problem, help) = if across < 2 || down < 1 {
        (
            at_points,
            format!("has {across} by {down} points"),
            "use at least [2, 2], or [2, 1] for a rope".to_owned(),
        )
    } else if across.saturating_mul(down) > room as i64 {
        let problem = format!("has too many points: {across} by {down}");
        (at_points, problem, format!("the limit is {MOST_POINTS} points in all cloths together"))
    } else if down == 1 && size[1] > 0.0 {
        (spec.size.span, "is a rope, so its size has no width".to_owned(), format!("write [{}, 0]", size[0]))
    } else if !is_spaced(0, across) || !is_spaced(1, down) {
        let help = "make its size put them 0.01 mm to 1 km apart; a rope has `points: [n, 1]`";
        (
            spec.size.span,
            format!("has a size of {} by {} m for {across} by {down} points", size[0], size[1]),
            help.to_owned(),
        )
    } else if spec.pos.is_some_and(|pos| vector(pos).abs().max_element() > 1e6) {
        (id.span, "is more than 1,000 km out".to_owned(), "a bare number is in metres".to_owned())
    } else {
        return Some((size, [across as usize, down as usize]));
    };
    loader.report(Diagnostic::error(format!("cloth `{id}` {problem}")).at(span).help(help));
    None
}

struct Reader<'a> {
    spec: &'a ClothSpec,
    /// `None` if they are at fault, which leaves nothing to say about single points.
    points: Option<[usize; 2]>,
    loader: &'a mut Loader,
}

impl Reader<'_> {
    fn cloth(mut self, builder: &Builder, size: [f64; 2]) -> (Cloth, cloth::Cloth) {
        let spec = self.spec;
        let points = self.points.unwrap_or([2, 2]);
        let usual_mass = if points[1] == 1 { 0.1 * size[0] } else { 0.2 * size[0] * size[1] };
        let usual = ClothDef::new(size, points, spec.mass.map_or(usual_mass, |mass| mass.si()));
        let pins = self.select(&spec.pinned, &spec.pinned_rows, &spec.pinned_columns);
        let def = ClothDef {
            pose: pose(spec.pos, spec.rot),
            velocity: spec.vel.map_or(usual.velocity, vector),
            weights: spec
                .weights
                .iter()
                .filter_map(|weight| Some((self.point(&weight.point)?, weight.mass.si())))
                .collect(),
            thickness: spec.thickness.map_or(usual.thickness, Quantity::si),
            friction: spec.friction.map_or(builder.materials.plain.material.friction, Quantity::si),
            damping: spec.damping.si(),
            stiffness: self.tension("stiffness", &spec.stiffness),
            max_stretch: spec.max_stretch.map_or(usual.max_stretch, |most| most.si()),
            shear: spec.shear.map(|shear| shear.si()),
            bending: spec.bending.map_or(0.0, |bending| bending.si()),
            strength: self.tension("strength", &spec.strength),
            feels_air: spec.wind.is_some(),
            collides_with_itself: spec.self_collision != Some(false),
            group: Some(spec.group),
            attached: self.attachments(builder, &pins),
            pins: pins.iter().copied().collect(),
            ..usual
        };
        let engine = cloth::Cloth::new(def);
        self.check(&engine);
        let mut forces = vec![];
        for force in &spec.forces {
            let values = force.force.map(|value| self.loader.operand(value, Dimension::Force));
            forces.extend(self.point(&force.point).map(|point| (point, values)));
        }
        let cloth = Cloth {
            id: spec.id.clone(),
            color: spec.color.as_ref().map(|color| checked_color(color, self.loader)),
            wind: spec.wind.map(|wind| wind.map(|value| self.loader.operand(value, Dimension::Speed))),
            gusts: spec.gusts.map_or(0.0, |gusts| gusts.si()),
            is_sound: self.points.is_some(),
            is_sensed: spec.sensed != Some(false),
            is_free: pins.is_empty() && engine.def.attached.is_empty(),
            surface: spec.surface.iter().map(|(name, value)| (name.clone(), value.si())).collect(),
            points,
            pins,
            forces,
        };
        (cloth, engine)
    }

    fn refuse(&mut self, span: Span, problem: &str, help: &str) {
        self.loader
            .report(Diagnostic::error(format!("cloth `{}` {problem}", self.spec.id)).at(span).help(help));
    }

    fn check(&mut self, engine: &cloth::Cloth) {
        let (spec, def) = (self.spec, &engine.def);
        if let Some(mass) = spec.mass.filter(|mass| !(1e-9..=1e9).contains(&mass.si())) {
            self.refuse(mass.span, "has a mass out of range", "use 1e-9 to 1e9 kg");
        }
        if spec.weights.iter().any(|weight| weight.mass.si() > 1e9) {
            self.refuse(spec.id.span, "has a weight out of range", "use up to 1e9 kg");
        }
        if let (Some(most), true) = (spec.max_stretch, spec.stiffness.is_some()) {
            self.refuse(
                most.span,
                "has both `stiffness` and `max_stretch`",
                "an elastic cloth stretches as far as its load takes it",
            );
        }
        if let Some(most) = spec.max_stretch.filter(|most| most.si() > 0.5) {
            self.refuse(most.span, "has a `max_stretch` above 50%", "a bare number is a share: 1% is 0.01");
        }
        if let Some(shear) = spec.shear.filter(|_| def.points[1] == 1) {
            self.refuse(shear.span, "is a rope, which cannot shear", "remove `shear`");
        }
        if let Some(gusts) = spec.gusts.filter(|_| spec.wind.is_none()) {
            self.refuse(gusts.span, "has `gusts` but no `wind`", "add `wind: [x, y, z]`");
        }
        if engine.is_too_stiff() && self.points.is_some() {
            let given = spec.bending.map(|key| key.span).or(spec.stiffness.as_ref().map(|key| key.span));
            let help = "lower `bending`, `stiffness` or `shear`, or use fewer points; without `stiffness` it does not stretch";
            self.refuse(given.unwrap_or(spec.id.span), "is too stiff for the mass of its points", help);
        }
    }

    /// In newtons for a rope, and for each metre of a sheet.
    fn tension(&mut self, key: &str, written: &Option<Spanned<Written>>) -> Option<f64> {
        let dimension = if self.points?[1] == 1 { Dimension::Force } else { Dimension::Stiffness };
        let (written, problems) = (written.as_ref()?, self.loader.problems.len());
        let value = self.loader.quantity(written, dimension);
        if value <= 0.0 && self.loader.problems.len() == problems {
            self.refuse(
                written.span,
                &format!("has a `{key}` that is not positive"),
                "use a value above 0, or leave it out",
            );
        }
        (value > 0.0).then_some(value)
    }

    fn point(&mut self, point: &PointSpec) -> Option<[usize; 2]> {
        let ([across, down], [i, j]) = (self.points?, point.value);
        if (0..across as i64).contains(&i) && (0..down as i64).contains(&j) {
            return Some([i as usize, j as usize]);
        }
        let problem =
            Diagnostic::error(format!("point [{i}, {j}] is outside cloth `{}`", self.spec.id)).at(point.span);
        self.loader.report(problem.help(format!(
            "a pin or a point runs from [0, 0] to [{}, {}]",
            across - 1,
            down - 1
        )));
        None
    }

    fn select(
        &mut self,
        points: &[PointSpec],
        rows: &[Spanned<i64>],
        columns: &[Spanned<i64>],
    ) -> IndexSet<[usize; 2]> {
        let [across, down] = self.points.unwrap_or_default();
        let mut selected: IndexSet<_> = points.iter().filter_map(|point| self.point(point)).collect();
        for row in rows.iter().collect::<IndexSet<_>>() {
            let first = self.point(&Spanned { value: [0, row.value], span: row.span });
            selected.extend(first.into_iter().flat_map(|[_, j]| (0..across).map(move |i| [i, j])));
        }
        for column in columns.iter().collect::<IndexSet<_>>() {
            let first = self.point(&Spanned { value: [column.value, 0], span: column.span });
            selected.extend(first.into_iter().flat_map(|[i, _]| (0..down).map(move |j| [i, j])));
        }
        selected
    }

    fn attachments(
        &mut self,
        builder: &Builder,
        pins: &IndexSet<[usize; 2]>,
    ) -> Vec<([usize; 2], twinstep_mech::BodyId)> {
        let mut attached = IndexMap::new();
        for spec in &self.spec.attached {
            if spec.points.is_empty() && spec.rows.is_empty() && spec.columns.is_empty() {
                self.refuse(
                    spec.body.span,
                    &format!("attaches nothing to `{}`", spec.body),
                    "add `points`, `rows` or `columns`",
                );
            }
            let points = self.select(&spec.points, &spec.rows, &spec.columns);
            let Some(body) = builder.find_body(&spec.body, self.loader) else { continue };
            let mut taken = points.into_iter().filter(|point| {
                attached.insert(*point, builder.body(body).engine).is_some() || pins.contains(point)
            });
            if let Some([i, j]) = taken.next() {
                self.refuse(
                    spec.body.span,
                    &format!("has point [{i}, {j}] held twice"),
                    "pin it or attach it, once",
                );
            }
        }
        attached.into_iter().collect()
    }
}
